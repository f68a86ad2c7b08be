"""A zone as a square grid of bins in altitude and azimuth, so that every field in it stands upright."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from math import asin, ceil, degrees, radians, sqrt
from struct import pack, unpack
from typing import NamedTuple

from ..card import Card
from ..sky import Horizon, Vector, dot
from ..targets import Target
from .lanes import MAX_LANE, LaneGrid

# A finer grid or ladder gained nothing: the time is better spent on more zones, and on refining.
BINS_PER_FIELD = 12  # to a side
ZONE_FIELDS = 1.25  # a zone's side
LANES = 9
LANE_RATIO = 1.5  # between two lanes' light
LONGEST_LIGHT = 1.1  # the first lane: the longest exposure at this site quality x q0, as on the best nights
USUAL_SUM = MAX_LANE // 16  # a usual best field's, so that far better and far worse ones both fit the lanes
MAX_TARGET = MAX_LANE // 4  # so that a few urgent duties in one field do not overflow it
MAX_BEND = 8.0  # the tangent of 83 degrees. Higher up the grid is too bent to follow
# A chart has 32 bits for each target: a place in bins, in fixed point, and a top bit that a comparison sets.
PLACE_BITS, FACTOR_BITS, TOP_BIT = 8, 12, 31
FRACTION_BITS = PLACE_BITS + FACTOR_BITS
OUTSIDE = -1  # the cell of a bin that is on no fibre's glass


class Chart(NamedTuple):
    """Some targets' places about a centre. Each term is a big integer with 32 bits for each of them (SWAR)."""

    numbers: list[int]
    axes: tuple[Vector, Vector]  # along which u and v are measured
    terms: tuple[int, ...]  # 1, u, v, uu, uv and vv


class Binned(NamedTuple):
    """The targets that are in the grid at one moment."""

    numbers: list[int]
    bins: list[int]  # of each, row by row


class Raster:
    def __init__(self, card: Card) -> None:
        per_cell = max(1, round(BINS_PER_FIELD / card.grid_side))
        per_glass = max(1, round(per_cell * card.glass_share))
        pointings = ceil(ZONE_FIELDS * card.grid_side * per_cell)
        self.grid = LaneGrid(card.grid_side, per_cell, per_glass, pointings, LANES)
        self.lights = [card.max_seconds * LONGEST_LIGHT / card.scoring["q0"] / LANE_RATIO**k for k in range(LANES)]
        self._bin_rad = card.pitch_rad / per_cell
        self.zone_side_rad = pointings * self._bin_rad
        self.pointings_per_zone = pointings**2
        self._lowest_rad = radians(card.site["minimum_altitude_deg"])
        self._middle = (pointings - 1 + per_cell - per_glass) / 2  # the pointing at the zone's centre
        cell_at = [
            at // per_cell if at < card.grid_side * per_cell and at % per_cell < per_glass else OUTSIDE
            for at in range(self.grid.side)
        ]
        self._cells = [OUTSIDE if OUTSIDE in (y, x) else y * card.grid_side + x for y in cell_at for x in cell_at]

    def chart(self, centre: Vector, targets: Sequence[Target]) -> Chart:
        x, y, z = centre
        level = sqrt(x * x + y * y)  # a zone's centre is never exactly at a pole
        axes = (ax, ay, _), (bx, by, bz) = (y / level, -x / level, 0.0), (-z * x / level, -z * y / level, level)
        scale, directions = (1 << PLACE_BITS) / self._bin_rad, [target.direction for target in targets]
        us = [round(scale * (px * ax + py * ay)) for px, py, _ in directions]
        vs = [round(scale * (px * bx + py * by + pz * bz)) for px, py, pz in directions]
        squares = ([p * q >> PLACE_BITS for p, q in zip(*pair)] for pair in ((us, us), (us, vs), (vs, vs)))
        ones = int.from_bytes(b"\1\0\0\0" * len(targets), "little")
        terms = (_signed(values, ones) for values in (us, vs, *squares))
        return Chart([target.number for target in targets], axes, (ones, *terms))

    def binned(self, chart: Chart, centre: Vector, horizon: Horizon) -> Binned:
        """Turn a chart with the sky. With x across and y upward, the grid bends them to x + bxy and y - bxx/2."""
        (ones, u, v, uu, uv, vv), side, height = chart.terms, self.grid.side, min(1.0, horizon.height(centre))
        east, north = dot(horizon.up, chart.axes[0]), dot(horizon.up, chart.axes[1])
        level = sqrt(east * east + north * north)
        sin, cos = (east / level, north / level) if level else (0.0, 1.0)
        unit, bend = 1 << FACTOR_BITS, height / max(level, 1 / MAX_BEND) * self._bin_rad
        bent, middle = unit * bend, ones * (side << FRACTION_BITS - 1 | 1 << TOP_BIT)
        xs = middle + round(unit * cos) * u - round(unit * sin) * v
        xs += round(bent * cos * sin) * (uu - vv) + round(bent * (cos * cos - sin * sin)) * uv
        ys = middle + round(unit * sin) * u + round(unit * cos) * v
        ys -= round(bent * cos * cos / 2) * uu - round(bent * cos * sin) * uv + round(bent * sin * sin / 2) * vv
        lowest_row = min(side, max(0.0, side / 2 + (self._lowest_rad - asin(height)) / self._bin_rad))
        ends = ones * (side << FRACTION_BITS)
        risen = ys - ones * round(lowest_row * (1 << FRACTION_BITS))
        inside = ((xs ^ xs - ends) & (risen ^ ys - ends)) >> TOP_BIT & ones
        wholes = inside * ((1 << TOP_BIT - FRACTION_BITS) - 1)
        bins = (ys >> FRACTION_BITS & wholes) * side + (xs >> FRACTION_BITS & wholes)
        count = len(chart.numbers)
        is_inside = inside.to_bytes(4 * count, "little")[::4]
        all_bins = unpack(f"<{count}I", bins.to_bytes(4 * count, "little"))
        return Binned(list(compress(chart.numbers, is_inside)), list(compress(all_bins, is_inside)))

    def sums(self, binned: Binned, packed: list[bytes | None], pack_lanes: Callable[[int], bytes]) -> int:
        """Every field's sum. `packed` keeps each target's lanes, by its number, once `pack_lanes` has made them."""
        grid, empty, greater = self.grid, self.grid.empty_bin, self.grid.greater
        bins, is_empty = [empty] * (grid.side * grid.side), True
        for number, index in zip(*binned):
            if (lanes := packed[number]) is None:
                lanes = packed[number] = pack_lanes(number)
            if lanes is not empty:
                bins[index], is_empty = lanes if bins[index] is empty else greater(bins[index], lanes), False
        return 0 if is_empty else grid.field_sums(bins)

    def lanes_of(self, surpluses: Iterable[float], scales: Iterable[float]) -> bytes:
        values = [ceil(surplus * scale) for surplus, scale in zip(surpluses, scales)]
        if (greatest := max(values)) > MAX_TARGET or min(values) < 0:  # rounding can leave a surplus just below 0
            values = [min(MAX_TARGET, max(0, value)) for value in values]
        return self.grid.pack(values) if greatest > 0 else self.grid.empty_bin

    def scales(self, priority: float) -> list[float]:
        """What each lane's surplus is multiplied by, so that a field of this priority sums to about USUAL_SUM."""
        return [USUAL_SUM / (light * priority) for light in self.lights]

    def cells(self, binned: Binned, sums: int, lane: int) -> list[tuple[int, int]]:
        """The cell and the number of each target in a lane's best field."""
        row, column = self.grid.place_of(sums, lane)
        cells = [OUTSIDE] * (row * self.grid.side + column) + self._cells
        return [(cell, number) for number, index in zip(*binned) if (cell := cells[index]) != OUTSIDE]

    def aim(self, centre: Vector, horizon: Horizon, sums: int, lane: int) -> tuple[float, float]:
        """The altitude and the azimuth of a lane's best field."""
        row, column = self.grid.place_of(sums, lane)
        alt_deg, az_deg = horizon.alt_az_deg(centre)
        level = sqrt(max(1 / MAX_BEND**2, 1 - horizon.height(centre) ** 2))
        bin_deg = degrees(self._bin_rad)
        return alt_deg + (row - self._middle) * bin_deg, az_deg + (column - self._middle) * bin_deg / level


def _signed(values: list[int], ones: int) -> int:
    """The sum of each value, shifted to its 32 bits. One below 0 borrows from the next, and a later sum repays that."""
    unsigned = int.from_bytes(pack(f"<{len(values)}i", *values), "little")
    return unsigned - ((unsigned >> TOP_BIT & ones) << TOP_BIT + 1)
