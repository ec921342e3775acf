// Live updates, which fetch the page again and patch only the parts that have changed.
"use strict";

const POLL_MILLISECONDS = 1000;
const keyOf = (node) => `${node.nodeName} ${node.id ?? ""} ${node.dataset?.key ?? ""}`;

function patch(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === null) node.removeAttribute(name);
    else if (value !== node.getAttribute(name)) node.setAttribute(name, value);
  }
  if (node.matches("[data-drawn]")) return;
  const spare = new Map([...node.childNodes].map((child) => [keyOf(child), []]));
  for (const child of node.childNodes) spare.get(keyOf(child)).push(child);
  const wanted = [...fresh.childNodes].map((child) => {
    const twin = spare.get(keyOf(child))?.shift();
    if (twin) patch(twin, child);
    return twin ?? child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  wanted.forEach((child, place) => {
    if (node.childNodes[place] !== child) node.insertBefore(child, node.childNodes[place] ?? null);
  });
}

let shownText = "";
let polls = 0;

function showStatus(text, isTrouble = false) {
  put(one("#status"), text).classList.toggle("is-trouble", isTrouble);
}

async function refresh() {
  const { root, identity } = document.body.dataset;
  const pulse = await (await fetch(`${root}api/pulse`)).json();
  if (pulse.error) return showStatus(pulse.error, true);
  if (pulse.identity !== identity) return location.reload();
  showStatus(pulse.playing && "● playing");
  if (!one("main[data-live]") || ++polls % one("main").dataset.live) return;
  const address = window.liveAddress?.() ?? location.href;
  const answer = await fetch(address);
  // The page's subject no longer exists, and reloading shows the server's explanation.
  if (answer.status === 404) return location.reload();
  const text = await answer.text();
  dispatchEvent(new CustomEvent("answered", { detail: { status: answer.status, text } }));
  const stale = address !== (window.liveAddress?.() ?? location.href);
  if (!answer.ok || text === shownText || stale) return;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  if (fresh.body.dataset.identity !== identity) return;
  const focused = document.activeElement;
  patch(one("main"), one("main", fresh));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  shownText = text;
  dispatchEvent(new Event("patched"));
}

async function follow() {
  for (;;) {
    await sleep(POLL_MILLISECONDS);
    if (!document.hidden) await refresh().catch(() => showStatus("○ no server", true));
  }
}

follow();
