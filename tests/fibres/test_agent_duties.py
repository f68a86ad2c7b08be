"""Required targets and requests: their windows, their schedule and their stakes."""

import dataclasses
import unittest
from math import inf
from random import Random

from challenge.world.sky import position
from tests.fibres.cards import request
from tests.fibres.ranker import agent, calm, hours_of, planted, play, publication, strategy_at


def rising_at(card, when_utc, dec_deg, flux, required=False):
    """A target that reaches the lowest altitude at that time."""
    low = agent.sky.sidereal_deg(agent.card.Card(publication(card)), when_utc)
    high = low + 120
    for _ in range(30):
        ra_deg = (low + high) / 2
        is_up = card.sky.altitude_deg(position(ra_deg % 360, dec_deg), when_utc) > 30
        low, high = (ra_deg, high) if is_up else (low, ra_deg)
    return card.targets[0]._replace(
        target_id=f"R{when_utc}{dec_deg}", position=position(low % 360, dec_deg), feature_flux=flux, required=required
    )


def with_alert(card, targets, issued_utc, deadline_utc):
    """The card with more targets, and a request for all of them."""
    numbers = range(len(card.targets), len(card.targets) + len(targets))
    alert = request(*numbers, issued_utc=issued_utc, deadline_utc=deadline_utc, minimum=len(targets))
    return dataclasses.replace(card, targets=[*card.targets, *targets], requests=[alert._replace(reward=400.0)])


def faint_sky():
    """Its ordinary exposures are as long as they may be."""
    targets = [each._replace(feature_flux=0.1, required=False) for each in calm().targets]
    return dataclasses.replace(calm(), targets=targets)


class WindowTest(unittest.TestCase):
    def test_a_target_is_up_within_its_windows_and_down_outside(self):
        card, random = calm(), Random(1)
        ours = agent.card.Card(publication(card))
        places = [position(random.uniform(0, 360), random.uniform(-90, 50)) for _ in range(60)]
        card = dataclasses.replace(card, targets=[card.targets[0]._replace(position=each) for each in places])
        windows, ups = agent.planning.windows.Windows(ours), 0
        for target, place in zip(agent.targets.read_targets(ours, publication(card)["targets"]), places):
            found = windows.within(target, card.start_utc, card.end_utc)
            for when in range(card.start_utc + 100, card.end_utc - 100, 1700):
                if abs((altitude_deg := card.sky.altitude_deg(place, when)) - 30) > 0.05:
                    self.assertEqual(any(each.start_utc <= when <= each.end_utc for each in found), altitude_deg > 30)
                    ups += altitude_deg > 30
        self.assertGreater(ups, 100)


class ScheduleTest(unittest.TestCase):
    def starts(self, *tasks):
        made = [agent.planning.schedule.Task(name, *figures) for name, *figures in tasks]
        return [(each.task.target, each.start_utc) for each in agent.planning.schedule.schedule(made)]

    def test_the_last_to_rise_gets_the_last_minutes_although_it_pays_less(self):
        self.assertEqual(
            self.starts(("wide", 90, 100, 0, 1000), ("late", 10, 100, 880, 1000)), [("wide", 800), ("late", 900)]
        )

    def test_of_two_that_want_the_same_minutes_the_better_is_kept(self):
        self.assertEqual(self.starts(("poor", 10, 100, 0, 150), ("good", 20, 100, 0, 150)), [("good", 50)])


class DutyTest(unittest.TestCase):
    def test_required_targets_and_a_short_request_are_met(self):
        card = calm(2)
        night = card.nights[1]
        high = [n for n, each in enumerate(card.targets) if card.sky.altitude_deg(each.position, night.start_utc) > 40]
        wanted = [number for number in high if card.targets[number].feature_flux > 0.3][:5]
        alert = request(*wanted, issued_utc=night.start_utc, deadline_utc=night.start_utc + 7200, minimum=4)
        counts = play(planted(card, requests=[alert])).report["counts"]
        self.assertEqual((counts["observation_requests_completed"], counts["required_missing"]), (1, 0))

    def test_a_request_is_completed_although_its_last_target_rises_just_before_the_deadline(self):
        card = faint_sky()
        issued_utc, deadline_utc = card.start_utc + 3600, card.start_utc + 4 * 3600
        for minutes in (5, 15):
            early = [rising_at(card, issued_utc, dec_deg, 5.0) for dec_deg in (-10, -20, -30)]
            late = rising_at(card, deadline_utc - 60 * minutes, -40, 5.0)
            run = play(with_alert(card, [*early, late], issued_utc, deadline_utc))
            self.assertEqual(run.report["counts"]["observation_requests_completed"], 1, minutes)

    def test_a_request_that_cannot_be_completed_changes_nothing(self):
        card = faint_sky()
        targets = [rising_at(card, card.start_utc, -10 * n, flux) for n, flux in enumerate((5.0, 5.0, 0.005, 0.005))]
        hopeless = with_alert(card, targets, card.start_utc, card.start_utc + 4 * 3600)
        self.assertEqual(play(hopeless).responses, play(dataclasses.replace(hopeless, requests=[])).responses)

    def test_required_targets_that_rise_shortly_before_dawn_share_its_last_minutes(self):
        card = faint_sky()
        rises = (2400, -10, 0.5), (1500, -25, 1.0), (400, -40, 3.0)
        late = [rising_at(card, card.end_utc - seconds, dec_deg, flux, True) for seconds, dec_deg, flux in rises]
        run = play(dataclasses.replace(card, targets=[*card.targets, *late]))
        self.assertEqual(run.report["counts"]["required_missing"], 0)


class CrowdTest(unittest.TestCase):
    def costs(self, *rises_seconds):
        """Of like targets, far apart, that rise so long before the last dawn of three."""
        card = calm(3)
        late = [rising_at(card, card.end_utc - s, -60 + 6 * n, 1.0, True) for n, s in enumerate(rises_seconds)]
        payload = publication(dataclasses.replace(card, targets=late))
        ours = agent.card.Card(payload)
        targets, left = (
            agent.targets.read_targets(ours, payload["targets"]),
            hours_of(ours, card.start_utc, card.end_utc),
        )
        crowd = agent.planning.crowding.Crowd(ours, card.start_utc, left, 1.0, agent.planning.windows.Windows(ours))
        return list(crowd.later_costs(dict.fromkeys(targets, 300.0), 50.0).values())

    def test_a_crowd_makes_the_last_minutes_dear_but_not_a_target_that_can_go_earlier(self):
        [alone], (early, *crowded) = self.costs(1200), self.costs(9000, *[1200] * 8)
        self.assertGreater(min(crowded), 10 * alone)
        self.assertLess(early, alone)

    def test_one_whose_window_is_too_short_on_a_usual_night_has_no_later_chance(self):
        self.assertEqual(self.costs(200), [inf])

    def test_the_crowd_raises_the_stakes(self):
        def stake(count):
            card = calm(8)
            late = [rising_at(card, card.end_utc - 5400, -65 + 2 * n, 0.25, True) for n in range(count)]
            strategy, _ = strategy_at(dataclasses.replace(card, targets=late), card.start_utc)
            left = hours_of(strategy.card, card.start_utc, card.end_utc)
            strategy.duties.weigh_required(card.start_utc, left, [1.0] * 8, strategy.conditions.obstacles)
            return strategy.duties.stakes_of(strategy.targets[0])[0].points

        self.assertGreater(stake(30), 1.5 * stake(1))
