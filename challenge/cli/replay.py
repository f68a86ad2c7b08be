"""python3 -m challenge replay"""

from __future__ import annotations

import argparse
from pathlib import Path

from ..formats.errors import KitError
from ..games import game_of
from ..games.fibres.downloads.records import Download
from ..games.fibres.page.download import write_download_page
from ..interface.game import AnyRun, Shown
from ..paths import REPLAY_FILE
from ..run.stored import TRACE_FILES, as_shown, load_other_run
from .common import print_json, warn
from .opening import SOURCE_HELP, add_opening_arguments, open_other_download, open_run, output_folder, run_folder

PAGE_SUFFIXES = (".html", ".htm")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("run", nargs="?", type=Path, metavar="RUN", help=f"{SOURCE_HELP}; or a trace")
    source("--decisions", type=Path, metavar="TRACE", help="the same, as a flag")
    add_opening_arguments(parser)
    add("--vs", type=Path, metavar="OTHER_RUN", help="a second run of the scenario: its folder or its trace")
    add("--out", type=Path, help=f"the .html file to write, or its folder ({REPLAY_FILE} beside the trace)")


def execute(args: argparse.Namespace) -> int:
    source = args.run or args.decisions
    out = (args.out or output_folder(source, args)).resolve()
    if out.suffix.lower() not in PAGE_SUFFIXES or out.is_dir():
        if out.is_file():
            raise KitError(f"the page would replace {args.out}; give --out a folder, or a name that ends in .html")
        out /= REPLAY_FILE
    run = open_run(source, args)
    if isinstance(run, Download):
        return _replay_download(run, out, args)
    scenario = run.episode.scenario
    other = args.vs and _shown(load_other_run(run_folder(args.vs, args), scenario, warn), args.vs, source, args)
    out.parent.mkdir(parents=True, exist_ok=True)
    game_of(scenario).write_page(out, _shown(run, source, args.vs, args), other)
    totals = {"total": run.episode.total(), **({"vs_total": other.run.episode.total()} if other else {})}
    print_json({**totals, "replay": str(out)})
    return 0


def _replay_download(download: Download, out: Path, args: argparse.Namespace) -> int:
    other = args.vs and open_other_download(download, args.vs, args)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_download_page(out, download, other)
    print_json({"total": download.total, **({"vs_total": other.total} if other else {}), "replay": str(out)})
    return 0


def _shown(run: AnyRun, path: Path, other: Path | None, args: argparse.Namespace) -> Shown:
    """One agent may have played both runs, so beside another a run is also named by its place."""
    place = _place(path, other)
    return as_shown(
        run, f"{run.agent} ({place})" if run.agent and other else run.agent or place, run_folder(path, args)
    )


def _place(run: Path, other: Path | None) -> str:
    """The end of the run's path: as much of it as tells it from the other's."""

    def parts(path: Path) -> tuple[str, ...]:
        return (path.resolve().parent if path.name in TRACE_FILES else path.resolve()).parts

    ours, theirs = parts(run), parts(other) if other else ()
    count = next((n for n in range(1, len(ours)) if ours[-n:] != theirs[-n:]), 1)
    return "/".join(ours[-count:])
