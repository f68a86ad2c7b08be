// The card: its targets, its grid of fibres and its events.
"use strict";

const ARRAY_TYPES = { B: Uint8Array, H: Uint16Array, I: Uint32Array, d: Float64Array };

/** The numbers of a column that `packed` in packing.py has written. */
function unpacked({ type, least, scale, base64 }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const values = new Float64Array(new ARRAY_TYPES[type](bytes.buffer));
  for (let index = 0; index < values.length; index++) values[index] = (values[index] + least) / scale;
  return values;
}

const unpackedColumns = (columns) =>
  Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, unpacked(column)]));

// What is done for every target at every step reads these columns, which is many times quicker than reading records.
const CATALOGUE = unpackedColumns(SCENARIO.targets);

class Target {
  constructor(id, index) {
    this.id = id;
    this.index = index;
  }
}
for (const [name, column] of Object.entries(CATALOGUE)) {
  Object.defineProperty(Target.prototype, name, {
    get() {
      return column[this.index];
    },
  });
}

const usualId = (_, index) => `V4T${String(index + 1).padStart(6, "0")}`;
const TARGET_IDS = SCENARIO.target_ids ?? Array.from(CATALOGUE.flux, usualId);
const TARGETS = TARGET_IDS.map((id, index) => new Target(id, index));
const SUBJECTS = { noun: "target", all: TARGETS, find: (id) => TARGETS[TARGET_IDS.indexOf(id)] };
const HAS_SKY = Boolean(SCENARIO.grid); // a download has it only with the card's public files
const GRID = SCENARIO.grid;
const EVENTS = SCENARIO.events;

/** Rounded down, so that 0.498 does not seem to reach a threshold of 0.5. */
const factorText = (factor) => number(Math.floor(100 * factor + 1e-9) / 100, 2);

const isDuring = ({ start_utc, end_utc }, when) => start_utc <= when && when < end_utc;

/** The seconds between two times in which the dome was open. */
function openSeconds(from, until) {
  const overlap = (slot) => Math.max(0, Math.min(slot.end_utc, until) - Math.max(slot.start_utc, from));
  const slots = SLOTS.slice(slotAt(from).index, slotAt(until).index + 1);
  return sum(slots, (slot) => (slot.quality === null ? 0 : overlap(slot)));
}
