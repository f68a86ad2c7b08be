"""The site's days and nights. Days are counted from 1970, in local time."""

from __future__ import annotations

from collections.abc import Iterable

MINUTE, HOUR, NOON, DAY = 60, 3600, 43_200, 86_400
USUAL_DUSK_SECONDS, USUAL_DAWN_SECONDS = 18 * HOUR, 30 * HOUR  # of a night that the card does not list


class Calendar:
    """`nights` are when observing starts and ends, in Unix seconds."""

    def __init__(self, utc_offset_hours: float, nights: Iterable[tuple[float, float]] = ()) -> None:
        self.offset_seconds = round(utc_offset_hours * HOUR)
        self._nights = {self.evening_of(start_utc + HOUR): (start_utc, end_utc) for start_utc, end_utc in nights}

    def midnight_utc(self, day: int) -> int:
        """With which the day begins."""
        return day * DAY - self.offset_seconds

    def day_of(self, when_utc: float) -> int:
        return int((when_utc + self.offset_seconds) // DAY)

    def evening_of(self, when_utc: float) -> int:
        """The day on which a moment's night began."""
        return self.day_of(when_utc - NOON)

    def night(self, evening: int) -> tuple[float, float]:
        midnight_utc = self.midnight_utc(evening)
        return self._nights.get(evening, (midnight_utc + USUAL_DUSK_SECONDS, midnight_utc + USUAL_DAWN_SECONDS))
