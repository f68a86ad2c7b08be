"""A world small enough to score by hand, and seeded careless play in any world.

Two nights, A and B, have four slots of 900 s each: A0 ... B3. The Moon and the airmass count for nothing, and
seeing and sky are 1, so a tile's quality is the transparency: 0.8 (DARK) unless a test says otherwise. Tiles are
worth 100 and stand at the pole, 32 degrees high, so they never set.
"""

import copy
import dataclasses
from random import Random

from challenge.games.tiles.rules import publisher_for, start_survey
from challenge.games.tiles.rules.decisions import FAULT_REPORT, Decision, row_id
from challenge.games.tiles.scenario.config import score_rules_of, sky_of
from challenge.games.tiles.scenario.records import Event, Request, Tile
from challenge.world.nights import Night, Slot, Weather
from challenge.world.sky import position
from tests.support import bundled

DAY = 86_400
DUSK = 1_791_252_000  # 2026-10-06T02:00:00Z
PROGRAMS = ("DARK", "BRIGHT", "BACKUP")


def tile(tile_id, seconds=900, region="R0", kind="FLEXIBLE", ra=0, dec=90, since=DUSK, until=DUSK + 9 * DAY):
    return Tile(tile_id, position(ra, dec), seconds, region, kind, since, until, (1, 1, 1, 1), 100.0)


def request(request_id, tile_ids, needed=1, issued=DUSK, deadline=DUSK + 3600):
    visits = dict.fromkeys(tile_ids, 1)
    return Request(request_id, issued, issued, deadline, "SOON", "AT_LEAST_N", needed, 140.0, 190.0, "test", visits)


def event(scope_type, scope, factors=(1, 1, 1, 1), closes=False, start=DUSK, end=DUSK + 9 * DAY, **names):
    event_id, condition = names.get("event_id", "EV1"), names.get("condition", "cloudy")
    return Event(event_id, condition, start, end, scope_type, scope, 1.0, closes, Weather(*factors))


def world(*tiles, sky=None, events=(), requests=(), tags=(), nights="AB", base="demo-week", efficiency=1.0, **score):
    """`sky` maps slot ids to a transparency, or to None for a closed dome. `score` overrides the score config."""
    configs = copy.deepcopy(bundled(base).configs)
    configs.tile["lunar_model"]["maximum_penalty"] = 0
    configs.weather["score_interface"]["airmass_exponent"] = 0
    configs.score.update({"flexible_quota_per_region": 0, "coverage_bonus_weight": 0, **score})
    calendar, slots = [], []
    for index, name in enumerate(nights):
        start, end = DUSK + index * DAY, DUSK + index * DAY + 3600
        calendar.append(Night(name, name, start, end, start, end, range(4 * index, 4 * index + 4)))
        slots += [Slot(f"{name}{n}", index, start + 900 * n, start + 900 * n + 900) for n in range(4)]
    transparencies = [(sky or {}).get(slot.slot_id, 0.8) for slot in slots]
    return dataclasses.replace(
        bundled(base),
        configs=configs,
        rules=score_rules_of(configs),
        sky=sky_of(configs),
        nights=calendar,
        slots=slots,
        site_weather=[each and Weather(1.0, each, 1.0, efficiency) for each in transparencies],
        tiles={each.tile_id: each for each in tiles},
        events=list(events),
        forecasts=[],
        requests={each.request_id: each for each in requests},
        anomaly_tags=frozenset(tags),
    )


def go_on(survey, *rows):
    """Apply rows such as "A0 observe T1 DARK RQ1"."""
    for row in rows:
        survey.apply(Decision(row_id(len(survey.actions) + 1), *row.split()))
    return survey


def played(scenario, *rows):
    return go_on(start_survey(scenario), *rows)


def careless_play(scenario, seed):
    """Yields the publisher before each decision, and at the end, of a player that makes every kind of mistake."""
    rng, survey = Random(seed), start_survey(scenario)
    publisher = publisher_for(survey)
    while not survey.finished:
        yield publisher
        listed = [window.tile.tile_id for window, _, _ in publisher.candidates(survey.slot_index, survey.now_utc, len)]
        near = scenario.slots[max(0, survey.slot_index - 2) : survey.slot_index + 4]
        slot_id = survey.slot.slot_id if rng.random() < 0.85 else rng.choice(["N0", *(slot.slot_id for slot in near)])
        tile_id = rng.choice(listed if listed and rng.random() < 0.8 else ["T0", *scenario.tiles])
        wanting = [key for key, each in scenario.requests.items() if tile_id in each.required_visits]
        request_id = rng.choice(["", *wanting]) if rng.random() < 0.95 else "RQ0"
        program = rng.choice(PROGRAMS) if rng.random() < 0.97 else "GREY"
        rows = [f"{slot_id} observe {tile_id} {program} {request_id}" if rng.random() < 0.8 else f"{slot_id} wait"]
        if scenario.rules.finals and rng.random() < 0.1:
            rows.append(
                f"{slot_id} {rng.choice([FAULT_REPORT, f'report_nova {tile_id}', f'report_reddening {tile_id}'])}"
            )
        go_on(survey, *rows)
    yield publisher
