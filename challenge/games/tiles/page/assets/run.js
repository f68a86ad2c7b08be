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

/** One of wait, exposure, repeat, failed, report and end. */
function kindOf(row) {
  if (row.outcome === "wait" || row.outcome === "end") return row.outcome;
  if (row.action.startsWith("report_")) return "report";
  return row.outcome !== "completed" ? "failed" : row.repeat ? "repeat" : "exposure";
}

class Run {
  constructor(data) {
    Object.assign(this, data);
    this.rows = records(data.rows);
    this.decisionCount = this.rows.filter((row) => row.id).length; // a skipped slot has no id
    this.end = {
      index: this.rows.length,
      id: "",
      start_utc: data.end_utc,
      seconds: 0,
      outcome: "end",
      wait_penalty: 0,
    };
    this.rows.push(this.end);
    for (const row of this.rows) {
      row.kind = kindOf(row);
      row.tile = TILES_BY_ID.get(row.tile_id);
      row.night = nightAt(row.start_utc);
      row.reason = data.reasons[row.reason];
      row.gain ??= 0;
      row.cost = (row.penalty ?? 0) + row.wait_penalty;
    }
    this.completed = this.rows.filter((row) => row.outcome === "completed");
    this.rowsByNight = groupBy(this.rows.slice(0, -1), (row) => row.night);
    this.rowsByTile = groupBy(this.rows, (row) => row.tile);
    this.penalties = records(data.penalties);
    this.steps = this.#collapseWaits();
    this.final = this.standingBefore(this.end);
    this.requests = this.#requestFates();
    this.history = this.#history();
  }

  /** The score as signed terms that add up to the total. */
  get terms() {
    const { total, coverage_evenness, penalties, ...rewards } = this.score;
    return new Map([...Object.entries(rewards), ...Object.entries(penalties).map(([kind, amount]) => [kind, -amount])]);
  }

  standingBefore(row) {
    const standing = new Standing();
    for (const each of this.completed) if (each.index < row.index) standing.add(each);
    return standing;
  }

  has(kind) {
    return this.rows.some((row) => row.kind === kind);
  }

  nightRows(night) {
    return this.rowsByNight.get(night) ?? [];
  }

  tileRows(tile) {
    return this.rowsByTile.get(tile) ?? [];
  }

  /** A step is one row, or a night's run of waits that are alike in being charged or free. */
  #collapseWaits() {
    const steps = [];
    for (const row of this.rows) {
      const last = steps.at(-1)?.rows[0];
      const continues =
        row.kind === "wait" && last?.kind === "wait" && last.night === row.night && !last.cost === !row.cost;
      if (!continues) steps.push({ index: steps.length, rows: [] });
      row.step = steps.at(-1);
      row.step.rows.push(row);
    }
    return steps;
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
    const endOf = (row) => row.start_utc + row.seconds;
    const changes = [
      ...this.rows
        .filter((row) => row.gain || row.cost || row.kind === "exposure")
        .map((row) => [endOf(row), row.gain - row.cost, row.kind === "exposure"]),
      ...this.requests
        .filter((each) => each.reward)
        .map((each) => [endOf(each.completedBy ?? this.end), each.reward, false]),
      ...this.requests.filter((each) => each.penalty).map((each) => [each.deadline_utc, -each.penalty, false]),
    ];
    const history = [{ start_utc: SLOTS[0].start_utc, score: 0, tiles: 0 }];
    for (const [when, points, isNewTile] of changes.sort((a, b) => a[0] - b[0])) {
      history.push({ start_utc: when, score: history.at(-1).score + points, tiles: history.at(-1).tiles + isNewTile });
    }
    return history;
  }

  progressAt(when) {
    return startedBy(this.history, when);
  }
}

const RUN = new Run(DATA.run);
const OTHER = DATA.other && new Run(DATA.other);

function rowTitle(row) {
  if (row.kind === "end") return row.start_utc < SLOTS.at(-1).end_utc ? "End of the run" : "End of the survey";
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
  return `${rowTitle(row)}: ${row.kind === "failed" ? words(row.outcome) : signed(row.gain)}`;
}
