// The result at a glance: the total by term, where the rest went, and the required targets and requests.
"use strict";

const SHOWN_MISSED = 7;

function showTotal() {
  const allSeconds = sum(Object.values(RUN.fibre_seconds));
  const shares = Object.entries(RUN.fibre_seconds).map(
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
  const tries = RUN.assignmentsOf(target).length;
  const fate = tries ? `factor ${factorText(RUN.best.factor[target.index])}` : "never assigned";
  return [[subjectLink(target), " ", html("small", {}, fate)], signed(-SCENARIO.required.penalty, 0)];
}

function showRequired() {
  const count = TARGETS.filter((target) => target.required).length;
  const nearestFirst = [...RUN.missed].sort((a, b) => RUN.best.factor[b.index] - RUN.best.factor[a.index]);
  const allMet = count ? `Each reached a factor of ${SCENARIO.required.factor}.` : "The card requires no target.";
  fill(byId("required-count"), count > 0 && `${number(RUN.missed.length)} of ${number(count)} missed`);
  fill(byId("required"), RUN.missed.length ? growingList(nearestFirst, missedParts, SHOWN_MISSED) : note(allMet));
}

function requestRow(request) {
  const row = RUN.rows[request.row_index];
  const wanting = request.targets.find((index) => !request.done.includes(index));
  const place = row ? { row } : { when: request.issued_utc, pick: TARGETS[wanting] };
  const fate = row ? ["completed", "good"] : request.issued_utc > RUN.end_utc ? ["not issued"] : ["missed", "bad"];
  const title = `From ${momentText(request.issued_utc)} to ${momentText(request.deadline_utc)}`;
  return [
    html("span", { title }, link(place, request.id)),
    badge(...fate),
    `${request.done.length}/${request.minimum}`,
    signed(request.reward, 0),
  ];
}

function showRequests() {
  const { requests } = RUN;
  const completed = requests.filter((request) => RUN.rows[request.row_index]);
  const content = table(["Request", "Fate", "#Targets", "#Points"], requests.map(requestRow));
  fill(byId("request-count"), requests.length > 0 && `${completed.length} of ${requests.length} completed`);
  fill(byId("requests"), requests.length ? content : note("The card has no requests."));
}

function showResult() {
  showHeading([
    counted(TARGETS.length, "target"),
    counted(GRID.side ** 2, "fibre"),
    counted(RUN.exposures.length, "exposure"),
  ]);
  showTotal();
  showLosses();
  showRequired();
  showRequests();
}
