"""The best plan that we can find with the whole weather known, and a bound on any other."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ..formats.errors import KitError
from ..formats.files import Json, write_json
from ..games import open_scenario
from ..games.fibres import outputs as card_outputs
from ..games.fibres.cards.records import Card
from ..games.fibres.hindsight import losses as card_losses
from ..games.fibres.hindsight import planner as card_planner
from ..games.fibres.page import replay as card_replay
from ..games.tiles.episode import TileEpisode
from ..games.tiles.hindsight.losses import split_losses
from ..games.tiles.hindsight.planner import DEFAULT_EFFORT, MAX_EFFORT, Progress, check_plannable, plan
from ..games.tiles.outputs import score_file
from ..games.tiles.page.replay import write_replay
from ..games.tiles.rules.decisions import write_decisions
from ..interface.game import Run, Shown
from ..paths import DECISIONS_FILE, REPLAY_FILE, REPORT_FILE, RUN_FILE
from ..run.outputs import clear_outputs, run_record
from ..run.progress import ProgressLine
from ..run.stored import TRACE_FILES, as_shown, load_other_run
from .common import print_json, warn

SUMMARY_FILE = "hindsight.json"
PLAN_NAME = "hindsight plan"


class Planned(NamedTuple):
    """A plan whose trace and report have been written."""

    run: Run[Any]
    figures: Json  # for the summary: `total`, `upper_bound`, the game's own, and `vs` if there is a run
    files: dict[str, str]
    write_replay: Callable[..., None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--scenario",
        "--card",
        required=True,
        help="a folder or a bundled name: a card, or tiles under the practice rules",
    )
    add("--out", required=True, type=Path, help="the folder for the plan, its report and its replay")
    add("--vs", type=Path, metavar="RUN_DIR", help="a run's output folder: split its distance from the plan by cause")
    add("--effort", type=int, default=DEFAULT_EFFORT, help=f"from 1, a quick look, to {MAX_EFFORT} ({DEFAULT_EFFORT})")
    add("--quiet", action="store_true", help="show no progress")


def execute(args: argparse.Namespace) -> int:
    if not 1 <= args.effort <= MAX_EFFORT:
        raise KitError(f"--effort must be a whole number from 1 to {MAX_EFFORT}")
    scenario: Any = open_scenario(args.scenario, warn)
    is_card = isinstance(scenario, Card)
    (card_planner.check_plannable if is_card else check_plannable)(scenario)
    run = load_other_run(args.vs, scenario, warn) if args.vs else None
    if args.vs and args.vs.resolve() in ((args.out / name).resolve() for name in ("", *TRACE_FILES)):
        raise KitError(f"the plan would replace the run in {args.vs}; choose another --out")
    args.out.mkdir(parents=True, exist_ok=True)  # now, so that a bad path does not cost the planning
    progress = ProgressLine()

    def show_progress(phase: str, done: float) -> None:
        if not args.quiet and progress.is_due():
            progress.show(f"{phase}: {done:.0%}")

    planned = (_plan_card if is_card else _plan_tiles)(scenario, run, args.effort, args.out, show_progress)
    write_json(args.out / RUN_FILE, run_record(planned.run))
    the_plan, bound = Shown(planned.run, PLAN_NAME), planned.figures["upper_bound"]
    shown, other = (as_shown(run, run.agent or args.vs.resolve().name, args.vs), the_plan) if run else (the_plan, None)
    losses = planned.figures["vs"]["losses"] if run else None
    planned.write_replay(args.out / REPLAY_FILE, shown, other, {"upper_bound": bound, "losses": losses})
    files = {**planned.files, "score_report": REPORT_FILE, "replay": REPLAY_FILE, "summary": SUMMARY_FILE}
    summary = {
        "schema_version": "agent-observer-hindsight-v1",
        "scenario_id": scenario.scenario_id,
        "effort": args.effort,
        **planned.figures,
        "outputs": {name: str((args.out / file_name).resolve()) for name, file_name in files.items()},
    }
    write_json(args.out / SUMMARY_FILE, summary)
    if not args.quiet:
        progress.finish(f"the plan scores {summary['total']:,.2f}, and no trace exceeds {bound:,.2f}")
    print_json(summary)
    return 0


def _plan_tiles(scenario: Any, run: Run[Any] | None, effort: int, out: Path, progress: Progress) -> Planned:
    found = plan(scenario, effort, progress)
    clear_outputs(out)
    write_decisions(out / DECISIONS_FILE, found.decisions)
    survey, report = score_file(scenario, out / DECISIONS_FILE, "trace_complete")
    write_json(out / REPORT_FILE, report)
    figures = {**report["score"], "upper_bound": found.upper_bound, "completed_tiles": len(survey.banked)}
    if run:
        figures["vs"] = split_losses(survey, run.episode.survey)
    planned = Run(TileEpisode(survey), sources=Counter(hindsight=len(found.decisions)), agent=PLAN_NAME)
    return Planned(planned, figures, {"decisions": DECISIONS_FILE}, write_replay)


def _plan_card(card: Any, run: Run[Any] | None, effort: int, out: Path, progress: Progress) -> Planned:
    episode, bound = card_planner.plan(card, effort, run.episode if run else None, progress)
    planned = Run(
        episode, episode.ending or "agent_finished", sources=Counter(hindsight=len(episode.actions)), agent=PLAN_NAME
    )
    clear_outputs(out)
    report = card_outputs.write_files(planned, out, warn, False)
    figures = {
        "total": report["total"],
        **report["components"],
        "upper_bound": bound,
        **{key: report["counts"][key] for key in ("targets_observed", "required_missing")},
        "missed_required": card_losses.missed_required(episode.survey, episode.survey),
    }
    if run:
        figures["vs"] = card_losses.split_losses(episode.survey, run.episode.survey)
    return Planned(planned, figures, card_outputs.OUTPUT_FILES, card_replay.write_replay)
