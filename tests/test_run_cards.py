"""The runner on a card: agents in any language, the CPU clock, the closing message, and failures."""

import json
import sys
import unittest
from unittest import mock

from challenge.agents.manifest import python_manifest
from challenge.interface.clocks import CpuClock
from tests.agent_folders import command
from tests.lab_support import written
from tests.support import card, scratch

SHELL_AGENT = r"""#!/bin/sh
count=0
while read -r line; do
    case $line in
    *'"decision_request"'*)
        count=$((count + 1))
        printf '{"protocol_version":"participant-agent-protocol-v4","message_type":"decision_response",'
        printf '"decision_sequence":%d,"action":"wait","duration_seconds":%d}\n' "$count" "$SECONDS_TO_WAIT" ;;
    *'"v4-finish-v1"'*) echo "$line" >&2 ;;
    esac
done
echo "stdin closed" >&2
"""
PRELUDE = """import json, os, subprocess, sys, threading, time
BURN = "import time\\nuntil = time.thread_time() + 0.15\\nwhile time.thread_time() < until: pass"
def turn(work=lambda: None, action={"action": "wait", "duration_seconds": 60}):
    request = json.loads(input())
    print(json.dumps(request.pop("payload")["wallclock"]), file=sys.stderr)
    work()
    print(json.dumps({**request, "message_type": "decision_response", **action}))
input()
"""
FINISH = "turn(action={'action': 'finish'})\n"
posix_only = unittest.skipIf(sys.platform == "win32", "needs sh")


def shell_project():
    manifest = {**python_manifest(""), "image": "alpine", "run": ["./bot"], "environment": {"SECONDS_TO_WAIT": "3600"}}
    script = written(SHELL_AGENT, "bot")
    script.chmod(0o755)
    return written(json.dumps(manifest), "observer.project.json", script.parent).parent


class CardCase(unittest.TestCase):
    def run_agent(self, agent, *flags, ending):
        self.out = scratch()
        result = command("run", "--card", card(), "--agent", agent, "--out", self.out, "--no-replay", *flags)
        self.stderr, self.log = result.stderr, (self.out / "agent.log").read_text().splitlines()[1:]
        summary = json.loads(result.stdout)
        status = 2 if ending == "agent_error" else 0
        self.assertEqual((summary["termination_reason"], result.returncode), (ending, status), result.stderr)
        return summary

    def run_script(self, source, *flags, ending):
        return self.run_agent(written(PRELUDE + source, "main.py"), *flags, ending=ending)

    def rows(self):
        return len((self.out / "decisions.csv").read_text().splitlines()) - 1


@posix_only
class AnyLanguage(CardCase):
    def test_a_manifest_starts_it_and_finish_closes_the_run(self):
        self.run_agent(shell_project(), "--grace", 12, ending="survey_complete")
        finish = json.loads(self.log[0])["payload"]
        keys = ("termination_reason", "decisions", "last_decision_sequence", "grace_seconds")
        self.assertEqual([finish[key] for key in keys], ["survey_complete", self.rows(), self.rows(), 12])
        self.assertEqual(self.log[1:], ["stdin closed"])

    def test_a_command_runs_in_its_folder_with_that_folders_env(self):
        folder = written("SECONDS_TO_WAIT=1800", ".env", written(SHELL_AGENT, "my bot").parent).parent
        self.run_agent("sh 'my bot'", "--agent-cwd", folder, ending="survey_complete")
        self.assertEqual(json.loads((self.out / "actions.jsonl").read_text().splitlines()[0])["duration_seconds"], 1800)

    def test_a_command_needs_no_folder(self):
        bot = written(SHELL_AGENT.replace("$SECONDS_TO_WAIT", "3600"), "bot")
        bot.chmod(0o755)
        for words in (bot, f"sh {bot}"):
            self.run_agent(words, ending="survey_complete")

    def test_a_command_that_cannot_start_is_explained(self):
        for words, status, cause in (("./absent", 2, "could not be started"), ("sh 'open", 1, "cannot be split")):
            result = command("run", "--card", card(), "--agent", words, "--agent-cwd", scratch(), "--out", scratch())
            self.assertEqual(result.returncode, status)
            self.assertIn(cause, result.stderr)

    def test_it_is_compared_checked_and_packed_and_its_zip_plays(self):
        project, out = shell_project(), scratch() / "bot.zip"
        self.assertRegex(
            command("pack", "--agent", project, "--out", out).stdout, r"\ntrial: \d+ decisions of fibres.*\n$"
        )
        total = self.run_agent(out, ending="survey_complete")["total"]
        self.assertTrue(command("check", project, "--card", card()).stdout.endswith("\npassed\n"))
        places = "--out", scratch(), "--cache", scratch(), "--log", scratch() / "log"
        result = json.loads(command("compare", "--agent", project, "--suite", card(), "--json", *places).stdout)
        self.assertEqual((result["agent"]["mean_total"], result["vs"]["name"]), (total, "fibre-greedy-v1"))


class Clock(CardCase):
    @unittest.skipUnless(sys.platform == "linux", "only Linux tells another process's CPU time")
    def test_threads_and_children_are_charged_and_waiting_is_not(self):
        source = """
def thread():
    worker = threading.Thread(target=exec, args=(BURN,))
    worker.start()
    worker.join()
def living_child():
    words = [sys.executable, "-uc", BURN + "\\nprint()\\ninput()"]
    thread.child = subprocess.Popen(words, stdin=-1, stdout=-1)
    thread.child.stdout.readline()
turn()
turn(lambda: time.sleep(0.3))
turn(thread)
turn(lambda: subprocess.run([sys.executable, "-c", BURN]))
turn(living_child)
"""
        self.run_script(source + FINISH, "--speed-factor", 0.5, ending="agent_finished")
        readings = [json.loads(line) for line in self.log[1:6]]
        asleep, *working = (
            after["cpu_seconds"] - before["cpu_seconds"] for before, after in zip(readings, readings[1:])
        )
        self.assertLess(asleep, 0.1)
        self.assertGreater(min(working), 0.12)  # less two of the kernel's ticks
        self.assertAlmostEqual(readings[-1]["elapsed_seconds"], 2 * readings[-1]["cpu_seconds"], delta=0.002)

    def test_an_agent_at_work_when_the_time_is_up_is_stopped_without_finish(self):
        summary = self.run_script(
            "turn()\nturn(lambda: exec('while True: pass'))",
            *("--wallclock", 600, "--speed-factor", 0.0005, "--grace", 600),
            ending="global_wallclock_expired",
        )
        self.assertEqual((summary["wall_seconds"], self.rows()), (600, 1))

    def test_waiting_ends_at_twice_the_budget(self):
        flags = "--wallclock", 0.2, "--speed-factor", 1000
        summary = self.run_script("time.sleep(600)", *flags, ending="global_wallclock_expired")
        self.assertTrue(summary["fair_clock"]["hard_cap_reached"])

    def test_a_turn_costs_the_less_of_its_cpu_time_and_its_length(self):
        for cpu_seconds, charged in ((1, 0.5), (8, 2), (None, 2)):
            clock, now = CpuClock(900, speed_factor=2), {"real": 0, "cpu": cpu_seconds and 0}
            with mock.patch("time.monotonic", lambda now=now: now["real"]):
                clock.start(lambda now=now: now["cpu"])
                now["real"] = 10  # the engine's own work
                with clock.turn():
                    now.update(real=14, cpu=cpu_seconds)
                clock.patience_seconds()
            readings = clock.readings()
            self.assertEqual((readings["elapsed_seconds"], readings["wall_remaining_seconds"]), (charged, 1786))
            self.assertEqual(readings["remaining_real_cpu_seconds"], 1800 - 2 * charged)


class Failures(CardCase):
    def test_each_keeps_what_was_committed(self):
        for failure, cause in (
            ("os._exit(7)", "exited with status 7"),
            ("print('hello')\ninput()", "is not JSON"),
            ("print('[' * 600_000)\ninput()", "longer than 524,288 bytes"),
            ("turn(action={'action': 'wait', 'duration_seconds': 5})", "duration_seconds"),
        ):
            with self.subTest(cause):
                self.run_script(f"turn()\nturn()\n{failure}", ending="agent_error")
                self.assertIn(cause, self.stderr)
                self.assertEqual(self.rows(), 2)

    def test_an_agent_that_outlasts_its_grace_is_stopped(self):
        self.run_script(FINISH + "while True: print('x' * 99)", "--grace", 0.2, ending="agent_finished")

    def test_a_strategy_of_the_other_game_is_refused(self):
        result = command("run", "--card", card(), "--agent", "greedy-v1", "--out", scratch())
        self.assertRegex(result.stderr, "is a strategy for tiles.*choose_pointing")
