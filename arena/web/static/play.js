// A person's seat. It shows the server's scenes one at a time, and then asks for a move.
"use strict";

const PATIENCE_MILLISECONDS = 700;
const { token, game } = one("#table").dataset;
const headers = { "X-Arena-Token": token };
const [pace, automatic] = [one("#pace"), one("#automatic")];
const [promptLine, buttonRow] = [el("p", { id: "prompt", "aria-live": "polite" }), el("div", { id: "choices" })];
let state = { scenes: [] };
let table, story, choices, waitingFor;
// Some scenes wait for the person's click, and `released` is the last that they have let through.
let [place, released, answered, answeredAt, shownAt, readyAt] = [-1, -1, 0, 0, 0, 0];

// Retries until it succeeds. An answer names its question, so sending it twice is safe.
async function post(path, body) {
  while (!(await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {}))) {
    await sleep(1000);
  }
}

function say(prompt, buttons) {
  put(promptLine, prompt);
  put(buttonRow, buttons);
}

function drawTable(moves = false) {
  const scene = state.scenes[place];
  const focused = document.activeElement.dataset.key;
  const result = place === state.scenes.length - 1 ? state.result : null;
  table.draw(state.scenes, place, { moves, result, slot: (face) => choices?.slot(face) });
  table.felt.dataset.asking = choices ? (choices.picked ? "more" : choices.question.phase) : "";
  if (choices) table.highlight(state.viewer);
  say(...(choices?.offer(scene) ?? []));
  if (focused && choices) one(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  put(one("#round"), `Round ${scene.round}`);
}

function ask(question, send) {
  const answer = (action, uno) => {
    if (!choices) return;
    [choices, answeredAt] = [null, performance.now()];
    send(action, uno);
    drawTable();
  };
  choices = new Choices(question, table, answer, drawTable);
  drawTable();
}

function showScene(next, moves) {
  const scene = state.scenes[(place = next)];
  choices = null;
  table.showSheet();
  drawTable(moves);
  story.show(state.scenes, place);
  sessionStorage.reached = JSON.stringify({ token, match: state.match, place });
  // The person knows what they did, so only what happens to them needs time.
  const signs = scene.effects.filter(({ kind }) => kind !== "draw").length;
  const isOwn = scene.seat === state.viewer && (!scene.forced || !automatic.checked);
  const share = !scene.lines.length ? 0.2 : scene.outcome ? 1.4 : (isOwn ? 0.7 : 1) + 0.4 * Math.min(signs, 3);
  const isAsked = !scene.outcome && (state.scenes[place + 1]?.question || place === state.scenes.length - 1);
  shownAt = performance.now();
  readyAt = shownAt + pace.value * (isAsked && !isOwn ? Math.min(share, 0.5) : share);
}

function showSheet(result, ...buttons) {
  drawTable();
  table.showSheet(state.scenes[place], result, buttons);
  one(".sheet .first").focus({ preventScroll: true });
}

function offerNextRound() {
  showSheet(null, keyButton("N", "Next round", () => (released = place + 1), { class: "first" }));
}

function offerAgain() {
  const again = () => {
    post("api/again", { match: state.match });
    table.showSheet();
    say("Dealing…");
  };
  const review = el("a", { href: state.review, class: "button" }, "Review this match");
  showSheet(state.result, review, keyButton("N", "Play again", again, { class: "first" }));
}

function showClosed() {
  choices = null;
  drawTable();
  if (table.overlay.firstChild) put(one(".sheet .foot"), state.closed);
  say(`No more play here. ${state.closed}`);
}

// Takes the next step, if one is due: it shows a scene, a score sheet or a question.
function advance() {
  const [scene, next, now] = [state.scenes[place], state.scenes[place + 1], performance.now()];
  if (now < readyAt) {
    // Halfway through the pause, the highlight passes to the seat that moves next.
    if (next && !scene.outcome && now > (shownAt + readyAt) / 2) table.highlight(next.seat);
    return;
  }
  const once = (what, act) => waitingFor !== (waitingFor = `${state.match} ${place} ${what}`) && act();
  if (next) {
    const waits = scene && released <= place;
    if (waits && scene.outcome) once("round", offerNextRound);
    // The referee has played a forced move. It is shown only when the person makes it too.
    else if (waits && next.question && !automatic.checked) once("forced", () => ask(next.question, () => (released = place + 1)));
    else showScene(place + 1, true);
  } else if (!scene) return;
  else if (state.closed) once("closed", showClosed);
  else if (state.result) once("result", offerAgain);
  else if (state.question?.number > answered) {
    const { number } = state.question;
    const send = (action, uno) => post("api/answer", { question: (answered = number), action, uno });
    once(`question ${number}`, () => ask(state.question, send));
  } else if (!scene.outcome && now > Math.max(readyAt, answeredAt) + PATIENCE_MILLISECONDS) {
    once(`waiting ${answered}`, () => (table.highlight(null), say("The others are thinking…")));
  }
}

// A forfeit may arrive before or after its scene, so every scene is marked afresh.
function markForfeits({ scenes, forfeits }) {
  for (const scene of scenes) {
    const due = forfeits.filter(({ decision }) => decision <= scene.decision);
    scene.forfeited = due.map(({ seat }) => seat);
    scene.by_referee = due.some(({ seat }) => seat === scene.seat);
  }
  for (const { decision, text } of forfeits) {
    const scene = scenes.find((each) => each.decision === decision);
    if (scene) scene.forfeit = text;
  }
}

function sitDown(update) {
  const labels = update.names.map((name, seat) => (seat === update.viewer ? "You" : name));
  table = new CardTable(one(".felt"), { ...JSON.parse(game), names: labels, labels, viewer: update.viewer, isPlaying: true });
  table.dock.append(el("div", { class: "asked" }, promptLine, buttonRow));
  [state, story, choices, place, released, readyAt] = [update, new Story(), null, -1, -1, 0];
  markForfeits(state);
  // A reload carries on from where this tab was, and a new tab from the person's last answer.
  const reached = JSON.parse(sessionStorage.reached ?? "{}");
  const isSame = reached.token === token && reached.match === update.match;
  const start = Math.max(update.last_answer - 1, isSame ? reached.place : -1);
  if (start >= 0) showScene(start, false);
}

function hear(update) {
  if (update.match !== state.match) return sitDown(update);
  const hasNewForfeit = update.forfeits.length > state.forfeits.length;
  state = { ...update, scenes: [...state.scenes, ...update.scenes] };
  markForfeits(state);
  if (hasNewForfeit && place >= 0) {
    (story = new Story()).show(state.scenes, place);
    drawTable();
  }
  // Another tab may have answered.
  if (choices?.question.number && choices.question.number !== update.question?.number) {
    choices = null;
    drawTable();
  }
}

async function follow() {
  for (;;) {
    const has = query({ version: state.version, match: state.match, scenes: state.scenes.length });
    const reply = await fetch(`api/table${has}`, { headers }).catch(() => null);
    // Another server now has this address.
    if (reply && !reply.ok) return location.reload();
    const update = await reply?.json().catch(() => null);
    put(one("#status"), !update && "○ no server");
    if (update) hear(update);
    if (!update || update.closed) await sleep(1000);
  }
}

onKey((key, event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const buttons = all(".felt :is(button, a):not([tabindex])");
  const from = Math.max(buttons.indexOf(document.activeElement), -Math.max(0, step));
  if (step) buttons.at((from + step) % buttons.length)?.focus();
  const named = buttons.find((button) => button.dataset.key === key.toLowerCase());
  if (!event.repeat) named?.click();
  return step || named;
});
pace.value = localStorage.pace ?? pace.value;
pace.onchange = () => (localStorage.pace = pace.value);
automatic.checked = localStorage.automatic === "true";
automatic.onchange = () => (localStorage.automatic = automatic.checked);
addEventListener("resize", () => place >= 0 && (table.resize(), drawTable()));
setInterval(advance, 20);
follow();
