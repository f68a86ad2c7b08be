"""The weather config that goes with a card, which need not hold one."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from ....formats.configs import read_config
from ....formats.files import Json
from . import config_shapes
from .designs import BUNDLED, bundled_spec, changed, event_counts
from .records import CONDITIONS, EARTHQUAKE, FAULT, LAUNCH

WEATHER_CONFIG_FILE = "v4_weather_config.json"
USUAL_CARD = "month-a"  # the published climate, with every common kind of event


@lru_cache
def climate_of(folder: Path, name: str, nights: int) -> Json:
    """The one in its folder; else that of the bundled card of its name, or the usual one, for so many nights."""
    for path in (folder / WEATHER_CONFIG_FILE, folder / "config" / WEATHER_CONFIG_FILE):
        if path.is_file():
            return {**bundled_spec(USUAL_CARD).weather, **read_config(path, config_shapes.WEATHER_SPEC)}
    spec = bundled_spec(name if name in BUNDLED else USUAL_CARD)
    return scaled_climate(spec.weather, spec.days, nights)


def scaled_climate(weather: Json, own_nights: int, nights: int) -> Json:
    """With as many events to a night, and at least one of each kind that it has."""
    families = (
        *(weather["weather_events"]["conditions"][each] for each in CONDITIONS),
        *(weather[each] for each in (LAUNCH, EARTHQUAKE, FAULT)),
    )
    counts = (min(family["count"], 1) and max(1, round(family["count"] * nights / own_nights)) for family in families)
    return changed(weather, event_counts(*counts))
