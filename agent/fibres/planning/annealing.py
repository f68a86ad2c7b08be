"""Simulated annealing of the standing plan, one field at a time.

A *revision* lifts a field out of the plan, and values each target near it by the ranker's own surplus, as if the rest
of the plan had been carried out. It then tries small changes of the field's place, light and sidereal angle, and keeps
one if

    (value - cost) rises, or falls by less than temperature x the field's mean value x an exponential draw

A field that no longer pays for its time is dropped, and new ones are tried on targets that the plan leaves out.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import atan2, cos, degrees, exp, fsum, inf, log, sqrt
from operator import itemgetter, or_
from random import Random
from typing import NamedTuple

from ..atlas import Atlas
from ..card import Card
from ..sky import Vector, dot
from ..targets import Target
from .margins import Margins
from .plan import ANGLES, Plan, PlannedField

NEW_SHARE = 0.25  # of the revisions, which try a new field
TURNS = 8  # in a revision. Each has some shifts, and then a change of the light or of the angle
SHIFTS = 5
HOPELESS_SHARE = 0.7  # of its cost. A field that is worth less halfway through a revision is dropped at once
SHORT_SHIFT, LONG_SHIFT, MAX_SHIFT = 0.06, 0.25, 0.3  # the most of one shift, and of a turn's, in sides of the field
HOTTEST_COSTS = 2.0  # a field's heat follows its value up to this many times its cost, beyond which it holds a duty
LIGHT_CHANGE = 0.5  # the most, of its logarithm
SHORT_TURN_DEG, LONG_TURN_DEG, LONG_TURN_SHARE = 10.0, 70.0, 0.3  # the most of a change of angle
REACH, DRIFT = 0.9, 0.15  # in sides of the field: of the targets that a revision sees, and until they are sought anew
TICKS = 32  # to a cell's side: places are rounded to these, so that a shift is a look-up in a table
OFF_GLASS = -1  # all bits set, so that it survives in a key
ROW_BITS = 10  # a cell's key is its row above its column
NEW_ANGLES = 4  # that a new field tries, within this much of its target's transit:
NEW_ANGLE_DEG = 70.0
NEW_LIGHT_SECONDS = 0.7  # a new field's light is at most this share of the longest exposure
MAX_DRAWS = 60  # in search of a target that the plan leaves out
REVISIONS_PER_PRICING = 0.25  # for each field of the plan
# What a revision costs, in the steps of pace.py.
STEPS_PER_REVISION, STEPS_PER_TARGET, STEPS_PER_NEAR = 440.0, 7.0, 0.7

Cell = tuple[int, float, float]  # the number of the target that gets its fibre, its value, and the second choice's


class Layout(NamedTuple):
    """The targets of a revision as one field sees them, by rising value."""

    values: Sequence[float]
    columns: itemgetter[tuple[int, ...]]  # each of these picks the targets' entries from a table of ticks
    rows: itemgetter[tuple[int, ...]]
    indices: Sequence[int]


class Annealer:
    def __init__(self, card: Card, targets: list[Target], plan: Plan, margins: Margins) -> None:
        self._card, self._targets, self._plan, self._margins = card, targets, plan, margins
        self._atlas = Atlas(targets, REACH * card.field_rad)
        self._directions = [target.direction for target in targets]
        self._random = Random(0)  # the same draws in every run
        self._queue: list[int] = []  # the keys of the fields to revise next, last first
        self._last_key = 0
        self._until_pricing = 0.0
        # A place in ticks counts from a whole field before the field's corner. There is a table for each shift.
        side_ticks, edge = card.grid_side * TICKS, TICKS * (1 - card.glass_share) / 2
        self._most_shift = most = round(MAX_SHIFT * side_ticks)
        is_glass = [edge <= tick + 0.5 <= TICKS - edge for tick in range(TICKS)]
        on_glass = [cell if each else OFF_GLASS for cell in range(card.grid_side) for each in is_glass]
        margin = [OFF_GLASS] * (side_ticks + most + 1)
        self._columns = [margin[: side_ticks + shift] + on_glass + margin for shift in range(-most, most + 1)]
        self._rows = [[max(OFF_GLASS, each << ROW_BITS) for each in table] for table in self._columns]

    def improve(self, steps: float, temperature: float) -> float:
        """Returns the steps that it took."""
        plan, random, taken = self._plan, self._random.random, 0.0
        while taken < steps:
            if not self._queue:
                self._queue = list(plan.fields)[::-1]
            if not self._queue or random() < NEW_SHARE:
                taken += self._try_new()
            elif (key := self._queue.pop()) in plan.fields:
                taken += self._revise(key, plan.lift(key), temperature)
            self._until_pricing -= 1
            if self._until_pricing < 0:
                self._until_pricing = REVISIONS_PER_PRICING * len(plan.fields) + TURNS
                plan.adjust_prices()
        return taken

    def review(self, keys: list[int]) -> None:
        """Revise these fields at once, since some of their targets have just been observed."""
        for key in dict.fromkeys(keys):
            self._revise(key, self._plan.lift(key), 0.0)

    def _try_new(self) -> float:
        plan, random = self._plan, self._random.random
        for _ in range(MAX_DRAWS):
            target = self._targets[int(random() * len(self._targets))]
            if random() < self._margins.open_share(target.number):
                break
        (x, y, _), centre = target.direction, target.direction
        light = min(target.need_seconds, NEW_LIGHT_SECONDS * self._card.max_seconds) * exp(-LIGHT_CHANGE * random())
        angles = [round(degrees(atan2(y, x)) + NEW_ANGLE_DEG * (2 * random() - 1)) % ANGLES for _ in range(NEW_ANGLES)]
        (cost, seconds), angle = min((plan.charge(centre, angle, light), angle) for angle in angles)
        if cost == inf:
            return STEPS_PER_REVISION / TURNS
        self._last_key += 1
        field = PlannedField(centre, angle, light, seconds, cost, {}, self._near(centre), centre)
        return self._revise(self._last_key, field, 0.0)

    def _revise(self, key: int, field: PlannedField, temperature: float) -> float:
        """Put the field back into the plan, changed, if it pays. Returns the steps that this took."""
        plan, random, (centre, angle, light, _, _, scores, near, anchor) = self._plan, self._random.random, field
        if dot(centre, anchor) < cos(DRIFT * self._card.field_rad):
            near, anchor = self._near(centre), centre
        worths = self._margins.values(near)
        if not worths.numbers:
            return STEPS_PER_REVISION / TURNS
        directions = [self._directions[number] for number in worths.numbers]
        axes, xs, ys = self._project(directions, centre, angle)
        values = worths.at(light)
        layout, right, up = _layout(values, xs, ys), self._most_shift, self._most_shift
        value, (cost, seconds) = self._total(layout, right, up), plan.charge(centre, angle, light)
        heat = temperature * min(value, HOTTEST_COSTS * cost) / max(1, len(scores))

        steps = STEPS_PER_REVISION + STEPS_PER_TARGET * len(directions) + STEPS_PER_NEAR * len(near)
        for turn in range(TURNS):
            if turn == TURNS // 2 and value < HOPELESS_SHARE * cost:
                return steps * (1 + turn) / TURNS
            value, right, up = self._shifted(layout, value, right, up, heat)
            least = value - cost + heat * log(1 - random())
            if turn % 2:
                new_light = light * exp(LIGHT_CHANGE * (random() - random()))
                new_cost, new_seconds = plan.charge(centre, angle, new_light)
                if new_cost < inf:
                    new_layout = _layout(new_values := worths.at(new_light), xs, ys)
                    if (new_value := self._total(new_layout, right, up)) - new_cost > least:
                        light, values, layout = new_light, new_values, new_layout
                        value, cost, seconds = new_value, new_cost, new_seconds
            else:
                most_deg = LONG_TURN_DEG if random() < LONG_TURN_SHARE else SHORT_TURN_DEG
                new_angle = (angle + round(most_deg * (random() - random()))) % ANGLES
                new_centre = self._moved(centre, axes, right, up)
                new_cost, new_seconds = plan.charge(new_centre, new_angle, light)
                if new_cost < inf:
                    new_axes, new_xs, new_ys = self._project(directions, new_centre, new_angle)
                    new_layout, unshifted = _layout(values, new_xs, new_ys), self._most_shift
                    if (new_value := self._total(new_layout, unshifted, unshifted)) - new_cost > least:
                        centre, angle, axes, xs, ys = new_centre, new_angle, new_axes, new_xs, new_ys
                        layout, right, up = new_layout, unshifted, unshifted
                        value, cost, seconds = new_value, new_cost, new_seconds

        if value > cost:
            centre = self._moved(centre, axes, right, up)
            cells = self._cells(layout, right, up, worths.numbers)
            if len(cells) < self._card.fibres:
                cells = {**self._spares(near, centre, angle, light), **cells}
            held_score = self._margins.held_score
            scores = {number: held_score(number, light, second_value) for number, _, second_value in cells.values()}
            plan.put(key, PlannedField(centre, angle, light, seconds, cost, scores, near, anchor))
        return steps

    def _shifted(self, layout: Layout, value: float, right: int, up: int, heat: float) -> tuple[float, int, int]:
        """`right` and `up` are indices of the tables of shifts."""
        random, side_ticks, end = self._random.random, self._card.grid_side * TICKS, len(self._columns)
        for shift in range(SHIFTS):
            most = side_ticks * (LONG_SHIFT if shift % 2 else SHORT_SHIFT)
            new_right, new_up = right + round(most * (random() - random())), up + round(most * (random() - random()))
            if 0 <= new_right < end and 0 <= new_up < end:
                new_value = self._total(layout, new_right, new_up)
                if new_value >= value or new_value > value + heat * log(1 - random()):
                    value, right, up = new_value, new_right, new_up
        return value, right, up

    def _total(self, layout: Layout, right: int, up: int) -> float:
        """Each cell's last value counts, which is its greatest."""
        values, columns, rows, _ = layout
        best = dict(zip(map(or_, columns(self._columns[right]), rows(self._rows[up])), values))
        best[OFF_GLASS] = 0.0
        return fsum(best.values())

    def _cells(self, layout: Layout, right: int, up: int, numbers: list[int]) -> dict[int, Cell]:
        """Those in which some target adds something."""
        keys = map(or_, layout.columns(self._columns[right]), layout.rows(self._rows[up]))
        cells: dict[int, Cell] = {}
        for key, value, index in zip(keys, layout.values, layout.indices):
            if value > 0.0 and key != OFF_GLASS:
                cells[key] = numbers[index], value, cells[key][1] if key in cells else 0.0
        return cells

    def _spares(self, near: list[int], centre: Vector, angle: int, light: float) -> dict[int, Cell]:
        """A target for each cell, though other fields hold it too. That leaves those fields free to move away."""
        numbers = self._margins.spares(near, light)
        _, xs, ys = self._project([self._directions[number] for number in numbers], centre, angle)
        columns, rows = self._columns[self._most_shift], self._rows[self._most_shift]
        return {key: (n, 0.0, 0.0) for x, y, n in zip(xs, ys, numbers) if (key := columns[x] | rows[y]) != OFF_GLASS}

    def _project(
        self, directions: list[Vector], centre: Vector, angle: int
    ) -> tuple[tuple[Vector, Vector], list[int], list[int]]:
        """The field's two axes, a tick long, and the targets' places along them. The field is taken to be flat."""
        (x, y, z), (ux, uy, uz) = centre, self._plan.horizons[angle].up
        height = x * ux + y * uy + z * uz
        scale = TICKS / self._card.pitch_rad / sqrt(max(1e-9, 1 - height * height))
        bx, by, bz = scale * (ux - height * x), scale * (uy - height * y), scale * (uz - height * z)
        ax, ay, az = y * bz - z * by, z * bx - x * bz, x * by - y * bx
        side_ticks = self._card.grid_side * TICKS
        middle, last = side_ticks + side_ticks / 2, 3 * side_ticks - 1  # no near target is further out
        xs = [int(middle + px * ax + py * ay + pz * az) % last for px, py, pz in directions]
        ys = [int(middle + px * bx + py * by + pz * bz) % last for px, py, pz in directions]
        return ((ax, ay, az), (bx, by, bz)), xs, ys

    def _moved(self, centre: Vector, axes: tuple[Vector, Vector], right: int, up: int) -> Vector:
        (x, y, z), ((ax, ay, az), (bx, by, bz)), scale = centre, axes, (self._card.pitch_rad / TICKS) ** 2
        a, b = scale * (right - self._most_shift), scale * (up - self._most_shift)
        x, y, z = x + a * ax + b * bx, y + a * ay + b * by, z + a * az + b * bz
        length = sqrt(x * x + y * y + z * z)
        return x / length, y / length, z / length

    def _near(self, centre: Vector) -> list[int]:
        return [target.number for target in self._atlas.near(centre)]


def _layout(values: list[float], xs: list[int], ys: list[int]) -> Layout:
    """Tick 0 is always off the glass. It is added, since an itemgetter of one item would return no tuple."""
    values_in_order, xs_in_order, ys_in_order, indices = zip(*sorted(zip(values, xs, ys, range(len(xs)))))
    return Layout(values_in_order, itemgetter(*xs_in_order, 0), itemgetter(*ys_in_order, 0), indices)
