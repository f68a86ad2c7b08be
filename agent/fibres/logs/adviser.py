"""The language model's part in the fibre game: it reads each staff note, then adapts the plan. It decides no action.

What it advises are claims, which the ranker checks against the sky. Without a model that works there is no advice.
"""

from __future__ import annotations

import math
import sys
import time
import traceback
from collections import Counter
from collections.abc import Mapping

from model_api import Json
from model_client import Client, client_from
from model_log import Log
from model_settings import ModelConfigurationError, filled, wants_model

from ..card import parse_utc
from .advice import Advice
from .facts import Fact
from .note_times import Calendar
from .notes import Notebook, is_note
from .plans import Step, advice_of, ask_for_plan

MAX_CALLS = 500  # a year has up to 180 notes and 52 forecasts, and a note takes two calls
SPARE_SHARE_OF_BUDGET = 1 / 3  # real time that is left to the engine's work: 300 of the platform's 1,800 s


def adviser_from(environ: Mapping[str, str], publication: Json) -> ModelAdviser | None:
    """The adviser, if the variables ask for a model. `publication` is the payload of `initialize`."""
    variables = filled(environ)
    if not wants_model(variables, platform_counts=True):
        return None
    log = Log(variables.get("MODEL_LOG"))
    try:
        client = client_from(variables, log, MAX_CALLS)
    except ModelConfigurationError as error:
        sys.stderr.write(f"The agent plays without its adviser: {error}\n")
        log.write("error", error=str(error))
        return None
    return ModelAdviser(client, log, publication)


def calendar_of(publication: Json) -> Calendar:
    nights = [
        (int(parse_utc(night["observing_start_utc"])), int(parse_utc(night["observing_end_utc"])))
        for night in publication["survey"]["nights"]
    ]
    return Calendar(round(publication["site"]["utc_offset_hours"] * 3600), nights)


class Adviser:
    """The facts of a run's duty logs. `publication` is the payload of `initialize`."""

    def __init__(self, publication: Json, environ: Mapping[str, str] | None = None) -> None:
        self._facts: tuple[Fact, ...] = ()

    def advise(self, snapshot: Json) -> tuple[Fact, ...]:
        """All facts that stand, by their start. It is the same tuple while nothing changes."""
        return self._facts


class ModelAdviser:
    def __init__(self, client: Client, log: Log, publication: Json) -> None:
        self._client, self._log = client, log
        self._calendar = calendar_of(publication)
        self._notebook = Notebook(client, log, self._calendar)
        self._spare_seconds = SPARE_SHARE_OF_BUDGET * publication["limits"]["global_wallclock_seconds"]
        self._reports: Counter[bool] = Counter()  # by whether they were correct
        self._steps: list[Step] = []
        self._advice = Advice()

    def advise(self, snapshot: Json) -> Advice:
        """Call it once for each request. It asks the model only after a note or a forecast."""
        try:
            self._follow(snapshot)
        except Exception:  # the survey is worth far more than any advice
            sys.stderr.write(f"The adviser failed, and its advice stays as it was:\n{traceback.format_exc()}")
        return self._advice

    def _follow(self, snapshot: Json) -> None:
        messages = snapshot["new_messages"]
        self._reports.update(message["correct"] for message in messages if message["record_type"] == "report_result")
        notes = [message for message in messages if is_note(message)]
        has_forecast = any(message["record_type"] == "forecast" for message in messages)
        if not notes and not has_forecast:
            return
        deadline = time.monotonic() + self._seconds_to_wait(snapshot["wallclock"])
        known = set(self._notebook.facts)
        for note in notes:
            self._notebook.read(note, deadline)
        if has_forecast or not known.issuperset(self._notebook.facts):
            self._plan(snapshot, deadline)
        self._steps = [step for step in self._steps if step.fact in self._notebook.facts]
        self._advice = advice_of(self._steps)

    def _seconds_to_wait(self, wallclock: Json) -> float:
        """The real time that the ranker would not need even if it used all of its CPU budget."""
        if wallclock.get("clock_mode") != "cpu":  # waiting is charged to that budget
            return -math.inf
        return float(
            wallclock["wall_remaining_seconds"] - wallclock["remaining_real_cpu_seconds"] - self._spare_seconds
        )

    def _plan(self, snapshot: Json, deadline: float) -> None:
        now_utc = parse_utc(snapshot["now_utc"])
        progress = {
            "nights_left": sum(end_utc > now_utc for _, end_utc in self._calendar.nights),
            "exposures": snapshot["observe_action_index"],
            "score": round(snapshot["running_total"]),
            "correct_reports": self._reports[True],
            "false_reports": self._reports[False],
        }
        facts = self._notebook.facts
        steps = ask_for_plan(self._client, facts, snapshot, progress, deadline) if facts else None
        if steps is not None:
            self._steps = steps
            records = [{"tool": step.tool, "fact": step.fact.id, "reason": step.reason} for step in steps]
            self._log.write("plan", now_utc=snapshot["now_utc"], steps=records)
