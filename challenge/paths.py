"""Where the kit's own files lie, in a checkout and in an installed package."""

from __future__ import annotations

from pathlib import Path

from .errors import KitError

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries agent/ and scenarios/ inside the package; a checkout has them beside it.
IS_INSTALLED = (PACKAGE_DIR / "agent").is_dir()
KIT_ROOT = PACKAGE_DIR if IS_INSTALLED else PACKAGE_DIR.parent
WORK_ROOT = Path() if IS_INSTALLED else KIT_ROOT  # where the user's own agent/ and scenarios/ are by default
AGENT_DIR = KIT_ROOT / "agent"
SCENARIOS_DIR = KIT_ROOT / "scenarios"


def find_scenario(name: str | Path) -> Path:
    """The scenario folder that `name` means: a path, or else a fetched or bundled name."""
    for folder in (Path(name), WORK_ROOT / "scenarios" / name, SCENARIOS_DIR / name, KIT_ROOT / name):
        if (folder / "config").is_dir():
            return folder
    bundled = ", ".join(sorted(config.parent.name for config in SCENARIOS_DIR.glob("*/config")))
    raise KitError(
        f"{name} is not a scenario: give a folder that holds config/workflow_config.json, or one of {bundled}"
    )
