"""Two splits whose parts add up: a run's distance from the ceiling, and its fibre time."""

from __future__ import annotations

from math import fsum
from typing import NamedTuple

from ..cards.records import Card
from ..rules.exposure import Hit
from ..rules.settlement import settle
from ..rules.survey import Survey


class Shortfall(NamedTuple):
    """Points below the ceiling. A target counts by the hit that gave its best score."""

    never_observed: float  # targets that no valid hit brought any light
    under_exposed: float  # what a factor of 1 would add, at the top multiplier
    wrong_program: float  # what the top multiplier would add, at the factor reached
    required: float
    requests: float
    reports: float  # faults not reported, and false reports paid for
    uniformity: float


class FibreTime(NamedTuple):
    """Seconds, summed over every fibre of every exposure."""

    useful: float  # of the hits that gave a best score, until the factor reached 1
    empty: float  # no target on the fibre, or a miss
    over_exposed: float  # of those same hits, after the factor reached 1
    superseded: float  # of all other hits: outdone by another, or voided by a data loss
    blocked: float  # of any hit, by daylight, a closed dome, terrain or a closed sector


def top_multiplier(card: Card) -> float:
    program = card.scoring["program"]
    return float(max(program["mismatch_multiplier"], *program["multipliers"].values()))


def science_ceiling(card: Card) -> float:
    return fsum(target.science_weight for target in card.targets) * top_multiplier(card)


def ceiling(card: Card) -> float:
    """Every target at its best, every request completed, every fault reported, and no penalty."""
    return science_ceiling(card) + _all_request_rewards(card) + _all_report_rewards(card)


def _all_request_rewards(card: Card) -> float:
    return fsum(request.reward for request in card.requests)


def _all_report_rewards(card: Card) -> float:
    return float(len(card.faults) * card.scoring["reporting"]["correct_reward"])


def best_hits(survey: Survey) -> dict[int, Hit]:
    """By target, the first valid hit with its best score, if that brought any light."""
    best: dict[int, Hit] = {}
    for _, hit in survey.ledger.valid_hits():
        if hit.factor and hit.score == survey.ledger.best_scores[hit.target]:
            best.setdefault(hit.target, hit)
    return best


def shortfall(survey: Survey) -> Shortfall:
    card, best, components = survey.card, best_hits(survey), settle(survey)
    top, weights = top_multiplier(card), [target.science_weight for target in card.targets]
    return Shortfall(
        never_observed=top * fsum(weight for target, weight in enumerate(weights) if target not in best),
        under_exposed=top * fsum(weights[target] * (1 - hit.factor) for target, hit in best.items()),
        wrong_program=fsum(weights[target] * hit.factor * (top - hit.multiplier) for target, hit in best.items()),
        required=0.0 - components.required_penalty,
        requests=_all_request_rewards(card) - components.observation_request_reward,
        reports=_all_report_rewards(card) - components.report_settlement,
        uniformity=0.0 - components.uniformity_penalty,
    )


def fibre_time(survey: Survey) -> FibreTime:
    card, best = survey.card, best_hits(survey)
    full_flux_seconds = card.scoring["flux_zero_point"] * card.scoring["exposure_zero_point_seconds"]
    useful = empty = over_exposed = superseded = blocked = 0.0
    for exposure in survey.ledger.exposures:
        seconds = exposure.end_utc - exposure.start_utc
        empty += seconds * (card.instrument.n_fibers - len(exposure.hits))
        for hit in exposure.hits:
            open_seconds = seconds - hit.blocked_seconds
            blocked += hit.blocked_seconds
            if best.get(hit.target) is hit:
                uncapped_factor = card.targets[hit.target].feature_flux * seconds * hit.quality / full_flux_seconds
                needed_seconds = open_seconds / max(1.0, uncapped_factor)
                useful += needed_seconds
                over_exposed += open_seconds - needed_seconds
            else:
                superseded += open_seconds
    return FibreTime(useful, empty, over_exposed, superseded, blocked)
