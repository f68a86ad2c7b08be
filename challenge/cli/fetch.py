"""fetch_scenario.py"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..games.tiles.scenario.columns import HIDDEN_TABLES
from ..paths import WORK_ROOT
from ..website.download import TAGS_FILE, active_scenarios, fetch_scenario, find_row
from .account import RETIRED, add_server_arguments, client_of
from .common import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", nargs="?", help="the scenario to download; without it, list them")
    parser.add_argument("--list", action="store_true", help="list the website's scenarios")
    parser.add_argument("--out", type=Path, help="the folder to write or replace (scenarios/SLUG)")
    add_server_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    warn(RETIRED)
    client = client_of(args)
    if args.list or not args.slug:
        for row in active_scenarios(client):
            keys = ("slug", "n_nights", "n_slots", "global_wallclock_seconds")
            slug, nights, slots, seconds = (client.shown(row.get(key)) for key in keys)
            weather = "public" if row.get("weather_public") else "hidden"
            print(f"{slug:<24} {nights:>4} nights {slots:>6} slots  wall clock {seconds:>5} s  weather {weather}")
        return 0
    row = find_row(client, args.slug)
    out = args.out or WORK_ROOT / "scenarios" / args.slug
    hidden = fetch_scenario(client, row, out)
    print(f"fetched {args.slug} into {out}; its files match the manifest")
    for name in hidden:
        print(f"skipped, not public: {name.as_posix()}" + (" (your copy is kept)" if (out / name).exists() else ""))
    if not all(table.path(out).exists() for table in HIDDEN_TABLES):
        warn("without its weather this scenario cannot be played here; make_scenario.py --base can make one like it")
    elif TAGS_FILE in hidden and not (out / TAGS_FILE).exists():
        warn("without its anomaly tags this scenario scores differently here and on the platform")
    return 0
