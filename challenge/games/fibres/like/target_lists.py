"""A user's own list of targets, as a spreadsheet saves it, and their own site."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....formats.errors import KitError, Warn, file_error, quote
from ....formats.files import Json, read_text
from ....formats.tables import header_candidates, number, parse_cell, read_table
from ....world.sky import position
from ..cards import layout, limits
from ..cards.designs import site
from ..cards.generate.draft import Draft, sky_of
from ..cards.generate.targets import Visibility
from ..cards.records import Target
from ..cards.spec import Spec

_NAMES = {  # each column's usual headings, in small letters and with no marks; the first that a table has is used
    "target_id": "targetid id name targetname target object objectname objectid source sourceid designation mainid",
    "ra_deg": "radeg radegrees ra raj2000 raj2000deg raicrs rahms rightascension rightascensiondeg",
    "ra_hours": "rah rahr rahrs rahour rahours",
    "dec_deg": "decdeg decdegrees dec decj2000 decj2000deg dej2000 dedeg deicrs decdms declination declinationdeg",
    "target_class": "targetclass class type objecttype",
    "feature_flux": "featureflux flux",
    "science_weight": "scienceweight weight",
    "required": "required",
}
_YES, _NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0", "")
_SUMMARIES = ("total", "totals", "grand total", "subtotal", "sum", "mean", "average")
_MINUS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
_MARK = r"""[\s:hdms'"\u00b0\u2032\u2033\u2019\u201d]"""  # with the degree sign, primes and curly quotes
_SEXAGESIMAL = re.compile(rf"([-+]?)(\d+)({_MARK}+)(\d+(?:[.,]\d+)?)(?:{_MARK}+(\d+(?:[.,]\d+)?))?{_MARK}*")
MAX_ZONE_ERROR_HOURS = 4  # western China's clocks are three hours ahead of the Sun
HOURS_SUSPECTED_FROM = 10  # targets: so many, all below 24 and spread over half of that, are hardly a patch of sky


def read_target_list(path: Path, spec: Spec, warn: Warn) -> list[Target]:
    """Only the positions are needed. By default a target has weight 1, and the flux that the scoring is scaled to."""
    headings = _find_headings(path, warn)
    defaults = {"target_class": "Target", "feature_flux": spec.scoring["flux_zero_point"], "science_weight": 1.0}
    targets: dict[str, Target] = {}
    for line, cells in read_table(path, list(headings.values())):
        if len(targets) == limits.MAX_TARGETS:
            raise file_error(path, line, f"more targets than the limit of {limits.MAX_TARGETS:,}")
        row = {"target_id": f"T{len(targets) + 1:06d}", "required": False, **defaults}
        for (column, heading), cell in zip(headings.items(), cells):
            if cell or column not in row:
                row[column] = parse_cell(path, line, heading, _PARSERS[column], cell)
        if row["target_id"].lower() in _SUMMARIES:
            raise file_error(path, line, f"{quote(row['target_id'])} looks like a sum of the rows; delete or rename it")
        if row["target_id"] in targets:
            raise file_error(path, line, f"the target id {row['target_id']} is used twice")
        spot = position(round(row["ra_deg" if "ra_deg" in row else "ra_hours"], 6) % 360, round(row["dec_deg"], 6))
        figures = round(row["feature_flux"], 8), round(row["science_weight"], 4)
        targets[row["target_id"]] = Target(row["target_id"], spot, row["target_class"], *figures, row["required"])
    if not targets:
        raise file_error(path, None, "has no targets")
    ras_deg = [target.position.ra_deg for target in targets.values()]
    is_bare = "ra_deg" in headings and "deg" not in headings["ra_deg"]
    if is_bare and len(ras_deg) >= HOURS_SUSPECTED_FROM and min(ras_deg) + 12 < max(ras_deg) < 24:
        raise file_error(path, None, "every ra is below 24, so it may be in hours; name its column ra_hours or ra_deg")
    return list(targets.values())


def _find_headings(path: Path, warn: Warn) -> dict[str, str]:
    """By column, as `read_table` spells them."""

    def known(names: list[str]) -> dict[str, str]:
        bare = {re.sub(r"[^a-z0-9]", "", name): name for name in names}
        found = {column: [bare[each] for each in usual.split() if each in bare] for column, usual in _NAMES.items()}
        return {column: each[0] for column, each in found.items() if each}

    read_text(path)
    line, _, names = max(header_candidates(path), key=lambda row: len(known(row[2])), default=(1, ",", []))
    headings = known(names)
    if "ra_deg" in headings:
        headings.pop("ra_hours", None)
    if "dec_deg" not in headings or not {"ra_deg", "ra_hours"} & headings.keys():
        optional = "name, class, flux, weight and required"
        raise file_error(path, line, f"the header must have the columns ra and dec, and may have {optional}")
    if unused := [name for name in names if name and name not in headings.values()]:
        warn(f"{path}: these columns are not used: {', '.join(map(quote, unused))}")
    return headings


def _angle(cell: str) -> tuple[float, str | None]:
    """Its value, and the mark after its first part if it has minutes."""
    parts = _SEXAGESIMAL.fullmatch(cell.translate(_MINUS).lower())
    if not parts:
        return number(cell.translate(_MINUS).removesuffix("\N{DEGREE SIGN}")), None
    sign, whole, mark, *rest = parts.groups("0")
    minutes, seconds = (float(each.replace(",", ".")) for each in rest)
    if minutes >= 60 or seconds > 60:
        raise ValueError
    return (-1 if sign == "-" else 1) * (float(whole) + minutes / 60 + seconds / 3600), mark.strip()


def _ra_deg(cell: str) -> float:
    value, mark = _angle(cell)
    return value if mark in (None, "d", "\N{DEGREE SIGN}") else 15 * value


def _within(parse: Callable[[str], float], low: float, high: float, expectation: str) -> Callable[[str], float]:
    def checked(cell: str) -> float:
        with suppress(ValueError):
            if low <= (value := parse(cell)) <= high:
                return value
        raise ValueError(f"must be {expectation}")

    return checked


def _yes_or_no(cell: str) -> bool:
    if cell.lower() not in (*_YES, *_NO):
        raise ValueError("must be yes or no, true or false, or 1 or 0")
    return cell.lower() in _YES


_PARSERS: dict[str, Callable[[str], Any]] = {
    **layout.TARGETS,
    "ra_deg": _within(_ra_deg, 0, 360, "degrees from 0 to 360, or hours such as 05:34:31.9"),
    "ra_hours": _within(lambda cell: 15 * _angle(cell)[0], 0, 360, "hours from 0 to 24"),
    "dec_deg": _within(lambda cell: _angle(cell)[0], -90, 90, "degrees from -90 to 90, such as -25.29 or -25:17:18"),
    "target_class": lambda cell: layout.TARGETS["target_class"](re.sub(r"\s+", "_", cell)),
    "required": _yes_or_no,
}


def warn_of_unseen(draft: Draft, warn: Warn) -> None:
    visibility = Visibility(draft.spec.catalog["observability"], sky_of(draft.spec), draft.calendar.nights)
    if unseen := [each for each in draft.targets if not visibility.allows(*each.position[:2])]:
        warn(
            f"{len(unseen):,} of the {len(draft.targets):,} targets, such as {unseen[0].target_id}, are never high"
            f" enough on these nights; {sum(each.required for each in unseen):,} of them are required"
        )


def parse_site(text: str) -> Json:
    """From LAT,LON,UTC_OFFSET."""
    try:
        latitude_deg, longitude_deg, offset_hours = (number(each) for each in text.translate(_MINUS).split(","))
    except ValueError:
        raise KitError(f"--site is {quote(text)}: it must be three numbers, such as -24.6,-70.4,-4") from None
    if not (abs(latitude_deg) < 90 and abs(longitude_deg) <= 360 and abs(offset_hours) <= 14):
        raise KitError(f"--site is {quote(text)}: it must be a latitude, a longitude and an offset from UTC in hours")
    if abs((longitude_deg / 15 - offset_hours + 12) % 24 - 12) > MAX_ZONE_ERROR_HOURS:
        raise KitError(f"--site is {quote(text)}: that offset is far from the longitude's, which counts to the east")
    return site(f"Site at {latitude_deg:g}, {longitude_deg:g}", latitude_deg, longitude_deg, offset_hours)
