"""Running, scoring, inspecting and comparing on cards, as a user does."""

import functools
import json
import shutil
import unittest
from pathlib import Path
from random import Random
from statistics import median

from challenge.formats.errors import KitError, ignore
from challenge.formats.files import sha256_of
from challenge.games import GAMES
from tests.fibres.cards import eventful
from tests.mutations import mutate
from tests.support import FULL, kit, scratch

GAME = GAMES["fibres"]

AGENT = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["message_type"] == "decision_request":
        envelope = {key: message[key] for key in ("protocol_version", "decision_sequence")}
        is_odd = message["decision_sequence"] %% 2
        fields = {"action": "wait", "duration_seconds": 3600, "reason": "=1+1"} if is_odd else %s
        print(json.dumps({**envelope, "message_type": "decision_response", **fields}), flush=True)
"""


def run(agent):
    result = kit(
        "run", "--scenario", eventful().folder, "--agent", agent, "--out", out := scratch(), "--quiet", "--no-replay"
    )
    return result, out


@functools.cache
def greedy_run():
    result, out = run("fibre-greedy-v1")
    return json.loads(result.stdout), out


def score(trace):
    result = kit(
        "score", "--scenario", eventful().folder, "--decisions", trace, "--out", out := scratch() / "report.json"
    )
    return result, out.exists() and out.read_bytes()


def read(path):
    return json.loads(path.read_text())


class RunTest(unittest.TestCase):
    def test_the_printed_keys_and_the_files(self):
        printed, out = greedy_run()
        report, workflow = read(out / "score_report.json"), read(out / "workflow_result.json")
        published = (
            "card termination_reason termination_detail total sum_best_scores required_penalty uniformity_penalty"
            " report_settlement observation_request_reward targets_observed required_missing observe_actions"
            " observation_requests_issued observation_requests_completed decision_requests wall_seconds speed_factor"
            " fair_clock runner_seconds note outputs"
        )
        self.assertEqual(set(printed), {*published.split(), "fallbacks"})
        self.assertEqual((printed["termination_reason"], printed["total"]), ("survey_complete", report["total"]))
        for key in ("decisions", "observations", "messages"):
            self.assertEqual(report["sha256"][key], sha256_of(Path(printed["outputs"][key])))
        lines = [
            len((out / name).read_text().splitlines()) for name in ("actions.jsonl", "reasons.jsonl", "decisions.csv")
        ]
        self.assertEqual(lines, [workflow["decision_requests"]] * 2 + [workflow["committed_action_count"] + 1])
        self.assertEqual(workflow["score_report"], report)

    def test_either_trace_gives_the_same_report(self):
        _, out = greedy_run()
        for name in ("actions.jsonl", "decisions.csv"):
            self.assertEqual(score(out / name)[1], (out / "score_report.json").read_bytes())

    def test_a_failing_agent_keeps_its_actions_and_is_scored_alike(self):
        for second, cause, lines in (
            ('{"action": "wait", "duration_seconds": 5}', "duration_seconds is 5", 2),
            ("sys.exit(3)", "status 3", 1),
        ):
            (script := scratch() / "agent.py").write_text(AGENT % second)
            result, out = run(script)
            printed = json.loads(result.stdout)
            self.assertEqual(
                (result.returncode, printed["termination_reason"], printed["decision_requests"]), (2, "agent_error", 2)
            )
            self.assertIn(cause, printed["termination_detail"])
            self.assertEqual(len((out / "actions.jsonl").read_text().splitlines()), lines)
            self.assertEqual(
                read(out / "reasons.jsonl"), {"decision_sequence": 1, "reason": "=1+1", "decision_source": ""}
            )
            self.assertEqual(score(out / "actions.jsonl")[1], (out / "score_report.json").read_bytes())

    def test_inspect(self):
        printed, out = greedy_run()
        audit = json.loads(kit("inspect", out, "--json").stdout)
        self.assertAlmostEqual(audit["ceiling"] - sum(audit["shortfall"].values()), printed["total"], 4)
        self.assertRegex(kit("inspect", out).stdout, "(?s)below the ceiling.*never observed.*Fibre time.*superseded")
        self.assertRegex(
            kit("inspect", out, "--night", "2", "--target", "V4T000001").stdout,
            "(?s)Night 2.*it is day.*Target V4T000001",
        )

    @unittest.skipUnless(FULL, "plays four runs, each in two processes")
    def test_compare_plays_the_greedy_by_default_and_sums_the_facts(self):
        (script := scratch() / "agent.py").write_text(AGENT % '{"action": "report"}')
        cards = eventful(1), eventful(2)
        words = ("compare", "--agent", script, "--suite", *(card.folder for card in cards), "--workers", 1)
        printed = kit(*words, "--out", out := scratch(), "--cache", scratch(), "--log", scratch() / "log").stdout
        result = read(out / "comparison.json")
        self.assertEqual(
            (result["vs"]["name"], result["seeds"][0]["vs_total"]), ("fibre-greedy-v1", greedy_run()[0]["total"])
        )
        self.assertEqual([result["agent"][key] for key in GAME.count_keys], [0, 30, 2, 0, 0, 0])
        audits = [json.loads(kit("inspect", each, "--json").stdout) for each in (out / "runs/agent").iterdir()]
        delays = [fault["open_hours"] for audit in audits for fault in audit["faults"] if fault["reported_utc"]]
        reports = result["agent"]["reports"]
        self.assertEqual((reports["faults"], reports["faults_reported"]), (4, len(delays)))
        self.assertEqual(reports["median_delay_open_hours"], median(delays))
        self.assertRegex(printed, "(?s)median delay open hours.*never observed.*superseded")


class TraceTest(unittest.TestCase):
    WAIT = '{"action": "wait", "duration_seconds": 900}\n'

    def scored(self, content):
        (path := scratch() / "mine.jsonl").write_bytes(content.encode())
        warnings = []
        report, _ = GAME.score(eventful(), path, None, False, warnings.append)
        return report["termination"]["reason"], report["counts"]["decisions"], " ".join(warnings)

    def test_a_list_that_runs_out_has_finished(self):
        self.assertEqual(self.scored(""), ("agent_finished", 0, ""))
        self.assertEqual(self.scored("\ufeff" + self.WAIT.replace("\n", "\r\n\r\n") * 2), ("agent_finished", 2, ""))

    def test_an_invalid_action_ends_the_run_and_its_line_is_named(self):
        reason, rows, warnings = self.scored(self.WAIT + '\n{"action": "nap"}\n' + self.WAIT)
        self.assertEqual((reason, rows), ("agent_error", 1))
        self.assertRegex(warnings, "mine.jsonl, line 3: .*action is 'nap'.*line 4: the run has ended")

    def test_a_file_that_is_no_list_of_actions_is_refused(self):
        for content, message in ((self.WAIT + "{oops", "line 2: not valid JSON"), ("[1]", "line 1: must be an object")):
            with self.assertRaisesRegex(KitError, message):
                self.scored(content)

    def test_a_decisions_csv_needs_its_actions(self):
        result, report = score(shutil.copy(greedy_run()[1] / "decisions.csv", scratch()))
        self.assertEqual((result.returncode, report), (1, False))
        self.assertIn("needs the run's actions.jsonl beside it", result.stderr)

    def test_mutated_traces_give_a_report_or_our_own_error(self):
        folder, rng, endings = scratch(), Random(1), set()
        originals = {
            name: b"".join((greedy_run()[1] / name).read_bytes().splitlines(True)[:4])
            for name in ("actions.jsonl", "reasons.jsonl")
        }
        for _ in range(100):
            name = rng.choice(list(originals))
            for each, content in {**originals, name: mutate(rng, originals[name])}.items():
                (folder / each).write_bytes(content)
            try:
                endings.add(
                    GAME.score(eventful(), folder / "actions.jsonl", None, False, ignore)[1]["termination_reason"]
                )
            except KitError:
                endings.add("refused")
        self.assertEqual(endings, {"agent_finished", "agent_error", "refused"})
