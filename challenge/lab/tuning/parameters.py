"""The values that a constant may take in a search."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from math import floor, isfinite, log10, sqrt
from random import Random
from typing import Any, Union

from ...formats.errors import KitError, quote

REAL_STEPS = 200  # a real range has at least this many values; finer steps only make longer numbers
CURVE_STEPS = 20
MAX_CHOICES = 100
MAX_BOUND = 1e15  # whole numbers are exact as floats up to here


@dataclass(frozen=True)
class Range:
    name: str
    low: float
    high: float
    is_whole: bool

    def _rounded(self, value: float) -> float:
        digits = None if self.is_whole else -floor(log10((self.high - self.low) / REAL_STEPS))
        return min(self.high, max(self.low, round(value, digits) + 0))

    def at(self, share: float) -> float:
        """The value at this share of the way through the range. Each whole number has an equal share."""
        margin = 0.5 if self.is_whole else 0.0
        return self._rounded(self.low - margin + share * (self.high - self.low + 2 * margin))

    def near(self, value: float, reach: float, rng: Random) -> float:
        return self._rounded(rng.gauss(value, max(reach * (self.high - self.low), 0.5 * self.is_whole)))

    def holds(self, value: object) -> bool:
        return isinstance(value, (int, float)) and self.low <= value <= self.high

    def coordinates(self, value: float) -> list[float]:
        """Its two ends are 1 apart."""
        return [(value - self.low) / (self.high - self.low)]

    def steps(self) -> list[float]:
        return list(dict.fromkeys(self.at(step / CURVE_STEPS) for step in range(CURVE_STEPS + 1)))


@dataclass(frozen=True)
class Choice:
    name: str
    choices: tuple[Any, ...]

    def at(self, share: float) -> Any:
        return self.choices[int(share * len(self.choices))]

    def near(self, value: Any, reach: float, rng: Random) -> Any:
        return rng.choice(self.choices) if rng.random() < reach else value

    def holds(self, value: object) -> bool:
        return value in self.choices

    def coordinates(self, value: Any) -> list[float]:
        """Any two choices are 1 apart."""
        return [sqrt(0.5) * (value == choice) for choice in self.choices]

    def steps(self) -> list[Any]:
        return list(self.choices)


Parameter = Union[Range, Choice]
Point = tuple[Any, ...]  # a value for each parameter


def parse_parameter(name: str, text: str) -> Parameter:
    """`0.0:1.0` is a real range, `0:10` a whole one, and `a,b` a choice between those texts."""
    if ":" in text and "," not in text:
        return _parse_range(name, text)
    choices = tuple(dict.fromkeys(_split_choices(text.strip())))
    if not 2 <= len(choices) <= MAX_CHOICES or "" in choices:
        raise KitError(
            f"{name}={quote(text)} gives nothing to search; write a range as 0.0:1.0 or 0:10, "
            f"or from 2 to {MAX_CHOICES} choices as a,b"
        )
    return Choice(name, choices)


def _parse_range(name: str, text: str) -> Range:
    try:
        low, high = (int(end) if end.strip().lstrip("+-").isdigit() else float(end) for end in text.split(":"))
    except ValueError:
        raise KitError(f"{name}={quote(text)} is not a range; write two numbers, as 0.0:1.0 or 0:10") from None
    if not (-MAX_BOUND <= low < high <= MAX_BOUND and isfinite(REAL_STEPS / (high - low))):
        raise KitError(f"{name}={quote(text)} is not a range; write the lower end first, and none past {MAX_BOUND:g}")
    if isinstance(low, int) and isinstance(high, int):
        return Range(name, low, high, is_whole=True)
    return Range(name, float(low), float(high), is_whole=False)


def _split_choices(text: str) -> list[str]:
    """At the commas, but not at those within brackets or quotes."""
    try:
        listed = ast.parse(f"[{text}]", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        listed = None
    if isinstance(listed, ast.List):
        return [ast.get_source_segment(f"[{text}]", each) or "" for each in listed.elts]
    return [each.strip() for each in text.split(",")]
