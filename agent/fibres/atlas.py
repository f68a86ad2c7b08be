"""Finding targets by where they are on the sky."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from math import asin, atan2, ceil, cos, floor, pi, tau

from .sky import Vector, vector_at
from .targets import Target


def squares(targets: Iterable[Target], side_rad: float) -> dict[Vector, list[Target]]:
    """The targets in squares of about this side, by each square's centre."""
    found: dict[Vector, list[Target]] = defaultdict(list)
    for target in targets:
        x, y, z = target.direction
        dec = max(-pi / 2, min(pi / 2, (floor(asin(z) / side_rad) + 0.5) * side_rad))
        width = tau / ceil(tau * cos(dec) / side_rad)
        found[vector_at((floor(atan2(y, x) % tau / width) + 0.5) * width, dec)].append(target)
    return found


class Atlas:
    """The targets within one distance of any direction."""

    def __init__(self, targets: Iterable[Target], radius_rad: float) -> None:
        self._radius_rad = min(radius_rad, pi)
        self._cubes: dict[tuple[int, ...], list[Target]] = defaultdict(list)
        for target in targets:
            self._cubes[tuple(floor(each / self._radius_rad) for each in target.direction)].append(target)

    def near(self, direction: Vector) -> list[Target]:
        spans = (range(middle - 1, middle + 2) for middle in (floor(each / self._radius_rad) for each in direction))
        (x, y, z), least = direction, cos(self._radius_rad)
        return [
            target
            for cube in product(*spans)
            for target in self._cubes.get(cube, ())
            if x * (other := target.direction)[0] + y * other[1] + z * other[2] >= least
        ]
