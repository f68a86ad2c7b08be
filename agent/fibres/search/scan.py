"""The broad part of the search: a zone's best pointing and duration, to within a bin and a lane."""

from __future__ import annotations

from collections.abc import Iterable
from math import ceil, degrees, radians, sqrt, tan
from typing import NamedTuple

from ..card import Card
from ..exposure import priority_of
from ..planning.reserves import Reserves
from ..sky import Sky
from .lanes import MAX_LANE, LaneGrid
from .view import ZoneView
from .zones import Member, Zone

# A finer grid or ladder gained nothing: the time is better spent on more zones, and on refining.
BINS_PER_FIELD = 12  # to a side
ZONE_FIELDS = 1.25  # a zone's side
LANES = 9
LANE_RATIO = 1.5  # between two lanes' light
LONGEST_LIGHT = 1.1  # the first lane: the longest exposure at this site quality x q0, as on the best nights
STRETCH = 1.22  # a lane this much longer than allowed still stands for the longest allowed
USUAL_SUM = MAX_LANE // 16  # a usual best field's, so that far better and far worse ones both fit the lanes
MAX_TARGET = MAX_LANE // 4  # so that a few urgent duties in one field do not overflow it
RESCALE_RATIO = 4.0  # a new unit empties the caches, so it is kept while the priorities stay within this
FIRST_PRIORITY = 0.01  # points a second, until a search has told
MAX_BEND = 8.0  # the tangent of 83 degrees. Higher up the grid is too bent to follow
# What a scan costs, in the steps of pace.py.
STEPS_PER_ZONE, STEPS_PER_MEMBER, STEPS_PER_LANE = 80.0, 1.4, 0.04


class Find(NamedTuple):
    priority: float
    zone: Zone
    seconds: float
    sums: int
    lane: int


class Scanner:
    def __init__(self, card: Card, reserves: Reserves, target_count: int) -> None:
        bins_per_cell = max(1, round(BINS_PER_FIELD / card.grid_side))
        bins_per_glass = max(1, round(bins_per_cell * card.glass_share))
        pointings = ceil(ZONE_FIELDS * card.grid_side * bins_per_cell)
        self._card, self._reserves = card, reserves
        self._grid = LaneGrid(card.grid_side, bins_per_cell, bins_per_glass, pointings, LANES)
        self._bin_rad = card.pitch_rad / bins_per_cell
        self._middle = (pointings - 1 + bins_per_cell - bins_per_glass) / 2  # the pointing at the zone's centre
        self._lights = [card.max_seconds * LONGEST_LIGHT / card.scoring["q0"] / LANE_RATIO**k for k in range(LANES)]
        self._target_count = target_count
        self.zone_side_rad = pointings * self._bin_rad
        self.pointings_per_zone = pointings**2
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
        members = zone.members(self._reserves.is_finished)
        bins = self._fill(zone, members, sky, zone_view.band)
        sums = self._grid.field_sums(bins) if bins else 0
        finds, offer = [], 0.0
        for lane, total in enumerate(self._grid.best_sums(sums) if sums else ()):
            light, is_last = self._lights[lane], lane == LANES - 1
            seconds = max(light / zone_view.quality, zone_view.shortest_seconds)
            priority = priority_of(total * self._unit * light, seconds)
            if is_last or seconds < self._card.max_seconds * STRETCH:
                offer = max(offer, priority / zone_view.quality)
            if total and (is_last or seconds < zone_view.longest_seconds * STRETCH):
                finds.append(Find(priority * zone_view.open_chance, zone, seconds, sums, lane))
        zone.remember(offer, is_high)
        return finds, STEPS_PER_ZONE + STEPS_PER_MEMBER * len(members) + STEPS_PER_LANE * LANES * len(bins)

    def aim(self, find: Find, sky: Sky) -> tuple[float, float]:
        """A find's altitude and azimuth."""
        row, column = self._grid.place_of(find.sums, find.lane)
        alt_deg, az_deg = sky.alt_az_deg(find.zone.centre)
        level = sqrt(max(1 / MAX_BEND**2, 1 - sky.height(find.zone.centre) ** 2))
        bin_deg = degrees(self._bin_rad)
        return alt_deg + (row - self._middle) * bin_deg, az_deg + (column - self._middle) * bin_deg / level

    def _fill(self, zone: Zone, members: list[Member], sky: Sky, band: int) -> list[bytes]:
        """The zone's bins, in altitude and azimuth, so that every field in it stands upright; none if all are empty."""
        grid, packed, empty = self._grid, self._packed[band], self._grid.empty_bin
        alt_deg, az_deg = sky.alt_az_deg(zone.centre)
        _, across, upward = sky.axes(alt_deg, az_deg)
        (ax, ay, az), (bx, by, bz) = ([each / self._bin_rad for each in axis] for axis in (across, upward))
        bend = min(MAX_BEND, tan(radians(alt_deg))) * self._bin_rad
        side, half, half_bend = grid.side, grid.side / 2, bend / 2
        lowest_row = max(0.0, half + radians(self._card.site["minimum_altitude_deg"] - alt_deg) / self._bin_rad)
        bins, is_empty = [empty] * (side * side), True
        for px, py, pz, number in members:
            x, y = px * ax + py * ay + pz * az, px * bx + py * by + pz * bz
            column, row = half + x + x * y * bend, half + y - x * x * half_bend
            if 0.0 <= column < side and lowest_row <= row < side:
                if (lanes := packed[number]) is None:
                    lanes = packed[number] = self._pack(number, band)
                if lanes is not empty:
                    index, is_empty = int(row) * side + int(column), False
                    bins[index] = lanes if bins[index] is empty else grid.greater(bins[index], lanes)
        return [] if is_empty else bins

    def _pack(self, number: int, band: int) -> bytes:
        """A target's surplus a second of light, for each lane."""
        surplus, multiplier = self._reserves.worth(number).surplus, self._card.multipliers[band]
        values = [ceil(surplus(light, multiplier) * scale) for light, scale in self._scales]
        if (greatest := max(values)) > MAX_TARGET or min(values) < 0:  # rounding can leave a surplus just below 0
            values = [min(MAX_TARGET, max(0, value)) for value in values]
        return self._grid.pack(values) if greatest else self._grid.empty_bin

    def _set_unit(self, priority: float) -> None:
        self._unit = priority / USUAL_SUM
        self._scales = [(light, 1 / (light * self._unit)) for light in self._lights]
        self._packed: list[list[bytes | None]] = [[None] * self._target_count for _ in self._card.multipliers]
