"""What `choose_pointing` may change in a candidate. A change that the engine would refuse raises a ValueError."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .card import PROGRAMS, Card, Json
from .exposure import Exposure, Placed
from .search.field import project
from .sky import Sky
from .targets import Target

FAR_CELLS = 1e3  # from its fibre, for a target that is nowhere near the field


class Choice(NamedTuple):
    exposure: Exposure
    reason: str
    own_pointing: Json | None = (
        None  # if the hook changed the pointing or the assignments, which are then sent as given
    )


def edited(card: Card, targets: Mapping[str, Target], exposure: Exposure, offered: Json, answer: Json) -> Choice:
    """`offered` is the candidate as the hook got it, and `answer` as it gave it back."""
    seconds, program = answer.get("duration_seconds"), answer.get("program")
    if not isinstance(seconds, (int, float)) or not card.min_seconds <= seconds <= card.max_seconds:
        raise ValueError(f"duration_seconds is {seconds!r:.200}, not from {card.min_seconds} to {card.max_seconds}")
    if program not in PROGRAMS:
        raise ValueError(f"program is {program!r:.200}, not one of {', '.join(PROGRAMS)}")
    exposure = exposure._replace(seconds=round(seconds), band=PROGRAMS.index(program))
    reason = str(answer.get("reason", ""))
    pointing, assignments = (answer.get(key, offered[key]) for key in ("pointing", "assignments"))
    if (pointing, assignments) == (offered["pointing"], offered["assignments"]):
        return Choice(exposure, reason)

    pointing, sky = _pointing(pointing), Sky(card, exposure.start_utc)
    alt_deg = exposure.alt_deg + pointing["alt_deg"] - offered["pointing"]["alt_deg"]  # with the telescope's offset
    az_deg = (exposure.az_deg + pointing["az_deg"] - offered["pointing"]["az_deg"]) % 360
    assigned = _assignments(card, targets, assignments)
    spots = {
        target: (x, y) for x, y, target in project(card, sky, (alt_deg, az_deg), assigned.values(), card.grid_side)
    }
    placed = []
    for fibre, target in sorted(assigned.items()):
        (x, y), (row, column) = spots.get(target, (FAR_CELLS, FAR_CELLS)), divmod(fibre, card.grid_side)
        placed.append(Placed(fibre, target, x - column - 1 / 2, y - row - 1 / 2))
    centre = sky.axes(alt_deg, az_deg)[0]
    return Choice(exposure._replace(alt_deg=alt_deg, az_deg=az_deg, centre=centre, placed=placed), reason, pointing)


def _pointing(pointing: Any) -> Json:
    if isinstance(pointing, dict) and pointing.keys() == {"alt_deg", "az_deg"}:
        alt_deg, az_deg = float(pointing["alt_deg"]), float(pointing["az_deg"])
        if 0 <= alt_deg <= 90 and 0 <= az_deg < 360:
            return {"alt_deg": alt_deg, "az_deg": az_deg}
    raise ValueError(f"pointing is {pointing!r:.200}, not an alt_deg from 0 to 90 and an az_deg from 0 to under 360")


def _assignments(card: Card, targets: Mapping[str, Target], assignments: Any) -> dict[int, Target]:
    if not isinstance(assignments, dict):
        raise ValueError(f"assignments is {assignments!r:.200}, not a dict from fibres to target ids")
    assigned: dict[int, Target] = {}
    for fibre, target_id in assignments.items():
        if not str(fibre).strip().isdecimal() or int(fibre) >= card.fibres:
            raise ValueError(f"assignments has the fibre {fibre!r:.200}, not one from 0 to {card.fibres - 1}")
        if target_id not in targets:
            raise ValueError(f"assignments has the target {target_id!r:.200}, which is not in the catalogue")
        assigned[int(fibre)] = targets[target_id]
    if len(set(assigned.values())) < len(assignments):
        raise ValueError("assignments has a fibre or a target twice")
    return assigned
