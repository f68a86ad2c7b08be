// The chart of a whole survey: plots over the nights, and under them the sky's quality by night and hour.
"use strict";

const SEASON_MAP_HEIGHT = 180;
const HAS_TRUTH = SCENARIO.has_truth ?? true; // a download has none
const QUALITY_NAME = HAS_TRUTH ? "Zenith quality" : "Measured quality";

/** A game gives each slot its `quality`: null when the dome is closed, and none where a download does not show it. */
function weatherText({ quality }) {
  if (quality === undefined) return "no hit shows the quality";
  return quality === null ? "dome closed" : `${QUALITY_NAME.toLowerCase()} ${number(quality, 2)}`;
}

class SeasonChart {
  /** `qualityEdges` lie between the map's five shades. */
  constructor(mapTop, qualityEdges) {
    const dusk = lowest(NIGHTS.map((night) => hourIn(night, night.start_utc)));
    const dawn = highest(NIGHTS.map((night) => hourIn(night, night.end_utc)));
    this.host = byId("survey");
    this.x = linearScale(0, NIGHTS.length, AXIS_WIDTH, widthOf(this.host) - RIGHT_MARGIN);
    this.y = linearScale(dusk, dawn, mapTop, mapTop + SEASON_MAP_HEIGHT);
    this.qualityEdges = qualityEdges;
    this.nightWidth = this.x(1) - this.x(0);
    this.isRoomy = this.nightWidth > 12;
  }

  xOf(when) {
    return this.x(nightsElapsed(when));
  }

  /** A field of each run's history. With `field` "score", a dot shows the total once the end has settled it. */
  historyPlot(top, bottom, title, field) {
    const runs = [OTHER, RUN].filter(Boolean);
    const totals = field === "score" ? runs.map((run) => run.total) : [];
    const values = [...runs.flatMap((run) => run.history.map((each) => each[field])), ...totals];
    const y = linearScale(lowest(values), highest([1, ...values]), bottom, top);
    const curve = (run) => {
      const [tone, end] = [run === RUN ? "ours" : "other", this.xOf(run.end_utc)];
      const byPixel = new Map(run.history.map((each) => [Math.round(this.xOf(each.start_utc)), each[field]]));
      const steps = [...byPixel].map(([at, value]) => `H${at}V${y(value).toFixed(1)}`);
      return [
        shape(`line ${tone}`, `M${point(this.x.start, y(0))}${steps.join("")}H${end.toFixed(1)}`),
        field === "score" && [
          shape(`line dotted ${tone}`, `M${point(end, y(run.history.at(-1).score))}V${y(run.total)}`),
          shape(`mark ${tone}`, circlePath(end, y(run.total), 4)),
        ],
      ];
    };
    return [verticalAxis(this.x, y, title, roundTicks(y.from, y.to, (bottom - top) / 18, 1)), runs.map(curve)];
  }

  /** A box on the map over a slot or a row, from share `from` to share `to` of its night's column. */
  box({ night, start_utc, end_utc }, from, to) {
    const gap = this.isRoomy ? 2 : 0;
    const edge = (share) => Math.round(this.x(night.index) + gap / 2 + share * (this.nightWidth - gap)); // or seams show
    const [top, bottom] = [start_utc, end_utc].map((when) => Math.round(this.y(hourIn(night, when))));
    return boxPath(edge(from), top, Math.max(1, edge(to) - edge(from)), Math.max(1, bottom - top));
  }

  /** The pixel of a row's middle, at a share of its night's column. */
  place(row, share) {
    return [this.x(row.night.index + share), this.y(hourIn(row.night, row.start_utc + row.seconds / 2))];
  }

  weatherMap() {
    const shadeOf = ({ quality }) =>
      quality === null ? "closed" : `sky-${this.qualityEdges.filter((edge) => quality >= edge).length}`;
    const spans = []; // of slots with one shade, since a season has too many slots to draw quickly
    for (const slot of SLOTS.filter(({ quality }) => quality !== undefined)) {
      const [last, shade] = [spans.at(-1), shadeOf(slot)];
      if (last?.shade === shade && last.end_utc === slot.start_utc && last.night === slot.night)
        last.end_utc = slot.end_utc;
      else spans.push({ shade, night: slot.night, start_utc: slot.start_utc, end_utc: slot.end_utc });
    }
    const cells = (group) => group.map((span) => this.box(span, 0, 1));
    const hourText = (hour) => clockText(noonBefore(NIGHTS[0]) + 3600 * hour);
    return [
      verticalAxis(this.x, this.y, LOCAL_TIME, roundTicks(this.y.from, this.y.to, 7, 1), hourText),
      [...groupBy(spans, (span) => span.shade)].map(([shade, group]) => shape(`cells ${shade}`, cells(group))),
      nightAxis(this.x, this.y.end + 2),
    ];
  }

  /** The time at a pixel, or null outside the chart. */
  timeAt(left, top) {
    if (left < this.x.start || left > this.x.end || top > this.y.end) return null;
    const when = timeAfterNights(this.x.invert(left));
    const night = nightAt(when);
    if (top < this.y.start) return when;
    return clamp(noonBefore(night) + this.y.invert(top) * 3600, night.start_utc, night.end_utc - 1);
  }

  /** Draws the marks and a legend of `entries`; returns the function that moves the chart's cursors. */
  draw(description, marks, entries, probe) {
    const { host, x, y, qualityEdges } = this;
    drawChart(host, y.end + 40, description, marks, probe);
    const shades = [`under ${qualityEdges[0]}`, ...qualityEdges.map((edge) => `${edge}+`)];
    fill(
      byId("survey-legend"),
      legend([...entries, ["dot", "mark ours", "total, once settled"], HAS_TRUTH && ["box", "closed", "dome closed"]]),
      scaleLegend(QUALITY_NAME, "sky", shades),
    );
    return (when) => {
      const night = nightAt(when);
      const width = Math.max(8, this.nightWidth);
      const left = x(night.index + 0.5) - width / 2;
      const [line, column, hour] = host.querySelectorAll(".cursor");
      placeCursor(line, this.xOf(when) - 1, 8, 2, y.start - 16);
      placeCursor(column, left, y.start - 2, width, y.end - y.start + 4);
      placeCursor(hour, left, y(hourIn(night, Math.min(when, night.end_utc))) - 1, width, 2);
    };
  }
}
