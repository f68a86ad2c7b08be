// The map's projection. A footprint is a few islands far apart, so each gets a round patch of its own: Lambert's
// azimuthal equal-area projection, at one scale for all, with north up and east to the left. Lengths are radians.
"use strict";

const PATCH_MARGIN_DEG = 1;
const PATCH_GAP = 0.2; // of the largest radius, for the names of the lines
const PATCHES_IN_A_ROW = 3;
const LINE_OVERHANG_DEG = 15; // a line is drawn this far past the rim, and clipped
const LINE_POINTS = 180;

function unitVector({ ra_deg, dec_deg }) {
  const flat = cos(dec_deg);
  return [flat * cos(ra_deg), flat * sin(ra_deg), sin(dec_deg)];
}

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** A patch works with unit vectors. */
class Patch {
  origin = [0, 0];
  radius_deg = PATCH_MARGIN_DEG;
  #graticules = new Map(); // by step

  constructor(vectors) {
    const [x, y, z] = [0, 1, 2].map((axis) => sum(vectors, (vector) => vector[axis]));
    const [ra_deg, dec_deg] = [bearing(y, x), Math.atan2(z, Math.hypot(x, y)) / DEGREE];
    Object.assign(this, { ra_deg, dec_deg, centre: unitVector({ ra_deg, dec_deg }) });
    this.east = unitVector({ ra_deg: ra_deg + 90, dec_deg: 0 });
    this.north = unitVector({ ra_deg, dec_deg: dec_deg + 90 });
  }

  get radius() {
    return 2 * sin(Math.min(this.radius_deg, 180) / 2);
  }

  distanceDeg(vector) {
    return 90 - asin(dot(vector, this.centre));
  }

  /** With y downwards. */
  project(vector) {
    const stretch = Math.sqrt(2 / Math.max(1e-9, 1 + dot(vector, this.centre)));
    return [this.origin[0] - stretch * dot(vector, this.east), this.origin[1] - stretch * dot(vector, this.north)];
  }

  /** A line's stretches in and near the patch, projected. */
  stretches(vectors) {
    const stretches = [[]];
    for (const vector of vectors) {
      if (this.distanceDeg(vector) < this.radius_deg + LINE_OVERHANG_DEG) stretches.at(-1).push(this.project(vector));
      else if (stretches.at(-1).length) stretches.push([]);
    }
    return stretches;
  }

  /** Meridians and parallels about `step` degrees apart, each with its name and the point on the rim to write it at. */
  graticule(step) {
    if (this.#graticules.has(step)) return this.#graticules.get(step);
    const raStep = [5, 10, 15, 30].find((each) => each * cos(this.dec_deg) > 0.8 * step) ?? 30;
    const multiples = (from, to, by) => Array.from({ length: (to - from) / by }, (_, index) => from + index * by);
    const line = (name, positionAt, axis, side) => {
      const vectors = outline(positionAt, LINE_POINTS).map(unitVector);
      const inside = vectors.filter((each) => this.distanceDeg(each) < this.radius_deg);
      const [end] = inside.map((each) => this.project(each)).sort((a, b) => side * (b[axis] - a[axis]));
      if (!end) return [];
      const outwards = end.map((at, index) => at - this.origin[index]);
      return { name, stretches: this.stretches(vectors), angle: Math.atan2(outwards[1], outwards[0]) };
    };
    const awayFromPole = this.dec_deg < 0 ? -1 : 1;
    const lines = [
      ...multiples(0, 360, raStep).flatMap((ra_deg) =>
        line(`${ra_deg}°`, (share) => ({ ra_deg, dec_deg: 180 * share - 90 }), 1, awayFromPole),
      ),
      ...multiples(step - 90, 90, step).flatMap((dec_deg) =>
        line(`${signed(dec_deg, 0)}°`, (share) => ({ ra_deg: 360 * share, dec_deg }), 0, -1),
      ),
    ];
    this.#graticules.set(step, lines);
    return lines;
  }
}

const FOOTPRINT = SCENARIO.footprint.map((vertices) => vertices.map(([ra_deg, dec_deg]) => ({ ra_deg, dec_deg })));
const PATCHES = (FOOTPRINT.length ? FOOTPRINT : [TARGETS]).map((positions) => new Patch(positions.map(unitVector)));

const patchOf = (vector) => PATCHES.reduce((a, b) => (dot(vector, a.centre) >= dot(vector, b.centre) ? a : b));

/** Sizes the patches to their targets, and sets them in rows. Returns the width and the height of the whole. */
function layOutPatches() {
  for (const target of TARGETS) {
    const vector = unitVector(target);
    const patch = patchOf(vector);
    patch.radius_deg = Math.max(patch.radius_deg, patch.distanceDeg(vector) + PATCH_MARGIN_DEG);
  }
  const largest = highest(PATCHES.map((patch) => patch.radius));
  const gap = PATCH_GAP * largest;
  const eastFirst = [...PATCHES].sort((a, b) => b.ra_deg - a.ra_deg);
  const perRow = Math.max(PATCHES_IN_A_ROW, Math.ceil(Math.sqrt(2 * PATCHES.length)));
  const rows = [...groupBy(eastFirst, (patch) => Math.floor(eastFirst.indexOf(patch) / perRow)).values()];
  const widths = rows.map((row) => sum(row, (patch) => 2 * patch.radius + gap) - gap);
  rows.forEach((row, index) => {
    let left = -widths[index] / 2;
    for (const patch of row) {
      patch.origin = [left + patch.radius, (index - (rows.length - 1) / 2) * (2 * largest + gap)];
      left += 2 * patch.radius + gap;
    }
  });
  return [highest(widths), rows.length * (2 * largest + gap) - gap];
}

const MAP_EXTENT = layOutPatches();
const [MAP_X, MAP_Y] = [0, 1].map(() => new Float64Array(TARGETS.length)); // by target's index
for (const target of TARGETS) {
  const vector = unitVector(target);
  [MAP_X[target.index], MAP_Y[target.index]] = patchOf(vector).project(vector);
}
const projected = ({ index }) => [MAP_X[index], MAP_Y[index]];
const TARGET_SPACING = Math.sqrt(sum(PATCHES, (patch) => Math.PI * patch.radius ** 2) / TARGETS.length);
