import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import textwrap
import time
import unittest
import warnings
from concurrent.futures import ProcessPoolExecutor

from challenge.formats.errors import KitError
from challenge.games import GAMES
from challenge.lab.api import AgentWarning, compare, find_contestant
from challenge.lab.comparing.results import Pair, summarise_pairs
from challenge.paths import KIT_ROOT, PACKAGE_DIR
from tests.lab_support import ANYWHERE, GREEDY, calm, manual_examples, written
from tests.support import FULL, kit, scratch

CACHE = scratch()  # shared, so that greedy-v1 is played once
LOG = scratch() / "experiments.jsonl"
WAITING_AGENT = """
    import json, sys
    for calls, line in enumerate(sys.stdin):
        if calls:
            print(json.dumps({"action": "wait", "model": {"name": "m", "calls": calls}}), flush=True)
"""


def night(seed=1):
    return calm(seed).folder


def compared(agent, vs="greedy-v1", seeds=(1,), **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AgentWarning)
        return compare(agent, vs, [night(seed) for seed in seeds], **{"cache": CACHE, **options})


def command(*words, **options):
    return kit(
        "compare",
        "--cache",
        CACHE,
        "--log",
        LOG,
        "--quiet",
        *([] if "--out" in words else ["--out", scratch()]),
        *words,
        **options,
    )


def on_decision(number, statement):
    return GREEDY.replace("return", f"if snapshot['decision_sequence'] == {number}: {statement}\n    return")


class ResultTest(unittest.TestCase):
    def test_the_json_agrees_with_the_stored_runs(self):
        out = scratch()
        done = command("--agent", "random-v1", "--suite", night(1), night(2), "--json", "--out", out)
        result = json.loads(done.stdout)
        self.assertEqual((done.returncode, result), (0, json.loads((out / "comparison.json").read_text())))
        totals = {"agent": [], "vs": []}
        for side, listed in totals.items():
            for seed in result["seeds"]:
                report = json.loads((out / "runs" / side / seed["name"] / "score_report.json").read_text())
                listed.append(report["score"]["total"])
        self.assertAlmostEqual(result["mean_difference"], (sum(totals["agent"]) - sum(totals["vs"])) / 2, places=5)
        self.assertAlmostEqual(sum(result["terms"].values()), result["mean_difference"], places=4)
        self.assertEqual(result["worst_seed"]["percent"], min(seed["percent"] for seed in result["seeds"]))
        self.assertLess(result["interval_95"][0], result["interval_95"][1])
        trace = out / "runs" / "vs" / result["seeds"][1]["name"] / "decisions.csv"
        scored = json.loads(kit("score", "--scenario", night(2), "--decisions", trace).stdout)
        self.assertEqual(scored["score"]["total"], totals["vs"][1])

    def test_a_strategy_against_itself_is_exactly_zero_through_any_executor(self):
        twin = written((PACKAGE_DIR / "games/tiles/baselines/random_v1.py").read_text() + "# played anew\n")
        with ProcessPoolExecutor(1) as executor:
            result = compared(twin, "random-v1", (1, 2), executor=executor)
        self.assertEqual((result["mean_difference"], result["interval_95"], result["ties"]), (0, [0, 0], 2))
        self.assertEqual(result["verdict"], "not distinguishable")

    def test_a_crash_counts_with_its_real_score_however_the_process_ends(self):
        statements = ("raise SystemExit", "__import__('os')._exit(0)")
        gentle, abrupt = (compared(written(on_decision(9, each)))["seeds"][0] for each in statements)
        self.assertEqual(gentle["agent_total"], abrupt["agent_total"])
        for seed in (gentle, abrupt):
            self.assertLess(seed["difference"], 0)
            self.assertEqual((seed["flagged"], list(seed["flags"])), (True, ["agent"]))

    @unittest.skipUnless(FULL, "waits for a wall clock")
    def test_a_strategy_that_never_returns_is_scored_at_the_wall_clock(self):
        folder = calm(wallclock_seconds=1).folder
        with self.assertWarnsRegex(AgentWarning, "global_wallclock_expired"):
            result = compare(written(on_decision(9, "__import__('time').sleep(99)")), suite=[folder], cache=CACHE)
        self.assertEqual(result["seeds"][0]["flags"], {"agent": "global_wallclock_expired"})

    def test_a_strategy_cannot_import_its_neighbour_as_on_the_website(self):
        path = written("import helper\n" + GREEDY)
        written("", "helper.py", path.parent)
        done = command("--agent", path.name, "--suite", night(), cwd=path.parent, env=ANYWHERE)
        self.assertRegex(done.stdout, r"Flagged: A on scenario: \d+ fallbacks")

    def test_a_whole_agent_has_its_model_counted_and_its_key_kept_out(self):
        folder, cache = written(WAITING_AGENT, "agent.py").parent, scratch()
        written("MODEL_API_KEY=sk-private\n", ".env", folder)
        result = compared(folder, folder, (1, 2), cache=cache, out=folder / "results")
        side = result["agent"]
        self.assertEqual(side["model"], {"name": "m", "calls": 2 * len(calm(1).slots)})
        self.assertEqual((side["cpu_of"], side["completed_tiles"]), ("whole process", 0))
        self.assertGreater(side["repertoire"]["voluntary_wait"], 0)
        for path in [*cache.rglob("*.*"), *(folder / "results").rglob("*.*")]:
            self.assertNotIn(b"sk-private", path.read_bytes())
        self.assertEqual(compared(folder, folder, cache=cache)["runs_played"], 0)

    def test_a_new_result_replaces_the_old_one_and_nothing_else(self):
        out = scratch()
        compared("greedy-v1", seeds=(1, 2), out=out)
        notes = written("mine", "notes.txt", out / "runs" / "agent" / "scenario-1")
        compared("greedy-v1", out=out)
        self.assertEqual([path.parent.name for path in out.glob("runs/agent/*/decisions.csv")], ["scenario"])
        self.assertTrue(notes.exists())

    def test_bad_input_gets_one_line(self):
        for words, cause in (
            (["--agent", "greedy-v1", "--suite", "shrot"], "one suite of season, short"),
            (["--agent", "greedy-v1", "--set", "X"], "NAME=VALUE"),
        ):
            done = command(*words)
            self.assertEqual((done.returncode, done.stdout, done.stderr.count("\n")), (1, "", 1), done.stderr)
            self.assertIn(cause, done.stderr)
        for agent, options, cause in (
            ("greedy-v9", {}, "one of greedy-v1"),
            ("absent:Class", {}, "no module absent"),
            ("greedy-v1", {"out": __file__}, "is a file"),
            ("greedy-v1", {"limit": 0}, "at least 1"),
            ("greedy-v1", {"confirm": True}, "only a suite"),
        ):
            with self.assertRaisesRegex(KitError, cause):
                compared(agent, **options)


class RepertoireTest(unittest.TestCase):
    def test_an_undeclared_kind_fails(self):
        done = command("--agent", written("REPERTOIRE = ['voluntary_wait']\n" + GREEDY), "--suite", night())
        self.assertEqual(done.returncode, 1)
        self.assertIn("made a first_exposure", done.stderr)

    def test_an_unused_kind_fails_only_a_full_suite(self):
        out = scratch()
        compared("greedy-v1", out=out)
        facts = json.loads((out / "runs/agent/scenario/run.json").read_text())["facts"]
        declared = "REPERTOIRE = ['voluntary_wait', 'first_exposure', 'request_visit', 'report']\n"
        sides = [find_contestant(written(declared + GREEDY)), find_contestant(written(GREEDY))]
        pairs = [Pair("one", 1, night(), "", [], [facts, facts], 0)]
        full, limited = (summarise_pairs(GAMES["tiles"], sides, pairs, is_full) for is_full in (True, False))
        self.assertIn("declares voluntary_wait", full["failures"][0])
        self.assertNotIn("report", str(full["failures"]))
        self.assertEqual((limited["failures"], limited["caveats"][0]), ([], full["failures"][0]))


class CacheTest(unittest.TestCase):
    def test_a_run_is_reused_only_for_the_same_source_settings_and_scenario(self):
        path, folder = written("RANK = 0\n" + GREEDY), scratch() / "copy"
        shutil.copytree(night(), folder)

        def played(settings=None):
            contestant = find_contestant(path, settings)
            return compare(contestant, contestant, [folder], cache=CACHE)["runs_played"]

        self.assertEqual([played(), played(), played({"RANK": 1})], [1, 0, 1])
        path.write_text("RANK = 2\n" + GREEDY)
        self.assertEqual(played(), 1)
        config = folder / "config" / "score_config.json"
        config.write_text(config.read_text().replace("1000.0", "900.0"))
        self.assertEqual([played(), played()], [1, 0])

    @unittest.skipUnless(FULL, "compiles a copy of the kit")
    def test_a_copy_of_the_kit_shares_the_cache_until_it_is_edited(self):
        root = scratch()
        for name in ("challenge", "agent"):
            shutil.copytree(KIT_ROOT / name, root / name)
        compared("greedy-v1")
        for edit, expected in (("", 0), ("# edited\n", 1)):
            with (root / "challenge" / "games" / "tiles" / "game.py").open("a") as source:
                source.write(edit)
            done = command("--agent", "greedy-v1", "--suite", night(), "--json", cwd=root)
            self.assertEqual(json.loads(done.stdout)["runs_played"], expected)

    @unittest.skipUnless(FULL, "slow")
    def test_an_adapter_is_built_once_a_run_and_follows_what_it_imports(self):
        adapter = """
            import helper
            class Picker:
                def __init__(self):
                    helper.built += 1
                def choose_action(self, candidates, snapshot, memory):
                    assert helper.built == 1
                    return helper.INDEX
        """
        path = written(adapter, "my_strategy.py")
        written("built, INDEX = 0, 0\n", "helper.py", path.parent)
        words = ("--agent", "my_strategy:Picker", "--suite", night(1), night(2), "--json")
        result = json.loads(command(*words, cwd=path.parent, env=ANYWHERE).stdout)
        self.assertEqual((result["ties"], result["agent"]["fallbacks"]), (2, 0))
        written("built, INDEX = 0, None\n", "helper.py", path.parent)
        for pipe in (False, True):
            side = compared(f"{path}:Picker", pipe=pipe)["agent"]
            self.assertEqual((side["completed_tiles"], side["fallbacks"]), (0, 0))

    @unittest.skipUnless(FULL, "slow")
    def test_whatever_an_agent_imports_from_elsewhere_is_watched(self):
        library = scratch()
        imports = f"import sys\nsys.path.append({str(library)!r})\nimport knob\n"
        adapter = written(imports + "class Picker:\n    def choose_action(self, *_):\n        return knob.INDEX\n")
        whole = written(imports + textwrap.dedent(WAITING_AGENT), "agent.py").parent

        def played():
            results = [compared(agent, agent) for agent in (f"{adapter}:Picker", whole)]
            return [result["runs_played"] for result in results], results[0]["agent"]["completed_tiles"] > 0

        self.assertEqual(compared(whole, whole)["agent"]["flagged_runs"], 1)  # there is no knob yet
        written("INDEX = 0\n", "knob.py", library)
        self.assertEqual([played(), played()], [([1, 1], True), ([0, 0], True)])
        written("INDEX = None\n", "knob.py", library)
        self.assertEqual(played(), ([1, 1], False))

    @unittest.skipIf(sys.platform == "win32", "has no signals")
    @unittest.skipUnless(FULL, "slow")
    def test_a_run_that_ended_by_a_signal_is_played_again(self):
        doom = written("", "doom")
        dying = f"import os\nif os.path.exists({str(doom)!r}):\n    os.kill(os.getpid(), 9)\n"
        agents = [written(dying + GREEDY), written(dying + textwrap.dedent(WAITING_AGENT), "agent.py").parent]
        self.assertEqual([compared(agent)["agent"]["flagged_runs"] for agent in agents], [1, 1])
        doom.unlink()
        self.assertEqual([compared(agent)["agent"]["flagged_runs"] for agent in agents], [0, 0])

    @unittest.skipIf(sys.platform == "win32", "signals a process group")
    @unittest.skipUnless(FULL, "slow")
    def test_ctrl_c_and_a_kill_lose_no_finished_run_and_keep_no_unfinished_one(self):
        compared("greedy-v1", seeds=(1, 2))
        for send, number, status in ((os.kill, signal.SIGINT, 130), (os.killpg, signal.SIGKILL, -signal.SIGKILL)):
            stalled = scratch() / "stalled"
            stall = f"os.environ['SAC_SCENARIO'] == 'test-2' and (os.mkdir({str(stalled)!r}) or time.sleep(60))"
            path = written(f"import os, time\n{on_decision(9, stall)}")
            words = ["--agent", path, "--suite", night(1), night(2), "--workers", "1", "--cache", CACHE, "--log", LOG]
            with subprocess.Popen(
                [sys.executable, "-m", "challenge", "compare", *words, "--out", scratch()],
                cwd=KIT_ROOT,
                env={**os.environ, "TMPDIR": str(scratch())},
                stderr=subprocess.PIPE,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
            ) as process:
                while not stalled.exists() and process.poll() is None:
                    time.sleep(0.02)
                send(process.pid, number)
                self.assertNotIn(b"Traceback", process.communicate(timeout=50)[1])
            self.assertEqual(process.returncode, status)
            resumed = compared(path, seeds=(1, 2))
            self.assertEqual((resumed["runs_played"], resumed["ties"]), (1, 2))


class DocsTest(unittest.TestCase):
    def test_the_manuals_example_runs(self):
        manual, folder = manual_examples("lab.md")
        first = shlex.split(re.search(r"^python3 -m challenge (compare --agent patient.*)$", manual, re.MULTILINE)[1])
        done = kit(*first, "--limit", "1", cwd=folder, env=ANYWHERE)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"fallbacks +0 +0\n(?s:.*)voluntary wait +[1-9]\d* +0\n")
        second = shlex.split(re.search(r"^python3 -m challenge (inspect compare_output.*)$", manual, re.MULTILINE)[1])
        self.assertIn("avoidable_wait", kit(*second, cwd=folder, env=ANYWHERE).stdout)
        watched = subprocess.run([sys.executable, "watch.py"], cwd=folder, env=ANYWHERE, capture_output=True, text=True)
        self.assertRegex(watched.stdout, r"^[1-9]\d* waits", watched.stderr)
