// The address holds the cursor's place, for bookmarks, Back and a reload.
"use strict";

const ADDRESS_INTERVAL_MS = 400; // Safari allows 100 changes in 30 s
const PLACE_KEY = `agent-observer-place ${location.pathname}`;

const ADDRESS_VIEWS = new Map(); // by field: a part of the page whose `view`, a text, the address also holds

let addressTimer = null;

function addressOf({ row, when = row?.start_utc, pick }) {
  const fields = [
    ["at", when && timestamp(when)],
    [row?.run === RUN ? "decision" : "other", row?.id],
    [SUBJECTS.noun, pick?.id],
    ...[...ADDRESS_VIEWS].map(([field, part]) => [field, part.view]),
  ].filter(([, value]) => value);
  return `#${new URLSearchParams(fields)}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}

const cursorAddress = () => addressOf({ ...cursor, row: cursor.otherRow ?? cursor.row });

/** Whatever means nothing here is ignored. A time outranks a decision's id, which a new run gives to another moment. */
function placeOf(address) {
  const fields = new URLSearchParams(address.slice(1));
  const when = Date.parse(fields.get("at")) / 1000 || undefined;
  const named = (run, field) =>
    run?.rows.find(
      (row) => row.id && row.id === fields.get(field) && (!when || (row.start_utc <= when && when <= row.end_utc)),
    );
  const row = named(OTHER, "other") ?? named(RUN, "decision") ?? (when ? undefined : RUN.openingRow);
  return { row, when, pick: SUBJECTS.find(fields.get(SUBJECTS.noun)) ?? null };
}

function goToAddress(address) {
  goTo(placeOf(address));
  for (const [field, part] of ADDRESS_VIEWS) part.view = new URLSearchParams(address.slice(1)).get(field) ?? "";
}

function updateAddress() {
  clearTimeout(addressTimer);
  addressTimer = null;
  history.replaceState(null, "", cursorAddress());
}

function updateAddressSoon() {
  addressTimer ??= setTimeout(updateAddress, ADDRESS_INTERVAL_MS);
}

function addHistoryEntry(move) {
  updateAddress();
  move();
  if (cursorAddress() !== location.hash) history.pushState(null, "", cursorAddress());
}

/** Goes where the address says, now and whenever it changes. */
function followAddress() {
  window.onpopstate = () => {
    setPlaying(false);
    goToAddress(location.hash);
  };
  // While the run plays the address lags behind, so a reload gets the exact place from here.
  window.onpagehide = () => ifStorageAllowed(() => sessionStorage.setItem(PLACE_KEY, cursorAddress()));
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  goToAddress((isReload && ifStorageAllowed(() => sessionStorage.getItem(PLACE_KEY))) || location.hash);
}
