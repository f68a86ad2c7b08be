"""Prices and rents that make the bound small, by column generation. Any would keep it true, so all here is rough."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import exp, fsum
from operator import itemgetter, mul, sub
from statistics import fmean
from typing import NamedTuple

from .ladder import Ladder, Worth, Yields, rent_at, rung_of
from .patches import Patch
from .rents import Rents
from .squares import Group, Squares, turns

# A target's margin is the most that it can win, less its price.
FIRST_MARGIN, FIRST_PRIZE_MARGIN = 0.25, 0.02  # as shares of its science and of its prize
LEAST_MARGIN = 1e-6  # as a share of both, so that rounding leaves some
SOFT, HARD = 0.1, 0.015  # fields whose yields are this far apart, as a share, are taken much alike: at first, at last

TURNS, RUNG_STRIDE = 5, 4  # a look tries about so many of a patch's angles, and one rung in so many
ROUNDS, AVERAGED = 10, 5  # of moving the margins after each look; the mean of the last ones is kept
LEAST_STEP, MOST_STEP, GROWTH, SHRINKAGE = 1.0, 6.0, 1.3, 0.6  # of the log of a margin, in softnesses
MOST_EXCESS = 3.0  # a target that is taken yet more often is pushed no harder
LEAST_COUNT, KEPT_COUNT = 2e-3, 2e-4  # a field that is taken less often is not counted; is forgotten
NEWTON_STEPS = 30  # at most


class Field(NamedTuple):
    """An exposure that may be worth its rent."""

    patch: int
    rung: int
    group: Group
    get: Callable[[list[float]], Sequence[float]]  # picks the group's yields


class Pricing:
    def __init__(self, worths: list[Worth], patches: list[Patch], fibres: int, rents: Rents) -> None:
        self._worths, self._patches, self._fibres, self._rents = worths, patches, fibres, rents
        self._tops = [worth.most for worth in worths]
        self._margins = [FIRST_MARGIN * (each.most - each.prize) + FIRST_PRIZE_MARGIN * each.prize for each in worths]
        self._steps, self._pushes = [LEAST_STEP] * len(worths), [0.0] * len(worths)
        self._fields: list[Field] = []
        self.examples: list[Group] = [[] for _ in patches]  # each one's best square so far
        self.level = 0.0  # what the fields that are taken gain for a unit of rent
        for softness in (3 * SOFT, SOFT):
            rents.settle(self._margins, softness)
        self._costs = rents.costs()
        self.ladder = Ladder(worths, self._costs)

    @property
    def prices(self) -> list[float]:
        return list(map(sub, self._tops, self._margins))

    def tune(self, looks: int, progress: Callable[[float], None]) -> None:
        for number in range(looks):
            progress(number / looks)
            softness = SOFT * (HARD / SOFT) ** (number / max(1, looks - 1))
            self._look(number, self.level * (1 - softness))
            budgets = self._budgets(self._bargain(softness))
            if number < looks - 1 and any(budgets):
                self._move_rents(budgets, softness)

    def _look(self, number: int, limit: float) -> None:
        """Add some of the best fields of each patch."""
        yields = self.ladder.yields(self.prices, self.ladder.points)
        parts = [{rung: row for rung, row in yields.items() if rung % RUNG_STRIDE == k} for k in range(RUNG_STRIDE)]
        known = {(rung, *group) for _, rung, group, _ in self._fields}
        for place in range(len(self._patches)):
            for rung, group in self._finds(place, parts[(number + place) % RUNG_STRIDE], limit, number + place):
                get, near = itemgetter(*group, -1), (each for each in (rung - 1, rung, rung + 1) if each in yields)
                _, rung = max((sum(sorted(get(yields[each]))[-self._fibres :]), each) for each in near)
                if (key := (rung, *group)) not in known:
                    known.add(key)
                    self._fields.append(Field(place, rung, group, get))

    def _finds(self, place: int, yields: Yields, limit: float, offset: int) -> list[tuple[int, Group]]:
        squares = Squares(self._patches[place], yields, self._fibres, limit, lambda _: self.examples[place])
        angles = turns(self._patches[place]) if squares.rungs else []
        stride = len(angles) // TURNS or 1
        return [found for angle in angles[offset % stride :: stride] if (found := squares.best(angle))]

    def _bargain(self, softness: float) -> list[float]:
        """Move the margins until each target is taken about once. Returns how often each field is then taken."""
        history = []
        for _ in range(ROUNDS):
            yields, sums = self._weigh()
            counts = self._counts(sums, softness)
            self._move_margins(self._demands(yields, counts), softness)
            history.append((self._margins, counts))
        self._margins, counts = ([sum(each) / AVERAGED for each in zip(*rows)] for rows in zip(*history[-AVERAGED:]))
        return counts

    def _weigh(self) -> tuple[Yields, list[float]]:
        """With each field's own yield."""
        yields, fibres = self.ladder.yields(self.prices, {field.rung for field in self._fields}), self._fibres
        return yields, [
            sum(get(yields[rung]) if len(group) <= fibres else sorted(get(yields[rung]))[-fibres:])
            for _, rung, group, get in self._fields
        ]

    def _counts(self, sums: list[float], softness: float) -> list[float]:
        """How often each field is taken, at most once, so that all the rent is paid. The odds follow its yield."""
        if not any(sums):
            return sums
        top, total, scale = max(sums), self._rents.total, 0.0
        odds, rents = [(each / top) ** (1 / softness) for each in sums], [rent_at(each.rung) for each in self._fields]
        for _ in range(NEWTON_STEPS):
            spares = [1 / (1 + scale * each) for each in odds]
            unpaid = total - sum(rents) + sum(spare_rents := list(map(mul, rents, spares)))
            if unpaid < 0.01 * total or scale > 1e60:
                break
            scale += unpaid / sum(map(mul, map(mul, spare_rents, spares), odds))
        return [1 - spare for spare in spares]

    def _demands(self, yields: Yields, counts: list[float]) -> list[float]:
        """How often each target is taken."""
        demands, fibres = [0.0] * len(self._tops), self._fibres
        for (_, rung, group, get), count in zip(self._fields, counts):
            if count > LEAST_COUNT:
                own = get(yields[rung])
                least = (len(group) > fibres and sorted(own)[-fibres]) or 1e-300
                for index, each in zip(group, own):
                    if each >= least:
                        demands[index] += count
        return demands

    def _move_margins(self, demands: list[float], softness: float) -> None:
        """A margin's step grows while it keeps its direction, as in Rprop."""
        pushes = [max(-MOST_EXCESS, 1 - demand) for demand in demands]
        self._steps = [
            min(MOST_STEP, step * GROWTH) if push * last > 0 else max(LEAST_STEP, step * SHRINKAGE)
            for step, push, last in zip(self._steps, pushes, self._pushes)
        ]
        self._pushes = pushes
        self._scale_margins([exp(softness * step * push) for step, push in zip(self._steps, pushes)])

    def _scale_margins(self, ratios: list[float]) -> None:
        self._margins = [
            top if margin > top else margin if margin > LEAST_MARGIN * top else LEAST_MARGIN * top
            for top, margin in zip(self._tops, map(mul, self._margins, ratios))
        ]

    def _budgets(self, counts: list[float]) -> list[float]:
        """What each target pays of its fields' rents. It also sets the level and the examples, and forgets fields."""
        (yields, sums), budgets = self._weigh(), [0.0] * len(self._tops)
        paid = [count * rent_at(field.rung) for count, field in zip(counts, self._fields)]
        self.level = fsum(map(mul, sums, paid)) / (fsum(paid) or 1.0)
        for _, rent, (place, rung, group, get) in sorted(zip(sums, paid, self._fields), key=itemgetter(0)):
            self.examples[place] = group
            takers = [index for index, each in zip(group, get(yields[rung])) if each]
            for index in takers:
                budgets[index] += self.level * rent / len(takers)
        self._fields = [field for field, count in zip(self._fields, counts) if count > KEPT_COUNT]
        return budgets

    def _move_rents(self, budgets: list[float], softness: float) -> None:
        """Margins and rungs follow the costs, so that each field keeps its light and has a yield near 1."""
        self._rents.settle(budgets, softness)
        costs = self._rents.costs()
        ratios = [new / old for new, old in zip(costs, self._costs)]
        self._scale_margins([ratio / self.level for ratio in ratios])
        self._costs, self.ladder, self.level = costs, Ladder(self._worths, costs), 1.0
        moved = (f._replace(rung=f.rung + round(rung_of(fmean([ratios[i] for i in f.group])))) for f in self._fields)
        self._fields = [field for field in moved if field.rung in self.ladder.points]
