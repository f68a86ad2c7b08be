// One night: the exposures on the tiles' altitude curves, what the telescope did, and the quality of the sky.
"use strict";

const MAX_CURVES = 60; // more make a grey wash
const CURVE_STEP_SECONDS = 600;
const LANE_HEIGHT = 16;

function altitudeCurve(altitudeAt, start, end, x, y) {
  const count = Math.max(1, Math.ceil((end - start) / CURVE_STEP_SECONDS));
  const times = Array.from({ length: count + 1 }, (_, index) => start + ((end - start) * index) / count);
  return linePath(times.map((when) => [x(when), y(altitudeAt(when))]));
}

const tileCurve = (tile, start, end, x, y) => altitudeCurve((when) => altitudeDeg(tile, when), start, end, x, y);

/** The tiles that rise tonight and were pending at dusk or are observed; of too many, the most telling. */
function tilesOfNight(night, rows) {
  const done = new Set(RUN.completed.filter((row) => row.start_utc < night.start_utc).map((row) => row.tile));
  const observed = new Set(rows.filter((row) => row.exposure).map((row) => row.tile));
  const rises = (tile) => night.slots.some((slot) => isLegal(tile, slot.middle_utc));
  const tiles = TILES.filter((tile) => observed.has(tile) || (!done.has(tile) && rises(tile)));
  tiles.sort((a, b) => observed.has(b) - observed.has(a) || b.required - a.required || b.value - a.value);
  return { shown: tiles.slice(0, MAX_CURVES), count: tiles.length };
}

function altitudePlot(night, tiles, x, y) {
  const [start, end] = [night.start_utc, night.end_utc];
  const arcs = (rows) =>
    rows
      .filter((row) => row.exposure)
      .map((row) => tileCurve(row.tile, row.start_utc, row.start_utc + row.seconds, x, y));
  const ofKind = (kind) => RUN.nightRows(night).filter((row) => row.kind === kind);
  const failedAt = (row) =>
    crossPath(x(row.start_utc), y(Math.max(y.from + 2, altitudeDeg(row.tile, row.start_utc))), 4);
  const limit = y(RULES.minimum_altitude_deg);
  const clipped = { x: x.start, y: y.end - 4, width: x.end - x.start, height: y.start - y.end + 4 };
  return [
    shape("too-low", boxPath(x.start, limit, x.end - x.start, y.start - limit)),
    verticalAxis(x, y, "Altitude (°)", roundTicks(y.from, 90, 9)),
    svg(
      "svg",
      { ...clipped, viewBox: Object.values(clipped).join(" ") },
      shape(
        "curve",
        tiles.map((tile) => tileCurve(tile, start, end, x, y)),
      ),
      svg("path", { id: "chosen-curve", class: "curve chosen" }),
      shape(
        "line moon",
        altitudeCurve((when) => moonAt(when).altitude, start, end, x, y),
      ),
      shape("limit", levelPath(x, limit)),
      OTHER && shape("arc other", arcs(OTHER.nightRows(night))),
      shape("arc failed", arcs(ofKind("failed"))),
      shape("arc repeat", arcs(ofKind("repeat"))),
      shape("arc ours", arcs(ofKind("exposure"))),
    ),
    label(x.start + 4, limit + 13, `${RULES.minimum_altitude_deg}° limit`, "haloed"),
    shape(
      "cross",
      ofKind("failed")
        .filter((row) => row.tile)
        .map(failedAt),
    ),
  ];
}

function activityLane(run, night, x, top, name) {
  const classOf = ({ rows: [row] }) => {
    if (row.kind === "wait") return row.cost ? "avoidable" : "free";
    return row.kind === "failed"
      ? "mark failed"
      : run === OTHER
        ? "mark other"
        : row.kind === "repeat"
          ? "mark repeat"
          : "mark ours";
  };
  const box = ({ rows }) =>
    boxPath(
      x(rows[0].start_utc),
      top,
      x(rows.at(-1).start_utc + rows.at(-1).seconds) - x(rows[0].start_utc),
      LANE_HEIGHT,
    );
  const rows = run.nightRows(night);
  const steps = [...new Set(rows.filter((row) => row.seconds).map((row) => row.step))];
  return [
    label(x.start - 6, top + 12, name, "end"),
    [...groupBy(steps, classOf)].map(([tone, group]) => shape(`${tone} edged`, group.map(box))),
    shape(
      "mark report",
      rows.filter((row) => row.kind === "report").map((row) => trianglePath(x(row.start_utc), top + 8, 5)),
    ),
  ];
}

function qualityPlot(night, x, top, bottom) {
  const open = night.slots.filter((slot) => slot.weather);
  const y = linearScale(0, Math.max(1, highest(open.map((slot) => slot.quality)) * 1.05), bottom, top);
  const level = (slot) =>
    `${SLOTS[slot.index - 1]?.weather && slot !== open[0] ? "L" : "M"}${point(x(slot.start_utc), y(slot.quality))}H${x(slot.end_utc).toFixed(1)}`;
  const dots = (rows, radius) =>
    rows.map((row) => circlePath(x(row.start_utc + row.seconds / 2), y(row.exposure.quality), radius));
  const completed = (run, kinds) => run.nightRows(night).filter((row) => kinds.includes(row.kind));
  const bands = [RULES.bright_threshold, RULES.dark_threshold];
  return [
    verticalAxis(x, y, "Quality", [0, ...bands, ...roundTicks(1, y.to, 2, 0.5)]),
    shape(
      "limit",
      bands.map((quality) => levelPath(x, y(quality))),
    ),
    shape("line zenith", open.map(level)),
    OTHER && shape("mark other", dots(completed(OTHER, ["exposure", "repeat"]), 2.5)),
    shape("mark repeat edged", dots(completed(RUN, ["repeat"]), 3.5)),
    shape("mark ours edged", dots(completed(RUN, ["exposure"]), 3.5)),
  ];
}

function showNightSummary(night, rows) {
  const completed = rows.filter((row) => row.outcome === "completed");
  const failed = rows.filter((row) => row.kind === "failed").length;
  const points = (run) => signed(sum(run.nightRows(night), (row) => row.gain + row.reward));
  const events = new Set(night.slots.flatMap((slot) => slot.events.map((event) => words(event.condition))));
  fill(
    byId("night-title"),
    `Night ${night.index + 1}`,
    html("small", {}, joined([night.date, [...events].join(", ")], " · ")),
  );
  fill(
    byId("night-summary"),
    figures([
      ["Exposures", number(completed.length)],
      failed > 0 && ["Failed", number(failed)],
      ["Points", points(RUN)],
      OTHER && ["Other run", points(OTHER)],
      ["Penalties", signed(-sum(rows, (row) => row.cost))],
      ["Dome open", durationText(sum(night.slots, (slot) => (slot.weather ? slot.seconds : 0)))],
      ["Avoidable waits", durationText(sum(rows, (row) => (row.wait_penalty ? row.seconds : 0)))],
      ["Moon", `${percentOf(moonAt((night.start_utc + night.end_utc) / 2).lit, 1)} lit`],
    ]),
  );
}

function nightLegend({ shown, count }) {
  return legend([
    ["box", "mark ours", "exposure"],
    RUN.has("repeat") && ["box", "mark repeat", "revisit"],
    OTHER && ["box", "mark other", "other run"],
    RUN.has("failed") && ["box", "mark failed", "failed"],
    RUN.has("failed") && ["cross", "cross", "its tile"],
    RUN.has("report") && ["triangle", "mark report", "report"],
    ["box", "avoidable", "avoidable wait"],
    ["box", "free", "free wait"],
    ["box", "closed", "dome closed"],
    ["line", "curve", shown.length < count ? `${shown.length} of ${counted(count, "tile")}` : "pending tiles"],
    ["line", "curve chosen", "selected tile"],
    ["line", "line moon", "Moon"],
    ["line", "line zenith", "zenith quality"],
    ["line", "limit", `BRIGHT from ${RULES.bright_threshold}, DARK from ${RULES.dark_threshold}`],
  ]);
}

/** Draws a night; returns the function that moves its cursor and picks out a tile's curve. */
function drawNight(night) {
  const host = byId("night");
  const rows = RUN.nightRows(night);
  const [top, qualityTop, bottom] = [8, 246, 334];
  const laneTop = qualityTop - 8 - (OTHER ? 2 : 1) * (LANE_HEIGHT + 3);
  const x = linearScale(night.start_utc, night.end_utc, AXIS_WIDTH, widthOf(host) - RIGHT_MARGIN);
  const y = linearScale(Math.max(0, RULES.minimum_altitude_deg - 20), 90, laneTop - 8, top);
  const tiles = tilesOfNight(night, rows);
  const closure = (from, to) => (slot) =>
    boxPath(x(slot.start_utc), from, x(slot.end_utc) - x(slot.start_utc), to - from);
  const closed = night.slots.filter((slot) => !slot.weather);

  function probe(left, height) {
    if (left < x.start || left >= x.end || height > bottom) return null;
    const when = x.invert(left);
    const lines = [
      `${clockText(when)}: ${weatherText(slotAt(when))}`,
      rowSummary(RUN.rowAt(when)),
      OTHER && `Other run: ${rowSummary(OTHER.rowAt(when))}`,
    ];
    const isOnOtherLane = OTHER && laneTop + LANE_HEIGHT < height && height < qualityTop && when < OTHER.end_utc;
    return { lines, go: () => jumpTo(isOnOtherLane ? { row: OTHER.rowAt(when) } : placeAt(when)) };
  }

  const marks = [
    shape("cells closed", [...closed.map(closure(top, y.start)), ...closed.map(closure(qualityTop, bottom))]),
    altitudePlot(night, tiles.shown, x, y),
    activityLane(RUN, night, x, laneTop, OTHER ? "This" : "Activity"),
    OTHER && activityLane(OTHER, night, x, laneTop + LANE_HEIGHT + 3, "Other"),
    qualityPlot(night, x, qualityTop, bottom),
    hourAxis(night, x, bottom),
  ];
  drawChart(host, bottom + 38, `Altitudes, exposures, waits and quality on night ${night.index + 1}`, marks, probe);
  showNightSummary(night, rows);
  fill(byId("night-legend"), nightLegend(tiles));

  return ({ row, otherRow, when, subject }) => {
    const [left, right] = [when, (otherRow ?? row).end_utc].map((each) => x(Math.min(each, night.end_utc)));
    placeCursor(host.querySelector(".cursor"), left, top, Math.max(2, right - left), bottom - top);
    byId("chosen-curve").setAttribute("d", tileCurve(subject, night.start_utc, night.end_utc, x, y));
  };
}
