// The person's answer to one question: which cards are raised, and which buttons there are.
"use strict";

const BUTTON_KEYS = { draw: "D", pass: "P", accept: "A", challenge: "C", catch: "C" };
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

// The second click of a double click would land on whatever took the first one's place.
function keyButton(key, content, act, attributes = {}) {
  const onclick = (event) => event.detail > 1 || act();
  const own = { onclick, "data-key": key?.toLowerCase(), "aria-keyshortcuts": key };
  const hint = key && el("kbd", { "aria-hidden": "true" }, key === "Escape" ? "Esc" : key);
  return el("button", { ...own, ...attributes }, content, hint);
}

class Choices {
  // `send` takes an action's text, and whether UNO is called. `redraw` asks for `slot` again.
  constructor(question, labels, send, redraw) {
    Object.assign(this, { question, labels, redraw, picked: null, uno: false, numbered: 0 });
    this.send = (action) => send(action.text, this.uno);
  }

  playsOf(card) {
    return this.question.actions.filter((action) => action.card === card);
  }

  // A button for a card of the hand, if it can be played.
  slot(face) {
    const { card } = face.dataset;
    const plays = this.playsOf(card);
    if (!plays.length) return null;
    const key = !this.picked && ++this.numbered < 10 ? String(this.numbered) : null;
    const needsMore = plays.length > 1;
    const act = () => (needsMore ? this.pick(card) : this.send(plays[0]));
    return keyButton(key, face, act, { class: `slot${card === this.picked ? " picked" : ""}` });
  }

  pick(card) {
    this.picked = card;
    this.redraw();
  }

  get prompt() {
    if (this.picked) return this.picked[0] === "W" ? "Name a colour." : "Swap hands with whom?";
    const remind = this.question.needs_uno && !this.uno;
    return remind ? "Call UNO before you play a card!" : this.question.prompt;
  }

  buttons() {
    this.numbered = 0;
    const button = (action, place) => {
      const act = () => this.send(action);
      if (action.color) {
        const content = [suitIcon(action.color), capitalised(SUITS[action.color].name)];
        return keyButton(action.color, content, act, { class: `face-${action.color}` });
      }
      if (action.target !== null) return keyButton(String(place + 1), this.labels[action.target], act);
      return keyButton(BUTTON_KEYS[action.text], action.label, act);
    };
    const callUno = () => {
      this.uno = !this.uno;
      this.redraw();
    };
    return [
      this.playsOf(this.picked).map(button),
      this.picked && keyButton("Escape", "Back", () => this.pick(null)),
      this.question.needs_uno &&
        keyButton("U", "UNO!", callUno, { id: "uno", "aria-pressed": String(this.uno) }),
    ];
  }
}
