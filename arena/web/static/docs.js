// The manual's pages. Each card is written in its notation, and drawn here.
"use strict";

for (const place of all("[data-draw]")) put(place, cardFace(place.dataset.draw));

// What scrolls sideways must be reachable by keyboard.
for (const block of all("article pre, article table")) {
  if (block.scrollWidth > block.clientWidth) block.tabIndex = 0;
}
