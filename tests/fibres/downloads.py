"""Downloads for tests: our own runs, cut down to what the website gives back."""

import functools
import shutil
from pathlib import Path

from tests.fibres.cards import eventful
from tests.support import kit, scratch

SITE_FILES = (
    *("decisions.csv", "observations.csv", "messages.jsonl", "actions.jsonl"),
    *("score_report.json", "workflow_result.json", "agent.log"),
)


@functools.cache
def played(seed=1):
    """The folder of a baseline's run on `eventful(seed)`, shared between tests."""
    out = scratch() / "run"
    kit("run", "--scenario", eventful(seed).folder, "--agent", "fibre-greedy-v1", "--out", out, check=True)
    return out


def download_of(runs):
    """The folder that a download unpacks to. `runs` has a run's folder for each name, such as 1-a."""
    root = scratch() / "results"
    for name, run in runs.items():
        (root / name).mkdir(parents=True)
        for file in SITE_FILES:
            shutil.copy(run / file, root / name)
    (root / "evaluation.json").write_text("{}\n")
    return root


def zipped(folder):
    return Path(shutil.make_archive(str(folder), "zip", folder))


def public_files(card, with_config=True):
    """A card's own download."""
    folder = scratch() / "public-card"
    folder.mkdir()
    for name in ("targets.csv", "footprint.csv", "v4_night_calendar.csv"):
        shutil.copy(card.folder / "public" / name, folder)
    if with_config:
        shutil.copytree(card.folder / "config", folder / "config")
    return folder
