"""What `inspect` says of a download. Whatever needs the card's truth is left out, and listed as unknown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from math import fsum
from pathlib import Path
from statistics import median

from ....formats.errors import KitError
from ....formats.files import Json
from ....formats.timestamps import format_utc
from ..audit.points import class_totals, required_missing
from ..audit.reports import HOUR_SECONDS
from ..audit.splits import Shortfall, shortfall
from ..cards.records import Request
from ..rules.exposure import Exposure, Hit
from ..rules.survey import Row, Survey
from .finding import card_folders, errors_in, has_results
from .levels import median_quality, zenith_quality
from .reading import read_report, read_workflow
from .records import Download

_CLOCK_KEYS = ("budget_seconds", "charged_seconds", "run_wall_seconds", "hard_cap_seconds", "speed_factor")


def unknowns(download: Download) -> list[str]:
    """What a download cannot show, in sentences."""
    sentences = [
        "The weather and events are private, so poor quality may come from cloud, a closed dome, terrain or a fault.",
        "A fault shows only if it was reported, and its start does not show at all.",
        "A miss may have been off its fibre or too low, and the band of a hit with the wrong program is not recorded.",
        "The agent's reasons are not stored; see its agent.log.",
    ]
    if download.termination_reason != "survey_complete":
        sentences.append("The run ended early, so any later requests and logs are not here.")
    if not download.card:
        sentences.append(
            "The sky and the split of the lost points need the card's public files; add --scenario FOLDER."
        )
    return sentences


def lost_points(survey: Survey) -> Shortfall:
    """Of `Download.survey`. Faults that were never reported are unknown, so only false reports count as lost."""
    paid = fsum(row.verdict.score_delta for row in survey.rows if row.verdict and not row.verdict.correct)
    return shortfall(survey)._replace(reports=0.0 - paid)


def audit_download(download: Download) -> Json:
    """The keys that need the card's public files are None without them."""
    ledger, survey = download.ledger, download.survey
    verdicts = [row.verdict.correct for row in download.rows if row.verdict]
    lost = survey and lost_points(survey)._asdict()
    return {
        "total": download.total,
        "terms": download.terms,
        "counts": download.report["counts"],
        "clock": _clock(download.workflow),
        "ceiling": lost and round(download.total + fsum(lost.values()), 6),
        "shortfall": lost and {part: round(points, 6) for part, points in lost.items()},
        "classes": survey and class_totals(survey),
        "required_missing": survey and required_missing(survey),
        "programs": _programs(download),
        "assignments": _assignments(ledger.exposures),
        "nights": [night_facts(download, index, rows) for index, rows in enumerate(rows_by_night(download))],
        "requests": [_request(download, request) for request in download.requests if request.reward],
        "logs": [_log(request) for request in download.requests if not request.reward],
        "reports": {"correct": sum(verdicts), "false": len(verdicts) - sum(verdicts)},
        "report_results": [
            {"decision_id": decision_id, "at_utc": format_utc(row.start_utc), **row.verdict._asdict()}
            for decision_id, row in enumerate(download.rows, 1)
            if row.verdict
        ],
        "data_loss": download.data_lost_utc
        and {"at_utc": format_utc(download.data_lost_utc), "first": ledger.lost.start, "exposures": len(ledger.lost)},
        "unknown": unknowns(download),
    }


def _clock(workflow: Json) -> Json:
    clock = workflow.get("fair_clock")
    return {key: clock[key] for key in _CLOCK_KEYS if isinstance(clock, dict) and type(clock.get(key)) in (int, float)}


def rows_by_night(download: Download) -> list[list[Row]]:
    """A night has the rows that began in it, or in the day before it. Nights after the run's end are left out."""
    nights: list[list[Row]] = []
    for row in download.rows:
        index = download.night_index(row.start_utc)
        nights += [[] for _ in range(index + 1 - len(nights))]
        nights[index].append(row)
    return nights


def night_facts(download: Download, index: int, rows: list[Row]) -> Json:
    """Its qualities are medians over the exposures that had any light."""
    night, card = download.calendar.nights[index], download.card
    exposures = [row.exposure for row in rows if row.exposure]
    lit = [each for each in exposures if median_quality(each)]
    return {
        "number": index + 1,
        "night_id": night.night_id,
        "hours": round((night.end_utc - night.start_utc) / HOUR_SECONDS, 3),
        "hours_exposing": _hours(exposures),
        "hours_with_no_light": _hours(each for each in exposures if median_quality(each) == 0),
        "exposures": len(exposures),
        "hits": sum(len(each.hits) for each in exposures),
        "quality": _median(map(median_quality, lit)),
        "zenith_quality": card and _median(zenith_quality(card, each) for each in lit),
        "points": round(fsum(row.verdict.score_delta if row.verdict else row.gain for row in rows), 6),
        "notices": _notices(download, night.night_id),
    }


def _hours(exposures: Iterable[Exposure]) -> float:
    return round(fsum(each.end_utc - each.start_utc for each in exposures) / HOUR_SECONDS, 3)


def _median(figures: Iterable[float | None]) -> float | None:
    known = [each for each in figures if each is not None]
    return round(median(known), 6) if known else None


def _notices(download: Download, night_id: str) -> list[str]:
    bulletins = download.bulletins.get(night_id, ())
    names = (f"{each.get('event_kind')} {each.get('direction')}" for one in bulletins for each in one["notices"])
    return [name.removesuffix(" ALL") for name in dict.fromkeys(names)]


def _assignments(exposures: list[Exposure]) -> Json:
    return {
        "hits": sum(len(each.hits) for each in exposures),
        "hits_with_no_light": sum(not hit.quality for each in exposures for hit in each.hits),
        "missed": sum(len(each.misses) for each in exposures),
    }


def _programs(download: Download) -> list[Json]:
    """The best hits, by the program declared and the multiplier that it earned."""
    best: dict[int, tuple[str, Hit]] = {}
    for exposure, hit in download.ledger.valid_hits():
        if hit.factor and hit.score == download.ledger.best_scores[hit.target]:
            best.setdefault(hit.target, (exposure.program, hit))
    scores = defaultdict(list)
    for program, hit in best.values():
        scores[hit.multiplier, program].append(hit.score)
    return [
        {"declared": program, "multiplier": multiplier, "targets": len(each), "points": round(fsum(each), 6)}
        for (multiplier, program), each in sorted(scores.items(), reverse=True)
    ]


def _request(download: Download, request: Request) -> Json:
    return {
        "request_id": request.request_id,
        "issued_at_utc": format_utc(request.issued_utc),
        "deadline_utc": format_utc(request.deadline_utc),
        "completed_count": len(download.ledger.completed_targets(request)),
        "minimum_completed": request.minimum_completed,
        "reward": download.ledger.reward(request),
    }


def _log(request: Request) -> Json:
    return {"request_id": request.request_id, "issued_at_utc": format_utc(request.issued_utc), "text": request.reason}


def overview(root: Path) -> Json:
    """Every card of a download, by its report alone. One that has none does not hide the others."""
    cards, errors = [], errors_in(root)
    for folder in card_folders(root):
        card: Json = {"card": folder.name, "scenario_id": None, "termination_reason": None, "total": None}
        try:
            report = read_report(folder)
            card.update(scenario_id=report["scenario"], termination_reason=report["termination"]["reason"])
            card.update(total=float(report["total"]), terms={k: v + 0.0 for k, v in report["components"].items()})
            card.update(counts=report["counts"])
        except KitError as error:
            if has_results(folder):
                errors.append(str(error))
            else:
                card["termination_reason"] = str(read_workflow(folder).get("termination_reason") or "no results")
        cards.append({"terms": None, "counts": None, **card})
    totals = [card["total"] for card in cards if card["total"] is not None]
    mean = round(fsum(totals) / len(totals), 6) if totals and len(totals) == len(cards) else None
    return {"cards": cards, "mean_total": mean, "errors": errors}
