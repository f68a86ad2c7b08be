"""The log of experiments: a line of JSON for each paired result."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from pathlib import Path

from ..agents.record import Agent
from ..formats.errors import KitError, Warn, file_error
from ..formats.files import Json, read_text
from ..formats.shapes import FLAG, check_shape, list_of, range_of, real, rule
from ..formats.timestamps import format_utc

DEFAULT_LOG = Path("experiments.jsonl")
SCHEMA_VERSION = "agent-observer-experiment-v1"
PAIRED_KEYS = (
    *("mean_difference", "interval_95", "gain_percent", "gain_interval_95"),
    *("wins", "ties", "losses", "verdict"),
)
_SIDE_KEYS = ("label", "address", "settings", "source_sha256", "flagged_runs")
_TEXT, _NUMBER = rule(lambda value: isinstance(value, str), "text"), real(-inf, inf)
_SIDE_SHAPE = {"label": _TEXT, "address": _TEXT, "source_sha256": {}, "flagged_runs": _NUMBER}
_ENTRY_SHAPE = {  # what is read of an entry
    **dict.fromkeys(("time_utc", "note", "suite", "verdict"), _TEXT),
    **dict.fromkeys(("agent", "vs"), _SIDE_SHAPE),
    "command": list_of(_TEXT),
    "confirm": FLAG,
    "scenarios": _NUMBER,
    "gain_percent": lambda value: value is None or _NUMBER(value),
    "gain_interval_95": lambda value: value is None or range_of(_NUMBER)(value),
}


def comparison_entry(result: Json) -> Json:
    return {
        **{key: result[key] for key in ("game", "suite", "confirm", "provenance", "judge")},
        **{key: result["judged"][key] for key in PAIRED_KEYS},
        **{side: {key: result[side][key] for key in _SIDE_KEYS} for side in ("agent", "vs")},
        "scenarios": len(result["seeds"]),
    }


def tuning_entry(result: Json, agent: Agent) -> Json:
    """The winner's result on the confirmation seeds or, if they were not played, on those of the search."""
    if result["confirmation"]:
        return {**comparison_entry(result["confirmation"]), "best": result["best"]}
    winner, untouched = result["trials"][0], next(trial for trial in result["trials"] if trial["number"] == 0)

    def side(contestant: Agent, trial: Json) -> Json:
        known = (contestant.label, contestant.address, contestant.settings, contestant.source_digests)
        return dict(zip(_SIDE_KEYS, (*known, trial["flagged_runs"])))

    settings = {name: str(value) for name, value in result["best"].items() if winner is not untouched}
    return {
        **{key: result[key] for key in ("game", "suite", "confirm", "provenance", "judge", "scenarios", "best")},
        **{key: winner[key] for key in PAIRED_KEYS},
        "verdict": "nothing better found" if winner is untouched else "not confirmed",
        "agent": side(replace(agent, settings={**agent.settings, **settings}), winner),
        "vs": side(agent, untouched),
    }


def check_log(path: Path) -> None:
    """Before any run is played: it must be a log, or a place for one."""
    if path.is_dir():
        raise KitError(f"{path} is a folder; give --log the name of a file")
    if path.is_file() and (text := read_text(path, errors="replace").strip()) and SCHEMA_VERSION not in text:
        raise file_error(path, None, "is not a log of experiments; give --log another name")
    path.parent.mkdir(parents=True, exist_ok=True)


def append_entries(path: Path, entries: Sequence[Json]) -> None:
    """In one write, so that commands which end together do not mix their lines."""
    stamp = {"schema_version": SCHEMA_VERSION, "time_utc": format_utc(int(time.time()))}
    lines = "".join(json.dumps({**stamp, **entry}) + "\n" for entry in entries)
    is_cut = path.is_file() and path.read_bytes()[-1:] not in (b"", b"\n")
    with path.open("ab", buffering=0) as log:
        log.write(b"\n" * is_cut + lines.encode())


def read_entries(path: Path, warn: Warn) -> list[Json]:
    """Oldest first. A damaged line costs only itself."""
    entries = []
    for number, line in enumerate(read_text(path, errors="replace").split("\n") if path.is_file() else (), 1):
        try:
            check_shape(entry := json.loads(line), _ENTRY_SHAPE)
            entries.append(entry)
        except (ValueError, RecursionError):
            if line.strip():
                warn(f"{path}, line {number}: not a whole record of an experiment, so it is left out")
    return entries


def confirmation_uses(entries: Sequence[Json], suite: str, agent: Json) -> int:
    """How many results were read from the suite's confirmation seeds for this agent, edited or moved since or not."""
    return sum(
        entry["confirm"]
        and entry["suite"] == suite
        and any(entry["agent"][key] == agent[key] for key in ("address", "source_sha256"))
        for entry in entries
    )
