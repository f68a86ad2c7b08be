"""The message log, and what of the card has been delivered to it."""

from __future__ import annotations

import copy
from collections.abc import Sequence

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ..cards.records import Card, DataLoss, Notification, Request
from .ledger import Ledger


class Mailbox:
    """A record never changes once it is in the log."""

    def __init__(self) -> None:
        self.log: list[Json] = []
        self.bulletins = self.forecasts = self.requests = 0  # how many of the card's have been delivered
        self._active: list[Request] = []  # delivered, and not yet due
        self._announced: dict[Request, tuple[list[int], float]] = {}  # each result's completed targets and reward

    def copy(self) -> Mailbox:
        twin = copy.copy(self)
        twin.log, twin._active, twin._announced = self.log.copy(), self._active.copy(), self._announced.copy()
        return twin

    def post_issued(self, card: Card, now_utc: float) -> None:
        self.bulletins = self._post_due(card.bulletins, self.bulletins, now_utc)
        self.forecasts = self._post_due(card.forecasts, self.forecasts, now_utc)
        while self.requests < len(card.requests) and (request := card.requests[self.requests]).issued_utc <= now_utc:
            self.log.append(request.record(card.targets))
            self._active.append(request)
            self.requests += 1

    def _post_due(self, notifications: Sequence[Notification], delivered: int, now_utc: float) -> int:
        while delivered < len(notifications) and notifications[delivered].issued_utc <= now_utc:
            self.log.append(notifications[delivered].record)
            delivered += 1
        return delivered

    def post(self, record_type: str, now_utc: float, members: Json) -> None:
        self.log.append({"record_type": record_type, "issued_at_utc": format_utc(now_utc), **members})

    def post_resync(self, card: Card, ledger: Ledger, loss: DataLoss, now_utc: float) -> None:
        best_scores = sorted((card.targets[target].target_id, score) for target, score in ledger.best_scores.items())
        members = {
            "trigger_event_id": loss.event_id,
            "invalidated_window": {
                "action_count_at_trigger": len(ledger.exposures),
                "action_index_start": ledger.lost.start,
                "action_index_end_exclusive": ledger.lost.stop,
                "window_start_fraction": loss.window_start_fraction,
                "window_end_fraction": loss.window_end_fraction,
                "window_max_fraction": loss.window_max_fraction,
            },
            "observed_target_ids": [target_id for target_id, _ in best_scores],
            "best_scores": [
                {"target_id": target_id, "best_score": round(score, 6)} for target_id, score in best_scores
            ],
            "observation_requests": self.active_requests(card, ledger, now_utc),
        }
        self.post("state_resync", now_utc, members)

    def post_results(self, card: Card, ledger: Ledger, now_utc: float, after_data_loss: bool) -> None:
        """Only a data loss can change a result that has been announced."""
        for request in card.requests[: self.requests] if after_data_loss else self._active:
            if request.deadline_utc <= now_utc:
                self._post_result(card, ledger, request, now_utc)
        self._active = [request for request in self._active if now_utc < request.deadline_utc]

    def _post_result(self, card: Card, ledger: Ledger, request: Request, now_utc: float) -> None:
        completed, reward = ledger.completed_targets(request), ledger.reward(request)
        completed_before, reward_before = self._announced.get(request, (None, 0.0))
        if completed == completed_before:
            return
        self._announced[request] = completed, reward
        members = {
            "schema_version": "v4-observation-request-result-v1",
            "request_id": request.request_id,
            "status": "completed" if ledger.is_completed(request) else "expired",
            **request_progress(card, ledger, request),
            "minimum_completed": request.minimum_completed,
            "score_delta": reward - reward_before,
            "revised": completed_before is not None,
        }
        self.post("observation_request_result", now_utc, members)

    def active_requests(self, card: Card, ledger: Ledger, now_utc: float) -> list[Json]:
        records = []
        for request in self._active:
            if now_utc < request.deadline_utc:
                progress = request_progress(card, ledger, request)
                remaining = max(0, request.minimum_completed - progress["completed_count"])
                records.append({**request.record(card.targets), **progress, "remaining_count": remaining})
        return records


def request_progress(card: Card, ledger: Ledger, request: Request) -> Json:
    completed = [card.targets[target].target_id for target in ledger.completed_targets(request)]
    return {"completed_target_ids": completed, "completed_count": len(completed)}
