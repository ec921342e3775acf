// The score sheet, which ends a round or a match.
"use strict";

const ordinal = (place) => place + (["st", "nd", "rd"][place - 1] ?? "th");
const hasForfeited = (scene, result, seat) => (result?.forfeits ?? scene.forfeited).includes(seat);

// Returns each seat's place. Tied seats share one.
function placesOf(cast, scene, result) {
  const { target, scoring } = cast.options;
  const merit = (seat) => {
    const tier = result?.winners.includes(seat) ? 1 : hasForfeited(scene, result, seat) ? -1 : 0;
    if (!target) return tier * 1e9 - (scene.outcome?.hand_values[seat] ?? 0);
    return tier * 1e9 + (scoring === "penalty" ? -1 : 1) * scene.scores[seat];
  };
  const merits = cast.labels.map((_, seat) => merit(seat));
  return merits.map((own) => 1 + merits.filter((other) => other > own).length);
}

function sheetRow(cast, scene, result, seat) {
  const { outcome } = scene;
  const { target } = cast.options;
  const hand = outcome ? scene.hands[seat] : [];
  const isWinner = result ? result.winners.includes(seat) : outcome.winner === seat;
  const bar = target > 0 && el("span", { class: "bar", style: `--filled: ${Math.min(100, (100 * scene.scores[seat]) / target)}%` });
  const left = hand.length ? el("span", { class: "minis" }, hand.map(miniCard)) : "out";
  const name = el("b", { title: cast.names[seat] }, isWinner && "★ ", cast.labels[seat]);
  return el(
    "tr",
    { class: isWinner && "won", "data-row": seat },
    el("th", { scope: "row" }, name, hasForfeited(scene, result, seat) ? el("small", { class: "error" }, "forfeited") : bar),
    outcome && el("td", { class: "left" }, el("div", {}, left, hand.length > 0 && el("small", {}, `${outcome.hand_values[seat]} pts`))),
    outcome && target > 0 && el("td", { class: "gain" }, outcome.points[seat] > 0 && `+${outcome.points[seat]}`),
    target > 0 && el("td", { class: "total" }, scene.scores[seat]),
  );
}

function confetti() {
  const piece = (n) => el("i", { class: `face-${"RYGB"[n % 4]}`, style: `left: ${(n * 37) % 100}%; --wait: ${(n * 53) % 900}ms` });
  return el("div", { class: "confetti" }, times(40, piece));
}

// Returns the sheet for a round, or with a `result` for the match. `buttons` go at the bottom.
function scoreSheet(cast, scene, result, buttons) {
  const { outcome } = scene;
  const { target } = cast.options;
  const you = cast.isPlaying ? cast.viewer : null;
  const places = placesOf(cast, scene, result);
  const winners = result?.winners ?? [outcome.winner];
  const mood = you === null ? "watched" : winners.includes(you) ? "won" : "lost";
  const who = outcome && (outcome.winner === you ? "You win" : `${cast.labels[outcome.winner]} wins`);
  const isJoint = places.filter((place) => place === places[you]).length > 1;
  const below = [
    result && mood === "lost" && places.length > 2 && `You came ${isJoint ? "joint " : ""}${ordinal(places[you])} of ${places.length}`,
    result && outcome && target > 0 && `${who} round ${scene.round}`,
    outcome?.blocked && "Nobody went out, so the lowest hand won",
    !result && cast.goal,
  ];
  const headings = ["", outcome && "Cards left", outcome && target > 0 && "Round", target > 0 && "Total"];
  const order = places.map((_, seat) => seat).sort((a, b) => places[a] - places[b]);
  const sheet = el(
    "section",
    { class: `sheet ${mood}${result ? " final" : ""}`, "aria-label": "Score sheet" },
    el(
      "div",
      { class: "banner" },
      result && mood !== "lost" && icon("0 0 24 24", "cup", svg("path", { d: CUP })),
      el("h2", { class: result && "ending" }, result?.headline ?? `${who} round ${scene.round}`),
      el("p", {}, below.filter(Boolean).join(" · ")),
    ),
    el(
      "div",
      { class: "scores" },
      result?.remarks.map((remark) => el("p", { class: "error" }, remark)),
      troubles({ fault: scene.fault }),
      (outcome || target > 0) &&
        el(
          "table",
          {},
          el("thead", {}, el("tr", {}, headings.map((text) => typeof text === "string" && el("th", { scope: "col" }, text)))),
          el("tbody", {}, order.map((seat) => sheetRow(cast, scene, result, seat))),
        ),
    ),
    el("div", { class: "foot" }, buttons),
  );
  return [sheet, result && mood === "won" && !isStill() && confetti()];
}

const CUP =
  "M7 2h10v2h4v3a5 5 0 0 1-4.5 5A5 5 0 0 1 13 14.9V18h4v3H7v-3h4v-3.1A5 5 0 0 1 7.5 12A5 5 0 0 1 3 7V4h4Z" +
  "M5 6v1a3 3 0 0 0 2 2.8V6ZM19 6h-2v3.8A3 3 0 0 0 19 7Z";
