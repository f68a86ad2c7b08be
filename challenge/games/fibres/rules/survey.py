"""A survey in progress: its time, its rows, and what each action does."""

from __future__ import annotations

import copy
from math import floor
from typing import NamedTuple

from ....formats.errors import AgentError
from ....formats.files import Json
from ..cards.records import Card
from .actions import Observe, Report, Wait, parse_action
from .exposure import Exposure, expose
from .ledger import Ledger
from .mailbox import Mailbox


class Verdict(NamedTuple):
    """What a report came to."""

    correct: bool
    score_delta: float

    def members(self) -> Json:
        return {"correct": self.correct, "repaired": self.correct, "score_delta": self.score_delta}


class Row(NamedTuple):
    """A row of decisions.csv. A long wait makes several."""

    answer: int  # the index of the response that made it
    action: str
    start_utc: float
    end_utc: float
    running_total: float  # the sum of the best scores after it, and before any data loss that follows it
    gain: float  # what it added to that sum
    exposure: Exposure | None = None
    verdict: Verdict | None = None


class Survey:
    """Only `apply` changes it. It holds lists of records that never change, so a fork is a few shallow copies."""

    def __init__(self, card: Card) -> None:
        self.card = card
        self.now_utc: float = card.start_utc
        self.answers = 0
        self.is_finished = False  # by the agent
        self.rows: list[Row] = []
        self.ledger = Ledger(card.requests)
        self.mailbox = Mailbox()
        self.repairs: dict[str, float] = {}  # when each reported fault was mended, by its id
        self.report_points = 0.0
        self.data_lost_utc: float | None = None
        self.first_new_message = 0  # the log's length when the agent last answered
        self._false_reports = 0  # since the last correct one
        self._consecutive_reports = 0
        self._deliver(None)

    @property
    def is_complete(self) -> bool:
        return self.now_utc >= self.card.end_utc

    def fork(self, card: Card | None = None) -> Survey:
        """An independent copy. It may go on under another card, which must be the same up to now."""
        twin = copy.copy(self)
        twin.rows, twin.repairs = self.rows.copy(), self.repairs.copy()
        twin.ledger, twin.mailbox, twin.card = self.ledger.copy(), self.mailbox.copy(), card or self.card
        if twin.card.requests != self.card.requests:
            twin.ledger.set_requests(twin.card.requests)
        return twin

    def apply(self, fields: Json) -> None:
        """Carry out a response's action. Raises AgentError, and then nothing has happened."""
        action = parse_action(fields, self.card, self.now_utc)
        most_reports = self.card.scoring["reporting"]["max_consecutive_reports"]
        if isinstance(action, Report) and self._consecutive_reports >= most_reports:
            raise AgentError(f"action is 'report': after {most_reports} reports in a row it must be observe or wait")
        self.first_new_message = len(self.mailbox.log)
        if isinstance(action, Observe):
            exposure = expose(self.card, action, len(self.ledger.exposures), self.now_utc, self.repairs)
            self._add_row("observe", exposure.end_utc, exposure=exposure)
        elif isinstance(action, Wait):
            until_utc = min(action.until_utc, self.card.end_utc)
            while self.now_utc < until_utc:
                self._add_row("wait", min(until_utc, self.now_utc + self.card.instrument.max_duration_seconds))
        elif isinstance(action, Report):
            self._add_row("report", self.now_utc, verdict=self._judge_report())
        else:
            self.is_finished = True
        self.answers += 1

    def _judge_report(self) -> Verdict:
        reporting, now_utc = self.card.scoring["reporting"], self.now_utc
        present = (fault.event_id for fault in self.card.faults if fault.start_utc <= now_utc < fault.end_utc)
        fault_id = next((each for each in present if each not in self.repairs), None)
        if fault_id is None:
            self._false_reports += 1
            is_free = self._false_reports <= reporting["false_report_free_allowance"]
            verdict = Verdict(False, 0.0 if is_free else float(reporting["false_penalty"]))
        else:
            self.repairs[fault_id], self._false_reports = now_utc, 0
            verdict = Verdict(True, float(reporting["correct_reward"]))
        self.report_points += verdict.score_delta
        return verdict

    def _add_row(
        self, action: str, end_utc: float, exposure: Exposure | None = None, verdict: Verdict | None = None
    ) -> None:
        before = self.ledger.sum_best_scores
        if exposure:
            self.ledger.add(exposure)
        total = self.ledger.sum_best_scores
        self.rows.append(
            Row(self.answers, action, self.now_utc, end_utc, total, float(total - before), exposure, verdict)
        )
        self._consecutive_reports = self._consecutive_reports + 1 if verdict else 0
        self.now_utc = end_utc
        if not self.is_complete:
            self._deliver(verdict)

    def _deliver(self, verdict: Verdict | None) -> None:
        card, ledger, mailbox, now_utc = self.card, self.ledger, self.mailbox, self.now_utc
        mailbox.post_issued(card, now_utc)
        if verdict:
            mailbox.post("report_result", now_utc, verdict.members())
        loss = card.data_loss if self.data_lost_utc is None else None
        is_struck = False
        if loss and now_utc >= loss.trigger_utc:
            is_struck, self.data_lost_utc, observes = True, now_utc, len(ledger.exposures)
            ledger.lose(range(floor(loss.window_start_fraction * observes), floor(loss.window_end_fraction * observes)))
            mailbox.post_resync(card, ledger, loss, now_utc)
        mailbox.post_results(card, ledger, now_utc, is_struck)
