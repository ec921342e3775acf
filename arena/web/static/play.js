// A person's seat. What the server has told is played out a scene at a time, and then it asks.
"use strict";

const headers = { "X-Arena-Token": one("#table").dataset.token };
const pace = one("#pace");
let told = { scenes: [] };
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
  const scene = told.scenes[place];
  const buttons = choices?.buttons();
  table.draw(scene, before, (face) => choices?.slot(face));
  put(one("#round"), `Round ${scene.round}`);
  if (choices) offer(choices.prompt, buttons);
}

function showNextScene() {
  const [before, scene] = [told.scenes[place], told.scenes[++place]];
  drawTable(before ?? { round: 0 });
  tellStory(told.scenes, place);
  offer("");
  // The person knows what they chose, so only what happens to them needs time.
  const isOwn = scene.seat === told.viewer && !scene.forced;
  const share = !scene.lines.length ? 0.2 : isOwn ? 0.5 : Math.min(scene.lines.length, 3) / 2 + 0.5;
  const isLast = place === told.scenes.length - 1;
  readyAt = performance.now() + pace.value * (isLast ? Math.min(share, 0.5) : share);
}

function offerNextRound(round) {
  const deal = () => (nextRound = round + 1);
  offer(`Round ${round} is over.`, keyButton("N", "Next round", deal, { class: "first" }));
}

function offerAgain() {
  tellStory(told.scenes, place, told.ending);
  const again = () => (post("api/again", { tale: told.tale }), offer("Dealing…"));
  const review = el("a", { href: told.review }, "Review this match");
  offer("The match is over.", keyButton("N", "Play again", again, { class: "first" }), review);
}

let waitingFor = null;

// Does whatever is next, once.
function advance() {
  if (!told.scenes.length || performance.now() < readyAt) return;
  const once = (what, act) => waitingFor !== (waitingFor = `${told.tale} ${what}`) && act();
  const scene = told.scenes[place];
  if (place < told.scenes.length - 1) {
    const pauses = scene?.ends_round && nextRound <= scene.round;
    return pauses ? once(`round ${scene.round}`, () => offerNextRound(scene.round)) : showNextScene();
  }
  if (told.closed) {
    choices = null;
    once("closed", () => (drawTable(), offer("No more play here.", told.closed)));
  } else if (told.ending) once("ending", offerAgain);
  else if (told.question?.number > answered) {
    once(`question ${told.question.number}`, () => {
      choices = new Choices(told.question, told.names, answer, () => drawTable());
      drawTable();
    });
  }
}

function hear(news) {
  if (news.tale === told.tale) news.scenes = [...told.scenes, ...news.scenes];
  else {
    const labels = news.names.with(news.viewer, "You");
    table = new CardTable({ names: labels, labels, viewer: news.viewer });
    // After a reload, what has happened since the person's last move is shown again.
    [place, nextRound, readyAt] = [news.last_answer - 1, 0, 0];
  }
  told = news;
  if (choices && choices.question.number !== news.question?.number) choices = null;
}

async function follow() {
  for (;;) {
    const has = query({ version: told.version, tale: told.tale, scenes: told.scenes.length });
    const reply = await fetch(`api/table${has}`, { headers }).catch(() => null);
    // Another table, or another page, now has this address.
    if (reply && !reply.ok) return location.reload();
    const news = await reply?.json().catch(() => null);
    put(one("#status"), !news && "○ no server");
    if (news) hear(news);
    if (!news || news.closed) await sleep(1000);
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
