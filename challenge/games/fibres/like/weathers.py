"""Many weathers of one card, for `compare` and `tune`."""

from __future__ import annotations

import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ....formats.errors import ignore
from ..cards.layout import SCENARIO_FILE
from ..cards.spec import is_spec_folder
from ..downloads.public import read_public_card
from .folders import write_recipe_card
from .recipes import Recipe, card_recipe, spec_folder_recipe, varied


class WeatherCase(NamedTuple):
    """The card that `make-scenario --base FOLDER --seed SEED` writes."""

    name: str
    seed: int
    folder: Path
    digest: str  # of the recipe

    def recipe(self) -> object:
        return self.seed, self.digest

    def generate(self, folder: Path) -> None:
        write_recipe_card(varied(_recipe_at(self.folder), seed=self.seed), folder, ignore)


def weather_case(folder: Path, seed: int) -> WeatherCase:
    name = re.sub(r"[^\w.-]", "_", folder.stem if folder.is_file() else folder.name)
    return WeatherCase(f"{name}-{seed}", seed, folder, _digest(folder, _stamps(folder)))


def _recipe_at(folder: Path) -> Recipe:
    if is_spec_folder(folder) and not (folder / SCENARIO_FILE).is_file():
        return spec_folder_recipe(folder, ignore)
    return card_recipe(read_public_card(folder, None), None)


def _stamps(folder: Path) -> tuple[str, ...]:
    files = [folder] if folder.is_file() else sorted(filter(Path.is_file, folder.rglob("*")))
    return tuple(f"{path} {path.stat().st_mtime_ns} {path.stat().st_size}" for path in files)


@lru_cache(maxsize=8)
def _digest(folder: Path, stamps: tuple[str, ...]) -> str:
    """Reading a season's targets takes half a second, so the seeds of one card share it."""
    return hashlib.sha256(json.dumps(_recipe_at(folder), default=repr).encode()).hexdigest()
