// A contest's forms. A page that loses its sign-in says so, and keeps the files that were chosen.
"use strict";

const address = (path) => document.body.dataset.root + path;
const OTHER_TEAM = 412;
let unsentUpload = null;

// Hides and leaves the page, for when another team has signed in and must not see it.
function leavePage() {
  one("main").hidden = true;
  location.replace(address("team"));
}

const pageTeam = one("[data-team]")?.dataset.team;
if (pageTeam) window.liveAddress = () => location.pathname + query({ team: pageTeam });

// Posts a form. Returns null on success, and otherwise the status and the reason.
async function send(form, body) {
  const button = one("button", form);
  if (form.isSending) return { message: "It is still being sent." };
  form.isSending = button.disabled = true;
  try {
    const answer = await fetch(form.action, { method: "POST", body });
    if (answer.status === OTHER_TEAM) leavePage();
    return answer.ok ? null : { status: answer.status, message: reasonIn(await answer.text()) };
  } catch {
    return { message: "The server could not be reached." };
  } finally {
    form.isSending = button.disabled = false;
  }
}

function reasonIn(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  return one("[role=alert]", page)?.textContent ?? "The server refused it.";
}

// The notice goes outside <main>, because live.js would remove it from there.
function showNotice(message, ...more) {
  one("#notice")?.remove();
  const alert = el("p", { class: "line error", role: "alert" }, message);
  one("main").before(el("section", { class: "panel", id: "notice" }, alert, more));
  one("#notice").scrollIntoView({ block: "nearest" });
}

function askForToken(message) {
  if (one("#notice form")) return;
  const token = el("input", { name: "token", type: "password", required: true });
  const label = el("label", {}, el("span", {}, "Token"), " ", token);
  const attributes = { class: "fields", action: address("sign-in"), onsubmit: signIn };
  showNotice(message, el("form", attributes, label, el("button", {}, "Sign in")));
}

async function signIn(event) {
  event.preventDefault();
  const refusal = await send(event.target, new URLSearchParams(new FormData(event.target)));
  if (refusal) return put(one("#notice [role=alert]"), refusal.message);
  one("#notice")?.remove();
  if (unsentUpload) await upload(unsentUpload);
}

async function upload(form) {
  const refusal = await send(form, new FormData(form));
  unsentUpload = refusal?.status === 401 ? form : null;
  one("#notice")?.remove();
  if (unsentUpload) askForToken(`${refusal.message} Your submission will then be sent.`);
  else if (refusal) showNotice(`${refusal.message} Your files are still chosen.`);
  else form.reset();
}

addEventListener("answered", ({ detail: { status, text } }) => {
  if (status === OTHER_TEAM) leavePage();
  else if (status === 401) askForToken(reasonIn(text));
  else if (status === 200 && !unsentUpload) one("#notice form")?.parentNode.remove();
});

addEventListener("submit", (event) => {
  if (event.target.id === "upload") {
    event.preventDefault();
    upload(event.target);
  } else if (event.target.id === "sign-up") {
    // A second click would discard the response that has the token.
    one("button", event.target).disabled = true;
  }
});

addEventListener("pageshow", () => one("#sign-up button")?.removeAttribute("disabled"));

// With this URL, a reload fetches the token's page instead of signing up again.
if (one("#token")) history.replaceState(null, "", address("token"));

one("#copy")?.removeAttribute("hidden");
one("#copy")?.addEventListener("click", async ({ target }) => {
  getSelection().selectAllChildren(one("#token"));
  try {
    await navigator.clipboard.writeText(one("#token").textContent);
    put(target, "Copied");
  } catch {
    put(target, "Press Ctrl+C to copy it"); // Only a secure page may use the clipboard.
  }
});
