"""Switching an agent's parts off, one at a time."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...agents.contestants import with_settings
from ...agents.record import Agent
from ...formats.errors import Warn
from ...formats.files import Json, write_json
from ...paths import TUNING_FILE
from ..comparing.comparison import compare
from .tuner import Status, remove_search_files


def ablate(
    agent: Agent, settings: Sequence[tuple[str, str]], out: Path, status: Status, warn: Warn, **options: Any
) -> Json:
    """Compare the agent under each setting alone with the untouched one. `options` are those of `compare`."""
    variants = [with_settings(agent, {name: text}, warn) for name, text in settings]
    out.mkdir(parents=True, exist_ok=True)
    rows: list[Json] = []

    def show(pairs: Sequence[object], count: int) -> None:
        status(f"part {len(rows) + 1}/{len(variants)}  {len(pairs)}/{count} scenarios")

    for (name, text), variant in zip(settings, variants):
        rows.append({"name": name, "value": text, **compare(variant, agent, progress=show, **options)})
    result = {
        "schema_version": "agent-observer-ablation-v1",
        "agent": agent.label,
        "judge": rows[0]["judge"],
        "ablations": sorted(rows, key=lambda row: row["judged"]["mean_difference"]),
        **{key: sum(row[key] for row in rows) for key in ("runs_played", "runs_reused")},
        "caveats": _caveats(rows),
    }
    remove_search_files(out)
    write_json(out / TUNING_FILE, result)
    return result


def _caveats(rows: Sequence[Json]) -> list[str]:
    """One that holds for only some of the settings names each of them."""
    shared = [caveat for caveat in rows[0]["caveats"] if all(caveat in row["caveats"] for row in rows)]
    own = (
        f"with {row['name']}={row['value']}, {each}" for row in rows for each in row["caveats"] if each not in shared
    )
    return [*shared, *own]
