"""The field of fibres: which assignments of an exposure are hits."""

from __future__ import annotations

from math import asin, cos, degrees, floor, radians, sin
from typing import NamedTuple

from ....formats.timestamps import DAY_SECONDS
from ....world.sky import SIDEREAL_DEG_PER_DAY, Position, Sky
from ..cards.records import Card, Instrument
from .actions import Observe

OFF_GLASS, TOO_LOW = "off_glass", "too_low"


class Miss(NamedTuple):
    fibre: int
    target: int
    cause: str  # OFF_GLASS or TOO_LOW


class Field:
    """The grid of fibres around a true centre."""

    def __init__(self, instrument: Instrument, alt_deg: float, az_deg: float) -> None:
        self._is_in_sky = 0 <= alt_deg <= 90
        self._sin_alt, self._cos_alt, self._az_deg = sin(radians(alt_deg)), cos(radians(alt_deg)), az_deg % 360
        self._side, self._pitch_deg = instrument.grid_side, instrument.pitch_deg
        self._half_glass_deg = instrument.glass_side_deg / 2 if instrument.gap_deg else None

    def fibre_at(self, altitude_deg: float, azimuth_deg: float) -> int | None:
        """The fibre whose glass holds this direction."""
        altitude, turn = radians(altitude_deg), radians(azimuth_deg - self._az_deg)
        sin_h, cos_h, cos_turn = sin(altitude), cos(altitude), cos(turn)
        depth = sin_h * self._sin_alt + cos_h * self._cos_alt * cos_turn
        if depth <= 0 or not self._is_in_sky:
            return None
        row = self._cell(degrees((sin_h * self._cos_alt - cos_h * self._sin_alt * cos_turn) / depth))
        column = self._cell(degrees(cos_h * sin(turn) / depth))
        return None if row is None or column is None else row * self._side + column

    def _cell(self, offset_deg: float) -> int | None:
        side, pitch_deg = self._side, self._pitch_deg
        if abs(offset_deg) > side * pitch_deg / 2:
            return None
        cell = max(0, min(side - 1, floor(offset_deg / pitch_deg + side / 2)))
        if self._half_glass_deg and abs(offset_deg - (cell - (side - 1) / 2) * pitch_deg) > self._half_glass_deg:
            return None
        return cell


def _turn_deg(seconds: float) -> float:
    return SIDEREAL_DEG_PER_DAY * seconds / DAY_SECONDS


def lowest_altitude_deg(sky: Sky, target: Position, start_utc: float, end_utc: float) -> float:
    start_deg = sky.sidereal_deg(start_utc)
    lowest_deg = min(sky.altitudes_deg(target, (start_deg, sky.sidereal_deg(end_utc))))
    if (180 - (start_deg - target.ra_deg) % 360) % 360 <= _turn_deg(end_utc - start_utc):
        latitude = radians(sky.latitude_deg)
        lower_culmination = sin(latitude) * target.sin_dec - cos(latitude) * target.cos_dec
        return min(lowest_deg, degrees(asin(max(-1.0, min(1.0, lower_culmination)))))
    return lowest_deg


def sort_assignments(
    card: Card, observe: Observe, start_utc: float, end_utc: float
) -> tuple[dict[int, int], list[Miss]]:
    """The assignments that are hits, and the others."""
    alt_offset_deg, az_offset_deg = card.pointing_offset_deg
    field = Field(card.instrument, observe.alt_deg + alt_offset_deg, observe.az_deg + az_offset_deg)
    sky, sidereal_deg, limit_deg = card.sky, card.sky.sidereal_deg(start_utc), card.minimum_altitude_deg
    safe_deg = limit_deg + _turn_deg(end_utc - start_utc)  # nothing sinks faster than the sky turns
    hits, misses = {}, []
    for fibre, target in observe.assignments.items():
        spot = card.targets[target].position
        altitude_deg, azimuth_deg = sky.alt_az_deg(spot, sidereal_deg)
        if field.fibre_at(altitude_deg, azimuth_deg) != fibre:
            misses.append(Miss(fibre, target, OFF_GLASS))
        elif altitude_deg < safe_deg and lowest_altitude_deg(sky, spot, start_utc, end_utc) < limit_deg:
            misses.append(Miss(fibre, target, TOO_LOW))
        else:
            hits[fibre] = target
    return hits, misses
