"""The real agent process with a model on a loopback server, and what the kit's commands say of it."""

import csv
import json
import re
import unittest
import zipfile

from challenge.formats.timestamps import parse_utc
from challenge.games.fibres.cards.troubles import JOB, read_logs, read_troubles
from challenge.games.fibres.suites import Case, miniature, station_design, varied
from challenge.paths import KIT_ROOT
from challenge.run.model_log import MODEL_LOG_FILE
from tests.agent_folders import agent_folder, command
from tests.fibres.cards import card_of
from tests.fibres.oracle import serving
from tests.support import kit, scratch

BY_MODEL = "As the model read it, the log says"
RELEASED_RUN = KIT_ROOT / "tests" / "released" / "card_run"


def run(card_folder, variables, *flags):
    folder, out = agent_folder({".env": "".join(f"{name}={value}\n" for name, value in variables.items())}), scratch()
    result = command("run", "--agent", folder, "--scenario", card_folder, "--out", out, "--no-replay", *flags)
    result.out, result.summary = out, json.loads(result.stdout)
    return result


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def reports(result):
    """The time and the reason of each."""
    rows = csv.DictReader((result.out / "decisions.csv").read_text(encoding="utf-8").splitlines())
    starts_utc = [parse_utc(row["start_utc"]) for row in rows if row["action"] == "report"]
    pairs = zip(records(result.out / "actions.jsonl"), records(result.out / "reasons.jsonl"))
    return dict(zip(starts_utc, (why["reason"] for action, why in pairs if action["action"] == "report")))


class RewordedCard(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.card = card_of(Case("reworded", 2, varied(station_design(miniature("b", 2), "b"), "reworded")).recipe())
        with serving([(read_logs(cls.card.folder), cls.card.config["site"]["utc_offset_hours"])]) as variables:
            cls.live = run(cls.card.folder, variables)

    def test_a_fault_that_only_the_model_read_is_reported_as_it_starts_and_the_reason_says_so(self):
        starts_utc = [trouble.start_utc for trouble in read_troubles(self.card.folder) if trouble.kind == JOB]
        with_model, alone = reports(self.live), reports(run(self.card.folder, {}))
        self.assertTrue(starts_utc)
        for start_utc in starts_utc:
            self.assertIn(BY_MODEL, with_model[start_utc])
            self.assertNotIn(start_utc, alone)
        self.assertRegex(kit("inspect", self.live.out).stdout, r"Model stand-in: \d+ calls\n.*F1: .* \(unsure\)")

    def test_it_is_replayed_from_an_agent_log_in_which_the_website_has_broken_a_line(self):
        lines = (self.live.out / MODEL_LOG_FILE).read_text(encoding="utf-8")
        broken = re.sub(r'("model_log": "note".*"text": ").*', r"\1see [link]", lines, count=1)
        (log := scratch() / "agent.log").write_text(f"other words\n{broken}", encoding="utf-8")
        again = run(self.card.folder, {}, "--replay-model", log)
        self.assertRegex(again.stderr, r"line \d+ of the replayed log is damaged, and is skipped")
        self.assertEqual(*((each.out / "decisions.csv").read_bytes() for each in (again, self.live)))

    def test_a_question_that_a_log_of_the_first_release_lacks_is_a_failed_call(self):
        result = run(self.card.folder, {}, "--replay-model", RELEASED_RUN, "--nights", 1)
        model = result.summary["model"]
        self.assertEqual(
            (model["name"], model["failure_causes"]), ("true-facts", {"not in the replayed log": model["calls"]})
        )
        self.assertIn("calls to the model failed", result.stderr)


class Elsewhere(unittest.TestCase):
    def test_a_run_says_that_its_card_had_no_note(self):
        with serving([]) as variables:
            result = run("v4-demo", variables, "--nights", 1)
        self.assertEqual(result.summary["model"]["calls"], 0)
        self.assertIn("the card had no note to read", result.stderr)

    def test_the_packed_zip_has_a_readme_and_every_file_that_it_names(self):
        command("pack", "--agent", agent_folder(), "--out", out := scratch() / "agent.zip", "--no-trial")
        with zipfile.ZipFile(out) as archive:
            names, readme = archive.namelist(), archive.read("README.md").decode()
        named = re.findall(r"`([\w/]*(?:\.py|\.env\.example|/))`", readme)
        self.assertIn("fibres/logs/second_reader.py", named)
        self.assertEqual([path for path in named if not any(name.startswith(path) for name in names)], [])
