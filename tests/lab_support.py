"""What the lab's tests share."""

import functools
import os
import re
import textwrap

from challenge.agents.contestants import find_contestant
from challenge.games.tiles.scenario.config import read_configs
from challenge.games.tiles.scenario.generate.folder import derive_configs, generate_scenario
from challenge.games.tiles.scenario.load import load_scenario
from challenge.lab.playing.observers import Audience
from challenge.lab.playing.runs import play_contestant
from challenge.paths import KIT_ROOT, SCENARIOS_DIR
from tests.support import scratch

ANYWHERE = {**os.environ, "PYTHONPATH": str(KIT_ROOT)}  # for running the kit from another folder
GREEDY = "def choose_action(candidates, snapshot, memory):\n    return 0\n"


@functools.cache
def calm(seed=1, days=1, base="demo-week", **settings):
    """A scenario with no weather events. The shipped number of them would close a short survey throughout."""
    configs = derive_configs(
        read_configs(SCENARIOS_DIR / base), scenario_id=f"test-{seed}", seed=seed, days=days, **settings
    )
    for model in configs.weather["events"].values():
        model["count"] = 0
    folder = scratch() / "scenario"
    generate_scenario(configs, folder)
    return load_scenario(folder)


def written(source, name="strategy.py", folder=None):
    path = (folder or scratch()) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(textwrap.dedent(source).encode())
    return path


def manual_examples(page):
    """A page's text, and a folder with those of its Python examples that start with their file's name."""
    manual, folder = (KIT_ROOT / "docs" / page).read_text(encoding="utf-8"), scratch()
    for source, name in re.findall(r"```python\n(# (\w+\.py)\n.*?)```", manual, re.DOTALL):
        written(source, name, folder)
    return manual, folder


def played(agent, scenario, settings=None, pipe=False, observers=()):
    return play_contestant(find_contestant(agent, settings), scenario, Audience(observers), pipe).run


def trace(run):
    return [action.decision for action in run.episode.survey.actions]
