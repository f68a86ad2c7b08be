"""python3 -m challenge log"""

from __future__ import annotations

import argparse
import re
import shlex
from pathlib import Path

from ..formats.columns import aligned
from ..formats.errors import KitError
from ..formats.files import Json
from ..lab.comparing.judging import TOTAL
from ..lab.comparing.wording import gain_of, judged_by, seeds_of
from ..lab.experiments import DEFAULT_LOG, read_entries
from .common import check_positive, print_json, warn

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")  # within a word an underscore is plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--log", type=Path, default=DEFAULT_LOG, metavar="FILE", help=f"the log to read ({DEFAULT_LOG})")
    add("--last", type=int, metavar="N", help="only the latest N results")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--markdown", action="store_true", help="print a table for EXPERIMENTS.md, with the commands")
    form("--json", action="store_true", help="print one JSON object")


def execute(args: argparse.Namespace) -> int:
    check_positive({"--last": args.last})
    if not args.log.is_file():
        raise KitError(f"there is no {args.log}; compare and tune write one in the folder where they run")
    entries = read_entries(args.log, warn)[-(args.last or 0) :]
    if args.json:
        print_json({"experiments": entries})
    else:
        print("\n".join(_markdown(entries) if args.markdown else _plain(entries)))
    return 0


def _idea(entry: Json) -> str:
    sides = f"{entry['agent']['label']} against {entry['vs']['label']}"
    return " ".join((f"{entry['note']} ({sides})" if entry["note"] else sides).split())


def _outcome(entry: Json) -> list[str]:
    flagged = entry["agent"]["flagged_runs"] + entry["vs"]["flagged_runs"]
    judge = judged_by(str(entry.get("judge", TOTAL)))
    verdict = entry["verdict"] + judge + (f", with {flagged} flagged runs" if flagged else "")
    return [seeds_of(entry["suite"], entry["confirm"], entry["scenarios"]), gain_of(entry), verdict]


def _plain(entries: list[Json]) -> list[str]:
    rows = [[entry["time_utc"], entry["command"][0], *_outcome(entry), _idea(entry)] for entry in entries]
    return aligned([["Time", "command", "seeds", "gain", "verdict", "idea"], *rows], (0, 1, 2, 4, 5))


def _markdown(entries: list[Json]) -> list[str]:
    rows = [["Idea", "Seeds", "Gain", "Verdict", "Command"], ["---"] * 5]
    for entry in entries:
        texts = (_MARKUP.sub(r"\\\g<0>", text) for text in (_idea(entry), *_outcome(entry)))
        rows.append([*texts, _code(shlex.join(["python3", "-m", "challenge", *entry["command"]]))])
    return [f"| {' | '.join(row)} |" for row in rows]


def _code(text: str) -> str:
    """A code span in a table's cell. Its fence is longer than any run of backticks within."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return fence + " ".join(text.replace("|", "\\|").splitlines()) + fence
