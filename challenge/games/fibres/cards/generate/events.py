"""Weather events, launches, earthquakes, terrain and faults."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from math import exp
from random import Random
from typing import NamedTuple

from .....formats.errors import KitError
from .....formats.files import Json
from .....world.draws import weighted_pick
from .....world.nights import Calendar, Slot, Weather
from ..records import CONDITIONS, EARTHQUAKE, FAULT, LAUNCH, TERRAIN, UNCHANGED, Event, Sector
from .streams import stream

# How far an occurrence may lie from its evenly spaced place.
WEATHER_JITTER_SLOTS, LAUNCH_JITTER_SLOTS, EARTHQUAKE_JITTER_SLOTS, FAULT_JITTER_SLOTS = 80, 120, 200, 200
SEVERITIES = (0.55, 1.0)


class Aftermath(NamedTuple):
    """What an earthquake does to one night, from the earthquake's start on."""

    earthquake: Event
    night_index: int
    degradation: float
    multipliers: Weather


def draw_events(config: Json, slots: list[Slot]) -> list[Event]:
    """The events of a weather config, in the order of their ids."""
    seed = config["seed"]
    events = (
        *_weather(config["weather_events"], stream(seed, "weather.events"), slots),
        *_launches(config[LAUNCH], stream(seed, "rocket_launch"), slots),
        *_earthquakes(config[EARTHQUAKE], stream(seed, "earthquake"), slots),
        *_terrain(config[TERRAIN], stream(seed, "terrain"), slots),
        *_faults(config[FAULT], stream(seed, "instrument_fault"), slots),
    )
    return [event._replace(event_id=f"V4EV{number:04d}") for number, event in enumerate(events, 1)]


def in_time_order(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (event.start_utc, event.event_id))


def aftermaths_of(config: Json, events: list[Event], calendar: Calendar) -> Iterator[Aftermath]:
    """Each earthquake's nights, until its harm is negligible."""
    settings = config[EARTHQUAKE]
    dawns_utc = [night.end_utc for night in calendar.nights]
    for event in events:
        if event.magnitude is None:
            continue
        impact = exp(settings["impact_coefficient"] * (event.magnitude - settings["reference_magnitude"]))
        for age, night_index in enumerate(range(bisect_right(dawns_utc, event.start_utc), len(dawns_utc))):
            degradation = min(settings["max_degradation"], impact) * exp(-age / settings["decay_nights"])
            if degradation < settings["negligible_degradation"]:
                break
            multipliers = Weather(
                1 + settings["seeing_impact_coefficient"] * degradation,
                1 - settings["transparency_impact_coefficient"] * degradation,
                1 - settings["sky_quality_impact_coefficient"] * degradation,
                1 - degradation,
            )
            yield Aftermath(event, night_index, degradation, multipliers)


def _places(rng: Random, count: int, jitter_slots: int, slots: list[Slot]) -> Iterator[int]:
    """Each occurrence's slot. It is drawn only when it is asked for, after the other draws of the one before."""
    for number in range(1, count + 1):
        index = number * len(slots) // (count + 1) + rng.randint(-jitter_slots, jitter_slots)
        yield max(0, min(len(slots) - 1, index))


def _span(rng: Random, first: int, duration_slots: list[int], slots: list[Slot]) -> tuple[int, int]:
    return slots[first].start_utc, slots[min(first + rng.randint(*duration_slots), len(slots)) - 1].end_utc


def _sector(rng: Random, widths_deg: list[float], tops_deg: list[float]) -> Sector:
    start_deg = rng.uniform(0, 360)
    return Sector(start_deg, (start_deg + rng.uniform(*widths_deg)) % 360, 0.0, rng.uniform(*tops_deg))


def _weather(config: Json, rng: Random, slots: list[Slot]) -> Iterator[Event]:
    for name in CONDITIONS:
        condition = config["conditions"][name]
        for first in _places(rng, condition["count"], WEATHER_JITTER_SLOTS, slots):
            span = _span(rng, first, condition["duration_slots"], slots)
            yield draw_weather_event(config, rng, name, span, condition["scope_weights"])


def draw_weather_event(config: Json, rng: Random, name: str, span: tuple[int, int], scope_weights: Json) -> Event:
    condition, severity, sector = config["conditions"][name], rng.uniform(*SEVERITIES), None
    if weighted_pick(rng, scope_weights) == "HORIZON_SECTOR":
        sector = _sector(rng, config["sector_width_deg_range"], config["sector_altitude_limit_deg_range"])
    seeing, transparency, sky = (
        1 + severity * (condition[f"{field}_multiplier"] - 1) for field in ("seeing", "transparency", "sky_quality")
    )
    multipliers = Weather(seeing, transparency, sky, 1.0)
    return Event("", name, *span, sector, None, severity, condition["force_close"], multipliers)


def _launches(config: Json, rng: Random, slots: list[Slot]) -> Iterator[Event]:
    for first in _places(rng, config["count"], LAUNCH_JITTER_SLOTS, slots):
        yield draw_launch(config, rng, _span(rng, first, config["duration_slots"], slots))


def draw_launch(config: Json, rng: Random, span: tuple[int, int]) -> Event:
    sector = _sector(rng, config["azimuth_sector_width_deg"], [0, 90])  # its top is drawn, and then drawn again
    sector = sector._replace(max_altitude_deg=rng.uniform(*config["max_altitude_deg"]))
    return Event("", LAUNCH, *span, sector, force_close=True)


def _earthquakes(config: Json, rng: Random, slots: list[Slot]) -> Iterator[Event]:
    for index in _places(rng, config["count"], EARTHQUAKE_JITTER_SLOTS, slots):
        magnitude = rng.uniform(*config["magnitude_range"])
        yield Event("", EARTHQUAKE, slots[index].start_utc, slots[index].end_utc, magnitude=magnitude)


def _terrain(config: Json, rng: Random, slots: list[Slot]) -> Iterator[Event]:
    for _ in range(rng.randint(*config["sector_count"])):
        sector = _sector(rng, config["width_deg_range"], config["max_altitude_deg_range"])
        yield Event("", TERRAIN, slots[0].start_utc, slots[-1].end_utc, sector)


def _faults(config: Json, rng: Random, slots: list[Slot]) -> Iterator[Event]:
    """Each fault lasts until the next one starts. The setting "placement": "random" is ours, not the organisers'."""
    count = config["count"]
    if count > len(slots):
        raise KitError(f"{count} faults do not fit into {len(slots)} slots; ask for fewer, or for more days")
    is_random = config.get("placement") == "random"
    places = rng.sample(range(len(slots)), count) if is_random else _places(rng, count, FAULT_JITTER_SLOTS, slots)
    drawn = [(index, rng.uniform(*config["instrument_efficiency_multiplier_range"])) for index in places]
    drawn.sort(key=lambda fault: fault[0])
    starts, previous = [], -1
    for rank, (index, _) in enumerate(drawn):
        previous = max(previous + 1, min(index, len(slots) - count + rank))
        starts.append(slots[previous].start_utc)
    for start_utc, end_utc, (_, efficiency) in zip(starts, [*starts[1:], slots[-1].end_utc], drawn):
        yield Event("", FAULT, start_utc, end_utc, multipliers=UNCHANGED._replace(instrument_efficiency=efficiency))
