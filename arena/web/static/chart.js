// Line charts. Their colours are the style sheet's, so they follow the theme.
"use strict";

// Returns about `wanted` round numbers between `low` and `high`.
function ticks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => size >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step + 0);
}

// Draws a chart. Each line has `points` as [x, y], a `kind` (its CSS classes), a `style` and a
// `title`. `x` and `y` are ranges. With `levels`, only those are marked on the y axis, and there is
// no x axis. Returns the drawing, and the functions that map an x and a y to pixels.
function plot(node, lines, { x, y, unit, levels, margins = [44, 24, 8, 22] }) {
  const [width, height] = [node.clientWidth, node.clientHeight];
  const [left, right, top, bottom] = margins;
  const across = (at) => left + ((at - x[0]) / (x[1] - x[0] || 1)) * (width - left - right);
  const up = (at) => top + ((y[1] - at) / (y[1] - y[0])) * (height - top - bottom);
  const text = (value) => value.toLocaleString("en").replace("-", "−");
  const grid = (levels ?? ticks(...y, 6)).map((at) => [
    svg("path", { class: "grid", d: `M${left} ${up(at)}H${width - right}` }),
    svg("text", { x: left - 6, y: up(at) + 4, "text-anchor": "end" }, text(at) + unit),
  ]);
  const counts = (levels ? [] : ticks(...x, width / 100))
    .filter(Number.isInteger)
    .map((at) => svg("text", { x: across(at), y: height - 4, "text-anchor": "middle" }, text(at)));
  const paths = lines.map(({ points, kind, style, title }) => {
    const d = `M${points.map(([a, b]) => `${across(a).toFixed(1)} ${up(b).toFixed(1)}`).join("L")}`;
    return svg("path", { class: `line ${kind}`, style, d }, svg("title", {}, title));
  });
  const label = lines.map((line) => line.title).join("; ");
  const drawing = svg("svg", { class: "plot", role: "img", "aria-label": label }, grid, counts, paths);
  put(node, drawing);
  return { drawing, across, up };
}
