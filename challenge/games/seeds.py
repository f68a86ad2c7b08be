"""A suite past its usual size: its cases again, in rounds, with other seeds."""

from __future__ import annotations

from collections.abc import Sequence

from ..interface.game import Case

ROUND_STEP = 100_000  # above every suite's own seeds, so that no two rounds or suites share one


def in_round(case: Case, number: int) -> Case:
    """The same kind of scenario. Round 0 is the suite itself."""
    seed = case.seed + ROUND_STEP * number
    return case._replace(name=case.name.replace(f"-{case.seed}-", f"-{seed}-", 1), seed=seed)


def extended(cases: Sequence[Case], count: int) -> list[Case]:
    return [in_round(cases[index % len(cases)], index // len(cases)) for index in range(count)]
