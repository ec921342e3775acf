// The front page: standings, ratings over time, and the head-to-head heat map.
"use strict";

const CHART_LINES = 10;
const HEAT_BOTS = 40;
const LINE_COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b"];
const LINE_MARKS = ["circle", "square", "diamond", "triangle-up", "x"];

const inOrder = (run) =>
  run.rated ? run.bots : run.bots.toSorted((a, b) => b.win_rate - a.win_rate);
const shortened = (name) => ([...name].length > 36 ? `${[...name].slice(0, 35).join("")}…` : name);
const faultCount = (bot) => Object.values(bot.faults).reduce((sum, count) => sum + count);

function standingsTable(run) {
  const bots = inOrder(run);
  const even = run.rated ? 0 : 1 / run.players;
  const edges = bots.filter((bot) => bot.matches).flatMap((bot) => bot.interval);
  const low = Math.min(even, ...edges);
  const span = Math.max(even, ...edges) - low || 1;
  const at = (value) => percent(0.03 + (0.94 * (value - low)) / span, 2);
  const show = run.rated ? signed : percent;

  function bar(bot) {
    const [from, to] = bot.interval;
    const range = `${show(from)} to ${show(to)}`;
    const drawing = svg(
      "svg",
      { class: "interval", role: "img", "aria-label": range },
      svg("line", { x1: at(even), x2: at(even), y1: 0, y2: 24, class: "even" }),
      svg("line", { x1: at(from), x2: at(to), y1: 12, y2: 12, class: "range" }),
      svg("circle", { cx: at(run.rated ? bot.rating : bot.win_rate), cy: 12, r: 4.5 }),
    );
    return el("div", { class: "bar" }, drawing, el("small", {}, range));
  }

  const rows = bots.map((bot, place) =>
    el(
      "tr",
      { class: bot.retired && "retired" },
      td([run.rated ? (bot.rank ?? "–") : place + 1, bot.too_close_to_next && " ≈"], "rank"),
      td([botLink(bot.name), bot.retired && el("small", { title: bot.retired_for }, " retired")]),
      td(bot.matches ? show(run.rated ? bot.rating : bot.win_rate) : "", "figure strong"),
      td(bot.matches ? bar(bot) : "", "wide"),
      td(whole(bot.matches), "figure roomy"),
      td(whole(faultCount(bot)), "figure roomy"),
    ),
  );
  const headers = [
    th("#"),
    th("Bot"),
    th(run.rated ? "Elo" : "Won", "figure"),
    th("95% interval"),
    th("Matches", "figure roomy"),
    th("Faults", "figure roomy"),
  ];
  const close = bots.some((bot) => bot.too_close_to_next);
  const hint = `The dotted line is ${run.rated ? "the average bot" : "an even share"}.`;
  return [
    table(headers, rows, { id: "standings" }),
    el("p", { class: "hint" }, hint, close && " ≈ is too close to call against the next bot down."),
  ];
}

function brokenEntries(run) {
  const rows = run.broken.map((entry) =>
    el("tr", {}, td(`⚠ ${entry.name}`, "strong"), td(entry.reason)),
  );
  return table([th("Entry"), th("Reason")], rows, { id: "broken" });
}

function heatMap(run) {
  const played = inOrder(run).filter((bot) => bot.matches);
  const names = played.slice(0, HEAT_BOTS).map((bot) => bot.name);

  function cell(name, other) {
    const met = Object.hasOwn(run.head_to_head, name) && run.head_to_head[name];
    if (!met || !Object.hasOwn(met, other)) return td("·", "heat");
    const rate = met[other].wins / met[other].matches;
    const lead = Math.max(-1, Math.min(1, 2 * (rate * run.players - 1)));
    const box = td(String(Math.round(100 * rate)), "heat");
    box.title = `${name} with ${other}: won ${percent(rate)} of ${whole(met[other].matches)} matches`;
    box.style.background = `rgb(${lead > 0 ? "40 130 200" : "230 120 30"} / ${0.6 * Math.abs(lead)})`;
    return box;
  }

  const rows = names.map((name, place) =>
    el(
      "tr",
      {},
      td([`${place + 1} `, botLink(name)], "row-name"),
      names.map((other) => cell(name, other)),
    ),
  );
  return [
    table([th(""), names.map((_, place) => th(String(place + 1), "heat"))], rows, { id: "heat" }),
    el(
      "p",
      { class: "hint" },
      "How often, in percent, the row's bot won with the column's at the table.",
      played.length > HEAT_BOTS && ` The best ${HEAT_BOTS} are shown.`,
    ),
  ];
}

let chartLibrary = null;

async function drawHistory(node, run) {
  const { matches, bots } = run.history;
  if (!matches.length || node.dataset.drawn === String(matches.at(-1))) return;
  node.dataset.drawn = matches.at(-1);
  chartLibrary ??= new Promise((onload) =>
    document.head.append(el("script", { src: "plotly.min.js", onload })),
  );
  await chartLibrary;
  if (!node.isConnected) return;
  // Plotly reads a few HTML tags in a name, and templates in %{...}, so those are written as entities.
  const plain = (name) => name.replace(/[&<>%]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const shown = inOrder(run).filter((bot) => Object.hasOwn(bots, bot.name));
  const lines = shown.map(({ name }, place) => ({
    name: plain(shortened(name)),
    x: matches,
    y: bots[name],
    visible: place < CHART_LINES || "legendonly",
    mode: "lines+markers",
    line: { color: LINE_COLORS[place % 5], width: 2, dash: place % 10 < 5 ? "solid" : "dot" },
    marker: { symbol: LINE_MARKS[place % 5], size: 7, maxdisplayed: 8 },
  }));
  const axis = (text) => ({
    title: { text },
    gridcolor: "#8883",
    zerolinecolor: "#8886",
    automargin: true,
  });
  const layout = {
    xaxis: axis("Matches played"),
    yaxis: axis("Elo"),
    legend: node.clientWidth < 600 ? { orientation: "h", y: -0.3 } : {},
    margin: { t: 10, r: 10, b: 40, l: 50 },
    font: { color: getComputedStyle(node).color, family: "system-ui, sans-serif" },
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
    dragmode: false,
    uirevision: "kept",
  };
  Plotly.react(node, lines, layout, { displayModeBar: false, responsive: true });
}

// Returns the function that redraws it for a newer overview.
function showStandings(main) {
  const [titles, ranks, heat] = [el("div", { class: "titles" }), el("div"), el("div")];
  const [chart, broken] = [el("div", { id: "history" }), el("div")];
  const panel = (title, content) => el("section", { class: "panel" }, el("h2", {}, title), content);
  put(
    main,
    titles,
    panel("Standings", ranks),
    panel("Ratings over time", chart),
    panel("Head to head", heat),
    broken,
  );
  let drawn = "";
  return (run) => {
    drawHistory(chart, run);
    if (drawn === (drawn = JSON.stringify([run.bots, run.problems]))) return;
    put(
      titles,
      el("h1", {}, run.run),
      el("p", {}, `${whole(run.matches)} matches · tables of ${run.players} · ${run.rules}`),
      el("p", { class: "verdict" }, run.summary),
      run.problems.map((problem) => el("p", { class: "fault" }, `⚠ ${problem}`)),
    );
    put(ranks, standingsTable(run));
    put(heat, heatMap(run));
    put(broken, run.broken?.length > 0 && panel("Could not play", brokenEntries(run)));
  };
}
