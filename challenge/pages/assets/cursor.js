// The moment on show, the ways to move it, and the address that remembers it.
"use strict";

const ADDRESS_DELAY_MS = 150; // browsers limit how often a page may change its address

// `when` is the row's start, except after the end of a run that was cut short: the sky goes on.
const cursor = { row: RUN.rows[0], when: RUN.rows[0].start_utc, tile: RUN.completed[0]?.tile ?? TILES[0], onMove() {} };

function goTo({ row, when, tile }) {
  if (row || when !== undefined) {
    cursor.row = row ?? startedBy(RUN.rows, when);
    const isPastEnd = !row && cursor.row === RUN.end;
    cursor.when = isPastEnd ? Math.max(RUN.end_utc, slotAt(when).start_utc) : cursor.row.start_utc;
  }
  cursor.tile = tile ?? cursor.row.tile ?? cursor.tile;
  cursor.onMove();
  clearTimeout(cursor.addressTimer);
  cursor.addressTimer = setTimeout(() => history.replaceState(null, "", addressOf(cursor)), ADDRESS_DELAY_MS);
}

const goToStep = (index) => goTo({ row: RUN.steps[clamp(index, 0, RUN.steps.length - 1)].rows[0] });
const moveByStep = (direction) => goToStep(cursor.row.step.index + direction);
const moveByRow = (direction) => goTo({ row: RUN.rows[cursor.row.index + direction] ?? cursor.row });

function moveByExposure(direction) {
  let row = RUN.rows[cursor.row.index + direction];
  while (row && row.action !== "observe") row = RUN.rows[row.index + direction];
  if (row) goTo({ row });
}

function moveByNight(direction) {
  const night = NIGHTS[nightAt(cursor.when).index + direction];
  if (night) goTo({ when: night.start_utc });
}

function addressOf({ row, when = row?.start_utc, tile }) {
  const fields = [
    ["at", when && timestamp(when)],
    ["decision", row?.id],
    ["tile", tile?.id],
  ].filter(([, value]) => value);
  return `#${new URLSearchParams(fields)}`.replaceAll("%3A", ":");
}

/** Goes where the address says; whatever in it means nothing here is ignored. */
function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const row = RUN.rows.find((each) => each.id && each.id === fields.get("decision"));
  const when = Date.parse(fields.get("at")) / 1000;
  const tile = TILES_BY_ID.get(fields.get("tile"));
  if (row || when || tile) goTo({ row, when: when || undefined, tile });
  else cursor.onMove();
}

function reveal(cardId) {
  byId(cardId).scrollIntoView({ block: "nearest" });
}

/** A link to a row, a time or a tile, which brings the card that tells of it into view. */
function link(target, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // a new tab or window
    event.preventDefault();
    goTo(target);
    reveal(target.row || target.when ? "decision-card" : "tile-card");
  };
  return html("a", { href: addressOf(target), onclick }, children);
}

const tileLink = (tile) => link({ tile }, tile.id);
const rowLink = (row) => link({ row }, momentText(row.start_utc));
