"""The environment variables that an agent's process gets."""

from __future__ import annotations

import os
import re
import sys
from codecs import BOM_UTF8
from pathlib import Path

from ..formats.errors import Warn
from ..formats.files import MIB, read_text
from ..interface.game import AnyEpisode

PROTECTED_VARIABLES = ("PATH", "HOME", "TMPDIR", "LD_PRELOAD", "PYTHONPATH", "PYTHONSTARTUP")
NO_MODEL = {"MODEL_PROVIDER": "deterministic", "OBSERVER_MODEL_DISABLED": "1"}  # our agent's switch, and the platform's
_KEY = re.compile(r"[A-Z][A-Z0-9_]{0,63}")
_INLINE_COMMENT = re.compile(r"\s#")


def read_dotenv(path: Path, warn: Warn) -> dict[str, str]:
    """The settings of a `.env`, if there is one. Warnings never quote a line, since it may hold a key."""
    if not path.is_file():
        return {}
    settings = {}
    for number, raw in enumerate(read_text(path, MIB, errors="replace").splitlines(), 1):
        line, place = raw.strip(), f"{path}, line {number}"
        if not line or line.startswith("#"):
            continue
        key, equals, value = (part.strip() for part in line.partition("="))
        quoted = len(value) >= 2 and value[0] == value[-1] and value[0] in "'\""
        if not equals or not _KEY.fullmatch(key):
            warn(f"{place}: ignored, as on the platform; write NAME=value, in capitals, with no 'export'")
        elif key in PROTECTED_VARIABLES:
            warn(f"{place}: ignored, since the platform does not let .env set {key}")
        else:
            settings[key] = value[1:-1] if quoted else value
            if "\N{REPLACEMENT CHARACTER}" in value:
                warn(f"{place}: the value of {key} is not UTF-8, and arrives garbled; save the file as UTF-8")
            if not quoted and _INLINE_COMMENT.search(value):
                warn(f"{place}: the # and what follows are part of {key}, as on the platform; move the comment")
            if number == 1 and path.read_bytes().startswith(BOM_UTF8):
                warn(f"{place}: the platform would miss {key} behind the byte order mark; save it as UTF-8 without BOM")
    return settings


def run_variables(episode: AnyEpisode) -> dict[str, str]:
    """What the platform tells an agent about its run."""
    return {
        "PARTICIPANT_PROTOCOL": episode.protocol_version,
        "SAC_SCENARIO": episode.scenario.scenario_id,
        "SAC_WALLCLOCK_SECONDS": str(int(episode.clock.budget_seconds)),
        "SAC_LOCAL_RUNNER": "1",
    }


def base_environment(scratch: Path, *, inherit: bool) -> dict[str, str]:
    # Python cannot start on Windows without SYSTEMROOT.
    kept = {name: value for name, value in os.environ.items() if inherit or name in ("PATH", "SYSTEMROOT")}
    homes = dict.fromkeys(("USERPROFILE", "TEMP", "TMP") if sys.platform == "win32" else (), str(scratch))
    return {
        **kept,
        **homes,
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "LANG": "C.UTF-8",
        "LC_ALL": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONIOENCODING": "utf-8",
    }
