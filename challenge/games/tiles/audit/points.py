"""Tracing every point of a run to its cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import fsum

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ....interface.game import Run
from ..episode import TileEpisode
from ..facts import exposures_under, finals_counts, readings_before_report, score_terms
from ..repertoire import count_kinds
from ..rules.decisions import FAULT_REPORT
from ..rules.finals import FinalsSurvey
from ..rules.ledger import Row, ledger_rows, list_penalties, mean_quality
from ..rules.settlement import settle
from ..rules.survey import Survey
from ..scenario.config_shapes import FAULT
from ..scenario.records import Event


def audit_run(run: Run[TileEpisode]) -> Json:
    survey, sources = run.episode.survey, run.sources
    rows, settled = ledger_rows(survey), settle(survey)
    return {
        "total": settled["score"]["total"],
        "terms": score_terms(settled["score"]),
        "regions": _regions(survey),
        "programs": _programs(rows),
        "requests": settled["requests"],
        "penalties": [
            {"kind": each.kind, "amount": round(each.amount, 6), "cause": each.cause}
            for each in list_penalties(survey, rows, settled)
        ],
        "repertoire": count_kinds(survey, sources),
        "outcomes": dict(Counter(action.outcome for action in survey.actions)),
        "fallbacks": sources.get("fallback", 0) if sources else None,
        "finals": _finals(survey, rows) if isinstance(survey, FinalsSurvey) else None,
    }


def _regions(survey: Survey) -> list[Json]:
    regions = []
    for region_id in survey.scenario.region_ids:
        tile_ids = [key for key, tile in survey.scenario.tiles.items() if tile.region_id == region_id]
        points = [sum(survey.banked[tile_id]) for tile_id in tile_ids if tile_id in survey.banked]
        regions.append(
            {"region_id": region_id, "tiles": len(tile_ids), "completed": len(points), "points": round(fsum(points), 6)}
        )
    return regions


def _programs(rows: Sequence[Row]) -> list[Json]:
    """By program, the exposures that hold each tile's score at the end."""
    kept = {row.action.decision.tile_id: row.action for row in rows if row.banked > 0}
    programs = []
    for program in sorted({action.decision.program for action in kept.values()}):
        actions = [action for action in kept.values() if action.decision.program == program]
        points = fsum(action.base_science + action.program_bonus for action in actions)
        quality = fsum(map(mean_quality, actions)) / len(actions)
        programs.append(
            {"program": program, "tiles": len(actions), "mean_quality": round(quality, 6), "points": round(points, 6)}
        )
    return programs


def _finals(survey: FinalsSurvey, rows: Sequence[Row]) -> Json:
    repeats = [row for row in rows if row.is_repeat and row.action.outcome == "completed"]
    exposures = Counter(action.decision.tile_id for action in survey.actions if action.outcome == "completed")
    return {
        **finals_counts(survey),
        "repeats": len(repeats),
        "improving_repeats": sum(row.banked > 0 for row in repeats),
        "repeat_points": round(fsum(row.banked for row in repeats), 6),
        "tag_list": [
            {"tile_id": key, "tag": tag, "exposures": exposures[key], "report_id": survey.tag_reports.get((key, tag))}
            for key, tag in sorted(survey.scenario.anomaly_tags)
        ],
        "fault_list": [_fault(survey, event) for event in survey.scenario.events if event.condition == FAULT],
        "report_list": [_report(survey, row) for row in rows if row.action.report_result],
    }


def _fault(survey: FinalsSurvey, fault: Event) -> Json:
    repair = survey.repairs.get(fault.event_id)
    return {
        "event_id": fault.event_id,
        "start_utc": format_utc(fault.start_utc),
        "scope": fault.scope,
        "efficiency": round(fault.multipliers.instrument_efficiency, 6),
        "exposures": len(exposures_under(survey, fault)),
        "readings_before_report": readings_before_report(survey, fault),
        "reported_utc": format_utc(repair.reported_utc) if repair else None,
        "repaired_utc": format_utc(repair.complete_utc) if repair else None,
    }


def _report(survey: Survey, row: Row) -> Json:
    decision, result = row.action.decision, row.action.outcome.removeprefix("report_")
    kind = decision.action.removeprefix("report_")
    if decision.action != FAULT_REPORT and result == "recorded":
        result = "correct" if (decision.tile_id, kind) in survey.scenario.anomaly_tags else "wrong"
    return {
        "decision_id": decision.decision_id,
        "night": row.night,
        "kind": kind,
        "tile_id": decision.tile_id,
        "result": result,
    }
