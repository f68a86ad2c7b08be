"""The standing plan through a survey: when it is annealed, how hot, and which of its fields suit the moment."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from heapq import nlargest, nsmallest
from math import atan2, degrees, exp, fsum, inf
from typing import NamedTuple

from ..card import Card
from ..conditions.obstacles import Obstacles
from ..sky import Horizon, Vector, sidereal_deg
from ..targets import Ledger, Target
from .annealing import Annealer
from .duties import Duties
from .hours import OpenTime
from .margins import MARKET_SHARE, Margins
from .plan import SETUP_SECONDS, Plan
from .reserves import Reserves
from .worth import Worth

FIRST_TEMPERATURE, WARM_TEMPERATURE, LAST_TEMPERATURE = 0.4, 0.15, 0.08  # at first, once it is in use, and at the end
# Where a plan pays. With other figures it gained nothing, or lost.
LEAST_NIGHTS = 20  # so that there is a choice of fields at each sidereal angle
LEAST_FIBRES, MOST_FIBRES = 9, 36
MOST_PER_CELL = 4.0  # targets. With more, any pointing fills every fibre
NEAREST_FIELDS = 150  # by sidereal angle, among which the offers are chosen
TURN_LOSS = 0.02  # the share of a field's priority that is lost for each degree by which its grid has turned


def suits(card: Card, reserves: Reserves) -> bool:
    is_thin = reserves.per_cell <= MOST_PER_CELL
    return is_thin and len(card.nights) >= LEAST_NIGHTS and LEAST_FIBRES <= card.fibres <= MOST_FIBRES


class Offer(NamedTuple):
    """A planned field, for the search to fit to the present sky."""

    centre: Vector
    seconds: float
    near: list[Target]
    reserve: float  # the points by which the plan is poorer without it, once its time is given back


class Planner:
    def __init__(self, card: Card, targets: list[Target], ledger: Ledger, reserves: Reserves, duties: Duties) -> None:
        self.plan = Plan(card, targets, ledger)
        self._card, self._targets, self._reserves = card, targets, reserves
        self._margins = Margins(card, targets, ledger, reserves, duties, self.plan)
        self._annealer = Annealer(card, targets, self.plan, self._margins)
        self._unused_steps = 0.0

    def worth(self, number: int) -> Worth:
        return self._margins.worth(number)

    def set_open_time(self, left: OpenTime, obstacles: Obstacles) -> None:
        self.plan.set_open_time(left, obstacles)
        if not self.plan.fields:
            self.plan.set_prices(self._reserves.market.second_prices(left))

    def note_exposure(self, start_utc: float, seconds: float) -> None:
        self.plan.spend(sidereal_deg(self._card, start_utc), seconds)

    def note_scores(self, targets: list[Target]) -> None:
        """The ledger has changed for these."""
        self._annealer.review(self.plan.note_scores(target.number for target in targets))

    def improve(self, steps: float, warmth: float, progress: float) -> None:
        """`warmth` goes from 0 to 1 while the plan is first made, and `progress` does so over the whole survey."""
        temperature = FIRST_TEMPERATURE * (WARM_TEMPERATURE / FIRST_TEMPERATURE) ** min(1.0, warmth)
        temperature += progress * (LAST_TEMPERATURE - WARM_TEMPERATURE)
        self._unused_steps += steps
        self._unused_steps -= self._annealer.improve(self._unused_steps, temperature)

    def offers(
        self, now_utc: float, quality_at: Callable[[Vector], float], longest_seconds: float, count: int
    ) -> Iterator[Offer]:
        """The fields that would free the dearest time. Each is out of the plan until the next is asked for."""
        plan, now_deg = self.plan, sidereal_deg(self._card, now_utc)
        now = Horizon(self._card, now_deg)
        asides = [(abs((field.angle - now_deg + 180) % 360 - 180), key) for key, field in plan.fields.items()]
        rated = []
        for _, key in nsmallest(NEAREST_FIELDS, asides):
            centre, angle, light, *_ = plan.fields[key]
            if now.height(centre) > now.lowest_height and (quality := quality_at(centre)) > 0:
                seconds, cost = light / quality, plan.fields[key].cost
                turn_deg = abs((_turn_deg(now, centre) - _turn_deg(plan.horizons[angle], centre) + 45) % 90 - 45)
                rate = cost / (seconds + SETUP_SECONDS) * exp(-TURN_LOSS * turn_deg)
                rated.append((rate * min(1.0, longest_seconds / seconds), key, seconds))
        for _, key, seconds in nlargest(count, rated):
            field = plan.lift(key)
            try:
                value = fsum(self._margins.values(field.scores).at(field.light))
                cost = plan.charge(field.centre, field.angle, field.light)[0]
                reserve = (1 - MARKET_SHARE) * max(0.0, value - cost) if cost < inf else 0.0
                near = [self._targets[number] for number in field.near if not self._reserves.is_finished[number]]
                yield Offer(field.centre, seconds, near, reserve)
            finally:
                plan.put(key, field)


def _turn_deg(horizon: Horizon, centre: Vector) -> float:
    """The parallactic angle: how far the grid of fibres is turned against the sky."""
    (x, y, z), (ux, uy, uz) = centre, horizon.up
    return degrees(atan2(x * uy - y * ux, uz - horizon.height(centre) * z))
