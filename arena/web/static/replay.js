// The replay page: its buttons, its review, and a URL that tracks the position.
"use strict";

const STEP_MILLISECONDS = 900;
const ADDRESS_MILLISECONDS = 320; // Safari may refuse more than 100 changes in 30 seconds.
const { views, reviews } = JSON.parse(one("#match").textContent);
const isServed = reviews === null;
const asked = () =>
  Object.fromEntries(new URLSearchParams(location.hash.split("?")[1] ?? location.search));

let match, table, story, timeline, place, timer, reviewed;
let addressDue = 0;

function address(seat = match.viewer, at = null) {
  const { seat: decider, round, decision } = match.scenes[place];
  const moment = at ?? (decider === null ? { round } : { decision });
  return (isServed ? "" : "#/") + query({ ...moment, seat, review: reviewed });
}

async function followWithAddress() {
  if (addressDue++) return;
  while (addressDue) {
    const before = addressDue;
    history.replaceState(null, "", address());
    await sleep(ADDRESS_MILLISECONDS);
    if (addressDue === before) addressDue = 0;
  }
}

function remarks(scene) {
  const worst = timeline.review?.worst.find((each) => each.decision === scene.decision);
  return [
    scene.note && el("p", { class: "note" }, scene.note),
    scene.seat !== null && worst && el("p", { class: "error" }, `▲ ${worst.text}`),
  ];
}

function draw(next) {
  const { scenes } = match;
  const moves = next === place + 1 && next < scenes.length;
  place = Math.max(0, Math.min(scenes.length - 1, next));
  const [scene, isLast] = [scenes[place], place === scenes.length - 1];
  const result = isLast ? match.result : null;
  table.draw(scenes, place, { moves });
  table.showSheet();
  if (scene.outcome || result) {
    table.showSheet(scene, result, el("button", { onclick: () => table.showSheet() }, "See the table"));
  }
  story.show(scenes, place);
  const moment = scene.seat === null ? "the deal" : `decision ${scene.decision}`;
  put(one(".where"), `Round ${scene.round} of ${match.rounds}, `, el("br"), moment);
  timeline.show(place);
  followWithAddress();
}

function jump(next) {
  setPlaying(false);
  draw(next);
}

// On a phone the review and the story are below the table, which may have scrolled away.
function jumpAndShow(next) {
  jump(next);
  one(".felt").scrollIntoView({ block: "nearest", behavior: isStill() ? "instant" : "smooth" });
}

const roundStart = (round) => match.scenes.findIndex((scene) => scene.round === round);

function jumpRounds(step) {
  const here = match.scenes[place].round;
  const start = roundStart(step < 0 && place > roundStart(here) ? here : here + step);
  jump(start >= 0 ? start : step * match.scenes.length);
}

function setPlaying(playing) {
  clearTimeout(timer);
  if (playing && place === match.scenes.length - 1) draw(0);
  // A score sheet gets the longest pause, and a move with an effect gets more than a plain one.
  const { outcome, effects } = match.scenes[place] ?? {};
  const steps = outcome ? 5 : effects?.some(({ kind }) => kind !== "draw") ? 1.5 : 1;
  timer = playing ? setTimeout(playOn, (steps * STEP_MILLISECONDS) / one("#speed").value) : null;
  put(one("#play"), playing ? "Pause" : "Play");
}

function playOn() {
  draw(place + 1);
  setPlaying(place < match.scenes.length - 1);
}

async function fetchReview(seat) {
  const path = `${document.body.dataset.root}api/matches/${match.match}/review?seat=${seat}`;
  for (;;) {
    const review = await fetchJson(path);
    if (review) return review;
    await sleep(1000);
  }
}

async function showReview() {
  const [select, found] = [one("#match-review select"), one("#match-review div")];
  const [seat, shown] = [select.value, match];
  timeline.draw(null);
  retell();
  put(found, el("p", { class: "line quiet" }, "Playing the match out…"));
  const review = isServed ? await fetchReview(seat) : reviews[seat];
  if (seat !== select.value || shown !== match) return;
  timeline.draw(review, match.labels[seat]);
  const worst = review.worst.map(({ decision, text }) => {
    const onclick = () => jumpAndShow(timeline.placeOf(decision));
    return el("p", { class: "line quiet" }, el("button", { onclick }, `▲ Decision ${decision}`), `: ${text}`);
  });
  put(found, el("p", { class: "line" }, review.summary), worst);
  retell();
}

// Rebuilds the story, which includes the review's remarks and so changes with the review.
function retell() {
  story = new Story({ more: remarks, onpick: jumpAndShow });
  story.show(match.scenes, place);
}

function placeAsked({ decision, round, seen }) {
  const last = (fits) => match.scenes.findLastIndex(fits);
  if (seen) return match.scenes.findIndex((scene) => scene.public === Number(seen));
  if (decision) return last((scene) => scene.seat !== null && scene.decision <= Number(decision));
  return roundStart(Number(round));
}

function openAddress() {
  const params = asked();
  match = views.find((view) => String(view.viewer) === params.seat) ?? views[0];
  [table, timeline] = [new CardTable(one(".felt"), match), new Timeline(match.scenes, jump)];
  story = new Story({ more: remarks, onpick: jumpAndShow });
  place = undefined;
  const start = placeAsked(params);
  const select = one("#match-review select");
  const isOffered = (seat) => all("option", select).some((option) => option.value === String(seat));
  const decider = params.decision && match.scenes[start]?.seat;
  // The URL always names the reviewed seat, or a reload would review whoever decided last.
  reviewed = [params.review, decider, select.value].find(isOffered);
  if (reviewed !== undefined) select.value = reviewed;
  one("#view").value = match.viewer ?? "";
  // The review uses every hand, so it is hidden in a single seat's view.
  one("#match-review").hidden = one(".curve").hidden = match.viewer !== null || !select.length;
  timeline.draw();
  jump(start);
  if (!one("#match-review").hidden) showReview();
}

const KEYS = {
  " ": () => setPlaying(!timer),
  ArrowLeft: () => jump(place - 1),
  ArrowRight: () => jump(place + 1),
  PageUp: () => jumpRounds(-1),
  PageDown: () => jumpRounds(1),
  Home: () => jump(0),
  Escape: () => table.showSheet(),
  End: () => jump(match.scenes.length),
};

onKey((key) => Object.hasOwn(KEYS, key) && (KEYS[key](), true));
for (const button of all("[data-keys]")) button.onclick = KEYS[button.dataset.keys];
one("#match-review select").onchange = (event) => {
  reviewed = event.target.value;
  followWithAddress();
  showReview();
};
one("#speed").onchange = (event) => {
  setPlaying(Boolean(timer));
  event.target.blur(); // Otherwise Space would reopen the list instead of playing.
};
one("#view").onchange = (event) => {
  // Views number their decisions differently, so the position goes by the public ones.
  const scene = match.scenes[place];
  setPlaying(false);
  addressDue = 0; // A late change of the address would cancel this navigation.
  location.href = address(event.target.value, scene.seat === null ? null : { seen: scene.public });
};
addEventListener("hashchange", openAddress);
addEventListener("pageshow", () => (one("#view").value = match.viewer ?? ""));
addEventListener("resize", () => (timeline.draw(), table.resize(), table.draw(match.scenes, place)));
openAddress();
