"""Staged surveys under the real sky: whole nights from 2026-10-05, with the tiles and the weather that a test names."""

import dataclasses

from challenge.world.nights import Weather
from tests.lab_support import calm
from tests.tiles.worlds import DAY, DUSK, tile

# Right ascensions in degrees. The zenith passes 293 at dusk and 90 at dawn.
EVENING, MIDNIGHT, MORNING, DAYTIME = 320, 10, 60, 190


def field(tile_id, ra=MIDNIGHT, dec=30, **more):
    """Worth four usual tiles, or a better night would not pay for the waiting that so few tiles share."""
    usual = tile(tile_id, ra=ra, dec=dec, **{"since": DUSK - DAY, "until": None, "region": "R00", **more})
    return usual._replace(science_value=400.0)


def staged(*tiles, skies, base="demo-week", efficiency=1.0, events=(), requests=(), tags=()):
    """`skies` has each night's site quality, or None if it is closed. An average night has about 0.58."""
    scenario = calm(days=len(skies), base=base, start_date="2026-10-05", tiles_per_region=1)
    end = scenario.nights[-1].end_utc
    qualities = [skies[slot.night_index] for slot in scenario.slots]
    return dataclasses.replace(
        scenario,
        site_weather=[each and Weather(1.0, 1.0, each, efficiency) for each in qualities],
        tiles={each.tile_id: each._replace(available_until_utc=each.available_until_utc or end) for each in tiles},
        events=list(events),
        forecasts=[],
        requests={each.request_id: each for each in requests},
        anomaly_tags=frozenset(tags),
    )


def exposures(run, tile_id=None):
    """The completed ones."""
    completed = (action for action in run.episode.survey.actions if action.outcome == "completed")
    return [action for action in completed if tile_id in (None, action.decision.tile_id)]


def night_of(action):
    """From 0."""
    return (action.start_utc - DUSK + DAY // 4) // DAY
