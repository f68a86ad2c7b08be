// A plan made in hindsight, its upper bound, and a run's distance from it by cause.
"use strict";

/** With `losses`, the other run is the plan; without, this run is. */
function showHindsight({ upper_bound, losses }) {
  byId("hindsight").hidden = false;
  const plan = losses ? OTHER : RUN;
  fill(
    byId("bounds"),
    figures([
      losses && ["Your run", number(RUN.total, 2)],
      ["The plan", number(plan.total, 2)],
      losses && ["Your run less the plan", signed(RUN.total - plan.total, 2)],
      ["Upper bound", number(upper_bound, 2)],
    ]),
    note("The plan is the best that was found, and no trace can score more than the bound."),
  );
  const causes = Object.entries(losses ?? {}).filter(([, loss]) => loss);
  const worstFirst = causes.map(([cause, loss]) => [cause, -loss]).sort(([, a], [, b]) => a - b);
  fill(byId("plan-losses"), causes.length > 0 && termTable("Your run less the plan, by cause", worstFirst));
}
