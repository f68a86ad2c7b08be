"""A run's distance from the plan, by cause."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from math import fsum

from ....formats.files import Json
from ..audit.splits import best_hits
from ..cards.records import LAUNCH, TERRAIN, Card
from ..rules.actions import Observe
from ..rules.exposure import Exposure, after_repairs, expose
from ..rules.settlement import missing_required, settle
from ..rules.survey import Survey
from .reach import best_possible

Waste = tuple[float, float, float]  # a start, an end, and the share of the light that was lost between them


def split_losses(plan: Survey, run: Survey) -> Json:
    """The `vs` section. A loss is the plan's points less the run's, so it is negative where the run did better."""
    prices, planned, played = TimePrices(plan), settle(plan), settle(run)
    own = _science_losses(plan, prices)
    losses = {cause: points - own[cause] for cause, points in _science_losses(run, prices).items()}
    science, required, uniformity, reports, requests = (ours - theirs for ours, theirs in zip(planned, played))
    losses["field_choice"] = science - fsum(losses.values())
    losses.update(required=required, requests=requests, reports=reports, uniformity=uniformity)
    return {
        "total": round(played.total, 6),
        "distance": round(planned.total - played.total, 6),
        "losses": {cause: round(loss, 6) + 0.0 for cause, loss in losses.items()},  # adding 0.0 clears -0.0
        "missed_required": missed_required(run, plan),
    }


def missed_required(survey: Survey, plan: Survey) -> list[Json]:
    return [
        {
            "target_id": survey.card.targets[index].target_id,
            "best_factor": round(survey.ledger.best_factors.get(index, 0.0), 6),
            "plan_factor": round(plan.ledger.best_factors.get(index, 0.0), 6),
            **best_possible(survey.card, index),
        }
        for index in missing_required(survey)
    ]


class TimePrices:
    """A second is worth what it adds to the plan's exposure of that time, through the best hits that are not full."""

    def __init__(self, plan: Survey) -> None:
        best = best_hits(plan)
        self._edges, self._sums = [float(plan.card.start_utc)], [0.0]
        for each in plan.ledger.exposures:
            points = fsum(hit.score for hit in each.hits if hit.factor < 1 and best.get(hit.target) is hit)
            self._edges += each.start_utc, each.end_utc
            self._sums += self._sums[-1], self._sums[-1] + points

    def _until(self, when: float) -> float:
        edges, sums, index = self._edges, self._sums, max(1, bisect_right(self._edges, when))
        if index == len(edges) or when < edges[0]:
            return sums[index - 1]
        return sums[index] - (sums[index] - sums[index - 1]) * (edges[index] - when) / (edges[index] - edges[index - 1])

    def worth(self, wastes: Iterable[Waste]) -> float:
        return fsum(share * (self._until(end) - self._until(start)) for start, end, share in wastes)


def _science_losses(survey: Survey, prices: TimePrices) -> dict[str, float]:
    """A mishap costs what the same exposures would have gained without it, or what its time was worth, if that is more.

    The second counts when an agent took the same targets again.
    """
    card, exposures, lost = survey.card, survey.ledger.exposures, survey.ledger.lost
    valid = [each for each in exposures if each.observe_index not in lost]
    dimmed, blocked = list(_dimmed(survey)), list(_blocked(card, valid))
    closing = {each for each in card.sector_events if each.force_close or each.event_type in (LAUNCH, TERRAIN)}
    clear = card.with_future(events=[event for event in card.events if event not in closing])
    faults = {fault.event_id for fault in card.faults}
    mended = [
        _again(card, each, faults) if any(a < each.end_utc and each.start_utc < b for a, b, _ in dimmed) else each
        for each in valid
    ]
    unblocked = [
        _again(clear, each, faults) if any(hit.blocked_seconds for hit in each.hits) else each for each in mended
    ]
    restored = unblocked + [exposures[index] for index in lost]
    played, after_faults, after_sectors, after_loss = map(_science, (valid, mended, unblocked, restored))
    voided = [(exposures[index].start_utc, exposures[index].end_utc, 1.0) for index in lost]
    multipliers = card.scoring["program"]["multipliers"]
    return {
        "late_reports": max(after_faults - played, prices.worth(dimmed)),
        "blocked": max(after_sectors - after_faults, prices.worth(blocked)),
        "data_loss": max(after_loss - after_sectors, prices.worth(voided)),
        "program": fsum(
            card.targets[target].science_weight * hit.factor * max(0.0, multipliers[hit.band] - hit.multiplier)
            for target, hit in best_hits(survey).items()
        ),
    }


def _dimmed(survey: Survey) -> Iterator[Waste]:
    """The open slots from each fault's start to its report."""
    card = survey.card
    for fault in card.faults:
        until_utc = survey.repairs.get(fault.event_id, fault.end_utc)
        for index in card.slots_within(fault.start_utc, until_utc):
            start, end = max(fault.start_utc, card.slots[index].start_utc), min(until_utc, card.slots[index].end_utc)
            if (weather := card.weather[index]) and start < end:
                whole = after_repairs(weather, [fault], start).instrument_efficiency
                yield start, end, 1 - weather.instrument_efficiency / whole if whole else 0.0


def _blocked(card: Card, exposures: list[Exposure]) -> Iterator[Waste]:
    """Behind terrain or a closed sector. Under a shut dome the plan could do no better."""
    for each in exposures:
        if each.hits and (open_seconds := card.open_seconds(each.start_utc, each.end_utc)):
            shut_seconds = each.end_utc - each.start_utc - open_seconds
            seconds = fsum(hit.blocked_seconds - shut_seconds for hit in each.hits) / len(each.hits)
            yield each.start_utc, each.end_utc, seconds / open_seconds


def _again(card: Card, exposure: Exposure, repaired: set[str]) -> Exposure:
    assignments, seconds = {hit.fibre: hit.target for hit in exposure.hits}, exposure.end_utc - exposure.start_utc
    observe = Observe(exposure.alt_deg, exposure.az_deg, assignments, round(seconds), exposure.program)
    return expose(card, observe, exposure.observe_index, exposure.start_utc, repaired) if seconds >= 1 else exposure


def _science(exposures: list[Exposure]) -> float:
    best: dict[int, float] = {}
    for hit in (hit for each in exposures for hit in each.hits):
        best[hit.target] = max(hit.score, best.get(hit.target, 0.0))
    return fsum(best.values())
