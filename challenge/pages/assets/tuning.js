// The page of a tuning. DATA is tuning.json, with the flags that set the best values and the confirmation's page.
"use strict";

const CONSTANTS = [...DATA.parameters].sort((a, b) => b.worth - a.worth);
const CHARACTER_PIXELS = 7; // of a tick's text
const NAMED = new Map(CONSTANTS.map((constant) => [constant.name, constant]));

/** A fraction has the digits that tell a thousandth of its constant's range, and at least four. */
function valueText(value, { kind, low, high }) {
  if (typeof value === "string") return value;
  if (kind === "choice" || Number.isInteger(value) || value < low || value > high) return JSON.stringify(value);
  const digits = clamp(Math.ceil(Math.log10((1000 * Math.abs(value)) / (high - low))), 4, 17);
  return JSON.stringify(typeof value === "number" ? Number(value.toPrecision(digits)) : value);
}

const pointsText = (points) => `${signed(points)} points`;

/** Whether the winner may be adopted: a heading, its tone, and why. */
function verdictOf({ confirmation, trials: [best] }) {
  if (!best.number) return ["Nothing to adopt", "warning", "No trial beat the untouched agent. Keep its values."];
  if (!confirmation) {
    const why = "The winner was chosen on these scenarios, so they flatter it, and it has played no others.";
    return ["Not confirmed", "warning", why];
  }
  if (confirmation.verdict === "better")
    return ["Confirmed", "good", "The winner is also better on the confirmation seeds. Quote the gain there."];
  const finding = confirmation.verdict === "worse" ? "is worse than" : "cannot be told from";
  const why = `On the confirmation seeds the winner ${finding} the untouched agent. Keep the untouched values.`;
  return ["Not confirmed", "bad", why];
}

const trialName = (trial) => (trial.number ? `Trial ${trial.number}` : "Untouched");

function showSummary() {
  const { confirmation } = DATA;
  const confirmed = confirmation?.judged ?? confirmation;
  const [best] = DATA.trials;
  const dropped = DATA.trials.filter((trial) => trial.dropped).length;
  document.title = `Tuning ${DATA.agent}`;
  fill(byId("title"), DATA.agent);
  const trials = `${counted(DATA.trials.length - 1, "trial")}, ${number(dropped)} dropped early`;
  fill(
    byId("subtitle"),
    joined([DATA.suite, counted(DATA.scenarios, "scenario"), trials, JUDGED_TERM && `judged by ${JUDGED_TERM}`], " · "),
  );
  const [verdict, tone, why] = verdictOf(DATA);
  fill(
    byId("summary"),
    html("h2", { id: "verdict", class: tone }, verdict),
    html(
      "p",
      {},
      why,
      DATA.confirmation_uses > 1 && ` Those seeds have been used ${DATA.confirmation_uses} times for this agent.`,
      confirmation && [" ", html("a", { href: DATA.confirmation_page }, "See that comparison"), "."],
    ),
    html("h3", {}, best.number ? "The best values on the tuning seeds" : "The untouched values"),
    commandBox(DATA.flags),
    figures([
      confirmation && [
        "Gain on the confirmation seeds",
        withInterval(confirmed.gain_percent, confirmed.gain_interval_95, percentText),
      ],
      ["Gain on the tuning seeds", withInterval(best.gain_percent, best.gain_interval_95, percentText)],
    ]),
  );
}

/** As many ticks as have room for their texts. */
function thinned(ticks) {
  const widest = CHARACTER_PIXELS * (1 + highest(ticks.map(([, text]) => text.length)));
  const stride = ticks.length > 1 ? Math.ceil(widest / (ticks[1][0] - ticks[0][0])) : 1;
  return ticks.filter((_, index) => index % stride === 0);
}

/** The pixel of a constant's value, or null if the chart has no place for it; the axis' ticks; and their key. */
function valueAxis(constant, start, end) {
  const { kind, low, high, choices } = constant;
  if (kind === "choice") {
    const x = linearScale(-0.5, choices.length - 0.5, start, end);
    const keys = choices.map((choice) => JSON.stringify(choice));
    const at = (value) => (keys.includes(JSON.stringify(value)) ? x(keys.indexOf(JSON.stringify(value))) : null);
    const texts = choices.map((choice) => valueText(choice, constant));
    const width = (text) => CHARACTER_PIXELS * sum([...text], (character) => (character > "\u2e7f" ? 2 : 1));
    if (texts.every((text) => width(text) < x(1) - x(0))) return { at, ticks: texts.map((text, i) => [x(i), text]) };
    const key = texts.map((text, index) => html("li", {}, html("b", {}, `#${index + 1}`), " ", text));
    return { at, ticks: thinned(texts.map((_, index) => [x(index), `#${index + 1}`])), key };
  }
  const x = linearScale(low, high, start + 10, end - 20);
  const at = (value) => (typeof value === "number" && low <= value && value <= high ? x(value) : null);
  const values = roundTicks(low, high, (end - start) / 60, kind === "whole" ? 1 : 0);
  const textOf = (value) => valueText(clamp(value, low, high), constant);
  return { at, ticks: thinned(values.map((value) => [x(value), textOf(value)])) };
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
  const { at, ticks, key } = valueAxis(constant, x.start, x.end);
  const outside =
    at(constant.untouched) === null &&
    "The dashed line is the untouched agent, whose value was not among those searched.";
  host.after(html("ul", { class: "note" }, key), outside ? note(outside) : "");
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
      ...Object.entries(values).map(([name, value]) => `${name} = ${valueText(value, NAMED.get(name))}`),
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
  const card = (constant, index) =>
    html(
      "section",
      {},
      html("h2", {}, constant.name),
      figures([
        ["Untouched", valueText(constant.untouched, constant)],
        ["Best", valueText(constant.best, constant)],
        ["Best against worst", pointsText(constant.worth)],
        constant.gain !== null && ["Against untouched", pointsText(constant.gain)],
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
    ...names.map((name) => valueText(trial.values[name], NAMED.get(name))),
    signed(trial.mean_difference),
    trial.interval_95?.map((end) => signed(end)).join(" to "),
    trial.scenarios,
    joined(
      [trial.dropped && badge("dropped"), trial.flagged_runs > 0 && badge(`${trial.flagged_runs} flagged`, "bad")],
      " ",
    ),
  ];
  const headings = ["", ...names.map((name) => `#${name}`), "#Difference (points)", "#95 % (points)", "#Scenarios", ""];
  fill(byId("trials"), table(headings, DATA.trials.map(row)));
}

showRemarks(DATA);
showSummary();
showTrials();
showConstants();
onWidthChange(showConstants);
