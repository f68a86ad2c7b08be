"""A total that no trace can beat, from the dual of a linear programme.

Give each target a *price*, and the light of each sky a *rent*. An exposure pays the rent of the light that passes while
it lasts, and gains from each hit what that wins above the target's price. Suppose that no exposure gains more than it
pays. A target counts once, with one exposure, so the science and the penalties that any trace avoids are at most

    the sum of all prices + the rent of all the survey's light

`pricing.py` looks for prices and rents that make this small. `cover.py` then makes the supposition true.
"""

from __future__ import annotations

from collections.abc import Callable
from math import ceil, fsum, inf

from ..audit.splits import top_multiplier
from ..cards.records import Card, Request
from ..rules.settlement import missing_required
from ..rules.survey import Survey
from .cover import Cover
from .goals import required_prize
from .ladder import Worth
from .limits import Limits
from .patches import patches
from .pricing import Pricing
from .rents import Rents

HEADROOM = 1.015  # rents are raised so much, which costs less than to charge every field that is just above them
TUNING_SHARE = 0.8  # of the time


def upper_bound(plan: Survey, looks: int, progress: Callable[[float], None]) -> float:
    """`plan` only spares us asking whether the prizes that it has won can be won."""
    card, limits, prize = plan.card, Limits(plan.card), required_prize(plan.card)
    whole = card.start_utc, card.end_utc
    lost = {index for index in missing_required(plan) if not limits.can_reach(index, prize.threshold, whole)}
    penalties = [prize.points if target.required and prize.threshold else 0.0 for target in card.targets]
    won = _most_won(limits, [0.0 if index in lost else each for index, each in enumerate(penalties)], looks, progress)
    requests = (each for each in card.requests if each.reward)
    rewards = fsum(each.reward for each in requests if plan.ledger.is_completed(each) or _can_meet(limits, each))
    reports = len(card.faults) * max(0.0, card.scoring["reporting"]["correct_reward"])
    return ceil(1e6 * (won - fsum(penalties) + rewards + reports) + 1) / 1e6


def _can_meet(limits: Limits, request: Request) -> bool:
    span = request.issued_utc, request.deadline_utc
    reached = sum(limits.can_reach(index, request.factor_threshold, span) for index in request.targets)
    return reached >= request.minimum_completed


def _most_won(limits: Limits, prizes: list[float], looks: int, progress: Callable[[float], None]) -> float:
    card, fibres = limits.card, limits.card.instrument.n_fibers
    spots = [target.position for target in card.targets]
    shares = list(map(limits.shares, spots))
    worths = worths_of(card, prizes, list(map(limits.most_light, shares)))
    if not (wanted := [index for index, worth in enumerate(worths) if worth.most]):
        return 0.0
    found, rents = list(patches(limits, wanted)), Rents(limits.sky_lights, spots, shares)
    pricing = Pricing(worths, found, fibres, rents)
    pricing.tune(looks, lambda done: progress(TUNING_SHARE * done))
    cover = Cover(pricing.ladder, pricing.prices, fibres, level := HEADROOM * pricing.level)
    for number, (patch, example) in enumerate(zip(found, pricing.examples)):
        progress(TUNING_SHARE + (1 - TUNING_SHARE) * number / len(found))
        cover.clear(patch, example)
    return min(fsum(worth.most for worth in worths), fsum(cover.prices) + level * rents.total)


def worths_of(card: Card, prizes: list[float], most_lights: list[float]) -> list[Worth]:
    multiplier, threshold, worths = top_multiplier(card), required_prize(card).threshold, []
    for (_, _, _, flux, weight, _), prize, light in zip(card.targets, prizes, most_lights):
        light, prize_light = (min(light, 1 / flux), threshold / flux) if flux else (0.0, inf)
        won = (prize, prize_light) if prize and prize_light <= light else (0.0, inf)
        worths.append(Worth(multiplier * weight * flux, light, *won))
    return worths
