"""Limits on light that no exposure can pass. Every approximation here errs upwards."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil, exp, floor, prod, radians, sin

from ....world.sky import Position, airmass, separation_deg
from ..cards.records import CONDITIONS, LAUNCH, TERRAIN, Card, Event
from ..rules.exposure import PIECE_SECONDS, after_repairs
from .light import SIDEREAL_DAY_SECONDS, TURN_DEG_PER_SECOND, Span, depth_deg, light_per_quality_second
from .reach import times_up, window_sums

SKIES = 360  # a sidereal day is cut into so many parts
TICK_SECONDS = 60  # for one target
MOON_SLACK_DEG = 0.05  # the Moon moves less than this among the stars in a tick and a piece
ROUNDING = 1 + 1e-6


def drift_deg(seconds: float) -> float:
    """How far the sky can be from where it is in the middle of this time, when the scorer looks at it."""
    return TURN_DEG_PER_SECOND * (seconds + PIECE_SECONDS) / 2


SKY_DRIFT_DEG = drift_deg(SIDEREAL_DAY_SECONDS / SKIES)


class Limits:
    def __init__(self, card: Card) -> None:
        self.card = card
        self._rates = [self._zenith_rate(index) for index in range(len(card.slots))]
        self._closures = [e for e in card.sector_events if e.force_close or e.event_type in (LAUNCH, TERRAIN)]
        self._lasting = [
            each for each in self._closures if each.start_utc <= card.start_utc and card.end_utc <= each.end_utc
        ]
        self.sky_lights = [0.0] * SKIES  # at the zenith, over the whole survey
        for slot, rate in zip(card.slots, self._rates):
            first = card.sky.sidereal_deg(slot.start_utc) / 360 * SKIES
            last = first + (slot.end_utc - slot.start_utc) / SIDEREAL_DAY_SECONDS * SKIES
            for sky in range(floor(first), ceil(last)):
                share = min(last, sky + 1) - max(first, sky)
                self.sky_lights[sky % SKIES] += rate * share * SIDEREAL_DAY_SECONDS / SKIES
        pieces = [(slot.start_utc, slot.end_utc, rate) for slot, rate in zip(card.slots, self._rates)]
        self.most_light = self._best_window(pieces)  # of one exposure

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

    def shares(self, spot: Position, radius_deg: float) -> list[float]:
        """By sky. It leaves out the Moon, and the sectors that come and go."""
        return [
            light and self._share(spot, radius_deg + SKY_DRIFT_DEG, (sky + 0.5) / SKIES * 360, self._lasting)
            for sky, light in enumerate(self.sky_lights)
        ]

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
