"""What the tests share: scratch folders, generated scenarios, and running the kit as a user does."""

import atexit
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from challenge.agents.finding import find_agent
from challenge.agents.hosted import HostedPlayer
from challenge.games import GAMES
from challenge.games.tiles.scenario.config import read_configs
from challenge.games.tiles.scenario.generate.folder import derive_configs, generate_scenario
from challenge.games.tiles.scenario.load import load_scenario
from challenge.paths import KIT_ROOT, SCENARIOS_DIR

# .ci/run sets this: slow tests then run, and a missing browser or build tool fails instead of skipping.
FULL = os.environ.get("AGENT_OBSERVER_FULL_TESTS") == "1"

_ROOT = Path(tempfile.mkdtemp(prefix="agent-observer-tests-"))
atexit.register(shutil.rmtree, _ROOT, ignore_errors=True)
os.environ["XDG_CACHE_HOME"] = str(_ROOT / "cache")  # where the bundled cards are generated
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every process compiles the kit again


def scratch():
    """A new empty folder, removed when the tests end."""
    return Path(tempfile.mkdtemp(dir=_ROOT))


@functools.cache
def bundled(name):
    return load_scenario(SCENARIOS_DIR / name)


@functools.cache
def generated(seed=1, days=2, base="demo-week", **settings):
    """A loaded scenario, shared between tests: copy its folder before you change a file."""
    folder = scratch() / "scenario"
    configs = read_configs(SCENARIOS_DIR / base)
    generate_scenario(derive_configs(configs, scenario_id=f"test-{seed}", seed=seed, days=days, **settings), folder)
    return load_scenario(folder)


def copy_of(scenario):
    """A copy of a loaded scenario's folder, to change."""
    return Path(shutil.copytree(scenario.folder, scratch() / "scenario"))


@functools.cache
def tiny(base="demo-week", days=2):
    """Eight tiles: for tests that start many processes."""
    return generated(base=base, days=days, tiles_per_region=1)


@functools.cache
def card():
    """The folder of a card of one night: for tests that start many processes."""
    folder = scratch() / "card"
    GAMES["fibres"].generate_trial(folder)
    return folder


def kit(*words, env=os.environ, **options):
    """Run `python3 -m challenge WORDS` in a real process, by default in an empty folder outside the checkout."""
    command = [sys.executable, "-m", "challenge", *map(str, words)]
    env = {**env, "PYTHONPATH": os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(KIT_ROOT)]))}
    return subprocess.run(
        command, **{"cwd": scratch(), "env": env, "capture_output": True, "encoding": "utf-8", **options}
    )


def load_module(path):
    """A source file as a new module, so that no state is left from an earlier test."""
    name = f"{path.stem}_under_test"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    return module


def hosted(strategy):
    """A player, in this process, for a strategy file or a function."""
    return HostedPlayer(find_agent(strategy))
