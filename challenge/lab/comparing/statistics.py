"""Paired statistics. Seeds differ far more than strategies do, so everything rests on each seed's difference."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import ceil, cos, pi, sin, sqrt, tan
from operator import sub
from statistics import NormalDist, fmean, stdev

from ...formats.files import Json

CONFIDENCE = 0.95
SMALL_GAIN_PERCENT = 0.5
POWER = 0.8  # the chance of showing it, if it is there
BISECTIONS = 60  # past a float's precision
BETTER, WORSE, UNCLEAR = "better", "worse", "not distinguishable"


def _central_probability(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) * tan(angle)) for Student's T, which is a finite series for whole degrees of freedom."""
    is_odd = freedom % 2
    series, term = 0.0, cos(angle) if is_odd else 1.0
    for power in range(is_odd, freedom - 1, 2):
        series += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + sin(angle) * series) * 2 / pi if is_odd else sin(angle) * series


@cache
def t_critical(freedom: int, confidence: float = CONFIDENCE) -> float:
    low, high = 0.0, pi / 2
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if _central_probability(middle, freedom) < confidence else (low, middle)
    return sqrt(freedom) * tan(low)


def _margin(values: Sequence[float], confidence: float) -> float | None:
    """Half the width of the t interval of the mean; None for a single value."""
    return t_critical(len(values) - 1, confidence) * stdev(values) / sqrt(len(values)) if len(values) > 1 else None


def _around(centre: float, margin: float | None) -> list[float] | None:
    return None if margin is None else [round(centre - margin, 6), round(centre + margin, 6)]


def percent(difference: float, baseline: float) -> float | None:
    """Of the baseline's size, so that a gain is positive also over a negative total."""
    return round(100 * difference / abs(baseline), 6) if baseline else None


def scenarios_to_show_small_gain(totals: Sequence[float], baselines: Sequence[float]) -> int | None:
    """How many in all, by the usual formula for a t test's power. None if the noise or the scale is unknown."""
    gain = abs(fmean(baselines)) * SMALL_GAIN_PERCENT / 100
    if len(totals) < 2 or not gain:
        return None
    critical = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    spread: float = stdev(map(sub, totals, baselines))
    return ceil(((critical + NormalDist().inv_cdf(POWER)) * spread / gain) ** 2 + critical**2 / 2)


def paired_statistics(totals: Sequence[float], baselines: Sequence[float], confidence: float = CONFIDENCE) -> Json:
    differences = [round(total - baseline, 6) for total, baseline in zip(totals, baselines)]
    difference, baseline = fmean(differences), fmean(baselines)
    interval = _around(difference, _margin(differences, confidence))
    gain, gain_interval = percent(difference, baseline), None
    if gain is not None:  # the delta method for a ratio of sums
        residuals = [each - other * difference / baseline for each, other in zip(differences, baselines)]
        gain_interval = _around(gain, _margin([100 * residual / baseline for residual in residuals], confidence))
    return {
        "mean_difference": round(difference, 6),
        "interval_95": interval,
        "gain_percent": gain,
        "gain_interval_95": gain_interval,
        "wins": sum(each > 0 for each in differences),
        "ties": differences.count(0),
        "losses": sum(each < 0 for each in differences),
        "verdict": BETTER if interval and interval[0] > 0 else WORSE if interval and interval[1] < 0 else UNCLEAR,
    }
