"""python3 -m challenge inspect"""

from __future__ import annotations

import argparse
import sys

from ..formats.errors import KitError
from ..games import GAMES, game_of
from ..run.model_log import model_lines, read_model_log
from ..run.stored import load_run
from .common import add_stored_run_arguments, print_json, warn

CLOSEUPS = {name: closeup for game in GAMES.values() for name, closeup in game.closeups.items()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_stored_run_arguments(parser)
    for name, closeup in CLOSEUPS.items():
        add(f"--{name}", metavar=closeup.metavar, help=f"look at {closeup.help}")
    add("--all", action="store_true", help="list every penalty, not only the largest of each kind")
    add("--json", action="store_true", help="print one JSON object")


def execute(args: argparse.Namespace) -> int:
    run = load_run(args.run_dir, args.scenario, warn)
    scenario, game = run.episode.scenario, game_of(run.episode.scenario)
    asked = {name: value.strip() for name in CLOSEUPS if (value := getattr(args, name)) is not None}
    if foreign := [name for name in asked if name not in game.closeups]:
        raise KitError(f"a run of {game.name} has no --{foreign[0]}; use --{' or --'.join(game.closeups)}")
    closeups = {name: game.closeups[name].facts(run, value) for name, value in asked.items()}
    audit = game.audit(run)
    model = read_model_log(args.run_dir if args.run_dir.is_dir() else args.run_dir.parent)
    if args.json:
        ending = {"termination_reason": run.termination_reason or None, "error": run.error or None, "model": model}
        print_json({"scenario_id": scenario.scenario_id, **ending, **audit, **dict.fromkeys(game.closeups), **closeups})
        return 0
    remark = ": ".join(filter(None, (run.termination_reason, run.error)))
    lines = [f"{scenario.scenario_id}: total {audit['total']:,.6f}" + (f" ({remark})" if remark else "")]
    for name, facts in closeups.items():
        lines += game.closeups[name].lines(facts)
    if not closeups:
        lines += game.audit_lines(audit, args.all)
        lines += ["", *model_lines(model)] if model else []
    printable = ("".join(each if each.isprintable() else " " for each in line) for line in lines)  # reasons are free
    sys.stdout.buffer.write(("\n".join(printable) + "\n").encode(sys.stdout.encoding, "replace"))
    return 0
