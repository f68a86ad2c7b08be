"""The pages of the lab, in Chromium."""

import json
import shlex
from functools import cache

from challenge.lab.comparing.page import write_comparison_page
from challenge.pages.writing import ASSETS_DIR, write_page
from tests.browsers import MARKUP, PHONE, PageTest, amount, slow
from tests.fibres.cards import eventful
from tests.lab_support import calm, written
from tests.support import kit, scratch

CACHE = scratch()
PICKY = """
    MODE = "idle"
    SHARE = 0.5

    def choose_action(candidates, snapshot, memory):
        return None if MODE == "idle" else round(SHARE * (len(candidates) - 1))
"""
OVERLAPPING_TEXTS = """[...document.querySelectorAll("svg text")].map((each) => each.getBoundingClientRect()).filter(
    (a, _, all) => all.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top === b.top)).length"""


def played(command, page, *words):
    """The command's page, and the result that it shows."""
    out = scratch() / "my runs"
    places = "--out", out, "--cache", CACHE, "--log", scratch() / "log.jsonl", "--workers", 1
    return out / page, json.loads(kit(command, *words, *places, "--json", check=True).stdout)


@cache
def compared():
    scenarios = (calm(seed, tiles_per_region=2).folder for seed in (1, 2))
    return played("compare", "comparison.html", "--agent", "random-v1", "--suite", *scenarios)


@cache
def tuned():
    search = "--param", f"MODE=idle,{MARKUP}", "SHARE=0.0:1.0", "--trials", 4
    return played("tune", "tuning.html", "--agent", written(PICKY), "--suite", calm(tiles_per_region=2).folder, *search)


@slow
class ComparisonTest(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path, cls.result = compared()

    def test_it_shows_each_scenario_and_term_of_either_game_with_or_without_an_interval(self):
        of_one_card = played("compare", "comparison.html", "--agent", "fibre-idle-v1", "--suite", eventful().folder)
        for path, result in ((self.path, self.result), of_one_card):
            page, count = self.open(path, viewport=PHONE), len(result["seeds"])
            differences = {seed["name"]: round(seed["difference"], 1) for seed in result["seeds"]}
            self.assertEqual({row[0]: amount(row[1]) for row in self.cells(page, "#seed-table")}, differences)
            shown = {row[0].replace(" ", "_"): amount(row[1]) for row in self.cells(page, "#terms") if amount(row[1])}
            terms = {**result["terms"], "total": result["mean_difference"]}
            self.assertEqual(shown, {term: round(each, 1) for term, each in terms.items() if round(each, 1)})
            marks = [page.locator(f"#seeds .{mark}").count() for mark in ("seed", "interval")]
            self.assertEqual(marks, [count, count - 1])
            self.assert_no_stray_value(page)
            self.assert_fits_a_phone(page)

    def test_each_term_has_its_interval_and_the_judged_one_is_named(self):
        result = {**self.result, "judge": "base_science", "judged": self.result}
        write_comparison_page(path := scratch() / "comparison.html", result, "kit")
        page = self.open(path, viewport=PHONE)
        self.assertEqual(page.locator("#terms .stacked").count(), 0)
        shown = {row[0].replace(" ", "_"): [*map(amount, row[3].split(" to "))] for row in self.cells(page, "#terms")}
        intervals = {**result["term_intervals_95"], "total": result["interval_95"]}
        self.assertEqual(shown, {term: [round(end, 1) for end in intervals[term]] for term in shown})
        self.assertGreater(len(shown), 2)
        self.assertEqual(page.locator("#terms .whisker").count(), len(shown))
        self.assertIn("judged by base science", page.inner_text("#subtitle"))

    def test_the_worst_scenario_is_the_worst_in_per_cent(self):
        large, small = self.result["seeds"]
        seeds = [{**large, "difference": -500, "percent": -1}, {**small, "difference": -100, "percent": -9}]
        path = scratch() / "comparison.html"
        write_comparison_page(path, {**self.result, "seeds": seeds}, "kit")
        self.assertEqual([row[0] for row in self.cells(self.open(path), "#seed-table")], [small["name"], large["name"]])

    def test_a_scenario_s_command_makes_a_page_that_names_both_strategies(self):
        page = self.open(self.path)
        page.get_by_role("button", name="Copy").first.click()
        words = shlex.split(page.evaluate("String(getSelection())"))
        self.assertEqual(words[:3], ["python3", "-m", "challenge"])
        self.assertIn(self.result["worst_seed"]["name"], words[4])
        out = scratch() / "pair.html"
        kit(*words[3:], "--out", out, check=True)
        self.assertRegex(self.open(out).inner_text("#subtitle"), "^random-v1 .* against greedy-v1 ")

    def test_only_the_last_command_copied_says_so(self):
        page = self.open(self.path)
        buttons = page.locator(".command button")
        for index, texts in enumerate((["Copied", "Copy"], ["Copy", "Copied"])):
            buttons.nth(index).click()
            buttons.nth(index).get_by_text("Copied").wait_for()
            self.assertEqual(buttons.all_inner_texts(), texts)


@slow
class TuningTest(PageTest):
    def test_the_heading_says_whether_the_winner_was_confirmed(self):
        result = tuned()[1]
        for verdict, heading in (("better", "Confirmed"), ("worse", "Not confirmed"), (None, "Not confirmed")):
            confirmation = verdict and {"verdict": verdict, "gain_percent": 1, "gain_interval_95": None}
            data = {**result, "confirmation": confirmation, "flags": "", "confirmation_page": ""}
            write_page(path := scratch() / "tuning.html", ASSETS_DIR / "tuning.html", data)
            self.assertEqual(self.open(path).inner_text("#verdict"), heading)

    def test_a_narrow_range_without_the_untouched_value_and_long_choices_can_be_read(self):
        source = PICKY.replace('"idle"', '"busy"', 1).replace("0.5", "0.0").replace("None if", "None if SHARE or")
        choices = ",".join(f"a_long_name_for_choice_{number}" for number in range(4))
        search = "--param", f"MODE={choices}", "SHARE=0.40001:0.40004", "--trials", 4
        suite = "--suite", calm(tiles_per_region=2).folder
        page = self.open(played("tune", "tuning.html", "--agent", written(source), *suite, *search)[0], viewport=PHONE)
        self.assertEqual(page.inner_text("#verdict"), "Nothing to adopt")
        worth, unit = self.figure(page, "section:has(h2:text-is('SHARE'))", "Best against worst").split()
        self.assertGreater(amount(worth), 100)
        self.assertEqual(unit, "points")
        self.assertEqual(len({row[2] for row in self.cells(page, "#trials")}), 5)
        self.assertIn("#4 a_long_name_for_choice_3", page.inner_text("#constants"))
        self.assertEqual(page.evaluate(OVERLAPPING_TEXTS), 0)
        self.assert_fits_a_phone(page)

    def test_each_constant_has_a_chart_of_every_trial(self):
        path, result = tuned()
        page, trials = self.open(path, viewport=PHONE), result["trials"]
        by_worth = sorted(result["parameters"], key=lambda each: -each["worth"])
        self.assertEqual(page.locator("#constants h2").all_inner_texts(), [each["name"] for each in by_worth])
        self.assertEqual(page.locator("#constants .trial").count(), 2 * len(trials))
        differences = [round(trial["mean_difference"], 1) for trial in trials]
        self.assertEqual([amount(row[3]) for row in self.cells(page, "#trials")], differences)
        self.assertIn(f"MODE={MARKUP}", shlex.split(page.inner_text("#summary code")))
        page.locator("#constants .flagged").last.click(force=True)
        self.assertIn(f"Trial {trials[0]['number']}", page.inner_text("#trials .chosen"))
        self.assert_no_stray_value(page)
        self.assert_fits_a_phone(page)
