"""Each target's top score and its cost, from the market and the auction. `worth.py` makes a surplus of them.

market cost = COST_SCALE x the patch's price x effort
effort      = (need in thousands of seconds)^NEED_POWER x weight^WEIGHT_POWER
cost        = the market cost, or, once the auction has run, BID_SCALE x market cost^(1 - BID_SHARE) x bid^BID_SHARE
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import exp, fsum, log

from ..atlas import squares
from ..card import Card
from ..targets import Ledger, Target
from .duties import Duties
from .hours import OpenTime
from .market import Market, Patch, effort_of
from .worth import Worth

WEIGHT_POWER = 0.35  # a later chance may not come at all, which costs a valuable target more
COST_SCALE = 1.1  # tuned; far above 1 leaves no reserve, and the ranker is a plain greedy
BID_SHARE = 0.6  # the bids alone do worse, since the auction may cover a target with halves of two fields
BID_SCALE = 0.8  # tuned. Below 1, since the auction's smoother regret makes its bids high
BID_MEMORY_RATE = 0.45  # the weight of the latest round
GOOD_NIGHT = 1.25  # a faint target can wait for a night this much better than usual
REPRICE_RATIO = 0.03  # a smaller change of a price is not worth the time that it takes to pass on
LEAST_GAP = 1e-4  # points; less is rounding
SQUARE_FIELDS = 2  # the side of the squares in which the targets' density is measured
INNER_QUANTILE = 0.75  # of those squares, by their counts. The emptier ones lie on the footprint's edge
LEAST_CLARITY = 0.6  # about that of the lowest altitude


class Reserves:
    def __init__(self, card: Card, targets: list[Target], ledger: Ledger, market: Market, duties: Duties) -> None:
        self.market, self._duties = market, duties
        self.is_finished = [False] * len(targets)  # nothing more can be gained
        self._card, self._targets, self._ledger = card, targets, ledger
        self.best_multiplier = max(*card.multipliers, card.mismatch_multiplier)
        counts = sorted(map(len, squares(targets, SQUARE_FIELDS * card.field_rad).values()))
        self._per_cell = counts[int(len(counts) * INNER_QUANTILE)] / SQUARE_FIELDS**2 / card.fibres  # targets
        self.tops = [0.0] * len(targets)
        self.costs = [1.0] * len(targets)
        self._efforts = [1.0] * len(targets)
        self._mean_markups = [0.0] * len(targets)  # the logarithm of a bid over the market's cost
        self._markups = [1.0] * len(targets)  # what that does to the cost, as last passed on
        self.preferences = [1.0] * len(targets)
        self._prices = dict.fromkeys(self.market.patches, 0.0)  # as last passed on
        self._observed = set(self.market.patches)  # since their demand was last counted
        self._worths: list[Worth | None] = [None] * len(targets)
        self._changed: list[int] = []

    def worth(self, number: int) -> Worth:
        if (worth := self._worths[number]) is None:
            scores = self._ledger.best_scores[number], self.tops[number], self.costs[number]
            stakes = self._duties.stakes_of(self._targets[number])
            worth = self._worths[number] = Worth(self._targets[number], *scores, stakes, self.preferences[number])
        return worth

    def appraise(self, target: Target) -> dict[str, float]:
        """The figures behind a target's share of an exposure's surplus, for `explain`."""
        number = target.number
        return {
            "missing_score": max(0.0, self.tops[number] - self._ledger.best_scores[number]),
            "price": self._prices[self.market.patch_of[number]],
            "cost": self.costs[number],
            "stake": fsum(stake.points for stake in self._duties.stakes_of(target)),
        }

    def take_changed(self) -> list[int]:
        """The targets whose worth has changed since the last call."""
        changed, self._changed = self._changed, []
        return changed

    def note_scores(self, targets: Iterable[Target]) -> None:
        """The ledger has changed for these."""
        for target in targets:
            self._observed.add(self.market.patch_of[target.number])
            self._revalue(target.number)

    def note_stakes(self, targets: Iterable[Target]) -> None:
        """The duties have changed for these."""
        for target in targets:
            self._revalue(target.number)

    def note_bids(self, bids: Sequence[float]) -> None:
        """After a round of the auction."""
        means, is_finished = self._mean_markups, self.is_finished
        for number, bid in enumerate(bids):
            if bid and not is_finished[number]:
                means[number] += BID_MEMORY_RATE * (log(bid / self.market_cost(number)) - means[number])
                markup = BID_SCALE * exp(BID_SHARE * means[number])
                if abs(markup - self._markups[number]) > REPRICE_RATIO * markup:
                    self._markups[number] = markup
                    self._revalue(number)

    def note_revived(self, targets: Iterable[Target]) -> None:
        """Their bids were for what little they lacked."""
        for target in targets:
            self._mean_markups[target.number], self._markups[target.number] = 0.0, 1.0
            self._revalue(target.number)

    def market_cost(self, number: int) -> float:
        return COST_SCALE * self._prices[self.market.patch_of[number]] * self._efforts[number]

    def set_preferences(self, preferences: Sequence[float]) -> None:
        for number, preference in enumerate(preferences):
            if preference != self.preferences[number]:
                self.preferences[number] = preference
                self._revalue(number)

    def reprice(self, left: OpenTime) -> None:
        for patch in (patch for patch in self.market.patches if patch in self._observed):
            self._count_demand(patch, patch.quality(left))
        self.market.clear(left)
        for patch, price in self._prices.items():
            if patch in self._observed or abs(log(patch.price / price)) > REPRICE_RATIO:
                self._prices[patch] = patch.price
                for target in patch.targets:
                    if not self.is_finished[target.number]:
                        self._revalue(target.number)
        self._observed.clear()

    def _count_demand(self, patch: Patch, usual_quality: float) -> None:
        most_light = self._card.max_seconds * usual_quality * GOOD_NIGHT * max(LEAST_CLARITY, *patch.clarities)
        wants, unfinished = [], 1.0
        for number, _, _, need_seconds, weight, _ in patch.targets:
            top = self.tops[number] = weight * self.best_multiplier * min(1.0, most_light / need_seconds)
            if (gap := top - self._ledger.best_scores[number]) > LEAST_GAP:
                self._efforts[number] = effort_of(min(need_seconds, most_light)) * weight**WEIGHT_POWER
                wants.append((gap, self._efforts[number]))
                unfinished += gap / top
        patch.set_demand(wants, self._per_cell * unfinished / len(patch.targets))

    def _revalue(self, number: int) -> None:
        gap = self._targets[number].weight * self.best_multiplier - self._ledger.best_scores[number]
        self.is_finished[number] = gap < LEAST_GAP and not self._duties.stakes_of(self._targets[number])
        self.costs[number] = self.market_cost(number) * self._markups[number]
        self._worths[number] = None
        self._changed.append(number)
