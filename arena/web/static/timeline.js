// The timeline under a replay: the chance of winning, the slider, and marks for key moments.
"use strict";

const MARK_WIDTH = 30;
const NOTE_WIDTH = 5;

// Only what is certain is shown as 0% or 100%.
function percent(chance) {
  if (chance > 0 && chance < 0.01) return "<1%";
  return chance > 0.99 && chance < 1 ? ">99%" : `${Math.round(100 * chance)}%`;
}

class Timeline {
  constructor(scenes, jump) {
    Object.assign(this, { scenes, jump, review: null, points: [], place: 0, last: scenes.length - 1 });
    this.slider = one(".timeline input");
    this.slider.max = this.last;
    this.slider.oninput = () => jump(Number(this.slider.value));
    const curve = one(".curve");
    curve.onpointerdown = curve.onpointermove = (event) => {
      if (event.buttons !== 1 || !this.points.length) return;
      const x = event.clientX - curve.getBoundingClientRect().left;
      jump(Math.round((this.last * (x - this.across(0))) / (this.across(this.last) - this.across(0))));
    };
  }

  placeOf(decision, round) {
    const fits = (scene) => scene.decision === decision && (!round || scene.round === round);
    return this.scenes.findIndex(fits);
  }

  // Returns the chance at a scene, interpolated between the two nearest computed points.
  chanceAt(place) {
    const [from, low] = this.points.findLast(([at]) => at <= place) ?? this.points[0];
    const [to, high] = this.points.find(([at]) => at > place) ?? [from + 1, low];
    return low + ((high - low) * (place - from)) / (to - from || 1);
  }

  show(place) {
    this.slider.value = this.place = place;
    if (!this.points.length) return put(one(".chance"));
    const [x, chance] = [this.across(place), this.chanceAt(place)];
    put(one(".chance"), el("span", {}, `${this.name}'s chance of winning`), " ", el("b", {}, percent(chance)));
    put(this.now, svg("path", { d: `M${x} ${this.up(1)}V${this.up(0)}` }), svg("circle", { cx: x, cy: this.up(chance), r: 4 }));
  }

  draw(review = this.review, name = this.name) {
    Object.assign(this, { review, name });
    const at = (place, sign, kind, label) => ({ place, sign, kind, label });
    const notes = this.scenes.map((scene, place) => scene.note && at(place, "", "note", "A note"));
    const troubles = this.scenes.map((scene, place) =>
      scene.forfeit ? at(place, "⚑", "error", "A forfeit") : scene.fault && at(place, "⚠", "error", "A fault"),
    );
    const worst = (review?.worst ?? []).map(({ decision }) => at(this.placeOf(decision), "▲", "error worst", "A costly choice"));
    put(one(".marks"), this.marks(notes, NOTE_WIDTH), this.marks([...troubles, ...worst], MARK_WIDTH));
    // A bot may write a note at every turn. The arrow keys reach them all.
    for (const note of all(".marks .note")) note.tabIndex = -1;
    this.points = (review?.chances ?? []).map((point) => [this.placeOf(point.decision, point.round), point.chance]);
    if (this.points.length) this.drawCurve(worst.map(({ place }) => place));
    else put(one(".curve"));
    this.show(this.place);
  }

  // Marks that would cover each other share a button, which goes to each of them in turn.
  marks(wanted, width) {
    const perScene = one(".marks").clientWidth / (this.last || 1);
    const groups = [];
    for (const mark of wanted.filter(Boolean).sort((a, b) => a.place - b.place)) {
      const group = groups.at(-1);
      if (group && (mark.place - group[0].place) * perScene < width) group.push(mark);
      else groups.push([mark]);
    }
    return groups.map((group) => {
      const { sign, kind } = group.find((mark) => mark.sign === "⚑") ?? group[0];
      const title = group.map(({ label, place }) => `${label} at decision ${this.scenes[place].decision}`).join(". ");
      const onclick = () => this.jump((group.find((mark) => mark.place > this.place) ?? group[0]).place);
      const style = `left: ${group[0].place * perScene}px; width: ${width - 1}px`;
      const count = sign && group.length > 1 && el("small", {}, group.length);
      return el("button", { class: kind, style, title, "aria-label": title, onclick }, sign, count);
    });
  }

  drawCurve(mistakes) {
    const points = this.points.map(([place, chance]) => [place, 100 * chance]);
    const line = { points, kind: "", title: `${this.name}'s chance of winning` };
    const scale = { x: [0, this.last], y: [0, 100], unit: "%", levels: [0, 50, 100], margins: [42, 14, 7, 7] };
    const { drawing, across, up } = plot(one(".curve"), [line], scale);
    Object.assign(this, { across, up: (chance) => up(100 * chance), now: svg("g", { class: "now" }) });
    const dot = (place) => svg("circle", { class: "costly", cx: across(place), cy: this.up(this.chanceAt(place)), r: 3.5 });
    const area = `${one(".line", drawing).getAttribute("d")}V${up(0)}H${across(points[0][0])}Z`;
    const deals = this.scenes.map((scene, place) => (place && scene.seat === null ? `M${across(place)} ${up(100)}V${up(0)}` : ""));
    drawing.prepend(svg("path", { class: "area", d: area }), svg("path", { class: "grid", d: deals.join("") }));
    drawing.append(...mistakes.map(dot), this.now);
  }
}
