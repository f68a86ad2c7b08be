import dataclasses
import json
import random
import shutil
import subprocess
import sys
import unittest
from collections import Counter
from importlib.util import find_spec
from math import fsum
from statistics import fmean

from challenge.formats.errors import KitError
from challenge.games import game_of
from challenge.games.fibres.cards.designs import bundled_spec, changed, event_counts
from challenge.games.fibres.cards.generate.notices import make_forecast
from challenge.games.fibres.cards.records import Card
from challenge.lab.api import AgentWarning, Env
from challenge.paths import AGENT_DIR
from challenge.world.nights import Calendar, Weather
from tests.fibres.cards import eventful
from tests.lab_support import ANYWHERE, calm, manual_examples, written
from tests.stepping import any_action
from tests.support import FULL, bundled, generated, kit, scratch

RECORDER = """
    import json, sys
    actions = iter(json.load(open(__file__ + ".json")))
    with open(__file__ + ".seen", "w") as seen:
        for message in map(json.loads, sys.stdin):
            print(json.dumps(message["payload"]), file=seen, flush=True)
            if message["message_type"] == "decision_request":
                envelope = {key: message[key] for key in ("protocol_version", "decision_sequence")}
                print(json.dumps({**envelope, "message_type": "decision_response", **next(actions)}), flush=True)
"""


def finals():
    return generated(base="finals-preview", days=9, tiles_per_region=2)


def read_records(path):
    return list(map(json.loads, path.read_text().splitlines()))


def timeless(snapshot):
    return {key: value for key, value in snapshot.items() if key != "wallclock"}


def play(env, scenario, steps=10**6, seed=0):
    """Each step's snapshot, action and reward."""
    rng, snapshot, log = random.Random(seed), env.snapshot(), []
    for _ in range(steps):
        action = any_action(scenario, snapshot, rng)
        after, reward, terminated, truncated, _ = env.step(action)
        log.append((snapshot, action, reward))
        snapshot = after
        if terminated or truncated:
            break
    return log


def moments(scenario, every):
    """An episode at many points of one run."""
    episode, rng = game_of(scenario).start(scenario), random.Random(1)
    while not episode.ending:
        if episode.answers % every == 0:
            yield episode
        episode.commit(any_action(scenario, episode.snapshot(), rng))


def rolled_out(episode, steps):
    rng, seen = random.Random(2), []
    while not episode.ending and len(seen) < steps:
        seen.append(episode.snapshot())
        episode.commit(any_action(episode.scenario, seen[-1], rng))
    return seen, episode.total()


def with_another_truth(episode):
    """The same episode, but all that it has not shown yet is otherwise."""
    world, survey, twin = episode.scenario, episode.survey, episode.fork()
    begun = [slot for slot in world.slots if slot.start_utc <= survey.now_utc]
    present, later = begun[-1], [Weather(3.0, 0.2, 0.2, 0.5)] * (len(world.slots) - len(begun))
    events = [
        event._replace(end_utc=event.end_utc + 86_400) if event.end_utc > present.start_utc else event
        for event in world.events
        if event.start_utc < present.end_utc
    ]

    def issued(records):
        return [record for record in records if record.issued_utc <= survey.now_utc]

    if isinstance(world, Card):
        changes = {
            "weather": [*world.weather[: len(begun)], *later],
            "bulletins": issued(world.bulletins),
            "requests": issued(world.requests),
            "data_loss": world.data_loss if survey.data_lost_utc else None,
        }
    else:
        met = {action.decision.tile_id for action in survey.actions}
        unmet = (tile_id for tile_id in world.tiles if tile_id not in met)
        changes = {
            "site_weather": [*world.site_weather[: len(begun)], *later],
            "requests": {request.request_id: request for request in issued(world.requests.values())},
            "anomaly_tags": frozenset(
                (tile_id if tile_id in met else next(unmet, tile_id), tag) for tile_id, tag in world.anomaly_tags
            ),
        }
    twin.scenario = dataclasses.replace(world, events=events, forecasts=issued(world.forecasts), **changes)
    twin.survey = survey.fork(twin.scenario)
    return twin


class SteppingTest(unittest.TestCase):
    def test_it_sees_and_scores_what_a_piped_agent_does_and_exports_the_same(self):
        for scenario in (calm(base="finals-preview", tiles_per_region=2), eventful()):
            env, agent, out = Env(scenario.folder), written(RECORDER, "agent.py"), scratch()
            _, info = env.reset()
            snapshots, actions, rewards = map(list, zip(*play(env, scenario)))
            agent.with_suffix(".py.json").write_text(json.dumps(actions))
            done = kit("run", "--agent", agent, "--scenario", scenario.folder, "--out", out, "--no-replay", "--quiet")
            self.assertEqual(done.returncode, 0, done.stderr)
            first, *seen = read_records(agent.with_suffix(".py.seen"))
            self.assertEqual(info, first)
            self.assertEqual(list(map(timeless, snapshots)), list(map(timeless, seen[: len(snapshots)])))
            report = json.loads((out / "score_report.json").read_text())
            self.assertEqual({**env.report(), "input_sha256": None}, {**report, "input_sha256": None})
            self.assertAlmostEqual(fsum(rewards), game_of(scenario).read_report(report)[0], places=6)

            env.export(out / "mine.jsonl")
            self.assertEqual(kit("export", out).stdout.strip(), str(out / "steps.jsonl"))
            records = read_records(out / "steps.jsonl")
            self.assertEqual(read_records(out / "mine.jsonl"), records)
            exported = [(r["observation"], {**r["action"], "reason": r["reason"]}, r["reward"]) for r in records]
            self.assertEqual(exported, list(zip(snapshots, actions, rewards)))

    def test_an_invalid_action_ends_the_episode_and_nights_truncate_it(self):
        for scenario in (finals(), eventful()):
            env = Env(str(scenario.folder), nights=1)
            for action in ({"action": "sleep"}, "wait", {"action": {"wait"}}):
                env.reset()
                with self.assertWarnsRegex(AgentWarning, "the episode ends"):
                    _, reward, terminated, truncated, info = env.step(action)
                self.assertEqual((terminated, truncated, info["termination_reason"]), (True, False, "agent_error"))
                self.assertEqual(reward, game_of(scenario).read_report(env.report())[0])
            with self.assertRaisesRegex(KitError, "call reset"):
                env.step({"action": "wait"})
            env.reset()
            steps = play(env, scenario)
            env.reset()
            _, rewards, (*_, terminated), (*_, truncated), (*_, info) = zip(*(env.step(each) for _, each, _ in steps))
            self.assertAlmostEqual(sum(rewards), game_of(scenario).read_report(env.report())[0], places=4)
            self.assertEqual((terminated, truncated, info["night"]), (False, True, 2))


class ForkTest(unittest.TestCase):
    def test_a_fork_is_exact_and_leaves_the_original_alone(self):
        for scenario in (finals(), eventful()):
            env, untouched = Env(scenario.folder), Env(scenario.folder)
            play(env, scenario, 40), play(untouched, scenario, 40)
            for seed in (None, 7):
                play(env.fork(seed), scenario, seed=5)
            twin, expected = env.fork(), play(untouched, scenario)
            self.assertEqual([play(env, scenario), play(twin, scenario)], [expected, expected])
            self.assertEqual([twin.report(), env.fork(seed=1).report()], [untouched.report()] * 2)

    def test_a_redrawn_future_has_the_same_past_and_owes_nothing_to_the_true_one(self):
        for scenario, every in ((finals(), 43), (eventful(), 13)):
            for episode in moments(scenario, every):
                twin = episode.fork(7)
                self.assertEqual((twin.snapshot(), twin.total()), (episode.snapshot(), episode.total()))
                self.assertEqual(rolled_out(twin, 150), rolled_out(with_another_truth(episode).fork(7), 150))

    def test_each_seed_has_its_own_future_and_none_is_the_true_one(self):
        for scenario in (finals(), eventful()):
            start = game_of(scenario).start(scenario)
            futures = [rolled_out(start.fork(seed), 100) for seed in (None, 1, 2, 2)]  # 1 made the scenario
            self.assertEqual([futures.count(each) for each in futures], [1, 1, 2, 2])

    def test_a_fork_of_a_fork_exports_the_run_that_led_to_it(self):
        for scenario in (finals(), eventful()):
            env, steps, path = Env(scenario.folder), [], scratch() / "steps.jsonl"
            for seed in (1, 2, 3):
                steps += play(env, scenario, 20)
                env = env.fork(seed)
            env.export(path)
            records = read_records(path)
            self.assertEqual([(r["observation"], r["reward"]) for r in records], [(s, r) for s, _, r in steps])

    def test_the_weather_goes_on_from_the_present_and_returns_to_the_climate(self):
        scenario = calm(days=20, tiles_per_region=1)
        poor = dataclasses.replace(scenario, site_weather=[Weather(2.5, 0.88, 1.0, 1.0)] * len(scenario.slots))
        episode = game_of(poor).start(poor)
        futures = [episode.fork(seed).scenario.site_weather for seed in range(8)]
        soon, late = (fmean(each[index].seeing_arcsec for each in futures if each[index]) for index in (1, -1))
        self.assertAlmostEqual(soon, 2.5, delta=0.1)
        self.assertAlmostEqual(late, 1.15, delta=0.3)

    def test_a_tile_forecast_comes_true_as_often_as_it_says(self):
        episode = game_of(bundled("demo-week")).start(bundled("demo-week"))
        begun = {event.event_id for event in episode.scenario.events if event.start_utc <= episode.survey.now_utc}
        forecasts = [each for each in episode.snapshot()["weekly"]["weather_forecast"] if each["event_id"] not in begun]
        drawn = Counter(event.event_id for seed in range(100) for event in episode.fork(seed).scenario.events)
        self.assertGreater(len(forecasts), 3)
        for forecast in forecasts:
            self.assertAlmostEqual(drawn[forecast["event_id"]] / 100, forecast["probability"], delta=0.2)

    def test_a_cards_forecast_stays_true(self):
        card = eventful()
        calendar, publication = Calendar(card.nights, card.slots, 900), bundled_spec("v4-demo").weather["publication"]
        told = sorted(map(str, card.forecasts[0].record["notices"]))
        self.assertGreater(len(told), 3)
        for episode in moments(card, 3):
            forecast = make_forecast(
                publication, calendar, episode.fork(episode.answers).scenario.events, card.nights[0]
            )
            self.assertEqual(sorted(map(str, forecast.record["notices"])), told)

    def test_a_card_that_holds_its_weather_config_is_redrawn_by_it(self):
        folder = shutil.copytree(eventful().folder, scratch() / "card")
        config = changed(bundled_spec("v4-demo").weather, event_counts(0, 0, 0, 0, 0, 0, 0, 40))
        (folder / "v4_weather_config.json").write_text(json.dumps(config))
        for card, is_faulty in ((eventful(), False), (dataclasses.replace(eventful(), folder=folder), True)):
            self.assertEqual(len(game_of(card).start(card).fork(1).scenario.faults) > 20, is_faulty)


class DocsTest(unittest.TestCase):
    def run_example(self, name, *words):
        _, folder = manual_examples("env.md")
        done = subprocess.run([sys.executable, name, *words], cwd=folder, env=ANYWHERE, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_the_roll_out_agent_beats_its_own_plain_policy(self):
        plain, rolled = (int(line.split()[-1]) for line in self.run_example("rollout.py").splitlines())
        self.assertGreater(rolled, plain + 100)

    @unittest.skipUnless(FULL, "plays our agent at full effort")
    def test_an_exact_fork_of_our_agent_scores_as_the_run_does_and_other_futures_do_not(self):
        *others, fork, run = (
            float(line.split()[-1]) for line in self.run_example("fork_agent.py", AGENT_DIR).splitlines()
        )
        self.assertEqual(fork, run)
        self.assertEqual(len({*others, run}), 3)

    @unittest.skipUnless(find_spec("gymnasium"), "needs gymnasium")
    def test_the_wrapper_passes_gymnasiums_check(self):
        self.assertEqual(self.run_example("gym_wrapper.py"), "check_env passed\n")
