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
  fill(byId("subtitle"), counted(SEEDS.length, "scenario"), source, JUDGED_TERM && `, judged by ${JUDGED_TERM}`);
  fill(
    byId("summary"),
    html("p", {}, badge("A", "accent"), " ", DATA.agent.label),
    html("p", {}, badge("B", "accent"), " ", DATA.vs.label),
    figures([
      JUDGED_TERM && [
        `${capitalised(JUDGED_TERM)}, A − B (points)`,
        withInterval(DATA.judged.mean_difference, DATA.judged.interval_95, signed),
      ],
      ["Mean of A − B (points)", withInterval(DATA.mean_difference, DATA.interval_95, signed)],
      ["Gain in totals", withInterval(DATA.gain_percent, DATA.gain_interval_95, percentText)],
      ["Wins, ties, losses", `${DATA.wins}, ${DATA.ties}, ${DATA.losses}`],
      ["Worst scenario", [percentText(worst.percent), html("small", {}, worst.name)]],
    ]),
    DATA.open_question && html("p", { id: "open-question" }, DATA.open_question),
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

/** A dot at `value` on a line over its interval, on a track from `low` to `high` that marks zero. */
function intervalBar(value, [from, to], low, high) {
  const percent = (amount) => `${(100 * (amount - low)) / (high - low || 1)}%`;
  const tone = from > 0 ? "gain" : to < 0 ? "loss" : "tie";
  return html(
    "div",
    { class: `bar whisker ${tone}` },
    html("i", { class: "zero", style: `left: ${percent(0)}` }),
    html("i", { class: "range", style: `left: ${percent(from)}; width: ${percent(low + to - from)}` }),
    html("i", { class: "mean", style: `left: ${percent(value)}` }),
  );
}

function showTerms() {
  const { agent, vs } = DATA;
  const terms = Object.entries(DATA.terms)
    .map(([term, mean]) => ({
      term,
      mean,
      interval: DATA.term_intervals_95?.[term],
      sides: [agent, vs].map((side) => side.terms[term] ?? 0),
    }))
    .filter(({ sides }) => sides.some(Boolean))
    .sort((a, b) => Math.abs(b.mean) - Math.abs(a.mean));
  const total = {
    term: "total",
    mean: DATA.mean_difference,
    interval: DATA.interval_95,
    sides: [agent.mean_total, vs.mean_total],
  };
  const ends = [0, ...[...terms, total].flatMap(({ mean, interval }) => interval ?? mean)];
  const row = ({ term, mean, interval, sides }) => ({
    cells: [
      termName(term),
      signed(mean),
      interval
        ? intervalBar(mean, interval, lowest(ends), highest(ends))
        : bar(mean, lowest(ends), highest(ends), toneOf(mean)),
      interval?.map((end) => signed(end)).join(" to ") ?? "none",
      ...sides.map((points) => number(points, 1)),
    ],
    class: term === "total" ? "total" : term === DATA.judge ? "chosen" : null,
  });
  fill(byId("terms"), table(["Term", "#A − B", "", "#95 % interval", "#A", "#B"], [...terms, total].map(row)));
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
