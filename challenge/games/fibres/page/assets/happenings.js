// What befell the survey: weather, terrain, earthquakes, faults, pauses, lost data, requests and logs.
"use strict";

const LANE_PITCH = 15;
const MAX_TOOLTIP_LINES = 5;
const COST_PIXELS = 7; // for each character
const LANE_NAMES = {
  weather: "Weather",
  sector: "Sectors",
  closure: "Closures",
  toldClosure: "as told",
  terrain: "Terrain",
  earthquake: "Quakes",
  fault: "Faults",
  toldFault: "as told",
  pause: "Pauses",
  toldPause: "as told",
  notice: "Bulletins",
  lost: "Lost data",
  request: "Requests",
  staff: "Logs",
};

const multiplierText = (factor) => `×${number(factor, factor < 0.1 ? 3 : 2)}`;

function sectorText({ azimuth_start_deg: from, azimuth_end_deg: to, max_altitude_deg: top }) {
  return `azimuth ${number(from)}° to ${number(to)}°${top < 90 ? `, up to ${number(top)}°` : ""}`;
}

function eventText({ type, kind = type, sector, closes, quality_factor, magnitude }) {
  if (magnitude) return `The aftermath of an earthquake of magnitude ${number(magnitude, 1)}`;
  const effect = closes ? "closed" : `quality ${multiplierText(quality_factor)}`;
  return `${capitalised(words(kind))}${sector ? ` (${sectorText(sector)})` : ""}: ${effect}`;
}

function laneOf({ type, kind, sector, closes }) {
  const own = { instrument_fault: "fault", earthquake: "earthquake", terrain_obstruction: "terrain" };
  if (["lamp_test", "stop"].includes(kind)) return "pause";
  return own[type] ?? (!sector ? "weather" : closes ? "closure" : "sector");
}

/** The card's events, and the troubles that are none. A trouble has a `kind`, and the `points` that it cost. */
function trueHappenings() {
  const repairs = new Map(Object.entries(RUN.repairs));
  const byIds = new Map(EVENTS.map((event) => [event.id, event]));
  for (const trouble of RUN.troubles ? records(RUN.troubles) : []) {
    const own = { type: trouble.kind, closes: !trouble.light, quality_factor: trouble.light };
    byIds.set(trouble.id, { ...(byIds.get(trouble.id) ?? own), ...trouble });
  }
  return [...byIds.values()].map((event) => {
    const report = RUN.rows[repairs.get(event.id)];
    const end_utc = report?.start_utc ?? event.end_utc;
    return { ...event, lane: laneOf(event), text: eventText(event), report, end_utc };
  });
}

const toldHappenings = () =>
  FACTS.filter((fact) => fact.is_sure && fact.kind !== "hill").map((fact) => ({
    lane: { fault: "toldFault", pause: "toldPause", sector: "toldClosure" }[fact.kind],
    isTold: true,
    start_utc: fact.start_utc,
    end_utc: fact.end_utc ?? fact.start_utc + 1,
    text: `a log told of a ${factName(fact)}${fact.verdict === "wrong" ? ", which did not happen" : ""}`,
  }));

/** Each has a lane, a span, a text, and the `row` that a click leads to, if not to its start. */
function listHappenings() {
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
  const notes = LOGS.map(({ id, issued_utc }) => ({
    lane: "staff",
    start_utc: issued_utc,
    end_utc: issued_utc + 1,
    text: `the log ${id}`,
  }));
  const notices = records(SCENARIO.notices).map(({ kind, direction, start_utc, last_utc }) => ({
    lane: "notice",
    start_utc,
    end_utc: slotAt(last_utc).end_utc,
    text: `a notice of ${words(kind)}${direction === "ALL" ? "" : ` towards ${direction}`}`,
  }));
  return [...trueHappenings(), ...toldHappenings(), ...notices, loss, ...requests, ...notes].filter(Boolean);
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

  /** What was told stands under what happened; with nothing over it, it says what it is. */
  #title(name) {
    const subject = name.replace("told", "").toLowerCase();
    return name === subject || this.names.includes(subject) ? LANE_NAMES[name] : `${capitalised(subject)}?`;
  }

  /** Each trouble's cost after its mark, or on it at the chart's edge, wherever there is room. */
  costs() {
    return this.names.map((name, index) => {
      const inLane = this.shown.filter((each) => each.lane === name);
      const spans = inLane.map((each) => this.#span(each));
      return inLane.map(({ points }, own) => {
        if (!(points >= 0.5)) return null;
        const [text, right] = [signed(-points, 0), spans[own][1]];
        const width = COST_PIXELS * text.length;
        const left = Math.min(right + 2, this.x.end - width);
        const isFree = spans.every(([from, to], other) => other === own || to <= left || from >= left + width);
        return isFree && label(left, this.top + LANE_PITCH * index + 10, text, "cost haloed strong");
      });
    });
  }

  marks() {
    return this.names.map((name, index) => {
      const top = this.top + LANE_PITCH * index;
      const spans = this.shown.filter((each) => each.lane === name).map((each) => this.#span(each));
      return [
        label(this.x.start - 6, top + 10, this.#title(name), "end"),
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
    const line = ({ start_utc, text, points }) =>
      `${capitalised(momentText(start_utc))}: ${text}${points ? `; about ${signed(-points)} points` : ""}`;
    const more = found.length - MAX_TOOLTIP_LINES;
    const lines = [...found.slice(0, MAX_TOOLTIP_LINES).map(line), more > 0 && `and ${number(more)} more`];
    return { lines, go: () => jumpTo(found[0].row ? { row: found[0].row } : { when: found[0].start_utc }) };
  }
}
