// Our own card faces. Each colour also has a shape, so that none is told by colour alone.
"use strict";

const SUITS = {
  R: { name: "red", shape: "M0-6L6.5 5.5H-6.5Z" },
  Y: { name: "yellow", shape: "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0" },
  G: { name: "green", shape: "M-5-5H5V5H-5Z" },
  B: { name: "blue", shape: "M0-7L6.5 0L0 7L-6.5 0Z" },
};
const RANKS = { S: "Skip", R: "Reverse", D: "Draw Two" };
const GLYPHS = {
  S: "M-13 9Q0-24 13 9M13 9L4 5M13 9L16 0M0 9V9.1",
  R: "M-12-6H12M6-12L12-6L6 0M12 7H-12M-6 1L-12 7L-6 13",
};

function cardName(card) {
  if (card[0] === "W") return card === "W" ? "Wild" : "Wild Draw Four";
  return `${SUITS[card[0]].name} ${RANKS[card[1]] ?? card[1]}`;
}

const suitShape = (color, transform, kind) =>
  svg("path", { d: SUITS[color].shape, transform, class: kind });

function suitIcon(color) {
  const box = { viewBox: "-8 -8 16 16", class: "suit", "aria-hidden": "true" };
  return svg("svg", box, suitShape(color, null, `ink-${color}`));
}

function cardFace(card) {
  const wild = card[0] === "W";
  const label = wild ? (card === "W4" ? "+4" : "W") : card[1] === "D" ? "+2" : card[1];
  const mark = (x, y, scale, kind) =>
    svg(
      "g",
      { transform: `translate(${x} ${y}) scale(${scale})`, class: kind },
      GLYPHS[label] ? svg("path", { d: GLYPHS[label], class: "glyph" }) : svg("text", {}, label),
    );
  const spots = { R: [21, 47], Y: [41, 47], G: [41, 66], B: [21, 66] };
  const middle = wild
    ? Object.entries(spots).map(([color, [x, y]]) =>
        suitShape(color, `translate(${x} ${y}) scale(1.3)`, `ink-${color}`),
      )
    : [
        suitShape(card[0], "translate(12 32) scale(0.9)", "pip"),
        mark(30, 59, label === "+2" ? 0.9 : 1.1, "centre"),
      ];
  return svg(
    "svg",
    {
      viewBox: "0 0 60 88",
      class: `card face-${card[0]}`,
      role: "img",
      "aria-label": cardName(card),
      "data-card": card,
    },
    svg("rect", { x: 1, y: 1, width: 58, height: 86, rx: 7 }),
    mark(label.length > 1 || GLYPHS[label] ? 15 : 12, 14, 0.5, "corner"),
    middle,
  );
}

function cardBack() {
  const rings = [24, 16, 8].map((r) =>
    svg("path", { d: `M30 ${44 - 1.4 * r}l${r} ${1.4 * r}l${-r} ${1.4 * r}l${-r} ${-1.4 * r}Z` }),
  );
  const box = {
    viewBox: "0 0 60 88",
    class: "card back",
    role: "img",
    "aria-label": "hidden card",
  };
  return svg("svg", box, svg("rect", { x: 1, y: 1, width: 58, height: 86, rx: 7 }), rings);
}

const cardChip = (card) =>
  el("span", { class: `chip face-${card[0]}`, title: cardName(card) }, card);
