"""The ranker's source of facts. Rules read each duty log as it comes, and a model, if there is one, reads the rest."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Mapping
from math import inf

from model_client import client_from
from model_log import Log
from model_settings import ModelConfigurationError, filled, wants_model

from ..card import Json, parse_utc
from .facts import Fact
from .nights import Calendar
from .notebook import Notebook
from .second_reader import SecondReader

# These suit a model that reasons first. The organisers' own example allows 240 s, and backs off from 5 to 60 s.
MODEL_DEFAULTS = {"LLM_TIMEOUT_SECONDS": "240", "LLM_MAX_RETRIES": "6"}
BUSY_PAUSE_SECONDS = 5.0
MAX_CALLS = 1000  # a year has about a hundred logs
NIGHT_SECONDS = 12.0  # of real time, kept for each night that is left: about twice what a month card's night takes
MARGIN_SECONDS = 30.0  # kept besides, for the engine's last turns


class Adviser:
    """The facts of a run's duty logs. `publication` is the payload of `initialize`; `environ` may name a model."""

    def __init__(self, publication: Json, environ: Mapping[str, str] | None = None) -> None:
        self._nights = [
            (parse_utc(night["observing_start_utc"]), parse_utc(night["observing_end_utc"]))
            for night in publication["survey"]["nights"]
        ]
        self._notebook = Notebook(Calendar(publication["site"].get("utc_offset_hours") or 0, self._nights))
        self._facts: tuple[Fact, ...] = ()
        self._model: SecondReader | None = None
        self._has_stopped = False
        variables = filled(environ or {})
        self._log = Log(variables.get("MODEL_LOG"))
        if wants_model(variables, platform_counts=True):
            try:
                client = client_from({**MODEL_DEFAULTS, **variables}, self._log, MAX_CALLS, BUSY_PAUSE_SECONDS)
                self._model = SecondReader(client, self._log, self._notebook)
            except ModelConfigurationError as error:
                sys.stderr.write(f"The agent plays without its model: {error}\n")
                self._log.write("error", error=str(error))

    def advise(self, snapshot: Json) -> tuple[Fact, ...]:
        """All facts that stand, by their start. It is the same tuple while nothing changes."""
        has_read = False
        for message in snapshot.get("new_messages") or ():
            if isinstance(message, dict) and message.get("record_type") == "observation_request":
                has_read = True
                try:
                    self._read(message, snapshot)
                except Exception:  # the survey is worth far more than any log
                    sys.stderr.write(f"A duty log could not be read:\n{traceback.format_exc()}")
        try:
            has_read |= self._ask_model(snapshot)
        except Exception:
            sys.stderr.write(f"The model's answer could not be used:\n{traceback.format_exc()}")
        if has_read and (facts := self._notebook.facts()) != self._facts:
            self._facts = facts
        return self._facts

    def _read(self, request: Json, snapshot: Json) -> None:
        issued_utc = parse_utc(request.get("issued_at_utc") or snapshot["now_utc"])
        lines, to_read = self._notebook.read(
            str(request.get("request_id")), issued_utc, str(request.get("reason") or "")
        )
        if self._model and to_read:
            self._model.add(lines, to_read)

    def _ask_model(self, snapshot: Json) -> bool:
        if not self._model or not self._model.is_due(now_utc := parse_utc(snapshot["now_utc"])):
            return False
        wallclock = snapshot.get("wallclock") or {}
        is_charged = wallclock.get("clock_mode", "cpu") != "cpu"
        seconds = 0.0 if is_charged else self._spare_seconds(wallclock, now_utc)
        if (seconds <= 0 or not self._model.has_calls_left) and not self._has_stopped:
            self._has_stopped = True
            why = "this clock charges for waiting" if is_charged else "the survey needs the real time that is left"
            why = why if seconds <= 0 else "LLM_MAX_CALLS is used up"
            sys.stderr.write(f"From {snapshot['now_utc']} the model is not asked, since {why}.\n")
            self._log.write("stopped", now_utc=snapshot["now_utc"], why=why)
        self._model.read(now_utc, seconds)
        return True

    def _spare_seconds(self, wallclock: Json, now_utc: float) -> float:
        """Waiting costs no CPU, but it counts against the cap on real time."""
        left, cpu = (wallclock.get(key) for key in ("wall_remaining_seconds", "remaining_real_cpu_seconds"))
        nights_left = sum(end_utc > now_utc for _, end_utc in self._nights)
        needed = min(NIGHT_SECONDS * nights_left, inf if cpu is None else cpu)
        return float(inf if left is None else left - needed - MARGIN_SECONDS)
