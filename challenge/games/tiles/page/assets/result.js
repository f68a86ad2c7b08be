// The result at a glance: the heading, the total by term, penalties, requests and regions.
"use strict";

const TIMESTAMP = /\d{4}-\d\d-\d\dT[\d:]{8}Z/g;
const REQUEST_STATUSES = {
  completed: ["completed", "good"],
  missed: ["missed", "bad"],
  excused_unobservable: ["excused"],
  active_incomplete: ["still open"],
  not_issued: ["not issued"],
};

function showTotal() {
  const terms = [...RUN.terms].filter(([term, points]) => points || term === "base_science");
  fill(byId("total"), number(RUN.total, 2));
  fill(byId("terms"), termTable("Term", terms));
}

function penaltyParts({ amount, cause, row_index, tile_id, when_utc }) {
  const place = { row: RUN.rows[row_index], when: when_utc ?? undefined, pick: TILES_BY_ID.get(tile_id) };
  const text = cause.replace(TIMESTAMP, (stamp) => momentText(Date.parse(stamp) / 1000 || 0));
  return [Object.values(place).some(Boolean) ? link(place, text) : text, signed(-amount)];
}

function showPenalties() {
  const largestFirst = (items) => items.sort((a, b) => b.amount - a.amount);
  const kinds = [...groupBy(RUN.penalties, (penalty) => penalty.kind)].map(([kind, listed]) => ({
    kind,
    listed,
    amount: RUN.score.penalties[kind],
  }));
  const group = ({ kind, listed, amount }, index) =>
    html(
      "details",
      { open: index ? null : "" },
      html(
        "summary",
        {},
        `${capitalised(words(kind))} (${number(listed.length)})`,
        html("span", { class: "number" }, signed(-amount)),
      ),
      growingList(largestFirst(listed), penaltyParts),
    );
  fill(byId("penalties"), kinds.length ? largestFirst(kinds).map(group) : note("No penalty was charged."));
}

function requestFacts(request) {
  const subjects = Object.keys(request.required_visits).map((id) => TILES_BY_ID.get(id));
  const wanting = subjects.filter((tile) => RUN.final.needsVisit(request, tile.id));
  return {
    id: request.request_id,
    place: request.completedBy ? { row: request.completedBy } : { when: request.available_utc, pick: wanting[0] },
    fate: REQUEST_STATUSES[request.status],
    points: request.reward - request.penalty,
    deadline_utc: request.deadline_utc,
    isCompleted: request.status === "completed",
    doneCount: request.satisfied_tile_count,
    neededCount: request.required_tile_count,
    subjects,
    wanting,
  };
}

function showRegions() {
  const done = (tiles, run = RUN) => tiles.filter((tile) => run.final.scores.has(tile)).length;
  const regionRow = ([region, tiles]) => {
    const required = tiles.filter((tile) => tile.required);
    const flexibleDone = done(tiles) - done(required);
    const share = (count, target) =>
      count < target ? badge(`${count}/${target}`, "bad") : `${Math.min(count, target)}/${target}`;
    const bars = [
      bar(done(tiles), 0, tiles.length, "ours"),
      OTHER && bar(done(tiles, OTHER), 0, tiles.length, "other"),
    ];
    return [
      region,
      bars,
      `${done(tiles)}/${tiles.length}`,
      share(done(required), required.length),
      share(flexibleDone, RULES.flexible_quota),
    ];
  };
  const regions = [...groupBy(TILES, (tile) => tile.region)].sort(([a], [b]) => a.localeCompare(b));
  fill(byId("regions"), table(["Region", "", "#Tiles", "#Required", "#Quota"], regions.map(regionRow)));
  fill(byId("tile-count"), `${number(RUN.final.scores.size)} of ${counted(TILES.length, "tile")}`);
}

function showResult() {
  const rules = RULES.finals ? "finals rules" : "practice rules";
  showHeading([counted(TILES.length, "tile"), counted(RUN.decisionCount, "decision"), rules]);
  showTotal();
  showPenalties();
  showRequestList(RUN.requests.map(requestFacts), "The scenario has no requests.");
  showRegions();
}
