"""The light that reaches a direction once every fault is repaired at its start.

*Light* is an exposure's factor for each unit of flux, before the cap at 1. Its *level* decides its band.
"""

from __future__ import annotations

from bisect import bisect_right
from math import acos, asin, atan2, cos, degrees, exp, hypot, inf, radians, sin, sqrt
from statistics import median
from typing import NamedTuple

from ....formats.timestamps import DAY_SECONDS
from ....world.sky import SIDEREAL_DEG_PER_DAY, Position, Vector, airmass, position, unit_vector
from ..cards.records import Card, Event, Sector
from ..rules.exposure import after_repairs, integrate

TURN_DEG_PER_SECOND = SIDEREAL_DEG_PER_DAY / DAY_SECONDS
SIDEREAL_DAY_SECONDS = 360 / TURN_DEG_PER_SECOND
SINE_STEPS = 4000  # of the table of dimming by altitude: a step changes the light by 0.03 % at most
FEEBLE_SHARE = 0.02  # of the median slot's light: a slot with less, as in a lamp test, is not worth planning

Span = tuple[int, int]  # a start and an end


class Lighting(NamedTuple):
    """One direction over one time."""

    light: float
    level: float
    slope: Vector  # a direction nearby gets 1 + slope . (its offset) times as much of both


class Air(NamedTuple):
    """An open slot."""

    start_utc: int
    end_utc: int
    rate: float  # light a second, at the zenith and without the Moon
    level: float  # likewise
    moon: Vector  # in the slot's middle
    moon_penalty: float  # if it stood at the zenith


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def position_of(direction: Vector) -> Position:
    x, y, z = direction
    return position(degrees(atan2(y, x)) % 360, degrees(atan2(z, hypot(x, y))))


def light_per_quality_second(card: Card) -> float:
    return float(1 / (card.scoring["flux_zero_point"] * card.scoring["exposure_zero_point_seconds"]))


def depth_deg(sector: Sector, altitude_deg: float, azimuth_deg: float) -> float:
    """A direction is at least this far inside the sector; if that is negative, at least so far outside."""
    start_deg, end_deg, low_deg, high_deg = sector
    vertical_deg = min(
        altitude_deg - low_deg if low_deg > 0 else inf, high_deg - altitude_deg if high_deg < 90 else inf
    )
    half_deg = (end_deg - start_deg + 360 * (start_deg > end_deg)) / 2
    if half_deg >= 180:
        return vertical_deg
    turn_deg = half_deg - abs((azimuth_deg - start_deg - half_deg + 180) % 360 - 180)
    return min(vertical_deg, degrees(asin(sin(radians(max(-90, min(90, turn_deg)))) * cos(radians(altitude_deg)))))


class Light:
    def __init__(self, card: Card) -> None:
        self.card = card
        self.airs = [air for index in range(len(card.slots)) if (air := self._air(index))]
        self._ends = [air.end_utc for air in self.airs]
        self._sin_latitude, self._cos_latitude = (
            sin(radians(card.sky.latitude_deg)),
            cos(radians(card.sky.latitude_deg)),
        )
        self._first_sidereal, self._first_utc = radians(card.sky.sidereal_deg(card.start_utc)), card.start_utc
        self._exponent = exponent = card.scoring["airmass_exponent"]
        sines = (min(1.0, (step + 0.5) / SINE_STEPS) for step in range(SINE_STEPS + 1))
        self._dimming = [airmass(degrees(asin(sine))) ** -exponent for sine in sines]
        self._moon_scale = radians(card.sky.lunar_model.angular_decay_scale_deg)
        self._moon_exponent = card.sky.lunar_model.altitude_exponent
        self._sectors: list[list[Event]] = [[] for _ in self.airs]
        for event in card.sector_events:
            for index in self.airs_within(event.start_utc, event.end_utc):
                self._sectors[index].append(event)

    def _air(self, index: int) -> Air | None:
        card, slot, weather = self.card, self.card.slots[index], self.card.weather[index]
        if not weather:
            return None
        seeing, transparency, sky, efficiency = after_repairs(weather, card.faults, slot.midpoint_utc)
        level, moon = transparency * sky / seeing / card.scoring["q0"], card.sky.moon(slot.midpoint_utc)
        rate = level * efficiency * light_per_quality_second(card)
        penalty = card.sky.lunar_model.maximum_penalty * moon.lit_fraction
        return Air(slot.start_utc, slot.end_utc, rate, level, unit_vector(moon.position), penalty)

    def airs_within(self, start_utc: float, end_utc: float) -> range:
        first, last = bisect_right(self._ends, start_utc), bisect_right(self._ends, end_utc)
        return range(first, last + (last < len(self.airs) and self.airs[last].start_utc < end_utc))

    def sectors_in(self, air_index: int) -> list[Event]:
        return self._sectors[air_index]

    def nights(self) -> list[Span]:
        slots, nights = self.card.slots, (night.slot_indices for night in self.card.nights)
        return [(slots[indices[0]].start_utc, slots[indices[-1]].end_utc) for indices in nights if indices]

    def stretches(self) -> list[Span]:
        """The times worth exposing in. Each fault starts a new one, since a report needs a pause."""
        least_rate = FEEBLE_SHARE * median([air.rate for air in self.airs] or [0.0])
        breaks = {fault.start_utc for fault in self.card.faults} | {start_utc for start_utc, _ in self.nights()}
        found: list[Span] = []
        for air in self.airs:
            if air.rate > least_rate:
                edges = [air.start_utc, *sorted(each for each in breaks if air.start_utc < each < air.end_utc)]
                for start_utc, end_utc in zip(edges, [*edges[1:], air.end_utc]):
                    goes_on = found and found[-1][1] == start_utc and start_utc not in breaks
                    found.append((found.pop()[0] if goes_on else start_utc, end_utc))
        return [(start, end) for start, end in found if end - start >= self.card.instrument.min_duration_seconds]

    def zenith(self, when: float) -> Vector:
        sidereal = self._first_sidereal + radians(TURN_DEG_PER_SECOND * (when - self._first_utc))
        return self._cos_latitude * cos(sidereal), self._cos_latitude * sin(sidereal), self._sin_latitude

    def estimate(self, direction: Vector, start_utc: int, end_utc: int) -> Lighting:
        """From one look at each slot, and without sectors. It is good to about 0.3 %."""
        x, y, z = direction
        light = level = slope_x = slope_y = slope_z = 0.0
        for index in self.airs_within(start_utc, end_utc):
            opens, closes, rate, slot_level, (mx, my, mz), penalty = self.airs[index]
            opens, closes = max(opens, start_utc), min(closes, end_utc)
            zx, zy, zz = self.zenith((opens + closes) / 2)
            if (sine := x * zx + y * zy + z * zz) <= 0.01:
                continue
            seconds, moonward = (closes - opens) * self._dimming[int(sine * SINE_STEPS)], 0.0
            if (moon_sine := mx * zx + my * zy + mz * zz) > 0:
                cosine = (x * mx + y * my + z * mz) * 0.999999
                loss = penalty * moon_sine**self._moon_exponent * exp(-acos(cosine) / self._moon_scale)
                moonward = -rate * seconds * loss / (self._moon_scale * sqrt(1.001 - cosine * cosine))
                seconds *= 1 - loss
            light += rate * seconds
            level += slot_level * seconds
            upward = rate * seconds * self._exponent / sine
            slope_x += upward * zx + moonward * mx
            slope_y += upward * zy + moonward * my
            slope_z += upward * zz + moonward * mz
        whole = light or 1.0
        return Lighting(light, level / (end_utc - start_utc), (slope_x / whole, slope_y / whole, slope_z / whole))

    def meets_sector(self, direction: Vector, radius_deg: float, start_utc: int, end_utc: int) -> bool:
        """Whether a sector may cover anything this near to the direction."""
        spot = None
        for index in self.airs_within(start_utc, end_utc):
            if events := self._sectors[index]:
                opens, closes = max(self.airs[index].start_utc, start_utc), min(self.airs[index].end_utc, end_utc)
                reach_deg, middle = radius_deg + TURN_DEG_PER_SECOND * (closes - opens) / 2, (opens + closes) / 2
                lowest_deg = degrees(asin(dot(direction, self.zenith(middle)) * 0.999999)) - reach_deg
                for event in events:
                    if event.sector and lowest_deg <= event.sector.max_altitude_deg:
                        spot = spot or position_of(direction)
                        local = self.card.sky.alt_az_deg(spot, self.card.sky.sidereal_deg(middle))
                        if depth_deg(event.sector, *local) >= -reach_deg:
                            return True
        return False

    def exactly(self, spots: list[Position], start_utc: float, end_utc: float) -> list[tuple[float, float]]:
        """Each one's light and level, from the scorer's own sums."""
        card = self.card
        mended = [fault for fault in card.faults if fault.start_utc <= start_utc < fault.end_utc]
        sums, q0 = integrate(card, spots, start_utc, end_utc, mended), card.scoring["q0"]
        unit = light_per_quality_second(card) / q0
        return [(unit * quality, band / (end_utc - start_utc) / q0) for band, quality in zip(sums.band, sums.quality)]
