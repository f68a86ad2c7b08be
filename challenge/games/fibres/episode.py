"""A survey of a card as the tools see it."""

from __future__ import annotations

import copy
import json
from itertools import takewhile
from typing import NamedTuple

from ...formats.errors import AgentError, quote
from ...formats.files import Json
from ...interface.clocks import CpuClock
from ...interface.game import Decided, Episode, Standing
from ...interface.responses import decode_response, refusal
from .cards.records import Card
from .future import redrawn_card
from .rules import messages
from .rules.actions import REMARK_KEYS, action_fields
from .rules.settlement import settle
from .rules.survey import Survey

PLATFORM_BUDGET_SECONDS = 900.0
PLATFORM_CHECK_SECONDS = 1e-7  # for one hit against one request, as entrants measured it
MAX_REMARK_CHARACTERS = 1_000  # of a reason, as it is kept; a real one has 100


class Remark(NamedTuple):
    """What a response said of itself."""

    reason: str
    decision_source: str


class FibreEpisode(Episode[Card]):
    protocol_version = messages.PROTOCOL_VERSION
    max_response_bytes = messages.MAX_RESPONSE_BYTES
    clock: CpuClock

    def __init__(self, card: Card, wallclock_seconds: float | None = None, speed_factor: float = 1.0) -> None:
        limits = (card.config.get("limits", {}).get("global_wallclock_seconds"), wallclock_seconds)
        super().__init__(card, CpuClock(float(min([PLATFORM_BUDGET_SECONDS, *filter(None, limits)])), speed_factor))
        self.survey = Survey(card)
        self.actions: list[str] = []  # each committed response's action, as JSON in the order of its own keys
        self.remarks: list[Remark] = []  # likewise
        self.refused_action: str | None = None  # the last response's, if it was invalid

    @property
    def ending(self) -> str:
        return "agent_finished" if self.survey.is_finished else "survey_complete" if self.survey.is_complete else ""

    def initial_payload(self) -> Json:
        return _own_copy(messages.initial_payload(self.scenario, self.clock))

    def snapshot(self) -> Json:
        return _own_copy(messages.snapshot(self.survey, self.clock))

    def initialize_line(self) -> bytes:
        return self.line("initialize", payload=messages.initial_payload(self.scenario, self.clock))

    def request_line(self) -> bytes:
        payload = messages.snapshot(self.survey, self.clock)
        return self.line("decision_request", decision_sequence=self.sequence, payload=payload)

    def finish_payload(self, termination_reason: str, grace_seconds: float) -> Json:
        return {
            "schema_version": "v4-finish-v1",
            "termination_reason": termination_reason,
            "decisions": len(self.survey.rows),
            "observe_actions": len(self.survey.ledger.exposures),
            "last_decision_sequence": self.requests_made(termination_reason),
            "grace_seconds": grace_seconds,
        }

    def requests_made(self, termination_reason: str) -> int:
        """An agent that failed or ran out of time left one request without a committed answer."""
        return self.answers + (termination_reason in ("agent_error", "global_wallclock_expired"))

    def parse_response(self, line: bytes) -> Json:
        def refuse_constant(name: str) -> None:
            raise refusal(line, self.sequence, f"holds {name}, but every number must be finite")

        response = decode_response(line, self.sequence, refuse_constant)
        envelope = self.protocol_version, "decision_response", self.sequence
        for key, expected in zip(("protocol_version", "message_type", "decision_sequence"), envelope):
            if type(response.get(key)) is not type(expected) or response[key] != expected:
                found = f"has {key} {quote(response[key])}" if key in response else f"has no {key}"
                raise refusal(line, self.sequence, f"{found}, which must be {expected!r}")
        return response

    def _apply(self, response: Json) -> None:
        self.refused_action = None
        try:
            remark, fields = _remark_of(response), action_fields(response)
            self.refused_action = action = _as_json(fields)
            self.survey.apply(fields)
        except AgentError as error:
            raise AgentError(f"the answer to request {self.sequence} is invalid: {error}") from None
        self.refused_action = None
        self.actions.append(action)
        self.remarks.append(remark)

    def standing(self) -> Standing:
        survey, card = self.survey, self.scenario
        night, observed = card.next_slot(survey.now_utc).night_index + 1, len(survey.ledger.best_scores)
        return Standing(
            now_utc=int(survey.now_utc),
            night=night,
            outcome=survey.rows[-1].action if survey.rows else "",
            completed=observed,
            score_so_far=survey.ledger.sum_best_scores + survey.report_points,
            progress=f"night {night}/{len(card.nights)}  targets {observed}/{len(card.targets)}",
        )

    def platform_engine_seconds(self) -> float:
        """At each row, it checks every hit so far against every request that has been issued."""
        survey = self.survey
        rows = sum(1 for _ in takewhile(lambda row: row.answer == survey.answers - 1, reversed(survey.rows)))
        return PLATFORM_CHECK_SECONDS * rows * survey.ledger.hit_count * survey.mailbox.requests

    def total(self) -> float:
        return round(settle(self.survey).total, 6)

    def trace(self) -> list[str]:
        return list(self.actions)

    def decisions(self) -> list[Decided]:
        pairs = zip(self.actions, self.remarks)
        decided = [Decided({**json.loads(action), **remark._asdict()}, []) for action, remark in pairs]
        for number, row in enumerate(self.survey.rows, 1):
            decided[row.answer].row_ids.append(str(number))
        return decided

    def fork(self, seed: int | None = None) -> FibreEpisode:
        twin = copy.copy(self)
        twin.scenario = self.scenario if seed is None else redrawn_card(self.survey, seed)
        twin.survey, twin.clock = self.survey.fork(twin.scenario), copy.copy(self.clock)
        twin.actions, twin.remarks = self.actions.copy(), self.remarks.copy()
        return twin


def _own_copy(payload: Json) -> Json:
    copied: Json = json.loads(json.dumps(payload, check_circular=False))
    return copied


def _remark_of(response: Json) -> Remark:
    for key in REMARK_KEYS:
        if not isinstance(response.get(key, ""), str):
            raise AgentError(f"{key} is {quote(response[key])}: it must be a string, or be left out")
    return Remark(*(response.get(key, "")[:MAX_REMARK_CHARACTERS] for key in REMARK_KEYS))


def _as_json(fields: Json) -> str:
    try:
        return json.dumps(fields)
    except (TypeError, ValueError) as error:  # only a response made in our own process can fail
        raise AgentError(f"it cannot be written as JSON: {error}") from None
