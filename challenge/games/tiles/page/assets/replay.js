// Puts the tile game's replay together. A move draws again only what it changes.
"use strict";

showResult();
if (DATA.hindsight) showHindsight(DATA.hindsight);
if (OTHER) showVersus();
if (RULES.finals) showFinals();
fill(byId("sky-legend"), domeLegend());

startPlayer((drawn) => {
  const { row, otherRow, when, subject } = cursor;
  const night = nightAt(when);
  drawn.moveSurvey ??= drawSurvey();
  if (drawn.night !== night) Object.assign(drawn, { night, moveNight: drawNight(night) });
  if (drawn.tile !== subject) Object.assign(drawn, { tile: subject, moveTile: showTile(subject) });
  drawDome(cursor, RUN.standingBefore(row));
  drawn.moveSurvey(when);
  drawn.moveNight(cursor);
  drawn.moveTile(when);
  showDecision(otherRow ?? row, when);
});
