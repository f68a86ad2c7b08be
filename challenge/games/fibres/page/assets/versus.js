// This run against the other: a map of the difference, and the difference by term and by cause.
"use strict";

const AVERAGING_PIXELS = 7; // the side of the squares over which the map averages, since single targets are noise
const CHANGE_EDGES = [-0.25, -0.05, 0.05, 0.25]; // points a target
const CHANGE_NAMES = ["−0.25 or less", "−0.05", "about 0", "+0.05", "+0.25 or more"];

const scoreDifference = (index) => RUN.best.score[index] - OTHER.best.score[index];

/** The map has equal areas, so each square of it holds as much sky. */
function differenceShades(map) {
  const side = Math.max(AVERAGING_PIXELS / map.scale, (2.5 * TARGET_SPACING) / map.zoom);
  const squareOf = (index) => Math.floor(MAP_X[index] / side) * 1e6 + Math.floor(MAP_Y[index] / side);
  const shades = new Uint8Array(TARGETS.length);
  for (const indices of groupBy(TARGETS.keys(), squareOf).values()) {
    const mean = sum(indices, scoreDifference) / indices.length;
    const shade = CHANGE_EDGES.filter((edge) => mean >= edge).length;
    for (const index of indices) shades[index] = shade;
  }
  return shades;
}

function requiredDifferences() {
  const only = (run, rival, points) => {
    const alsoMissed = new Set(rival.missed);
    return run.missed.filter((target) => !alsoMissed.has(target)).map((target) => ({ target, points }));
  };
  const { penalty } = SCENARIO.required;
  const differing = [...only(RUN, OTHER, -penalty), ...only(OTHER, RUN, penalty)];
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
  fill(byId("versus-losses"), differenceTable(names, costs(RUN), costs(OTHER), shortfalls));
  fill(byId("versus-required"), requiredDifferences());
  fill(
    byId("difference-legend"),
    html("span", {}, "Blue where this run did better. Neighbours are averaged until you zoom in."),
    scaleLegend("Points a target", "change", CHANGE_NAMES),
  );
  const scores = ({ index }) => [RUN, OTHER].map((run) => number(run.best.score[index], 3));
  return new SkyMap(byId("difference-map"), "The targets on the sky, by the difference between the runs", {
    prefix: "change",
    shades: differenceShades,
    describe: (target) => `Score ${scores(target).join(", against ")}`,
    marks: pickMark,
  });
}
