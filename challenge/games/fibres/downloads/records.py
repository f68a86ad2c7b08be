"""A downloaded run, in the records of the rules."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ....formats.files import Json
from ....world.nights import Calendar
from ..cards.records import Card, Request
from ..rules.ledger import Ledger
from ..rules.survey import Row, Survey

MISSED = "missed"  # the cause of every miss: the files do not say whether it was off the glass or too low


@dataclass(frozen=True, eq=False)
class Download:
    """One card's results. Nothing changes it.

    A hit's `band` is "", and its `blocked_seconds` are the whole exposure if it had no light at all, and else 0.
    """

    folder: Path  # perhaps inside a zip, and then only good for reading
    report: Json  # score_report.json
    workflow: Json  # workflow_result.json, or {}
    actions: list[Json]  # by `Row.answer`
    messages: list[Json]
    rows: list[Row]
    ledger: Ledger
    requests: list[Request]  # those that were delivered, with the logs among them
    data_lost_utc: int | None
    target_ids: list[str]  # by a target's index: the card's, or else those that the run names
    calendar: Calendar  # the card's, or else as far as the bulletins show it, with no dusk or dawn beyond the slots
    card: Card | None  # from its public files, with the requests: it has no weather, events or notices

    @property
    def scenario_id(self) -> str:
        return str(self.report["scenario"])

    @property
    def total(self) -> float:
        return float(self.report["total"])

    @property
    def terms(self) -> dict[str, float]:
        return {term: points + 0.0 for term, points in self.report["components"].items()}

    @property
    def termination_reason(self) -> str:
        return str(self.report["termination"]["reason"])

    @property
    def error(self) -> str:
        return str(self.report["termination"].get("detail") or "")

    def night_index(self, when: float) -> int:
        """Of the night that holds `when`, or else the coming one; after the last, the last."""
        return min(bisect_right(self._dawns_utc, when), len(self._dawns_utc) - 1)

    @cached_property
    def _dawns_utc(self) -> list[int]:
        return [night.end_utc for night in self.calendar.nights]

    @cached_property
    def bulletins(self) -> dict[str, list[Json]]:
        """By the night's id."""
        by_night: dict[str, list[Json]] = {}
        for record in self.messages:
            if record["record_type"] == "bulletin":
                by_night.setdefault(record["night_id"], []).append(record)
        return by_night

    @cached_property
    def survey(self) -> Survey | None:
        """For what reads a finished survey, if the card is known. It cannot go on."""
        return _RecordedSurvey(self.card, self) if self.card else None


class _RecordedSurvey(Survey):
    def __init__(self, card: Card, download: Download) -> None:
        super().__init__(card)
        self.rows, self.ledger, self.mailbox.log = download.rows, download.ledger, download.messages
        self.now_utc = self.rows[-1].end_utc if self.rows else card.start_utc
        self.report_points = download.terms["report_settlement"]
        self.data_lost_utc = download.data_lost_utc
