// The list of a run that is playing holds still while somebody reads it.
"use strict";

function heldAddress() {
  const address = new URL(location.href);
  const { at } = one("#list").dataset;
  if (at) address.searchParams.set("at", at);
  return address.href;
}

window.liveAddress = () =>
  scrollY > 0 || one("#matches").matches(":hover, :focus-within") ? heldAddress() : location.href;

// So that Back finds the same rows.
one("#list").addEventListener("click", (event) => {
  if (event.target.closest("#matches a, .pages a")) history.replaceState(null, "", heldAddress());
});

// Back may bring the page out of a cache with its boxes as they were left, set for other rows.
addEventListener("pageshow", (event) => event.persisted && one(".filters").reset());
