// One night: what each exposure earned, the true quality of the sky, and what happened.
"use strict";

const pointsPerMinute = (row) => (60 * row.gain) / Math.max(1, row.seconds);

function showNightSummary(night, exposures) {
  const points = (run) => signed(sum(run.nightRows(night), (row) => row.gain + row.reward));
  const idle = sum(IDLE_BY_NIGHT.get(night) ?? [], (span) => span.end_utc - span.start_utc);
  fill(byId("night-title"), `Night ${night.index + 1}`, html("small", {}, night.date));
  fill(
    byId("night-summary"),
    figures([
      ["Exposures", number(exposures.length)],
      ["Hits", number(sum(exposures, (row) => row.hits))],
      ["Points", points(RUN)],
      OTHER && ["Other run", points(OTHER)],
      [HAS_TRUTH ? "Dome open" : "Length", durationText(openSeconds(night.start_utc, night.end_utc))],
      ["Of that, waiting", durationText(idle)],
      HAS_SKY && ["Moon", `${percentOf(moonAt((night.start_utc + night.end_utc) / 2).lit, 1)} lit`],
    ]),
  );
}

/** Draws a night; returns the function that moves its cursor. */
function drawNight(night) {
  const host = byId("night");
  const [top, rateBottom, qualityTop, qualityBottom] = [8, 140, 162, 252];
  const x = linearScale(night.start_utc, night.end_utc, AXIS_WIDTH, widthOf(host) - RIGHT_MARGIN);
  const xOf = (when) => x(clamp(when, night.start_utc, night.end_utc));
  const isTonight = (each) => each.start_utc < night.end_utc && night.start_utc < each.end_utc;
  const lanes = new Lanes(HAPPENINGS.filter(isTonight), x, xOf, qualityBottom + 10);
  const [exposures, theirs] = [RUN, OTHER].map((run) => run?.exposures.filter(isTonight) ?? []);
  const rate = linearScale(0, highest([0.1, ...[...exposures, ...theirs].map(pointsPerMinute)]), rateBottom, top);
  const quality = linearScale(
    0,
    highest([1, ...night.slots.map((slot) => slot.quality ?? 0)]),
    qualityBottom,
    qualityTop,
  );
  const box = (span, from, to) =>
    boxPath(xOf(span.start_utc), from, xOf(span.end_utc) - xOf(span.start_utc), to - from);
  const column = (row) => box(row, Math.min(rateBottom - 2, rate(pointsPerMinute(row))), rateBottom);
  const level = (row) => `M${point(xOf(row.start_utc), rate(pointsPerMinute(row)))}H${xOf(row.end_utc)}`;
  const steps = (valueOf) => slotSteps(night.slots, x, (slot) => quality(valueOf(slot)));

  function probe(left, height) {
    if (left < x.start || left >= x.end) return null;
    const when = x.invert(left);
    return lanes.probe(left, height) ?? { lines: momentLines(when), go: () => jumpTo(placeAt(when)) };
  }

  const marks = [
    shape(
      "cells closed",
      night.slots.filter((slot) => !isOpen(slot)).map((slot) => box(slot, top, qualityBottom)),
    ),
    shape(
      "cells idle",
      (IDLE_BY_NIGHT.get(night) ?? []).map((span) => box(span, rateBottom - 8, rateBottom)),
    ),
    verticalAxis(x, rate, "Points a minute", roundTicks(0, rate.to, 4)),
    [...groupBy(exposures, (row) => row.program)].map(([program, rows]) =>
      shape(`mark edged ${program}`, rows.map(column)),
    ),
    shape("line rival", theirs.map(level)),
    reportMarks(RUN.nightRows(night), xOf, rateBottom + 9),
    verticalAxis(x, quality, HAS_TRUTH ? QUALITY_NAME : "Quality", roundTicks(0, quality.to, 4)),
    shape(
      "line instrument",
      steps((slot) => slot.quality * (HAS_TRUTH ? EFFICIENCIES[slot.index] : 1)),
    ),
    HAS_TRUTH &&
      shape(
        "line zenith",
        steps((slot) => slot.quality),
      ),
    lanes.marks(),
    lanes.costs(),
    hourAxis(night, x, lanes.bottom),
  ];
  drawChart(host, lanes.bottom + 38, `Exposures, quality and events on night ${night.index + 1}`, marks, probe);
  showNightSummary(night, exposures);
  showNightTroubles(night);

  return ({ row, otherRow, when }) => {
    const [left, right] = [when, (otherRow ?? row).end_utc].map(xOf);
    placeCursor(host.querySelector(".cursor"), left, top, Math.max(2, right - left), lanes.bottom - top);
  };
}

function nightLegend() {
  return legend([
    ...SCENARIO.programs.map((program) => ["box", `mark ${program}`, program]),
    OTHER && ["line", "line rival", "other run"],
    ["box", "idle", "waiting"],
    HAS_TRUTH && ["box", "closed", "dome closed"],
    HAS_TRUTH && ["line", "line zenith", "the sky"],
    ["line", "line instrument", HAS_TRUTH ? "through the instrument" : MEASURED_NAME],
    ...reportLegend(),
  ]);
}
