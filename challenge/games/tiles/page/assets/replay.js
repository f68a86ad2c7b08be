// Puts the replay together. A move draws again only what it changes.
"use strict";

let drawn = {}; // the night, tile and row on show, and each chart's function to move its cursor

function showMoment() {
  const [night, standing] = [nightAt(cursor.when), RUN.standingBefore(cursor.row)];
  drawn.moveSurvey ??= drawSurvey();
  if (drawn.night !== night) Object.assign(drawn, { night, moveNight: drawNight(night) });
  if (drawn.tile !== cursor.tile) Object.assign(drawn, { tile: cursor.tile, moveTile: showTile(cursor.tile) });
  drawDome(cursor, standing);
  drawn.moveSurvey(cursor.when);
  drawn.moveNight(cursor);
  drawn.moveTile(cursor.when);
  if (drawn.row !== cursor.row) showDecision(cursor.row, standing);
  drawn.row = cursor.row;
  showPosition(cursor);
}

showResult();
if (OTHER) showVersus();
if (RULES.finals) showFinals();
fill(byId("sky-legend"), domeLegend());
connectPlayer();
connectTileSearch();

cursor.onMove = showMoment;
window.onhashchange = followAddress;
followAddress();
onWidthChange(() => {
  drawn = {};
  showMoment();
});
