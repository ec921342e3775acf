// One round of a match, which plays by itself within another page.
"use strict";

const PREVIEW_MILLISECONDS = 900;

async function showPreview(node) {
  node.isShown = true;
  const answer = await fetch(node.dataset.source).catch(() => null);
  if (!answer?.ok) return put(node, el("p", { class: "line quiet" }, "The replay could not be fetched."));
  const match = await answer.json();
  if (!node.isConnected) return;
  const { scenes } = match;
  const [said, button] = [el("div", { class: "said" }), el("button", { type: "button" })];
  put(node, el("div", { class: "felt" }), el("div", { class: "below" }, button, said));
  const table = new CardTable(match);
  const fault = scenes.findIndex((scene) => scene.decision === match.decision);
  let [place, timer] = [Math.max(0, fault), null];

  function draw(before) {
    table.draw(scenes[place], before);
    put(said, scenes[place].seat === null ? "The cards are dealt." : sentences(scenes[place]));
  }

  function step() {
    if (!node.isConnected || place === scenes.length - 1) return setPlaying(false);
    draw(scenes[place++]);
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(step, PREVIEW_MILLISECONDS) : null;
    if (playing && place === scenes.length - 1) place = 0;
    put(button, playing ? "Pause" : "Play");
    draw();
  }

  button.onclick = () => setPlaying(!timer);
  setPlaying(fault < 0 && !isStill());
}

const showPreviews = () => all(".preview").filter((node) => !node.isShown).forEach(showPreview);
addEventListener("patched", showPreviews);
showPreviews();
