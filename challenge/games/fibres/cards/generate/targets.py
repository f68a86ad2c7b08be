"""The catalogue: classes, required targets, positions and fluxes."""

from __future__ import annotations

from bisect import bisect
from itertools import accumulate
from math import acos, atan2, cos, degrees, hypot, inf, log, radians, sin, sqrt
from random import Random

from .....formats.errors import UnfitSeed
from .....formats.files import Json
from .....formats.timestamps import DAY_SECONDS
from .....world.nights import Night
from .....world.sky import SIDEREAL_DEG_PER_DAY, Sky, Vector, position
from ..config_shapes import TARGET_CLASSES
from ..records import Target
from .footprint import Component, Origin, ra_dec_deg

_DEG_PER_SECOND = SIDEREAL_DEG_PER_DAY / DAY_SECONDS
_RA_BIN_DEG = 10  # positions this close in right ascension have about the same best nights


class Visibility:
    """Whether a position stays high enough, for long enough, on some night."""

    def __init__(self, config: Json, sky: Sky, nights: list[Night]) -> None:
        self._sin_limit = sin(radians(config["minimum_altitude_deg"]))
        self._sin_lat, self._cos_lat = sin(radians(sky.latitude_deg)), cos(radians(sky.latitude_deg))
        self._needed_deg = _DEG_PER_SECOND * config["minimum_window_seconds"] or -inf
        spans = [(sky.sidereal_deg(n.dusk_utc), _DEG_PER_SECOND * (n.dawn_utc - n.dusk_utc)) for n in nights]
        self._best_first = [  # so that the first night nearly always settles it
            sorted(spans, key=lambda span: abs((span[0] + span[1] / 2 - ra_deg + 180) % 360 - 180))
            for ra_deg in range(_RA_BIN_DEG // 2, 360 + _RA_BIN_DEG, _RA_BIN_DEG)
        ]

    def allows(self, ra_deg: float, dec_deg: float) -> bool:
        dec = radians(dec_deg)
        cos_reach = (self._sin_limit - self._sin_lat * sin(dec)) / (self._cos_lat * cos(dec))
        if cos_reach >= 1:
            return False
        reach_deg = degrees(acos(cos_reach)) if cos_reach > -1 else 720
        for dusk_deg, length_deg in self._best_first[int(ra_deg / _RA_BIN_DEG)]:
            transit_deg = (ra_deg - dusk_deg) % 360
            for middle in (transit_deg, transit_deg - 360, transit_deg + 360):
                if min(length_deg, middle + reach_deg) - max(0, middle - reach_deg) >= self._needed_deg:
                    return True
        return False


def draw_targets(
    catalog: Json, rng: Random, components: list[Component], sky: Sky, nights: list[Night]
) -> list[Target]:
    """The targets, with their figures rounded as targets.csv has them."""
    config, visibility = catalog["targets"], Visibility(catalog["observability"], sky, nights)
    total, attempts = config["total_count"], catalog["observability"]["max_position_attempts"]
    classes = _classes(config["class_fractions"], total)
    rng.shuffle(classes)
    required = set(rng.sample(range(total), round(total * config["required_fraction"])))
    *running_areas, total_area = accumulate(component.area_deg2 for component in components)

    def scatter() -> Vector:
        component = components[bisect(running_areas, rng.random() * total_area)]  # as `choices` picks, but faster
        return component.origin.walk(rng.uniform(0, 360), component.reach_deg * sqrt(rng.uniform(0, 1)))

    def near_cluster() -> Vector:
        cluster, sigma_deg = rng.choice(clusters), config["cluster_sigma_deg"]
        east_deg, north_deg = rng.gauss(0, sigma_deg), rng.gauss(0, sigma_deg)
        return cluster.walk(degrees(atan2(east_deg, north_deg)), hypot(east_deg, north_deg))

    def is_inside(v: Vector) -> bool:
        return any(component.holds(v) for component in components)

    def place() -> tuple[float, float]:
        for _ in range(attempts):
            v = near_cluster() if rng.random() < config["clustered_fraction"] else scatter()
            if is_inside(v) and visibility.allows(*(spot := ra_dec_deg(v))):
                return spot
        raise UnfitSeed("too little of this seed's footprint can be observed on these nights; choose other dates")

    clusters: list[Origin] = []
    while len(clusters) < config["n_cluster_centers"]:
        if is_inside(centre := scatter()):
            clusters.append(Origin(*ra_dec_deg(centre)))

    targets = []
    for index, name in enumerate(classes):
        (ra_deg, dec_deg), model = place(), config["models"][name]
        flux = round(rng.lognormvariate(log(model["flux_median"]), model["flux_log_sigma"]), 8)
        spot = position(round(ra_deg, 6) % 360, round(dec_deg, 6))
        targets.append(Target(f"V4T{index + 1:06d}", spot, name, flux, model["science_weight"], index in required))
    return targets


def _classes(fractions: Json, total: int) -> list[str]:
    counts = {name: round(total * fractions[name]) for name in TARGET_CLASSES}
    missing = total - sum(counts.values())
    by_error = sorted(counts, key=lambda name: (abs(total * fractions[name] - counts[name]), name), reverse=True)
    for name in by_error[: abs(missing)]:
        counts[name] += 1 if missing > 0 else -1
    return [name for name, count in counts.items() for _ in range(count)]
