"""What the sky offers a tile: its weather in a slot, whether it can be exposed, and what that yields."""

from __future__ import annotations

import copy
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from ....world.nights import Weather
from ....world.sky import airmass, position, separation_deg
from ..scenario.records import Event, Scenario, Tile, clip_weather


class Span(NamedTuple):
    """The part of an exposure that lies in one slot."""

    slot_index: int
    start_utc: int
    seconds: int


class Segment(NamedTuple):
    """A span as exposed. `base_science` is before any program bonus."""

    slot_index: int
    start_utc: int
    seconds: int
    airmass: float
    event_ids: list[str]
    atmospheric_quality: float
    lunar_factor: float
    band: str
    base_science: float

    @property
    def quality(self) -> float:
        return self.atmospheric_quality * self.lunar_factor


class Conditions:
    """The true sky of a scenario, under the practice rules."""

    def __init__(self, scenario: Scenario) -> None:
        self.slot_starts_utc = [slot.start_utc for slot in scenario.slots]
        self._slot_ends_utc = [slot.end_utc for slot in scenario.slots]
        self._adopt(scenario)

    def _adopt(self, scenario: Scenario) -> None:
        self.scenario = scenario
        starts, ends = self.slot_starts_utc, self._slot_ends_utc
        by_slot: list[list[Event]] = [[]] * len(starts)
        for event in scenario.events:
            span = slice(bisect_right(ends, event.start_utc), bisect_left(starts, event.end_utc))
            alone = [event]
            by_slot[span] = [earlier + alone if earlier else alone for earlier in by_slot[span]]
        self.events_by_slot = by_slot  # each in file order. Slots and forks share the lists, so none is ever changed

    def fork(self, scenario: Scenario) -> Conditions:
        """An independent copy, perhaps for another scenario with the same slots."""
        twin = copy.copy(self)
        if scenario is not self.scenario:
            twin._adopt(scenario)
        return twin

    def events_for(self, tile: Tile, slot_index: int) -> list[Event]:
        """The events that apply to the tile in this slot, site-wide ones too."""
        return [event for event in self.events_by_slot[slot_index] if self._covers(event, tile, slot_index)]

    def _covers(self, event: Event, tile: Tile, slot_index: int) -> bool:
        scope = event.scope
        if event.scope_type == "ALL":
            return True
        if event.scope_type == "REGION_SET":
            return tile.region_id in scope["region_ids"]
        if event.scope_type == "TILE_SET":
            return tile.tile_id in scope["tile_ids"]
        if event.scope_type == "SKY_CAP_ICRS":
            centre = position(scope["ra_deg"], scope["dec_deg"])
            return bool(separation_deg(tile.position, centre) <= scope["radius_deg"])
        seen = self.scenario.sky.geometry(tile.position, self.scenario.slots[slot_index].midpoint_utc)
        start_deg, end_deg = scope["azimuth_start_deg"], scope["azimuth_end_deg"]
        after_start, before_end = seen.azimuth_deg >= start_deg, seen.azimuth_deg <= end_deg
        in_azimuth = (after_start and before_end) if start_deg <= end_deg else (after_start or before_end)
        return bool(in_azimuth and scope["min_altitude_deg"] <= seen.altitude_deg <= scope["max_altitude_deg"])

    def weather_under(self, events: Sequence[Event], slot_index: int) -> Weather | None:
        """The slot's weather where these events apply; None when it is not observable."""
        site = self.scenario.site_weather[slot_index]
        if not events:
            return site
        local = [event for event in events if event.scope_type != "ALL"]  # weather.csv already has the others
        if site is None or any(event.force_close for event in local):
            return None
        if not local:
            return site
        factors = map(prod, zip(*(event.multipliers for event in local)))
        return clip_weather([value * factor for value, factor in zip(site, factors)], self.scenario.configs.weather)

    def weather_for(self, tile: Tile, slot_index: int) -> Weather | None:
        return self.weather_under(self.events_for(tile, slot_index), slot_index)

    def is_legal(self, tile: Tile, when: float) -> bool:
        return (
            tile.available_from_utc <= when < tile.available_until_utc
            and self.scenario.sky.altitude_deg(tile.position, when) >= self.scenario.rules.minimum_altitude_deg
        )

    def spans(self, tile: Tile, slot_index: int, start_utc: int) -> Iterator[Span]:
        """An exposure cut at slot boundaries. The spans fall short of it if the night ends first."""
        slots, end_utc = self.scenario.slots, start_utc + tile.exptime_seconds
        night = self.scenario.nights[slots[slot_index].night_index]
        for index in range(slot_index, night.slot_indices.stop):
            stop_utc = min(end_utc, slots[index].end_utc)
            yield Span(index, start_utc, stop_utc - start_utc)
            if stop_utc == end_utc:
                return
            start_utc = stop_utc

    def is_completable(self, tile: Tile, slot_index: int, start_utc: int) -> bool:
        if not self.is_legal(tile, start_utc):  # the usual answer, so it comes first
            return False
        covered_seconds = 0
        for index, span_utc, seconds in self.spans(tile, slot_index, start_utc):
            legal = self.is_legal(tile, span_utc) and self.is_legal(tile, span_utc + seconds / 2)
            if not legal or self.weather_for(tile, index) is None:
                return False
            covered_seconds += seconds
        return covered_seconds == tile.exptime_seconds

    def expose(self, tile: Tile, span: Span) -> Segment | None:
        """What a span yields, with the geometry of its midpoint; None when the tile is not observable."""
        events = self.events_for(tile, span.slot_index)
        weather = self.weather_under(events, span.slot_index)
        if weather is None:
            return None
        sky, midpoint_utc = self.scenario.sky, span.start_utc + span.seconds / 2
        path = airmass(sky.altitude_deg(tile.position, midpoint_utc))
        lunar = sky.lunar_factor(tile.position, sky.moon(midpoint_utc))
        atmospheric = self._atmospheric_quality(weather, path)
        band = self.scenario.rules.band(self._atmospheric_quality(self._band_weather(weather), path) * lunar)
        base = tile.science_value * span.seconds / tile.exptime_seconds * (atmospheric * lunar) * self.tag_factor(tile)
        return Segment(*span, path, [event.event_id for event in events], atmospheric, lunar, band, base)

    def program_bonus(self, segment: Segment, program: str) -> float:
        return segment.base_science * self.scenario.rules.program_bonus[program] if segment.band == program else 0.0

    def best_score(self, tile: Tile, slot_index: int, start_utc: int) -> tuple[float, str]:
        """The score of a completable exposure under its best program, and that program."""
        segments = [each for span in self.spans(tile, slot_index, start_utc) if (each := self.expose(tile, span))]
        scores = dict.fromkeys(self.scenario.rules.program_bonus, 0.0)
        for segment in segments:
            for program in scores:
                scores[program] += segment.base_science + self.program_bonus(segment, program)
        best = max(scores, key=scores.__getitem__)
        return scores[best], best

    def tag_factor(self, tile: Tile) -> float:
        return 1.0

    def _band_weather(self, weather: Weather) -> Weather:
        return weather

    def _atmospheric_quality(self, weather: Weather, path: float) -> float:
        rules = self.scenario.rules
        clarity = weather.instrument_efficiency * weather.transparency * weather.sky_quality
        quality: float = clarity / (weather.seeing_arcsec * path**rules.airmass_exponent)
        return min(quality, rules.maximum_weather_quality)
