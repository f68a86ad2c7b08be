// Puts the fibre game's replay together. A move draws again only what it changes.
"use strict";

showResult();
if (DATA.hindsight) showHindsight(DATA.hindsight);
showInstrument();
showNotes();
fill(byId("field-legend"), fieldLegend());
fill(byId("target-legend"), targetLegend());
fill(byId("night-legend"), nightLegend());
fill(byId("sky-legend"), domeLegend());

const differenceMap = OTHER && showVersus();
const showCompletion = startCompletion();

startPlayer((drawn) => {
  const { row, otherRow, when, pick, subject } = cursor;
  const night = nightAt(when);
  const newPick = drawn.pick !== pick && pick;
  const newField = drawn.row && drawn.row !== row && row.kind === "observe" && centreOf(row);
  if (drawn.pick !== pick) differenceMap?.show(pick);
  showCompletion(newPick || newField);
  Object.assign(drawn, { pick, row });
  drawn.moveSurvey ??= drawSurvey();
  if (drawn.night !== night) Object.assign(drawn, { night, moveNight: drawNight(night) });
  if (drawn.target !== subject) Object.assign(drawn, { target: subject, moveTarget: showTarget(subject) });
  drawDome(cursor);
  drawn.moveSurvey(when);
  drawn.moveNight(cursor);
  drawn.moveTarget(when);
  showDecision(otherRow ?? row, when, subject);
});
