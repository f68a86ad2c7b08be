// The whole survey: the score, the completed tiles, and the exposures on the map of the weather.
"use strict";

const QUALITY_EDGES = [0.4, 0.55, 0.7, 0.85];
const POINTER_SLACK = 3; // pixels: an exposure may be thinner than a pointer

function exposureMarks(chart) {
  const lane = OTHER ? [0.14, 0.48] : [0.33, 0.67];
  /** In a season an exposure is about a pixel long, so it becomes a dot. */
  const exposures = (rows, from, to) =>
    rows.map((row) =>
      chart.isRoomy ? chart.box(row, from, to) : circlePath(...chart.place(row, (from + to) / 2), 2.5),
    );
  const ofKind = (kind) => RUN.rows.filter((row) => row.kind === kind);
  const markers = (kind, path, share, size) => ofKind(kind).map((row) => path(...chart.place(row, share), size));
  const faulty = SLOTS.filter((slot) => slot.events.some((event) => event.condition === FAULT));
  return [
    shape(
      "mark fault",
      faulty.map((slot) => chart.box(slot, 0, 0.025)),
    ),
    OTHER && shape("mark other outlined", exposures(OTHER.completed, 0.52, 0.86)),
    shape("mark ours outlined", exposures(ofKind("exposure"), ...lane)),
    shape("mark repeat outlined", exposures(ofKind("repeat"), ...lane)),
    shape("cross", markers("failed", crossPath, (lane[0] + lane[1]) / 2, 3.5)),
    shape("mark report", markers("report", trianglePath, OTHER ? 0.93 : 0.8, 5)),
  ];
}

/** Draws the chart; returns the function that moves its cursors. */
function drawSurvey() {
  const chart = new SeasonChart(198, QUALITY_EDGES);

  function probe(left, top) {
    const when = chart.timeAt(left, top);
    if (!when) return null;
    const { y } = chart;
    const slack = top >= y.start ? (y.invert(y.start + POINTER_SLACK) - y.from) * 3600 : 0;
    const isNear = (row) => row.action === "observe" && row.start_utc - slack <= when && when < row.end_utc + slack;
    const exact = RUN.rowAt(when);
    const row = isNear(exact) ? exact : RUN.nightRows(nightAt(when)).find(isNear);
    const progress = (run) =>
      `${number(run.progressAt(when).score)} points, ${counted(run.progressAt(when).tiles, "tile")}`;
    const lines = [
      `${capitalised(momentText(when))}: ${weatherText(slotAt(when))}`,
      rowSummary(row ?? exact),
      `So far ${progress(RUN)}`,
      OTHER && `Other run: ${progress(OTHER)}`,
    ];
    return { lines, go: () => jumpTo(row ? { row } : placeAt(when)) };
  }

  const marks = [
    chart.historyPlot(8, 108, "Score (points)", "score"),
    chart.historyPlot(126, 182, "Tiles", "tiles"),
    chart.weatherMap(),
    exposureMarks(chart),
  ];
  const entries = [
    ["box", "mark ours", OTHER ? "this run" : "exposure"],
    RUN.has("repeat") && ["box", "mark repeat", "revisit"],
    OTHER && ["box", "mark other", "other run"],
    RUN.has("failed") && ["cross", "cross", "failed"],
    RUN.has("report") && ["triangle", "mark report", "report"],
    EVENTS.some((event) => event.condition === FAULT) && ["box", "mark fault", "fault active"],
  ];
  return chart.draw("Score, completed tiles, weather and exposures by night", marks, entries, probe);
}
