"""What the scores of one exposure say about the sky.

A saturated hit scores its weight times the program's multiplier, which tells whether the program matched the band.
Any other hit scores in proportion to the quality, so each gives the same efficiency x weather x multiplier.
"""

from __future__ import annotations

from statistics import median
from typing import NamedTuple

from ..card import Card, Json
from ..exposure import Exposure
from ..sky import Sky
from ..targets import Hit, Target

SCORE_ROUNDING = 1e-6  # of a score in a message
LEAST_TELLING_SCORE = 2e-4  # under a sky of quality 1. A fainter hit may round to 0 with nothing in its way
CLARITY_ERROR = 0.02  # between two targets of a field; more than this is the edge of a band


class Reading(NamedTuple):
    exposure: Exposure
    clarity: float  # at the field's centre
    matched: bool | None  # whether the program was the band, if a saturated hit tells
    scaled_quality: float | None  # the site's quality times the multiplier; None if every hit was saturated
    least_quality: float  # what the saturated hits prove of the site's quality
    is_shaded: bool  # some targets got no light at all

    @property
    def is_dark(self) -> bool:
        """No light came: the dome was closed, or something stood in the way."""
        return self.scaled_quality == 0


def read_scores(card: Card, exposure: Exposure, result: Json, usual_quality: float) -> tuple[Reading | None, list[Hit]]:
    """`result` is the exposure's `last_result`. There is no reading if the scores say nothing of the sky.

    The factors then rest on `usual_quality`.
    """
    by_id = {placed.target.target_id: placed.target for placed in exposure.placed}
    scores = {by_id[hit["target_id"]]: hit["score"] for hit in result["hits"] if hit["target_id"] in by_id}
    first, middle, last = (Sky(card, exposure.start_utc + share * exposure.seconds) for share in (0.0, 0.5, 1.0))
    clarity = (first.clarity(exposure.centre) + 4 * middle.clarity(exposure.centre) + last.clarity(exposure.centre)) / 6
    light_seconds = exposure.seconds * clarity / max(middle.clarity(exposure.centre), SCORE_ROUNDING)
    reach = {target: light_seconds * middle.clarity(target.direction) / target.need_seconds for target in scores}

    declared, mismatch = card.multipliers[exposure.band], card.mismatch_multiplier
    saturated: dict[Target, bool] = {}
    qualities = []
    for target, score in scores.items():
        if target.weight * reach[target] < LEAST_TELLING_SCORE:
            continue
        if any(each and abs(score - target.weight * each) < SCORE_ROUNDING for each in (declared, mismatch)):
            saturated[target] = abs(score - target.weight * declared) < SCORE_ROUNDING
        else:
            qualities.append(score / target.weight / reach[target])
    zeros_tell = bool(qualities and declared and mismatch)  # or else a multiplier of 0 may be why nothing scored
    if not saturated and not any(qualities) and not zeros_tell:
        return None, [Hit(each, score, min(1.0, usual_quality * reach[each])) for each, score in scores.items()]

    verdicts = set(saturated.values())
    matched = verdicts.pop() if len(verdicts) == 1 and declared != mismatch else None
    lit = [quality for quality in qualities if quality]
    scaled_quality = median(lit) if lit else None if saturated else 0.0
    least_quality = max((1 / reach[target] for target in saturated), default=0.0)
    multiplier = max(declared, mismatch, SCORE_ROUNDING) if matched is None else declared if matched else mismatch
    sure_quality = least_quality if scaled_quality is None else scaled_quality / multiplier

    def factor(target: Target, score: float) -> float:
        by_field = sure_quality * reach[target]
        return min(score / target.weight / multiplier, by_field * (1 + CLARITY_ERROR)) if target.weight else by_field

    hits = [Hit(each, score, 1.0 if each in saturated else factor(each, score)) for each, score in scores.items()]
    return Reading(exposure, clarity, matched, scaled_quality, least_quality, len(lit) < len(qualities)), hits
