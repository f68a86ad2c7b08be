// Building elements and formatting numbers. Text only ever becomes text nodes, never markup.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);
const sum = (items, valueOf = (item) => item) => items.reduce((total, item) => total + valueOf(item), 0);
const highest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const lowest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Replaces an element's content. Children may be nested in arrays; empty ones are left out. */
function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) content.append(child);
  element.replaceChildren(content);
  return element;
}

function configure(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== null) element.setAttribute(name, value);
  }
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(configure(document.createElement(tag), attributes), children);
const svg = (tag, attributes = {}, ...children) =>
  fill(configure(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

const note = (...children) => html("p", { class: "note" }, children);
const badge = (text, tone = "") => html("span", { class: `badge ${tone}` }, text);
const joined = (items, separator = ", ") => items.filter(Boolean).map((item, index) => [index ? separator : "", item]);

const NUMBER_FORMATS = [0, 1, 2, 3].map(
  (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);

function number(value, digits = 0) {
  const text = NUMBER_FORMATS[digits].format(Math.abs(value));
  return value < 0 && /[1-9]/.test(text) ? `−${text}` : text;
}

const signed = (value, digits = 1) => (value >= 0.5 / 10 ** digits ? "+" : "") + number(value, digits);
const percentOf = (part, whole) => `${number(whole ? (100 * part) / whole : 0)} %`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const words = (key) => key.replaceAll("_", " ");
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const widths = new Map(); // by element: asking the browser anew would lay the page out again for every chart

function widthOf(element) {
  if (!widths.has(element)) widths.set(element, element.clientWidth);
  return widths.get(element);
}

/** Charts are drawn at their size in pixels, so that their text stays readable. */
function onWidthChange(redraw) {
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width === document.body.clientWidth) return;
    width = document.body.clientWidth;
    widths.clear();
    requestAnimationFrame(redraw);
  }).observe(document.body);
}
