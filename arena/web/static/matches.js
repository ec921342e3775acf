// The list of matches, which stops adding new rows while somebody is reading it.
"use strict";

function heldAddress() {
  const address = new URL(location.href);
  const { at } = one("#list").dataset;
  if (at) address.searchParams.set("at", at);
  return address.href;
}

window.liveAddress = () =>
  scrollY > 0 || one("#matches").matches(":hover, :focus-within") ? heldAddress() : location.href;

// The URL is pinned before a link is followed, so that Back finds the same rows.
one("#list").addEventListener("click", (event) => {
  if (event.target.closest("#matches a, .pages a")) history.replaceState(null, "", heldAddress());
});

// Back may restore a cached page whose filters were changed, and so no longer match its rows.
addEventListener("pageshow", (event) => event.persisted && one(".filters").reset());
