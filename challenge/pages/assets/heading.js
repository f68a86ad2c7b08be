// The top of a replay: what is shown, and whatever went wrong in either run.
"use strict";

const ENDINGS = new Map([
  ["global_wallclock_expired", "The wall clock ran out"],
  ["agent_error", "The agent failed"],
  ["agent_initialization_error", "The agent failed to start"],
]);

const failureOf = (run) => (run.interrupted ? "The run was interrupted" : ENDINGS.get(run.termination_reason));

/** Why a run that did not fail ends before the survey does. */
function meantEnding(run) {
  if (run.is_plan) return "The plan is complete, and is meant to stop early";
  if (run.termination_reason === "agent_finished") return "The agent chose to end the run";
  return run.termination_reason
    ? "The run was stopped on purpose, and did not fail"
    : "The trace ends before the survey";
}

function endingNotice(run) {
  if (run.finished && !failureOf(run)) return null;
  return [
    html("b", {}, `${failureOf(run) ?? meantEnding(run)}. `),
    run.decisionCount
      ? ["The last decision ends at ", rowLink(run.end), ", and the run is settled there."]
      : "The run made no decisions.",
    run.error && html("pre", {}, run.error),
  ];
}

function fallbackNotice(run) {
  const when = Date.parse(run.first_fallback_utc) / 1000;
  const first = when > 0 && run.rowAt(when);
  return (
    run.fallbacks > 0 && [
      html("b", {}, `The strategy failed ${counted(run.fallbacks, "time")}, `),
      "and a fallback decided instead. ",
      first && ["The first was at ", rowLink(first), ". "],
      run.fallback_cause
        ? ["Its whole cause is in agent.log, and ends:", html("pre", {}, run.fallback_cause)]
        : "The cause is in agent.log.",
    ]
  );
}

const modelNotice = (run) => run.model_trouble && html("b", {}, `${capitalised(run.model_trouble)}.`);

/** `facts` describe the scenario, in a few words each. */
function showHeading(facts) {
  document.title = `${SCENARIO.id}: replay of ${RUN.name}`;
  fill(byId("title"), SCENARIO.id);
  const names = [html("b", {}, RUN.name), OTHER && [" against ", html("b", {}, OTHER.name)]];
  fill(byId("subtitle"), joined([names, counted(NIGHTS.length, "night"), ...facts], " · "));
  const noticesOf = (run) =>
    [endingNotice(run), fallbackNotice(run), modelNotice(run)]
      .filter(Boolean)
      .map((notice) => html("li", {}, OTHER && [badge(run.name, run === RUN ? "accent" : "other"), " "], notice));
  const runs = [RUN, OTHER].filter(Boolean);
  const notices = runs.flatMap(noticesOf);
  byId("notice").classList.toggle("calm", !runs.some((run) => failureOf(run) || run.fallbacks || run.model_trouble));
  fill(byId("notice"), notices).hidden = !notices.length;
}
