// The scenario as records, and its calendar. Every time is Unix seconds.
"use strict";

/** The records of a table from data.py. */
function records({ columns, rows }) {
  return rows.map((cells, index) => {
    const record = { index };
    cells.forEach((cell, column) => (record[columns[column]] = cell));
    return record;
  });
}

const SCENARIO = DATA.scenario;
const RULES = SCENARIO.rules;
const SLOTS = records(SCENARIO.slots);
const NIGHTS = records(SCENARIO.nights);
const TILES = records(SCENARIO.tiles);
const TILES_BY_ID = new Map(TILES.map((tile) => [tile.id, tile]));
const FAULT = "instrument_fault";

for (const night of NIGHTS) {
  night.slots = SLOTS.slice(night.first_slot, night.stop_slot);
  for (const slot of night.slots) {
    Object.assign(slot, {
      night,
      end_utc: slot.start_utc + slot.seconds,
      middle_utc: slot.start_utc + slot.seconds / 2,
      events: [],
    });
  }
  night.start_utc = night.slots[0].start_utc;
  night.end_utc = night.slots.at(-1).end_utc;
}

for (const tile of TILES) tile.tags = [];
for (const [tileId, tag] of SCENARIO.tags) TILES_BY_ID.get(tileId).tags.push(tag);

// A fault ends with the repair that this run earned.
const EVENTS = SCENARIO.events.map((event) => {
  const repair = new Map(Object.entries(DATA.run.repairs)).get(event.event_id);
  return { ...event, repair, end_utc: Math.min(event.end_utc, repair?.complete_utc ?? Infinity) };
});

for (const event of EVENTS) {
  for (let index = slotAt(event.start_utc).index; SLOTS[index]?.start_utc < event.end_utc; index++) {
    if (SLOTS[index].end_utc > event.start_utc) SLOTS[index].events.push(event);
  }
}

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

function slotAt(when) {
  return startedBy(SLOTS, when);
}

const nightAt = (when) => slotAt(when).night;

/** A time on the axis that leaves out the days: night 3 runs from 2 to 3. */
function nightsElapsed(when) {
  const night = nightAt(when);
  return night.index + clamp((when - night.start_utc) / (night.end_utc - night.start_utc), 0, 1);
}

function timeAfterNights(elapsed) {
  const night = NIGHTS[clamp(Math.floor(elapsed), 0, NIGHTS.length - 1)];
  return clamp(
    night.start_utc + (elapsed - night.index) * (night.end_utc - night.start_utc),
    night.start_utc,
    night.end_utc - 1,
  );
}

function nightAxis(x, top) {
  const numbers = roundTicks(1, NIGHTS.length, (x.end - x.start) / 40, 1);
  const title = `Night (${NIGHTS[0].date} to ${NIGHTS.at(-1).date})`;
  return horizontalAxis(
    x,
    top,
    title,
    numbers.map((night) => [x(night - 0.5), night]),
  );
}

const DAY_SECONDS = 86400;
const UTC_OFFSET_SECONDS = SCENARIO.utc_offset_hours * 3600;
const LOCAL_TIME = `Local time (UTC${SCENARIO.utc_offset_hours < 0 ? "−" : "+"}${Math.abs(SCENARIO.utc_offset_hours)})`;

/** The local noon before a night, from which the charts count hours. */
function noonBefore(night) {
  const sinceNoon = night.start_utc + UTC_OFFSET_SECONDS - DAY_SECONDS / 2;
  return night.start_utc - (((sinceNoon % DAY_SECONDS) + DAY_SECONDS) % DAY_SECONDS);
}

const hourIn = (night, when) => (when - noonBefore(night)) / 3600;

const timestamp = (when) => new Date(when * 1000).toISOString().replace(/\.\d+/, "");
const utcText = (when) => `${timestamp(when).slice(0, 16).replace("T", " ")} UTC`;
const clockText = (when) => timestamp(when + UTC_OFFSET_SECONDS).slice(11, 16);
const momentText = (when) => `night ${nightAt(when).index + 1}, ${clockText(when)}`;

function durationText(seconds) {
  if (seconds < 3600) return `${Number((seconds / 60).toFixed(1))} min`;
  const minutes = Math.round(seconds / 60);
  return `${number(Math.floor(minutes / 60))} h` + (minutes % 60 ? ` ${minutes % 60} min` : "");
}

const weatherText = (slot) => (slot.weather ? `zenith quality ${number(zenithQuality(slot), 2)}` : "dome closed");

function scopeText({ scope_type: type, scope }) {
  if (type === "ALL") return "whole sky";
  if (type === "REGION_SET") return scope.region_ids.join(", ");
  if (type === "TILE_SET") return counted(scope.tile_ids.length, "tile");
  if (type === "SKY_CAP_ICRS") return `a cap of radius ${number(scope.radius_deg)}°`;
  return `azimuth ${number(scope.azimuth_start_deg)}° to ${number(scope.azimuth_end_deg)}°`;
}
