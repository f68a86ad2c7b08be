// The tiles and the weather's events, as records.
"use strict";

const RULES = SCENARIO.rules;
const TILES = records(SCENARIO.tiles);
const TILES_BY_ID = new Map(TILES.map((tile) => [tile.id, tile]));
const SUBJECTS = { noun: "tile", all: TILES, find: (id) => TILES_BY_ID.get(id) };
const FAULT = "instrument_fault";

for (const tile of TILES) tile.tags = [];
for (const [tileId, tag] of SCENARIO.tags) TILES_BY_ID.get(tileId).tags.push(tag);

// A fault ends with the repair that this run earned.
const EVENTS = SCENARIO.events.map((event) => {
  const repair = new Map(Object.entries(DATA.run.repairs)).get(event.event_id);
  return { ...event, repair, end_utc: Math.min(event.end_utc, repair?.complete_utc ?? Infinity) };
});

for (const slot of SLOTS) slot.events = [];
for (const event of EVENTS) {
  for (let index = slotAt(event.start_utc).index; SLOTS[index]?.start_utc < event.end_utc; index++) {
    if (SLOTS[index].end_utc > event.start_utc) SLOTS[index].events.push(event);
  }
}

function scopeText({ scope_type: type, scope }) {
  if (type === "ALL") return "whole sky";
  if (type === "REGION_SET") return scope.region_ids.join(", ");
  if (type === "TILE_SET") return counted(scope.tile_ids.length, "tile");
  if (type === "SKY_CAP_ICRS") return `a cap of radius ${number(scope.radius_deg)}°`;
  return `azimuth ${number(scope.azimuth_start_deg)}° to ${number(scope.azimuth_end_deg)}°`;
}
