"""Files as people save them: read like the clean file, or refused with the file, line and cause."""

import dataclasses
import unittest

from challenge.agents.environment import read_dotenv
from challenge.formats.errors import KitError
from challenge.formats.files import MAX_FILE_BYTES
from challenge.games.tiles.rules.decisions import Decision, read_decisions
from challenge.games.tiles.scenario.load import load_scenario
from tests.spreadsheets import SPREADSHEET_FORMS
from tests.support import FULL, copy_of, scratch, tiny

HEADER = "decision_id,slot_id,action,tile_id,program,request_id,reason\n"
TRACE = HEADER + 'D1,S1,observe,T1,DARK,,"high, café"\nD2,S2,wait,,,,\n'
DECISIONS = [Decision("D1", "S1", "observe", "T1", "DARK", "", "high, café"), Decision("D2", "S2", "wait")]
HARMLESS = {
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "no last line end": str.rstrip,
}


def saved(content, name):
    path = scratch() / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


class Traces(unittest.TestCase):
    def read(self, content, base="demo-week"):
        self.warnings = []
        return read_decisions(saved(content, "decisions.csv"), tiny(base), warn=self.warnings.append)

    def test_harmless_forms_read_the_same_with_no_warning(self):
        forms = [change(TRACE) for change in HARMLESS.values()]
        for form in (*forms, TRACE.replace("D2,S2,wait,", ' D2 ,"S2",\twait , ')):
            self.assertEqual((self.read(form), self.warnings), (DECISIONS, []), form)

    def test_forms_that_the_platform_rejects_read_the_same_with_a_warning(self):
        padded = TRACE.replace(",slot_id,", ", slot_id ,")
        for form, line in (("\n" + TRACE, 1), (padded, 1), (TRACE + ",,,,,,\n", 4), (TRACE + "  \n", 4)):
            self.assertEqual(self.read(form), DECISIONS)
            (warning,) = self.warnings
            self.assertRegex(warning, f"decisions.csv, line {line}: .* the platform would reject")

    def test_other_forms_are_refused(self):
        for form, message in (
            (TRACE.replace(",", ";"), "line 1: .*semicolons"),
            (TRACE.replace(",", "\t"), "line 1: .*tabs"),
            (TRACE.encode("utf-16"), "line 1: .*UTF-8"),
            (TRACE.encode("utf-16-le").replace(b"\xe9", b"e"), "line 1: .*UTF-16"),
            (TRACE.encode("cp1252"), "line 2: not UTF-8"),
            (TRACE.upper(), "line 1: .*small letters"),
            ("My best run\n" + TRACE, "line 1: .*no title"),
            (TRACE.replace("slot_id,action", "action,slot_id"), "line 1: .*this order"),
            (TRACE.replace(",reason", ""), "line 1: .*lacks reason"),
            (TRACE.replace('"', ""), "line 2: has 8 cells"),
            (TRACE.replace(",,,,", ""), "line 3: has 3 cells"),
            (TRACE.replace('café"', "café"), "line 3: not valid CSV"),
            ("", "line 1: is empty"),
            (TRACE.replace("wait", "Wait"), "line 3: action is 'Wait'"),
            (TRACE.replace("DARK", "dark"), "line 2: program is 'dark'"),
            (TRACE.replace("T1", ""), "line 2: an observe needs a tile_id"),
            (TRACE.replace("D2", "D1"), "line 3: .*also on line 2"),
            (TRACE.replace("D2", ""), "line 3: decision_id is empty"),
            (TRACE.replace("wait,", "wait,T1"), "line 3: .*leave tile_id empty"),
            (TRACE + "D3,S2,report_nova,T1,,,\n", "line 4: .*finals"),
            (TRACE + "," * 200_000, "line 4: longer than the limit"),
        ):
            with self.subTest(message), self.assertRaisesRegex(KitError, f"decisions.csv, {message}"):
                self.read(form)

    def test_malformed_report_rows_are_refused(self):
        for row in ("report_nova,,,,", "report_nova,T1,DARK,,", "report_instrument_failure,T1,,,"):
            with self.assertRaisesRegex(KitError, "line 4: a report_"):
                self.read(f"{TRACE}D3,S2,{row}\n", "finals-preview")

    @unittest.skipUnless(FULL, "half a million rows")
    def test_rows_past_the_limit_are_refused(self):
        with self.assertRaisesRegex(KitError, "line 500002: more rows than the limit of 500,000"):
            self.read(HEADER + "".join(f"D{number},S1,wait,,,,\n" for number in range(500_001)))

    def test_a_file_past_the_limit_is_refused_unread(self):
        path = saved("", "decisions.csv")
        with path.open("wb") as file:
            file.truncate(MAX_FILE_BYTES + 1)
        self.addCleanup(path.unlink)
        with self.assertRaisesRegex(KitError, "limit of 256 MiB"):
            read_decisions(path, tiny())


class Scenarios(unittest.TestCase):
    def load(self, name, change, base="demo-week"):
        folder, self.warnings = copy_of(tiny(base)), []
        for path in folder.rglob(name):
            content = change(path.read_text())
            path.unlink()
            if content is not None:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return dataclasses.replace(
            load_scenario(folder, self.warnings.append), folder=tiny(base).folder, sky=tiny(base).sky
        )

    def test_harmless_forms_of_every_file_load_the_same(self):
        for name, change in HARMLESS.items():
            self.assertTrue(self.load("*.*", change) == tiny(), name)

    def test_a_spreadsheets_booleans_numbers_and_padding_load_the_same(self):
        def change(text):
            return text.replace("true", "TRUE").replace("1.000000", "1").replace(",900,", ",900.0,").replace(",", " , ")

        self.assertTrue(self.load("weather.csv", change) == tiny())

    def test_every_table_loads_the_same_as_a_spreadsheet_saves_it(self):
        for name, change in SPREADSHEET_FORMS.items():
            self.assertTrue(self.load("*.csv", change) == tiny(), name)

    def test_an_error_below_a_title_names_the_files_own_line(self):
        with self.assertRaisesRegex(KitError, "tiles.csv, line 4: scheduling_class"):
            self.load("tiles.csv", lambda text: "Tiles\n\n" + text.replace("REQUIRED", "Required"))

    def test_times_as_pandas_writes_them_load_the_same(self):
        self.assertTrue(self.load("tiles.csv", lambda text: text.replace("T02:00:00Z", " 10:00:00+08:00")) == tiny())

    def test_a_changed_file_is_named(self):
        self.load("weather.csv", lambda text: text)
        self.assertEqual(self.warnings, [])
        for name, change in (
            ("score_config.json", lambda text: text.replace("0.25", "0.3")),
            ("tile_anomalies.csv", lambda text: None),
        ):
            self.load(name, change, "finals-preview")
            (warning,) = self.warnings
            self.assertIn(f"{name} no longer matches", warning)

    def test_descriptive_keys_are_kept(self):
        scenario = self.load("score_config.json", lambda text: text.replace("{", '{"note": "ours",', 1))
        self.assertEqual(scenario.configs.score["note"], "ours")

    def test_bad_files_are_refused(self):
        for name, old, new, message in (
            ("score_config.json", "0.25", "0,25", ", line 8: not valid JSON"),
            ("score_config.json", "0.25", '"0.25"', ", line 8: program_bonus.DARK is '0.25': must be a number"),
            ("score_config.json", "0.25", "NaN", ", line 8: program_bonus.DARK is nan"),
            ("score_config.json", '"DARK"', '"dark"', ", line 7: program_bonus.DARK is missing"),
            ("score_config.json", "-v3", "-v9", ", line 2: schema_version"),
            ("score_config.json", "true", "[" * 40 + "]" * 40, ": nested deeper"),
            ("score_config.json", "true", "[" * 100_000, ": JSON nested too deeply"),
            ("calendar_config.json", '"days": 2', '"days": 4000', ", line 5: .* 1 to 3660"),
            ("tiles.csv", "ra_deg", "ra", ", line 1: the header lacks ra_deg"),
            ("tiles.csv", "dec_deg", "RA_DEG", ", line 1: the header has ra_deg twice"),
            ("tiles.csv", "T00002", "T00001", ", line 3: .*used twice"),
            ("tiles.csv", "REQUIRED", "Required", ", line 2: scheduling_class is 'Required'"),
            ("slots.csv", "2026-10-06T02:15:00Z", "10/6/2026 2:15", ", line 3: timestamp_utc .* such as"),
            ("slots.csv", "T02:15", "T02:16", ", line 3: expected the slot"),
            ("weather.csv", "true", "false", r", line \d+: the four quality cells"),
            ("targets.csv", "T00008", "T00009", r", line \d+: 'T00009' is not in tiles.csv"),
            ("weather_events.csv", "region_ids", "regions", r", line \d+: spatial_scope_payload"),
        ):
            with self.subTest(message), self.assertRaisesRegex(KitError, name + message):
                self.load(name, lambda text, old=old, new=new: text.replace(old, new))

    def test_missing_files_are_named(self):
        for name, message in (
            ("weather.csv", "hidden weather"),
            ("slots.csv", "no such file"),
            ("tile_config.json", "no such file"),
        ):
            with self.assertRaisesRegex(KitError, f"{name}: .*{message}"):
                self.load(name, lambda text: None)


class Dotenv(unittest.TestCase):
    TEXT = "# café\nA=1\nKEY = 'se=cret # x'\nA=\"2\"\n"

    def read(self, content):
        self.warnings = []
        settings = read_dotenv(saved(content, ".env"), self.warnings.append)
        self.assertNotIn("cret", "".join(self.warnings))
        return settings

    def test_harmless_forms(self):
        for form in (*(change(self.TEXT) for change in HARMLESS.values()), self.TEXT.encode("cp1252")):
            self.assertEqual((self.read(form), self.warnings), ({"A": "2", "KEY": "se=cret # x"}, []))

    def test_what_the_platform_reads_otherwise_than_meant_is_warned_of(self):
        for form, settings, message in (
            ("export KEY=secret", {}, "ignored"),
            ("key=secret", {}, "ignored"),
            ("KEY: secret", {}, "ignored"),
            ("PATH=secret", {}, "does not let .env set PATH"),
            ("KEY=secret # mine", {"KEY": "secret # mine"}, "part of KEY"),
            (b"KEY=secret\xe9", {"KEY": "secret\ufffd"}, "not UTF-8"),
            ("\ufeffKEY=secret", {"KEY": "secret"}, "byte order mark"),
        ):
            self.assertEqual(self.read(form), settings)
            (warning,) = self.warnings
            self.assertRegex(warning, f".env, line 1: .*{message}")

    def test_utf_16_is_refused(self):
        with self.assertRaisesRegex(KitError, ".env, line 1: .*UTF-16.*UTF-8"):
            self.read(self.TEXT.encode("utf-16"))
