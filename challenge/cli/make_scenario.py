"""make_scenario.py"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..formats.errors import KitError
from ..games import DEFAULT_SCENARIO, GAMES, find_scenario
from ..interface.game import Flag
from .common import print_json, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", required=True, type=Path, help="the scenario folder to write")
    add("--base", default=DEFAULT_SCENARIO, help="the scenario whose settings are copied (dev-reference)")
    for name, by_game in _generator_flags().items():
        flag = next(iter(by_game.values()))
        meanings = "; ".join(f"{game}: {each.help}" for game, each in by_game.items())
        add(name, type=flag.parse, metavar=flag.metavar, help=meanings)
    add("--force", action="store_true", help="replace the scenario in --out")
    add("--validate-only", action="store_true", help="only load --out, and say what it holds")


def _generator_flags() -> dict[str, dict[str, Flag]]:
    """By the flag's name, and then by the game's."""
    flags: dict[str, dict[str, Flag]] = {}
    for game in GAMES.values():
        for flag in game.generator_flags:
            flags.setdefault(flag.name, {})[game.name] = flag
    return flags


def execute(args: argparse.Namespace) -> int:
    if args.validate_only:
        game, folder = find_scenario(args.out)
        print_json(game.describe(folder, warn))
        return 0
    if args.out.exists() and not args.force:
        raise KitError(f"{args.out} exists; choose another --out, or add --force to replace the scenario there")
    game, base = find_scenario(args.base, generate=False)
    options = {}
    for name, by_game in _generator_flags().items():
        key = name.removeprefix("--").replace("-", "_")
        if getattr(args, key) is not None:
            if game.name not in by_game:
                raise KitError(f"{name} is for scenarios of {' or '.join(by_game)}, and --base is one of {game.name}")
            options[key] = getattr(args, key)
    print_json(game.generate(base, args.out, options, warn))
    return 0
