"""actions.jsonl, from which a run is played again, and reasons.jsonl, which keeps what that file leaves out."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...formats.configs import read_json_lines
from ...formats.errors import AgentError, Warn, file_error
from ...formats.files import Json, write_text
from ...formats.shapes import rule
from .cards.records import Card
from .episode import FibreEpisode
from .rules.tables import json_line

ACTIONS_FILE = "actions.jsonl"
REASONS_FILE = "reasons.jsonl"

_ACTION_SHAPE: Json = {}  # any object: an invalid action is part of the run
_STRING = rule(lambda x: isinstance(x, str), "text, in quotes")
_REASON_SHAPE = {
    "reason": _STRING,
    "decision_source": _STRING,
    "fiber_order?": rule(lambda x: isinstance(x, list) and all(isinstance(key, str) for key in x), "a list of keys"),
}


class Replay(NamedTuple):
    episode: FibreEpisode
    error: str  # why the last action was refused, if it was


def write_traces(episode: FibreEpisode, out: Path) -> None:
    actions = [json.loads(action) for action in (*episode.actions, episode.refused_action) if action]
    reasons = []
    for number, (remark, action) in enumerate(zip(episode.remarks, actions), 1):
        keys = list(action.get("assignments", ()))
        order = {} if keys == sorted(keys) else {"fiber_order": keys}  # it is the order of observations.csv
        reasons.append({"decision_sequence": number, **remark._asdict(), **order})
    for name, records in ((ACTIONS_FILE, actions), (REASONS_FILE, reasons)):
        write_text(out / name, "".join(json_line(record) + "\n" for record in records))


def find_actions(trace: Path) -> Path:
    """`trace` is a file of actions, or the decisions.csv beside one."""
    if trace.suffix.lower() != ".csv":
        return trace
    if not trace.with_name(ACTIONS_FILE).is_file():
        cause = f"does not say which target was on which fibre, so a card needs the run's {ACTIONS_FILE} beside it"
        raise file_error(trace, None, cause if trace.is_file() else "no such file; check the path")
    return trace.with_name(ACTIONS_FILE)


def replay_actions(card: Card, path: Path, warn: Warn) -> Replay:
    episode, error = FibreEpisode(card), ""
    reasons = _reasons_beside(path)
    for line, action in read_json_lines(path, _ACTION_SHAPE):
        if error or episode.ending:
            warn(f"{path}, line {line}: the run has ended, so this action and those after it do not count")
            break
        try:
            episode.commit(_as_sent(action, next(reasons, {})))
        except AgentError as refusal:
            error = str(refusal)
            warn(f"{path}, line {line}: {error}. The run ends there")
    return Replay(episode, error)


def _reasons_beside(path: Path) -> Iterator[Json]:
    """Those beside a trace of any other name may be some other run's."""
    if path.name == ACTIONS_FILE and path.with_name(REASONS_FILE).is_file():
        yield from (record for _, record in read_json_lines(path.with_name(REASONS_FILE), _REASON_SHAPE))


def _as_sent(action: Json, kept: Json) -> Json:
    response = {"reason": kept.get("reason", ""), "decision_source": kept.get("decision_source", ""), **action}
    assignments, order = action.get("assignments"), kept.get("fiber_order", ())
    if isinstance(assignments, dict) and assignments.keys() == set(order):
        response["assignments"] = {key: assignments[key] for key in order}
    return response
