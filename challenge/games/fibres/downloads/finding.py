"""The cards' folders in a download, which is a zip, the folder that it unpacks to, or one card's folder."""

from __future__ import annotations

from pathlib import Path

from ....formats.errors import KitError, quote
from ....formats.files import read_text
from ....formats.zips import as_folder, folders_in, is_zip
from ....paths import DECISIONS_FILE, LOG_FILE, REPORT_FILE, RUN_FILE, WORKFLOW_FILE

OBSERVATIONS_FILE, MESSAGES_FILE = "observations.csv", "messages.jsonl"
EVALUATION_FILE, ERRORS_FILE = "evaluation.json", "errors.txt"


def has_results(folder: Path) -> bool:
    return (folder / OBSERVATIONS_FILE).is_file() or (folder / MESSAGES_FILE).is_file()


def is_download(path: Path) -> bool:
    """A run of our own has a run.json, which names its whole card. One of the organisers' runner is a download too."""
    if not path.is_dir():
        return is_zip(path)
    if (path / RUN_FILE).is_file():
        return False
    if (path / DECISIONS_FILE).is_file():
        return has_results(path)
    return has_results(path) or _is_root(path) or any(map(_is_root, folders_in(path)))


def _is_root(folder: Path) -> bool:
    return (folder / EVALUATION_FILE).is_file() or any(
        has_results(each) and not (each / RUN_FILE).is_file() for each in folders_in(folder)
    )


def root_of(path: Path) -> Path:
    """Packing a download again, or unpacking it, may add an outer folder."""
    folder = as_folder(path)
    if has_results(folder) or _is_root(folder):
        return folder
    roots = list(filter(_is_root, folders_in(folder)))
    if len(roots) > 1:
        raise KitError(f"{path} holds several downloads; name one, such as {roots[0]}")
    return roots[0] if roots else folder


def card_folders(root: Path) -> list[Path]:
    """Those of cards that failed too."""
    if has_results(root):
        return [root]
    left = (REPORT_FILE, WORKFLOW_FILE, LOG_FILE)
    folders = [each for each in folders_in(root) if has_results(each) or any((each / name).is_file() for name in left)]
    if not folders and not (root / ERRORS_FILE).is_file():
        raise KitError(f"{root} holds no card's results; give what `survey26 results download-all` wrote")
    return folders


def errors_in(root: Path) -> list[str]:
    """What the website says of the cards that failed."""
    path = root / ERRORS_FILE
    return read_text(path, errors="replace").strip().splitlines() if path.is_file() else []


def pick_card(root: Path, name: str | None) -> Path:
    """The folder 2-practice-beta is known by that name, and as 2, practice-beta and beta."""
    folders = card_folders(root)
    if not folders:
        raise KitError(f"{root} holds no card's results; its {ERRORS_FILE} says {quote(' '.join(errors_in(root)))}")
    wanted = (name or "").strip().lower()
    exact = [each for each in folders if each.name.lower() == wanted]
    chosen = (
        folders
        if name is None or has_results(root)
        else exact or [each for each in folders if wanted in _short_names(each.name)]
    )
    if len(chosen) != 1:
        problem = f"holds {len(folders)} cards" if name is None else f"has no one card named {quote(name)}"
        raise KitError(f"{root} {problem}; give --card one of {', '.join(each.name for each in folders)}")
    if not has_results(chosen[0]):
        raise KitError(f"{chosen[0]} has no {OBSERVATIONS_FILE}, so that card failed; see {LOG_FILE} and {ERRORS_FILE}")
    return chosen[0]


def _short_names(folder_name: str) -> tuple[str, ...]:
    number, _, slug = folder_name.lower().partition("-")
    return number, slug, slug.rpartition("-")[2]
