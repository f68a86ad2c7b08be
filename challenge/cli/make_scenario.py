"""make_scenario.py"""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from ..formats.errors import KitError
from ..games import DEFAULT_SCENARIO, GAMES, find_scenario
from ..interface.game import AnyGame, Flag
from .common import print_json, warn

OWN_CARD_BASE = "v4-demo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # as from Python 3.14: -24.6,-70.4,-4 is no flag
    parser.set_defaults(refuse=parser.error)
    add("--out", type=Path, help="the scenario folder to write")
    add("--base", help="the scenario whose settings are copied, or the card whose targets are kept (dev-reference)")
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
    if not (args.out or (args.write_spec and not args.validate_only)):
        args.refuse("the following arguments are required: --out")
    if args.validate_only:
        game, folder = find_scenario(args.out)
        print_json(game.describe(folder, warn))
        return 0
    _check_outputs(args)
    keys = {name: name.removeprefix("--").replace("-", "_") for name in _generator_flags()}
    given = {name: games for name, games in _generator_flags().items() if getattr(args, keys[name]) is not None}
    game, base = find_scenario(args.base, generate=False) if args.base else _default_base(given)
    for name, by_game in given.items():
        if game.name not in by_game:
            raise KitError(f"{name} is for scenarios of {' or '.join(by_game)}, and --base is one of {game.name}")
    options = {keys[name]: getattr(args, keys[name]) for name in given}
    print_json(game.generate(base, args.out or args.write_spec, options, warn))
    return 0


def _check_outputs(args: argparse.Namespace) -> None:
    for flag, folder in (("--out", args.out), ("--write-spec", args.write_spec)):
        if folder and folder.exists() and not args.force:
            raise KitError(f"{folder} exists; choose another {flag}, or add --force to replace the scenario there")
    if args.out and args.write_spec:
        card, spec = args.out.resolve(), args.write_spec.resolve()
        if card.is_relative_to(spec) or spec.is_relative_to(card):
            raise KitError("--out and --write-spec need two folders, neither inside the other")


def _default_base(given: dict[str, dict[str, Flag]]) -> tuple[AnyGame, Path]:
    """A user's own targets or site need no base, but a fit or a design needs the card that it is for."""
    if wanting := [name for name in ("--like", "--design") if name in given]:
        raise KitError(f"{wanting[0]} needs --base, with the card or its public files")
    if given.keys() & {"--targets-csv", "--site", "--write-spec"}:
        return find_scenario(OWN_CARD_BASE, generate=False)
    return find_scenario(DEFAULT_SCENARIO)
