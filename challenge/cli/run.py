"""local_runner.py"""

from __future__ import annotations

import argparse
import sys
import time
from pathlib import Path

from ..agents.contestants import with_settings, with_source
from ..agents.debugging import check_debuggable
from ..agents.finding import find_agent
from ..agents.hosted import HostedPlayer
from ..agents.launch import Launch
from ..agents.playing import play_launched
from ..agents.process import ProcessPlayer, ProcessSettings
from ..agents.record import Agent
from ..formats.errors import KitError
from ..formats.files import write_text
from ..formats.folders import claiming
from ..games import DEFAULT_SCENARIO, game_of, open_scenario
from ..interface.clocks import RealTime
from ..interface.game import AGENT_FAILURES, AnyRun, Scenario
from ..paths import AGENT_DIR, LOG_FILE, REPLAY_FILE
from ..run.interrupts import Interrupts
from ..run.model_log import failure_warning, idle_remark, read_model_log
from ..run.outputs import summarise, write_outputs
from ..run.play import Player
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
    add("--slow-engine", action="store_true", help="count the real time that the organisers' engine would take")
    add("--turn-delay", type=float, default=0.0, metavar="SECONDS", help="count this much real time between turns (0)")
    add("--real-time-cap", type=float, metavar="SECONDS", help="a card's cap on real time (twice the budget)")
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
    check_positive({"--turn-delay": args.turn_delay or None, "--real-time-cap": args.real_time_cap})
    if args.agent_cwd and not args.agent:
        raise KitError('--agent-cwd goes with a command, such as --agent "node agent.js"')
    agent = with_settings(find_agent(args.agent or AGENT_DIR, warn, args.agent_cwd), parse_settings(args.set), warn)
    if args.debug:
        check_debuggable(agent := with_source(agent))
    scenario = open_scenario(args.scenario, warn)
    agent.check_plays(game_of(scenario))
    with claiming(args.out):
        run = _play(args, agent, scenario)
        report = write_outputs(run, args.out, warn, keep_initial_publication=args.keep_initial_publication)
        summary = summarise(run, report, args.out)
        if not args.no_replay and _write_replay(run, args.out / REPLAY_FILE):
            summary["outputs"]["replay"] = str((args.out / REPLAY_FILE).resolve())
        _explain_trouble(run, args.out / LOG_FILE, args.quiet)
    print_json({**summary, "runner_seconds": round(time.monotonic() - started_at, 3)})
    if run.interrupted:
        return EXIT_INTERRUPTED
    return EXIT_AGENT_FAILED if run.termination_reason in AGENT_FAILURES else 0


def _play(args: argparse.Namespace, agent: Agent, scenario: Scenario) -> AnyRun:
    progress = ProgressLine()
    real_time = RealTime(args.slow_engine, args.turn_delay, args.real_time_cap)

    def show_progress(run: AnyRun) -> None:
        if progress.is_due():
            progress.show(describe_run(run))

    def make_player(launch: Launch, log_path: Path) -> Player:
        if args.debug:
            write_text(log_path, "# under --debug the agent's stderr goes to the terminal\n")
            return HostedPlayer(agent, debug=launch)
        settings = ProcessSettings(args.init_timeout, grace_seconds=args.grace, show_stderr=args.show_agent_stderr)
        return ProcessPlayer(launch, log_path, settings)

    run = play_launched(
        scenario,
        agent,
        args.out,
        make_player,
        python=args.python,
        inherit_env=args.inherit_env,
        replayed_model_log=args.replay_model,
        wallclock_seconds=args.wallclock,
        speed_factor=args.speed_factor,
        nights=args.nights,
        real_time=real_time if any(real_time) else None,
        watchers=() if args.quiet or args.debug else (show_progress,),
        survive_termination=True,
    )
    if not args.quiet:
        progress.finish(describe_run(run))
    run.agent = Path(agent.name).resolve().name
    if not agent.command:
        clock = {"wallclock_seconds": run.episode.clock.budget_seconds, "speed_factor": args.speed_factor}
        run.contestant = {**agent.record, **clock}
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
    model_log = read_model_log(log_path.parent)
    if trouble := failure_warning(model_log or run.model) or (
        "" if run.model and "accepted" in run.model else idle_remark(model_log)
    ):
        warn(trouble)
    if run.interrupted:
        warn("interrupted; the decisions committed so far are kept and scored")
    if run.error:
        print(f"{run.termination_reason}: {run.error}", file=sys.stderr)
        if not quiet:
            for line in log_path.read_text(encoding="utf-8", errors="replace").splitlines()[1:][-LOG_TAIL_LINES:]:
                print(f"  {LOG_FILE}: {line[:LOG_TAIL_LINE_CHARACTERS]}", file=sys.stderr)
