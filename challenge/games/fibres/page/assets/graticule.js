// A map's lines of right ascension and declination, and their names.
"use strict";

const GRATICULE_STEPS_DEG = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30];
const GRATICULE_PIXELS = 50; // at least, between two lines
const GRATICULE_POINTS = 90;
const NAME_PIXELS = { character: 6.5, height: 12 };

const stepOver = (least) => GRATICULE_STEPS_DEG.find((step) => step >= least) ?? GRATICULE_STEPS_DEG.at(-1);

function multiplesOf(step, from, to) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.max(0, Math.ceil(to / step) - first) }, (_, index) => (first + index) * step);
}

/** The lines that cross the part of a patch that is in view. Each has its `vectors` and its `name`. */
function graticuleOf(map, patch) {
  const viewDeg = Math.hypot(map.width, map.height) / map.scale / DEGREE; // twice its radius, for the distortion
  const isCropped = viewDeg < patch.radius_deg;
  const { ra_deg, dec_deg } = isCropped ? patch.positionAt(map.centre) : patch;
  const reach = Math.min(viewDeg, patch.radius_deg + PATCH_MARGIN_DEG);
  const raReach = Math.abs(dec_deg) + reach < 90 ? asin(sin(reach) / cos(dec_deg)) : 180;
  const [south, north] = [Math.max(-90, dec_deg - reach), Math.min(90, dec_deg + reach)];
  const decStep = stepOver(GRATICULE_PIXELS / map.scale / DEGREE);
  const raStep = stepOver((0.8 * decStep) / cos(dec_deg));
  const line = (name, axis, side, positionAt) => ({
    ...{ name, axis, side, patch },
    vectors: outline(positionAt, GRATICULE_POINTS).map(unitVector),
  });
  const parallel = (dec) =>
    line(`${signed(dec, Number(decStep < 1))}°`, 0, -1, (share) => ({
      ra_deg: ra_deg + (2 * share - 1) * raReach,
      dec_deg: dec,
    }));
  const meridian = (ra) =>
    line(`${number((ra + 360) % 360, Number(raStep < 1))}°`, 1, dec_deg < 0 ? -1 : 1, (share) => ({
      ra_deg: ra,
      dec_deg: south + share * (north - south),
    }));
  return [
    ...multiplesOf(decStep, Math.max(south, -89.99), north).map(parallel),
    ...multiplesOf(raStep, ra_deg - raReach, ra_deg + raReach).map(meridian),
  ];
}

/** The boxes in which a line's name could stand, the best first: outside the rim, or where the line leaves the view. */
function nameBoxes(map, { name, axis, side, patch, vectors }) {
  const half = [(NAME_PIXELS.character * name.length) / 2, NAME_PIXELS.height / 2];
  const [origin, radius] = [map.pixelOf(patch.origin), patch.radius * map.scale];
  const fits = (at) =>
    [map.width, map.height].every((size, each) => Math.abs(at[each] - size / 2) <= size / 2 - half[each]);
  const inside = vectors
    .filter((vector) => patch.distanceDeg(vector) < patch.radius_deg)
    .map((vector) => map.pixelOf(patch.project(vector)))
    .sort((a, b) => side * (b[axis] - a[axis]));
  const outsideRim = (end) => {
    const outwards = end.map((at, each) => (at - origin[each]) / radius);
    const length = Math.hypot(...outwards);
    const clearance = radius + 2 + sum([0, 1], (each) => (half[each] * Math.abs(outwards[each])) / length);
    return length > 0.85 && origin.map((at, each) => at + (clearance * outwards[each]) / length);
  };
  const isOnPatch = (at) =>
    PATCHES.some((other) => {
      const gaps = map
        .pixelOf(other.origin)
        .map((middle, each) => Math.max(0, Math.abs(at[each] - middle) - half[each]));
      return Math.hypot(...gaps) < other.radius * map.scale;
    });
  const atRim = (end) => {
    const at = end && outsideRim(end);
    return at && fits(at) && !isOnPatch(at) && at;
  };
  const places = [atRim(inside[0]), map.zoom > 1 && inside.find(fits), atRim(inside.at(-1))];
  return places.filter(Boolean).map((at) => ({ name, at, half }));
}

/** As many of the lines' names as have room. */
function graticuleNames(map, lines) {
  const areApart = (a, b) => [0, 1].some((axis) => Math.abs(a.at[axis] - b.at[axis]) > a.half[axis] + b.half[axis] + 2);
  const placed = [];
  for (const line of lines) {
    const box = nameBoxes(map, line).find((each) => placed.every((other) => areApart(each, other)));
    if (box) placed.push(box);
  }
  const backing = ({ at: [x, y], half: [across, down] }) => boxPath(x - across, y - down, 2 * across, 2 * down);
  return [shape("backing", placed.map(backing)), placed.map(({ name, at: [x, y] }) => label(x, y + 3.5, name, "middle degrees"))];
}
