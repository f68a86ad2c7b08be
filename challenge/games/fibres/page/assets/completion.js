// Which sky is done at the cursor: the map, and completion by band of right ascension and by faintness.
"use strict";

const FLUX_GROUPS = 10;
const COMPLETION_HEIGHT = 166;
const LEAST_FIELD_PIXELS = 12;
const MAX_MARKED_MISSES = 200; // more would hide the map, so the reader has to ask for them
const DONE_FACTOR = SCENARIO.uniformity.factor;
const FACTOR_EDGES = [Number.MIN_VALUE, DONE_FACTOR, (1 + DONE_FACTOR) / 2, 1];
const FACTOR_NAMES = ["0", `under ${DONE_FACTOR}`, `${FACTOR_EDGES[1]}+`, `${FACTOR_EDGES[2]}+`, "1"];
const FIRST_DONE_SHADE = 2;

function shadeOfFactor(factor) {
  let shade = 0;
  while (factor >= FACTOR_EDGES[shade]) shade++;
  return shade;
}

function bandGroups() {
  const width = SCENARIO.uniformity.band_deg;
  const groups = [...groupBy(TARGETS, (target) => Math.floor(target.ra_deg / width))].map(([band, targets]) => ({
    from: band * width,
    to: Math.min(360, (band + 1) * width),
    name: `Right ascension ${number(band * width)}° to ${number((band + 1) * width)}°`,
    targets,
  }));
  return {
    groups,
    end: 360,
    title: "Right ascension (°)",
    ticks: [0, 60, 120, 180, 240, 300, 360].map((ra) => [ra, ra]),
  };
}

function fluxGroups() {
  const sorted = [...TARGETS].sort((a, b) => b.flux - a.flux);
  const tenths = groupBy(sorted.keys(), (rank) => Math.floor((FLUX_GROUPS * rank) / sorted.length));
  const groups = [...tenths].map(([tenth, ranks]) => {
    const targets = ranks.map((rank) => sorted[rank]);
    const name = `Flux ${number(targets[0].flux, 2)} to ${number(targets.at(-1).flux, 2)}`;
    return { from: tenth, to: tenth + 1, name, targets };
  });
  const ticks = groups.filter(({ from }) => from % 2).map(({ from, targets }) => [from, number(targets[0].flux, 2)]);
  return { groups, end: FLUX_GROUPS, title: "Flux, from bright to faint", ticks };
}

/** For each group of targets, a bar of the shares that have each shade, with the complete ones at its foot. */
function drawShares(host, { groups, end, title, ticks }, shades) {
  const x = linearScale(0, end, AXIS_WIDTH - 10, host.clientWidth - RIGHT_MARGIN);
  const y = linearScale(0, 100, COMPLETION_HEIGHT, 8);
  const bars = groups.map((group) => {
    const counts = Array(SHADES).fill(0);
    for (const target of group.targets) counts[shades[target.index]]++;
    return { ...group, shareFrom: (shade) => (100 * sum(counts.slice(shade))) / group.targets.length };
  });
  const box = (shade) => (bar) => {
    const top = y(bar.shareFrom(shade));
    return boxPath(x(bar.from), top, Math.max(1, x(bar.to) - x(bar.from) - 1), y(bar.shareFrom(shade + 1)) - top);
  };

  function probe(left) {
    const bar = bars.find(({ from, to }) => x(from) <= left && left < x(to));
    if (!bar) return null;
    const [done, complete] = [FIRST_DONE_SHADE, SHADES - 1].map((shade) => number(bar.shareFrom(shade)));
    const shares = `${done} % at a factor of ${DONE_FACTOR} or more, ${complete} % at 1`;
    return { lines: [`${bar.name}: ${counted(bar.targets.length, "target")}`, shares] };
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

/** Returns the function that shows the completion at the cursor. */
function startCompletion() {
  let factors, shades;
  const isMarking = RUN.missed.length <= MAX_MARKED_MISSES;
  const marking = html("input", { type: "checkbox", checked: isMarking ? "" : null, onchange: () => map.draw() });
  const map = new SkyMap(byId("map"), "The targets on the sky, by their best factor so far", {
    prefix: "done",
    shades: () => shades,
    describe: (target) => `Best factor so far ${number(factors[target.index], 2)}`,
    marks: () => [
      marking.checked &&
        shape(
          "wanting",
          RUN.missed.map((target) => diamondPath(...map.pixelOf(PROJECTED[target.index]), 4)),
        ),
      momentMarks(map),
      pickMark(map),
    ],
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
  const [byBand, byFlux] = [bandGroups(), fluxGroups()];

  return (hasNewPick) => {
    factors = RUN.factorsAt(cursor.when);
    shades = factors.map(shadeOfFactor);
    const done = factors.filter((factor) => factor >= DONE_FACTOR).length;
    const share = `${number(done)} targets (${percentOf(done, TARGETS.length)}) at a factor of ${DONE_FACTOR} or more`;
    fill(byId("map-summary"), `${cursor.row === RUN.end ? "at the end" : momentText(cursor.when)}: ${share}`);
    if (hasNewPick) map.reveal(cursor.pick);
    map.draw();
    drawShares(byId("by-band"), byBand, shades);
    drawShares(byId("by-flux"), byFlux, shades);
  };
}
