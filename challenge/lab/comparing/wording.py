"""Paired results in words."""

from __future__ import annotations

from collections.abc import Iterator

from ...formats.files import Json
from .suites import SUITE_GAMES


def with_interval(value: float | None, interval: list[float] | None, form: str) -> str:
    if value is None:
        return "undefined"
    return form.format(value) + (f" (95 %: {' to '.join(map(form.format, interval))})" if interval else "")


def difference_of(paired: Json) -> str:
    return with_interval(paired["mean_difference"], paired["interval_95"], "{:+,.1f}")


def gain_of(paired: Json) -> str:
    return with_interval(paired["gain_percent"], paired["gain_interval_95"], "{:+.2f} %")


def seeds_of(suite: str, confirm: bool, count: int) -> str:
    if suite not in SUITE_GAMES:
        return f"{count} of your scenarios"
    return f"{count} {'confirmation' if confirm else 'tuning'} seeds of {suite}"


def headline(result: Json) -> Iterator[str]:
    worst = result["worst_seed"]
    yield f"A  {result['agent']['label']}"
    yield f"B  {result['vs']['label']}"
    yield f"A against B on {seeds_of(result['suite'], result['confirm'], len(result['seeds']))}: {result['verdict']}"
    yield ""
    yield f"mean difference     {difference_of(result)}"
    yield f"gain in totals      {gain_of(result)}"
    yield f"wins, ties, losses  {result['wins']}, {result['ties']}, {result['losses']}"
    worst_percent = with_interval(worst["percent"], None, "{:+.2f} %")
    yield f"worst seed          {worst_percent}, {worst['difference']:+,.1f} on {worst['name']}"
