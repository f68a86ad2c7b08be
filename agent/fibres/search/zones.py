"""The sky in zones of about one field, and which of them to look at next.

There is time to scan only some of the zones that are up. Each remembers what it offered when it was last scanned, and
the best are scanned again: the grid turns with the sky, so a zone offers new fields every hour.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import sin, sqrt
from random import Random

from ..atlas import Atlas, squares
from ..card import Card
from ..planning.market import Patch
from ..sky import Horizon, Sky, Vector
from ..targets import Target
from .raster import Binned, Chart, Raster

MEMORY_RATE = 0.5  # the weight of the latest scan
LUCK = 2.5  # how far a zone's next offer may be from its memory, as a share
PRICE_POWER = 0.7  # offers follow a patch's price, though less than in proportion
UNSEEN = 1e6  # the memory of a zone that was never scanned, so that it comes first
PRUNED_SHARE = 0.3  # of a chart's targets. Once so many are finished it is drawn anew, which costs as much as two scans


class Zone:
    def __init__(self, centre: Vector, patch: Patch, own: list[Target], targets: list[Target]) -> None:
        self.centre, self.patch = centre, patch
        self.own_numbers = [target.number for target in own]  # of the targets in its square
        self.targets = targets  # all that a field centred in it can hold
        self.memories = [UNSEEN, UNSEEN]  # while a part of it is below the lowest altitude, and once it is higher
        self.unfinished = targets  # and some that have been finished since
        self._chart: Chart | None = None

    def binned(self, raster: Raster, is_finished: list[bool], horizon: Horizon) -> Binned:
        chart = self._chart
        if not chart or sum(map(is_finished.__getitem__, chart.numbers)) > PRUNED_SHARE * len(chart.numbers):
            self.unfinished = [target for target in self.targets if not is_finished[target.number]]
            chart = self._chart = raster.chart(self.centre, self.unfinished)
        return raster.binned(chart, self.centre, horizon)

    def remember(self, offer: float, is_high: bool) -> None:
        """`offer` is its best priority at a quality of 1."""
        offer /= self.patch.price**PRICE_POWER
        memory = self.memories[is_high]
        self.memories[is_high] = offer if memory == UNSEEN else memory + MEMORY_RATE * (offer - memory)
        self.memories[False] = min(self.memories)  # it offers no more when it is low

    def discount(self, share: float) -> None:
        self.memories = [memory if memory == UNSEEN else share * memory for memory in self.memories]

    def forget(self) -> None:
        self.memories, self._chart, self.unfinished = [UNSEEN, UNSEEN], None, self.targets


class Zones:
    def __init__(self, card: Card, targets: list[Target], patch_of: list[Patch], side_rad: float) -> None:
        atlas = Atlas(targets, (side_rad + card.field_rad) / sqrt(2))
        self.near = atlas.near
        self.all: list[Zone] = []
        self._zone_of: dict[int, Zone] = {}
        self._by_patch: dict[Patch, list[Zone]] = {}
        for centre, inside in squares(targets, side_rad).items():
            zone = Zone(centre, patch_of[inside[0].number], inside, atlas.near(centre))
            self.all.append(zone)
            self._zone_of.update((target.number, zone) for target in inside)
            self._by_patch.setdefault(zone.patch, []).append(zone)
        self._half_side = sin(min(1.0, side_rad / 2))
        self._random = Random(0)  # the same draws in every run

    def of(self, target: Target) -> Zone:
        return self._zone_of[target.number]

    def is_high(self, zone: Zone, sky: Sky) -> bool:
        """Whether its fields are clear of the lowest altitude."""
        return sky.height(zone.centre) > sky.lowest_height + self._half_side

    def ranked(self, sky: Sky, promise: Callable[[Vector], float]) -> Iterator[Zone]:
        """The zones that are up, the likeliest first. `promise` scales what a direction offers now."""
        (ux, uy, uz), lowest, random = sky.up, sky.lowest_height - self._half_side / 2, self._random.random
        high = sky.lowest_height + self._half_side
        zones: list[Zone] = []
        keys: list[float] = []
        for patch, within in self._by_patch.items():
            if sky.height(patch.centre) > lowest - patch.reach:
                scale = promise(patch.centre) * patch.price**PRICE_POWER
                for zone in within:
                    x, y, z = zone.centre
                    if (height := x * ux + y * uy + z * uz) > lowest:
                        keys.append(scale * zone.memories[height > high] * (1 + LUCK * random()))
                        zones.append(zone)
        return (zones[index] for index in sorted(range(len(keys)), key=keys.__getitem__, reverse=True))
