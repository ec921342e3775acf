// One seat at the table: its name plate, its hand, and signs of what has just happened to it.
"use strict";

const SIGN_GLYPHS = { skip: "S", reverse: "R", swap: "R" };
const FINGER = 30;

const cardCount = (size) => `${size} ${size === 1 ? "card" : "cards"}`;

function avatar(cast, seat) {
  const letter = /[\p{L}\p{N}]/u.exec(cast.labels[seat])?.[0] ?? "?";
  const style = `--hue: ${(seat * 108 + 200) % 360}`;
  return el("span", { class: "avatar", style, "aria-hidden": "true" }, letter.toUpperCase());
}

class Seat {
  constructor(cast, number) {
    Object.assign(this, { cast, number });
    this.node = el("section", { class: "seat", "data-seat": number, "aria-label": cast.labels[number] });
  }

  // `tallest` limits the height of its cards. `isOwn` marks the hand that a person plays from.
  resize(box, { tallest, isNear, isOwn, isNarrow }) {
    const isCrowded = box.height < 78;
    const plate = isCrowded ? 17 : isNarrow ? 24 : 28;
    const lift = isOwn ? 20 : 0;
    Object.assign(this, { tallest, isOwn });
    this.handBox = boxAt(isOwn ? 6 : 0, isNear ? lift : plate + 3, box.width - (isOwn ? 12 : 0), box.height - plate - 3 - lift);
    moveTo(this.node, box).style.setProperty("--plate", `${plate}px`);
    this.node.classList.toggle("near", isNear);
    const longest = Math.max(...this.cast.labels.map((label) => label.length));
    this.node.classList.toggle("crowded", isCrowded || box.width < 150 + 5 * longest);
  }

  // `slot` may return a button that wraps a card's face.
  draw(scene, isOut, slot) {
    const signs = scene.effects
      .filter((effect) => effect.seat === this.number)
      .map(({ kind, text }) =>
        el("span", { class: `sign ${kind}` }, SIGN_GLYPHS[kind] && glyphIcon(SIGN_GLYPHS[kind]), text),
      );
    const fault = scene.seat === this.number && scene.fault;
    const flag = isOut ? "forfeited" : fault && `⚠ ${fault.kind}`;
    this.node.classList.toggle("forfeited", isOut);
    put(
      this.node,
      this.plate(scene),
      this.hand(scene, slot),
      el("div", { class: "signs" }, flag && el("span", { class: "sign flag" }, flag), signs),
    );
  }

  plate(scene) {
    const { cast, number } = this;
    const size = scene.hand_sizes[number];
    return el(
      "div",
      { class: `plate${cast.labels[number].length > 10 ? " long" : ""}` },
      avatar(cast, number),
      el("b", { title: `Seat ${number}: ${cast.names[number]}` }, cast.labels[number]),
      el("span", { class: `count${size === 1 ? " last" : ""}`, role: "img", "aria-label": cardCount(size), title: cardCount(size) }, size),
      cast.options.target > 0 && el("span", { class: "score" }, scene.scores[number], el("small", {}, " pts")),
    );
  }

  hand(scene, slot) {
    const known = scene.hands[this.number] ?? scene.shown[this.number] ?? [];
    const faces = times(scene.hand_sizes[this.number], (place) => (known[place] ? cardFace(known[place]) : cardBack()));
    const isHidden = !known.length;
    const tallest = isHidden ? Math.min(this.tallest, 72) : this.tallest;
    const { height, rows, boxes } = layOutHand(faces.length, this.handBox, { tallest, isHidden, least: this.isOwn ? FINGER : 1 });
    const isFanned = rows === 1 && (this.isOwn || isHidden) && height > 40;
    const slots = faces.map((face, place) => {
      const holder = moveTo(slot?.(face) ?? el("span", { class: "slot" }, face), boxes[place]);
      // This runs from -1 at the left of the fan to 1 at its right.
      const across = (2 * place + 1 - faces.length) / Math.max(faces.length, 6);
      if (isFanned) face.style.transform = `translateY(${(across ** 2 - 0.4) * height * 0.07}px) rotate(${across * 6}deg)`;
      return holder;
    });
    const hand = el("div", { class: "hand" }, slots);
    hand.classList.toggle("small", height < SMALL_CARD);
    hand.classList.toggle("rows", rows > 1);
    hand.style.setProperty("--card", `${height}px`);
    return moveTo(hand, this.handBox);
  }

  get cards() {
    return all(".hand .card", this.node);
  }

  // Returns a card's rectangle on the screen, or the last card's if it is not shown.
  placeOf(card) {
    return (one(`[data-card="${card}"]`, this.node) ?? this.cards.at(-1) ?? this.node).getBoundingClientRect();
  }
}
