"""The best plan that we can find with the whole weather known, and a bound on any other."""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

from ..formats.errors import KitError
from ..formats.files import write_json
from ..games import open_scenario
from ..games.tiles.episode import TileEpisode
from ..games.tiles.hindsight.losses import split_losses
from ..games.tiles.hindsight.planner import DEFAULT_EFFORT, MAX_EFFORT, check_plannable, plan
from ..games.tiles.outputs import score_file
from ..games.tiles.page.replay import write_replay
from ..games.tiles.rules.decisions import write_decisions
from ..games.tiles.scenario.records import Scenario
from ..interface.game import Run, Shown
from ..paths import DECISIONS_FILE, REPLAY_FILE, REPORT_FILE, RUN_FILE
from ..run.outputs import clear_outputs, run_record
from ..run.progress import ProgressLine
from ..run.stored import as_shown, load_other_run
from .common import print_json, warn

SUMMARY_FILE = "hindsight.json"
PLAN_NAME = "hindsight plan"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scenario", required=True, help="a folder or a bundled name, under the practice rules")
    add("--out", required=True, type=Path, help="the folder for the plan, its report and its replay")
    add("--vs", type=Path, metavar="RUN_DIR", help="a run's output folder: split its distance from the plan by cause")
    add("--effort", type=int, default=DEFAULT_EFFORT, help=f"from 1, a quick look, to {MAX_EFFORT} ({DEFAULT_EFFORT})")
    add("--quiet", action="store_true", help="show no progress")


def execute(args: argparse.Namespace) -> int:
    if not 1 <= args.effort <= MAX_EFFORT:
        raise KitError(f"--effort must be a whole number from 1 to {MAX_EFFORT}")
    scenario = open_scenario(args.scenario, warn)
    if not isinstance(scenario, Scenario):
        raise KitError(f"{args.scenario} is not a tile scenario, and only those can be planned in hindsight")
    check_plannable(scenario)
    run = load_other_run(args.vs, scenario, warn) if args.vs else None
    if args.vs and args.vs.resolve() in (args.out.resolve(), (args.out / DECISIONS_FILE).resolve()):
        raise KitError(f"the plan would replace the run in {args.vs}; choose another --out")
    args.out.mkdir(parents=True, exist_ok=True)  # now, so that a bad path does not cost the planning
    progress = ProgressLine()

    def show_progress(phase: str, done: float) -> None:
        if not args.quiet and progress.is_due():
            progress.show(f"{phase}: {done:.0%}")

    found = plan(scenario, args.effort, show_progress)
    clear_outputs(args.out)
    write_decisions(args.out / DECISIONS_FILE, found.decisions)
    survey, report = score_file(scenario, args.out / DECISIONS_FILE, "trace_complete")
    write_json(args.out / REPORT_FILE, report)
    planned = Run(TileEpisode(survey), sources=Counter(hindsight=len(found.decisions)), agent=PLAN_NAME)
    write_json(args.out / RUN_FILE, run_record(planned))
    split = split_losses(survey, run.episode.survey) if run else None
    the_plan = Shown(planned, PLAN_NAME)
    shown, other = (as_shown(run, run.agent or args.vs.resolve().name, args.vs), the_plan) if run else (the_plan, None)
    bounds = {"upper_bound": found.upper_bound, "losses": split and split["losses"]}
    write_replay(args.out / REPLAY_FILE, shown, other, bounds)
    files = {"decisions": DECISIONS_FILE, "score_report": REPORT_FILE, "replay": REPLAY_FILE, "summary": SUMMARY_FILE}
    summary = {
        "schema_version": "agent-observer-hindsight-v1",
        "scenario_id": scenario.scenario_id,
        "effort": args.effort,
        **report["score"],
        "upper_bound": found.upper_bound,
        "completed_tiles": len(survey.banked),
        **({"vs": split} if split else {}),
        "outputs": {name: str((args.out / file_name).resolve()) for name, file_name in files.items()},
    }
    write_json(args.out / SUMMARY_FILE, summary)
    if not args.quiet:
        progress.finish(f"the plan scores {summary['total']:,.2f}, and no trace exceeds {found.upper_bound:,.2f}")
    print_json(summary)
    return 0
