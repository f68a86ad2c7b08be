"""One decision: preview the candidates, ask the model or the strategy, check its answer, and fall back if need be.

It hosts `choose_action` as the competition's website does, but a fallback is never silent.
"""

from __future__ import annotations

import sys
import traceback
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple, Protocol

from scoring_preview import FINALS_SNAPSHOT, CandidatePreview, Json, preview_actions

ChooseAction = Callable[[list[Json], Json, Json], Any]

MAX_REASON_CHARACTERS = 240  # the website's cut
CANDIDATE_KEYS = CandidatePreview._fields[: CandidatePreview._fields.index("estimated_gain_per_second") + 1]


class Choice(NamedTuple):
    row: CandidatePreview | None  # None waits
    reason: str
    source: str  # who decided: strategy, fallback, detector, model, or wrapper when there was nothing to choose


class Adviser(Protocol):
    """What model_factory.py provides."""

    def choose(self, candidates: list[Json], snapshot: Json) -> Json | None: ...

    def record(self) -> Json: ...


class PassiveDetector:
    """The finals' steps round a decision, in the order of their calls. Under the practice rules they do nothing."""

    def __init__(self, publication: Json) -> None:
        self.best_scores: dict[str, float] = {}  # by tile; the preview values a repeat against these

    def reports(self, snapshot: Json) -> list[Json]:
        return []

    def prepare(self, snapshot: Json) -> Json:
        """The snapshot as the preview and the strategy get it."""
        return snapshot

    def review(self, snapshot: Json, rows: Sequence[CandidatePreview], choice: Choice) -> Choice:
        """The last word on the choice."""
        return choice


def candidates_of(rows: Sequence[CandidatePreview]) -> list[Json]:
    """The rows as `choose_action` gets them."""
    return [dict(zip(CANDIDATE_KEYS, row), rank=rank) for rank, row in enumerate(rows, 1)]


def listed_row(answer: object, rows: Sequence[CandidatePreview]) -> CandidatePreview | None:
    """The row that an index, a tile id or a candidate dict names."""
    if isinstance(answer, int) and not isinstance(answer, bool):
        return rows[answer] if 0 <= answer < len(rows) else None
    if isinstance(answer, str):
        return next((row for row in rows if row.tile_id == answer), None)
    if isinstance(answer, dict):
        triple = (answer.get("tile_id"), answer.get("program"), answer.get("request_id") or "")
        return next((row for row in rows if row[:3] == triple), None)
    return None


class DecisionGraph:
    """One run's decisions. `publication` is the payload of `initialize`."""

    def __init__(
        self,
        publication: Json,
        load_strategy: Callable[[], ChooseAction],
        finals_detector: type[PassiveDetector] = PassiveDetector,
        model: Adviser | None = None,
    ) -> None:
        self._publication = publication
        self._contract = publication["scoring_contract"]
        self._finals_detector = finals_detector
        self._model = model
        self._detector: PassiveDetector | None = None
        self._memory: Json = {}
        self._has_fallen_back = False
        self._choose_action: ChooseAction | None = None
        try:
            self._choose_action = load_strategy()
        except Exception:
            self._explain_fallback(f"could not be loaded:\n{traceback.format_exc()}")

    def decide(self, snapshot: Json) -> Json:
        """The fields of the response to one snapshot."""
        if self._detector is None:
            is_finals = snapshot.get("schema_version") == FINALS_SNAPSHOT
            self._detector = (self._finals_detector if is_finals else PassiveDetector)(self._publication)
        reports = self._detector.reports(snapshot)
        snapshot = self._detector.prepare(snapshot)
        rows = preview_actions(snapshot, self._contract, self._detector.best_scores)
        choice = self._choose(snapshot, rows) if rows else Choice(None, "no candidate", "wrapper")
        row, reason, source = self._detector.review(snapshot, rows, choice)

        response: Json = {"action": "wait", "reason": reason, "decision_source": source}
        if row:
            response.update(action="observe", tile_id=row.tile_id, program=row.program, request_id=row.request_id)
        if reports:
            response["reports"] = reports
        if self._model is not None:
            response["model"] = self._model.record()
        return response

    def _choose(self, snapshot: Json, rows: Sequence[CandidatePreview]) -> Choice:
        if self._model is not None and (answer := self._model.choose(candidates_of(rows), snapshot)):
            return Choice(listed_row(answer, rows), answer["reason"][:MAX_REASON_CHARACTERS], "model")
        return self._ask_strategy(snapshot, rows)

    def _ask_strategy(self, snapshot: Json, rows: Sequence[CandidatePreview]) -> Choice:
        fallback = Choice(rows[0], "fallback to rank 1; see agent.log", "fallback")
        if self._choose_action is None:
            return fallback
        hosted = {**snapshot, "scoring_contract": self._contract, "score_config": self._contract["score_config"]}
        try:
            answer = self._choose_action(candidates_of(rows), hosted, self._memory)
            if answer is None:
                return Choice(None, "the strategy chose to wait", "strategy")
            if row := listed_row(answer, rows):
                reason = answer.get("reason") if isinstance(answer, dict) else None
                return Choice(row, str(reason or "the strategy's choice")[:MAX_REASON_CHARACTERS], "strategy")
            self._explain_fallback(f"returned {answer!r:.200}, which is not a listed candidate.\n")
        except Exception:
            self._explain_fallback(f"raised an exception:\n{traceback.format_exc()}")
        return fallback

    def _explain_fallback(self, what_happened: str) -> None:
        if not self._has_fallen_back:
            sys.stderr.write(
                f"The strategy {what_happened}Rank 1 is taken instead. Later fallbacks are only counted.\n"
            )
        self._has_fallen_back = True
