"""The fibre game's replay, in Chromium."""

import dataclasses
import json
from math import floor, radians

from challenge.formats.errors import ignore
from challenge.formats.timestamps import format_utc
from challenge.games.fibres.audit.points import audit_run
from challenge.games.fibres.audit.troubles import trouble_costs
from challenge.games.fibres.cards.records import FAULT, TERRAIN, DataLoss, Sector
from challenge.games.fibres.episode import FibreEpisode
from challenge.games.fibres.page.replay import write_replay
from challenge.interface.game import Run, Shown
from challenge.run.model_log import MODEL_LOG_FILE, failure_warning, read_model_log
from challenge.run.stored import load_run
from challenge.world.nights import Weather
from tests.browsers import DESK, MARKUP, PHONE, STRAY_VALUE, PageTest, amount, slow
from tests.fibres.cards import END, REPORT, SECOND_NIGHT, START, event, eventful, look, plain, request, star, wait
from tests.player_checks import PlayerChecks
from tests.support import kit, scratch

# The map's names that are cut off, or lie on each other or on a button, or on a patch unless the map is zoomed.
COVERED_NAMES = """() => {
    const boxes = (selector) => [...document.querySelectorAll(selector)].map((each) => each.getBoundingClientRect());
    const [names, [map]] = [boxes("#map .degrees"), boxes("#map")];
    const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const rims = boxes("#map:not(.zoomed) .graticule:not([clip-path])");
    const isOn = (name, rim) => Math.hypot(
        clamp(rim.x + rim.width / 2, name.left, name.right) - rim.x - rim.width / 2,
        clamp(rim.y + rim.height / 2, name.top, name.bottom) - rim.y - rim.height / 2) < rim.width / 2 - 1;
    return names.filter((name) => [...names, ...boxes("button")].some((other) => meet(name, other))
        || rims.some((rim) => isOn(name, rim)) || name.left < map.left || name.right > map.right).length;
}"""


def shown(card, *actions):
    episode = FibreEpisode(card)
    for action in actions:
        episode.commit(action)
    return Shown(Run(episode), "ours")


def page_of(ours, theirs=None):
    write_replay(path := scratch() / "page.html", ours, theirs)
    return path


class PlainCardTest(PageTest):
    def test_each_target_of_an_exposure_has_its_outcome(self):
        """At the first moment the targets stand in fibres 9, 9, 13, 5 and 1, the last two of them behind a hill."""
        sidereal_deg = plain().sky.sidereal_deg(START)
        above, below = {"ra_deg": sidereal_deg}, {"ra_deg": (sidereal_deg + 180) % 360}
        targets = star(0.5), star(), star(2, dec_deg=89, **above), star(dec_deg=89, **below), star(dec_deg=88, **below)
        card = plain(*targets, events=[event(TERRAIN, sector=Sector(300, 60, 0, 59.6))])
        action = look(assignments={"9": "T0", "13": "T2", "5": "T3", "0": "T4"}, program="DARK", reason=MARKUP)
        page = self.open(page_of(shown(card, action)), "#decision=1")
        self.assertEqual(
            [(fibre, name, outcome, score) for fibre, name, outcome, _, _, score in self.cells(page, "#assignments")],
            [
                ("0", "T4", "missed", "0.000"),
                ("5", "T3", "blocked by terrain", "0.000"),
                ("9", "T0", "hit", "0.600"),
                ("13", "T2", "saturated", "1.200"),
            ],
        )
        for outcome in ("hit", "saturated", "blocked", "missed", "passed"):
            self.assertEqual(page.locator(f"#field .spot.{outcome}").count(), 1, outcome)
        self.assertEqual((page.inner_text("#added"), page.text_content("#reason")), ("+1.80", MARKUP))
        page.fill("#search", "T1")
        self.assertEqual(self.figure(page, "#target-figures", "Passed over"), "1 time")
        self.assertEqual(self.figure(page, "#target-figures", "In reach"), "2.0 h, 2 nights")

    def test_a_required_target_that_just_fell_short_does_not_seem_to_have_reached_its_factor(self):
        page = self.open(page_of(shown(plain(star(0.49999, required=True)), look())))
        self.assertIn("T0 factor 0.49", page.inner_text("#required"))

    def test_a_fault_a_request_and_a_data_loss_each_lead_to_their_moment(self):
        card = plain(
            star(),
            star(required=True),
            events=[event(FAULT, START + 900, multipliers=(1, 1, 1, 0.5))],
            requests=[request(0)],
            data_loss=DataLoss("loss", START + 2700, 0, 0.4, 1),
        )
        page = self.open(page_of(shown(card, look(1), look(0, 60), look(0, 840), REPORT, wait(900), wait(60))))
        self.assertRegex(page.inner_text("#instrument"), r"Reported night 1, 00:30, after 15 min of open sky and 2 exp")
        self.assertRegex(page.inner_text("#instrument"), r"1 exposure with 1 hit.*fell by 1\.0")
        page.locator("#instrument a", has_text="00:30").first.click()
        self.assertRegex(page.inner_text("#decision-title"), "(?s)Fault report.*correct.*decision 4")
        self.assertIn("2 targets (100 %)", page.inner_text("#map-summary"))
        page.keyboard.press("End")
        self.assertIn("1 target (50 %)", page.inner_text("#map-summary"))
        page.locator("#requests a").click()
        self.assertIn("decision 3", page.inner_text("#decision-title"))
        self.assertEqual(self.figure(page, "#decision", "Request's reward"), "+100")
        page.locator("#required a").click()
        self.assertRegex(page.inner_text("#subject-card"), "(?s)T1.*required, missed.*saturated lost")

    def test_a_fault_says_what_it_cost(self):
        weather = [Weather(1, 1, 1, efficiency) for efficiency in (1, 0.5) for _ in range(4)]
        card = plain(star(weight=60), events=[event(FAULT, SECOND_NIGHT, multipliers=(1, 1, 1, 0.5))], weather=weather)
        ours = shown(card, look(0, 300), {"action": "wait", "until_utc": format_utc(END)})
        page, (cost,) = self.open(page_of(ours)), trouble_costs(ours.run.episode.survey).values()
        self.assertGreater(cost, 1)
        self.assertIn(f"about {cost:.1f} points of science, and the 100 of a report", page.inner_text("#instrument"))
        self.assertIn(f"About {cost:.0f} of these points went to faults", page.inner_text("#trouble-share"))
        page.locator("#trouble-share a").click()
        self.assertEqual(page.evaluate("document.activeElement.id"), "instrument-card")
        self.assertEqual(page.locator("#night .cost").all_text_contents(), [f"\N{MINUS SIGN}{cost:.0f}"])

    def test_what_came_after_a_crash_is_not_held_against_the_run(self):
        requests = request(1), request(0, issued_utc=SECOND_NIGHT, deadline_utc=END, request_id="LATE")
        card = plain(star(), star(), events=[event(FAULT, SECOND_NIGHT)], requests=list(requests))
        ours = shown(card, look())
        ours.run.termination_reason = "agent_error"
        page = self.open(page_of(ours))
        self.assertNotIn("It cost", page.inner_text("#instrument"))
        self.assertEqual(page.locator("#instrument .badge").all_inner_texts(), ["after the run ended"])
        fates = page.locator("#requests .badge").all_inner_texts()
        self.assertEqual(fates, ["open when the run ended", "after the run ended"])
        self.assertEqual(page.get_attribute("#notice", "class"), "notice")

    def test_a_run_that_was_meant_to_stop_does_not_look_like_a_failure(self):
        stopped, planned = shown(plain(), look()), shown(plain(), look())
        stopped.run.termination_reason = "trace_complete"
        planned.run.sources["hindsight"] = 1
        for ours, words in ((stopped, "stopped on purpose"), (planned, "plan is complete")):
            self.assertIn(words, self.open(page_of(ours)).inner_text("#notice.calm"))

    def test_an_exposure_has_both_the_commanded_pointing_and_the_true_one(self):
        page = self.open(page_of(shown(plain(pointing_offset_deg=(0.25, -1.5)), look())), "#decision=1")
        self.assertEqual(self.figure(page, "#decision", "Commanded altitude, azimuth"), "59.500°, 1.000°")
        self.assertEqual(self.figure(page, "#decision", "True, with the offset"), "59.750°, 359.500°")

    def test_a_missed_required_target_says_why(self):
        sidereal_deg = plain().sky.sidereal_deg(START)
        behind_the_hill = {"ra_deg": (sidereal_deg + 180) % 360, "dec_deg": 88}
        targets = star(required=True), star(required=True, dec_deg=-40), star(required=True, **behind_the_hill)
        card = plain(*targets, star(0.1, required=True), events=[event(TERRAIN, sector=Sector(300, 60, 0, 59))])
        card = dataclasses.replace(card, weather=[None, *card.weather[1:]])
        page = self.open(page_of(shown(card, look())), "#target=T2")
        reasons = (
            *("T0 factor 0.00, blocked by the closed dome; could be had", "T1 never above 30° at night"),
            *("T2 always behind", "T3 never assigned; out of reach (at best 0.40)"),
        )
        for reason in reasons:
            self.assertIn(reason, page.inner_text("#required"))
        self.assertRegex(page.inner_text("#target-verdict"), "Always behind.*terrain")
        page.fill("#search", "T3")
        self.assertIn("of 1 h from night 2, 00:00, gives a factor of 0.40", page.inner_text("#target-verdict"))

    def test_a_target_that_was_too_low_was_not_passed_over(self):
        card = plain(star(), star(dec_deg=89.9))
        card = dataclasses.replace(card, config={**card.config, "minimum_altitude_deg": 61.0})
        page = self.open(page_of(shown(card, look())), "#target=T1")
        self.assertEqual(self.figure(page, "#target-figures", "Passed over"), "0 times")

    def test_a_request_shows_its_deadline_and_what_was_left_undone(self):
        requests = request(0, 1, 2, minimum=3), request(0, 1, request_id="EASY")
        card = plain(star(), star(), star(), requests=list(requests))
        page = self.open(page_of(shown(card, look(0), look(1), wait(3600))))
        missed, exceeded = page.locator("#requests li").all_inner_texts()
        self.assertRegex(missed, r"2 of 3 targets done, 3 needed by night 1, 01:00.\s+Not done: T2\s+Done: T0, T1")
        self.assertIn("2 of 2 targets done, 1 needed", exceeded)

    def test_a_plan_stands_against_a_run(self):
        ours, plan = shown(plain(), look(0, 450)), shown(plain(), look())
        write_replay(path := scratch() / "page.html", ours, plan, {"upper_bound": 2, "losses": {"late_reports": 0.5}})
        page = self.open(path, viewport=PHONE)
        figures = [self.figure(page, "#bounds", name) for name in ("The plan", "Your run less the plan", "Upper bound")]
        self.assertEqual(list(map(amount, figures)), [1, -0.5, 2])
        self.assertEqual(self.cells(page, "#plan-losses"), [["late reports", "", "\N{MINUS SIGN}0.50"]])
        self.assert_fits_a_phone(page)
        self.assertEqual(page.locator("#versus .stacked").count(), 0)

    def test_a_note_stands_with_what_the_model_made_of_it(self):
        text, now = f"{MARKUP} 今晚十点起圆顶关闭 and stays shut", format_utc(START)
        fact = {"id": "F1", "kind": "closure", "certainty": "likely", "start_utc": now, "end_utc": "soon"}
        dropped = {"quote": MARKUP, "why": "it is not in the log"}
        entries = [
            {
                "model_log": "call",
                "failed": True,
                "stage": "plan",
                "now_utc": now,
                "cause": "HTTP 429",
                "detail": MARKUP,
            },
            {"model_log": "note", "request_id": "R", "read": True, "withdrawn": [], "facts": [fact]},
            {"model_log": "note", "request_id": "R", "read": True, "facts": [], "dropped": [dropped]},
            {"model_log": "plan", "now_utc": now, "steps": [{"tool": "wait_out", "fact": "F1", "reason": MARKUP}]},
        ]
        (folder := scratch()).joinpath(MODEL_LOG_FILE).write_text("".join(json.dumps(each) + "\n" for each in entries))
        log, ours = read_model_log(folder), shown(plain(requests=[request(0)._replace(reward=0.0, reason=text)]))
        page = self.open(page_of(ours._replace(model_log=log, model_trouble=failure_warning(log))), viewport=PHONE)
        self.assertRegex(page.inner_text("#notice"), "(?s)no decisions.*1 of 1 calls to the model failed")
        self.assertEqual(page.text_content("#notes blockquote > div > :first-child"), text)
        for part in ("F1: closure from night 1, 00:00", f"chose to wait out: {MARKUP}", f"HTTP 429 {MARKUP}"):
            self.assertIn(part, page.inner_text("#notes"))
        self.assertIn(f"Dropped {MARKUP}: it is not in the log", page.text_content("#notes"))
        self.assertIn("no requests", page.inner_text("#requests"))
        page.keyboard.type(" .,n")
        self.assert_no_stray_value(page)
        self.assert_fits_a_phone(page)

    def test_the_other_run_differs_by_term_and_on_the_map(self):
        card = plain(star(), star(required=True, dec_deg=89.9))
        ours, theirs = shown(card, look(0)), shown(card, wait(60), look(1, 450))
        page = self.open(page_of(ours, theirs), "#decision=1")
        differences = {row[0]: amount(row[1]) for row in self.cells(page, "#versus-terms")}
        self.assertEqual((differences["sum best scores"], differences["required penalty"]), (0.5, -50))
        self.assertEqual(differences["total"], round(ours.run.episode.total() - theirs.run.episode.total(), 1))
        self.assertIn("T1 missed by this run", page.inner_text("#versus-required"))
        self.assertEqual(page.evaluate("[...differenceShades(differingRegions(), 64)]"), [4, 0])
        regions = [(name[0], *map(amount, points)) for name, *points in self.cells(page, "#versus-regions")]
        self.assertEqual(regions, [("A", -50.5, -0.5, -50), ("B", 1, 1, 0)])
        self.assertTrue(page.get_attribute("#difference-map .wanting", "d"))
        page.locator("#decision a", has_text="Wait").click()
        self.assertRegex(page.inner_text("#decision-title"), "(?s)Wait.*other run")


@slow
class EventfulCardTest(PlayerChecks, PageTest):
    subject_id = "V4T000009"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.out = scratch()
        kit("run", "--agent", "fibre-greedy-v1", "--scenario", eventful().folder, "--out", cls.out, check=True)
        cls.path, cls.played = cls.out / "decision_replay.html", load_run(cls.out, None, ignore)

    def test_the_result_is_that_of_inspect(self):
        page, audit = self.open(self.path), audit_run(self.played)
        self.assertEqual(amount(page.inner_text("#total")), round(audit["total"], 2))
        for selector, key, sign in (("#terms", "terms", 1), ("#losses", "shortfall", -1)):
            shown = {name.replace(" ", "_"): sign * amount(points) for name, _, points in self.cells(page, selector)}
            self.assertEqual(shown, {name: round(points, 2) for name, points in audit[key].items()})
        self.assertRegex(page.inner_text("#required-count"), f"^{len(audit['required_missing'])} of")
        factors = self.played.episode.survey.ledger.best_factors.values()
        self.assertIn(f"{sum(factor >= 0.5 for factor in factors)} targets", page.inner_text("#map-summary"))
        late = audit["terms"]["required_penalty"] + audit["terms"]["uniformity_penalty"]
        self.assertAlmostEqual(amount(page.inner_text("#settled")), late, delta=0.011)

    def test_the_command_makes_the_same_page_from_the_actions(self):
        again = scratch() / "again.html"
        kit(
            "replay",
            "--scenario",
            eventful().folder,
            "--decisions",
            self.out / "actions.jsonl",
            "--out",
            again,
            check=True,
        )
        self.assertEqual(again.read_bytes(), self.path.read_bytes())

    def test_every_hit_is_drawn_in_its_fibre_and_every_kind_of_step_is_shown(self):
        page, grid = self.open(self.path), eventful().instrument
        places = page.evaluate(
            """RUN.exposures.flatMap((row) => RUN.assignmentsIn(row).filter((each) => each.factor).map((each) =>
                [each.fibre, ...placeInField(row, each.target), exposuresOver(each.target).includes(row)]))"""
        )
        self.assertGreater(len(places), 100)
        for fibre, *offsets, is_found in places:
            lines = [offset / grid.pitch_deg + grid.grid_side / 2 for offset in offsets]
            if all(abs(line - round(line)) > 0.001 for line in lines):  # the page's positions are rounded
                self.assertEqual((floor(lines[1]) * grid.grid_side + floor(lines[0]), is_found), (fibre, True))
        texts = page.evaluate(
            """pattern => [...new Map(RUN.rows.map((row) => [[row.kind, row.lost, row.correct] + "", row])).values()]
                .flatMap((row) => {
                    goTo({ row });
                    return document.querySelector("main").innerHTML.match(`.{0,80}(${pattern})`)?.[0] ?? [];
                })""",
            STRAY_VALUE.pattern,
        )
        self.assertEqual(texts, [])

    def test_the_map_has_equal_areas_and_zooms_to_the_pick(self):
        page = self.open(self.path, f"#target={self.subject_id}")
        areas = page.evaluate(
            """[0, 40, 80].map((shift) => {
                const [patch] = PATCHES;
                const at = (east, north) =>
                    patch.project(unitVector({ ra_deg: patch.ra_deg + shift + east / cos(30), dec_deg: north - 30 }));
                const [o, a, b] = [at(0, 0), at(0.01, 0), at(0, 0.01)];
                return Math.abs((a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0]));
            })"""
        )
        for area in areas:
            self.assertAlmostEqual(area / radians(0.01) ** 2, 1, 3)
        for _ in range(3):
            page.locator("section:has(#map)").get_by_label("Zoom in").click()
        page.keyboard.press("Escape")
        page.click("#map")  # in its middle
        self.assertIn(self.subject_id, page.inner_text("#target-title"))
        index = eventful().target_indices[self.subject_id]
        best_score = self.played.episode.survey.ledger.best_scores.get(index, 0)
        self.assertEqual(amount(page.inner_text("#target-score")), round(best_score, 3))

    def test_the_map_s_names_are_clear_at_any_width_and_zoom_and_its_patches_large(self):
        for viewport in (PHONE, DESK):
            page = self.open(self.path, viewport=viewport)
            self.assertGreater(page.locator("#map .graticule").first.bounding_box()["width"], 180)
            for _ in range(4):
                self.assertGreater(page.locator("#map .degrees").count(), 2)
                self.assertEqual(page.evaluate(COVERED_NAMES), 0)
                page.locator("#map").focus()
                page.keyboard.type("++")

    def test_a_zoomed_map_pans_by_key_follows_the_telescope_and_survives_a_reload(self):
        page, view = self.open(self.path), "ADDRESS_VIEWS.get('map').view"
        page.locator("#map").focus()
        page.keyboard.type("++++")
        zoomed, position = page.evaluate(view), page.inner_text("#position")
        page.keyboard.press("ArrowLeft")
        panned = page.evaluate(view)
        self.assertNotEqual(panned, zoomed)
        self.assertEqual(page.inner_text("#position"), position)
        page.reload()
        self.assertEqual(page.evaluate(view), panned)
        in_view = """RUN.exposures.slice(0, 12).map((row) => {
            const map = ADDRESS_VIEWS.get("map");
            goTo({ row });
            return map.isInView(map.pixelOf(placeOnMap(centreOf(row))));
        })"""
        self.assertEqual(page.evaluate(in_view), [True] * 12)
        self.assertEqual(self.open(self.path, "#map=9,constructor,x").evaluate(view), "")
