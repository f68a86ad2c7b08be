"""Auditing one run: its decisions are played again, and every point is traced to its cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import fsum
from pathlib import Path
from typing import NamedTuple

from ....errors import KitError, Warn, file_error
from ....files import Json, read_json
from ....lab.contestants.contestant import RESULT_FILE
from ....paths import find_scenario
from ....timestamps import format_utc
from ..facts import exposures_under, finals_counts, readings_before_report, score_terms
from ..outputs import DECISIONS_FILE, REPORT_FILE, RUN_FILE
from ..repertoire import count_kinds
from ..rules import play_decisions
from ..rules.decisions import FAULT_REPORT, read_decisions
from ..rules.finals import FinalsSurvey
from ..rules.ledger import Row, ledger_rows, list_penalties, mean_quality
from ..rules.mismatch import wrong_scenario_warning
from ..rules.settlement import settle
from ..rules.survey import Survey
from ..scenario.config_shapes import FAULT
from ..scenario.load import load_scenario
from ..scenario.records import Event, Scenario


class AuditedRun(NamedTuple):
    survey: Survey
    rows: list[Row]
    record: Json  # run.json
    termination_reason: str | None


def load_run(path: Path, scenario_name: str | None, warn: Warn) -> AuditedRun:
    """`path` is a run's folder, or a CSV of decisions."""
    trace = _trace_at(path)
    record, report = _beside(trace, RUN_FILE), _beside(trace, REPORT_FILE)
    sources = record.setdefault("decision_sources", {})
    if not isinstance(sources, dict) or not all(isinstance(count, int) for count in sources.values()):
        raise file_error(trace.with_name(RUN_FILE), None, "decision_sources must be a table of counts")
    if not scenario_name and not Path(str(record.get("scenario")), "config").is_dir():
        raise KitError(f"{path} has no {RUN_FILE}, or it names a scenario that has gone; add --scenario FOLDER")
    scenario = load_scenario(find_scenario(scenario_name or record["scenario"]), warn)
    survey = play_decisions(scenario, read_decisions(trace, scenario, as_played=True))
    reported, total = report.get("score"), settle(survey)["score"]["total"]
    if isinstance(reported, dict) and reported.get("total") != total:
        warn(f"{REPORT_FILE} says {reported.get('total')}, but this scenario and these decisions give {total}")
    elif not report and (suspicion := wrong_scenario_warning(survey)):
        warn(f"{trace}: {suspicion}")
    return AuditedRun(survey, ledger_rows(survey), record, report.get("termination_reason"))


def load_other_run(path: Path, scenario: Scenario, warn: Warn) -> Survey:
    """The run named by a `--vs`. Its own report, if it has one, must confirm that it was played on this scenario."""
    trace = _trace_at(path)
    survey = play_decisions(scenario, read_decisions(trace, scenario, as_played=True))
    if report := _beside(trace, REPORT_FILE):
        stored, total = report.get("score"), settle(survey)["score"]["total"]
        if not isinstance(stored, dict) or stored.get("total") != total:
            raise KitError(
                f"the decisions in {path} score {total} on {scenario.folder}, which is not what its {REPORT_FILE} "
                "says; give the --scenario that the run was played on"
            )
    elif suspicion := wrong_scenario_warning(survey):
        warn(f"{trace}: {suspicion}")
    return survey


def _trace_at(path: Path) -> Path:
    if path.is_file():
        return path
    if (path / DECISIONS_FILE).is_file():
        return path / DECISIONS_FILE
    if (path / RESULT_FILE).exists():
        raise KitError(f"{path} is a whole comparison; name one run, in {path / 'runs' / 'agent'}")
    if not path.exists():
        raise KitError(f"{path} does not exist; give the folder that a run wrote, or its {DECISIONS_FILE}")
    raise KitError(f"{path} has no {DECISIONS_FILE}; give the folder that a run wrote")


def _beside(trace: Path, name: str) -> Json:
    """Another file of the trace's run. Those beside a CSV of any other name may be some other run's."""
    path = trace.with_name(name)
    return read_json(path) if trace.name == DECISIONS_FILE and path.exists() else {}


def audit_run(run: AuditedRun) -> Json:
    survey, settled = run.survey, settle(run.survey)
    sources = run.record["decision_sources"]
    return {
        "scenario_id": survey.scenario.scenario_id,
        "termination_reason": run.termination_reason,
        "error": run.record.get("error") or None,
        "total": settled["score"]["total"],
        "terms": score_terms(settled["score"]),
        "regions": _regions(survey),
        "programs": _programs(run.rows),
        "requests": settled["requests"],
        "penalties": [
            {"kind": each.kind, "amount": round(each.amount, 6), "cause": each.cause}
            for each in list_penalties(survey, run.rows, settled)
        ],
        "repertoire": count_kinds(survey, sources),
        "outcomes": dict(Counter(action.outcome for action in survey.actions)),
        "fallbacks": sources.get("fallback", 0) if sources else None,
        "finals": _finals(run, survey) if isinstance(survey, FinalsSurvey) else None,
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


def _finals(run: AuditedRun, survey: FinalsSurvey) -> Json:
    repeats = [row for row in run.rows if row.is_repeat and row.action.outcome == "completed"]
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
        "report_list": [_report(run, row) for row in run.rows if row.action.report_result],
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


def _report(run: AuditedRun, row: Row) -> Json:
    decision, result = row.action.decision, row.action.outcome.removeprefix("report_")
    kind = decision.action.removeprefix("report_")
    if decision.action != FAULT_REPORT and result == "recorded":
        result = "correct" if (decision.tile_id, kind) in run.survey.scenario.anomaly_tags else "wrong"
    return {
        "decision_id": decision.decision_id,
        "night": row.night,
        "kind": kind,
        "tile_id": decision.tile_id,
        "result": result,
    }
