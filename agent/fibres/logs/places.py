"""Directions and heights in a clean line."""

from __future__ import annotations

import re
from typing import NamedTuple

from .script import words

POINTS = ("北", "东北 北东", "东", "东南 南东", "南", "西南 南西", "西", "西北 北西")
ENGLISH_POINTS = (
    "north n",
    "northeast ne",
    "east e",
    "southeast se",
    "south s",
    "southwest sw",
    "west w",
    "northwest nw",
)
AZIMUTHS_DEG = {
    name: 45.0 * index
    for points in (POINTS, ENGLISH_POINTS)
    for index, names in enumerate(points)
    for name in names.split()
}
_POINT = (
    r"(?:[东西][南北]|[南北][东西]|东(?![西京\d])|(?<![东墨巴])西(?![\d班])|(?<![台指])[南北](?![京极半]))"
    r"|\b(?:(?:north|south)[ -]?(?:east|west)|north|south|east|west|[ns][ew](?![a-z]))"
    r"|(?<![a-z'])[nsew](?=(?:-| to )[nsew]{1,2}\b| s[ei][cd])|(?:(?<=[nsew]-)|(?<=[nsew] to ))[nsew]\b"
)
DIRECTION = words(
    rf"({_POINT})(?:(?:[边方面侧向]|ern){{0,2}} ?(?:到|至|-|から|转|round to|to|through|and) ?(?:the |正)?({_POINT}))?"
)
AZIMUTH_RANGE = words(r"(?:方位角?|\baz(?:imuths?)?)[ :从]*(\d{1,3})[°度]? ?(?:到|至|-|から|to) ?(\d{1,3})[°度]?")
HEIGHT = words(r"(?<![\d.-])(\d\d?(?:\.\d)?) ?(?:度|°(?! ?[cf]\b)|deg)")
ZENITH = words(r"(?:天顶|zenith|\bzd\b)[^\d,。]{0,16}$")


class Arc(NamedTuple):
    first: int  # its place in the text
    middle_deg: float
    width_deg: float

    def ends_deg(self, least_width_deg: float) -> tuple[float, float]:
        half_deg = max(self.width_deg, least_width_deg) / 2
        return (self.middle_deg - half_deg) % 360, (self.middle_deg + half_deg) % 360


def arcs_in(text: str) -> list[Arc]:
    """A range of the compass is taken the short way round."""
    if found := AZIMUTH_RANGE.search(text):
        width_deg = (int(found[2]) - int(found[1])) % 360
        return [Arc(found.start(), (int(found[1]) + width_deg / 2) % 360, width_deg)]
    arcs = []
    for found in DIRECTION.finditer(text):
        from_deg, to_deg = (AZIMUTHS_DEG[re.sub("[ -]", "", name or found[1])] for name in found.groups())
        turn_deg = 180 - (from_deg - to_deg + 180) % 360
        arcs.append(Arc(found.start(), (from_deg + turn_deg / 2) % 360, abs(turn_deg)))
    return arcs


def heights_in(text: str) -> list[tuple[int, float]]:
    """Each altitude, given as such or as a zenith distance, after its place in the text."""
    text = AZIMUTH_RANGE.sub(lambda found: " " * len(found[0]), text)
    return [
        (
            found.start(),
            90 - float(found[1]) if ZENITH.search(text, max(0, found.start() - 24), found.start()) else float(found[1]),
        )
        for found in HEIGHT.finditer(text)
        if 0 < float(found[1]) < 90
    ]
