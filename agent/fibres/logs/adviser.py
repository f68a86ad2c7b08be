"""The ranker's source of facts: it reads each duty log as it comes."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Mapping

from ..card import Json, parse_utc
from .facts import Fact
from .nights import Calendar
from .notebook import Notebook


class Adviser:
    """The facts of a run's duty logs. `publication` is the payload of `initialize`."""

    def __init__(self, publication: Json, environ: Mapping[str, str] | None = None) -> None:
        nights = [
            (parse_utc(night["observing_start_utc"]), parse_utc(night["observing_end_utc"]))
            for night in publication["survey"]["nights"]
        ]
        self._notebook = Notebook(Calendar(publication["site"].get("utc_offset_hours") or 0, nights))
        self._facts: tuple[Fact, ...] = ()

    def advise(self, snapshot: Json) -> tuple[Fact, ...]:
        """All facts that stand, by their start. It is the same tuple while nothing changes."""
        for message in snapshot.get("new_messages") or ():
            if isinstance(message, dict) and message.get("record_type") == "observation_request":
                try:
                    issued_utc = parse_utc(message.get("issued_at_utc") or snapshot["now_utc"])
                    self._notebook.read(str(message.get("request_id")), issued_utc, str(message.get("reason") or ""))
                except Exception:  # the survey is worth far more than any log
                    sys.stderr.write(f"A duty log could not be read:\n{traceback.format_exc()}")
                if (facts := self._notebook.facts()) != self._facts:
                    self._facts = facts
        return self._facts
