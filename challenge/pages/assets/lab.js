// What the pages of a comparison and of a tuning share.
"use strict";

const JUDGED_TERM = DATA.judge && DATA.judge !== "total" ? words(DATA.judge) : null;

const percentText = (percent) => (percent === null ? "–" : `${signed(percent, 2)} %`);

function withInterval(value, interval, textOf) {
  const ends = interval?.map((end) => textOf(end)).join(" to ");
  return [textOf(value), html("small", {}, ends ? `95 %: ${ends}` : "no interval")];
}

function showRemarks({ failures = [], caveats }) {
  const remark = (kind) => (text) => html("li", {}, html("b", {}, `${kind}: `), text);
  const remarks = [...failures.map(remark("Failure")), ...caveats.map(remark("Caveat"))];
  fill(byId("notice"), remarks).hidden = !remarks.length;
}

/** Marks a row of the table in `host`, and brings it into view. */
function pickRow(host, index) {
  const rows = [...host.querySelectorAll("tbody tr")];
  rows.forEach((row, each) => row.classList.toggle("chosen", each === index));
  rows[index].scrollIntoView({ block: "center" });
}
