// The card faces. Each colour also has a shape, for readers who cannot tell colours apart.
"use strict";

const SUITS = {
  R: { name: "red", shape: "M0-6.5L6.8 5.2H-6.8Z" },
  Y: { name: "yellow", shape: "M-5.8 0a5.8 5.8 0 1 0 11.6 0a5.8 5.8 0 1 0-11.6 0" },
  G: { name: "green", shape: "M-5-5H5V5H-5Z" },
  B: { name: "blue", shape: "M0-7L6.5 0L0 7L-6.5 0Z" },
};
const RANKS = { S: "Skip", R: "Reverse", D: "Draw Two" };
const GLYPHS = {
  S: "M-11 0a11 11 0 1 0 22 0a11 11 0 1 0-22 0M-7.5 7.5L7.5-7.5",
  R: "M-11-6.5H11M5.5-12L11-6.5L5.5-1M11 6.5H-11M-5.5 1L-11 6.5L-5.5 12",
};
const CARD_RATIO = 60 / 88;

function cardName(card) {
  if (card[0] === "W") return card === "W" ? "Wild" : "Wild Draw Four";
  return `${SUITS[card[0]].name} ${RANKS[card[1]] ?? card[1]}`;
}

const suitShape = (color, transform, kind) =>
  svg("path", { d: SUITS[color].shape, transform, class: kind });

const icon = (viewBox, kind, ...parts) =>
  svg("svg", { viewBox, class: kind, "aria-hidden": "true" }, parts);
const suitIcon = (color) => icon("-8 -8 16 16", "suit", suitShape(color));
const glyphIcon = (rank) => icon("-15 -15 30 30", "glyph", svg("path", { d: GLYPHS[rank] }));

// A wild's four colours, as a wheel of radius 12.
const colorWheel = () => [
  Object.keys(SUITS).map((color, quarter) =>
    svg("path", { d: "M0 0V-12A12 12 0 0 1 12 0Z", transform: `rotate(${quarter * 90 - 90})`, class: `ink-${color}` }),
  ),
  svg("circle", { r: 12, class: "rim" }),
];

function rankMark(card) {
  if (card === "W") return colorWheel();
  if (GLYPHS[card[1]]) return svg("path", { d: GLYPHS[card[1]], class: "glyph" });
  const label = card === "W4" ? "+4" : card[1] === "D" ? "+2" : card[1];
  return [
    svg("text", { y: label.length > 1 ? 9 : 11, class: label.length > 1 && "long" }, label),
    "69".includes(label) && svg("path", { d: "M-7 14h14v2.5h-14Z", class: "pip" }),
  ];
}

const cardOutline = () => svg("rect", { x: 1.5, y: 1.5, width: 57, height: 85, rx: 7 });

// A wild that has been played takes the `named` colour.
function cardFace(card, named) {
  const isWild = card[0] === "W";
  const color = isWild ? named : card[0];
  const at = (kind, transform, ...parts) => svg("g", { class: kind, transform }, parts);
  const middle = isWild
    ? [at("centre", "translate(31 49) scale(1.35)", colorWheel()),
       card === "W4" && at("centre outlined", "translate(30.5 49) scale(0.8)", rankMark(card))]
    : at("centre", "translate(32 47) scale(1.15)", rankMark(card));
  const label = cardName(card) + (isWild && named ? `, ${SUITS[named].name}` : "");
  return svg(
    "svg",
    { viewBox: "0 0 60 88", class: `card face-${color || "W"}`, role: "img", "aria-label": label, "data-card": card },
    cardOutline(),
    svg("path", { d: "M3 66L57 24V79a6 6 0 0 1-6 6H9a6 6 0 0 1-6-6Z", class: "shade" }),
    middle,
    at("rank", "translate(13 14) scale(0.52)", rankMark(card)),
    color && at("shape", "translate(12 30) scale(0.68)", suitShape(color, null, "pip")),
    at("centre", "translate(48 76) rotate(180) scale(0.42)", rankMark(card)),
  );
}

function cardBack() {
  const spots = { R: [30, 33], Y: [40, 44], G: [30, 55], B: [20, 44] };
  return svg(
    "svg",
    { viewBox: "0 0 60 88", class: "card back", role: "img", "aria-label": "hidden card" },
    cardOutline(),
    svg("path", { d: "M30 11L53 44L30 77L7 44Z", class: "frame" }),
    Object.entries(spots).map(([color, [x, y]]) =>
      suitShape(color, `translate(${x} ${y}) scale(0.8)`, `ink-${color}`),
    ),
  );
}

// A card within a sentence: by its name, or as a small picture where there are several.
const cardChip = (card) => el("span", { class: `chip face-${card[0]}` }, cardName(card));
const miniCard = (card) => el("span", { class: "mini small", title: cardName(card) }, cardFace(card));

// Templates write cards in their notation, and this replaces each with its picture.
function drawCards() {
  for (const place of all("[data-draw]").filter((each) => !each.firstElementChild)) {
    put(place, cardFace(...place.dataset.draw.split(":")));
  }
}

addEventListener("patched", drawCards);
drawCards();
