"""Opening what the website gives back, held to the same run played again on its whole card."""

import json
import shutil
import unittest
import zipfile
from pathlib import Path
from unittest import mock

from challenge.formats import zips
from challenge.formats.errors import KitError, ignore
from challenge.games.fibres.cards.designs import spec_of, station_design
from challenge.games.fibres.downloads.audit import audit_download, overview
from challenge.games.fibres.downloads.closeups import night_closeup, target_closeup
from challenge.games.fibres.downloads.finding import pick_card, root_of
from challenge.games.fibres.downloads.public import read_public_card
from challenge.games.fibres.downloads.reading import read_download
from challenge.games.fibres.episode import FibreEpisode
from challenge.games.fibres.notes.reading import read_card_logs
from challenge.games.fibres.outputs import write_files
from challenge.interface.game import Run
from tests.fibres.cards import EVENTFUL, card_of, eventful
from tests.fibres.downloads import download_of, played, public_files, zipped
from tests.support import kit, scratch


def opened(path, card=None, public=None, design=None):
    return read_download(pick_card(root_of(path), card), public and read_public_card(public, design))


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


class Figures(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.zip = zipped(download_of({"1-a": played()}))
        cls.truth = json.loads(kit("inspect", played(), "--json", "--night", 2, "--target", "V4T000007").stdout)

    def test_the_run_alone_gives_its_terms_nights_and_requests_and_no_split(self):
        audit = audit_download(opened(self.zip))
        for key in ("total", "terms", "counts", "requests", "data_loss"):
            self.assertEqual(audit[key], self.truth[key])
        self.assertEqual([night["night_id"] for night in audit["nights"]], [n.night_id for n in eventful().nights])
        self.assertEqual(audit["reports"]["correct"], self.truth["reports"]["faults_reported"])
        self.assertEqual((audit["shortfall"], audit["nights"][0]["zenith_quality"]), (None, None))
        self.assertIn("--scenario", audit["unknown"][-1])

    def test_public_files_add_the_split_but_for_the_faults_that_were_never_reported(self):
        printed = kit("inspect", self.zip, "--scenario", zipped(public_files(eventful())), "--json", check=True)
        audit = json.loads(printed.stdout)
        unreported = 100 * (self.truth["reports"]["faults"] - self.truth["reports"]["faults_reported"])
        self.assertGreater(unreported, 0)
        for part, points in self.truth["shortfall"].items():
            self.assertAlmostEqual(audit["shortfall"][part], points - unreported * (part == "reports"), 3)
        self.assertEqual(
            [each["observed"] for each in audit["classes"]], [e["observed"] for e in self.truth["classes"]]
        )

    def test_the_closeups_agree(self):
        download = opened(self.zip)
        for ours, theirs, keys in (
            (night_closeup(download, "2026-10-02"), self.truth["night"], ("decisions", "seconds", "hits")),
            (target_closeup(download, "v4t000007"), self.truth["target"], ("assignments", "fibre", "score")),
        ):
            figures = [
                [[row[key] for key in ("decision_id", "decision_sequence", *keys[1:])] for row in each[keys[0]]]
                for each in (ours, theirs)
            ]
            self.assertTrue(figures[0])
            self.assertEqual(*figures)

    def test_an_export_has_what_the_agent_was_told_and_lands_beside_the_zip(self):
        kit("export", self.zip, check=True)
        kit("export", played(), "--out", whole := scratch() / "steps.jsonl", check=True)
        ours, theirs = lines_of(self.zip.with_suffix("") / "1-a" / "steps.jsonl"), lines_of(whole)
        self.assertEqual(len(ours), len(theirs))
        for our, their in zip(ours, theirs):
            for key in ("decision_sequence", "decision_id", "night", "now_utc", "action"):
                self.assertEqual(our[key], their[key])
            for key in ("observe_action_index", "new_messages", "last_result"):
                self.assertEqual(our["observation"][key], their["observation"][key])
            self.assertAlmostEqual(our["reward"], their["reward"], 3)

    def test_a_replay_sets_two_runs_of_one_card_side_by_side(self):
        printed = json.loads(kit("replay", self.zip, "--vs", played(), check=True).stdout)
        self.assertEqual([printed["total"], printed["vs_total"]], [self.truth["total"]] * 2)
        self.assertEqual(Path(printed["replay"]).parent, self.zip.resolve().with_suffix("") / "1-a")
        edit((other := download_of({"1-b": played()})) / "1-b" / "score_report.json", '"eventful"', '"other"')
        self.assertIn("a run of another card, other", kit("replay", self.zip, "--vs", other).stderr)

    def test_logs_are_read_by_the_clock_of_the_public_files(self):
        card = card_of(spec_of("logged", 1, station_design(EVENTFUL, "a")))
        episode = FibreEpisode(card)
        episode.commit({"action": "wait", "until_utc": "2030-01-01T00:00:00Z"})
        write_files(Run(episode, episode.ending), run := scratch(), ignore, False)
        reading = json.loads(kit("read-notes", zipped(run), "--scenario", public_files(card), "--json").stdout)
        self.assertTrue(reading["faults"])
        self.assertEqual(reading, {**read_card_logs(card), "utc_offset_hours": -4})


class Finding(unittest.TestCase):
    def test_several_cards_give_a_table_and_a_name_picks_one(self):
        root = download_of({"1-practice-alpha": played(), "2-b": played(2)})
        (root / "3-c").mkdir()
        (root / "3-c" / "agent.log").write_text("")
        (root / "errors.txt").write_text("3-c: the build failed\x1b[2J\n")
        text = kit("inspect", zipped(root), check=True).stdout
        self.assertRegex(text, r"(?s)1-practice-alpha +survey_complete.*2-b.*3-c +no results.*the build failed \[2J")
        totals = [card["total"] for card in overview(root)["cards"]]
        for source in (root, zipped(root), zipped(root.parent)):
            picked = [opened(source, name).total for name in ("alpha", "1", "2-B")]
            self.assertEqual(picked, [totals[0], totals[0], totals[1]])
        for name, cause in ((None, "holds 3 cards; give --card"), ("z", "no one card named 'z'"), ("c", "failed")):
            self.assertRaisesRegex(KitError, cause, opened, root, name)

    def test_a_zip_past_a_limit_or_damaged_is_refused(self):
        path = zipped(download_of({"1-a": played()}))
        for limit, most, cause in (("MAX_ZIP_ENTRIES", 3, "entries"), ("MAX_ZIP_BYTES", path.stat().st_size, "unpack")):
            with mock.patch.object(zips, limit, most):
                self.assertRaisesRegex(KitError, cause, opened, path)
        path.write_bytes(path.read_bytes()[:5000])
        self.assertRaisesRegex(KitError, "not a whole zip", opened, path)

    def test_no_name_in_a_zip_leads_out_of_the_output_folder(self):
        folder = scratch() / "deep"
        folder.mkdir()
        with zipfile.ZipFile(folder / "results.zip", "w") as archive:
            for path in (download_of({"1-a": played()}) / "1-a").iterdir():
                archive.writestr(f"../../1-a/{path.name}", path.read_bytes())
        kit("export", folder / "results.zip", check=True)
        written = [path.relative_to(folder).as_posix() for path in folder.parent.rglob("*") if path.is_file()]
        self.assertEqual(sorted(written), ["results.zip", "results/1-a/steps.jsonl"])


class Refusals(unittest.TestCase):
    def test_files_that_are_not_of_one_run_are_named(self):
        for name, old, new, cause in (
            ("observations.csv", "\n1,0,", "\n1,999,", r"decisions.csv, line \d+: hit_count"),
            ("observations.csv", "V4T", "v4t", "actions.jsonl does not assign"),
            ("actions.jsonl", '"observe"', '"wait"', "actions.jsonl has no such observe"),
            ("messages.jsonl", '"report_result"', '"other"', "no result of this report"),
            ("score_report.json", '"sum_best_scores": ', '"sum_best_scores": 1', "observations.csv gives"),
            ("score_report.json", '"total"', '"sum"', "total is missing"),
        ):
            with self.subTest(cause):
                root = download_of({"1-a": played()})
                edit(root / "1-a" / name, old, new)
                self.assertRaisesRegex(KitError, f"results.zip.1-a.*{cause}", opened, zipped(root))

    def test_public_files_must_be_the_runs_own_and_may_borrow_a_config(self):
        root, bare = download_of({"1-a": played()}), public_files(eventful(), with_config=False)
        self.assertEqual(opened(root, None, bare, "v4-a").card.instrument, eventful().instrument)
        for public, design, cause in (
            (public_files(eventful(2)), None, "was not played on"),
            (bare, None, "no config/.*--design"),
            (bare, "v4-c", "not the nights of Mauna Kea"),
        ):
            self.assertRaisesRegex(KitError, cause, opened, root, None, public, design)

    def test_a_whole_card_with_other_weather_is_refused_and_its_score_replaces_no_report(self):
        other = shutil.copytree(eventful().folder, scratch() / "other")
        shutil.copy(eventful(2).folder / "truth" / "v4_weather_truth.csv", other / "truth")
        folder = download_of({"1-a": played()}) / "1-a"
        for command, run, advice in (("inspect", folder, "leave out --scenario"), ("replay", played(), "Give the")):
            done = kit(command, run, "--scenario", other)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertRegex(done.stderr, f"was not played on.*{advice}")

        report = folder / "score_report.json"
        before, words = report.read_bytes(), ("score", "--scenario", other, "--decisions", folder / "actions.jsonl")
        printed = json.loads(kit(*words, check=True).stdout)
        self.assertEqual(json.loads((folder / "rescored_report.json").read_text())["total"], printed["total"])
        self.assertIn("choose another --out", kit(*words, "--out", report).stderr)
        self.assertEqual(report.read_bytes(), before)
