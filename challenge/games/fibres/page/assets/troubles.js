// What each of a card's troubles cost the run, and what the logs had told of it.
"use strict";

const SHOWN_TROUBLES = 4;
const COST_NOTE =
  "A cost is an estimate of the science that the lost open sky would have added to this run. Reporting a fault at " +
  "once avoids its cost, and so does pointing away from a closed sector. That of a pause or a cloud cannot be avoided.";
const TROUBLE_NAMES = { job: "Job", drop: "Drop", lamp_test: "Lamp test", stop: "Stop", cloud: "Thick cloud" };

const TROUBLES = HAPPENINGS.filter((each) => each.points !== undefined);
const IS_STATION = TROUBLES.some((trouble) => trouble.kind !== "fault");

const troubleName = ({ kind }) => TROUBLE_NAMES[kind] ?? capitalised(words(kind));
const sureFactOf = (trouble) => FACTS_BY_TROUBLE.get(trouble.id)?.find((fact) => fact.is_sure);
const exposuresDuring = (from, until) => RUN.exposures.filter((row) => row.end_utc > from && row.start_utc < until);

function faultFate(fault) {
  const { start_utc, report } = fault;
  const end_utc = Math.min(fault.end_utc, RUN.end_utc);
  const under = counted(exposuresDuring(start_utc, end_utc).length, "exposure");
  const delay = `${durationText(openSeconds(start_utc, end_utc))} of open sky and ${under}`;
  return [
    ` of efficiency ${fault.kind === "job" ? "down to " : ""}${multiplierText(fault.quality_factor)} from `,
    timeLink(start_utc),
    ". ",
    report
      ? [badge("repaired", "good"), " Reported ", rowLink(report), `, after ${delay}.`]
      : [unreportedBadge(fault), start_utc < end_utc && ` It lasted ${delay}.`],
  ];
}

function spanFate(trouble) {
  const { start_utc, end_utc, sector, lane } = trouble;
  const count = lane === "pause" && exposuresDuring(start_utc, end_utc).length;
  const conduct = count ? badge(`${counted(count, "exposure")} in it`, "warning") : badge("sat out", "good");
  return [
    sector && ` (${sectorText(sector)})`,
    [" from ", spanParts(trouble), ". "],
    start_utc >= RUN.end_utc ? badge("after the run ended") : lane === "pause" && conduct,
  ];
}

function costText({ lane, report, start_utc, points }) {
  const reward = lane === "fault" && !report ? `, and the ${number(SCENARIO.report_reward)} of a report` : "";
  return start_utc < RUN.end_utc && ` It cost about ${number(points, 1)} points of science${reward}.`;
}

function toldParts(trouble) {
  const fact = sureFactOf(trouble);
  if (!fact)
    return IS_STATION && note(trouble.is_announced ? "The bulletins told of it." : "No log was read to tell of it.");
  const [line] = linesAt(fact.lines).slice(-1);
  return note(`Told for ${spanParts(fact, true)}`, line && [": ", html("q", {}, line.text)]);
}

const troubleEntry = (trouble) => [
  html("b", {}, troubleName(trouble)),
  (trouble.lane === "fault" ? faultFate : spanFate)(trouble),
  costText(trouble),
  toldParts(trouble),
];

function kindRow(troubles) {
  const count = (test) => number(troubles.filter(test).length);
  return [
    troubleName(troubles[0]),
    number(troubles.length),
    count((trouble) => sureFactOf(trouble) || trouble.is_announced),
    troubles[0].lane === "fault" && count((fault) => fault.report),
    signed(-sum(troubles, (trouble) => trouble.points)),
  ];
}

function showTroubles() {
  const points = sum(TROUBLES, (trouble) => trouble.points);
  const cause = IS_STATION ? "the troubles below" : "faults";
  const place = IS_STATION ? "troubles" : "instrument-card";
  fill(
    byId("trouble-share"),
    points >= 0.5 && note(`About ${number(points)} of these points went to `, link({ card: place }, cause), "."),
  );
  byId("troubles").hidden = !IS_STATION;
  if (!IS_STATION) return;
  const begun = TROUBLES.filter((trouble) => trouble.start_utc < RUN.end_utc);
  const kinds = [...groupBy(begun, (trouble) => trouble.kind).values()];
  const choices = [begun, ...kinds].map((group) => [...group].sort((a, b) => b.points - a.points));
  const list = (index) => fill(byId("costliest"), growing("entries", choices[index], troubleEntry, SHOWN_TROUBLES));
  fill(
    byId("trouble-kinds"),
    table(["Kind", "#Begun", "#Told", "#Reported", "#Points"], kinds.map(kindRow)),
    note(COST_NOTE),
  );
  const options = ["Any kind", ...kinds.map(([first]) => troubleName(first))].map((name) => html("option", {}, name));
  fill(byId("trouble-kind"), options).onchange = (event) => list(event.target.selectedIndex);
  list(0);
}

/** The troubles that begin on a night or in the day before it, and the sure facts of that time that came to nothing. */
function showNightTroubles(night) {
  const after = NIGHTS[night.index - 1]?.end_utc ?? -Infinity;
  const isTonight = ({ start_utc }) => after <= start_utc && start_utc < night.end_utc;
  const unmatched = FACTS.filter((fact) => fact.is_sure && !fact.trouble_id && fact.kind !== "hill");
  const entries = [...TROUBLES, ...unmatched].filter(isTonight).sort((a, b) => a.start_utc - b.start_utc);
  const entry = (each) => html("li", {}, each.lane ? troubleEntry(each) : ["Told: ", factParts(each)]);
  fill(byId("night-troubles"), entries.map(entry));
}
