"""Our tile agent in odd but legal surveys, and when others take some of its decisions."""

import copy
import dataclasses
import itertools
import unittest
from importlib import import_module
from types import SimpleNamespace
from unittest import mock

from challenge.games.tiles.facts import finals_counts
from challenge.games.tiles.scenario.config import read_configs, score_rules_of, sky_of
from challenge.games.tiles.scenario.generate.folder import derive_configs, generate_scenario
from challenge.games.tiles.scenario.load import load_scenario
from challenge.games.tiles.variations import VARIATIONS
from challenge.paths import SCENARIOS_DIR
from challenge.run.play import play
from tests.lab_support import calm, played, trace
from tests.support import FULL, generated, hosted, load_module, scratch
from tests.tiles.skies import EVENING, exposures, field, night_of, staged
from tests.tiles.test_strategy import GREEDY, ORDINARY, OURS, facts
from tests.tiles.wrappers import full_agent


def varied(*variations, seed=1, days=7, base="demo-week"):
    configs = derive_configs(read_configs(SCENARIOS_DIR / base), scenario_id="varied", seed=seed, days=days)
    for name in variations:
        VARIATIONS[name](configs)
    folder = scratch() / "scenario"
    generate_scenario(configs, folder)
    return load_scenario(folder)


def reconfigured(scenario, path, value):
    configs = copy.deepcopy(scenario.configs)
    name, *sections, key = path.split(".")
    section = getattr(configs, name)
    for each in sections:
        section = section[each]
    section[key] = value
    return dataclasses.replace(scenario, configs=configs, rules=score_rules_of(configs), sky=sky_of(configs))


def total(run):
    return facts(run)["total"]


def actions(run):
    return [(each.slot_id, each.action, each.tile_id) for each in trace(run)]


class ShortAndClosedSurveys(unittest.TestCase):
    def test_two_nights_whose_first_dusk_is_closed(self):
        scenario = generated(7, days=2)
        stock = total(played(GREEDY, scenario))
        self.assertGreater(total(full_agent(scenario)), stock)
        self.assertGreater(total(played(OURS, scenario)), stock)

    def test_after_a_closed_first_dusk_only_the_full_agent_counts_on_another_night(self):
        scenario = staged(field("A"), field("B", EVENING), skies=[0.4, 0.95, *ORDINARY])
        scenario.site_weather[0] = None
        self.assertEqual([night_of(each) for each in exposures(full_agent(scenario), "A")], [1])
        self.assertEqual([night_of(each) for each in exposures(played(OURS, scenario), "A")], [0])

    def test_where_the_dome_keeps_closing_it_stops_waiting_for_a_better_night(self):
        tiles = field("A"), field("B", EVENING), field("C", EVENING + 5)
        steady, flickering = (staged(*tiles, skies=[0.4, 0.95, *ORDINARY]) for _ in range(2))
        flickering.site_weather[1:40:2] = [None] * 20
        for agent in (full_agent, lambda scenario: played(OURS, scenario)):
            self.assertEqual([night_of(exposures(agent(each), "A")[0]) for each in (steady, flickering)], [1, 0])

    @unittest.skipUnless(FULL, "plays twelve surveys")
    def test_it_is_ahead_on_average_in_one_to_three_nights(self):
        scenarios = [generated(seed, days=1 + seed % 3) for seed in range(1, 7)]
        self.assertGreater(sum(total(full_agent(each)) - total(played(GREEDY, each)) for each in scenarios), 0)


class OddSettings(unittest.TestCase):
    def test_no_legal_extreme_makes_it_fall_back(self):
        practice = {
            "score.quality_thresholds": {"dark": 0, "bright": 0},
            "score.program_bonus": {"DARK": 0, "BRIGHT": 0, "BACKUP": 0},
            "score.penalties.required_miss": 0,
            "score.penalties.avoidable_wait_per_second": 1000,
            "score.flexible_quota_per_region": 0,
            "weather.score_interface.airmass_exponent": 10,
            "tile.lunar_model": {"angular_decay_scale_deg": 1e9, "altitude_exponent": 0, "maximum_penalty": 1},
        }
        finals = {
            "score.quality_thresholds": {"dark": 0, "bright": 0},
            "score.anomaly_tags": {"nova_factor": 1, "reddening_factor": 1},
            "score.fault_response": {"response_latency_days": 0, "repair_duration_days": 0},
        }
        for base, changes in (("demo-week", practice), ("finals-preview", finals)):
            scenario = staged(field("A", kind="REQUIRED"), field("B", EVENING), skies=[0.6], base=base)
            for path, value in changes.items():
                run = full_agent(reconfigured(scenario, path, value))
                self.assertEqual((run.fallbacks, len(run.episode.survey.banked)), (0, 2), (base, path))

    def test_nor_does_a_worthless_tile_or_a_blind_instrument(self):
        for base, efficiency in itertools.product(("demo-week", "finals-preview"), (0.0, 1.0)):
            tiles = field("A", kind="REQUIRED")._replace(science_value=0.0), field("B", EVENING)
            run = full_agent(staged(*tiles, skies=[0.6], base=base, efficiency=efficiency))
            self.assertEqual((run.fallbacks, len(exposures(run, "A")) > 0), (0, True), (base, efficiency))

    def test_the_penalties_do_not_change_what_it_believes_of_the_weather(self):
        def climate(scenario):
            def watch(candidates, snapshot, memory):
                if memory:
                    beliefs.append(memory["ranker"].survey.weather.state)

            beliefs = []
            full_agent(scenario, watch=watch)
            return beliefs[0]

        scenario = staged(field("A"), skies=[0.3])
        dearer = reconfigured(scenario, "score.penalties.avoidable_wait_per_second", 0.0011)
        self.assertEqual(climate(scenario), climate(dearer))

    @unittest.skipUnless(FULL, "plays 60 nights four times")
    def test_a_southern_site_or_dear_waiting_costs_less_than_three_per_cent(self):
        for variations in (("south", "reversed"), ("waiting-x20",)):
            scenario = varied(*variations, days=60, base="dev-reference")
            self.assertGreater(total(full_agent(scenario)), 0.97 * total(played(GREEDY, scenario)), variations)

    @unittest.skipUnless(FULL, "slow")
    def test_a_bare_file_charges_a_tile_that_appears_later_for_its_waiting(self):
        scenario = varied("waiting-x20", days=30, base="dev-reference")
        self.assertGreater(total(played(OURS, scenario)), total(played(GREEDY, scenario)))


class OddInstruments(unittest.TestCase):
    def test_another_jitter_or_cold_wave_is_not_taken_for_tags(self):
        for variation in ("jitter-70", "jitter-85", "jitter-78-92", "bitter-cold") if FULL else ("jitter-70",):
            run = full_agent(varied(variation, days=7 if FULL else 4, base="finals-preview"))
            counts = finals_counts(run.episode.survey)
            self.assertEqual(counts["wrong_tag_reports"], 0, variation)
            self.assertGreater(counts["correct_tag_reports"], 0, variation)

    def test_it_reports_no_tag_of_a_kind_that_implausibly_many_tiles_seem_to_have(self):
        tiles = [field(f"T{n:02d}", EVENING + 5 * n) for n in range(16)]
        for tagged, reported in ((tiles[:2], 2), (tiles[::2], 0)):
            tags = [(each.tile_id, "nova") for each in tagged]
            run = full_agent(staged(*tiles, skies=[0.6, None], base="finals-preview", efficiency=0.95, tags=tags))
            self.assertEqual(len(run.episode.survey.tag_reports), reported)

    def test_after_a_free_misreport_it_wants_more_certainty(self):
        def sent_after_misreports(count):
            def probe(publication):
                detector = import_module("anomalies").Detector(publication)
                for _ in range(count):
                    detector._follow_repair({"status": "normal"}, 0)
                detector._theories[0].faults["R00"] = {1.0: 0.5, 0.6: 0.5}
                return detector

            run = full_agent(staged(field("A"), skies=[None], base="finals-preview"), detector=probe)
            return finals_counts(run.episode.survey)["fault_reports"]

        self.assertEqual([sent_after_misreports(count) for count in (0, 1)], [1, 0])


class Ranking(unittest.TestCase):
    def test_pruning_changes_no_choice_and_nothing_is_exposed_for_no_gain(self):
        def check(candidates, snapshot, memory):
            answer = choose_action(candidates, snapshot, memory)
            best = max(candidates, key=lambda each: memory["appraise"](each)["priority"])
            worthwhile = memory["appraise"](best)["priority"] > 1e-5
            self.assertEqual(answer and answer["rank"], best["rank"] if worthwhile else None)
            answers.append(answer)
            return answer

        answers = []
        for base in ("demo-week", "finals-preview"):
            choose_action = load_module(OURS).choose_action
            player = hosted(check)
            run = play(calm(days=2, base=base), player)
            self.assertEqual(run.fallbacks, 0, player.log.getvalue().decode())  # a failed assertion would be one
        self.assertTrue(any(answers) and not all(answers))

    def test_a_wait_says_what_it_is_waiting_for(self):
        wait = trace(played(OURS, staged(field("A"), field("B", EVENING), skies=[0.4, *ORDINARY[:2]])))[8]
        self.assertRegex(wait.reason, r"^Waits: the best, [AB], would gain \d+ at airmass .* can expect \d+ or more")


class SharedDecisions(unittest.TestCase):
    def test_what_another_completes_is_no_longer_pending(self):
        def every_third(candidates, snapshot, memory):
            if snapshot["decision_sequence"] % 3 == 0:
                return 0
            answer = choose_action(candidates, snapshot, memory)
            done = {tile.tile_id for tile in memory["ranker"].survey.tiles.values() if tile.done}
            self.assertEqual(done, set(snapshot["progress"]["completed_tile_ids"]))
            return answer

        choose_action = load_module(OURS).choose_action
        run = play(calm(days=1), hosted(every_third))
        self.assertEqual((run.fallbacks, len(run.episode.survey.banked) > 20), (0, True))

    def test_a_silent_model_changes_no_action(self):
        """It waits out its time-outs as the real one does, on a simulated clock, until half of the budget is gone."""
        clock = SimpleNamespace(seconds=0.0, decisions=0)

        def choose(candidates, snapshot):
            clock.decisions += 1
            if clock.seconds < 3600 and (clock.decisions <= 5 or bin(clock.decisions - 4).count("1") == 1):
                clock.seconds += 450

        model = SimpleNamespace(choose=choose, record=dict)
        for base in ("demo-week", "finals-preview"):
            clock.seconds, clock.decisions = 0.0, 0
            scenario = calm(days=4, base=base, tiles_per_region=4)
            with mock.patch("time.monotonic", lambda: clock.seconds):
                self.assertEqual(actions(full_agent(scenario, model=model)), actions(full_agent(scenario)))
            self.assertGreaterEqual(clock.seconds, 3600)
