"""The language model as a second reader, of the lines that the rules could not read. Its facts are never sure."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from model_api import CallError, Json
from model_client import Client
from model_log import Log

from ..card import format_utc
from .answers import MAX_ITEMS, Answer, Unusable
from .entries import Entry
from .nights import HOUR
from .notebook import Notebook
from .questions import MAX_QUOTE_CHARACTERS, dispute_question, reading_question
from .statements import Line, Said
from .times import Times

# After so many questions fail in a row the server is taken to be down. That is 21 calls with the usual retries, which a
# server that fails half of them gives once in two million. Until then a failed log is asked about at each decision.
OUTAGE_TRIES = 3
LEAD_SECONDS = 2 * HOUR  # in an outage, a log is asked about with one call so long before each time that it names
GAP_SECONDS = 6 * HOUR  # but no more often than this, since one night's lamp tests alone name a dozen times


@dataclass
class Task:
    lines: Sequence[Line]
    to_read: Sequence[Line]
    due_utc: list[float]  # when to ask, in order
    quick_tries: int = OUTAGE_TRIES  # that are left, at the next decisions


class SecondReader:
    def __init__(self, client: Client, log: Log, notebook: Notebook) -> None:
        self._client, self._log, self._notebook = client, log, notebook
        self._tasks: list[Task] = []
        self._failures_in_a_row = 0
        self._ids: dict[Entry, str] = {}  # of the facts in the model's log

    def add(self, lines: Sequence[Line], to_read: Sequence[Line]) -> None:
        """`lines` are a whole log. A fault that has begun names no time ahead, so one late try is always made."""
        named = (Times(line.text, self._notebook.calendar, line.issued_utc) for line in to_read)
        starts_utc = {times.start_utc(each) - LEAD_SECONDS for times in named for each in times.all}
        due_utc = [-inf, to_read[0].issued_utc + GAP_SECONDS]
        for when_utc in sorted(starts_utc):
            if when_utc >= due_utc[-1] + GAP_SECONDS:
                due_utc.append(when_utc)
        self._tasks.append(Task(lines, to_read, due_utc))

    @property
    def has_calls_left(self) -> bool:
        return self._client.can_ask(inf)

    def is_due(self, now_utc: float) -> bool:
        return any(task.due_utc[0] <= now_utc for task in self._tasks)

    def read(self, now_utc: float, seconds: float) -> None:
        """Ask about each log that is due, the oldest first, within so much real time."""
        deadline = time.monotonic() + seconds
        try:
            for task in [each for each in self._tasks if each.due_utc[0] <= now_utc]:
                later_utc, task.due_utc = [when_utc for when_utc in task.due_utc if when_utc > now_utc], []
                if not self._read(task, deadline):
                    task.quick_tries -= 1
                    is_soon = task.quick_tries > 0 and self._failures_in_a_row < OUTAGE_TRIES
                    task.due_utc = [now_utc] * is_soon + later_utc
        finally:  # an answer that raised an error is not asked for again
            self._tasks = [task for task in self._tasks if task.due_utc]

    def _read(self, task: Task, deadline: float) -> bool:
        notebook, ledger, first = self._notebook, self._notebook.ledger, task.to_read[0]
        question = reading_question(task.lines, task.to_read, notebook.legends, ledger.entries)
        answer = self._client.ask(question, _with_facts, deadline, patient=self._failures_in_a_row < OUTAGE_TRIES)
        self._failures_in_a_row = 0 if answer else self._failures_in_a_row + 1
        before = set(ledger.entries)
        dropped: list[Json] = []
        if answer:
            said, dropped = self._said(answer["facts"], task)
            legends = answer.get("legend_lines")
            numbers = set(map(str, legends)) if isinstance(legends, list) else set()
            notebook.legends += [
                line for line in task.to_read if str(line.number) in numbers and line not in notebook.legends
            ]
            ledger.take(said, by_model=True)
            self._settle_disputes(deadline)
        gone = before.difference(ledger.entries)
        self._log.write(
            "note",
            request_id=first.request_id,
            issued_at_utc=format_utc(first.issued_utc),
            text="\n".join(line.raw for line in task.to_read),
            read=bool(answer),
            withdrawn=[self._ids[entry] for entry in self._ids if entry in gone],
            facts=[self._record(entry) for entry in ledger.entries if entry not in before],
            dropped=dropped,
        )
        return bool(answer)

    def _said(self, items: list[object], task: Task) -> tuple[list[Said], list[Json]]:
        """Only what is unusable is dropped."""
        said: list[Said] = []
        dropped: list[Json] = []
        for item in items[:MAX_ITEMS]:
            try:
                answer = Answer(item, task.lines, task.to_read, self._notebook.calendar)
                said += [(statement, (answer.line,)) for statement in answer.statements()]
            except Unusable as why:
                shown = {name: value for name, value in item.items() if value} if isinstance(item, dict) else item
                dropped.append({"quote": json.dumps(shown, ensure_ascii=False)[:MAX_QUOTE_CHARACTERS], "why": str(why)})
        if len(items) > MAX_ITEMS:
            dropped.append({"quote": f"{len(items) - MAX_ITEMS} more facts", "why": f"a log may give {MAX_ITEMS}"})
        return said, dropped

    def _settle_disputes(self, deadline: float) -> None:
        """The second stage. Where the model's reading takes back a sure fact, it weighs the two lines."""
        disputes, self._notebook.ledger.disputes = self._notebook.ledger.disputes, []
        for entry, line in disputes:
            question = dispute_question(entry.lines[0], line, self._notebook.legends)
            if self._client.ask(question, lambda answer: answer.get("believe"), deadline) == "later":
                entry.by_model = True  # it is now in doubt, on the model's word
                entry.add_lines((line,))

    def _record(self, entry: Entry) -> Json:
        self._ids[entry] = f"F{len(self._ids) + 1}"
        fact = entry.fact()
        return {
            "id": self._ids[entry],
            "kind": fact.kind,
            "certainty": "unsure",
            "start_utc": format_utc(fact.start_utc or fact.issued_utc),
            "end_utc": format_utc(fact.end_utc if fact.end_utc < inf else fact.start_utc or fact.issued_utc),
            "quote": fact.quote,
        }


def _with_facts(answer: Json) -> Json:
    if answer.get("facts", "") is None:
        return {**answer, "facts": []}
    if not isinstance(answer.get("facts"), list):
        raise CallError("does not fit the schema", "facts must be a JSON array")
    return answer
