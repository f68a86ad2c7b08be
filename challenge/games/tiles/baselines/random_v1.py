"""A floor for any strategy: a uniform pick among the candidates and waiting."""

from random import Random
from typing import Any


def choose_action(candidates: list[dict[str, Any]], snapshot: dict[str, Any], memory: dict[str, Any]) -> Any:
    if "random" not in memory:  # seeded from the first snapshot, so that a scenario always gives the same run
        first = [(each["tile_id"], each["estimated_total_gain"]) for each in candidates]
        memory["random"] = Random(f"{snapshot['cursor']['timestamp_utc']} {first}")
    pick = memory["random"].choice([*candidates, None])
    return pick and {**pick, "reason": "a uniform random pick"}
