// This run against the other: a map of the difference, and the difference by term and by cause.
"use strict";

const REGION_SIDES_DEG = [1, 2, 5, 10, 15, 30, 45];
const MAX_REGIONS = 60; // with more, each has too few targets to stand out from the noise
const REGION_LETTERS = "ABCDE"; // of those that differ most
const TARGET_ZOOM = 4; // from here on the map shows each target's own difference
const TARGET_EDGES = [0.05, 0.25];

const MISSED_BY = new Map([RUN, OTHER].map((run) => [run, new Set(run?.missed)]));
const scoreDifference = ({ index }) => RUN.best.score[index] - OTHER.best.score[index];
const requiredDifference = (target) =>
  SCENARIO.required.penalty * (MISSED_BY.get(OTHER).has(target) - MISSED_BY.get(RUN).has(target));

/** Boxes of right ascension and declination, with the points by which the runs differ there, the largest first. */
function differingRegions() {
  const boxesOf = (side) => groupBy(TARGETS, (t) => 1000 * Math.floor(t.ra_deg / side) + Math.floor(t.dec_deg / side));
  const areaDeg2 = (TARGET_SPACING / DEGREE) ** 2 * TARGETS.length;
  const side = REGION_SIDES_DEG.find((each) => areaDeg2 / each ** 2 <= MAX_REGIONS) ?? REGION_SIDES_DEG.at(-1);
  const regions = [...boxesOf(side).values()].map((targets) => {
    const [ra, dec] = [targets[0].ra_deg, targets[0].dec_deg].map((angle) => side * Math.floor(angle / side));
    const [science, required] = [scoreDifference, requiredDifference].map((valueOf) => sum(targets, valueOf));
    const at = (east, north) => ({ ra_deg: ra + east * side, dec_deg: dec + north * side });
    return {
      ...{ targets, science, required, points: science + required },
      name: `RA ${ra}° to ${ra + side}°, Dec ${signed(dec, 0)}° to ${signed(dec + side, 0)}°`,
      middle: new Patch(targets.map(unitVector)),
      rim: [...outline((share) => at(share, 0), 8), ...outline((share) => at(1 - share, 1), 8), at(0, 0)],
    };
  });
  return regions.sort((a, b) => Math.abs(b.points) - Math.abs(a.points));
}

/** Two round edges between the shades, such that the strongest marks about a fifth of the regions. */
function regionEdges(regions) {
  const strong = Math.abs(regions[Math.floor(regions.length / 5)].points) || Math.abs(regions[0].points) || 1;
  const edge = Number(strong.toPrecision(1));
  return [edge / 4, edge];
}

const changeShade = (points, edges) => 2 + Math.sign(points) * edges.filter((edge) => Math.abs(points) >= edge).length;

function changeLegend(title, edges) {
  const [small, large] = edges.map((edge) => edge.toLocaleString("en"));
  return scaleLegend(title, "change", [`−${large} or less`, `−${small}`, "about 0", `+${small}`, `+${large} or more`]);
}

/** A shade for each target: that of its region, or its own once the map is zoomed in. It also writes the legend. */
function differenceShades(regions, zoom) {
  const [shades, isClose] = [new Uint8Array(TARGETS.length), zoom >= TARGET_ZOOM];
  const edges = isClose ? TARGET_EDGES : regionEdges(regions);
  for (const { targets, points } of regions) {
    for (const target of targets)
      shades[target.index] = changeShade(
        isClose ? scoreDifference(target) + requiredDifference(target) : points,
        edges,
      );
  }
  fill(
    byId("difference-legend"),
    legend([
      ["diamond", "wanting", "required, missed by this run alone"],
      ["triangle", "rescued", "by the other alone"],
    ]),
    changeLegend(isClose ? "Points a target" : "Points a region", edges),
  );
  return shades;
}

function requiredMarks(map) {
  const differing = [...RUN.missed, ...OTHER.missed].filter(requiredDifference);
  const paths = (sign, pathOf) =>
    differing
      .filter((target) => sign * requiredDifference(target) > 0)
      .map((target) => pathOf(...map.pixelOf(projected(target)), 4));
  const hasRoom = differing.length <= MAX_MARKED_MISSES * map.zoom;
  return hasRoom && [shape("wanting", paths(-1, diamondPath)), shape("rescued", paths(1, trianglePath))];
}

const regionMarks = (map, regions) =>
  regions.map(({ rim, middle }, index) => [
    map.line("region", rim),
    map.mark(middle, (x, y) => label(x, y + 5, REGION_LETTERS[index], "middle haloed strong letter")),
  ]);

function regionTable(map, regions) {
  const row = (region, index) => {
    const onclick = (event) => {
      event.preventDefault();
      addHistoryEntry(() => map.zoomTo(region.middle, TARGET_ZOOM));
      reveal(map.host);
    };
    const name = html("a", { href: "#", onclick }, region.name);
    return [
      [html("b", {}, REGION_LETTERS[index]), " ", name],
      ...[region.points, region.science].map((each) => signed(each)),
      signed(region.required, 0),
    ];
  };
  if (!regions.length) return note("The runs scored the same in every region.");
  return table(["Region", "#Points", "#Scores", "#Required"], regions.map(row));
}

function requiredDifferences() {
  const differing = [...RUN.missed, ...OTHER.missed]
    .map((target) => ({ target, points: requiredDifference(target) }))
    .filter(({ points }) => points);
  const partsOf = ({ target, points }) => [
    [subjectLink(target), " ", html("small", {}, `missed by ${points < 0 ? "this run" : "the other"}`)],
    signed(points, 0),
  ];
  return differing.length ? growingList(differing, partsOf, 2) : note("There is none.");
}

/** Returns the map of the difference, not yet drawn. */
function showVersus() {
  byId("versus").hidden = false;
  const names = ["Difference", "This", "Other"];
  const costs = (run) => new Map([...run.losses].map(([cause, loss]) => [cause, -loss]));
  const shortfalls = [RUN, OTHER].map((run) => run.total - run.ceiling);
  fill(byId("versus-terms"), differenceTable(names, RUN.terms, OTHER.terms, [RUN.total, OTHER.total]));
  if (!HAS_SKY) return null;
  fill(byId("versus-losses"), differenceTable(names, costs(RUN), costs(OTHER), shortfalls));
  fill(byId("versus-required"), requiredDifferences());
  const regions = differingRegions();
  const foremost = regions.slice(0, REGION_LETTERS.length).filter((region) => Math.abs(region.points) >= 0.05);
  const describe = (target) => {
    const { name, points } = regions.find((region) => region.targets.includes(target));
    const scores = [RUN, OTHER].map((run) => number(run.best.score[target.index], 3));
    return `Score ${scores.join(", against ")}\n${name}: ${signed(points)} points`;
  };
  const map = new SkyMap(byId("difference-map"), "The targets on the sky, by the difference between the runs", {
    prefix: "change",
    shades: ({ zoom }) => differenceShades(regions, zoom),
    describe,
    fixedMarks: () => [requiredMarks(map), regionMarks(map, foremost)],
    marks: pickMark,
  });
  fill(byId("versus-regions"), regionTable(map, foremost));
  return map;
}
