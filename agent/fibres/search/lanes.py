"""Every pointing and duration of a zone at once, with one big integer as a vector of 16-bit lanes (SWAR).

The zone is a square grid of bins, several to a fibre's cell, and each bin has a lane for each duration. Shifting the
integer moves the whole grid. A few shifts with a lane-wise maximum give each cell's best target for every pointing,
and a few shifts with additions give every field's sum.
"""

from __future__ import annotations

from collections.abc import Sequence
from struct import pack, unpack

LANE_BITS = 16
TOP_BIT = LANE_BITS - 1  # kept clear, so that a subtraction shows which lane is the greater
MAX_LANE = (1 << TOP_BIT) - 1


class LaneGrid:
    def __init__(self, grid_side: int, bins_per_cell: int, bins_per_glass: int, pointings: int, lanes: int) -> None:
        """A zone has `pointings` pointings to a side, a bin apart."""
        self.side = pointings + grid_side * bins_per_cell - 1  # in bins
        self.empty_bin = bytes(2 * lanes)
        self._grid_side, self._bins_per_cell, self._bins_per_glass = grid_side, bins_per_cell, bins_per_glass
        self._lanes, self._bin_format = lanes, f"<{lanes}H"
        self._bin_bits = lanes * LANE_BITS
        self._used_bins = pointings * self.side

        def repeated(value: int, bins: int) -> bytes:
            return self.pack([value] * lanes) * bins

        self._tops = int.from_bytes(repeated(1 << TOP_BIT, self.side**2), "little")
        self._bin_tops = int.from_bytes(repeated(1 << TOP_BIT, 1), "little")
        self._rows = (1 << self._used_bins * self._bin_bits) - 1
        row = repeated(MAX_LANE, pointings) + repeated(0, self.side - pointings)
        self._pointings = int.from_bytes(row * pointings, "little")
        self._folds = []  # the bits of the lower half, a mask for them, and their top bits
        bins = self._used_bins
        while bins > 1:
            bins = (bins + 1) // 2
            mask = (1 << bins * self._bin_bits) - 1
            self._folds.append((bins * self._bin_bits, mask, self._tops & mask))

    def pack(self, values: Sequence[int]) -> bytes:
        return pack(self._bin_format, *values)

    def greater(self, one: bytes, other: bytes) -> bytes:
        """For two targets in one bin."""
        greatest = _lane_max(int.from_bytes(one, "little"), int.from_bytes(other, "little"), self._bin_tops)
        return greatest.to_bytes(len(one), "little")

    def field_sums(self, bins: list[bytes]) -> int:
        """Each field's sum, in the bin of its first corner. `bins` goes row by row."""
        grid, tops = int.from_bytes(b"".join(bins), "little"), self._tops
        column_bits, row_bits = self._bin_bits, self._bin_bits * self.side
        for stride_bits in (column_bits, row_bits):
            covered = 1
            while covered < self._bins_per_glass:
                more = min(covered, self._bins_per_glass - covered)
                grid = _lane_max(grid, grid >> more * stride_bits, tops)
                covered += more
        grid = _run_sum(grid, self._grid_side, self._bins_per_cell * row_bits) & self._rows
        return _run_sum(grid, self._grid_side, self._bins_per_cell * column_bits) & self._pointings

    def best_sums(self, sums: int) -> tuple[int, ...]:
        """The greatest of each lane."""
        for bits, mask, tops in self._folds:
            sums = _lane_max(sums & mask, sums >> bits, tops)
        return unpack(self._bin_format, sums.to_bytes(len(self.empty_bin), "little"))

    def place_of(self, sums: int, lane: int) -> tuple[int, int]:
        """The row and the column of the first pointing with that lane's greatest sum."""
        values = memoryview(sums.to_bytes(self._used_bins * len(self.empty_bin), "little")).cast("H")[
            lane :: self._lanes
        ]
        column = unpack(f"<{self._used_bins}H", values.tobytes())
        return divmod(column.index(max(column)), self.side)


def _lane_max(one: int, other: int, tops: int) -> int:
    excess = (one | tops) - other  # a lane keeps its top bit where `one` is no less
    flags = excess & tops
    return other + (excess & (flags - (flags >> TOP_BIT)))


def _run_sum(grid: int, count: int, stride_bits: int) -> int:
    """The sum of `count` copies, each shifted one stride further, by doubling."""
    if count == 1:
        return grid
    half = _run_sum(grid, count // 2, stride_bits)
    total = half + (half >> count // 2 * stride_bits)
    return total + (grid >> (count - 1) * stride_bits) if count % 2 else total
