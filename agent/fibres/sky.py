"""The competition's astronomy, on unit vectors in equatorial coordinates."""

from __future__ import annotations

from math import acos, asin, atan2, cos, degrees, exp, inf, radians, sin, sqrt, tau

from .card import Card

Vector = tuple[float, float, float]

SIDEREAL_DEG_PER_DAY = 360.98564736629
DAY_SECONDS = 86_400


def vector_at(ra_rad: float, dec_rad: float) -> Vector:
    return cos(dec_rad) * cos(ra_rad), cos(dec_rad) * sin(ra_rad), sin(dec_rad)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def angle_rad(a: Vector, b: Vector) -> float:
    return acos(max(-1.0, min(1.0, dot(a, b))))


def _days_since_j2000(when_utc: float) -> float:
    return when_utc / DAY_SECONDS + 2440587.5 - 2451545.0


def sidereal_deg(card: Card, when_utc: float) -> float:
    longitude_deg: float = card.site["longitude_deg"]
    return (280.46061837 + SIDEREAL_DEG_PER_DAY * _days_since_j2000(when_utc) + longitude_deg) % 360


def _from_ecliptic(longitude_deg: float, latitude_deg: float, days: float) -> Vector:
    tilt = radians(23.439 - 0.0000004 * days)
    x, y, z = vector_at(radians(longitude_deg), radians(latitude_deg))
    return x, y * cos(tilt) - z * sin(tilt), y * sin(tilt) + z * cos(tilt)


def _sun(days: float) -> Vector:
    anomaly = radians(357.528 + 0.9856003 * days)
    return _from_ecliptic(280.460 + 0.9856474 * days + 1.915 * sin(anomaly) + 0.020 * sin(2 * anomaly), 0.0, days)


def _moon(days: float) -> Vector:
    longitude_deg = 218.316 + 13.176396 * days + 6.289 * sin(radians(134.963 + 13.064993 * days))
    return _from_ecliptic(longitude_deg, 5.128 * sin(radians(93.272 + 13.229350 * days)), days)


class Horizon:
    """The site's horizon at one sidereal angle, with no Moon."""

    def __init__(self, card: Card, angle_deg: float) -> None:
        angle, latitude = radians(angle_deg), radians(card.site["latitude_deg"])
        self.up = vector_at(angle, latitude)
        self.north = -sin(latitude) * cos(angle), -sin(latitude) * sin(angle), cos(latitude)
        self.east = -sin(angle), cos(angle), 0.0
        self.lowest_height = sin(radians(card.site["minimum_altitude_deg"]))  # a height is the sine of an altitude
        self._angle = angle
        self._airmass_exponent: float = card.scoring["airmass_exponent"]

    def height(self, direction: Vector) -> float:
        return dot(self.up, direction)

    def seconds_until_set(self, direction: Vector) -> float:
        """Until it sinks below the lowest altitude; 0 if it is below."""
        if self.height(direction) < self.lowest_height:
            return 0.0
        x, y, z = direction
        missing, swing = self.lowest_height - self.up[2] * z, self.north[2] * sqrt(x * x + y * y)
        if abs(missing) >= swing:
            return inf
        angle = atan2(y, x) + acos(missing / swing)
        return degrees((angle - self._angle) % tau) / SIDEREAL_DEG_PER_DAY * DAY_SECONDS

    def alt_az_deg(self, direction: Vector) -> tuple[float, float]:
        azimuth = atan2(dot(self.east, direction), dot(self.north, direction))
        return degrees(asin(max(-1.0, min(1.0, self.height(direction))))), degrees(azimuth) % 360

    def axes(self, alt_deg: float, az_deg: float) -> tuple[Vector, Vector, Vector]:
        """A field's centre, and the directions of its columns (higher azimuth) and of its rows (higher altitude)."""
        alt, az = radians(alt_deg), radians(az_deg)
        return (
            self._mix(sin(alt), cos(alt) * cos(az), cos(alt) * sin(az)),
            self._mix(0.0, -sin(az), cos(az)),
            self._mix(cos(alt), -sin(alt) * cos(az), -sin(alt) * sin(az)),
        )

    def clarity(self, direction: Vector) -> float:
        """The share of the site's quality that a direction keeps. Above 30 degrees this airmass is within 0.3 %."""
        return float(max(0.0, self.height(direction)) ** self._airmass_exponent)

    def _mix(self, up: float, north: float, east: float) -> Vector:
        (ux, uy, uz), (nx, ny, nz), (ex, ey, _) = self.up, self.north, self.east
        return up * ux + north * nx + east * ex, up * uy + north * ny + east * ey, up * uz + north * nz


class Sky(Horizon):
    """The horizon at one instant, with the Moon."""

    def __init__(self, card: Card, when_utc: float) -> None:
        super().__init__(card, sidereal_deg(card, when_utc))
        model, days = card.scoring["lunar_model"], _days_since_j2000(when_utc)
        self._moon = _moon(days)
        lit = (1 - dot(_sun(days), self._moon)) / 2
        self._glare = model["maximum_penalty"] * lit * max(0.0, self.height(self._moon)) ** model["altitude_exponent"]
        self._glare_scale_rad = radians(model["angular_decay_scale_deg"])

    def clarity(self, direction: Vector) -> float:
        glare = self._glare and self._glare * exp(-angle_rad(direction, self._moon) / self._glare_scale_rad)
        return super().clarity(direction) * max(0.0, 1.0 - float(glare))
