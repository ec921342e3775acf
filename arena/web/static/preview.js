// One round of a match, which plays by itself within another page.
"use strict";

const PREVIEW_MILLISECONDS = 1000;

// Returns what a bot printed or noted at one decision, under the move that it made.
function printedAt(scene, onclick) {
  const heading = el("button", { type: "button", onclick }, `Decision ${scene.decision}`);
  return el("li", {}, heading, " ", wordsOf(scene.lines[0] ?? []), el("pre", { class: "printed" }, scene.note));
}

async function showPreview(node) {
  node.isShown = true;
  const match = await fetchJson(node.dataset.source);
  if (!match) return put(node, el("p", { class: "line quiet" }, "The replay could not be fetched."));
  if (!node.isConnected) return;
  const { scenes } = match;
  const [felt, button] = [el("div", { class: "felt" }), el("button", { type: "button" })];
  const prints = scenes.map((scene, index) => scene.note && printedAt(scene, () => ((place = index), setPlaying(false))));
  const list = el("ol", { class: "prints", "aria-label": "What it printed at each decision" }, prints);
  put(node, felt, button, prints.some(Boolean) && list);
  const table = new CardTable(felt, match);
  const fault = scenes.findIndex((scene) => scene.decision === match.decision);
  let [place, timer] = [Math.max(0, fault), null];

  function draw(moves = false) {
    table.draw(scenes, place, { moves });
    const latest = prints.slice(0, place + 1).findLast(Boolean);
    for (const entry of list.children) entry.classList.toggle("current", entry === latest);
    list.scrollTop = latest?.offsetTop ?? 0;
  }

  function step() {
    if (node.isConnected && place < scenes.length - 1) return place++, draw(true);
    const scene = scenes[place];
    const result = scene.round === match.rounds ? match.result : null;
    setPlaying(false);
    if (scene.outcome || result) table.showSheet(scene, result);
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(step, PREVIEW_MILLISECONDS) : null;
    if (playing && place === scenes.length - 1) place = 0;
    put(button, playing ? "Pause" : "Play");
    table.showSheet();
    draw();
  }

  button.onclick = () => setPlaying(!timer);
  new ResizeObserver(() => (table.resize(), table.draw(scenes, place))).observe(felt);
  setPlaying(fault < 0 && !isStill() && !prints.some(Boolean));
}

const showPreviews = () => all(".preview").filter((node) => !node.isShown).forEach(showPreview);
addEventListener("patched", showPreviews);
showPreviews();
