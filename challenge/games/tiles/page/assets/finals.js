// What the finals add: repeats, the hidden tags and the fault, and the reports.
"use strict";

const REPORTS = RUN.rows.filter((row) => row.kind === "report");

function showRepeats() {
  const repeats = RUN.rows.filter((row) => row.kind === "repeat");
  const improving = repeats.filter((row) => row.gain).sort((a, b) => b.gain - a.gain);
  fill(
    byId("repeats"),
    figures([
      ["Completed", number(repeats.length)],
      ["Improved a tile", number(improving.length)],
      ["Points added", signed(sum(repeats, (row) => row.gain))],
    ]),
    improving.length > 0 &&
      longTable(
        ["Tile", "When", "#Added"],
        improving.map((row) => [subjectLink(row.tile), rowLink(row), signed(row.gain)]),
      ),
  );
}

function tagRow(tile, tag) {
  const rows = RUN.tileRows(tile);
  const report = rows.find((row) => row.action === `report_${tag}`);
  const exposures = rows.filter((row) => row.outcome === "completed").length;
  return [
    subjectLink(tile),
    `${tag} ×${RULES.finals.tag_factors[tag]}`,
    number(exposures),
    report ? rowLink(report) : badge("never", "bad"),
  ];
}

function faultText(fault) {
  const under = RUN.completed.filter(({ tile, start_utc, seconds }) =>
    spansOf({ seconds }, slotAt(start_utc), start_utc).some(
      ({ slot }) => slot.events.includes(fault) && covers(fault, tile, slot),
    ),
  );
  const { repair } = fault;
  const repaired =
    repair &&
    (repair.complete_utc < SURVEY_END_UTC
      ? ["repaired ", timeLink(repair.complete_utc)]
      : "not repaired before the survey's end");
  return html(
    "p",
    {},
    html("b", {}, "Fault"),
    ` in ${scopeText(fault)}: efficiency ×${number(fault.multipliers[3], 2)} from `,
    timeLink(fault.start_utc),
    `, with ${counted(under.length, "exposure")} under it. `,
    repair ? ["Reported ", rowLink(RUN.rows[repair.row_index]), "; ", repaired, "."] : unreportedBadge(fault),
  );
}

function showFinals() {
  byId("finals").hidden = false;
  showRepeats();
  const tags = TILES.flatMap((tile) => tile.tags.map((tag) => tagRow(tile, tag)));
  fill(
    byId("anomalies"),
    tags.length ? table(["Tile", "Tag", "#Taken", "Reported"], tags) : note("No tile has a tag."),
    EVENTS.filter((event) => event.condition === FAULT).map(faultText),
  );
  const reportRow = (row) => [
    capitalised(rowTitle(row).replace("Report ", "")),
    rowLink(row),
    badge(...reportVerdict(row)),
  ];
  fill(
    byId("reports"),
    REPORTS.length
      ? longTable(["Report", "When", "Result"], REPORTS.map(reportRow))
      : note("The agent sent no reports."),
  );
}
