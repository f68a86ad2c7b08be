"""From a response's fields to an action. Any breach raises AgentError, which names the field and the rule."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple, Union

from ....formats.errors import AgentError, quote
from ....formats.files import Json
from ....formats.timestamps import EPOCH
from ..cards.records import PROGRAMS, Card

ENVELOPE_KEYS = ("protocol_version", "message_type", "decision_sequence")
REMARK_KEYS = ("reason", "decision_source")
_ACTION_KEYS = {
    "observe": ("pointing", "assignments", "duration_seconds", "program"),
    "wait": ("duration_seconds", "until_utc"),
    "report": (),
    "finish": (),
}
# What datetime.fromisoformat takes depends on the version of Python.
_ISO_UTC = re.compile(
    r"(\d{4})-?(\d\d)-?(\d\d)[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(?:Z|\+00:00)", re.ASCII
)
_FIBRE_KEY = re.compile(r"\s*0*(\d{1,9})\s*", re.ASCII)


class Observe(NamedTuple):
    alt_deg: float
    az_deg: float
    assignments: dict[int, int]  # from a fibre to a target, in the response's order
    duration_seconds: int
    program: str


class Wait(NamedTuple):
    until_utc: float


class Report(NamedTuple):
    pass


class Finish(NamedTuple):
    pass


Action = Union[Observe, Wait, Report, Finish]


def action_fields(response: Json) -> Json:
    """A response without its envelope and its remarks, as actions.jsonl has it."""
    return {key: value for key, value in response.items() if key not in ENVELOPE_KEYS + REMARK_KEYS}


def parse_action(fields: Json, card: Card, now_utc: float) -> Action:
    name = _required(fields, "action", "a response")
    if not isinstance(name, str) or name not in _ACTION_KEYS:
        raise _breach("action", name, f"must be one of {', '.join(_ACTION_KEYS)}")
    _check_keys(fields, ("action", *_ACTION_KEYS[name], *REMARK_KEYS), f"the action {name}")
    if name == "observe":
        return _observe(fields, card)
    if name == "wait":
        if ("until_utc" in fields) == ("duration_seconds" in fields):
            raise AgentError("a wait must have either duration_seconds or until_utc, and not both")
        if "until_utc" in fields:
            return Wait(parse_until_utc(fields["until_utc"], now_utc))
        return Wait(now_utc + _duration_seconds(fields["duration_seconds"], card))
    return Report() if name == "report" else Finish()


def _breach(field: str, value: object, rule: str) -> AgentError:
    return AgentError(f"{field} is {quote(value)}: it {rule}")


def _required(fields: Json, key: str, owner: str) -> Any:
    if key not in fields:
        raise AgentError(f"{key} is missing: {owner} must have it")
    return fields[key]


def _check_keys(fields: Json, allowed: tuple[str, ...], owner: str) -> None:
    for key in fields:
        if key not in allowed:
            raise AgentError(f"the key {quote(key)} is unknown: {owner} may have only {', '.join(allowed)}")


def _is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def _observe(fields: Json, card: Card) -> Observe:
    pointing, assignments, duration = (_required(fields, key, "an observe") for key in _ACTION_KEYS["observe"][:3])
    if not isinstance(pointing, dict):
        raise _breach("pointing", pointing, "must be an object with alt_deg and az_deg")
    _check_keys(pointing, ("alt_deg", "az_deg"), "pointing")
    alt_deg, az_deg = _required(pointing, "alt_deg", "pointing"), _required(pointing, "az_deg", "pointing")
    if not (_is_number(alt_deg) and 0 <= alt_deg <= 90):
        raise _breach("pointing.alt_deg", alt_deg, "must be a number from 0 to 90")
    if not (_is_number(az_deg) and 0 <= az_deg < 360):
        raise _breach("pointing.az_deg", az_deg, "must be a number from 0 up to, but not including, 360")
    program = fields.get("program", "BACKUP")
    if program not in PROGRAMS:
        raise _breach("program", program, f"must be one of {', '.join(PROGRAMS)}, or be left out")
    seconds = _duration_seconds(duration, card)
    return Observe(float(alt_deg), float(az_deg), _assignments(assignments, card), seconds, program)


def _assignments(assignments: object, card: Card) -> dict[int, int]:
    if not isinstance(assignments, dict):
        raise _breach("assignments", assignments, 'must be an object from fibres to target ids, as {"0": "V4T000001"}')
    n_fibers, indices = card.instrument.n_fibers, card.target_indices
    fibres: dict[int, int] = {}
    taken: set[int] = set()
    for key, target_id in assignments.items():
        digits = _FIBRE_KEY.fullmatch(str(key))
        fibre = int(digits[1]) if digits else n_fibers
        if fibre >= n_fibers:
            raise _breach("a key of assignments", key, f"must be a fibre's number, from 0 to {n_fibers - 1}")
        if fibre in fibres:
            raise AgentError(f"assignments names fibre {fibre} twice: a fibre takes one target")
        target = indices.get(target_id) if isinstance(target_id, str) else None
        if target is None:
            raise _breach(f"assignments[{quote(key)}]", target_id, "must be the id of a target of this card")
        if target in taken:
            raise AgentError(f"assignments names the target {target_id} twice: a target goes on one fibre")
        fibres[fibre] = target
        taken.add(target)
    return fibres


def _duration_seconds(value: Any, card: Card) -> int:
    low, high = card.instrument.min_duration_seconds, card.instrument.max_duration_seconds
    if not (_is_number(value) and low <= value <= high and value == int(value)):
        raise _breach("duration_seconds", value, f"must be a whole number from {low} to {high}")
    return int(value)


def parse_until_utc(value: object, now_utc: float) -> float:
    until_utc = None
    if isinstance(value, str) and (parts := _ISO_UTC.fullmatch(value)):
        year, month, day, hour, minute, second = (int(part or 0) for part in parts.groups()[:6])
        microsecond = int((parts[7] or "")[:6].ljust(6, "0"))
        with suppress(ValueError):
            until_utc = (datetime(year, month, day, hour, minute, second, microsecond) - EPOCH).total_seconds()
    if until_utc is None:
        raise _breach("until_utc", value, "must be a time such as 2026-10-02T00:15:00Z, ending in Z or +00:00")
    if until_utc <= now_utc:
        raise _breach("until_utc", value, "must be later than now_utc")
    return until_utc
