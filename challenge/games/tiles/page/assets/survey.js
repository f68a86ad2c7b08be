// The whole survey on one axis of nights: the score, the completed tiles, and the map of weather and exposures.
"use strict";

const QUALITY_EDGES = [0.4, 0.55, 0.7, 0.85]; // between the map's five shades

const qualityShade = (slot) =>
  slot.weather ? `sky-${QUALITY_EDGES.filter((edge) => zenithQuality(slot) >= edge).length}` : "closed";

function historyPath(run, x, y, field) {
  const steps = run.history.map(
    (each) => `H${x(nightsElapsed(each.start_utc)).toFixed(1)}V${y(each[field]).toFixed(1)}`,
  );
  return `M${point(x.start, y(0))}${steps.join("")}H${x(nightsElapsed(run.end_utc)).toFixed(1)}`;
}

function historyPlot(x, top, bottom, title, field, extremes) {
  const runs = [OTHER, RUN].filter(Boolean);
  const values = [...runs.flatMap((run) => run.history.map((each) => each[field])), ...extremes];
  const y = linearScale(lowest(values), highest([1, ...values]), bottom, top);
  const lines = runs.map((run) => shape(`line ${run === RUN ? "ours" : "other"}`, historyPath(run, x, y, field)));
  return { y, marks: [verticalAxis(x, y, title, roundTicks(y.from, y.to, (bottom - top) / 18, 1)), lines] };
}

/** From the running score to the total: the terms that only the end settles. */
function settlementMarks(run, x, y) {
  const [at, tone] = [x(nightsElapsed(run.end_utc)), run === RUN ? "ours" : "other"];
  return [
    shape(
      `line dotted ${tone}`,
      linePath([
        [at, y(run.history.at(-1).score)],
        [at, y(run.score.total)],
      ]),
    ),
    shape(`mark ${tone}`, circlePath(at, y(run.score.total), 4)),
  ];
}

function weatherMap(x, y) {
  const nightWidth = x(1) - x(0);
  const isRoomy = nightWidth > 12;
  const gap = isRoomy ? 2 : 0;
  /** A box over a stretch of a night, from share `from` to share `to` of its column. */
  const box = (night, start, end, from, to) => {
    const edge = (share) => Math.round(x(night.index) + gap / 2 + share * (nightWidth - gap)); // or seams show
    const [top, bottom] = [start, end].map((when) => Math.round(y(hourIn(night, when))));
    return boxPath(edge(from), top, Math.max(1, edge(to) - edge(from)), Math.max(1, bottom - top));
  };
  const slotBox = (from, to) => (slot) => box(slot.night, slot.start_utc, slot.end_utc, from, to);
  const place = (row, share) => [x(row.night.index + share), y(hourIn(row.night, row.start_utc + row.seconds / 2))];
  const lane = OTHER ? [0.14, 0.48] : [0.33, 0.67];
  /** In a season an exposure is about a pixel long, so it becomes a dot. */
  const exposures = (rows, from, to) =>
    rows.map((row) =>
      isRoomy
        ? box(row.night, row.start_utc, row.start_utc + row.seconds, from, to)
        : circlePath(...place(row, (from + to) / 2), 2.5),
    );
  const ofKind = (kind) => RUN.rows.filter((row) => row.kind === kind);
  const markers = (kind, path, share, size) => ofKind(kind).map((row) => path(...place(row, share), size));
  return [
    [...groupBy(SLOTS, qualityShade)].map(([shade, slots]) => shape(`cells ${shade}`, slots.map(slotBox(0, 1)))),
    shape(
      "mark fault",
      SLOTS.filter((slot) => slot.events.some((event) => event.condition === FAULT)).map(slotBox(0, 0.025)),
    ),
    OTHER && shape("mark other outlined", exposures(OTHER.completed, 0.52, 0.86)),
    shape("mark ours outlined", exposures(ofKind("exposure"), ...lane)),
    shape("mark repeat outlined", exposures(ofKind("repeat"), ...lane)),
    shape("cross", markers("failed", crossPath, (lane[0] + lane[1]) / 2, 3.5)),
    shape("mark report", markers("report", trianglePath, OTHER ? 0.93 : 0.8, 5)),
  ];
}

function surveyLegend() {
  const shades = [`under ${QUALITY_EDGES[0]}`, ...QUALITY_EDGES.map((edge) => `${edge}+`)];
  return [
    legend([
      ["box", "mark ours", OTHER ? "this run" : "exposure"],
      RUN.has("repeat") && ["box", "mark repeat", "revisit"],
      OTHER && ["box", "mark other", "other run"],
      RUN.has("failed") && ["cross", "cross", "failed"],
      RUN.has("report") && ["triangle", "mark report", "report"],
      EVENTS.some((event) => event.condition === FAULT) && ["box", "mark fault", "fault active"],
      ["dot", "mark ours", "total, once settled"],
      ["box", "closed", "dome closed"],
    ]),
    html(
      "span",
      { class: "scale" },
      "Zenith quality:",
      legend(shades.map((text, index) => ["box", `sky-${index}`, text])),
    ),
  ];
}

/** Draws the chart; returns the function that moves its cursors. */
function drawSurvey() {
  const host = byId("survey");
  const [scoreTop, scoreBottom, tilesTop, tilesBottom, mapTop, mapBottom] = [8, 108, 126, 182, 198, 378];
  const x = linearScale(0, NIGHTS.length, AXIS_WIDTH, host.clientWidth - RIGHT_MARGIN);
  const runs = [OTHER, RUN].filter(Boolean);
  const score = historyPlot(
    x,
    scoreTop,
    scoreBottom,
    "Score (points)",
    "score",
    runs.map((run) => run.score.total),
  );
  const tiles = historyPlot(x, tilesTop, tilesBottom, "Tiles", "tiles", []);
  const [dusk, dawn] = [
    lowest(NIGHTS.map((night) => hourIn(night, night.start_utc))),
    highest(NIGHTS.map((night) => hourIn(night, night.end_utc))),
  ];
  const y = linearScale(dusk, dawn, mapTop, mapBottom);
  const hourText = (hour) => `${String((hour + 12) % 24).padStart(2, "0")}:00`;

  function probe(left, top) {
    if (left < x.start || left > x.end || top > mapBottom) return null;
    let when = timeAfterNights(x.invert(left));
    const night = nightAt(when);
    if (top >= mapTop) when = clamp(noonBefore(night) + y.invert(top) * 3600, night.start_utc, night.end_utc - 1);
    const reach = top >= mapTop ? (y.invert(mapTop + 3) - dusk) * 3600 : 0; // an exposure may be thinner than a pointer
    const isNear = (row) =>
      row.action === "observe" && row.start_utc - reach <= when && when < row.start_utc + row.seconds + reach;
    const exact = startedBy(RUN.rows, when);
    const row = isNear(exact) ? exact : RUN.nightRows(night).find(isNear);
    const progress = (run) =>
      `${number(run.progressAt(when).score)} points, ${counted(run.progressAt(when).tiles, "tile")}`;
    const lines = [
      `${capitalised(momentText(when))}: ${weatherText(slotAt(when))}`,
      rowSummary(row ?? exact),
      `So far ${progress(RUN)}`,
    ];
    return {
      text: [...lines, ...(OTHER ? [`Other run: ${progress(OTHER)}`] : [])].join("\n"),
      go: () => goTo({ row, when }),
    };
  }

  const marks = [
    score.marks,
    runs.map((run) => settlementMarks(run, x, score.y)),
    tiles.marks,
    verticalAxis(x, y, LOCAL_TIME, roundTicks(dusk, dawn, 7, 1), hourText),
    weatherMap(x, y),
    nightAxis(x, mapBottom + 2),
  ];
  drawChart(host, mapBottom + 40, "Score, completed tiles, weather and exposures by night", marks, probe);
  fill(byId("survey-legend"), surveyLegend());

  return (when) => {
    const night = nightAt(when);
    const width = Math.max(8, x(1) - x(0));
    const [line, column, hour] = host.querySelectorAll(".cursor");
    placeCursor(line, x(nightsElapsed(when)) - 1, scoreTop, 2, tilesBottom - scoreTop);
    placeCursor(column, x(night.index + 0.5) - width / 2, mapTop - 2, width, mapBottom - mapTop + 4);
    placeCursor(hour, x(night.index + 0.5) - width / 2, y(hourIn(night, when)) - 1, width, 2);
  };
}
