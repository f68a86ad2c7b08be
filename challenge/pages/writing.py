"""Writing a page as one file: its template, with the styles, the scripts and the data inlined."""

from __future__ import annotations

import json
import re
from pathlib import Path

from ..formats.files import Json, read_text, write_text

ASSETS_DIR = Path(__file__).with_name("assets")
_IMPORT = re.compile(r'<link rel="import" href="(.+?)">')
_STYLESHEET = re.compile(r'<link rel="stylesheet" href="(.+?)">')
_SCRIPT = re.compile(r'<script src="(.+?)"></script>')
_DATA_TAG = '<script id="data" type="application/json">'


def write_page(path: Path, template: Path, data: Json) -> None:
    """The template's parts, styles and scripts lie beside it, or else among the shared assets."""

    def asset(name: str) -> str:
        return read_text(template.with_name(name) if template.with_name(name).exists() else ASSETS_DIR / name)

    page = _IMPORT.sub(lambda link: asset(link[1]), read_text(template))
    page = _STYLESHEET.sub(lambda link: f"<style>\n{asset(link[1])}</style>", page)
    page = _SCRIPT.sub(lambda link: f"<script>\n{asset(link[1])}</script>", page)
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), check_circular=False)
    text = text.replace("<", "\\u003c")  # so no text can close the script element
    text = text.encode("utf-8", "backslashreplace").decode()  # a path's lone surrogate becomes its JSON escape
    write_text(path, page.replace(_DATA_TAG, _DATA_TAG + text))
