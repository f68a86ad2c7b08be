// The map's projection. A footprint is a few islands far apart, so each gets a round patch of its own: Lambert's
// azimuthal equal-area projection, at one scale for all, with north up and east to the left. Lengths are radians.
"use strict";

const PATCH_MARGIN_DEG = 1;
const PATCH_SPACING_PIXELS = [38, 18]; // around each patch, across and down, for the names of its lines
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

  /** The position that `project` takes to a place. */
  positionAt([x, y]) {
    const [east, north] = [this.origin[0] - x, this.origin[1] - y];
    const squared = Math.min(4, east ** 2 + north ** 2);
    const [along, aside] = [1 - squared / 2, Math.sqrt(1 - squared / 4)];
    const [a, b, c] = [0, 1, 2].map(
      (axis) => along * this.centre[axis] + aside * (east * this.east[axis] + north * this.north[axis]),
    );
    return { ra_deg: bearing(b, a), dec_deg: asin(c) };
  }
}

const FOOTPRINT = SCENARIO.footprint.map((vertices) => vertices.map(([ra_deg, dec_deg]) => ({ ra_deg, dec_deg })));
const PLACED_TARGETS = HAS_SKY ? TARGETS : [];
const PATCHES = (FOOTPRINT.length ? FOOTPRINT : [PLACED_TARGETS]).map(
  (positions) => new Patch(positions.map(unitVector)),
);

const patchOf = (vector) => PATCHES.reduce((a, b) => (dot(vector, a.centre) >= dot(vector, b.centre) ? a : b));

for (const target of PLACED_TARGETS) {
  const vector = unitVector(target);
  const patch = patchOf(vector);
  patch.radius_deg = Math.max(patch.radius_deg, patch.distanceDeg(vector) + PATCH_MARGIN_DEG);
}

const TARGET_SPACING = Math.sqrt(sum(PATCHES, (patch) => Math.PI * patch.radius ** 2) / TARGETS.length);
const [MAP_X, MAP_Y] = [0, 1].map(() => new Float64Array(TARGETS.length)); // by target's index
const projected = ({ index }) => [MAP_X[index], MAP_Y[index]];

/** The patches in rows of `perRow`, and the largest scale at which they fit. */
function arrangement(perRow, width, maxHeight) {
  const eastFirst = [...PATCHES].sort((a, b) => b.ra_deg - a.ra_deg);
  const rows = [...groupBy(eastFirst, (patch) => Math.floor(eastFirst.indexOf(patch) / perRow)).values()];
  const [across, down] = PATCH_SPACING_PIXELS;
  const tallest = (row) => 2 * highest(row.map((patch) => patch.radius));
  const scale = lowest([
    (maxHeight - 2 * down * rows.length) / sum(rows, tallest),
    ...rows.map((row) => (width - across * (row.length + 1)) / sum(row, (patch) => 2 * patch.radius)),
  ]);
  return {
    rows,
    scale: Math.max(1, scale),
    heights: rows.map((row) => tallest(row) + (2 * down) / Math.max(1, scale)),
  };
}

let patchLayout = null;

/** Sets the patches out so that they are as large as they can be. Returns the `scale` and the `height` in pixels. */
function layOutPatches(width, maxHeight) {
  if (patchLayout?.width === width) return patchLayout;
  const { rows, scale, heights } = PATCHES.map((_, index) => arrangement(index + 1, width, maxHeight)).reduce((a, b) =>
    a.scale > b.scale ? a : b,
  );
  const gap = PATCH_SPACING_PIXELS[0] / scale;
  rows.forEach((row, index) => {
    let left = -(sum(row, (patch) => 2 * patch.radius + gap) - gap) / 2;
    for (const patch of row) {
      patch.origin = [left + patch.radius, sum(heights.slice(0, index)) + (heights[index] - sum(heights)) / 2];
      left += 2 * patch.radius + gap;
    }
  });
  for (const target of TARGETS) {
    const vector = unitVector(target);
    [MAP_X[target.index], MAP_Y[target.index]] = patchOf(vector).project(vector);
  }
  return (patchLayout = { width, scale, height: Math.round(sum(heights) * scale) });
}

/** Where a position lies on the map. */
function placeOnMap(position) {
  const vector = unitVector(position);
  return patchOf(vector).project(vector);
}
