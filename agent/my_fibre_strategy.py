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

    They come best first. `gain` is the science that one should add. `bonus` is what it is worth besides, to required
    targets, requests and `target_worth`. `reserve` is how much of the two could still be had later. All three are
    points. `priority`, which gives the `rank`, is about (gain + bonus - reserve) for each second of the exposure.

    You may change a candidate's `duration_seconds`, `program`, `pointing`, `assignments` and `reason`.
    """
    return candidates[0]
