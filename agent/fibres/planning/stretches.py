"""Half a night, and the exposures for scarce required targets that are booked in it.

Such targets rise just before dawn, or set just after dusk. So a morning's visits are packed against its dawn, and an
evening's against its dusk. An evening counts its time backwards, which makes the two the same problem.
"""

from __future__ import annotations

from math import cos, inf, radians
from typing import NamedTuple

from ..card import Card
from ..targets import Target
from .windows import SECONDS_PER_DEG

RAD_PER_SECOND = radians(1 / SECONDS_PER_DEG)
LATE_SHARE = 0.05  # of a visit, that may already have gone by, since its light has a margin
USUAL_CLARITY = 0.7  # low in the sky, for a first guess at a visit's middle


class Call(NamedTuple):
    """One target's chance in one stretch. Its times are the stretch's own."""

    latest: float  # the end of its exposure
    earliest: float  # the start
    light: float  # that it needs, with the Moon allowed for
    transit: float
    mean_height: float
    swing: float  # of its height, through a sidereal day
    target: Target


class Visit(NamedTuple):
    """One exposure for some targets that fit into a field. Visits sort into their order of time."""

    latest: float
    earliest: float
    lead: Call  # the one that needs most light
    calls: tuple[Call, ...]


def visit_of(*calls: Call) -> Visit:
    lead = max(calls, key=lambda call: call.light)
    return Visit(min(call.latest for call in calls), max(call.earliest for call in calls), lead, calls)


class Stretch:
    def __init__(self, card: Card, night: int, is_morning: bool) -> None:
        self.night, self.quality = night, 1.0
        self.visits: list[Visit] = []  # in order
        self.seconds = 0.0  # that they take
        dusk_utc, dawn_utc = card.nights[night].start_utc, card.nights[night].end_utc
        midnight_utc = (dusk_utc + dawn_utc) / 2
        self.start_utc, self.end_utc = (midnight_utc, dawn_utc) if is_morning else (dusk_utc, midnight_utc)
        self.sign = 1 if is_morning else -1  # turns UTC into its own time, and back
        self._card, self._exponent = card, card.scoring["airmass_exponent"]

    def times(self, visits: list[Visit]) -> list[tuple[float, float]] | None:
        """The start and the seconds of each visit, last first; None if they do not all fit."""
        card, times = self._card, []
        first, cursor = (self.start_utc, self.end_utc) if self.sign > 0 else (-self.end_utc, -self.start_utc)
        for latest, earliest, (_, _, light, transit, mean_height, swing, _), _ in reversed(visits):
            cursor, light = min(cursor, latest), light / self.quality
            middle = cursor - min(light / USUAL_CLARITY, card.max_seconds) / 2
            height = mean_height + swing * cos((middle - transit) * RAD_PER_SECOND)
            seconds = max(card.min_seconds, light / height**self._exponent) if height > 0 else inf
            cursor -= seconds
            if seconds > card.max_seconds or cursor < earliest or cursor + LATE_SHARE * seconds < first:
                return None
            times.append((cursor, seconds))
        return times

    def seconds_of(self, visits: list[Visit]) -> float:
        """Infinite if they do not all fit."""
        times = self.times(visits)
        return inf if times is None else sum(round(seconds) for _, seconds in times)

    def book(self, visits: list[Visit]) -> None:
        self.visits, self.seconds = visits, self.seconds_of(visits)

    def timetable(self) -> list[tuple[float, float, Visit]]:
        """Each visit's start in UTC and its seconds, in order of real time."""
        rows = zip(self.times(self.visits) or (), reversed(self.visits))
        return sorted((start if self.sign > 0 else -start - seconds, seconds, each) for (start, seconds), each in rows)
