"""Auditing one run: its decisions are played again, and every point is traced to its cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import fsum
from pathlib import Path
from typing import NamedTuple

from ..errors import KitError, Warn, file_error
from ..files import Json, read_json
from ..paths import find_scenario
from ..rules import start_survey
from ..rules.decisions import FAULT_REPORT, read_decisions
from ..rules.finals import FinalsSurvey
from ..rules.settlement import settle
from ..rules.survey import Action, Survey
from ..run.outputs import DECISIONS_FILE, REPORT_FILE, RUN_FILE
from ..scenario.config_shapes import FAULT
from ..scenario.load import load_scenario
from ..scenario.records import Event
from ..timestamps import format_utc
from .contestants import RESULT_FILE
from .facts import exposures_under, finals_counts, readings_before_report, score_terms
from .repertoire import count_kinds

CAUSES = {
    "unknown_slot": "the scenario has no such slot",
    "stale_decision": "its slot had already passed",
    "invalid_observe": "no such tile or program",
    "invalid_request_tag": "the request was not open, or does not list the tile",
    "duplicate_tile": "the tile was already complete, and no request was named",
    "outside_tile_window": "the tile was too low, or not available",
    "geometry_or_night_interrupted": "the tile set, or the night ended, during the exposure",
    "unsafe_observation": "the sky was closed for the tile",
    "report_misreport": "no fault was active, and the free misreports were used up",
}
_PENALTY_KINDS = {"unsafe_observation": "unsafe_observation", "report_misreport": "fault_misreport"}


class Row(NamedTuple):
    """One decision, with what only the moment of playing knows."""

    action: Action
    slot_index: int
    banked: float  # what it added to science and bonus; a repeat adds only its improvement
    is_repeat: bool


class AuditedRun(NamedTuple):
    survey: Survey
    rows: list[Row]
    record: Json  # run.json
    termination_reason: str | None

    def night_of(self, row: Row) -> int:
        """Nights are numbered from 1."""
        return self.survey.scenario.slots[row.slot_index].night_index + 1


def load_run(folder: Path, scenario_name: str | None, warn: Warn) -> AuditedRun:
    if (folder / RESULT_FILE).exists() and not (folder / DECISIONS_FILE).exists():
        raise KitError(f"{folder} is a whole comparison; name one run, in {folder / 'runs' / 'agent'}")
    if not (folder / DECISIONS_FILE).is_file():
        raise KitError(f"{folder} holds no {DECISIONS_FILE}; give the folder that a run wrote")
    record, report = (read_json(path) if path.exists() else {} for path in (folder / RUN_FILE, folder / REPORT_FILE))
    sources = record.setdefault("decision_sources", {})
    if not isinstance(sources, dict) or not all(isinstance(count, int) for count in sources.values()):
        raise file_error(folder / RUN_FILE, None, "decision_sources must be a table of counts")
    if not scenario_name and not Path(str(record.get("scenario")), "config").is_dir():
        raise KitError(f"{folder / RUN_FILE} is missing, or names a scenario that has gone; add --scenario FOLDER")
    scenario = load_scenario(find_scenario(scenario_name or record["scenario"]), warn)
    survey, rows = start_survey(scenario), []
    slot_indices = {slot.slot_id: index for index, slot in enumerate(scenario.slots)}
    for decision in read_decisions(folder / DECISIONS_FILE, scenario, as_played=True):
        cursor, before = min(survey.slot_index, len(scenario.slots) - 1), survey.banked.get(decision.tile_id)
        action = survey.apply(decision)
        gain = fsum(survey.banked.get(decision.tile_id, ())) - fsum(before or ())
        named = slot_indices.get(decision.slot_id, cursor)  # a report stays with its action; others may skip ahead
        rows.append(Row(action, named if action.report_result else max(cursor, named), gain, before is not None))
    reported, total = report.get("score"), settle(survey)["score"]["total"]
    if isinstance(reported, dict) and reported.get("total") != total:
        warn(f"{REPORT_FILE} says {reported.get('total')}, but this scenario and these decisions give {total}")
    return AuditedRun(survey, rows, record, report.get("termination_reason"))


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
        "penalties": [*_action_penalties(run), *_wait_penalties(run), *_final_penalties(survey, settled)],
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


def mean_quality(action: Action) -> float:
    return fsum(segment.quality * segment.seconds for segment in action.segments) / action.elapsed_seconds


def _penalty(kind: str, amount: float, cause: str) -> Json:
    return {"kind": kind, "amount": round(amount, 6), "cause": cause}


def _action_penalties(run: AuditedRun) -> Iterator[Json]:
    for row in run.rows:
        if row.action.penalty:
            decision, outcome = row.action.decision, row.action.outcome
            what = f"{decision.decision_id}, night {run.night_of(row)}, {decision.action} {decision.tile_id}".rstrip()
            kind = _PENALTY_KINDS.get(outcome, "invalid_action")
            yield _penalty(kind, row.action.penalty, f"{what}: {CAUSES[outcome]}")


def _wait_penalties(run: AuditedRun) -> Iterator[Json]:
    rate = run.survey.scenario.rules.avoidable_wait_per_second
    for night, rows in groupby((row for row in run.rows if row.action.wait_penalty), run.night_of):
        amount = fsum(row.action.wait_penalty for row in rows)
        cause = f"night {night}: {amount / rate / 3600:.2f} h idle while an exposure could have scored"
        yield _penalty("avoidable_wait", amount, cause)


def _final_penalties(survey: Survey, settled: Json) -> Iterator[Json]:
    scenario, rules = survey.scenario, survey.scenario.rules
    attempts = Counter(action.decision.tile_id for action in survey.actions if action.decision.action == "observe")
    for tile_id in settled["completion"]["required_missing"]:
        until = format_utc(scenario.tiles[tile_id].available_until_utc)
        tried = f"failed attempts: {attempts[tile_id]}" if attempts[tile_id] else "never attempted"
        yield _penalty("required_miss", rules.required_miss, f"{tile_id}, available until {until}; {tried}")
    for region_id, short in settled["completion"]["flexible_shortfall"].items():
        if short:
            cause = f"{region_id}: {rules.flexible_quota - short} of a quota of {rules.flexible_quota} FLEXIBLE tiles"
            yield _penalty("flexible_shortfall", short * rules.flexible_shortfall_per_tile, cause)
    for each in settled["requests"]:
        if each["penalty"]:
            request = scenario.requests[each["request_id"]]
            visited = f"{each['satisfied_tile_count']} of {request.required_tile_count} tiles visited"
            cause = f"{request.request_id}: {visited} by {format_utc(request.deadline_utc)}"
            yield _penalty("request_miss", each["penalty"], f"{cause} ({', '.join(request.required_visits)})")
    if isinstance(survey, FinalsSurvey):
        for (tile_id, tag), report_id in survey.tag_reports.items():
            if (tile_id, tag) not in scenario.anomaly_tags:
                yield _penalty("wrong_tag_report", survey.finals.penalty_wrong, f"{report_id}: {tile_id} has no {tag}")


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
        "night": run.night_of(row),
        "kind": kind,
        "tile_id": decision.tile_id,
        "result": result,
    }
