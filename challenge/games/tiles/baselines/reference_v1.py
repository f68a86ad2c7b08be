"""The organisers' reference strategy: rescue a REQUIRED tile that is running out of windows, else even out regions."""

from collections import Counter
from typing import Any

Json = dict[str, Any]

LAST_CHANCES = 2
UNKNOWN_CHANCES = 99  # windows are listed only in a night's first snapshot


def choose_action(candidates: list[Json], snapshot: Json, memory: Json) -> Any:
    now = snapshot["cursor"]["timestamp_utc"]
    windows = [window for key in ("weekly", "night_start") for window in (snapshot[key] or {}).get("tile_windows", ())]
    chances = Counter(window["tile_id"] for window in windows if window["window_end_utc"] > now)
    required = [each for each in candidates if each["scheduling_class"] == "REQUIRED"]
    if urgent := [each for each in required if chances.get(each["tile_id"], UNKNOWN_CHANCES) <= LAST_CHANCES]:
        return {**min(urgent, key=lambda each: chances[each["tile_id"]]), "reason": "a REQUIRED tile's last chances"}

    weight = snapshot.get("score_config", {}).get("coverage_bonus_weight", 0)
    if weight <= 0:
        return {**candidates[0], "reason": "highest estimated gain per second"}
    picks, science = memory.setdefault("picks", Counter()), memory.get("science", 0.0)
    total, squares = sum(picks.values()), sum(count**2 for count in picks.values())

    def priority(candidate: Json) -> Any:
        evenness_gain = 0.0  # in Jain's index, over the regions picked so far
        if total:
            after = (total + 1) ** 2 / (len(picks) * (squares + 2 * picks[candidate["region_id"]] + 1))
            evenness_gain = after - total**2 / (len(picks) * squares)
        gain = candidate["estimated_total_gain"] + weight * science * evenness_gain
        return gain / candidate["nominal_exptime_seconds"]

    best = max(candidates, key=priority)
    picks[best["region_id"]] += 1
    memory["science"] = science + best["estimated_science_score"]
    return {**best, "reason": "highest gain per second, with coverage"}
