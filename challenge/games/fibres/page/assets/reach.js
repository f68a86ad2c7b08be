// When a target could be observed, and what stood in its way when it could not.
"use strict";

const PIECE_SECONDS = 120; // as the engine samples an exposure
const CLOSING_SECTORS = HAPPENINGS.filter((event) => event.sector && event.closes);

for (const slot of SLOTS) slot.closingSectors = [];
for (const event of CLOSING_SECTORS) {
  for (const slot of SLOTS.slice(slotAt(event.start_utc).index, slotAt(event.end_utc).index + 1))
    slot.closingSectors.push(event);
}

const isHighEnough = (target, when) => altitudeDeg(target, when) >= SCENARIO.minimum_altitude_deg;

/** What kept a target's light out at a time, in words; else undefined. */
function obstacleAt(target, when, slot = slotAt(when)) {
  const { quality, closingSectors } = slot;
  if (when < slot.start_utc || when > slot.end_utc) return "daylight";
  if (quality === null) return "the closed dome";
  const sector = closingSectors.find((event) => isDuring(event, when) && isInSector(event.sector, target, when));
  return (
    sector &&
    (sector.type === "terrain_obstruction" ? "terrain" : `a closed sector (${words(sector.kind ?? sector.type)})`)
  );
}

/** For each piece of an exposure, what kept the target's light out. Pieces are cut where a slot or a sector begins. */
function obstaclesIn({ start_utc, end_utc }, target) {
  const slots = SLOTS.slice(slotAt(start_utc).index, slotAt(end_utc).index + 1);
  const edges = slots
    .flatMap((slot) => [slot, ...slot.closingSectors])
    .flatMap((each) => [each.start_utc, each.end_utc]);
  const cuts = [start_utc, ...edges.filter((edge) => start_utc < edge && edge < end_utc).sort(), end_utc];
  const obstacles = [];
  for (let index = 1; index < cuts.length; index++) {
    for (let from = cuts[index - 1]; from < cuts[index]; from += PIECE_SECONDS)
      obstacles.push(obstacleAt(target, (from + Math.min(cuts[index], from + PIECE_SECONDS)) / 2));
  }
  return obstacles;
}

const blockText = (row, target) => HAS_TRUTH && [...new Set(obstaclesIn(row, target))].filter(Boolean).join(" and ");

/** Whether a fibre on the target would have had any light in this exposure. */
const couldHaveScored = (row, target) =>
  isHighEnough(target, row.start_utc) && isHighEnough(target, row.end_utc) && !obstaclesIn(row, target).every(Boolean);

/** The slots in whose middle the target was high enough, with nothing in its way. */
const chancesOf = (target) =>
  SLOTS.filter((slot) => isHighEnough(target, slot.middle_utc) && !obstacleAt(target, slot.middle_utc, slot));

/** The exposures that had the target in their field and in reach, and gave it no fibre. */
const passesOf = (target, assignments) =>
  exposuresOver(target).filter((row) => !assignments.some((each) => each.row === row) && couldHaveScored(row, target));

/** Why a target was never in reach, or null if it was. */
function unreachableText(target) {
  const times = SLOTS.map((slot) => slot.middle_utc).filter((when) => isHighEnough(target, when));
  if (!times.length) return `never above ${SCENARIO.minimum_altitude_deg}° at night`;
  if (times.some((when) => !obstacleAt(target, when))) return null;
  return `always behind ${[...new Set(times.map((when) => obstacleAt(target, when)))].join(" or ")}`;
}

/** What the run did about a required target that it missed. */
function attemptsText(target) {
  const assignments = RUN.assignmentsOf(target);
  if (!assignments.length) return "never assigned";
  const best = assignments.reduce((a, b) => (b.factor > a.factor ? b : a));
  if (best.row.lost && best.factor >= SCENARIO.required.factor) return "its exposure was lost";
  const factor = `factor ${factorText(RUN.best.factor[target.index])}`;
  return best.outcome === "hit" ? factor : `${factor}, ${outcomeText(best)}`;
}

function outcomeText({ outcome, row, target }) {
  const cause = outcome === "blocked" && blockText(row, target);
  return cause ? `blocked by ${cause}` : OUTCOME_MARKS[outcome][2];
}

const BEST_CHANCES = new Map((RUN.best_chances ? records(RUN.best_chances) : []).map((each) => [each.target, each]));

const couldBeHad = (chance) => chance.factor >= SCENARIO.required.factor;

/** In a few words: whether a missed required target could have been had, and why it was not. */
function missedText(target) {
  const [unreachable, chance] = [unreachableText(target), BEST_CHANCES.get(target.index)];
  if (unreachable && !chance?.factor) return unreachable;
  const prospect =
    chance && (couldBeHad(chance) ? "could be had" : `out of reach (at best ${factorText(chance.factor)})`);
  return [attemptsText(target), prospect].filter(Boolean).join("; ");
}

function missedVerdict(target) {
  const chance = BEST_CHANCES.get(target.index);
  const best = chance?.factor > 0 && [
    ` The best exposure found, of ${durationText(chance.end_utc - chance.start_utc)} from `,
    link({ when: chance.start_utc, pick: target }, momentText(chance.start_utc)),
    `, gives a factor of ${factorText(Math.min(1, chance.factor))} if no fault is left unreported.`,
  ];
  const isUntried = HAS_TRUTH && !chance && !unreachableText(target);
  const advice =
    isUntried && ` The command inspect --target ${target.id} finds the best exposure that it could have had.`;
  return [`${capitalised(missedText(target))}.`, best, advice];
}
