"""make_scenario.py"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import KitError
from ..files import Json, sha256_of
from ..games.tiles.scenario.config import read_configs
from ..games.tiles.scenario.generate.folder import derive_configs, generate_scenario
from ..games.tiles.scenario.load import load_scenario
from ..games.tiles.scenario.manifest import MANIFEST_FILE
from ..paths import SCENARIOS_DIR, find_scenario
from .common import print_json, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", required=True, type=Path, help="the scenario folder to write")
    add("--seed", type=int, help="needed to generate")
    add("--days", type=int, default=30, help="the number of nights (30)")
    add("--start-date", metavar="YYYY-MM-DD", help="the first night (the base's)")
    add("--regions", type=int, help="(the base's)")
    add("--tiles-per-region", type=int, help="(the base's)")
    add("--coverage-weight", type=float, help="coverage_bonus_weight; the competition uses 0.35 (the base's)")
    add("--scenario-id", help="(<out name>-seed-<seed>)")
    add("--wallclock", type=int, default=7200, metavar="SECONDS", help="an agent's time budget (7200)")
    add("--base", default=SCENARIOS_DIR / "dev-reference", help="the scenario whose configs are copied (dev-reference)")
    add("--force", action="store_true", help="replace the scenario in --out")
    add("--validate-only", action="store_true", help="only load --out, and say what it holds")


def execute(args: argparse.Namespace) -> int:
    if args.validate_only:
        print_json(_summarise(find_scenario(args.out)))
        return 0
    if args.seed is None:
        raise KitError("--seed is needed to generate a scenario; give any whole number")
    if args.out.exists() and not args.force:
        raise KitError(f"{args.out} exists; choose another --out, or add --force to replace the scenario there")
    configs = derive_configs(
        read_configs(find_scenario(args.base)),
        scenario_id=args.scenario_id or f"{args.out.resolve().name}-seed-{args.seed}",
        seed=args.seed,
        days=args.days,
        wallclock_seconds=args.wallclock,
        start_date=args.start_date,
        regions=args.regions,
        tiles_per_region=args.tiles_per_region,
        coverage_weight=args.coverage_weight,
    )
    generate_scenario(configs, args.out)
    print_json({**_summarise(args.out), "forecast_horizon_days": configs.weather["forecast"]["horizon_days"]})
    return 0


def _summarise(folder: Path) -> Json:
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
