"""Generating cards, and reading good and bad ones."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import unittest
from math import degrees
from pathlib import Path
from random import Random
from unittest import mock

from challenge.formats.errors import KitError, UnfitSeed, ignore
from challenge.formats.files import sha256_of
from challenge.formats.timestamps import parse_utc
from challenge.games import GAMES
from challenge.games.fibres.cards import limits
from challenge.games.fibres.cards.bundled import bundled_folder
from challenge.games.fibres.cards.designs import bundled_spec, changed, spec_of
from challenge.games.fibres.cards.generate.draft import draw_card
from challenge.games.fibres.cards.load import load_card
from challenge.games.fibres.cards.spec import SPEC_FILES, adjusted, read_spec
from challenge.games.fibres.episode import FibreEpisode
from challenge.paths import KIT_ROOT
from tests.fibres.cards import EVENTFUL, card_of, copy_of, eventful, look
from tests.mutations import mutate
from tests.support import FULL, kit, scratch

GAME = GAMES["fibres"]

# Of each card's `sha256sum` listing, sorted by name. They come from the files' published digests, not from our files.
DIGESTS = {
    "v4-demo": "a805ec1be67c45d62da5409514cc473f4fb547e3064d88e7772ad3bd4e620bd2",
    "month-d": "ece0b0ca80f50c931090d4a6bdc778c157ca78b33f15c3a7d60852d229cceecd",
    "month-a": "84afc01d5c9e7129578f6213faf74f9ae84ed12dc40d7217ac7f4135199d2125",
    "month-b": "26476bfec4d6e91a993334ae0de4cd81ad79aba129f4fcd05fd94c1b16fdea08",
    "month-c": "1ab91977dd5b0748d2aa1a61e96335185040c9cb12efa3e322890e104bc3b833",
    "v4-a": "71ea79ecdb4b3e52a2eaeee859a67cd2601fd5472de81630e07a6bafb4ae05ef",
    "v4-b": "650dc7fbe537f30435a0c59d690628b164e756c334e2c4e3d4641964695668be",
    "v4-c": "e006a988f39502b8e377ba8bfbbda37d9c8f1994f6f61bfa9d16185722577ade",
    "v4-d": "b867dfa413c512c3ee6c31cb91898c147a6f131da2ec3f7276fe60169307b48b",
    # The station cards are ours, so these only keep them as they are.
    "station-month": "d5ddc40fd730c81dd9535a2c119ac92112d2f56729aeb1ffedcf2d92c282aed8",
    "final-month": "2ab5229dd2a87a87af923154870aec9c35b1b2f1650bf0c62c0a489f3c4722ff",
    "station-a": "6c4b92941520e021ebc25fdeecf21d0fc472e38e508cba646c74b70067588b6b",
    "station-b": "c8f6ba0cba5cc785aeb96d5166da0e75e0c7a73600f5dde8ab24f22b3e4bc7df",
    "station-c": "60b4eb3890a59fc6dec6e9bee1bdf3f273e24ac1110cbcc4b00ab7c82bb71088",
    "station-d": "1e0926e96b24c3ea952d0139eb7ab3b322dc611b2a4edc5e077ff29f90a2b769",
}


def digest_of(folder):
    names = sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/*"))
    return hashlib.sha256("".join(f"{sha256_of(folder / name)}  {name}\n" for name in names).encode()).hexdigest()


def spec_folder(spec):
    folder = scratch()
    for name, text in zip(SPEC_FILES, (*map(json.dumps, spec[:-1]), spec.score_text)):
        (folder / name).write_bytes(text.encode())
    return folder


def varied(*changes, seed=1):
    return spec_of("varied", seed, changed(EVENTFUL, *changes))


class BundledTest(unittest.TestCase):
    def test_the_cards_have_their_published_digests(self):
        self.assertEqual(set(DIGESTS), set(GAME.bundled))
        for name in list(DIGESTS)[: None if FULL else 2]:
            self.assertEqual(digest_of(bundled_folder(name)), DIGESTS[name], name)

    def test_a_card_is_generated_once_and_again_if_a_file_has_gone(self):
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(scratch())):
            folder = bundled_folder("v4-demo")
            (folder / "mark").touch()
            self.assertTrue((bundled_folder("v4-demo") / "mark").exists())
            (folder / "truth/v4_slots.csv").unlink()
            self.assertEqual(digest_of(bundled_folder("v4-demo")), DIGESTS["v4-demo"])

    def test_the_temporary_folder_serves_when_the_cache_cannot_be_written(self):
        home, temporary = scratch(), scratch()
        (home / "cache").write_text("a file, so that no folder can be made below it, not even by root")
        environment = {**os.environ, "XDG_CACHE_HOME": str(home / "cache"), "TMPDIR": str(temporary)}
        result = kit("make-scenario", "--validate-only", "--out", "v4-demo", env=environment)
        self.assertIn(temporary.resolve(), Path(json.loads(result.stdout)["path"]).parents)

    @unittest.skipUnless(FULL, "compiles a copy of the kit")
    def test_a_read_only_install_plays_a_bundled_card(self):
        site, home = scratch(), scratch()
        ignored = shutil.ignore_patterns("__pycache__", ".env")
        shutil.copytree(KIT_ROOT / "challenge", site / "agent_observer", ignore=ignored)
        shutil.copytree(KIT_ROOT / "agent", site / "agent_observer/agent", ignore=ignored)
        installed = sorted(site.rglob("*"))
        for folder in filter(Path.is_dir, installed):
            folder.chmod(0o555)
            self.addCleanup(folder.chmod, 0o755)
        command = [sys.executable, "-B", "-m", "agent_observer", "run", "--card", "v4-demo", "--agent", "fibre-idle-v1"]
        environment = {**os.environ, "PYTHONPATH": str(site), "XDG_CACHE_HOME": str(home)}
        printed = subprocess.run(command, cwd=home, env=environment, capture_output=True, check=True).stdout
        self.assertEqual(json.loads(printed)["total"], -50 * 120 - 200)
        self.assertEqual(sorted(site.rglob("*")), installed)  # which matters to root, whom no mode stops


class GeneratorTest(unittest.TestCase):
    def test_a_spec_folder_gives_the_same_card_as_the_bundled_name(self):
        for base in (spec_folder(bundled_spec("v4-demo")), "v4-demo"):
            result = kit("make-scenario", "--base", base, "--out", out := scratch() / "card")
            self.assertEqual((json.loads(result.stdout)["n_nights"], digest_of(out)), (7, DIGESTS["v4-demo"]))

    def test_each_option_changes_only_its_own_setting(self):
        def generated(**options):
            printed = GAME.generate(Path("v4-demo"), scratch() / "card", {"targets": 200, **options}, ignore)
            return [printed[key] for key in ("seed", "start_date", "n_nights", "n_targets")]

        self.assertEqual(generated(start_date="2026-11-05"), [5021, "2026-11-05", 7, 200])
        self.assertEqual(generated(seed=10**40, days=5), [10**40, "2026-10-01", 5, 200])

    def test_a_card_is_replaced_but_no_other_folder(self):
        out = copy_of(eventful())
        GAME.generate(Path("v4-demo"), out, {}, ignore)
        self.assertEqual(digest_of(out), DIGESTS["v4-demo"])
        (out / "notes.txt").write_text("mine")
        with self.assertRaisesRegex(KitError, "notes.txt, which is no part of a scenario"):
            GAME.generate(Path("v4-demo"), out, {}, ignore)

    def test_bad_options_and_bases(self):
        for base, options, message in (
            ("v4-demo", {"targets": 10**6}, "total_count is 1000000: must be a whole number from 1 to 999999"),
            ("v4-demo", {"days": 4000}, "from 1 to 3,660 nights"),
            ("v4-demo", {"days": 2, "targets": 100}, "needs at least 4 nights"),
            ("v4-demo", {"seed": -1}, "seed is -1"),
            ("v4-demo", {"start_date": "1/10/2026"}, "must be a date such as"),
            ("v4-demo", {"targets": 3}, "targets fit request 1"),
            (eventful().folder, {"targets": 9}, "keeps those that it is given"),
        ):
            with self.subTest(message), self.assertRaisesRegex(KitError, message):
                GAME.generate(Path(base), out := scratch() / "card", options, ignore)
            self.assertEqual(list(out.parent.iterdir()), [])

    def test_settings_that_disagree(self):
        for section, change, message in (
            ("weather", {"seed": 2}, "seed is 1 in v4_catalog_config.json but 2 in v4_weather_config.json"),
            ("fiber", {"site": {"latitude_deg": 0}}, "v4_fiber_config.json, site.latitude_deg is 0"),
            ("catalog", {"footprint": {"n_components": 3}}, "fewer entries than n_components"),
            ("catalog", {"targets": {"class_fractions": {"QSO": 0.5}}}, "add up to 1"),
            ("catalog", {"targets": {"total_count": "many"}}, "v4_catalog_config.json, line 1: targets.total_count"),
        ):
            spec = varied()
            with self.subTest(message), self.assertRaisesRegex(KitError, message):
                read_spec(spec_folder(spec._replace(**{section: changed(getattr(spec, section), change)})))

    def test_a_footprint_that_fails_is_an_unfit_seed(self):
        for centres, message in (
            ([[0, -30], [1, -30]], "component_gap_deg"),
            ([[0, -88], [0, 0]], "pole"),
            ([[0, 60], [90, 60]], "observed"),
        ):
            with self.assertRaisesRegex(UnfitSeed, message):
                draw_card(varied({"footprint": {"component_centers": centres}}))

    def test_each_trigger_of_a_data_loss(self):
        def loss_and_card(**settings):
            card = card_of(varied({"weather": {"stress_tests": {"data_loss": settings}}}))
            return card.data_loss.trigger_utc, card

        self.assertEqual(eventful().data_loss.trigger_utc, parse_utc("2026-10-04T00:00:00Z"))
        when, card = loss_and_card(trigger="fixed_slot", slot_id="N20261001-S003")
        self.assertEqual(when, card.slots[2].start_utc)
        when, card = loss_and_card(trigger="after_earthquake")
        self.assertEqual([when], [event.end_utc for event in card.events if event.event_type == "earthquake"])
        with self.assertRaisesRegex(KitError, "slot_id is 'N1': must be the id of a slot"):
            loss_and_card(trigger="fixed_slot", slot_id="N1")

    def test_faults_follow_one_another_however_they_are_placed(self):
        for placement in ("even", "random"):
            draft = draw_card(varied({"weather": {"instrument_fault": {"count": 6, "placement": placement}}}))
            faults = [event for event in draft.season.events if event.event_type == "instrument_fault"]
            edges = [*sorted({fault.start_utc for fault in faults}), draft.calendar.slots[-1].end_utc]
            self.assertEqual([fault.end_utc for fault in faults], edges[1:])
            self.assertEqual(len(faults), 6)

    def test_another_length_leaves_the_footprint_alone(self):
        one, other = (draw_card(adjusted(varied(), days=days)) for days in (4, 5))
        self.assertEqual(one.footprint["C00"], other.footprint["C00"])


def replaced(old, new):
    return lambda text: text.replace(old, new, 1)


def cell(line, column, value):
    def change(text):
        rows = [row.split(",") for row in text.splitlines()]
        rows[line - 1][rows[0].index(column)] = value
        return "\n".join(map(",".join, rows))

    return change


def header_only(text):
    return text.partition("\n")[0]


def reversed_lines(text):
    return "\n".join(reversed(text.splitlines()))


def request_with(**changes):
    return lambda text: json.dumps({**json.loads(text), **changes})


BAD_CARDS = {
    "config/v4_scenario.json": (
        (replaced('"products"', '"goods"'), "products is missing"),
        (replaced('"stress_events_csv"', '"x"'), "names no stress_events_csv"),
    ),
    "config/v4_fiber_config.json": (
        (replaced("-24.6157", "-24.6"), "site.latitude_deg is -24.6, but"),
        (replaced('"n_fibers": 16', '"n_fibers": 12'), "line 9: field.n_fibers is 12: must be a square number"),
        (replaced('"n_fibers": 16', '"n_fibers": 40000'), "up to 10,000"),
        (replaced("0.4", "0"), "fiber_area_deg2 is 0"),
        (replaced("0.0", "-0.1"), "gap_deg is -0.1"),
        (replaced(": 60", ": 3601"), "is above max_duration_seconds"),
    ),
    "config/v4_score_config.json": ((replaced('"miss_penalty": 0.0', '"miss_penalty": 5'), "miss_penalty is 5"),),
    "public/targets.csv": (
        (header_only, "has no targets"),
        (cell(3, "target_id", "V4T000001"), "line 3: the target id V4T000001 is used twice"),
        (cell(2, "ra_deg", "360"), "line 2: ra_deg is '360'"),
        (cell(2, "dec_deg", "-91"), "line 2: dec_deg"),
        (cell(4, "feature_flux", "-1"), "line 4: feature_flux"),
        (cell(4, "science_weight", "nan"), "line 4: science_weight"),
    ),
    "public/v4_bulletins.jsonl": (
        (reversed_lines, "line 2: issued before"),
        (lambda text: text[:-20], "not valid JSON"),
        (lambda text: "[" * 100_000, "line 1: JSON nested too deeply"),
    ),
    "truth/v4_slots.csv": (
        (header_only, "has no slots"),
        (cell(2, "duration_seconds", "901"), "line 3: N20261001-S002 overlaps"),
        (cell(2, "slot_id", "X-S001"), "line 2: X-S001 does not start with a night_id"),
    ),
    "truth/v4_weather_truth.csv": (
        (header_only, "has no row for the slot N20261001-S001"),
        (replaced("false,,", "true,,"), "an observable slot needs"),
    ),
    "truth/v4_events.csv": (
        (cell(2, "actual_end_utc", "2020-01-01T00:00:00Z"), "line 2: .* ends before it starts"),
        (replaced("ALL", "HORIZON_SECTOR"), "needs two azimuths"),
    ),
    "truth/v4_stress_events.csv": (
        (header_only, "has no rows, though stress is enabled"),
        (cell(2, "trigger_mode", "soon"), "line 2: .*trigger_mode of after_earthquake"),
        (cell(3, "az_offset_rad", ""), "line 3: a pointing_offset needs"),
    ),
    "truth/v4_observation_requests.jsonl": (
        (lambda text: text * 2, "line 2: the request 'V4RQ0001' is used twice"),
        (request_with(deadline_utc="2030-01-01T00:00:00Z"), "within the survey"),
        (request_with(target_ids=["nobody"]), "names 'nobody'"),
        (request_with(target_ids=["V4T000001"] * 8), "names a target twice"),
        (request_with(minimum_completed=9), "asks for 9 targets, but names only 8"),
        (request_with(completion_factor_threshold=0.6), "which is 0.5"),
    ),
}


class ReaderTest(unittest.TestCase):
    def test_each_refusal_names_the_file_and_the_cause(self):
        folder = copy_of(eventful())
        for name, faults in BAD_CARDS.items():
            original = (folder / name).read_text()
            for change, message in faults:
                (folder / name).write_text(change(original))
                with self.subTest(message), self.assertRaisesRegex(KitError, f"{Path(name).name}.*{message}"):
                    load_card(folder)
            (folder / name).write_text(original)

    def test_a_card_without_truth_and_a_spec_folder_say_why_they_cannot_be_played(self):
        shutil.rmtree((folder := copy_of(eventful())) / "truth")
        for path, message in ((folder, "cannot be played: it has no truth/"), (spec_folder(varied()), "--base")):
            result = kit("run", "--scenario", path, "--out", scratch())
            self.assertEqual((result.returncode, result.stderr.count("\n")), (1, 1))
            self.assertIn(message, result.stderr)

    def test_reading_stops_at_the_limit(self):
        with mock.patch.object(limits, "MAX_TARGETS", 10), self.assertRaisesRegex(KitError, "line 12: more targets"):
            load_card(copy_of(eventful()))

    def test_an_early_card_with_its_own_file_names(self):
        folder = copy_of(eventful())
        scenario, score = (
            json.loads((folder / f"config/v4_{name}.json").read_text()) for name in ("scenario", "score_config")
        )
        del scenario["products"]["observation_requests_jsonl"], scenario["task_card"], scenario["limits"]
        del score["observation_requests"], score["reporting"]["false_report_free_allowance"]
        (folder / "public/targets.csv").rename(folder / "config/stars.csv")
        (folder / "config/v4_scenario.json").write_text(
            json.dumps(changed(scenario, {"products": {"targets_csv": "stars.csv"}}))
        )
        (folder / "config/v4_score_config.json").write_text(json.dumps(score))
        card = load_card(folder)
        payload = FibreEpisode(card).initial_payload()
        self.assertEqual(
            (card.targets, card.requests, payload["task_card"]), (eventful().targets, [], {"card_id": "eventful"})
        )
        self.assertEqual(payload["scoring"]["reporting"]["false_report_free_allowance"], 0)
        self.assertEqual(
            payload["scoring"]["observation_requests"], {"completion_factor_threshold": 0.5, "miss_penalty": 0}
        )

    def test_stress_rows_count_only_when_stress_is_on(self):
        folder = copy_of(eventful())
        last_row = (folder / "truth/v4_stress_events.csv").read_text().splitlines()[-1].split(",")
        self.assertEqual(eventful().pointing_offset_deg, tuple(degrees(float(each)) for each in last_row[-2:]))
        path = folder / "config/v4_scenario.json"
        path.write_text(path.read_text().replace('"enabled": true', '"enabled": false'))
        card = load_card(folder)
        self.assertEqual((card.data_loss, card.pointing_offset_deg), (None, (0, 0)))

    def test_an_event_of_an_unknown_type_is_pointed_out(self):
        path, warnings = copy_of(eventful()) / "truth/v4_events.csv", []
        path.write_text(cell(3, "event_type", "Instrument_Fault")(path.read_text()))
        load_card(path.parent.parent, warnings.append)
        self.assertRegex("".join(warnings), "v4_events.csv, line 3: no rule knows the event_type Instrument_Fault")

    def test_files_saved_by_other_programs_read_alike(self):
        folder = copy_of(eventful())
        for path in (*folder.glob("config/*"), *folder.glob("truth/*.jsonl")):
            path.write_text(re.sub(r'(": \d+)(?=[,\n])', r"\1.0", path.read_text()))
        for path in folder.glob("*/*"):
            path.write_bytes(
                b"\xef\xbb\xbf"
                + (path.read_bytes() + b"\n").replace(b"\n", b"\r" if "bulletins" in path.name else b"\r\n")
            )
        card = load_card(folder)
        for field in ("targets", "weather", "events", "bulletins", "requests", "data_loss", "scoring", "instrument"):
            self.assertEqual(getattr(card, field), getattr(eventful(), field))


class MutationTest(unittest.TestCase):
    """Nothing but our own errors comes out."""

    def refusals(self, folder, use, rounds):
        rng, paths, refused = Random(1), sorted(path for path in folder.rglob("*") if path.is_file()), 0
        for path in paths * rounds:
            original = path.read_bytes()
            path.write_bytes(mutate(rng, original))
            try:
                use(folder)
            except KitError:
                refused += 1
            path.write_bytes(original)
        return refused / (len(paths) * rounds)

    def test_a_card(self):
        def play(folder):
            episode = FibreEpisode(load_card(folder))
            episode.initialize_line()
            episode.commit(look(assignments={"9": episode.scenario.targets[0].target_id}))
            episode.commit({"action": "wait", "until_utc": "2027-01-01T00:00:00Z"})
            episode.total()

        self.assertTrue(0.3 < self.refusals(copy_of(eventful()), play, 10 if FULL else 2) < 1)

    @unittest.skipUnless(FULL, "generates 200 cards")
    def test_a_spec(self):
        self.assertTrue(0.3 < self.refusals(spec_folder(varied()), lambda folder: draw_card(read_spec(folder)), 40) < 1)
