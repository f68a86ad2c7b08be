"""The launchers, and the kit as an installed package."""

import json
import os
import shutil
import subprocess
import sys
import time
import unittest
import zipfile

from challenge.paths import KIT_ROOT
from tests.agent_folders import GREEDY
from tests.support import FULL, kit, scratch, tiny

BUNDLED = ("demo-week", "dev-reference", "finals-preview")


def copy_kit(scenarios=()):
    root = scratch() / "my kit (1)"
    for name in ("agent", "challenge", "launchers", *(f"scenarios/{name}" for name in scenarios)):
        shutil.copytree(KIT_ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__", ".env"))
    for name in ("local_runner.py", "pyproject.toml", "README.md", ".gitignore", ".gitattributes"):
        shutil.copy(KIT_ROOT / name, root)
    return root


@unittest.skipIf(sys.platform == "win32", "needs sh")
class LauncherTest(unittest.TestCase):
    def setUp(self):
        self.root, self.tools = copy_kit(), scratch()
        (self.root / "agent/my_strategy.py").write_text(GREEDY)
        for name in ("dirname", "rm"):
            (self.tools / name).symlink_to(shutil.which(name))
        for name, body in (
            ("open", 'echo "$1" > opened'),
            ("xdg-open", 'echo "$1" > opened'),
            ("python3.13", "exit 1"),
        ):
            self.add_tool(name, body)

    def add_tool(self, name, body):
        (self.tools / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.tools / name).chmod(0o755)

    def launch(self, name):
        script = self.root / "launchers" / name
        options = {"cwd": scratch(), "env": {"PATH": str(self.tools)}, "input": "\n"}
        return subprocess.run([script], capture_output=True, text=True, **options)

    def test_they_run_and_open_the_replay_from_a_path_with_spaces(self):
        self.add_tool("python3", f'exec "{sys.executable}" "$@"')
        opened = self.root / "opened"
        for name, scenario, out, seconds in (
            ("run_demo_week.command", "demo-week", "demo_week_output", 900),
            ("run_baseline.command", "dev-reference", "run_output", 600),
        ):
            shutil.copytree(tiny().folder, self.root / "scenarios" / scenario)
            opened.write_text("")
            result = self.launch(name)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn(f'"global_wallclock_seconds": {seconds}', result.stdout)
            self.assertIn(f"my kit (1)/{out}/score_report.json\nExit status: 0\n", result.stdout)
            deadline = time.monotonic() + 10
            while not opened.read_text() and time.monotonic() < deadline:
                time.sleep(0.01)
            self.assertIn(f"my kit (1)/{out}/decision_replay.html\n", opened.read_text())

    def test_failures_keep_their_status(self):
        result = self.launch("run_demo_week.sh")
        self.assertEqual((result.returncode, result.stderr[:19]), (1, "Python 3.9 or newer"))
        self.add_tool("python3", '[ "$1" = -c ] || exit 2')
        result = self.launch("run_baseline.sh")
        self.assertEqual((result.returncode, "Replay" in result.stdout), (2, False))


@unittest.skipUnless(FULL, "builds and installs with pip")
class InstallTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = copy_kit(BUNDLED)
        cls.shipped = {
            "agent_observer/" + path.relative_to(cls.root).as_posix().removeprefix("challenge/")
            for name in ("agent", "challenge", "scenarios")
            for path in (cls.root / name).rglob("*")
            if path.is_file()
        }
        (cls.root / "agent/.env").write_text("MODEL_API_KEY=private\n")
        shutil.copytree(tiny().folder, cls.root / "scenarios/private")
        cls.total = json.loads(kit("run", "--scenario", "demo-week", "--quiet", "--out", scratch()).stdout)["total"]

    def call(self, *words, cwd):
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "GIT_"))}
        result = subprocess.run(list(map(str, words)), cwd=cwd, env=environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def install_and_run(self, source):
        home = scratch()
        self.call(sys.executable, "-m", "venv", "venv", cwd=home)
        programs = home / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
        self.call(programs / "python", "-m", "pip", "install", source, cwd=home)
        program = programs / "agent-observer"
        summary = json.loads(self.call(program, "run", "--scenario", "demo-week", "--quiet", cwd=home))
        self.assertEqual((summary["total"], summary["fallbacks"]), (self.total, 0))
        self.assertTrue((home / "run_output/decision_replay.html").is_file())
        self.call(program, "init", "agent", "--strategy", "greedy-v1", cwd=home)
        (home / "agent/mine.txt").write_text("")
        self.assertIn("mine.txt", self.call(program, "pack", cwd=home))
        self.call(program, "check", "agent", "--scenario", tiny().folder, cwd=home)

    def test_from_a_wheel(self):
        dist = scratch()
        self.call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", dist, self.root, cwd=dist)
        (wheel,) = dist.glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            self.assertEqual({name for name in archive.namelist() if ".dist-info/" not in name}, self.shipped)
        self.install_and_run(wheel)

    def test_from_git(self):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
        for words in (("init",), ("add", "."), (*identity, "commit", "-m", "test")):
            self.call("git", *words, cwd=self.root)
        self.install_and_run(f"git+{self.root.as_uri()}")
