// One decision: what was chosen and why, and what became of each assignment.
"use strict";

const OUTCOME_TONES = { saturated: "good", blocked: "warning", missed: "bad", too_low: "bad" };

function outcomeBadge({ outcome, row, target }) {
  const cause = outcome === "blocked" && blockText(row, target);
  const text = HAS_TRUTH ? words(outcome) : OUTCOME_MARKS[outcome][2];
  return [badge(text, OUTCOME_TONES[outcome]), cause && html("small", { class: "cause" }, ` by ${cause}`)];
}

const outcomeBadges = (assignment) => [outcomeBadge(assignment), assignment.row.lost && [" ", badge("lost", "bad")]];

const pointingText = (altitude, azimuth) => `${number(altitude, 3)}°, ${number(azimuth, 3)}°`;

function exposureDetails(row) {
  const assignments = row.run === RUN ? RUN.assignmentsIn(row) : [];
  const scoring = assignments.filter((each) => each.score > 0 && each.band);
  const matching = scoring.filter((each) => each.band === row.program).length;
  return {
    badges: [badge(row.program, "accent"), row.lost && badge("lost later", "bad")],
    figures: [
      ["Duration", `${number(row.seconds)} s`],
      ["Added", html("span", { id: "added" }, signed(row.gain, 2))],
      row.reward > 0 && ["Request's reward", signed(row.reward, 0)],
      ["Hits", `${row.hits} of ${row.assigned}`],
      HAS_SKY && ["Fibres used", `${row.assigned} of ${GRID.side ** 2}`],
      scoring.length > 0 && ["Right program", `${matching} of ${scoring.length}`],
      ["Commanded altitude, azimuth", pointingText(row.commanded_alt_deg, row.commanded_az_deg)],
      SCENARIO.offset_deg.some(Boolean) && ["True, with the offset", pointingText(row.alt_deg, row.az_deg)],
    ],
  };
}

function waitDetails({ step: { rows } }) {
  const [from, until] = [rows[0].start_utc, rows.at(-1).end_utc];
  return {
    figures: [
      ["Whole wait", durationText(until - from)],
      [HAS_TRUTH ? "Of that, with the dome open" : "Of that, at night", durationText(openSeconds(from, until))],
      ["Until", momentText(until)],
    ],
  };
}

const reportDetails = (row) => ({
  badges: row.correct ? badge("correct", "good") : badge("wrong", "bad"),
  figures: [["Points", signed(row.gain, 0)]],
});

const endDetails = ({ run }) => ({ figures: settlementFigures(run) });

function assignmentTable(spots) {
  const cells = (each) => [
    each.fibre,
    subjectLink(each.target),
    outcomeBadge(each),
    factorText(each.before),
    factorText(each.factor),
    number(each.score, 3),
  ];
  const assigned = spots.filter((spot) => spot.row).sort((a, b) => a.fibre - b.fibre);
  const passed = spots.filter((spot) => !spot.row && !spot.isOutside);
  const wanting = passed.filter((spot) => spot.outcome === "passed").length;
  return [
    assigned.length > 0 && longTable(["#Fibre", "Target", "", "#Had", "#Factor", "#Score"], assigned.map(cells)),
    HAS_SKY &&
      note(`${counted(passed.length, "target")} in the field had no fibre, ${number(wanting)} of them incomplete.`),
  ];
}

/** Shows a row of either run. Under any other row of this run stands the last exposure before it. */
function showDecision(row, when, subject) {
  const details = { observe: exposureDetails, wait: waitDetails, report: reportDetails, end: endDetails }[row.kind](
    row,
  );
  const exposure = row.run === RUN && RUN.latestExposure(row);
  const reason = row.reason ? html("blockquote", { id: "reason" }, row.reason) : note("The agent gave no reason.");
  fill(
    byId("decision-title"),
    rowTitle(row),
    row.run === OTHER && badge("other run", "other"),
    details.badges,
    html("small", {}, joined([row.id && `decision ${row.id}`, momentText(row.start_utc)], " · ")),
  );
  fill(
    byId("decision"),
    HAS_TRUTH && row.run === RUN && row !== RUN.end && reason,
    figures(details.figures),
    meanwhile(row, when),
    exposure &&
      exposure !== row &&
      html("h3", {}, "The last exposure", html("small", {}, rowLink(exposure), ` · ${rowSummary(exposure)}`)),
  );
  byId("exposure").hidden = byId("field-legend").hidden = !exposure;
  if (!exposure) return;
  const spots = spotsOf(exposure);
  fill(byId("assignments"), assignmentTable(spots));
  if (HAS_SKY) drawField(exposure, spots, subject);
}
