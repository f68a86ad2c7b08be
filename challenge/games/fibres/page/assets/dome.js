// Where the telescope pointed tonight, among the terrain and the weather's sectors at the cursor.
"use strict";

function drawDome({ row, when, subject }) {
  const host = byId("dome");
  const [dome, slot] = [new Dome(widthOf(host), when), slotAt(when)];
  const active = HAPPENINGS.filter((each) => each.type && isDuring(each, Math.min(when, SURVEY_END_UTC - 1)));
  const pointings = RUN.nightRows(slot.night)
    .filter((each) => each.kind === "observe" && each.start_utc <= when)
    .map((each) => {
      const [x, y] = dome.at(each.alt_deg, each.az_deg);
      return { row: each, x, y };
    });

  function probe(left, top) {
    const found = nearest(pointings, left, top)?.row;
    return found && { lines: [clockText(found.start_utc), rowSummary(found)], go: () => jumpTo({ row: found }) };
  }

  const sectors = active
    .filter((event) => event.sector)
    .map((event) => shape(`area ${event.closes ? "closed" : "dimmed"}`, sectorPath(dome, event.sector)));
  const stars = [
    shape(
      "mark ours edged",
      pointings.map(({ x, y }) => circlePath(x, y, 3)),
    ),
    altitudeDeg(subject, when) > 0 && shape("selected", circlePath(...dome.place(subject), 5)),
    row.kind === "observe" && shape("target", sightsPath(...dome.at(row.alt_deg, row.az_deg), 8)),
  ];
  const marks = dome.marks(SCENARIO.minimum_altitude_deg, !isOpen(slot) || !isNight(when), sectors, stars);
  drawChart(host, dome.height, "The pointings, the Moon and the sectors by altitude and azimuth", marks, probe);
  fill(byId("sky-title"), `Sky at ${clockText(when)}`, html("small", {}, isNight(when) ? weatherText(slot) : "by day"));
  fill(
    byId("sky-notes"),
    moonItem(when),
    active.map((event) => html("li", {}, event.text)),
  );
}

function domeLegend() {
  return legend([
    ["dot", "mark ours", "earlier tonight"],
    ["sights", "target", "now"],
    ["ring", "selected", "the target"],
    HAS_TRUTH && ["box", "area dimmed", "dimmed"],
    HAS_TRUTH && ["box", "area closed", "closed"],
  ]);
}
