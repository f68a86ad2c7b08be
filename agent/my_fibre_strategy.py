"""Your strategy for the fibre game. The package `fibres` does the geometry, the weather and the bookkeeping.

Both functions are optional. `memory` is a dict that lasts the whole run. If either raises, the cause goes to agent.log
and the ranker's own choice is taken. To change what a target is worth, add:

    def target_worth(target, memory):
        # Called for every target once a night. Its gains are multiplied by what this returns.
        return 2.0 if target["target_class"] == "QSO" else 1.0

A target has the catalogue's columns, `best_score` and `best_factor`.
"""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]


def choose_pointing(candidates: list[Json], snapshot: Json, memory: Json) -> Json | None:
    """Return one of the candidates, or None to wait for the next slot.

    They come best first. Each has `rank`, `pointing`, `assignments`, `gain` and `reserve` (in points) and `priority`
    (about gain less reserve, a second). You may change its `duration_seconds`, `program`, `reason`, `pointing`
    and `assignments`.
    """
    return candidates[0]
