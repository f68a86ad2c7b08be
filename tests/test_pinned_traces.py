"""Our agent's decisions on one small scenario of each game, so that no edit changes them by accident.

After a deliberate change, `python3 -m tests.test_pinned_traces` rewrites the digests.
"""

import unittest
from pathlib import Path

from challenge.formats.digests import digest_of
from challenge.formats.files import read_json, write_json
from challenge.paths import AGENT_DIR
from tests.fibres.cards import eventful
from tests.lab_support import played
from tests.support import generated

PINNED = Path(__file__).with_name("pinned_traces.json")
LITTLE_SEARCH = {"pace.MAX_STEPS_PER_DECISION": 500}


def digests():
    runs = {
        "fibres": played(AGENT_DIR, eventful(), LITTLE_SEARCH),
        "tiles": played(AGENT_DIR, generated(3, days=3, base="finals-preview", tiles_per_region=4)),
    }
    assert {(run.termination_reason, run.fallbacks) for run in runs.values()} == {("survey_complete", 0)}
    return {
        game: {"decisions": run.episode.answers, "total": run.episode.total(), "sha256": digest_of(run.episode.trace())}
        for game, run in runs.items()
    }


class PinnedTraces(unittest.TestCase):
    def test_our_agent_plays_as_it_did(self):
        self.assertEqual(digests(), read_json(PINNED), "if that is meant, run python3 -m tests.test_pinned_traces")


if __name__ == "__main__":
    write_json(PINNED, digests())
    print(PINNED.read_text(encoding="utf-8"), end="")
