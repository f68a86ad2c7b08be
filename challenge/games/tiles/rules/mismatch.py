"""Telling when a trace was scored against another scenario than the one it was played on."""

from __future__ import annotations

from ....formats.errors import quote
from .survey import Survey

# A trace that follows its own scenario's candidates has none of these; under another seed, 30 to 50 % of observes.
BLIND_OUTCOMES = (
    "outside_tile_window",
    "unsafe_observation",
    "invalid_request_tag",
    "geometry_or_night_interrupted",
    "stale_decision",
)
SUSPICIOUS_SHARE = 0.2
SUSPICIOUS_COUNT = 3
ADVICE = "It was probably played on another scenario; check --scenario"


def wrong_scenario_warning(survey: Survey) -> str | None:
    """Why the decisions played so far seem to belong to another scenario; None if they do not."""
    scenario, actions = survey.scenario, survey.actions
    name = quote(scenario.scenario_id)
    if strangers := [action.decision.slot_id for action in actions if action.outcome == "unknown_slot"]:
        advice = ADVICE if len(strangers) >= SUSPICIOUS_SHARE * len(actions) else "Correct them, or check --scenario"
        return (
            f"{len(strangers):,} of {len(actions):,} rows name a slot that {name} lacks, first {quote(strangers[0])},"
            f" and each costs {scenario.rules.invalid_action:g}. Its slots run from {scenario.slots[0].slot_id}"
            f" to {scenario.slots[-1].slot_id}. {advice}"
        )
    observes = [action for action in actions if action.decision.action == "observe"]
    if strangers := [each for action in observes if (each := action.decision.tile_id) not in scenario.tiles]:
        advice = "Tile ids are in capitals" if strangers[0].upper() in scenario.tiles else ADVICE
        return f"{len(strangers):,} observes name a tile that {name} lacks, first {quote(strangers[0])}. {advice}"
    blind_count = sum(action.outcome in BLIND_OUTCOMES for action in observes)
    if blind_count >= max(SUSPICIOUS_COUNT, SUSPICIOUS_SHARE * len(observes)):
        return (
            f"{blind_count:,} of {len(observes):,} observes come too late, or meet a closed dome, a tile out of reach"
            f" or a wrong request in {name}. {ADVICE}"
        )
    return None
