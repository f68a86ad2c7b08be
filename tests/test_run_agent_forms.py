"""The forms in which an agent comes, and which files are its own."""

import json
import shutil
import subprocess
import unittest
import zipfile
from unittest import mock

from challenge.agents.finding import find_agent
from challenge.agents.launch import prepare_launch
from challenge.agents.manifest import python_manifest, read_manifest
from challenge.agents.process import CREATE_NEW_PROCESS_GROUP, ProcessPlayer
from challenge.formats.errors import KitError
from challenge.games import GAMES
from challenge.lab.api import find_contestant, play_agent
from challenge.lab.store.cache import open_store
from tests.agent_folders import GREEDY, agent_folder, command
from tests.lab_support import calm, written
from tests.support import scratch

WITH_HELPER = {
    "my_strategy.py": f"import os, helper\nassert os.environ['MOOD'] == helper.MOOD\n{GREEDY}",
    "helper.py": "MOOD = 'calm'",
    ".env": "MOOD=calm",
}


def night():
    return calm(tiles_per_region=1)


def folder_of(files):
    folder = scratch()
    for name, text in files.items():
        written(text, name, folder)
    return folder


def zip_of(files):
    path = scratch() / "agent.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def run(agent):
    return command("run", "--agent", agent, "--scenario", night().folder, "--out", scratch(), "--no-replay", "--quiet")


def packed_names(folder):
    out = scratch() / "agent.zip"
    command("pack", "--agent", folder, "--out", out, "--no-trial")
    with zipfile.ZipFile(out) as archive:
        return set(archive.namelist())


class Forms(unittest.TestCase):
    def assert_plays(self, agent):
        result = run(agent)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(json.loads(result.stdout)["fallbacks"], 0)
        return json.loads(result.stdout)["total"]

    def test_a_folder_with_only_a_strategy_is_completed(self):
        folder = folder_of(WITH_HELPER)
        self.assertEqual(self.assert_plays(folder), play_agent(folder, night().folder)["score"]["total"])
        self.assertLessEqual({"minimal_agent.py", "observer.project.json", "helper.py"}, packed_names(folder))

    def test_an_outer_folder_is_stripped(self):
        files = {f"my agent/{name}": text for name, text in WITH_HELPER.items()}
        self.assertIn("helper.py", packed_names(folder_of(files)))
        self.assert_plays(zip_of({**files, "__MACOSX/._x": ""}))

    def test_a_class_is_run_and_checked_as_it_is_compared(self):
        adapter = f"{written('class Picker: choose_action = lambda *_: 0', 'mine.py')}:Picker"
        self.assertEqual(self.assert_plays(adapter), self.assert_plays("greedy-v1"))
        checked = command("check", adapter, "--scenario", night().folder)
        self.assertEqual((checked.returncode, checked.stderr.count("name this file")), (0, 0))

    def test_an_id_plays_only_its_own_game(self):
        self.assertIn("fibre-idle-v1 is a strategy for fibres", run("fibre-idle-v1").stderr)
        checked = command("check", "fibre-idle-v1")
        self.assertEqual((checked.returncode, checked.stdout.count("checking")), (0, 1), checked.stderr)

    def test_a_bad_zip_is_refused(self):
        self.assertIn("file named '../up.py'", run(zip_of({"../up.py": ""})).stderr)
        self.assertIn("cannot be unpacked", run(written("text", "agent.zip")).stderr)

    def test_a_strategy_is_known_whatever_its_line_ends(self):
        for end in ("\r", "\r\n"):
            (path := scratch() / "mine.py").write_bytes(f"# Mine\n{GREEDY}".replace("\n", end).encode())
            self.assert_plays(path)

    def test_a_module_of_the_organisers_wrapper_is_named_before_the_run(self):
        for module in ("state", "anomaly_detection"):
            warnings, source = [], f"from {module} import Thing\n{GREEDY}"
            find_contestant(written(source), warn=warnings.append)
            self.assertIn(f"imports {module}, a module of the organisers' wrapper", warnings[0])
        self.assertIn("organisers' wrapper", run(written(source)).stderr.splitlines()[0])
        self.assert_plays(folder_of({"my_strategy.py": source, f"{module}.py": "Thing = 1"}))

    def test_a_request_id_of_none_fails_the_check_with_its_reason(self):
        strategy = written(GREEDY.replace("0", "{**candidates[0], 'request_id': None}"), "my_strategy.py")
        result = command("check", strategy, "--scenario", night().folder)
        self.assertRegex(result.stdout, r"(?s)FAILED  no fallback.*its request_id is None")


class Files(unittest.TestCase):
    def test_compare_and_pack_see_the_same_files(self):
        imported = {"model_output/k.py": "from scratch import deep", "scratch/deep.py": "", "data/run.json": "{}"}
        folder = agent_folder({"my_strategy.py": f"from model_output import k\n{GREEDY}", **imported})
        wanted = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
        for name in (".compare_cache/x.csv", "run_output/x.csv", "experiments.jsonl", "env/pyvenv.cfg", ".env"):
            written("", name, folder)
        written("", "weather.csv", open_store(folder / "my cache").root)
        written('{"schema_version": "agent-observer-run-v1"}', "best/run.json", folder)
        shutil.copytree(night().folder, folder / "sky")
        self.assertEqual((set(find_contestant(folder).files), packed_names(folder)), (wanted, wanted))

    def test_check_sees_only_those_files_too(self):
        folder = agent_folder({"my_strategy.py": f"open('scratch/table').close()\n{GREEDY}", "scratch/table": ""})
        shown = command("check", folder, "--scenario", night().folder).stdout
        self.assertIn("FileNotFoundError", shown)
        self.assertIn(str(folder.resolve() / "my_strategy.py"), shown)

    def test_a_setting_reaches_a_constant_in_a_sub_folder(self):
        files = {"main.py": "TOP = 1", "a/x.py": "ONE = 1\nTWO = 1\nTOP = 1", "a/y.py": "TWO = 1"}
        folder, warnings = folder_of(files), []
        for name, changed in (("ONE", "a/x.py"), ("y.TWO", "a/y.py"), ("a.x.TOP", "a/x.py"), ("TOP", "main.py")):
            found = find_contestant(folder, {name: 7}, warnings.append)
            self.assertEqual([each for each, source in found.files.items() if b"= 7" in source], [changed])
        self.assertRegex("".join(warnings), "^several files .* only main.py is changed")
        with self.assertRaisesRegex(KitError, "write a.x.TWO or a.y.TWO"):
            find_contestant(folder, {"TWO": 7})


class Manifests(unittest.TestCase):
    def test_what_the_platform_would_refuse_is_named(self):
        for change, cause in (
            ({"run": "python3 agent.py"}, "run is .*a list"),
            ({"run": []}, "run is"),
            ({"image": ""}, "image is"),
            ({"protocol": "jsonl-v3"}, "protocol is"),
            ({"build": ["make"]}, "build is"),
            ({"working_directory": "../up"}, "working_directory is"),
            ({"working_directory": "absent"}, "working_directory is not a folder"),
            ({"environment": {"OBSERVER_KEY": "secret-value"}}, "environment must"),
            ({"note": "x" * 70_000}, "64 KiB"),
        ):
            path = written(json.dumps({**python_manifest("agent.py"), **change}), "observer.project.json")
            with self.subTest(cause), self.assertRaisesRegex(KitError, f"observer.project.json: .*{cause}") as caught:
                read_manifest(path)
            self.assertNotIn("secret-value", str(caught.exception))

    def test_its_interpreter_folder_and_variables(self):
        manifest = {**python_manifest("a.py"), "working_directory": "src", "environment": {"MOOD": "calm"}}
        folder = folder_of({"observer.project.json": json.dumps(manifest), "src/a.py": "", "main.py": ""})
        launch = prepare_launch(find_agent(folder), scratch(), python="my-python")
        self.assertEqual(launch.command, ("my-python", "-u", "a.py"))
        self.assertEqual((launch.folder, launch.environment["MOOD"]), (folder.resolve() / "src", "calm"))


class AsOnWindows(unittest.TestCase):
    def test_the_agent_has_a_home_and_a_group_of_its_own_and_ends_even_if_taskkill_fails(self):
        agent, home, spawned = find_agent(written("input()\ninput()", "main.py")), scratch(), []
        popen = subprocess.Popen

        def spawn(words, creationflags, **options):
            spawned.append((creationflags, popen(words, **options)))
            return spawned[0][1]

        windows = mock.patch.multiple("subprocess", Popen=spawn, run=mock.Mock(side_effect=FileNotFoundError))
        with windows, mock.patch("sys.platform", "win32"), mock.patch("shutil.which", return_value=None):
            launch = prepare_launch(agent, home)
            player = ProcessPlayer(launch, home / "agent.log")
            player.start(GAMES["tiles"].start(night()))
            player.stop()
        ((flags, process),) = spawned
        self.assertEqual((launch.environment["USERPROFILE"], flags), (str(home), CREATE_NEW_PROCESS_GROUP))
        self.assertIsNotNone(process.returncode)
