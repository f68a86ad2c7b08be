"""scenario_manifest.json: the digest of every file of a scenario."""

from __future__ import annotations

from pathlib import Path

from ....formats.configs import MAX_CONFIG_BYTES
from ....formats.errors import KitError, Warn, file_error
from ....formats.files import Json, read_json, sha256_of, write_json
from .columns import ANOMALIES, TABLES_DIR
from .config import Configs, config_path

MANIFEST_FILE = TABLES_DIR / "scenario_manifest.json"


def write_manifest(folder: Path, configs: Configs, row_counts: dict[str, int]) -> None:
    """`row_counts` is by table file name."""
    files: dict[Path, Json] = {config_path(Path(), name): {} for name in Configs._fields}
    files.update({TABLES_DIR / name: {"rows": rows} for name, rows in row_counts.items()})
    manifest = {
        "schema_version": "example3-scenario-manifest-v2",
        "scenario_id": configs.scenario["scenario_id"],
        "seed": configs.scenario["seed"],
        "global_wallclock_seconds": int(configs.workflow["global_wallclock_seconds"]),
        "files": {path.as_posix(): {**entry, "sha256": sha256_of(folder / path)} for path, entry in files.items()},
    }
    write_json(folder / MANIFEST_FILE, manifest)


def changed_files(folder: Path) -> list[str]:
    """The scenario's files whose digest is not the manifest's. Of absent ones, only the tags change a score."""
    listed = read_json(folder / MANIFEST_FILE, MAX_CONFIG_BYTES).get("files")
    if not isinstance(listed, dict) or not all(isinstance(entry, dict) for entry in listed.values()):
        raise file_error(folder / MANIFEST_FILE, None, "has no table of files")
    present = [*folder.glob("config/*"), *(folder / TABLES_DIR).glob("*")]
    names = sorted(path.relative_to(folder).as_posix() for path in present if path.is_file())
    changed = [name for name in names if name in listed and listed[name].get("sha256") != sha256_of(folder / name)]
    tags = ANOMALIES.path(Path()).as_posix()
    return [*changed, tags] if (tags in listed) != (tags in names) else changed


def check_manifest(folder: Path, warn: Warn) -> None:
    try:
        changed = changed_files(folder)
    except KitError as error:
        warn(f"cannot check the scenario against its manifest: {error}")
        return
    for name in changed:
        warn(f"{folder / name} no longer matches the scenario's manifest, so scores may differ from the platform's")
