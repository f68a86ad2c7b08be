"""observer.project.json, which tells the platform how to start an agent in any language."""

from __future__ import annotations

import re
from pathlib import Path, PurePosixPath
from typing import Any

from ..formats.errors import file_error, quote
from ..formats.files import Json, read_json
from ..formats.shapes import Shape, ShapeError, check_shape, exactly, rule

MANIFEST_FILE = "observer.project.json"
MAX_MANIFEST_BYTES = 64 << 10
REGISTRIES = ("docker.io", "ghcr.io", "mcr.microsoft.com", "quay.io")  # from which the platform takes an image
_VARIABLE = re.compile(r"(?!OBSERVER_|GITHUB_|SUPABASE_|ACTIONS_)[A-Z][A-Z0-9_]{0,63}")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _is_command(value: object) -> bool:
    return isinstance(value, list) and 1 <= len(value) <= 128 and all(_is_text(word) and word for word in value)


def _is_inner_folder(value: Any) -> bool:
    return _is_text(value) and not re.search(r"^/|[\\:]", value) and ".." not in PurePosixPath(value).parts


def _is_environment(value: object) -> bool:
    if not isinstance(value, dict) or len(value) > 32:
        return False
    return all(_VARIABLE.fullmatch(name) and _is_text(text) and len(text) <= 4096 for name, text in value.items())


_SHAPE: Shape = {
    "schema_version?": exactly("observer-project-v1"),
    "protocol?": exactly("jsonl-v4", "jsonl-v2", "jsonl"),
    "image": rule(lambda value: _is_text(value) and value, "a container image, such as python:3.12-slim"),
    "run": rule(_is_command, 'a list of 1 to 128 words, such as ["python3", "-u", "agent.py"]'),
    "build?": rule(
        lambda value: isinstance(value, list) and len(value) <= 16 and all(map(_is_command, value)),
        "a list of up to 16 commands, each a list of words",
    ),
    "working_directory?": rule(_is_inner_folder, "a folder of the project, with forward slashes"),
}


def read_manifest(path: Path) -> Json:
    """The manifest, if it can be followed here. `platform_objection` has the rest of the platform's rules."""
    if path.stat().st_size > MAX_MANIFEST_BYTES:
        raise file_error(path, None, f"larger than the platform's {MAX_MANIFEST_BYTES >> 10} KiB")
    manifest = read_json(path)
    try:
        check_shape(manifest, _SHAPE)
    except ShapeError as error:
        raise file_error(path, None, str(error)) from None
    if not _is_environment(manifest.get("environment", {})):  # not quoted, since it may hold a key
        cause = "environment must hold up to 32 texts of up to 4,096 characters, with names in capitals"
        raise file_error(path, None, f"{cause} that do not start with OBSERVER_, GITHUB_, SUPABASE_ or ACTIONS_")
    if not (path.parent / manifest.get("working_directory", ".")).is_dir():
        raise file_error(path, None, "working_directory is not a folder beside this file")
    return manifest


def platform_objection(manifest: Json) -> str | None:
    """Why the platform would refuse a manifest that works here."""
    folder = manifest.get("working_directory", ".")
    if folder != (plain := PurePosixPath(folder).as_posix()):
        return f"the platform refuses the working_directory {quote(folder)}; write {quote(plain)}"
    host, has_path, _ = manifest["image"].partition("/")
    if has_path and re.search(r"[.:]|^localhost$", host) and host not in REGISTRIES:
        return f"the platform refuses an image from {quote(host)}; it takes those of {', '.join(REGISTRIES)}"
    if manifest["run"][0].startswith("-"):
        return "the platform refuses a run that starts with -; its first word must be a program, such as python3"
    return None


def python_manifest(script: str) -> Json:
    return {
        "schema_version": "observer-project-v1",
        "protocol": "jsonl-v4",
        "image": "python:3.12-slim",
        "run": ["python3", "-u", script],
    }
