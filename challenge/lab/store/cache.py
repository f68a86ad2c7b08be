"""The cache of generated scenarios and finished runs, which comparisons share."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...formats.digests import digest_of, kit_digest
from ...formats.errors import KitError
from ...formats.files import read_json, write_text
from ...formats.seals import first_unspoiled, generate_sealed, matches_seal
from ...interface.game import AnyGame, Case
from ...paths import CACHE_TAG, RUN_FILE

DEFAULT_CACHE = Path(".compare_cache")


class Store(NamedTuple):
    root: Path

    @property
    def scenarios(self) -> Path:
        return self.root / "scenarios"

    def scenario_folder(self, game: AnyGame, case: Case) -> Path:
        """Where a case's scenario lies, once `generate_case` has made it."""
        key = [game.name, case.recipe(), kit_digest()]
        return first_unspoiled(self.scenarios / f"{case.name}-{digest_of([key, each])[:12]}" for each in count(1))

    def run_folder(self, key: str) -> Path:
        """That of a run which can be reused, or else a free one. Outdated runs stay, since others may be reading."""
        folders = (self.root / "runs" / f"{key[:32]}-{attempt}" for attempt in count(1))
        return next(folder for folder in folders if not folder.exists() or _is_reusable(folder))


def _is_reusable(folder: Path) -> bool:
    try:
        facts = read_json(folder / RUN_FILE)["facts"]
        return facts["is_repeatable"] and matches_seal(folder, {**facts["files"], **facts["imports"]})
    except (KitError, LookupError, TypeError):  # a cleaner or a crash has damaged it
        return False


def open_store(root: Path) -> Store:
    root.mkdir(parents=True, exist_ok=True)
    if not any(root.iterdir()):
        write_text(root / CACHE_TAG, "Signature: 8a477f597d28d172789f06886806bc55\n")
        write_text(root / ".gitignore", "*\n")
    return Store(root.resolve())


def generate_case(case: Case, folder: Path) -> None:
    """Several processes may generate the same case at once."""
    generate_sealed(folder, case.generate)
