"""Limits on light that no exposure can pass. Every approximation here errs upwards."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import asin, ceil, cos, degrees, exp, floor, prod, radians, sin
from operator import mul, sub

from ....world.sky import Position, airmass, separation_deg
from ..cards.records import CONDITIONS, LAUNCH, TERRAIN, Card, Event
from ..rules.exposure import PIECE_SECONDS, after_repairs
from .light import SIDEREAL_DAY_SECONDS, SINE_STEPS, TURN_DEG_PER_SECOND, Span, depth_deg, light_per_quality_second
from .reach import times_up, window_sums

SKIES = 360  # a sidereal day is cut into so many parts
SKY_SECONDS = SIDEREAL_DAY_SECONDS / SKIES
TICK_SECONDS = 60  # for one target
MOON_SLACK_DEG = 0.05  # the Moon moves less than this among the stars in a tick and a piece
ROUNDING = 1 + 1e-6


def drift_deg(seconds: float) -> float:
    """How far the sky can be from where it is in the middle of this time, when the scorer looks at it."""
    return TURN_DEG_PER_SECOND * (seconds + PIECE_SECONDS) / 2


SKY_DRIFT_DEG = drift_deg(SKY_SECONDS)


class Limits:
    def __init__(self, card: Card) -> None:
        self.card = card
        self._rates = [self._zenith_rate(index) for index in range(len(card.slots))]
        self._closures = [e for e in card.sector_events if e.force_close or e.event_type in (LAUNCH, TERRAIN)]
        self._lasting = [
            each for each in self._closures if each.start_utc <= card.start_utc and card.end_utc <= each.end_utc
        ]
        passes: defaultdict[int, float] = defaultdict(float)  # the zenith's light, by skies counted on from the start
        first_sky = card.sky.sidereal_deg(card.start_utc) / 360 * SKIES
        for slot, rate in zip(card.slots, self._rates):
            first, last = (first_sky + (each - card.start_utc) / SKY_SECONDS for each in (slot.start_utc, slot.end_utc))
            for sky in range(floor(first), ceil(last)):
                passes[sky] += rate * (min(last, sky + 1) - max(first, sky)) * SKY_SECONDS
        self.sky_lights, self._best_passes = [0.0] * SKIES, [0.0] * SKIES  # over the whole survey, and on one night
        for sky, light in passes.items():
            self.sky_lights[sky % SKIES] += light
            self._best_passes[sky % SKIES] = max(self._best_passes[sky % SKIES], light)
        pieces = [(slot.start_utc, slot.end_utc, rate) for slot, rate in zip(card.slots, self._rates)]
        self._most_light = self._best_window(pieces)
        altitudes_deg = (degrees(asin(min(1.0, step / SINE_STEPS))) for step in range(1, SINE_STEPS + 2))
        self._dimming = [airmass(each) ** -card.scoring["airmass_exponent"] for each in altitudes_deg]

    def _zenith_rate(self, index: int) -> float:
        card, slot, weather = self.card, self.card.slots[index], self.card.weather[index]
        if not weather:
            return 0.0
        faults = (fault for fault in card.faults if fault.overlaps(slot.start_utc, slot.end_utc))
        efficiency = max(
            each.instrument_efficiency
            for each in (weather, *(after_repairs(weather, [f], f.start_utc) for f in faults))
        )
        local = (
            e for e in card.sector_events if e.event_type in CONDITIONS and e.overlaps(slot.start_utc, slot.end_utc)
        )
        boost = prod(max(1.0, prod(each.multipliers[1:]) / each.multipliers.seeing_arcsec) for each in local)
        quality = efficiency * weather.transparency * weather.sky_quality / weather.seeing_arcsec / card.scoring["q0"]
        return float(quality * boost * light_per_quality_second(card) * ROUNDING)

    def _best_window(self, pieces: list[tuple[int, int, float]]) -> float:
        """`pieces` have a start, an end and a rate, and may leave gaps."""
        edges = [edge for start, end, _ in pieces for edge in (start, end)]
        parts = [part for start, end, rate in pieces for part in ((end - start) * rate, 0.0)]
        seconds = min(self.card.instrument.max_duration_seconds, edges[-1] - edges[0]) if pieces else 0
        return max(amount for amount, _ in window_sums(edges, parts[:-1], seconds)) if pieces else 0.0

    def _share(self, spot: Position, radius_deg: float, sidereal_deg: float, closures: list[Event]) -> float:
        """Of the zenith's light, the most that a hit within the radius gets."""
        altitude_deg, azimuth_deg = self.card.sky.alt_az_deg(spot, sidereal_deg)
        if altitude_deg + radius_deg < self.card.minimum_altitude_deg:
            return 0.0
        if any(each.sector and depth_deg(each.sector, altitude_deg, azimuth_deg) > radius_deg for each in closures):
            return 0.0
        return float(airmass(min(90.0, altitude_deg + radius_deg)) ** -self.card.scoring["airmass_exponent"])

    def shares(self, spot: Position) -> Sequence[float]:
        """By sky, the most of the zenith's light that a hit gets. It leaves out the Moon and the passing sectors."""
        latitude, shares = radians(self.card.sky.latitude_deg), array("f", [0.0] * SKIES)
        middle, swing = sin(latitude) * spot.sin_dec, cos(latitude) * spot.cos_dec
        least_sine = sin(radians(self.card.minimum_altitude_deg)) - 1e-9
        tops_deg = [each.sector.max_altitude_deg for each in self._lasting if each.sector]
        hidden_sine = sin(radians(max(tops_deg, default=-90.0)))
        for sky, light in enumerate(self.sky_lights):
            sidereal_deg = (sky + 0.5) / SKIES * 360
            away_deg = abs((sidereal_deg - spot.ra_deg + 180) % 360 - 180)
            if light and middle + swing * cos(radians(max(0.0, away_deg - 180 / SKIES))) >= least_sine:
                sine = middle + swing * cos(radians(max(0.0, away_deg - SKY_DRIFT_DEG)))
                if sine > hidden_sine or self._share(spot, SKY_DRIFT_DEG, sidereal_deg, self._lasting):
                    shares[sky] = self._dimming[max(0, int(sine * SINE_STEPS))]
        return shares

    def most_light(self, shares: Sequence[float]) -> float:
        """Of one exposure, for a target with these shares."""
        skies = ceil(self.card.instrument.max_duration_seconds / SKY_SECONDS) + 1
        sums = [0.0, *accumulate(list(map(mul, self._best_passes, shares)) * (2 + skies // SKIES))]
        return float(min(max(shares) * self._most_light, max(map(sub, sums[skies:], sums))))

    def can_reach(self, target: int, factor: float, span: Span) -> bool:
        """False only if no exposure within the time gives the target this factor."""
        _, spot, _, flux, *_ = self.card.targets[target]
        ups = ((rises - 1, sets + 1) for rises, sets in times_up(self.card, spot, (span[0] - 1, span[1] + 1)))
        return factor <= 0 or any(flux * self._best_window(list(self._ticks(spot, *up))) >= factor for up in ups)

    def _ticks(self, spot: Position, start_utc: int, end_utc: int) -> Iterator[tuple[int, int, float]]:
        card, radius_deg = self.card, drift_deg(TICK_SECONDS)
        decay_deg, exponent, penalty = card.sky.lunar_model
        nearby = [each for each in self._closures if each.overlaps(start_utc, end_utc)]
        for index in card.slots_within(start_utc, end_utc):
            opens, closes = max(start_utc, card.slots[index].start_utc), min(end_utc, card.slots[index].end_utc)
            for start in range(opens, closes if self._rates[index] else opens, TICK_SECONDS):
                end = min(closes, start + TICK_SECONDS)
                closures = [each for each in nearby if each.start_utc <= start and end <= each.end_utc]
                share = self._share(spot, radius_deg, card.sky.sidereal_deg((start + end) / 2), closures)
                moon = card.sky.moon((start + end) / 2)
                height = sin(radians(max(0.0, moon.altitude_deg - radius_deg - MOON_SLACK_DEG))) ** exponent
                nearness = exp(-(separation_deg(spot, moon.position) + MOON_SLACK_DEG) / decay_deg)
                loss = penalty * max(0.0, moon.lit_fraction - radians(MOON_SLACK_DEG)) * height * nearness
                yield start, end, self._rates[index] * share * (1 - loss)
