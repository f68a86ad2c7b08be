"""The stock greedy: observe the candidate with the highest gain per second, and never wait."""

from typing import Any


def choose_action(candidates: list[dict[str, Any]], snapshot: dict[str, Any], memory: dict[str, Any]) -> Any:
    return {**candidates[0], "reason": "highest estimated gain per second"}
