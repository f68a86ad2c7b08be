"""Decisions, and the decisions.csv that holds them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ....formats.errors import Warn, file_error, ignore, quote
from ....formats.files import write_text
from ....formats.tables import format_table, read_rows
from ..scenario import limits
from ..scenario.config_shapes import PROGRAMS
from ..scenario.records import Scenario

# The finals' report rows: decisions.csv's action by the protocol's kind.
REPORT_ACTIONS = {
    "Instrument_Failure": "report_instrument_failure",
    "NOVA": "report_nova",
    "Reddening": "report_reddening",
}
REPORT_KINDS = {action: kind for kind, action in REPORT_ACTIONS.items()}
FAULT_REPORT = REPORT_ACTIONS["Instrument_Failure"]

MAX_CELL_CHARACTERS = 2_000  # the website cuts a reason at 240; CSV readers give up at 131,072
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@")


class Decision(NamedTuple):
    """One row of decisions.csv."""

    decision_id: str
    slot_id: str
    action: str
    tile_id: str = ""
    program: str = ""
    request_id: str = ""
    reason: str = ""


def row_id(number: int) -> str:
    return f"D{number:06d}"


def as_cell(value: object) -> str:
    """An agent's field as decisions.csv holds it: one trimmed line, which no spreadsheet takes for a formula."""
    text = _CONTROL_CHARACTERS.sub(" ", str(value).strip()[:MAX_CELL_CHARACTERS]).strip()
    return "'" + text if text.startswith(_FORMULA_STARTS) else text


def platform_objection(decision: Decision) -> str | None:
    """Why the platform would reject a trace with this observe, which a live agent is still free to send."""
    if decision.action != "observe":
        return None
    if not decision.tile_id:
        return "an observe needs a tile_id"
    if decision.program not in PROGRAMS:
        return f"program is {quote(decision.program)}: must be one of {', '.join(PROGRAMS)}"
    return None


def _malformation(decision: Decision, actions: list[str]) -> str | None:
    if not decision.decision_id:
        return "decision_id is empty; give each row its own id"
    if decision.action not in actions:
        hint = " (reports belong to finals scenarios)" if decision.action in REPORT_ACTIONS.values() else ""
        return f"action is {quote(decision.action)}: must be one of {', '.join(actions)}{hint}"
    if decision.action == "observe":
        return None
    if decision.program or decision.request_id:
        return f"a {decision.action} row must leave program and request_id empty"
    if decision.action in ("wait", FAULT_REPORT):
        return f"a {decision.action} row must leave tile_id empty" if decision.tile_id else None
    return None if decision.tile_id else f"a {decision.action} row needs a tile_id"


def read_decisions(path: Path, scenario: Scenario, *, as_played: bool = False, warn: Warn = ignore) -> list[Decision]:
    """Read a trace, refusing what the platform refuses. `as_played` lets a live run's bad observes through."""
    actions = ["observe", "wait", *(REPORT_ACTIONS.values() if scenario.rules.finals else ())]
    first_lines: dict[str, int] = {}
    decisions: list[Decision] = []
    for line, cells in read_rows(path, Decision._fields, warn):
        decision = Decision(*cells)
        problem = _malformation(decision, actions)
        if len(decisions) == limits.MAX_DECISIONS:
            problem = f"more rows than the limit of {limits.MAX_DECISIONS:,}"
        if not problem and first_lines.setdefault(decision.decision_id, line) != line:
            problem = f"decision_id {quote(decision.decision_id)} is also on line {first_lines[decision.decision_id]}"
        if not problem and not as_played and (objection := platform_objection(decision)):
            problem = f"{objection}. The platform rejects this file; --as-played scores it as a live run does"
        if problem:
            raise file_error(path, line, problem)
        decisions.append(decision)
    return decisions


def write_decisions(path: Path, decisions: Iterable[Decision]) -> None:
    write_text(path, format_table(Decision._fields, decisions))
