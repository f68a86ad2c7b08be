"""A spec whose climate is like the one that a downloaded run met. It copies no night's weather."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from math import log
from statistics import fmean, median, pstdev

from ....formats.errors import KitError, Warn
from ....formats.files import Json
from ....world.climate import SKY_FIELDS
from ....world.nights import Calendar
from ..cards import limits
from ..cards.designs import changed
from ..cards.generate.events import aftermaths_of, draw_events
from ..cards.generate.notices import FORESEEN
from ..cards.generate.weather import draw_weather, influences_of
from ..cards.records import CONDITIONS, EARTHQUAKE, FAULT, LAUNCH, TERRAIN
from ..cards.spec import Spec
from ..downloads.records import Download
from .evidence import Closures, Fault, Notice, Sample, closures_of, faults_of, notices_by_slot, open_shares, samples_of

FEWEST_SAMPLES = 20  # of exposures in the clear: fewer say less of the sky than the default climate does
POOREST_SKY = 0.05  # of quality at the zenith; below it lie a station's jobs and lamp tests, and no climate
SIMULATED_SLOTS = 40_000  # in all, to find what a climate gives: within about 2 %, in a second
FEWEST_SEASONS = 8
SPREAD_NIGHTS = 15  # so many nights weigh as much as the design does, since one night's sky is much like the next one's
SPREAD_LIMITS = (0.25, 3.0)
USUAL_CLOSURES = 3  # of the design's length are counted in, so that one long closure does not set the rule
LEAST_EFFICIENCY = 0.001


def fitted_spec(spec: Spec, download: Download, warn: Warn) -> tuple[Spec, Json]:
    """The download must have been read with its card. Also returns what was found, for the user to see."""
    card = download.card
    assert card
    notices = notices_by_slot(download, card)
    samples = list(samples_of(download, card, notices))
    shares = open_shares(samples)
    clear = [sample for sample, share in zip(samples, shares) if share == 1 and not sample.may_be_clouded]
    bright = [sample for sample in clear if sample.level >= POOREST_SKY]
    if 2 * len(bright) < len(clear):
        raise KitError(
            f"most exposures of {download.folder} had almost no light, as under a fault that is never reported, so they"
            " do not show the sky; leave out --like, or give a run that reports its faults"
        )
    if len(clear := bright) < FEWEST_SAMPLES:
        raise KitError(
            f"{download.folder} has {len(clear)} exposures under an open sky, and a fit needs {FEWEST_SAMPLES};"
            " leave out --like, or give a run that observed more"
        )
    faults, closures = list(faults_of(download, samples)), closures_of(card, samples, shares)
    scale = len(card.slots) / max(1, len(notices))  # a run that ended early saw only a part
    weather, settings = spec.weather, spec.card
    if "station" in settings:  # its stops, wind and clouds would be counted again as closures and weather
        settings = changed(settings, _station_faults(settings["station"], faults, scale / len(card.nights)))
    else:
        dome = _dome(weather["background_closure"], closures, download.calendar.slot_seconds)
        weather = changed(weather, dome, _faults(faults, scale))
        weather = _with_events(weather, notices, scale)
        settings = changed(settings, _requests(download, scale))
        if any(not request.reward for request in download.requests) and "staff_notes" not in settings:
            warn("this run has duty logs; for a card with such logs, add --design station-month or final-month")
    if not faults:
        warn("this run reported no fault, so the card gets none; any that went unreported have dimmed its sky instead")
    sound = [each for each in clear if not any(f.start_utc <= each.start_utc < f.reported_utc for f in faults)]
    sky, sky_facts = _sky(spec._replace(weather=weather), download.calendar, sound or clear)
    efficiencies = [fault.efficiency for fault in faults if fault.efficiency]
    facts = {
        **sky_facts,
        "nights_seen": card.slots[max(1, len(notices)) - 1].night_index + 1,
        "closures": closures.number,
        "closed_share": round(closures.closed_seconds / (closures.watched_seconds or 1), 3),
        "faults_reported": len(faults),
        "fault_efficiency": round(median(efficiencies), 3) if efficiencies else None,
    }
    if "station" in settings:
        unused = ("closures", "closed_share", *["fault_efficiency"] * ("jobs" in settings["station"]))
        facts = {key: value for key, value in facts.items() if key not in unused}
    return spec._replace(card=settings, weather=changed(weather, sky)), facts


def _sky(spec: Spec, calendar: Calendar, samples: list[Sample]) -> tuple[Json, Json]:
    """The spec's own seasons are measured as the run is, on the same slots, and its climate is scaled to match.

    Hits show only the product of seeing, transparency and sky, so the whole difference of level goes to the seeing.
    """
    seen = {index: sample.level for sample in samples for index in sample.slots}
    level, spread, nights = _level_and_spread(calendar, seen.items())
    usual_spread = _simulated(spec, calendar, seen)[1]
    ratio = spread / usual_spread if spread and usual_spread else 1.0
    widening = min(max(ratio ** (nights / (nights + SPREAD_NIGHTS)), SPREAD_LIMITS[0]), SPREAD_LIMITS[1])
    quality = spec.weather["quality"]
    fields = {
        name: {**quality[name], "night_sigma": round(quality[name]["night_sigma"] * widening, 6)} for name in SKY_FIELDS
    }
    gain = level / _simulated(spec._replace(weather=changed(spec.weather, {"quality": fields})), calendar, seen)[0]
    fields["seeing_arcsec"] = {key: round(value / gain, 6) for key, value in fields["seeing_arcsec"].items()}
    facts = {"zenith_quality": level, "sky_gain": gain, "night_spread_gain": widening}
    return {"quality": fields}, {key: round(value, 3) for key, value in facts.items()}


def _level_and_spread(calendar: Calendar, levels: Iterable[tuple[int, float]]) -> tuple[float, float, int]:
    """Of the nights' levels: their mean, the standard deviation of their logarithms, and their number."""
    by_night = defaultdict(list)
    for index, level in levels:
        by_night[calendar.slots[index].night_index].append(level)
    means = list(map(fmean, by_night.values()))
    return fmean(means), pstdev(map(log, means)), len(means)


def _simulated(spec: Spec, calendar: Calendar, indices: Iterable[int]) -> tuple[float, float]:
    """With the spec's cloud and earthquakes, but with no fault, and a dome that never closes."""
    never = dict.fromkeys(spec.weather["background_closure"], 0)
    q0, seasons = spec.scoring["q0"], []
    for seed in range(max(FEWEST_SEASONS, SIMULATED_SLOTS // len(calendar.slots))):
        config = {**spec.weather, "background_closure": never, "seed": seed}
        events = [
            each for each in draw_events(config, calendar.slots) if not each.force_close and each.event_type != FAULT
        ]
        skies = draw_weather(config, calendar, influences_of(calendar, events, aftermaths_of(config, events, calendar)))
        levels = [
            sky.instrument_efficiency * sky.transparency * sky.sky_quality / sky.seeing_arcsec / q0
            for sky in skies
            if sky
        ]
        seasons.append(_level_and_spread(calendar, ((index, levels[index]) for index in indices)))
    return fmean(each[0] for each in seasons), fmean(each[1] for each in seasons)


def _dome(usual: Json, closures: Closures, slot_seconds: int) -> Json:
    number, closed_seconds, watched_seconds = closures
    closed_slots, open_slots = closed_seconds / slot_seconds, (watched_seconds - closed_seconds) / slot_seconds
    usual_slots = 1 / max(usual["reopen_probability_per_closed_slot"], 0.01)
    reopening = min(1.0, (number + USUAL_CLOSURES) / (closed_slots + USUAL_CLOSURES * usual_slots))
    closure = {
        "start_probability_per_open_slot": round(min(1.0, reopening * closed_slots / max(1.0, open_slots)), 6),
        "reopen_probability_per_closed_slot": round(reopening, 6),
        "seasonal_probability_amplitude": 0,
    }
    return {"background_closure": closure}


def _count(seen: int, scale: float) -> int:
    return min(round(seen * scale), limits.MAX_EVENTS_PER_FAMILY)


def _middle_range(values: list[float]) -> list[float]:
    """A uniform range whose middle half is theirs, as far as they reach. One stray value does not stretch it."""
    values = sorted(values)
    low, high = values[len(values) // 4], values[-1 - len(values) // 4]
    return [max(values[0], low - (high - low) / 2), min(values[-1], high + (high - low) / 2)]


def _efficiency_range(faults: list[Fault]) -> list[float] | None:
    efficiencies = [max(fault.efficiency, LEAST_EFFICIENCY) for fault in faults if fault.efficiency]
    return [round(each, 3) for each in _middle_range(efficiencies)] if efficiencies else None


def _faults(faults: list[Fault], scale: float) -> Json:
    settings: Json = {"count": _count(len(faults), scale), "placement": "random" if len(faults) > 1 else "even"}
    if efficiencies := _efficiency_range(faults):
        settings["instrument_efficiency_multiplier_range"] = efficiencies
    quality = {"instrument_efficiency": {"minimum": 0.0}} if efficiencies and efficiencies[0] < 0.1 else {}
    return {FAULT: settings, "quality": quality}


def _station_faults(station: Json, faults: list[Fault], nights_share_of_one: float) -> Json:
    settings: Json = {"night_share": round(min(1.0, len(faults) * nights_share_of_one), 3)}
    if "jobs" in station:
        return {"station": {"jobs": settings}}
    if efficiencies := _efficiency_range(faults):
        settings["efficiency_range"] = efficiencies
    return {"station": {"drops": settings}} if "drops" in station else {}


def _with_events(weather: Json, notices: list[set[Notice]], scale: float) -> Json:
    """A notice that runs on from slot to slot is one event. Two of a kind and direction that overlap look like one."""
    spells: dict[str, list[tuple[str, int]]] = defaultdict(list)  # by kind, each one's direction and slots
    for kind, direction in sorted(set().union(*notices)):
        runs = groupby((kind, direction) in each for each in notices)
        spells[kind] += [(direction, len(list(run))) for is_on, run in runs if is_on]
    weather = changed(weather, {TERRAIN: {"sector_count": [len(spells[TERRAIN])] * 2}})
    weather[EARTHQUAKE]["count"] = _count(len(spells[EARTHQUAKE]), scale)
    for name in (*CONDITIONS, LAUNCH):
        family = weather[LAUNCH] if name == LAUNCH else weather["weather_events"]["conditions"][name]
        own = spells[FORESEEN[name]]
        family["count"] = _count(len(own), scale)
        if own:
            lengths = [slots for _, slots in own]
            half = min(max(lengths) - fmean(lengths), fmean(lengths) - min(lengths))  # the total length is kept
            family["duration_slots"] = [round(fmean(lengths) - half), round(fmean(lengths) + half)]
        if own and name != LAUNCH:
            whole_sky = sum(direction == "ALL" for direction, _ in own)
            family["scope_weights"] = {"ALL": whole_sky, "HORIZON_SECTOR": len(own) - whole_sky}
    return weather


def _requests(download: Download, scale: float) -> Json:
    """As many as the run had, each like its median one."""
    paying = sorted((each for each in download.requests if each.reward), key=lambda request: request.reward)
    if not paying:
        return {"observation_requests": {"count": 0}} if scale < 2 else {}
    usual = paying[len(paying) // 2]
    window_nights = download.night_index(usual.deadline_utc - 1) - download.night_index(usual.issued_utc) + 1
    settings = {
        "count": max(0, min(_count(len(paying), scale), len(download.calendar.nights) - window_nights - 1)),
        "window_nights": window_nights,
        "targets_per_request": len(usual.targets),
        "minimum_completion_fraction": max(
            0.0, min(1.0, round((usual.minimum_completed - 0.5) / len(usual.targets), 6))
        ),
        "completion_reward": usual.reward,
    }
    return {"observation_requests": settings}
