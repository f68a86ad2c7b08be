"""score_decisions.py"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..formats.errors import KitError
from ..formats.files import write_json
from ..games import find_scenario
from ..interface.game import AGENT_FAILURES, NATURAL_ENDINGS
from ..paths import REPORT_FILE
from .common import print_json, warn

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
    out.parent.mkdir(parents=True, exist_ok=True)
    write_json(out, report)
    print_json({**printed, "report": str(out)})
    return 0
