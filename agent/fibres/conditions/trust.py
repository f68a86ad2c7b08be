"""How far the duty log is believed. Each fact that the sky or a report proves right or wrong moves the belief."""

from __future__ import annotations

from ..logs.facts import Fact

SURE_TRUST, UNSURE_TRUST = 0.85, 0.5  # before any fact has been checked
HEEDED = 0.3  # the trust below which a fact is not worth cutting an exposure short
PRIOR_FACTS = 2.0  # what that counts for, and what the log's other kinds of fact count for in one kind
KEPT = 0.95  # of the earlier verdicts, at each new one: a log may turn bad late in a season


class Trust:
    def __init__(self) -> None:
        self._verdicts: dict[tuple[bool, str], tuple[float, float]] = {}  # fading counts, of the true ones and of all

    def of(self, fact: Fact) -> float:
        """The chance that it is true. Sure and unsure facts are judged apart."""
        chance = SURE_TRUST if is_sure(fact) else UNSURE_TRUST
        for group in _groups(fact):
            true, checked = self._verdicts.get(group, (0.0, 0.0))
            chance = (true + PRIOR_FACTS * chance) / (checked + PRIOR_FACTS)
        return chance

    def heeds(self, fact: Fact) -> bool:
        return self.of(fact) >= HEEDED

    def note(self, fact: Fact, was_true: bool) -> None:
        for group in _groups(fact):
            true, checked = self._verdicts.get(group, (0.0, 0.0))
            self._verdicts[group] = KEPT * true + was_true, KEPT * checked + 1


def is_sure(fact: Fact) -> bool:
    return fact.is_sure and not fact.by_model


def cite(fact: Fact) -> str:
    """The end of a reason that follows from a fact."""
    return f"{'As the model read it, the' if fact.by_model else 'The'} log says: {fact.quote}"


def _groups(fact: Fact) -> list[tuple[bool, str]]:
    """All facts that are as sure, and then those of its own kind."""
    return [(is_sure(fact), ""), (is_sure(fact), fact.kind)]
