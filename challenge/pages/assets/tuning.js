// The page of a tuning. DATA is tuning.json, with the flags that set the best values and the confirmation's page.
"use strict";

const CONSTANTS = [...DATA.parameters].sort((a, b) => b.worth - a.worth);
const SIGNIFICANT_DIGITS = 4;

function valueText(value) {
  if (typeof value === "string") return value;
  const isFraction = typeof value === "number" && !Number.isInteger(value);
  return JSON.stringify(isFraction ? Number(value.toPrecision(SIGNIFICANT_DIGITS)) : value);
}

const trialName = (trial) => (trial.number ? `Trial ${trial.number}` : "Untouched");

function showSummary() {
  const { confirmation } = DATA;
  const [best] = DATA.trials;
  const dropped = DATA.trials.filter((trial) => trial.dropped).length;
  document.title = `Tuning ${DATA.agent}`;
  fill(byId("title"), DATA.agent);
  const trials = `${counted(DATA.trials.length - 1, "trial")}, ${number(dropped)} dropped early`;
  fill(byId("subtitle"), joined([DATA.suite, counted(DATA.scenarios, "scenario"), trials], " · "));
  const caution = confirmation
    ? [
        `Quote the confirmed gain: there the winner is ${confirmation.verdict}. `,
        DATA.confirmation_uses > 1 && `Those seeds have been used ${DATA.confirmation_uses} times for this agent. `,
        html("a", { href: DATA.confirmation_page }, "See that comparison"),
        ".",
      ]
    : "Nothing was confirmed. The winner was chosen on these scenarios, so they flatter it.";
  fill(
    byId("summary"),
    html("h2", {}, "The best values"),
    commandBox(DATA.flags),
    figures([
      confirmation && [
        "Gain on the confirmation seeds",
        withInterval(confirmation.gain_percent, confirmation.gain_interval_95, percentText),
      ],
      ["Gain on the tuning seeds", withInterval(best.gain_percent, best.gain_interval_95, percentText)],
    ]),
    note(caution),
  );
}

/** The pixel of a constant's value, or null if the chart has no place for it; and the axis' ticks. */
function valueAxis({ kind, low, high, choices }, start, end) {
  if (kind === "choice") {
    const x = linearScale(-0.5, choices.length - 0.5, start, end);
    const keys = choices.map((choice) => JSON.stringify(choice));
    const at = (value) => (keys.includes(JSON.stringify(value)) ? x(keys.indexOf(JSON.stringify(value))) : null);
    return { at, ticks: choices.map((choice) => [at(choice), valueText(choice)]) };
  }
  const x = linearScale(low, high, start + 10, end - 10);
  const at = (value) => (typeof value === "number" && low <= value && value <= high ? x(value) : null);
  const values = roundTicks(low, high, (end - start) / 60, kind === "whole" ? 1 : 0);
  return { at, ticks: values.map((value) => [x(value), valueText(value)]) };
}

/** The fitted difference along a constant, with its band. */
function fitMarks({ kind, curve }, at, y) {
  const points = (field) => curve.map((each) => [at(each.value), y(each[field])]);
  if (kind !== "choice") {
    const band = `${linePath([...points("low"), ...points("high").reverse()])}z`;
    return [shape("interval", band), shape("line ours", linePath(points("difference")))];
  }
  const boxes = curve.map((each) => boxPath(at(each.value) - 16, y(each.high), 32, y(each.low) - y(each.high)));
  return [
    shape("interval", boxes),
    shape(
      "line ours",
      points("difference").map(([x, level]) => `M${point(x - 16, level)}h32`),
    ),
  ];
}

function drawConstant(constant, host, y) {
  const x = { start: AXIS_WIDTH, end: widthOf(host) - RIGHT_MARGIN };
  const { at, ticks } = valueAxis(constant, x.start, x.end);
  const dots = DATA.trials
    .map((trial, rank) => ({ trial, rank, x: at(trial.values[constant.name]), y: y(trial.mean_difference) }))
    .filter((dot) => dot.x !== null);
  const marksOf = (className, test, pathOf, size) =>
    dots.filter(test).map((dot) => shape(className, pathOf(dot.x, dot.y, size)));

  function probe(left, top) {
    const dot = nearest(dots, left, top);
    if (!dot) return null;
    const { values, mean_difference, scenarios } = dot.trial;
    const lines = [
      `${trialName(dot.trial)}: ${signed(mean_difference)} points on ${counted(scenarios, "scenario")}`,
      ...Object.entries(values).map(([name, value]) => `${name} = ${valueText(value)}`),
    ];
    return { lines, go: () => pickRow(byId("trials"), dot.rank) };
  }

  const marks = [
    verticalAxis(x, y, "Difference (points)", roundTicks(y.from, y.to, 6)),
    shape("limit", levelPath(x, y(0))),
    fitMarks(constant, at, y),
    marksOf("trial dropped", ({ trial }) => trial.dropped, circlePath, 3),
    marksOf("trial mark gain edged", ({ trial }) => !trial.dropped && trial.number, circlePath, 4),
    marksOf("trial mark untouched", ({ trial }) => !trial.number, diamondPath, 6),
    marksOf("flagged", ({ rank }) => !rank, circlePath, 8),
    horizontalAxis(x, y.start, constant.name, ticks),
  ];
  drawChart(host, y.start + 38, `The difference in score against ${constant.name}`, marks, probe);
}

/** All charts have one vertical scale, so that a flat one shows a constant that does not matter. */
function showConstants() {
  const fitted = CONSTANTS.flatMap(({ curve }) => curve.flatMap(({ low, high }) => [low, high]));
  const values = [0, ...DATA.trials.map((trial) => trial.mean_difference), ...fitted];
  const margin = 0.06 * (highest(values) - lowest(values)) || 1;
  const y = linearScale(lowest(values) - margin, highest(values) + margin, 228, 8);
  const hosts = CONSTANTS.map(() => html("div", { class: "chart" }));
  const card = ({ name, untouched, best, worth, gain }, index) =>
    html(
      "section",
      {},
      html("h2", {}, name),
      figures([
        ["Untouched", valueText(untouched)],
        ["Best", valueText(best)],
        ["Best against worst", number(worth, 1)],
        gain !== null && ["Against untouched", signed(gain)],
      ]),
      hosts[index],
    );
  fill(byId("constants"), CONSTANTS.map(card));
  CONSTANTS.forEach((constant, index) => drawConstant(constant, hosts[index], y));
  const entries = [
    ["dot", "mark gain", "a trial"],
    ["dot", "dropped", "dropped early"],
    ["diamond", "mark untouched", "untouched"],
    ["ring", "flagged", "the best"],
    ["line", "line ours", "estimate, with the other constants at their best"],
    ["box", "interval", "its 95 % band"],
  ];
  fill(byId("constants-legend"), legend(entries));
}

function showTrials() {
  const names = Object.keys(DATA.best);
  const row = (trial) => [
    trialName(trial),
    ...names.map((name) => valueText(trial.values[name])),
    signed(trial.mean_difference),
    trial.interval_95?.map((end) => signed(end)).join(" to "),
    trial.scenarios,
    joined(
      [trial.dropped && badge("dropped"), trial.flagged_runs > 0 && badge(`${trial.flagged_runs} flagged`, "bad")],
      " ",
    ),
  ];
  const headings = ["", ...names.map((name) => `#${name}`), "#Difference", "#95 %", "#Scenarios", ""];
  fill(byId("trials"), table(headings, DATA.trials.map(row)));
}

showRemarks(DATA);
showSummary();
showTrials();
showConstants();
onWidthChange(showConstants);
