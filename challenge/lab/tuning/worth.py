"""What each constant is worth, read from the search's surface with the other constants at their best."""

from __future__ import annotations

from typing import Callable

from ...formats.files import Json
from .parameters import Choice, Parameter
from .search import Search
from .surface import Surface

BAND_DEVIATIONS = 1.96  # 95 %

AsJson = Callable[[Parameter, object], object]  # a point's value as a result shows it


def describe_parameters(search: Search, as_json: AsJson) -> list[Json]:
    surface = search.surface()
    return [_describe(search, surface, index, as_json) for index in range(len(search.parameters))]


def _describe(search: Search, surface: Surface, index: int, as_json: AsJson) -> Json:
    parameter, untouched, winner = search.parameters[index], search.trials[0].point[index], search.leader.point
    centre = winner if search.holds(winner) else next(t.point for t in search.ranked() if search.holds(t.point))

    def difference(value: object, deviations: float = 0.0) -> float:
        return round(surface.score_at((*centre[:index], value, *centre[index + 1 :]), deviations), 1) + 0

    curve: list[Json] = [
        {
            "value": as_json(parameter, value),
            "difference": difference(value),
            "low": difference(value, -BAND_DEVIATIONS),
            "high": difference(value, BAND_DEVIATIONS),
        }
        for value in parameter.steps()
    ]
    differences = [difference(centre[index]), *(each["difference"] for each in curve)]
    if not parameter.holds(winner[index]):
        differences.append(0.0)  # the untouched value is the best, and lies outside the search
    if isinstance(parameter, Choice):
        extent: Json = {"kind": "choice", "choices": [each["value"] for each in curve]}
    else:
        extent = {"kind": "whole" if parameter.is_whole else "real", "low": parameter.low, "high": parameter.high}
    return {
        "name": parameter.name,
        **extent,
        "untouched": as_json(parameter, untouched),
        "best": as_json(parameter, winner[index]),
        "worth": round(max(differences) - min(differences), 1),
        "gain": round(difference(winner[index]) - difference(untouched), 1) if parameter.holds(untouched) else None,
        "curve": curve,
    }
