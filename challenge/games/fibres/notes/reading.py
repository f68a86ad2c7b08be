"""What our agent's rules read in duty logs, for the tools that show it."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from math import inf
from typing import Any

from ....formats.files import Json
from ....formats.timestamps import format_utc, parse_utc
from ....paths import AGENT_DIR
from ..cards.records import Card

PACKAGE = "_agent_fibres_logs"  # a name that no agent's own files have


def read_logs(requests: Iterable[Json], utc_offset_hours: float, nights: Iterable[tuple[float, float]] = ()) -> Json:
    """The facts that stand after all corrections, and the lines that had a time and gave no fact.

    Each request has `issued_at_utc` and `reason`, and may have `request_id`. `nights` are in Unix seconds.
    """
    notebook = _rules("notebook").Notebook(_rules("nights").Calendar(utc_offset_hours, nights))
    logs = [
        (str(each.get("request_id", number)), parse_utc(each["issued_at_utc"]), each["reason"])
        for number, each in enumerate(requests, 1)
    ]
    for log in sorted(logs, key=lambda log: log[1]):
        notebook.read(*log)
    facts = [fact_record(fact) for fact in notebook.facts()]
    return {
        **{
            f"{kind}s": [fact for fact in facts if fact["kind"] == kind and fact["is_sure"]]
            for kind in ("fault", "pause", "sector", "hill")
        },
        "unsure": [fact for fact in facts if not fact["is_sure"]],
        "unread": [{"request_id": each.request_id, "line": each.number, "quote": each.raw} for each in notebook.unread],
    }


def read_card_logs(card: Card) -> Json:
    requests = [
        {"request_id": each.request_id, "issued_at_utc": format_utc(each.issued_utc), "reason": each.reason}
        for each in card.requests
    ]
    return read_logs(requests, *calendar_of(card))


def calendar_of(card: Card) -> tuple[float, list[tuple[float, float]]]:
    """The last two arguments of `read_logs`."""
    return card.config["site"]["utc_offset_hours"], [(night.start_utc, night.end_utc) for night in card.nights]


def fact_record(fact: Any) -> Json:
    """One of the agent's facts as JSON."""
    is_directed = fact.kind in ("sector", "hill")
    return {
        **{key: getattr(fact, key) for key in ("kind", "quote", "is_sure", "is_drop", "is_vague")},
        **{key: getattr(fact, key) for key in ("from_az_deg", "to_az_deg", "top_deg") if is_directed},
        "start_utc": None if fact.kind == "hill" else format_utc(fact.start_utc),
        "end_utc": None if fact.end_utc == inf else format_utc(fact.end_utc),
        "request_id": fact.lines[0][0],
        "issued_at_utc": format_utc(fact.issued_utc),
        "lines": [{"request_id": request_id, "line": line} for request_id, line in fact.lines],
    }


def _rules(module: str) -> Any:
    """The rules import nothing from outside their own folder, so that they load without the rest of the agent."""
    if PACKAGE not in sys.modules:
        spec = spec_from_file_location(PACKAGE, AGENT_DIR / "fibres" / "logs" / "__init__.py")
        assert spec
        sys.modules[PACKAGE] = module_from_spec(spec)
    return import_module(f"{PACKAGE}.{module}")
