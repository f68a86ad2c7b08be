"""A station card's troubles and logs on the replay, in Chromium."""

from collections import defaultdict

from challenge.formats.errors import ignore
from challenge.games.fibres.audit.logs import facts_beside_truth
from challenge.games.fibres.audit.troubles import card_troubles, trouble_costs
from challenge.games.fibres.cards.load import load_card
from challenge.games.fibres.cards.records import FAULT, Sector
from challenge.games.fibres.cards.troubles import Trouble
from challenge.games.fibres.page.replay import write_replay
from challenge.games.fibres.suites import Case, miniature, station_design
from challenge.interface.game import Shown
from challenge.run.stored import load_run
from tests.browsers import MARKUP, PHONE, PageTest, amount, slow
from tests.fibres.cards import DAWN, END, REPORT, SECOND_NIGHT, START, event, look, plain, request, star, wait
from tests.fibres.test_station_audit import folder_with, run_of, skies
from tests.support import kit, scratch

LOG_LINES = (
    f"【甲】10月2日 00:30 要动导星相机。{MARKUP}",
    "【乙】食堂今天有面。",
    "【甲】10月2日 00:15-00:30 做平场灯测试。",
    "【甲】10月3日 00:30 要动导星相机。",
)


class PlainStationTest(PageTest):
    def page(self, **options):
        """A lamp test and a job that the log tells of, wind that it does not, and a second job that never comes."""
        north = Sector(330, 30, 0, 90)
        job = event(FAULT, START + 1800, DAWN, multipliers=(1, 1, 1, 0.005))
        wind = event("cold_wave", SECOND_NIGHT, SECOND_NIGHT + 900, north, force_close=True)
        troubles = (
            Trouble("test", "lamp_test", START + 900, START + 1800, light=0.005),
            Trouble(job.event_id, "job", job.start_utc, job.end_utc, light=0.005),
            Trouble(wind.event_id, "wind", wind.start_utc, wind.end_utc, north),
        )
        card = plain(
            *[star(weight=1000)] * 2,
            folder=folder_with(*troubles),
            weather=skies(1, 0.005, 0.005, 0.005, 1, 1, 1, 1),
            events=[job, wind],
            requests=[request(0)._replace(reward=0.0, reason="\n".join(LOG_LINES))],
        )
        actions = look(), wait(900), look(0, 450), REPORT, wait(1350), *[wait(3600)] * 23, look(), wait(2700)
        run = run_of(card, *actions)
        self.assertEqual(run.episode.survey.now_utc, END)
        self.costs = [trouble_costs(run.episode.survey)[trouble.trouble_id] for trouble in troubles]
        write_replay(path := scratch() / "page.html", Shown(run, "ours"))
        return self.open(path, "#decision=1", **options)

    def test_a_log_has_the_lines_that_were_read_marked_with_their_facts(self):
        page = self.page(viewport=PHONE)
        self.assertEqual(page.locator(".log > div > :first-child").all_text_contents(), list(LOG_LINES))
        self.assertEqual(page.locator(".log mark").all_text_contents(), [LOG_LINES[index] for index in (0, 2, 3)])
        self.assertEqual(
            page.locator(".log li").all_text_contents(),
            [
                "Fault: night 1, 00:30 true",
                "Pause: night 1, 00:15 to 00:30 true",
                "Fault: night 2, 00:30 did not happen",
            ],
        )
        self.assert_no_stray_value(page)
        self.assert_fits_a_phone(page)

    def test_a_night_has_its_troubles_as_told_and_as_they_happened_with_their_costs(self):
        page = self.page()
        test, job = page.locator("#night-troubles > li").all_inner_texts()
        self.assertRegex(test, f"(?s)Lamp test.*sat out It cost about {self.costs[0]:.1f} .*Told for night 1, 00:15 to")
        self.assertRegex(job, f"(?s)Job.*after 7.5 min.*It cost about {self.costs[1]:.1f} .*Told for night 1, 00:30")
        lefts = [page.locator(f"#night .lane-{lane}").bounding_box()["x"] for lane in ("pause", "toldPause")]
        self.assertAlmostEqual(*lefts, delta=3)
        shown = sorted(map(amount, page.locator("#night .cost").all_text_contents()))
        self.assertEqual(shown, sorted(-round(cost) for cost in self.costs[:2]))
        page.keyboard.press("n")
        wind, rumour = page.locator("#night-troubles > li").all_inner_texts()
        self.assertRegex(wind, f"(?s)Wind .azimuth 330° to 30°.*about {self.costs[2]:.1f} .*No log was read")
        self.assertRegex(rumour, "Told: Fault.*did not happen")
        self.assertEqual([page.locator(f"#night .lane-{lane}").count() for lane in ("closure", "toldFault")], [1, 1])
        page.select_option("#trouble-kind", "Wind")
        self.assertEqual(page.locator("#costliest b").all_inner_texts(), ["Wind"])


@slow
class GeneratedStationTest(PageTest):
    def test_a_run_and_its_download_show_what_inspect_does(self):
        Case("station", 1, station_design(miniature("a", 6), "a")).generate(folder := scratch())
        card, out = load_card(folder), scratch()
        kit("run", "--agent", "fibre-greedy-v1", "--scenario", folder, "--out", out, check=True)
        costs, by_kind = trouble_costs(load_run(out, None, ignore).episode.survey), defaultdict(list)
        for trouble in card_troubles(card):
            if trouble.trouble_id in costs:
                by_kind[trouble.kind].append(costs[trouble.trouble_id])
        page = self.open(out / "decision_replay.html", viewport=PHONE)
        rows = {name: (int(count), -amount(points)) for name, count, *_, points in self.cells(page, "#trouble-kinds")}
        for name, kind in (("Job", "job"), ("Lamp test", "lamp_test")):
            self.assertEqual(rows[name][0], len(by_kind[kind]))
            self.assertAlmostEqual(rows[name][1], sum(by_kind[kind]), delta=0.2)
        read = {tuple(line.values()) for fact in facts_beside_truth(card)["read"] for line in fact["lines"]}
        self.assertGreater(len(read), 3)
        self.assertEqual(page.locator(".log mark").count(), len(read))
        for key in "pppppp":
            page.keyboard.press(key)
            self.assert_no_stray_value(page)
        self.assert_fits_a_phone(page)

        kit("replay", out, "--scenario", folder / "public", "--out", out, check=True)
        page = self.open(out / "decision_replay.html")
        self.assertEqual((page.locator(".log mark").count(), page.locator(".log .badge.good").count()), (len(read), 0))
        self.assertFalse(page.is_visible("#troubles"))
        self.assert_no_stray_value(page)
