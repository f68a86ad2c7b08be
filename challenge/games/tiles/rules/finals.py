"""The finals rules, as what they change in the practice rules: repeats, hidden efficiency, tags, faults and reports."""

from __future__ import annotations

import copy
from bisect import bisect_left
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ....world.nights import Weather
from ..scenario.config import FinalsRules
from ..scenario.config_shapes import FAULT
from ..scenario.records import Event, Scenario, Tile
from .conditions import Conditions
from .decisions import FAULT_REPORT, REPORT_KINDS, Decision
from .snapshots import Publisher
from .survey import Action, Survey

IMPROVEMENT_MARGIN = 1e-9  # a repeat must add more than this for a wait to be avoidable
_EXPOSURE_OUTCOMES = ("completed", "weather_interrupted", "geometry_or_night_interrupted")


class Repair(NamedTuple):
    fault: Event
    reported_utc: int
    complete_utc: int


class FinalsConditions(Conditions):
    def __init__(self, scenario: Scenario, rules: FinalsRules) -> None:
        self._rules = rules
        super().__init__(scenario)

    def _adopt(self, scenario: Scenario) -> None:
        super()._adopt(scenario)
        factors = self._rules.tag_factors
        self._tag_factors = {
            tile_id: prod(each for tag, each in factors.items() if (tile_id, tag) in scenario.anomaly_tags)
            for tile_id, _ in scenario.anomaly_tags
        }

    def tag_factor(self, tile: Tile) -> float:
        return self._tag_factors.get(tile.tile_id, 1.0)

    def end_fault(self, fault_id: str, end_utc: int) -> None:
        """The slot that holds `end_utc` stays wholly degraded."""
        first = bisect_left(self.slot_starts_utc, end_utc)
        later = self.events_by_slot[first:]
        later = [events and [each for each in events if each.event_id != fault_id] for events in later]
        self.events_by_slot = self.events_by_slot[:first] + later

    def _band_weather(self, weather: Weather) -> Weather:
        return Weather(weather.seeing_arcsec, weather.transparency, weather.sky_quality, 1.0)


class FinalsSurvey(Survey):
    conditions: FinalsConditions

    def __init__(self, scenario: Scenario, rules: FinalsRules) -> None:
        super().__init__(scenario, FinalsConditions(scenario, rules))
        self.finals = rules
        self.last_exposure: Action | None = None
        self.repairs: dict[str, Repair] = {}  # by event id, in the order reported
        self.correct_fault_reports = 0
        self.misreports: list[tuple[str, int]] = []  # (row id, time)
        self.tag_reports: dict[tuple[str, str], str] = {}  # row id by (tile id, tag)
        self._misreport_streak = 0
        self._last_improvable: str | None = None

    def apply(self, decision: Decision) -> Action:
        action = super().apply(decision)
        if action.outcome in _EXPOSURE_OUTCOMES:
            self.last_exposure = action
        return action

    def fork(self, scenario: Scenario) -> Survey:
        twin = super().fork(scenario)
        assert isinstance(twin, FinalsSurvey)
        for fault_id, repair in self.repairs.items() if scenario is not self.scenario else ():
            twin.conditions.end_fault(fault_id, repair.complete_utc)
        return twin

    def wait_is_avoidable(self) -> bool:
        if self.scenario.site_weather[self.slot_index] is None:
            return False
        if super().wait_is_avoidable():
            return True
        last = self._last_improvable  # it usually still is, which spares the search
        if not (last and self._repeat_would_improve(last)):
            self._last_improvable = next(filter(self._repeat_would_improve, self.banked), None)
        return self._last_improvable is not None

    def extra_rewards(self) -> dict[str, float]:
        correct = sum(pair in self.scenario.anomaly_tags for pair in self.tag_reports)
        return {"report_reward": correct * self.finals.reward_correct}

    def charged_penalties(self) -> dict[str, float]:
        wrong = sum(pair not in self.scenario.anomaly_tags for pair in self.tag_reports)
        return {**self.penalties, **({"wrong_tag_report": wrong * self.finals.penalty_wrong} if wrong else {})}

    def extra_report_sections(self) -> Json:
        settlements = []
        for (tile_id, tag), report_id in sorted(self.tag_reports.items()):
            correct = (tile_id, tag) in self.scenario.anomaly_tags
            settled, delta = (
                ("correct", self.finals.reward_correct) if correct else ("wrong", -self.finals.penalty_wrong)
            )
            settlements.append(
                {"tile_id": tile_id, "tag": tag, "report_id": report_id, "settled": settled, "delta": delta}
            )
        return {
            "reports": {
                "fault_correct_reports": self.correct_fault_reports,
                "fault_misreports": len(self.misreports),
                "fault_acknowledged_event_ids": sorted(self.repairs),
                "tag_settlements": settlements,
            }
        }

    def _repeat_would_improve(self, tile_id: str) -> bool:
        tile = self.scenario.tiles[tile_id]
        if not self.is_completable(tile):
            return False
        potential, _ = self.conditions.best_score(tile, self.slot_index, self.now_utc)
        return potential > sum(self.banked[tile_id]) + IMPROVEMENT_MARGIN

    def _may_observe_untagged(self, tile: Tile) -> bool:
        return True

    def _bank(self, tile: Tile, base: float, bonus: float) -> tuple[float, float]:
        old_base, old_bonus = self.banked.setdefault(tile.tile_id, (0.0, 0.0))
        if base + bonus > old_base + old_bonus:
            self.banked[tile.tile_id] = base, bonus
            self.base_science += base - old_base
            self.program_bonus += bonus - old_bonus
        return base, bonus

    def _act(self, action: Action) -> str:
        decision = action.decision
        if decision.action not in REPORT_KINDS:
            return super()._act(action)
        action.start_utc = self.now_utc
        result = self._report_fault(action) if decision.action == FAULT_REPORT else self._report_tag(decision)
        action.report_result = {"report_id": decision.decision_id, "kind": REPORT_KINDS[decision.action], **result}
        return "report_dropped" if result["result"] == "dropped_unknown_tile" else f"report_{result['result']}"

    def _report_tag(self, decision: Decision) -> Json:
        pair = decision.tile_id, REPORT_KINDS[decision.action].lower()
        if decision.tile_id not in self.scenario.tiles:
            return {"result": "dropped_unknown_tile"}
        if pair in self.tag_reports:
            return {"result": "duplicate_ignored"}
        self.tag_reports[pair] = decision.decision_id
        return {"result": "recorded"}

    def _fault_is_active(self, event: Event) -> bool:
        repair = self.repairs.get(event.event_id)
        end_utc = min(event.end_utc, repair.complete_utc) if repair else event.end_utc
        return event.condition == FAULT and event.start_utc <= self.now_utc < end_utc

    def _report_fault(self, action: Action) -> Json:
        active = list(filter(self._fault_is_active, self.scenario.events))
        new = [fault for fault in active if fault.event_id not in self.repairs]
        complete_utc = self.now_utc + self.finals.repair_seconds
        if new:
            for fault in new:
                self.repairs[fault.event_id] = Repair(fault, self.now_utc, complete_utc)
                self.conditions.end_fault(fault.event_id, complete_utc)
            self.correct_fault_reports += 1
            self._misreport_streak = 0
        elif not active:
            self.misreports.append((action.decision.decision_id, self.now_utc))
            self._misreport_streak += 1
            if self._misreport_streak > self.finals.free_misreports:
                self._charge(action, "fault_misreport", self.finals.misreport_penalty)
        return {
            "result": "correct" if new else "neutral" if active else "misreport",
            "acknowledged_event_ids": [fault.event_id for fault in new],
            "repair_complete_utc": format_utc(complete_utc) if new else None,
        }


class FinalsPublisher(Publisher):
    protocol_version = "participant-agent-protocol-v2"
    accepted_protocol_versions = (Publisher.protocol_version, protocol_version)
    snapshot_version = "decision-snapshot-v3"
    weather_fields = Weather._fields[:-1]  # the instrument's efficiency is hidden
    survey: FinalsSurvey

    def __init__(self, survey: FinalsSurvey) -> None:
        super().__init__(survey)
        self._answered_utc: list[int] = []  # when each misreport, oldest first, got its answer

    def moment(self, sequence: int) -> Json:
        snapshot = super().moment(sequence)
        last = self.survey.last_exposure
        snapshot["tile_last_finished"] = last and {
            "tile_id": last.decision.tile_id,
            "score": round(round(last.base_science, 6) + round(last.program_bonus, 6), 6),
        }
        if snapshot["night_start"] and (status := self._repair_status() or self._misreport_answer()):
            snapshot["fault_status"] = {**status, "published_at_utc": format_utc(self.survey.now_utc)}
        return snapshot

    def _shown_event_ids(self, events: Sequence[Event]) -> list[str]:
        return [event.event_id for event in events if event.condition != FAULT]

    def _repair_status(self) -> Json | None:
        latency_seconds = self.survey.finals.response_latency_seconds
        for fault, reported_utc, complete_utc in reversed(self.survey.repairs.values()):
            if reported_utc + latency_seconds <= self.survey.now_utc < complete_utc:
                return {
                    "status": "fault",
                    "event_id": fault.event_id,
                    "spatial_scope_type": fault.scope_type,
                    "spatial_scope_payload": copy.deepcopy(fault.scope),
                    "instrument_efficiency_multiplier": round(fault.multipliers.instrument_efficiency, 6),
                    "reported_at_utc": format_utc(reported_utc),
                    "repair_complete_utc": format_utc(complete_utc),
                }
        return None

    def _misreport_answer(self) -> Json | None:
        now_utc = self.survey.now_utc
        answered = [when for when in self._answered_utc if when < now_utc]  # so a snapshot can be built twice
        for report_id, reported_utc in self.survey.misreports[len(answered) :][:1]:
            if reported_utc + self.survey.finals.response_latency_seconds <= now_utc:
                self._answered_utc = [*answered, now_utc]
                return {"status": "normal", "reference_report_id": report_id}
        return None
