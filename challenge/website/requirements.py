"""requirements.txt: the lines that the platform accepts, and the imports that they provide."""

from __future__ import annotations

import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from ..formats.errors import KitError
from ..formats.files import MIB, read_text

REQUIREMENTS_FILE = "requirements.txt"

_SPECIFIER = r"(?:===?|~=|!=|<=?|>=?)\s*[\w.*+!-]+"
_SPECIFIERS = rf"{_SPECIFIER}(?:\s*,\s*{_SPECIFIER})*"
_REQUIREMENT = re.compile(
    rf"(?P<name>[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(?:\[[\w.,\s-]*\]\s*)?(?:{_SPECIFIERS}\s*|\({_SPECIFIERS}\)\s*)?"
    r"""(?:;(?!.*\s--)[\w\s.,'"()<>=!~*+-]+)?""",
    re.ASCII,
)
_ARCHIVE_SUFFIXES = (".whl", ".zip", ".egg", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz")
_IMPORT_NOTE = re.compile(r"\s*import\s+([\w.]+)")
MAX_LINE_CHARACTERS = 1_000  # a pinned package with a marker has about 100

# Well-known packages whose import name cannot be guessed, for when they are not installed here.
_IMPORT_NAMES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "opencv_python": "cv2",
    "opencv_python_headless": "cv2",
    "pillow": "pil",
    "protobuf": "google_protobuf",
    "scikit_image": "skimage",
    "scikit_learn": "sklearn",
}


def normal_name(name: str) -> str:
    """One spelling for a package or a dotted module: google-genai and google.genai are alike."""
    return re.sub(r"[-_.]+", "_", name).lower()


def provided_modules(path: Path) -> set[str]:
    """The normal names of the modules that the file's packages provide. Errors quote no line: URLs hold passwords."""
    modules, refused = set(), []
    for number, raw in enumerate(read_text(path, MIB).splitlines() if path.exists() else (), 1):
        line, _, comment = (part.strip() for part in raw.partition("#"))
        if not line:
            continue
        match = _REQUIREMENT.fullmatch(line) if len(line) <= MAX_LINE_CHARACTERS else None
        if not match or match["name"].lower().endswith(_ARCHIVE_SUFFIXES):
            refused.append(f"line {number}")
            continue
        modules |= _modules_of(match["name"])
        if note := _IMPORT_NOTE.match(comment):
            modules.add(normal_name(note[1]))
    if refused:
        raise KitError(
            f"{path}, {', '.join(refused)}: the platform takes a package's name and version, such as numpy>=1.26, "
            "but no option, URL, path or archive"
        )
    return modules


def _modules_of(package: str) -> set[str]:
    name = normal_name(package)
    modules = {name, re.sub(r"^python_|^py|_python$", "", name), _IMPORT_NAMES.get(name, name)}
    with suppress(metadata.PackageNotFoundError):
        modules |= {normal_name(file.parts[0].partition(".")[0]) for file in metadata.files(package) or ()}
    return modules
