// The card table. Each scene arrives complete from the server, and is only drawn here.
"use strict";

const DISCARDS_SHOWN = 3;

// Two arrows round the piles, which point the way that play goes.
function directionArrows(direction) {
  const way = direction === 1 ? "clockwise" : "anticlockwise";
  const arrow = (side) =>
    icon("0 0 30 100", `arrow ${side}`, svg("path", { d: "M22 92Q-2 52 21 12M8 15L23 8L26 25" }));
  return el("div", { class: `direction ${way}`, role: "img", "aria-label": `Play runs ${way}`, title: `Play runs ${way}` }, arrow("left"), arrow("right"));
}

// The latest cards of the discard pile, from the bottom up. Each keeps its own slant.
function discards(scenes, place) {
  const pile = [];
  for (let [at, last] = [place, place]; at >= 0 && pile.length < DISCARDS_SHOWN; at--) {
    const scene = scenes[at];
    if (scene.round !== scenes[place].round) break;
    if (!scene.played && scene.seat !== null) continue;
    const face = cardFace(scene.top, scenes[last].color);
    face.style.transform = `rotate(${((at * 7) % 5) * 5 - 10}deg)`;
    pile.unshift(face);
    last = at - 1;
  }
  return pile;
}

class CardTable {
  // `cast` has the seats' `names` and shorter `labels`, the rules' `options` and `goal`, and
  // `isPlaying`. Its `viewer`, or else its `nearest` seat, is drawn at the bottom.
  constructor(felt, cast) {
    Object.assign(this, { felt, cast });
    this.seats = cast.names.map((_, seat) => new Seat(cast, seat));
    this.cloth = el("div", { class: "cloth" });
    this.middle = el("div", { class: "middle" });
    this.caption = el("div", { class: "last-move", "aria-live": "polite" });
    this.dock = el("div", { class: "dock" }, this.caption);
    this.overlay = el("div", { class: "overlay" });
    put(felt, this.cloth, this.middle, this.seats.map((seat) => seat.node), this.dock, this.overlay);
    felt.style.setProperty("--seat-rows", Math.floor(this.seats.length / 2));
    this.resize();
  }

  // Lays the table out for its present size. The next `draw` fills it.
  resize() {
    const { felt, seats, cast } = this;
    const [width, height] = [felt.clientWidth, felt.clientHeight];
    const { isNarrow, middle, dock, topCard, seats: boxes } = layOutTable(width, height, seats.length, cast.isPlaying);
    felt.classList.toggle("narrow", isNarrow);
    boxes.forEach((box, step) => {
      const [isNear, isOwn] = [step === 0, step === 0 && Boolean(cast.isPlaying)];
      const tallest = isOwn ? (isNarrow ? 112 : 140) : topCard * (isNear ? 0.8 : 0.7);
      seats[((cast.viewer ?? cast.nearest ?? 0) + step) % seats.length].resize(box, { tallest, isNear, isOwn, isNarrow });
    });
    moveTo(this.middle, middle).style.setProperty("--card", `${topCard}px`);
    moveTo(this.dock, { left: dock.left, width: dock.width, minHeight: dock.height, bottom: height - dock.top - dock.height });
  }

  // Draws `scenes[place]`. With `moves`, cards are animated from the previous scene. `slot` may
  // return a button for one of the viewer's cards. A `result` marks the seats that forfeited.
  draw(scenes, place, { moves = false, slot, result } = {}) {
    const scene = scenes[place];
    const move = moves && !isStill() && planMotion(this, scene, scenes[place - 1]);
    this.felt.classList.toggle("moving", Boolean(move));
    this.felt.dataset.color = scene.color;
    for (const seat of this.seats) {
      seat.draw(scene, hasForfeited(scene, result, seat.number), seat.number === this.cast.viewer ? slot : null);
    }
    this.highlight(scene.seat);
    this.drawMiddle(scenes, place);
    if (this.told !== (this.told = scene)) put(this.caption, this.latestWords(scenes, place));
    if (move) move();
  }

  // Returns the caption: the narration of the latest decision that has any, with its effects.
  latestWords(scenes, place) {
    const hasWords = (scene) => scene.lines.length || scene.fault || scene.forfeit;
    const last = scenes.findLast((scene, at) => at <= place && hasWords(scene));
    const told = scenes.filter((scene, at) => at <= place && areOneDecision(scene, last));
    return told.map((scene) => sentences(scene, true));
  }

  highlight(number) {
    for (const seat of this.seats) seat.node.classList.toggle("acting", seat.number === number);
  }

  drawMiddle(scenes, place) {
    const scene = scenes[place];
    const pile = discards(scenes, place);
    const color = scene.color && el("b", { class: `color face-${scene.color}` }, suitIcon(scene.color), SUITS[scene.color].name);
    const penalty = scene.penalty > 0 && el("b", { class: "penalty", title: "Cards that somebody must draw" }, `+${scene.penalty} due`);
    put(
      this.middle,
      directionArrows(scene.direction),
      el("div", { class: "pile stock", title: "The stock" }, cardBack(), el("b", {}, scene.stock_size)),
      el(
        "div",
        { class: "pile" },
        el("div", { class: "under", "aria-hidden": "true" }, pile.slice(0, -1)),
        el("div", { class: "top" }, pile.at(-1)),
        color,
        penalty,
      ),
    );
  }

  // Covers the table with the score sheet. With no `scene`, takes it away.
  showSheet(scene, result, buttons) {
    put(this.overlay, scene && scoreSheet(this.cast, scene, result, buttons));
    this.overlay.classList.toggle("open", Boolean(scene));
  }
}
