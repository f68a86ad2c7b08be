"""An invalid answer has no effect, and its message names the field and the rule."""

import json
import unittest

from challenge.formats.errors import AgentError
from challenge.games.fibres.episode import FibreEpisode
from tests.fibres.cards import look, plain, star, wait

ENVELOPE = {
    "protocol_version": "participant-agent-protocol-v4",
    "message_type": "decision_response",
    "decision_sequence": 1,
}


def without(fields, key):
    return {name: value for name, value in fields.items() if name != key}


def pointed(**pointing):
    return look(pointing={"alt_deg": 60, "az_deg": 0, **pointing})


def until(text):
    return {"action": "wait", "until_utc": text}


INVALID_ACTIONS = (
    ({}, "action is missing"),
    ({"action": ["wait"]}, "action is ['wait']: it must be one of observe, wait, report, finish"),
    ({"action": "Observe"}, "action is 'Observe'"),
    (look(tile_id="A"), "the key 'tile_id' is unknown"),
    ({"action": "report", "duration_seconds": 60}, "the key 'duration_seconds' is unknown: the action report"),
    ({"action": "finish", "payload": {}}, "the key 'payload' is unknown"),
    *((without(look(), key), f"{key} is missing") for key in ("pointing", "assignments", "duration_seconds")),
    (look(pointing=[60, 0]), "pointing is [60, 0]: it must be an object"),
    (look(pointing={"alt_deg": 60}), "az_deg is missing"),
    (pointed(ra_deg=1), "the key 'ra_deg' is unknown: pointing"),
    *((pointed(alt_deg=x), "pointing.alt_deg is") for x in (-0.1, 90.1, True, "60", None, 10**400)),
    *((pointed(az_deg=x), "not including, 360") for x in (-0.1, 360)),
    *((look(seconds=x), "a whole number from 60 to 3600") for x in (59, 3601, 90.5, "900", True, 10**400)),
    *((look(program=x), "must be one of DARK, BRIGHT, BACKUP") for x in (None, "dark", [])),
    (look(assignments=["T0"]), "assignments is ['T0']"),
    *((look(assignments={x: "T0"}), "from 0 to 15") for x in ("16", "-1", "+1", "1.0", "", "1 1", "²", "9" * 5000)),
    (look(assignments={"5": "T0", "05": "T1"}), "fibre 5 twice"),
    (look(assignments={"5": "T0", "6": "T0"}), "the target T0 twice"),
    *((look(assignments={"5": x}), "must be the id of a target") for x in ("T9", 0, None, ["T0"])),
    ({"action": "wait"}, "either duration_seconds or until_utc"),
    ({**wait(60), **until("2026-10-03T00:00:00Z")}, "and not both"),
    (wait(3601), "from 60 to 3600"),
    *(
        (until(x), "ending in Z or +00:00")
        for x in ("2026-10-03T00:00:00", "2026-10-03T00:00:00+01:00", "2026-02-30T00:00Z", 1)
    ),
    (until("2026-10-02T00:00:00Z"), "must be later than now_utc"),
    (look(reason=None), "reason is None: it must be a string"),
    (look(decision_source=1), "decision_source is 1"),
)
INVALID_LINES = (
    (b"", "is not JSON"),
    (b"[]", "is not a JSON object"),
    (b'{"reason": NaN}', "holds NaN"),
    *((without(ENVELOPE, key), f"has no {key}") for key in ENVELOPE),
    ({**ENVELOPE, "protocol_version": "participant-agent-protocol-v2"}, "must be 'participant-agent-protocol-v4'"),
    ({**ENVELOPE, "message_type": "decision"}, "must be 'decision_response'"),
    *(({**ENVELOPE, "decision_sequence": x}, "which must be 1") for x in (2, 1.0, True, "1")),
)


class AnswerTest(unittest.TestCase):
    def answer(self, episode, content):
        episode.commit(episode.parse_response(content if isinstance(content, bytes) else json.dumps(content).encode()))

    def test_invalid_answers(self):
        episode = FibreEpisode(plain(star(), star()))
        before = episode.snapshot()
        for content, message in (*(({**ENVELOPE, **a}, m) for a, m in INVALID_ACTIONS), *INVALID_LINES):
            with self.subTest(message), self.assertRaises(AgentError) as caught:
                self.answer(episode, content)
            self.assertIn(message, str(caught.exception))
            self.assertIn("the answer to request 1 ", str(caught.exception))
            self.assertEqual((episode.snapshot(), episode.sequence, episode.survey.rows), (before, 1, []))

    def test_a_number_too_large_for_a_float_is_not_finite(self):
        with self.assertRaisesRegex(AgentError, "duration_seconds is inf"):
            self.answer(FibreEpisode(plain()), json.dumps({**ENVELOPE, **wait(77)}).replace("77", "1e999").encode())

    def test_the_edges_that_are_valid(self):
        for action in (
            *(pointed(alt_deg=0), pointed(alt_deg=90, az_deg=359.999), look(seconds=60), look(seconds=3600.0)),
            *(look(assignments={}), look(assignments={"\t015 ": "T0"}), look(reason="", decision_source="x")),
            *(until("2026-10-02T00:00:00.000001Z"), until("2026-10-02 00:01+00:00"), until("20261002T000100Z")),
        ):
            episode = FibreEpisode(plain())
            self.answer(episode, {**ENVELOPE, **action})
            self.assertEqual((episode.sequence, len(episode.survey.rows)), (2, 1))

    def test_the_budget_is_the_least_of_three(self):
        card = plain()
        limited = plain(config={**card.config, "limits": {"global_wallclock_seconds": 300}})
        cases = (card, None), (card, 5000), (limited, None), (limited, 20)
        self.assertEqual([FibreEpisode(*case).clock.budget_seconds for case in cases], [900, 900, 300, 20])
