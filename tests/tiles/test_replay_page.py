"""The pages in a real browser: the chromium on PATH, driven by Playwright."""

import csv
import importlib.util
import json
import re
import shutil
import unittest
from math import fsum

from agent.scoring_preview import preview_actions
from challenge.game import Run
from challenge.games.tiles.audit.closeups import tile_closeup
from challenge.games.tiles.audit.points import audit_run
from challenge.games.tiles.episode import TileEpisode
from challenge.games.tiles.facts import score_terms
from challenge.games.tiles.page.data import ShownRun
from challenge.games.tiles.page.replay import write_replay
from challenge.games.tiles.rules import start_survey
from challenge.games.tiles.rules.decisions import Decision
from challenge.games.tiles.rules.settlement import scoring_contract, settle
from tests.lab_support import calm, played, written
from tests.support import FULL, bundled, generated, kit, scratch, tiny
from tests.tiles.worlds import careless_play, go_on

MARKUP = "=1+1</script><b>"
STRAY_VALUE = re.compile(r"NaN|undefined|Infinity|∞|\bnull\b|\bfalse\b|\[object")
slow = unittest.skipUnless(FULL, "plays and opens several whole surveys")
browser = None


def setUpModule():
    global browser
    if not (shutil.which("chromium") and importlib.util.find_spec("playwright")):
        problem = "the browser tests need chromium on PATH, and `pip install playwright`"
        raise RuntimeError(problem) if FULL else unittest.SkipTest(problem)
    from playwright.sync_api import sync_playwright

    playwright = sync_playwright().start()
    unittest.addModuleCleanup(playwright.stop)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    unittest.addModuleCleanup(browser.close)


def page_of(survey, other=None):
    path = scratch() / "page.html"
    write_replay(path, ShownRun(survey, "ours"), other and ShownRun(other, "theirs"))
    return path


def careless(scenario, seed):
    *_, publisher = careless_play(scenario, seed)
    return publisher.survey


def amount(text):
    return float(text.replace(",", "").replace("\N{MINUS SIGN}", "-"))


class PageTest(unittest.TestCase):
    def open(self, path, address="", **options):
        """The test fails if the page logs anything, or asks for anything but itself."""
        page, troubles = browser.new_page(**{"viewport": {"width": 1400, "height": 900}, **options}), []
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error.stack))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or troubles.append(request.url))
        self.addCleanup(self.assertEqual, troubles, [])
        self.addCleanup(page.close)
        page.goto(path.as_uri() + address)
        return page

    def cells(self, page, selector):
        script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        return page.locator(f"{selector} tbody tr").evaluate_all(script)

    def assert_no_stray_value(self, page):
        self.assertIsNone(STRAY_VALUE.search(page.inner_html("main")))

    def assert_fits_its_width(self, page):
        self.assertLessEqual(*page.evaluate("[document.documentElement.scrollWidth, innerWidth]"))


class ReplayTest(PageTest):
    @classmethod
    def setUpClass(cls):
        out = scratch()
        kit("run", "--agent", "greedy-v1", "--scenario", "demo-week", "--out", out, "--quiet", check=True)
        cls.path = out / "decision_replay.html"
        cls.report = json.loads((out / "score_report.json").read_text())
        cls.observes = [action for action in cls.report["actions"] if action["action"] == "observe"]

    def test_it_plays_to_the_last_frame_and_agrees_with_the_report(self):
        page, score = self.open(self.path), self.report["score"]
        self.assertAlmostEqual(amount(page.inner_text("#total")), score["total"], 2)
        shown = {term.replace(" ", "_"): amount(points) for term, _, points in self.cells(page, "#terms")}
        self.assertEqual(shown, {term: round(points, 2) for term, points in score_terms(score).items() if points})
        done = sum(int(row[2].split("/")[0]) for row in self.cells(page, "#regions"))
        self.assertEqual(done, len(self.report["completion"]["completed_tiles"]))
        self.assertLess(int(page.get_attribute("#slider", "max")), len(self.report["actions"]) / 3)  # waits collapse
        page.keyboard.type("5 ")
        self.assertAlmostEqual(amount(page.inner_text("#final-total", timeout=120_000)), score["total"], 2)
        self.assertEqual(page.get_attribute("#play", "aria-pressed"), "false")

    def test_keys_buttons_and_the_slider_move_the_cursor(self):
        page = self.open(self.path)
        page.keyboard.press("ArrowRight")
        page.keyboard.press(".")
        page.get_by_label("Next exposure").click()
        page.keyboard.press(",")
        third = self.observes[2]
        self.assertRegex(page.inner_text("#decision-title"), f"(?s){third['tile_id']}.*{third['decision_id']}")
        realised = third["base_science_score"] + third["program_bonus_score"]
        self.assertEqual(amount(page.inner_text("#realised")), round(realised, 1))
        self.assertIn(third["tile_id"], page.inner_text("#tile-title"))
        page.keyboard.type("nnnp")
        self.assertIn("Night 3", page.inner_text("#night-title"))
        for key in ("End", "ArrowLeft", "Shift+ArrowRight"):
            page.keyboard.press(key)
        self.assertRegex(page.inner_text("#decision"), r"\b2 of \d+")
        page.locator("#slider").fill("0")
        self.assertIn("D000001", page.inner_text("#decision-title"))

    def test_a_click_on_the_map_goes_to_a_moment_that_the_address_remembers(self):
        page = self.open(self.path)
        box = page.locator("#survey .cells").evaluate_all("all => all.map(each => each.getBoundingClientRect())")
        left, right, top = min(b["left"] for b in box), max(b["right"] for b in box), min(b["top"] for b in box)
        page.mouse.click(left + (right - left) * 4.5 / 7, top + 1)
        self.assertIn("Night 5, 19:00", page.inner_text("#moment"))
        page.fill("#tile-search", "t00009")
        page.wait_for_url("**tile=T00009")
        address = page.url[page.url.index("#") :]
        self.assertEqual(self.open(self.path, address).inner_text("main"), page.inner_text("main"))
        self.assertIn("Night 1", self.open(self.path, "#at=soon&decision=%&tile=constructor").inner_text("#moment"))

    def test_the_theme_follows_the_system_and_the_layout_a_narrow_screen(self):
        page = self.open(self.path, color_scheme="dark", viewport={"width": 360, "height": 700})
        self.assert_fits_its_width(page)
        scheme = "getComputedStyle(document.documentElement).colorScheme"
        self.assertEqual(page.evaluate(scheme), "dark")
        page.keyboard.press("t")
        self.assertEqual(page.evaluate(scheme), "light")
        page.set_viewport_size({"width": 700, "height": 700})
        page.locator("#survey > svg[width^='6']").wait_for()


class AwkwardRunTest(PageTest):
    def test_text_stays_text(self):
        reason = f"{MARKUP}<!-- <script> 望远镜" + "." * 300
        agent = written(f"def choose_action(candidates, *_): return dict(candidates[0], reason={reason!r})\n")
        out = scratch() / "run"
        kit("run", "--agent", agent, "--scenario", calm().folder, "--out", out, "--quiet", check=True)
        page = self.open(out / "decision_replay.html")
        self.assertEqual(page.text_content("#reason"), reason[:240])
        with (out / "decisions.csv").open(encoding="utf-8", newline="") as trace:
            self.assertTrue(next(csv.DictReader(trace))["reason"].startswith(f"'{MARKUP}"))

        path, survey = out / "fields.html", start_survey(tiny())
        go_on(survey, f"{survey.slot.slot_id} observe {MARKUP} {MARKUP} {MARKUP}")
        survey.apply(Decision("long", survey.slot.slot_id, "wait", reason="x" * 2000))
        write_replay(path, ShownRun(survey, MARKUP + "\udc80", "agent_error", MARKUP))
        page = self.open(path)
        for part in ("#subtitle", "#notice", "#penalties", "#decision-title"):
            self.assertIn(MARKUP, page.text_content(part))
        page.keyboard.press("ArrowRight")
        self.assertEqual(page.text_content("#reason"), "x" * 239 + "…")

    def test_a_run_with_no_decisions_says_why_and_still_shows_the_sky(self):
        out = scratch()
        done = kit("run", "--agent", written("raise SystemExit(3)", "a.py"), "--scenario", tiny().folder, "--out", out)
        page = self.open(out / "decision_replay.html")
        self.assertRegex(page.inner_text("#notice"), "The agent failed.*no decisions")
        self.assertAlmostEqual(amount(page.inner_text("#final-total")), json.loads(done.stdout)["total"], 2)
        page.keyboard.type(" .,n")
        self.assertIn("Night 2", page.inner_text("#night-title"))
        self.assert_no_stray_value(page)

    @slow
    def test_every_kind_of_step_and_every_penalty_of_careless_play_is_shown(self):
        for scenario in (generated(8, 9), bundled("finals-preview")):
            survey = careless(scenario, 3)
            score = settle(survey)["score"]
            page = self.open(page_of(survey, careless(scenario, 4)))
            texts = page.evaluate(
                """pattern => {
                    const byKind = new Map(RUN.steps.map(({ rows: [row] }) => [row.outcome + row.kind + !row.id, row]));
                    return [...byKind.values()].flatMap((row) => {
                        goTo({ row });
                        return document.querySelector("main").innerHTML.match(`.{0,80}(${pattern})`)?.[0] ?? [];
                    });
                }""",
                STRAY_VALUE.pattern,
            )
            self.assertEqual(texts, [])

            late = ("coverage_bonus", "report_reward", "required_miss", "flexible_shortfall", "wrong_tag_report")
            page.keyboard.press("End")
            settled = fsum(score_terms(score).get(term, 0) for term in late)
            self.assertAlmostEqual(amount(page.inner_text("#settled")), settled, delta=0.011)
            page.locator("#penalties button").evaluate_all("all => all.forEach((more) => more.click())")
            listed = page.locator("#penalties li:has(a) .number").all_text_contents()
            self.assertAlmostEqual(-fsum(map(amount, listed)), fsum(score["penalties"].values()), delta=0.5)
            unsafe = page.locator("#penalties details", has_text="Unsafe")
            unsafe.evaluate("details => details.open = true")
            decision_id = unsafe.locator("a").first.inner_text().split(",")[0]
            unsafe.locator("a").first.click()
            self.assertRegex(page.inner_text("#decision-title"), f"(?s)unsafe observation.*{decision_id}")

    def test_a_skipped_slot_is_a_wait_with_its_own_cost(self):
        scenario = calm()
        survey = go_on(start_survey(scenario), f"{scenario.slots[5].slot_id} wait")
        page = self.open(page_of(survey))
        self.assertRegex(page.inner_text("#decision"), r"(?s)no row for this slot.*1 of 6.*5\.40.*0\.90")
        self.assertIn("avoidable", page.inner_text("#decision-title"))
        self.assertIn("1 decision", page.inner_text("#subtitle"))


@slow
class EngineTest(PageTest):
    """What the page works out for itself is what the engine and the stock preview work out."""

    def assert_close(self, ours, theirs):
        self.assertEqual(len(ours), len(theirs))
        for our, their in zip(ours, theirs):
            if isinstance(their, (list, tuple)):
                self.assert_close(our, their)
            else:
                self.assertAlmostEqual(our, their, delta=1e-4)

    def test_alternatives_offers_and_the_sky(self):
        for scenario, seed in ((generated(8, 9, start_date="2026-10-21"), 1), (bundled("finals-preview"), 2)):
            moments, previews = [], []
            for publisher in careless_play(scenario, seed):
                survey = publisher.survey
                if not survey.finished:
                    best = {tile_id: sum(scores) for tile_id, scores in survey.banked.items()}
                    rows = preview_actions(
                        publisher.snapshot(1), scoring_contract(scenario), scenario.rules.finals and best
                    )
                    previews.append(
                        sorted([r.tile_id, r.request_id, r.program, r.estimated_gain_per_second * 1000] for r in rows)
                    )
                    moments.append((len(survey.actions), survey.now_utc, survey.slot_index))
            self.assertTrue(any(request_id for rows in previews for _, request_id, *_ in rows))
            self.assertEqual(bool(getattr(survey, "repairs", None)), bool(scenario.rules.finals))
            page = self.open(page_of(survey))

            def ask(expression, page=page, moments=moments):
                script = f"m => JSON.stringify(m.map(([count, when, slot]) => {expression}))"
                return json.loads(page.evaluate(script, [list(each) for each in moments]))

            ranked = ask(
                """rankedCandidates(RUN.standingBefore(RUN.rows.filter((row) => row.id)[count]), when)
                    .map((each) => [each.tile.id, each.request_id, each.band, each.rate * 1000])"""
            )
            self.assert_close(list(map(sorted, ranked)), previews)
            self.assertEqual(ranked, [sorted(rows, key=lambda row: -row[-1]) for rows in ranked])

            sky, conditions, tiles = scenario.sky, survey.conditions, list(scenario.tiles.values())
            offers = [
                [
                    conditions.best_score(t, slot, when)[0] if conditions.is_completable(t, slot, when) else -1
                    for t in tiles
                ]
                for _, when, slot in moments
            ]
            self.assert_close(ask("TILES.map((tile) => trueOffer(tile, SLOTS[slot], when)?.points ?? -1)"), offers)
            self.assert_close(
                ask(
                    "[altitudeDeg(TILES[0], when), azimuthDeg(TILES[0], when), moonAt(when).altitude, moonAt(when).lit]"
                ),
                [(*sky.geometry(tiles[0].position, when)[:2], *sky.moon(when)[1:3]) for _, when, _ in moments],
            )


@slow
class FinalsAndVersusTest(PageTest):
    def test_the_finals_cards_and_the_other_run_agree_with_the_lab(self):
        scenario = bundled("finals-preview")
        ours, theirs = played("finals-stock-v1", scenario).episode.survey, careless(scenario, 1)
        run = Run(TileEpisode(ours))
        finals, page = audit_run(run)["finals"], self.open(page_of(ours, theirs))
        repeats = [finals["repeats"], finals["improving_repeats"], round(finals["repeat_points"], 1)]
        self.assertEqual(list(map(amount, page.locator("#repeats dd").all_text_contents())), repeats)
        self.assertEqual([row[2] for row in self.cells(page, "#reports")], [r["result"] for r in finals["report_list"]])
        tags = [(tile_id, int(count), when != "never") for tile_id, _, count, when in self.cells(page, "#anomalies")]
        self.assertEqual(
            tags, [(tag["tile_id"], tag["exposures"], bool(tag["report_id"])) for tag in finals["tag_list"]]
        )
        self.assertIn(f"with {finals['fault_list'][0]['exposures']} exposure", page.inner_text("#anomalies"))

        totals = [settle(survey)["score"]["total"] for survey in (ours, theirs)]
        self.assertEqual(amount(self.cells(page, "#versus-terms")[-1][3]), round(totals[0] - totals[1], 1))

        def worth(survey, tile):
            return sum(survey.banked.get(tile.tile_id, [-1000 * tile.required]))

        best = max(scenario.tiles.values(), key=lambda tile: worth(ours, tile) - worth(theirs, tile))
        page.locator("#versus-gains a").first.click()
        self.assertIn(best.tile_id, page.inner_text("#tile-title"))
        offer = tile_closeup(run, best.tile_id)["best_offer"]["points"]
        self.assertEqual(amount(self.cells(page, "#tile-rows")[0][3]), round(offer, 1))


@slow
class ComparisonTest(PageTest):
    def test_it_shows_each_scenario_and_term_with_or_without_an_interval(self):
        folder = scratch()
        for count in (2, 1):
            scenarios = [calm(seed).folder for seed in range(1, count + 1)]
            places = "--out", folder / "out", "--cache", folder / "cache"
            done = kit("compare", "--agent", "random-v1", "--suite", *scenarios, *places, "--json", check=True)
            result = json.loads(done.stdout)
            page = self.open(folder / "out" / "comparison.html", viewport={"width": 360, "height": 700})
            differences = sorted(round(seed["difference"], 1) for seed in result["seeds"])
            self.assertEqual([amount(row[1]) for row in self.cells(page, "#seed-table")], differences)
            shown = {row[0].replace(" ", "_"): amount(row[1]) for row in self.cells(page, "#terms") if amount(row[1])}
            terms = {**result["terms"], "total": result["mean_difference"]}
            self.assertEqual(shown, {term: round(each, 1) for term, each in terms.items() if round(each, 1)})
            self.assertEqual(
                [page.locator(f"#seeds .{mark}").count() for mark in ("seed", "interval")], [count, count - 1]
            )
            self.assert_no_stray_value(page)
            self.assert_fits_its_width(page)
