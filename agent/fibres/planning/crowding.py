"""What it will cost to fetch a scarce required target later, where many of them want the same few hours.

Each is pencilled in at a sidereal angle, with no date. The price of a second there is

    price = FULL_PRICE x (the pencilled seconds / the open seconds)^LOAD_POWER

They take turns to move to their cheapest angle, or to drop out if none is cheaper than the penalty. So a target that
can also be had at a quiet hour stays cheap, and leaves the last minutes before dawn to those that rise only then.
"""

from __future__ import annotations

from itertools import accumulate
from math import inf
from typing import NamedTuple

from ..atlas import Atlas
from ..card import Card
from ..sky import Horizon, sidereal_deg
from ..targets import Target
from .hours import BIN_DEG, OpenTime
from .windows import SECONDS_PER_DEG, Windows, ra_deg_of

DEGREES = 360  # of the sky's turn, each with its own price
FULL_PRICE, LOAD_POWER = 0.08, 3.0  # points a second: about one usual penalty for one usual exposure
SLACK_NIGHTS = 0.3  # added to those on which a degree is open, so that its price stays finite
OWN_LOAD = 0.5  # what a target adds to a degree's load, on average, while it moves in
TURNS = 4  # for each target
NEAR_FIELDS, SHARED = 0.7, 0.6  # another target within so many sides of a field shares this much of an exposure
QUALITY_SHARE = 0.95  # of what the season promises, since the Moon takes some


class Option(NamedTuple):
    """A later exposure."""

    first_deg: int
    end_deg: int  # which may be beyond 360
    load: float  # the share of each of those degrees that it takes on one night


class Crowd:
    def __init__(self, card: Card, now_utc: float, left: OpenTime, open_share: float, windows: Windows) -> None:
        self._card, self._windows = card, windows
        nights = _open_nights(card, now_utc)
        self._horizons = [Horizon(card, degree + 0.5) for degree in range(DEGREES)]
        self._lights = [  # that one degree gives, straight overhead
            QUALITY_SHARE * SECONDS_PER_DEG * left.qualities[int(degree / BIN_DEG)] if count else 0.0
            for degree, count in enumerate(nights)
        ]
        self._rooms = [open_share * count + SLACK_NIGHTS for count in nights]
        self._loads, self._prices = [0.0] * DEGREES, [0.0] * DEGREES
        self._pencil(Option(0, DEGREES, OWN_LOAD), 1)

    def later_costs(self, lights: dict[Target, float], penalty: float) -> dict[Target, float]:
        """`lights` has what each target needs. Its cost is infinite if a usual night has no room for its exposure."""
        atlas, options = Atlas(lights, NEAR_FIELDS * self._card.field_rad), {}
        for target, light in lights.items():
            others = max(0, len(atlas.near(target.direction)) - 1)
            options[target] = self._options(target, light, 1 / (1 + SHARED * others))
        costs = dict.fromkeys(lights, inf)
        chosen: dict[Target, Option] = {}
        for target in [target for target in lights if options[target]] * TURNS:
            if target in chosen:
                self._pencil(chosen.pop(target), -1)
            sums = [0.0, *accumulate(self._prices * 2)]
            prices = [load * (sums[end] - sums[first]) for first, end, load in options[target]]
            costs[target] = min(prices)
            if costs[target] < penalty:
                chosen[target] = options[target][prices.index(costs[target])]
                self._pencil(chosen[target], 1)
        return costs

    def _pencil(self, option: Option, sign: int) -> None:
        for degree in (each % DEGREES for each in range(option.first_deg, option.end_deg)):
            self._loads[degree] += sign * option.load
            self._prices[degree] = (
                FULL_PRICE * SECONDS_PER_DEG * (self._loads[degree] / self._rooms[degree]) ** LOAD_POWER
            )

    def _options(self, target: Target, light: float, own_share: float) -> list[Option]:
        """One for each degree at which an exposure with light enough can begin."""
        card, (rise_deg, set_deg) = (
            self._card,
            (round(ra_deg_of(target) + each) for each in self._windows.arc_deg(target)),
        )
        degrees = [each % DEGREES for each in range(rise_deg, min(set_deg, rise_deg + DEGREES))]
        gains = [
            self._lights[each] and self._lights[each] * self._horizons[each].clarity(target.direction)
            for each in degrees
        ]
        options, end, total = [], 0, 0.0
        for start, degree in enumerate(degrees):
            if end <= start:
                end, total = start, 0.0
            while (total < light or end == start) and end < len(gains) and gains[end]:
                end, total = end + 1, total + gains[end]
            if total >= light and end > start:
                seconds = max(card.min_seconds, SECONDS_PER_DEG * (end - start - (total - light) / gains[end - 1]))
                if seconds <= card.max_seconds:
                    options.append(
                        Option(degree, degree + end - start, own_share * seconds / SECONDS_PER_DEG / (end - start))
                    )
            total -= gains[start]
        return options


def _open_nights(card: Card, now_utc: float) -> list[int]:
    """On how many of the nights that are left each degree lies."""
    nights = [0] * DEGREES
    for night in card.nights[card.night_index(now_utc) :]:
        start_utc = max(now_utc, night.start_utc)
        first_deg = sidereal_deg(card, start_utc)
        for degree in range(round(first_deg), round(first_deg + (night.end_utc - start_utc) / SECONDS_PER_DEG)):
            nights[degree % DEGREES] += 1
    return nights
