"""Windows: the runs of a night's slots in which a tile can be exposed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from math import fsum
from typing import NamedTuple

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ....world.nights import Night, Slot
from ....world.sky import Moon, Sky, airmass
from .records import Tile

WINDOW_COLUMNS = (
    "window_id",
    "night_id",
    "night_date",
    "tile_id",
    "window_start_utc",
    "window_end_utc",
    "window_seconds",
    "best_time_utc",
    "best_airmass",
    "mean_airmass",
    "mean_lunar_quality_factor",
    "minimum_lunar_quality_factor",
    "region_id",
    "scheduling_class",
    "nominal_exptime_seconds",
    "available_until_utc",
)


class Window(NamedTuple):
    tile: Tile
    start_utc: int
    end_utc: int
    published: Json  # the row of tile_windows.csv and of a snapshot


class NightSky:
    """One night's sky at its slots' midpoints."""

    def __init__(self, sky: Sky, night: Night, slots: Sequence[Slot], minimum_altitude_deg: float) -> None:
        self._sky = sky
        self._night = night
        self._minimum_altitude_deg = minimum_altitude_deg
        self._slots = [slots[index] for index in night.slot_indices]
        self._sidereal_deg = [sky.sidereal_deg(slot.midpoint_utc) for slot in self._slots]

    def eligible_runs(self, tile: Tile) -> Iterator[tuple[slice, list[float]]]:
        """Each long enough run of eligible slots, as a slice of the night's slots and the altitudes in it."""
        slots, minimum_deg = self._slots, self._minimum_altitude_deg
        altitudes = self._sky.altitudes_deg(tile.position, self._sidereal_deg)
        eligible = [altitude >= minimum_deg for altitude in altitudes]
        if tile.available_from_utc > self._night.start_utc or tile.available_until_utc < self._night.end_utc:
            eligible = [
                high and tile.available_from_utc <= slot.start_utc and slot.end_utc <= tile.available_until_utc
                for high, slot in zip(eligible, slots)
            ]
        stop = 0
        for is_eligible, run in groupby(eligible):
            start, stop = stop, stop + len(list(run))
            if is_eligible and slots[stop - 1].end_utc - slots[start].start_utc >= tile.exptime_seconds:
                yield slice(start, stop), altitudes[start:stop]

    def windows(self, tiles: Iterable[Tile]) -> list[Window]:
        return [window for tile in tiles for window in self.tile_windows(tile)]

    def tile_windows(self, tile: Tile) -> Iterator[Window]:
        night = self._night
        for number, (run, altitudes) in enumerate(self.eligible_runs(tile), 1):
            slots = self._slots[run]
            start_utc, end_utc = slots[0].start_utc, slots[-1].end_utc
            airmasses = list(map(airmass, altitudes))
            lunar = [self._sky.lunar_factor(tile.position, moon) if moon.penalty else 1.0 for moon in self._moons[run]]
            least_airmass = min(airmasses)
            row = (
                f"{night.night_date}_{tile.tile_id}_W{number:02d}",
                night.night_id,
                night.night_date,
                tile.tile_id,
                format_utc(start_utc),
                format_utc(end_utc),
                end_utc - start_utc,
                format_utc(slots[airmasses.index(least_airmass)].midpoint_utc),
                round(least_airmass, 6),
                round(fsum(airmasses) / len(slots), 6),
                round(fsum(lunar) / len(slots), 6),
                round(min(lunar), 6),
                tile.region_id,
                tile.scheduling_class,
                tile.exptime_seconds,
                format_utc(tile.available_until_utc),
            )
            yield Window(tile, start_utc, end_utc, dict(zip(WINDOW_COLUMNS, row)))

    @cached_property
    def _moons(self) -> list[Moon]:
        return [self._sky.moon(slot.midpoint_utc) for slot in self._slots]
