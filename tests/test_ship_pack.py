"""init, pack and check."""

import os
import re
import sys
import unittest
import zipfile
from unittest import mock

from challenge.paths import KIT_ROOT
from tests.agent_folders import GREEDY, NARROW_SEARCH, agent_folder, command
from tests.lab_support import written
from tests.support import FULL, card, kit, scratch, tiny

SCRIPT = """import json, sys
for line in sys.stdin:
    if json.loads(line)["message_type"] == "decision_request":
        {}
"""


class InitTest(unittest.TestCase):
    def test_no_file_is_replaced(self):
        folder = agent_folder()
        self.assertIn("already has", command("init", folder).stderr)
        self.assertEqual((folder / "my_strategy.py").read_text(), GREEDY)


class PackTest(unittest.TestCase):
    def pack(self, folder, *flags, trial=False):
        self.out = scratch() / "agent.zip"
        trial_flags = ("--scenario", tiny().folder) if trial else ("--no-trial",)
        return command("pack", "--agent", folder, "--out", self.out, *trial_flags, *flags)

    def assert_refused(self, files, *causes, trial=False):
        result = self.pack(agent_folder(files), trial=trial)
        self.assertEqual((result.returncode, self.out.exists()), (1, False))
        for cause in causes:
            self.assertIn(cause, result.stderr)
        return result

    def names(self):
        with zipfile.ZipFile(self.out) as archive:
            return set(archive.namelist())

    def test_the_same_files_give_the_same_bytes(self):
        first, second, out = agent_folder(), agent_folder(), scratch() / "first.zip"
        self.assertRegex(command("pack", "--agent", first, "--out", out).stdout, r"trial: \d+ decisions")
        os.utime(second / "protocol.py", (1e9, 1e9))
        (second / "anomalies.py").chmod(0o700)
        self.pack(second)
        self.assertEqual(self.out.read_bytes(), out.read_bytes())

    def test_what_is_left_out_and_the_env_notice(self):
        self.pack(agent_folder())
        plain = self.names()
        litter = ("__pycache__/a.py", "data/.git/x", "venv/y.py", "a.pyc", "old.zip", ".DS_Store", ".env.local")
        folder = agent_folder({**dict.fromkeys(litter, ""), ".env": "A_KEY=secret-value\n", "data/t.csv": "1"})
        packed = self.pack(folder, "--with-env")
        self.assertIn(".env is included", packed.stdout)
        self.assertIn("warning: any keys in .env would be uploaded", packed.stderr)
        self.assertEqual(self.names(), plain | {".env", "data/t.csv"})
        for flags in ((), ("--no-env",)):
            self.assertIn(".env is left out", self.pack(folder, *flags).stdout)
            self.assertEqual(self.names(), plain | {"data/t.csv"})

    def test_requirements(self):
        good = ["\ufeffnumpy", "a-b[x,y] >=1.0, <2 # why", "", "c==1.*; python_version < '3.13'\r", "d (>=1)"]
        self.assertEqual(self.pack(agent_folder({"requirements.txt": "\n".join(good)})).returncode, 0)
        bad = ["-r more.txt", "./pkg", "a.whl", "a @ file:///x", "git+file://u:hunter2@/x", "a==1 --hash=x", "a.tar.gz"]
        lines = ", ".join(f"line {number}" for number in range(2, 9))
        result = self.assert_refused({"requirements.txt": "\n".join(["fine", *bad])}, lines)
        self.assertNotIn("hunter2", result.stderr)

    def test_imports_from_outside(self):
        source = "import os, numpy\ndef f():\n    from challenge import sky\nfrom .. import up\n__import__('distutils')"
        self.assert_refused({"x.py": source}, "line 1: numpy", "line 3: challenge", "line 4: ..up", "line 5: distutils")

    def test_imports_that_are_covered(self):
        source = (
            "import numpy.linalg, yaml, sklearn, tomllib, odd, lib.part\nfrom google import genai\n"
            "try:\n    import numba\nexcept ImportError:\n    pass\nif TYPE_CHECKING:\n    import pandas\n"
        )
        requirements = "NumPy\nPyYAML\nscikit-learn\ngoogle-genai\nstrange-name  # import odd\n"
        folder = agent_folder({"x.py": source, "lib/part.py": "from . import b", "requirements.txt": requirements})
        self.assertEqual(self.pack(folder).stderr, "")

    def test_bad_folders_and_destinations(self):
        self.assert_refused({"minimal_agent.py": "\ndef ("}, "minimal_agent.py, line 2: not valid Python")
        self.assertIn("no entry script", self.pack(scratch()).stderr)
        self.assertIn("no __main__", self.pack(agent_folder({"minimal_agent.py": ""})).stderr)
        folder, notes = agent_folder(), scratch() / "notes.txt"
        self.assertIn("is inside", self.pack(folder, "--out", folder / "a.zip").stderr)
        notes.write_text("mine")
        self.assertEqual((self.pack(folder, "--out", notes).returncode, notes.read_text()), (1, "mine"))

    def test_too_large(self):
        folder = agent_folder()
        (folder / "data").write_bytes(os.urandom(1 << 20))
        for limit, cause in (
            ("agents.files.MAX_UNPACKED_BYTES", "holds more"),
            ("website.pack.MAX_ZIP_BYTES", "zipped"),
        ):
            with mock.patch(f"challenge.{limit}", 1 << 20):
                self.assertRegex(self.pack(folder).stderr, f"{cause}.*--allow-large")
                self.assertEqual(self.pack(folder, "--allow-large").returncode, 0)

    def test_the_trial_sees_only_what_is_in_the_zip(self):
        files = {"my_strategy.py": f"open('scratch/table').close()\n{GREEDY}", "scratch/table": ""}
        self.assert_refused(files, "failed its trial", "FileNotFoundError", trial=True)

    def test_a_requirement_that_is_not_installed_here_only_warns(self):
        folder = agent_folder({"my_strategy.py": f"import not_here\n{GREEDY}", "requirements.txt": "not-here"})
        result = self.pack(folder, trial=True)
        self.assertEqual(result.returncode, 0)
        self.assertIn("the zip is untried", result.stderr)


class CheckTest(unittest.TestCase):
    def check(self, source, *flags, name="my_strategy.py"):
        (path := scratch() / name).write_text(source, encoding="utf-8")
        return command("check", path, "--scenario", tiny().folder, *flags)

    def assert_fails_at(self, step, evidence, source, *flags, **options):
        result = self.check(source, *flags, **options)
        self.assertEqual((result.returncode, result.stdout.splitlines()[-1]), (1, f"failed: {step}"), result.stdout)
        self.assertIn(evidence, result.stdout.partition("FAILED")[2])

    def test_a_good_file_passes_with_a_warning_about_its_name(self):
        result = self.check(GREEDY, name="mine.py")
        self.assertEqual(result.returncode, 0)
        self.assertEqual(result.stdout.count("\nok "), 6 if sys.platform == "win32" else 7)
        self.assertIn("name this file my_strategy.py", result.stderr)

    def test_the_first_strategy_of_the_manual_passes_in_both_languages(self):
        for name in ("tutorial.md", "QUICKSTART_ZH.md")[: 2 if FULL else 1]:
            source, *_ = re.findall(r"```python\n(.*?)```", (KIT_ROOT / "docs" / name).read_text("utf-8"), re.DOTALL)
            result = command("check", written(NARROW_SEARCH + source, "my_fibre_strategy.py"), "--card", card())
            self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)

    def test_evidence_that_stdout_cannot_encode_is_escaped(self):
        folder = agent_folder({"my_strategy.py": "raise ValueError('中')"})
        result = kit("check", folder, "--scenario", tiny().folder, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
        self.assertIn(r"ValueError: \u4e2d", result.stdout)

    def test_starts(self):
        self.assert_fails_at("starts", "ZeroDivisionError", "1 / 0", name="agent.py")

    def test_protocol(self):
        for answer, evidence in (('{"action": "jump"}', "jump"), ('{"action": "observe"}', "needs a tile_id")):
            self.assert_fails_at("protocol", evidence, SCRIPT.format(f"print('{answer}')"), name="agent.py")

    def test_clean_stdout(self):
        self.assert_fails_at("clean stdout", "hello there", f"print('hello there')\n{GREEDY}")
        twice = SCRIPT.format("""print('{"action": "wait"}\\n' * 2, end='')""")
        self.assert_fails_at("clean stdout", "more lines than requests", twice, name="agent.py")

    def test_no_fallback(self):
        self.assert_fails_at("no fallback", "KeyError: 'typo'", GREEDY.replace("0", "snapshot['typo']"))
        self.assert_fails_at("no fallback", "line 2: a bare file has no numpy", f"def f():\n    import numpy\n{GREEDY}")

    def test_same_trace_twice(self):
        mark = f"import pathlib\nmark = pathlib.Path({str(scratch() / 'mark')!r})\nseen = mark.exists()\nmark.touch()\n"
        self.assert_fails_at("same trace twice", "second run:", mark + GREEDY.replace("0", "None if seen else 0"))

    def test_time(self):
        slow = "import time\n" + GREEDY.replace("0", "time.sleep(60) if memory else memory.update(called=1)")
        self.assert_fails_at("time", "still unanswered", slow, "--answer-timeout", 2)

    @unittest.skipUnless(sys.platform == "linux", "address space is measured on Linux")
    def test_memory(self):
        source = f"import mmap\nheld = mmap.mmap(-1, 2100 << 20, prot=mmap.PROT_READ)\n{GREEDY}"
        self.assert_fails_at("memory", "of 2,048 MiB", source)

    def test_the_model_is_off_and_keys_are_not_shown(self):
        source = "import os\nraise ValueError(os.environ['MODEL_PROVIDER'] + ' ' + os.environ['A_KEY'])"
        folder = agent_folder({"my_strategy.py": source, ".env": "MODEL_PROVIDER=local\nA_KEY=secret-value\n"})
        self.assertIn("ValueError: deterministic ***", command("check", folder, "--scenario", tiny().folder).stdout)
