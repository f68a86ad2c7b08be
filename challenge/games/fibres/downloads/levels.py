"""The sky as a run's own hits show it."""

from __future__ import annotations

from statistics import median

from ....world.sky import unit_vector
from ..cards.records import Card
from ..rules.exposure import Exposure

SAMPLED_HITS = 5  # of an exposure: its hits differ only at the edge of a sector


def median_quality(exposure: Exposure) -> float | None:
    return median(hit.quality for hit in exposure.hits) if exposure.hits else None


def zenith_quality(card: Card, exposure: Exposure) -> float | None:
    """What the quality would have been at the zenith with no Moon: efficiency * transparency * sky / seeing / q0."""
    hits = exposure.hits[:: len(exposure.hits) // SAMPLED_HITS + 1]
    if not hits:
        return None
    vectors = [unit_vector(card.targets[hit.target].position) for hit in hits]
    sightings = card.sky.sightings(vectors, (exposure.start_utc + exposure.end_utc) / 2)
    exponent = card.scoring["airmass_exponent"]
    levels = (hit.quality * airmass**exponent / (lunar or 1.0) for hit, (_, airmass, lunar) in zip(hits, sightings))
    return float(median(levels))
