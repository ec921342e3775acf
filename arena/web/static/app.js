// Chooses the page from the address, and keeps it fresh while the run plays.
"use strict";

const POLL_MILLISECONDS = 1500;
let overview = null;
let refresh = () => {};
let leave = () => {};

async function fetchJson(path) {
  const response = await fetch(path);
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server answered ${response.status}.`);
}

async function navigate() {
  const { path, params } = route();
  const main = el("main");
  const [, number] = path.match(/^\/matches\/(\d+)$/) ?? [];
  const asked = location.hash;
  let [update, stop] = [() => {}, () => {}];
  try {
    overview ??= await fetchJson("api/overview");
    if (number) {
      const match = await fetchJson(`api/matches/${number}${query({ seat: params.seat })}`);
      stop = showReplay(main, match, ["", ...match.names.keys()], path);
    } else if (path === "/matches") await showMatches(main, params, overview);
    else update = path === "/bot" ? showBot(main, params.name) : showStandings(main);
  } catch (error) {
    put(main, el("p", { class: "fault" }, `⚠ ${error.message}`));
  }
  if (asked !== location.hash) return stop(); // The reader has moved on meanwhile.
  leave();
  [refresh, leave] = [update, stop];
  document.querySelector("main").replaceWith(main);
  if (overview) refresh(overview);
}

async function poll() {
  const status = document.getElementById("status");
  try {
    if (!document.hidden) {
      overview = await fetchJson("api/overview");
      put(status, overview.playing && "● playing");
      await refresh(overview);
    }
  } catch {
    put(status, "○ the server is not answering");
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

addEventListener("hashchange", navigate);
navigate().then(poll);
