"""The same past with another future. Nothing here reads what lies after the present slot."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from ...formats.files import Json
from ...formats.timestamps import DAY_SECONDS
from ...world.climate import present_of
from ...world.futures import Unfolding, future_rng, remaining_slots
from ...world.nights import Calendar, Weather
from .rules.finals import FinalsSurvey
from .rules.survey import Survey
from .scenario import columns
from .scenario.config_shapes import FAULT
from .scenario.generate.events import draw_multipliers, make_events
from .scenario.generate.forecasts import draw_revisions, forecast_row
from .scenario.generate.requests import make_requests
from .scenario.generate.weather import draw_weather
from .scenario.records import Event, Forecast, Request, Scenario


def redrawn_scenario(survey: Survey, seed: int) -> Scenario:
    return survey.scenario if survey.finished else _Redrawing(survey, future_rng(seed)).scenario()


class _Redrawing:
    def __init__(self, survey: Survey, rng: Random) -> None:
        self._survey, self._old, self._slot, self._rng = survey, survey.scenario, survey.slot, rng
        old, slot = self._old, self._slot
        self._calendar = Calendar(old.nights, old.slots, slot.end_utc - slot.start_utc)
        self._config = {**old.configs.weather, "seed": rng.getrandbits(64)}
        self._tile_ids = list(old.tiles)
        self._suffix = f"-{survey.slot_index + 1}"  # keeps new ids apart from those of the past

        # Forecasts are issued nightly but shown weekly, so only those of the last weekly message are announced.
        week_nights = old.configs.workflow["weekly_horizon_days"]
        self._shown_utc = old.nights[slot.night_index - slot.night_index % week_nights].start_utc
        self._week_end_utc = self._shown_utc + week_nights * DAY_SECONDS
        self._issued = [forecast for forecast in old.forecasts if forecast.issued_utc <= self._shown_utc]
        latest = {each.event_id: each for each in sorted(self._issued, key=lambda forecast: forecast.revision)}
        self._announced = {key: each for key, each in latest.items() if each.start_utc < self._week_end_utc}

    def scenario(self) -> Scenario:
        old, events = self._old, self._events()
        known = (forecast for forecast in self._issued if forecast.event_id in self._announced)
        return replace(
            old,
            site_weather=self._weather(events),
            events=events,
            forecasts=Unfolding(known, self._new_forecasts(events)),
            requests={request.request_id: request for request in self._requests()},
            anomaly_tags=self._tags(),
        )

    def _events(self) -> list[Event]:
        slot = self._slot
        begun = [event for event in self._old.events if event.start_utc < slot.end_utc]
        events = [self._continued(event) if event.end_utc > slot.start_utc else event for event in begun]
        begun_ids = {event.event_id for event in begun}
        for event_id, forecast in self._announced.items():
            if event_id not in begun_ids and forecast.end_utc > self._shown_utc:
                events += self._as_forecast(forecast)
        faulty_until_utc = max((event.end_utc for event in events if event.condition == FAULT), default=0)
        forecast_until_utc = self._shown_utc + self._config["forecast"]["horizon_days"] * DAY_SECONDS
        for event in make_events(self._config, self._calendar, self._tile_ids):
            if event.condition == FAULT:
                is_possible = event.start_utc >= faulty_until_utc
            else:  # within the last forecast's reach, only as one that it missed
                is_unforeseen = event.start_utc >= min(forecast_until_utc, self._week_end_utc)
                is_possible = is_unforeseen or self._rng.random() < self._config["forecast"]["miss_probability"]
            if is_possible and event.start_utc >= slot.end_utc:
                events.append(event._replace(event_id=event.event_id + self._suffix))
        return events

    def _continued(self, event: Event) -> Event:
        """An event that is in force ends as it was forecast to, or else as such events do."""
        model, slot_seconds = self._config["events"].get(event.condition, {}), self._calendar.slot_seconds
        if forecast := self._announced.get(event.event_id):
            end_utc = forecast.end_utc + self._error_seconds(forecast.published["end_uncertainty_seconds"])
        elif model.get("persists_until_survey_end") or "duration_slots" not in model:
            end_utc = self._old.slots[-1].end_utc
        else:
            elapsed_slots = (self._slot.end_utc - event.start_utc) // slot_seconds
            end_utc = self._slot.end_utc + slot_seconds * remaining_slots(
                self._rng, model["duration_slots"], elapsed_slots
            )
        return event._replace(end_utc=max(end_utc, self._slot.end_utc))

    def _as_forecast(self, forecast: Forecast) -> Iterator[Event]:
        """It comes true with its stated probability, whether or not it would have."""
        row, rng = forecast.published, self._rng
        shift_seconds = self._error_seconds(row["start_uncertainty_seconds"])
        start_utc, end_utc = (
            max(self._slot.end_utc, forecast.start_utc + shift_seconds),
            forecast.end_utc + shift_seconds,
        )
        if rng.random() < row["probability"] and start_utc < end_utc:
            model: Json = self._config["events"].get(row["condition"], {})
            yield Event(
                forecast.event_id,
                row["condition"],
                start_utc,
                end_utc,
                row["spatial_scope_type"],
                json.loads(row["spatial_scope_payload"]),
                row["severity"],
                model.get("force_close", False),
                draw_multipliers(rng, model, row["severity"]),
            )

    def _error_seconds(self, uncertainty_seconds: int) -> int:
        slot_seconds = self._calendar.slot_seconds
        return slot_seconds * round(self._rng.gauss(0, uncertainty_seconds) / slot_seconds)

    def _weather(self, events: list[Event]) -> Unfolding[Weather | None]:
        index, truth = self._survey.slot_index, self._old.site_weather

        def site_wide(slot_index: int) -> list[Event]:
            return [event for event in self._survey.conditions.events_by_slot[slot_index] if event.scope_type == "ALL"]

        is_shut = any(event.force_close for event in site_wide(index))
        present = present_of(truth, index, lambda each: (event.multipliers for event in site_wide(each)), is_shut)
        future = draw_weather(self._config, self._calendar, events, present)
        return Unfolding(truth[: index + 1], future, len(self._old.slots))

    def _new_forecasts(self, events: list[Event]) -> Iterator[Forecast]:
        now_utc, known_ids = self._slot.start_utc, {event.event_id for event in events}
        coming = [event for event in events if event.end_utc > now_utc]
        for number, each in enumerate(draw_revisions(self._config, self._calendar, coming, self._tile_ids), 1):
            if each.issued_utc > self._shown_utc and each.end_utc > now_utc:
                earlier = self._announced.get(each.event_id) if each.event_id in known_ids else None
                each = each._replace(
                    event_id=each.event_id if each.event_id in known_ids else each.event_id + self._suffix,
                    revision=max(each.revision, earlier.revision + 1 if earlier else 1),
                )
                row = dict(zip(columns.FORECASTS.columns, forecast_row(len(self._issued) + number, each)))
                yield Forecast(each.event_id, each.issued_utc, each.start_utc, each.end_utc, each.revision, row)

    def _requests(self) -> list[Request]:
        old, now_utc = self._old, self._survey.now_utc
        config = {**old.configs.request, "seed": self._config["seed"]}
        drawn = make_requests(config, old.nights, list(old.tiles.values()))
        return [
            *(request for request in old.requests.values() if request.issued_utc <= now_utc),
            *(each._replace(request_id=each.request_id + self._suffix) for each in drawn if each.issued_utc > now_utc),
        ]

    def _tags(self) -> frozenset[tuple[str, str]]:
        """Those of tiles that have been neither exposed nor reported are dealt out again among such tiles."""
        if not isinstance(self._survey, FinalsSurvey):
            return self._old.anomaly_tags
        met = {action.decision.tile_id for action in self._survey.actions}
        unmet = [tile_id for tile_id in self._tile_ids if tile_id not in met]
        counts = Counter(sorted(tag for tile_id, tag in self._old.anomaly_tags if tile_id not in met))
        dealt = ((tile_id, tag) for tag, count in counts.items() for tile_id in self._rng.sample(unmet, count))
        return frozenset((*(pair for pair in self._old.anomaly_tags if pair[0] in met), *dealt))
