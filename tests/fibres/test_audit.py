"""Where inspect says that the points and the fibre time went."""

import unittest

from challenge.formats.errors import KitError
from challenge.formats.timestamps import format_utc
from challenge.games import GAMES
from challenge.games.fibres.cards.records import DataLoss
from challenge.games.fibres.episode import FibreEpisode
from challenge.games.fibres.rules.settlement import score_report
from challenge.interface.game import Run
from challenge.world.nights import Weather
from tests.fibres.cards import DAWN, END, REPORT, SECOND_NIGHT, START, event, look, plain, request, star, wait

GAME = GAMES["fibres"]
CLEAR = Weather(1, 1, 1, 1)


def run_of(card, *actions):
    run = Run(FibreEpisode(card), "agent_finished")
    for action in actions:
        run.episode.commit(action)
    return run


def mixed_run():
    card = plain(
        *(star(flux=3), star(weight=2), star(required=True), star()),
        weather=[CLEAR, CLEAR, CLEAR, None] * 2,
        events=[
            event("instrument_fault", START + 900, SECOND_NIGHT + 900),
            event("instrument_fault", SECOND_NIGHT + 900, END),
        ],
        requests=[request(2), request(3, request_id="NOTE")._replace(reward=0.0)],
    )
    return run_of(
        card,
        *[REPORT] * 3,  # the third costs 150
        look(0, 900, program="DARK", reason="bright"),  # saturated after 300 s
        look(1, 225, assignments={"9": "T1", "0": "T2"}),  # outdone by the next; T2 is a miss
        look(1, 450),  # 2 * 0.5, with the wrong program
        wait(1125),
        look(3, 900),  # the dome is closed
        {"action": "wait", "until_utc": format_utc(SECOND_NIGHT + 450), "reason": "day"},
        REPORT,
    )


class AuditTest(unittest.TestCase):
    def test_the_distance_from_the_ceiling(self):
        audit = GAME.audit(mixed_run())
        self.assertEqual((audit["ceiling"], audit["total"]), (5 * 1.2 + 100 + 200, 2.2 - 50 - 50))
        self.assertEqual(
            audit["shortfall"],
            {
                "never_observed": 2.4,
                "under_exposed": 1.2,
                "wrong_program": 0.2,
                "required": 50,
                "requests": 100,
                "reports": 250,
                "uniformity": 0,
            },
        )

    def test_fibre_time(self):
        audit = GAME.audit(mixed_run())
        self.assertEqual(
            audit["fibre_seconds"],
            {"useful": 750, "empty": 15 * 2475, "over_exposed": 600, "superseded": 225, "blocked": 900},
        )
        self.assertEqual(audit["open_hours"], {"exposing": 1575 / 3600, "idle": 1.5 - 1575 / 3600})
        self.assertEqual(audit["assignments"], {"hits": 4, "off_glass": 1, "too_low": 0})

    def test_lost_data_are_superseded_and_their_targets_unobserved(self):
        audit = GAME.audit(run_of(plain(data_loss=DataLoss("LOSS", DAWN, 0, 1, 1)), look(), wait(3600)))
        self.assertEqual((audit["fibre_seconds"]["superseded"], audit["shortfall"]["never_observed"]), (900, 1.2))
        self.assertIn("1 exposures, from observe index 0", "\n".join(GAME.audit_lines(audit, False)))

    def test_the_facts_that_a_comparison_sums(self):
        run = mixed_run()
        facts = GAME.facts(run, score_report(run.episode.survey, ""))
        self.assertEqual(facts["reports"].pop("median_delay_open_hours"), [(1800 + 450) / 3600])
        self.assertEqual(
            facts["reports"], {"faults": 2, "faults_reported": 1, "false_reports": 3, "false_report_points": 150}
        )
        self.assertEqual([facts["counts"][key] for key in GAME.count_keys], [3, 1, 1, 0, 0, 0])
        self.assertEqual(
            facts["repertoire"],
            {"voluntary_wait": 2, "first_exposure": 3, "repeat": 1, "request_visit": 0, "report": 4},
        )

    def test_a_night(self):
        night = GAME.closeups["night"].facts(mixed_run(), "2")
        self.assertEqual((night["open_slots"], night["points"]), (3, 100))
        self.assertEqual(
            [(line["action"], line["seconds"], line["reason"]) for line in night["decisions"]],
            [("wait", 83250, "day"), ("report", 0, "")],
        )
        self.assertEqual(GAME.closeups["night"].facts(mixed_run(), "N0")["points"], 2.2 - 150)

    def test_a_target(self):
        closeup = GAME.closeups["target"]
        target = closeup.facts(mixed_run(), "t1")
        self.assertEqual(
            [(each["outcome"], each["score"]) for each in target["assignments"]], [("hit", 0.5), ("hit", 1.0)]
        )
        self.assertEqual((target["best_score"], target["ceiling"], target["visible_slots"]), (1, 2.4, 6))
        self.assertRegex(
            "\n".join(closeup.lines(closeup.facts(mixed_run(), "T2"))), "(?s)required.*requests: R.*off_glass"
        )
        with self.assertRaisesRegex(KitError, "the ids run from T0 to T3"):
            closeup.facts(mixed_run(), "T4")
