"""Writing the replay page."""

from __future__ import annotations

from pathlib import Path

from ....interface.game import Shown
from ....pages.writing import write_page
from .card_data import card_data
from .run_data import run_data

ASSETS_DIR = Path(__file__).with_name("assets")


def write_replay(path: Path, shown: Shown, other: Shown | None = None) -> None:
    runs = {"run": run_data(shown, in_detail=True), "other": other and run_data(other, in_detail=False)}
    write_page(path, ASSETS_DIR / "replay.html", {"scenario": card_data(shown.run.episode.scenario), **runs})
