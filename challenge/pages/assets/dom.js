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

/** A heading that starts with "#" marks a column of numbers. A row is its cells, or { cells, class }. */
function table(headings, rows) {
  const align = (index) => ({ class: headings[index].startsWith("#") ? "number" : null });
  const head = html(
    "tr",
    {},
    headings.map((text, index) => html("th", align(index), text.replace("#", ""))),
  );
  const body = rows.map((row) =>
    html(
      "tr",
      { class: row.class ?? null },
      (row.cells ?? row).map((cell, index) => html("td", align(index), cell)),
    ),
  );
  return html("div", { class: "table" }, html("table", {}, html("thead", {}, head), html("tbody", {}, body)));
}

/** Labelled figures, from [label, value] pairs. */
function figures(pairs) {
  const figure = ([label, value]) => html("div", {}, html("dt", {}, label), html("dd", {}, value));
  return html("dl", { class: "figures" }, pairs.filter(Boolean).map(figure));
}

/** A bar from zero to `value`, on a track that spans `low` to `high`. */
function bar(value, low, high, tone) {
  const percent = (amount) => `${(100 * amount) / (high - low || 1)}%`;
  const style = `margin-left: ${percent(Math.min(value, 0) - low)}; width: ${percent(Math.abs(value))}`;
  return html("div", { class: "bar" }, value ? html("div", { class: tone, style }) : null);
}

const NUMBER_FORMATS = [0, 1, 2, 3].map(
  (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);

function number(value, digits = 0) {
  const text = NUMBER_FORMATS[digits].format(Math.abs(value));
  return value < 0 && /[1-9]/.test(text) ? `−${text}` : text;
}

const signed = (value, digits = 1) => (value >= 0.5 / 10 ** digits ? "+" : "") + number(value, digits);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const words = (key) => key.replaceAll("_", " ");
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const setTheme = (isDark) => (document.documentElement.dataset.theme = isDark ? "dark" : "light");
const toggleTheme = () => setTheme(document.documentElement.dataset.theme !== "dark");

/** Charts are drawn at their size in pixels, so that their text stays readable. */
function onWidthChange(redraw) {
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width === document.body.clientWidth) return;
    width = document.body.clientWidth;
    requestAnimationFrame(redraw);
  }).observe(document.body);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);
setTheme(prefersDark.matches);
byId("theme").onclick = toggleTheme;
