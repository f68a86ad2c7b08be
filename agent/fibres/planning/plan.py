"""The standing plan: a field for each exposure that is still to come.

A planned field has a place on the sky, a sidereal angle and a light, but no date. The grid of fibres turns with the
sidereal angle alone, so the field holds the same targets on any night. `annealing.py` improves the plan, and the ranker
takes from it whichever field suits the moment.

The plan has its own price for a second of each sidereal bin, which rises while more is planned there than is left.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import inf, radians, sin
from typing import NamedTuple

from ..card import Card
from ..conditions.obstacles import Obstacles
from ..sky import Horizon, Vector
from ..targets import Ledger, Target
from .hours import BIN_DEG, BIN_SECONDS, BINS, OpenTime
from .windows import SECONDS_PER_DEG

USUAL_MIDDLE_DEG = 2  # of the sky's turn, from an exposure's start to the middle of a usual one
ANGLES = 360  # a field's sidereal angle is a whole degree
PLANNED_SHARE = 0.92  # of the usual quality: the Moon takes some, and an exposure is made a little longer than needed
LONGEST_SHARE = 1.15  # of the longest exposure. A field that needs more than the whole of it waits for a good night
SETUP_SECONDS = 30  # charged for each field, so that the plan does not dissolve into very short ones
LOW_MARGIN = 0.3  # of a field's side, by which its centre stays above the lowest altitude
HIGHEST_HILL_DEG = 60.0  # above this the terrain is not asked
CLEAR_OF_HILLS = 0.5  # the chance that a planned field must have
SLACK_SECONDS = 3000.0  # added to a bin's load and to what is left of it, so that one field does not swing its price
CROWDING_POWER = 0.5  # a second's price follows this power of its bin's load at once
PRICE_RATE = 0.025  # and this power of it for good, each time that the prices are adjusted
LEAST_PRICE, SHUT_PRICE = 1e-5, 1e3  # points a second; the second is for a bin far from any open time
EMPTY_BIN_MARKUP = 3.0  # for a bin that has less than a tenth of an hour left
EMPTY_BIN_SECONDS = 360.0


class PlannedField(NamedTuple):
    centre: Vector
    angle: int  # the sidereal angle at its start, in degrees
    light: float
    seconds: float  # on a usual night
    cost: float  # of those seconds, when it was last revised
    scores: dict[int, float]  # by the number of each target that has a fibre
    near: list[int]  # the targets that it could reach with a small move
    anchor: Vector  # the centre of those


class Plan:
    def __init__(self, card: Card, targets: list[Target], ledger: Ledger) -> None:
        self.fields: dict[int, PlannedField] = {}  # by a key that a field keeps as it moves
        self.assured = [0.0] * len(targets)  # each target's best score, taken or planned
        self.horizons = [Horizon(card, angle) for angle in range(ANGLES)]
        self._card, self._ledger = card, ledger
        self._holders: list[dict[int, float]] = [{} for _ in targets]  # each target's planned scores, by field
        self._left_seconds, self._qualities = [0.0] * BINS, [0.0] * BINS
        self._loads = [0.0] * BINS  # the planned seconds
        self._prices = [LEAST_PRICE] * BINS
        self._obstacles = Obstacles()
        self._lowest_height = self.horizons[0].lowest_height + LOW_MARGIN * card.field_rad
        self._highest_hill = sin(radians(HIGHEST_HILL_DEG))

    def put(self, key: int, field: PlannedField) -> None:
        self.fields[key] = field
        assured, holders = self.assured, self._holders
        for number, score in field.scores.items():
            holders[number][key] = score
            if score > assured[number]:
                assured[number] = score
        _spread(self._loads, field.angle, field.seconds, field.seconds)

    def lift(self, key: int) -> PlannedField:
        """Take a field out of the plan."""
        field = self.fields.pop(key)
        assured, holders, best_scores = self.assured, self._holders, self._ledger.best_scores
        for number in field.scores:
            others = holders[number]
            del others[key]
            assured[number] = max(best_scores[number], *others.values()) if others else best_scores[number]
        _spread(self._loads, field.angle, field.seconds, -field.seconds)
        return field

    def planned_score(self, number: int) -> float:
        """Below 0 if no field holds the target."""
        return max(self._holders[number].values(), default=-1.0)

    def note_scores(self, numbers: Iterable[int]) -> list[int]:
        """The ledger has changed for these. Returns the keys of the fields that hold them."""
        keys: list[int] = []
        for number in numbers:
            self.assured[number] = max(self._ledger.best_scores[number], self.planned_score(number))
            keys += self._holders[number]
        return keys

    def set_open_time(self, left: OpenTime, obstacles: Obstacles) -> None:
        self._left_seconds, self._obstacles = left.seconds[:], obstacles
        # An exposure that begins just before a bin's open time does is judged by the next bin's quality.
        following = [*left.qualities[1:], left.qualities[0]]
        self._qualities = [PLANNED_SHARE * (own or other) for own, other in zip(left.qualities, following)]

    def spend(self, angle_deg: float, seconds: float) -> None:
        """So much of the open time has gone."""
        _spread(self._left_seconds, angle_deg, seconds, -seconds)
        self._left_seconds = [max(0.0, each) for each in self._left_seconds]

    def set_prices(self, prices: list[float]) -> None:
        self._prices = [max(LEAST_PRICE, price) for price in prices]
        self.adjust_prices()

    def adjust_prices(self) -> None:
        for index, left_seconds in enumerate(self._left_seconds):
            if left_seconds:
                crowding = (self._loads[index] + SLACK_SECONDS) / (left_seconds + SLACK_SECONDS)
                self._prices[index] = max(LEAST_PRICE, self._prices[index] * crowding**PRICE_RATE)
        for index in (index for index, left_seconds in enumerate(self._left_seconds) if not left_seconds):
            beside = (each % BINS for each in (index - 1, index + 1))
            self._prices[index] = max(
                (self._prices[each] for each in beside if self._left_seconds[each]), default=SHUT_PRICE
            )

    def charge(self, centre: Vector, angle: int, light: float) -> tuple[float, float]:
        """The points that a field's time costs, and its seconds. The cost is infinite if it cannot be taken."""
        (x, y, z), card, start = centre, self._card, self.horizons[angle]
        ux, uy, uz = start.up
        if (first_height := x * ux + y * uy + z * uz) < self._lowest_height:
            return inf, 0.0
        quality = self._qualities[int(angle / BIN_DEG)] * self.horizons[(angle + USUAL_MIDDLE_DEG) % ANGLES].clarity(
            centre
        )
        if light >= quality * card.max_seconds * LONGEST_SHARE:
            return inf, 0.0
        seconds = max(card.min_seconds, light / quality)
        end = self.horizons[(angle + round(seconds / SECONDS_PER_DEG)) % ANGLES]
        ux, uy, uz = end.up
        last_height = x * ux + y * uy + z * uz
        height, lower = (first_height, start) if first_height < last_height else (last_height, end)
        if height < self._lowest_height or (height < self._highest_hill and self._is_behind_hill(centre, lower)):
            return inf, 0.0
        index, share = _bins_of(angle, seconds)
        price = (1 - share) * self._price(index, seconds) + share * self._price((index + 1) % BINS, seconds)
        return price * (seconds + SETUP_SECONDS), seconds

    def _is_behind_hill(self, centre: Vector, horizon: Horizon) -> bool:
        return self._obstacles.above_terrain_chance(horizon.alt_az_deg(centre)) < CLEAR_OF_HILLS

    def _price(self, index: int, seconds: float) -> float:
        """Of a second in a bin, for a field of so many seconds that is not yet in its load."""
        left_seconds = self._left_seconds[index]
        crowding = (self._loads[index] + seconds / 2 + SLACK_SECONDS) / (left_seconds + SLACK_SECONDS)
        markup = EMPTY_BIN_MARKUP if left_seconds < EMPTY_BIN_SECONDS else 1.0
        return float(self._prices[index] * crowding**CROWDING_POWER * markup)


def _bins_of(angle_deg: float, seconds: float) -> tuple[int, float]:
    """An exposure's middle lies between the middles of two bins: the first of them, and the second's share."""
    place = angle_deg / BIN_DEG + seconds / 2 / BIN_SECONDS + BINS - 0.5
    return int(place) % BINS, place % 1.0


def _spread(by_bin: list[float], angle_deg: float, seconds: float, amount: float) -> None:
    index, share = _bins_of(angle_deg, seconds)
    by_bin[index] += (1 - share) * amount
    by_bin[(index + 1) % BINS] += share * amount
