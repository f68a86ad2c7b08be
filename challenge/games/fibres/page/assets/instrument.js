// The instrument and the site: faults, reports, lost data, earthquakes, the offset and the terrain.
"use strict";

function earthquakeEntry(quake) {
  const nights = nightAt(quake.end_utc - 1).index - nightAt(quake.start_utc).index + 1;
  return [
    html("b", {}, "Earthquake"),
    ` of magnitude ${number(quake.magnitude, 1)} at `,
    timeLink(quake.start_utc),
    `. The bulletins named it for ${counted(nights, "night")}, while its harm faded. No report mends it.`,
  ];
}

function lossEntry({ when_utc, hits, points }) {
  const lost = RUN.exposures.filter((row) => row.lost);
  return [
    html("b", {}, "Data loss"),
    " at ",
    timeLink(when_utc),
    `: ${counted(lost.length, "exposure")} with ${counted(hits, "hit")}`,
    lost.length > 0 && [", from ", rowLink(lost[0]), " to ", rowLink(lost.at(-1))],
    `. The score fell by ${number(points, 1)}.`,
  ];
}

function falseReportsEntry(rows) {
  return [
    html("b", {}, counted(rows.length, "false report")),
    `, which cost ${number(-sum(rows, (row) => row.gain))} points.`,
    growingList(rows, (row) => [rowLink(row), signed(row.gain, 0)]),
  ];
}

const correctReportsEntry = (rows) => [
  html("b", {}, counted(rows.length, "correct report")),
  growingList(rows, (row) => [rowLink(row), signed(row.gain, 0)]),
];

function showInstrument() {
  const inLane = (lane) => HAPPENINGS.filter((each) => each.lane === lane);
  const falseReports = RUN.rows.filter((row) => row.kind === "report" && !row.correct);
  const [up, across] = SCENARIO.offset_deg;
  const closed = sum(SLOTS, (slot) => (slot.quality === null ? slot.seconds : 0));
  const entries = [
    ...(IS_STATION ? [] : TROUBLES.map(troubleEntry)),
    !IS_STATION && TROUBLES.length > 0 && note(COST_NOTE),
    !HAS_TRUTH && correctReportsEntry(RUN.rows.filter((row) => row.correct)),
    falseReports.length > 0 && falseReportsEntry(falseReports),
    RUN.data_loss && lossEntry(RUN.data_loss),
    ...inLane("earthquake").map(earthquakeEntry),
    (up || across) && [
      html("b", {}, "Pointing offset"),
      ` of ${signed(up, 3)}° in altitude and ${signed(across, 3)}° in azimuth. The page draws the true field.`,
    ],
    ...inLane("terrain").map((each) => each.text),
    HAS_TRUTH && [
      html("b", {}, "The dome"),
      ` was closed for ${durationText(closed)}, ${percentOf(
        closed,
        sum(SLOTS, (slot) => slot.seconds),
      )} of the nights.`,
    ],
  ];
  fill(
    byId("instrument"),
    entries.filter(Boolean).map((entry) => html("li", {}, entry)),
  );
}
