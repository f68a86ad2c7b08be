"""`check --model`, against a server that knows the true facts and ones that do not."""

import re
import unittest

from challenge.games.fibres.notes.marking import samples
from tests.agent_folders import agent_folder, command
from tests.fibres.oracle import serving
from tests.loopback import chat, serve

VENDORS = ("OPENAI", "ANTHROPIC", "KIMI")
UNSET = {f"{vendor}_{name}": "" for vendor in VENDORS for name in ("API_KEY", "BASE_URL", "MODEL")}


def check(variables, *flags):
    folder = agent_folder({".env": "".join(f"{name}={value}\n" for name, value in variables.items())})
    return command("check", folder, "--model", *flags, **UNSET, MODEL_PROVIDER="")


class CheckModelTest(unittest.TestCase):
    def against(self, content):
        server = serve(self, lambda request: chat(content))
        return check({"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": server.url, "OPENAI_MODEL": "m"}, "--notes", 1)

    def test_true_answers_find_what_the_rules_miss(self):
        cards = [(each.logs, each.utc_offset_hours) for each in samples(6, reworded=True)]
        with serving(cards) as variables:
            result = check(variables)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        alone, together = (
            [*map(int, each)] for each in re.findall(r"recall (\d+) of (\d+).*precision \d+ of (\d+)", result.stdout)
        )
        self.assertLess(alone[0], 0.5 * alone[1])
        self.assertGreaterEqual(together[0], 0.95 * max(together[1:]))

    def test_a_model_that_finds_nothing_fails_the_check(self):
        result = self.against({"facts": [], "legend_lines": []})
        self.assertEqual(result.returncode, 1)
        self.assertIn("this model is of no use: it adds no right fact", result.stdout)

    def test_a_reply_outside_the_schema_fails_the_check(self):
        result = self.against({"facts": "none"})
        self.assertEqual(result.returncode, 1)
        self.assertIn("1 of 1 calls to the model failed: 1 with does not fit the schema", result.stderr)
        self.assertRegex(result.stdout, r"(?s)no usable reply \(\d+ s\).*1 of the logs got no usable reply\n$")

    def test_without_a_model_it_says_what_to_set(self):
        self.assertIn("set OPENAI_API_KEY", check({}).stderr)
        self.assertIn("OPENAI_MODEL are empty", check({"OPENAI_API_KEY": "none"}).stderr)
