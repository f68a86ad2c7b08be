"""An exposure, as the search plans it."""

from __future__ import annotations

from typing import NamedTuple

from .sky import Vector
from .targets import Target

VISIT_SECONDS = 50  # slewing is free, but each exposure uses up a good field, so a very short one is no bargain


def priority_of(surplus: float, seconds: float) -> float:
    return surplus / (seconds + VISIT_SECONDS)


class Placed(NamedTuple):
    """A target on a fibre. `x` and `y` lead from the centre of the fibre's cell to it, in cells."""

    fibre: int
    target: Target
    x: float
    y: float


class Exposure(NamedTuple):
    start_utc: float
    seconds: int
    alt_deg: float  # where the field's centre should truly be; the command allows for the pointing offset
    az_deg: float
    centre: Vector
    band: int  # the program to declare
    placed: list[Placed]
    gain: float  # what it is expected to add to the best scores
    surplus: float  # what the gain and the bonus add over leaving its targets for later
    bonus: float = 0.0  # the stakes that it should win, and what `target_worth` adds or takes away
    shares: tuple[float, ...] = ()  # of the surplus, for each placed target; none once probes are added

    @property
    def priority(self) -> float:
        return priority_of(self.surplus, self.seconds)

    @property
    def middle_utc(self) -> float:
        return self.start_utc + self.seconds / 2
