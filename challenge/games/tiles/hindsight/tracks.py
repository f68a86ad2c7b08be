"""The engine's arithmetic for a whole night at once, as there are millions of exposures. A test holds the two equal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, zip_longest
from operator import add, and_, mul
from typing import NamedTuple

from ....world.nights import Night, Weather
from ....world.sky import airmass
from ..rules.conditions import Conditions
from ..scenario.records import Tile
from .ticks import Ticks

MAX_CLIMB_DEG_PER_SECOND = 0.0042  # the sky turns 0.00418 degrees a second


class Track(NamedTuple):
    """A tile over whole slots of one night, from its tick `first`. The lists go by half ticks, for the midpoints."""

    first: int
    legal: list[bool]
    is_open: list[bool]
    qualities: list[float]

    def is_legal(self, half_tick: int) -> bool:
        index = half_tick - 2 * self.first
        return index < len(self.legal) and self.legal[index]

    def clear_runs(self) -> Iterator[tuple[int, int, int]]:
        """Each run of ticks that start legal and open: its first, the stop of those that stay so, and its stop."""
        index = 2 * self.first
        for clear, run in groupby(map(and_, self.legal, self.is_open)):
            stop = index + len(list(run))
            if clear:
                yield (index + 1) // 2, stop // 2, (stop + 1) // 2
            index = stop


class NightTracks:
    """What all tiles share in one night. Its ticks count from the night's start."""

    def __init__(self, conditions: Conditions, ticks: Ticks, night: Night) -> None:
        self.conditions, self.night, self.tick_seconds = conditions, night, ticks.seconds
        self.sky, self.rules = conditions.scenario.sky, conditions.scenario.rules
        span, slots = ticks.of_slots(night.slot_indices), night.slot_indices
        self.first_tick = span.start
        self.edges = [start - span.start for start in ticks.slot_starts[slots.start : slots.stop + 1]]
        self.lengths = [stop - start for start, stop in zip(self.edges, self.edges[1:])]
        self.instants = [night.start_utc + half * ticks.seconds / 2 for half in range(2 * len(span))]
        self.sidereal_deg = [self.sky.sidereal_deg(when) for when in self.instants]
        self.moons = [self.sky.moon(when) for when in self.instants]
        self._slot_sidereal_deg = [self.sidereal_deg[2 * edge] for edge in self.edges[:-1]]
        self._segments: dict[int, list[list[tuple[int, int]]]] = {}
        self._columns: dict[int, list[tuple[list[int], list[float]]]] = {}

    def segments(self, length: int) -> list[list[tuple[int, int]]]:
        """By start: the first and the stop tick of each segment of an exposure, as far as the night goes."""
        if length not in self._segments:
            cuts = (
                [start, *(edge for edge in self.edges if start < edge < start + length), start + length]
                for start in range(self.edges[-1])
            )
            self._segments[length] = [[(a, b) for a, b in zip(at, at[1:]) if a < self.edges[-1]] for at in cuts]
        return self._segments[length]

    def track(self, tile: Tile) -> Track | None:
        """None if the tile stays too low, or is not available tonight."""
        if tile.available_from_utc >= self.night.end_utc or tile.available_until_utc <= self.night.start_utc:
            return None
        lowest_deg = self.rules.minimum_altitude_deg
        near_deg = lowest_deg - max(self.lengths) * self.tick_seconds * MAX_CLIMB_DEG_PER_SECOND
        coarse = self.sky.altitudes_deg(tile.position, self._slot_sidereal_deg)
        near = [index for index, altitude_deg in enumerate(coarse) if altitude_deg >= near_deg]
        if not near:
            return None
        halves = slice(2 * self.edges[near[0]], 2 * self.edges[near[-1] + 1])
        altitudes_deg = self.sky.altitudes_deg(tile.position, self.sidereal_deg[halves])
        from_utc, until_utc = tile.available_from_utc, tile.available_until_utc
        legal = [
            altitude_deg >= lowest_deg and from_utc <= when < until_utc
            for altitude_deg, when in zip(altitudes_deg, self.instants[halves])
        ]
        skies: list[Weather | None] = []
        for index in range(near[0], near[-1] + 1):
            skies += [self.conditions.weather_for(tile, self.night.slot_indices[index])] * (2 * self.lengths[index])
        qualities = self._qualities(tile, halves, skies, altitudes_deg)
        return Track(self.edges[near[0]], legal, [sky is not None for sky in skies], qualities)

    def _qualities(
        self, tile: Tile, halves: slice, skies: list[Weather | None], altitudes_deg: list[float]
    ) -> list[float]:
        exponent, most = self.rules.airmass_exponent, self.rules.maximum_weather_quality
        lunar_factor, position = self.sky.lunar_factor, tile.position
        return [
            (quality if quality < most else most) * (lunar_factor(position, moon) if moon.penalty else 1.0)
            for sky, altitude_deg, moon in zip(skies, altitudes_deg, self.moons[halves])
            for quality in [sky[3] * sky[1] * sky[2] / (sky[0] * airmass(altitude_deg) ** exponent) if sky else 0.0]
        ]

    def values(self, tile: Tile, track: Track) -> list[float]:
        """By start along the track: the exposure's value under its best program, should it complete."""
        rules, qualities = self.rules, track.qualities
        dark, bright, plain = rules.dark_threshold, rules.bright_threshold, 1 + rules.coverage_bonus_weight
        bands = ["DARK" if q >= dark else "BRIGHT" if q >= bright else "BACKUP" for q in qualities]
        starts = slice(track.first, track.first + len(qualities) // 2)
        before, after = [0.0] * (2 * starts.start), [0.0] * (len(self.instants) + 1 - 2 * starts.stop)
        best: list[float] = []
        for program in set(bands):
            usual, matched = tile.science_value * plain, tile.science_value * (plain + rules.program_bonus[program])
            worth = before + [q * (matched if band == program else usual) for q, band in zip(qualities, bands)] + after
            sums: Iterator[float] | None = None
            for midpoints, shares in self._segment_columns(tile.exptime_seconds // self.tick_seconds):
                terms = map(mul, map(worth.__getitem__, midpoints[starts]), shares[starts])
                sums = map(add, sums, terms) if sums else terms
            best = [a if a > b else b for a, b in zip(best, sums or ())] if best else list(sums or ())
        return best

    def _segment_columns(self, length: int) -> list[tuple[list[int], list[float]]]:
        """For the first segment, the second and so on: its midpoint and its share of the exposure, by start."""
        if length not in self._columns:
            self._columns[length] = [
                ([first + stop for first, stop in column], [(stop - first) / length for first, stop in column])
                for column in zip_longest(*self.segments(length), fillvalue=(0, 0))
            ]
        return self._columns[length]
