"""tiles.csv, targets.csv and tile_anomalies.csv."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from math import asin, degrees, log, radians, sin
from random import Random

from .....formats.files import Json
from .....world.nights import Calendar
from .....world.sky import Sky, position
from ..config_shapes import ANOMALY_TAGS, TARGET_CLASSES
from ..records import Tile
from ..windows import NightSky
from .draws import stream

NIGHTS_TO_BE_REACHABLE = 2  # a REQUIRED tile must survive one closed night


def make_catalog(config: Json, sky: Sky, calendar: Calendar) -> tuple[list[Tile], list[tuple[str, ...]]]:
    """The tiles, with positions rounded as the file holds them, and the rows of targets.csv."""
    rng = stream(config, "tiles")
    catalog = config["catalog"]
    regions = [list(_draw_region(rng, catalog, index, calendar)) for index in range(catalog["n_regions"])]
    minimum_deg = config["geometry"]["minimum_altitude_deg"]
    night_skies = [NightSky(sky, night, calendar.slots, minimum_deg) for night in calendar.nights]
    for region in regions:
        reachable = (index for index, tile in enumerate(region) if _is_reachable(tile, night_skies))
        for index in islice(reachable, catalog["required_per_region"]):
            region[index] = region[index]._replace(scheduling_class="REQUIRED")
            if index < catalog["time_limited_required_per_region"]:
                region[index] = _limit_in_time(region[index], catalog["time_limited_window_days"], sky, calendar)

    tiles = []
    targets: list[tuple[str, ...]] = []
    for tile in (tile for region in regions for tile in region):
        counts = [_draw_targets(rng, tile, name, config["target_models"][name], targets) for name in TARGET_CLASSES]
        rounded = position(round(tile.position.ra_deg, 6), round(tile.position.dec_deg, 6))
        tiles.append(tile._replace(position=rounded, target_counts=tuple(counts)))
    return tiles, targets


def _draw_region(rng: Random, catalog: Json, region_index: int, calendar: Calendar) -> Iterator[Tile]:
    width_deg = 360 / catalog["n_regions"]
    sin_south, sin_north = sin(radians(catalog["dec_min_deg"])), sin(radians(catalog["dec_max_deg"]))
    for index in range(catalog["tiles_per_region"]):
        ra_deg = (region_index * width_deg + rng.uniform(0.04, 0.96) * width_deg) % 360
        dec_deg = degrees(asin(rng.uniform(sin_south, sin_north)))
        yield Tile(
            tile_id=f"T{region_index * catalog['tiles_per_region'] + index + 1:05d}",
            position=position(ra_deg, dec_deg),
            exptime_seconds=rng.choice(catalog["nominal_exptime_choices_seconds"]),
            region_id=f"R{region_index:02d}",
            scheduling_class="FLEXIBLE",
            available_from_utc=calendar.nights[0].start_utc,
            available_until_utc=calendar.nights[-1].end_utc,
        )


def _is_reachable(tile: Tile, night_skies: list[NightSky]) -> bool:
    nights_up = (night for night in night_skies if any(night.eligible_runs(tile)))
    return len(list(islice(nights_up, NIGHTS_TO_BE_REACHABLE))) == NIGHTS_TO_BE_REACHABLE


def _limit_in_time(tile: Tile, window_nights: int, sky: Sky, calendar: Calendar) -> Tile:
    """Make the tile available only round the night on which it is highest at mid-night."""
    nights = calendar.nights
    altitudes = [sky.altitude_deg(tile.position, (night.start_utc + night.end_utc) / 2) for night in nights]
    first = max(0, min(altitudes.index(max(altitudes)) - window_nights // 2, len(nights) - window_nights))
    window = nights[first : first + window_nights]
    return tile._replace(available_from_utc=window[0].start_utc, available_until_utc=window[-1].end_utc)


def _draw_targets(rng: Random, tile: Tile, target_class: str, model: Json, rows: list[tuple[str, ...]]) -> int:
    mean = model["mean_count_per_tile"]
    count: int = max(1, round(rng.gauss(mean, mean * model["count_fractional_sigma"])))
    log_flux, weight = log(model["flux_median"]), f"{model['science_weight']:.4f}"
    for _ in range(count):
        flux = rng.lognormvariate(log_flux, model["flux_log_sigma"])
        redshift = max(0, rng.gauss(model["redshift_mean"], model["redshift_sigma"]))
        rows.append((f"TG{len(rows) + 1:08d}", tile.tile_id, target_class, f"{flux:.8f}", f"{redshift:.6f}", weight))
    return count


def make_anomaly_rows(config: Json, tile_ids: Sequence[str]) -> list[tuple[str, str]]:
    rng = stream(config, "tile_tags")
    counts = {tag: min(config.get("anomaly_tags", {}).get(f"{tag}_count", 0), len(tile_ids)) for tag in ANOMALY_TAGS}
    return sorted((tile_id, tag) for tag, count in counts.items() for tile_id in rng.sample(tile_ids, count))
