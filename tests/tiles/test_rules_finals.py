"""What the finals change, worked out by hand in the world of tests/worlds.py."""

import unittest

from challenge.games.tiles.rules import publisher_for
from challenge.games.tiles.rules.responses import decisions_of
from challenge.games.tiles.rules.settlement import score_report, settle
from tests.tiles.worlds import DAY, DUSK, event, go_on, played, request, tile, world

T1 = tile("T1")
REPORT = "A0 report_instrument_failure"


def finals(*tiles, **settings):
    return world(*tiles or [T1], base="finals-preview", **settings)


def faulty(start=DUSK):
    fault = event("REGION_SET", {"region_ids": ["R0"]}, (1, 1, 1, 0.5), start=start, condition="instrument_fault")
    return finals(events=[fault], nights="ABCD")


def total(survey):
    return settle(survey)["score"]["total"]


class Repeats(unittest.TestCase):
    def test_the_better_exposure_is_kept(self):
        survey = played(finals(sky={"A1": 1.0, "A2": 0.7}), *(f"A{n} observe T1 DARK" for n in range(3)))
        self.assertEqual([round(action.base_science) for action in survey.actions], [80, 100, 70])
        self.assertEqual(total(survey), 125)

    def test_a_swap_can_lower_the_base(self):
        score = settle(played(finals(sky={"A1": 0.7}), "A0 observe T1 BACKUP", "A1 observe T1 DARK"))["score"]
        self.assertEqual((score["base_science"], score["program_bonus"]), (70, 17.5))

    def test_a_repeat_that_adds_nothing_still_counts_its_visit(self):
        survey = played(finals(requests=[request("R", ["T1"])]), "A0 observe T1 DARK", "A1 observe T1 BACKUP R")
        self.assertEqual(total(survey), 240)

    def test_waiting_costs_only_while_a_repeat_would_improve(self):
        scenario = finals(sky={"A1": 0.9, "A2": 0.8, "A3": 0.9})
        survey = played(scenario, "A0 observe T1 DARK", "A1 wait", "A2 wait", "A3 wait")
        self.assertEqual([action.wait_penalty for action in survey.actions], [0, 0.9, 0, 0.9])

    def test_efficiency_changes_the_score_and_not_the_band(self):
        self.assertEqual(total(played(finals(efficiency=0.5), "A0 observe T1 DARK")), 50)

    def test_tags_multiply_the_score_and_not_the_band(self):
        for tags, expected in ((["nova"], 150), (["reddening"], 80), (["nova", "reddening"], 120)):
            survey = played(finals(tags=[("T1", tag) for tag in tags]), "A0 observe T1 DARK")
            self.assertEqual(total(survey), expected)

    def test_any_one_section_switches_the_rules_on(self):
        survey = played(world(T1, reporting={}), "A0 observe T1 DARK", "A1 observe T1 DARK")
        self.assertEqual(survey.actions[-1].outcome, "completed")


class Reports(unittest.TestCase):
    def test_tag_reports(self):
        rows = "Z9 report_nova T1", "A0 report_nova T1", "A0 report_reddening T1", "A0 report_nova T9"
        survey = played(finals(tags=[("T1", "nova")]), *rows)
        report = score_report(survey, "trace_complete")
        outcomes = ["report_recorded", "report_duplicate_ignored", "report_recorded", "report_dropped"]
        self.assertEqual([action["outcome"] for action in report["actions"]], outcomes)
        self.assertEqual((report["score"]["report_reward"], report["score"]["total"], survey.now_utc), (100, -50, DUSK))
        self.assertEqual(
            report["reports"]["tag_settlements"],
            [
                {"tile_id": "T1", "tag": "nova", "report_id": "D000001", "settled": "correct", "delta": 100},
                {"tile_id": "T1", "tag": "reddening", "report_id": "D000003", "settled": "wrong", "delta": -150},
            ],
        )

    def test_the_first_misreport_is_free_and_a_correct_one_renews_that(self):
        rows = REPORT, REPORT, "A0 wait", REPORT, REPORT, "D0 wait", REPORT, REPORT
        reports = [action for action in played(faulty(start=DUSK + 900), *rows).actions if action.report_result]
        self.assertEqual(
            [(action.report_result["result"], action.penalty) for action in reports],
            [
                ("misreport", 0),
                ("misreport", 100),
                ("correct", 0),
                ("neutral", 0),
                ("misreport", 0),
                ("misreport", 100),
            ],
        )

    def test_the_slot_of_the_repair_is_still_degraded(self):
        scenario = faulty()
        scenario.tiles["T0"] = tile("T0", 300)
        survey = played(scenario, "A0 observe T0 DARK", REPORT, "C0 observe T1 DARK", "C1 observe T1 DARK")
        self.assertEqual(survey.actions[1].report_result["repair_complete_utc"], "2026-10-08T02:05:00Z")
        self.assertEqual([round(action.base_science) for action in survey.actions[2:]], [40, 80])

    def test_a_report_after_a_nights_last_action_acts_at_the_next_dusk(self):
        self.assertEqual(played(faulty(start=DUSK + DAY), "A3 wait", REPORT).actions[-1].outcome, "report_correct")

    def test_bad_entries_of_a_response_are_dropped_and_counted(self):
        good = [{"kind": "NOVA", "tile_id": "T1"}, {"kind": "Instrument_Failure"}, {"kind": "NOVA", "tile_id": "T1"}]
        bad = [7, {"kind": "nova", "tile_id": "T1"}, {"kind": "NOVA"}, {"kind": "Reddening", "tile_id": "T9"}]
        bad.append({"kind": "Instrument_Failure", "tile_id": None})
        response = {"action": "wait", "reports": bad + good}
        rows, dropped = decisions_of(response, played(finals()))
        actions = ["wait", "report_nova", "report_instrument_failure", "report_nova"]
        self.assertEqual(([row.action for row in rows], rows[-1].decision_id, dropped), (actions, "D000004", 5))
        self.assertEqual(decisions_of(response, played(world(T1)))[1], 8)
        self.assertEqual(decisions_of({"action": "wait", "reports": "NOVA"}, played(finals()))[1], 1)


class Snapshots(unittest.TestCase):
    def test_efficiency_faults_and_tags_are_hidden(self):
        plain = publisher_for(played(finals(nights="ABCD"))).snapshot(1)
        self.assertEqual(plain["schema_version"], "decision-snapshot-v3")
        for scenario in (faulty(), finals(nights="ABCD", efficiency=0.5, tags=[("T1", "nova")])):
            self.assertEqual(publisher_for(played(scenario)).snapshot(1), plain)

    def test_tile_last_finished_is_the_last_exposures_own_score(self):
        survey = played(finals(T1, tile("T2", 1800), sky={"B1": None}))
        for row, expected in (
            ("A0 wait", None),
            ("A1 observe T1 DARK", {"tile_id": "T1", "score": 100}),
            ("A2 observe T1 BACKUP", {"tile_id": "T1", "score": 80}),
            ("A3 observe T9 DARK", {"tile_id": "T1", "score": 80}),
            ("B0 observe T2 DARK", {"tile_id": "T2", "score": 0}),
        ):
            self.assertEqual(publisher_for(go_on(survey, row)).snapshot(1)["tile_last_finished"], expected)

    def statuses(self, survey):
        """`fault_status` at the start of nights B, C and D."""
        publisher = publisher_for(survey)
        return [go_on(survey, f"{night}3 wait") and publisher.snapshot(1).get("fault_status") for night in "ABC"]

    def test_a_fault_is_published_after_a_day_and_until_its_repair(self):
        status = {
            "status": "fault",
            "event_id": "EV1",
            "spatial_scope_type": "REGION_SET",
            "spatial_scope_payload": {"region_ids": ["R0"]},
            "instrument_efficiency_multiplier": 0.5,
            "reported_at_utc": "2026-10-06T02:15:00Z",
            "published_at_utc": "2026-10-08T02:00:00Z",
            "repair_complete_utc": "2026-10-08T02:15:00Z",
        }
        self.assertEqual(self.statuses(played(faulty(), "A0 wait", REPORT)), [None, status, None])

    def test_each_misreport_is_answered_once(self):
        statuses = self.statuses(played(finals(nights="ABCD"), REPORT, REPORT))
        self.assertEqual([each and each["reference_report_id"] for each in statuses], ["D000001", "D000002", None])
