"""Writing the replay page."""

from __future__ import annotations

from pathlib import Path

from ....formats.files import Json
from ....interface.game import Shown
from ....pages.writing import write_page
from .card_data import card_data
from .run_data import run_data

TEMPLATE = Path(__file__).with_name("assets") / "replay.html"


def write_replay(path: Path, shown: Shown, other: Shown | None = None, hindsight: Json | None = None) -> None:
    """`hindsight` has the `upper_bound` and, if `other` is the plan, the run's `losses` by cause."""
    runs = {"run": run_data(shown, in_detail=True), "other": other and run_data(other, in_detail=False)}
    data = {"scenario": card_data(shown.run.episode.scenario), **runs, "hindsight": hindsight}
    write_page(path, TEMPLATE, data)
