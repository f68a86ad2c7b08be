"""An audit and its close-ups as text."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from ....formats.columns import counts_line, titled_table, words
from ....formats.files import Json

SHOWN_PER_KIND = 10  # a season has a wait penalty for each of 180 nights


def audit_lines(audit: Json, show_all: bool) -> list[str]:
    return [*_points(audit), *_penalties(audit, show_all), *_behaviour(audit), *_finals(audit["finals"])]


def _points(audit: Json) -> Iterator[str]:
    yield from titled_table(
        "Points", [{"term": words(term), "points": amount} for term, amount in audit["terms"].items()]
    )
    yield from titled_table("Science and bonus by program", audit["programs"])
    yield from titled_table("Science and bonus by region", audit["regions"])
    yield from titled_table("Requests", audit["requests"], ("request_id", "status", "reward", "penalty"))


def _penalties(audit: Json, show_all: bool) -> list[str]:
    shown = []
    for kind in dict.fromkeys(each["kind"] for each in audit["penalties"]):
        listed = sorted((each for each in audit["penalties"] if each["kind"] == kind), key=lambda each: -each["amount"])
        rest = [] if show_all else listed[SHOWN_PER_KIND:]
        shown += listed[: len(listed) - len(rest)]
        if rest:
            amount = sum(each["amount"] for each in rest)
            shown.append({"kind": kind, "amount": amount, "cause": f"{len(rest)} more; --all lists them"})
    return titled_table("Penalties", shown)


def _behaviour(audit: Json) -> Iterator[str]:
    yield ""
    yield f"Repertoire: {counts_line(audit['repertoire'])}"
    yield f"Outcomes: {counts_line(audit['outcomes']) or 'none'}"
    yield f"Fallbacks: {'not recorded' if audit['fallbacks'] is None else audit['fallbacks']}"


def _finals(finals: Json | None) -> Iterator[str]:
    if not finals:
        return
    added = f"{finals['improving_repeats']} added {finals['repeat_points']:,.2f} points"
    yield f"Completed repeats: {finals['repeats']}, of which {added}"
    yield from titled_table("Tags", finals["tag_list"])
    yield from titled_table("Reports", finals["report_list"])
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
    return titled_table("Decisions", [{**line, "what": what(line)} for line in lines], keys)


def night_lines(night: Json) -> Iterator[str]:
    yield ""
    yield f"Night {night['number']} ({night['night_id']}): {night['open_slots']} of {night['slots']} slots open"
    yield f"  science and bonus {night['points']:,.2f}, penalties {night['penalty']:,.2f}"
    yield f"  events: {', '.join(night['events']) or 'none'}"
    yield from _decisions(night["decisions"])


def tile_lines(tile: Json) -> Iterator[str]:
    yield ""
    yield f"Tile {tile['tile_id']}: {tile['scheduling_class']} in {tile['region_id']}, {tile['exptime_seconds']} s"
    yield f"  science value {tile['science_value']:,.2f}, available {' to '.join(tile['available_utc'])}"
    yield from (f"  {key}: {', '.join(tile[key])}" for key in ("tags", "requests") if tile[key])
    yield f"  completed, for {tile['points']:,.2f}" if tile["completed"] else "  never completed"
    yield f"  completable in {tile['completable_slots']} slots, on {tile['completable_nights']} nights"
    if best := tile["best_offer"]:
        yield f"  the best of those offered {best['points']:,.2f}, at {best['start_utc']}"
    yield from _decisions(tile["decisions"])
