// The card table. Each scene arrives complete from the server, and is only drawn here.
"use strict";

const STEP_MILLISECONDS = 800;
const STORY_SCENES = 7;

function seatPanel(match, scene, seat) {
  const size = scene.hand_sizes[seat];
  const cards = scene.hands[seat]?.map(cardFace) ?? Array.from({ length: size }, cardBack);
  const acting = scene.seat === seat;
  return el(
    "section",
    { class: `seat${acting ? " acting" : ""}`, "data-seat": seat },
    el(
      "div",
      { class: "plate" },
      el("b", { class: "name" }, acting && "▸ ", match.names[seat]),
      el("span", {}, `seat ${seat} · ${size} ${size === 1 ? "card" : "cards"}`),
      el("span", { class: "score" }, `${scene.scores[seat]} pts`),
      acting && scene.fault && el("span", { class: "flag" }, `⚠ ${scene.fault.kind}`),
    ),
    el("div", { class: `hand${size > 12 ? " crowded" : ""}` }, cards),
  );
}

function felt(match, scene) {
  // Clockwise on the screen: along the far side from the left, and back along the near side.
  const count = match.names.length;
  const order = match.names.map((_, step) => ((match.viewer ?? 0) + 1 + step) % count);
  const far = order.slice(0, Math.ceil(count / 2));
  const near = order.slice(far.length).reverse();
  const side = (seats) =>
    el(
      "div",
      { class: "side" },
      seats.map((seat) => seatPanel(match, scene, seat)),
    );
  const pile = (card, caption) => el("figure", {}, card, el("figcaption", {}, caption));
  const clockwise = scene.direction === 1;
  const middle = el(
    "div",
    { class: "middle" },
    pile(cardBack(), `stock ${scene.stock_size}`),
    pile(cardFace(scene.top), "top card"),
    el(
      "div",
      { class: "signs" },
      el(
        "span",
        {},
        scene.color ? [suitIcon(scene.color), SUITS[scene.color].name] : "no colour yet",
      ),
      el("span", {}, el("i", {}, clockwise ? "↻" : "↺"), clockwise ? "clockwise" : "anticlockwise"),
    ),
  );
  return [side(far), middle, side(near)];
}

function storyEntry(scene, current, onclick) {
  const word = (part) => [part.card ? cardChip(part.card) : part, " "];
  return el(
    "li",
    { class: current && "current", onclick },
    el("span", { class: "number" }, scene.seat === null ? "deal" : String(scene.decision)),
    el(
      "div",
      {},
      scene.fault &&
        el("p", { class: "fault" }, `⚠ Fault (${scene.fault.kind}): ${scene.fault.reason}`),
      scene.lines.map((words, place) =>
        el("p", {}, words.map(word), place === 0 && scene.forced && el("small", {}, "(forced)")),
      ),
      Boolean(scene.note) && el("p", { class: "note" }, scene.note),
    ),
  );
}

// `viewers` are the seats that can be chosen, with "" for all hands. Returns a function that stops it.
function showReplay(main, match, viewers, path) {
  const { scenes } = match;
  const last = scenes.length - 1;
  const address = (scene, seat = match.viewer) =>
    `#${path}${query(scene.seat === null ? { round: scene.round, seat } : { decision: scene.decision, seat })}`;
  const roundStart = (round) => scenes.findIndex((scene) => scene.round === round);
  const { decision, round } = route().params;
  let place = decision
    ? scenes.findLastIndex((scene) => scene.seat !== null && scene.decision <= Number(decision))
    : roundStart(Number(round));
  let timer = null;

  const cloth = el("div", { class: `felt seats-${Math.min(match.names.length, 5)}` });
  const story = el("ol", { class: "story", "aria-live": "polite" });
  const where = el("span", { class: "where" });
  const link = el("a", {}, "Link to this decision");
  const slider = el("input", {
    type: "range",
    max: last,
    "aria-label": "Position in the match",
    oninput: () => jump(Number(slider.value)),
  });
  const button = (text, label, onclick) =>
    el("button", { title: label, "aria-label": label, onclick }, text);
  const playButton = button("Play", "Play or pause (Space)", () => setPlaying(!timer));

  function draw(next) {
    place = Math.max(0, Math.min(last, next));
    const scene = scenes[place];
    put(cloth, felt(match, scene));
    const first = Math.max(roundStart(scene.round), place - STORY_SCENES + 1);
    const told = scenes
      .slice(first, place + 1)
      .map((past, step) => storyEntry(past, past === scene, () => jump(first + step)));
    put(story, place === last && el("li", { class: "ending" }, match.ending), told.reverse());
    const moment = scene.seat === null ? "the deal" : `decision ${scene.decision}`;
    put(where, `Round ${scene.round} of ${scenes[last].round}, ${moment}`);
    slider.value = place;
    link.href = address(scene);
    if (place === last) setPlaying(false);
  }

  function jump(next) {
    setPlaying(false);
    draw(next);
  }

  function jumpRounds(step) {
    const here = scenes[place].round;
    const start = roundStart(step < 0 && place > roundStart(here) ? here : here + step);
    jump(start >= 0 ? start : step * last);
  }

  function setPlaying(playing) {
    clearInterval(timer);
    if (playing && place === last) draw(0);
    timer = playing ? setInterval(() => draw(place + 1), STEP_MILLISECONDS) : null;
    put(playButton, playing ? "Pause" : "Play");
  }

  const keys = {
    " ": () => setPlaying(!timer),
    ArrowLeft: () => jump(place - 1),
    ArrowRight: () => jump(place + 1),
    PageUp: () => jumpRounds(-1),
    PageDown: () => jumpRounds(1),
    Home: () => jump(0),
    End: () => jump(last),
  };

  function onKey(event) {
    const taken =
      event.target.tagName === "SELECT" || (event.key === " " && event.target.tagName === "BUTTON");
    if (!keys[event.key] || taken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  }

  const marks = scenes.flatMap((scene, index) => {
    if (!scene.fault) return [];
    const mark = button("⚠", `Fault at decision ${scene.decision}`, () => jump(index));
    mark.style.left = percent(index / last);
    return [mark];
  });
  const viewOptions = viewers.map((seat) => [
    seat,
    seat === "" ? "All hands" : `Seat ${seat}: ${match.names[seat]}`,
  ]);
  put(
    main,
    el("div", { class: "titles" }, el("h1", {}, `Match ${match.match}`), el("p", {}, match.rules)),
    el(
      "div",
      { class: "replay" },
      el(
        "div",
        {},
        cloth,
        el(
          "div",
          { class: "scrubber" },
          slider,
          marks.length > 0 && el("div", { class: "marks" }, marks),
        ),
        el(
          "div",
          { class: "controls" },
          button("«", "Previous round (Page Up)", keys.PageUp),
          button("‹", "Back (Left arrow)", keys.ArrowLeft),
          playButton,
          button("›", "Forward (Right arrow)", keys.ArrowRight),
          button("»", "Next round (Page Down)", keys.PageDown),
          where,
        ),
      ),
      el(
        "aside",
        {},
        choice(
          "View",
          viewOptions,
          match.viewer,
          (seat) => (location.hash = address(scenes[place], seat)),
        ),
        story,
        link,
        el(
          "p",
          { class: "hint" },
          "Keys: ← → step, Space plays, Page Up and Down go by round, Home, End.",
        ),
      ),
    ),
  );
  draw(place);
  document.addEventListener("keydown", onKey);
  return () => {
    clearInterval(timer);
    document.removeEventListener("keydown", onKey);
  };
}

// The whole of a page written by `arena replay --html`.
function showSavedMatch(views) {
  const viewers = views.map((view) => view.viewer ?? "");
  let stop = () => {};
  function show() {
    stop();
    const view = views.find((view) => String(view.viewer) === route().params.seat) ?? views[0];
    stop = showReplay(document.querySelector("main"), view, viewers, "/");
  }
  addEventListener("hashchange", show);
  show();
}
