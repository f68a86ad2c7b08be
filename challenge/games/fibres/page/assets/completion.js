// Which sky is done at the cursor: the map, and completion by band of right ascension and by faintness.
"use strict";

const FLUX_GROUPS = 10;
const COMPLETION_HEIGHT = 166;
const LEAST_FIELD_PIXELS = 12;
const MAX_MARKED_MISSES = 200; // more would hide the map, so the reader has to ask for them
const DONE_FACTOR = SCENARIO.uniformity?.factor;
const FACTOR_EDGES = [Number.MIN_VALUE, DONE_FACTOR, (1 + DONE_FACTOR) / 2, 1];
const FACTOR_NAMES = ["0", `under ${DONE_FACTOR}`, `${FACTOR_EDGES[1]}+`, `${FACTOR_EDGES[2]}+`, "1"];
const FIRST_DONE_SHADE = 2;

function shadesOf(factors) {
  const shades = new Uint8Array(factors.length);
  for (let index = 0; index < factors.length; index++)
    while (shades[index] < FACTOR_EDGES.length && factors[index] >= FACTOR_EDGES[shades[index]]) shades[index]++;
  return shades;
}

// A grouping has each target's group by its index, and for each group a name and a span on an axis from 0 to `end`.

function byBand() {
  const width = SCENARIO.uniformity.band_deg;
  const groups = Array.from({ length: Math.ceil(360 / width) }, (_, band) => {
    const [from, to] = [band * width, Math.min(360, (band + 1) * width)];
    return { from, to, name: `Right ascension ${number(from)}° to ${number(to)}°` };
  });
  const groupOf = new Int32Array(CATALOGUE.ra_deg.map((ra) => ra / width));
  const ticks = [0, 60, 120, 180, 240, 300, 360].map((ra) => [ra, ra]);
  return { groups, groupOf, end: 360, title: "Right ascension (°)", ticks };
}

function byFlux() {
  const sorted = CATALOGUE.flux.slice().sort().reverse();
  const edges = outline((share) => sorted[Math.round(share * (sorted.length - 1))], FLUX_GROUPS);
  const faintest = edges.slice(1);
  const groups = faintest.map((flux, tenth) => ({
    from: tenth,
    to: tenth + 1,
    name: `Flux ${number(edges[tenth], 2)} to ${number(flux, 2)}`,
  }));
  const groupOf = new Int32Array(CATALOGUE.flux.map((flux) => faintest.findIndex((edge) => flux >= edge)));
  const ticks = edges.map((flux, tenth) => [tenth, number(flux, 2)]).filter(([tenth]) => tenth % 2);
  return { groups, groupOf, end: FLUX_GROUPS, title: "Flux, from bright to faint", ticks };
}

/** The groups that have targets, each with `countFrom(shade)`: how many of them have at least that shade. */
function countShades({ groups, groupOf }, shades) {
  const counts = new Int32Array(groups.length * SHADES);
  for (let index = 0; index < shades.length; index++) counts[groupOf[index] * SHADES + shades[index]]++;
  const counter = (group) => (shade) => sum(counts.subarray(group * SHADES + shade, (group + 1) * SHADES));
  return groups.map((each, group) => ({ ...each, countFrom: counter(group) })).filter((each) => each.countFrom(0));
}

/** For each group, a bar of the shares that have each shade, with the complete targets at its foot. */
function drawShares(host, { end, title, ticks }, bars) {
  const x = linearScale(0, end, AXIS_WIDTH - 10, widthOf(host) - RIGHT_MARGIN);
  const y = linearScale(0, 100, COMPLETION_HEIGHT, 8);
  const box =
    (shade) =>
    ({ from, to, countFrom }) => {
      const [top, bottom] = [shade, shade + 1].map((least) => Math.round(y((100 * countFrom(least)) / countFrom(0))));
      return boxPath(x(from), top, Math.max(1, x(to) - x(from) - 1), bottom - top);
    };

  function probe(left) {
    const bar = bars.find(({ from, to }) => x(from) <= left && left < x(to));
    if (!bar) return null;
    const [done, complete] = [FIRST_DONE_SHADE, SHADES - 1].map((shade) =>
      percentOf(bar.countFrom(shade), bar.countFrom(0)),
    );
    const shares = `${done} at a factor of ${DONE_FACTOR} or more, ${complete} at 1`;
    return { lines: [`${bar.name}: ${counted(bar.countFrom(0), "target")}`, shares] };
  }

  const marks = [
    verticalAxis(x, y, "Targets (%)", [0, 25, 50, 75, 100]),
    FACTOR_NAMES.map((_, shade) => shape(`done-${shade}`, bars.map(box(shade)))),
    horizontalAxis(
      x,
      y.start,
      title,
      ticks.map(([at, text]) => [x(at), text]),
    ),
  ];
  drawChart(host, y.start + 44, `Completion by ${title}`, marks, probe);
}

function fieldMark(map, row) {
  const className = row.run === RUN ? "pointer" : "pointer other";
  if (HALF_FIELD_DEG * DEGREE * map.scale > LEAST_FIELD_PIXELS / 2) return map.line(className, fieldCorners(row));
  const side = LEAST_FIELD_PIXELS;
  return map.mark(centreOf(row), (x, y) => shape(className, boxPath(x - side / 2, y - side / 2, side, side)));
}

/** What lies over the map at the cursor: the sky that is high enough, the Moon, and the field. */
function momentMarks(map) {
  const { row, otherRow, when } = cursor;
  const limit = outline((share) => equatorial(SCENARIO.minimum_altitude_deg, 360 * share, when), LINE_POINTS);
  const moon = moonAt(when);
  return [
    row !== RUN.end && [
      map.line("limit", limit),
      moon.altitude > 0 && map.mark(moon, (x, y) => moonMarks(x, y, 7, moon)),
    ],
    [otherRow, row].filter((each) => each?.kind === "observe").map((each) => fieldMark(map, each)),
  ];
}

/** Returns the function that shows the completion at the cursor, and brings a position into view, if given one. */
function startCompletion() {
  let factors, shades;
  const isMarking = RUN.missed.length <= MAX_MARKED_MISSES;
  const marking = html("input", { type: "checkbox", checked: isMarking ? "" : null, onchange: () => map.draw() });
  const map = new SkyMap(byId("map"), "The targets on the sky, by their best factor so far", {
    prefix: "done",
    shades: () => shades,
    describe: (target) => `Best factor so far ${factorText(factors[target.index])}`,
    fixedMarks: () =>
      marking.checked &&
      shape(
        "wanting",
        RUN.missed.map((target) => diamondPath(...map.pixelOf(projected(target)), 4)),
      ),
    marks: () => [momentMarks(map), pickMark(map)],
  });
  fill(
    byId("map-legend"),
    legend([
      ["box", "pointer", "field"],
      ["line", "limit", `${SCENARIO.minimum_altitude_deg}° altitude`],
    ]),
    RUN.missed.length > 0 && html("label", {}, marking, legend([["diamond", "wanting", "required, missed"]])),
    scaleLegend("Best factor", "done", FACTOR_NAMES),
  );
  const groupings = [byBand(), byFlux()];

  return (position) => {
    factors = RUN.factorsAt(cursor.when);
    shades = shadesOf(factors);
    const bars = groupings.map((grouping) => countShades(grouping, shades));
    const done = sum(bars[0], (bar) => bar.countFrom(FIRST_DONE_SHADE));
    const share = `${counted(done, "target")} (${percentOf(done, TARGETS.length)}) at a factor of ${DONE_FACTOR} or more`;
    map.show(position);
    ["by-band", "by-flux"].forEach((id, index) => drawShares(byId(id), groupings[index], bars[index]));
    fill(byId("map-summary"), `${cursor.row === RUN.end ? "at the end" : momentText(cursor.when)}: ${share}`);
  };
}
