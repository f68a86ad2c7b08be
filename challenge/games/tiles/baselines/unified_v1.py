"""The published "unified" ranking: the stock gain, plus terms for scarce windows, due requests and coverage."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any

Json = dict[str, Any]

UNKNOWN_CHANCES = 99  # windows are listed only in a night's first snapshot
REQUIRED_URGENCY, QUOTA_URGENCY, QUOTA = 1000, 100, 4  # the published penalties and quota
DUE_REQUEST_BONUS, DUE_WITHIN = 330, timedelta(hours=24)


def choose_action(candidates: list[Json], snapshot: Json, memory: Json) -> Any:
    now = snapshot["cursor"]["timestamp_utc"]
    windows = [window for key in ("weekly", "night_start") for window in (snapshot[key] or {}).get("tile_windows", ())]
    chances = Counter(window["tile_id"] for window in windows if window["window_end_utc"] > now)
    soon = (datetime.fromisoformat(now[:-1]) + DUE_WITHIN).isoformat() + "Z"
    due = {request["request_id"] for request in snapshot["active_requests"] if request["deadline_utc"] <= soon}
    flexible_done = snapshot["progress"]["flexible_completed_by_region"]
    weight = snapshot.get("score_config", {}).get("coverage_bonus_weight", 0)
    picks, science = memory.setdefault("picks", Counter()), memory.get("science", 0.0)
    total, squares = sum(picks.values()), sum(count**2 for count in picks.values())

    def priority(candidate: Json) -> Any:
        gain, region_id = candidate["estimated_total_gain"], candidate["region_id"]
        if candidate["scheduling_class"] == "REQUIRED":
            gain += REQUIRED_URGENCY / chances.get(candidate["tile_id"], UNKNOWN_CHANCES)
        elif 0 < flexible_done.get(region_id, 0) < QUOTA:
            gain += QUOTA_URGENCY / chances.get(candidate["tile_id"], UNKNOWN_CHANCES)
        if candidate["request_id"] in due:
            gain += DUE_REQUEST_BONUS
        if total:  # the change in Jain's index, over the regions picked so far
            after = (total + 1) ** 2 / (len(picks) * (squares + 2 * picks[region_id] + 1))
            gain += weight * science * (after - total**2 / (len(picks) * squares))
        return gain / candidate["nominal_exptime_seconds"]

    best = max(candidates, key=priority)
    picks[best["region_id"]] += 1
    memory["science"] = science + best["estimated_science_score"]
    return {**best, "reason": "highest gain per second, with urgency and coverage"}
