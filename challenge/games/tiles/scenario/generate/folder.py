"""From a base scenario's configs to a whole new scenario folder."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

from .....formats.errors import KitError
from .....formats.files import Json, write_text
from .....formats.shapes import ShapeError, check_shape
from .....formats.tables import format_table
from .....world.nights import Calendar, Twilight, make_calendar, night_row, slot_row
from .....world.sky import Sky
from .. import columns, limits
from ..config import Configs, config_path, sky_of
from ..config_shapes import CONFIG_SHAPES, TARGET_CLASSES
from ..manifest import write_manifest
from ..replace import replacing_scenario
from ..rows import request_row, tile_row
from ..windows import WINDOW_COLUMNS, NightSky
from .catalog import make_anomaly_rows, make_catalog
from .events import event_row, make_events
from .forecasts import draw_revisions, forecast_row
from .requests import make_requests
from .weather import make_weather_rows

PUBLISHED_WINDOW_NIGHTS = 3


def derive_configs(
    base: Configs,
    *,
    scenario_id: str,
    seed: int,
    days: int,
    wallclock_seconds: int = 7200,
    start_date: str | None = None,
    regions: int | None = None,
    tiles_per_region: int | None = None,
    coverage_weight: float | None = None,
) -> Configs:
    """A copy of `base` with these settings. What is None stays as the base has it."""
    configs = copy.deepcopy(base)
    survey, catalog, forecast = configs.calendar["survey"], configs.tile["catalog"], configs.weather["forecast"]
    for config in (configs.scenario, configs.tile, configs.weather, configs.request):
        config["seed"] = seed
    for section, key, value in (
        (configs.scenario, "scenario_id", scenario_id),
        (configs.scenario["competition"], "global_wallclock_seconds", wallclock_seconds),
        (configs.workflow, "global_wallclock_seconds", float(wallclock_seconds)),
        (survey, "days", days),
        (survey, "start_date", start_date),
        (catalog, "n_regions", regions),
        (catalog, "tiles_per_region", tiles_per_region),
        (catalog, "time_limited_window_days", max(1, min(catalog["time_limited_window_days"], days - 1))),
        (forecast, "horizon_days", max(1, min(forecast["horizon_days"], days - 3))),
        (configs.score, "coverage_bonus_weight", coverage_weight),
    ):
        if value is not None:
            section[key] = value
    return configs


def generate_scenario(configs: Configs, folder: Path) -> None:
    """Write the scenario that `configs` describe. An earlier one in `folder` goes only once this one is whole."""
    _check_settings(configs)
    with replacing_scenario(folder) as staging:
        (staging / "config").mkdir()
        (staging / columns.TABLES_DIR).mkdir(parents=True)
        for name, config in zip(Configs._fields, configs):
            write_text(config_path(staging, name), json.dumps(config, indent=2) + "\n")
        row_counts = {}
        for file_name, header, rows in _tables(configs):
            listed = list(rows)
            write_text(staging / columns.TABLES_DIR / file_name, format_table(header, listed))
            row_counts[file_name] = len(listed)
        write_manifest(staging, configs, row_counts)


def _check_settings(configs: Configs) -> None:
    for name, config in zip(Configs._fields, configs):
        try:
            check_shape(config, CONFIG_SHAPES[name])
        except ShapeError as error:
            raise KitError(f"cannot generate this scenario: {error}") from None
    catalog, models = configs.tile["catalog"], configs.tile["target_models"]
    tile_count = catalog["n_regions"] * catalog["tiles_per_region"]
    target_count = round(tile_count * sum(models[name]["mean_count_per_tile"] for name in TARGET_CLASSES))
    for what, count, limit in (("tiles", tile_count, limits.MAX_TILES), ("targets", target_count, limits.MAX_TARGETS)):
        if count > limit:
            raise KitError(f"{count:,} {what} are more than the limit of {limit:,}; ask for fewer")


def _calendar(config: Json, sky: Sky) -> Calendar:
    survey, settings = config["survey"], {**config["site"], **config["solver"]}
    twilight = Twilight(sky, *(settings[key] for key in Twilight._fields[1:]))
    return make_calendar(twilight, date.fromisoformat(survey["start_date"]), survey["days"], survey["slot_seconds"])


def _tables(configs: Configs) -> Iterator[tuple[str, Iterable[str], Iterable[Iterable[object]]]]:
    """Each table's file name, header and rows."""
    sky = sky_of(configs)
    calendar = _calendar(configs.calendar, sky)
    yield (*columns.NIGHTS, map(night_row, calendar.nights))
    yield (*columns.SLOTS, (slot_row(slot, calendar) for slot in calendar.slots))

    tiles, target_rows = make_catalog(configs.tile, sky, calendar)
    tile_ids = [tile.tile_id for tile in tiles]
    yield (*columns.TILES, map(tile_row, tiles))
    yield (*columns.TARGETS, target_rows)
    if anomaly_rows := make_anomaly_rows(configs.tile, tile_ids):
        yield (*columns.ANOMALIES, anomaly_rows)

    minimum_deg = configs.tile["geometry"]["minimum_altitude_deg"]
    skies = [NightSky(sky, night, calendar.slots, minimum_deg) for night in calendar.nights[:PUBLISHED_WINDOW_NIGHTS]]
    yield columns.WINDOWS_FILE, WINDOW_COLUMNS, (w.published.values() for night in skies for w in night.windows(tiles))

    events = make_events(configs.weather, calendar, tile_ids)
    yield (*columns.EVENTS, map(event_row, events))
    yield (*columns.WEATHER, make_weather_rows(configs.weather, calendar, events))
    revisions = draw_revisions(configs.weather, calendar, events, tile_ids)
    yield (*columns.FORECASTS, (forecast_row(number, each) for number, each in enumerate(revisions, 1)))

    requests = make_requests(configs.request, calendar.nights, tiles)
    yield (*columns.REQUESTS, map(request_row, requests))
    yield (*columns.REQUEST_TILES, ((r.request_id, *visits) for r in requests for visits in r.required_visits.items()))
