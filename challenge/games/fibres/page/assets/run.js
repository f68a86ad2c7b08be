// A run as records: its rows, and what the engine made of each assignment. Nothing here works out a score.
"use strict";

class Run extends Timeline {
  #columns;

  constructor(data) {
    super(data);
    for (const row of this.rows) {
      row.kind ??= row.action;
      row.gain ??= 0;
      row.reward = 0;
    }
    this.exposures = this.rows.filter((row) => row.kind === "observe");
    const [up, across] = SCENARIO.offset_deg;
    for (const row of this.exposures)
      Object.assign(row, { alt_deg: row.commanded_alt_deg + up, az_deg: (row.commanded_az_deg + across + 360) % 360 });
    this.collapseWaits((first, row) => first.reason === row.reason);
    this.openingRow = this.end; // where the map is full
    this.terms = new Map(Object.entries(data.terms));
    this.losses = new Map(Object.entries(data.losses));
    this.best = unpackedColumns(data.best);
    this.missed = data.required_missing.map((index) => TARGETS[index]);
    for (const request of this.requests) (this.rows[request.row_index] ?? this.end).reward += request.reward;
    this.history = this.#history();
    if (data.assignments) this.#readAssignments(unpackedColumns(data.assignments)); // the other run comes without
  }

  #history() {
    const changes = this.rows.map((row) => [row.end_utc, row.gain + row.reward]).filter(([, points]) => points);
    if (this.data_loss) changes.push([this.data_loss.when_utc, -this.data_loss.points]);
    const history = [{ start_utc: SLOTS[0].start_utc, score: 0 }];
    for (const [start_utc, points] of changes.sort((a, b) => a[0] - b[0]))
      history.push({ start_utc, score: history.at(-1).score + points });
    return history;
  }

  /** The assignments stay in their columns, in the order of the exposures. */
  #readAssignments(columns) {
    this.#columns = columns;
    let next = 0;
    for (const row of this.exposures) {
      row.first_assignment = next;
      const scores = columns.score.subarray(next, (next += row.assigned));
      if (row.assigned) row.subject = TARGETS[columns.target[row.first_assignment + scores.indexOf(highest(scores))]];
    }
  }

  #assignment(row, index) {
    const { target, fibre, outcome, band, factor, score } = this.#columns;
    return {
      row,
      target: TARGETS[target[index]],
      fibre: fibre[index],
      outcome: this.outcomes[outcome[index]],
      band: SCENARIO.programs[band[index]],
      factor: factor[index],
      score: score[index],
    };
  }

  assignmentsIn(row) {
    return Array.from({ length: row.assigned }, (_, offset) => this.#assignment(row, row.first_assignment + offset));
  }

  assignmentsOf(target) {
    const found = [];
    for (let index = -1; (index = this.#columns.target.indexOf(target.index, index + 1)) >= 0;)
      found.push(
        this.#assignment(
          this.exposures.findLast((row) => row.first_assignment <= index),
          index,
        ),
      );
    return found;
  }

  /** By target's index, the highest factor that the run held at the time `when`. */
  factorsAt(when) {
    const { target, factor } = this.#columns;
    const factors = new Float64Array(TARGETS.length);
    for (const { end_utc, lost, first_assignment, assigned } of this.exposures) {
      if (end_utc > when) break;
      if (lost && this.data_loss.when_utc <= when) continue;
      for (let index = first_assignment; index < first_assignment + assigned; index++)
        factors[target[index]] = Math.max(factors[target[index]], factor[index]);
    }
    return factors;
  }

  /** The exposure at a row, or the last one before it. */
  latestExposure(row) {
    return this.exposures.findLast((each) => each.index <= row.index);
  }
}

const RUN = new Run(DATA.run);
const OTHER = DATA.other && new Run(DATA.other);

function rowTitle(row) {
  if (row.kind === "end") return endTitle(row);
  return { observe: "Exposure", wait: "Wait", report: "Fault report" }[row.kind];
}

function rowSummary(row) {
  if (row.kind === "report") return `${row.correct ? "Correct" : "Wrong"} fault report: ${signed(row.gain, 0)}`;
  if (row.kind !== "observe") return rowTitle(row);
  return `${durationText(row.seconds)}, ${row.program}, ${counted(row.hits, "hit")}: ${signed(row.gain + row.reward, 2)}`;
}
