"""The instants at which a cursor can stand."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from math import gcd

from ....formats.errors import KitError
from ..scenario.records import Scenario

MAX_TICKS = 1_000_000  # a season has 48,000
MAX_TILE_TICKS = 100_000_000  # 1,600 tiles over 30 nights have 13 million, and over a season 76 million


class Ticks:
    """The nights laid end to end, and cut into ticks that divide every slot and every exposure.

    A cursor moves by a whole exposure or to a slot's start, so it is always at the start of a tick.
    """

    def __init__(self, scenario: Scenario) -> None:
        slots, tiles = scenario.slots, scenario.tiles.values()
        lengths = [slot.end_utc - slot.start_utc for slot in slots]
        self.seconds = gcd(*lengths, *(tile.exptime_seconds for tile in tiles))
        self.slot_starts = [0, *accumulate(length // self.seconds for length in lengths)]  # ends with `count`
        self.count = self.slot_starts[-1]
        if self.count > MAX_TICKS or self.count * len(tiles) > MAX_TILE_TICKS:
            raise KitError(
                f"{scenario.folder} is too large for hindsight: {len(tiles):,} tiles and {self.count:,} possible "
                f"starts, {self.seconds} s apart (the limits are {MAX_TICKS:,} starts and {MAX_TILE_TICKS:,} tiles "
                "x starts); use fewer nights or tiles, or exposure and slot lengths with a larger common divisor"
            )
        self.utc = [when for slot in slots for when in range(slot.start_utc, slot.end_utc, self.seconds)]
        self.slot_of = [index for index, length in enumerate(lengths) for _ in range(length // self.seconds)]
        self.slot_of.append(len(slots))

    def of_slots(self, slot_indices: range) -> range:
        return range(self.slot_starts[slot_indices.start], self.slot_starts[slot_indices.stop])

    def between(self, start_utc: int, end_utc: int) -> range:
        """The ticks that start in this half-open interval."""
        return range(bisect_left(self.utc, start_utc), bisect_left(self.utc, end_utc))

    def slots_starting_in(self, start: int, stop: int) -> range:
        """The slots whose first tick is at or after `start` and before `stop`."""
        return range(bisect_left(self.slot_starts, start), bisect_left(self.slot_starts, stop))
