"""The cache of generated scenarios and finished runs, which comparisons share."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...formats.digests import digest_of, kit_digest
from ...formats.files import read_json, sha256_of, write_text
from ...formats.folders import publishing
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
        return self.scenarios / f"{case.name}-{digest_of([game.name, case.recipe(), kit_digest()])[:12]}"

    def run_folder(self, key: str) -> Path:
        """That of a run which can be reused, or else a free one. Outdated runs stay, since others may be reading."""
        folders = (self.root / "runs" / f"{key[:32]}-{attempt}" for attempt in count(1))
        return next(folder for folder in folders if not folder.exists() or _is_reusable(folder))


def _is_reusable(folder: Path) -> bool:
    facts = read_json(folder / RUN_FILE)["facts"]
    imports = ((Path(name), digest) for name, digest in facts["imports"].items())
    return facts["is_repeatable"] and all(path.is_file() and sha256_of(path) == digest for path, digest in imports)


def open_store(root: Path) -> Store:
    root.mkdir(parents=True, exist_ok=True)
    if not any(root.iterdir()):
        write_text(root / CACHE_TAG, "Signature: 8a477f597d28d172789f06886806bc55\n")
        write_text(root / ".gitignore", "*\n")
    return Store(root.resolve())


def generate_case(case: Case, folder: Path) -> None:
    """Several processes may generate the same case at once."""
    with publishing(folder) as draft:
        case.generate(draft)
