"""Station cards: their troubles, their variants, and logs that tell the truth in time."""

import functools
import json
import re
import unittest
from random import Random

from challenge.formats.errors import KitError
from challenge.formats.timestamps import parse_utc
from challenge.games.fibres.cards.designs import changed, data_loss, final_design, spec_of, station_design
from challenge.games.fibres.cards.generate.draft import draw_card
from challenge.games.fibres.cards.records import Sector
from challenge.games.fibres.cards.troubles import FAULTS, PAUSES, Trouble, read_logs, read_troubles, told_troubles
from challenge.games.fibres.notes.duty.disguises import caesar
from challenge.games.fibres.notes.duty.speech import Speech
from challenge.games.fibres.notes.duty.telling import Plan, Remark
from challenge.games.fibres.notes.duty.writing import PHRASEBOOKS, Writer
from challenge.games.fibres.suites import miniature, suite_cases, varied
from challenge.world.sky import separation_deg
from tests.fibres.cards import card_of, copy_of
from tests.support import FULL, kit, scratch

SMALL = changed(miniature("a", 12), {"footprint": {"total_area_deg2": 60}, "targets": {"total_count": 300}})
STATION, FINAL = station_design(SMALL, "a"), final_design(SMALL)
LONG_STOP = {"card": {"station": {"long_stops": {"count": 1, "nights": [4, 9]}}}}
TOLD_KINDS = (*FAULTS, *PAUSES, "wind", "launch", "hill")


@functools.cache
def station(*variants):
    return card_of(spec_of("station", 1, varied(STATION, *variants)))


def of_kind(card, *kinds):
    return [trouble for trouble in read_troubles(card.folder) if trouble.kind in kinds]


def slots_of(card, trouble):
    return card.slots_within(trouble.start_utc, trouble.end_utc)


@functools.cache
def drafts():
    longer = {"nights": 40}
    designs = changed(STATION, longer, LONG_STOP), changed(FINAL, longer, LONG_STOP)
    return [draw_card(spec_of("x", seed, design)) for seed in range(1, 9 if FULL else 3) for design in designs]


class TroublesTest(unittest.TestCase):
    def test_a_job_is_dim_then_black_and_a_lamp_test_is_black_under_an_open_dome(self):
        card, twin, seen = station(), station("twin"), set()
        tested = {index for test in of_kind(card, "lamp_test") for index in slots_of(card, test)}
        for job in card.faults:
            self.assertEqual(job.multipliers.instrument_efficiency, 0.005)
            self.assertNotIn(slots_of(card, job)[0], tested)
            for index in slots_of(card, job):
                if (sky := card.weather[index]) and index in tested:
                    self.assertTrue(0 < sky.instrument_efficiency <= 0.005**2)
                    seen.add("test")
                elif sky:
                    light = 0.3 if card.slots[index].start_utc < job.start_utc + 3600 else 0.005
                    self.assertAlmostEqual(sky.instrument_efficiency / twin.weather[index].instrument_efficiency, light)
                    seen.add(light)
        self.assertEqual((seen, len(card.faults)), ({"test", 0.3, 0.005}, 10))
        self.assertEqual([job.end_utc for job in card.faults[:-1]], [job.start_utc for job in card.faults[1:]])

    def test_bulletins_tell_of_announced_wind_alone_and_of_no_pause(self):
        announced = set()
        for draft in drafts():
            troubles, slots = draft.station.troubles, draft.calendar.slots
            events = {event.event_id: event for event in draft.season.events}
            for slot, bulletin, sky in zip(slots, draft.season.bulletins, draft.season.weather):
                now = [each for each in troubles if each.overlaps(slot.start_utc, slot.end_utc)]
                winds = [each for each in now if each.kind == "wind"]
                notices = bulletin.record["notices"]
                is_told = any(each["event_kind"] == "cold_snap" and each["direction"] != "ALL" for each in notices)
                self.assertEqual(is_told, any(wind.is_announced for wind in winds))
                for wind in winds:
                    event = events[wind.trouble_id]
                    self.assertEqual((event.force_close, event.sector[2:]), (True, (0, 90)))
                    announced.add(wind.is_announced)
                if any(each.kind == "stop" for each in now):
                    self.assertIsNone(sky)
        self.assertEqual(announced, {False, True})

    def test_an_alert_names_neighbours_and_pays_well(self):
        alerts = [(d, each) for d in drafts() for each in d.requests if each.request_id.startswith("V4ALERT")]
        self.assertGreater(len(alerts), 5)
        for draft, alert in alerts:
            places = [draft.targets[index].position for index in alert.targets]
            self.assertLessEqual(max(separation_deg(places[0], each) for each in places), 8)
            self.assertTrue(
                300 <= alert.reward <= 500 and 3 * 3600 <= alert.deadline_utc - alert.issued_utc <= 5 * 3600
            )

    def test_a_data_loss_can_have_a_least_share(self):
        draft = draw_card(spec_of("x", 1, changed(STATION, {"card": {"stress": True}}, data_loss(0.45, 0.5))))
        start, end = map(float, draft.stress_rows[0][4:6])
        self.assertTrue(start >= 0 and 0.45 <= end - start <= 0.5 and end <= 1)

    def test_settings_that_contradict_each_other_are_refused(self):
        for change, message in (
            ({"weather": {"instrument_fault": {"count": 1}}}, "instrument_fault.count must be 0"),
            ({"card": {"staff_notes": {"closure_count": 1}}}, "cannot have staff notes"),
            ({"card": {"station": {"jobs": {"night_share": 2}}}}, "station.jobs.night_share is 2"),
            ({"card": {"station": {"long_stops": {"count": 7, "nights": [1, 1]}}}}, "7 long stops do not fit"),
            (data_loss(0.5, 0.4), "window_min_fraction is above"),
        ):
            with self.assertRaisesRegex(KitError, message):
                draw_card(spec_of("x", 1, changed(STATION, change)))

    def test_a_damaged_truth_file_is_named_with_its_line(self):
        path = copy_of(station()) / "truth/station_troubles.jsonl"
        path.write_text(path.read_text(encoding="utf-8").replace('"sector": null', '"sector": [1]'), encoding="utf-8")
        with self.assertRaisesRegex(KitError, r"station_troubles.jsonl, line \d+: sector"):
            read_troubles(path.parent.parent)


class VariantsTest(unittest.TestCase):
    def test_the_twin_has_no_faults_and_its_bulletins_announce_each_pause_as_a_closure(self):
        card, twin = station(), station("twin")
        paused = {index for pause in of_kind(card, *PAUSES) for index in slots_of(card, pause)}
        for index, (sky, twin_sky) in enumerate(zip(card.weather, twin.weather)):
            if index in paused:
                self.assertIsNone(twin_sky)
                self.assertIn({"event_kind": "rain", "direction": "ALL"}, twin.bulletins[index].record["notices"])
            else:
                self.assertEqual(
                    (sky and sky[:3], card.bulletins[index]), (twin_sky and twin_sky[:3], twin.bulletins[index])
                )
        self.assertEqual((twin.faults, twin.targets, twin.forecasts), ([], card.targets, card.forecasts))
        told = [each for each in told_troubles(read_logs(card.folder)) if each.kind not in FAULTS]
        self.assertEqual(told_troubles(read_logs(twin.folder)), told)

    def test_the_log_changes_nothing_else(self):
        def world(card):
            return card.weather, card.events, card.bulletins, [each[:-1] for each in card.requests if each.reward]

        for variant in ("silent", "false", "reworded"):
            self.assertEqual(world(station(variant)), world(station()), variant)
        self.assertEqual([each for each in station("silent").requests if not each.reward], [])

    def test_a_false_log_tells_nothing_true(self):
        card = station("false")
        told = told_troubles(read_logs(card.folder))
        self.assertLessEqual({"job", "lamp_test", "hill"}, {story.kind for story in told})
        for story in told:
            if story.kind in FAULTS:
                self.assertGreater(min(abs(story.start_utc - fault.start_utc) for fault in card.faults), 3600)
            elif story.kind in PAUSES:
                self.assertFalse([each for each in of_kind(card, *PAUSES) if each.overlaps(*story[2:4])])

    def test_a_reworded_log_tells_the_same_under_other_names(self):
        usual, reworded = (read_logs(card.folder) for card in (station(), station("reworded")))
        self.assertEqual(told_troubles(reworded), told_troubles(usual))
        names = "导星|平场灯|报修|ガイド|guide"
        for logs, has_names in ((usual, True), (reworded, False)):
            self.assertEqual(any(re.search(names, line["plain"]) for log in logs for line in log["lines"]), has_names)

    def test_the_suites_share_their_skies_and_confirm_on_other_wordings(self):
        for name in ("station", "silent", "reworded", "false", "twin", "final"):
            for confirm, wordings in enumerate(("tuning", "confirmation")):
                cases = suite_cases(f"fibre-{name}", confirm)
                self.assertEqual({case.design["card"]["station"]["log"]["wordings"] for case in cases}, {wordings})
                if name not in ("station", "final"):
                    plain = suite_cases("fibre-station", confirm)
                    self.assertEqual([each[1:] for each in cases], [(c.seed, varied(c.design, name)) for c in plain])

    def test_the_command_takes_variants_and_refuses_others(self):
        words = "make-scenario", "--out", (out := scratch() / "card"), "--days", 3, "--targets", 300, "--force"
        kit(*words, "--base", "station-month", "--station", "Twin, silent")
        self.assertEqual(
            (read_logs(out), {each.kind for each in read_troubles(out)} & {"job", "lamp_test"}), ([], {"lamp_test"})
        )
        if FULL:
            self.assertIn("choose from silent", kit(*words, "--base", "station-month", "--station", "x").stderr)
            self.assertIn("changes a station card", kit(*words, "--base", "month-a", "--station", "twin").stderr)


class LogsTest(unittest.TestCase):
    def test_the_last_word_on_each_trouble_is_true_and_comes_in_time(self):
        for draft in drafts():
            logs, true = draft.station.logs, [each for each in draft.station.troubles if each.kind in TOLD_KINDS]
            first_told = {}
            for log in logs:
                self.assertTrue(300 <= len(log["reason"]) <= 4400)
                self.assertEqual(log["reason"].split("\n"), [line["text"] for line in log["lines"]])
                for line in log["lines"]:
                    self.assertTrue(all(words in line["text"] for words in line["words"].values()))
                    for fact in line["facts"]:
                        self.assertEqual(fact["holds"], bool(fact["trouble_id"]))
                        first_told.setdefault(fact["trouble_id"], parse_utc(log["issued_at_utc"]))
            self.assertEqual({each[:4] for each in told_troubles(logs)}, {each[:4] for each in true})
            for trouble in true:
                lateness = first_told[trouble.trouble_id] - trouble.start_utc
                if trouble.kind == "drop":
                    self.assertTrue(1800 <= lateness <= 4500, trouble)
                elif trouble.kind != "hill":
                    self.assertLessEqual(lateness, 0, trouble)

    def test_every_disguise_is_used_and_the_cipher_goes_by_the_local_day(self):
        lines = [(log, line) for draft in drafts() for log in draft.station.logs for line in log["lines"]]
        disguises = {"caesar", "traditional", "emoticon", "emoticon_in_time", "full_width", "zero_width"}
        self.assertEqual({name for _, line in lines for name in line["disguises"]}, disguises)
        self.assertEqual(caesar("Zap 12:30", 27), "Abq 12:30")
        for log, line in lines:
            if line["disguises"] == ["caesar"]:
                day = Speech(Random(), "en", 0, -4 * 3600).local(parse_utc(log["issued_at_utc"])).day
                self.assertIn(line["plain"], caesar(line["text"], -day))

    def test_times_are_worded_as_the_rules_of_reading_have_them(self):
        issued_utc = parse_utc("2026-11-02T23:00:00Z")  # a Monday, at 19:00
        when_utc = parse_utc("2026-11-04T05:30:00Z")  # Tuesday's night, and Wednesday's 1:30

        def ways(language, say):
            return {say(Speech(Random(seed), language, issued_utc, -4 * 3600)) for seed in range(300)}

        self.assertEqual(
            ways("en", lambda speech: re.sub(r"(the night of|the|night|at) |(?<= )0", "", speech.moment(when_utc))),
            {"11/4 1:30", "Nov 4 1:30", "11/3 1:30", "Nov 3 1:30", "tomorrow 1:30"},
        )
        self.assertEqual(ways("en", lambda speech: speech.calendar_date(when_utc)), {"11/4", "Nov 4"})
        self.assertLessEqual(
            ways("en", lambda speech: speech.night(when_utc)),
            {"tomorrow night", *(f"the {w}" for d in ("11/3", "Nov 3") for w in (f"night of {d}", f"{d} night"))},
        )
        self.assertLessEqual({"11/4 5:30 UTC", "11/4 14:30 Tokyo time"}, ways("en", lambda s: s.elsewhere(when_utc)))
        self.assertLessEqual({"1点半", "一点半", "♪do : mi 休止♪"}, ways("zh", lambda speech: speech.clock(when_utc)))
        self.assertIn("后天晚上", ways("zh", lambda speech: speech.night_from_yesterday(when_utc)))
        self.assertIn("下周二晚上", ways("zh", lambda speech: speech.night(when_utc + 7 * 86400)))
        self.assertEqual(ways("en", lambda speech: speech.compass_range(Sector(330, 30, 0, 90))), {"NW-NE", "NW to NE"})

    def test_a_time_that_is_counted_from_another_has_the_right_length(self):
        job = Trouble("x", "job", 1_800_000_000, 0)
        for kind, other_utc in (
            ("job_postponed", job.start_utc - 2700),
            ("job_after_test", job.start_utc - 2700),
            ("job_earlier", job.start_utc - 2 * 86400 + 2700),
            ("job_later", job.start_utc + 86400 - 2700),
        ):
            plan = Plan(job.start_utc - 3 * 86400, [Remark(kind, job, (job,), (), other_utc, 1)] * 10)
            (log,) = Writer(Random(1), {"wordings": "tuning", "reworded": False}, 0).logs([plan], ())
            for line in log["lines"][:10]:
                self.assertRegex(line["plain"], "45 ?分|四十五分钟|45 min")

    def test_both_phrasebooks_can_say_everything_and_share_no_sentence(self):
        tuning, confirmation = PHRASEBOOKS.values()
        self.assertEqual(tuning.sentences.keys(), confirmation.sentences.keys())
        ours, theirs = (
            {s for part in (b.sentences, b.other_sentences) for each in part.values() for s in each}
            for b in (tuning, confirmation)
        )
        self.assertEqual(ours & theirs, set())
        subject = Trouble("x", "job", 1_800_000_000, 1_800_003_600, Sector(0, 60, 0, 35), 0.5)
        for wordings in PHRASEBOOKS:
            for reworded in (False, True):
                kinds = [kind for kind in tuning.sentences if kind != "alert"]
                remarks = [Remark(kind, subject, (subject,), (), subject.start_utc - 1800, 2) for kind in kinds]
                plans = [Plan(subject.start_utc - 60 * minutes, remarks) for minutes in range(25)]
                logs = Writer(Random(1), {"wordings": wordings, "reworded": reworded}, 0).logs(plans, ())
                self.assertNotIn("{", json.dumps([log["reason"] for log in logs]))
