"""Where a new field might pay."""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate
from math import cos, radians, sin
from random import Random

from ....world.sky import Vector
from .goals import Goal
from .light import SIDEREAL_DAY_SECONDS, Light, dot
from .shots import Aimer, moved

PLACES = 6  # that are weighed for each new field
DRAWS = 4 * PLACES  # of goals to find them by, since some are too low
SKIES = 48  # the goals that are up are listed for so many sidereal times
PRIZE_APPEAL = 2.0  # a prize that is still to win counts as so many times a goal's points


def sky_of(when: float) -> int:
    return int(when / SIDEREAL_DAY_SECONDS % 1 * SKIES)


def jitter(random: Random, direction: Vector, angle: float) -> Vector:
    draw = random.random
    return moved(direction, (angle * (2 * draw() - 1), angle * (2 * draw() - 1), angle * (2 * draw() - 1)))


class Scout:
    def __init__(self, light: Light, goals: list[Goal], aimer: Aimer, prices: list[float], random: Random) -> None:
        self._light, self._goals, self._aimer, self._prices, self._random = light, goals, aimer, prices, random
        self._least_sine = sin(radians(light.card.minimum_altitude_deg))
        self._up_in = lru_cache(maxsize=None)(self._list_up)
        self._appeals: list[float] = []
        self._running_appeals: dict[int, list[float]] = {}  # by sky

    def _list_up(self, sky: int) -> list[Goal]:
        zeniths = [self._light.zenith(each / SKIES * SIDEREAL_DAY_SECONDS) for each in (sky, sky + 1)]
        return [goal for goal in self._goals if any(dot(goal.direction, each) > self._least_sine for each in zeniths)]

    def take_stock(self) -> None:
        """Goals are drawn by the square of what they have left to give."""
        top, self._appeals, self._running_appeals = self._aimer.top_multiplier, [], {}
        for (_, _, _, _, weight, prize), price in zip(self._goals, self._prices):
            left = PRIZE_APPEAL * max(1.0, weight) if prize and price < prize.points / 2 else top * weight - price
            self._appeals.append(left * left if left > 0.03 else 0.001)

    def find(self, start_utc: int, end_utc: int) -> tuple[float, Vector]:
        """The best of a few places, after a rough idea of its surplus."""
        sky = sky_of((start_utc + end_utc) / 2)
        goals, found = self._up_in(sky), list[tuple[float, Vector]]()
        if sky not in self._running_appeals:
            self._running_appeals[sky] = list(accumulate([self._appeals[goal.number] for goal in goals]))
        first, last = self._light.zenith(start_utc), self._light.zenith(end_utc)
        for goal in self._random.choices(goals, cum_weights=self._running_appeals[sky], k=DRAWS) if goals else ():
            if len(found) < PLACES and min(dot(goal.direction, first), dot(goal.direction, last)) > self._least_sine:
                centre = jitter(self._random, goal.direction, self._aimer.radius / 3)
                found.append((self._rough_surplus(centre, start_utc, end_utc), centre))
        return max(found, default=(0.0, first))

    def _rough_surplus(self, centre: Vector, start_utc: int, end_utc: int) -> float:
        """As if the field were a disc, and any fibre could take any goal in it."""
        instrument, prices, (cx, cy, cz) = self._light.card.instrument, self._prices, centre
        light, level, _ = self._light.estimate(centre, start_utc, end_utc)
        multiplier, gains = self._aimer.multiplier(level), []
        least = cos(0.6 * instrument.grid_side * self._aimer.pitch)  # a little more than the field's area
        for x, y, z, (number, _, _, flux, weight, prize) in self._aimer.atlas.near(centre):
            if x * cx + y * cy + z * cz > least:
                factor = flux * light
                gain = multiplier * weight * (factor if factor < 1 else 1) - prices[number]
                if prize:
                    gain += prize.won(factor, start_utc, end_utc)
                if gain > 0:
                    gains.append(gain)
        return sum(sorted(gains)[-instrument.n_fibers :])
