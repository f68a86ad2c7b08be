"""What both games need to draw a survey's future again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any, TypeVar

Item = TypeVar("Item")


def future_rng(seed: int) -> Random:
    """Its stream is unlike any of a generator's, so that not even the scenario's own seed gives the true future."""
    return Random(f"future {seed}")


def remaining_slots(rng: Random, duration_slots: Sequence[int], elapsed_slots: int) -> int:
    """How much longer an event of this range of durations lasts, given that it has lasted so far."""
    shortest, longest = (max(slots, elapsed_slots) for slots in duration_slots)
    return rng.randint(shortest, longest) - elapsed_slots


class Unfolding(Sequence[Item]):
    """A past, and then a future that is drawn only as far as it is read. Most roll-outs see a night of a season."""

    def __init__(self, past: Iterable[Item], future: Iterator[Item], length: int | None = None) -> None:
        """Without its `length`, asking for that draws all of the future."""
        self._items, self._future, self._length = list(past), future, length

    def __len__(self) -> int:
        return len(self._drawn(None)) if self._length is None else self._length

    def __iter__(self) -> Iterator[Item]:
        return iter(self._drawn(None))

    def __getitem__(self, index: Any) -> Any:
        return self._drawn(index.stop if isinstance(index, slice) else index + 1 or None)[index]

    def _drawn(self, count: int | None) -> list[Item]:
        """At least the first `count` items; all, if it is None or counts from the end."""
        if count is None or count < 0:
            self._items.extend(self._future)
        elif count > len(self._items):
            self._items.extend(islice(self._future, count - len(self._items)))
        return self._items
