import csv
import json
import shutil
import unittest
from functools import cache

from challenge.paths import AGENT_DIR
from tests.fibres.cards import eventful
from tests.lab_support import ANYWHERE, calm, written
from tests.support import FULL, kit, scratch

CHEAP = ("--set", "pace.MAX_STEPS_PER_DECISION=3000")
COUNTING = """
    FAIL_AT = 0
    STEP = 1

    def choose_action(candidates, snapshot, memory):
        count = memory["count"] = memory.get("count", 0) + STEP
        memory["appraise"] = lambda each: {"gain": 100.0 * count, "reserve": 7.0, "priority": 1 / each["rank"]}
        if count == FAIL_AT:
            print("about to fail")
            breakpoint()
            return memory["missing"]
        memory["wait_reason"] = f"count {count} is odd"
        return None if count % 2 else 0
"""


def nights():
    return calm(days=2, tiles_per_region=2).folder


def run(agent, *words, scenario=None, **options):
    out = scratch()
    words = ("--agent", agent, "--scenario", scenario or nights(), "--out", out, "--no-replay", "--quiet", *words)
    return kit("run", *words, **{"input": "", **options}), out


def rows(out):
    return list(csv.DictReader((out / "decisions.csv").read_text().splitlines()))


@cache
def counted():
    return run(written(COUNTING), "--set", "STEP=3")[1]


def row_with(out, reason):
    return next(row for row in rows(out) if row["reason"] == reason)


class RunTest(unittest.TestCase):
    def test_nights_and_debug_play_the_start_of_the_same_run(self):
        first_night = [row for row in rows(counted()) if row["slot_id"][:9] == rows(counted())[0]["slot_id"][:9]]
        self.assertLess(len(first_night), len(rows(counted())))
        for words in ((), ("--debug",)):
            done, out = run(written(COUNTING), "--set", "STEP=3", "--nights", "1", *words)
            self.assertEqual((done.returncode, json.loads(done.stdout)["termination_reason"]), (0, "trace_complete"))
            self.assertEqual(rows(out), first_night)

    def test_the_debugger_and_print_work_and_an_exception_stops_with_its_traceback(self):
        folder = shutil.copytree(AGENT_DIR, scratch() / "agent")
        for agent, path in ((written(COUNTING),) * 2, (folder, written(COUNTING, "my_strategy.py", folder))):
            done, out = run(agent, "--debug", "--set", "FAIL_AT=3", input="p count * 111\nc\n")
            self.assertEqual((done.returncode, json.loads(done.stdout)["termination_reason"]), (2, "agent_error"))
            self.assertRegex(done.stderr, r"(?s)about to fail\n.*\(Pdb\) 333\n")
            self.assertIn(f'File "{path}", line 11, in choose_action\n    return memory["missing"]', done.stderr)
            self.assertEqual(rows(out)[-1]["action"], "observe")
        self.assertEqual(run(agent, "--debug", "--set", "FAIL_AT=1", input="q\n")[0].returncode, 130)

    def test_debug_stops_at_any_failure_in_either_game(self):
        for source, scenario, cause in (
            ("def choose_action(*_):\n    return 'T-none'\n", None, "not a listed candidate"),
            ("import absent\ndef choose_action(*_): pass\n", None, "No module named 'absent'"),
            ("def target_worth(*_):\n    return 1 / 0\n", eventful().folder, "ZeroDivisionError"),
        ):
            done, _ = run(written(source), "--debug", scenario=scenario)
            self.assertEqual(done.returncode, 2, done.stderr)
            self.assertRegex(done.stderr, f"(?s){cause}.*--debug stops")

    def test_bad_input_gets_one_line(self):
        for agent, words, cause in (
            ("fibre-idle-v1", ["--debug"], "reads stdin itself"),
            ("greedy-v1", ["--set", "X=1"], "no top-level constant X"),
            (AGENT_DIR, ["--set", "dome.X=1"], "dome.py's constants are: "),
            ("greedy-v1", ["--nights", "0"], "above 0"),
        ):
            done, _ = run(agent, *words)
            self.assertEqual((done.returncode, done.stderr.count("\n")), (1, 1), done.stderr)
            self.assertIn(cause, done.stderr)


class ExplainTest(unittest.TestCase):
    def test_the_agent_is_asked_again_with_its_settings_and_its_memory(self):
        row = row_with(counted(), "count 9 is odd")
        done = kit("explain", counted(), "--decision", row["decision_id"].lstrip("D0"), "--json")
        result = json.loads(done.stdout)
        self.assertEqual((done.stderr, result["decision_id"], result["is_same"]), ("", row["decision_id"], True))
        self.assertEqual({(each["gain"], each["chosen"]) for each in result["candidates"]}, {(900, False)})

    def test_another_answer_is_shown_beside_the_runs_own(self):
        row = row_with(counted(), "count 9 is odd")
        done = kit("explain", counted(), "--decision", row["decision_id"], "--set", "STEP=2")
        self.assertRegex(done.stdout, r"In the run +wait: count 9 is odd\nAsked again +observe .*different answer")
        self.assertRegex(done.stdout, r"gain +reserve +priority\n\* +1 .* 600\.00 +7\.00 +1\.00\n")
        self.assertIn("differs from the run at 1 earlier", done.stderr)
        self.assertIn("from D000001 to", kit("explain", counted(), "--decision", "D9999").stderr)

    def test_inspect_and_explain_give_an_exposure_one_number_and_its_targets_add_up(self):
        card = eventful()
        _, out = run(AGENT_DIR, *CHEAP, "--nights", "2", scenario=card.folder)
        last = list(csv.DictReader((out / "observations.csv").read_text().splitlines()))[-1]
        row = next(row for row in rows(out) if row["observe_index"] == last["observe_index"])
        line = kit("inspect", out, "--target", last["target_id"]).stdout.splitlines()[-1].split()
        self.assertEqual(line[0], row["decision_id"])
        result = json.loads(kit("explain", out, "--decision", line[0], "--json").stdout)
        self.assertNotEqual(result["decision_sequence"], int(line[0]))
        self.assertIn(last["target_id"], result["answer"]["assignments"].values())
        for candidate in result["candidates"]:
            targets = candidate["targets"]
            self.assertEqual({str(each["fibre"]): each["target_id"] for each in targets}, candidate["assignments"])
            surplus = candidate["gain"] + candidate["bonus"] - candidate["reserve"]
            self.assertAlmostEqual(sum(each["surplus"] for each in targets), surplus)
            self.assertTrue(all(each["cost"] > 0 and each["price"] > 0 for each in targets))

    @unittest.skipUnless(FULL, "plays our fibre agent")
    def test_our_fibre_agent_shows_its_figures(self):
        _, out = run(AGENT_DIR, *CHEAP, "--nights", "1", scenario=eventful().folder)
        row = [row for row in rows(out) if row["action"] == "observe"][2]
        done = kit("explain", out, "--decision", row["decision_id"])
        self.assertRegex(done.stdout, r"gain +bonus +reserve +priority\n\* +1 +alt_deg=", done.stderr)
        self.assertNotIn("differ", done.stdout + done.stderr)
        self.assertRegex(done.stdout, r"rank 1;.*\n +fibre +target id +missing score +price +cost +stake +surplus\n")
        words = ("explain", out, "--decision", row["decision_id"], "--candidate")
        self.assertIn("The targets of rank 1;", kit(*words, 1).stdout)
        self.assertIn("takes one of the ranks 1", kit(*words, 9).stderr)

    def test_a_compared_run_outlives_its_cache(self):
        folder = scratch()
        options = {"cwd": folder, "env": ANYWHERE}
        kit("compare", "--agent", "greedy-v1", "--limit", "1", "--confirm", **options)
        shutil.rmtree(folder / ".compare_cache")
        (stored,) = folder.glob("compare_output/runs/agent/*")
        wanted = next(row["decision_id"] for row in rows(stored) if row["action"] == "observe")
        done = kit("explain", stored, "--decision", wanted, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertRegex(done.stdout, r"the preview's\.\n.*\n\* +1 ")
