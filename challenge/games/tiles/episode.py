"""A survey of tiles as the tools see it."""

from __future__ import annotations

import copy
from functools import cached_property
from typing import Callable

from ...formats.errors import AgentError
from ...formats.files import MIB, Json
from ...interface.clocks import Clock
from ...interface.game import Decided, Episode, Standing
from .future import redrawn_scenario
from .rules import publisher_for
from .rules.decisions import Decision, platform_objection, row_id
from .rules.mismatch import wrong_scenario_warning
from .rules.responses import decisions_of, parse_response, responses_of
from .rules.settlement import settle
from .rules.survey import Survey
from .rules.wire import Wire
from .scenario import limits
from .scenario.records import Scenario


class TileEpisode(Episode[Scenario]):
    max_response_bytes = MIB  # a real response is 300 bytes

    def __init__(self, survey: Survey, wallclock_seconds: float | None = None) -> None:
        super().__init__(survey.scenario, Clock(wallclock_seconds or survey.scenario.wallclock_seconds))
        self.survey = survey
        self.publisher = publisher_for(survey)
        self.protocol_version = self.publisher.protocol_version
        self.commit_log: list[Json] = []

    @cached_property
    def _wire(self) -> Wire:
        return Wire(self.publisher)

    @property
    def ending(self) -> str:
        return "survey_complete" if self.survey.finished else ""

    def initial_payload(self) -> Json:
        """Without the targets, which only `initialize_line` reads from their file."""
        return self.publisher.initial_publication()

    def snapshot(self) -> Json:
        return self.publisher.snapshot(self.sequence)

    def initialize_line(self) -> bytes:
        return self._wire.initialize_line()

    def request_line(self) -> bytes:
        return self._wire.request_line(self.sequence)

    def work_ahead(self, is_answered: Callable[[], bool]) -> None:
        self._wire.work_ahead(is_answered)

    def parse_response(self, line: bytes) -> Json:
        return parse_response(line, self.sequence, self.publisher.accepted_protocol_versions)

    def _apply(self, response: Json) -> None:
        decisions, dropped_reports = decisions_of(response, self.survey)
        if len(self.survey.actions) + len(decisions) > limits.MAX_DECISIONS:
            raise AgentError(f"the answer to request {self.sequence} takes the run past {limits.MAX_DECISIONS:,} rows")
        action, *reports = map(self.survey.apply, decisions)
        entry = {
            "sequence": self.sequence,
            "committed": True,
            "completed_wallclock_seconds": round(self.clock.charged_seconds, 6),
            "decision_id": row_id(self.sequence),
            "outcome": action.outcome,
        }
        if reports:
            entry["reports"] = [report.report_result for report in reports]
        if dropped_reports:
            entry["dropped_reports"] = dropped_reports
        self.commit_log.append(entry)

    def standing(self) -> Standing:
        survey, nights = self.survey, len(self.scenario.nights)
        night = nights if survey.finished else survey.slot.night_index + 1
        return Standing(
            now_utc=survey.now_utc,
            night=night,
            outcome=self.commit_log[-1]["outcome"] if self.commit_log else "",
            completed=len(survey.banked),
            score_so_far=survey.base_science + survey.program_bonus - sum(survey.penalties.values()),
            progress=f"night {night}/{nights}  tiles {len(survey.banked)}/{len(self.scenario.tiles)}",
        )

    def total(self) -> float:
        return float(settle(self.survey)["score"]["total"])

    def trace(self) -> list[str]:
        return [_describe(action.decision) for action in self.survey.actions]

    def decisions(self) -> list[Decided]:
        return responses_of(action.decision for action in self.survey.actions)

    def fork(self, seed: int | None = None) -> TileEpisode:
        twin = copy.copy(self)
        twin.scenario = self.scenario if seed is None else redrawn_scenario(self.survey, seed)
        twin.survey = self.survey.fork(twin.scenario)
        twin.publisher = self.publisher.fork(twin.survey)
        twin.clock, twin.commit_log = copy.copy(self.clock), self.commit_log.copy()
        vars(twin).pop("_wire", None)
        return twin

    def objection(self) -> str | None:
        for decision in (action.decision for action in self.survey.actions):
            is_unknown = decision.action == "observe" and decision.tile_id not in self.scenario.tiles
            if objection := platform_objection(decision) or (is_unknown and "no such tile"):
                return f"{decision.decision_id}: {objection}\n{_describe(decision)}"
        for entry in self.commit_log:
            if entry.get("dropped_reports"):
                cause = "a report that is dropped: it is malformed, or this scenario is not under the finals rules"
                return f"the answer to request {entry['sequence']} has {cause}"
        return None

    def suspicion(self) -> str | None:
        return wrong_scenario_warning(self.survey)


def _describe(decision: Decision) -> str:
    fields = (decision.slot_id, decision.action, decision.tile_id, decision.program, decision.request_id)
    return " ".join(filter(None, fields))
