"""python3 -m challenge inspect"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....cli.common import print_json, warn
from ....columns import aligned, words
from ....files import Json
from .closeups import night_closeup, tile_closeup
from .points import audit_run, load_run

SHOWN_PER_KIND = 10  # a season has a wait penalty for each of 180 nights


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run_dir", type=Path, metavar="RUN_DIR", help="a folder with a run's decisions.csv")
    add("--night", metavar="N", help="what happened on this night: its number from 1, its id or its date")
    add("--tile", metavar="ID", help="what happened to this tile")
    add("--scenario", help="a folder or a bundled name (the one in the run's run.json)")
    add("--all", action="store_true", help=f"list every penalty, not the {SHOWN_PER_KIND} largest of each kind")
    add("--json", action="store_true", help="print one JSON object")


def execute(args: argparse.Namespace) -> int:
    run = load_run(args.run_dir, args.scenario, warn)
    audit = audit_run(run)
    night = None if args.night is None else night_closeup(run, args.night.strip())
    tile = None if args.tile is None else tile_closeup(run, args.tile.strip())
    if args.json:
        print_json({**audit, "night": night, "tile": tile})
        return 0
    ending = ": ".join(str(each) for each in (audit["termination_reason"], audit["error"]) if each)
    lines = [f"{audit['scenario_id']}: total {audit['total']:,.6f}" + (f" ({ending})" if ending else "")]
    if night:
        lines += _night(night)
    if tile:
        lines += _tile(tile)
    if not night and not tile:
        lines += [*_points(audit), *_penalties(audit, args.all), *_behaviour(audit), *_finals(audit["finals"])]
    printable = ("".join(each if each.isprintable() else " " for each in line) for line in lines)  # reasons are free
    sys.stdout.buffer.write(("\n".join(printable) + "\n").encode(sys.stdout.encoding, "replace"))
    return 0


def _cell(value: object) -> str:
    return f"{value:,.2f}" if isinstance(value, float) else "-" if value in (None, "") else str(value)


def _table(title: str, records: Sequence[Json], keys: Sequence[str] = ()) -> list[str]:
    if not records:
        return ["", f"{title}: none"]
    keys = keys or list(records[0])
    left = [index for index, key in enumerate(keys) if any(isinstance(record[key], str) for record in records)]
    rows = [list(map(words, keys)), *([_cell(record[key]) for key in keys] for record in records)]
    return ["", title, *(f"  {line}" for line in aligned(rows, left))]


def _counts(counts: Json) -> str:
    return ", ".join(f"{words(key)} {count:,}" for key, count in counts.items())


def _points(audit: Json) -> Iterator[str]:
    yield from _table("Points", [{"term": words(term), "points": amount} for term, amount in audit["terms"].items()])
    yield from _table("Science and bonus by program", audit["programs"])
    yield from _table("Science and bonus by region", audit["regions"])
    yield from _table("Requests", audit["requests"], ("request_id", "status", "reward", "penalty"))


def _penalties(audit: Json, show_all: bool) -> list[str]:
    shown = []
    for kind in dict.fromkeys(each["kind"] for each in audit["penalties"]):
        listed = sorted((each for each in audit["penalties"] if each["kind"] == kind), key=lambda each: -each["amount"])
        rest = [] if show_all else listed[SHOWN_PER_KIND:]
        shown += listed[: len(listed) - len(rest)]
        if rest:
            amount = sum(each["amount"] for each in rest)
            shown.append({"kind": kind, "amount": amount, "cause": f"{len(rest)} more; --all lists them"})
    return _table("Penalties", shown)


def _behaviour(audit: Json) -> Iterator[str]:
    yield ""
    yield f"Repertoire: {_counts(audit['repertoire'])}"
    yield f"Outcomes: {_counts(audit['outcomes']) or 'none'}"
    yield f"Fallbacks: {'not recorded' if audit['fallbacks'] is None else audit['fallbacks']}"


def _finals(finals: Json | None) -> Iterator[str]:
    if not finals:
        return
    added = f"{finals['improving_repeats']} added {finals['repeat_points']:,.2f} points"
    yield f"Completed repeats: {finals['repeats']}, of which {added}"
    yield from _table("Tags", finals["tag_list"])
    yield from _table("Reports", finals["report_list"])
    for fault in finals["fault_list"]:
        yield ""
        yield f"Fault {fault['event_id']}: efficiency {fault['efficiency']:.2f} from {fault['start_utc']}"
        yield f"  {fault['exposures']} exposures under it, in {json.dumps(fault['scope'])}"
        after = f"after {fault['readings_before_report']} readings; repaired {fault['repaired_utc']}"
        yield f"  reported {fault['reported_utc']}, {after}" if fault["reported_utc"] else "  never reported"


def _decisions(lines: Sequence[Json]) -> list[str]:
    def what(line: Json) -> str:
        if line["outcome"] == "wait":
            return f"wait x {line['count']}" + (", avoidable" if line["penalty"] else "")
        parts = ("repeat" if line["repeat"] else line["action"], line["tile_id"], line["program"], line["request_id"])
        return " ".join(filter(None, parts))

    keys = ("decision_id", "night", "start_utc", "what", "outcome", "quality", "points", "penalty", "reason")
    return _table("Decisions", [{**line, "what": what(line)} for line in lines], keys)


def _night(night: Json) -> Iterator[str]:
    yield ""
    yield f"Night {night['number']} ({night['night_id']}): {night['open_slots']} of {night['slots']} slots open"
    yield f"  science and bonus {night['points']:,.2f}, penalties {night['penalty']:,.2f}"
    yield f"  events: {', '.join(night['events']) or 'none'}"
    yield from _decisions(night["decisions"])


def _tile(tile: Json) -> Iterator[str]:
    yield ""
    yield f"Tile {tile['tile_id']}: {tile['scheduling_class']} in {tile['region_id']}, {tile['exptime_seconds']} s"
    yield f"  science value {tile['science_value']:,.2f}, available {' to '.join(tile['available_utc'])}"
    yield from (f"  {key}: {', '.join(tile[key])}" for key in ("tags", "requests") if tile[key])
    yield f"  completed, for {tile['points']:,.2f}" if tile["completed"] else "  never completed"
    yield f"  completable from the start of {tile['completable_slots']} slots, on {tile['completable_nights']} nights"
    if best := tile["best_offer"]:
        yield f"  the best of those offered {best['points']:,.2f}, at {best['start_utc']}"
    yield from _decisions(tile["decisions"])
