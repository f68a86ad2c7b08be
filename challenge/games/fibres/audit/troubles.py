"""What each of a card's troubles cost a run."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from math import fsum, inf

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ..cards.records import Card, Event
from ..cards.troubles import CLOSED_SECTORS, CLOUD, FAULTS, LAMP_TEST, PAUSES, STOP, Trouble, read_troubles
from ..rules.exposure import Exposure, after_repairs
from ..rules.survey import Survey
from .splits import science_ceiling

FAULT = "fault"  # the kind of an ordinary card's


def card_troubles(card: Card) -> list[Trouble]:
    """In time order: the faults of any card, and all the other troubles of a station card."""
    troubles = read_troubles(card.folder)
    known = {trouble.trouble_id for trouble in troubles}
    troubles += [
        Trouble(each.event_id, FAULT, each.start_utc, each.end_utc, light=each.multipliers.instrument_efficiency)
        for each in card.faults
        if each.event_id not in known
    ]
    return sorted(troubles, key=lambda trouble: trouble.start_utc)


def trouble_costs(survey: Survey) -> dict[str, float]:
    """The science lost to each fault, pause, closed sector and cloud, by its id.

    "Lost" is an estimate of what the open sky that a trouble took would have added. It assumes that each further hour
    closes the same share of the gap to the science's ceiling as the run's own hours did. A fault takes its share of the
    light until it is reported, and a closed sector only the exposures that pointed into it.
    """
    return Losses(survey).points()


class Losses:
    """Times are in seconds of full light, up to the run's end."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._card, self._exposures = survey, survey.card, survey.ledger.exposures
        self._starts_utc = [exposure.start_utc for exposure in self._exposures]
        self._ends_utc = [exposure.end_utc for exposure in self._exposures]
        self.troubles = card_troubles(survey.card)
        self.is_station = any(trouble.kind != FAULT for trouble in self.troubles)
        self._faults = {fault.event_id: fault for fault in survey.card.faults}
        self._paused_slots = self._lights_by_slot(*PAUSES)
        self._cloud_lights = self._lights_by_slot(CLOUD)

    def _lights_by_slot(self, *kinds: str) -> dict[int, float]:
        troubles = (trouble for trouble in self.troubles if trouble.kind in kinds)
        return {
            index: each.light for each in troubles for index in self._card.slots_within(each.start_utc, each.end_utc)
        }

    def points(self) -> dict[str, float]:
        return {each.trouble_id: round(seconds * self._points_per_second, 6) for each, seconds in self._seconds.items()}

    def pauses(self) -> list[Json]:
        """Those that have begun. `points_lost` prices the time for which the telescope exposed in one."""
        return [self._pause(each) for each in self._seconds if each.kind in PAUSES and self._has_begun(each)]

    def _has_begun(self, trouble: Trouble) -> bool:
        return trouble.start_utc < self._survey.now_utc

    def _pause(self, pause: Trouble) -> Json:
        exposures = self._exposures_in(pause)
        seconds = fsum(_overlap(each.start_utc, each.end_utc, pause) for each in exposures)
        return {
            "trouble_id": pause.trouble_id,
            "kind": pause.kind,
            "start_utc": format_utc(pause.start_utc),
            "end_utc": format_utc(pause.end_utc),
            "exposures": len(exposures),
            "exposed_minutes": round(seconds / 60, 3),
            "points_lost": round(seconds * self._points_per_second, 6),
        }

    @cached_property
    def _seconds(self) -> dict[Trouble, float]:
        priced = (FAULT, *FAULTS, *PAUSES, *CLOSED_SECTORS, CLOUD)
        return {each: fsum(self._losses(each)) for each in self.troubles if each.kind in priced}

    @cached_property
    def _points_per_second(self) -> float:
        """With S the science, C its ceiling, T the untroubled time and L the lost: (C - S)(1 - (1 - S/C)^(L/T)) / L."""
        open_seconds = self._card.open_seconds(self._card.start_utc, self._survey.now_utc)
        untroubled = open_seconds - fsum(seconds for each, seconds in self._seconds.items() if not _is_shut(each))
        lost, top = fsum(self._seconds.values()), science_ceiling(self._card)
        gap = top - self._survey.ledger.sum_best_scores
        if min(untroubled, lost, gap) <= 0:
            return 0.0
        return float(gap * (1 - (gap / top) ** (lost / untroubled)) / lost)

    def _exposures_in(self, trouble: Trouble) -> list[Exposure]:
        first, last = bisect_right(self._ends_utc, trouble.start_utc), bisect_left(self._starts_utc, trouble.end_utc)
        return self._exposures[first:last]

    def _losses(self, trouble: Trouble) -> Iterator[float]:
        """Where troubles meet, each takes from what the ones before it have left: pause, cloud, fault, sector."""
        fault = self._faults.get(trouble.trouble_id)
        end_utc = min(self._survey.repairs.get(trouble.trouble_id, trouble.end_utc), self._survey.now_utc)
        if trouble.sector:
            yield from (self._blocked_seconds(exposure, trouble) for exposure in self._exposures_in(trouble))
            return
        for index, seconds in self._slot_seconds(trouble.start_utc, end_utc):
            if _is_shut(trouble):
                yield seconds
            elif trouble.kind == LAMP_TEST and self._card.weather[index]:
                yield seconds * (1 - trouble.light)
            elif fault:
                yield seconds * self._sky_light(index) * (1 - self._fault_light(fault, index))
            elif self._sky_light(index):
                yield seconds * (1 - trouble.light)

    def _slot_seconds(self, start_utc: float, end_utc: float) -> Iterator[tuple[int, float]]:
        for index in self._card.slots_within(start_utc, end_utc):
            slot = self._card.slots[index]
            yield index, max(0.0, min(slot.end_utc, end_utc) - max(slot.start_utc, start_utc))

    def _sky_light(self, slot_index: int) -> float:
        is_open = self._card.weather[slot_index] and slot_index not in self._paused_slots
        return self._cloud_lights.get(slot_index, 1.0) if is_open else 0.0

    def _light_seconds(self, start_utc: float, end_utc: float) -> Iterator[float]:
        """What the sky and the faults leave of a part of one exposure."""
        repairs, faults = self._survey.repairs, self._faults.values()
        unmended = [f for f in faults if f.overlaps(start_utc, end_utc) and repairs.get(f.event_id, inf) > start_utc]
        for index, seconds in self._slot_seconds(start_utc, end_utc):
            slot = self._card.slots[index]
            lights = (self._fault_light(f, index) for f in unmended if f.overlaps(slot.start_utc, slot.end_utc))
            yield seconds * self._sky_light(index) * min(lights, default=1.0)

    def _fault_light(self, fault: Event, slot_index: int) -> float:
        """From the weather's table, which holds a job's first hour brighter than the rest."""
        sky, slot = self._card.weather[slot_index], self._card.slots[slot_index]
        mended = sky and after_repairs(sky, [fault], max(slot.start_utc, fault.start_utc)).instrument_efficiency
        return sky.instrument_efficiency / mended if sky and mended and fault.multipliers.instrument_efficiency else 0.0

    def _blocked_seconds(self, exposure: Exposure, closure: Trouble) -> float:
        card = self._card
        start_utc, end_utc = max(exposure.start_utc, closure.start_utc), min(exposure.end_utc, closure.end_utc)
        sidereal_deg = card.sky.sidereal_deg((start_utc + end_utc) / 2)
        places = (
            card.sky.alt_az_deg(card.targets[hit.target].position, sidereal_deg)
            for hit in exposure.hits
            if hit.blocked_seconds
        )
        blocked = sum(closure.sector.covers(*place) for place in places) if closure.sector else 0
        return blocked and fsum(self._light_seconds(start_utc, end_utc)) * blocked / len(exposure.hits)


def _is_shut(trouble: Trouble) -> bool:
    return trouble.kind == STOP or (trouble.kind == LAMP_TEST and not trouble.light)


def _overlap(start_utc: float, end_utc: float, trouble: Trouble) -> float:
    return min(end_utc, trouble.end_utc) - max(start_utc, trouble.start_utc)
