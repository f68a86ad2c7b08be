// The whole survey: the score, the instrument, what happened when, and the sky's quality by night and hour.
"use strict";

const QUALITY_EDGES = [0.6, 0.8, 1, 1.2];
const EFFICIENCIES = HAS_TRUTH && unpacked(RUN.efficiency); // by slot, after this run's repairs

const MEASURED_NAME = `quality that the hits show${HAS_SKY ? ", taken to the zenith and without the Moon" : ""}`;
const WAITING_NAME = HAS_TRUTH ? "waiting, dome open" : "waiting";

const isOpen = (slot) => slot.quality !== null;
const hasQuality = (slot) => typeof slot.quality === "number";

/** A line with a step for each open slot, or for the mean of those that share a pixel, and a gap for each closure. */
function slotSteps(slots, xOf, yOf) {
  const byPixel = groupBy(slots.filter(hasQuality), (slot) => Math.floor(xOf(slot.start_utc)));
  return [...byPixel].map(([left, group]) => {
    const pen = byPixel.has(left - 1) || (group[0] !== slots[0] && hasQuality(SLOTS[group[0].index - 1])) ? "L" : "M";
    return `${pen}${point(left, sum(group, yOf) / group.length)}H${Math.floor(xOf(group.at(-1).end_utc))}`;
  });
}

const reportMarks = (rows, xOf, height) =>
  [true, false].map((isCorrect) =>
    shape(
      isCorrect ? "mark report" : "cross",
      rows
        .filter((row) => row.kind === "report" && row.correct === isCorrect)
        .map((row) => (isCorrect ? trianglePath : crossPath)(xOf(row.start_utc), height, 4)),
    ),
  );

const reportLegend = () => [
  RUN.rows.some((row) => row.correct) && ["triangle", "mark report", "correct report"],
  RUN.rows.some((row) => row.correct === false) && ["cross", "cross", "false report"],
];

/** The parts of the run's waits in which the dome was open, slot by slot. */
function idleSpans(rows) {
  const spansOf = (row) =>
    SLOTS.slice(slotAt(row.start_utc).index, slotAt(row.end_utc).index + 1)
      .filter(isOpen)
      .map(({ night, start_utc, end_utc }) => ({
        night,
        start_utc: Math.max(start_utc, row.start_utc),
        end_utc: Math.min(end_utc, row.end_utc),
      }));
  return rows
    .filter((row) => row.kind === "wait")
    .flatMap(spansOf)
    .filter((span) => span.start_utc < span.end_utc);
}

const IDLE_BY_NIGHT = groupBy(idleSpans(RUN.rows), (span) => span.night);

function momentLines(when) {
  const slot = slotAt(when);
  const instrument = HAS_TRUTH && isOpen(slot) ? `, instrument ×${number(EFFICIENCIES[slot.index], 2)}` : "";
  return [
    `${capitalised(momentText(when))}: ${weatherText(slot)}${instrument}`,
    rowSummary(RUN.rowAt(when)),
    `So far ${number(RUN.progressAt(when).score)} points`,
    OTHER && `Other run: ${number(OTHER.progressAt(when).score)} points`,
  ];
}

/** Draws the chart; returns the function that moves its cursors. */
function drawSurvey() {
  const [instrumentTop, instrumentBottom, lanesTop] = [128, 184, 196];
  const shown = HAPPENINGS.filter((each) => !(each.isTold && HAS_TRUTH)); // at this scale both would look alike
  const laneCount = new Set(shown.map((each) => each.lane)).size;
  const chart = new SeasonChart(lanesTop + LANE_PITCH * laneCount + 10, QUALITY_EDGES);
  const xOf = (when) => chart.xOf(when);
  const lanes = new Lanes(shown, chart.x, xOf, lanesTop);
  const levelOf = (slot) => (HAS_TRUTH ? EFFICIENCIES[slot.index] : (slot.quality ?? 0));
  const level = linearScale(0, highest([1, ...SLOTS.map(levelOf)]), instrumentBottom, instrumentTop);

  function probe(left, top) {
    const when = chart.timeAt(left, top);
    return when && (lanes.probe(left, top) ?? { lines: momentLines(when), go: () => jumpTo(placeAt(when)) });
  }

  const marks = [
    chart.historyPlot(8, 108, "Score (points)", "score"),
    verticalAxis(chart.x, level, HAS_TRUTH ? "Instrument" : "Quality", roundTicks(0, level.to, 3)),
    shape(
      "line instrument",
      slotSteps(SLOTS, xOf, (slot) => level(levelOf(slot))),
    ),
    reportMarks(RUN.rows, xOf, instrumentBottom - 6),
    lanes.marks(),
    chart.weatherMap(),
    shape(
      "cells idle",
      [...IDLE_BY_NIGHT.values()].flat().map((span) => chart.box(span, 0.3, 0.7)),
    ),
  ];
  const entries = [
    ["line", "line ours", OTHER ? "this run" : "score"],
    OTHER && ["line", "line other", "other run"],
    ["line", "line instrument", HAS_TRUTH ? "instrument's efficiency" : MEASURED_NAME],
    ...reportLegend(),
    ["box", "idle", WAITING_NAME],
  ];
  return chart.draw("Score, instrument, events and weather by night", marks, entries, probe);
}
