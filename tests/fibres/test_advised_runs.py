"""Our agent in a real process on a small card with notes: what each kind of model does to its actions."""

import csv
import functools
import json
import unittest

from challenge.formats.timestamps import parse_utc
from challenge.games.fibres.cards.designs import bundled_spec
from challenge.games.fibres.cards.generate.draft import draw_card
from challenge.games.fibres.cards.generate.folder import write_card
from challenge.games.fibres.cards.spec import adjusted
from challenge.games.fibres.notes.oracle import serving
from challenge.lab.api import compare
from challenge.paths import AGENT_DIR
from tests.agent_folders import agent_folder, command
from tests.loopback import chat, reply, serve
from tests.support import FULL, kit, scratch

LITTLE_SEARCH = (AGENT_DIR / "fibres/pace.py").read_text(encoding="utf-8") + "\nMAX_STEPS_PER_DECISION = 2000\n"


@functools.cache
def card():
    """Two nights with one fault, and nothing else to confuse it with."""
    spec = adjusted(bundled_spec("v4-demo"), seed=3, days=2, targets=800, staff_notes=1)
    spec.card["observation_requests"] = {}
    for settings in (*spec.weather["weather_events"]["conditions"].values(), spec.weather["earthquake"]):
        settings["count"] = 0
    spec.weather["instrument_fault"].update(placement="random", instrument_efficiency_multiplier_range=[0.75, 0.75])
    write_card(draft := draw_card(spec), folder := scratch())
    return folder, draft


def agent_with(variables):
    dotenv = "".join(f"{name}={value}\n" for name, value in variables.items())
    return agent_folder({".env": dotenv, "fibres/pace.py": LITTLE_SEARCH})


def play(variables, *flags):
    agent, out = agent_with(variables), scratch()
    result = command("run", "--agent", agent, "--scenario", card()[0], "--out", out, "--no-replay", *flags)
    result.out, result.summary = out, json.loads(result.stdout)
    result.actions = (out / "actions.jsonl").read_bytes()
    assert (result.summary["termination_reason"], result.summary["fallbacks"]) == ("survey_complete", 0)
    return result


@functools.cache
def alone():
    return play({})


class AdvisedRunTest(unittest.TestCase):
    def play_with(self, answer):
        url = serve(self, answer).url
        return play({"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": url, "OPENAI_MODEL": "m", "LLM_MAX_RETRIES": 0})

    def test_a_failing_model_changes_no_action_and_the_run_says_so(self):
        result = self.play_with(lambda request: reply({"error": {"message": "overloaded"}}, 503))
        self.assertEqual(result.actions, alone().actions)
        self.assertEqual(result.summary["model"]["failure_causes"], {"HTTP 503": 1})
        self.assertIn("1 with HTTP 503 (overloaded); 1 of 1 notes went unread", result.stderr)
        self.assertNotIn("model", alone().summary)

    @unittest.skipUnless(FULL, "slow")
    def test_nonsense_changes_no_action(self):
        fact = {"kind": "closure", "start": "tonight 23:07", "end": "", "height": ""}
        fact.update(clock="utc", direction="ALL", certainty="confirmed")
        for nonsense in ("Clear skies!", {"decoded": "", "code_words": "", "withdrawn": ["F1"], "facts": [fact]}):
            with self.subTest(nonsense):
                self.assertEqual(self.play_with(lambda _, text=nonsense: chat(text)).actions, alone().actions)

    def test_true_facts_get_the_fault_reported_at_once_and_the_run_replays(self):
        with serving(card()[1].notes, truthful=True) as variables:
            result = play(variables)
        fault = next(event for event in card()[1].season.events if event.event_type == "instrument_fault")
        with (result.out / "decisions.csv").open(encoding="utf-8") as rows:
            reports = [parse_utc(row["start_utc"]) for row in csv.DictReader(rows) if row["action"] == "report"]
        self.assertTrue(any(0 <= report - fault.start_utc <= 1800 for report in reports), reports)
        self.assertNotEqual(result.actions, alone().actions)
        self.assertRegex(kit("inspect", result.out).stdout, r"instrument_work .*: probe_fault")
        self.assertEqual(play({}, "--replay-model", result.out).actions, result.actions)

    @unittest.skipUnless(FULL, "slow")
    def test_a_comparison_counts_the_calls_and_keeps_their_log(self):
        cache = scratch()
        with serving(card()[1].notes, truthful=True) as variables:
            result = compare(agent_with(variables), suite=[card()[0]], cache=cache)
        model = result["agent"]["model"]
        self.assertEqual((model["name"], model["calls"], model["failures"]), ("true-facts", 2, 0))
        self.assertEqual(len(list(cache.rglob("model_log.jsonl"))), 1)
