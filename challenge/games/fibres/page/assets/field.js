// An exposure's grid of fibres on its patch of sky. Positions are worked out here, and outcomes by the engine.
"use strict";

const HALF_FIELD_DEG = HAS_SKY && (GRID.side * GRID.pitch_deg) / 2;
const FIELD_MARGIN = 1.18; // the patch is this much wider than the grid, to show the near misses
const MAX_FIELD_PIXELS = 310;
const OUTCOME_MARKS = {
  hit: [circlePath, "dot", "hit"],
  saturated: [circlePath, "dot", "saturated"],
  blocked: [trianglePath, "triangle", HAS_TRUTH ? "blocked" : "no light"],
  missed: [crossPath, "cross", HAS_TRUTH ? "missed its fibre" : "missed"],
  too_low: [trianglePath, "triangle", "too low"],
  passed: [circlePath, "dot", "passed over"],
  finished: [circlePath, "dot", "passed over, complete"],
};

/** Where an exposure's true centre lay among the stars. */
const centreOf = (row) => (row.centre ??= equatorial(row.alt_deg, row.az_deg, row.start_utc));

/** Gnomonic degrees from the centre, towards higher azimuth and higher altitude. */
function placeInField(row, target) {
  const altitude = altitudeDeg(target, row.start_utc);
  const turn = azimuthDeg(target, row.start_utc) - row.az_deg;
  const depth = sin(altitude) * sin(row.alt_deg) + cos(altitude) * cos(row.alt_deg) * cos(turn);
  const up = sin(altitude) * cos(row.alt_deg) - cos(altitude) * sin(row.alt_deg) * cos(turn);
  return depth > 0 ? [(cos(altitude) * sin(turn)) / depth / DEGREE, up / depth / DEGREE] : [Infinity, Infinity];
}

/** Whether a target lay in the square of `size` times the grid's side. */
const isInField = (row, target, size = 1) =>
  placeInField(row, target).every((offset) => Math.abs(offset) <= size * HALF_FIELD_DEG);

/** The indices of the positions, given as columns, that are near enough to `centre` to share its patch of sky. */
function indicesNear(centre, { ra_deg, dec_deg }) {
  const [ra, dec, reach] = [centre.ra_deg, centre.dec_deg, FIELD_MARGIN * HALF_FIELD_DEG * Math.SQRT2];
  const raReach = Math.abs(dec) + reach < 90 ? asin(sin(reach) / cos(dec)) : 180;
  const near = [];
  for (let index = 0; index < dec_deg.length; index++) {
    if (Math.abs(dec_deg[index] - dec) > reach) continue;
    if (180 - Math.abs(180 - Math.abs(ra_deg[index] - ra)) <= raReach) near.push(index);
  }
  return near;
}

const CENTRES = Object.fromEntries(
  ["ra_deg", "dec_deg"].map((name) => [name, Float64Array.from(RUN.exposures, (row) => centreOf(row)[name])]),
);

const exposuresOver = (target) =>
  indicesNear(target, CENTRES)
    .map((index) => RUN.exposures[index])
    .filter((row) => isInField(row, target));

/** The grid's corners among the stars, near enough for a map. */
function fieldCorners(row) {
  const radius = HALF_FIELD_DEG * Math.SQRT2;
  return [45, 135, 225, 315, 45].map((angle) =>
    equatorial(...walk(row.alt_deg, row.az_deg, radius, angle), row.start_utc),
  );
}

/** The targets on an exposure's patch, each with its assignment or as passed over. */
function spotsOf(row) {
  const factors = RUN.factorsAt(row.start_utc);
  const assignments = RUN.assignmentsIn(row);
  const unassigned = (HAS_SKY ? indicesNear(centreOf(row), CATALOGUE) : [])
    .map((index) => TARGETS[index])
    .filter((target) => isInField(row, target, FIELD_MARGIN) && !assignments.some((each) => each.target === target));
  const passed = unassigned.map((target) => ({
    target,
    outcome: factors[target.index] >= 1 ? "finished" : "passed",
    isOutside: !isInField(row, target),
  }));
  return [...passed, ...assignments].map((spot) => ({ ...spot, before: factors[spot.target.index] }));
}

function spotLines(spot) {
  const { target, fibre, factor, score, before, isOutside } = spot;
  const fate = isOutside ? "outside the field" : outcomeText(spot);
  return [
    `${target.id}${target.required ? ", required" : ""}: ${fate}`,
    fibre !== undefined && `Fibre ${fibre}: factor ${factorText(factor)}, score ${number(score, 3)}`,
    `Flux ${number(target.flux, 2)}; best factor before ${factorText(before)}`,
  ];
}

function drawField(row, spots, subject) {
  const host = byId("field");
  const size = Math.min(widthOf(host), MAX_FIELD_PIXELS);
  const reach = FIELD_MARGIN * HALF_FIELD_DEG;
  const x = linearScale(-reach, reach, (widthOf(host) - size) / 2, (widthOf(host) + size) / 2);
  const y = linearScale(-reach, reach, size, 0);
  const glass = x(GRID.glass_deg) - x(0);
  const offsetOf = (line) => (line - (GRID.side - 1) / 2) * GRID.pitch_deg;
  const cellOf = (fibre) => [x(offsetOf(fibre % GRID.side)), y(offsetOf(Math.floor(fibre / GRID.side)))];
  const cells = (fibres) => fibres.map(cellOf).map(([a, b]) => boxPath(a - glass / 2, b - glass / 2, glass, glass));
  const fibres = Array.from({ length: GRID.side ** 2 }, (_, fibre) => fibre);
  const placed = spots.map((spot) => {
    const [across, up] = placeInField(row, spot.target).map((offset) => clamp(offset, -0.97 * reach, 0.97 * reach));
    return { ...spot, x: x(across), y: y(up) };
  });
  const radius = clamp(glass / 6, 3.5, 5.5);
  const marksOf = (group) =>
    [...groupBy(group, (spot) => spot.outcome)].map(([outcome, each]) =>
      shape(
        `spot ${outcome}`,
        each.map((spot) => OUTCOME_MARKS[outcome][0](spot.x, spot.y, spot.row ? radius : 0.6 * radius)),
      ),
    );
  const where = (test, pathOf) => placed.filter(test).map(pathOf);

  function probe(left, top) {
    const spot = nearest(placed, left, top);
    return spot && { lines: spotLines(spot), go: () => jumpTo({ pick: spot.target }) };
  }

  const marks = [
    shape("glass", cells(fibres)),
    shape("glass assigned", cells(spots.filter((spot) => spot.row).map((spot) => spot.fibre))),
    glass > 26 &&
      fibres.map((fibre) => label(cellOf(fibre)[0] - glass / 2 + 2, cellOf(fibre)[1] - glass / 2 + 9, fibre, "small")),
    shape(
      "tether",
      where(
        (spot) => spot.outcome === "missed",
        (spot) => linePath([cellOf(spot.fibre), [spot.x, spot.y]]),
      ),
    ),
    svg("g", { class: "outside" }, marksOf(placed.filter((spot) => spot.isOutside))),
    marksOf(placed.filter((spot) => !spot.isOutside)),
    shape(
      "selected",
      where(
        (spot) => spot.target.required,
        (spot) => diamondPath(spot.x, spot.y, radius + 4),
      ),
    ),
    shape(
      "pick",
      where(
        (spot) => spot.target === subject,
        (spot) => sightsPath(spot.x, spot.y, radius + 5),
      ),
    ),
    label(x(0), size - 6, `${number(2 * HALF_FIELD_DEG, 2)}° wide · azimuth → · altitude ↑`, "middle haloed"),
  ];
  drawChart(host, size, "The fibres and the targets of the exposure", marks, probe);
}

function fieldLegend() {
  const outcomes = Object.entries(OUTCOME_MARKS)
    .filter(([outcome]) => HAS_TRUTH || outcome !== "too_low")
    .map(([outcome, [, swatch, text]]) => [swatch, `spot ${outcome}`, text]);
  return [
    legend([["box", "glass assigned", "fibre assigned"], ...outcomes, ["diamond", "selected", "required"]]),
    !HAS_TRUTH && html("span", {}, "The grid is drawn as commanded, since any pointing offset is private."),
  ];
}
