"""python3 -m challenge check AGENT"""

from __future__ import annotations

import argparse
import sys

from ..errors import KitError, ignore
from ..game import AnyRun
from ..games import open_scenario
from ..lab.contestants.registry import REGISTRY, resolve_agent
from ..paths import AGENT_DIR
from ..run.agents import strategy_game
from ..run.progress import ProgressLine, describe_run
from ..website.check import FAILED, check_agent
from ..website.trial import ANSWER_TIMEOUT_SECONDS, Trial, play_trial
from .common import warn

MAX_SECONDS = 1e9  # only to keep infinity out


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("agent", nargs="?", default=str(AGENT_DIR), help="a script, a folder, a strategy file or id (agent/)")
    add("--scenario", default="demo-week", help="a folder or a bundled name (demo-week)")
    add("--wallclock", type=float, metavar="SECONDS", help="the time budget (the scenario's)")
    add(
        "--answer-timeout",
        type=float,
        default=ANSWER_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help="the silence that counts as a hang (%(default)g)",
    )
    add("--python", default=sys.executable, help="the interpreter that runs the agent (this one)")
    add("--quiet", action="store_true", help="show no progress")


def execute(args: argparse.Namespace) -> int:
    for flag, seconds in (("--wallclock", args.wallclock), ("--answer-timeout", args.answer_timeout)):
        if seconds is not None and not 0 < seconds < MAX_SECONDS:
            raise KitError(f"{flag} must be a number of seconds above 0")
    agent = resolve_agent(args.agent)
    scenario = open_scenario(args.scenario, warn)
    game = strategy_game(agent.path)
    if game and agent.path.name != (name := game.wrapper.strategy_name) and args.agent not in REGISTRY:
        warn(f"name this file {name} before you upload it: the website runs any other name as agent.py")
    warners = iter((warn, ignore))  # the second run would repeat the first's warnings

    def play() -> Trial:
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
            warn=next(warners),
        )
        if shows_progress:
            progress.show("")
            sys.stderr.write("\r")
        return trial

    print(f"checking {args.agent} on {scenario.scenario_id}, with any model off", flush=True)
    failed = []
    for step, verdict in check_agent(agent, play):
        print(f"{verdict.status:<8}{step:<18}{verdict.summary}", *verdict.evidence, sep="\n          ", flush=True)
        if verdict.status == FAILED:
            failed.append(step)
    print(f"failed: {', '.join(failed)}" if failed else "passed")
    return 1 if failed else 0
