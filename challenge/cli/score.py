"""score_decisions.py"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import KitError
from ..files import write_json
from ..games.tiles.outputs import REPORT_FILE, score_file
from ..games.tiles.scenario.load import load_scenario
from ..paths import find_scenario
from ..run.play import AGENT_FAILURES
from .common import print_json, warn

TERMINATION_REASONS = ("trace_complete", "survey_complete", "global_wallclock_expired", *AGENT_FAILURES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scenario", required=True, help="a folder or a bundled name")
    add("--decisions", required=True, type=Path, help="the decisions.csv to score")
    add("--out", type=Path, help="the report to write (score_report.json beside the CSV)")
    add("--termination-reason", default="trace_complete", choices=TERMINATION_REASONS, help="for the report's record")
    add("--as-played", action="store_true", help="score an observe with no tile or program as a live run does")


def execute(args: argparse.Namespace) -> int:
    scenario = load_scenario(find_scenario(args.scenario), warn)
    _, report = score_file(scenario, args.decisions, args.termination_reason, as_played=args.as_played, warn=warn)
    out = (args.out or args.decisions.with_name(REPORT_FILE)).resolve()
    if out == args.decisions.resolve():
        raise KitError(f"the report would replace {args.decisions}; choose another --out")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_json(out, report)
    print_json(
        {
            "report": str(out),
            "termination_reason": report["termination_reason"],
            "score": report["score"],
            "completed_tiles": len(report["completion"]["completed_tiles"]),
            "required_missing": report["completion"]["required_missing"],
        }
    )
    return 0
