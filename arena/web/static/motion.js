// The animation of cards. Nothing moves for a reader who has asked for reduced motion.
"use strict";

const FLIGHT_MILLISECONDS = 340;
const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// Flies a card to where it lies, from the rectangle `from`.
function fly(card, from, delay = 0) {
  const to = card.getBoundingClientRect();
  const [x, y] = [from.x + from.width / 2 - to.x - to.width / 2, from.y + from.height / 2 - to.y - to.height / 2];
  const start = { translate: `${x}px ${y}px`, scale: Math.min(2, from.height / to.height || 1) };
  const timing = { duration: FLIGHT_MILLISECONDS, delay, easing: "cubic-bezier(.2,.7,.3,1)", fill: "backwards" };
  card.animate([start, { translate: "0 0", scale: 1 }], timing);
}

// Records the cards' positions before `scene` is drawn. Returns a function that animates them.
function planMotion(table, scene, before) {
  const played = scene.played && table.seats[scene.seat].placeOf(scene.top);
  const lay = table.seats.map((seat) =>
    seat.cards.map((card) => ({ name: card.dataset.card, place: card.getBoundingClientRect() })),
  );
  if (scene.played) {
    const hand = lay[scene.seat];
    hand.splice(hand.findIndex(({ name }) => name === scene.top), 1);
  }
  return () => {
    if (played) fly(one(".top .card", table.felt), played);
    if (scene.outcome) return;
    const stock = one(".stock .card", table.felt).getBoundingClientRect();
    table.seats.forEach((seat, number) => {
      const held = before?.round === scene.round ? lay[scene.sources[number] ?? number] : [];
      const cards = seat.cards;
      const isSame = (name, card) => name === card.dataset.card || !name || !card.dataset.card;
      let drawn = 0;
      for (const card of cards) {
        const found = held.findIndex(({ name }) => isSame(name, card));
        if (found >= 0) fly(card, held.splice(found, 1)[0].place);
        else fly(card, stock, drawn++ * Math.min(70, 400 / cards.length));
      }
    });
  };
}
