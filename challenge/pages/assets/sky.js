// The astronomy of challenge/world/sky.py, to which the browser tests hold it. Angles are degrees.
"use strict";

const DEGREE = Math.PI / 180;
const sin = (angle) => Math.sin(angle * DEGREE);
const cos = (angle) => Math.cos(angle * DEGREE);
const asin = (sine) => Math.asin(clamp(sine, -1, 1)) / DEGREE;
const bearing = (y, x) => (Math.atan2(y, x) / DEGREE + 360) % 360;

const daysSinceJ2000 = (when) => when / 86400 + 2440587.5 - 2451545.0;
const siderealDeg = (when) => (280.46061837 + 360.98564736629 * daysSinceJ2000(when) + SCENARIO.longitude_deg) % 360;

function separationDeg(a, b) {
  return 90 - asin(sin(a.dec_deg) * sin(b.dec_deg) + cos(a.dec_deg) * cos(b.dec_deg) * cos(a.ra_deg - b.ra_deg));
}

function altitudeDeg({ ra_deg, dec_deg }, when) {
  const latitude = SCENARIO.latitude_deg;
  return asin(sin(latitude) * sin(dec_deg) + cos(latitude) * cos(dec_deg) * cos(siderealDeg(when) - ra_deg));
}

/** From north through east. */
function azimuthDeg({ ra_deg, dec_deg }, when) {
  const [latitude, hourAngle] = [SCENARIO.latitude_deg, siderealDeg(when) - ra_deg];
  return bearing(
    -sin(hourAngle) * cos(dec_deg),
    sin(dec_deg) * cos(latitude) - cos(dec_deg) * sin(latitude) * cos(hourAngle),
  );
}

/** The place among the stars that has this altitude and azimuth at the time `when`. */
function equatorial(altitude, azimuth, when) {
  const latitude = SCENARIO.latitude_deg;
  const hourAngle = bearing(
    -sin(azimuth) * cos(altitude),
    sin(altitude) * cos(latitude) - cos(altitude) * sin(latitude) * cos(azimuth),
  );
  return {
    ra_deg: (siderealDeg(when) - hourAngle + 720) % 360,
    dec_deg: asin(sin(latitude) * sin(altitude) + cos(latitude) * cos(altitude) * cos(azimuth)),
  };
}

/** The altitude and azimuth that lie `distance` away, at an angle `heading` from the way to the zenith. */
function walk(altitude, azimuth, distance, heading) {
  const height = sin(altitude) * cos(distance) + cos(altitude) * sin(distance) * cos(heading);
  const turn = bearing(sin(heading) * sin(distance) * cos(altitude), cos(distance) - sin(altitude) * height);
  return [asin(height), azimuth + turn];
}

/** Whether a place is in a sector of the horizon, whose azimuths may run through north. */
function isInSector(sector, place, when) {
  const altitude = altitudeDeg(place, when);
  if (altitude < sector.min_altitude_deg || altitude > sector.max_altitude_deg) return false;
  const azimuth = azimuthDeg(place, when);
  const [start, end] = [sector.azimuth_start_deg, sector.azimuth_end_deg];
  return start <= end ? start <= azimuth && azimuth <= end : start <= azimuth || azimuth <= end;
}

/** Kasten and Young (1989), scaled to 1 at the zenith. */
function airmass(altitude) {
  const path = (zenith) => 1 / (cos(zenith) + 0.50572 * (96.07995 - zenith) ** -1.6364);
  return altitude <= 0 ? Infinity : path(90 - altitude) / path(0);
}

function fromEcliptic(longitude, latitude, days) {
  const tilt = 23.439 - 0.0000004 * days;
  const [x, y, z] = [cos(longitude) * cos(latitude), sin(longitude) * cos(latitude), sin(latitude)];
  return { ra_deg: bearing(y * cos(tilt) - z * sin(tilt), x), dec_deg: asin(y * sin(tilt) + z * cos(tilt)) };
}

const moons = new Map(); // by time: every tile asks about the same few instants

function moonAt(when) {
  if (!moons.has(when)) {
    const days = daysSinceJ2000(when);
    const anomaly = 357.528 + 0.9856003 * days;
    const sunLongitude = 280.46 + 0.9856474 * days + 1.915 * sin(anomaly) + 0.02 * sin(2 * anomaly);
    const longitude = 218.316 + 13.176396 * days + 6.289 * sin(134.963 + 13.064993 * days);
    const position = fromEcliptic(longitude, 5.128 * sin(93.272 + 13.22935 * days), days);
    const altitude = altitudeDeg(position, when);
    const lit = (1 - cos(separationDeg(fromEcliptic(sunLongitude, 0, days), position))) / 2;
    moons.set(when, { ...position, altitude, lit, waxing: sin(longitude - sunLongitude) > 0 });
  }
  return moons.get(when);
}
