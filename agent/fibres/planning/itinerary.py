"""Which night takes each scarce required target.

Where many of them share the same few dawns, taking the quickest first loses those that need a long exposure. So they
are booked into the coming nights together. A booking is worth the target's penalty, less the risk of a late night and
the price of its time. The search empties a few stretches and books their targets again in a random order, and keeps the
result unless it is worse.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import cos, fsum, hypot, inf, radians, sin
from random import Random
from typing import NamedTuple

from ..card import Card
from ..conditions.obstacles import Obstacles
from ..sky import Horizon, Sky, dot, sidereal_deg
from ..targets import Target
from .stretches import Call, Stretch, Visit, visit_of
from .windows import Windows

NIGHTS = 20  # ahead. A dawn gains 80 minutes of sky in that time
LAST_NIGHT_RISK, RISK_KEPT = 0.5, 0.9  # of booking a target's last night, and the share of it for each night sooner
LATER_QUALITY = 0.95  # of what the season promises, on a night after this one
LIGHT_MARGIN = 1.1  # of a booking's light. With 1.06, many exposures fell just short
EARLY_SECONDS = 150  # a booking is due this long before its time, as little else fits into less
OPEN_ENOUGH = 0.2  # the chance of an open view, for a booking to be kept to
HOUR_SHARE = 0.1  # of a penalty: what an hour's visit costs, since it does ordinary science too
GROUP_SIDES, LEAST_CELLS = 0.8, 0.3  # the most and the least between two targets of a visit
TONIGHT_SHARE = 0.5  # of the search's rounds, which empty tonight's stretches too
CALM_SHARE = 0.15  # of the steps, while every target has a booking
STEPS_PER_TRIAL, STEPS_PER_VISIT = 3.0, 0.8  # what timing a stretch costs, in the steps of pace.py


class Booking(NamedTuple):
    start_utc: float
    seconds: float
    targets: list[Target]
    earliest_utc: float  # when all of them are up

    def is_due(self, now_utc: float) -> bool:
        return now_utc >= max(self.earliest_utc, self.start_utc - EARLY_SECONDS)


class Itinerary:
    def __init__(self, card: Card, windows: Windows, penalty: float) -> None:
        self._card, self._windows, self._penalty = card, windows, penalty
        self._obstacles = Obstacles()
        self._stretches: dict[tuple[int, bool], Stretch] = {}  # by night, and whether it is the morning
        self._calls: dict[Target, dict[Stretch, Call]] = {}
        self._points: dict[Call, float] = {}
        self._second_price = HOUR_SHARE * penalty / 3600
        self._steps = 0.0  # that are left for the search
        self._random = Random(0)  # the same draws in every run
        self._nearest, self._furthest = cos(LEAST_CELLS * card.pitch_rad), cos(GROUP_SIDES * card.field_rad)

    def survey(
        self, lights: dict[Target, float], now_utc: float, qualities: Sequence[float], obstacles: Obstacles
    ) -> None:
        """`lights` has what each scarce target needs. The bookings stand as far as they still fit."""
        card, old, self._obstacles = self._card, self._stretches, obstacles
        tonight = card.night_index(now_utc)
        nights = range(tonight, min(len(card.nights), tonight + NIGHTS))
        self._stretches = {(n, half): Stretch(card, n, half) for n in nights for half in (False, True) if lights}
        for stretch in self._stretches.values():
            stretch.quality = LATER_QUALITY * qualities[stretch.night]
        self._calls, self._points = {}, {}
        for target, light in lights.items():
            self._add_calls(target, LIGHT_MARGIN * light, tonight)
        for key, stretch in self._stretches.items():
            for visit in old[key].visits if key in old else ():
                calls = [self._calls.get(call.target, {}).get(stretch) for call in visit.calls]
                stretch.visits += [visit_of(*filter(None, calls))] if any(calls) else []
            self._trim(stretch)

    def tonight(
        self, now_utc: float, quality: float, is_missing: Callable[[Target], bool], steps: float
    ) -> list[Booking]:
        """What is booked until dawn, after so many more steps of search. `quality` is the site's at present."""
        night = self._card.night_index(now_utc)
        stretches = [stretch for stretch in self._stretches.values() if stretch.night == night]
        for stretch in stretches:
            stretch.start_utc, stretch.quality = max(stretch.start_utc, now_utc), quality
        self._calls = {target: calls for target, calls in self._calls.items() if is_missing(target)}
        for stretch in self._stretches.values():
            self._trim(stretch)
        self._steps += steps if self._waiting() else CALM_SHARE * steps
        if not any(stretch in calls for calls in self._calls.values() for stretch in stretches):
            self._steps = 0.0
        while self._steps > 0:
            self._rebook(stretches)
        return [
            Booking(start_utc, seconds, [call.target for call in visit.calls], self._earliest_utc(stretch, visit))
            for stretch in stretches
            for start_utc, seconds, visit in stretch.timetable()
            if self._obstacles.view(Sky(self._card, start_utc), visit.lead.target.direction)[0] > OPEN_ENOUGH
        ]

    def _add_calls(self, target: Target, light: float, tonight: int) -> None:
        """Tonight's are kept even if the target seems too faint, as the sky may be better than the season promises."""
        calls: dict[Stretch, Call] = {}
        later_nights: set[int] = set()
        for stretch in reversed(self._stretches.values()):
            for call in self._calls_in(stretch, target, light):
                is_enough = stretch.times([visit_of(call)]) is not None
                if is_enough or stretch.night == tonight:
                    calls[stretch] = call
                    risk = LAST_NIGHT_RISK * RISK_KEPT ** len(later_nights - {stretch.night})
                    self._points[call] = self._penalty * (1 - risk)
                    later_nights.add(stretch.night)
        if calls:
            self._calls[target] = calls

    def _calls_in(self, stretch: Stretch, target: Target, light: float) -> Iterator[Call]:
        card, sign, (x, y, z) = self._card, stretch.sign, target.direction
        latitude = radians(card.site["latitude_deg"])
        for window in self._windows.within(target, stretch.start_utc, stretch.end_utc):
            earliest, end = sorted((sign * window.start_utc, sign * window.end_utc))
            transit = sign * window.transit_utc
            latest = min(end, max(transit + card.max_seconds / 2, earliest + card.max_seconds))
            middle_utc = sign * max((earliest + latest) / 2, latest - card.max_seconds / 2)
            moonless = Horizon(card, sidereal_deg(card, middle_utc)).clarity(target.direction)
            if clarity := Sky(card, middle_utc).clarity(target.direction):
                heights = sin(latitude) * z, cos(latitude) * hypot(x, y)
                yield Call(latest, earliest, light * moonless / clarity, transit, *heights, target)

    def _earliest_utc(self, stretch: Stretch, visit: Visit) -> float:
        return visit.earliest if stretch.sign > 0 else -visit.latest

    def _trim(self, stretch: Stretch) -> None:
        """Drop the targets that are done, and then the visits that no longer fit."""
        kept = ([call for call in visit.calls if call.target in self._calls] for visit in stretch.visits)
        visits: list[Visit] = []
        for visit in sorted((visit_of(*calls) for calls in kept if calls), reverse=True):
            if stretch.times([visit, *visits]) is not None:
                visits.insert(0, visit)
        stretch.book(visits)

    def _waiting(self) -> list[Target]:
        booked = {call.target for each in self._stretches.values() for visit in each.visits for call in visit.calls}
        return [target for target in self._calls if target not in booked]

    def _rebook(self, tonight: list[Stretch]) -> None:
        random, stretches = self._random.random, self._stretches.values()
        before, value = [(stretch, stretch.visits) for stretch in stretches], self._value()
        its = list(list(self._calls.values())[int(random() * len(self._calls))])  # the stretches of some target
        drawn = [its[int(random() * len(its))] for _ in range(2)]
        emptied = list(dict.fromkeys([*drawn[random() < 1 / 2 :], *tonight] if random() < TONIGHT_SHARE else drawn))
        freed = {call.target for stretch in emptied for visit in stretch.visits for call in visit.calls}
        for stretch in emptied:
            stretch.book([])
        self._steps -= STEPS_PER_TRIAL * (len(self._calls) + len(stretches))
        lean = 2 * random() - 1  # towards faint targets first, or bright ones
        for target in sorted(self._waiting(), key=lambda target: random() * target.need_seconds**lean):
            calls = self._calls[target]
            self._book_best([(each, calls[each]) for each in (calls if target in freed else emptied) if each in calls])
        if self._value() < value:
            for stretch, visits in before:
                if stretch.visits is not visits:
                    stretch.book(visits)

    def _book_best(self, calls: list[tuple[Stretch, Call]]) -> None:
        """Book one target where it adds most, if anywhere."""
        most, best = 0.0, None
        for stretch, call in calls:
            for visits in self._ways_in(stretch.visits, call):
                self._steps -= STEPS_PER_TRIAL + STEPS_PER_VISIT * len(visits)
                if (seconds := stretch.seconds_of(visits)) < inf:
                    gain = self._points[call] - self._second_price * (seconds - stretch.seconds)
                    if gain > most:
                        most, best = gain, (stretch, visits)
        if best:
            best[0].book(best[1])

    def _ways_in(self, visits: list[Visit], call: Call) -> Iterator[list[Visit]]:
        """The visits with one more target, which either joins one of them or has its own."""
        direction = call.target.direction
        for visit in visits:
            if len(visit.calls) < self._card.fibres and all(
                self._furthest < dot(direction, other.target.direction) < self._nearest for other in visit.calls
            ):
                yield sorted([*(each for each in visits if each is not visit), visit_of(*visit.calls, call)])
        yield sorted([*visits, visit_of(call)])

    def _value(self) -> float:
        stretches = self._stretches.values()
        points = fsum(self._points[call] for each in stretches for visit in each.visits for call in visit.calls)
        return points - self._second_price * sum(stretch.seconds for stretch in stretches)
