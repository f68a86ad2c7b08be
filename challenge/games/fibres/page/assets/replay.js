// Puts the fibre game's replay together. A move draws again only what it changes.
"use strict";

const IS_KNOWN = { truth: HAS_TRUTH, download: !HAS_TRUTH, sky: HAS_SKY };
for (const part of document.querySelectorAll("[data-needs]")) part.hidden = !IS_KNOWN[part.dataset.needs];
document.body.classList.toggle("skyless", !HAS_SKY);
if (!HAS_SKY) byId("subject-card").prepend(document.querySelector(".search"));

showResult();
if (DATA.hindsight) showHindsight(DATA.hindsight);
showTroubles();
showInstrument();
showNotes();
fill(byId("field-legend"), HAS_SKY && fieldLegend());
fill(byId("target-legend"), HAS_SKY && targetLegend());
fill(byId("night-legend"), nightLegend());
fill(byId("sky-legend"), domeLegend());

const differenceMap = OTHER && showVersus();
const showCompletion = HAS_SKY ? startCompletion() : null;

startPlayer((drawn) => {
  const { row, otherRow, when, pick, subject } = cursor;
  const night = nightAt(when);
  const newPick = drawn.pick !== pick && pick;
  const newField = drawn.row && drawn.row !== row && row.kind === "observe" && centreOf(row);
  if (drawn.pick !== pick) differenceMap?.show(pick);
  showCompletion?.(newPick || newField);
  Object.assign(drawn, { pick, row });
  drawn.moveSurvey ??= drawSurvey();
  if (drawn.night !== night) Object.assign(drawn, { night, moveNight: drawNight(night) });
  if (drawn.target !== subject) Object.assign(drawn, { target: subject, moveTarget: showTarget(subject) });
  if (HAS_SKY) drawDome(cursor);
  drawn.moveSurvey(when);
  drawn.moveNight(cursor);
  drawn.moveTarget?.(when);
  showDecision(otherRow ?? row, when, subject);
});
