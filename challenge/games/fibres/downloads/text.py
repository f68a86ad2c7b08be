"""A download's overview, audit and close-ups as text."""

from __future__ import annotations

from collections.abc import Iterator
from math import floor

from ....formats.columns import counts_line, titled_table, words
from ....formats.files import Json

SHOWN_ROWS = 10  # of the long lists; a season has hundreds of reports, and a weak agent misses a thousand targets
SHOWN_NIGHTS = 40  # a month card's; a longer run is shown by weeks
WEEK_NIGHTS = 7
LOG_CHARACTERS = 60
_SHORT_TERMS = ("science", "required", "uniformity", "reports", "requests")
_NIGHT_SUMS = ("hours", "hours_exposing", "hours_with_no_light", "exposures", "hits", "points")


def overview_lines(overview: Json) -> Iterator[str]:
    rows = [
        {
            "card": card["card"],
            "ending": card["termination_reason"],
            "total": card["total"],
            **dict(zip(_SHORT_TERMS, card["terms"].values() if card["terms"] else [None] * len(_SHORT_TERMS))),
            "targets_observed": card["counts"] and card["counts"]["targets_observed"],
        }
        for card in overview["cards"]
    ]
    yield from titled_table("Cards", rows)[1:]
    if overview["mean_total"] is not None:
        yield f"  mean total {overview['mean_total']:,.2f}"
    if overview["errors"]:
        yield from ("", "Errors", *(f"  {line}" for line in overview["errors"]))
    yield from ("", "Add --card NAME to look at one.")


def audit_lines(audit: Json, show_all: bool) -> Iterator[str]:
    def shortened(title: str, records: list[Json]) -> Iterator[str]:
        yield from titled_table(title, records if show_all else records[:SHOWN_ROWS])
        if len(records) > SHOWN_ROWS and not show_all:
            yield f"  and {len(records) - SHOWN_ROWS:,} more; --all lists them"

    yield from titled_table("Points", [{"term": words(term), "points": each} for term, each in audit["terms"].items()])
    if lost := audit["shortfall"]:
        distance = audit["ceiling"] - audit["total"]
        parts = [{"part": words(key), "points": each, "%": 100 * each / (distance or 1)} for key, each in lost.items()]
        yield from titled_table(
            f"{distance:,.2f} below a ceiling of {audit['ceiling']:,.2f}, unreported faults apart", parts
        )
        yield from titled_table("Targets by class", audit["classes"])
        missing = [{**each, "best_factor": _rounded_down(each["best_factor"])} for each in audit["required_missing"]]
        yield from shortened("Required targets missing", missing)
    yield from titled_table("Best hits by program", audit["programs"])
    yield from _night_table(audit["nights"], show_all)
    yield from shortened("Requests", audit["requests"])
    yield from shortened("Reports", audit["report_results"])
    logs = [{**log, "text": " ".join(log["text"].split())[:LOG_CHARACTERS]} for log in audit["logs"]]
    yield from shortened("Logs, which read-notes reads", logs)
    yield ""
    yield f"Reports: {counts_line(audit['reports'])}"
    if loss := audit["data_loss"]:
        yield f"Data loss at {loss['at_utc']}: {loss['exposures']:,} exposures, from observe index {loss['first']}"
    yield "Targets: {targets_observed:,} observed, {required_missing:,} required ones missing".format(**audit["counts"])
    yield f"Assignments: {counts_line(audit['assignments'])}"
    if audit["clock"]:
        yield f"Clock: {counts_line(audit['clock'])}"
    yield from ("", "What a download cannot show", *(f"  {sentence}" for sentence in audit["unknown"]))


def _rounded_down(factor: float | None) -> float | None:
    """A factor of 0.498 must not seem to reach 0.5."""
    return factor and floor(round(100 * factor, 6)) / 100


def _night_table(nights: list[Json], show_all: bool) -> list[str]:
    if show_all or len(nights) <= SHOWN_NIGHTS:
        title, rows = "Nights", [{**night, "notices": ", ".join(night["notices"])} for night in nights]
    else:
        title = "Nights, a week to a line; --all lists each"
        rows = [_week(nights[first : first + WEEK_NIGHTS]) for first in range(0, len(nights), WEEK_NIGHTS)]
    return titled_table(title, rows, [key for key in (rows or [{}])[0] if any(row[key] is not None for row in rows)])


def _week(nights: list[Json]) -> Json:
    def mean(key: str) -> float | None:
        figures = [night[key] for night in nights if night[key] is not None]
        return sum(figures) / len(figures) if figures else None

    sums = {key: sum(night[key] for night in nights) for key in _NIGHT_SUMS}
    qualities = {key: mean(key) for key in ("quality", "zenith_quality")}
    return {"number": nights[0]["number"], "night_id": nights[0]["night_id"], **sums, **qualities}


def night_lines(night: Json) -> Iterator[str]:
    yield ""
    yield "Night {number} ({night_id}): {hours:.2f} hours, {hours_exposing:.2f} of them exposing".format(**night)
    yield f"  points added {night['points']:,.2f}"
    yield f"  notices: {', '.join(night['notices']) or 'none'}"
    keys = "decision_id start_utc action seconds alt_deg az_deg program assigned hits quality points"
    yield from titled_table("Decisions", night["decisions"], keys.split())


def target_lines(target: Json) -> Iterator[str]:
    yield ""
    yield f"Target {target['target_id']}"
    if target["target_class"]:
        place = "  {target_class}, ra {ra_deg:.3f}, dec {dec_deg:.3f}, flux {feature_flux:.3f}".format(**target)
        yield place + ", required" * target["required"]
    if target["requests"]:
        yield f"  requests: {', '.join(target['requests'])}"
    yield f"  best score {target['best_score']:.3f}, best factor {_rounded_down(target['best_factor']):.2f}"
    keys = "decision_id start_utc seconds fibre outcome program multiplier quality factor score"
    rows = [{**each, "factor": _rounded_down(each["factor"])} for each in target["assignments"]]
    yield from titled_table("Assignments", rows, keys.split())
