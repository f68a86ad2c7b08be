"""Observation requests: a few targets that can be seen in a window of a few nights."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from math import ceil

from .....formats.errors import KitError, UnfitSeed
from .....formats.files import Json
from .....world.nights import Calendar, Night
from .....world.sky import Sky
from ..records import Request, Target
from ..spec import Spec
from .streams import stream

DEFAULTS: Json = {
    "window_nights": 2,
    "targets_per_request": 8,
    "minimum_completion_fraction": 0.75,
    "completion_reward": 100.0,
    "reason": "time-critical follow-up",
    "include_required_targets": False,
}
NIGHTS_PER_REQUEST, MOST_REQUESTS = 14, 6  # unless the card says how many


def draw_requests(spec: Spec, targets: list[Target], sky: Sky, calendar: Calendar) -> Iterator[Request]:
    settings, scoring = {**DEFAULTS, **spec.card.get("observation_requests", {})}, spec.scoring
    exposure, lowest_deg = spec.fiber["exposure"], spec.catalog["observability"]["minimum_altitude_deg"]
    threshold = float(scoring["observation_requests"]["completion_factor_threshold"])
    flux_seconds = threshold * scoring["flux_zero_point"] * scoring["exposure_zero_point_seconds"]
    faintest = settings.get("minimum_feature_flux", flux_seconds / exposure["max_duration_seconds"])
    pool = [
        index
        for index, target in enumerate(targets)
        if target.feature_flux >= faintest and (settings["include_required_targets"] or not target.required)
    ]
    stream(spec.seed, "observation_requests").shuffle(pool)
    needs = {index: flux_seconds / flux for index in pool if (flux := targets[index].feature_flux)}
    free = {index: seconds for index, seconds in needs.items() if seconds <= exposure["max_duration_seconds"]}

    def fits(index: int, nights: list[Night]) -> bool:
        is_by_slot = settings.get("visible_for") == "slot"
        need = calendar.slot_seconds if is_by_slot else max(free[index], exposure["min_duration_seconds"])
        return any(
            all(sky.altitude_deg(targets[index].position, start + share * need) >= lowest_deg for share in (0, 0.5, 1))
            for night in nights
            for start in range(night.start_utc, night.end_utc, calendar.slot_seconds)
            if start + need <= night.end_utc
        )

    size, window = settings["targets_per_request"], settings["window_nights"]
    for number, first in enumerate(first_nights(settings.get("count"), window, len(calendar.nights)), 1):
        nights = calendar.nights[first : first + window]
        chosen = tuple(islice((index for index in free if fits(index, nights)), size))
        if len(chosen) < size:
            raise UnfitSeed(
                f"only {len(chosen)} targets fit request {number}, which needs {size}; ask for more targets"
            )
        for index in chosen:
            del free[index]
        yield Request(
            f"V4RQ{number:04d}",
            nights[0].start_utc,
            nights[-1].end_utc,
            chosen,
            max(1, ceil(size * settings["minimum_completion_fraction"])),
            threshold,
            float(settings["completion_reward"]),
            settings["reason"],
        )


def first_nights(count: int | None, window_nights: int, nights: int) -> list[int]:
    """Evenly spread, and never on the survey's first or last night."""
    choices = nights - window_nights - 1
    if count is None:
        count = min(MOST_REQUESTS, max(1, nights // NIGHTS_PER_REQUEST)) if choices > 0 else 0
    if count > max(choices, 0):
        needed = count + window_nights + 1
        raise KitError(
            f"this card's observation_requests.count of {count} needs at least {needed} nights, not {nights}"
        )
    if count == 1:
        return [1 + choices // 2]
    return [1 + round(k * (choices - 1) / (count - 1)) for k in range(count)]
