// The layout of the seats, the piles and the cards in a hand, as boxes in pixels.
"use strict";

const NARROW_TABLE = 620;
// How many seats are on each side of a wide table, indexed by the number of seats.
const WIDE_FLANKS = [0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 3];
const SMALL_CARD = 50;

const boxAt = (left, top, width, height) => ({ left, top, width, height });
const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));

// Returns boxes for the `seats` (clockwise from the nearest), the piles (`middle`) and the caption
// (`dock`). If a person `isPlaying`, their hand and the dock's buttons get more room.
function layOutTable(width, height, count, isPlaying) {
  const isNarrow = width < NARROW_TABLE;
  const [pad, gap] = isNarrow ? [6, 4] : [14, 8];
  const inner = width - 2 * pad;
  const flank = isNarrow ? Math.floor((count - 2) / 2) : WIDE_FLANKS[count];
  const across = count - 1 - 2 * flank;
  // A narrow table has no room beside the piles, so its sides are rows above them.
  const rows = isNarrow ? flank + 1 : 1;
  const shares = isPlaying ? [1.4 + 0.18 * rows, 1.45 + 0.4 * rows] : [1.02 + 0.16 * rows, 1 + 0.1 * rows];
  const dockHeight = isPlaying ? 104 : 46;
  const row = (height - 2 * pad - dockHeight) / (rows + shares[0] + shares[1]);
  const dockWidth = isNarrow || !flank ? Math.min(inner, 620) : inner * (isPlaying ? 0.52 : 0.4);
  const centred = (top, wide, high) => boxAt((width - wide) / 2, top, wide, high);
  const middle = centred(pad + rows * row, dockWidth, shares[0] * row);
  const dock = centred(middle.top + middle.height, dockWidth, dockHeight);
  const near = centred(dock.top + dockHeight, Math.min(inner, 760), shares[1] * row);

  // With three seats a side, the sides extend down past the near hand, and the far row shrinks.
  const isDeep = !isNarrow && flank > 2;
  const sidesEnd = isDeep ? near.top + near.height * (isPlaying ? 0.1 : 0.6) : near.top;
  const seatHeight = isDeep ? Math.min(row, (sidesEnd - pad) / 4) : row;
  const apart = 3 * gap;
  const farWidth = Math.min((inner + apart) / across, 560);
  const far = times(across, (place) =>
    boxAt((width + apart) / 2 + (place - across / 2) * farWidth, pad, farWidth - apart, seatHeight - gap),
  );
  const sideWidth = isNarrow ? (inner - apart) / 2 : (inner - dockWidth - gap) / 2;
  const room = sidesEnd - pad - seatHeight;
  const sideRow = isNarrow ? row : Math.min(room / flank, row);
  const sideTop = pad + seatHeight + (isNarrow ? 0 : (room - flank * sideRow) / (flank > 1 ? 2 : 5));
  const side = (left) => times(flank, (place) => boxAt(left, sideTop + place * sideRow, sideWidth, sideRow - gap));
  return {
    isNarrow,
    middle,
    dock,
    topCard: Math.min(132, middle.height - 22),
    seats: [
      isDeep && !isPlaying ? centred(near.top, dockWidth, near.height) : near,
      ...side(pad).reverse(),
      ...far,
      ...side(width - pad - sideWidth),
    ],
  };
}

// Spreads `count` cards over a box, in the fewest rows that show each card's corner and `least`
// pixels of it. Returns the cards' `height`, and the box of each one's visible part.
function layOutHand(count, box, { tallest, least, isHidden }) {
  const ROW_STEP = 0.56;
  const inRows = (rows) => {
    const perRow = Math.ceil(count / rows);
    const corner = (height) => (isHidden ? 0 : height < SMALL_CARD ? 0.62 : 0.4);
    const fitting = (height) => box.width / (1 + corner(height) * (perRow - 1)) / CARD_RATIO;
    let height = Math.min(tallest, box.height / (1 + ROW_STEP * (rows - 1)));
    // The cards shrink until their corners show. Small cards have wider corners, hence two passes.
    for (let pass = 0; pass < 2; pass++) height = Math.min(height, fitting(height));
    height = Math.max(height, 18);
    const width = height * CARD_RATIO;
    const step = Math.min(width * (isHidden ? 0.45 : 1.07), (box.width - width) / Math.max(1, perRow - 1));
    // Small cards use larger print, so they get a bonus for legibility.
    const merit = height * (height < SMALL_CARD ? 1.2 : 1) * Math.min(1, step / least) ** 2 * 0.9 ** rows;
    return { rows, perRow, height, width, step, merit };
  };
  const choices = times(isHidden ? 1 : 4, (more) => inRows(more + 1));
  const fit = choices.filter(({ rows, height }) => rows === 1 || height * (1 + ROW_STEP * (rows - 1)) <= box.height + 1);
  const { rows, perRow, height, width, step } = fit.reduce((a, b) => (b.merit > a.merit ? b : a));
  const rowStep = Math.min(height + 2, (box.height - height) / Math.max(1, rows - 1));
  const top = (box.height - height - rowStep * (rows - 1)) / 2;
  const boxes = times(count, (place) => {
    const [row, column] = [Math.floor(place / perRow), place % perRow];
    const length = Math.min(perRow, count - row * perRow);
    const left = (box.width - width - step * (length - 1)) / 2 + column * step;
    const shows = column === length - 1 ? width : Math.min(step, width);
    return boxAt(left, top + row * rowStep, shows, row === rows - 1 ? height : Math.min(rowStep, height));
  });
  return { height, rows, boxes };
}

function moveTo(node, box) {
  for (const [name, value] of Object.entries(box)) node.style[name] = `${value}px`;
  return node;
}
