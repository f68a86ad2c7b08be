// What befell the survey: weather, terrain, earthquakes, faults, lost data, requests and notes.
"use strict";

const LANE_PITCH = 15;
const LANE_NAMES = {
  weather: "Weather",
  sector: "Sectors",
  terrain: "Terrain",
  earthquake: "Quakes",
  fault: "Faults",
  notice: "Bulletins",
  lost: "Lost data",
  request: "Requests",
  staff: "Notes",
};

function eventText({ type, sector, closes, quality_factor, magnitude }) {
  if (magnitude) return `The aftermath of an earthquake of magnitude ${number(magnitude, 1)}`;
  const where =
    sector &&
    `azimuth ${number(sector.azimuth_start_deg)}° to ${number(sector.azimuth_end_deg)}°, ` +
      `up to ${number(sector.max_altitude_deg)}°`;
  return `${capitalised(words(type))}${where ? ` (${where})` : ""}: ${closes ? "closed" : `quality ×${number(quality_factor, 2)}`}`;
}

function laneOf({ type, sector }) {
  const own = { instrument_fault: "fault", earthquake: "earthquake", terrain_obstruction: "terrain" };
  return own[type] ?? (sector ? "sector" : "weather");
}

/** Each has a lane, a span, a text, and the `row` that a click leads to, if not to its start. */
function listHappenings() {
  const repairs = new Map(Object.entries(RUN.repairs));
  const events = EVENTS.map((event) => {
    const report = RUN.rows[repairs.get(event.id)];
    return {
      ...event,
      lane: laneOf(event),
      text: eventText(event),
      report,
      end_utc: report?.start_utc ?? event.end_utc,
    };
  });
  const lost = RUN.exposures.filter((row) => row.lost);
  const loss = lost.length > 0 && {
    lane: "lost",
    start_utc: lost[0].start_utc,
    end_utc: lost.at(-1).end_utc,
    text: `${counted(lost.length, "exposure")}, lost at ${momentText(RUN.data_loss.when_utc)}`,
  };
  const requests = RUN.requests.map((request) => ({
    lane: "request",
    start_utc: request.issued_utc,
    end_utc: request.deadline_utc,
    row: RUN.rows[request.row_index],
    text: `${request.id}: ${counted(request.done.length, "target")} done, ${request.minimum} needed`,
  }));
  const notes = SCENARIO.notes.map(({ id, issued_utc }) => ({
    lane: "staff",
    start_utc: issued_utc,
    end_utc: issued_utc + 1,
    text: `the note ${id}`,
  }));
  const notices = records(SCENARIO.notices).map(({ kind, direction, start_utc, last_utc }) => ({
    lane: "notice",
    start_utc,
    end_utc: slotAt(last_utc).end_utc,
    text: `a notice of ${words(kind)}${direction === "ALL" ? "" : ` towards ${direction}`}`,
  }));
  return [...events, ...notices, loss, ...requests, ...notes].filter(Boolean);
}

const HAPPENINGS = listHappenings();

/** A lane for each kind of happening among `shown`, from `top` down. `xOf` turns a time into a pixel. */
class Lanes {
  constructor(shown, x, xOf, top) {
    Object.assign(this, { shown, x, xOf, top });
    this.names = Object.keys(LANE_NAMES).filter((name) => shown.some((each) => each.lane === name));
  }

  get bottom() {
    return this.top + LANE_PITCH * this.names.length;
  }

  #span({ start_utc, end_utc }) {
    const left = this.xOf(start_utc);
    return [left, Math.max(left + 2.5, this.xOf(end_utc))];
  }

  marks() {
    return this.names.map((name, index) => {
      const top = this.top + LANE_PITCH * index;
      const spans = this.shown.filter((each) => each.lane === name).map((each) => this.#span(each));
      return [
        label(this.x.start - 6, top + 10, LANE_NAMES[name], "end"),
        shape("grid", levelPath(this.x, top + 6)),
        shape(
          `mark edged lane-${name}`,
          spans.map(([left, right]) => boxPath(left, top + 1, right - left, 10)),
        ),
      ];
    });
  }

  probe(left, top) {
    const name = this.names[Math.floor((top - this.top) / LANE_PITCH)];
    const isUnder = ([from, to]) => from - 3 <= left && left <= to + 3;
    const found = this.shown.filter((each) => each.lane === name && isUnder(this.#span(each)));
    if (!found.length) return null;
    const lines = found.map((each) => `${capitalised(momentText(each.start_utc))}: ${each.text}`);
    return { lines, go: () => jumpTo(found[0].row ? { row: found[0].row } : { when: found[0].start_utc }) };
  }
}

function faultEntry(fault) {
  const { start_utc, report } = fault;
  const end_utc = Math.min(fault.end_utc, RUN.end_utc);
  const under = RUN.exposures.filter((row) => row.end_utc > start_utc && row.start_utc < end_utc).length;
  const delay = `${durationText(openSeconds(start_utc, end_utc))} of open sky and ${counted(under, "exposure")}`;
  return [
    html("b", {}, "Fault"),
    ` of efficiency ×${number(fault.quality_factor, 2)} from `,
    timeLink(start_utc),
    ". ",
    report
      ? [badge("repaired", "good"), " Reported ", rowLink(report), `, after ${delay}.`]
      : [unreportedBadge(fault), start_utc < end_utc && ` It lasted ${delay}.`],
  ];
}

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
    ...inLane("fault").map(faultEntry),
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
