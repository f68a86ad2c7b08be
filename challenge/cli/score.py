"""score_decisions.py"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..formats.errors import KitError
from ..formats.files import Json, read_json, write_json
from ..games import GAMES, find_scenario
from ..interface.game import AGENT_FAILURES, NATURAL_ENDINGS, AnyGame
from ..paths import REPORT_FILE, WORKFLOW_FILE
from .common import print_json, warn

SECOND_REPORT_FILE = "rescored_report.json"
TERMINATION_REASONS = ("trace_complete", *NATURAL_ENDINGS, "global_wallclock_expired", *AGENT_FAILURES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scenario", required=True, help="a folder or a bundled name")
    add("--decisions", required=True, type=Path, help="the trace to score: a decisions.csv or an actions.jsonl")
    add("--out", type=Path, help="the report to write (score_report.json beside the trace)")
    add("--termination-reason", choices=TERMINATION_REASONS, help="for the report's record")
    add("--as-played", action="store_true", help="score an observe with no tile or program as a live run does")


def execute(args: argparse.Namespace) -> int:
    game, folder = find_scenario(args.scenario)
    report, printed = game.score(game.load(folder, warn), args.decisions, args.termination_reason, args.as_played, warn)
    out = (args.out or args.decisions.with_name(REPORT_FILE)).resolve()
    if out == args.decisions.resolve():
        raise KitError(f"the report would replace {args.decisions}; choose another --out")
    is_a_runs_own = out.name == REPORT_FILE and (
        out.parent == args.decisions.resolve().parent or out.with_name(WORKFLOW_FILE).exists()
    )
    if is_a_runs_own and (stored := _other_total(game, out, report, args.decisions)) is not None:
        cause = f"{out} has another total, {stored}, and may be of another scenario"
        if args.out:
            raise KitError(f"{cause}; choose another --out")
        warn(f"{cause}, so it is kept, and this report is {SECOND_REPORT_FILE}")
        out = out.with_name(SECOND_REPORT_FILE)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_json(out, report)
    print_json({**printed, "report": str(out)})
    return 0


def _other_total(game: AnyGame, path: Path, report: Json, trace: Path) -> object:
    """No digest covers the weather, so only a stored report's result can show that it is of this scenario."""
    try:
        stored = read_json(path)
    except KitError:
        return None
    totals = (each.read_report(stored)[0] for each in GAMES.values())
    total = next((each for each in totals if each is not None), None)
    return None if total == game.read_report(report)[0] or game.is_of_other_trace(stored, trace) else total
