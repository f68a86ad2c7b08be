"""The fibre game's part of make-scenario."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...formats.errors import KitError, Warn
from ...formats.files import Json
from ...formats.folders import replacing
from ...interface.game import Flag
from ...world.nights import Night
from .cards.designs import BUNDLED, bundled_spec
from .cards.generate.draft import draw_card
from .cards.generate.folder import generate_card, write_card
from .cards.layout import CARD_FILES
from .cards.load import load_card
from .cards.spec import STATION_VARIANTS, Spec, adjusted, is_spec_folder, read_spec

FLAGS = (
    Flag("--seed", int, "(the base's)"),
    Flag("--days", int, "the number of nights (the base's)"),
    Flag("--start-date", str, "the first night (the base's)", "YYYY-MM-DD"),
    Flag("--targets", int, "the number of targets (the base's)"),
    Flag("--staff-notes", int, "add staff notes, and this many long unannounced closures", "CLOSURES"),
    Flag("--station", str, f"change a station card by one or more of {', '.join(STATION_VARIANTS)}", "NAME,NAME"),
)


def generate(base: Path, out: Path, options: Mapping[str, Any], warn: Warn) -> Json:
    spec = adjusted(_spec_at(base), **options)
    with replacing(out, lambda path: path.as_posix() in CARD_FILES) as staging:
        draft = draw_card(spec)
        write_card(draft, staging)
    sizes = len(draft.targets), spec.fiber["field"]["n_fibers"], len(draft.requests), len(draft.season.events)
    return {**_description(out, spec.card["name"], draft.calendar.nights, *sizes), "seed": spec.seed}


def _spec_at(base: Path) -> Spec:
    if is_spec_folder(base):
        return read_spec(base)
    if str(base) in BUNDLED:
        return bundled_spec(str(base))
    raise KitError(
        f"{base} is a finished card, which keeps neither its seed nor the generator's settings;"
        f" give --base a spec folder (one with card.json), or one of {', '.join(BUNDLED)}"
    )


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
