// The result at a glance: the heading, the total by term, penalties, requests and regions.
"use strict";

const PENALTIES_PER_PAGE = 200; // a trace from another scenario has thousands
const ENDINGS = {
  global_wallclock_expired: "The wall clock ran out",
  agent_error: "The agent failed",
  agent_initialization_error: "The agent failed to start",
};
const REQUEST_STATUSES = {
  completed: ["completed", "good"],
  missed: ["missed", "bad"],
  excused_unobservable: ["excused"],
  active_incomplete: ["still open"],
  not_issued: ["not issued"],
};

function showHeading() {
  document.title = `${SCENARIO.id}: replay of ${RUN.name}`;
  fill(byId("title"), SCENARIO.id);
  const facts = [
    RULES.finals ? "finals rules" : "practice rules",
    counted(NIGHTS.length, "night"),
    counted(TILES.length, "tile"),
    counted(RUN.decisionCount, "decision"),
  ];
  fill(byId("subtitle"), joined([html("b", {}, RUN.name), ...facts], " · "));
  const ending = Object.hasOwn(ENDINGS, RUN.termination_reason) && ENDINGS[RUN.termination_reason];
  byId("notice").hidden = RUN.finished && !ending;
  const where = RUN.decisionCount
    ? ["The last decision ends at ", rowLink(RUN.end), ", and the run is settled there."]
    : "The run made no decisions.";
  fill(byId("notice"), ending && html("b", {}, `${ending}. `), where, RUN.error && html("pre", {}, RUN.error));
}

function showTotal() {
  fill(byId("total"), number(RUN.score.total, 2));
  const terms = [...RUN.terms].filter(([term, amount]) => amount || term === "base_science");
  const amounts = [0, ...terms.map(([, amount]) => amount)];
  const termRow = ([term, amount]) => [
    words(term),
    bar(amount, lowest(amounts), highest(amounts), amount < 0 ? "loss" : "gain"),
    signed(amount, 2),
  ];
  fill(byId("terms"), table(["Term", "", "#Points"], terms.map(termRow)));
}

function penaltyItem({ amount, cause, row_index, tile_id, when_utc }) {
  const target = { row: RUN.rows[row_index], when: when_utc ?? undefined, tile: TILES_BY_ID.get(tile_id) };
  const text = Object.values(target).some(Boolean) ? link(target, cause) : cause;
  return html("li", {}, html("span", {}, text), html("span", { class: "number" }, signed(-amount)));
}

function penaltyItems(penalties) {
  const rest = penalties.slice(PENALTIES_PER_PAGE);
  const more = html(
    "li",
    {},
    html("button", { onclick: () => more.replaceWith(...penaltyItems(rest)) }, `${number(rest.length)} more`),
  );
  return [...penalties.slice(0, PENALTIES_PER_PAGE).map(penaltyItem), ...(rest.length ? [more] : [])];
}

function showPenalties() {
  const kinds = [...groupBy(RUN.penalties, (penalty) => penalty.kind)].map(([kind, listed]) => ({
    kind,
    listed,
    amount: RUN.score.penalties[kind],
  }));
  const group = ({ kind, listed, amount }, index) =>
    html(
      "details",
      { open: listed.length <= 2 || index === kinds.length - 1 ? "" : null }, // a long list would hide the next kind,
      html(
        "summary",
        {},
        `${capitalised(words(kind))} (${number(listed.length)})`,
        html("span", { class: "number" }, signed(-amount)),
      ),
      html("ul", {}, penaltyItems(listed.sort((a, b) => b.amount - a.amount))),
    );
  fill(
    byId("penalties"),
    kinds.length ? kinds.sort((a, b) => b.amount - a.amount).map(group) : note("No penalty was charged."),
  );
}

function showRequests() {
  const requestRow = (request) => {
    const tileIds = Object.keys(request.required_visits);
    const unvisited = TILES_BY_ID.get(tileIds.find((id) => RUN.final.needsVisit(request, id)));
    const target = request.completedBy
      ? { row: request.completedBy }
      : { when: request.available_utc, tile: unvisited };
    const title = `${request.reason}: ${tileIds.join(", ")} by ${utcText(request.deadline_utc)}`;
    return [
      html("span", { title }, link(target, request.request_id)),
      badge(...REQUEST_STATUSES[request.status]),
      `${request.satisfied_tile_count}/${request.required_tile_count}`,
      signed(request.reward - request.penalty, 0),
    ];
  };
  const content = table(["Request", "Fate", "#Tiles", "#Points"], RUN.requests.map(requestRow));
  const completed = RUN.requests.filter((request) => request.status === "completed");
  fill(byId("request-count"), RUN.requests.length > 0 && `${completed.length} of ${RUN.requests.length} completed`);
  fill(byId("requests"), RUN.requests.length ? content : note("The scenario has no requests."));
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
  showHeading();
  showTotal();
  showPenalties();
  showRequests();
  showRegions();
}
