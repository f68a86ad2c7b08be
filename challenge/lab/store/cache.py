"""The cache of generated scenarios and finished runs, which comparisons share."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...files import write_text
from ...folders import publishing
from ...game import AnyGame, Case
from ...paths import CACHE_TAG
from .digests import digest_of, generator_digest

DEFAULT_CACHE = Path(".compare_cache")


class Store(NamedTuple):
    root: Path

    @property
    def scenarios(self) -> Path:
        return self.root / "scenarios"

    def scenario_folder(self, game: AnyGame, case: Case) -> Path:
        """Where a case's scenario lies, once `generate_case` has made it."""
        return self.scenarios / f"{case.name}-{digest_of([case.recipe(), generator_digest(game)])[:12]}"

    def run_folder(self, key: str) -> Path:
        return self.root / "runs" / key[:32]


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
