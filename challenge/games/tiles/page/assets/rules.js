// What the sky offered: the exposures that a run did not take. The browser tests hold this to
// rules/conditions.py, audit/offers.py and agent/scoring_preview.py. No score of the run itself comes from here.
"use strict";

function covers({ scope_type: type, scope }, tile, slot) {
  if (type === "ALL") return true;
  if (type === "REGION_SET") return scope.region_ids.includes(tile.region);
  if (type === "TILE_SET") return scope.tile_ids.includes(tile.id);
  if (type === "SKY_CAP_ICRS") return separationDeg(tile, scope) <= scope.radius_deg;
  return isInSector(scope, tile, slot.middle_utc);
}

/** [seeing, transparency, sky quality, efficiency], or null when the tile is not observable. */
function weatherFor(tile, slot) {
  if (!slot.weather) return null;
  const local = slot.events.filter((event) => event.scope_type !== "ALL" && covers(event, tile, slot));
  if (!local.length) return slot.weather;
  if (local.some((event) => event.force_close)) return null;
  const scaled = (value, field) => local.reduce((product, event) => product * event.multipliers[field], value);
  return slot.weather.map((value, field) => clamp(scaled(value, field), ...SCENARIO.weather_limits[field]));
}

function atmosphericQuality([seeing, transparency, sky, efficiency], path) {
  return Math.min(
    (efficiency * transparency * sky) / (seeing * path ** RULES.airmass_exponent),
    RULES.maximum_weather_quality,
  );
}

for (const slot of SLOTS) slot.quality = slot.weather && atmosphericQuality(slot.weather, 1);

function lunarFactor(tile, when) {
  const [moon, model] = [moonAt(when), SCENARIO.lunar_model];
  if (moon.altitude <= 0) return 1;
  const penalty = model.maximum_penalty * moon.lit * sin(moon.altitude) ** model.altitude_exponent;
  return Math.max(0, 1 - penalty * Math.exp(-separationDeg(tile, moon) / model.angular_decay_scale_deg));
}

const qualityAt = (tile, weather, when) =>
  atmosphericQuality(weather, airmass(altitudeDeg(tile, when))) * lunarFactor(tile, when);
const bandOf = (quality) =>
  quality >= RULES.dark_threshold ? "DARK" : quality >= RULES.bright_threshold ? "BRIGHT" : "BACKUP";

/** The finals hide the instrument's efficiency from the agent, and leave it out of the bands. */
const shownWeather = (weather) => (RULES.finals ? [...weather.slice(0, 3), 1] : weather);

const isAvailable = (tile, when) => tile.from_utc <= when && when < tile.until_utc;
const isLegal = (tile, when) => isAvailable(tile, when) && altitudeDeg(tile, when) >= RULES.minimum_altitude_deg;

/** An exposure cut at slot boundaries; null if the night ends first. */
function spansOf(tile, slot, start) {
  const end = start + tile.seconds;
  if (end > slot.night.end_utc) return null;
  const spans = [];
  for (let index = slot.index; start < end; index++) {
    const stop = Math.min(end, SLOTS[index].end_utc);
    spans.push({ slot: SLOTS[index], start, seconds: stop - start, middle: (start + stop) / 2 });
    start = stop;
  }
  return spans;
}

/** What an exposure from `start` would really score under its best program; null if it could not be completed. */
function trueOffer(tile, slot, start) {
  const spans = slot.weather && isLegal(tile, start) && spansOf(tile, slot, start);
  if (!spans) return null;
  const value = tile.tags.reduce((product, tag) => product * RULES.finals.tag_factors[tag], tile.value);
  const bonuses = { DARK: 0, BRIGHT: 0, BACKUP: 0 };
  let [base, meanQuality] = [0, 0];
  for (const span of spans) {
    const weather = isLegal(tile, span.start) && weatherFor(tile, span.slot);
    if (!weather) return null;
    const weighted = (qualityAt(tile, weather, span.middle) * span.seconds) / tile.seconds;
    const band = bandOf(qualityAt(tile, shownWeather(weather), span.middle));
    meanQuality += weighted;
    base += value * weighted;
    bonuses[band] += value * weighted * RULES.program_bonus[band];
  }
  return { slot, start_utc: start, quality: meanQuality, points: base + highest(Object.values(bonuses)) };
}

/** The first second of a slot at which the tile is legal, if it becomes so in that slot. */
function riseIn(tile, slot) {
  let [before, after] = [slot.start_utc, slot.end_utc - 1];
  if (isLegal(tile, before) || !isLegal(tile, after)) return [];
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if (isLegal(tile, middle)) after = middle;
    else before = middle;
  }
  return [after];
}

/** A tile's true offers: from each slot's start, up to each slot's end, from its rising, and from `ownStarts`. */
function offersOf(tile, ownStarts) {
  const starts = SLOTS.flatMap((slot) => [slot.start_utc, slot.end_utc - tile.seconds, ...riseIn(tile, slot)]);
  return [...new Set([...starts, ...ownStarts])]
    .filter((start) => start >= SLOTS[0].start_utc)
    .map((start) => trueOffer(tile, slotAt(start), start))
    .filter(Boolean);
}

const bestOf = (offers) => offers.reduce((best, offer) => (best?.points > offer.points ? best : offer), null);

/** The stock preview of one exposure: the sky that the agent was shown, held still. */
function estimate(tile, when, program = null) {
  const weather = weatherFor(tile, slotAt(when));
  if (!weather || !isLegal(tile, when)) return null;
  const quality = qualityAt(tile, shownWeather(weather), when);
  const band = bandOf(quality);
  return {
    quality,
    band,
    points: tile.value * quality * (1 + ((program ?? band) === band ? RULES.program_bonus[band] : 0)),
  };
}

function fitsItsWindow(tile, when) {
  const isEligible = ({ slot }) =>
    slot.end_utc <= tile.until_utc && tile.from_utc <= slot.start_utc && isLegal(tile, slot.middle_utc);
  return Boolean(spansOf(tile, slotAt(when), when)?.every(isEligible));
}

/** For each open request that still needs the tile: its id, and one visit's share of what is at stake. */
function requestShares(tile, standing, when) {
  return SCENARIO.requests.flatMap((request) => {
    if (when < request.issued_utc || when >= request.deadline_utc || !standing.needsVisit(request, tile.id)) return [];
    const tilesLeft = standing.tilesLeft(request);
    return tilesLeft > 0 ? [[request.request_id, (request.completion_reward + request.miss_penalty) / tilesLeft]] : [];
  });
}

function penaltyAvoided(tile, standing) {
  if (standing.scores.has(tile)) return 0;
  if (tile.required) return RULES.required_miss;
  return (standing.flexible.get(tile.region) ?? 0) < RULES.flexible_quota ? RULES.flexible_shortfall_per_tile : 0;
}

/** The candidates as the stock preview ranks them: by estimated gain per second. */
function rankedCandidates(standing, when) {
  const candidates = [];
  for (const tile of TILES) {
    const guess = estimate(tile, when);
    if (!guess || !fitsItsWindow(tile, when)) continue;
    const [banked, shares] = [standing.scores.get(tile), requestShares(tile, standing, when)];
    if (banked !== undefined && !RULES.finals && !shares.length) continue;
    const science = addedBy(guess.points, banked);
    for (const [request_id, share] of shares.length ? shares : [["", 0]]) {
      const stake = penaltyAvoided(tile, standing) + share;
      candidates.push({ tile, request_id, ...guess, science, stake, rate: (science + stake) / tile.seconds });
    }
  }
  return candidates.sort((a, b) => b.rate - a.rate);
}

/** What a score adds to a tile that has `banked` already, which is undefined before its first exposure. */
function addedBy(points, banked) {
  if (banked === undefined) return points;
  return RULES.finals ? Math.max(0, points - banked) : 0;
}
