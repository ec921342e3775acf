// The chart on the standings page, which shows the lines that are ticked in its legend.
"use strict";

function drawHistory() {
  const node = one(".chart");
  const { x, unit, lines } = JSON.parse(node.dataset.chart);
  // Assigning `checked` makes a box keep its state when live.js patches the page.
  const boxes = all(".legend input").filter((box) => (box.checked = box.checked));
  const shown = lines.filter((line) => boxes.some((box) => Number(box.value) === line.pen));
  if (x.length < 2 || !shown.length) return put(node);
  const values = shown.flatMap((line) => line.y).filter((value) => value !== null);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const margin = (high - low) / 20 || 1;
  const drawn = shown.map(({ name, pen, y }) => ({
    points: y.map((value, place) => [x[place], value]).filter(([, value]) => value !== null),
    kind: `dash-${Math.floor(pen / 10) % 3}`,
    style: `--pen: var(--pen-${pen % 10})`,
    title: `${name}: ${y.at(-1)}${unit}`,
  }));
  plot(node, drawn, { x: [0, x.at(-1)], y: [low - margin, high + margin], unit });
}

for (const event of ["pageshow", "resize", "change", "patched"]) addEventListener(event, drawHistory);
