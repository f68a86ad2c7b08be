"""Reading an agent's response, and turning it into rows of decisions.csv."""

from __future__ import annotations

from collections.abc import Container, Iterable

from ....formats.files import Json
from ....interface.game import Decided
from ....interface.responses import decode_response, refusal
from .decisions import FAULT_REPORT, REPORT_ACTIONS, REPORT_KINDS, Decision, as_cell, row_id
from .survey import Survey

OBSERVE_KEYS = ("tile_id", "program", "request_id")


def parse_response(line: bytes, sequence: int, protocol_versions: Container[str]) -> Json:
    response = decode_response(line, sequence, str)  # NaN is let through as text, so that our files stay valid JSON
    if "protocol_version" in response and str(response["protocol_version"]) not in protocol_versions:
        raise refusal(line, sequence, "has the wrong protocol_version")
    if response.get("message_type", "decision_response") != "decision_response":
        raise refusal(line, sequence, "has the wrong message_type")
    if _as_int(response.get("decision_sequence", sequence)) != sequence:
        raise refusal(line, sequence, "has the wrong decision_sequence")
    if response.get("action") not in ("observe", "wait"):
        raise refusal(line, sequence, "has an action that is neither observe nor wait")
    return response


def _as_int(value: str | float) -> int | None:
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        return None


def decisions_of(response: Json, survey: Survey) -> tuple[list[Decision], int]:
    """The response's action and then its accepted reports, and the number of reports dropped."""
    number, slot_id = len(survey.actions) + 1, survey.slot.slot_id
    keys = OBSERVE_KEYS if response["action"] == "observe" else ()
    fields = {key: as_cell(response.get(key, "")) for key in (*keys, "reason")}
    rows = [Decision(row_id(number), slot_id, response["action"], **fields)]
    entries = response.get("reports", [])
    if not isinstance(entries, list):
        return rows, 1
    for entry in entries:
        if isinstance(entry, dict) and survey.scenario.rules.finals:
            action, tile_id = REPORT_ACTIONS.get(str(entry.get("kind", ""))), str(entry.get("tile_id", ""))
            if action and (not tile_id if action == FAULT_REPORT else tile_id in survey.scenario.tiles):
                rows.append(Decision(row_id(number + len(rows)), slot_id, action, tile_id))
    return rows, len(entries) - (len(rows) - 1)


def responses_of(rows: Iterable[Decision]) -> list[Decided]:
    """The reverse of `decisions_of`: a report belongs to the action before it."""
    decided: list[Decided] = []
    for row in rows:
        if row.action in REPORT_KINDS and decided:
            report = {"kind": REPORT_KINDS[row.action], **({"tile_id": row.tile_id} if row.tile_id else {})}
            decided[-1].response.setdefault("reports", []).append(report)
            decided[-1].row_ids.append(row.decision_id)
        else:
            keys = ("action", *(OBSERVE_KEYS if row.action == "observe" else ()), "reason")
            decided.append(Decided({key: getattr(row, key) for key in keys}, [row.decision_id]))
    return decided
