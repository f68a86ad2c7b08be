"""Which of a station card's alerts a run completed, and which it could have."""

from __future__ import annotations

from ....formats.files import Json
from ..cards.records import Card, Request
from ..cards.troubles import ALERT, Trouble
from ..rules.exposure import integrate
from ..rules.survey import Survey


def alert_outcomes(survey: Survey, troubles: list[Trouble]) -> list[Json]:
    """Of those that have been issued."""
    alert_ids = {trouble.trouble_id for trouble in troubles if trouble.kind == ALERT}
    return [
        {
            "request_id": alert.request_id,
            "reward": alert.reward,
            "completed": survey.ledger.is_completed(alert),
            "possible": survey.ledger.is_completed(alert) or is_possible(survey.card, alert),
        }
        for alert in survey.card.requests
        if alert.request_id in alert_ids and alert.issued_utc <= survey.now_utc
    ]


def is_possible(card: Card, request: Request) -> bool:
    """For a telescope that knows the weather, mends every fault, and exposes one target at a time for whole slots."""
    slots = [card.slots[index] for index in card.slots_within(request.issued_utc, request.deadline_utc)]
    spans = [(max(slot.start_utc, request.issued_utc), min(slot.end_utc, request.deadline_utc)) for slot in slots]
    gains = {target: [_factor_gained(card, target, *span) for span in spans] for target in request.targets}

    def finish(target: int, first: int) -> int:
        """The index of the slot after the earliest exposure that completes it, or one past the end."""
        for last in range(first, len(spans)):
            factor = 0.0
            for start in range(last, first - 1, -1):
                gain = gains[target][start]
                if gain is None or spans[last][1] - spans[start][0] > card.instrument.max_duration_seconds:
                    break
                if (factor := factor + gain) >= request.factor_threshold:
                    return last + 1
        return len(spans) + 1

    free, left = 0, list(request.targets)
    for _ in range(request.minimum_completed):
        free, target = min((finish(each, free), each) for each in left)
        left.remove(target)
    return free <= len(spans)


def _factor_gained(card: Card, index: int, start_utc: int, end_utc: int) -> float | None:
    """None if the target is too low."""
    target, scoring = card.targets[index], card.scoring
    if min(card.sky.altitude_deg(target.position, when) for when in (start_utc, end_utc)) < card.minimum_altitude_deg:
        return None
    mended = [fault for fault in card.faults if fault.overlaps(start_utc, end_utc)]
    quality_seconds = integrate(card, [target.position], start_utc, end_utc, mended).quality[0] / scoring["q0"]
    flux_seconds = target.feature_flux * quality_seconds
    return float(flux_seconds / (scoring["flux_zero_point"] * scoring["exposure_zero_point_seconds"]))
