"""What an agent is told: the initial publication, and a snapshot for each decision."""

from __future__ import annotations

import copy
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Callable, TypeVar

from ....formats.files import Json
from ....formats.timestamps import DAY_SECONDS, format_utc
from ....world.nights import Slot, Weather, night_row
from ..scenario import columns
from ..scenario.records import Event, Request
from ..scenario.rows import request_row, tile_row
from ..scenario.windows import NightSky, Window
from .settlement import scoring_contract
from .survey import Survey

Rendered = TypeVar("Rendered")
_NightInWork = tuple[list[Window], Iterator[Iterator[Window]]]  # the windows so far, and each remaining tile's


class Publisher:
    """Builds a survey's messages under the practice rules. Each is new, so an agent may alter it."""

    protocol_version = "participant-agent-protocol-v1"
    accepted_protocol_versions: tuple[str, ...] = (protocol_version,)
    snapshot_version = "decision-snapshot-v2"
    weather_fields: tuple[str, ...] = Weather._fields

    def __init__(self, survey: Survey) -> None:
        self._follow(survey)
        self.tile_values = {key: round(tile.science_value, 6) for key, tile in self.scenario.tiles.items()}
        self._nights: dict[int, _NightInWork] = {}  # by night index, from tonight on
        self._next_night = 0  # the first whose windows may be unfinished

    def _follow(self, survey: Survey) -> None:
        self.survey = survey
        self.scenario = survey.scenario
        requests = self.scenario.requests.values()
        self._request_changes_utc = sorted(when for each in requests for when in (each.issued_utc, each.deadline_utc))

    def fork(self, survey: Survey) -> Publisher:
        """For a fork of its survey. The windows that are worked out already are shared."""
        twin = copy.copy(self)
        twin._follow(survey)
        return twin

    def initial_publication(self) -> Json:
        """The payload of `initialize`, without its `target_catalog`."""
        scenario, tiles = self.scenario, self.scenario.tiles.values()
        return {
            "schema_version": "initial-publication-v2",
            "site": copy.deepcopy(scenario.configs.calendar["site"]),
            "calendar": {
                "first_night": scenario.nights[0].night_date,
                "last_night": scenario.nights[-1].night_date,
                "night_count": len(scenario.nights),
                "slot_count": len(scenario.slots),
                "slot_duration_seconds": scenario.slots[0].end_utc - scenario.slots[0].start_utc,
            },
            "tile_catalog": {
                "tile_count": len(tiles),
                "tiles": [
                    dict(zip(columns.TILES.columns, tile_row(tile)), tile_science_value=self.tile_values[tile.tile_id])
                    for tile in tiles
                ],
                "region_ids": scenario.region_ids,
                "required_tile_ids": [tile.tile_id for tile in tiles if tile.required],
            },
            "scoring_contract": copy.deepcopy(scoring_contract(scenario)),
            "global_wallclock_seconds": scenario.wallclock_seconds,
        }

    def snapshot(self, sequence: int) -> Json:
        """The payload of a `decision_request`. `wire.py` writes the same thing straight as text."""
        survey = self.survey
        now = format_utc(survey.now_utc)
        listed = self.candidates(survey.slot_index, survey.now_utc, dict)
        candidates = [
            {
                "tile_id": tile.tile_id,
                "region_id": tile.region_id,
                "scheduling_class": tile.scheduling_class,
                "nominal_exptime_seconds": tile.exptime_seconds,
                "window_start_utc": window["window_start_utc"],
                "window_end_utc": window["window_end_utc"],
                "tile_science_value": self.tile_values[tile.tile_id],
                "geometry": {
                    "altitude_deg": altitude,
                    "azimuth_deg": azimuth,
                    "hour_angle_deg": hour_angle,
                    "airmass": airmass,
                    "moon_separation_deg": moon,
                    "lunar_quality_factor": lunar,
                    "tile_id": tile.tile_id,
                    "timestamp_utc": now,
                },
                "effective_weather": dict(
                    weather, tile_id=tile.tile_id, active_event_ids=weather["active_event_ids"][:]
                ),
                "already_completed": tile.tile_id in survey.banked,
            }
            for (tile, _, _, window), (altitude, azimuth, hour_angle, airmass, moon, lunar), weather in listed
        ]
        return {"candidate_tiles": candidates, **self.snapshot_without_candidates(sequence)}

    def candidates(
        self, slot_index: int, when_utc: int, render: Callable[[Json], Rendered]
    ) -> Iterator[tuple[Window, tuple[float, ...], Rendered]]:
        """Each candidate's window, geometry and weather. Tiles under the same events share one rendering."""
        conditions, slot = self.survey.conditions, self.scenario.slots[slot_index]
        windows = [each for each in self.night_windows(slot.night_index) if each.start_utc <= when_utc < each.end_utc]
        geometries = self.scenario.sky.geometries([window.tile.position for window in windows], when_utc)
        minimum_deg = self.scenario.rules.minimum_altitude_deg
        events = conditions.events_by_slot[slot_index]
        varies = any(event.scope_type != "ALL" for event in events)
        key: tuple[str, ...] = ()
        renderings: dict[tuple[str, ...], Rendered] = {}
        for window, geometry in zip(windows, geometries):
            if geometry[0] < minimum_deg:
                continue
            if varies:
                events = conditions.events_for(window.tile, slot_index)
                key = tuple([event.event_id for event in events])
            if key not in renderings:
                weather = conditions.weather_under(events, slot_index)
                renderings[key] = render(self._weather_entry(slot, weather, events))
            yield window, geometry, renderings[key]

    def night_windows(self, night_index: int) -> list[Window]:
        windows, unfinished = self._night_in_work(night_index)
        for found in unfinished:
            windows.extend(found)
        return windows

    def prepare_windows(self) -> bool:
        """Work out one more tile's windows for a coming snapshot. False when there is nothing left to prepare."""
        workflow, tonight = self.scenario.configs.workflow, self.survey.slot.night_index
        next_weekly_night = tonight - tonight % workflow["weekly_horizon_days"] + workflow["weekly_horizon_days"]
        self._next_night = max(self._next_night, tonight)
        if self._next_night >= min(next_weekly_night + workflow["tile_window_horizon_days"], len(self.scenario.nights)):
            return False
        windows, unfinished = self._night_in_work(self._next_night)
        found = next(unfinished, None)
        if found is None:
            self._next_night += 1
        else:
            windows.extend(found)
        return True

    def _night_in_work(self, night_index: int) -> _NightInWork:
        if night_index not in self._nights:
            scenario, tonight = self.scenario, self.survey.slot.night_index
            minimum_deg = scenario.rules.minimum_altitude_deg
            night = NightSky(scenario.sky, scenario.nights[night_index], scenario.slots, minimum_deg)
            self._nights = {index: each for index, each in self._nights.items() if index >= tonight}
            self._nights[night_index] = [], map(night.tile_windows, scenario.tiles.values())
        return self._nights[night_index]

    def snapshot_without_candidates(self, sequence: int) -> Json:
        return {**self.moment(sequence), **self.standing()}

    def moment(self, sequence: int) -> Json:
        """The part of a snapshot that tells the time and the weather."""
        survey, slot = self.survey, self.survey.slot
        night = self.scenario.nights[slot.night_index]
        starts_night = survey.now_utc == night.start_utc
        starts_week = starts_night and slot.night_index % self.scenario.configs.workflow["weekly_horizon_days"] == 0
        site_events = [
            event for event in survey.conditions.events_by_slot[survey.slot_index] if event.scope_type == "ALL"
        ]
        site_weather = self._weather_entry(slot, self.scenario.site_weather[survey.slot_index], site_events)
        return {
            "schema_version": self.snapshot_version,
            "decision_sequence": sequence,
            "cursor": {
                "slot_id": slot.slot_id,
                "night_id": night.night_id,
                "timestamp_utc": format_utc(survey.now_utc),
                "slot_offset_seconds": survey.now_utc - slot.start_utc,
            },
            "current_site_weather": {**site_weather, "tile_id": None},
            "night_start": self._night_start() if starts_night else None,
            "weekly": self._weekly() if starts_week else None,
        }

    def standing(self) -> Json:
        """The part of a snapshot that changes only when `standing_key` does."""
        return {
            "active_requests": [self._request_progress(request) for request in self._active_requests()],
            "progress": {
                "completed_tile_ids": sorted(self.survey.banked),
                "flexible_completed_by_region": dict(sorted(self.survey.flexible_completed.items())),
            },
        }

    def standing_key(self) -> tuple[int, int, int]:
        survey = self.survey
        return len(survey.banked), survey.visit_count, bisect_right(self._request_changes_utc, survey.now_utc)

    def _shown_event_ids(self, events: Sequence[Event]) -> list[str]:
        return [event.event_id for event in events]

    def _weather_entry(self, slot: Slot, weather: Weather | None, events: Sequence[Event]) -> Json:
        return {
            "slot_id": slot.slot_id,
            "night_id": self.scenario.nights[slot.night_index].night_id,
            "timestamp_utc": format_utc(slot.start_utc),
            "duration_seconds": slot.end_utc - slot.start_utc,
            "is_observable": weather is not None,
            **dict(zip(self.weather_fields, weather or (None,) * len(self.weather_fields))),
            "active_event_ids": self._shown_event_ids(events),
        }

    def _window_entries(self, night_count: int) -> list[Json]:
        first = self.survey.slot.night_index
        nights = range(first, min(first + night_count, len(self.scenario.nights)))
        return [dict(window.published) for index in nights for window in self.night_windows(index)]

    def _night_start(self) -> Json:
        night = self.scenario.nights[self.survey.slot.night_index]
        return {"night": dict(zip(columns.NIGHTS.columns, night_row(night))), "tile_windows": self._window_entries(1)}

    def _weekly(self) -> Json:
        workflow, now_utc = self.scenario.configs.workflow, self.survey.now_utc
        horizon_utc = now_utc + workflow["weekly_horizon_days"] * DAY_SECONDS
        issued = sorted((f for f in self.scenario.forecasts if f.issued_utc <= now_utc), key=lambda f: f.revision)
        latest = {forecast.event_id: forecast for forecast in issued}
        current = [f for f in latest.values() if f.end_utc > now_utc and f.start_utc < horizon_utc]
        return {
            "issued_at_utc": format_utc(now_utc),
            "observation_requests": [_request_entry(request) for request in self._active_requests()],
            "weather_forecast": [dict(f.published) for f in sorted(current, key=lambda f: (f.start_utc, f.event_id))],
            "tile_windows": self._window_entries(workflow["tile_window_horizon_days"]),
        }

    def _active_requests(self) -> list[Request]:
        now_utc = self.survey.now_utc
        return [r for r in self.scenario.requests.values() if r.issued_utc <= now_utc < r.deadline_utc]

    def _request_progress(self, request: Request) -> Json:
        entry = _request_entry(request)
        for need in entry["tile_requirements"]:
            need["completed_visits"] = self.survey.visits[request.request_id, need["tile_id"]]
            need["remaining_visits"] = max(0, need["required_visits"] - need["completed_visits"])
        entry["satisfied_tile_count"] = self.survey.satisfied_tile_count(request)
        entry["is_complete"] = entry["satisfied_tile_count"] >= request.required_tile_count
        return entry


def _request_entry(request: Request) -> Json:
    needs = [{"tile_id": tile_id, "required_visits": visits} for tile_id, visits in request.required_visits.items()]
    return dict(zip(columns.REQUESTS.columns, request_row(request)), tile_requirements=needs)
