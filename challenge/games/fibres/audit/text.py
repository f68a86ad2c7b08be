"""An audit and its close-ups as text."""

from __future__ import annotations

from collections.abc import Iterator
from math import floor, fsum

from ....formats.columns import counts_line, titled_table, words
from ....formats.files import Json
from .logs import TRUE_KINDS
from .reports import HOUR_SECONDS

SHOWN_MISSING = 10  # a weak agent misses a thousand required targets
SHOWN_ROWS = 10  # of a longer table; a station card has up to 266 faults and 800 pauses
QUOTE_CHARACTERS = 40


def audit_lines(audit: Json, show_all: bool) -> Iterator[str]:
    yield from titled_table("Points", [{"term": words(term), "points": each} for term, each in audit["terms"].items()])
    distance = audit["ceiling"] - audit["total"]
    yield from _split(f"{distance:,.2f} below the ceiling of {audit['ceiling']:,.2f}", "points", audit["shortfall"])
    yield from _split("Fibre time", "hours", {key: each / HOUR_SECONDS for key, each in audit["fibre_seconds"].items()})
    yield from titled_table("Targets by class", audit["classes"])
    yield from titled_table("Best hits by program and band", audit["programs"])
    missing = audit["required_missing"]
    yield from titled_table("Required targets missing", missing if show_all else missing[:SHOWN_MISSING])
    if len(missing) > SHOWN_MISSING and not show_all:
        yield f"  and {len(missing) - SHOWN_MISSING:,} more; --all lists them"
    yield from titled_table("Requests", audit["requests"])
    faults = [{**fault, "efficiency": f"{fault['efficiency']:.3f}"} for fault in audit["faults"]]  # a job's is 0.005
    yield from _costliest("Faults, with the open hours until each was reported or ended", faults, show_all)
    if audit["station"]:
        yield from _station_lines(audit["station"], show_all)
    yield ""
    if audit["fault_summary"]["begun"]:
        yield _fault_line(audit["fault_summary"], audit["reports"]["faults_reported"])
    fines = f" in {count:,} fine{'s' * (count > 1)}" if (count := audit["fault_summary"]["fines"]) else ""
    yield "False reports: {false_reports}, which cost {false_report_points:,.2f}".format(**audit["reports"]) + fines
    if loss := audit["data_loss"]:
        yield f"Data loss at {loss['at_utc']}: {loss['exposures']:,} exposures, from observe index {loss['first']}"
    yield "Open hours: {exposing:,.1f} exposing, {idle:,.1f} idle".format(**audit["open_hours"])
    yield f"Assignments: {counts_line(audit['assignments'])}"
    yield f"Repertoire: {counts_line(audit['repertoire'])}"
    yield f"Fallbacks: {audit['fallbacks']}"


def _shortened(title: str, rows: list[Json], show_all: bool) -> Iterator[str]:
    yield from titled_table(title, rows if show_all else rows[:SHOWN_ROWS])
    if len(rows) > SHOWN_ROWS and not show_all:
        yield f"  and {len(rows) - SHOWN_ROWS:,} more; --all lists them"


def _costliest(title: str, rows: list[Json], show_all: bool) -> Iterator[str]:
    """In time order if all are shown."""
    if len(rows) > SHOWN_ROWS and not show_all:
        title, rows = f"{title}; the costliest first", sorted(rows, key=lambda row: -row["points_lost"])
    return _shortened(title, rows, show_all)


def _fault_line(summary: Json, reported: int) -> str:
    delay = summary["median_delay_open_minutes"]
    return (
        f"Faults reported: {reported:,} of {summary['begun']:,} ({100 * summary['reported_share']:.1f} %)"
        + ("" if delay is None else f", the median after {delay:,.1f} minutes of open sky")
        + f"; about {summary['points_lost']:,.0f} points of science were lost until then"
    )


def _station_lines(station: Json, show_all: bool) -> Iterator[str]:
    yield from titled_table("Troubles, with an estimate of the science that they cost", station["troubles"])
    entered = [pause for pause in station["pauses"] if pause["exposures"]]
    lost = fsum(pause["points_lost"] for pause in entered)
    title = f"Pauses that an exposure ran into ({len(entered):,} of {len(station['pauses']):,}, {lost:,.0f} points)"
    yield from _costliest(title, entered, show_all)
    completed, possible = (sum(alert[key] for alert in station["alerts"]) for key in ("completed", "possible"))
    yield from titled_table(f"Alerts ({completed} completed, of {possible} that could be)", station["alerts"])
    if station["logs"]["read"] or station["logs"]["missed"]:
        yield from _log_lines(station["logs"], show_all)


def _log_lines(logs: Json, show_all: bool) -> Iterator[str]:
    def counts(kind: str) -> Json:
        verdicts = [each["verdict"] if each["is_sure"] else "unsure" for each in logs["read"] if each["kind"] == kind]
        missed = sum(each["kind"] in TRUE_KINDS[kind] for each in logs["missed"])
        return {"kind": kind, **{key: verdicts.count(key) for key in ("right", "wrong", "unsure")}, "missed": missed}

    def row(fact: Json, verdict: str, read_utc: str | None, true_utc: str | None) -> Json:
        quote = "".join(sign if sign.isprintable() else " " for sign in fact["quote"])
        quote = quote[:QUOTE_CHARACTERS] + "…" * (len(quote) > QUOTE_CHARACTERS)
        cells = verdict, fact["kind"], read_utc, true_utc, fact["request_id"], quote
        return dict(zip(("verdict", "kind", "read_start_utc", "true_start_utc", "log", "quote"), cells))

    yield from titled_table("Facts that the kit's own rules read in the logs", list(map(counts, TRUE_KINDS)))
    read = (
        row(each, each["verdict"] + ", unsure" * (not each["is_sure"]), each["start_utc"], each["true_start_utc"])
        for each in logs["read"]
    )
    rows = [*read, *(row(each, "missed", None, each["start_utc"]) for each in logs["missed"])]
    rows.sort(
        key=lambda each: (
            each["verdict"] not in ("wrong", "missed"),
            each["read_start_utc"] or each["true_start_utc"] or "",
        )
    )
    yield from _shortened("Each fact beside the truth, the wrong and the missed ones first", rows, show_all)


def _split(title: str, unit: str, parts: dict[str, float]) -> list[str]:
    whole = fsum(parts.values()) or 1.0
    return titled_table(
        title, [{"part": words(key), unit: each, "%": 100 * each / whole} for key, each in parts.items()]
    )


def night_lines(night: Json) -> Iterator[str]:
    yield ""
    yield f"Night {night['number']} ({night['night_id']}): {night['open_slots']} of {night['slots']} slots open"
    yield f"  points added {night['points']:,.2f}"
    yield f"  events: {', '.join(night['events']) or 'none'}"
    keys = "decision_id start_utc action seconds alt_deg az_deg program assigned hits quality points reason"
    yield from titled_table("Decisions", night["decisions"], keys.split())


def _factor(factor: float) -> float:
    """Rounded down, as on the page: 0.498 must not seem to reach 0.5."""
    return floor(round(100 * factor, 6)) / 100


def target_lines(target: Json) -> Iterator[str]:
    yield ""
    yield f"Target {target['target_id']}: {target['target_class']}" + ", required" * target["required"]
    yield "  ra {ra_deg:.3f}, dec {dec_deg:.3f}, flux {feature_flux:.3f}".format(**target)
    if target["requests"]:
        yield f"  requests: {', '.join(target['requests'])}"
    yield "  best score {best_score:.3f} of {ceiling:.3f}, best factor {0:.2f}".format(
        _factor(target["best_factor"]), **target
    )
    if target["possible_start_utc"]:
        when = "{possible_seconds:,} s from {possible_start_utc}".format(**target)
        yield f"  the best exposure possible, {when}, gives a factor of {_factor(target['possible_factor']):.2f}"
    else:
        yield "  no exposure could have brought it any light"
    yield "  high enough in {visible_slots:,} open slots, on {visible_nights:,} nights".format(**target)
    keys = "decision_id start_utc seconds fibre outcome program band quality factor score reason"
    rows = [{**each, "factor": each["factor"] and _factor(each["factor"])} for each in target["assignments"]]
    yield from titled_table("Assignments", rows, keys.split())
