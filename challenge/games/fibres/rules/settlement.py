"""What a survey scores, however and whenever it ends."""

from __future__ import annotations

from collections import Counter, defaultdict
from math import floor, fsum
from typing import NamedTuple

from ....formats.files import Json
from ..cards.records import Request
from .mailbox import request_progress
from .survey import Survey


class Components(NamedTuple):
    """The signed terms of the total."""

    sum_best_scores: float
    required_penalty: float
    uniformity_penalty: float
    report_settlement: float
    observation_request_reward: float

    @property
    def total(self) -> float:
        science, required, uniformity, reports, requests = self
        return science + required + uniformity + reports + requests


def missing_required(survey: Survey) -> list[int]:
    threshold, factors = survey.card.scoring["required"]["observed_factor_threshold"], survey.ledger.best_factors
    return [i for i, target in enumerate(survey.card.targets) if target.required and factors.get(i, 0.0) < threshold]


def issued_requests(survey: Survey) -> list[Request]:
    return [request for request in survey.card.requests if request.issued_utc <= survey.now_utc]


def band_shares(survey: Survey) -> dict[int, float]:
    """For each band of right ascension that holds a target, the share of its targets that count as observed."""
    uniformity, factors = survey.card.scoring["uniformity"], survey.ledger.best_factors
    bands = [floor(target.position.ra_deg / uniformity["ra_band_width_deg"]) for target in survey.card.targets]
    threshold = uniformity["observed_factor_threshold"]
    observed = Counter(band for index, band in enumerate(bands) if factors.get(index, 0.0) >= threshold)
    return {band: observed[band] / size for band, size in sorted(Counter(bands).items())}


def settle(survey: Survey) -> Components:
    scoring, shares = survey.card.scoring, band_shares(survey).values()
    fairness = fsum(shares) ** 2 / (len(shares) * fsum(share * share for share in shares)) if any(shares) else 0.0
    rewards = [survey.ledger.reward(request) for request in issued_requests(survey)]
    return Components(
        survey.ledger.sum_best_scores,
        -(float(scoring["required"]["penalty_per_missing"]) * len(missing_required(survey))),
        -(scoring["uniformity"]["weight"] * (1 - fairness)),
        survey.report_points,
        fsum(rewards) if rewards else 0,
    )


def score_report(survey: Survey, termination_reason: str, detail: str = "") -> Json:
    """All of score_report.json but for the digests of the files."""
    card, ledger, components, requests = survey.card, survey.ledger, settle(survey), issued_requests(survey)
    width_deg = card.scoring["uniformity"]["ra_band_width_deg"]
    lost_hits = sum(len(ledger.exposures[index].hits) for index in ledger.lost)
    by_class = defaultdict(list)
    for target, score in ledger.best_scores.items():
        by_class[card.targets[target].target_class].append(score)
    invalidations = []
    if card.data_loss and survey.data_lost_utc is not None:
        window = [ledger.lost.start, ledger.lost.stop]
        invalidations = [{"event_id": card.data_loss.event_id, "invalidated_observations": lost_hits, "window": window}]
    return {
        "schema_version": "v4-score-report-v1",
        "scenario": card.scenario_id,
        "total": round(components.total, 6),
        "components": {name: round(points, 6) for name, points in components._asdict().items()},
        "counts": {
            "decisions": len(survey.rows),
            "observe_actions": len(ledger.exposures),
            "observations": sum(len(exposure.hits) for exposure in ledger.exposures),
            "targets_observed": len(ledger.best_scores),
            "required_missing": len(missing_required(survey)),
            "invalidated_observations": lost_hits,
            "observation_requests_issued": len(requests),
            "observation_requests_completed": sum(map(ledger.is_completed, requests)),
        },
        "by_class": {name: round(fsum(scores), 6) for name, scores in by_class.items()},
        "uniformity_bands": {
            f"ra_{band * width_deg:.0f}_{(band + 1) * width_deg:.0f}": round(share, 6)
            for band, share in band_shares(survey).items()
        },
        "invalidations": invalidations,
        "observation_requests": [_request_outcome(survey, request) for request in requests],
        "termination": {"reason": termination_reason, "detail": detail},
    }


def _request_outcome(survey: Survey, request: Request) -> Json:
    record = request.record(survey.card.targets)
    return {
        **{key: value for key, value in record.items() if key not in ("schema_version", "record_type", "reason")},
        **request_progress(survey.card, survey.ledger, request),
        "completed": survey.ledger.is_completed(request),
        "reward": survey.ledger.reward(request),
    }
