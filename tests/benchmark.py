"""Speed and memory against their targets: python3 -m tests.benchmark [CASE ...]

Each time is a ratio to what `json.dumps` and `json.loads` alone need for the same messages, measured
in the same run. Use a quiet machine. Memory is read on Linux only.
"""

import gc
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from challenge.games import GAMES, open_scenario
from challenge.games.tiles.rules import publisher_for, start_survey
from challenge.games.tiles.rules.decisions import REPORT_ACTIONS, read_decisions
from challenge.games.tiles.rules.wire import Wire
from challenge.games.tiles.scenario.config import read_configs
from challenge.games.tiles.scenario.generate.folder import derive_configs, generate_scenario
from challenge.games.tiles.scenario.load import load_scenario
from challenge.games.tiles.suites import suite_cases
from challenge.lab.api import Env
from challenge.lab.store.cache import Store, generate_case
from challenge.paths import KIT_ROOT, SCENARIOS_DIR
from tests.fibres.benchmark import CASES as CARD_CASES
from tests.fibres.benchmark_search import search
from tests.stepping import any_action

CROWDED = {"days": 30, "start_date": "2026-10-05", "tiles_per_region": 200, "coverage_weight": 0.35}
# name: (base scenario, settings to generate with, highest ratio allowed)
RUNS = {
    "season": ("dev-reference", None, 2.0),
    "crowded": ("dev-reference", CROWDED, 1.5),
    "finals-season": ("finals-preview", {"days": 180}, 2.0),
    "finals-crowded": ("finals-preview", CROWDED, 1.5),
}
AGENT_MB, RUNNER_MB = 500, 1000
FORKED = ("demo-week", "dev-reference", "finals-preview", "v4-demo", "v4-b")
FORK_STEPS, FORK_EVERY, FORK_TARGET_STEPS = 1500, 25, 20
LAB_SEASONS, LAB_SPEED_UP = 6, 1.7


def message_lines(folder, trace):
    scenario = load_scenario(folder)
    survey = start_survey(scenario)
    wire = Wire(publisher_for(survey))
    yield wire.initialize_line()
    for sequence, decision in enumerate(read_decisions(trace, scenario), 1):
        if decision.action not in REPORT_ACTIONS.values():
            yield wire.request_line(sequence)
        survey.apply(decision)


def json_cost(folder, trace):
    """The seconds that json needs to write and read a run's messages, and their megabytes."""
    seconds = size = 0
    for line in message_lines(folder, trace):
        text = line.decode()
        started = time.perf_counter()
        message = json.loads(text)
        json.dumps(message, ensure_ascii=False, separators=(",", ":"))
        seconds += time.perf_counter() - started
        size += len(line)
        del message
    return seconds, size / 1e6


def peak_mb(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return max((int(line.split()[1]) / 1000 for line in status.splitlines() if line.startswith("VmHWM")), default=0)


def timed_run(folder, out):
    """The seconds of a whole local_runner.py run, and the peak megabytes of the runner and the agent."""
    command = [sys.executable, "local_runner.py", "--agent", "greedy-v1", "--scenario", folder, "--out", out, "--quiet"]
    runner_mb = agent_mb = 0
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=KIT_ROOT, stdout=subprocess.PIPE) as runner:
        while runner.poll() is None:
            try:
                children = Path(f"/proc/{runner.pid}/task/{runner.pid}/children").read_text().split()
                runner_mb, agent_mb = max(runner_mb, peak_mb(runner.pid)), max([agent_mb, *map(peak_mb, children)])
            except OSError:
                pass
            time.sleep(0.02)
        assert json.load(runner.stdout)["termination_reason"] == "survey_complete"
    return time.perf_counter() - started, runner_mb, agent_mb


def whole_run(name, work):
    base, settings, limit = RUNS[name]
    folder = SCENARIOS_DIR / base
    if settings:
        generate_scenario(derive_configs(read_configs(folder), scenario_id=name, seed=42, **settings), work / name)
        folder = work / name
    seconds, runner_mb, agent_mb = timed_run(folder, work / "out")
    json_seconds, megabytes = json_cost(folder, work / "out" / "decisions.csv")
    ratio = seconds / json_seconds
    print(
        f"{name}: {seconds:.1f} s against {json_seconds:.1f} s of JSON ({megabytes:.0f} MB) = {ratio:.2f}x,"
        f" target {limit}x; runner {runner_mb:.0f} MB, agent {agent_mb:.0f} MB"
    )
    return ratio <= limit and runner_mb < RUNNER_MB and agent_mb < AGENT_MB


def timed_comparison(work, workers, *words):
    """The wall and CPU seconds of a whole `compare` that finds its scenarios generated, and none of its runs."""
    shutil.rmtree(work / "cache" / "runs", ignore_errors=True)
    command = [sys.executable, "-m", "challenge", "compare", "--quiet", "--workers", str(workers), *words]
    places = ["--cache", work / "cache", "--out", work / "compared", "--log", work / "log"]
    started, before = time.perf_counter(), os.times()
    subprocess.run([*command, *places], cwd=KIT_ROOT, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def lab_season(name, work):
    """Against itself a strategy is played once, so this is one run with all of the command's costs."""
    seconds, cpu_seconds = timed_comparison(work, 1, "--agent", "greedy-v1", "--suite", "dev-reference")
    trace = work / "compared" / "runs" / "agent" / "dev-reference" / "decisions.csv"
    json_seconds, _ = json_cost(SCENARIOS_DIR / "dev-reference", trace)
    print(
        f"{name}: {seconds:.1f} s ({cpu_seconds:.1f} s of CPU) against {json_seconds:.1f} s of JSON"
        f" = {seconds / json_seconds:.2f}x, target below 1x"
    )
    return seconds < json_seconds


def lab_workers(name, work):
    for case in suite_cases("season")[:LAB_SEASONS]:
        generate_case(case, Store(work / "cache").scenario_folder(GAMES["tiles"], case))
    words = ("--agent", "random-v1", "--suite", "season", "--limit", str(LAB_SEASONS))
    (one, one_cpu), (two, two_cpu) = (timed_comparison(work, workers, *words) for workers in (1, 2))
    print(
        f"{name}: {one:.1f} s with one worker, {two:.1f} s with two = {one / two:.2f}x, target {LAB_SPEED_UP}x;"
        f" CPU {one_cpu:.1f} s and {two_cpu:.1f} s"
    )
    return one / two >= LAB_SPEED_UP


def lab_fork(name, work):
    worst = 0
    for scenario in map(open_scenario, FORKED):
        env, rng, steps, exact, redrawn = Env(scenario.folder), random.Random(0), [], [], []
        snapshot, _ = env.reset()
        gc.collect()
        gc.freeze()  # or a sweep of the loaded scenarios would be charged to whichever call it fell in
        while len(steps) < FORK_STEPS:
            action = any_action(scenario, snapshot, rng)
            if len(steps) % FORK_EVERY == 0:
                exact.append(cpu_timed(env.fork)[0])
                forking, twin = cpu_timed(env.fork, len(steps))
                redrawn.append(forking + cpu_timed(twin.step, action)[0] - cpu_timed(env.fork().step, action)[0])
            seconds, (snapshot, _, terminated, _, _) = cpu_timed(env.step, action)
            steps.append(seconds)
            if terminated:
                break
        costs = [fmean(each) / fmean(steps) for each in (exact, redrawn)]
        worst = max(worst, *costs)
        print(
            f"{name}: on {scenario.folder.name} a step takes {fmean(steps) * 1000:.2f} ms, an exact fork"
            f" {costs[0]:.1f} steps and a redrawn one {costs[1]:.1f}, target below {FORK_TARGET_STEPS}"
        )
    return worst < FORK_TARGET_STEPS


def cpu_timed(call, *arguments):
    started = time.process_time()
    result = call(*arguments)
    return time.process_time() - started, result


CASES = {
    **dict.fromkeys(RUNS, whole_run),
    "lab-season": lab_season,
    "lab-workers": lab_workers,
    "lab-fork": lab_fork,
    **CARD_CASES,
    "card-search": search,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        missed = [name for name in sys.argv[1:] or CASES if not CASES[name](name, Path(temporary))]
    sys.exit(f"missed: {', '.join(missed)}" if missed else 0)
