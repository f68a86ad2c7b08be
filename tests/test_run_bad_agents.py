"""A bad agent never hangs or crashes the runner, on either transport, and a signal loses nothing."""

import json
import os
import signal
import subprocess
import sys
import time
import unittest
from functools import partial
from pathlib import Path
from random import Random
from unittest import mock

from challenge.agents.finding import find_agent
from challenge.agents.playing import play_launched
from challenge.agents.process import ProcessPlayer, ProcessSettings
from challenge.formats.files import MIB
from challenge.games.tiles.outputs import score_file
from challenge.paths import KIT_ROOT
from challenge.run.outputs import write_outputs
from challenge.run.play import play
from tests.support import FULL, kit, scratch, tiny
from tests.tiles.worlds import tile, world

POSIX = os.name == "posix"
RESULT_FILES = ("decisions.csv", "score_report.json", "workflow_result.json", "run.json", "agent.log")
PATIENCE_SECONDS = 60  # a budget that no test reaches unless the runner hangs
OVERFILLING = world(*(tile(f"T{n}") for n in range(400)), nights="ABCDEFG")  # no pipe holds its first request

# It starts a child, notes both process ids, and waits three times before it turns bad.
PRELUDE = """
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(100)"])
with open("pids", "w") as file:
    file.write(f"{os.getpid()} {child.pid}")
def send(line):
    sys.stdout.buffer.write(line)
    sys.stdout.flush()
WAIT = b'{"action": "wait"}\\n'
def behave(count):
    for _ in range(count):
        sys.stdin.readline()
        send(WAIT)
"""
THREE_WAITS = "sys.stdin.readline()\nbehave(3)\n"


def write_agent(source):
    path = scratch() / "main.py"
    path.write_text(PRELUDE + source)
    return path


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    try:
        os.kill(pid, 0)
        return not (status.exists() and status.read_text().rpartition(")")[2].split()[0] == "Z")
    except (ProcessLookupError, FileNotFoundError):
        return False


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return holds


class AgentCase(unittest.TestCase):
    def check_nothing_is_lost(self, agent, scenario):
        """All files are there, the report is the trace's, and no process is left. Returns workflow_result.json."""
        out = agent.parent / "out"
        self.assertEqual([name for name in RESULT_FILES if not (out / name).is_file()], [])
        report, workflow = (json.loads((out / name).read_text()) for name in RESULT_FILES[1:3])
        _, again = score_file(scenario, out / "decisions.csv", report["termination_reason"], as_played=True)
        self.assertEqual(report, again)
        self.assertEqual(sum(entry["committed"] for entry in workflow["commit_log"]), len(report["actions"]))
        if POSIX and (agent.parent / "pids").exists():
            for pid in map(int, (agent.parent / "pids").read_text().split()):
                self.assertTrue(eventually(lambda pid=pid: not is_running(pid)))
        return workflow


class Polling(AgentCase):
    transport = ""

    def play(self, source, reason, committed, scenario=None, **settings):
        agent, scenario = write_agent(source), scenario or tiny()
        self.out, self.warnings = agent.parent / "out", []
        settings.setdefault("wallclock_seconds", PATIENCE_SECONDS)
        with mock.patch.dict(os.environ, SAC_TRANSPORT=self.transport):
            run = play_launched(scenario, find_agent(agent), self.out, survive_termination=True, **settings)
        write_outputs(run, self.out, self.warnings.append)
        workflow = self.check_nothing_is_lost(agent, scenario)
        self.commit_log = workflow["commit_log"]
        self.assertEqual(workflow["termination_reason"], reason, run.error)
        if committed is not None:
            self.assertEqual(workflow["committed_action_count"], committed)
        return run

    def test_bad_lines_are_quoted(self):
        for line, message in (
            ("b'Loading model...\\n'", "is not JSON .*'Loading model...'"),
            ("b'\\n'", "is not JSON"),
            ("b'caf\\xe9\\n'", r"is not UTF-8: 'caf\\xe9'"),
            ("""b'{"action": "wait", "decision_sequence": 9}\\n'""", "wrong decision_sequence: .*: 9}"),
            ("b'[' * 500_000 + b'\\n'", r"nested too deeply: '\[\[\["),
            ("b'x' * (2 << 20)", "longer than 1 MiB: 'xxx"),
        ):
            with self.subTest(line):
                run = self.play(f"{THREE_WAITS}send({line})\ntime.sleep(100)", "agent_error", 3)
                self.assertRegex(run.error, f"request 4 .*{message}")
                self.assertEqual(self.commit_log[-1], {"sequence": 4, "committed": False, "error": run.error})

    def test_it_exits_while_its_child_holds_the_pipes(self):
        run = self.play(f"{THREE_WAITS}print('out of fuel', file=sys.stderr)\nos._exit(7)", "agent_error", 3)
        self.assertIn("exited with status 7", run.error)
        self.assertIn("out of fuel", (self.out / "agent.log").read_text())

    def test_it_prints_and_exits_while_a_request_is_being_written(self):
        run = self.play("child.kill()\nsys.stdin.readline()\nsend(b'bye\\n')", "agent_error", 0, OVERFILLING)
        self.assertIn("'bye'", run.error)

    def test_it_prints_and_stops_reading(self):
        run = self.play("sys.stdin.readline()\nsend(b'hello\\n')\ntime.sleep(100)", "agent_error", 0, OVERFILLING)
        self.assertIn("'hello'", run.error)

    def test_it_answers_ahead_and_stops_reading(self):
        source = "sys.stdin.readline()\nsend(WAIT)\ntime.sleep(100)"
        self.play(source, "global_wallclock_expired", 0, OVERFILLING, wallclock_seconds=0.7)

    def test_it_hangs(self):
        run = self.play(f"{THREE_WAITS}time.sleep(100)", "global_wallclock_expired", 3, wallclock_seconds=1)
        self.assertEqual((run.episode.clock.charged_seconds, run.ignored_in_flight_response), (1, True))

    def test_it_floods_stderr(self):
        source = f"{THREE_WAITS}for _ in range(30):\n    sys.stderr.write('x' * {MIB})\ntime.sleep(100)"
        self.play(source, "global_wallclock_expired", 3, wallclock_seconds=1.5)
        self.assertAlmostEqual((self.out / "agent.log").stat().st_size, 8 * MIB, delta=100)

    def test_it_never_reads_initialize(self):
        impatient = partial(ProcessPlayer, settings=ProcessSettings(0.3))
        run = self.play("time.sleep(100)", "agent_initialization_error", 0, make_player=impatient)
        self.assertEqual(self.commit_log, [{"sequence": 0, "committed": False, "error": run.error}])

    def test_it_cannot_be_started(self):
        self.assertIn("--python", self.play("", "agent_initialization_error", 0, python="no-such-python").error)

    def test_surplus_lines_answer_later_requests(self):
        self.play("sys.stdin.readline()\nsend(WAIT * 100)\nsys.stdin.read()", "survey_complete", len(tiny().slots))

    def test_odd_fields_stay_one_inert_cell(self):
        fields = {"action": "observe", "tile_id": None, "program": " grey ", "reason": '=1+1,"a"\r\nb\0\ud800'}
        line = json.dumps({**fields, "model": {"x": float("nan")}}).encode() + b"\n"
        self.play(f"{THREE_WAITS}send({line})\nsend(b'?\\n')\ntime.sleep(100)", "agent_error", 4)
        row = (self.out / "decisions.csv").read_text().splitlines()[-1]
        self.assertTrue(row.endswith(',observe,None,grey,,"\'=1+1,""a""  b"'), row)
        self.assertRegex(self.warnings[0], "would reject .* line 5: program is 'grey'")
        self.assertEqual(json.loads((self.out / "run.json").read_text())["model"], {"x": "NaN"})


class Threads(Polling):
    transport = "threads"


class Floods(unittest.TestCase):
    @unittest.skipUnless(FULL, "half a million rows")
    def test_reports_past_the_limit_of_rows_end_the_run(self):
        flood = {"action": "wait", "reports": [{"kind": "Instrument_Failure"}] * 500_000}
        player = mock.Mock(respond=lambda: flood)
        run = play(tiny("finals-preview"), player)
        self.assertEqual((run.termination_reason, run.episode.survey.actions), ("agent_error", []))
        self.assertIn("past 500,000 rows", run.error)


@unittest.skipUnless(POSIX, "needs POSIX signals and limits")
class Signals(AgentCase):
    def start(self, agent, scenario, transport=""):
        words = "--agent", agent, "--scenario", scenario.folder, "--out", agent.parent / "out", "--quiet", "--no-replay"
        runner = subprocess.Popen(
            [sys.executable, "local_runner.py", *map(str, words)],
            cwd=KIT_ROOT,
            env={**os.environ, "SAC_TRANSPORT": transport},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)],
        )
        self.addCleanup(runner.kill)
        return runner

    def test_each_signal_keeps_and_scores_what_was_committed(self):
        for number, transport in (
            (signal.SIGINT, ""),
            (signal.SIGINT, "threads"),
            (signal.SIGTERM, ""),
            (signal.SIGHUP, "threads"),
        ):
            with self.subTest(number=number, transport=transport):
                agent = write_agent(
                    f"{THREE_WAITS}sys.stdin.readline()\nos.kill(os.getppid(), {number:d})\ntime.sleep(100)"
                )
                runner = self.start(agent, tiny(), transport)
                stdout, stderr = runner.communicate(timeout=PATIENCE_SECONDS)
                self.assertEqual((runner.returncode, json.loads(stdout)["committed_actions"]), (130, 3), stderr)
                self.assertEqual(self.check_nothing_is_lost(agent, tiny())["termination_reason"], "trace_complete")

    def test_ctrl_c_at_any_moment_of_a_run(self):
        rng, scenario = Random(1), tiny(days=30)
        for _ in range(25 if FULL else 3):
            agent = write_agent("sys.stdin.readline()\nbehave(10_000)")
            runner = self.start(agent, scenario, rng.choice(("", "threads")))
            self.assertTrue(eventually((agent.parent / "out" / "agent.log").exists))
            time.sleep(rng.uniform(0, 0.4))
            runner.send_signal(signal.SIGINT)
            runner.communicate(timeout=PATIENCE_SECONDS)
            self.check_nothing_is_lost(agent, scenario)

    def test_ctrl_c_waits_for_a_commit_and_for_the_agents_end(self):
        class Impatient:
            stopped = False
            read_cpu_seconds = None

            def start(self, episode):
                pass

            def respond(self):
                return {"action": "wait", "reason": self}

            def __str__(self):  # called in the middle of the commit
                signal.raise_signal(signal.SIGINT)
                return "in a hurry"

            def stop(self):
                signal.raise_signal(signal.SIGINT)
                self.stopped = True

        player = Impatient()
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        run = play(tiny(), player)
        self.assertEqual((run.interrupted, run.episode.answers, player.stopped), (True, 1, True))
        self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)

    def test_a_full_disk_leaves_no_report_old_or_half_written(self):
        import resource

        agent = write_agent("sys.stdin.readline()\nbehave(10_000)")
        out = agent.parent / "out"
        out.mkdir()
        (out / "score_report.json").write_text("{}")
        words = "run", "--agent", agent, "--scenario", tiny().folder, "--out", out, "--quiet"
        result = kit(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)))
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"^error: .*score_report.json: cannot be written: .*\n$")
        self.assertEqual(sorted(path.name for path in out.iterdir()), ["agent.log", "decisions.csv", "scratch"])
