"""Closures that no bulletin announces. They begin and end with a slot."""

from __future__ import annotations

from math import ceil

from ..card import Card

CLOSES_PER_SLOT, STAYS_CLOSED = 0.011, 0.68  # the published climate
CLIMATE_SLOTS = 60  # what the published climate counts for, beside the slots seen


class Dome:
    def __init__(self, card: Card) -> None:
        self._card = card
        self._closed_chance = 0.0  # in the slot that ends at:
        self._slot_end_utc = card.nights[0].start_utc
        self._closures = self._open_slots = 0.0

    @property
    def closing_chance(self) -> float:
        """In each open slot."""
        return (self._closures + CLIMATE_SLOTS * CLOSES_PER_SLOT) / (self._open_slots + CLIMATE_SLOTS)

    def closed_chance(self, now_utc: float) -> float:
        card = self._card
        if card.night_index(now_utc) != card.night_index(self._slot_end_utc - 1):
            return 0.0
        slots = round((card.slot_end_utc(now_utc) - self._slot_end_utc) / card.slot_seconds)
        return self._closed_chance * STAYS_CLOSED**slots

    def is_last_seen(self, now_utc: float) -> bool:
        """Whether the last exposure ended in the present slot."""
        return now_utc < self._slot_end_utc

    def cut_chance(self, start_utc: float, end_utc: float) -> float:
        """That the dome is closed for a part of this time, if it is open for another."""
        crossings = ceil((end_utc - self._card.slot_end_utc(start_utc)) / self._card.slot_seconds)
        return min(1.0, crossings * self.closing_chance + self.closed_chance(start_utc)) if crossings > 0 else 0.0

    def see_dark(self, start_utc: float, end_utc: float, blocked_chance: float) -> float:
        """Learn from an exposure with no light. Returns the chance that a closure had beforehand."""
        before = self.closed_chance(start_utc)
        prior = max(before, self.closing_chance)
        self._settle(end_utc, prior / (prior + (1 - prior) * blocked_chance), is_new=before < STAYS_CLOSED / 4)
        return prior

    def see_light(self, start_utc: float, end_utc: float, closed_chance: float) -> None:
        """`closed_chance` is that of a closure at the exposure's end."""
        self._open_slots += (end_utc - start_utc) / self._card.slot_seconds
        self._settle(end_utc, closed_chance, is_new=True)

    def _settle(self, end_utc: float, closed_chance: float, is_new: bool) -> None:
        self._closed_chance, self._slot_end_utc = closed_chance, self._card.slot_end_utc(end_utc - 1)
        self._closures += closed_chance if is_new else 0.0
