"""The rows of a stress card: a data loss and a pointing offset."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from .....formats.errors import KitError, quote
from .....formats.files import Json
from .....world.nights import Slot
from ..load import trigger_of
from ..records import EARTHQUAKE, Event
from .streams import stream


def draw_stress_rows(config: Json, events: list[Event], slots: list[Slot]) -> Iterator[list[str]]:
    """`events` are in time order."""
    loss, offset = config["stress_tests"]["data_loss"], config["stress_tests"]["pointing_offset"]
    if (reference := _trigger_ref(loss, events, slots)) is not None:
        rng, widest = stream(config["seed"], "stress.data_loss"), loss["window_max_fraction"]
        start, end = draw_loss_window(rng, widest)
        if "window_min_fraction" in loss:  # ours, not the organisers'
            width = rng.uniform(loss["window_min_fraction"], widest)
            start = rng.uniform(0, 1 - width)
            end = start + width
        yield ["V4ST0001", "data_loss", loss["trigger"], reference, *(f"{x:.6f}" for x in (start, end, widest)), "", ""]
    rng = stream(config["seed"], "stress.pointing_offset")
    offsets_rad = [f"{rng.uniform(-offset[key], offset[key]):.8f}" for key in ("max_abs_alt_rad", "max_abs_az_rad")]
    yield ["V4ST0002", "pointing_offset", "at_survey_start", "", "", "", "", *offsets_rad]


def draw_loss_window(rng: Random, widest: float) -> tuple[float, float]:
    """In fractions of the exposures made."""
    while True:
        start, end = sorted((rng.uniform(0, 1), rng.uniform(0, 1)))
        if end - start <= widest:
            return start, end


def _trigger_ref(loss: Json, events: list[Event], slots: list[Slot]) -> str | None:
    if loss["trigger"] == "after_earthquake":
        return next((event.event_id for event in events if event.event_type == EARTHQUAKE), None)
    key = "slot_id" if loss["trigger"] == "fixed_slot" else "date"
    reference: str = loss.get(key, "")
    try:
        trigger_of(loss["trigger"], reference, events, slots)
    except ValueError as error:
        raise KitError(
            f"cannot generate this card: stress_tests.data_loss.{key} is {quote(reference)}: {error}"
        ) from None
    return reference
