"""What there is to win, and where on the sky."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from math import atan, floor, inf, radians, sqrt
from typing import Generic, NamedTuple, TypeVar

from ....world.sky import Vector, unit_vector
from ..cards.records import Card, Instrument
from .light import Span, dot

T = TypeVar("T")


class Prize(NamedTuple):
    """Points for a factor of at least `threshold`, in an exposure that lies within a time."""

    points: float
    threshold: float
    start_utc: float = -inf
    end_utc: float = inf

    def won(self, factor: float, start_utc: int, end_utc: int) -> float:
        is_in_time = self.start_utc <= start_utc and end_utc <= self.end_utc
        return self.points if is_in_time and factor >= self.threshold else 0.0

    def clip(self, spans: list[Span]) -> list[Span]:
        clipped = ((int(max(start, self.start_utc)), int(min(end, self.end_utc))) for start, end in spans)
        return [(start, end) for start, end in clipped if start < end]


class Goal(NamedTuple):
    """A target. A requested one is a second goal too, which has the request's prize and no weight."""

    number: int
    target: int
    direction: Vector
    flux: float
    weight: float
    prize: Prize | None


def required_prize(card: Card) -> Prize:
    required = card.scoring["required"]
    return Prize(float(required["penalty_per_missing"]), required["observed_factor_threshold"])


def target_goals(card: Card) -> list[Goal]:
    prize = required_prize(card)
    return [
        Goal(index, index, unit_vector(spot), flux, weight, prize if required and prize.threshold else None)
        for index, (_, spot, _, flux, weight, required) in enumerate(card.targets)
    ]


def field_radius(instrument: Instrument, margin_cells: float = 0.0) -> float:
    """The angle in radians from a field's centre to its corner, with a margin on every side."""
    return atan(radians(instrument.pitch_deg) * (instrument.grid_side / 2 + margin_cells) * sqrt(2))


class Atlas(Generic[T]):
    """Things by their directions. It cuts space into cubes, so that the poles need no care."""

    def __init__(self, things: Sequence[T], directions: Sequence[Vector], radius: float) -> None:
        self._fine = radius / 4
        self._reach = radius + self._fine * sqrt(3) / 2
        self._cubes: defaultdict[tuple[int, ...], list[tuple[Vector, T]]] = defaultdict(list)
        self._found: dict[tuple[int, int, int], list[T]] = {}
        for thing, direction in zip(things, directions):
            self._cubes[tuple(floor(each / self._reach) for each in direction)].append((direction, thing))

    def near(self, direction: Vector) -> list[T]:
        """All within the radius, and some beyond it."""
        fine = self._fine
        key = floor(direction[0] / fine), floor(direction[1] / fine), floor(direction[2] / fine)
        if key not in self._found:
            centre = x, y, z = (key[0] + 0.5) * fine, (key[1] + 0.5) * fine, (key[2] + 0.5) * fine
            least = (1 + dot(centre, centre) - self._reach**2) / 2
            cubes = product(*(range(floor(each / self._reach) - 1, floor(each / self._reach) + 2) for each in centre))
            self._found[key] = [
                thing
                for cube in cubes
                for (a, b, c), thing in self._cubes.get(cube, ())
                if a * x + b * y + c * z >= least
            ]
        return self._found[key]
