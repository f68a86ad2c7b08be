"""What the reader and the generator both take from a card's configs."""

from __future__ import annotations

from collections.abc import Sequence

from ....formats.files import Json
from ....world.nights import Slot
from .limits import MAX_WAITS
from .records import Instrument

SITE_KEYS = ("latitude_deg", "longitude_deg", "utc_offset_hours")
_SCORE_DEFAULTS: Json = {  # of what early cards lack
    "reporting": {"false_report_free_allowance": 0, "max_consecutive_reports": 32},
    "observation_requests": {"completion_factor_threshold": 0.5, "miss_penalty": 0.0},
}


def with_defaults(score: Json) -> Json:
    return {**score, **{key: {**defaults, **score.get(key, {})} for key, defaults in _SCORE_DEFAULTS.items()}}


def instrument_of(fiber: Json) -> Instrument:
    field, exposure = fiber["field"], fiber["exposure"]
    durations = int(exposure["min_duration_seconds"]), int(exposure["max_duration_seconds"])
    return Instrument(int(field["n_fibers"]), field["fiber_area_deg2"], field["gap_deg"], *durations)


def fiber_problem(fiber: Json, site: Json) -> str | None:
    """Why a fibre config of the right shape cannot be used at `site`."""
    for key in SITE_KEYS:
        if fiber["site"][key] != site[key]:
            return f"site.{key} is {fiber['site'][key]}, but the card's site has {site[key]}; make them equal"
    if fiber["exposure"]["min_duration_seconds"] > fiber["exposure"]["max_duration_seconds"]:
        return "exposure.min_duration_seconds is above max_duration_seconds"
    return None


def length_problem(fiber: Json, slots: Sequence[Slot]) -> str | None:
    if slots[-1].end_utc - slots[0].start_utc > MAX_WAITS * int(fiber["exposure"]["max_duration_seconds"]):
        return f"the survey lasts more than the limit of {MAX_WAITS:,} times exposure.max_duration_seconds"
    return None
