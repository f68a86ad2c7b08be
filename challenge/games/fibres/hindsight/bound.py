"""A total that no trace can beat, by Lagrangian relaxation.

Let h(i, L) be the most that a light of L can win from target i, with the penalty that it avoids. Give each target any
cost c(i) >= 0 for a unit of light. It then wins at most max over L of h(i, L) - c(i) L, plus the cost of its light.
At each moment the fibres hold at most n targets of one group, so all the light costs at most

    sum over skies of  light(sky) x max over patches of  share(patch, sky) x yield(patch)

where a patch's yield is the greatest sum of n costs in any of its groups. That holds for any costs; tuning them only
makes it smaller.
"""

from __future__ import annotations

from collections.abc import Callable
from heapq import nlargest
from math import ceil, exp, fsum, log
from operator import mul
from statistics import fmean

from ..audit.splits import top_multiplier
from ..cards.records import Request, Target
from ..rules.settlement import missing_required
from ..rules.survey import Survey
from .goals import required_prize
from .groups import Group, Patch, patches
from .limits import Limits

FIRST_COST = 0.05  # as a share of what light is worth to an average target that is not full
FIRST_STEP, LAST_STEP = 0.4, 0.015  # the most that the log of a cost moves in a round
GROWTH, SHRINKAGE, LEAST_STEP_SHARE = 1.25, 0.6, 0.03  # of a cost's own step, as it keeps its direction or turns
SOFT, HARD = 0.15, 0.01  # yields this far apart, as a share, get much the same light: at first, and at last
ROUNDS_PER_LOOK = 5  # at all groups; between looks, a patch has only those that it kept
KEPT_GROUPS = 10

Peak = tuple[float, float]  # points, and the light at which h(i, L) bends or jumps to them


def upper_bound(plan: Survey, rounds: int, progress: Callable[[float], None]) -> float:
    """`plan` only spares us asking whether the prizes that it has won can be won."""
    card, limits, prize = plan.card, Limits(plan.card), required_prize(plan.card)
    whole = card.start_utc, card.end_utc
    lost = {index for index in missing_required(plan) if not limits.can_reach(index, prize.threshold, whole)}
    penalties = [prize.points if target.required and prize.threshold else 0.0 for target in card.targets]
    relaxation = Relaxation(limits, [0.0 if index in lost else each for index, each in enumerate(penalties)])
    won = min(relaxation.bound([0.0] * len(penalties)), relaxation.bound(relaxation.tuned_costs(rounds, progress)))
    requests = (each for each in card.requests if each.reward)
    rewards = fsum(each.reward for each in requests if plan.ledger.is_completed(each) or _can_meet(limits, each))
    reports = len(card.faults) * max(0.0, card.scoring["reporting"]["correct_reward"])
    return ceil(1e6 * (won - fsum(penalties) + rewards + reports) + 1) / 1e6


def _can_meet(limits: Limits, request: Request) -> bool:
    span = request.issued_utc, request.deadline_utc
    reached = sum(limits.can_reach(index, request.factor_threshold, span) for index in request.targets)
    return reached >= request.minimum_completed


class Relaxation:
    def __init__(self, limits: Limits, prizes: list[float]) -> None:
        self._card = card = limits.card
        self._patches = list(patches(limits))
        self._skies = []  # for each, the patches that are up, and the light that each could get
        for light, shares in zip(limits.sky_lights, zip(*(patch.shares for patch in self._patches))):
            if up := [number for number, share in enumerate(shares) if share]:
                self._skies.append((up, [light * shares[number] for number in up]))
        most_lights = [0.0] * len(card.targets)
        for patch in self._patches:
            most_light = max(patch.shares) * limits.most_light
            for index in patch.targets:
                most_lights[index] = max(most_lights[index], most_light)
        self._peaks = list(map(self._peaks_of, card.targets, prizes, most_lights))

    def _peaks_of(self, target: Target, prize: float, most_light: float) -> list[Peak]:
        points, flux = top_multiplier(self._card) * target.science_weight, target.feature_flux
        threshold, factor = required_prize(self._card).threshold, min(1.0, flux * most_light)
        factors = [factor, threshold] if prize and factor >= threshold else [factor]
        return [(points * each + prize * (each >= threshold), each / flux) for each in factors if each]

    def bound(self, costs: list[float]) -> float:
        """On the science and the penalties avoided."""
        yields = [max(self._sums(patch, patch.groups, costs)) for patch in self._patches]
        kept = (
            max([0.0, *(points - cost * light for points, light in peaks)]) for peaks, cost in zip(self._peaks, costs)
        )
        return fsum(kept) + fsum(max(map(mul, lights, map(yields.__getitem__, up))) for up, lights in self._skies)

    def _sums(self, patch: Patch, groups: list[Group], costs: list[float]) -> list[float]:
        """Each group's greatest sum of as many costs as there are fibres."""
        cost_of, fibres = [costs[index] for index in patch.targets].__getitem__, self._card.instrument.n_fibers
        return [
            sum(map(cost_of, group) if len(group) <= fibres else sorted(map(cost_of, group))[-fibres:])
            for group in groups
        ]

    def tuned_costs(self, rounds: int, progress: Callable[[float], None]) -> list[float]:
        """Light goes softly to the dearest groups. A target that gets less than it wants pays more, as in Rprop."""
        dearest = [max([points / light for points, light in peaks], default=0.0) for peaks in self._peaks]
        first_cost = FIRST_COST * fmean(target.science_weight * target.feature_flux for target in self._card.targets)
        costs = [min(each, first_cost or 1.0) for each in dearest]
        steps, pushes = [FIRST_STEP] * len(costs), [0.0] * len(costs)
        kept: list[list[Group]] = []
        for number in range(rounds):
            progress(done := number / rounds)
            if number % ROUNDS_PER_LOOK == 0:
                ranked = (zip(self._sums(patch, patch.groups, costs), patch.groups) for patch in self._patches)
                kept = [[group for _, group in nlargest(KEPT_GROUPS, each)] for each in ranked]
            largest = FIRST_STEP * (LAST_STEP / FIRST_STEP) ** done
            for index, light in enumerate(self._lights(kept, costs, SOFT * (HARD / SOFT) ** done)):
                if cost := costs[index]:
                    _, wanted = max([(points - cost * each, each) for points, each in self._peaks[index]])
                    push = max(-2.0, min(1.0, -log(light / wanted + 1e-9)))
                    step = steps[index] * (GROWTH if push * pushes[index] > 0 else SHRINKAGE)
                    steps[index], pushes[index] = min(largest, max(LEAST_STEP_SHARE * largest, step)), push
                    costs[index] = min(dearest[index], cost * exp(steps[index] * push))
        return costs

    def _lights(self, kept: list[list[Group]], costs: list[float], softness: float) -> list[float]:
        """What each target gets, if each sky's light is shared in proportion to yield ** (1 / softness)."""
        weights, yields = [], []
        for patch, groups in zip(self._patches, kept):
            top = max(sums := self._sums(patch, groups, costs)) + 1e-30
            weights.append([(each / top + 1e-3) ** (1 / softness) for each in sums])
            yields.append(top * sum(weights[-1]) ** softness)
        lights, fibres = [0.0] * len(costs), self._card.instrument.n_fibers
        for patch, groups, shares, light in zip(self._patches, kept, weights, self._patch_lights(yields, softness)):
            total = sum(shares)
            for group, share in zip(groups if light else (), shares):
                if share > 1e-3 * total:
                    targets, amount = [patch.targets[each] for each in group], light * share / total
                    for index in (
                        targets if len(targets) <= fibres else sorted(targets, key=costs.__getitem__)[-fibres:]
                    ):
                        lights[index] += amount
        return lights

    def _patch_lights(self, yields: list[float], softness: float) -> list[float]:
        received, power = [0.0] * len(yields), 1 / softness
        for up, lights in self._skies:
            best = max(worths := list(map(mul, lights, map(yields.__getitem__, up))))
            least = best * 1e-3**softness
            shares = [
                (p, light, (worth / best) ** power) for p, light, worth in zip(up, lights, worths) if worth > least
            ]
            total = sum([share for _, _, share in shares])
            for patch, light, share in shares:
                received[patch] += light * share / total
        return received
