"""A played survey's ledger: what each decision added, and the cause of each penalty."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import fsum
from typing import NamedTuple

from ....formats.files import Json
from ....formats.timestamps import format_utc
from .finals import FinalsSurvey
from .survey import Action, Survey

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
    """One decision, in its place in the survey."""

    action: Action
    night: int  # from 1
    cursor_utc: int  # when it took effect
    banked: float  # what it added to science and bonus; a repeat adds only its improvement
    is_repeat: bool


class Penalty(NamedTuple):
    """`row_index`, `tile_id` and `when_utc` lead to the cause, as far as it has a row, a tile or a time."""

    kind: str
    amount: float
    cause: str
    row_index: int | None = None
    tile_id: str | None = None
    when_utc: int | None = None


def ledger_rows(survey: Survey) -> list[Row]:
    slots = survey.scenario.slots
    nights_by_slot = {slot.slot_id: slot.night_index + 1 for slot in slots}
    slot_ends_utc = [slot.end_utc for slot in slots[:-1]]  # a finished survey stays in its last slot
    rows, cursor_utc = [], slots[0].start_utc
    best_scores: dict[str, float] = {}
    for action in survey.actions:
        decision, gain = action.decision, 0.0
        slot = slots[bisect_right(slot_ends_utc, action.start_utc or cursor_utc)]
        cursor_utc, night = max(action.start_utc or cursor_utc, slot.start_utc), slot.night_index + 1
        if action.report_result:  # it stays with its action, which may have ended the night
            night = nights_by_slot.get(decision.slot_id, night)
        is_repeat = decision.tile_id in best_scores
        if action.outcome == "completed":
            score, best = action.base_science + action.program_bonus, best_scores.get(decision.tile_id, 0.0)
            gain, best_scores[decision.tile_id] = max(0.0, score - best), max(score, best)
        rows.append(Row(action, night, cursor_utc, gain, is_repeat))
        cursor_utc += action.elapsed_seconds
    return rows


def mean_quality(action: Action) -> float:
    return fsum(segment.quality * segment.seconds for segment in action.segments) / action.elapsed_seconds


def list_penalties(survey: Survey, rows: Sequence[Row], settled: Json) -> list[Penalty]:
    """They add up to the penalties of `settled`, the survey's settlement or score report."""
    return [
        *_action_penalties(rows),
        *_wait_penalties(survey, rows),
        *_final_penalties(survey, settled),
        *(_tag_penalties(survey) if isinstance(survey, FinalsSurvey) else ()),
    ]


def _action_penalties(rows: Sequence[Row]) -> Iterator[Penalty]:
    for index, row in enumerate(rows):
        if row.action.penalty:
            decision, outcome = row.action.decision, row.action.outcome
            what = f"{decision.decision_id}, night {row.night}, {decision.action} {decision.tile_id}".rstrip()
            kind = _PENALTY_KINDS.get(outcome, "invalid_action")
            yield Penalty(kind, row.action.penalty, f"{what}: {CAUSES[outcome]}", index)


def _wait_penalties(survey: Survey, rows: Sequence[Row]) -> Iterator[Penalty]:
    rate = survey.scenario.rules.avoidable_wait_per_second
    charged = (index for index, row in enumerate(rows) if row.action.wait_penalty)
    for night, group in groupby(charged, lambda index: rows[index].night):
        indices = list(group)
        amount = fsum(rows[index].action.wait_penalty for index in indices)
        cause = f"night {night}: {amount / rate / 3600:.2f} h idle while an exposure could have scored"
        yield Penalty("avoidable_wait", amount, cause, indices[0])


def _final_penalties(survey: Survey, settled: Json) -> Iterator[Penalty]:
    scenario, rules = survey.scenario, survey.scenario.rules
    attempts = Counter(action.decision.tile_id for action in survey.actions if action.decision.action == "observe")
    for tile_id in settled["completion"]["required_missing"]:
        until = format_utc(scenario.tiles[tile_id].available_until_utc)
        tried = f"failed attempts: {attempts[tile_id]}" if attempts[tile_id] else "never attempted"
        yield Penalty(
            "required_miss", rules.required_miss, f"{tile_id}, available until {until}; {tried}", None, tile_id
        )
    left_over = {tile.region_id: tile.tile_id for tile in reversed(survey.pending.values()) if not tile.required}
    for region_id, short in settled["completion"]["flexible_shortfall"].items():
        if short:
            cause = f"{region_id}: {rules.flexible_quota - short} of a quota of {rules.flexible_quota} FLEXIBLE tiles"
            amount = short * rules.flexible_shortfall_per_tile
            yield Penalty("flexible_shortfall", amount, cause, None, left_over.get(region_id))
    for each in settled["requests"]:
        if each["penalty"]:
            request = scenario.requests[each["request_id"]]
            needs = request.required_visits
            visited = f"{each['satisfied_tile_count']} of {request.required_tile_count} tiles visited"
            cause = f"{request.request_id}: {visited} by {format_utc(request.deadline_utc)} ({', '.join(needs)})"
            unvisited = (key for key, count in needs.items() if survey.visits[request.request_id, key] < count)
            yield Penalty("request_miss", each["penalty"], cause, None, next(unvisited, None), request.available_utc)


def _tag_penalties(survey: FinalsSurvey) -> Iterator[Penalty]:
    indices = {action.decision.decision_id: index for index, action in enumerate(survey.actions)}
    for (tile_id, tag), report_id in survey.tag_reports.items():
        if (tile_id, tag) not in survey.scenario.anomaly_tags:
            cause = f"{report_id}: {tile_id} has no {tag}"
            yield Penalty("wrong_tag_report", survey.finals.penalty_wrong, cause, indices[report_id])
