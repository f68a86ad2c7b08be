"""What `inspect`, `replay` and `export` open: a run that can be played again, or a download from the website."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from ..formats.errors import KitError
from ..formats.zips import is_zip
from ..games import find_scenario
from ..games.fibres.downloads.finding import has_results, is_download, pick_card, root_of
from ..games.fibres.downloads.public import is_public_only, read_public_card
from ..games.fibres.downloads.reading import read_download
from ..games.fibres.downloads.records import Download
from ..interface.game import AnyRun
from ..run.stored import TRACE_FILES, OtherScenario, load_run
from .common import warn

SOURCE_HELP = "the folder that a run wrote, or a download from the website: its zip, its folder or one card's"


def add_opening_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scenario", help="a folder or a bundled name (the one in run.json); for a download, the card's public files")
    add("--card", metavar="NAME", help="which card of a download, such as 2-b, 2 or b")
    add("--design", metavar="NAME", help="the bundled card whose config stands in, if the public files have none")


def open_run(path: Path, args: argparse.Namespace) -> AnyRun | Download:
    """A download is played again only on a whole card, and then it must score as its report says."""
    folder = path.parent if path.name in TRACE_FILES else path
    is_public = bool(args.scenario) and is_public_only(Path(args.scenario))
    if args.design and not is_public:
        raise KitError("--design completes a card's public files; give those as --scenario")
    if not is_download(folder) and not (is_public and has_results(folder)):
        if args.card:
            raise KitError(f"--card picks a card of a download, and {path} is none")
        return load_run(path, args.scenario, warn)
    chosen = pick_card(root_of(folder), args.card)
    if not args.scenario or is_public:
        return read_download(chosen, read_public_card(Path(args.scenario), args.design) if is_public else None)
    game, scenario = find_scenario(args.scenario)
    if not game.is_on_website:
        raise KitError(f"{path} is a run on a card, and {args.scenario} is a scenario of {game.name}")
    try:
        return load_run(chosen, scenario, warn)
    except OtherScenario as error:
        raise KitError(
            f"{error.difference}. A download needs no weather: leave out --scenario, or give only the card's public"
            f" files, such as {scenario / 'public'}"
        ) from None


def open_other_download(download: Download, path: Path, args: argparse.Namespace) -> Download:
    """The `--vs` of a download. A run of our own is read from its files too."""
    public = read_public_card(Path(args.scenario), args.design) if args.scenario else None
    other = read_download(pick_card(root_of(path.parent if path.name in TRACE_FILES else path), args.card), public)
    if (other.scenario_id, other.calendar.slots[0]) != (download.scenario_id, download.calendar.slots[0]):
        raise KitError(
            f"{path} is a run of another card, {other.scenario_id}; --vs needs one of {download.scenario_id}"
        )
    return other


def run_folder(path: Path, args: argparse.Namespace) -> Path:
    return pick_card(root_of(path), args.card) if is_download(path) else path


def output_folder(path: Path, args: argparse.Namespace) -> Path:
    """Where a file that is made from a run goes. A zip's go into a folder of its name, as if it were unpacked."""
    if not is_download(path):
        return path if path.is_dir() else path.parent
    chosen = pick_card(root_of(path), args.card)
    if not is_zip(path):
        return chosen
    return path.with_suffix("") / ("" if str(chosen) == str(path) else re.sub(r"[^\w-]", "_", chosen.name))
