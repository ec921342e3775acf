// A person's seat. What the server has sent is played out a scene at a time, and then it asks.
"use strict";

const headers = { "X-Arena-Token": one("#table").dataset.token };
const pace = one("#pace");
let state = { scenes: [] };
let table, choices;
let [place, answered, readyAt, nextRound] = [-1, 0, 0, 0];

// An answer names its question, so it is safe to send again.
async function post(path, body) {
  while (!(await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {}))) {
    await sleep(1000);
  }
}

function answer(action, uno) {
  if (!choices) return;
  [answered, choices] = [choices.question.number, null];
  post("api/answer", { question: answered, action, uno });
  offer("");
}

function offer(prompt, ...buttons) {
  put(one("#prompt"), prompt);
  put(one("#choices"), buttons);
  table.felt.classList.toggle("asking", Boolean(choices));
  table.felt.classList.toggle("may-draw", Boolean(one("[data-key='d']")));
}

function drawTable(before) {
  const scene = state.scenes[place];
  const buttons = choices?.buttons();
  table.draw(scene, before, (face) => choices?.slot(face));
  put(one("#round"), `Round ${scene.round}`);
  if (choices) offer(choices.prompt, buttons);
}

function showNextScene() {
  const [before, scene] = [state.scenes[place], state.scenes[++place]];
  drawTable(before ?? { round: 0 });
  tellStory(state.scenes, place);
  offer("");
  // The person knows what they chose, so only what happens to them needs time.
  const isOwn = scene.seat === state.viewer && !scene.forced;
  const share = !scene.lines.length ? 0.2 : isOwn ? 0.5 : Math.min(scene.lines.length, 3) / 2 + 0.5;
  const isLast = place === state.scenes.length - 1;
  readyAt = performance.now() + pace.value * (isLast ? Math.min(share, 0.5) : share);
}

function offerNextRound(round) {
  const deal = () => (nextRound = round + 1);
  offer(`Round ${round} is over.`, keyButton("N", "Next round", deal, { class: "first" }));
}

function offerAgain() {
  tellStory(state.scenes, place, state.ending);
  const again = () => (post("api/again", { match: state.match }), offer("Dealing…"));
  const review = el("a", { href: state.review }, "Review this match");
  offer("The match is over.", keyButton("N", "Play again", again, { class: "first" }), review);
}

let waitingFor = null;

// Does whatever is next, once.
function advance() {
  if (!state.scenes.length || performance.now() < readyAt) return;
  const once = (what, act) => waitingFor !== (waitingFor = `${state.match} ${what}`) && act();
  const scene = state.scenes[place];
  if (place < state.scenes.length - 1) {
    const pauses = scene?.ends_round && nextRound <= scene.round;
    return pauses ? once(`round ${scene.round}`, () => offerNextRound(scene.round)) : showNextScene();
  }
  if (state.closed) {
    choices = null;
    once("closed", () => (drawTable(), offer("No more play here.", state.closed)));
  } else if (state.ending) once("ending", offerAgain);
  else if (state.question?.number > answered) {
    once(`question ${state.question.number}`, () => {
      choices = new Choices(state.question, state.names, answer, () => drawTable());
      drawTable();
    });
  }
}

function hear(update) {
  if (update.match === state.match) update.scenes = [...state.scenes, ...update.scenes];
  else {
    const labels = update.names.with(update.viewer, "You");
    table = new CardTable({ names: labels, labels, viewer: update.viewer });
    // After a reload, what has happened since the person's last move is shown again.
    [place, nextRound, readyAt] = [update.last_answer - 1, 0, 0];
  }
  state = update;
  if (choices && choices.question.number !== update.question?.number) choices = null;
}

async function follow() {
  for (;;) {
    const has = query({ version: state.version, match: state.match, scenes: state.scenes.length });
    const reply = await fetch(`api/table${has}`, { headers }).catch(() => null);
    // Another table, or another page, now has this address.
    if (reply && !reply.ok) return location.reload();
    const update = await reply?.json().catch(() => null);
    put(one("#status"), !update && "○ no server");
    if (update) hear(update);
    if (!update || update.closed) await sleep(1000);
  }
}

onKey((key, event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const buttons = all("button.slot, #choices button");
  if (step) buttons.at((buttons.indexOf(document.activeElement) + step) % buttons.length)?.focus();
  const named = buttons.find((button) => button.dataset.key === key.toLowerCase());
  if (!event.repeat) named?.click();
  return step || named;
});
one(".felt").addEventListener("click", (event) => {
  if (event.target.closest(".stock") && event.detail < 2) one("[data-key='d']")?.click();
});
pace.value = localStorage.pace ?? pace.value;
pace.onchange = () => ((localStorage.pace = pace.value), pace.blur());
addEventListener("resize", () => place >= 0 && drawTable());
setInterval(advance, 20);
follow();
