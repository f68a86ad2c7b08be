"""What a `decision_request` says, as typed values. A side matter that is absent or malformed loses only itself."""

from __future__ import annotations

from collections.abc import Callable, Container
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple, TypeVar

from .card import Json, parse_utc

WHOLE_SKY = "ALL"
Record = TypeVar("Record")


class Notice(NamedTuple):
    kind: str
    direction: str  # a compass point, or WHOLE_SKY; empty if the notice has none


class Bulletin(NamedTuple):
    issued_utc: float
    notices: list[Notice]

    @property
    def whole_sky_kinds(self) -> frozenset[str]:
        return frozenset(each.kind for each in self.notices if each.direction == WHOLE_SKY)


class Snapshot:
    def __init__(self, payload: Json, target_ids: Container[str]) -> None:
        self.now_utc = parse_utc(payload["now_utc"])
        self.running_total = float(payload.get("running_total") or 0.0)
        self.last_result: Json = payload.get("last_result") or {}
        self.wallclock: Json = {"remaining_seconds": inf, **_numbers(payload.get("wallclock") or {})}
        messages = payload.get("new_messages")
        self.bulletins = _records(messages, "bulletin", _bulletin)
        self.lost_windows = _records(messages, "state_resync", _lost_window)
        self.new_request_count = len(_records(messages, "observation_request", dict))
        self.requests = _readable(payload.get("active_requests"), lambda each: _request(each, target_ids))


def _readable(records: Any, read: Callable[[Any], Record | None]) -> list[Record]:
    values = []
    for record in records if isinstance(records, list) else ():
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            if (value := read(record)) is not None:
                values.append(value)
    return values


def _records(messages: Any, record_type: str, read: Callable[[Json], Record]) -> list[Record]:
    return _readable(messages, lambda each: read(each) if each["record_type"] == record_type else None)


def _numbers(record: Json) -> Json:
    return {key: value for key, value in record.items() if isinstance(value, (int, float))}


def _notices(record: Json) -> list[Notice]:
    def notice(each: Json) -> Notice:
        return Notice(str(each["event_kind"]), str(each.get("direction") or ""))

    return _readable(record.get("notices"), notice)


def _bulletin(record: Json) -> Bulletin:
    return Bulletin(parse_utc(record["issued_at_utc"]), _notices(record))


def _lost_window(record: Json) -> range:
    """The indices of the exposures that a data loss has voided."""
    return range(
        *(int(record["invalidated_window"][key]) for key in ("action_index_start", "action_index_end_exclusive"))
    )


def _request(record: Json, target_ids: Container[str]) -> Json | None:
    """The request with every key that the planner reads, and only targets of the catalogue. None if it pays nothing."""
    if not record["completion_reward"] > 0:
        return None
    parse_utc(record["deadline_utc"])  # so that an unreadable one is dropped here
    completed = list(record.get("completed_target_ids") or ())
    remaining = record.get("remaining_count")
    return {
        **record,
        "target_ids": [key for key in record["target_ids"] if key in target_ids],
        "completed_target_ids": completed,
        "remaining_count": max(
            0, int(record["minimum_completed"] - len(completed) if remaining is None else remaining)
        ),
        "completion_factor_threshold": float(record["completion_factor_threshold"]),
    }
