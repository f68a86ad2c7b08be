// The staff's logs, with the lines that the rules read marked in them, and what the agent's model made of each.
"use strict";

const SHOWN_LOGS = 10;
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
    [" from ", loggedTime(fact.start_utc), fact.end_utc !== fact.start_utc && [" to ", loggedTime(fact.end_utc)], " "],
    badge(fact.certainty, fact.certainty === "confirmed" ? "good" : ""),
    fact.quote && [" ", html("q", {}, fact.quote)],
    html("ul", {}, steps.map(stepItem)),
  );
}

/** A long log is put to the model in parts, and one that the rules read whole is not put to it at all. */
function modelReading({ id }) {
  const parts = MODEL.notes.filter((each) => each.request_id === id);
  if (!parts.length) return note("The model was not asked about it.");
  const items = parts.flatMap(({ read, withdrawn = [], facts, dropped = [] }) => [
    !read && html("li", {}, "A question about it got no usable answer."),
    ...withdrawn.map((factId) => html("li", {}, `It takes back ${factId}.`)),
    ...facts.map(factItem),
    ...dropped.map(({ quote, why }) => html("li", {}, "Dropped ", html("q", {}, quote), `: ${why}`)),
  ]);
  return items.some(Boolean)
    ? [note("From the model:"), html("ul", {}, items)]
    : note("The model found no fact in it.");
}

/** A fact that takes several lines stands under the last of them in this log. */
function logLine(line, index, lines) {
  const { text, facts, isUnread } = line;
  const ending = facts.filter((fact) => !lines.slice(index + 1).some((later) => later.facts.includes(fact)));
  const items = ending.map((fact) => html("li", {}, factParts(fact)));
  const tag = facts.length ? "mark" : isUnread ? "u" : "span";
  return html("div", {}, html(tag, {}, text), items.length > 0 && html("ul", {}, items));
}

function logEntry(log) {
  const read = log.lines.filter((line) => line.facts.length).length;
  const isFalse = log.lines.some((line) => line.facts.some((fact) => fact.is_sure && fact.verdict === "wrong"));
  const summary = [
    [html("b", {}, log.id), " · ", timeLink(log.issued_utc)],
    SCENARIO.reading && ` · facts in ${read} of ${counted(log.lines.length, "line")} `,
    isFalse && badge("not all of them happened", "bad"),
    log.issued_utc > RUN.end_utc && badge("after the run ended"),
  ];
  return html(
    "details",
    { open: log === LOGS[0] ? "" : null },
    html("summary", {}, summary),
    html("blockquote", { class: "log" }, log.lines.map(logLine)),
    MODEL && log.issued_utc <= RUN.end_utc && modelReading(log),
  );
}

function failedCallsEntry(calls) {
  const partsOf = ({ now_utc, stage, cause, detail }) => [[loggedTime(now_utc), `: ${cause} ${detail}`], stage];
  return [html("b", {}, "Calls to the model that failed"), growingList(calls, partsOf)];
}

function showNotes() {
  const key = SCENARIO.reading
    ? "Marked: a line in which the kit's rules read a fact; your agent may read others. Dotted: a time, but no fact."
    : "The logs are not read here, since their local times need the card's public files.";
  byId("notes-card").hidden = !LOGS.length && !MODEL;
  fill(
    byId("note-count"),
    joined([counted(LOGS.length, "log"), MODEL && `${counted(MODEL.calls, "call")} to ${MODEL.name}`], " · "),
  );
  fill(byId("notes-key"), LOGS.length ? key : "The card has no logs from the staff.");
  fill(
    byId("notes"),
    MODEL?.failed_calls.length > 0 && failedCallsEntry(MODEL.failed_calls),
    growing("entries", LOGS, logEntry, SHOWN_LOGS),
  );
}
