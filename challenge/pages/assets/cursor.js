// The moment on show, and the ways to move it. A game gives RUN, OTHER and SUBJECTS: its tiles or its targets.
"use strict";

const cursor = {
  row: null, // this run's row in progress
  when: 0, // inside that row; after the end of a run that was cut short, the sky goes on
  otherRow: null, // the other run's row, if the reader asked for that one
  pick: null, // the tile or target that the reader chose
  onMove() {},

  /** The pick, or else what the run last turned to. */
  get subject() {
    const latest = RUN.rows.findLast((row) => row.index <= this.row.index && row.subject);
    return this.pick ?? (latest ?? RUN.rows.find((row) => row.subject))?.subject ?? SUBJECTS.all[0];
  },
};

/** A place has any of `row` (of either run), `when` and `pick`. What it leaves out stays; a null pick releases. */
function goTo({ row, when = row?.start_utc, pick = cursor.pick }) {
  if (when !== undefined) {
    cursor.when = clamp(Math.floor(when), SLOTS[0].start_utc, SURVEY_END_UTC);
    cursor.row = row?.run === RUN ? row : RUN.rowAt(cursor.when);
    cursor.otherRow = row && row.run !== RUN ? row : null;
  }
  cursor.pick = pick;
  showTooltip(null);
  keepingFocus(cursor.onMove);
  updateAddressSoon();
}

/** A move that Back undoes. */
function jumpTo(place) {
  setPlaying(false);
  addHistoryEntry(() => goTo(place));
}

/** If `redraw` replaces the link that has the focus, its successor gets it, or else its card. */
function keepingFocus(redraw) {
  const focused = document.activeElement;
  const card = focused.closest("section");
  const controls = () => [...card.querySelectorAll("a, button")];
  const index = card && controls().indexOf(focused);
  redraw();
  if (!card || focused.isConnected) return;
  (controls()[index] ?? configure(card, { tabindex: -1 })).focus({ preventScroll: true });
}

/** Where a click on a chart leads: to the start of the row in progress, but not back to the night before. */
function placeAt(when) {
  const row = RUN.rowAt(when);
  return row === RUN.end ? { when } : { row, when: Math.max(row.start_utc, nightAt(when).start_utc) };
}

const goToRow = (row) => row && goTo({ row });
const goToStep = (index) => goToRow(RUN.steps[index]?.rows[0]);
const moveByStep = (direction) => goToStep(cursor.row.step.index + direction);
const moveByRow = (direction) => goToRow(RUN.rows[cursor.row.index + direction]);

function moveByExposure(direction) {
  let row = RUN.rows[cursor.row.index + direction];
  while (row && row.action !== "observe") row = RUN.rows[row.index + direction];
  goToRow(row);
}

function moveByNight(direction) {
  const night = NIGHTS[nightAt(cursor.when).index + direction];
  if (night) goTo({ when: night.start_utc });
}

/** Brings a card into view, and takes the focus there. */
function reveal(card) {
  configure(card, { tabindex: -1 }).focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

/** A link to a place, which reveals the card that tells of it, or the one whose id is its `card`. */
function link(place, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // a new tab or window
    event.preventDefault();
    jumpTo(place);
    reveal(byId(place.card ?? (place.row || place.when ? "decision-card" : "subject-card")));
  };
  return html("a", { href: addressOf(place), onclick }, children);
}

const subjectLink = (pick) => link({ pick }, pick.id);
const rowLink = (row) => link({ row }, momentText(row.start_utc));
const timeLink = (when) => link({ when }, momentText(when));

/** With two runs: what the one that `row` is not from was doing at the time `when`. */
function meanwhile(row, when) {
  if (!OTHER) return null;
  const beside = (row.run === RUN ? OTHER : RUN).rowAt(when);
  return note(row.run === RUN ? "Other run: " : "This run: ", link({ row: beside }, rowSummary(beside)), ".");
}
