// What all charts share: scales, axes, shapes, legends and the tooltip.
"use strict";

const AXIS_WIDTH = 60; // pixels to the left of a plot, for its ticks and title
const RIGHT_MARGIN = 18;
const POINTER_REACH = 12; // pixels within which a click picks a mark

function linearScale(from, to, start, end) {
  const scale = (value) => start + ((value - from) / (to - from || 1)) * (end - start);
  return Object.assign(scale, {
    from,
    to,
    start,
    end,
    invert: (at) => from + ((at - start) / (end - start)) * (to - from),
  });
}

/** At most `count` + 1 round values from `low` to `high`. */
function roundTicks(low, high, count, leastStep = 0) {
  const rough = Math.max((high - low) / Math.max(1, count), leastStep) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function tickText(value, ticks) {
  const inThousands = value && ticks.some((tick) => Math.abs(tick) >= 1e4);
  return ((inThousands ? value / 1000 : value) + 0).toLocaleString("en").replace("-", "−") + (inThousands ? "k" : "");
}

const point = (x, y) => `${x.toFixed(1)},${y.toFixed(1)}`;
const linePath = (points) => points.map(([x, y], index) => (index ? "L" : "M") + point(x, y)).join("");
const levelPath = (x, height) => `M${point(x.start, height)}H${x.end.toFixed(1)}`;
const boxPath = (x, y, width, height) =>
  `M${point(x, y)}h${width.toFixed(1)}v${height.toFixed(1)}h${(-width).toFixed(1)}z`;
const circlePath = (x, y, r) => `M${point(x - r, y)}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0z`;
const diamondPath = (x, y, r) => `M${point(x, y - r)}l${r},${r}l${-r},${r}l${-r},${-r}z`;
const trianglePath = (x, y, r) => `M${point(x, y - r)}l${r},${1.8 * r}h${-2 * r}z`;
const sightsPath = (x, y, r) => `${circlePath(x, y, r)}m0,0h-4m${2 * r + 4},0h4m${-r - 4},${r}v4m0,${-2 * r - 4}v-4`;
const crossPath = (x, y, r) => `M${point(x - r, y - r)}l${2 * r},${2 * r}m0,${-2 * r}l${-2 * r},${2 * r}`;

/** Many shapes as one element, which is what keeps a season quick to draw. */
const shape = (className, paths) => svg("path", { class: className, d: [paths].flat().join("") });
const label = (x, y, text, className = "") => svg("text", { x: x.toFixed(1), y: y.toFixed(1), class: className }, text);

function verticalAxis(x, y, title, ticks, textOf = tickText) {
  return [
    shape(
      "grid",
      ticks.map((tick) => levelPath(x, y(tick))),
    ),
    ticks.map((tick) => label(x.start - 6, y(tick) + 4, textOf(tick, ticks), "end")),
    svg("text", { class: "title middle", transform: `translate(11,${(y.start + y.end) / 2}) rotate(-90)` }, title),
  ];
}

/** `ticks` are [pixel, text] pairs. The axis takes 36 pixels below `top`. */
function horizontalAxis(x, top, title, ticks) {
  return [
    shape("axis", [levelPath(x, top), ...ticks.map(([at]) => `M${point(at, top)}v4`)]),
    ticks.map(([at, text]) => label(at, top + 16, text, "middle")),
    label((x.start + x.end) / 2, top + 32, title, "title middle"),
  ];
}

/**
 * Draws a chart into `host`. `probe(x, y)` says what lies at a pixel, as { lines, go } or null:
 * the lines are the tooltip, and a click calls `go`.
 */
function drawChart(host, height, description, marks, probe) {
  const chart = svg("svg", { width: widthOf(host), height, role: "img", "aria-label": description }, marks);
  const probeAt = (event) => {
    const box = host.getBoundingClientRect();
    return probe(event.clientX - box.left, event.clientY - box.top);
  };
  host.onpointermove = (event) => {
    const found = event.pointerType === "touch" ? null : probeAt(event);
    host.classList.toggle("pointing", Boolean(found?.go));
    showTooltip(found?.lines.filter(Boolean).join("\n"), event);
  };
  host.onpointerleave = () => showTooltip(null);
  host.onclick = (event) => probeAt(event)?.go?.();
  const shown = host.querySelector(":scope > svg");
  if (shown?.isEqualNode(chart)) return; // which spares laying it out and painting it
  shown?.remove();
  host.prepend(chart);
}

/** Of marks that have an `x` and a `y`, the one that the pointer means, if any. */
function nearest(marks, left, top) {
  const gap = (mark) => Math.hypot(mark.x - left, mark.y - top);
  return marks.filter((mark) => gap(mark) < POINTER_REACH).sort((a, b) => gap(a) - gap(b))[0];
}

function showTooltip(text, event) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !text;
  if (!text) return;
  tooltip.textContent = text;
  const left = Math.min(event.clientX + 14, document.body.clientWidth - tooltip.offsetWidth - 8);
  tooltip.style.transform = `translate(${left}px, ${event.clientY - tooltip.offsetHeight - 10}px)`;
}

/** Moves one of a chart's cursors, which lie over it so that the chart need not be painted again. */
function placeCursor(cursor, left, top, width, height) {
  Object.assign(cursor.style, {
    transform: `translate(${left}px, ${top}px)`,
    width: `${width}px`,
    height: `${height}px`,
  });
}

const SWATCHES = {
  box: boxPath(1, 2, 16, 10),
  line: "M1,7H17",
  tick: "M9,2V12",
  dot: circlePath(9, 7, 4),
  ring: circlePath(9, 7, 6),
  sights: sightsPath(9, 7, 3.5),
  diamond: diamondPath(9, 7, 5),
  triangle: trianglePath(9, 7, 5),
  cross: crossPath(9, 7, 4),
};

/** Entries are [swatch, class, text]; a swatch takes the very style of the marks that it explains. */
function legend(entries) {
  const swatch = (kind, className) =>
    svg("svg", { width: 18, height: 14, "aria-hidden": true }, shape(className, SWATCHES[kind]));
  return entries.filter(Boolean).map(([kind, className, text]) => html("span", {}, swatch(kind, className), text));
}

/** A row of shades, whose classes are `prefix`-0, `prefix`-1 and so on. */
function scaleLegend(title, prefix, texts) {
  const entries = texts.map((text, index) => ["box", `${prefix}-${index}`, text]);
  return html("span", { class: "scale" }, `${title}:`, legend(entries));
}
