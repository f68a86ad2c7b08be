// One target: its chances night by night, and its exposures.
"use strict";

const classOf = (target) => SCENARIO.target_classes[target.kind];
const targetText = (target) =>
  `${target.id}: ${classOf(target)}${target.required ? ", required" : ""}, flux ${number(target.flux, 2)}`;

const positionText = ({ ra_deg, dec_deg }) => `RA ${number(ra_deg, 2)}°, Dec ${signed(dec_deg, 2)}°`;

/** Returns the function that moves the chart's cursor. */
function drawChances(target, chances, assignments, passes) {
  const host = byId("chances");
  const [top, middle, bottom] = [8, 78, 146];
  const x = linearScale(0, NIGHTS.length, AXIS_WIDTH, widthOf(host) - RIGHT_MARGIN);
  const xOf = (when) => x(nightsElapsed(when));
  const nights = [...groupBy(chances, (slot) => slot.night)].map(([night, slots]) => ({
    night,
    slots,
    hours: sum(slots, (slot) => slot.seconds) / 3600,
  }));
  const factor = linearScale(0, 1, middle, top);
  const hours = linearScale(0, highest([1, ...nights.map((each) => each.hours)]), bottom, middle + 16);
  const width = x(1) - x(0) > 6 ? x(1) - x(0) - 2 : x(1) - x(0) + 0.3;
  const column = (each) =>
    boxPath(x(each.night.index + 0.5) - width / 2, hours(each.hours), width, bottom - hours(each.hours));
  const dots = assignments.map((each) => ({ ...each, x: xOf(each.row.start_utc), y: factor(each.factor) }));
  const ticks = passes.map((row) => ({ row, x: xOf(row.start_utc), y: middle }));

  function probe(left, height) {
    const mark = nearest([...dots, ...ticks], left, height);
    if (mark) {
      const fate = mark.target ? `${outcomeText(mark)}, factor ${factorText(mark.factor)}` : "passed over";
      return {
        lines: [capitalised(momentText(mark.row.start_utc)), fate],
        go: () => jumpTo({ row: mark.row, pick: target }),
      };
    }
    const found = nights.find(({ night }) => night.index === Math.floor(x.invert(left)));
    if (!found) return null;
    const quality = `zenith quality up to ${number(highest(found.slots.map((slot) => slot.quality)), 2)}`;
    const lines = [`Night ${found.night.index + 1}: in reach for ${durationText(found.hours * 3600)}`, quality];
    return { lines, go: () => jumpTo({ when: found.slots[0].start_utc, pick: target }) };
  }

  const marks = [
    verticalAxis(x, factor, "Factor", [0, 0.5, 1]),
    verticalAxis(x, hours, "Hours", roundTicks(0, hours.to, 3)),
    target.required > 0 && shape("limit", levelPath(x, factor(SCENARIO.required.factor))),
    shape("chance", nights.map(column)),
    shape(
      "tick",
      ticks.map((tick) => `M${point(tick.x, middle - 4)}v8`),
    ),
    shape(
      "mark ours edged",
      dots.filter((dot) => !dot.row.lost).map((dot) => circlePath(dot.x, dot.y, 4)),
    ),
    shape(
      "cross",
      dots.filter((dot) => dot.row.lost).map((dot) => crossPath(dot.x, dot.y, 3)),
    ),
    nightAxis(x, bottom),
  ];
  drawChart(host, bottom + 38, `The exposures and the chances of ${target.id}`, marks, probe);
  return (when) => placeCursor(host.querySelector(".cursor"), xOf(when) - 1, top, 2, bottom - top);
}

function exposureTable(target, assignments) {
  const kept = assignments.find(
    (each) => each.score > 0 && each.score === RUN.best.score[target.index] && !each.row.lost,
  );
  const line = (each) => ({
    cells: [
      link({ row: each.row, pick: target }, momentText(each.row.start_utc)),
      outcomeBadges(each),
      each.score > 0 && each.band && each.band !== each.row.program
        ? `${each.row.program}, not ${each.band}`
        : each.row.program,
      number(each.row.seconds),
      factorText(each.factor),
      number(each.score, 3),
    ],
    class: each === kept ? "chosen" : null,
  });
  if (!assignments.length) return note("It was never given a fibre.");
  return longTable(["When", "", "Program", "#Seconds", "#Factor", "#Score"], assignments.map(line));
}

function targetFacts(target) {
  const requests = RUN.requests.filter((request) => request.targets.includes(target.index));
  const requestText = (request) => `${request.done.includes(target.index) ? "done" : "not done"} for ${request.id}`;
  const catalogued = () => [
    classOf(target),
    `flux ${number(target.flux, 2)}`,
    `weight ${number(target.weight, 2)}`,
    positionText(target),
  ];
  return [...(HAS_SKY ? catalogued() : []), ...requests.map(requestText)];
}

/** Shows a target; returns the function that moves its chart's cursor. */
function showTarget(target) {
  const { index } = target;
  const assignments = RUN.assignmentsOf(target);
  const [chances, passes] = HAS_SKY ? [chancesOf(target), passesOf(target, assignments)] : [[], []];
  const nightCount = new Set(chances.map((slot) => slot.night)).size;
  const reach = `${number(sum(chances, (slot) => slot.seconds) / 3600, 1)} h, ${counted(nightCount, "night")}`;
  const isMissed = RUN.missed.includes(target);
  fill(
    byId("target-title"),
    `Target ${target.id}`,
    target.required > 0 && badge(isMissed ? "required, missed" : "required, met", isMissed ? "bad" : "good"),
  );
  fill(byId("target-facts"), joined(targetFacts(target), " · "));
  fill(byId("target-verdict"), isMissed && missedVerdict(target));
  fill(
    byId("target-figures"),
    figures([
      ["Final score", html("span", { id: "target-score" }, number(RUN.best.score[index], 3))],
      HAS_SKY && OTHER && ["Other run", number(OTHER.best.score[index], 3)],
      ["Best factor", factorText(RUN.best.factor[index])],
      HAS_SKY && [HAS_TRUTH ? "In reach" : "High enough", reach],
      HAS_SKY && ["Passed over", counted(passes.length, "time")],
    ]),
  );
  fill(byId("target-rows"), exposureTable(target, assignments));
  return HAS_SKY ? drawChances(target, chances, assignments, passes) : () => {};
}

function targetLegend() {
  return legend([
    ["dot", "mark ours", "exposure"],
    RUN.data_loss && ["cross", "cross", "lost"],
    ["tick", "tick", "passed over"],
    ["box", "chance", HAS_TRUTH ? "hours high enough in an open sky" : "hours high enough"],
  ]);
}
