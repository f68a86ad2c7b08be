"""Writing the replay page."""

from __future__ import annotations

from pathlib import Path

from ....pages.writing import write_page
from .data import ShownRun, run_data, scenario_data

ASSETS_DIR = Path(__file__).with_name("assets")


def write_replay(path: Path, run: ShownRun, other: ShownRun | None = None) -> None:
    ours, theirs = run_data(run), run_data(other, with_reasons=False) if other else None
    data = {"scenario": scenario_data(run.survey.scenario), "run": ours, "other": theirs}
    write_page(path, ASSETS_DIR / "replay.html", data)
