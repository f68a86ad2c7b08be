"""Drawing a station card's troubles. Each kind has its own stream, and none is evenly spaced."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from .....formats.errors import KitError
from .....formats.files import Json
from .....world.nights import Calendar, Night
from ..records import EARTHQUAKE, Event, Sector
from ..troubles import CLOUD, DROP, FAULTS, JOB, LAMP_TEST, STOP, WIND, Trouble, working_nights
from .streams import stream

HOUR = 3600
DROP_AFTER_EARTHQUAKE_SECONDS = (600, 3000)
WIND_JITTER_DEG = 8  # how far a sector's middle lies from a point of the compass


def draw_troubles(settings: Json, seed: int, calendar: Calendar, events: list[Event], world: str) -> list[Trouble]:
    """Without ids, and in time order. Another name of the `world` gives other troubles under the same settings."""
    drawing = _Drawing(calendar, events)
    for key, draw in (
        ("long_stops", drawing.long_stops),
        ("stops", drawing.stops),
        ("lamp_tests", drawing.lamp_tests),
        ("jobs", drawing.jobs),
        ("drops", drawing.drops),
        ("wind", drawing.wind),
        ("clouds", drawing.clouds),
    ):
        if key in settings:
            for trouble in draw(settings[key], stream(seed, f"{world}.{key}")):
                drawing.troubles.append(trouble)  # one by one, since the next must keep clear of it
    troubles = sorted(drawing.troubles, key=lambda trouble: trouble.start_utc)
    starts = [trouble.start_utc for trouble in troubles if trouble.kind in FAULTS]
    ends = dict(zip(starts, [*starts[1:], calendar.slots[-1].end_utc]))
    return [each._replace(end_utc=ends[each.start_utc]) if each.kind in FAULTS else each for each in troubles]


def some_nights(rng: Random, share: float, nights: list[Night]) -> list[Night]:
    """That share of them, and at least one unless it is 0."""
    return rng.sample(nights, min(len(nights), max(share > 0, round(share * len(nights)))))


def draw_window(rng: Random, night: Night, hours: list[float], slot_seconds: int) -> tuple[int, int]:
    """Whole slots of one night; all of it, if it is too short."""
    slots = min(len(night.slot_indices), max(1, round(rng.uniform(*hours) * HOUR / slot_seconds)))
    start_utc = night.start_utc + rng.randint(0, len(night.slot_indices) - slots) * slot_seconds
    return start_utc, start_utc + slots * slot_seconds


def wind_sector(rng: Random, azimuth_deg: float, widths_deg: list[float]) -> Sector:
    """Around the point of the compass that is nearest to this azimuth, at every altitude."""
    middle_deg = round(azimuth_deg / 45) * 45 + rng.uniform(-WIND_JITTER_DEG, WIND_JITTER_DEG)
    half_deg = rng.uniform(*widths_deg) / 2
    return Sector((middle_deg - half_deg) % 360, (middle_deg + half_deg) % 360, 0.0, 90.0)


class _Drawing:
    def __init__(self, calendar: Calendar, events: list[Event]) -> None:
        self._nights, self._slot_seconds, self._events = calendar.nights, calendar.slot_seconds, events
        self.troubles: list[Trouble] = []

    def _some_nights(self, settings: Json, rng: Random) -> list[Night]:
        return some_nights(rng, settings["night_share"], working_nights(self._nights, self.troubles))

    def _free_starts(self, night: Night, seconds: int, margin_seconds: int = 0) -> list[int]:
        """The slots from which so long a time keeps clear of the pauses and of the faults' first slots."""
        taken = [trouble for trouble in self.troubles if trouble.overlaps(night.start_utc, night.end_utc)]
        return [
            start
            for start in range(night.start_utc, night.end_utc - seconds + 1, self._slot_seconds)
            if not any(each.overlaps(start - margin_seconds, start + seconds + margin_seconds) for each in taken)
        ]

    def long_stops(self, settings: Json, rng: Random) -> Iterator[Trouble]:
        """One in each equal part of the survey, of which it takes at most half."""
        count, nights = settings["count"], self._nights
        if 2 * count > len(nights):
            raise KitError(f"{count} long stops do not fit into {len(nights)} nights; ask for fewer, or for more days")
        for number in range(count):
            part = len(nights) // count
            length = min(rng.randint(*settings["nights"]), part // 2)
            first = number * part + rng.randint(1, part - length)
            yield Trouble("", STOP, nights[first].start_utc, nights[first + length - 1].end_utc)

    def stops(self, settings: Json, rng: Random) -> Iterator[Trouble]:
        for night in self._some_nights(settings, rng):
            yield Trouble("", STOP, *draw_window(rng, night, settings["hours"], self._slot_seconds))

    def lamp_tests(self, settings: Json, rng: Random) -> Iterator[Trouble]:
        for night in self._some_nights(settings, rng):
            for _ in range(rng.randint(*settings["windows"])):
                seconds = rng.randint(*settings["slots"]) * self._slot_seconds
                if starts := self._free_starts(night, seconds, self._slot_seconds):
                    start_utc = rng.choice(starts)
                    yield Trouble("", LAMP_TEST, start_utc, start_utc + seconds, light=settings["efficiency"])

    def jobs(self, settings: Json, rng: Random) -> Iterator[Trouble]:
        for night in self._some_nights(settings, rng):
            if starts := self._free_starts(night, self._slot_seconds):
                start_utc = rng.choice(starts)
                yield Trouble("", JOB, start_utc, start_utc + self._slot_seconds, light=settings["efficiency"])

    def drops(self, settings: Json, rng: Random) -> Iterator[Trouble]:
        """On the nights of an earthquake, one may follow it closely."""
        soonest, latest = DROP_AFTER_EARTHQUAKE_SECONDS
        quakes_utc = [event.start_utc for event in self._events if event.event_type == EARTHQUAKE]
        quakes_utc = [each for each in quakes_utc if rng.random() < settings["after_earthquake_share"]]
        chosen = self._some_nights(settings, rng)
        for night in self._nights:
            starts = self._free_starts(night, self._slot_seconds)
            shaken = [start for start in starts if any(soonest <= start - quake <= latest for quake in quakes_utc)]
            if shaken or (starts and night in chosen):
                start_utc, light = rng.choice(shaken or starts), rng.uniform(*settings["efficiency_range"])
                yield Trouble("", DROP, start_utc, start_utc + self._slot_seconds, light=round(light, 6))

    def wind(self, settings: Json, rng: Random) -> Iterator[Trouble]:
        for night in self._some_nights(settings, rng):
            window = draw_window(rng, night, settings["hours"], self._slot_seconds)
            sector = wind_sector(rng, rng.uniform(0, 360), settings["width_deg_range"])
            yield Trouble("", WIND, *window, sector, is_announced=rng.random() < settings["announced_share"])

    def clouds(self, settings: Json, rng: Random) -> Iterator[Trouble]:
        for night in self._some_nights(settings, rng):
            window = draw_window(rng, night, settings["hours"], self._slot_seconds)
            light = round(rng.uniform(*settings["light_range"]), 6)
            yield Trouble("", CLOUD, *window, light=light, is_announced=rng.random() < settings["announced_share"])
