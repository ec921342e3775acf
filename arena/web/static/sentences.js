// The narration of a scene. The server writes the words, and marks the cards to be drawn.
"use strict";

function wordsOf(parts) {
  const draw = parts.filter((part) => part.card).length > 2 ? miniCard : cardChip;
  return parts.map((part) => [part.card ? draw(part.card) : part, " "]);
}

// In `arena play`, the effects of the person's card may arrive as a separate scene.
const areOneDecision = (a, b) => a.round === b?.round && a.decision === b.decision;

const isDealt = (words) => / dealt$/.test(words[0]);

function troubles(scene) {
  return [
    scene.fault && el("p", { class: "error" }, `⚠ Fault (${scene.fault.kind}): ${scene.fault.reason}`),
    scene.forfeit && el("p", { class: "error strong" }, scene.forfeit),
  ];
}

// `isBrief` leaves out the hands that were dealt, which the table shows.
function sentences(scene, isBrief = false) {
  const how = scene.by_referee ? "(the referee's move)" : scene.forced && !scene.question && "(forced)";
  const lines = scene.lines.filter((words) => !(isBrief && isDealt(words)));
  return [
    lines.map((words, place) => el("p", {}, wordsOf(words), place === 0 && how && el("small", {}, how))),
    troubles(scene),
  ];
}
