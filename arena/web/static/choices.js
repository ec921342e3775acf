// The person's answer to one question: raised cards, buttons, a colour wheel or seats to swap with.
"use strict";

const BUTTON_KEYS = { draw: "D", pass: "P", accept: "D", challenge: "C", catch: "C" };
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

// The second click of a double click would land on whatever took the first one's place.
function keyButton(key, content, act, attributes = {}) {
  const onclick = (event) => event.detail > 1 || act();
  const own = { onclick, "data-key": key?.toLowerCase(), "aria-keyshortcuts": key };
  const hint = key && el("kbd", { "aria-hidden": "true" }, key === "Escape" ? "Esc" : key);
  return el("button", { ...own, ...attributes }, content, hint);
}

class Choices {
  // `send` takes an action's text, and whether UNO is called. `redraw` draws the table again.
  constructor(question, table, send, redraw) {
    Object.assign(this, { question, table, redraw, picked: null, uno: false });
    this.send = (action) => send(action.text, this.uno);
    this.cards = [...new Set(question.actions.map((action) => action.card).filter(Boolean))];
  }

  playsOf(card) {
    return this.question.actions.filter((action) => action.card === card);
  }

  play(card) {
    const plays = this.playsOf(card);
    if (plays.length > 1) this.pick(card === this.picked ? null : card);
    else this.send(plays[0]);
  }

  pick(card) {
    this.picked = card;
    this.redraw();
  }

  // Returns a button for a card in the hand, or null if it cannot be played.
  slot(face) {
    const { card } = face.dataset;
    const number = this.cards.indexOf(card) + 1;
    if (!number) return null;
    const key = !this.picked && number < 10 ? String(number) : null;
    return keyButton(key, face, () => this.play(card), { class: `slot${card === this.picked ? " picked" : ""}` });
  }

  // Adds the other controls to a freshly drawn table. Returns the prompt and its buttons.
  offer(scene) {
    const actions = this.playsOf(this.picked);
    const back = this.picked && keyButton("Escape", "Back", () => this.pick(null), { id: "back" });
    const own = this.table.seats[this.table.cast.viewer].node;
    if (this.question.needs_uno) own.append(this.unoButton());
    if (actions[0]?.color) {
      this.offerColors(own, actions, back);
      return [];
    }
    if (this.picked) {
      actions.forEach((action, place) => this.offerSwap(action, place + 1, scene));
      return [`Swap your ${cardCount(scene.hand_sizes[this.table.cast.viewer] - 1)} with whom?`, back];
    }
    const draw = actions.find(({ text }) => BUTTON_KEYS[text] === "D");
    if (draw) one(".stock").append(keyButton(null, null, () => this.send(draw), { "aria-label": "Take from the stock", tabindex: -1 }));
    const { prompt, play_label: label, needs_uno: needsUno } = this.question;
    const button = (action) => {
      const content = el("span", {}, action.label, action.stake && el("small", {}, action.stake));
      const isFirst = this.question.actions.length === 1 || action.text === "catch";
      return keyButton(BUTTON_KEYS[action.text], content, () => this.send(action), { class: isFirst && "first" });
    };
    return [
      [wordsOf(prompt), needsUno && !this.uno && el("em", {}, "Call UNO first!")],
      [label && keyButton("1", label, () => this.play(this.cards[0]), { class: "first" }), actions.map(button)],
    ];
  }

  unoButton() {
    const call = () => {
      this.uno = !this.uno;
      this.redraw();
    };
    return keyButton("U", "UNO!", call, { id: "uno", "aria-pressed": String(this.uno) });
  }

  // Opens the colour picker just above the card, keeping it within the table.
  offerColors(own, actions, back) {
    const button = (action) => {
      const content = [suitIcon(action.color), capitalised(SUITS[action.color].name)];
      return keyButton(action.color, content, () => this.send(action), { class: `face-${action.color}` });
    };
    const title = el("p", {}, this.picked ? "Name a colour" : wordsOf(this.question.prompt), back);
    const picker = el("div", { class: "colors", role: "group", "aria-label": "Name a colour" }, title, actions.map(button));
    own.append(picker);
    const seat = own.getBoundingClientRect();
    const card = (one(".picked .card", own) ?? own).getBoundingClientRect();
    const centre = card.left + card.width / 2 - seat.left;
    const left = Math.max(0, Math.min(seat.width - picker.offsetWidth, centre - picker.offsetWidth / 2));
    moveTo(picker, { left, bottom: seat.bottom - card.top + 12 }).style.setProperty("--tip", `${centre - left}px`);
  }

  offerSwap(action, number, scene) {
    const size = cardCount(scene.hand_sizes[action.target]);
    const attributes = { class: "swap-with", "aria-label": `Swap with ${this.table.cast.labels[action.target]}, who has ${size}` };
    const button = keyButton(String(number), el("span", {}, `Take ${size}`), () => this.send(action), attributes);
    this.table.seats[action.target].node.append(button);
  }
}
