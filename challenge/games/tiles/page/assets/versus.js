// This run against the other: by term, by the tiles that made the difference, and against hindsight by cause.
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

/** With `losses`, the other run is the plan; without, this run is. */
function showHindsight({ upper_bound, losses }) {
  byId("hindsight").hidden = false;
  const plan = losses ? OTHER : RUN;
  fill(
    byId("bounds"),
    figures([
      losses && ["Your run", number(RUN.total, 2)],
      ["The plan", number(plan.total, 2)],
      losses && ["Your run less the plan", signed(RUN.total - plan.total, 2)],
      ["Upper bound", number(upper_bound, 2)],
    ]),
    note("The plan is the best that was found, and no trace can score more than the bound."),
  );
  const causes = Object.entries(losses ?? {}).filter(([, loss]) => loss);
  const worstFirst = causes.map(([cause, loss]) => [cause, -loss]).sort(([, a], [, b]) => a - b);
  fill(byId("losses"), causes.length > 0 && termTable("Your run less the plan, by cause", worstFirst));
}
