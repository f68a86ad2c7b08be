"""Tiny, awkward scenarios, and the true best score of one, found by playing every trace through the engine."""

import copy
import dataclasses
from random import Random

from challenge.games.tiles.rules.decisions import Decision
from challenge.games.tiles.rules.settlement import settle
from challenge.games.tiles.rules.survey import Survey
from challenge.games.tiles.scenario.records import Event, Request, Tile
from challenge.world.nights import Slot, Weather
from challenge.world.sky import position
from tests.support import bundled

SETTING_HOUR_ANGLE_DEG = 54  # about where a tile on the equator crosses the altitude limit at this site


def tiny_world(seed):
    """Three tiles and five slots over two nights, with amounts under which every loophole can pay."""
    rng, base = Random(seed), bundled("demo-week")
    nights, slots = [], []
    for night, count in zip(base.nights[rng.randrange(5) :], rng.choice([(3, 2), (2, 3), (4, 1), (5,)])):
        first, now = len(slots), night.start_utc
        for _ in range(count):
            slots.append(Slot(f"S{len(slots)}", len(nights), now, now + rng.choice([900, 900, 900, 600])))
            now = slots[-1].end_utc
        nights.append(night._replace(end_utc=now, slot_indices=range(first, len(slots))))
    tiles = {name: _tile(rng, name, base.sky, slots) for name in ("A", "B", "C")}
    rules = base.rules._replace(
        avoidable_wait_per_second=rng.choice([0.001, 0.02, 0.1]),
        invalid_action=rng.choice([100.0, 100.0, 5.0]),
        required_miss=rng.choice([1000.0, 20.0]),
        flexible_quota=rng.randrange(3),
        flexible_shortfall_per_tile=rng.choice([100.0, 10.0]),
        coverage_bonus_weight=rng.choice([0.0, 0.0, 0.0, 0.35]),
    )
    weather = [
        Weather(rng.uniform(0.4, 1.6), rng.uniform(0.6, 1), 1.0, 1.0) if rng.random() < 0.85 else None for _ in slots
    ]
    requests = [_request(rng, f"RQ{number}", slots) for number in range(rng.randrange(3))]
    return dataclasses.replace(
        base,
        rules=rules,
        nights=nights,
        slots=slots,
        site_weather=weather,
        tiles=tiles,
        events=[_event(rng, slots) for _ in range(rng.randrange(2))],
        requests={request.request_id: request for request in requests},
    )


def _tile(rng, name, sky, slots):
    edge_deg = SETTING_HOUR_ANGLE_DEG + rng.uniform(-3, 3)
    hour_angle_deg = rng.choice([0, 0, edge_deg, -edge_deg])
    where = position((sky.sidereal_deg(rng.choice(slots).start_utc) - hour_angle_deg) % 360, 0.0)
    until_utc = rng.choice(slots).end_utc - rng.randrange(600) if rng.random() < 0.2 else slots[-1].end_utc
    kind = rng.choice(["REQUIRED", "FLEXIBLE", "FLEXIBLE"])
    seconds, region = rng.choice([300, 600, 900, 1200]), rng.choice(["R0", "R1"])
    return Tile(name, where, seconds, region, kind, slots[0].start_utc, until_utc, (), rng.uniform(5, 200))


def _request(rng, name, slots):
    first, last = sorted(rng.choices(range(len(slots)), k=2))
    visits = {tile_id: rng.choice([1, 1, 1, 2]) for tile_id in sorted(rng.sample("ABC", rng.randint(1, 2)))}
    opens_utc, deadline_utc = slots[first].start_utc, slots[last].end_utc + rng.choice([-500, 0, 0, 5000])
    amounts = rng.choice([(140.0, 190.0), (5.0, 300.0), (1.0, 1.0)])
    return Request(name, opens_utc, opens_utc, deadline_utc, "", "", rng.randint(1, len(visits)), *amounts, "", visits)


def _event(rng, slots):
    slot, scope = rng.choice(slots), {"tile_ids": [rng.choice("ABC")]}
    haze = Weather(1.2, 0.7, 1.0, 1.0)
    return Event("E", "cloud", slot.start_utc, slot.end_utc, "TILE_SET", scope, 1.0, rng.random() < 0.7, haze)


def best_total(scenario):
    """The highest total of any trace, wherever it stops. Only traces that another one dominates are left out."""
    frontier, best = {None: Survey(scenario)}, float("-inf")
    while frontier:
        survey = frontier.pop(min(frontier, key=lambda key: frontier[key].now_utc))
        best = max(best, settle(survey)["score"]["total"])
        for decision in () if survey.finished else _decisions(survey):
            after = _copy(survey)
            after.apply(decision)
            key = _future(after)
            if key not in frontier or _points(after) > _points(frontier[key]):
                frontier[key] = after
    return best


def _decisions(survey):
    slot_id, scenario = survey.slot.slot_id, survey.scenario
    yield Decision("D", slot_id, "wait")
    for tile in scenario.tiles.values():
        tags = [key for key, request in scenario.requests.items() if tile.tile_id in request.required_visits]
        for program in scenario.rules.program_bonus if tile.tile_id in survey.pending else ["DARK"]:
            for tag in ["", *tags]:
                yield Decision("D", slot_id, "observe", tile.tile_id, program, tag)


def _copy(survey):
    twin = copy.copy(survey)
    for name in ("pending", "banked", "flexible_completed", "visits", "penalties", "wait_seconds"):
        setattr(twin, name, getattr(survey, name).copy())
    twin.actions = []
    return twin


def _future(survey):
    """All that the rest of a trace and the settlement depend on."""
    requests = survey.scenario.requests
    visits = frozenset(
        (key, min(count, requests[key[0]].required_visits[key[1]])) for key, count in survey.visits.items()
    )
    covered = round(survey.base_science * survey.scenario.rules.coverage_bonus_weight, 9)
    return survey.now_utc, frozenset(survey.banked), visits, covered


def _points(survey):
    return survey.base_science + survey.program_bonus - sum(survey.penalties.values())
