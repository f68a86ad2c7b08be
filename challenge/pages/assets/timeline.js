// What the player needs of a run in either game: its rows, its steps, and its score over time.
"use strict";

/**
 * A game's run extends this. It gives each row a `kind`, and a `subject` if the row is about a tile or a target.
 * It also sets `total`, `terms` (a map of signed points) and `history` (the score after each change).
 */
class Timeline {
  constructor(data) {
    Object.assign(this, data);
    this.rows = records(data.rows);
    this.decisionCount = this.rows.filter((row) => row.id).length; // a skipped slot has no id
    this.end = { index: this.rows.length, id: "", kind: "end", start_utc: data.end_utc, seconds: 0 };
    this.rows.push(this.end);
    for (const row of this.rows) {
      Object.assign(row, { run: this, night: nightAt(row.start_utc), end_utc: row.start_utc + row.seconds });
      row.reason = data.reasons[row.reason];
    }
    this.rowsByNight = groupBy(this.rows.slice(0, -1), (row) => row.night);
  }

  /** A step is one row, or a stretch of waits that `areAlike`. */
  collapseWaits(areAlike) {
    this.steps = [];
    for (const row of this.rows) {
      const last = this.steps.at(-1)?.rows[0];
      if (!(row.kind === "wait" && last?.kind === "wait" && areAlike(last, row)))
        this.steps.push({ index: this.steps.length, rows: [] });
      row.step = this.steps.at(-1);
      row.step.rows.push(row);
    }
  }

  has(kind) {
    return this.rows.some((row) => row.kind === kind);
  }

  nightRows(night) {
    return this.rowsByNight.get(night) ?? [];
  }

  rowAt(when) {
    return startedBy(this.rows, when);
  }

  progressAt(when) {
    return startedBy(this.history, when);
  }
}

const endTitle = (row) => (row.start_utc < SURVEY_END_UTC ? "End of the run" : "End of the survey");

/** The total, as what the run had earned by its end and what only the end settles. */
function settlementFigures({ history, total }) {
  const running = history.at(-1).score;
  return [
    ["While playing", number(running, 2)],
    ["Settled at the end", html("span", { id: "settled" }, signed(total - running, 2))],
    ["Total", html("span", { id: "final-total" }, number(total, 2))],
  ];
}

/** What became of a fault that was not reported. */
const unreportedBadge = ({ start_utc }) =>
  start_utc >= RUN.end_utc ? badge("after the run ended") : badge("never reported", "bad");
