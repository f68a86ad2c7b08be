// This run against the other: by term, and by the tiles that made the difference.
"use strict";

const SHOWN_DIFFERENCES = 8;

/** A tile's science and bonus, less the penalty for missing it. */
const tileWorth = (run, tile) => run.final.scores.get(tile) ?? (tile.required ? -RULES.required_miss : 0);

function differenceTable(differences, emptyText) {
  const worth = (run, tile) =>
    run.final.scores.has(tile) ? number(tileWorth(run, tile), 1) : tile.required ? badge("missed", "bad") : "not taken";
  const row = ({ tile, difference }) => [tileLink(tile), worth(RUN, tile), worth(OTHER, tile), signed(difference)];
  if (!differences.length) return note(emptyText);
  return [
    table(["Tile", "#This", "#Other", "#Difference"], differences.slice(0, SHOWN_DIFFERENCES).map(row)),
    note(`${signed(sum(differences, (each) => each.difference))} on ${counted(differences.length, "tile")} in all`),
  ];
}

function showVersus() {
  byId("versus").hidden = false;
  const [ours, theirs] = [RUN.terms, OTHER.terms];
  const row = (name, a = 0, b = 0) => [name, number(a, 1), number(b, 1), signed(a - b)];
  const terms = [...new Set([...ours.keys(), ...theirs.keys()])].filter((term) => ours.get(term) || theirs.get(term));
  const total = { cells: row("total", RUN.score.total, OTHER.score.total), class: "total" };
  fill(byId("other-name"), OTHER.name);
  fill(
    byId("versus-terms"),
    table(
      ["Term", "#This", "#Other", "#Difference"],
      [...terms.map((term) => row(words(term), ours.get(term), theirs.get(term))), total],
    ),
  );

  const differences = TILES.map((tile) => ({ tile, difference: tileWorth(RUN, tile) - tileWorth(OTHER, tile) }));
  differences.sort((a, b) => Math.abs(b.difference) - Math.abs(a.difference));
  fill(
    byId("versus-gains"),
    differenceTable(
      differences.filter((each) => each.difference > 1e-4),
      "No tile scored more in this run.",
    ),
  );
  fill(
    byId("versus-losses"),
    differenceTable(
      differences.filter((each) => each.difference < -1e-4),
      "No tile scored less in this run.",
    ),
  );
}
