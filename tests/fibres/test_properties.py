"""What must hold for any play, checked on seeded careless runs of eventful cards."""

import dataclasses
import functools
import json
import unittest
from math import fsum
from random import Random

from challenge.formats.errors import ignore
from challenge.formats.timestamps import format_utc
from challenge.games import GAMES
from challenge.games.fibres.episode import FibreEpisode
from challenge.games.fibres.rules.field import Field
from challenge.games.fibres.rules.settlement import score_report
from challenge.games.fibres.rules.survey import Survey
from challenge.interface.game import Run
from challenge.world.sky import unit_vector
from tests.fibres.cards import eventful
from tests.support import FULL, scratch

GAME = GAMES["fibres"]
SEEDS = range(1, 9 if FULL else 3)
SECRETS = (
    "seeing_arcsec",
    "transparency",
    "sky_quality",
    "efficiency",
    "instrument_fault",
    "quality",
    "band",
    "fiber_id",
    "offset",
)


def careless_action(rng, survey):
    card, now, kind = survey.card, survey.now_utc, rng.random()
    if kind < 0.05:
        return {"action": "report"}
    if kind < 0.15:
        return {"action": "wait", "duration_seconds": rng.randint(60, 3600)}
    if kind < 0.9 and (dusk := card.next_slot(now).start_utc) > now + 1000:
        return {"action": "wait", "until_utc": format_utc(dusk - rng.choice((1, 500))).replace("Z", ".3Z")}
    seen = list(card.sky.geometries([target.position for target in card.targets], now))
    alt_deg, az_deg = seen[rng.choice(card.requests[0].targets if kind < 0.5 else range(len(seen)))][:2]
    pointing = {"alt_deg": max(0, alt_deg - 0.3), "az_deg": (az_deg + 0.3) % 360}
    field = Field(card.instrument, *pointing.values())
    fibres = {str(field.fibre_at(*spot[:2])): target.target_id for target, spot in zip(card.targets, seen)}
    del fibres["None"]
    program, seconds = rng.choice(("DARK", "BRIGHT", "BACKUP")), rng.randint(60, 3600)
    return {
        "action": "observe",
        "pointing": pointing,
        "assignments": fibres,
        "duration_seconds": seconds,
        "program": program,
    }


@functools.cache
def careless(seed):
    """A finished run, its actions, and the snapshots that they answered."""
    rng, episode, actions, snapshots = Random(seed), FibreEpisode(eventful(seed)), [], []
    while not episode.ending:
        snapshots.append(episode.snapshot())
        actions.append(careless_action(rng, episode.survey))
        episode.commit({**actions[-1], "reason": f"move {len(actions)} \ud800 é"})
    return Run(episode, episode.ending), actions, snapshots


class PropertyTest(unittest.TestCase):
    def test_the_runs_meet_the_rules_that_are_checked(self):
        surveys = [careless(seed)[0].episode.survey for seed in SEEDS]
        self.assertTrue(any(len(survey.ledger.best_scores) > 50 and survey.repairs for survey in surveys))
        self.assertTrue(any(survey.ledger.lost for survey in surveys))

    def test_live_equals_replayed(self):
        for seed in SEEDS:
            run, out = careless(seed)[0], scratch()
            live = GAME.write_files(run, out, ignore, False)
            self.assertEqual(GAME.score(eventful(seed), out / "actions.jsonl", None, False, self.fail)[0], live)
            self.assertEqual(GAME.replay(eventful(seed), out / "decisions.csv").remarks, run.episode.remarks)
            (out / "reasons.jsonl").unlink()
            alone = GAME.score(eventful(seed), out / "actions.jsonl", None, False, self.fail)[0]
            self.assertEqual({**alone, "sha256": None}, {**live, "sha256": None})

    def test_no_message_names_the_truth(self):
        for seed in SEEDS:
            text = json.dumps(careless(seed)[2])
            self.assertEqual([word for word in (*SECRETS, "V4EV") if word in text], [])

    def test_no_message_depends_on_the_future_or_on_a_truth_that_was_not_measured(self):
        for seed in SEEDS:
            card, (run, actions, snapshots) = eventful(seed), careless(seed)
            middle = len(actions) // 2
            now = next(row.start_utc for row in run.episode.survey.rows if row.answer == middle)
            other = dataclasses.replace(
                card,
                weather=[weather if slot.start_utc < now else None for slot, weather in zip(card.slots, card.weather)],
                **{
                    key: [each for each in getattr(card, key) if each.issued_utc <= now]
                    for key in ("bulletins", "forecasts", "requests")
                },
                events=[event for event in card.events if event.start_utc <= now],
            )
            episode = FibreEpisode(other)
            for action, snapshot in zip(actions[:middle], snapshots):
                self.assertEqual(episode.snapshot(), snapshot)
                episode.commit(action)
            blank = dataclasses.replace(
                other, weather=[None] * len(card.slots), events=[], data_loss=None, pointing_offset_deg=(0, 0)
            )
            self.assertEqual(FibreEpisode(blank).initial_payload(), FibreEpisode(card).initial_payload())

    def test_the_messages_let_an_agent_keep_the_running_total(self):
        for seed in SEEDS:
            best = {}
            for snapshot in careless(seed)[2]:
                for hit in (snapshot["last_result"] or {}).get("hits", ()):
                    best[hit["target_id"]] = max(hit["score"], best.get(hit["target_id"], 0))
                for message in snapshot["new_messages"]:
                    if message["record_type"] == "state_resync":
                        best = {each["target_id"]: each["best_score"] for each in message["best_scores"]}
                self.assertAlmostEqual(snapshot["running_total"], fsum(best.values()), 4)
            ledger = careless(seed)[0].episode.survey.ledger
            self.assertEqual(ledger.sum_best_scores, fsum(ledger.best_scores.values()))

    def test_a_fork_and_its_original_leave_each_other_alone(self):
        for seed in SEEDS:
            (run, actions, _), survey, rng = careless(seed), Survey(eventful(seed)), Random(0)
            for number, action in enumerate(actions):
                if number % 10 == 0:
                    fork = survey.fork()
                    fork.apply(careless_action(rng, fork))
                    fork.apply({"action": "report"})
                    fork.apply({"action": "wait", "until_utc": "2030-01-01T00:00:00Z"})
                    survey = survey.fork() if number % 20 else survey
                survey.apply(action)
            self.assertEqual(score_report(survey, ""), score_report(run.episode.survey, ""))
            self.assertEqual(survey.mailbox.log, run.episode.survey.mailbox.log)

    def test_changing_a_snapshot_changes_nothing_else(self):
        episode = FibreEpisode(eventful())
        episode.snapshot()["latest_bulletin"]["notices"].clear()
        episode.initial_payload()["scoring"].clear()
        self.assertTrue(episode.snapshot()["latest_bulletin"]["notices"] and episode.initial_payload()["scoring"])

    def test_the_parts_of_both_splits_add_up(self):
        for seed in SEEDS:
            run = careless(seed)[0]
            audit, exposures = GAME.audit(run), run.episode.survey.ledger.exposures
            self.assertAlmostEqual(fsum(audit["shortfall"].values()), audit["ceiling"] - audit["total"], 4)
            self.assertAlmostEqual(
                fsum(audit["fibre_seconds"].values()), 16 * fsum(e.end_utc - e.start_utc for e in exposures), 3
            )
            self.assertGreaterEqual(min(*audit["shortfall"].values(), *audit["fibre_seconds"].values()), 0)

    def test_the_fast_sightings_agree_with_the_full_geometry(self):
        card = eventful()
        positions = [target.position for target in card.targets[:20]]
        for slot in card.slots[::5]:
            fast = card.sky.sightings(map(unit_vector, positions), slot.start_utc)
            for (altitude, airmass, lunar), full in zip(fast, card.sky.geometries(positions, slot.start_utc)):
                for ours, theirs in ((altitude, full[0]), (1 / airmass, 1 / full[3]), (lunar, full[5])):
                    self.assertAlmostEqual(ours, theirs, 10)
            sidereal_deg = card.sky.sidereal_deg(slot.start_utc)
            for each in positions:
                self.assertEqual(card.sky.alt_az_deg(each, sidereal_deg), card.sky.geometry(each, slot.start_utc)[:2])
