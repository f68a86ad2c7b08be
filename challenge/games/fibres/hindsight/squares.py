"""Every place and rung of a field in one patch, weighed many at once: each is a lane of a long integer (SWAR)."""

from __future__ import annotations

from cmath import rect
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate
from math import ceil, cos, floor, radians, sin
from operator import itemgetter
from struct import Struct

from .ladder import Yields
from .patches import Patch

# A square is made large enough to hold every field within its step of angle and its step of place.
TURN_STEP = radians(3)
WIDTH = 32  # steps of place in a square's side. Steps half as long lowered the bound by less than its noise.
MOST_IN_SHORT_LANES = 2000  # targets of a patch, each of which is rounded up

Group = list[int]  # the targets in a square
Place = tuple[int, int, int]  # a target, and the last column and row of squares that hold it


def turns(patch: Patch) -> list[float]:
    low, high = patch.turns
    return [low + (each + 0.5) * TURN_STEP for each in range(max(1, ceil((high - low) / TURN_STEP - 1e-9)))]


@lru_cache(maxsize=256)
def _masks(steps: int, bits: int) -> list[int]:
    """The columns that hold a target, by the last that does. Each column has so many bits."""
    return [(1 << bits * min(steps, last + 1)) - (1 << bits * max(0, last - WIDTH)) for last in range(steps + WIDTH)]


class Squares:
    """Finds the squares in which the greatest yields, one for each fibre, may add up to more than a limit.

    Lanes can only add. But for any fee, the n greatest yields are at most n fees and all that any has above the fee.
    A lane starts so far below its highest bit that a sum above the limit sets it.
    """

    def __init__(self, patch: Patch, yields: Yields, fibres: int, limit: float, example: Callable[[int], Group]):
        """A rung's fee comes from its example. There are the fewest false alarms if that is a good square."""
        self._patch, self._step = patch, (cos(TURN_STEP / 2) + sin(TURN_STEP / 2)) / WIDTH
        self._steps = steps = floor(2 * patch.shift / self._step) + 1
        self.rungs: list[int] = []  # if there are none, no square passes the limit, and none may be asked for
        layers, get = [], itemgetter(*patch.targets, -1)
        for rung, row in yields.items():
            if sum(own := get(row)) > limit and sum(sorted(own)[-fibres:]) > limit:
                group = example(rung)
                fee = min(limit / fibres, sorted([row[i] for i in group])[-fibres]) if len(group) > fibres else 0.0
                self.rungs.append(rung)
                layers.append((own, fee))
        if layers:
            self._bits, code = (16, "H") if len(patch.targets) <= MOST_IN_SHORT_LANES else (32, "I")
            self._flag, pack = 1 << self._bits - 1, Struct(f"<{len(layers)}{code}").pack
            self._row = Struct(f"<{len(layers) * steps}{code}")
            scale = (self._flag // 2 - len(patch.targets)) / max(sum(own) for own, _ in layers)
            rounded = zip(*([ceil(scale * (y - fee)) if y > fee else 0 for y in own] for own, fee in layers))
            self._rows = [any(each) and int.from_bytes(pack(*each) * steps, "little") for each in rounded]
            starts = (self._flag - 1 - floor(scale * max(0.0, limit - fibres * fee)) for _, fee in layers)
            self._start = int.from_bytes(pack(*starts) * steps, "little")
            self._ones = int.from_bytes(pack(*[1] * len(layers)) * steps, "little")

    def _sweep(self, turn: float) -> tuple[list[Place], Iterator[int]]:
        """With each row of squares, as lanes by column and then by rung."""
        steps, masks, end = self._steps, _masks(self._steps, self._bits * len(self.rungs)), self._steps + WIDTH
        spin, origin = rect(1 / self._step, -turn), (self._patch.shift / self._step + WIDTH / 2) * (1 + 1j)
        changes, places = [self._start] + [0] * (steps - 1), []
        for target, point, row in zip(self._patch.targets, self._patch.points, self._rows):
            point = point * spin + origin
            if 0 <= point.real < end and 0 <= point.imag < end:
                x, y = int(point.real), int(point.imag)
                places.append((target, x, y))
                if row:
                    row &= masks[x]
                    changes[y - WIDTH if y > WIDTH else 0] += row
                    if y + 1 < steps:
                        changes[y + 1] -= row
        return places, accumulate(changes)

    def best(self, turn: float) -> tuple[int, Group] | None:
        """The rung and the square that seem to pass the limit by the most."""
        (places, rows), flags, excess, found = self._sweep(turn), self._flag * self._ones, 0, None
        for y, row in enumerate(rows):
            if (row - excess if excess else row) & flags:
                most = max(lanes := self._row.unpack(row.to_bytes(self._row.size, "little")))
                excess, found = (most - self._flag + 1) * self._ones, (y, *divmod(lanes.index(most), len(self.rungs)))
        if not found:
            return None
        y, x, layer = found
        return self.rungs[layer], [target for target, a, b in places if x <= a <= x + WIDTH and y <= b <= y + WIDTH]

    def alarms(self, turn: float) -> Iterator[tuple[int, Group]]:
        """Every rung and square that pass the limit, and some that do not."""
        (places, rows), flags = self._sweep(turn), self._flag * self._ones
        for y, row in enumerate(rows):
            if over := row & flags:
                strip = [(target, a) for target, a, b in places if y <= b <= y + WIDTH]
                while over:
                    over ^= 1 << (bit := over.bit_length() - 1)
                    x, layer = divmod(bit // self._bits, len(self.rungs))
                    yield self.rungs[layer], [target for target, a in strip if x <= a <= x + WIDTH]
