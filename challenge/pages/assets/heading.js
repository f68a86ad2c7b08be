// The top of a replay: what is shown, and whatever went wrong in either run.
"use strict";

const ENDINGS = new Map([
  ["global_wallclock_expired", "The wall clock ran out"],
  ["agent_error", "The agent failed"],
  ["agent_initialization_error", "The agent failed to start"],
  ["agent_finished", "The agent ended the run"],
]);

function endingNotice(run) {
  const ending = run.interrupted ? "The run was interrupted" : ENDINGS.get(run.termination_reason);
  if (run.finished && !ending) return null;
  return [
    ending && html("b", {}, `${ending}. `),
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
      "The cause is in agent.log.",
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
  const notices = [RUN, OTHER].filter(Boolean).flatMap(noticesOf);
  fill(byId("notice"), notices).hidden = !notices.length;
}
