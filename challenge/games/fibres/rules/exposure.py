"""What an exposure scores."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from ....world.nights import Weather
from ....world.sky import Position, unit_vector
from ..cards.records import CONDITIONS, LAUNCH, TERRAIN, Card, Event
from .actions import Observe
from .field import Miss, sort_assignments

PIECE_SECONDS = 120  # the sky is sampled at the middle of pieces this long


class Hit(NamedTuple):
    fibre: int
    target: int
    factor: float
    quality: float
    band: str
    multiplier: float
    score: float
    blocked_seconds: float  # by daylight, a closed dome, terrain or a closed sector


class Exposure(NamedTuple):
    observe_index: int
    start_utc: float
    end_utc: float
    alt_deg: float  # as commanded
    az_deg: float
    program: str
    hits: tuple[Hit, ...]
    misses: tuple[Miss, ...]


class _Stretch(NamedTuple):
    """A time under one observable slot's weather."""

    start_utc: float
    end_utc: float
    weather: Weather


class Sums(NamedTuple):
    """By target, over the pieces."""

    band: list[float]
    quality: list[float]
    open_seconds: list[float]


def exposure_end_utc(card: Card, start_utc: float, duration_seconds: int) -> float:
    """Dawn cuts an exposure short only if it began in a slot."""
    slot = card.next_slot(start_utc)
    last = card.nights[slot.night_index].slot_indices[-1] if slot.start_utc <= start_utc else -1
    return min(start_utc + duration_seconds, card.slots[last].end_utc)


def expose(card: Card, observe: Observe, index: int, start_utc: float, repaired: Container[str]) -> Exposure:
    """`repaired` has the ids of the faults that a report has mended."""
    end_utc = exposure_end_utc(card, start_utc, observe.duration_seconds)
    on_glass, misses = sort_assignments(card, observe, start_utc, end_utc)
    targets = [card.targets[target] for target in on_glass.values()]
    mended = [fault for fault in card.faults if fault.event_id in repaired and fault.overlaps(start_utc, end_utc)]
    sums = integrate(card, [target.position for target in targets], start_utc, end_utc, mended)

    scoring, seconds = card.scoring, end_utc - start_utc
    program, q0 = scoring["program"], scoring["q0"]
    full_flux_seconds = scoring["flux_zero_point"] * scoring["exposure_zero_point_seconds"]
    hits = []
    for (fibre, target_index), target, band_sum, quality_sum, open_seconds in zip(on_glass.items(), targets, *sums):
        level, quality = band_sum / seconds / q0, quality_sum / seconds / q0
        band = (
            "DARK"
            if level >= program["bands"]["DARK"]
            else "BRIGHT"
            if level >= program["bands"]["BRIGHT"]
            else "BACKUP"
        )
        multiplier = program["multipliers"][band] if band == observe.program else program["mismatch_multiplier"]
        factor = min(target.feature_flux * int(seconds) * quality / full_flux_seconds, 1.0)
        score = target.science_weight * factor * multiplier
        hits.append(Hit(fibre, target_index, factor, quality, band, multiplier, score, seconds - open_seconds))
    return Exposure(index, start_utc, end_utc, observe.alt_deg, observe.az_deg, observe.program, (*hits,), (*misses,))


def integrate(card: Card, positions: list[Position], start_utc: float, end_utc: float, mended: list[Event]) -> Sums:
    """The band is summed over whole segments, the quality over segments cut wherever a sector event starts or ends."""
    segments = [
        _Stretch(max(start_utc, card.slots[index].start_utc), min(end_utc, card.slots[index].end_utc), weather)
        for index in card.slots_within(start_utc, end_utc)
        if (weather := card.weather[index])
    ]
    sectors = [event for event in card.sector_events if event.start_utc < end_utc and start_utc < event.end_utc]
    edges = sorted({edge for event in sectors for edge in (event.start_utc, event.end_utc)})
    stretches = [stretch for segment in segments for stretch in _cut(segment, edges)]
    sums = _sum_pieces(card, positions, stretches, sectors, mended)
    if len(stretches) > len(segments):
        return sums._replace(band=_sum_pieces(card, positions, segments, [], []).band)
    return sums


def _cut(segment: _Stretch, edges: list[int]) -> Iterator[_Stretch]:
    start_utc, end_utc, weather = segment
    for edge in edges:
        if start_utc < edge < end_utc:
            yield _Stretch(start_utc, edge, weather)
            start_utc = edge
    yield _Stretch(start_utc, end_utc, weather)


def _pieces(stretches: list[_Stretch]) -> Iterator[tuple[float, float, Weather]]:
    """Each piece's midpoint, length and weather."""
    for start_utc, end_utc, weather in stretches:
        while start_utc < end_utc:
            seconds = min(PIECE_SECONDS, end_utc - start_utc)
            yield start_utc + seconds / 2, seconds, weather
            start_utc += PIECE_SECONDS


def _sum_pieces(
    card: Card, positions: list[Position], stretches: list[_Stretch], sectors: list[Event], mended: list[Event]
) -> Sums:
    band, quality, open_seconds = sums = Sums(*([0.0] * len(positions) for _ in Sums._fields))
    exponent, vectors = card.scoring["airmass_exponent"], list(map(unit_vector, positions))
    for when, seconds, weather in _pieces(stretches):
        seeing, transparency, sky, efficiency = weather = after_repairs(weather, mended, when)
        present = [event for event in sectors if event.start_utc <= when < event.end_utc]
        highest_deg = max((event.sector.max_altitude_deg for event in present if event.sector), default=-90.0)
        sidereal_deg = card.sky.sidereal_deg(when)
        band_light, light = seconds * transparency * sky, seconds * efficiency * transparency * sky
        for index, (altitude_deg, airmass, lunar) in enumerate(card.sky.sightings(vectors, when)):
            dimming = airmass**exponent
            band[index] += band_light * lunar / seeing / dimming
            if altitude_deg > highest_deg:
                quality[index] += light * lunar / seeing / dimming
            elif local := _within_sectors(weather, present, *card.sky.alt_az_deg(positions[index], sidereal_deg)):
                local_light = seconds * local.instrument_efficiency * local.transparency * local.sky_quality
                quality[index] += local_light * lunar / local.seeing_arcsec / dimming
            else:
                continue
            open_seconds[index] += seconds
    return sums


def after_repairs(weather: Weather, mended: list[Event], when: float) -> Weather:
    """The truth holds each fault as if it were never repaired."""
    for fault in mended:
        if fault.start_utc <= when < fault.end_utc and (loss := fault.multipliers.instrument_efficiency):
            return weather._replace(instrument_efficiency=min(1.0, weather.instrument_efficiency / loss))
    return weather


def _within_sectors(weather: Weather, events: list[Event], altitude_deg: float, azimuth_deg: float) -> Weather | None:
    """The weather in one direction; None if it is blocked."""
    for event in events:
        if event.sector and event.sector.covers(altitude_deg, azimuth_deg):
            if event.force_close or event.event_type in (LAUNCH, TERRAIN):
                return None
            if event.event_type in CONDITIONS:
                weather = Weather(*(value * factor for value, factor in zip(weather, event.multipliers)))
    return weather
