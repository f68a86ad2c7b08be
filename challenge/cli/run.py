"""local_runner.py"""

from __future__ import annotations

import argparse
import sys
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from ..formats.errors import KitError, ignore
from ..games import DEFAULT_SCENARIO, game_of, open_scenario
from ..interface.game import AGENT_FAILURES, AnyRun
from ..lab.contestants.contestant import Contestant, find_contestant
from ..lab.contestants.registry import address_of, resolve_agent_or_command
from ..lab.debugging.player import DebugPlayer, check_debuggable
from ..lab.playing.runs import runnable
from ..paths import AGENT_DIR, LOG_FILE, REPLAY_FILE
from ..run.agents import Agent
from ..run.interrupts import Interrupts
from ..run.local import play_in_subprocess
from ..run.model_log import failure_warning, read_model_log
from ..run.outputs import summarise, write_outputs
from ..run.process import ProcessSettings
from ..run.progress import ProgressLine, describe_run
from ..run.stored import as_shown
from .common import EXIT_INTERRUPTED, check_positive, parse_settings, print_json, warn

EXIT_AGENT_FAILED = 2
LOG_TAIL_LINES = 15
LOG_TAIL_LINE_CHARACTERS = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scenario", "--card", default=DEFAULT_SCENARIO, help="a folder or a bundled name (dev-reference)")
    add("--agent", help="a folder, a zip, a script, a bare strategy file, a strategy id or a command (agent/)")
    add("--agent-cwd", type=Path, metavar="DIR", help="take --agent as a command, and run it in this folder")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="override a constant of the agent; repeatable")
    add("--nights", type=int, metavar="N", help="stop after the first N nights")
    add("--debug", action="store_true", help="run the strategy in this process, for breakpoint() and print")
    add("--wallclock", type=float, metavar="SECONDS", help="the time budget (the scenario's)")
    add("--speed-factor", type=float, default=1.0, metavar="X", help="a CPU clock charges CPU time over this (1)")
    add("--out", type=Path, default=Path("run_output"), help="the output folder (run_output)")
    add("--python", default=sys.executable, help="the interpreter that runs the agent (this one)")
    add("--init-timeout", type=float, default=30.0, metavar="SECONDS", help="for the agent to read initialize (30)")
    add("--grace", type=float, default=30.0, metavar="SECONDS", help="for the agent to exit after finish (30)")
    add("--inherit-env", action="store_true", help="give the agent your environment variables")
    add("--replay-model", type=Path, metavar="RUN_DIR", help="answer the model's calls from an earlier run's log")
    add("--show-agent-stderr", action="store_true", help="send the agent's stderr here, not to agent.log")
    add("--keep-initial-publication", action="store_true", help="keep initialize in workflow_result.json")
    add("--no-replay", action="store_true", help="do not write decision_replay.html")
    add("--quiet", action="store_true", help="show no progress")


def execute(args: argparse.Namespace) -> int:
    started_at = time.monotonic()
    check_positive(
        {"--wallclock": args.wallclock, "--init-timeout": args.init_timeout, "--speed-factor": args.speed_factor}
    )
    check_positive({"--grace": args.grace or None, "--nights": args.nights})
    if args.agent_cwd and not args.agent:
        raise KitError('--agent-cwd goes with a command, such as --agent "node agent.js"')
    agent_name = args.agent or str(AGENT_DIR)
    agent = resolve_agent_or_command(agent_name, args.agent_cwd)
    run = _play(args, agent, _contestant(args, agent_name, agent))
    run.agent = Path(agent_name).resolve().name
    report = write_outputs(run, args.out, warn, keep_initial_publication=args.keep_initial_publication)
    summary = summarise(run, report, args.out)
    if not args.no_replay and _write_replay(run, args.out / REPLAY_FILE):
        summary["outputs"]["replay"] = str((args.out / REPLAY_FILE).resolve())
    _explain_trouble(run, args.out / LOG_FILE, args.quiet)
    print_json({**summary, "runner_seconds": round(time.monotonic() - started_at, 3)})
    if run.interrupted:
        return EXIT_INTERRUPTED
    return EXIT_AGENT_FAILED if run.termination_reason in AGENT_FAILURES else 0


def _contestant(args: argparse.Namespace, name: str, agent: Agent) -> Contestant | None:
    """Only --set and --debug need the agent's source."""
    if not (args.set or args.debug):
        return None
    if agent.command:
        raise KitError("--set and --debug need a Python agent's file or folder, not a command")
    contestant = find_contestant(name, parse_settings(args.set), warn)
    if args.debug:
        check_debuggable(contestant)
    return contestant


def _play(args: argparse.Namespace, agent: Agent, contestant: Contestant | None) -> AnyRun:
    scenario, progress = open_scenario(args.scenario, warn), ProgressLine()

    def show_progress(run: AnyRun) -> None:
        if progress.is_due():
            progress.show(describe_run(run))

    with runnable(contestant) if contestant else nullcontext(agent) as playing:
        run = play_in_subprocess(
            scenario,
            playing,
            args.out,
            wallclock_seconds=args.wallclock,
            speed_factor=args.speed_factor,
            nights=args.nights,
            python=args.python,
            inherit_env=args.inherit_env,
            replayed_model_log=args.replay_model,
            settings=ProcessSettings(args.init_timeout, grace_seconds=args.grace, show_stderr=args.show_agent_stderr),
            make_player=partial(DebugPlayer, contestant, game_of(scenario)) if contestant and args.debug else None,
            watchers=() if args.quiet or args.debug else (show_progress,),
            warn=ignore if contestant else warn,  # finding it has warned already
        )
    if not args.quiet:
        progress.finish(describe_run(run))
    if not agent.command:
        source = (
            contestant.record if contestant else {"address": address_of(args.agent or str(AGENT_DIR)), "settings": {}}
        )
        run.contestant = {
            **source,
            "wallclock_seconds": run.episode.clock.budget_seconds,
            "speed_factor": args.speed_factor,
        }
    return run


def _write_replay(run: AnyRun, path: Path) -> bool:
    """The run's results are safe by now, so a page that cannot be written is only a warning."""
    try:
        with Interrupts() as interrupts:
            game_of(run.episode.scenario).write_page(path, as_shown(run, run.agent, path.parent), None)
    except KitError as error:
        warn(f"no replay: {error}")
        return False
    finally:
        run.interrupted |= interrupts.received
    return True


def _explain_trouble(run: AnyRun, log_path: Path, quiet: bool) -> None:
    if run.fallbacks:
        warn(f"the strategy failed {run.fallbacks} times, and rank 1 was taken instead; {log_path} has the first cause")
    if trouble := failure_warning(read_model_log(log_path.parent) or run.model):
        warn(trouble)
    if run.interrupted:
        warn("interrupted; the decisions committed so far are kept and scored")
    if run.error:
        print(f"{run.termination_reason}: {run.error}", file=sys.stderr)
        if not quiet:
            for line in log_path.read_text(encoding="utf-8", errors="replace").splitlines()[1:][-LOG_TAIL_LINES:]:
                print(f"  {LOG_FILE}: {line[:LOG_TAIL_LINE_CHARACTERS]}", file=sys.stderr)
