"""python3 -m challenge replay"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import KitError
from ..games.tiles.audit.points import load_other_run, load_run
from ..games.tiles.outputs import DECISIONS_FILE, REPLAY_FILE
from ..pages.writing import ShownRun, write_replay
from .common import print_json, warn

PAGE_SUFFIXES = (".html", ".htm")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("run", nargs="?", type=Path, metavar="RUN", help="a run's folder, or a decisions.csv")
    source("--decisions", type=Path, metavar="CSV", help="the same, as a flag")
    add("--scenario", help="a folder or a bundled name (the one in the run's run.json)")
    add("--vs", type=Path, metavar="OTHER_RUN", help="a second run of the scenario: its folder or its decisions.csv")
    add("--out", type=Path, help=f"the .html file to write, or its folder ({REPLAY_FILE} beside the CSV)")


def execute(args: argparse.Namespace) -> int:
    source = args.run or args.decisions
    out = (args.out or (source if source.is_dir() else source.parent)).resolve()
    if out.suffix.lower() not in PAGE_SUFFIXES or out.is_dir():
        if out.is_file():
            raise KitError(f"the page would replace {args.out}; give --out a folder, or a name that ends in .html")
        out /= REPLAY_FILE
    run = load_run(source, args.scenario, warn)
    ending = (str(each or "") for each in (run.termination_reason, run.record.get("error")))
    shown = ShownRun(run.survey, _name(source, args.vs), *ending)
    other = args.vs and ShownRun(load_other_run(args.vs, run.survey.scenario, warn), _name(args.vs, source))
    out.parent.mkdir(parents=True, exist_ok=True)
    print_json({**write_replay(out, shown, other), "replay": str(out)})
    return 0


def _name(run: Path, other: Path | None) -> str:
    """The end of the run's path: as much of it as tells it from the other's."""

    def parts(path: Path) -> tuple[str, ...]:
        return (path.resolve().parent if path.name == DECISIONS_FILE else path.resolve()).parts

    ours, theirs = parts(run), parts(other) if other else ()
    count = next((n for n in range(1, len(ours)) if ours[-n:] != theirs[-n:]), 1)
    return "/".join(ours[-count:])
