"""Writing the replay of a download from the website: the same page, without what only the card's truth can tell."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from math import fsum
from pathlib import Path

from ....formats.files import Json
from ....pages.replay import table
from ....pages.writing import write_page
from ..downloads.audit import lost_points, unknowns
from ..downloads.levels import median_quality, zenith_quality
from ..downloads.reading import of_type
from ..downloads.records import Download
from ..rules.settlement import missing_required
from .card_data import public_data, told_data
from .logs_data import logs_data
from .replay import TEMPLATE
from .rows_data import assignments_data, rows_data


def write_download_page(path: Path, download: Download, other: Download | None = None) -> None:
    """`other` is a second download of the same card, read with the same public files, or like this one with none."""
    run = {**_run_data(download, "this download" if other else "the website's run"), **assignments_data(download)}
    data = {
        "scenario": _scenario_data(download),
        "run": {**run, "repairs": {}},
        "other": other and _run_data(other, "the other download"),
        "unknowns": unknowns(download),
    }
    write_page(path, TEMPLATE, data)


def _scenario_data(download: Download) -> Json:
    bare: Json = {"utc_offset_hours": None, "footprint": [], "target_ids": download.target_ids, "targets": {}}
    qualities = _slot_qualities(download)
    slots = (
        (slot.start_utc, slot.end_utc - slot.start_utc, *([qualities[index]] if index in qualities else []))
        for index, slot in enumerate(download.calendar.slots)
    )
    return {
        **(public_data(download.card) if download.card else bare),
        **told_data(download.calendar.nights, of_type(download.messages, "bulletin")),
        **logs_data(download.requests, download.card),
        "id": download.scenario_id,
        "has_truth": False,
        "offset_deg": (0, 0),
        "slots": table(("start_utc", "seconds", "quality"), slots),
        "events": [],
    }


def _slot_qualities(download: Download) -> dict[int, float]:
    """By slot, the mean quality of the exposures with hits that overlap it: at the zenith, if the card is known."""
    card, slots = download.card, download.calendar.slots
    ends_utc = [slot.end_utc for slot in slots]
    samples = defaultdict(list)
    for exposure in download.ledger.exposures:
        quality = zenith_quality(card, exposure) if card else median_quality(exposure)
        index = bisect_right(ends_utc, exposure.start_utc)
        while quality is not None and index < len(slots) and slots[index].start_utc < exposure.end_utc:
            seconds = min(ends_utc[index], exposure.end_utc) - max(slots[index].start_utc, exposure.start_utc)
            samples[index].append((seconds, quality))
            index += 1
    return {
        index: round(fsum(seconds * quality for seconds, quality in each) / total_seconds, 3)
        for index, each in samples.items()
        if (total_seconds := fsum(seconds for seconds, _ in each))
    }


def _run_data(download: Download, name: str) -> Json:
    survey, rows = download.survey, download.rows
    losses = lost_points(survey)._asdict() if survey else {}
    return {
        **rows_data(download, download.requests, len(download.target_ids)),
        "name": name,
        "termination_reason": download.termination_reason,
        "error": download.error,
        "finished": download.termination_reason == "survey_complete",
        "end_utc": int(rows[-1].end_utc if rows else download.calendar.slots[0].start_utc),
        "total": download.total,
        "terms": download.terms,
        "ceiling": download.total + fsum(losses.values()),
        "losses": losses,
        "required_missing": missing_required(survey) if survey else [],
        "required_missing_count": download.report["counts"]["required_missing"],
    }
