"""The part of a card that anyone may have: its targets, footprint and calendar, and perhaps its config."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from ....formats.configs import read_config
from ....formats.errors import KitError, file_error
from ....formats.files import Json, read_text
from ....formats.shapes import TEXT
from ....formats.tables import read_records
from ....formats.zips import as_folder, folders_in, is_zip
from ....world.nights import MAX_NIGHTS, MAX_SLOTS, Calendar, Night, Slot
from ....world.sky import sun_position
from ..cards import config_shapes, layout
from ..cards.configs import fiber_problem, instrument_of, with_defaults
from ..cards.designs import BUNDLED, SUN_ALTITUDE_LIMIT_DEG, bundled_spec
from ..cards.generate.folder import scenario_config
from ..cards.load import read_footprint, read_targets
from ..cards.records import Card, Target
from ..cards.spec import Spec, is_spec_folder, read_spec

TABLES = TARGETS_FILE, FOOTPRINT_FILE, CALENDAR_FILE = "targets.csv", "footprint.csv", "v4_night_calendar.csv"
DUSK_TOLERANCE_DEG = 0.5  # of the Sun's altitude: two or three minutes, where the calendar is exact to a second
_SCENARIO_SHAPE = {key: shape for key, shape in config_shapes.SCENARIO.items() if key != "products"}


class PublicCard(NamedTuple):
    folder: Path
    config: Json  # v4_scenario.json
    fiber: Json
    score_text: str
    footprint: dict[str, list[tuple[float, float]]]
    targets: list[Target]
    calendar: Calendar

    def card(self) -> Card:
        """It has no weather, events or messages, so it cannot be played."""
        scoring, (nights, slots, _) = with_defaults(json.loads(self.score_text)), self.calendar
        known = self.folder, self.config, scoring, instrument_of(self.fiber), self.footprint, self.targets
        return Card(*known, nights, slots, weather=[], events=[], bulletins=[], forecasts=[], requests=[])


def design_spec(name: str) -> Spec:
    """What `--design` means."""
    if is_spec_folder(Path(name)):
        return read_spec(Path(name))
    if name not in BUNDLED:
        raise KitError(
            f"{name} is not a design: give a spec folder (one with card.json), or one of {', '.join(BUNDLED)}"
        )
    return bundled_spec(name)


def tables_folder(path: Path) -> Path | None:
    """Where the three tables lie in a card's folder or zip, which may have one outer folder."""
    top = as_folder(path)
    inner = folders_in(top) if top.is_dir() else []
    folders = (each for root in (top, *inner[: len(inner) == 1]) for each in (root, root / "public"))
    return next((each for each in folders if (each / CALENDAR_FILE).is_file()), None)


def has_public_tables(path: Path) -> bool:
    """A folder that merely holds one whole card is not that card."""
    tables = tables_folder(path)
    return tables is not None and (is_zip(path) or not (tables.parent / "truth").is_dir() or tables == path)


def is_public_only(path: Path) -> bool:
    """Whether these are a card's files with no truth beside them. A whole card's own public/ is such a folder."""
    if (path / layout.SCENARIO_FILE).is_file():
        return bool(tables_folder(path)) and not _has_truth(path)
    return has_public_tables(path)


def _has_truth(folder: Path) -> bool:
    products = read_config(folder / layout.SCENARIO_FILE, {"products?": {"weather_truth_csv?": TEXT}}).get("products")
    name = (products or {}).get("weather_truth_csv")
    return name is not None and (folder / "config" / name).parent.is_dir()


def read_public_card(path: Path, design: str | None) -> PublicCard:
    """The design supplies the site, the instrument and the scoring, if the card has no config/."""
    tables = tables_folder(path)
    if tables is None:
        raise KitError(f"{path} has no {CALENDAR_FILE}; give the folder of a card's {', '.join(TABLES)}")
    tables = tables if is_zip(path) or tables.name not in ("", "..") else tables.resolve()
    root = tables.parent if tables.name == "public" else tables
    if (root / layout.SCENARIO_FILE).is_file():
        configs = _read_configs(root)
    elif design:
        spec = design_spec(design)
        name = root.name or path.resolve().name
        config = {**scenario_config(spec), "name": name, "task_card": {"card_id": name}}
        configs = config, spec.fiber, spec.score_text
    else:
        raise KitError(
            f"{path} has no config/, which holds the site, the instrument and the scoring; copy in that of a card with"
            f" the same ones, or give --design one of {', '.join(BUNDLED)}"
        )
    lists = read_footprint(tables / FOOTPRINT_FILE), read_targets(tables / TARGETS_FILE)
    public = PublicCard(path, *configs, *lists, read_calendar(tables / CALENDAR_FILE))
    if not (root / layout.SCENARIO_FILE).is_file() and not _is_at_its_site(public):
        site = public.config["site"]["name"]
        raise file_error(tables / CALENDAR_FILE, None, f"these are not the nights of {site}; name another --design")
    return public


def _read_configs(root: Path) -> tuple[Json, Json, str]:
    config = read_config(root / layout.SCENARIO_FILE, _SCENARIO_SHAPE)
    fiber_path, score_path = (root / "config" / config[key] for key in ("fiber_config", "score_config"))
    fiber = read_config(fiber_path, config_shapes.FIBER)
    if problem := fiber_problem(fiber, config["site"]):
        raise file_error(fiber_path, None, problem)
    read_config(score_path, config_shapes.SCORE)
    return config, fiber, read_text(score_path)


def read_calendar(path: Path) -> Calendar:
    """The table of slots is private, but they are all of one length."""
    nights: list[Night] = []
    slots: list[Slot] = []
    slot_seconds = 0
    for line, (night_id, day, dusk_utc, dawn_utc, start_utc, end_utc, _, count) in read_records(path, layout.NIGHTS):
        slot_seconds = slot_seconds or (end_utc - start_utc) // max(1, count)
        if count < 1 or slot_seconds < 1 or count * slot_seconds != end_utc - start_utc:
            raise file_error(path, line, "slot_count must fill the night with slots as long as the first night's")
        if nights and start_utc < nights[-1].end_utc:
            raise file_error(path, line, f"{night_id} overlaps the night before it, or is out of order")
        if len(nights) == MAX_NIGHTS or len(slots) + count > MAX_SLOTS:
            raise file_error(path, line, f"more than the limit of {MAX_NIGHTS:,} nights or {MAX_SLOTS:,} slots")
        starts = enumerate(range(start_utc, end_utc, slot_seconds), 1)
        slots += [Slot(f"{night_id}-S{number:03d}", len(nights), when, when + slot_seconds) for number, when in starts]
        nights.append(
            Night(night_id, day, dusk_utc, dawn_utc, start_utc, end_utc, range(len(slots) - count, len(slots)))
        )
    if not nights:
        raise file_error(path, None, "has no nights")
    return Calendar(nights, slots, slot_seconds)


def _is_at_its_site(public: PublicCard) -> bool:
    sky, night = public.card().sky, public.calendar.nights[0]
    limit_deg = public.config["site"].get("sun_altitude_limit_deg", SUN_ALTITUDE_LIMIT_DEG)
    altitudes_deg = (sky.altitude_deg(sun_position(when), when) for when in (night.dusk_utc, night.dawn_utc))
    return all(abs(altitude_deg - limit_deg) < DUSK_TOLERANCE_DEG for altitude_deg in altitudes_deg)
