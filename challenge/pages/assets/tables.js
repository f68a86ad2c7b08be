// Tables, figures, bars, long lists and commands.
"use strict";

const FIRST_PAGE_ITEMS = 4;
const ITEMS_PER_PAGE = 200; // a list may have thousands

/** A heading that starts with "#" marks a column of numbers. A row is its cells, or { cells, class }. */
function table(headings, rows) {
  const columns = headings.map((text) => ({
    class: text.startsWith("#") ? "number" : null,
    "data-heading": text.replace("#", "") || null,
  }));
  const head = columns.map((column) => html("th", column, column["data-heading"]));
  const line = (row) =>
    html(
      "tr",
      { class: row.class ?? null },
      (row.cells ?? row).map((cell, index) => html("td", columns[index], cell)),
    );
  const parts = [html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows.map(line))];
  return html("div", { class: "table" }, html("table", {}, parts));
}

/** A table that is wider than its card shows each row as a block of labelled cells, so that nothing is cut off. */
function stackWideTables() {
  const wide = [...document.querySelectorAll(".table:not(.stacked)")].filter(
    (each) => each.scrollWidth > each.clientWidth,
  );
  for (const each of wide) each.classList.add("stacked");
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

/** A list that starts short and grows when asked. `partsOf(item)` gives a line's text and its figure. */
function growingList(items, partsOf, firstCount = FIRST_PAGE_ITEMS) {
  function line(item) {
    const [text, figure] = partsOf(item);
    return html("li", {}, html("span", {}, text), html("span", { class: "number" }, figure));
  }

  function page(from, count) {
    const left = items.length - from - count;
    const onclick = () => {
      const lines = page(from + count, ITEMS_PER_PAGE);
      more.replaceWith(...lines);
      lines[0].querySelector("a")?.focus({ preventScroll: true });
    };
    const more = html("li", {}, html("button", { onclick }, `${number(left)} more`));
    return [...items.slice(from, from + count).map(line), ...(left > 0 ? [more] : [])];
  }

  return html("ul", { class: "lines" }, page(0, firstCount));
}

/** A command line, with a button that copies it. */
function commandBox(command) {
  const code = html("code", {}, command);
  const onclick = () => {
    getSelection().selectAllChildren(code); // so that Ctrl-C works where the clipboard is refused
    navigator.clipboard?.writeText(command).then(
      () => fill(button, "Copied"),
      () => {},
    );
  };
  const button = html("button", { onclick }, "Copy");
  return html("div", { class: "command" }, code, button);
}

new MutationObserver(stackWideTables).observe(document.querySelector("main"), { childList: true, subtree: true });
onWidthChange(() => {
  for (const each of document.querySelectorAll(".stacked")) each.classList.remove("stacked");
  stackWideTables();
});
