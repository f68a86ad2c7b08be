import json
import unittest
from collections import Counter
from random import Random

from challenge.formats.errors import ignore
from challenge.games.tiles.audit.closeups import night_closeup, tile_closeup
from challenge.games.tiles.audit.points import audit_run
from challenge.games.tiles.facts import INVALID_OUTCOMES
from challenge.games.tiles.rules import start_survey
from challenge.games.tiles.rules.decisions import REPORT_ACTIONS, Decision, row_id, write_decisions
from challenge.run.outputs import write_outputs
from challenge.run.stored import load_run
from tests.lab_support import played
from tests.support import bundled, generated, kit, scratch


def run_folder(agent, scenario):
    folder = scratch()
    write_outputs(played(agent, scenario), folder, ignore)
    return folder


def reckless_run(scenario, rng):
    """A trace that observes, waits, reports and skips about at random."""
    survey, tile_ids = start_survey(scenario), list(scenario.tiles)
    while not survey.finished:
        action = rng.choice(["observe"] * 6 + ["wait", *(REPORT_ACTIONS.values() if scenario.rules.finals else ())])
        index = min(max(0, survey.slot_index + rng.choice([0] * 20 + [-1, 2])), len(scenario.slots) - 1)
        tile_id = "" if action in ("wait", "report_instrument_failure") else rng.choice(tile_ids)
        fields = ("DARK", rng.choice([""] * 9 + ["RQ9"])) if action == "observe" else ()
        survey.apply(Decision(row_id(len(survey.actions) + 1), scenario.slots[index].slot_id, action, tile_id, *fields))
    folder = scratch()
    write_decisions(folder / "decisions.csv", (action.decision for action in survey.actions))
    return load_run(folder, str(scenario.folder), ignore)


class AuditTest(unittest.TestCase):
    def test_every_point_and_penalty_is_accounted_for(self):
        kinds = set()
        for seed, scenario in enumerate((generated(8, 9), bundled("finals-preview")) * 2):
            run = reckless_run(scenario, Random(seed))
            audit, listed = audit_run(run), Counter()
            terms = audit["terms"]
            for penalty in audit["penalties"]:
                listed[penalty["kind"]] -= penalty["amount"]
            for kind in {*listed, *(term for term, amount in terms.items() if amount < 0)}:
                self.assertAlmostEqual(listed[kind], terms[kind], places=3, msg=kind)
            nights = [night_closeup(run, night.night_id) for night in scenario.nights]
            for parts in (audit["regions"], audit["programs"], nights):
                points = sum(part["points"] for part in parts)
                self.assertAlmostEqual(points, terms["base_science"] + terms["program_bonus"], places=3)
            invalid = sum(audit["outcomes"].get(outcome, 0) for outcome in INVALID_OUTCOMES)
            self.assertEqual(invalid * scenario.rules.invalid_action, -terms["invalid_action"])
            kinds |= set(listed)
        self.assertEqual(len(kinds), 8, kinds)

    def test_a_tile_shows_its_exposure_beside_its_best_offer(self):
        run = load_run(run_folder("greedy-v1", generated()), None, ignore)
        first = next(action for action in run.episode.survey.actions if action.outcome == "completed")
        tile = tile_closeup(run, first.decision.tile_id.lower())
        self.assertEqual(tile["decisions"][0]["decision_id"], first.decision.decision_id)
        self.assertAlmostEqual(tile["points"], first.base_science + first.program_bonus, places=5)
        self.assertGreaterEqual(tile["best_offer"]["points"], tile["points"])


class CommandTest(unittest.TestCase):
    def test_the_finals_show_repeats_reports_tags_and_the_fault(self):
        folder = run_folder("finals-stock-v1", bundled("finals-preview"))
        text = kit("inspect", folder).stdout
        for expected in ("8,214.257133", "Completed repeats: 178", "T00019   nova", "instrument_failure", "EV0030"):
            self.assertIn(expected, text)
        self.assertRegex(text, r"required_miss +1,000.00 +T00028")
        finals = json.loads(kit("inspect", folder, "--json").stdout)["finals"]
        keys = ("tags", "tags_on_observed_tiles", "correct_tag_reports", "correct_fault_reports", "fault_misreports")
        self.assertEqual([finals[key] for key in keys], [4, 3, 0, 1, 0])
        self.assertEqual(finals["max_fault_readings_before_report"], 7)
        self.assertRegex(
            kit("inspect", folder, "--night", "6", "--tile", "T00019").stdout, r"(?s)N20261010.*tags: nova"
        )

    def test_the_scenario_comes_from_run_json_or_the_flag(self):
        folder = run_folder("greedy-v1", generated())
        done = kit("inspect", folder, "--scenario", generated(2).folder)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("Give the --scenario that the run was played on", done.stderr)
        (folder / "run.json").unlink()
        for words, cause in (((), "add --scenario"), (("--scenario", generated().folder, "--night", "3"), "1 to 2")):
            done = kit("inspect", folder, *words)
            self.assertEqual((done.returncode, done.stderr.count("\n")), (1, 1))
            self.assertIn(cause, done.stderr)
