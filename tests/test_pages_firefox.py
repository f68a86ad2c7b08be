"""Every kind of page in Firefox, at the width of a phone. The other browser tests look closer, in Chromium."""

import unittest

from tests.browsers import LAYOUT_FAULTS, PHONE, STRAY_VALUE, Firefox, slow
from tests.fibres.cards import eventful
from tests.player_checks import SCHEME
from tests.support import kit, scratch
from tests.test_lab_pages import compared, tuned

HOME = "\ue011"  # WebDriver's code for that key


@slow
class FirefoxTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.firefox = Firefox(cls.addClassCleanup)
        cls.firefox.call("SetWindowRect", **PHONE)

    def check_both_themes(self, path, last_drawn):
        firefox = self.firefox
        firefox.call("Navigate", url=path.as_uri())
        self.assertEqual(firefox.evaluate("innerWidth"), PHONE["width"])
        self.assertTrue(firefox.text(last_drawn))
        self.assertEqual(firefox.evaluate(LAYOUT_FAULTS), [])
        self.assertIsNone(STRAY_VALUE.search(firefox.evaluate("document.querySelector('main').innerHTML")))
        first = firefox.evaluate(SCHEME)
        firefox.click("#theme")
        firefox.call("Refresh")
        self.assertEqual({first, firefox.evaluate(SCHEME)}, {"light", "dark"})

    def test_both_replays_play_go_back_and_reload(self):
        firefox = self.firefox
        for agent, scenario in (("greedy-v1", "demo-week"), ("fibre-greedy-v1", eventful().folder)):
            with self.subTest(agent):
                out = scratch()
                kit("run", "--agent", agent, "--scenario", scenario, "--out", out, "--quiet", check=True)
                self.check_both_themes(out / "decision_replay.html", "#progress")
                firefox.type(f"{HOME}...")
                before = firefox.text("main")
                firefox.click("#requests a")
                self.assertNotEqual(firefox.text("main"), before)
                firefox.call("Back")
                self.assertEqual(firefox.text("main"), before)
                firefox.type("n")
                moment = firefox.text("#position")
                firefox.call("Refresh")
                self.assertRegex(moment, "^Night 2")
                self.assertEqual(firefox.text("#position"), moment)

    def test_the_pages_of_the_lab(self):
        self.check_both_themes(compared()[0], "#seeds-legend")
        self.check_both_themes(tuned()[0], "#constants-legend")
