// The editor on a team's page. Changes that the server has not been sent stay in this browser.
"use strict";

function startEditor(form) {
  const { code: textarea, language } = form.elements;
  const key = `draft ${document.body.dataset.identity} ${form.dataset.team}`;
  const hint = "Enter starts typing, Escape lets Tab leave, and Ctrl+Enter tries it.";
  const [box, said] = [el("div"), el("p", { class: "line quiet", id: "draft-status", role: "status" }, hint)];
  const say = (text, tone = "quiet") => (put(said, text).className = `line ${tone}`);
  textarea.hidden = true;
  textarea.after(box, said);

  const editor = ace.edit(box, {
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Your bot's code",
    fontSize: 14,
    showPrintMargin: false,
    wrap: true,
    useWorker: false,
    newLineMode: "unix",
  });
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.onchange = () => editor.setTheme(`ace/theme/${dark.matches ? "github_dark" : "textmate"}`);
  dark.onchange();

  // By language, the code that has not been sent. The one that was changed last comes last.
  let unsent = {};
  let [shown, isLoading, tried] = [language.value, false, null];

  function remember(name, code) {
    try {
      unsent = JSON.parse(localStorage.getItem(key)) ?? {}; // Another tab may have added to it.
    } catch {}
    if (!name) return;
    delete unsent[name];
    if (code !== undefined) unsent[name] = code;
    try {
      if (Object.keys(unsent).length) localStorage.setItem(key, JSON.stringify(unsent));
      else localStorage.removeItem(key);
    } catch {
      say("This browser cannot keep your draft. Try it, and the server keeps it.", "error");
    }
  }

  function show(name, code) {
    isLoading = true;
    language.value = shown = name;
    editor.session.setMode(`ace/mode/${language.selectedOptions[0].dataset.mode}`);
    editor.session.setTabSize(name === "javascript" ? 2 : 4);
    editor.session.setValue(code);
    isLoading = false;
  }

  async function fetchCode(open) {
    const answer = await fetch(address(`api/team/code${query({ open })}`)).catch(() => null);
    const found = await answer?.json().catch(() => null);
    if (answer?.ok && found) return found;
    say(found?.error.replace(/^./, (first) => first.toUpperCase()) ?? "The server could not be reached.", "error");
  }

  async function changeLanguage(name) {
    const code = unsent[name] ?? (await fetchCode(`draft:${name}`))?.code;
    if (code === undefined) language.value = shown;
    else show(name, code);
  }

  // It is an edit like any other, so it can be undone.
  async function open(event) {
    event.preventDefault();
    const found = await fetchCode(event.target.elements.open.value);
    if (!found) return;
    if (found.language !== shown) await changeLanguage(found.language);
    if (found.language !== shown) return;
    editor.setValue(found.code, -1);
    say("Opened. Ctrl+Z in the editor brings your draft back.");
  }

  async function sendDraft(action, name = shown, code = editor.getValue()) {
    const fields = { language: name, code, opponent: form.elements.opponent.value, do: action };
    const refusal = await send(form, new URLSearchParams(fields));
    if (!refusal && unsent[name] === code) remember(name);
    return refusal;
  }

  async function submit(action) {
    const [code, before] = [editor.getValue(), Number(one("#try").dataset.number)];
    const focused = document.activeElement;
    const refusal = await sendDraft(action);
    if (document.activeElement === document.body) focused.focus(); // A disabled button loses it.
    if (refusal?.status === 401) askForToken(refusal.message);
    if (refusal) return say(`${refusal.message} Your draft is still here.`, "error");
    if (action === "try") tried = { code, before };
    say(action === "try" ? hint : "Entered. Its check shows above, and under Versions.");
    await refresh().catch(() => {});
    if (action === "try") one("#try").scrollIntoView({ block: "nearest" });
  }

  // The next user of this browser must not find the team's code, so the server keeps it instead.
  async function signOut(event) {
    event.preventDefault();
    for (const [name, code] of Object.entries(unsent)) await sendDraft("save", name, code);
    event.target.submit();
  }

  function markFailure() {
    const { number, state } = one("#try").dataset;
    if (!tried || state !== "ended" || Number(number) <= tried.before) return;
    const blamed = tried.code === editor.getValue() && one("#blamed");
    tried = null;
    one("#try").scrollTop = 0;
    if (!blamed) return;
    const line = Number(blamed.dataset.line);
    editor.session.setAnnotations([{ row: line - 1, type: "error", text: one("#failure").textContent }]);
    editor.gotoLine(line, Infinity);
  }

  remember();
  const isAsked = new URLSearchParams(location.search).has("open");
  show(...((!isAsked && Object.entries(unsent).at(-1)) || [shown, textarea.value]));
  if (isAsked) history.replaceState(null, "", address("team#write"));
  editor.on("change", () => {
    editor.session.clearAnnotations();
    if (!isLoading) remember(shown, editor.getValue());
  });
  editor.commands.addCommand({
    name: "try",
    bindKey: { win: "Ctrl-Enter", mac: "Command-Enter|Ctrl-Enter" },
    exec: () => submit("try"),
  });
  language.onchange = () => changeLanguage(language.value);
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(event.submitter.value);
  };
  one("#open").onsubmit = open;
  one("#sign-out").onsubmit = signOut;
  addEventListener("patched", markFailure);
  addEventListener("click", async (event) => {
    if (event.target.id !== "blamed") return;
    event.preventDefault();
    const { line, language: name } = event.target.dataset;
    if (name !== shown) await changeLanguage(name);
    editor.gotoLine(Number(line), Infinity);
    editor.focus();
  });
}

window.liveAddress = () => address("team?following");
const draftForm = one("#draft");
if (draftForm) startEditor(draftForm);
// If a contest opens again, its editor needs the code, which only a whole page has.
addEventListener("patched", () => one("#draft") && one("#draft") !== draftForm && location.reload());
