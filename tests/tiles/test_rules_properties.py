"""What must hold of any play, checked on seeded careless play under both rule sets."""

import dataclasses
import json
import unittest
from math import fsum

from challenge.games.tiles.rules import play_decisions, publisher_for
from challenge.games.tiles.rules.decisions import read_decisions, write_decisions
from challenge.games.tiles.rules.mismatch import wrong_scenario_warning
from challenge.games.tiles.rules.settlement import score_report
from challenge.games.tiles.rules.wire import Wire
from challenge.paths import AGENT_DIR
from challenge.world.nights import Weather
from tests.support import bundled, generated, load_module, scratch
from tests.tiles.worlds import careless_play, played, request, tile, world

NAMES = ("demo-week", "finals-preview")
OUTCOMES = {
    *("completed", "wait", "unknown_slot", "stale_decision", "invalid_observe", "invalid_request_tag"),
    *("duplicate_tile", "unsafe_observation", "outside_tile_window", "weather_interrupted"),
    "geometry_or_night_interrupted",
}


def finished(name, seed):
    *_, publisher = careless_play(bundled(name), seed)
    return publisher.survey


class CarelessPlay(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.surveys = [finished(name, seed) for name in NAMES for seed in range(5)]

    def test_it_reaches_every_outcome(self):
        self.assertLessEqual(OUTCOMES, {action.outcome for survey in self.surveys for action in survey.actions})

    def test_the_trace_scores_as_the_live_play_did(self):
        path = scratch() / "decisions.csv"
        for survey in self.surveys:
            write_decisions(path, [action.decision for action in survey.actions])
            again = play_decisions(survey.scenario, read_decisions(path, survey.scenario, as_played=True))
            self.assertEqual(score_report(again, ""), score_report(survey, ""))

    def test_the_terms_add_up(self):
        for survey in self.surveys:
            report = score_report(survey, "")
            score, penalties, actions = report["score"], report["score"]["penalties"], report["actions"]
            terms = ("base_science", "program_bonus", "request_reward", "coverage_bonus", "report_reward")
            best = dict.fromkeys(survey.scenario.tiles, 0)
            for each in (each for each in actions if each["outcome"] == "completed"):
                best[each["tile_id"]] = max(
                    best[each["tile_id"]], each["base_science_score"] + each["program_bonus_score"]
                )
            charged = ("invalid_action", "unsafe_observation", "fault_misreport")
            for found, expected in (
                (score["total"], fsum(score.get(term, 0) for term in terms) - fsum(penalties.values())),
                (score["base_science"] + score["program_bonus"], fsum(best.values())),
                (fsum(penalties.get(kind, 0) for kind in charged), fsum(each["penalty"] for each in actions)),
                (penalties["avoidable_wait"], report["wait_seconds"]["avoidable"] * 0.001),
            ):
                self.assertAlmostEqual(found, expected, places=3)

    def test_every_second_is_exposed_or_idled(self):
        for survey in self.surveys:
            idled = survey.wait_seconds
            exposed = sum(segment.seconds for action in survey.actions for segment in action.segments)
            self.assertEqual(exposed + idled["avoidable"] + idled["unavailable"], 900 * len(survey.scenario.slots))
            self.assertEqual(
                idled["explicit"] + idled["implicit"] + idled["invalid"], idled["avoidable"] + idled["unavailable"]
            )


def with_another_future(scenario, slot_index, now_utc):
    end_utc = scenario.slots[slot_index].end_utc
    later_slots = len(scenario.slots) - slot_index - 1
    return dataclasses.replace(
        scenario,
        site_weather=scenario.site_weather[: slot_index + 1] + [Weather(2.0, 0.5, 0.5, 0.5)] * later_slots,
        events=[event for event in scenario.events if event.start_utc < end_utc],
        forecasts=[forecast for forecast in scenario.forecasts if forecast.issued_utc <= now_utc],
        requests={key: each for key, each in scenario.requests.items() if each.issued_utc <= now_utc},
    )


class Messages(unittest.TestCase):
    def test_no_snapshot_shows_the_future(self):
        for scenario in (*map(bundled, NAMES), generated(days=9, tiles_per_region=2)):
            for number, publisher in enumerate(careless_play(scenario, 1)):
                survey = publisher.survey
                starts_night = (
                    not survey.finished and survey.now_utc == scenario.nights[survey.slot.night_index].start_utc
                )
                if starts_night or (number % 70 == 0 and not survey.finished):
                    other = with_another_future(scenario, survey.slot_index, survey.now_utc)
                    twin = play_decisions(other, [action.decision for action in survey.actions])
                    self.assertEqual(publisher_for(twin).snapshot(1), publisher_for(survey).snapshot(1))

    def test_the_wire_carries_the_snapshot(self):
        closing = world(tile("T1"), requests=[request("R", ["T1"])])  # a request expires with nothing else changing
        for scenario in (*map(bundled, NAMES), generated(days=9, tiles_per_region=2), closing):
            wire = plain = None
            for sequence, publisher in enumerate(careless_play(scenario, 2), 1):
                if publisher.survey.finished:
                    break
                wire, plain = wire or Wire(publisher_for(publisher.survey)), plain or publisher_for(publisher.survey)
                envelope = {"protocol_version": plain.protocol_version, "message_type": "decision_request"}
                expected = {**envelope, "decision_sequence": sequence, "payload": plain.snapshot(sequence)}
                self.assertEqual(json.loads(wire.request_line(sequence)), expected)
                if sequence % 4:
                    wire.work_ahead(iter([False] * (sequence % 3) + [True]).__next__)

    def test_work_ahead_prepares_no_more_than_the_next_weekly_needs(self):
        publisher = publisher_for(played(world(tile("T1"), nights="ABCDEFGHIJKLMNOPQRST")))
        steps = sum(1 for _ in iter(publisher.prepare_windows, False))
        self.assertEqual(steps, 14 * 2)  # one step for the tile, and one to end each night

    def test_a_snapshot_is_the_agents_to_alter(self):
        def empty(value):
            if isinstance(value, (dict, list)):
                for inner in value.values() if isinstance(value, dict) else value:
                    empty(inner)
                value.clear()

        publisher = next(careless_play(bundled("demo-week"), 0))
        before = json.dumps([publisher.snapshot(1), publisher.initial_publication()])
        empty([publisher.snapshot(1), publisher.initial_publication()])
        self.assertEqual(json.dumps([publisher.snapshot(1), publisher.initial_publication()]), before)


class Preview(unittest.TestCase):
    def test_it_equals_the_scorer_when_the_sky_holds_still(self):
        preview = load_module(AGENT_DIR / "scoring_preview.py").preview_actions
        scenario, compared = bundled("demo-week"), 0
        for publisher in careless_play(scenario, 3):
            survey = publisher.survey
            contract = publisher.initial_publication()["scoring_contract"]
            for row in () if survey.finished else preview(publisher.snapshot(1), contract):
                target = scenario.tiles[row.tile_id]
                if row.tile_id in survey.pending:  # a span centred on now has the snapshot's geometry
                    span = next(survey.conditions.spans(target, survey.slot_index, survey.now_utc))
                    span = span._replace(
                        start_utc=survey.now_utc - target.exptime_seconds / 2, seconds=target.exptime_seconds
                    )
                    segment = survey.conditions.expose(target, span)
                    score = segment.base_science + survey.conditions.program_bonus(segment, row.program)
                    self.assertEqual(row.program, segment.band)
                    self.assertAlmostEqual(row.estimated_science_score, score, delta=2e-6)
                    compared += 1
        self.assertGreater(compared, 200)

    def test_its_gain_is_the_change_in_the_settled_total(self):
        preview = load_module(AGENT_DIR / "scoring_preview.py").preview_actions
        tiles = tile("T1", kind="REQUIRED"), tile("T2", 450), tile("T3")
        scenario = world(
            *tiles,
            requests=[request("R", ["T3"], deadline=tiles[0].available_from_utc + 900)],
            flexible_quota_per_region=1,
        )
        publisher = publisher_for(played(scenario))
        rows = preview(publisher.snapshot(1), publisher.initial_publication()["scoring_contract"])
        gains = [(row.tile_id, row.request_id, row.estimated_total_gain) for row in rows]
        self.assertEqual(gains, [("T1", "", 1100), ("T3", "R", 530), ("T2", "", 200)])

        def total(*played_rows):
            score = score_report(played(scenario, *played_rows, "B0 wait"), "")["score"]
            return round(score["total"] + score["penalties"]["avoidable_wait"], 6)

        for tile_id, request_id, gain in gains:
            self.assertEqual(total(f"A0 observe {tile_id} DARK {request_id}") - total(), gain)


class WrongScenario(unittest.TestCase):
    def warning(self, *rows):
        return wrong_scenario_warning(played(world(tile("T1"), tile("LOW", dec=-80)), *rows))

    def test_each_sign_is_named(self):
        self.assertRegex(self.warning("A0 wait", "Z1 wait"), "1 of 2 rows .* first 'Z1'.* A0 to B3.* another scenario")
        self.assertRegex(self.warning("A0 observe T9 DARK"), "first 'T9'.* another scenario")
        self.assertIn("capitals", self.warning("A0 observe t1 DARK"))
        self.assertIn("3 of 3 observes", self.warning(*(f"A{n} observe LOW DARK" for n in range(3))))
        self.assertIn("3 of 3 observes", self.warning("B0 wait", *["A0 observe T1 DARK"] * 3))

    def test_a_few_mistakes_are_no_sign(self):
        self.assertIsNone(self.warning())
        self.assertIsNone(self.warning("A0 observe LOW DARK", "A1 observe T1 DARK", "A2 observe T1 DARK"))
