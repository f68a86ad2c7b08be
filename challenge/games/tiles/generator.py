"""The tile game's part of make-scenario."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...formats.errors import KitError, Warn
from ...formats.files import Json, sha256_of
from ...interface.game import Flag
from ...paths import SCENARIOS_DIR
from .scenario.config import read_configs
from .scenario.generate.folder import derive_configs, generate_scenario
from .scenario.load import load_scenario
from .scenario.manifest import MANIFEST_FILE

FLAGS = (
    Flag("--seed", int, "needed to generate"),
    Flag("--days", int, "the number of nights (30)"),
    Flag("--start-date", str, "the first night (the base's)", "YYYY-MM-DD"),
    Flag("--regions", int, "(the base's)"),
    Flag("--tiles-per-region", int, "(the base's)"),
    Flag("--coverage-weight", float, "coverage_bonus_weight; the competition uses 0.35 (the base's)"),
    Flag("--scenario-id", str, "(<out name>-seed-<seed>)"),
    Flag("--wallclock", int, "an agent's time budget (7200)", "SECONDS"),
)


def generate(base: Path, out: Path, options: Mapping[str, Any], warn: Warn) -> Json:
    if "seed" not in options:
        raise KitError("--seed is needed to generate a scenario; give any whole number")
    settings = {"days": 30, **options}
    settings["scenario_id"] = options.get("scenario_id") or f"{out.resolve().name}-seed-{options['seed']}"
    settings["wallclock_seconds"] = settings.pop("wallclock", 7200)
    configs = derive_configs(read_configs(base), **settings)
    generate_scenario(configs, out)
    return {**describe(out, warn), "forecast_horizon_days": configs.weather["forecast"]["horizon_days"]}


def generate_trial(folder: Path) -> None:
    """One night under the practice rules."""
    template = read_configs(SCENARIOS_DIR / "demo-week")
    generate_scenario(derive_configs(template, scenario_id="pack-trial", seed=1, days=1), folder)


def describe(folder: Path, warn: Warn) -> Json:
    scenario = load_scenario(folder, warn)
    manifest = folder / MANIFEST_FILE
    return {
        "scenario_id": scenario.scenario_id,
        "seed": scenario.configs.scenario["seed"],
        "global_wallclock_seconds": int(scenario.wallclock_seconds),
        "n_nights": len(scenario.nights),
        "n_slots": len(scenario.slots),
        "n_tiles": len(scenario.tiles),
        "n_targets": scenario.target_count,
        "n_requests": len(scenario.requests),
        "n_events": len(scenario.events),
        **({"n_anomaly_tags": len(scenario.anomaly_tags)} if scenario.anomaly_tags else {}),
        "checksum": sha256_of(manifest) if manifest.exists() else None,
        "contract": scenario.configs.score["schema_version"],
        "start_date": scenario.nights[0].night_date,
        "path": str(folder.resolve()),
    }
