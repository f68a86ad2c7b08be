"""The same past with another future. Nothing here reads what lies after the present slot."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, tee
from math import ceil
from random import Random

from ...formats.files import Json
from ...formats.timestamps import DAY_SECONDS
from ...world.climate import present_of
from ...world.futures import Unfolding, future_rng, remaining_slots
from ...world.nights import Calendar, Night
from .cards.climate import climate_of
from .cards.generate import requests
from .cards.generate.events import aftermaths_of, draw_events, draw_launch, draw_weather_event, in_time_order
from .cards.generate.notices import COMPASS, FORESEEN, make_bulletins, make_forecast, notice_of
from .cards.generate.stress import draw_loss_window
from .cards.generate.weather import draw_weather, influences_of
from .cards.records import EARTHQUAKE, FAULT, LAUNCH, TERRAIN, Card, DataLoss, Event, Request, Sector
from .rules.survey import Survey

REQUEST_TRIES = 400  # targets looked at for one request; on a usual card half of them fit
_EVENT_TYPES = {kind: event_type for event_type, kind in FORESEEN.items()}


def redrawn_card(survey: Survey, seed: int) -> Card:
    return survey.card if survey.is_complete else _Redrawing(survey, future_rng(seed)).card()


class _Redrawing:
    def __init__(self, survey: Survey, rng: Random) -> None:
        self._survey, self._old, self._rng = survey, survey.card, rng
        old = self._old
        self._index = old.slots_within(0, int(survey.now_utc) + 1)[-1]  # of the last slot that has begun
        self._slot = old.slots[self._index]
        self._calendar = Calendar(old.nights, old.slots, self._slot.end_utc - self._slot.start_utc)
        self._config = {**climate_of(old.folder, old.scenario_id, len(old.nights)), "seed": rng.getrandbits(64)}
        self._suffix = f"-{self._index + 1}"  # keeps new ids apart from those of the past
        self._forecasts = old.forecasts[: survey.mailbox.forecasts]

    def card(self) -> Card:
        old, calendar, config, first = self._old, self._calendar, self._config, self._index + 1
        events = in_time_order(self._events())
        for_weather, for_bulletins = tee(
            influences_of(calendar, events, aftermaths_of(config, events, calendar), first)
        )

        def site_wide(index: int) -> list[Event]:
            return [each for each in events if not each.sector and each.overlaps(*old.slots[index][2:])]

        is_shut = any(event.force_close for event in site_wide(self._index))
        present = present_of(old.weather, self._index, lambda i: (each.multipliers for each in site_wide(i)), is_shut)
        bulletins = old.bulletins[: self._survey.mailbox.bulletins]
        publication = config["publication"]
        issues = [n for n in old.nights[:: publication["forecast_interval_days"]] if n.start_utc > self._survey.now_utc]
        forecasts = (make_forecast(publication, calendar, events, issue) for issue in issues)
        return old.with_future(
            events=events,
            weather=Unfolding(
                old.weather[:first], draw_weather(config, calendar, for_weather, present), len(old.slots)
            ),
            bulletins=Unfolding(
                bulletins, make_bulletins(calendar, for_bulletins, first), len(bulletins) + len(old.slots) - first
            ),
            forecasts=Unfolding(self._forecasts, forecasts, len(self._forecasts) + len(issues)),
            requests=[*old.requests[: self._survey.mailbox.requests], *self._new_requests()],
            data_loss=self._data_loss(events),
        )

    def _events(self) -> list[Event]:
        slot, forecast = self._slot, self._forecasts[-1].record if self._forecasts else {}
        notices = [(notice, self._nights_of(notice)) for notice in forecast.get("notices", ())]
        events = []
        for event in (each for each in self._old.events if each.start_utc < slot.end_utc):
            so_far = event._replace(end_utc=min(event.end_utc, slot.end_utc))
            told = next((each for each in notices if _tells_of(*each, so_far)), None)
            if told:
                notices.remove(told)
            events.append(
                self._continued(so_far, told[1] if told else None) if event.end_utc > slot.start_utc else event
            )
        for number, (notice, nights) in enumerate(notices, 1):
            events += self._as_forecast(f"V4FC{number:04d}{self._suffix}", notice, nights)

        for event in draw_events(self._config, self._old.slots):
            is_foreseen = event.event_type in FORESEEN and event.start_utc < self._coverage_end_utc
            if event.start_utc >= slot.end_utc and not is_foreseen:
                events.append(event._replace(event_id=event.event_id + self._suffix))
        next_fault_utc = min(
            (e.start_utc for e in events if e.event_type == FAULT and e.start_utc >= slot.end_utc),
            default=self._old.end_utc,
        )
        return [  # a fault lasts until the next one starts
            e._replace(end_utc=next_fault_utc) if e.event_type == FAULT and e.end_utc == slot.end_utc else e
            for e in events
        ]

    @property
    def _coverage_end_utc(self) -> int:
        """A forecast is never wrong, so until then there is no foreseeable event but those that it names."""
        horizon_seconds: int = self._config["publication"]["forecast_horizon_days"] * DAY_SECONDS
        return self._forecasts[-1].issued_utc + horizon_seconds if self._forecasts else 0

    def _nights_of(self, notice: Json) -> list[Night]:
        return [night for night in self._old.nights if night.night_date in notice.get("nights", ())]

    def _model(self, event_type: str) -> Json:
        model: Json = self._config.get(event_type) or self._config["weather_events"]["conditions"][event_type]
        return model

    def _continued(self, event: Event, nights: list[Night] | None) -> Event:
        if event.event_type == TERRAIN:
            return event._replace(end_utc=self._old.end_utc)
        if event.event_type not in FORESEEN:
            return event
        elapsed_slots = len(self._old.slots_within(event.start_utc, event.end_utc))
        more = remaining_slots(self._rng, self._model(event.event_type)["duration_slots"], elapsed_slots)
        return event._replace(end_utc=self._end_utc(self._index, self._index + more, nights))

    def _end_utc(self, first: int, last: int, nights: list[Night] | None) -> int:
        """That of slot `last`, but within the last of the nights that were forecast, unless the forecast ends there."""
        slots = self._old.slots
        if nights:
            final = nights[-1].slot_indices
            is_open_ended = final.stop == len(slots) or slots[final.stop].start_utc >= self._coverage_end_utc
            last = max(final.start, last if is_open_ended else min(last, final.stop - 1))
        return slots[min(max(first, last), len(slots) - 1)].end_utc

    def _as_forecast(self, event_id: str, notice: Json, nights: list[Night]) -> Iterator[Event]:
        """An event of which the forecast would say just this."""
        starts = [index for night in nights[:1] for index in night.slot_indices if index > self._index]
        event_type, direction = _EVENT_TYPES.get(notice.get("event_kind", "")), notice.get("direction")
        if not (starts and event_type):
            return
        rng, first = self._rng, self._rng.choice(starts)
        last = first + rng.randint(*self._model(event_type)["duration_slots"]) - 1
        span = self._old.slots[first].start_utc, self._end_utc(first, last, nights)
        if event_type == LAUNCH:
            event = draw_launch(self._config[LAUNCH], rng, span)
        else:
            scope = {"HORIZON_SECTOR" if direction in COMPASS else "ALL": 1.0}
            event = draw_weather_event(self._config["weather_events"], rng, event_type, span, scope)
        sector = _turned(event.sector, direction, rng) if event.sector and direction in COMPASS else None
        yield event._replace(event_id=event_id, sector=sector)

    def _new_requests(self) -> Iterator[Request]:
        """Under the generator's usual settings. Going through all the targets, as it does, would cost many steps."""
        old, usual, rng = self._old, requests.DEFAULTS, self._rng
        threshold = float(old.scoring["observation_requests"]["completion_factor_threshold"])
        flux_seconds = threshold * old.scoring["flux_zero_point"] * old.scoring["exposure_zero_point_seconds"]
        window, size = usual["window_nights"], usual["targets_per_request"]

        def fits(index: int, night: Night) -> bool:
            target = old.targets[index]
            if target.required or target.feature_flux * old.instrument.max_duration_seconds < flux_seconds:
                return False
            times = (night.start_utc + share * (night.end_utc - night.start_utc) for share in (0.5, 0.15, 0.85))
            return any(old.sky.altitude_deg(target.position, when) >= old.minimum_altitude_deg for when in times)

        for number, first in enumerate(requests.first_nights(None, window, len(old.nights)), 1):
            night, last = old.nights[first], old.nights[first + window - 1]
            if night.start_utc > self._survey.now_utc:
                tried = (rng.randrange(len(old.targets)) for _ in range(REQUEST_TRIES))
                if chosen := tuple(dict.fromkeys(islice((index for index in tried if fits(index, night)), size))):
                    minimum = ceil(len(chosen) * usual["minimum_completion_fraction"])
                    terms = minimum, threshold, usual["completion_reward"], usual["reason"]
                    yield Request(f"V4RQ{number:04d}{self._suffix}", night.start_utc, last.end_utc, chosen, *terms)

    def _data_loss(self, events: list[Event]) -> DataLoss | None:
        """On a stress card that has not had its loss, it follows the next earthquake."""
        if self._survey.data_lost_utc is not None:
            return self._old.data_loss
        quakes = (each for each in events if each.event_type == EARTHQUAKE and each.end_utc > self._survey.now_utc)
        if not (self._old.config.get("stress", {}).get("enabled") and (quake := next(quakes, None))):
            return None
        widest = self._config["stress_tests"].get("data_loss", {}).get("window_max_fraction", 0.0)
        return DataLoss("V4ST0001", quake.end_utc, *draw_loss_window(self._rng, widest), widest) if widest else None


def _tells_of(notice: Json, nights: list[Night], event: Event) -> bool:
    return (
        event.event_type in FORESEEN
        and notice_of(event).items() <= notice.items()
        and any(event.overlaps(night.start_utc, night.end_utc) for night in nights[:1])
    )


def _turned(sector: Sector, direction: str, rng: Random) -> Sector:
    """Its middle then lies in this part of the compass."""
    middle_deg = (COMPASS.index(direction) + rng.uniform(-0.5, 0.5)) * 360 / len(COMPASS)
    half_deg = (sector.azimuth_end_deg - sector.azimuth_start_deg) % 360 / 2
    return sector._replace(
        azimuth_start_deg=(middle_deg - half_deg) % 360, azimuth_end_deg=(middle_deg + half_deg) % 360
    )
