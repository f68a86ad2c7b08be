// Playing: the buttons, the slider, the speed and the keys.
"use strict";

const FRAME_MS = 1000 / 60;
const FASTEST_PLAY_SECONDS = 20; // for a whole run, however many steps it has

let playTimer = null;

/** Steps are skipped where drawing each would fall behind the speed. */
function setPlaying(playing) {
  clearInterval(playTimer);
  playTimer = null;
  byId("play").setAttribute("aria-pressed", playing);
  if (!playing) return;
  const stepMs = 1000 / Number(byId("speed").value);
  let shownMs = performance.now();
  const advance = () => {
    const count = Math.max(1, Math.round((performance.now() - shownMs) / stepMs));
    shownMs = performance.now();
    goToStep(Math.min(cursor.row.step.index + count, RUN.steps.length - 1));
    if (cursor.row === RUN.end) setPlaying(false);
  };
  playTimer = setInterval(advance, Math.max(FRAME_MS, stepMs));
}

function togglePlaying() {
  if (!playTimer && cursor.row === RUN.end) goToStep(0);
  setPlaying(!playTimer);
}

function chooseSpeed(index) {
  byId("speed").selectedIndex = index;
  setPlaying(Boolean(playTimer));
}

const MOVES = { step: moveByStep, exposure: moveByExposure, night: moveByNight };
const KEYS = {
  " ": togglePlaying,
  ArrowLeft: (event) => (event.shiftKey ? moveByRow : moveByStep)(-1),
  ArrowRight: (event) => (event.shiftKey ? moveByRow : moveByStep)(1),
  ",": () => moveByExposure(-1),
  ".": () => moveByExposure(1),
  p: () => moveByNight(-1),
  n: () => moveByNight(1),
  Home: () => goToStep(0),
  End: () => goTo({ row: RUN.end }),
  Escape: release,
  "/": () => byId("search").focus(),
  t: toggleTheme,
  "?": () => byId("keys").showModal(),
  ...Object.fromEntries([...byId("speed").options].map((_, index) => [index + 1, () => chooseSpeed(index)])),
};

function onKey(event) {
  const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const isTheirs = event.target.closest(
    event.key === " " ? "#search, main select, dialog, button, summary, label" : "#search, main select, dialog",
  );
  if (!action || isTheirs || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event);
}

function connectPlayer() {
  for (const button of document.querySelectorAll("[data-move]")) {
    button.onclick = () => MOVES[button.dataset.move](Number(button.dataset.by));
  }
  // A click leaves the focus where it was, so that the space bar still plays and pauses.
  for (const button of document.querySelectorAll("header button, #player button, #release"))
    button.onmousedown = (event) => event.preventDefault();
  byId("play").onclick = togglePlaying;
  const fastest = [...byId("speed").options].at(-1);
  fastest.value = Math.max(fastest.value, Math.round(RUN.steps.length / FASTEST_PLAY_SECONDS));
  fastest.text = `${fastest.value} steps/s`;
  byId("speed").onchange = (event) => chooseSpeed(event.target.selectedIndex);
  byId("slider").max = RUN.steps.length - 1;
  byId("slider").oninput = (event) => goToStep(Number(event.target.value));
  byId("show-keys").onclick = KEYS["?"];
  document.onkeydown = onKey;
  // Whatever a link or the Tab key brings into view stays clear of the player.
  new ResizeObserver(() => {
    document.documentElement.style.scrollPaddingBottom = `${byId("player").offsetHeight + 12}px`;
  }).observe(byId("player"));
}

function showPosition({ row, when, pick }) {
  const score = row === RUN.end ? RUN.total : RUN.progressAt(when).score;
  showPick(pick);
  byId("slider").value = row.step.index;
  byId("slider").setAttribute("aria-valuetext", `${momentText(when)}: ${rowTitle(row)}`);
  fill(byId("moment"), html("b", {}, capitalised(momentText(when))), ` · ${dateText(when)} UTC`);
  fill(byId("progress"), `Step ${number(row.step.index + 1)} of ${number(RUN.steps.length)} · ${number(score)} points`);
}

/** Starts the page. `show(drawn)` shows the cursor's place, and notes in `drawn` what it need not draw again. */
function startPlayer(show) {
  let drawn = {};
  cursor.onMove = () => {
    show(drawn);
    showPosition(cursor);
  };
  connectPlayer();
  followAddress();
  connectSearch();
  onWidthChange(() => {
    drawn = {};
    cursor.onMove();
  });
}
