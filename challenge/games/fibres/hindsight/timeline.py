"""The plan while it is searched: shots that fill every stretch from end to end."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from math import ceil, cos, radians, sin
from statistics import fmean, median
from typing import NamedTuple

from ....world.sky import Vector
from ..rules.exposure import Exposure
from .book import Book
from .goals import Goal
from .light import Light, dot
from .shots import Aimer, Shot, frame_at, surplus

FIRST_FACTOR = 1.0  # a fresh timeline's shots give a target of median flux about this factor


class Draft(NamedTuple):
    start_utc: int
    end_utc: int
    centre: Vector  # where to look for a field


class Splice(NamedTuple):
    """What replaces a slice of the timeline."""

    first: int
    stop: int
    drafts: list[Draft]


class Timeline:
    def __init__(self, light: Light, goals: list[Goal], exposures: list[Exposure]) -> None:
        """It starts with the fields of these exposures, and with empty shots where there are none."""
        self.light, self.goals, self.aimer, self.book = light, goals, Aimer(light, goals), Book(len(goals))
        instrument = light.card.instrument
        self.shortest, self.longest = instrument.min_duration_seconds, instrument.max_duration_seconds
        self.stretches = light.stretches()
        self._stretch_starts = {start_utc for start_utc, _ in self.stretches}
        self._first_light = FIRST_FACTOR / (median(goal.flux for goal in goals) or 1.0)
        fields = [
            Draft(int(each.start_utc), int(each.end_utc), _centre(light, each)) for each in exposures if each.hits
        ]
        self.shots: list[Shot] = []
        for draft in (draft for stretch in self.stretches for draft in self._drafts(*stretch, fields)):
            self.shots.append(self.aimer.aim(*draft, self.book.prices))
            self.book.post(self.shots[-1])
        self._starts = [shot.start_utc for shot in self.shots]

    def _drafts(self, now_utc: int, end_utc: int, fields: list[Draft]) -> Iterator[Draft]:
        for opens, closes, centre in [each for each in fields if each.start_utc < end_utc and now_utc < each.end_utc]:
            if self.shortest <= opens - now_utc:
                yield from self._empty_drafts(now_utc, opens)
                now_utc = opens
            if self.fits(now_utc, closes := min(closes, end_utc, now_utc + self.longest)):
                yield Draft(now_utc, closes, centre)
                now_utc = closes
        yield from self._empty_drafts(now_utc, end_utc)

    def _empty_drafts(self, start_utc: int, end_utc: int) -> Iterator[Draft]:
        """They look at the nadir. Less than the shortest exposure may be left over."""
        if (seconds := end_utc - start_utc) >= self.shortest:
            rate = fmean(self.light.airs[index].rate for index in self.light.airs_within(start_utc, end_utc))
            count = min(
                seconds // self.shortest, max(ceil(seconds / self.longest), round(seconds * rate / self._first_light))
            )
            edges = [start_utc + min(seconds, count * self.longest) * each // count for each in range(count + 1)]
            for opens, closes in zip(edges, edges[1:]):
                x, y, z = self.light.zenith(opens)
                yield Draft(opens, closes, (-x, -y, -z))

    def fits(self, start_utc: int, end_utc: int) -> bool:
        return self.shortest <= end_utc - start_utc <= self.longest

    def index_at(self, when: float) -> int:
        """Of the last shot that has started by then, or else of the first."""
        return max(0, bisect_right(self._starts, when) - 1)

    def follows(self, index: int) -> bool:
        """Whether this shot comes after another in its stretch."""
        return 0 < index < len(self.shots) and self._starts[index] not in self._stretch_starts

    def around(self, index: int, reach: int) -> tuple[int, int]:
        """The slice of so many shots to either side, within the stretch."""
        first, stop = index, index + 1
        while index - first < reach and self.follows(first):
            first -= 1
        while stop - index <= reach and self.follows(stop):
            stop += 1
        return first, stop

    def attempt(self, splices: list[Splice], least_gain: float, may_stay: bool = True) -> float:
        """Aim the drafts, and keep them if they gain enough. Returns the gain, which is 0 if they are not kept.

        The last splice comes first. Surpluses are taken in turn, so that a goal in two shots counts once.
        """
        book, drafts = self.book, [draft for each in splices for draft in each.drafts]
        if not drafts or not all(self.fits(start_utc, end_utc) for start_utc, end_utc, _ in drafts):
            return 0.0
        old, new, gain = [shot for first, stop, _ in splices for shot in self.shots[first:stop]], [], 0.0
        for shot in old:
            book.withdraw(shot)
            gain -= surplus(shot.options, book.prices)
        for draft in drafts:
            new.append(self.aimer.aim(*draft, book.prices, may_stay))
            gain += book.post(new[-1]) if len(new) < len(drafts) else surplus(new[-1].options, book.prices)
        if gain < least_gain:
            for shot in new[:-1]:
                book.withdraw(shot)
            for shot in old:
                book.post(shot)
            return 0.0
        book.post(new[-1])
        for first, stop, drafts in splices:
            self.shots[first:stop], new = new[: len(drafts)], new[len(drafts) :]
            self._starts[first:stop] = [draft.start_utc for draft in drafts]
        return gain

    def make_firm(self) -> None:
        self.book.is_firm = True
        for shot in 2 * self.shots:  # the second time, no bid is stale
            self.book.withdraw(shot)
            self.book.post(shot)


def _centre(light: Light, exposure: Exposure) -> Vector:
    """Where it truly pointed."""
    alt_offset_deg, az_offset_deg = light.card.pointing_offset_deg
    altitude, azimuth = radians(exposure.alt_deg + alt_offset_deg), radians(exposure.az_deg + az_offset_deg)
    zenith, west, north = frame_at(light.zenith(exposure.start_utc), (0.0, 0.0, 1.0))
    shares = sin(altitude), -cos(altitude) * sin(azimuth), cos(altitude) * cos(azimuth)
    x, y, z = (dot(shares, (a, b, c)) for a, b, c in zip(zenith, west, north))
    return x, y, z
