"""The designs of the suite fibre-quick: a few nights on which an agent behaves as it does in a season.

A season's rare troubles would fill a short card, and its luck with them would be most of the noise. So these cards have
no fault, earthquake or stress, and their sky is placed where every required target can be had.
"""

from __future__ import annotations

from datetime import date, timedelta

from ...formats.files import Json
from .cards.designs import MONTHS, changed, event_counts, patches

NIGHTS = 5
# For each instrument: a new Moon, targets to a night, and the centres of two patches that share that night.
_SKIES = {
    "a": ("2026-11-09", 250, (10, -25), (80, -35)),
    "b": ("2027-08-02", 350, (270, -35), (350, -35)),
    "c": ("2027-02-06", 260, (100, 25), (180, 25)),
    "d": ("2027-05-06", 400, (180, -45), (270, -45)),
}
MOON_AGES_DAYS = (0, 12, -6, 6, -12)  # at the middle of a card
REQUEST_AGE_DAYS = -6  # so one card in five has a request, which is about as many to a night as in a season
RAINY = "bc"  # the instruments in whose seasons it rains about once in five nights
FAINT_SPREAD = 0.25  # of the quasars' fluxes: the faintest of a season wait for its best night


def quick_design(letter: str, moon_age_days: int) -> Json:
    month, (new_moon, nightly, *centres) = MONTHS[letter], _SKIES[letter]
    share = NIGHTS * nightly / month["targets"]["total_count"]
    start = date.fromisoformat(new_moon) + timedelta(days=moon_age_days - NIGHTS // 2)
    return changed(
        month,
        {"start_date": str(start), "nights": NIGHTS},
        {"card": {"stress": False, "observation_requests": {"count": int(moon_age_days == REQUEST_AGE_DAYS)}}},
        {"weather": event_counts(int(letter in RAINY), 1, 0, 0, 0, 0, 0, 0)},
        {"footprint": patches(round(month["footprint"]["total_area_deg2"] * share), *((1, *at) for at in centres))},
        {"targets": {key: round(month["targets"][key] * share) for key in ("total_count", "n_cluster_centers")}},
        {"targets": {"models": {"QSO": {"flux_log_sigma": FAINT_SPREAD}}}},
    )


def quick_kinds() -> list[tuple[str, Json]]:
    return [(letter, quick_design(letter, age)) for age in MOON_AGES_DAYS for letter in _SKIES]
