// The tiles and the weather on the dome, at the cursor.
"use strict";

function capPath(dome, cap) {
  const [altitude, azimuth, radius] = [altitudeDeg(cap, dome.when), azimuthDeg(cap, dome.when), cap.radius_deg];
  if (altitude + radius <= 0) return "";
  const edge = outline((share) => dome.at(...walk(altitude, azimuth, radius, 360 * share)));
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

function tileState(tile, standing, when, slot) {
  if (standing.scores.has(tile)) return "completed";
  return isLegal(tile, when) && weatherFor(tile, slot) ? "pending" : "unreachable";
}

function showSkyNotes(when) {
  const effect = ({ force_close, multipliers: [seeing, ...others] }) =>
    force_close ? "closed" : `quality ×${number(others.reduce((a, b) => a * b) / seeing, 2)}`;
  const eventItem = (event) =>
    html("li", {}, html("b", {}, capitalised(words(event.condition))), ` (${scopeText(event)}): ${effect(event)}`);
  fill(byId("sky-notes"), moonItem(when), slotAt(when).events.map(eventItem));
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

function drawDome({ row, when, subject: selected }, standing) {
  const host = byId("dome");
  const [dome, slot] = [new Dome(widthOf(host), when), slotAt(when)];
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
    const star = nearest(stars, left, top);
    if (!star) return null;
    const { tile, state } = star;
    const place = `altitude ${number(altitudeDeg(tile, when))}°, azimuth ${number(azimuthDeg(tile, when))}°`;
    return {
      lines: [`${tile.id} in ${tile.region}: ${state === "unreachable" ? "out of reach" : state}`, place],
      go: () => jumpTo({ pick: tile }),
    };
  }

  const weather = slot.events.map((event) => eventMarks(dome, event, slot, stars));
  const starMarks = ["unreachable", "completed", "pending"].map((state) =>
    shape(`star ${state}`, stars.filter((star) => star.state === state).map(starPath)),
  );
  const marks = [
    dome.marks(RULES.minimum_altitude_deg, !slot.weather, weather, starMarks),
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
  showSkyNotes(when);
}
