"""python3 -m challenge export"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..formats.errors import KitError
from ..lab.export import export_episode
from ..run.outputs import RESULT_FILES
from ..run.stored import load_run
from .common import add_stored_run_arguments, warn

EXPORT_FILE = "steps.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_stored_run_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="FILE", help=f"the file to write ({EXPORT_FILE} in RUN_DIR)")


def execute(args: argparse.Namespace) -> int:
    run = load_run(args.run_dir, args.scenario, warn)
    out = args.out or (args.run_dir if args.run_dir.is_dir() else args.run_dir.parent) / EXPORT_FILE
    if out.exists() and (out.name in RESULT_FILES or out.samefile(args.run_dir)):
        raise KitError(f"{out} belongs to a run; give --out the name of a new file")
    export_episode(run.episode, out)
    print(out)
    return 0
