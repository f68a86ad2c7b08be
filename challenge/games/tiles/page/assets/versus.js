// This run against the other: by term, and by the tiles that made the difference.
"use strict";

const SHOWN_DIFFERENCES = 8;

/** A tile's science and bonus, less the penalty for missing it. */
const tileWorth = (run, tile) => run.final.scores.get(tile) ?? (tile.required ? -RULES.required_miss : 0);

function tileDifferences(differences, emptyText) {
  const worth = (run, tile) =>
    run.final.scores.has(tile) ? number(tileWorth(run, tile), 1) : tile.required ? badge("missed", "bad") : "not taken";
  const row = ({ tile, difference }) => [subjectLink(tile), worth(RUN, tile), worth(OTHER, tile), signed(difference)];
  if (!differences.length) return note(emptyText);
  return [
    table(["Tile", "#This", "#Other", "#Difference"], differences.slice(0, SHOWN_DIFFERENCES).map(row)),
    note(`${signed(sum(differences, (each) => each.difference))} on ${counted(differences.length, "tile")} in all`),
  ];
}

function showVersus() {
  byId("versus").hidden = false;
  const names = ["Difference", "This", "Other"];
  fill(byId("other-name"), OTHER.name);
  fill(byId("versus-terms"), differenceTable(names, RUN.terms, OTHER.terms, [RUN.total, OTHER.total]));
  const differences = TILES.map((tile) => ({ tile, difference: tileWorth(RUN, tile) - tileWorth(OTHER, tile) }));
  differences.sort((a, b) => Math.abs(b.difference) - Math.abs(a.difference));
  fill(
    byId("versus-gains"),
    tileDifferences(
      differences.filter((each) => each.difference > 1e-4),
      "No tile scored more in this run.",
    ),
  );
  fill(
    byId("versus-losses"),
    tileDifferences(
      differences.filter((each) => each.difference < -1e-4),
      "No tile scored less in this run.",
    ),
  );
}
