"""The broad part of the search: a zone's best pointing and duration, to within a bin and a lane."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from ..card import Card
from ..exposure import priority_of
from ..planning.reserves import Reserves
from ..sky import Sky
from .raster import LANES, USUAL_SUM, Raster
from .view import ZoneView
from .zones import Zone

STRETCH = 1.22  # a lane this much longer than allowed still stands for the longest allowed
RESCALE_RATIO = 4.0  # a new unit empties the caches, so it is kept while the priorities stay within this
FIRST_PRIORITY = 0.01  # points a second, until a search has told
# What a scan costs, in the steps of pace.py.
STEPS_PER_ZONE, STEPS_PER_MEMBER, STEPS_PER_BIN = 80.0, 1.1, 0.16


def steps_of(raster: Raster, members: int, sums: int) -> float:
    return STEPS_PER_ZONE + STEPS_PER_MEMBER * members + STEPS_PER_BIN * raster.grid.side**2 * bool(sums)


class Find(NamedTuple):
    priority: float
    zone: Zone
    seconds: float
    sums: int
    lane: int


class Scanner:
    def __init__(self, card: Card, raster: Raster, reserves: Reserves, target_count: int) -> None:
        self._card, self._raster, self._reserves = card, raster, reserves
        self._target_count = target_count
        self._set_unit(FIRST_PRIORITY)

    def follow(self, priority: float) -> None:
        """Keep the lanes' unit near the priorities that win."""
        if priority > 0 and not 1 / RESCALE_RATIO < priority / (self._unit * USUAL_SUM) < RESCALE_RATIO:
            self._set_unit(priority)

    def forget(self, numbers: Iterable[int]) -> None:
        """These targets' worth has changed."""
        dark, bright, backup = self._packed
        for number in numbers:
            dark[number] = bright[number] = backup[number] = None

    def scan(self, zone: Zone, sky: Sky, zone_view: ZoneView, is_high: bool) -> tuple[list[Find], float]:
        """The zone's best for each duration that is allowed, and the steps that it took."""
        raster, band = self._raster, zone_view.band
        binned = zone.binned(raster, self._reserves.is_finished, sky)
        sums = raster.sums(binned, self._packed[band], partial(self._pack, self._card.multipliers[band]))
        finds, offer = [], 0.0
        for lane, total in enumerate(raster.grid.best_sums(sums) if sums else ()):
            light, is_last = raster.lights[lane], lane == LANES - 1
            seconds = max(light / zone_view.quality, zone_view.shortest_seconds)
            priority = priority_of(total * self._unit * light, seconds)
            if is_last or seconds < self._card.max_seconds * STRETCH:
                offer = max(offer, priority / zone_view.quality)
            if total and (is_last or seconds < zone_view.longest_seconds * STRETCH):
                finds.append(Find(priority * zone_view.open_chance, zone, seconds, sums, lane))
        zone.remember(offer, is_high)
        return finds, steps_of(raster, len(binned.numbers), sums)

    def _pack(self, multiplier: float, number: int) -> bytes:
        surpluses = self._reserves.worth(number).surpluses(self._raster.lights, multiplier)
        return self._raster.lanes_of(surpluses, self._scales)

    def _set_unit(self, priority: float) -> None:
        self._unit, self._scales = priority / USUAL_SUM, self._raster.scales(priority)
        self._packed: list[list[bytes | None]] = [[None] * self._target_count for _ in self._card.multipliers]
