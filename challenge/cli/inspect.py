"""python3 -m challenge inspect"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from ..formats.errors import KitError
from ..formats.files import Json
from ..games import GAMES, game_of
from ..games.fibres.downloads import closeups as download_closeups
from ..games.fibres.downloads import text as download_text
from ..games.fibres.downloads.audit import audit_download, overview
from ..games.fibres.downloads.finding import card_folders, errors_in, has_results, is_download, root_of
from ..games.fibres.downloads.records import Download
from ..run.model_log import model_lines, read_model_log
from .common import print_json
from .opening import SOURCE_HELP, add_opening_arguments, open_run

CLOSEUPS = {name: closeup for game in GAMES.values() for name, closeup in game.closeups.items()}
DOWNLOAD_CLOSEUPS = {
    "night": (download_closeups.night_closeup, download_text.night_lines),
    "target": (download_closeups.target_closeup, download_text.target_lines),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run_dir", type=Path, metavar="RUN_DIR", help=SOURCE_HELP)
    add_opening_arguments(parser)
    for name, closeup in CLOSEUPS.items():
        add(f"--{name}", metavar=closeup.metavar, help=f"look at {closeup.help}")
    add("--all", action="store_true", help="list every penalty, not only the largest of each kind")
    add("--json", action="store_true", help="print one JSON object")


def execute(args: argparse.Namespace) -> int:
    asked = {name: value.strip() for name in CLOSEUPS if (value := getattr(args, name)) is not None}
    if is_download(args.run_dir) and not (asked or args.card or args.scenario):
        root = root_of(args.run_dir)
        if [has_results(each) for each in card_folders(root)] != [True] or errors_in(root):
            cards = overview(root)
            return _print(args, cards, download_text.overview_lines(cards))
    run = open_run(args.run_dir, args)
    if isinstance(run, Download):
        return _inspect_download(run, asked, args)
    scenario, game = run.episode.scenario, game_of(run.episode.scenario)
    if foreign := [name for name in asked if name not in game.closeups]:
        raise KitError(f"a run of {game.name} has no --{foreign[0]}; use --{' or --'.join(game.closeups)}")
    closeups = {name: game.closeups[name].facts(run, value) for name, value in asked.items()}
    audit = game.audit(run)
    model = read_model_log(args.run_dir if args.run_dir.is_dir() else args.run_dir.parent)
    ending = {"termination_reason": run.termination_reason or None, "error": run.error or None, "model": model}
    facts = {"scenario_id": scenario.scenario_id, **ending, **audit, **dict.fromkeys(game.closeups), **closeups}
    lines = [_heading(facts), *(line for name in closeups for line in game.closeups[name].lines(facts[name]))]
    if not closeups:
        lines += game.audit_lines(audit, args.all)
        lines += ["", *model_lines(model)] if model else []
    return _print(args, facts, lines)


def _inspect_download(download: Download, asked: dict[str, str], args: argparse.Namespace) -> int:
    if foreign := [name for name in asked if name not in DOWNLOAD_CLOSEUPS]:
        raise KitError(f"a download has no --{foreign[0]}; use --{' or --'.join(DOWNLOAD_CLOSEUPS)}")
    facts = {
        "scenario_id": download.scenario_id,
        "termination_reason": download.termination_reason,
        "error": download.error or None,
        **audit_download(download),
        **dict.fromkeys(DOWNLOAD_CLOSEUPS),
        **{name: DOWNLOAD_CLOSEUPS[name][0](download, value) for name, value in asked.items()},
    }
    closeups = [line for name in asked for line in DOWNLOAD_CLOSEUPS[name][1](facts[name])]
    return _print(args, facts, [_heading(facts), *(closeups or download_text.audit_lines(facts, args.all))])


def _heading(facts: Json) -> str:
    remark = ": ".join(filter(None, (facts["termination_reason"], facts["error"])))
    return f"{facts['scenario_id']}: total {facts['total']:,.6f}" + (f" ({remark})" if remark else "")


def _print(args: argparse.Namespace, facts: Json, lines: Iterable[str]) -> int:
    if args.json:
        print_json(facts)
        return 0
    printable = ("".join(each if each.isprintable() else " " for each in line) for line in lines)  # reasons are free
    sys.stdout.buffer.write(("\n".join(printable) + "\n").encode(sys.stdout.encoding, "replace"))
    return 0
