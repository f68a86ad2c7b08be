// The result at a glance: the total by term, where the rest went, and the required targets and requests.
"use strict";

const SHOWN_MISSED = 7;

function showTotal() {
  const allSeconds = sum(Object.values(RUN.fibre_seconds ?? {}));
  const shares = Object.entries(RUN.fibre_seconds ?? {}).map(
    ([use, seconds]) => `${percentOf(seconds, allSeconds)} ${words(use)}`,
  );
  fill(byId("total"), number(RUN.total, 2));
  fill(byId("terms"), termTable("Term", [...RUN.terms]));
  fill(byId("fibre-time"), allSeconds > 0 && note(`Fibre time: ${shares.join(", ")}.`));
}

function showLosses() {
  const causes = [...RUN.losses].map(([cause, loss]) => [cause, -loss]).sort(([, a], [, b]) => a - b);
  fill(byId("ceiling"), `of a ceiling of ${number(RUN.ceiling, 2)}`);
  fill(byId("losses"), termTable("Cause", causes));
}

function missedParts(target) {
  return [[subjectLink(target), " ", html("small", {}, missedText(target))], signed(-SCENARIO.required.penalty, 0)];
}

function showRequired() {
  const count = TARGETS.filter((target) => target.required).length;
  const nearestFirst = [...RUN.missed].sort((a, b) => RUN.best.factor[b.index] - RUN.best.factor[a.index]);
  const allMet = count ? `Each reached a factor of ${SCENARIO.required.factor}.` : "The card requires no target.";
  fill(byId("required-count"), count > 0 && `${number(RUN.missed.length)} of ${number(count)} missed`);
  fill(byId("required"), RUN.missed.length ? growingList(nearestFirst, missedParts, SHOWN_MISSED) : note(allMet));
}

function requestFate({ issued_utc, deadline_utc, row_index }) {
  if (row_index !== null) return ["completed", "good"];
  if (issued_utc > RUN.end_utc) return ["after the run ended"];
  return deadline_utc > RUN.end_utc && !RUN.finished ? ["open when the run ended"] : ["missed", "bad"];
}

function requestFacts(request) {
  const row = RUN.rows[request.row_index];
  const wanting = request.targets.filter((index) => !request.done.includes(index)).map((index) => TARGETS[index]);
  return {
    id: request.id,
    place: row ? { row } : { when: request.issued_utc, pick: wanting[0] },
    fate: requestFate(request),
    points: request.reward,
    deadline_utc: request.deadline_utc,
    isCompleted: Boolean(row),
    doneCount: request.done.length,
    neededCount: request.minimum,
    subjects: request.targets.map((index) => TARGETS[index]),
    wanting,
  };
}

function showResult() {
  showHeading([
    HAS_SKY && counted(TARGETS.length, "target"),
    HAS_SKY && counted(GRID.side ** 2, "fibre"),
    counted(RUN.exposures.length, "exposure"),
    !HAS_SKY && "times in UTC",
  ]);
  showTotal();
  showRequestList(RUN.requests.map(requestFacts), HAS_TRUTH ? "The card has no requests." : "The run was sent none.");
  fill(
    byId("unknowns"),
    DATA.unknowns?.map((sentence) => html("li", {}, sentence)),
  );
  if (HAS_SKY) {
    showLosses();
    showRequired();
  } else {
    fill(byId("required-count"), `${number(RUN.required_missing_count)} missed`);
    fill(byId("required"), note("Only the card's public files tell which."));
  }
}
