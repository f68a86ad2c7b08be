"""A card as typed records. Times are Unix seconds, intervals are half-open, and a target is known by its index."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt, sqrt
from pathlib import Path
from typing import Any, NamedTuple

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ....world.nights import Night, Slot, Weather
from ....world.sky import LunarModel, Position, Sky

PROGRAMS = ("DARK", "BRIGHT", "BACKUP")
CONDITIONS = ("rainy", "cloudy", "smoggy", "cold_wave", "tornado")  # in the order in which they are drawn
LAUNCH, EARTHQUAKE, TERRAIN, FAULT = "rocket_launch", "earthquake", "terrain_obstruction", "instrument_fault"
EVENT_TYPES = (*CONDITIONS, LAUNCH, EARTHQUAKE, TERRAIN, FAULT)
UNCHANGED = Weather(1.0, 1.0, 1.0, 1.0)


class Target(NamedTuple):
    target_id: str
    position: Position
    target_class: str
    feature_flux: float
    science_weight: float
    required: bool


class Sector(NamedTuple):
    """A part of the local sky. It runs through north if it starts at a greater azimuth than it ends."""

    azimuth_start_deg: float
    azimuth_end_deg: float
    min_altitude_deg: float
    max_altitude_deg: float

    def covers(self, altitude_deg: float, azimuth_deg: float) -> bool:
        start, end, low, high = self
        if not low <= altitude_deg <= high:
            return False
        return start <= azimuth_deg <= end if start <= end else azimuth_deg >= start or azimuth_deg <= end


class Event(NamedTuple):
    event_id: str
    event_type: str
    start_utc: int
    end_utc: int
    sector: Sector | None = None  # None is the whole sky
    magnitude: float | None = None  # of an earthquake
    severity: float = 1.0
    force_close: bool = False
    multipliers: Weather = UNCHANGED

    def overlaps(self, start_utc: float, end_utc: float) -> bool:
        return self.start_utc < end_utc and start_utc < self.end_utc


class Notification(NamedTuple):
    """A bulletin or a forecast."""

    issued_utc: int
    record: Json  # as the agent gets it


class Request(NamedTuple):
    request_id: str
    issued_utc: int
    deadline_utc: int
    targets: tuple[int, ...]
    minimum_completed: int
    factor_threshold: float
    reward: float
    reason: str

    def record(self, targets: list[Target]) -> Json:
        """As the card has it, and as the agent gets it."""
        return {
            "schema_version": "v4-observation-request-v1",
            "record_type": "observation_request",
            "request_id": self.request_id,
            "issued_at_utc": format_utc(self.issued_utc),
            "deadline_utc": format_utc(self.deadline_utc),
            "target_ids": [targets[index].target_id for index in self.targets],
            "minimum_completed": self.minimum_completed,
            "completion_factor_threshold": self.factor_threshold,
            "completion_reward": self.reward,
            "reason": self.reason,
        }


class DataLoss(NamedTuple):
    event_id: str
    trigger_utc: int
    window_start_fraction: float
    window_end_fraction: float
    window_max_fraction: float


class Instrument(NamedTuple):
    n_fibers: int
    fiber_area_deg2: float
    gap_deg: float
    min_duration_seconds: int
    max_duration_seconds: int

    @property
    def grid_side(self) -> int:
        return isqrt(self.n_fibers)

    @property
    def glass_side_deg(self) -> float:
        return sqrt(self.fiber_area_deg2)

    @property
    def pitch_deg(self) -> float:
        return self.glass_side_deg + self.gap_deg


@dataclass(frozen=True, eq=False)
class Card:
    """A loaded card. Nothing changes it."""

    folder: Path
    config: Json  # v4_scenario.json
    scoring: Json  # the score config, with its defaults filled in
    instrument: Instrument
    footprint: dict[str, list[tuple[float, float]]]  # each component's vertices, as (ra_deg, dec_deg)
    targets: list[Target]
    nights: list[Night]
    slots: list[Slot]
    weather: Sequence[Weather | None]  # by slot. It already holds the whole sky's events, earthquakes and faults
    events: list[Event]
    bulletins: Sequence[Notification]
    forecasts: Sequence[Notification]
    requests: list[Request]
    data_loss: DataLoss | None = None
    pointing_offset_deg: tuple[float, float] = (0.0, 0.0)  # in altitude and in azimuth

    def with_future(self, **changes: Any) -> Card:
        """One with other weather, events or messages. It shares the indices that are dear to build."""
        card = replace(self, **changes)
        vars(card).update(sky=self.sky, target_indices=self.target_indices, _slot_ends=self._slot_ends)
        return card

    @property
    def scenario_id(self) -> str:
        return str(self.config["name"])

    @property
    def start_utc(self) -> int:
        return self.slots[0].start_utc

    @property
    def end_utc(self) -> int:
        return self.slots[-1].end_utc

    @property
    def minimum_altitude_deg(self) -> float:
        return float(self.config["minimum_altitude_deg"])

    @cached_property
    def sky(self) -> Sky:
        site, lunar = self.config["site"], self.scoring["lunar_model"]
        return Sky(site["latitude_deg"], site["longitude_deg"], LunarModel(*(lunar[key] for key in LunarModel._fields)))

    @cached_property
    def target_indices(self) -> dict[str, int]:
        return {target.target_id: index for index, target in enumerate(self.targets)}

    @cached_property
    def faults(self) -> list[Event]:
        return [event for event in self.events if event.event_type == FAULT]

    @cached_property
    def sector_events(self) -> list[Event]:
        return [event for event in self.events if event.sector]

    @cached_property
    def _slot_ends(self) -> list[int]:
        return [slot.end_utc for slot in self.slots]

    def slots_within(self, start_utc: float, end_utc: float) -> range:
        """The indices of the slots that overlap this time."""
        first, last = bisect_right(self._slot_ends, start_utc), bisect_right(self._slot_ends, end_utc)
        return range(first, last + (last < len(self.slots) and self.slots[last].start_utc < end_utc))

    def next_slot(self, when: float) -> Slot:
        """The slot that holds `when`, or else the first one after it; at the survey's end, the last."""
        return self.slots[min(bisect_right(self._slot_ends, when), len(self.slots) - 1)]

    def open_seconds(self, start_utc: float, end_utc: float) -> float:
        """How much of this time lies in observable slots."""
        slots = (self.slots[index] for index in self.slots_within(start_utc, end_utc) if self.weather[index])
        return sum(min(slot.end_utc, end_utc) - max(slot.start_utc, start_utc) for slot in slots)
