"""Hindsight on cards: the plan, the bound, the best exposure of a target, and the split of a run's distance."""

import dataclasses
import unittest
from itertools import product
from math import cos, floor, inf, radians
from random import Random

from challenge.formats.errors import KitError
from challenge.formats.timestamps import format_utc
from challenge.games.fibres.cards.records import PROGRAMS, DataLoss, Instrument, Sector
from challenge.games.fibres.episode import FibreEpisode
from challenge.games.fibres.hindsight.book import Book
from challenge.games.fibres.hindsight.bound import upper_bound, worths_of
from challenge.games.fibres.hindsight.cover import Cover
from challenge.games.fibres.hindsight.ladder import Ladder, Worth, rent_at, rung_of
from challenge.games.fibres.hindsight.lanes import STEPS, Lanes
from challenge.games.fibres.hindsight.light import Light
from challenge.games.fibres.hindsight.limits import SKIES, SKY_SECONDS, Limits
from challenge.games.fibres.hindsight.losses import split_losses
from challenge.games.fibres.hindsight.patches import Patch, patches
from challenge.games.fibres.hindsight.planner import plan
from challenge.games.fibres.hindsight.reach import best_chance, best_possible
from challenge.games.fibres.hindsight.shots import Shot
from challenge.games.fibres.hindsight.squares import Squares, turns
from challenge.games.fibres.rules.field import Field
from challenge.games.fibres.rules.settlement import settle
from challenge.games.fibres.rules.survey import Survey
from challenge.world.nights import Weather
from challenge.world.sky import unit_vector
from tests.fibres.cards import DAWN, END, REPORT, SECOND_NIGHT, START, event, look, plain, request, star, wait
from tests.support import FULL

REAL_SKY = {"airmass_exponent": 0.6, "lunar_model": {"maximum_penalty": 0.75}, "uniformity": {"weight": 0}}
WHOLE_SKY = Sector(0, 360, 0, 90)


def played(card, *actions):
    episode = FibreEpisode(card)
    for action in actions:
        episode.commit(action)
    return episode


def dimmed(*efficiencies):
    return [Weather(1, 1, 1, each) if each else None for each in efficiencies]


def tiny(seed, targets=5, fibres=(1, 4), spread_deg=1.2):
    """Four open slots and one patch of sky, which may be rising or setting, behind a hill, or under a fault."""
    random = Random(seed)
    sidereal_deg, dec_deg = plain().sky.sidereal_deg(START), random.choice((20, 45, 60, 89))
    hour_angle_deg = random.choice((-10, -70, 55) if dec_deg == 20 else (-100, -8, 60))

    def target():
        east_deg, north_deg = (random.uniform(-spread_deg, spread_deg) for _ in range(2))
        ra_deg = (sidereal_deg - hour_angle_deg + east_deg / cos(radians(dec_deg))) % 360
        flux, weight = random.choice((0.15, 0.3, 0.6, 2)), random.choice((0.3, 1, 1.7))
        return star(flux, weight, random.random() < 0.25, ra_deg, min(89.9, dec_deg + north_deg))

    weather = [Weather(random.uniform(0.7, 2), 1, 1, 0.5) if random.random() < 0.85 else None for _ in range(4)]
    events = [
        event("instrument_fault", START + 900, multipliers=(1, 1, 1, 0.5)),
        event("terrain_obstruction", sector=Sector(random.uniform(0, 360), random.uniform(0, 360), 0, 45)),
        event("cloudy", START + 500, START + 2000, WHOLE_SKY, (1, random.choice((0.5, 1.4)), 1, 1)),
    ]
    return plain(
        *(target() for _ in range(targets)),
        scoring=REAL_SKY,
        instrument=Instrument(random.choice(fibres), 1.0, random.choice((0, 0.1)), 60, random.choice((1800, 3600))),
        weather=[*weather, *[None] * 4],
        events=[each for each in events if random.random() < 0.5],
        requests=[request(0, 1, deadline_utc=START + 1800, minimum=random.choice((1, 2)))],
    )


def on_glass(card, when, alt_deg, az_deg):
    """By fibre, the targets that it could take."""
    field, found = Field(card.instrument, alt_deg, az_deg), {}
    for index, target in enumerate(card.targets):
        fibre = field.fibre_at(*card.sky.alt_az_deg(target.position, card.sky.sidereal_deg(when)))
        found.setdefault(fibre, []).append(index)
    found.pop(None, None)
    return found


def pointing_near(card, index, when, up_deg, right_deg):
    alt_deg, az_deg = card.sky.alt_az_deg(card.targets[index].position, card.sky.sidereal_deg(when))
    return max(0, min(90, alt_deg + up_deg)), (az_deg + right_deg / max(0.05, cos(radians(alt_deg)))) % 360


def fullest_observes(card, when):
    """One for each set of targets that a grid of pointings can put on the fibres, and that is within no other."""
    found, offsets = {}, [step / 5 for step in range(-5, 6)]
    for index, up, right in product(range(len(card.targets)), offsets, offsets):
        pointing = pointing_near(card, index, when, up, right)
        choices = on_glass(card, when, *pointing)
        for targets in product(*choices.values()):
            assignments = {str(fibre): f"T{target}" for fibre, target in zip(choices, targets)}
            found[frozenset(targets)] = {
                "pointing": dict(zip(("alt_deg", "az_deg"), pointing)),
                "assignments": assignments,
            }
    return [fields for targets, fields in found.items() if not any(targets < other for other in found)]


def brute_force(card):
    """The best total of every sequence of those exposures, in whole slots and any program, with faults reported."""
    states = {START + 900 * slot: {} for slot in range(5)}
    states[START][None] = Survey(card)
    for when in range(START, DAWN, 900):
        observes = fullest_observes(card, when)
        ends = range(when + 900, min(DAWN, when + card.instrument.max_duration_seconds) + 1, 900)
        for survey in states[when].values():
            if any(fault.start_utc == when for fault in card.faults):
                survey.apply(REPORT)
            for fields, end, program in product(observes, ends, PROGRAMS):
                after = survey.fork()
                after.apply({"action": "observe", **fields, "duration_seconds": end - when, "program": program})
                ledger = after.ledger
                if program == "BACKUP" or any(hit.band == program for hit in ledger.exposures[-1].hits):
                    key = *sorted(ledger.best_scores.items()), *map(str, map(ledger.completed_targets, card.requests))
                    states[end][(*key, after.report_points)] = after
    return max(settle(survey).total for each in states.values() for survey in each.values())


class TheBound(unittest.TestCase):
    def test_brute_force_lies_under_it(self):
        for seed in range(30) if FULL else (2, 9):
            card = tiny(seed, targets=4)
            self.assertLessEqual(brute_force(card), upper_bound(Survey(card), 8, lambda done: None), seed)

    def test_on_science_alone_it_lies_above_brute_force_and_the_plan_lies_near(self):
        """No prize is there to hide a small error."""
        for seed in range(30) if FULL else (3, 8):
            card = tiny(seed, targets=4)
            scoring = {**card.scoring, "reporting": {**card.scoring["reporting"], "correct_reward": 0}}
            targets = [each._replace(required=False) for each in card.targets]
            card = dataclasses.replace(card, scoring=scoring, targets=targets, requests=[])
            best, (episode, bound) = brute_force(card), plan(card, 2)
            with self.subTest(seed):
                self.assertLessEqual(max(best, episode.total()), bound)
                if all(card.weather[1:3]):  # the plan never exposes across a closure
                    self.assertGreaterEqual(episode.total(), 0.9 * best)

    def test_it_lies_just_above_brute_force_where_fields_compete_for_time(self):
        """Three fields far apart, each with a bright target and a faint one, of which only some can be filled."""
        for seed in range(10 if FULL else 1):
            random = Random(seed)
            targets = [
                star(flux, random.choice((0.5, 1, 2)), ra_deg=ra_deg, dec_deg=dec_deg)
                for ra_deg in (0, 120, 240)
                for flux, dec_deg in ((1, 80), (random.choice((0.25, 0.5)), 80.8))
            ]
            instrument = Instrument(4, 1.0, 0.0, 60, 3600)
            card = plain(*targets, scoring={"uniformity": {"weight": 0}}, weather=dimmed(*[1] * 4, *[0] * 4))
            card = dataclasses.replace(card, instrument=instrument)
            best, bound = brute_force(card), upper_bound(Survey(card), 12, lambda done: None)
            self.assertTrue(best <= bound <= 1.1 * best, (seed, best, bound))

    def test_it_knows_that_time_is_short(self):
        """Eight targets far apart, each of which needs the whole of both nights."""
        card = plain(*(star(0.125, ra_deg=45 * step, dec_deg=75) for step in range(8)))
        bound = upper_bound(Survey(card), 12, lambda done: None)
        self.assertTrue(1.2 <= bound <= 1.25, bound)

    def test_it_counts_the_prizes_that_nothing_can_win(self):
        targets = star(0.12, required=True), star(0.13, required=True), star(dec_deg=-60, required=True)
        card = plain(*targets, requests=[request(0), request(1, request_id="S")])
        self.assertAlmostEqual(upper_bound(Survey(card), 4, lambda done: None), 1.2 + 100 - 2 * 50, places=3)

    def test_a_target_that_never_rises_wins_nothing_beside_one_that_does(self):
        overhead_deg = plain().sky.sidereal_deg(START + 1800)
        card = plain(star(4, ra_deg=overhead_deg, dec_deg=0.3), star(4, ra_deg=overhead_deg, dec_deg=-0.3))
        self.assertAlmostEqual(upper_bound(Survey(card), 4, lambda done: None), 1.2, places=4)

    def test_a_field_too_wide_for_a_map_has_a_bound(self):
        targets = (star(0.125, ra_deg=45 * step, dec_deg=75) for step in range(8))
        episode, bound = plan(plain(*targets, instrument=Instrument(4, 2500.0, 0.0, 60, 3600)), 1)
        self.assertTrue(2 < episode.survey.ledger.sum_best_scores <= bound, bound)

    def test_a_card_that_pays_for_false_reports_is_refused(self):
        with self.assertRaisesRegex(KitError, "pays for false reports"):
            plan(plain(scoring={"reporting": {"false_penalty": 1}}), 1)


def alarms(found, yields, fibres, limit, example=()):
    for patch in found:
        squares = Squares(patch, {0: [*yields, 0.0]}, fibres, limit, lambda rung: example)
        yield from (group for turn in turns(patch) if squares.rungs for _, group in squares.alarms(turn))


class ThePartsOfTheBound(unittest.TestCase):
    def test_all_that_a_field_holds_is_in_one_square(self):
        """Near the zenith, where fields turn fast; while they rise through the limit; round the pole; and wide ones."""
        random, sidereal_deg = Random(0), plain().sky.sidereal_deg(START)
        for dec_deg, hour_angle_deg, size in ((60, -8, 1), (20, -70, 1), (50, 25, 1), (88, 0, 1), (50, 25, 12)):
            offsets = [(random.uniform(-2, 2) * size, random.uniform(-2, 2) * size) for _ in range(150)]
            ras = (sidereal_deg - hour_angle_deg + east / cos(radians(dec_deg)) for east, _ in offsets)
            targets = [star(ra_deg=ra % 360, dec_deg=dec_deg + north) for ra, (_, north) in zip(ras, offsets)]
            card = plain(*targets, instrument=Instrument(4, size**2, 0.0, 60, 3600))
            found = list(patches(Limits(card), list(range(150))))
            for _ in range(300 if FULL else 20):
                when, shifts = random.randrange(START, DAWN), (random.uniform(-size, size) for _ in range(2))
                choices = on_glass(card, when, *pointing_near(card, random.randrange(150), when, *shifts)).values()
                held = {i for each in choices for i in each if card.sky.altitude_deg(targets[i].position, when) >= 30}
                groups = alarms(found, [float(index in held) for index in range(150)], 150, len(held) - 0.5)
                self.assertTrue(not held or any(held <= set(group) for group in groups), (dec_deg, size))

    def test_a_square_holds_less_than_its_circle(self):
        for radius, is_held in ((0.5, True), (0.68, False)):
            ring = [radius * 1j ** (step / 3) for step in range(12)]
            self.assertEqual(any(alarms([Patch(list(range(12)), ring, 0.5, (0, 1.6))], [1] * 12, 12, 11.5)), is_held)

    def test_any_fee_leaves_the_alarm_for_a_crowded_square(self):
        random = Random(0)
        for count in (30, 20_000):  # so many would overflow a short lane
            yields, patch = [random.random() for _ in range(count)], Patch(list(range(count)), [0j] * count, 0, (0, 0))
            best = sum(sorted(yields)[-4:])
            for example in ([], range(5), range(15)):
                self.assertTrue(any(alarms([patch], yields, 4, 0.9999 * best, example)))
            self.assertEqual(any(alarms([patch], yields, 4, 1.0001 * best)), False)

    def test_the_line_between_two_rungs_is_above_a_targets_points(self):
        random = Random(0)
        worths = [Worth(random.random(), light, *prize) for light in (0.3, 1, 7) for prize in ((0, inf), (50, 0.2))]
        costs = [random.uniform(0.5, 2) for _ in worths]
        points = Ladder(worths, costs).points
        for rent in (1.005**step for step in range(-700, 700)):
            rung = max(min(points) - 1, min(max(points), floor(rung_of(rent))))
            low, lows = (rent_at(rung), points[rung]) if rung in points else (0, [0] * len(worths))
            share = (rent - low) / (rent_at(rung + 1) - low)
            for worth, cost, a, b in zip(worths, costs, lows, points.get(rung + 1, lows)):
                self.assertLessEqual(worth.at(rent / cost), a + share * (b - a) + 1e-9)

    def test_no_exposure_brings_a_target_more_than_its_shares(self):
        checked = 0
        for seed in range(30 if FULL else 12):
            moon = {"maximum_penalty": 0.75 * (seed % 3 == 0)}  # it would hide a small error
            card = dataclasses.replace(
                tiny(seed, spread_deg=4), scoring=plain(scoring={**REAL_SKY, "lunar_model": moon}).scoring
            )
            limits, light, first = Limits(card), Light(card), card.sky.sidereal_deg(START) / 360 * SKIES
            for _, spot, *_ in card.targets:
                shares = limits.shares(spot)
                up = [t for t in range(START, DAWN + 1, 30) if card.sky.altitude_deg(spot, t) >= 30] or [START]
                end = min(up[-1], up[0] + card.instrument.max_duration_seconds)
                self.assertLessEqual(light.exactly([spot], up[0], end + 1e-6)[0][0], limits.most_light(shares) + 1e-8)
                for sky in range(floor(first), floor(first) + 17):
                    start, end = (START + (sky + each - first) * SKY_SECONDS for each in (0, 1))
                    if (start := max(start, up[0])) < (end := min(end, up[-1])):
                        got = light.exactly([spot], start, end)[0][0]
                        self.assertLessEqual(got, shares[sky % SKIES] * limits.sky_lights[sky % SKIES], (seed, sky))
                        checked += got > 0
        self.assertGreater(checked, 200)

    def test_once_prices_are_raised_no_exposure_gains_more_than_its_rent(self):
        """From prices of 0, for exposures of any length. Light costs 1, and a second brings 1 / 900 of it."""
        random = Random(0)
        draws = ((random.uniform(0.2, 3), random.uniform(0, 8), random.uniform(60, 64)) for _ in range(60))
        targets = [star(flux, ra_deg=ra_deg, dec_deg=dec_deg) for flux, ra_deg, dec_deg in draws]
        card = plain(*targets, instrument=Instrument(4, 1.0, 0.0, 60, 3600))
        cover = Cover(Ladder(worths_of(card, [0] * 60, [4] * 60), [1] * 60), [0.0] * 60, 4, 8)
        for patch in patches(Limits(card), list(range(60))):
            cover.clear(patch, [])
        yields = []
        for _ in range(300):
            when, light = random.randrange(START, DAWN), random.uniform(0.1, 1)
            choices = on_glass(card, when, *pointing_near(card, random.randrange(60), when, 0.5, 0.5)).values()
            gains = [1.2 * min(1, each.feature_flux * light) - price for each, price in zip(targets, cover.prices)]
            yields.append(sum(max(0, *(gains[index] for index in each)) for each in choices) / light)
        self.assertTrue(6 < max(yields) <= 8, max(yields))


class TheBestExposure(unittest.TestCase):
    def test_it_is_the_best_of_every_start_and_none_passes_the_limit(self):
        for seed in range(30 if FULL else 6):
            card, longest = (card := tiny(seed)), card.instrument.max_duration_seconds
            light, spot = Light(card), card.targets[0].position
            up = [t for t in range(START, DAWN + 1, 60) if card.sky.altitude_deg(spot, t) >= 30]
            spans = [(t, min(t + longest, up[-1])) for t in up[:-1]]
            best = card.targets[0].feature_flux * max((light.exactly([spot], *each)[0][0] for each in spans), default=0)
            chance, limits = best_chance(card, 0), Limits(card)
            found = chance.factor if chance else 0
            with self.subTest(seed):
                self.assertTrue(0.99 * best <= found <= 1.1 * best, (found, best))  # it may fall between the minutes
                self.assertTrue(limits.can_reach(0, max(best, found), (START, END)))
                self.assertFalse(limits.can_reach(0, 3 * best + 0.1, (START, END)))

    def test_it_names_the_time_after_the_hill_and_with_the_fault_repaired(self):
        events = [
            event("terrain_obstruction", START, DAWN, WHOLE_SKY),
            event("instrument_fault", START, multipliers=(1, 1, 1, 0.5)),
        ]
        card = plain(star(0.2), star(dec_deg=-60), events=events, weather=dimmed(*[0.5] * 8))
        expected = {"possible_factor": 0.8, "possible_start_utc": format_utc(SECOND_NIGHT), "possible_seconds": 3600}
        self.assertEqual(best_possible(card, 0), expected)
        self.assertEqual(list(best_possible(card, 1).values()), [0.0, None, None])


class ThePlan(unittest.TestCase):
    def test_it_reports_at_once_and_keeps_out_of_a_lamp_test_and_the_wind(self):
        events = [
            event("instrument_fault", START + 900, multipliers=(1, 1, 1, 0.005)),
            event("cold_wave", SECOND_NIGHT, END, Sector(330, 30, 0, 90), force_close=True),
        ]
        card = plain(star(0.3, required=True), events=events, weather=dimmed(0.005, *[0.005] * 7))
        survey = plan(card, 1).episode.survey
        self.assertEqual(list(survey.repairs.values()), [START + 900])
        self.assertAlmostEqual(settle(survey).total, 100 + 0.9 * 1.2)

    def test_it_meets_a_request_in_its_time_through_an_offset_and_gaps(self):
        targets = star(1, 0.1, dec_deg=70), star(0.26, 5), star(0.26, 5, dec_deg=80)
        card = plain(*targets, requests=[request(0, issued_utc=START + 1000, deadline_utc=START + 1500)])
        card = dataclasses.replace(card, pointing_offset_deg=(0.7, -2.0), instrument=Instrument(4, 0.1, 0.3, 60, 3600))
        survey = plan(card, 2).episode.survey
        self.assertEqual(settle(survey).observation_request_reward, 100)
        self.assertEqual([each.misses for each in survey.ledger.exposures if each.misses], [])

    def test_a_data_loss_voids_only_blanks(self):
        targets = [star(2, ra_deg=45 * step, dec_deg=75) for step in range(8)]
        card = plain(*targets, data_loss=DataLoss("L", SECOND_NIGHT + 1800, 0.2, 0.6, 1))
        survey = plan(card, 2).episode.survey
        self.assertEqual({survey.ledger.exposures[index].hits for index in survey.ledger.lost}, {()})
        self.assertAlmostEqual(survey.ledger.sum_best_scores, 8 * 1.2)

    def test_it_is_the_run_if_the_search_finds_less(self):
        """The search never exposes across a closure."""
        card = plain(star(0.25), weather=dimmed(1, 1, 0, 1, 0, 0, 0, 0))
        run = played(card, look(seconds=3600, program="DARK"))
        self.assertAlmostEqual(plan(card, 1).episode.total(), 0.6)
        self.assertEqual(plan(card, 1, run).episode.trace(), run.trace())

    def test_a_card_with_no_open_slot_has_a_plan(self):
        episode, bound = plan(plain(star(required=True), weather=[None] * 8), 1)
        self.assertEqual((episode.total(), episode.ending), (-250, "survey_complete"))
        self.assertAlmostEqual(bound, -50, places=4)

    def test_the_quick_light_is_near_the_scorers(self):
        for seed in range(10):
            card = dataclasses.replace(tiny(seed), events=[])
            light, spot = Light(card), card.targets[0].position
            (exact, level), estimate = (
                light.exactly([spot], START + 100, DAWN)[0],
                light.estimate(unit_vector(spot), START + 100, DAWN),
            )
            self.assertAlmostEqual(estimate.light, exact, delta=0.003 * exact)
            self.assertAlmostEqual(estimate.level, level, delta=0.003 * level)

    def test_the_lanes_find_the_best_shift(self):
        def worth(points, right, up):
            cells = {((x - right) // 1, (y - up) // 1): gain for gain, x, y in sorted(points)}
            return sum(gain for (column, row), gain in cells.items() if 0 <= column < 3 and 0 <= row < 3)

        random, lanes = Random(0), Lanes(Instrument(9, 1.0, 0.0, 60, 3600))
        shifts = [step / STEPS - 0.5 for step in range(STEPS)]
        for _ in range(10):
            points = [(random.random(), random.uniform(-0.5, 3.5), random.uniform(-0.5, 3.5)) for _ in range(20)]
            best = max(worth(points, *each) for each in product(shifts, shifts))
            self.assertAlmostEqual(worth(points, *lanes.best_shift(points)), best, places=2)

    def test_a_goal_costs_only_what_its_holder_would_lose_until_bids_are_firm(self):
        book, shot = Book(2), Shot(0, 60, (0, 0, 1), "DARK", 1, [(0, 0, 1.0, 1.0), (0, 1, 0.75, 1.0)])
        self.assertEqual((book.post(shot), book.prices), (1.0, [0.25, 0.0]))
        book.withdraw(shot)
        book.is_firm = True
        self.assertEqual((book.post(shot), book.prices), (1.0, [1.0, 0.0]))


class TheLosses(unittest.TestCase):
    def losses(self, card, best, *actions):
        split = split_losses(played(card, *best).survey, played(card, *actions).survey)
        self.assertAlmostEqual(sum(split["losses"].values()), split["distance"], places=5)
        return {cause: loss for cause, loss in split["losses"].items() if loss}

    def test_each_mistake_has_its_cause(self):
        dark = look(program="DARK")
        self.assertEqual(self.losses(plain(), [dark], dark), {})
        self.assertEqual(self.losses(plain(), [dark], look()), {"program": 0.2})
        self.assertEqual(self.losses(plain(), [dark], look(seconds=450, program="DARK")), {"field_choice": 0.6})
        card = plain(events=[event("instrument_fault", multipliers=(1, 1, 1, 0.5))], weather=dimmed(*[0.5] * 8))
        self.assertEqual(self.losses(card, [REPORT, dark], dark, REPORT), {"late_reports": 0.6})
        self.assertEqual(self.losses(card, [REPORT, dark], dark), {"late_reports": 0.6, "reports": 100})
        card = plain(events=[event("rocket_launch", START, START + 360, WHOLE_SKY)])
        self.assertEqual(self.losses(card, [wait(900), dark], dark), {"blocked": 0.48})
        card = plain(star(required=True), requests=[request(0)], data_loss=DataLoss("L", START + 900, 0, 1, 1))
        expected = {"data_loss": 1.2, "required": 50, "requests": 100, "uniformity": 200}
        self.assertEqual(self.losses(card, [wait(900), dark], dark), expected)

    def test_a_target_that_was_taken_again_costs_its_time(self):
        card = plain(
            star(0.25), events=[event("instrument_fault", multipliers=(1, 1, 1, 0.5))], weather=dimmed(*[0.5] * 8)
        )
        best, run = look(seconds=3000, program="DARK"), look(seconds=1500, program="DARK")
        losses = self.losses(card, [REPORT, best], run, REPORT, run)
        self.assertEqual((losses["late_reports"], losses["field_choice"]), (0.25, 0.25))

    def test_a_missed_required_target_has_its_best_possible_factor(self):
        card = plain(star(0.2, required=True))
        split = split_losses(played(card, look(seconds=2700)).survey, played(card, look()).survey)
        [missed] = split["missed_required"]
        self.assertEqual([missed[key] for key in ("best_factor", "plan_factor", "possible_factor")], [0.2, 0.6, 0.8])
