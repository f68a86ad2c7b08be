"""Settling a survey at its cursor, and the score report."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from math import fsum

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ..scenario.records import Request, Scenario
from .conditions import Conditions, Segment
from .survey import Action, Survey


def scoring_contract(scenario: Scenario) -> Json:
    configs = scenario.configs
    return {
        "score_config": configs.score,
        "weather_score_interface": configs.weather["score_interface"],
        "lunar_model": configs.tile["lunar_model"],
    }


def evenness(counts: Sequence[int]) -> float:
    """Jain's index of the regions' completed tiles: 1 when they are equal, 1/n when one has them all."""
    return sum(counts) ** 2 / (len(counts) * sum(count**2 for count in counts)) if any(counts) else 0.0


def feasible_tile_count(conditions: Conditions, request: Request) -> int:
    """How many of a request's tiles could have been completed in time, from the start of some slot."""
    slots, tiles = conditions.scenario.slots, conditions.scenario.tiles
    first, stop = (bisect_left(conditions.slot_starts_utc, t) for t in (request.available_utc, request.deadline_utc))
    starts = [(index, slots[index].start_utc) for index in range(first, stop)]
    return sum(
        any(
            start_utc + tile.exptime_seconds <= request.deadline_utc
            and conditions.is_completable(tile, index, start_utc)
            for index, start_utc in starts
        )
        for tile in map(tiles.__getitem__, request.required_visits)
    )


def _settle_request(survey: Survey, request: Request) -> Json:
    satisfied, feasible = survey.satisfied_tile_count(request), None
    if satisfied >= request.required_tile_count:
        status = "completed"
    elif request.deadline_utc > survey.now_utc:
        status = "active_incomplete"
    else:
        feasible = feasible_tile_count(survey.conditions, request)
        status = "excused_unobservable" if feasible < request.required_tile_count else "missed"
    return {
        "request_id": request.request_id,
        "status": status,
        "satisfied_tile_count": satisfied,
        "required_tile_count": request.required_tile_count,
        "feasible_tile_count": feasible,
        "reward": round(request.completion_reward, 6) if status == "completed" else 0.0,
        "penalty": round(request.miss_penalty, 6) if status == "missed" else 0.0,
    }


def settle(survey: Survey) -> Json:
    """The `score`, `completion` and `requests` of a report, were the survey to end now."""
    scenario, rules = survey.scenario, survey.scenario.rules
    region_ids = scenario.region_ids
    missing = [tile.tile_id for tile in survey.pending.values() if tile.required]
    shortfall = {region: max(0, rules.flexible_quota - survey.flexible_completed[region]) for region in region_ids}
    issued = sorted(key for key, request in scenario.requests.items() if request.issued_utc <= survey.now_utc)
    requests = [_settle_request(survey, scenario.requests[request_id]) for request_id in issued]
    by_region = Counter(scenario.tiles[tile_id].region_id for tile_id in survey.banked)
    coverage_evenness = evenness([by_region[region] for region in region_ids])
    rewards = {
        "base_science": survey.base_science,
        "program_bonus": survey.program_bonus,
        "request_reward": fsum(request["reward"] for request in requests),
        "coverage_bonus": rules.coverage_bonus_weight * survey.base_science * coverage_evenness,
        **survey.extra_rewards(),
    }
    penalties = {
        **survey.charged_penalties(),
        "required_miss": rules.required_miss * len(missing),
        "flexible_shortfall": rules.flexible_shortfall_per_tile * sum(shortfall.values()),
        "request_miss": fsum(request["penalty"] for request in requests),
    }
    return {
        "score": {
            "total": round(fsum(rewards.values()) - fsum(penalties.values()), 6),
            **{term: round(amount, 6) for term, amount in rewards.items()},
            "coverage_evenness": round(coverage_evenness, 6),
            "penalties": {kind: round(amount, 6) for kind, amount in penalties.items()},
        },
        "completion": {
            "completed_tiles": sorted(survey.banked),
            "required_missing": missing,
            "flexible_by_region": dict(survey.flexible_completed),
            "flexible_shortfall": shortfall,
        },
        "requests": requests,
    }


def score_report(survey: Survey, termination_reason: str) -> Json:
    """score_report.json, without the digests of its inputs."""
    return {
        "schema_version": "score-report-v3",
        "termination_reason": termination_reason,
        **settle(survey),
        "final_cursor": {
            "slot_id": None if survey.finished else survey.slot.slot_id,
            "slot_index": survey.slot_index,
            "offset_seconds": 0 if survey.finished else survey.now_utc - survey.slot.start_utc,
            "timestamp_utc": format_utc(survey.now_utc),
        },
        "wait_seconds": dict(survey.wait_seconds),
        "actions": [_action_entry(survey, action) for action in survey.actions],
        "parameters": scoring_contract(survey.scenario),
        **survey.extra_report_sections(),
    }


def _action_entry(survey: Survey, action: Action) -> Json:
    decision = action.decision
    entry: Json = {
        "decision_id": decision.decision_id,
        "slot_id": decision.slot_id,
        "action": decision.action,
        "tile_id": decision.tile_id,
        "program": decision.program,
        "request_id": decision.request_id,
        "start_utc": "" if action.start_utc is None else format_utc(action.start_utc),
        "elapsed_seconds": action.elapsed_seconds,
        "outcome": action.outcome,
        "base_science_score": round(action.base_science, 6),
        "program_bonus_score": round(action.program_bonus, 6),
        "penalty": round(action.penalty, 6),
        "segments": [_segment_entry(survey, segment, decision.program) for segment in action.segments],
    }
    if action.report_result:
        entry["report_result"] = action.report_result
    return entry


def _segment_entry(survey: Survey, segment: Segment, program: str) -> Json:
    return {
        "slot_id": survey.scenario.slots[segment.slot_index].slot_id,
        "start_utc": format_utc(segment.start_utc),
        "duration_seconds": segment.seconds,
        "airmass": round(min(segment.airmass, 1e9), 6),  # a tile can set inside a long slot, and JSON has no infinity
        "active_event_ids": segment.event_ids,
        "atmospheric_quality": round(segment.atmospheric_quality, 6),
        "lunar_quality_factor": round(segment.lunar_factor, 6),
        "combined_quality": round(segment.quality, 6),
        "quality_band": segment.band,
        "program_matched": segment.band == program,
        "base_science_score": round(segment.base_science, 6),
        "program_bonus_score": round(survey.conditions.program_bonus(segment, program), 6),
    }
