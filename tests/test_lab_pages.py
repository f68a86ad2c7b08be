"""The pages of the lab, in Chromium."""

import json
import shlex

from challenge.lab.comparing.page import write_comparison_page
from tests.browsers import PHONE, PageTest, amount, slow
from tests.lab_support import calm
from tests.support import kit, scratch


def compared(agent, *scenarios):
    out = scratch() / "my runs"
    places = "--out", out, "--cache", scratch(), "--workers", 1
    done = kit("compare", "--agent", agent, "--suite", *scenarios, *places, "--json", check=True)
    return out / "comparison.html", json.loads(done.stdout)


@slow
class ComparisonTest(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path, cls.result = compared("random-v1", calm(1).folder, calm(2).folder)

    def test_it_shows_each_scenario_and_term_with_or_without_an_interval(self):
        for path, result in ((self.path, self.result), compared("random-v1", calm(1).folder)):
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
