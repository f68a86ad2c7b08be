// The map's projection. A footprint is a few islands far apart, so each gets a round patch of its own: Lambert's
// azimuthal equal-area projection, at one scale for all, with north up and east to the left. Lengths are radians.
"use strict";

const PATCH_MARGIN_DEG = 1;
const PATCH_GAP = 0.2; // of the largest radius, for the names of the lines
const PATCHES_IN_A_ROW = 3;
const LINE_OVERHANG_DEG = 15; // a line is drawn this far past the rim, and clipped
const LINE_POINTS = 180;

function meanPosition(positions) {
  const x = sum(positions, (each) => cos(each.dec_deg) * cos(each.ra_deg));
  const y = sum(positions, (each) => cos(each.dec_deg) * sin(each.ra_deg));
  const z = sum(positions, (each) => sin(each.dec_deg));
  return { ra_deg: bearing(y, x), dec_deg: Math.atan2(z, Math.hypot(x, y)) / DEGREE };
}

class Patch {
  origin = [0, 0];
  radius_deg = PATCH_MARGIN_DEG;
  #graticules = new Map(); // by step

  constructor(positions) {
    this.centre = meanPosition(positions);
  }

  get radius() {
    return 2 * sin(Math.min(this.radius_deg, 180) / 2);
  }

  distanceDeg(position) {
    return separationDeg(position, this.centre);
  }

  /** With y downwards. */
  project({ ra_deg, dec_deg }) {
    const [east, tilt] = [ra_deg - this.centre.ra_deg, this.centre.dec_deg];
    const [across, along] = [cos(dec_deg) * sin(east), cos(dec_deg) * cos(east)];
    const stretch = Math.sqrt(2 / Math.max(1e-9, 1 + sin(tilt) * sin(dec_deg) + cos(tilt) * along));
    const up = cos(tilt) * sin(dec_deg) - sin(tilt) * along;
    return [this.origin[0] - stretch * across, this.origin[1] - stretch * up];
  }

  /** A line's stretches in and near the patch, projected. */
  stretches(positions) {
    const stretches = [[]];
    for (const position of positions) {
      if (this.distanceDeg(position) < this.radius_deg + LINE_OVERHANG_DEG)
        stretches.at(-1).push(this.project(position));
      else if (stretches.at(-1).length) stretches.push([]);
    }
    return stretches;
  }

  /** Meridians and parallels about `step` degrees apart, each with its name and the point on the rim to write it at. */
  graticule(step) {
    if (this.#graticules.has(step)) return this.#graticules.get(step);
    const raStep = [5, 10, 15, 30].find((each) => each * cos(this.centre.dec_deg) > 0.8 * step) ?? 30;
    const multiples = (from, to, by) => Array.from({ length: (to - from) / by }, (_, index) => from + index * by);
    const line = (name, positionAt, axis, side) => {
      const positions = outline(positionAt, LINE_POINTS);
      const inside = positions.filter((each) => this.distanceDeg(each) < this.radius_deg);
      const [end] = inside.map((each) => this.project(each)).sort((a, b) => side * (b[axis] - a[axis]));
      if (!end) return [];
      const outwards = end.map((at, index) => at - this.origin[index]);
      return { name, stretches: this.stretches(positions), angle: Math.atan2(outwards[1], outwards[0]) };
    };
    const awayFromPole = this.centre.dec_deg < 0 ? -1 : 1;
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
const PATCHES = (FOOTPRINT.length ? FOOTPRINT : [TARGETS]).map((positions) => new Patch(positions));

function patchOf(position) {
  const distances = PATCHES.map((patch) => patch.distanceDeg(position));
  return PATCHES[distances.indexOf(lowest(distances))];
}

/** Sizes the patches to their targets, and sets them in rows. Returns the width and the height of the whole. */
function layOutPatches() {
  for (const target of TARGETS) {
    const patch = (target.patch = patchOf(target));
    patch.radius_deg = Math.max(patch.radius_deg, patch.distanceDeg(target) + PATCH_MARGIN_DEG);
  }
  const largest = highest(PATCHES.map((patch) => patch.radius));
  const gap = PATCH_GAP * largest;
  const eastFirst = [...PATCHES].sort((a, b) => b.centre.ra_deg - a.centre.ra_deg);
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
const PROJECTED = TARGETS.map((target) => target.patch.project(target));
const TARGET_SPACING = Math.sqrt(sum(PATCHES, (patch) => Math.PI * patch.radius ** 2) / TARGETS.length);
