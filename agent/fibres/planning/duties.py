"""Required targets and requests: points that hang on a threshold.

A duty is given only as much of its points as it risks by waiting, since a flat bonus would spoil good fields for
targets that a later field will hold anyway.
"""

from __future__ import annotations

from collections.abc import Callable
from math import fsum, inf, log
from operator import mul

from ..card import Card, Json, parse_utc
from ..conditions.belief import normal_below
from ..targets import Ledger, Target
from .hours import BINS, OpenTime
from .market import Market, Patch, effort_of
from .worth import PASS_AT, Stake

HOUR_SECONDS = 3600
PATIENCE_HOURS = 6.0  # with this many hours left in which it can be done, a duty is given a quarter of its points
REQUEST_PATIENCE_HOURS = 10.0  # longer, since one missed target can cost the whole reward
QUALITY_SPREAD = 0.22  # of the logarithm, over a season's slots
MOON_SHARE = 0.9  # what the Moon leaves of the quality, on average
LATER_COST = 1.0  # of meeting the threshold later, against the cost of an ordinary target with that need
CROWDED_LOAD, LOAD_POWER = 1.5, 4.0  # at this load on its hours, a required target is given all its points
URGENT_SHARE = 0.1  # of its points, for a required target to count as urgent
LEAST_THRESHOLD = 1e-6  # stands for 0, which any hit meets


class Duties:
    def __init__(self, card: Card, targets: list[Target], ledger: Ledger, market: Market) -> None:
        self.deadline_utc = inf  # the next of a request that is being worked on
        self._card, self._ledger, self._market = card, ledger, market
        self._by_id = {target.target_id: target for target in targets}
        self._required = [target for target in targets if target.required]
        self._penalty: float = card.scoring["required"]["penalty_per_missing"]
        self._threshold: float = max(LEAST_THRESHOLD, card.scoring["required"]["observed_factor_threshold"])
        self._required_stakes: dict[Target, Stake] = {}
        self._urgent: list[Target] = []
        self._request_stakes: dict[Target, list[Stake]] = {}

    def stakes_of(self, target: Target) -> list[Stake]:
        required = self._required_stakes.get(target) if target.required else None
        stakes = [required] if required and self._is_missing(target) else []
        return stakes + self._request_stakes.get(target, [])

    def urgent(self) -> list[tuple[Target, Stake]]:
        """The duties that the search should look for, rather than wait to come across."""
        required = ((target, self._required_stakes[target]) for target in self._urgent if self._is_missing(target))
        return [*required, *((target, stake) for target, stakes in self._request_stakes.items() for stake in stakes)]

    def weigh_required(self, left: OpenTime) -> list[Target]:
        """Returns the targets whose stakes may have changed, as `weigh_requests` does."""
        patch_of, threshold = self._market.patch_of, self._threshold
        missing = list(filter(self._is_missing, self._required))
        hours = {target: self._hours_left(target, threshold, left) for target in missing}
        qualities = {patch: patch.quality(left) for patch in self._market.patches}
        own_seconds: dict[Patch, float] = {}
        for target in missing:
            patch = patch_of[target.number]
            seconds = threshold * target.need_seconds / qualities[patch]
            own_seconds[patch] = own_seconds.get(patch, 0.0) + min(1.0, hours[target]) * seconds
        loads = _loads(own_seconds, left.seconds)
        self._required_stakes = {}
        for target in missing:
            patch = patch_of[target.number]
            risk = (1 + hours[target] / PATIENCE_HOURS) ** -2 + (loads[patch] / CROWDED_LOAD) ** LOAD_POWER
            cost = LATER_COST * patch.price * effort_of(threshold * target.need_seconds)
            self._required_stakes[target] = Stake(threshold, min(self._penalty, risk * self._penalty + cost))
        self._urgent = [each for each in missing if self._required_stakes[each].points > URGENT_SHARE * self._penalty]
        return missing

    def weigh_requests(self, requests: list[Json], open_time_until: Callable[[float], OpenTime]) -> list[Target]:
        before = self._request_stakes
        self._request_stakes, self.deadline_utc = {}, inf
        for request in requests:
            if not request["remaining_count"] or request["completion_reward"] <= 0:
                continue
            deadline_utc, wanted = parse_utc(request["deadline_utc"]), request["remaining_count"]
            threshold = max(LEAST_THRESHOLD, request["completion_factor_threshold"])
            window = open_time_until(deadline_utc)
            left = [self._by_id[key] for key in request["target_ids"] if key not in request["completed_target_ids"]]
            hours = {target: self._hours_left(target, threshold, window) for target in left}
            easiest = sorted(left, key=lambda target: target.need_seconds / min(1.0, hours[target] + 1e-3))
            for target in easiest[: wanted + 1]:
                points = request["completion_reward"] / wanted * (1 + hours[target] / REQUEST_PATIENCE_HOURS) ** -2
                self._request_stakes.setdefault(target, []).append(Stake(threshold, points))
            self.deadline_utc = min(self.deadline_utc, deadline_utc)
        return [*before, *self._request_stakes]

    def _is_missing(self, target: Target) -> bool:
        return self._ledger.best_factors[target.number] < self._threshold

    def _hours_left(self, target: Target, threshold: float, left: OpenTime) -> float:
        """In which the sky is expected to be good enough for the longest exposure to meet the threshold."""
        needed = PASS_AT * threshold * target.need_seconds / self._card.max_seconds / MOON_SHARE
        good = (
            seconds * normal_below(log(quality * clarity / needed) / QUALITY_SPREAD)
            for seconds, quality, clarity in zip(*left, self._market.patch_of[target.number].clarities)
            if quality * clarity
        )
        return fsum(good) / HOUR_SECONDS


def _loads(own_seconds: dict[Patch, float], open_seconds: list[float]) -> dict[Patch, float]:
    """The share of each patch's hours that the required targets would fill, if each had an exposure of its own."""
    supplies = {patch: fsum(map(mul, open_seconds, patch.clarities)) + 1.0 for patch in own_seconds}
    shares = {patch: min(CROWDED_LOAD, own_seconds[patch] / supply) for patch, supply in supplies.items()}
    by_bin = [fsum([share for patch, share in shares.items() if patch.clarities[index]]) for index in range(BINS)]
    loaded = list(map(mul, open_seconds, by_bin))
    return {patch: fsum(map(mul, loaded, patch.clarities)) / supply for patch, supply in supplies.items()}
