"""The most that one exposure could bring a target, if every fault were repaired at its start."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice
from math import acos, ceil, degrees, floor, radians, sin
from typing import NamedTuple

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ....world.sky import Position, unit_vector
from ..cards.records import Card
from .light import SIDEREAL_DAY_SECONDS, TURN_DEG_PER_SECOND, Light, Span

FINALISTS = 4  # of the estimates, these many are scored exactly
REFINEMENTS_SECONDS = (400, 130, 40, 10)  # by which the best one's start is then moved


class Chance(NamedTuple):
    factor: float  # before the cap at 1
    start_utc: int
    end_utc: int


def times_up(card: Card, spot: Position, span: Span) -> Iterator[Span]:
    """The parts of a time in which a direction is at or above the altitude limit, rounded inwards to seconds."""
    latitude, (start_utc, end_utc) = radians(card.sky.latitude_deg), span
    swing = max(1e-12, (1 - sin(latitude) ** 2) ** 0.5 * spot.cos_dec)
    cosine = (sin(radians(card.minimum_altitude_deg)) - sin(latitude) * spot.sin_dec) / swing
    if cosine <= -1:
        yield span
    elif cosine < 1:
        half_seconds = degrees(acos(cosine)) / TURN_DEG_PER_SECOND
        transit = start_utc - (card.sky.sidereal_deg(start_utc) - spot.ra_deg) % 360 / TURN_DEG_PER_SECOND
        while transit - half_seconds < end_utc:
            rises, sets = max(start_utc, ceil(transit - half_seconds)), min(end_utc, floor(transit + half_seconds))
            if rises < sets:
                yield rises, sets
            transit += SIDEREAL_DAY_SECONDS


def chances(light: Light, target: int, spans: list[Span]) -> Iterator[tuple[Chance, Span]]:
    """Estimates of the longest exposures that start or end with a slot; each with the time that it can move in."""
    card = light.card
    spot, flux = card.targets[target].position, card.targets[target].feature_flux
    direction = unit_vector(spot)
    for up in (up for span in spans for up in times_up(card, spot, span)):
        rises, sets = up
        seconds = min(sets - rises, card.instrument.max_duration_seconds)
        if seconds < card.instrument.min_duration_seconds:
            continue
        airs = (light.airs[index] for index in light.airs_within(*up))
        edges = sorted({rises, sets, *(each for air in airs for each in air[:2] if rises < each < sets)})
        parts = [
            light.exactly([spot], *part)[0][0]
            if light.meets_sector(direction, 0.0, *part)
            else light.estimate(direction, *part).light
            for part in zip(edges, edges[1:])
        ]
        for amount, start in window_sums(edges, parts, seconds):
            yield Chance(flux * amount, start, start + seconds), up


def window_sums(edges: list[int], parts: list[float], seconds: int) -> Iterator[tuple[float, int]]:
    """`parts` are spread evenly between the edges. Yields the sum and start of each window that meets an edge."""
    sums = [0.0, *accumulate(parts)]
    starts = {each - back for each in edges for back in (0, seconds) if edges[0] <= each - back <= edges[-1] - seconds}
    for start in sorted(starts):
        yield _sum_until(edges, sums, start + seconds) - _sum_until(edges, sums, start), start


def _sum_until(edges: list[int], sums: list[float], when: int) -> float:
    index = min(bisect_right(edges, when), len(edges) - 1)
    share = (edges[index] - when) / (edges[index] - edges[index - 1])
    return sums[index] - share * (sums[index] - sums[index - 1])


@lru_cache(maxsize=1)
def light_of(card: Card) -> Light:
    return Light(card)


def best_chance(card: Card, target: int) -> Chance | None:
    """An exposure that the scorer confirms; None if none that we tried brings any light."""
    light, (_, spot, _, flux, *_) = light_of(card), card.targets[target]

    def scored(start_utc: int, seconds: int, up: Span) -> tuple[Chance, Span]:
        start_utc = max(up[0], min(up[1] - seconds, start_utc))
        factor = flux * light.exactly([spot], start_utc, start_utc + seconds)[0][0]
        return Chance(factor, start_utc, start_utc + seconds), up

    def is_repaired(chance: Chance) -> bool:
        """The estimate does not know that a fault which starts in an exposure dims the rest of it."""
        return not any(chance.start_utc < fault.start_utc < chance.end_utc for fault in card.faults)

    spans = light.nights()
    for when in (fault.start_utc for fault in card.faults):
        spans += [part for start, end in spans if start < when < end for part in ((start, when), (when, end))]
    ranked = sorted(chances(light, target, spans), reverse=True)
    finalists = {*ranked[:FINALISTS], *islice((each for each in ranked if is_repaired(each[0])), FINALISTS)}
    if not finalists:
        return None
    best, up = max(scored(start, end - start, up) for (_, start, end), up in finalists)
    for step in REFINEMENTS_SECONDS:
        best = max(
            best, *(scored(best.start_utc + each, best.end_utc - best.start_utc, up)[0] for each in (-step, step))
        )
    return best if best.factor else None


def best_possible(card: Card, target: int) -> Json:
    """The keys that `inspect --target` and `hindsight` print."""
    chance = best_chance(card, target)
    return {
        "possible_factor": round(min(1.0, chance.factor), 6) if chance else 0.0,
        "possible_start_utc": chance and format_utc(chance.start_utc),
        "possible_seconds": chance and chance.end_utc - chance.start_utc,
    }
