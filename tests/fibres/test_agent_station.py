"""The agent among jobs, lamp tests and wind: told by a log, by a false one, or by nothing."""

import unittest
from types import SimpleNamespace

from challenge.games.fibres.cards.records import Sector
from tests.fibres.cards import event
from tests.fibres.ranker import STEADY, agent, calm, planted, play, publication

Fact = agent.logs.facts.Fact
BLACK = 0.005
TESTS = ((4, 6), (12, 13), (27, 29))  # from one slot to another
JOB = 18


def at(slot):
    return calm().slots[slot].start_utc


def station(job=JOB, tests=TESTS):
    def weather(slot):
        by_job = 1 if job is None or slot < job else 0.3 if slot < job + 4 else BLACK
        by_test = BLACK if any(start <= slot < end for start, end in tests) else 1
        return STEADY._replace(instrument_efficiency=STEADY.instrument_efficiency * by_job * by_test)

    faults = [] if job is None else [event("instrument_fault", at(job), calm().end_utc, multipliers=(1, 1, 1, BLACK))]
    return planted(calm(), weather, events=faults)


def shut(card, first, end):
    return planted(card, lambda slot: None if first <= slot < end else card.weather[slot])


def pauses(spans=TESTS, **others):
    return [Fact("pause", at(start), at(end), "lamps", **others) for start, end in spans]


def seconds_in(run, start_utc, end_utc):
    return sum(max(0, min(each.end_utc, end_utc) - max(each.start_utc, start_utc)) for each in run.exposures)


def verdicts(run):
    return [row.verdict.correct for row in run.reports]


class ToldTest(unittest.TestCase):
    def test_a_job_is_reported_as_it_starts_and_only_two_checks_go_into_the_pauses(self):
        run = play(station(), facts=[*pauses(), Fact("fault", at(JOB), quote="camera at nine")])
        self.assertEqual([(row.start_utc, row.verdict.correct) for row in run.reports], [(at(JOB), True)])
        self.assertLessEqual(sum(seconds_in(run, at(start), at(end)) for start, end in TESTS), 120)
        reasons = [(each["action"], each["reason"].rpartition("log says: ")[2]) for each in run.responses]
        self.assertLessEqual({("report", "camera at nine"), ("wait", "lamps"), ("observe", "lamps")}, set(reasons))

    def test_a_job_in_a_stop_is_reported_on_time_and_a_time_just_before_a_slot_means_that_slot(self):
        card = station(tests=())
        run = play(shut(card, 14, 22), facts=[*pauses([(14, 22)]), Fact("fault", at(JOB) - 300)])
        self.assertEqual([(row.start_utc, row.verdict.correct) for row in run.reports], [(at(JOB), True)])

    def test_a_drop_is_reported_unless_a_report_has_repaired_it(self):
        card = agent.card.Card(publication(calm()))
        for report_utc, is_due in ((at(2), True), (at(11), False)):
            told = agent.conditions.told_faults.ToldFaults(card, agent.conditions.trust.Trust())
            told.note_report(report_utc, True, None)
            told.hear([drop := Fact("fault", at(10), is_drop=True)])
            self.assertEqual(told.due(at(14)), drop if is_due else None)

    def test_what_only_the_model_read_says_so_and_is_checked_first(self):
        run = play(station(), facts=[*pauses(by_model=True), Fact("fault", at(JOB), quote="x", by_model=True)])
        self.assertEqual(verdicts(run), [True])
        self.assertEqual([seconds_in(run, at(start), at(end)) for start, end in TESTS], [60, 60, 60])
        self.assertTrue(all("the model" in each["reason"] for each in run.responses if "log says" in each["reason"]))

    def test_a_discredited_job_is_not_given_as_the_reason_for_a_report(self):
        jobs = [Fact("fault", at(slot), by_model=True) for slot in (2, 5, 8, 11, JOB - 1)]
        run = play(shut(station(tests=()), JOB - 1, JOB), facts=jobs)
        reasons = [each["reason"] for each in run.responses if each["action"] == "report"]
        self.assertTrue(verdicts(run)[-1])
        self.assertNotIn("the model", reasons[-1])

    def test_darkness_does_not_make_a_discredited_pause_believed_but_earns_it_some_trust(self):
        trust = agent.conditions.trust.Trust()
        told, [pause] = agent.conditions.pauses.Pauses(trust), pauses([(4, 12)], by_model=True)
        for _ in range(4):
            trust.note(pause, was_true=False)
        told.hear([pause], at(0))
        before = trust.of(pause)
        self.assertEqual([told.see(at(slot), at(slot + 1), has_light=False) for slot in (4, 5)], [False, False])
        self.assertIsNone(told.at(at(6)))
        self.assertGreater(trust.of(pause), before)

    def test_a_discredited_job_raises_no_suspicion(self):
        conditions = agent.conditions.conditions.Conditions(agent.card.Card(publication(calm())))
        for _ in range(4):
            conditions.trust.note(job := Fact("fault", at(1), by_model=True), was_true=False)
        conditions.update(SimpleNamespace(now_utc=at(1), bulletins=()), None, (job,))
        self.assertLess(conditions.quality.fault_chance, conditions.trust.of(job) / 4)

    def test_a_false_log_is_soon_ignored_and_draws_no_fine(self):
        jobs = [Fact("fault", at(slot)) for slot in range(2, 34, 4)]
        run = play(calm(), facts=[*jobs, *pauses([(slot, slot + 2) for slot in range(3, 32, 4)])])
        self.assertLessEqual(len(run.reports), 2)
        self.assertGreater(seconds_in(run, calm().start_utc, calm().end_utc), 0.96 * (calm().end_utc - at(0)))

    def test_pauses_are_left_out_of_the_season_s_hours(self):
        conditions = agent.conditions.conditions.Conditions(agent.card.Card(publication(calm())))
        whole = sum(conditions.open_time(at(0), calm().end_utc).seconds)
        conditions.pauses.hear(pauses([(4, 12), (8, 16)]), at(0))
        left = sum(conditions.open_time(at(0), calm().end_utc).seconds)
        self.assertAlmostEqual(left / whole, 1 - 12 / len(calm().slots))


class UntoldTest(unittest.TestCase):
    def test_lamp_tests_are_waited_out_and_the_job_is_found_within_the_hour(self):
        run = play(station(), 1500)
        self.assertEqual(verdicts(run), [True])
        self.assertLess(run.reports[0].start_utc - at(JOB), 3600)
        self.assertTrue(any("a pause" in each["reason"] for each in run.responses))
        self.assertIn(at(6), [each.start_utc for each in run.exposures])

    def test_a_blackout_that_outlasts_the_tests_is_a_fault(self):
        run = play(shut(station(), JOB, JOB + 4))
        self.assertEqual(verdicts(run), [True])
        self.assertLessEqual(run.reports[0].start_utc, at(JOB + 8))


class WindTest(unittest.TestCase):
    def test_it_is_avoided_whether_a_log_a_notice_or_zeros_tell_of_it(self):
        def seconds_inside(run, unwarned=0):
            inside = (each for each in run.exposures if core.covers(each.alt_deg, each.az_deg) and each.alt_deg < 85)
            seconds = [each.end_utc - each.start_utc for each in inside if at(12) <= each.start_utc < at(28)]
            return sum(seconds[unwarned:])

        sector, core = Sector(105, 165, 0, 90), Sector(108, 161, 0, 90)  # a field on the edge is partly outside
        told = Fact("sector", at(12), at(28), from_az_deg=105, to_az_deg=165)
        silent = planted(calm(), events=[event("cold_wave", at(12), at(28), sector, force_close=True)])
        announced = planted(silent, notices=lambda slot: [("cold_snap", "SE")] * (12 <= slot < 28))
        usual_seconds = seconds_inside(play(calm(), 2500))
        for name, run, unwarned in (
            ("log", play(silent, 2500, facts=[told]), 0),
            ("notice", play(announced, 2500), 0),
            ("zeros", play(silent, 2500), 1),  # the first exposure is the one that tells
        ):
            self.assertLess(seconds_inside(run, unwarned), 0.2 * usual_seconds, name)

    def test_a_told_sector_opens_again_when_its_time_is_over(self):
        obstacles, trust = agent.conditions.obstacles.Obstacles(), agent.conditions.trust.Trust()
        for now_utc, is_closed in ((9, False), (10, True), (20, False)):
            obstacles.heed([Fact("sector", 10, 20, from_az_deg=340, to_az_deg=40)], trust, now_utc)
            self.assertEqual(obstacles.blocked_chance((80.0, 10.0)) > 0.5, is_closed)

    def test_a_told_height_is_the_hill_s_until_the_log_has_proved_wrong(self):
        obstacles, trust = agent.conditions.obstacles.Obstacles(), agent.conditions.trust.Trust()
        obstacles.hear([agent.snapshot.Notice("terrain_obstruction", "E")])
        obstacles.heed([hill := Fact("hill", 0, from_az_deg=70, to_az_deg=110, top_deg=33)], trust, 0)
        self.assertLess(obstacles.blocked_chance((35.0, 90.0)), 0.2)
        for _ in range(5):
            trust.note(hill._replace(kind="fault"), was_true=False)
        obstacles.heed([hill], trust, 0)
        self.assertGreater(obstacles.blocked_chance((35.0, 90.0)), 0.6)
