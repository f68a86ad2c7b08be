"""Drawing a whole card in memory."""

from __future__ import annotations

from typing import NamedTuple

from .....formats.errors import KitError
from .....formats.files import Json
from .....world.nights import Calendar, Twilight, Weather, make_calendar
from .....world.sky import LunarModel, Sky
from ..configs import length_problem
from ..records import Event, Notification, Request, Target
from ..spec import Spec, check_spec
from .events import Aftermath, aftermaths_of, draw_events, in_time_order
from .footprint import draw_footprint, ra_dec_deg
from .notices import make_bulletins, make_forecasts
from .requests import draw_requests
from .staff_notes import draw_staff_notes
from .station import Station, draw_station
from .streams import stream
from .stress import draw_stress_rows
from .targets import draw_targets
from .weather import draw_weather, influences_of

Outlines = dict[str, list[tuple[float, float]]]  # each component's vertices, as (ra_deg, dec_deg)


class Season(NamedTuple):
    """All that follows from a weather config and its events."""

    events: list[Event]  # in time order
    aftermaths: list[Aftermath]
    weather: list[Weather | None]  # by slot
    bulletins: list[Notification]
    forecasts: list[Notification]


class Draft(NamedTuple):
    """A card before it is written."""

    spec: Spec
    calendar: Calendar
    footprint: Outlines
    targets: list[Target]
    season: Season
    requests: list[Request]
    stress_rows: list[list[str]]
    notes: list[Json]  # each with its true facts
    station: Station | None = None


def draw_season(config: Json, calendar: Calendar, events: list[Event]) -> Season:
    """`events` are in the order of their ids, as `draw_events` gives them."""
    aftermaths, events = list(aftermaths_of(config, events, calendar)), in_time_order(events)
    influences = list(influences_of(calendar, events, aftermaths))
    return Season(
        events,
        aftermaths,
        list(draw_weather(config, calendar, influences)),
        list(make_bulletins(calendar, influences)),
        list(make_forecasts(config["publication"], calendar, events)),
    )


def draw_card(spec: Spec) -> Draft:
    """Raises UnfitSeed if the spec is sound, but this seed gives no card."""
    check_spec(spec)
    rng = stream(spec.seed, "catalog")
    footprint = draw_footprint(spec.catalog["footprint"], rng)
    calendar = calendar_of(spec)
    targets = draw_targets(spec.catalog, rng, footprint, sky_of(spec), calendar.nights)
    outlines = {f"C{number:02d}": list(map(ra_dec_deg, each.vertices)) for number, each in enumerate(footprint)}
    return draw_on(spec, calendar, outlines, targets)


def sky_of(spec: Spec) -> Sky:
    site, lunar = spec.weather["site"], spec.scoring["lunar_model"]
    return Sky(site["latitude_deg"], site["longitude_deg"], LunarModel(*(lunar[key] for key in LunarModel._fields)))


def calendar_of(spec: Spec) -> Calendar:
    site, survey = spec.weather["site"], spec.weather["survey"]
    twilight = Twilight(sky_of(spec), site["utc_offset_hours"], survey["sun_altitude_limit_deg"])
    return make_calendar(twilight, spec.first_day, spec.days, survey["slot_seconds"])


def draw_on(spec: Spec, calendar: Calendar, footprint: Outlines, targets: list[Target]) -> Draft:
    """All that happens in these nights, to these targets."""
    if problem := length_problem(spec.fiber, calendar.slots):
        raise KitError(f"{problem}; allow longer exposures, or ask for fewer nights")
    sky = sky_of(spec)
    season = draw_season(spec.weather, calendar, draw_events(spec.weather, calendar.slots))
    requests = list(draw_requests(spec, targets, sky, calendar))
    stress_rows = list(draw_stress_rows(spec.weather, season.events, calendar.slots)) if spec.card["stress"] else []
    notes: list[Json] = []
    if "staff_notes" in spec.card:
        weather, carriers, notes = draw_staff_notes(spec, calendar, season.events, season.weather)
        season = season._replace(weather=weather)
        requests = sorted([*requests, *carriers], key=lambda request: request.issued_utc)
    station = None
    if "station" in spec.card:
        station = draw_station(spec, targets, sky, calendar, season.events, season.weather)
        season = _with_station(spec.weather, calendar, season, station)
        requests = sorted([*requests, *station.requests], key=lambda request: request.issued_utc)
    return Draft(spec, calendar, footprint, targets, season, requests, stress_rows, notes, station)


def _with_station(config: Json, calendar: Calendar, season: Season, station: Station) -> Season:
    """Bulletins give the troubles that are announced. Forecasts give those of them that are events."""
    announced = in_time_order([*season.events, *station.announced])
    foreseen = in_time_order([*season.events, *(event for event in station.announced if event in station.events)])
    return season._replace(
        events=in_time_order([*season.events, *station.events]),
        weather=station.weather,
        bulletins=list(make_bulletins(calendar, influences_of(calendar, announced, season.aftermaths))),
        forecasts=list(make_forecasts(config["publication"], calendar, foreseen)),
    )
