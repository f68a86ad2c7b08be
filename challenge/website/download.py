"""Downloading a scenario. Only names that this file lists ever become paths, whatever the server sends."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from ..formats.configs import MAX_CONFIG_BYTES
from ..formats.errors import KitError, quote
from ..formats.files import Json, read_json, sha256_of
from ..games.tiles.scenario import columns
from ..games.tiles.scenario.config import Configs, config_path
from ..games.tiles.scenario.manifest import MANIFEST_FILE, changed_files
from ..games.tiles.scenario.replace import replacing_scenario
from .client import Client, HttpError

_LIST = (
    "/rest/v1/scenarios?select=slug,name,description,n_nights,n_slots,n_tiles,n_requests,global_wallclock_seconds,"
    "weather_public,forecasts_public,events_public,is_active&order=slug"
)
_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")

_PUBLIC_TABLES = (
    columns.NIGHTS,
    columns.SLOTS,
    columns.TILES,
    columns.TARGETS,
    columns.REQUESTS,
    columns.REQUEST_TILES,
)
PUBLIC_FILES = (
    MANIFEST_FILE,
    *(config_path(Path(), name) for name in Configs._fields),
    *(table.path(Path()) for table in _PUBLIC_TABLES),
    columns.TABLES_DIR / columns.WINDOWS_FILE,
    *(columns.TABLES_DIR / f"{name}_metadata.json" for name in ("calendar", "catalog", "observation_request")),
)
# The flag of the scenario's row that makes each other file public.
FLAGGED_FILES = {
    columns.WEATHER.path(Path()): "weather_public",
    columns.TABLES_DIR / "weather_metadata.json": "weather_public",
    columns.FORECASTS.path(Path()): "forecasts_public",
    columns.EVENTS.path(Path()): "events_public",
}
TAGS_FILE = columns.ANOMALIES.path(Path())  # finals only, and with no flag of its own


def active_scenarios(client: Client) -> list[Json]:
    return [row for row in client.rows(_LIST) if row.get("is_active")]


def find_row(client: Client, slug: str) -> Json:
    if not _SLUG.fullmatch(slug):
        raise KitError(f"{quote(slug)} is not a scenario's name, which has only letters, digits, '.', '_' and '-'")
    rows = active_scenarios(client)
    for row in rows:
        if row.get("slug") == slug:
            return row
    known = ", ".join(client.shown(row.get("slug")) for row in rows)
    raise KitError(f"the website has no scenario {slug}; it has {known or 'none'}")


def fetch_scenario(client: Client, row: Json, out: Path) -> list[Path]:
    """Replace `out` once every file has come and matches the manifest. Returns the files that are hidden."""

    def download(name: Path) -> None:
        content = client.download(f"/storage/v1/object/scenarios/{row['slug']}/{name.as_posix()}")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

    hidden = [name for name, flag in FLAGGED_FILES.items() if not row.get(flag)]
    with replacing_scenario(out) as folder:
        for name in (*PUBLIC_FILES, *FLAGGED_FILES):
            if name not in hidden:
                download(name)
        digests = _listed_digests(folder)
        if TAGS_FILE.as_posix() in digests:
            try:
                download(TAGS_FILE)
            except HttpError as error:
                if error.status >= 500:
                    raise
                hidden.append(TAGS_FILE)
        if changed := [name for name in changed_files(folder) if Path(name) not in hidden]:
            raise KitError(f"{', '.join(changed)} came with the wrong SHA-256, so {out} is left as it was; try again")
        for name in hidden:  # a copy that the user already has is kept, if it belongs to this very scenario
            if (out / name).is_file() and sha256_of(out / name) == digests.get(name.as_posix()):
                shutil.copyfile(out / name, folder / name)
    return hidden


def _listed_digests(folder: Path) -> Json:
    try:
        listed = read_json(folder / MANIFEST_FILE, MAX_CONFIG_BYTES)["files"]
        return {name: entry["sha256"] for name, entry in listed.items()}
    except (KitError, KeyError, TypeError, AttributeError):
        raise KitError(f"the website's {MANIFEST_FILE.name} has no table of digests, so nothing is kept") from None
