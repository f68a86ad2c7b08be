// The card: its targets, its grid of fibres and its events.
"use strict";

const ARRAY_TYPES = { B: Uint8Array, H: Uint16Array, I: Uint32Array, d: Float64Array };

/** The numbers of a column that `packed` in packing.py has written. */
function unpacked({ type, least, scale, base64 }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Float64Array(new ARRAY_TYPES[type](bytes.buffer)).map((count) => (count + least) / scale);
}

const unpackedColumns = (columns) =>
  Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, unpacked(column)]));

function readTargets() {
  const { ra_deg, dec_deg, flux, weight, kind, required } = unpackedColumns(SCENARIO.targets);
  return SCENARIO.target_ids.map((id, index) => ({
    index,
    id,
    ra_deg: ra_deg[index],
    dec_deg: dec_deg[index],
    flux: flux[index],
    weight: weight[index],
    kind: SCENARIO.target_classes[kind[index]],
    required: required[index] > 0,
  }));
}

const TARGETS = readTargets();
const SUBJECTS = { noun: "target", all: TARGETS, byId: new Map(TARGETS.map((target) => [target.id, target])) };
const GRID = SCENARIO.grid;
const EVENTS = SCENARIO.events;
const SECTORS = EVENTS.filter((event) => event.sector);

const isDuring = ({ start_utc, end_utc }, when) => start_utc <= when && when < end_utc;

/** The seconds between two times in which the dome was open. */
function openSeconds(from, until) {
  const overlap = (slot) => Math.max(0, Math.min(slot.end_utc, until) - Math.max(slot.start_utc, from));
  const slots = SLOTS.slice(slotAt(from).index, slotAt(until).index + 1);
  return sum(slots, (slot) => (slot.quality === null ? 0 : overlap(slot)));
}
