"""What each target adds to the standing plan: its surplus, as if every planned field had already been taken."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import sqrt

from ..card import Card
from ..targets import Ledger, Target
from .duties import Duties
from .plan import Plan
from .reserves import Reserves
from .worth import PASS_AT, Stake, Worth, regret_of

PLAN_COST_SCALE = 1.5  # what the plan leaves out is dearer to fetch later than the market thinks
MULTIPLIER_SHARE = 0.985  # of the best multiplier, which a planned exposure gets on average
LEAST_MARGIN = 0.02  # of a target's full score; a smaller rise is not planned for
REQUIRED_SHARE = 0.3  # of the penalty, for a required target that no field has: enough to pay for a field of its own
MARKET_SHARE = 0.25  # of a surplus at a decision, which ignores the plan. It fills the fibres that the plan leaves idle


class Margins:
    def __init__(
        self, card: Card, targets: list[Target], ledger: Ledger, reserves: Reserves, duties: Duties, plan: Plan
    ) -> None:
        self._targets, self._ledger, self._reserves, self._duties, self._plan = targets, ledger, reserves, duties, plan
        multiplier = MULTIPLIER_SHARE * max(*card.multipliers, card.mismatch_multiplier)
        self._fulls = [target.weight * multiplier for target in targets]
        self._rates = [full / target.need_seconds for full, target in zip(self._fulls, targets)]  # for a unit of light
        self._enough = [(1 - LEAST_MARGIN) * full for full in self._fulls]
        self._is_required = [target.required for target in targets]
        self._stake = Stake(duties.threshold, REQUIRED_SHARE * duties.penalty)

    def open_share(self, number: int) -> float:
        """How much of a target the plan leaves out, from 0 to 1."""
        if self._is_required[number] and self._lacks_a_field(number):
            return 1.0
        missing = self._reserves.tops[number] - self._plan.assured[number]
        return missing / self._fulls[number] - 2 * LEAST_MARGIN if self._fulls[number] else 0.0

    def values(self, numbers: Iterable[int]) -> Values:
        """Of those among these targets that a field could add to."""
        assured, enough, is_required, reserves = self._plan.assured, self._enough, self._is_required, self._reserves
        kept = [n for n in numbers if assured[n] < enough[n] or (is_required[n] and self._lacks_a_field(n))]
        terms = []
        for n in kept:
            top, cost = reserves.tops[n], PLAN_COST_SCALE * reserves.costs[n]
            regret = regret_of(top - assured[n], cost)
            terms.append((self._rates[n], self._fulls[n], assured[n], top, cost, regret, reserves.preferences[n]))
        duties = [
            (index, self._passing_share() * self._targets[n].need_seconds, self._stake.points)
            for index, n in enumerate(kept)
            if is_required[n] and self._lacks_a_field(n)
        ]
        return Values(kept, terms, duties)

    def held_score(self, number: int, light: float, second_value: float) -> float:
        """The score at which a field holds a target.

        If another field took the target, the fibre would go to its second choice. So the score is lowered until taking
        the target is worth that much, which lets chains of swaps come about one step at a time.
        """
        score = min(self._fulls[number], self._rates[number] * light)
        if not second_value or self._is_required[number]:
            return score
        gap, cost = max(0.0, self._reserves.tops[number] - score), PLAN_COST_SCALE * self._reserves.costs[number]
        regret = regret_of(gap, cost) + second_value
        return max(0.0, score + gap - regret * cost / sqrt(cost * cost - regret * regret)) if regret < cost else 0.0

    def spares(self, numbers: Iterable[int], light: float) -> list[int]:
        """Those whose best scores this light would raise, whatever is planned, from the least rise to the greatest."""
        fulls, rates, bests = self._fulls, self._rates, self._ledger.best_scores
        rises = [(min(fulls[n], rates[n] * light) - bests[n], n) for n in numbers if bests[n] < fulls[n]]
        return [n for rise, n in sorted(rises) if rise > 0.0]

    def worth(self, number: int) -> Worth:
        """For a decision: mostly what it adds to the plan as that now stands, and partly its worth in the market."""
        stakes = [self._stake] if self._is_required[number] and self._lacks_a_field(number) else []
        return self._reserves.worth(number).beside(self._plan.assured[number], PLAN_COST_SCALE, stakes, MARKET_SHARE)

    def _passing_share(self) -> float:
        return PASS_AT * self._stake.threshold

    def _lacks_a_field(self, number: int) -> bool:
        passing_score = min(1.0, self._passing_share()) * self._fulls[number]
        return self._duties.is_missing(self._targets[number]) and self._plan.planned_score(number) < passing_score


class Values:
    """`Worth.surplus` for many targets at once, without its doubt about the light. This is the plan's inner loop."""

    def __init__(
        self, numbers: list[int], terms: Sequence[tuple[float, ...]], duties: list[tuple[int, float, float]]
    ) -> None:
        """A duty is a place in `numbers`, the light that meets its threshold, and its points."""
        self.numbers, self._terms, self._duties = numbers, terms, duties

    def at(self, light: float) -> list[float]:
        values = [
            preference * (regret - (gap * cost / sqrt(gap * gap + cost * cost) if (gap := top - score) > 0.0 else gap))
            if (score := rate * light if rate * light < full else full) > assured
            else 0.0
            for rate, full, assured, top, cost, regret, preference in self._terms
        ]
        for index, least_light, points in self._duties:
            if light >= least_light:
                values[index] += points
        return values
