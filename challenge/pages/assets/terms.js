// Points by term: of one run, and of two side by side.
"use strict";

const toneOf = (points) => (points > 0 ? "gain" : points < 0 ? "loss" : "tie");

const termName = (term) => html("div", { class: "term" }, words(term));

/** `terms` are [name, signed points] pairs. */
function termTable(heading, terms) {
  const amounts = [0, ...terms.map(([, points]) => points)];
  const row = ([name, points]) => [
    termName(name),
    bar(points, lowest(amounts), highest(amounts), toneOf(points)),
    signed(points, 2),
  ];
  return table([heading, "", "#Points"], terms.map(row));
}

/** Two maps of terms, the largest difference first, and their totals. `names` head the difference and the two sides. */
function differenceTable(names, ours, theirs, totals) {
  const terms = [...new Set([...ours.keys(), ...theirs.keys()])]
    .map((term) => [term, ours.get(term) ?? 0, theirs.get(term) ?? 0])
    .filter(([, a, b]) => a || b)
    .sort(([, a, b], [, c, d]) => Math.abs(c - d) - Math.abs(a - b));
  const total = ["total", ...totals];
  const differences = [0, ...[...terms, total].map(([, a, b]) => a - b)];
  const cells = ([term, a, b]) => [
    termName(term),
    signed(a - b),
    bar(a - b, lowest(differences), highest(differences), toneOf(a - b)),
    number(a, 1),
    number(b, 1),
  ];
  const [difference, a, b] = names.map((name) => `#${name}`);
  return table(["Term", difference, "", a, b], [...terms.map(cells), { cells: cells(total), class: "total" }]);
}
