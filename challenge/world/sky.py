"""The competition's low-precision astronomy. Times are Unix seconds; angles are degrees.

The order of the floating-point operations is part of the rules: snapshots carry these numbers unrounded.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import acos, asin, atan2, cos, degrees, exp, inf, radians, sin
from typing import NamedTuple

Vector = tuple[float, float, float]

SIDEREAL_DEG_PER_DAY = 360.98564736629


class Position(NamedTuple):
    """A direction in equatorial coordinates. Make one with `position`."""

    ra_deg: float
    dec_deg: float
    sin_dec: float
    cos_dec: float


class Geometry(NamedTuple):
    altitude_deg: float
    azimuth_deg: float
    hour_angle_deg: float
    airmass: float
    moon_separation_deg: float
    lunar_quality_factor: float


class Moon(NamedTuple):
    position: Position
    altitude_deg: float
    lit_fraction: float
    penalty: float  # share of the quality lost by a tile at the Moon's own position


class LunarModel(NamedTuple):
    angular_decay_scale_deg: float
    altitude_exponent: float
    maximum_penalty: float


def position(ra_deg: float, dec_deg: float) -> Position:
    return Position(ra_deg, dec_deg, sin(radians(dec_deg)), cos(radians(dec_deg)))


def unit_vector(direction: Position) -> Vector:
    ra = radians(direction.ra_deg)
    return direction.cos_dec * cos(ra), direction.cos_dec * sin(ra), direction.sin_dec


def _clamp(sine: float) -> float:
    return 1.0 if sine > 1.0 else -1.0 if sine < -1.0 else sine


def separation_deg(a: Position, b: Position) -> float:
    return degrees(
        acos(_clamp(a.sin_dec * b.sin_dec + a.cos_dec * b.cos_dec * cos(radians(a.ra_deg) - radians(b.ra_deg))))
    )


_ZENITH_PATH = 1.0 / (1.0 + 0.50572 * 96.07995**-1.6364)


def airmass(altitude_deg: float) -> float:
    """Kasten and Young (1989), scaled to 1 at the zenith."""
    if altitude_deg <= 0.0:
        return inf
    zenith_deg = 90.0 - altitude_deg
    path: float = 1.0 / (cos(radians(zenith_deg)) + 0.50572 * (96.07995 - zenith_deg) ** -1.6364)
    return path / _ZENITH_PATH


def _days_since_j2000(when: float) -> float:
    return when / 86400 + 2440587.5 - 2451545.0


def _from_ecliptic(longitude: float, latitude: float, days: float) -> Vector:
    """Both angles are radians."""
    obliquity = radians(23.439 - 0.0000004 * days)
    sin_tilt, cos_tilt, cos_latitude = sin(obliquity), cos(obliquity), cos(latitude)
    x, y, z = cos(longitude) * cos_latitude, sin(longitude) * cos_latitude, sin(latitude)
    return x, y * cos_tilt - z * sin_tilt, y * sin_tilt + z * cos_tilt


def _sun_vector(days: float) -> Vector:
    anomaly = radians((357.528 + 0.9856003 * days) % 360)
    longitude_deg = ((280.460 + 0.9856474 * days) % 360 + 1.915 * sin(anomaly) + 0.020 * sin(2 * anomaly)) % 360
    return _from_ecliptic(radians(longitude_deg), 0.0, days)


def _moon_vector(days: float) -> Vector:
    anomaly = radians((134.963 + 13.064993 * days) % 360)
    longitude = radians((218.316 + 13.176396 * days) % 360) + radians(6.289) * sin(anomaly)
    latitude_deg = 5.128 * sin(radians((93.272 + 13.229350 * days) % 360))
    return _from_ecliptic(longitude, radians(latitude_deg), days)


def _position_of(x: float, y: float, z: float) -> Position:
    return position(degrees(atan2(y, x)) % 360, degrees(asin(z)))


def sun_position(when: float) -> Position:
    return _position_of(*_sun_vector(_days_since_j2000(when)))


def moon_position(when: float) -> Position:
    return _position_of(*_moon_vector(_days_since_j2000(when)))


class Sky:
    """The sky over one site."""

    def __init__(self, latitude_deg: float, longitude_deg: float, lunar_model: LunarModel) -> None:
        self.latitude_deg = latitude_deg
        self.longitude_deg = longitude_deg
        self.lunar_model = lunar_model
        self._sin_lat = sin(radians(latitude_deg))
        self._cos_lat = cos(radians(latitude_deg))
        self.moon = lru_cache(maxsize=4096)(self._moon)  # every tile asks about the same few instants

    def __reduce__(self) -> tuple[type[Sky], tuple[float, float, LunarModel]]:
        return Sky, (self.latitude_deg, self.longitude_deg, self.lunar_model)

    def sidereal_deg(self, when: float) -> float:
        return (280.46061837 + SIDEREAL_DEG_PER_DAY * _days_since_j2000(when) + self.longitude_deg) % 360

    def altitude_deg(self, target: Position, when: float) -> float:
        hour_angle = radians((self.sidereal_deg(when) - target.ra_deg + 180) % 360 - 180)
        return degrees(asin(_clamp(self._sin_lat * target.sin_dec + self._cos_lat * target.cos_dec * cos(hour_angle))))

    def alt_az_deg(self, target: Position, sidereal_deg: float) -> tuple[float, float]:
        """The first two fields of `geometries` alone, to the same bits."""
        ra_deg, _, sin_dec, cos_dec = target
        hour_angle = radians((sidereal_deg - ra_deg + 180.0) % 360.0 - 180.0)
        altitude = asin(_clamp(self._sin_lat * sin_dec + self._cos_lat * cos_dec * cos(hour_angle)))
        cos_alt = cos(altitude)
        east = -sin(hour_angle) * cos_dec / cos_alt
        north = (sin_dec - sin(altitude) * self._sin_lat) / (cos_alt * self._cos_lat)
        return degrees(altitude), degrees(atan2(east, north)) % 360.0

    def altitudes_deg(self, target: Position, sidereal_angles_deg: Iterable[float]) -> list[float]:
        """One target's altitude at many sidereal angles."""
        ra_deg, level, swing = target.ra_deg, self._sin_lat * target.sin_dec, self._cos_lat * target.cos_dec
        sines = [
            level + swing * cos(radians((angle - ra_deg + 180.0) % 360.0 - 180.0)) for angle in sidereal_angles_deg
        ]
        return list(map(degrees, map(asin, sines if abs(level) + swing < 1.0 else map(_clamp, sines))))

    def _moon(self, when: float) -> Moon:
        moon = moon_position(when)
        altitude_deg = self.altitude_deg(moon, when)
        lit = (1 - cos(radians(separation_deg(sun_position(when), moon)))) / 2
        height = sin(radians(max(0.0, altitude_deg))) ** self.lunar_model.altitude_exponent
        return Moon(moon, altitude_deg, lit, self.lunar_model.maximum_penalty * lit * height)

    def lunar_factor(self, target: Position, moon: Moon) -> float:
        if not moon.penalty:
            return 1.0
        decay = exp(-separation_deg(target, moon.position) / self.lunar_model.angular_decay_scale_deg)
        return max(0.0, 1 - moon.penalty * decay)

    def sightings(self, targets: Iterable[Vector], when: float) -> Iterator[tuple[float, float, float]]:
        """The altitude, airmass and lunar factor of `geometries`, but for their last bits: an exposure's inner loop."""
        days, sidereal = _days_since_j2000(when), radians(self.sidereal_deg(when))
        zx, zy, zz = self._cos_lat * cos(sidereal), self._cos_lat * sin(sidereal), self._sin_lat
        (mx, my, mz), (decay_scale_deg, exponent, maximum_penalty) = _moon_vector(days), self.lunar_model
        if penalty := maximum_penalty * max(0.0, mx * zx + my * zy + mz * zz) ** exponent:
            sx, sy, sz = _sun_vector(days)
            penalty *= (1 - mx * sx - my * sy - mz * sz) / 2
        lunar, decay_scale = 1.0, -radians(decay_scale_deg)
        for x, y, z in targets:
            sine = x * zx + y * zy + z * zz
            altitude_deg = degrees(asin(sine if -1.0 < sine < 1.0 else _clamp(sine)))
            if penalty:
                cosine = x * mx + y * my + z * mz
                lunar = 1.0 - penalty * exp(acos(cosine if -1.0 < cosine < 1.0 else _clamp(cosine)) / decay_scale)
            yield altitude_deg, airmass(altitude_deg), lunar

    def geometry(self, target: Position, when: float) -> Geometry:
        return Geometry(*next(self.geometries((target,), when)))

    def geometries(self, targets: Iterable[Position], when: float) -> Iterator[tuple[float, ...]]:
        """The fields of `Geometry` for many targets at one instant: a snapshot's inner loop."""
        sidereal_deg, moon = self.sidereal_deg(when), self.moon(when)
        moon_ra_deg, _, moon_sin_dec, moon_cos_dec = moon.position
        sin_lat, cos_lat, moon_penalty = self._sin_lat, self._cos_lat, moon.penalty
        decay_scale_deg = self.lunar_model.angular_decay_scale_deg
        for ra_deg, _, sin_dec, cos_dec in targets:
            hour_angle_deg = (sidereal_deg - ra_deg + 180.0) % 360.0 - 180.0
            hour_angle = radians(hour_angle_deg)
            altitude = asin(_clamp(sin_lat * sin_dec + cos_lat * cos_dec * cos(hour_angle)))
            altitude_deg, cos_alt = degrees(altitude), cos(altitude)
            east = -sin(hour_angle) * cos_dec / cos_alt
            north = (sin_dec - sin(altitude) * sin_lat) / (cos_alt * cos_lat)
            cos_moon = sin_dec * moon_sin_dec + cos_dec * moon_cos_dec * cos(radians(ra_deg) - radians(moon_ra_deg))
            moon_deg = degrees(acos(_clamp(cos_moon)))
            lunar = max(0.0, 1 - moon_penalty * exp(-moon_deg / decay_scale_deg)) if moon_penalty else 1.0
            yield (
                altitude_deg,
                degrees(atan2(east, north)) % 360.0,
                hour_angle_deg,
                airmass(altitude_deg),
                moon_deg,
                lunar,
            )
