// The card table. Each scene arrives complete from the server, and is only drawn here.
"use strict";

const FLIGHT_MILLISECONDS = 320;
const STORY_SCENES = 8;
const HALOS = { R: "#f0584a", Y: "#f2c230", G: "#3cc474", B: "#5498f5" };
const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

class CardTable {
  // `cast` has the seats' `names`, their shorter `labels`, and the `viewer`, who sits nearest.
  constructor(cast) {
    this.cast = cast;
    this.felt = one(".felt");
    const count = cast.names.length;
    this.seats = cast.names.map((_, seat) => el("section", { class: "seat", "data-seat": seat }));
    this.middle = el("div", { class: "middle" });
    // Clockwise on the screen: from the near side up the left, along the far side, and down.
    const ring = this.seats.map((_, step) => this.seats[((cast.viewer ?? 0) + step) % count]);
    const flank = Math.floor((count - 2) / 2);
    const sides = { near: 1, left: flank, far: count - 1 - 2 * flank, right: flank };
    const side = ([name, size]) => el("div", { class: `side ${name}` }, ring.splice(0, size));
    this.felt.style.setProperty("--flank", `${Math.max(1.3, flank)}fr`);
    this.felt.classList.toggle("flanked", flank > 0);
    put(this.felt, Object.entries(sides).map(side), this.middle);
  }

  // With the scene `before` it, the cards move. `slot` may wrap a card of the viewer's.
  draw(scene, before, slot) {
    const from = scene.played && before && this.placeOf(scene.seat, scene.top);
    this.seats.forEach((_, seat) => this.drawSeat(scene, seat, seat === this.cast.viewer && slot));
    this.drawMiddle(scene, before);
    if (!before || isStill()) return;
    if (from) fly(one(".top .card:not(.under)", this.felt), from);
    const stock = one(".stock", this.felt).getBoundingClientRect();
    this.seats.forEach((_, seat) =>
      this.newCards(scene, before, seat).forEach((card, order) => fly(card, stock, order * 50)),
    );
  }

  placeOf(seat, card) {
    const panel = this.seats[seat];
    const shown = one(`[data-card="${card}"]`, panel) ?? all(".card", panel).at(-1) ?? panel;
    return shown.getBoundingClientRect();
  }

  newCards(scene, before, seat) {
    const cards = all(".card", this.seats[seat]);
    if (before.round !== scene.round) return cards;
    if (scene.ends_round) return [];
    if (!scene.hands[seat]) return cards.slice(before.hand_sizes[seat]);
    const held = [...(before.hands[seat] ?? [])];
    const wasHeld = (card) => held.includes(card) && held.splice(held.indexOf(card), 1);
    return cards.filter((card) => !wasHeld(card.dataset.card));
  }

  drawSeat(scene, seat, slot) {
    const [panel, size] = [this.seats[seat], scene.hand_sizes[seat]];
    const acting = scene.seat === seat;
    const flag =
      (scene.forfeited.includes(seat) && "forfeited") ||
      (acting && scene.fault && `⚠ ${scene.fault.kind}`) ||
      (size === 1 && "1 left");
    const hand = el("div", { class: "hand" });
    panel.classList.toggle("acting", acting);
    const facts = [`${size} ${size === 1 ? "card" : "cards"} · `];
    facts.push(el("span", { class: "score" }, `${scene.scores[seat]} pts`));
    const name = el("b", { title: `Seat ${seat}: ${this.cast.names[seat]}` }, this.cast.labels[seat]);
    put(panel, el("div", { class: "plate" }, name, el("span", {}, facts)), hand);
    const faces = scene.hands[seat]?.map(cardFace) ?? Array.from({ length: size }, cardBack);
    const slots = faces.map((face) => (slot && slot(face)) || el("span", { class: "slot" }, face));
    const fits = Math.max(8, hand.clientWidth / (slot ? 28 : 14));
    const room = Math.max(1, Math.floor(hand.clientHeight / 36));
    const rows = Math.min(room, Math.ceil(size / fits)) || 1;
    const length = Math.ceil(size / rows);
    hand.style.setProperty("--rows", rows);
    hand.classList.toggle("small", hand.clientHeight / rows < 52);
    const row = () => el("div", { class: "row" }, slots.splice(0, length));
    put(hand, Array.from({ length: rows }, row), flag && el("span", { class: "flag" }, flag));
  }

  drawMiddle(scene, before) {
    const clockwise = scene.direction === 1;
    const under = scene.played && before && cardFace(before.top);
    if (under) fill(under, { class: `${under.classList} under`, "aria-hidden": "true" }, [...under.children]);
    const penalty = { class: "penalty", title: "Cards that somebody must draw" };
    this.middle.style.setProperty("--halo", HALOS[scene.color] ?? "#0000");
    put(
      this.middle,
      el("div", { class: "pile stock", title: "The stock" }, cardBack(), el("b", {}, scene.stock_size)),
      el(
        "div",
        { class: "pile top" },
        under,
        cardFace(scene.top),
        scene.penalty > 0 && el("b", penalty, `+${scene.penalty} due`),
      ),
      el(
        "div",
        { class: "signs" },
        el("span", {}, scene.color ? [suitIcon(scene.color), SUITS[scene.color].name] : "no colour"),
        el("span", {}, clockwise ? "↻ clockwise" : "↺ anticlockwise"),
      ),
    );
  }
}

function fly(card, from, delay = 0) {
  const to = card.getBoundingClientRect();
  const [x, y] = ["x", "y"].map((axis) => from[axis] - to[axis]);
  const start = { translate: `${x}px ${y}px`, scale: Math.min(2, from.height / to.height || 1) };
  const timing = { duration: FLIGHT_MILLISECONDS, delay, easing: "ease-out", fill: "backwards" };
  card.animate([start, { translate: "0 0", scale: 1 }], timing);
}

function sentences(scene) {
  const word = (part) => [part.card ? cardChip(part.card) : part, " "];
  const how = scene.by_referee ? "(the referee's move)" : scene.forced && "(forced)";
  return [
    scene.lines.map((words, place) =>
      el("p", {}, words.map(word), place === 0 && how && el("small", {}, how)),
    ),
    scene.forfeit && el("p", { class: "error strong" }, scene.forfeit),
    scene.fault && el("p", { class: "error" }, `⚠ Fault (${scene.fault.kind}): ${scene.fault.reason}`),
  ];
}

// The latest scenes up to `place`, in words. `more` adds to a scene's, and `onpick` takes a click.
function tellStory(scenes, place, ending, more = () => null, onpick = () => {}) {
  const scene = scenes[place];
  const said = sentences(scene);
  if (scene.seat === null) said[0] = said[0].filter((_, line) => !isDealt(scene.lines[line]));
  put(one(".last-move"), said, ending && el("p", { class: "ending" }, ending));
  const first = Math.max(0, place - STORY_SCENES + 1);
  const entries = scenes.slice(first, place + 1).map((past, step) =>
    past.round === scene.round && past.lines.length + Boolean(past.fault || past.note) > 0 &&
    el(
      "li",
      { class: past === scene && "current", onclick: () => onpick(first + step) },
      el("span", { class: "number" }, past.seat === null ? "deal" : past.decision),
      el("div", {}, sentences(past), more(past)),
    ),
  );
  put(one(".story"), entries.reverse());
}

const isDealt = (words) => / dealt$/.test(words[0]);
