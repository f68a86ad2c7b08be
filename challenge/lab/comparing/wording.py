"""Paired results in words."""

from __future__ import annotations

from collections.abc import Iterator

from ...formats.columns import words
from ...formats.files import Json
from .judging import TOTAL
from .statistics import SMALL_GAIN_PERCENT
from .suites import SUITE_GAMES, WEATHERS_OF


def with_interval(value: float | None, interval: list[float] | None, form: str) -> str:
    if value is None:
        return "undefined"
    return form.format(value) + (f" (95 %: {' to '.join(map(form.format, interval))})" if interval else "")


def difference_of(paired: Json) -> str:
    return with_interval(paired["mean_difference"], paired["interval_95"], "{:+,.1f}")


def gain_of(paired: Json) -> str:
    return with_interval(paired["gain_percent"], paired["gain_interval_95"], "{:+.2f} %")


def seeds_of(suite: str, confirm: bool, count: int) -> str:
    counted = f"{count} {'confirmation' if confirm else 'tuning'}"
    if suite.startswith(WEATHERS_OF):
        return f"{counted} {suite}"
    return f"{counted} seeds of {suite}" if suite in SUITE_GAMES else f"{count} of your scenarios"


def game_words(name: str) -> str:
    return f"{name.removesuffix('s')} game"


def judged_by(term: str) -> str:
    return "" if term == TOTAL else f", judged by {words(term)}"


def what_could_hide(result: Json) -> str:
    """What a verdict of "not distinguishable" leaves open; empty for the others."""
    gain, more = result.get("hidden_gain_percent"), result.get("more_scenarios")  # an older stored result has neither
    if gain is None or result["identical_runs"]:
        return ""
    hidden = f"A gain of up to {gain:.2f} % of the total could still hide here"
    if gain < SMALL_GAIN_PERCENT:
        return f"{hidden}, so one of {SMALL_GAIN_PERCENT} % is ruled out."
    if not more:
        return f"{hidden}. This many scenarios usually show one of {SMALL_GAIN_PERCENT} %."
    return (
        f"{hidden}. About {more:,} more scenarios ({more + len(result['seeds']):,} in all) "
        f"would show one of {SMALL_GAIN_PERCENT} %, four times in five."
    )


def headline(result: Json) -> Iterator[str]:
    worst, seeds = result["worst_seed"], seeds_of(result["suite"], result["confirm"], len(result["seeds"]))
    yield f"A  {result['agent']['label']}"
    yield f"B  {result['vs']['label']}"
    yield f"A against B in the {game_words(result['game'])} on {seeds}{judged_by(result['judge'])}: {result['verdict']}"
    yield from filter(None, [what_could_hide(result)])
    yield ""
    if result["judge"] != TOTAL:
        yield f"{words(result['judge']):<19} {difference_of(result['judged'])}"
        yield f"  over the total    {gain_of(result['judged'])}"
    yield f"mean difference     {difference_of(result)}"
    yield f"gain in totals      {gain_of(result)}"
    yield f"wins, ties, losses  {result['wins']}, {result['ties']}, {result['losses']}"
    worst_percent = with_interval(worst["percent"], None, "{:+.2f} %")
    yield f"worst seed          {worst_percent}, {worst['difference']:+,.1f} on {worst['name']}"
