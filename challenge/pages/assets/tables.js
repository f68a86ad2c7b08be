// Tables, figures, bars, long lists and commands.
"use strict";

const FIRST_PAGE_ITEMS = 4;
const ITEMS_PER_PAGE = 200; // a list may have thousands
const PHONE_QUERY = "(max-width: 600px)";
const PHONE_ROWS = 16;
const TABLE_REMEDIES = ["tight", "stacked"];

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

/** On a phone, where no box scrolls inside the page, a long table starts short. */
function longTable(headings, rows) {
  if (rows.length <= PHONE_ROWS || !matchMedia(PHONE_QUERY).matches) return table(headings, rows);
  const onclick = () => short.replaceWith(table(headings, rows));
  const more = html("button", { onclick }, `${number(rows.length - PHONE_ROWS)} more`);
  const short = html("div", {}, table(headings, rows.slice(0, PHONE_ROWS)), more);
  return short;
}

/** A table that is wider than its card drops its bars and wraps; if it must, each row becomes a block of cells. */
function fitWideTables() {
  for (const remedy of TABLE_REMEDIES) {
    const tables = [...document.querySelectorAll(`.table:not(.${remedy})`)];
    for (const wide of tables.filter((each) => each.scrollWidth > each.clientWidth)) wide.classList.add(remedy);
  }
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

/** A list that starts short and grows when asked. `contentOf(item)` fills an item's element. */
function growing(className, items, contentOf, firstCount) {
  function page(from, count) {
    const left = items.length - from - count;
    const onclick = () => {
      const lines = page(from + count, ITEMS_PER_PAGE);
      more.replaceWith(...lines);
      lines[0].querySelector("a, summary")?.focus({ preventScroll: true });
    };
    const more = html("li", {}, html("button", { onclick }, `${number(left)} more`));
    const lines = items.slice(from, from + count).map((item) => html("li", {}, contentOf(item)));
    return [...lines, ...(left > 0 ? [more] : [])];
  }

  return html("ul", { class: className }, page(0, firstCount));
}

/** `partsOf(item)` gives a line's text and its figure. */
function growingList(items, partsOf, firstCount = FIRST_PAGE_ITEMS) {
  const line = ([text, figure]) => [html("span", {}, text), html("span", { class: "number" }, figure)];
  return growing("lines", items, (item) => line(partsOf(item)), firstCount);
}

/** A command line, with a button that copies it. */
function commandBox(command) {
  const code = html("code", {}, command);
  const onclick = () => {
    getSelection().selectAllChildren(code); // so that Ctrl-C works where the clipboard is refused
    navigator.clipboard?.writeText(command).then(
      () => {
        for (const each of document.querySelectorAll(".command button"))
          fill(each, each === button ? "Copied" : "Copy");
      },
      () => {},
    );
  };
  const button = html("button", { onclick }, "Copy");
  return html("div", { class: "command" }, code, button);
}

new MutationObserver(fitWideTables).observe(document.querySelector("main"), { childList: true, subtree: true });
onWidthChange(() => {
  for (const each of document.querySelectorAll(".table")) each.classList.remove(...TABLE_REMEDIES);
  fitWideTables();
});
