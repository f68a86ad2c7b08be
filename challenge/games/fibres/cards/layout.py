"""A card's files: where the generator puts them, and the columns of its tables."""

from __future__ import annotations

from typing import Any, Callable

from ....formats.tables import Columns, boolean, catalogue_name, count, identifier, number, one_of, positive_count
from ....formats.timestamps import parse_utc

SCENARIO_FILE = "config/v4_scenario.json"
FIBER_FILE = "config/v4_fiber_config.json"
SCORE_FILE = "config/v4_score_config.json"
STRESS_FILE = "truth/v4_stress_events.csv"
PRODUCTS = {
    "targets_csv": "public/targets.csv",
    "footprint_csv": "public/footprint.csv",
    "night_calendar_csv": "public/v4_night_calendar.csv",
    "bulletins_jsonl": "public/v4_bulletins.jsonl",
    "forecasts_jsonl": "public/v4_forecasts.jsonl",
    "slots_csv": "truth/v4_slots.csv",
    "weather_truth_csv": "truth/v4_weather_truth.csv",
    "events_csv": "truth/v4_events.csv",
    "earthquake_effects_csv": "truth/v4_earthquake_effects.csv",
    "observation_requests_jsonl": "truth/v4_observation_requests.jsonl",
}
NOTES_FILE = "truth/staff_notes.jsonl"  # ours: each note with its true facts. No run reads it
TROUBLES_FILE, LOGS_FILE = "truth/station_troubles.jsonl", "truth/duty_logs.jsonl"  # ours too, of a station card
EVERY_CARDS_FILES = (SCENARIO_FILE, FIBER_FILE, SCORE_FILE, *PRODUCTS.values())
CARD_FILES = (*EVERY_CARDS_FILES, STRESS_FILE, NOTES_FILE, TROUBLES_FILE, LOGS_FILE)


def _bounded(holds: Callable[[float], bool], expectation: str) -> Callable[[str], float]:
    def parse(cell: str) -> float:
        if not holds(value := number(cell)):
            raise ValueError(f"must be {expectation}")
        return value

    return parse


def _optional(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda cell: parse(cell) if cell else None


_amount = _bounded(lambda x: x >= 0, "0 or more")
_divisor = _bounded(lambda x: x >= 1e-6, "above 0")
_fraction = _bounded(lambda x: 0 <= x <= 1, "from 0 to 1")
_latitude = _bounded(lambda x: -90 <= x <= 90, "from -90 to 90")
_MULTIPLIERS: Columns = {
    "seeing_multiplier": _divisor,
    "transparency_multiplier": _amount,
    "sky_quality_multiplier": _amount,
    "instrument_efficiency_multiplier": _amount,
}

TARGETS: Columns = {
    "target_id": catalogue_name,
    "ra_deg": _bounded(lambda x: 0 <= x < 360, "from 0 up to, but not including, 360"),
    "dec_deg": _latitude,
    "target_class": identifier,
    "feature_flux": _amount,
    "science_weight": _amount,
    "required": boolean,
}
FOOTPRINT: Columns = {"component_id": identifier, "vertex_index": count, "ra_deg": number, "dec_deg": _latitude}
NIGHTS: Columns = {
    "night_id": identifier,
    "night_date": identifier,
    **dict.fromkeys(("solar_dusk_utc", "solar_dawn_utc", "observing_start_utc", "observing_end_utc"), parse_utc),
    "night_seconds": count,
    "slot_count": count,
}
SLOTS: Columns = {
    "slot_id": identifier,
    "night_id": identifier,
    "timestamp_utc": parse_utc,
    "duration_seconds": positive_count,
}
WEATHER: Columns = {
    **SLOTS,
    "is_observable": boolean,
    "seeing_arcsec": _optional(_divisor),
    **dict.fromkeys(("transparency", "sky_quality", "instrument_efficiency"), _optional(_amount)),
}
EVENTS: Columns = {
    "event_id": identifier,
    "event_type": identifier,
    "actual_start_utc": parse_utc,
    "actual_end_utc": parse_utc,
    "scope_type": one_of("ALL", "HORIZON_SECTOR"),
    **dict.fromkeys(
        ("azimuth_start_deg", "azimuth_end_deg", "min_altitude_deg", "max_altitude_deg"), _optional(number)
    ),
    "magnitude": _optional(number),
    "severity": number,
    "force_close": boolean,
    "zero_score": boolean,
    **_MULTIPLIERS,
}
EARTHQUAKE_EFFECTS = ("event_id", "night_id", "magnitude", "degradation", *_MULTIPLIERS)  # written, but never read
STRESS: Columns = {
    "event_id": identifier,
    "event_type": identifier,
    "trigger_mode": str,
    "trigger_ref": str,
    **dict.fromkeys(("window_start_fraction", "window_end_fraction", "window_max_fraction"), _optional(_fraction)),
    **dict.fromkeys(("alt_offset_rad", "az_offset_rad"), _optional(number)),
}
