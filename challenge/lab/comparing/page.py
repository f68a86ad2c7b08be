"""Writing comparison.html."""

from __future__ import annotations

import os
import shlex
import subprocess
from pathlib import Path

from ...formats.files import Json
from ...pages.writing import ASSETS_DIR, write_page
from .comparison import RUNS_DIR
from .results import SIDES, worst_first
from .wording import what_could_hide


def write_comparison_page(path: Path, result: Json, program: str) -> None:
    """`result` is the content of the comparison.json beside `path`, and `program` is how the user starts the kit."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join

    def replay_command(seed: Json) -> str:
        ours, theirs = (str(path.resolve().parent / RUNS_DIR / side / seed["name"]) for side in SIDES)
        return f"{program} {join(['replay', ours, '--vs', theirs])}"

    seeds = [{**seed, "command": replay_command(seed)} for seed in worst_first(result["seeds"])]
    write_page(
        path, ASSETS_DIR / "comparison.html", {**result, "seeds": seeds, "open_question": what_could_hide(result)}
    )
