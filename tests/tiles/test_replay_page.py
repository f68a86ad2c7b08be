"""The tile game's replay, in Chromium."""

import csv
import json
import os
import re
from math import fsum
from operator import mul
from pathlib import Path
from unittest import mock

from agent.scoring_preview import preview_actions
from challenge.games.tiles.audit.closeups import tile_closeup
from challenge.games.tiles.audit.offers import list_offers
from challenge.games.tiles.audit.points import audit_run
from challenge.games.tiles.episode import TileEpisode
from challenge.games.tiles.facts import score_terms
from challenge.games.tiles.page.replay import write_replay
from challenge.games.tiles.rules import start_survey
from challenge.games.tiles.rules.decisions import FAULT_REPORT, Decision
from challenge.games.tiles.rules.settlement import scoring_contract, settle
from challenge.interface.game import Run, Shown
from tests.browsers import MARKUP, PHONE, STRAY_VALUE, PageTest, amount, slow
from tests.lab_support import calm, played, written
from tests.player_checks import PlayerChecks
from tests.support import bundled, generated, kit, scratch, tiny
from tests.tiles.worlds import careless_play, event, go_on, request, tile, world


def page_of(survey, other=None):
    path = scratch() / "page.html"
    write_replay(path, Shown(Run(TileEpisode(survey)), "ours"), other and Shown(Run(TileEpisode(other)), "theirs"))
    return path


def careless(scenario, seed):
    *_, publisher = careless_play(scenario, seed)
    return publisher.survey


class ReplayTest(PlayerChecks, PageTest):
    subject_id = "T00009"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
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
        self.assertAlmostEqual(amount(page.inner_text("#final-total")), score["total"], 2)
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
        page.fill("#search", "t00009")
        page.wait_for_url("**tile=T00009")
        address, text = page.url[page.url.index("#") :], page.text_content("main")
        self.assertEqual(self.open(self.path, address).text_content("main"), text)

    def test_the_altitude_curves_stand_out_in_the_dark_theme(self):
        page = self.open(self.path, color_scheme="dark")

        def luminance(selector, style):
            colour = page.locator(selector).first.evaluate(f"each => getComputedStyle(each).{style}")
            channels = (((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour))
            return fsum(map(mul, channels, (0.2126, 0.7152, 0.0722))) + 0.05

        self.assertGreater(luminance("#night .curve", "stroke") / luminance("section", "backgroundColor"), 3)  # WCAG

    def test_a_completed_request_leads_to_the_visit_that_earned_its_reward(self):
        page, reward = self.open(self.path), self.report["score"]["request_reward"]
        page.locator("#requests a").first.click()
        self.assertEqual(amount(self.figure(page, "#decision", "Request's reward")), reward)
        self.assertGreaterEqual(amount(self.figure(page, "#night-summary", "Points")), reward)

    def test_a_tile_is_completable_wherever_the_engine_would_complete_it(self):
        """T00029 rises within a slot, and the others set before an exposure's middle, which the engine allows."""
        page, run = self.open(self.path), Run(TileEpisode(start_survey(bundled("demo-week"))))
        for tile_id, nights in (("T00029", 3), ("T00034", 2), ("T00043", 7), ("T00044", 2)):
            page.fill("#search", tile_id)
            self.assertIn(f"completable on {nights} nights", page.inner_text("#tile-facts"))
            self.assertEqual(tile_closeup(run, tile_id)["completable_nights"], nights)
            self.assertEqual(max(int(row[4].rstrip(" %")) for row in self.cells(page, "#tile-rows")), 100)


class SmallWorldTest(PageTest):
    def test_the_other_run_s_time_leads_to_its_exposure(self):
        scenario = world(tile("T1", 1350), tile("T2", 450), tile("T3", 450))
        ours = go_on(start_survey(scenario), "A0 observe T1 DARK")
        page = self.open(page_of(ours, go_on(start_survey(scenario), "A0 observe T2 DARK", "A0 observe T3 DARK")))
        page.fill("#search", "T3")
        page.locator("#tile-rows tr", has_text="Other run").locator("a").click()
        for _ in ("as clicked", "as reloaded"):
            self.assertRegex(page.inner_text("#decision-title"), "(?s)Observe T3.*other run.*19:07")
            self.assertIn("This run: Observe T1", page.inner_text("#decision"))
            self.assertIn("19:07", page.inner_text("#moment"))
            page.reload()

    def test_a_requested_tile_that_is_taken_without_its_request_is_still_the_chosen_one(self):
        scenario = world(tile("T1"), tile("T2"), requests=[request("RQ1", ["T1"])])
        page = self.open(page_of(go_on(start_survey(scenario), "A0 observe T1 DARK")))
        self.assertIn("T1 chosen", page.inner_text("#decision tr.chosen"))
        self.assertIn("left out the request RQ1", page.inner_text("#decision"))

    def test_a_report_with_a_night_s_last_action_stays_in_that_night(self):
        fault = event("REGION_SET", {"region_ids": ["R0"]}, (1, 1, 1, 0.5), condition="instrument_fault")
        scenario = world(tile("T1"), events=[fault], base="finals-preview")
        rows = "A0 wait", "A1 wait", "A2 wait", "A3 observe T1 DARK", f"A3 {FAULT_REPORT}", "B0 wait"
        page = self.open(page_of(go_on(start_survey(scenario), *rows)))
        self.assertEqual(self.cells(page, "#reports")[0][1], "night 1, 20:00")
        self.assertNotIn("UTC", page.inner_text("#anomalies"))
        page.locator("#anomalies a", has_text="night 1, 20:00").click()
        self.assertRegex(page.inner_text("#decision-title"), "(?s)Report.*D000005 · night 1, 20:00")
        self.assertIn("Night 1", page.inner_text("#night-title"))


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
        write_replay(path, Shown(Run(TileEpisode(survey), "agent_error", MARKUP), MARKUP + "\udc80"))
        page = self.open(path)
        for part in ("#subtitle", "#notice", "#penalties", "#decision-title"):
            self.assertIn(MARKUP, page.text_content(part))
        page.keyboard.press("ArrowRight")
        self.assertEqual(page.text_content("#reason"), "x" * 239 + "…")

    def test_a_run_with_no_decisions_says_why_and_still_shows_the_sky(self):
        out = scratch()
        agent = written("import os\nraise ValueError('坏了', os.environ['MY_KEY'])", "a.py")
        written("MY_KEY=sk-123", ".env", agent.parent)
        done = kit("run", "--agent", agent, "--scenario", tiny().folder, "--out", out)
        page = self.open(out / "decision_replay.html")
        self.assertRegex(page.inner_text("#notice"), "The agent failed.*no decisions")
        self.assertIn("ValueError: ('坏了', '[MY_KEY]')", page.inner_text("#notice"))
        self.assertAlmostEqual(amount(page.inner_text("#final-total")), json.loads(done.stdout)["total"], 2)
        page.keyboard.press("Space")
        page.locator("#play[aria-pressed=false]").wait_for()
        page.keyboard.type(".,n")
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Shift+ArrowRight")
        self.assertIn("Night 2", page.inner_text("#night-title"))
        self.assert_no_stray_value(page)

    def test_a_run_that_crashes_at_once_lists_what_its_requests_wanted_and_is_not_blamed_for_the_fault(self):
        agent = written("raise SystemExit(1)", "a.py")
        kit("run", "--agent", agent, "--scenario", "finals-preview", "--out", out := scratch())
        page = self.open(out / "decision_replay.html", viewport=PHONE)
        self.assertEqual(page.locator("#anomalies p .badge").all_inner_texts(), ["after the run ended"])
        self.assertRegex(page.inner_text("#requests"), r"0 of \d+ tiles? done, \d+ needed by .*\s+Not done: T\d+")
        self.assert_fits_a_phone(page)

    def test_a_strategy_that_raises_has_its_exception_s_last_line_without_keys(self):
        agent = written(f"""
            import os

            def choose_action(candidates, snapshot, memory):
                raise ValueError({MARKUP!r} + os.environ["MY_KEY"])
        """)
        flags = "--scenario", "demo-week", "--out", (out := scratch()), "--nights", 1, "--inherit-env"
        with mock.patch.dict(os.environ, MY_KEY="hush-hush"):
            kit("run", "--agent", agent, *flags, check=True)
        page = self.open(out / "decision_replay.html")
        self.assertEqual(page.text_content("#notice pre"), f"ValueError: {MARKUP}[MY_KEY]")
        self.assertIn("stopped on purpose", page.inner_text("#notice:not(.calm)"))

    def test_fallbacks_a_crash_and_an_interruption_are_told_of_either_run(self):
        raising = "def choose_action(candidates, snapshot, memory):\n    memory['calls'] = memory.get('calls', 0) + 1\n"
        outs = scratch(), scratch()
        for out, end in zip(outs, ("assert memory['calls'] < 4", "print('望远镜', flush=True)")):
            agent = written(f"{raising}    {end}\n    return 0\n")
            kit("run", "--agent", agent, "--scenario", calm().folder, "--out", out, "--quiet", "--no-replay")
        record = json.loads((outs[0] / "run.json").read_text())
        (outs[0] / "run.json").write_text(json.dumps({**record, "interrupted": True}))
        kit("replay", outs[0], "--vs", outs[1], check=True)
        page = self.open(outs[0] / "decision_replay.html")
        interruption, fallbacks, crash = page.locator("#notice li").all_inner_texts()
        self.assertIn("The run was interrupted", interruption)
        self.assertIn(f"failed {record['decision_sources']['fallback']} times", fallbacks)
        self.assertIn("AssertionError", fallbacks)
        self.assertRegex(crash, f"(?s){outs[1].name}.*The agent failed.*望远镜")
        page.locator("#notice li", has_text="fallback").locator("a").click()
        self.assertIn("D000004", page.inner_text("#decision-title"))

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
            self.assertEqual(
                page.locator("#penalties details[open] summary .number").all_text_contents(),
                [f"\N{MINUS SIGN}{max(score['penalties'].values()):,.1f}"],
            )
            while page.locator("#penalties button").count():
                page.locator("#penalties button").first.dispatch_event("click")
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
            offers = [sorted((o.start_utc, o.points) for o in list_offers(conditions, t, ())) for t in tiles]
            script = "TILES.map((tile) => offersOf(tile, []).map((offer) => [offer.start_utc, offer.points]))"
            self.assert_close(list(map(sorted, json.loads(page.evaluate(f"JSON.stringify({script})")))), offers)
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
        self.assertEqual(amount(self.cells(page, "#versus-terms")[-1][1]), round(totals[0] - totals[1], 1))

        def worth(survey, each):
            return sum(survey.banked.get(each.tile_id, [-1000 * each.required]))

        best = max(scenario.tiles.values(), key=lambda each: worth(ours, each) - worth(theirs, each))
        page.locator("#versus-gains a").first.click()
        self.assertIn(best.tile_id, page.inner_text("#tile-title"))
        offer = tile_closeup(run, best.tile_id)["best_offer"]["points"]
        self.assertEqual(amount(self.cells(page, "#tile-rows")[0][3]), round(offer, 1))

    def test_hindsight_is_told_from_the_side_of_the_run(self):
        run, scenario = scratch(), calm().folder
        kit("run", "--agent", "random-v1", "--scenario", scenario, "--out", run, "--quiet", "--no-replay", check=True)
        done = kit("hindsight", "--scenario", scenario, "--out", scratch(), "--vs", run, "--effort", 1, check=True)
        summary = json.loads(done.stdout)
        page = self.open(Path(summary["outputs"]["replay"]))
        self.assertEqual(amount(page.inner_text("#total")), round(summary["vs"]["total"], 2))
        self.assertEqual(amount(self.figure(page, "#bounds", "Upper bound")), round(summary["upper_bound"], 2))
        shown = {cause.replace(" ", "_"): -amount(points) for cause, _, points in self.cells(page, "#plan-losses")}
        self.assertEqual(shown, {cause: round(loss, 2) for cause, loss in summary["vs"]["losses"].items() if loss})
        self.assertEqual(self.cells(page, "#versus-losses")[0][0], summary["vs"]["tiles"][0]["tile_id"])
