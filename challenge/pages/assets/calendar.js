// A scenario's slots and nights, and how the pages write times. Every time is Unix seconds, shown on the site's clock.
"use strict";

const DAY_SECONDS = 86400;

/** The records of a table that Python has written without their repeated keys. */
function records({ columns, rows }) {
  return rows.map((cells, index) => {
    const record = { index };
    cells.forEach((cell, column) => (record[columns[column]] = cell));
    return record;
  });
}

const SCENARIO = DATA.scenario;
const SLOTS = records(SCENARIO.slots);
const NIGHTS = records(SCENARIO.nights);

for (const night of NIGHTS) {
  night.slots = SLOTS.slice(night.first_slot, night.stop_slot);
  for (const slot of night.slots) {
    Object.assign(slot, {
      night,
      end_utc: slot.start_utc + slot.seconds,
      middle_utc: slot.start_utc + slot.seconds / 2,
    });
  }
  night.start_utc = night.slots[0].start_utc;
  night.end_utc = night.slots.at(-1).end_utc;
}

const SURVEY_END_UTC = SLOTS.at(-1).end_utc;

/** The last of these records to have started by `when`; else the first. */
function startedBy(sorted, when) {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (sorted[middle].start_utc <= when) low = middle;
    else high = middle - 1;
  }
  return sorted[low];
}

const slotAt = (when) => startedBy(SLOTS, when);
const nightAt = (when) => slotAt(when).night;
const isNight = (when) => SLOTS[0].start_utc <= when && when <= nightAt(when).end_utc;

/** A time on the axis that leaves out the days: night 3 runs from 2 to 3. */
function nightsElapsed(when) {
  const night = nightAt(when);
  return night.index + clamp((when - night.start_utc) / (night.end_utc - night.start_utc), 0, 1);
}

function timeAfterNights(elapsed) {
  const night = NIGHTS[clamp(Math.floor(elapsed), 0, NIGHTS.length - 1)];
  const when = night.start_utc + (elapsed - night.index) * (night.end_utc - night.start_utc);
  return clamp(when, night.start_utc, night.end_utc - 1);
}

const UTC_OFFSET_HOURS = SCENARIO.utc_offset_hours; // null if the site is unknown
const UTC_OFFSET_SECONDS = UTC_OFFSET_HOURS * 3600;
const LOCAL_TIME =
  UTC_OFFSET_HOURS === null
    ? "UTC"
    : `Local time (UTC${UTC_OFFSET_HOURS < 0 ? "−" : "+"}${Math.abs(UTC_OFFSET_HOURS)})`;
// With no site, a whole hour of UTC that lies well before every dusk stands in for noon.
const NOON_SECONDS =
  UTC_OFFSET_HOURS === null
    ? 3600 * (Math.round((NIGHTS[0].start_utc + NIGHTS[0].end_utc) / 7200) - 12)
    : DAY_SECONDS / 2 - UTC_OFFSET_SECONDS;

/** The local noon before a night, from which the charts count hours. */
function noonBefore(night) {
  const sinceNoon = night.start_utc - NOON_SECONDS;
  return night.start_utc - (((sinceNoon % DAY_SECONDS) + DAY_SECONDS) % DAY_SECONDS);
}

const hourIn = (night, when) => (when - noonBefore(night)) / 3600;

const timestamp = (when) => new Date(when * 1000).toISOString().replace(/\.\d+/, "");
const dateText = (when) => timestamp(when).slice(0, 16).replace("T", " ");
const clockText = (when) => timestamp(when + UTC_OFFSET_SECONDS).slice(11, 16);
const momentText = (when) =>
  isNight(when) ? `night ${nightAt(when).index + 1}, ${clockText(when)}` : dateText(when + UTC_OFFSET_SECONDS);

function durationText(seconds) {
  if (seconds < 3600) return `${Number((seconds / 60).toFixed(1))} min`;
  const minutes = Math.round(seconds / 60);
  return `${number(Math.floor(minutes / 60))} h` + (minutes % 60 ? ` ${minutes % 60} min` : "");
}

function nightAxis(x, top) {
  const ticks = roundTicks(1, NIGHTS.length, (x.end - x.start) / 40, 1).map((night) => [x(night - 0.5), night]);
  return horizontalAxis(x, top, `Night (${NIGHTS[0].date} to ${NIGHTS.at(-1).date})`, ticks);
}

function hourAxis(night, x, top) {
  const hours = roundTicks(hourIn(night, night.start_utc), hourIn(night, night.end_utc), (x.end - x.start) / 50, 1);
  const ticks = hours.map((hour) => noonBefore(night) + hour * 3600).map((when) => [x(when), clockText(when)]);
  return horizontalAxis(x, top, LOCAL_TIME, ticks);
}
