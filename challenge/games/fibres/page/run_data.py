"""What the replay is told of a run on a whole card. Every score on the page comes from the engine."""

from __future__ import annotations

from collections import defaultdict

from ....formats.files import Json
from ....interface.game import Shown
from ....pages.replay import cut_short, heading_data, table
from ..audit.splits import ceiling, fibre_time, shortfall
from ..audit.troubles import card_troubles, trouble_costs
from ..episode import FibreEpisode
from ..hindsight.reach import best_chance
from ..rules.exposure import after_repairs
from ..rules.settlement import missing_required, settle
from ..rules.survey import Survey
from .packing import packed
from .rows_data import assignments_data, rows_data

# A search takes about 15 µs for each slot of the card, so these keep all of them to a few seconds.
MAX_SEARCHED_SLOTS = 150_000
MAX_SEARCHED_TARGETS = 25


def run_data(shown: Shown, *, in_detail: bool) -> Json:
    """The other run of two comes without the detail, which is most of a page's size."""
    episode: FibreEpisode = shown.run.episode
    survey, card = episode.survey, episode.scenario
    reasons = [cut_short(remark.reason) for remark in episode.remarks] if in_detail else []
    return {
        **heading_data(shown),
        **rows_data(survey, card.requests, len(card.targets), reasons),
        "finished": survey.is_complete,
        "end_utc": int(survey.now_utc),
        "total": episode.total(),
        "terms": settle(survey)._asdict(),
        "ceiling": ceiling(card),
        "losses": shortfall(survey)._asdict(),
        "required_missing": missing_required(survey),
        **({**_details(survey), "model_log": shown.model_log} if in_detail else {}),
    }


def _details(survey: Survey) -> Json:
    reports = (index for index, row in enumerate(survey.rows) if row.verdict and row.verdict.correct)
    return {
        **assignments_data(survey),
        "fibre_seconds": fibre_time(survey)._asdict(),
        "repairs": dict(zip(survey.repairs, reports)),
        "troubles": _troubles(survey),
        "best_chances": _best_chances(survey),
        "efficiency": packed(_efficiencies(survey), 3),
    }


def _best_chances(survey: Survey) -> Json:
    """The best exposure that each missed required target could have had; of many, those that came nearest."""
    card, factors = survey.card, survey.ledger.best_factors
    missed = sorted(missing_required(survey), key=lambda target: -factors.get(target, 0.0))
    chances = (
        (target, best_chance(card, target))
        for target in missed[: MAX_SEARCHED_SLOTS // len(card.slots)][:MAX_SEARCHED_TARGETS]
    )
    rows = ((target, *(chance or (0.0,))) for target, chance in chances)
    return table(("target", "factor", "start_utc", "end_utc"), rows)


def _troubles(survey: Survey) -> Json:
    """Those that have a cost."""
    costs = trouble_costs(survey)
    rows = (
        (*each[:4], each.light, each.is_announced, costs[each.trouble_id])
        for each in card_troubles(survey.card)
        if each.trouble_id in costs
    )
    return table(("id", "kind", "start_utc", "end_utc", "light", "is_announced", "points"), rows)


def _efficiencies(survey: Survey) -> list[float]:
    """By slot, the instrument's efficiency after the repairs made by its middle; 0 when the dome is closed."""
    card, mended = survey.card, defaultdict(list)
    for fault in card.faults:
        repaired_utc = survey.repairs.get(fault.event_id, fault.end_utc)
        for index in card.slots_within(repaired_utc, fault.end_utc):
            if repaired_utc <= card.slots[index].midpoint_utc:
                mended[index].append(fault)
    return [
        after_repairs(weather, mended[index], slot.midpoint_utc).instrument_efficiency if weather else 0.0
        for index, (slot, weather) in enumerate(zip(card.slots, card.weather))
    ]
