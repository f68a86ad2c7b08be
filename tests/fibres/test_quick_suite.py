"""The suite fibre-quick."""

import unittest

from challenge.formats.digests import digest_of
from challenge.games.fibres.suites import suite_cases
from challenge.lab.api import compare
from challenge.paths import AGENT_DIR
from tests.support import FULL, scratch


class QuickSuiteTest(unittest.TestCase):
    def test_it_is_frozen_and_any_four_cards_in_a_row_have_the_four_instruments(self):
        specs = [case.recipe() for case in suite_cases("fibre-quick")]
        self.assertEqual([spec.fiber["field"]["n_fibers"] for spec in specs], [16, 25, 9, 100] * 5)
        self.assertEqual(digest_of(specs)[:12], "eee8e770cef9")

    @unittest.skipUnless(FULL, "plays our agent on four cards")
    def test_our_agent_misses_as_few_required_targets_as_in_a_season(self):
        result = compare(AGENT_DIR, "fibre-idle-v1", "fibre-quick", seeds=4, cache=scratch())
        self.assertEqual((len(result["seeds"]), result["agent"]["flagged_runs"]), (4, 0))
        self.assertLess(result["agent"]["required_missing"], 0.01 * result["vs"]["required_missing"])
