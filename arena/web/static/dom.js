// Helpers that build elements. Text always becomes text nodes, so it cannot inject markup.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, children);
}

function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child === 0 || child));
  return node;
}

const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

function query(values) {
  const pairs = Object.entries(values).filter(([, value]) => value === 0 || value);
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

// Returns the JSON at a URL, or null if the request fails or its response is cut off.
const fetchJson = (url) => fetch(url).then((answer) => (answer.ok ? answer.json() : null)).catch(() => null);

// The server writes times in UTC, since it does not know the reader's time zone.
function showLocalTimes() {
  const parts = { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  for (const time of all("time").filter((each) => !each.isLocal)) {
    time.isLocal = true;
    put(time, new Date(time.dateTime).toLocaleString([], { ...parts, timeZoneName: "short" }));
  }
}

addEventListener("patched", showLocalTimes);
showLocalTimes();

// Calls `act` for each key press that no control needs. `act` returns true if it handled the key.
function onKey(act) {
  document.addEventListener("keydown", (event) => {
    const presses = [" ", "Enter"].includes(event.key) && event.target.matches("button, a, [type=checkbox]");
    const taken = presses || event.target.matches("select") || one("dialog[open]");
    if (taken || event.altKey || event.ctrlKey || event.metaKey) return;
    if (act(event.key, event)) event.preventDefault();
  });
}
