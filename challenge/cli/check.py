"""python3 -m challenge check AGENT"""

from __future__ import annotations

import argparse
import sys
from functools import partial
from pathlib import Path

from ..agents.contestants import with_source
from ..agents.finding import REGISTRY, find_agent
from ..games import game_of, open_scenario
from ..interface.game import AnyRun, Scenario
from ..paths import AGENT_DIR
from ..run.progress import ProgressLine, describe_run
from ..website.check import FAILED, check_agent
from ..website.trial import ANSWER_TIMEOUT_SECONDS, Trial, play_trial, try_games
from .common import check_positive, warn
from .model_check import check_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("agent", nargs="?", default=str(AGENT_DIR), help="an agent, in any form that run takes (agent/)")
    add("--agent-cwd", type=Path, metavar="DIR", help="take the agent as a command, and run it in this folder")
    add("--scenario", "--card", help="a folder or a bundled name (a short one of each game that the agent plays)")
    add("--wallclock", type=float, metavar="SECONDS", help="the time budget (the scenario's)")
    add(
        "--answer-timeout",
        type=float,
        default=ANSWER_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help="the silence that counts as a hang (%(default)g)",
    )
    add("--python", default=sys.executable, help="the interpreter that runs the agent (this one)")
    add("--model", action="store_true", help="test instead how well the agent's language model reads duty logs")
    add("--notes", type=int, default=6, metavar="N", help="how many logs --model sends, one call each (6)")
    add("--quiet", action="store_true", help="show no progress")


def execute(args: argparse.Namespace) -> int:
    check_positive({"--wallclock": args.wallclock, "--answer-timeout": args.answer_timeout, "--notes": args.notes})
    warnings: list[str] = []
    agent = find_agent(args.agent, warnings.append, args.agent_cwd)
    if args.model:
        return 0 if check_model(agent, args.notes, partial(print, flush=True), warn) else 1
    agent.check_manifest()
    for warning in warnings:
        warn(warning)
    if agent.is_strategy and agent.path.name != agent.entry and not (agent.imported or args.agent in REGISTRY):
        warn(f"name this file {agent.entry} before you pack it: an agent looks for no other name")
    if Path(args.agent).is_dir() and not agent.command:
        agent = with_source(agent)  # it then plays with only the files that would be packed

    def play(scenario: Scenario) -> Trial:
        progress = ProgressLine()

        def show_progress(run: AnyRun) -> None:
            if progress.is_due():
                progress.show(describe_run(run))

        shows_progress = not args.quiet and sys.stderr.isatty()
        trial = play_trial(
            scenario,
            agent,
            python=args.python,
            wallclock_seconds=args.wallclock,
            answer_timeout_seconds=args.answer_timeout,
            watchers=(show_progress,) if shows_progress else (),
        )
        if shows_progress:
            progress.show("")
            sys.stderr.write("\r")
        return trial

    if args.scenario:
        trials = [play(open_scenario(args.scenario, warn))]
    else:
        trials = list(try_games(agent, lambda game: play(open_scenario(game.check_scenario, warn)), warn).values())
    failed = {}
    for trial in trials:
        scenario = trial.run.episode.scenario
        print(f"checking {args.agent} on {scenario.scenario_id} ({game_of(scenario).name}), with any model off")
        for step, verdict in check_agent(agent, trial, partial(play, scenario)):
            print(f"{verdict.status:<8}{step:<18}{verdict.summary}", *verdict.evidence, sep="\n          ", flush=True)
            if verdict.status == FAILED:
                failed[step] = True
    print(f"failed: {', '.join(failed)}" if failed else "passed")
    return 1 if failed else 0
