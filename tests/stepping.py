"""Valid actions of every kind, for either game."""

from math import cos, radians

from challenge.formats.timestamps import format_utc, parse_utc
from challenge.games.fibres.cards.records import Card


def any_action(scenario, snapshot, rng):
    action = (_fibre_action if isinstance(scenario, Card) else _tile_action)(scenario, snapshot, rng)
    return {**action, "reason": f"draw {rng.randrange(100)}"}


def _tile_action(scenario, snapshot, rng):
    candidates, action = snapshot["candidate_tiles"], {"action": "wait"}
    if candidates and rng.random() < 0.15:
        action = {
            "action": "observe",
            "tile_id": rng.choice(candidates)["tile_id"],
            "program": "DARK",
            "request_id": "",
        }
    if scenario.rules.finals and rng.random() < 0.05:
        tag = {"kind": "NOVA", "tile_id": next(iter(scenario.tiles))}
        action["reports"] = [rng.choice([{"kind": "Instrument_Failure"}, tag])]
    return action


def _fibre_action(card, snapshot, rng):
    now_utc, draw = parse_utc(snapshot["now_utc"]), rng.random()
    if (start_utc := card.next_slot(now_utc).start_utc) > now_utc:
        return {"action": "wait", "until_utc": format_utc(start_utc)}
    if draw < 0.05:
        return {"action": "report"}
    target = max(rng.sample(card.targets, 8), key=lambda each: card.sky.altitude_deg(each.position, now_utc))
    seen, side = card.sky.geometry(target.position, now_utc), card.instrument.grid_side
    if not 35 < seen.altitude_deg < 80:
        return {"action": "wait", "duration_seconds": 900}
    shift_deg = card.instrument.pitch_deg / 2 * (side % 2 == 0)  # from a corner to the middle of a fibre
    azimuth_deg = (seen.azimuth_deg - shift_deg / cos(radians(seen.altitude_deg))) % 360
    return {
        "action": "observe",
        "pointing": {"alt_deg": seen.altitude_deg - shift_deg, "az_deg": azimuth_deg},
        "assignments": {str(side // 2 * (side + 1)): target.target_id},
        "duration_seconds": rng.choice([600, 900, 1300]),
        "program": "DARK",
    }
