// The manual's pages.
"use strict";

// A block that scrolls sideways must be reachable by keyboard.
for (const block of all("article pre, article table")) {
  if (block.scrollWidth > block.clientWidth) block.tabIndex = 0;
}
