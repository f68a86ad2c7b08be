// One tile: when it was taken and at what quality, beside all that it offered.
"use strict";

const scoreOf = (row) => (row.exposure ? row.exposure.base_science + row.exposure.program_bonus : 0);

/** The exposure that holds the tile's score at the end. */
function keptExposure(run, tile) {
  const completed = run.tileRows(tile).filter((row) => row.outcome === "completed");
  return completed.findLast((row) => row.gain) ?? completed[0];
}

/** Draws the tile's offers; returns the function that moves the chart's cursor. */
function drawOffers(tile, offers, best) {
  const host = byId("offers");
  const [top, bottom] = [8, 100];
  const scoring = (run) => (run?.tileRows(tile) ?? []).filter(scoreOf);
  const x = linearScale(0, NIGHTS.length, AXIS_WIDTH, widthOf(host) - RIGHT_MARGIN);
  const y = linearScale(
    0,
    1.08 * highest([best?.points ?? 1, ...[...scoring(RUN), ...scoring(OTHER)].map(scoreOf)]),
    bottom,
    top,
  );
  const xOf = (when) => x(nightsElapsed(when));
  const byNight = x(1) - x(0) < 8; // too narrow to show a night's slots, so its best stands for it
  const columns = [...groupBy(offers, ({ slot }) => (byNight ? slot.night : slot))].map(([span, group]) => ({
    left: xOf(span.start_utc),
    right: xOf(span.end_utc - 1),
    offer: bestOf(group),
  }));
  const columnPath = ({ left, right, offer }) =>
    boxPath(left, y(offer.points), Math.max(1, right - left + 0.3), bottom - y(offer.points));
  const dots = (run, radius) => scoring(run).map((row) => circlePath(xOf(row.start_utc), y(scoreOf(row)), radius));

  function probe(at) {
    const offer = bestOf(
      columns.filter(({ left, right }) => left - 1 <= at && at <= right + 1).map((column) => column.offer),
    );
    if (!offer) return null;
    const worth = `${number(offer.points, 1)} points at quality ${number(offer.quality, 2)}`;
    return {
      lines: [capitalised(momentText(offer.start_utc)), worth],
      go: () => jumpTo({ when: offer.start_utc, pick: tile }),
    };
  }

  const marks = [
    verticalAxis(x, y, "Score (points)", roundTicks(0, y.to, 4)),
    shape("offer", columns.map(columnPath)),
    shape("mark other edged", dots(OTHER, 4.5)),
    shape("mark ours edged", dots(RUN, 4.5)),
    best && shape("selected", circlePath(xOf(best.start_utc), y(best.points), 7)),
    nightAxis(x, bottom),
  ];
  drawChart(host, bottom + 38, `What ${tile.id} offered in each slot`, marks, probe);
  return (when) => placeCursor(host.querySelector(".cursor"), xOf(when) - 1, top, 2, bottom - top);
}

function tileTable(tile, best) {
  const kept = keptExposure(RUN, tile);
  const share = (points) => (best?.points && points ? percentOf(points, best.points) : "");
  const line = (name, when, quality, points) => [
    name,
    when,
    quality === undefined ? "" : number(quality, 2),
    number(points, 1),
    share(points),
  ];
  const nameOf = (row) =>
    row.kind === "failed" ? badge(words(row.outcome), "bad") : row.kind === "repeat" ? "Revisit" : "Taken";
  const at = (place, when) => link({ ...place, when, pick: tile }, momentText(when));
  const ownLine = (row) => ({
    cells: line(
      [nameOf(row), row.reward > 0 && [" ", badge(`${signed(row.reward, 0)} request`, "good")]],
      rowLink(row),
      row.exposure?.quality,
      scoreOf(row),
    ),
    class: row === kept ? "chosen" : null,
  });
  const theirs = OTHER && keptExposure(OTHER, tile);
  const rows = [
    best && line("Best offer", at({}, best.start_utc), best.quality, best.points),
    theirs && line("Other run", at({ row: theirs }, theirs.start_utc), theirs.exposure.quality, scoreOf(theirs)),
    ...RUN.tileRows(tile)
      .filter((row) => row.action === "observe")
      .sort((a, b) => (b === kept) - (a === kept))
      .map(ownLine),
  ].filter(Boolean);
  return rows.length > 0 && longTable(["", "When", "#Quality", "#Score", "#Of best"], rows);
}

/** Shows a tile; returns the function that moves its chart's cursor. */
function showTile(tile) {
  const taken = [RUN, OTHER].flatMap((run) => run?.tileRows(tile) ?? []).filter((row) => row.outcome === "completed");
  const offers = offersOf(
    tile,
    taken.map((row) => row.start_utc),
  );
  const best = bestOf(offers);
  const fate = RUN.final.scores.has(tile)
    ? badge("completed", "good")
    : badge("never completed", tile.required ? "bad" : "");
  const requestIds = SCENARIO.requests
    .filter((request) => request.required_visits[tile.id] > 0)
    .map((request) => request.request_id);
  const nightCount = new Set(offers.map((offer) => offer.slot.night)).size;
  const facts = [
    `${tile.required ? "REQUIRED" : "FLEXIBLE"} in ${tile.region}`,
    `value ${number(tile.value, 1)}`,
    durationText(tile.seconds),
    best ? `completable on ${counted(nightCount, "night")}` : "never completable",
    requestIds.length > 0 && `wanted by ${requestIds.join(", ")}`,
  ];
  fill(
    byId("tile-title"),
    `Tile ${tile.id}`,
    fate,
    tile.tags.map((tag) => badge(tag, "warning")),
  );
  fill(byId("tile-facts"), joined(facts, " · "));
  fill(byId("tile-rows"), tileTable(tile, best));
  const entries = [
    ["box", "offer", "offer"],
    ["ring", "selected", "best offer"],
    ["dot", "mark ours", "taken"],
    OTHER && ["dot", "mark other", "other run"],
  ];
  fill(byId("tile-legend"), legend(entries));
  return drawOffers(tile, offers, best);
}
