"""Whether public files are those of the card that a downloaded run was played on."""

from __future__ import annotations

from collections.abc import Iterator
from math import isclose
from pathlib import Path

from ....formats.errors import KitError
from ....formats.timestamps import format_utc
from ..cards.records import Card
from .records import Download

SAMPLED_EXPOSURES = 200  # a wrong card shows in the first few
TOLERANCE = 1e-4  # the files round each figure to six decimals
ALTITUDE_TOLERANCE_DEG = 0.01  # and each time down to a second


def wrong_card(folder: Path, card: Card, cause: str) -> KitError:
    return KitError(
        f"{folder} was not played on {card.folder}: {cause}. Give the public files of the run's own card, and its own"
        " --design if they have no config/; the bundled cards are not the website's, whatever their names"
    )


def check_card(download: Download) -> None:
    if download.card and (cause := next(_differences(download, download.card), None)):
        raise wrong_card(download.folder, download.card, cause)


def _differences(download: Download, card: Card) -> Iterator[str]:
    rows, exposures = download.rows, download.ledger.exposures
    if rows and (rows[0].start_utc != card.start_utc or rows[-1].end_utc > card.end_utc):
        yield f"its survey runs from {format_utc(card.start_utc)} to {format_utc(card.end_utc)}"
    program = card.scoring["program"]
    full_flux_seconds = card.scoring["flux_zero_point"] * card.scoring["exposure_zero_point_seconds"]
    for exposure in exposures[:: len(exposures) // SAMPLED_EXPOSURES + 1]:
        seconds = exposure.end_utc - exposure.start_utc  # one too many, if a fraction of a second was cut off
        multipliers = program["multipliers"].get(exposure.program), program["mismatch_multiplier"]
        for hit in exposure.hits:
            target = card.targets[hit.target]
            rate = target.feature_flux * hit.quality / full_flux_seconds
            altitude_deg = card.sky.altitude_deg(target.position, exposure.start_utc)
            if hit.fibre >= card.instrument.n_fibers:
                yield f"it has no fibre {hit.fibre}"
            if altitude_deg < card.minimum_altitude_deg - ALTITUDE_TOLERANCE_DEG:
                yield f"there {target.target_id} is too low at {format_utc(exposure.start_utc)}, when it was hit"
            if not (
                any(_is_close(hit.factor, min(1.0, rate * each)) for each in (seconds, seconds - 1))
                and _is_close(hit.score, target.science_weight * hit.factor * hit.multiplier)
                and any(_is_close(hit.multiplier, each) for each in multipliers if each is not None)
            ):
                yield f"its flux, weight or scoring would give {target.target_id} another score"


def _is_close(ours: float, theirs: float) -> bool:
    return isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
