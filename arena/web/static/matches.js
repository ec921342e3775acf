// The list of matches, with its filters and pages.
"use strict";

function matchRow(match) {
  const seats = match.bots.map((name, seat) =>
    el(
      "span",
      { class: match.winners.includes(name) ? "player winner" : "player" },
      match.winners.includes(name) && "★ ",
      botLink(name),
      ` ${match.scores[seat]}`,
    ),
  );
  return el(
    "tr",
    {},
    td(el("a", { href: `#/matches/${match.number}`, class: "open" }, `▸ ${match.number}`)),
    td(seats, "wide"),
    td(String(match.rounds), "figure roomy"),
    td(match.faults ? `⚠ ${match.faults}` : "", "figure"),
  );
}

async function showMatches(main, params, run) {
  const found = await fetchJson(`api/matches${query(params)}`);
  const address = (changes) => `#/matches${query({ ...params, page: "", ...changes })}`;
  const filter = (label, key, options) =>
    choice(label, options, params[key], (value) => (location.hash = address({ [key]: value })));
  const bots = [["", "Any"], ...run.bots.map((bot) => [bot.name, bot.name])];
  const page = Number(params.page) || 1;
  const pages = Math.max(1, Math.ceil(found.total / found.size));
  const turn = (text, to) =>
    to >= 1 && to <= pages && to !== page && el("a", { href: address({ page: to }) }, text);
  const headers = [
    th("Replay"),
    th("Seats and scores"),
    th("Rounds", "figure roomy"),
    th("Faults", "figure"),
  ];
  put(
    main,
    el(
      "div",
      { class: "titles" },
      el("h1", {}, "Matches"),
      el("p", {}, `${whole(found.total)} found. ★ marks a winner.`),
    ),
    el(
      "section",
      { class: "panel" },
      el(
        "div",
        { class: "filters" },
        filter("Bot", "bot", bots),
        filter("Against", "opponent", bots),
        params.bot &&
          filter("Result", "result", [
            ["", "Any"],
            ["won", "Won"],
            ["lost", "Lost"],
          ]),
        filter("Faults", "faults", [
          ["", "Any"],
          ["1", "With faults"],
        ]),
      ),
      table(headers, found.matches.map(matchRow), { id: "matches" }),
      el(
        "nav",
        { class: "pages" },
        turn("« Newest", 1),
        turn("‹ Newer", page - 1),
        el("span", {}, `Page ${whole(page)} of ${whole(pages)}`),
        turn("Older ›", page + 1),
        turn("Oldest »", pages),
      ),
    ),
  );
}
