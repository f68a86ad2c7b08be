"""Writing a recipe: as a card to play, or as a spec folder to edit."""

from __future__ import annotations

import json
from pathlib import Path

from ....formats.errors import Warn
from ....formats.files import write_json, write_text
from ....formats.tables import format_table
from ....world.nights import night_row
from ..cards import layout
from ..cards.generate.draft import Draft, calendar_of
from ..cards.generate.folder import footprint_rows, target_row, write_card
from ..cards.spec import SPEC_FILES, check_spec
from ..downloads.public import CALENDAR_FILE, FOOTPRINT_FILE, TABLES, TARGETS_FILE
from .recipes import KEPT_CLIMATE, KEPT_SETTINGS, Recipe, draw_recipe


def is_card_file(path: Path) -> bool:
    return path.as_posix() in (*layout.CARD_FILES, KEPT_CLIMATE, KEPT_SETTINGS)


def is_spec_file(path: Path) -> bool:
    return path.as_posix() in (*SPEC_FILES, *TABLES)


def write_recipe_card(recipe: Recipe, folder: Path, warn: Warn) -> Draft:
    draft = draw_recipe(recipe, warn)
    write_card(draft, folder)
    if recipe.targets:
        write_json(folder / KEPT_SETTINGS, draft.spec.card)
        write_text(folder / KEPT_CLIMATE, _in_own_order(draft.spec.weather))
    return draft


def write_spec_folder(recipe: Recipe, folder: Path) -> None:
    """The calendar is left out if the site and the dates give the same, so that editing those takes effect."""
    spec, targets, footprint, calendar = recipe
    check_spec(spec)
    for name, text in zip(SPEC_FILES, (*map(_in_own_order, spec[:-1]), spec.score_text)):
        write_text(folder / name, text)
    if targets:
        write_text(folder / TARGETS_FILE, format_table(layout.TARGETS, map(target_row, targets)))
    if footprint:
        write_text(folder / FOOTPRINT_FILE, format_table(layout.FOOTPRINT, footprint_rows(footprint)))
    if calendar and calendar != calendar_of(spec):
        write_text(folder / CALENDAR_FILE, format_table(layout.NIGHTS, map(night_row, calendar.nights)))


def _in_own_order(config: object) -> str:
    """Sorting the keys of `scope_weights` would change what a seed draws."""
    return json.dumps(config, indent=2) + "\n"
