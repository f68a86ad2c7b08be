"""Cards with staff notes: what the notes say is what happens."""

import json
import unittest

from challenge.formats.timestamps import parse_utc
from challenge.games.fibres.cards.generate.draft import draw_card
from challenge.games.fibres.cards.layout import NOTES_FILE
from challenge.games.fibres.cards.load import load_card
from challenge.games.fibres.cards.spec import adjusted
from challenge.games.fibres.suites import suite_cases
from tests.agent_folders import command
from tests.support import scratch


def standing_facts(notes, kind):
    """The spans of the facts that are neither rumours nor withdrawn."""
    withdrawn = [fact for note in notes for fact in note["withdrawn"]]
    facts = [
        fact for note in notes for fact in note["facts"] if fact not in withdrawn and fact["certainty"] != "rumour"
    ]
    return sorted((parse_utc(fact["start_utc"]), parse_utc(fact["end_utc"])) for fact in facts if fact["kind"] == kind)


class StaffNotesTest(unittest.TestCase):
    def test_the_suite_s_notes_tell_of_every_fault_and_closure_in_time(self):
        for case in suite_cases("fibre-notes")[:2]:
            spec = adjusted(case.recipe(), targets=400)
            draft = draw_card(spec)
            faults = [event.start_utc for event in draft.season.events if event.event_type == "instrument_fault"]
            closures = standing_facts(draft.notes, "closure")
            self.assertEqual([start for start, _ in standing_facts(draft.notes, "instrument_work")], faults)
            self.assertEqual((len(faults), len(closures)), (6, 3))
            for note in draft.notes:
                self.assertEqual([fact for fact in note["facts"] if fact["start_utc"] < note["issued_at_utc"]], [])

            del spec.card["staff_notes"]
            plain = draw_card(spec)
            self.assertEqual(draft.season.bulletins, plain.season.bulletins)
            for slot, sky, plain_sky in zip(draft.calendar.slots, draft.season.weather, plain.season.weather):
                is_closed = any(start <= slot.start_utc < end for start, end in closures)
                self.assertEqual(sky, None if is_closed else plain_sky)

    def test_make_scenario_puts_each_note_on_a_request_that_pays_nothing(self):
        words = "make-scenario", "--base", "v4-demo", "--targets", 300, "--force", "--out", (out := scratch() / "card")
        self.assertEqual(command(*words, "--staff-notes", 1).returncode, 0)
        notes = [json.loads(line) for line in (out / NOTES_FILE).read_text(encoding="utf-8").splitlines()]
        unpaid = [(request.request_id, request.reason) for request in load_card(out).requests if not request.reward]
        self.assertEqual(unpaid, [(note["request_id"], note["text"]) for note in notes])
        self.assertGreater(len(notes), 1)
        self.assertIn("200 closures do not fit", command(*words, "--staff-notes", 200).stderr)
        self.assertEqual((command(*words).returncode, (out / NOTES_FILE).exists()), (0, False))
