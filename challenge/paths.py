"""Where the kit's own files lie, in a checkout and in an installed package, and what its outputs are called."""

from __future__ import annotations

from pathlib import Path

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries agent/ and scenarios/ inside the package; a checkout has them beside it.
IS_INSTALLED = (PACKAGE_DIR / "agent").is_dir()
KIT_ROOT = PACKAGE_DIR if IS_INSTALLED else PACKAGE_DIR.parent
WORK_ROOT = Path() if IS_INSTALLED else KIT_ROOT  # where the user's own agent/ and scenarios/ are by default
AGENT_DIR = KIT_ROOT / "agent"
SCENARIOS_DIR = KIT_ROOT / "scenarios"

# What a run of any game leaves in its folder.
DECISIONS_FILE = "decisions.csv"
REPORT_FILE = "score_report.json"
WORKFLOW_FILE = "workflow_result.json"
RUN_FILE = "run.json"  # ours: what the competition's files leave out
LOG_FILE = "agent.log"
REPLAY_FILE = "decision_replay.html"
COMPARISON_FILE = "comparison.json"
TUNING_FILE = "tuning.json"
TUNING_PAGE_FILE = "tuning.html"
CACHE_TAG = "CACHEDIR.TAG"  # the convention by which backup tools, and we, know a cache
