"""One decision: preview the candidates, ask the model or the strategy, check its answer, and fall back if need be.

It hosts `choose_action` as the competition's website does, but a fallback is never silent. A strategy may also leave
two things in `memory`, which the website ignores:

    wait_reason   why it has just returned None
    appraise      a function from one of the latest candidates to its figures by name, such as gain and priority

In the full agent its snapshots have two more keys, which a bare file never gets:

    publication        the payload of `initialize`: the site, the calendar and the catalogue
    missed_snapshots   those since its last call, oldest first, without the keys in `STANDING_KEYS`
"""

from __future__ import annotations

import sys
import traceback
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple, Protocol, TypeVar

from scoring_preview import FINALS_SNAPSHOT, CandidatePreview, Json, preview_actions

ChooseAction = Callable[[list[Json], Json, Json], Any]
Result = TypeVar("Result")

MAX_REASON_CHARACTERS = 240  # the website's cut
CANDIDATE_KEYS = CandidatePreview._fields[: CandidatePreview._fields.index("estimated_gain_per_second") + 1]
STANDING_KEYS = ("candidate_tiles", "active_requests", "progress")  # large, and outdated by the next snapshot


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

    # The detector is the one part in which the full agent differs from the website's wrapper, so it tells them apart.
    is_full_agent = False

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
        triple = (answer.get("tile_id"), answer.get("program"), answer.get("request_id", ""))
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
        self._missed: list[Json] = []
        self._explained: set[str] = set()  # the parts whose first failure has been logged
        self._detector_failed = False  # in this decision
        self._choose_action: ChooseAction | None = None
        try:
            self._choose_action = load_strategy()
        except Exception:
            self._explain_fallback(f"could not be loaded:\n{traceback.format_exc()}")

    def decide(self, snapshot: Json) -> Json:
        """The fields of the response to one snapshot. One with `"explain": true` also gets `appraisals`."""
        self._detector_failed = False
        detector = self._detector = self._detector or self._start_detector(snapshot)
        reports: list[Json] = self._contained([], detector.reports, snapshot)
        snapshot = self._contained(snapshot, detector.prepare, snapshot)
        rows = preview_actions(snapshot, self._contract, detector.best_scores)
        choice = self._advice(snapshot, rows) if rows else Choice(None, "no candidate", "wrapper")
        if choice and self._finals_detector.is_full_agent:
            self._missed.append({key: value for key, value in snapshot.items() if key not in STANDING_KEYS})
        choice = choice or self._ask_strategy(snapshot, rows)
        row, reason, source = self._contained(choice, detector.review, snapshot, rows, choice)

        response: Json = {"action": "wait", "reason": reason, "decision_source": source}
        if self._detector_failed:
            response["decision_source"] = "fallback"
        if row:
            response.update(action="observe", tile_id=row.tile_id, program=row.program, request_id=row.request_id)
        if reports:
            response["reports"] = reports
        if self._model is not None:
            response["model"] = self._model.record()
        if snapshot.get("explain"):
            appraise = self._memory.get("appraise") if choice.source == "strategy" else None
            response["appraisals"] = [{**each, **(appraise(each) if appraise else {})} for each in candidates_of(rows)]
        return response

    def _start_detector(self, snapshot: Json) -> PassiveDetector:
        passive = PassiveDetector(self._publication)
        if snapshot.get("schema_version") != FINALS_SNAPSHOT:
            return passive
        return self._contained(passive, self._finals_detector, self._publication)

    def _contained(self, otherwise: Result, step: Callable[..., Result], *arguments: object) -> Result:
        """One step of the detector. If it fails, the decision goes on without it and counts as a fallback."""
        try:
            return step(*arguments)
        except Exception:
            self._detector_failed = True
            self._explain("detector", f"raised an exception:\n{traceback.format_exc()}That step is left out.")
            return otherwise

    def _advice(self, snapshot: Json, rows: Sequence[CandidatePreview]) -> Choice | None:
        if self._model is not None and (answer := self._model.choose(candidates_of(rows), snapshot)):
            return Choice(listed_row(answer, rows), answer["reason"][:MAX_REASON_CHARACTERS], "model")
        return None

    def _ask_strategy(self, snapshot: Json, rows: Sequence[CandidatePreview]) -> Choice:
        fallback = Choice(rows[0], "fallback to rank 1; see agent.log", "fallback")
        hosted = {**snapshot, "scoring_contract": self._contract, "score_config": self._contract["score_config"]}
        if self._finals_detector.is_full_agent:
            hosted.update(publication=self._publication, missed_snapshots=self._missed)
            self._missed = []
        if self._choose_action is None:
            return fallback
        try:
            answer = self._choose_action(candidates_of(rows), hosted, self._memory)
            wait_reason = self._memory.pop("wait_reason", None)
            if answer is None:
                return _strategys_choice(None, wait_reason or "the strategy chose to wait")
            reason = answer.get("reason") if isinstance(answer, dict) else None
            if row := listed_row(answer, rows):
                return _strategys_choice(row, reason or "the strategy's choice")
            unset = isinstance(answer, dict) and answer.get("request_id", "") is None
            hint = ': its request_id is None, where the platform wants ""' if unset else ""
            self._explain_fallback(f"returned {answer!r:.200}, which is not a listed candidate{hint}.\n")
        except Exception:
            self._explain_fallback(f"raised an exception:\n{traceback.format_exc()}")
        return fallback

    def _explain_fallback(self, what_happened: str) -> None:
        self._explain("strategy", f"{what_happened}Rank 1 is taken instead.")

    def _explain(self, part: str, what_happened: str) -> None:
        if part not in self._explained:
            sys.stderr.write(f"The {part} {what_happened} Later fallbacks are only counted.\n")
        self._explained.add(part)


def _strategys_choice(row: CandidatePreview | None, reason: object) -> Choice:
    return Choice(row, str(reason)[:MAX_REASON_CHARACTERS], "strategy")
