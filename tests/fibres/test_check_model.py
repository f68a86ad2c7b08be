"""`check --model`, against a server that knows the true facts and one that does not."""

import unittest

from challenge.games.fibres.notes.marking import sample_months
from tests.agent_folders import agent_folder, command
from tests.fibres.oracle import serving
from tests.loopback import chat, serve

NOTES = [note for month in sample_months(40) for note in month]
UNSET = {f"{vendor}_{name}": "" for vendor in ("OPENAI", "ANTHROPIC") for name in ("API_KEY", "BASE_URL", "MODEL")}


def check(variables, *flags):
    folder = agent_folder({".env": "".join(f"{name}={value}\n" for name, value in variables.items())})
    return command("check", folder, "--model", *flags, **UNSET, MODEL_PROVIDER="")


class CheckModelTest(unittest.TestCase):
    def test_true_readings_get_full_marks(self):
        with serving(NOTES, truthful=True) as variables:
            result = check(variables, "--notes", 40)
        facts, withdrawals = (sum(len(note[key]) for note in NOTES) for key in ("facts", "withdrawn"))
        self.assertEqual(result.returncode, 0)
        self.assertIn(f"facts: precision {facts} of {facts} (100%), recall {facts} of {facts} (100%)", result.stdout)
        self.assertIn(f"(100%), recall {withdrawals} of {withdrawals} (100%)", result.stdout)

    def test_false_readings_pass_the_adviser_s_checks_and_get_no_marks(self):
        with serving(NOTES, truthful=False) as variables:
            result = check(variables, "--notes", 1)
        self.assertRegex(result.stdout, r"schema: 1 of 1 \(100%\)\nfacts: precision 0 of [1-9]\d* \(0%\)")

    def test_a_reply_outside_the_schema_fails_the_check(self):
        server = serve(self, lambda request: chat({"facts": "none"}))
        result = check({"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": server.url, "OPENAI_MODEL": "m"}, "--notes", 2)
        self.assertEqual((result.returncode, len(server.requests)), (1, 2))
        self.assertIn("2 of 2 calls to the model failed: 2 with does not fit the schema", result.stderr)

    def test_without_a_model_it_says_what_to_set(self):
        self.assertIn("set OPENAI_API_KEY", check({}).stderr)
        self.assertIn("OPENAI_MODEL are empty", check({"OPENAI_API_KEY": "none"}).stderr)
