// One decision: what was chosen and why, what came of it, and what else there was.
"use strict";

const SHOWN_ALTERNATIVES = 5;

function reasonQuote(row) {
  if (!row.id) return note("The trace has no row for this slot: its next row names a later one.");
  return row.reason ? html("blockquote", { id: "reason" }, row.reason) : note("The agent gave no reason.");
}

function waitRemark(row) {
  if (row.cost) return "An exposure could have scored.";
  if (!slotAt(row.start_utc).weather) return "The dome was closed.";
  if (!RULES.avoidable_wait_per_second) return "This scenario charges nothing for waiting.";
  return `No pending tile could be completed${RULES.finals ? ", and no repeat would have improved one" : ""}.`;
}

function waitDetails(row) {
  const { rows } = row.step;
  const cost = sum(rows, (each) => each.cost);
  return {
    badges: cost ? badge("avoidable", "warning") : badge(RULES.avoidable_wait_per_second ? "unavoidable" : "free"),
    figures: [
      ["Slot", `${row.index - rows[0].index + 1} of ${rows.length}`],
      ["Whole wait", durationText(sum(rows, (each) => each.seconds))],
      ["Its cost", signed(-cost, 2)],
      ["This slot's cost", signed(-row.cost, 2)],
    ],
    remark: waitRemark(row),
  };
}

function exposureRemark(row) {
  if (row.kind === "failed")
    return `${capitalised(SCENARIO.causes[row.outcome] ?? "the sky closed during the exposure")}.`;
  const { bands } = row.exposure;
  if (row.kind === "repeat")
    return RULES.finals
      ? "A repeat adds only what it gains on the tile's best score."
      : "A visit for a request: only a tile's first exposure scores.";
  if (bands.length === 1 && bands[0] === row.program) return null;
  return `The sky was ${bands.join(", then ")}, so ${bands.includes(row.program) ? "only part of the exposure" : "none of it"} earned the ${row.program} bonus.`;
}

function exposureDetails(row) {
  const scores = row.tile && (RULES.finals || !row.repeat);
  const guess = scores && estimate(row.tile, row.start_utc, row.program);
  const { base_science = 0, program_bonus = 0, quality } = row.exposure ?? {};
  return {
    badges: [
      badge(words(row.outcome), row.kind === "failed" ? "bad" : "good"),
      [row.program, row.request_id].map((text) => text && badge(text)),
    ],
    figures: [
      guess && ["Estimated", number(guess.points, 1)],
      ["Realised", html("span", { id: "realised" }, number(base_science + program_bonus, 1))],
      row.kind === "repeat" && RULES.finals
        ? ["Added", signed(row.gain)]
        : program_bonus > 0 && ["Of that, bonus", number(program_bonus, 1)],
      row.reward > 0 && ["Request's reward", signed(row.reward)],
      row.exposure && ["Quality", number(quality, 2)],
      row.cost > 0 && ["Penalty", signed(-row.cost)],
      ["Time", durationText(row.seconds)],
    ],
    remark: exposureRemark(row),
  };
}

function reportDetails(row) {
  const [result, tone] = reportVerdict(row);
  const settled =
    row.outcome === "report_recorded"
      ? tone === "good"
        ? RULES.finals.reward_correct
        : -RULES.finals.penalty_wrong
      : 0;
  const remarks = {
    report_recorded: "A tag's report is settled at the end of the run.",
    report_correct: `The repair takes ${durationText(RULES.finals.repair_seconds)}.`,
    report_neutral: "The fault had been reported already.",
    report_misreport: "No fault was active.",
  };
  return {
    badges: badge(result, tone),
    figures: [["Points", signed(settled - row.cost)]],
    remark: remarks[row.outcome],
  };
}

/** How the decision differs from the candidate that it comes nearest to. */
function choiceRemark(row, chosen) {
  if (!chosen) return row.tile && note(`${row.tile.id} was not among the candidates.`);
  if (!chosen.request_id || chosen.request_id === row.request_id) return null;
  return note(`The decision left out the request ${chosen.request_id}, so this visit does not count towards it.`);
}

function alternatives(row) {
  const standing = row.run.standingBefore(row);
  const when = row.start_utc;
  const ranked = rankedCandidates(standing, when).map((candidate, index) => ({ ...candidate, rank: index + 1 }));
  if (!ranked.length) return note("The agent had no candidate then.");
  const ofItsTile = ranked.filter((each) => each.tile === row.tile);
  const chosen = ofItsTile.find((each) => each.request_id === row.request_id) ?? ofItsTile[0];
  const isChosen = (each) => each === chosen;
  const candidateRow = (each) => {
    const offer = trueOffer(each.tile, slotAt(when), when);
    const remarks = [
      isChosen(each) && badge("chosen", "accent"),
      each.request_id && badge(each.request_id),
      standing.scores.has(each.tile) && badge("revisit"),
    ];
    const realised = offer ? number(addedBy(offer.points, standing.scores.get(each.tile)), 1) : "fails";
    const cells = [
      each.rank,
      [subjectLink(each.tile), " ", joined(remarks, " ")],
      number(each.quality, 2),
      number(each.science, 1),
      realised,
    ];
    return {
      cells: [...cells, each.stake ? number(each.stake) : "", number(60 * each.rate, 1)],
      class: isChosen(each) ? "chosen" : null,
    };
  };
  const shown = ranked.filter((each) => each.rank <= SHOWN_ALTERNATIVES || isChosen(each));
  return [
    html(
      "h3",
      {},
      "Best alternatives",
      html("small", {}, `of ${counted(ranked.length, "candidate")}, as the stock preview ranks them`),
    ),
    table(["#Rank", "Tile", "#Quality", "#Estimate", "#True", "#At stake", "#Per min"], shown.map(candidateRow)),
    choiceRemark(row, chosen),
    note("Points added under the best program. At stake: a penalty avoided, or a request's share."),
  ];
}

function endDetails(run) {
  return [
    figures(settlementFigures(run)),
    note(
      `The end settles the REQUIRED tiles, the regions' quotas${RULES.finals ? ", the tag reports" : ""} and the coverage bonus.`,
    ),
  ];
}

/** Shows a row of either run, and what the other one was doing at the time `when`. */
function showDecision(row, when) {
  const subtitle = html("small", {}, joined([row.id, momentText(row.start_utc)], " · "));
  const owner = row.run === OTHER && badge("other run", "other");
  if (row.kind === "end") {
    fill(byId("decision-title"), rowTitle(row), owner, subtitle);
    fill(byId("decision"), endDetails(row.run), meanwhile(row, when));
    return;
  }
  const details = ({ wait: waitDetails, report: reportDetails }[row.kind] ?? exposureDetails)(row);
  fill(byId("decision-title"), rowTitle(row), owner, details.badges, subtitle);
  fill(
    byId("decision"),
    reasonQuote(row),
    figures(details.figures),
    details.remark && note(details.remark),
    meanwhile(row, when),
    row.kind !== "report" && row.start_utc < SURVEY_END_UTC && alternatives(row),
  );
}
