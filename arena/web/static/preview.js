// One round of a match, which plays by itself within another page.
"use strict";

const PREVIEW_MILLISECONDS = 1000;

async function showPreview(node) {
  node.isShown = true;
  const answer = await fetch(node.dataset.source).catch(() => null);
  if (!answer?.ok) return put(node, el("p", { class: "line quiet" }, "The replay could not be fetched."));
  const match = await answer.json();
  if (!node.isConnected) return;
  const { scenes } = match;
  const [felt, button] = [el("div", { class: "felt" }), el("button", { type: "button" })];
  put(node, felt, button);
  const table = new CardTable(felt, match);
  const fault = scenes.findIndex((scene) => scene.decision === match.decision);
  let [place, timer] = [Math.max(0, fault), null];

  function step() {
    if (node.isConnected && place < scenes.length - 1) return table.draw(scenes, ++place, { moves: true });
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
    table.draw(scenes, place);
  }

  button.onclick = () => setPlaying(!timer);
  new ResizeObserver(() => (table.resize(), table.draw(scenes, place))).observe(felt);
  setPlaying(fault < 0 && !isStill());
}

const showPreviews = () => all(".preview").filter((node) => !node.isShown).forEach(showPreview);
addEventListener("patched", showPreviews);
showPreviews();
