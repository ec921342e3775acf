// Under a replay's table: the chance of winning, the slider, and marks for what is worth a look.
"use strict";

class Timeline {
  constructor(scenes, jump) {
    Object.assign(this, { scenes, jump, review: null, place: 0, last: scenes.length - 1 });
    this.slider = one(".timeline input");
    this.slider.max = this.last;
    this.slider.oninput = () => jump(Number(this.slider.value));
  }

  placeOf(decision, round) {
    const fits = (scene) => scene.decision === decision && (!round || scene.round === round);
    return this.scenes.findIndex(fits);
  }

  show(place) {
    this.slider.value = this.place = place;
    this.now?.setAttribute("d", `M${this.across(place)} 0V64`);
  }

  draw(review = this.review, name = this.name) {
    Object.assign(this, { review, name });
    const mark = (place, sign, kind, label) => {
      const [style, onclick] = [`left: ${(100 * place) / (this.last || 1)}%`, () => this.jump(place)];
      const title = `${label} at decision ${this.scenes[place].decision}`;
      return el("button", { class: kind, style, title, "aria-label": title, onclick }, sign);
    };
    const notes = this.scenes.map((scene, place) => scene.note && mark(place, "·", "note", "A note"));
    // A bot may write a note at every turn. The arrow keys reach them all.
    for (const note of notes) if (note) note.tabIndex = -1;
    const troubles = this.scenes.map((scene, place) =>
      scene.forfeit
        ? mark(place, "⚑", "error", "A forfeit")
        : scene.fault && mark(place, "⚠", "error", "A fault"),
    );
    const worst = review?.worst.map((w) => mark(this.placeOf(w.decision), "▲", "error worst", "A costly choice"));
    put(one(".marks"), notes, troubles, worst);
    if (review?.chances.length) this.drawCurve();
    else put(one(".curve"));
  }

  drawCurve() {
    const points = this.review.chances.map((c) => [this.placeOf(c.decision, c.round), c.chance]);
    const title = `${this.name}'s chance of winning`;
    const ranges = { x: [0, this.last], y: [0, 1] };
    const { drawing, across } = plot(one(".curve"), [{ points, kind: "", title }], ranges);
    Object.assign(this, { across, now: svg("path", { class: "now" }) });
    drawing.append(svg("text", { x: 2, y: 14 }, title), this.now);
    this.show(this.place);
  }
}
