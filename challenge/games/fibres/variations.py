"""Changes that take a short card away from the public ones. The suite fibre-shifted combines them."""

from __future__ import annotations

from ...formats.files import Json
from .cards.designs import changed, event_counts, patches, site


def _moved(latitude_deg: float, start_date: str, *centres: tuple[float, float]) -> Json:
    """Another site, with a footprint that it can see in that season."""
    return {
        "site": site(f"Latitude {latitude_deg:g} (fictional)", latitude_deg, 105.0, 7.0),
        "start_date": start_date,
        "footprint": patches(600, *((1, *centre) for centre in centres)),
    }


def _closures(start_probability: float, reopen_probability: float, *counts: int) -> Json:
    closure = {
        "start_probability_per_open_slot": start_probability,
        "reopen_probability_per_closed_slot": reopen_probability,
    }
    return {"weather": {"background_closure": closure, **event_counts(*counts)}}


def _faults(count: int, efficiencies: list[float]) -> Json:
    fault = {"count": count, "placement": "random", "instrument_efficiency_multiplier_range": efficiencies}
    return {"weather": {"instrument_fault": fault}}


def _stress(offset_rad: float, lost_share: float) -> Json:
    offset = {"max_abs_alt_rad": offset_rad, "max_abs_az_rad": offset_rad}
    tests = {"pointing_offset": offset, "data_loss": {"window_max_fraction": lost_share}}
    return {"card": {"stress": True}, "weather": {"stress_tests": tests}}


def _requests(count: int, window_nights: int, targets: int, reward: float) -> Json:
    settings = {
        "count": count,
        "window_nights": window_nights,
        "targets_per_request": targets,
        "completion_reward": reward,
    }
    return {"card": {"observation_requests": settings}}


_FOR_TUNING = {
    "north": _moved(35, "2027-03-02", (130, 30), (200, 50)),
    "equator": _moved(0, "2027-09-12", (320, 10), (30, -20)),
    "south60": _moved(-60, "2027-04-08", (160, -50), (260, -65)),
    "fibres4": {"field": {"n_fibers": 4, "fiber_area_deg2": 0.5}},
    "fibres49": {"field": {"n_fibers": 49, "fiber_area_deg2": 0.15}},
    "seams": {"field": {"gap_deg": 0.02}},
    "brief": {"exposure": {"min_duration_seconds": 30, "max_duration_seconds": 1500}},
    "slow": {"exposure": {"min_duration_seconds": 300}},
    "wet": _closures(0.03, 0.2, 3, 4, 2, 1, 1),
    "poor": {"weather": {"quality": {"seeing_arcsec": {"nominal": 1.6}, "transparency": {"nominal": 0.75}}}},
    "hills": {"weather": {"terrain_obstruction": {"sector_count": [3, 4], "max_altitude_deg_range": [45, 60]}}},
    "sparse": {"targets": {"total_count": 1000}},
    "faint": {"score": {"flux_zero_point": 1.2}},
    "strict": {"score": {"required": {"penalty_per_missing": 120}, "reporting": {"false_report_free_allowance": 1}}},
    "requests": _requests(5, 1, 6, 60),
    "faults3": _faults(3, [0.4, 0.8]),
    "offset": _stress(0.004, 0.3),
}
_FOR_CONFIRMING = {
    "south72": _moved(-72, "2027-08-10", (300, -55), (60, -65)),
    "south80": _moved(-80, "2027-06-10", (200, -60), (330, -65)),
    "fibre1": {"field": {"n_fibers": 1, "fiber_area_deg2": 1.0}},
    "gaps": {"field": {"gap_deg": 0.1}},
    "long": {"exposure": {"min_duration_seconds": 1200, "max_duration_seconds": 5400}},
    "closed": _closures(0.15, 0.1, 4, 3, 1, 0, 2),
    "amounts": changed(
        _requests(2, 3, 10, 400),
        {
            "score": {
                "q0": 0.9,
                "exposure_zero_point_seconds": 600,
                "airmass_exponent": 1.0,
                "program": {
                    "bands": {"DARK": 0.75, "BRIGHT": 0.5},
                    "multipliers": {"DARK": 1.5, "BRIGHT": 1.3, "BACKUP": 1.1},
                    "mismatch_multiplier": 0.8,
                },
                "required": {"penalty_per_missing": 10, "observed_factor_threshold": 0.7},
                "uniformity": {"weight": 800.0, "ra_band_width_deg": 5.0, "observed_factor_threshold": 0.3},
                "reporting": {"correct_reward": 30, "false_penalty": -400, "false_report_free_allowance": 0},
                "observation_requests": {"completion_factor_threshold": 0.7},
            }
        },
    ),
    "faults6": _faults(6, [0.3, 0.85]),
    "askew": _stress(0.01, 0.5),
}
VARIATIONS = {**_FOR_TUNING, **_FOR_CONFIRMING}
