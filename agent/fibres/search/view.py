"""What an exposure that starts now can count on, in each direction."""

from __future__ import annotations

from math import log
from typing import NamedTuple

from ..card import Card
from ..conditions.belief import normal_below
from ..conditions.obstacles import Obstacles
from ..conditions.quality import Outlook
from ..sky import Sky, Vector

USUAL_MIDDLE_SECONDS = 500  # the middle of a usual exposure
BAND_DOUBT = 0.05  # of the logarithm of an exposure's band quality
SETTING_SECONDS = 300  # a zone whose centre has set still has this long for its upper half


class ZoneView(NamedTuple):
    """Towards one zone, for a usual exposure."""

    quality: float
    band: int
    open_chance: float
    shortest_seconds: float
    longest_seconds: float


class Expected(NamedTuple):
    """Of one exposure."""

    light: float  # its seconds times its quality
    band: int
    multiplier: float
    open_chance: float


class FieldView:
    """One direction through the longest exposure allowed, from its start, its middle and its end."""

    def __init__(self, card: Card, outlook: Outlook, seconds: float, samples: list[tuple[float, float, float]]) -> None:
        self._card, self._outlook, self._seconds = card, outlook, seconds
        self._clarities, self._open_chances, lights = zip(*samples)
        self._light = min(lights[:2])

    def over(self, seconds: float) -> Expected:
        share, (first, middle, last) = seconds / self._seconds, self._clarities
        clarity = first + (4 * middle - 3 * first - last) * share / 2 + (first - 2 * middle + last) * share**2 * 2 / 3
        first, middle, last = self._open_chances
        at_end = first + (middle - first) * 2 * share if share < 1 / 2 else middle + (last - middle) * (2 * share - 1)
        light = max(0.0, seconds * self._outlook.quality * clarity * self._light)
        return Expected(light, *_best_program(self._card, self._outlook.band_quality * clarity), min(first, at_end))


def _best_program(card: Card, band_quality: float) -> tuple[int, float]:
    """The band to declare, and the multiplier to expect of it."""
    above = [
        normal_below(log(band_quality / floor) / BAND_DOUBT)
        if band_quality > 0 < floor
        else float(band_quality >= floor)
        for floor in card.band_floors
    ]
    chances = (chance - better for chance, better in zip(above, [0.0, *above]))
    bonuses = [chance * (each - card.mismatch_multiplier) for chance, each in zip(chances, card.multipliers)]
    return bonuses.index(max(bonuses)), card.mismatch_multiplier + max(bonuses)


class View:
    def __init__(
        self, card: Card, now_utc: float, outlook: Outlook, obstacles: Obstacles, shortest: int, longest: int
    ) -> None:
        """An exposure may last from `shortest` to `longest` seconds."""
        self.now_utc, self.outlook = now_utc, outlook
        self._card, self._obstacles, self._shortest, self.longest = card, obstacles, shortest, longest
        self.sky, self._middle, self._end = (Sky(card, now_utc + share * longest) for share in (0.0, 0.5, 1.0))
        self._usual_middle = Sky(card, now_utc + min(USUAL_MIDDLE_SECONDS, longest / 2))

    def allowed(self, seconds: float) -> int:
        return max(self._shortest, min(self.longest, round(seconds)))

    def promise(self, direction: Vector) -> float:
        """How a direction compares with the zenith."""
        open_chance, light = self._obstacles.view(self._usual_middle, direction)
        return self._usual_middle.clarity(direction) * open_chance * light

    def useful_quality(self, direction: Vector) -> float:
        """The quality there, or 0 if something is more likely than not to be in the way."""
        open_chance, light = self._obstacles.view(self._usual_middle, direction)
        return self.outlook.quality * self._usual_middle.clarity(direction) * light if open_chance > 1 / 2 else 0.0

    def of_zone(self, direction: Vector) -> ZoneView:
        open_chance, light = self._obstacles.view(self._usual_middle, direction)
        open_chance = min(open_chance, self._obstacles.view(self.sky, direction)[0])  # as its fields will be judged
        clarity, longest = self._usual_middle.clarity(direction), float(self.longest)
        if self._end.height(direction) < min(self.sky.lowest_height, self.sky.height(direction)):
            longest = self.allowed(max(SETTING_SECONDS, self.sky.seconds_until_set(direction)))
        band = self._card.band(self.outlook.band_quality * clarity)
        return ZoneView(self.outlook.quality * clarity * light, band, open_chance, self._shortest, longest)

    def may_set(self, centre: Vector) -> bool:
        """Whether a part of this field is below the lowest altitude, or will be."""
        return min(self.sky.height(centre), self._end.height(centre)) < self.sky.lowest_height + self._card.field_rad

    def of_field(self, direction: Vector) -> FieldView:
        skies = self.sky, self._middle, self._end
        samples = [(sky.clarity(direction), *self._obstacles.view(sky, direction)) for sky in skies]
        return FieldView(self._card, self.outlook, self.longest, samples)
