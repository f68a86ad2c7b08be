// The sky at the cursor, as seen lying on one's back: the zenith in the middle, north up and east to the left.
"use strict";

const MAX_DOME_HEIGHT = 326;
const OUTLINE_POINTS = 72;
const POINTER_REACH = 12; // pixels within which a click picks a tile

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
}

const outline = (pointAt) => Array.from({ length: OUTLINE_POINTS + 1 }, (_, index) => pointAt(index / OUTLINE_POINTS));

function sectorPath(dome, { azimuth_start_deg: start, azimuth_end_deg: end, min_altitude_deg, max_altitude_deg }) {
  const sweep = start <= end ? end - start : end - start + 360;
  const edge = (altitude) => outline((share) => dome.at(altitude, start + share * sweep));
  return `${linePath([...edge(min_altitude_deg), ...edge(max_altitude_deg).reverse()])}z`;
}

function capPath(dome, cap) {
  const [altitude, azimuth, radius] = [altitudeDeg(cap, dome.when), azimuthDeg(cap, dome.when), cap.radius_deg];
  if (altitude + radius <= 0) return "";
  const edge = outline((share) => {
    const height = sin(altitude) * cos(radius) + cos(altitude) * sin(radius) * cos(360 * share);
    const turn = bearing(sin(360 * share) * sin(radius) * cos(altitude), cos(radius) - sin(altitude) * height);
    return dome.at(asin(height), azimuth + turn);
  });
  const holdsNadir = altitude - radius < -90; // then the outline encloses what the cap does not cover
  return `${linePath(edge)}z${holdsNadir ? dome.ring(-90) : ""}`;
}

function eventMarks(dome, event, slot, stars) {
  const tone = event.force_close ? "closed" : event.condition === FAULT ? "faulty" : "dimmed";
  if (event.scope_type === "ALL") return slot.weather && shape(`${tone} faint`, dome.ring(0));
  if (event.scope_type === "HORIZON_SECTOR") return shape(`area ${tone}`, sectorPath(dome, event.scope));
  if (event.scope_type === "SKY_CAP_ICRS") return shape(`area ${tone}`, capPath(dome, event.scope));
  return shape(
    tone,
    stars.filter(({ tile }) => covers(event, tile, slot)).map(({ x, y }) => circlePath(x, y, 9)),
  );
}

function moonMarks(x, y, radius, { lit, waxing }) {
  const terminator = `A${Math.abs(2 * lit - 1) * radius},${radius} 0 0 ${Number(waxing === lit > 0.5)} ${point(x, y - radius)}`;
  const litPart = `M${point(x, y - radius)}A${radius},${radius} 0 0 ${Number(waxing)} ${point(x, y + radius)}${terminator}`;
  return [shape("moon-dark", circlePath(x, y, radius)), shape("moon-lit", litPart)];
}

function tileState(tile, standing, when, slot) {
  if (standing.scores.has(tile)) return "completed";
  return isLegal(tile, when) && weatherFor(tile, slot) ? "pending" : "unreachable";
}

function showSkyNotes(slot, moon) {
  const effect = ({ force_close, multipliers: [seeing, ...others] }) =>
    force_close ? "closed" : `quality ×${number(others.reduce((a, b) => a * b) / seeing, 2)}`;
  const eventItem = (event) =>
    html("li", {}, html("b", {}, capitalised(words(event.condition))), ` (${scopeText(event)}): ${effect(event)}`);
  const phase = svg("svg", { width: 16, height: 16, "aria-hidden": true }, moonMarks(8, 8, 7, moon));
  const where = moon.altitude > 0 ? `${number(moon.altitude)}° high` : "below the horizon";
  fill(
    byId("sky-notes"),
    html("li", {}, phase, `Moon ${number(100 * moon.lit)} % lit, ${moon.waxing ? "waxing" : "waning"}, ${where}`),
    slot.events.map(eventItem),
  );
}

function domeLabels(dome) {
  const outside = dome.radius + 9;
  const compass = (letter, azimuth) =>
    label(dome.x - outside * sin(azimuth), dome.y + 4 - outside * cos(azimuth), letter, "middle strong");
  const height = (altitude, text) => label(dome.x, dome.y + dome.distance(altitude) + 12, text, "middle haloed");
  return [
    [..."NESW"].map((letter, index) => compass(letter, 90 * index)),
    height(60, "60°"),
    height(RULES.minimum_altitude_deg, `${RULES.minimum_altitude_deg}° limit`),
  ];
}

function domeLegend() {
  return legend([
    ["dot", "star pending", "pending"],
    ["dot", "star completed", "completed"],
    ["dot", "star unreachable", "out of reach"],
    ["diamond", "star pending", "REQUIRED"],
    ["sights", "target", "observed now"],
    ["box", "area dimmed", "dimmed"],
    ["box", "area closed", "closed"],
    RULES.finals && ["box", "area faulty", "fault"],
  ]);
}

function drawDome({ row, when, tile: selected }, standing) {
  const host = byId("dome");
  const [dome, slot, moon] = [new Dome(host.clientWidth, when), slotAt(when), moonAt(when)];
  const stars = TILES.filter((tile) => altitudeDeg(tile, when) > 0).map((tile) => {
    const [x, y] = dome.place(tile);
    return { tile, x, y, state: tileState(tile, standing, when, slot) };
  });
  const size = TILES.length > 400 ? 2.2 : 4;
  const starPath = ({ tile, x, y }) => (tile.required ? diamondPath(x, y, size + 2) : circlePath(x, y, size));
  const starOf = (tile) => stars.filter((star) => star.tile === tile);
  const name = ({ tile, x, y }) =>
    label(clamp(x, 30, 2 * dome.x - 30), y < 50 ? y + 24 : y - 16, tile.id, "middle haloed strong");

  function probe(left, top) {
    const gap = (star) => Math.hypot(star.x - left, star.y - top);
    const [star] = stars.filter((each) => gap(each) < POINTER_REACH).sort((a, b) => gap(a) - gap(b));
    if (!star) return null;
    const { tile, state } = star;
    const place = `altitude ${number(altitudeDeg(tile, when))}°, azimuth ${number(azimuthDeg(tile, when))}°`;
    return {
      text: `${tile.id} in ${tile.region}: ${state === "unreachable" ? "out of reach" : state}\n${place}`,
      go: () => goTo({ tile }),
    };
  }

  const limit = RULES.minimum_altitude_deg;
  const diameters = [0, 90].map((azimuth) => linePath([dome.at(0, azimuth), dome.at(0, azimuth + 180)]));
  const marks = [
    svg("clipPath", { id: "horizon" }, shape("", dome.ring(0))),
    shape("dome", dome.ring(0)),
    shape("too-low", [dome.ring(0), dome.ring(limit)]),
    !slot.weather && shape("closed", dome.ring(0)),
    svg(
      "g",
      { "clip-path": "url(#horizon)" },
      slot.events.map((event) => eventMarks(dome, event, slot, stars)),
    ),
    shape("limit", dome.ring(limit)),
    shape("grid", [dome.ring(60), ...diameters]),
    ["unreachable", "completed", "pending"].map((state) =>
      shape(`star ${state}`, stars.filter((star) => star.state === state).map(starPath)),
    ),
    domeLabels(dome),
    moon.altitude > 0 && moonMarks(...dome.place(moon), 10, moon),
    stars
      .filter(({ tile }) => tile.tags.length)
      .map((star) => label(star.x, star.y + 18, star.tile.tags.join(", "), "middle haloed small")),
    starOf(selected).map((star) => [shape("selected", circlePath(star.x, star.y, 8)), name(star)]),
    row.action === "observe" &&
      shape(
        "target",
        starOf(row.tile).map(({ x, y }) => sightsPath(x, y, 8)),
      ),
  ];
  drawChart(host, dome.height, "The tiles, the Moon and the weather by altitude and azimuth", marks, probe);
  fill(byId("sky-title"), `Sky at ${clockText(when)}`, html("small", {}, weatherText(slot)));
  showSkyNotes(slot, moon);
}
