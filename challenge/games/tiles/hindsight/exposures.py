"""Every exposure that the rules allow, and what it would score."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate
from operator import xor
from typing import NamedTuple

from ..rules.conditions import Conditions
from ..scenario.records import Scenario, Tile
from .ticks import Ticks
from .tracks import NightTracks, Track


class Row(NamedTuple):
    """A tile's exposures that complete. A value has the best program, and the coverage bonus at evenness 1."""

    tile: Tile
    length: int  # in ticks
    starts: array[int]
    values: array[float]

    def starts_in(self, ticks: range) -> array[int]:
        return self.starts[bisect_left(self.starts, ticks.start) : bisect_left(self.starts, ticks.stop)]

    def value_at(self, start: int) -> float:
        return self.values[bisect_left(self.starts, start)]


class Exposures:
    """Tiles are numbered as in `rows`, and a set of them is an integer with those bits."""

    def __init__(self, scenario: Scenario, on_night: Callable[[float], None] = lambda share: None) -> None:
        self.scenario = scenario
        self.ticks = ticks = Ticks(scenario)
        self.conditions = Conditions(scenario)
        self.rows = [
            Row(tile, tile.exptime_seconds // ticks.seconds, array("i"), array("d")) for tile in scenario.tiles.values()
        ]
        self.interrupted: dict[int, dict[int, int]] = {}  # the tiles that weather stops, by start and end
        self.cut_short: set[tuple[int, int]] = set()  # start and end of those that pay for setting, or for dawn
        self._toggles = [0] * (ticks.count + 1)
        for done, night in enumerate(scenario.nights):
            on_night(done / len(scenario.nights))
            tonight = NightTracks(self.conditions, ticks, night)
            for number in range(len(self.rows)):
                self._add(number, tonight)
        self.completable = list(accumulate(self._toggles, xor))  # by tick: the tiles that make idling cost

    def _add(self, number: int, night: NightTracks) -> None:
        row = self.rows[number]
        track = night.track(row.tile)
        if track is None:
            return
        values, zero = night.values(row.tile, track), night.first_tick
        for first, clear_stop, stop in track.clear_runs():
            safe_stop = max(first, clear_stop - row.length + 1)
            row.starts.extend(range(zero + first, zero + safe_stop))
            row.values.extend(values[first - track.first : safe_stop - track.first])
            self._mark_completable(number, zero + first, zero + safe_stop)
            for start in range(safe_stop, stop):
                self._add_risky(number, night, track, start, values[start - track.first])

    def _add_risky(self, number: int, night: NightTracks, track: Track, start: int, value: float) -> None:
        """An exposure during which the tile sets, the sky closes or the night ends."""
        row, zero = self.rows[number], night.first_tick
        end, completable = start, True
        for first, stop in night.segments(row.length)[start]:
            if not track.is_legal(2 * first):
                break
            if not track.is_open[2 * (first - track.first)]:
                ends = self.interrupted.setdefault(zero + start, {})
                ends[zero + first] = ends.get(zero + first, 0) | 1 << number
                return
            end, completable = stop, completable and track.is_legal(first + stop)
        if end < start + row.length:
            self.cut_short.add((zero + start, zero + end))
            return
        row.starts.append(zero + start)
        row.values.append(value)
        if completable:
            self._mark_completable(number, zero + start, zero + start + 1)

    def _mark_completable(self, number: int, start: int, stop: int) -> None:
        self._toggles[start] ^= 1 << number
        self._toggles[stop] ^= 1 << number
