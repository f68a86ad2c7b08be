// The page of a comparison. DATA is comparison.json, with its seeds from the worst to the best and a command for each.
"use strict";

const SEEDS = DATA.seeds;
const VERDICTS = { better: "A is better than B", worse: "A is worse than B" };

const flagsOf = (seed) => Object.entries(seed.flags).map(([side, flag]) => `${side === "agent" ? "A" : "B"}: ${flag}`);

function showSummary() {
  const source =
    DATA.suite === "scenario folders"
      ? ""
      : ` from the ${DATA.confirm ? "confirmation" : "tuning"} seeds of ${DATA.suite}`;
  const worst = DATA.worst_seed;
  document.title = `${DATA.agent.label} against ${DATA.vs.label}`;
  fill(byId("verdict"), VERDICTS[DATA.verdict] ?? "A and B are not distinguishable");
  fill(byId("subtitle"), counted(SEEDS.length, "scenario"), source);
  fill(
    byId("summary"),
    html("p", {}, badge("A", "accent"), " ", DATA.agent.label),
    html("p", {}, badge("B", "accent"), " ", DATA.vs.label),
    figures([
      ["Mean of A − B", withInterval(DATA.mean_difference, DATA.interval_95, signed)],
      ["Gain in totals", withInterval(DATA.gain_percent, DATA.gain_interval_95, percentText)],
      ["Wins, ties, losses", `${DATA.wins}, ${DATA.ties}, ${DATA.losses}`],
      ["Worst scenario", [percentText(worst.percent), html("small", {}, worst.name)]],
    ]),
  );
}

function drawSeeds() {
  const host = byId("seeds");
  const [top, bottom] = [8, 268];
  const values = [0, ...SEEDS.map((seed) => seed.difference), ...(DATA.interval_95 ?? [])];
  const margin = 0.06 * (highest(values) - lowest(values)) || 1;
  const x = linearScale(0, SEEDS.length, AXIS_WIDTH, widthOf(host) - RIGHT_MARGIN);
  const y = linearScale(lowest(values) - margin, highest(values) + margin, bottom, top);
  const level = (value) => levelPath(x, y(value));
  const radius = clamp((x(1) - x(0)) / 2.5, 2, 5);

  function seedMarks({ difference, flagged }, index) {
    const place = [x(index + 0.5), y(difference)];
    return [
      shape("grid", linePath([[place[0], y(0)], place])),
      shape(`seed mark ${toneOf(difference)}`, circlePath(...place, radius)),
      flagged && shape("flagged", circlePath(...place, radius + 3)),
    ];
  }

  function probe(left) {
    const index = Math.floor(x.invert(left));
    const seed = SEEDS[index];
    if (!seed) return null;
    const lines = [seed.name, `${signed(seed.difference)} points, ${percentText(seed.percent)}`, ...flagsOf(seed)];
    return { lines, go: () => pickRow(byId("seed-table"), index) };
  }

  const [low, high] = DATA.interval_95 ?? [];
  const ranks = roundTicks(1, SEEDS.length, (x.end - x.start) / 36, 1).map((rank) => [x(rank - 0.5), rank]);
  const marks = [
    verticalAxis(x, y, "A − B (points)", roundTicks(y.from, y.to, 8)),
    DATA.interval_95 && shape("interval", boxPath(x.start, y(high), x.end - x.start, y(low) - y(high))),
    shape("limit", level(0)),
    shape("line ours", level(DATA.mean_difference)),
    SEEDS.map(seedMarks),
    horizontalAxis(x, bottom, "Scenario, from A's worst to its best in per cent", ranks),
  ];
  drawChart(host, bottom + 38, "Each scenario's difference, around the mean and its interval", marks, probe);
  const entries = [
    ["dot", "mark gain", "A won (above 0)"],
    ["dot", "mark loss", "B won (below 0)"],
    DATA.ties > 0 && ["dot", "mark tie", "tie"],
    ["line", "line ours", "mean"],
    DATA.interval_95 && ["box", "interval", "95 % interval of the mean"],
    SEEDS.some((seed) => seed.flagged) && ["ring", "flagged", "a run was flagged"],
  ];
  fill(byId("seeds-legend"), legend(entries));
}

function showTerms() {
  const sides = [DATA.agent, DATA.vs];
  const terms = sides.map((side) => new Map(Object.entries(side.terms)));
  fill(
    byId("terms"),
    differenceTable(
      ["A − B", "A", "B"],
      ...terms,
      sides.map((side) => side.mean_total),
    ),
  );
}

function showSeedTable() {
  const row = (seed) => [
    seed.name,
    signed(seed.difference),
    percentText(seed.percent),
    number(seed.agent_total, 1),
    number(seed.vs_total, 1),
    [flagsOf(seed).map((flag) => html("p", {}, flag)), commandBox(seed.command)],
  ];
  fill(byId("seed-table"), table(["Name", "#A − B", "#Of B", "#A", "#B", ""], SEEDS.map(row)));
}

showRemarks(DATA);
showSummary();
showTerms();
showSeedTable();
drawSeeds();
onWidthChange(drawSeeds);
