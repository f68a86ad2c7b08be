"""python3 -m challenge export"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..formats.errors import KitError
from ..games.fibres.downloads.records import Download
from ..games.fibres.downloads.steps import step_records
from ..lab.export import export_episode, write_records
from ..run.outputs import RESULT_FILES
from .opening import SOURCE_HELP, add_opening_arguments, open_run, output_folder

EXPORT_FILE = "steps.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_dir", type=Path, metavar="RUN_DIR", help=SOURCE_HELP)
    add_opening_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="FILE", help=f"the file to write ({EXPORT_FILE} in RUN_DIR)")


def execute(args: argparse.Namespace) -> int:
    run = open_run(args.run_dir, args)
    out = args.out or output_folder(args.run_dir, args) / EXPORT_FILE
    if out.exists() and (out.name in RESULT_FILES or out.samefile(args.run_dir)):
        raise KitError(f"{out} belongs to a run; give --out the name of a new file")
    out.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(run, Download):
        write_records(out, step_records(run))
    else:
        export_episode(run.episode, out)
    print(out)
    return 0
