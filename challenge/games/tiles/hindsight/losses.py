"""Where a run's points went: its distance from a plan, split by cause."""

from __future__ import annotations

from itertools import permutations
from math import fsum, prod
from typing import NamedTuple

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ..rules.settlement import settle
from ..rules.survey import Action, Survey

LISTED_TILES = 10


class Factors(NamedTuple):
    """What multiplies a tile's value into its score. Each is a mean over the exposure, given those before it."""

    airmass: float
    weather: float
    moon: float
    program: float


TILE_CAUSES = (*Factors._fields, "tile_choice")


def split_losses(plan: Survey, run: Survey) -> Json:
    """The `vs` section. A loss is the plan's points less the run's, so it is negative where the run did better."""
    planned, played = _first_exposures(plan), _first_exposures(run)
    by_tile = {key: _tile_losses(plan, planned.get(key), played.get(key)) for key in sorted({*planned, *played})}
    plan_score, run_score = settle(plan)["score"], settle(run)["score"]
    plan_terms, run_terms = _settled_terms(plan_score), _settled_terms(run_score)
    losses = {cause: fsum(each[cause] for each in by_tile.values()) for cause in TILE_CAUSES}
    losses.update({cause: plan_terms[cause] - run_terms[cause] for cause in plan_terms})
    worst = sorted(by_tile, key=lambda key: -fsum(by_tile[key].values()))[:LISTED_TILES]
    return {
        "total": run_score["total"],
        "distance": round(plan_score["total"] - run_score["total"], 6),
        "losses": _rounded(losses),
        "tiles": [
            {
                "tile_id": key,
                "loss": loss,
                "losses": _rounded(by_tile[key]),
                "plan": _describe(planned.get(key)),
                "run": _describe(played.get(key)),
            }
            for key in worst
            if (loss := round(fsum(by_tile[key].values()), 6)) > 0
        ],
    }


def _first_exposures(survey: Survey) -> dict[str, Action]:
    return {action.decision.tile_id: action for action in reversed(survey.actions) if action.outcome == "completed"}


def _settled_terms(score: Json) -> dict[str, float]:
    """The terms of a score that belong to no one tile's exposure."""

    def paid(*kinds: str) -> float:
        return fsum(score["penalties"].get(kind, 0.0) for kind in kinds)

    return {
        "waiting": -paid("avoidable_wait"),
        "requests": score["request_reward"] - paid("request_miss"),
        "quotas_and_required": -paid("required_miss", "flexible_shortfall"),
        "coverage": score["coverage_bonus"],
        "invalid_actions": -paid("invalid_action", "unsafe_observation"),
    }


def _science(action: Action | None) -> float:
    return action.base_science + action.program_bonus if action else 0.0


def _tile_losses(survey: Survey, planned: Action | None, played: Action | None) -> dict[str, float]:
    """A product's change has no one split, so this takes the mean over every order of changing the factors."""
    losses = dict.fromkeys(TILE_CAUSES, 0.0)
    if not (planned and played):
        return {**losses, "tile_choice": _science(planned) - _science(played)}
    value = survey.scenario.tiles[planned.decision.tile_id].science_value
    target, start = (_factors(action, survey.scenario.rules.airmass_exponent) for action in (planned, played))
    orders = list(permutations(range(len(start))))
    for order in orders:
        factors = list(start)
        for index in order:
            before = prod(factors)
            factors[index] = target[index]
            losses[Factors._fields[index]] += value * (prod(factors) - before) / len(orders)
    return losses


def _factors(action: Action, airmass_exponent: float) -> Factors:
    segments = action.segments
    geometric = fsum(segment.seconds / segment.airmass**airmass_exponent for segment in segments)
    atmospheric = fsum(segment.seconds * segment.atmospheric_quality for segment in segments)
    combined = fsum(segment.seconds * segment.quality for segment in segments)
    ratios = (
        (geometric, action.elapsed_seconds),
        (atmospheric, geometric),
        (combined, atmospheric),
        (_science(action), action.base_science),
    )
    return Factors(*(part / whole if whole else 1.0 for part, whole in ratios))


def _describe(action: Action | None) -> Json | None:
    if action is None or action.start_utc is None:
        return None
    return {"start_utc": format_utc(action.start_utc), "science": round(_science(action), 6)}


def _rounded(losses: dict[str, float]) -> dict[str, float]:
    return {cause: round(loss, 6) + 0.0 for cause, loss in losses.items()}  # adding 0.0 clears the sign of -0.0
