"""Alerts: well-paid requests for a few neighbouring targets within a few hours."""

from __future__ import annotations

from collections.abc import Iterator

from .....world.nights import Calendar
from .....world.sky import Sky, separation_deg
from ..records import Request, Target
from ..spec import Spec
from ..troubles import WIND, Trouble, working_nights
from .streams import stream
from .troubles import draw_window, some_nights, wind_sector

CENTRE_TRIES = 400  # on a usual card a third of the targets are high enough at any time
ALTITUDE_MARGIN_DEG = 12  # above the limit in the middle of the window, which keeps a field up for about two hours
LONGEST_SHARE = 0.25  # of the longest exposure, which completes a target under a sky of quality 1
REWARD_STEP = 50


def draw_alerts(
    spec: Spec, targets: list[Target], sky: Sky, calendar: Calendar, troubles: list[Trouble]
) -> Iterator[tuple[Request, Trouble | None]]:
    """Each alert, with the wind that it lies behind, if any. A night on which no field fits has none."""
    station, scoring, rng = spec.card["station"], spec.scoring, stream(spec.seed, "station.alerts")
    settings, threshold = station["alerts"], float(scoring["observation_requests"]["completion_factor_threshold"])
    flux_seconds = threshold * scoring["flux_zero_point"] * scoring["exposure_zero_point_seconds"]
    faintest = flux_seconds / (LONGEST_SHARE * spec.fiber["exposure"]["max_duration_seconds"])
    lowest_deg = spec.catalog["observability"]["minimum_altitude_deg"] + ALTITUDE_MARGIN_DEG
    pool = [index for index, target in enumerate(targets) if target.feature_flux >= faintest and not target.required]
    nights = some_nights(rng, settings["night_share"], working_nights(calendar.nights, troubles))
    for number, night in enumerate(sorted(nights), 1):
        start_utc, end_utc = draw_window(rng, night, settings["hours"], calendar.slot_seconds)
        middle_utc, size = (start_utc + end_utc) / 2, rng.randint(*settings["targets"])
        for index in rng.sample(pool, min(CENTRE_TRIES, len(pool))):
            centre = targets[index].position
            altitude_deg, azimuth_deg = sky.alt_az_deg(centre, sky.sidereal_deg(middle_utc))
            if altitude_deg < lowest_deg:
                continue
            near = [each for each in pool if separation_deg(centre, targets[each].position) <= settings["radius_deg"]]
            if len(near) < size:
                continue
            terms = min(size, rng.randint(*settings["needed"])), threshold
            reward = float(round(rng.uniform(*settings["reward_range"]) / REWARD_STEP) * REWARD_STEP)
            chosen, wind = tuple(rng.sample(near, size)), None
            if "wind" in station and rng.random() < settings["behind_wind_share"]:
                sector = wind_sector(rng, azimuth_deg, station["wind"]["width_deg_range"])
                wind = Trouble("", WIND, start_utc, end_utc, sector, is_announced=True)
            yield Request(f"V4ALERT{number:04d}", start_utc, end_utc, chosen, *terms, reward, ""), wind
            break
