// The editor on a team's page. It edits a copy of an item in the team's history, and autosaves.
"use strict";

const SAVE_MILLISECONDS = 4000;
// A page overwrites its own draft for this long, and then starts another to keep the history.
const DRAFT_MILLISECONDS = 5 * 60 * 1000;
const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("");

// Unsent code, kept in localStorage in case the page closes before the server has it. A slot is
// named by a language and a page's random ID, so no two tabs share one.
class Outbox {
  constructor(team) {
    this.key = `draft ${document.body.dataset.identity} ${team}`;
  }

  read() {
    try {
      return JSON.parse(localStorage.getItem(this.key)) ?? {};
    } catch {
      return {};
    }
  }

  // Returns whether the browser stored it. With no `code` the slot is emptied.
  write(slot, code) {
    const text = JSON.stringify({ ...this.read(), [slot]: code });
    try {
      if (text === "{}") localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, text);
      return true;
    } catch {
      return false;
    }
  }
}

function startEditor(form) {
  const { team, since } = form.dataset;
  const { code: textarea, language: languages } = form.elements;
  const outbox = new Outbox(team);
  const say = (text) => put(one("#draft-status"), text);

  // After a reload, or on coming back to the page, what was typed but not sent comes back.
  const leftOver = outbox.read();
  const isAsked = new URLSearchParams(location.search).has("open");
  const resumed = [history.state?.slot, !isAsked && Object.keys(leftOver).at(-1)].find((name) => name in leftOver);
  if (resumed) languages.value = resumed.split(" ")[0];
  const language = languages.selectedOptions[0];
  const editor = startAce(textarea, language);

  let opened = form.dataset.open;
  let saved = textarea.value; // The code of `opened`.
  // This is the code that the result panel describes.
  let result = { key: one("#try").dataset.for, code: saved };
  let [slot, slotBegan, timer, isKept, marked] = [null, 0, null, true, null];
  let sending = Promise.resolve();
  editor.session.setValue(leftOver[resumed] ?? saved);

  function showAddress() {
    history.replaceState({ slot }, "", address(`team${query({ open: opened })}${location.hash}`));
  }

  function newSlot() {
    [slot, slotBegan] = [`${language.value} ${randomName()}`, Date.now()];
    showAddress();
  }

  // Returns the key of the new item of the history, or else the reason for the refusal.
  async function post(name, code, action) {
    const [own, page = ""] = name.split(" ");
    const body = new URLSearchParams({ language: own, page, code, do: action, opponent: form.elements.opponent.value });
    const answer = await fetch(address(`api/team/draft${query({ team })}`), { method: "POST", body }).catch(() => null);
    const { key, error = "the server could not be reached." } = (await answer?.json().catch(() => null)) ?? {};
    if (key && outbox.read()[name] === code) outbox.write(name);
    if (answer?.status === OTHER_TEAM) leavePage();
    const message = error[0].toUpperCase() + error.slice(1);
    if (answer?.status === 401) askForToken(message);
    return key ? { key } : { message };
  }

  // Requests go one at a time, so that an older text can never arrive after a newer one.
  const sendDraft = (action) => (sending = sending.then(() => sendNow(action)));

  async function sendNow(action) {
    const code = editor.getValue();
    clearTimeout(timer);
    timer = null;
    if (action === "save" && code === saved && !(slot in outbox.read())) return;
    const { key, message } = await post(slot, code, action);
    if (key) {
      [opened, saved] = [key, code];
      if (action !== "save") result = { key, code };
      const isDone = action !== "save" || Date.now() - slotBegan > DRAFT_MILLISECONDS;
      if (isDone && code === editor.getValue()) newSlot();
      showAddress();
    }
    if (action !== "save") say(message && `${message} Your draft is still here.`);
    showState(action === "save" && message);
    if (key && action !== "save") await refresh().catch(() => {});
    if (key && action !== "save") one("#try").scrollIntoView({ block: "nearest" });
    if (!key && action !== "save") one("#draft-status").scrollIntoView({ block: "nearest" });
  }

  // Sends other pages' unsent code under their own slots, since those pages may still be open.
  async function sendLeftOver() {
    for (const [name, code] of Object.entries(leftOver)) {
      const { key } = await post(name, code, "save");
      if (name !== resumed) continue;
      if (key) [opened, saved] = [key, code];
      else if (outbox.write(slot, editor.getValue())) outbox.write(name);
      showAddress();
      showState();
    }
  }

  function showState(problem) {
    const code = editor.getValue();
    const hint = "Enter starts typing, Escape lets Tab leave, and Ctrl+Enter tries it.";
    const state = problem ? `Your changes are not saved yet. ${problem}` : code === saved ? hint : "Saving…";
    put(one("#saving"), state).className = problem ? "error" : "";
    document.body.classList.toggle("is-edited", code !== result.code);
    if (code !== saved) timer ??= setTimeout(() => sendDraft("save"), SAVE_MILLISECONDS);
  }

  // Highlights the failing line, once for each result and only if the code has not changed.
  function markFailure() {
    const { for: key, state } = one("#try").dataset;
    if (state !== "ended" || key === marked || key !== result.key) return;
    marked = key;
    one("#try").scrollTop = 0;
    if (!one("#blamed") || result.code !== editor.getValue()) return;
    const line = Number(one("#blamed").dataset.line);
    editor.session.setAnnotations([{ row: line - 1, type: "error", text: one("#cause").textContent }]);
    editor.gotoLine(line, Infinity);
  }

  function download() {
    const href = URL.createObjectURL(new Blob([editor.getValue()]));
    el("a", { href, download: language.dataset.file }).click();
  }

  // Saves first, so that the next page has this code in its history and the browser keeps none.
  async function leaveBy(event, go) {
    event.preventDefault();
    await sendDraft("save");
    go();
  }

  window.liveAddress = () => address(`team${query({ following: 1, team, open: opened, result: result.key || "none", since })}`);
  newSlot();
  sending = sendLeftOver();
  showState();
  markFailure();
  put(one("#download"), el("button", { type: "button", onclick: download }, "Download"));

  editor.on("change", () => {
    editor.session.clearAnnotations();
    isKept = outbox.write(slot, editor.getValue());
    timer ??= setTimeout(() => sendDraft("save"), SAVE_MILLISECONDS);
    showState();
  });
  editor.commands.addCommand({
    name: "try",
    bindKey: { win: "Ctrl-Enter", mac: "Command-Enter|Ctrl-Enter" },
    exec: () => sendDraft("try"),
  });
  form.onsubmit = (event) => {
    event.preventDefault();
    if (form.isSending) return; // A double click would submit two versions.
    form.isSending = true;
    sendDraft(event.submitter.value).then(() => (form.isSending = false));
  };
  languages.onchange = (event) => {
    const open = `language:${languages.value}`;
    languages.value = language.value;
    leaveBy(event, () => location.assign(address(`team${query({ open })}#write`)));
  };
  for (const other of all("#open, #sign-out")) other.onsubmit = (event) => leaveBy(event, () => other.submit());
  addEventListener("patched", markFailure);
  addEventListener("beforeunload", (event) => isKept || editor.getValue() === saved || event.preventDefault());
  document.addEventListener("visibilitychange", () => (document.hidden ? sendDraft("save") : refresh().catch(() => {})));
  addEventListener("click", (event) => {
    if (event.target.id !== "blamed") return;
    event.preventDefault();
    editor.gotoLine(Number(event.target.dataset.line), Infinity);
    editor.focus();
  });
}

startEditor(one("#draft"));
