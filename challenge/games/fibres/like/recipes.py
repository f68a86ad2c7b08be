"""What a card is made from: a spec, and perhaps tables that are given instead of drawn."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from ....formats.configs import read_config
from ....formats.errors import KitError, UnfitSeed, Warn
from ....formats.files import Json
from ....world.nights import Calendar
from ..cards import config_shapes
from ..cards.climate import USUAL_CARD, WEATHER_CONFIG_FILE, scaled_climate
from ..cards.configs import SITE_KEYS
from ..cards.designs import BUNDLED, SUN_ALTITUDE_LIMIT_DEG, bundled_spec, changed
from ..cards.generate.draft import Draft, Outlines, calendar_of, draw_card, draw_on, sky_of
from ..cards.generate.requests import draw_requests
from ..cards.load import read_footprint
from ..cards.records import Target
from ..cards.spec import Spec, adjusted, check_spec, read_spec
from ..downloads.public import (
    CALENDAR_FILE,
    FOOTPRINT_FILE,
    TARGETS_FILE,
    PublicCard,
    design_spec,
    is_public_only,
    read_calendar,
)
from .target_lists import read_target_list

# A card with given targets keeps these beside its own configs, so that more weathers of it can be drawn.
KEPT_SETTINGS, KEPT_CLIMATE = "config/card.json", f"config/{WEATHER_CONFIG_FILE}"
FIRST_SEED = 1  # no file of a card holds its own


class Recipe(NamedTuple):
    spec: Spec
    targets: list[Target] | None = None  # None draws them, and their footprint
    footprint: Outlines | None = None
    calendar: Calendar | None = None  # None works it out from the site and the dates


def spec_folder_recipe(folder: Path, warn: Warn) -> Recipe:
    spec = read_spec(folder)
    targets, footprint, calendar = (folder / name for name in (TARGETS_FILE, FOOTPRINT_FILE, CALENDAR_FILE))
    if not targets.is_file():
        return Recipe(spec)
    return Recipe(
        spec,
        read_target_list(targets, spec, warn),
        read_footprint(footprint) if footprint.is_file() else None,
        read_calendar(calendar) if calendar.is_file() else None,
    )


def card_recipe(public: PublicCard, design: str | None) -> Recipe:
    """All that is public of the card, and the climate, requests and logs of the design."""
    config, (nights, _, slot_seconds) = public.config, public.calendar
    source = design_spec(design) if design else _own_design(public)
    spec = adjusted(
        source._replace(weather=scaled_climate(source.weather, source.days, len(nights))),
        FIRST_SEED,
        len(nights),
        nights[0].night_date,
    )
    spec = at_site(spec._replace(fiber=public.fiber, score_text=public.score_text), config["site"])
    sun_limit_deg = config["site"].get("sun_altitude_limit_deg", SUN_ALTITUDE_LIMIT_DEG)
    spec.catalog["observability"].update(
        minimum_altitude_deg=config["minimum_altitude_deg"], sun_altitude_limit_deg=sun_limit_deg
    )
    spec.weather["survey"].update(slot_seconds=slot_seconds, sun_altitude_limit_deg=sun_limit_deg)
    names = {key: str(config.get("task_card", {}).get(key, config["name"])) for key in ("card_id", "scenario_slug")}
    spec.card.update(names, name=config["name"], phase="local")
    spec.card["stress"] = config.get("stress", {}).get("enabled", spec.card["stress"])
    if seconds := config.get("limits", {}).get("global_wallclock_seconds"):
        spec.card["wallclock_seconds"] = max(1, round(seconds))
    spec.card.get("observation_requests", {}).pop("completion_factor_threshold", None)
    if len(nights) < source.days:
        spec.card.get("observation_requests", {}).pop("count", None)
    return Recipe(spec, public.targets, public.footprint, public.calendar)


def _own_design(public: PublicCard) -> Spec:
    """The website calls its cards v4-a to v4-d too, so only a whole card of such a name is the bundled one."""
    folder, name = public.folder, public.config["name"]
    spec = bundled_spec(name if name in BUNDLED and not is_public_only(folder) else USUAL_CARD)
    if (folder / KEPT_CLIMATE).is_file():
        climate = {**spec.weather, **read_config(folder / KEPT_CLIMATE, config_shapes.WEATHER_SPEC)}
        spec = spec._replace(weather=climate)
    if (folder / KEPT_SETTINGS).is_file():
        spec = spec._replace(card=read_config(folder / KEPT_SETTINGS, config_shapes.CARD_SPEC))
    return spec


def at_site(spec: Spec, site: Json) -> Spec:
    place = {key: site[key] for key in SITE_KEYS}
    named = {} if all(spec.fiber["site"][key] == place[key] for key in place) else {"name": site["name"]}
    catalog, weather = ({**config, "site": site} for config in (spec.catalog, spec.weather))
    return spec._replace(catalog=catalog, weather=weather, fiber=changed(spec.fiber, {"site": {**place, **named}}))


def varied(recipe: Recipe, site: Json | None = None, **options: Any) -> Recipe:
    """`options` are those of `adjusted`. With given targets, more nights bring more events."""
    if recipe.targets and "targets" in options:
        raise KitError("--targets is the number of targets to draw, and this card keeps those that it is given")
    spec = adjusted(at_site(recipe.spec, site) if site else recipe.spec, **options)
    if recipe.targets and spec.days != recipe.spec.days:
        spec = spec._replace(weather=scaled_climate(spec.weather, recipe.spec.days, spec.days))
        spec.card.get("observation_requests", {}).pop("count", None)
    is_moved = site or (spec.first_day, spec.days) != (recipe.spec.first_day, recipe.spec.days)
    return recipe._replace(spec=spec, calendar=None if is_moved else recipe.calendar)


def draw_recipe(recipe: Recipe, warn: Warn) -> Draft:
    spec, targets, footprint, calendar = recipe
    if targets is None:
        return draw_card(spec)
    check_spec(spec)
    calendar = calendar or calendar_of(spec)
    try:
        list(draw_requests(spec, targets, sky_of(spec), calendar))
    except UnfitSeed:
        warn("too few of these targets are bright and high enough for a request, so the card has none")
        spec = spec._replace(card=changed(spec.card, {"observation_requests": {"count": 0}}))
    return draw_on(spec, calendar, footprint or {}, targets)
