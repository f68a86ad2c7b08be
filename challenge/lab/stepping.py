"""What the tools that step an episode by hand share."""

from __future__ import annotations

from collections.abc import Iterator

from ..formats.errors import KitError
from ..formats.files import Json
from ..interface.game import AnyEpisode, Decided


class Rewards:
    """Each is the change of the score since the last, so that they add up to the latest score."""

    def __init__(self) -> None:
        self._paid = 0.0

    def collect(self, score: float) -> float:
        reward, self._paid = float(score - self._paid), score
        return reward


def action_of(response: Json) -> Json:
    """A response without what it says of itself."""
    return {key: value for key, value in response.items() if key not in ("reason", "decision_source")}


def retrace(played: AnyEpisode, fresh: AnyEpisode) -> Iterator[Decided]:
    """Yield each decision of `played` while `fresh` stands before it, and then commit it there."""
    for decided in played.decisions():
        if fresh.ending:
            break
        yield decided
        fresh.commit(decided.response)
    if fresh.trace() != played.trace():
        raise KitError("no agent can have made these decisions, which skip or repeat slots; give the trace of a run")
