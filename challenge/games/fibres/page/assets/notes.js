// The staff's notes, each with what the agent's model made of it, and the calls to the model that failed.
"use strict";

const MODEL = RUN.model_log;

/** A time from the model's log, which the agent wrote and may have got wrong. */
function loggedTime(stamp) {
  const when = Date.parse(stamp) / 1000;
  return when ? timeLink(when) : "an unknown time";
}

function factItem(fact) {
  const steps = MODEL.plans.flatMap(({ now_utc, steps }) =>
    steps.filter((step) => step.fact === fact.id).map((step) => ({ ...step, now_utc })),
  );
  const stepItem = ({ tool, reason, now_utc }) =>
    html("li", {}, "At ", loggedTime(now_utc), ` it chose to ${words(tool)}: ${reason}`);
  const where = [
    fact.direction && fact.direction !== "ALL" && ` towards ${fact.direction}`,
    fact.top_altitude_deg > 0 && ` up to ${number(fact.top_altitude_deg)}°`,
  ];
  return html(
    "li",
    {},
    html("b", {}, `${fact.id}: ${words(fact.kind)}`),
    where,
    [" from ", loggedTime(fact.start_utc), " to ", loggedTime(fact.end_utc), " "],
    badge(fact.certainty, fact.certainty === "confirmed" ? "good" : ""),
    html("ul", {}, steps.map(stepItem)),
  );
}

function readingOf({ id }) {
  const reading = MODEL?.notes.find((each) => each.request_id === id);
  if (!reading?.read) return note(MODEL ? "The model did not read it." : "The agent used no model.");
  const items = [
    ...reading.withdrawn.map((factId) => html("li", {}, `It takes back ${factId}.`)),
    ...reading.facts.map(factItem),
  ];
  return items.length ? html("ul", {}, items) : note("The model found no fact in it.");
}

function failedCallsEntry(calls) {
  const partsOf = ({ now_utc, stage, cause, detail }) => [[loggedTime(now_utc), `: ${cause} ${detail}`], stage];
  return html("li", {}, html("b", {}, "Calls to the model that failed"), growingList(calls, partsOf));
}

function showNotes() {
  const entry = (each) =>
    html(
      "li",
      {},
      html("b", {}, each.id),
      " · ",
      timeLink(each.issued_utc),
      html("blockquote", {}, each.text),
      readingOf(each),
    );
  byId("notes-card").hidden = !SCENARIO.notes.length && !MODEL;
  fill(byId("note-count"), MODEL && `read by ${MODEL.name}, in ${counted(MODEL.calls, "call")}`);
  fill(
    byId("notes"),
    MODEL?.failed_calls.length > 0 && failedCallsEntry(MODEL.failed_calls),
    SCENARIO.notes.length
      ? SCENARIO.notes.map(entry)
      : html("li", { class: "note" }, "The card has no notes from the staff."),
  );
}
