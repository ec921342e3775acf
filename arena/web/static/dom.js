// Building elements. Text only ever becomes text nodes, so no name can turn into markup.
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

const whole = (number) => number.toLocaleString("en");
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const signed = (number) => (Math.round(number) < 0 ? "−" : "+") + Math.abs(Math.round(number));

function query(values) {
  const pairs = Object.entries(values).filter(([, value]) => value === 0 || value);
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

function route() {
  const [path, search] = location.hash.slice(1).split("?");
  return { path: path || "/", params: Object.fromEntries(new URLSearchParams(search)) };
}

function choice(label, options, current, onchange) {
  const items = options.map(([value, text]) =>
    el("option", { value, selected: String(value) === String(current ?? "") }, text),
  );
  const select = el("select", { onchange: (event) => onchange(event.target.value) }, items);
  return el("label", {}, el("span", {}, label), select);
}

function table(headers, rows, attributes = {}) {
  const head = el("thead", {}, el("tr", {}, headers));
  const body = el("tbody", {}, rows);
  return el("div", { class: "scrolls" }, el("table", attributes, head, body));
}

const th = (text, kind) => el("th", { class: kind, scope: "col" }, text);
const td = (content, kind) => el("td", { class: kind }, content);
const botLink = (name) => el("a", { href: `#/bot${query({ name })}`, class: "name" }, name);
