"""Writing a page as one file: its template from assets/, with the styles, the scripts and the data inlined."""

from __future__ import annotations

import json
import re
from pathlib import Path

from ..files import Json, read_text, write_text
from ..games.tiles.page.data import ShownRun, run_data, scenario_data

__all__ = ["ShownRun", "write_comparison_page", "write_replay"]

ASSETS_DIR = Path(__file__).with_name("assets")
_STYLESHEET = re.compile(r'<link rel="stylesheet" href="(.+?)">')
_SCRIPT = re.compile(r'<script src="(.+?)"></script>')
_DATA_TAG = '<script id="data" type="application/json">'


def write_replay(path: Path, run: ShownRun, other: ShownRun | None = None) -> Json:
    """Returns the totals that the page shows."""
    ours, theirs = run_data(run), run_data(other, with_reasons=False) if other else None
    _write_page(path, "replay.html", {"scenario": scenario_data(run.survey.scenario), "run": ours, "other": theirs})
    return {"total": ours["score"]["total"], **({"vs_total": theirs["score"]["total"]} if theirs else {})}


def write_comparison_page(path: Path, result: Json) -> None:
    """`result` is the content of comparison.json."""
    _write_page(path, "comparison.html", result)


def _write_page(path: Path, template: str, data: Json) -> None:
    page = read_text(ASSETS_DIR / template)
    page = _STYLESHEET.sub(lambda link: f"<style>\n{read_text(ASSETS_DIR / link[1])}</style>", page)
    page = _SCRIPT.sub(lambda link: f"<script>\n{read_text(ASSETS_DIR / link[1])}</script>", page)
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), check_circular=False)
    text = text.replace("<", "\\u003c")  # so no text can close the script element
    text = text.encode("utf-8", "backslashreplace").decode()  # a path's lone surrogate becomes its JSON escape
    write_text(path, page.replace(_DATA_TAG, _DATA_TAG + text))
