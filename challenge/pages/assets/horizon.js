// The sky as seen lying on one's back: the zenith in the middle, north up and east to the left.
"use strict";

const MAX_DOME_HEIGHT = 326;
const OUTLINE_POINTS = 72;

class Dome {
  constructor(width, when) {
    this.height = Math.min(width, MAX_DOME_HEIGHT);
    Object.assign(this, { x: width / 2, y: this.height / 2, radius: this.height / 2 - 17, when });
  }

  distance(altitude) {
    return (this.radius * (90 - altitude)) / 90;
  }

  at(altitude, azimuth) {
    return [this.x - this.distance(altitude) * sin(azimuth), this.y - this.distance(altitude) * cos(azimuth)];
  }

  place(target) {
    return this.at(altitudeDeg(target, this.when), azimuthDeg(target, this.when));
  }

  ring(altitude) {
    return circlePath(this.x, this.y, this.distance(altitude));
  }

  /** The chart's marks: `weather` is clipped to the horizon, and `stars` lie over it and under the Moon. */
  marks(limit, isClosed, weather, stars) {
    const moon = moonAt(this.when);
    const outside = this.radius + 9;
    const compass = (letter, azimuth) =>
      label(this.x - outside * sin(azimuth), this.y + 4 - outside * cos(azimuth), letter, "middle strong");
    const height = (altitude, text) => label(this.x, this.y + this.distance(altitude) + 12, text, "middle haloed");
    const diameters = [0, 90].map((azimuth) => linePath([this.at(0, azimuth), this.at(0, azimuth + 180)]));
    return [
      svg("clipPath", { id: "horizon" }, shape("", this.ring(0))),
      shape("dome", this.ring(0)),
      shape("too-low", [this.ring(0), this.ring(limit)]),
      isClosed && shape("closed", this.ring(0)),
      svg("g", { "clip-path": "url(#horizon)" }, weather),
      shape("limit", this.ring(limit)),
      shape("grid", [this.ring(60), ...diameters]),
      stars,
      [..."NESW"].map((letter, index) => compass(letter, 90 * index)),
      height(60, "60°"),
      height(limit, `${limit}° limit`),
      moon.altitude > 0 && moonMarks(...this.place(moon), 10, moon),
    ];
  }
}

const outline = (pointAt, count = OUTLINE_POINTS) =>
  Array.from({ length: count + 1 }, (_, index) => pointAt(index / count));

function sectorPath(dome, { azimuth_start_deg: start, azimuth_end_deg: end, min_altitude_deg, max_altitude_deg }) {
  const sweep = start <= end ? end - start : end - start + 360;
  const edge = (altitude) => outline((share) => dome.at(altitude, start + share * sweep));
  return `${linePath([...edge(min_altitude_deg), ...edge(max_altitude_deg).reverse()])}z`;
}

function moonMarks(x, y, radius, { lit, waxing }) {
  const terminator = `A${Math.abs(2 * lit - 1) * radius},${radius} 0 0 ${Number(waxing === lit > 0.5)} ${point(x, y - radius)}`;
  const litPart = `M${point(x, y - radius)}A${radius},${radius} 0 0 ${Number(waxing)} ${point(x, y + radius)}${terminator}`;
  return [shape("moon-dark", circlePath(x, y, radius)), shape("moon-lit", litPart)];
}

function moonItem(when) {
  const moon = moonAt(when);
  const phase = svg("svg", { width: 16, height: 16, "aria-hidden": true }, moonMarks(8, 8, 7, moon));
  const where = moon.altitude > 0 ? `${number(moon.altitude)}° high` : "below the horizon";
  return html("li", {}, phase, `Moon ${percentOf(moon.lit, 1)} lit, ${moon.waxing ? "waxing" : "waning"}, ${where}`);
}
