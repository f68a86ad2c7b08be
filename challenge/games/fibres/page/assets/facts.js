// What the kit's rules read in the staff's logs. The run's own agent may have read more, or less.
"use strict";

const LOGS = SCENARIO.logs.map((log) => ({
  ...log,
  lines: log.text.split("\n").map((text) => ({ text, facts: [] })),
}));
const LOGS_BY_ID = new Map(LOGS.map((log) => [log.id, log]));
const FACTS = SCENARIO.reading ? records(SCENARIO.reading.facts) : [];
const FACTS_BY_TROUBLE = groupBy(FACTS, (fact) => fact.trouble_id);

const linesAt = (places) => places.map(([id, line]) => LOGS_BY_ID.get(id)?.lines[line - 1]).filter(Boolean);

for (const fact of FACTS) for (const line of linesAt(fact.lines)) line.facts.push(fact);
for (const line of linesAt(SCENARIO.reading?.unread ?? [])) line.isUnread = true;

/** "night 3, 01:00 to 01:30", with a link to the start. */
function spanParts({ start_utc, end_utc }, asText = false) {
  const isOneNight = isNight(start_utc) && isNight(end_utc) && nightAt(start_utc) === nightAt(end_utc);
  const end = end_utc > start_utc ? ` to ${isOneNight ? clockText(end_utc) : momentText(end_utc)}` : "";
  return asText ? momentText(start_utc) + end : [timeLink(start_utc), end];
}

function factName({ kind, sector }) {
  if (!sector) return kind;
  const [from, to, top] = sector;
  const height = top !== null && top < 90 ? `, up to ${number(top)}°` : "";
  return `${kind === "hill" ? "hill" : "closed sector"} (azimuth ${number(from)}° to ${number(to)}°${height})`;
}

function factBadge({ is_sure, verdict }) {
  if (!is_sure) return badge("unsure");
  return verdict && (verdict === "right" ? badge("true", "good") : badge("did not happen", "bad"));
}

const factParts = (fact) => [
  html("b", {}, capitalised(factName(fact))),
  fact.kind !== "hill" && fact.start_utc !== null && [": ", spanParts(fact)],
  " ",
  factBadge(fact),
];
