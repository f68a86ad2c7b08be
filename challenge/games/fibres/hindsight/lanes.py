"""The best of many small shifts of a field at once: each shift is one 16-bit lane of a long integer (SWAR)."""

from __future__ import annotations

import sys
from array import array
from math import floor

from ..cards.records import Instrument

STEPS = 14  # shifts along each axis, which together span one cell
_LANE_BITS = 16


class Lanes:
    def __init__(self, instrument: Instrument) -> None:
        self._side = instrument.grid_side
        dead = instrument.gap_deg / instrument.pitch_deg / 2 * STEPS  # at each edge of a cell

        def shifts(phase: int, carry: int) -> list[int]:
            """Those that put a point of this phase on the glass of its own cell (0) or of the one before it (1)."""
            return [shift for shift in range(STEPS) if dead < phase + carry * STEPS - shift + 0.5 < STEPS - dead]

        def parts(phase: int, stride: int) -> list[tuple[int, int]]:
            return [(carry, sum(1 << _LANE_BITS * stride * each for each in shifts(phase, carry))) for carry in (0, 1)]

        self._masks = [
            [
                [
                    (left, down, across * up)
                    for left, across in parts(x, 1)
                    for down, up in parts(y, STEPS)
                    if across * up
                ]
                for y in range(STEPS)
            ]
            for x in range(STEPS)
        ]

    def best_shift(self, points: list[tuple[float, float, float]]) -> tuple[float, float]:
        """`points` are (gain, x, y), in cells from the grid's corner. So is the shift, at most half a cell each way."""
        side, masks, total = self._side, self._masks, 0
        scale = ((1 << _LANE_BITS) - 1) / sum(point[0] for point in points)
        taken: dict[int, int] = {}  # by cell, the lanes in which a better point has its fibre
        for gain, x, y in sorted(points, reverse=True):
            column, x_phase = divmod(floor((x + 0.5) * STEPS), STEPS)
            row, y_phase = divmod(floor((y + 0.5) * STEPS), STEPS)
            won = 0
            for left, down, lanes in masks[x_phase][y_phase]:
                if 0 <= column - left < side and 0 <= row - down < side:
                    cell = (row - down) * side + column - left
                    if cell in taken:
                        before = taken[cell]
                        taken[cell] = after = before | lanes
                        won |= after ^ before
                    else:
                        taken[cell] = lanes
                        won |= lanes
            total += won * int(gain * scale)
        sums = array("H", total.to_bytes(STEPS * STEPS * _LANE_BITS // 8, "little"))
        if sys.byteorder == "big":
            sums.byteswap()
        y_shift, x_shift = divmod(sums.index(max(sums)), STEPS)
        return x_shift / STEPS - 0.5, y_shift / STEPS - 0.5
