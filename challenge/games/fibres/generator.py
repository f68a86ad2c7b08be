"""The fibre game's part of make-scenario."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ...formats.errors import KitError, Warn
from ...formats.files import Json
from ...formats.folders import replacing
from ...interface.game import Flag
from ...world.nights import Night
from .cards.bundled import bundled_folder
from .cards.designs import BUNDLED, bundled_spec
from .cards.generate.folder import generate_card
from .cards.layout import SCENARIO_FILE
from .cards.load import load_card
from .cards.spec import STATION_VARIANTS, adjusted, is_spec_folder
from .downloads.finding import pick_card, root_of
from .downloads.public import read_public_card, tables_folder
from .downloads.reading import read_download
from .like.fitting import fitted_spec
from .like.folders import is_card_file, is_spec_file, write_recipe_card, write_spec_folder
from .like.recipes import Recipe, card_recipe, spec_folder_recipe, varied
from .like.target_lists import parse_site, read_target_list, warn_of_unseen

FLAGS = (
    Flag("--seed", int, "(the base's)"),
    Flag("--days", int, "the number of nights (the base's)"),
    Flag("--start-date", str, "the first night (the base's)", "YYYY-MM-DD"),
    Flag("--targets", int, "the number of targets (the base's)"),
    Flag("--staff-notes", int, "add staff notes, and this many long unannounced closures", "CLOSURES"),
    Flag("--station", str, f"change a station card by one or more of {', '.join(STATION_VARIANTS)}", "NAME,NAME"),
    Flag("--design", str, "a bundled card or spec folder, whose climate a card's targets get (month-a)", "NAME"),
    Flag("--like", Path, "fit the climate to this run, or download, of the base", "RUN"),
    Flag("--card", str, "which card of that download", "NAME"),
    Flag("--targets-csv", Path, "your own targets: a table with at least the columns ra and dec", "FILE"),
    Flag("--site", str, "your own site, such as -24.6,-70.4,-4", "LAT,LON,UTC_OFFSET"),
    Flag("--write-spec", Path, "write the settings as a spec folder, to edit and to give as --base", "DIR"),
)


def generate(base: Path, out: Path, options: Mapping[str, Any], warn: Warn) -> Json:
    """If `out` is the folder of `write_spec`, only the spec is written."""
    rest = dict(options)
    design, like, card, listed, site, spec_out = (
        rest.pop(key, None) for key in ("design", "like", "card", "targets_csv", "site", "write_spec")
    )
    if card and not like:
        raise KitError("--card picks a card of the download that --like names")
    if spec_out and not is_spec_folder(spec_out) and any(spec_out.glob("*.csv")):
        raise KitError(f"{spec_out} holds tables and is no spec folder, so it is not replaced; choose another")
    recipe, printed = _recipe_at(base, design, like, card, warn)
    if listed:
        recipe = recipe._replace(targets=read_target_list(listed, recipe.spec, warn), footprint=None)
    recipe = varied(recipe, site and parse_site(site), **rest)
    spec = recipe.spec
    printed |= {"scenario_id": spec.card["name"], "seed": spec.seed}
    with ExitStack() as folders:
        if spec_out:
            write_spec_folder(recipe, folders.enter_context(replacing(spec_out, is_spec_file)))
            printed["spec"] = str(spec_out.resolve())
        if out != spec_out:
            draft = write_recipe_card(recipe, folders.enter_context(replacing(out, is_card_file)), warn)
            sizes = len(draft.targets), spec.fiber["field"]["n_fibers"], len(draft.requests), len(draft.season.events)
            printed |= _description(out, spec.card["name"], draft.calendar.nights, *sizes)
            if recipe.targets and not recipe.calendar:
                warn_of_unseen(draft, warn)
    return printed


def _recipe_at(base: Path, design: str | None, like: Path | None, card: str | None, warn: Warn) -> tuple[Recipe, Json]:
    """With what the fit found, if there is one. A bundled card keeps its targets only under a design or a fit."""
    is_bundled = str(base) in BUNDLED and not tables_folder(base) and not is_spec_folder(base)
    if is_bundled and not (design or like):
        return Recipe(bundled_spec(str(base))), {}
    if is_spec_folder(base) and not (base / SCENARIO_FILE).is_file():
        if design or like:
            raise KitError(f"{base} is a spec folder; --design and --like need a card, or its public files, as --base")
        return spec_folder_recipe(base, warn), {}
    public = read_public_card(bundled_folder(str(base)) if is_bundled else base, design)
    recipe = card_recipe(public, design)
    if not like:
        return recipe, {}
    spec, facts = fitted_spec(recipe.spec, read_download(pick_card(root_of(like), card), public), warn)
    return recipe._replace(spec=spec), {"like": facts}


def generate_trial(folder: Path) -> None:
    """One night of the demo card's design."""
    spec = adjusted(bundled_spec("v4-demo"), seed=1, days=1, targets=400)
    spec.card.update(name="pack-trial", card_id="trial", scenario_slug="pack-trial", observation_requests={})
    generate_card(spec, folder)


def describe(folder: Path, warn: Warn) -> Json:
    card = load_card(folder, warn)
    sizes = len(card.targets), card.instrument.n_fibers, len(card.requests), len(card.events)
    return _description(folder, card.scenario_id, card.nights, *sizes)


def _description(folder: Path, name: str, nights: list[Night], *sizes: int) -> Json:
    return {
        "scenario_id": name,
        "start_date": nights[0].night_date,
        "n_nights": len(nights),
        "n_slots": sum(len(night.slot_indices) for night in nights),
        **dict(zip(("n_targets", "n_fibers", "n_requests", "n_events"), sizes)),
        "contract": "v4-score-v1",
        "path": str(folder.resolve()),
    }
