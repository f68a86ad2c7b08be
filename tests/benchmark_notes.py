"""What notes are worth to our agent: python3 -m tests.benchmark_notes true|false [FLAG ...]

It compares the agent, advised by a loopback server that answers with the notes' true facts or with false ones, against
the agent alone on `fibre-notes`. The flags go to `compare`, such as --confirm.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from challenge.cli import main
from challenge.games.fibres.cards.generate.draft import draw_card
from challenge.games.fibres.suites import suite_cases
from challenge.paths import AGENT_DIR
from tests.fibres.oracle import serving


def compare(truthful, flags):
    cases = suite_cases("fibre-notes", confirm="--confirm" in flags)
    notes = [note for case in cases for note in draw_card(case.recipe()).notes]
    with serving(notes, truthful=truthful) as variables, tempfile.TemporaryDirectory() as scratch:
        advised, alone = Path(scratch, "advised"), Path(scratch, "alone")
        for folder in (advised, alone):
            shutil.copytree(AGENT_DIR, folder, ignore=shutil.ignore_patterns(".env"))
        (advised / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        return main(["compare", "--agent", str(advised), "--vs", str(alone), "--suite", "fibre-notes", *flags])


if __name__ == "__main__":
    if sys.argv[1:2] not in (["true"], ["false"]):
        sys.exit(__doc__)
    sys.exit(compare(sys.argv[1] == "true", sys.argv[2:]))
