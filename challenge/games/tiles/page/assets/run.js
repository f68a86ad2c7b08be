// A run as records: its rows, its steps, and how it stood before each row.
"use strict";

/** The tiles' scores and the requests' visits, after some of a run's completed exposures. */
class Standing {
  scores = new Map(); // by tile
  flexible = new Map(); // completed FLEXIBLE tiles, by region
  #visits = new Map();

  add({ tile, gain, request_id }) {
    if (!this.scores.has(tile) && !tile.required)
      this.flexible.set(tile.region, (this.flexible.get(tile.region) ?? 0) + 1);
    this.scores.set(tile, (this.scores.get(tile) ?? 0) + gain);
    if (request_id) this.#visits.set(`${request_id} ${tile.id}`, this.#visitCount(request_id, tile.id) + 1);
  }

  needsVisit(request, tileId) {
    return (
      request.required_visits[tileId] > 0 &&
      this.#visitCount(request.request_id, tileId) < request.required_visits[tileId]
    );
  }

  tilesLeft(request) {
    return (
      request.required_tile_count -
      Object.keys(request.required_visits).filter((id) => !this.needsVisit(request, id)).length
    );
  }

  #visitCount(requestId, tileId) {
    return this.#visits.get(`${requestId} ${tileId}`) ?? 0;
  }
}

/** One of wait, exposure, repeat, failed and report. */
function kindOf(row) {
  if (row.outcome === "wait") return row.outcome;
  if (row.action.startsWith("report_")) return "report";
  return row.outcome !== "completed" ? "failed" : row.repeat ? "repeat" : "exposure";
}

class Run extends Timeline {
  constructor(data) {
    super(data);
    for (const row of this.rows) {
      row.kind ??= kindOf(row);
      row.subject = row.tile = TILES_BY_ID.get(row.tile_id);
      row.gain ??= 0;
      row.reward = 0;
      row.cost = (row.penalty ?? 0) + (row.wait_penalty ?? 0);
    }
    this.collapseWaits((first, row) => first.night === row.night && !first.cost === !row.cost);
    this.openingRow = this.rows[0];
    this.completed = this.rows.filter((row) => row.outcome === "completed");
    this.rowsByTile = groupBy(this.rows, (row) => row.tile);
    this.penalties = records(data.penalties);
    this.final = this.standingBefore(this.end);
    this.requests = this.#requestFates();
    for (const request of this.requests) (request.completedBy ?? this.end).reward += request.reward;
    this.history = this.#history();
    const { total, coverage_evenness, penalties, ...rewards } = this.score;
    this.total = total;
    this.terms = new Map([
      ...Object.entries(rewards),
      ...Object.entries(penalties).map(([kind, cost]) => [kind, -cost]),
    ]);
  }

  standingBefore(row) {
    const standing = new Standing();
    for (const each of this.completed) if (each.index < row.index) standing.add(each);
    return standing;
  }

  tileRows(tile) {
    return this.rowsByTile.get(tile) ?? [];
  }

  /** Every request with its settlement, and with the row that completed it. */
  #requestFates() {
    const settled = new Map(this.requests.map((request) => [request.request_id, request]));
    const visits = groupBy(this.completed, (row) => row.request_id);
    return SCENARIO.requests.map((request) => {
      const standing = new Standing();
      const completedBy = visits.get(request.request_id)?.find((row) => {
        standing.add(row);
        return standing.tilesLeft(request) <= 0;
      });
      const unissued = { status: "not_issued", satisfied_tile_count: 0, reward: 0, penalty: 0 };
      return { ...request, ...(settled.get(request.request_id) ?? unissued), completedBy };
    });
  }

  /** The score and the completed tiles after each change, without the terms that only the end settles. */
  #history() {
    const changes = [
      ...this.rows
        .filter((row) => row.gain || row.reward || row.cost || row.kind === "exposure")
        .map((row) => [row.end_utc, row.gain + row.reward - row.cost, row.kind === "exposure"]),
      ...this.requests.filter((each) => each.penalty).map((each) => [each.deadline_utc, -each.penalty, false]),
    ];
    const history = [{ start_utc: SLOTS[0].start_utc, score: 0, tiles: 0 }];
    for (const [when, points, isNewTile] of changes.sort((a, b) => a[0] - b[0])) {
      history.push({ start_utc: when, score: history.at(-1).score + points, tiles: history.at(-1).tiles + isNewTile });
    }
    return history;
  }
}

const RUN = new Run(DATA.run);
const OTHER = DATA.other && new Run(DATA.other);

function rowTitle(row) {
  if (row.kind === "end") return endTitle(row);
  if (row.kind === "report")
    return `Report ${words(row.action.replace("report_", ""))}${row.tile_id && ` on ${row.tile_id}`}`;
  if (row.kind === "wait" || row.action === "wait") return "Wait";
  return `${row.kind === "repeat" ? "Revisit" : "Observe"} ${row.tile_id || "no tile"}`;
}

/** A report's result and its tone, with the truth that the agent learns only from the final score. */
function reportVerdict(row) {
  const result = row.outcome.replace("report_", "");
  if (result === "recorded")
    return row.tile.tags.includes(row.action.replace("report_", "")) ? ["correct", "good"] : ["wrong", "bad"];
  return [words(result), { correct: "good", misreport: "bad" }[result] ?? ""];
}

function rowSummary(row) {
  if (row.kind === "wait") return row.cost ? "Avoidable wait" : "Free wait";
  if (row.kind === "end" || row.kind === "report") return rowTitle(row);
  return `${rowTitle(row)}: ${row.kind === "failed" ? words(row.outcome) : signed(row.gain + row.reward)}`;
}
