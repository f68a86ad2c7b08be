"""Times when the dome is open and next to no light comes, of which no log has told.

A blackout is a lamp test, which ends by itself, or a fault that has grown worse, which does not. So the longer it lasts
beside the tests seen so far, the likelier it is a fault.
"""

from __future__ import annotations

from math import inf

from ..card import Card

BLACK_SHARE = 0.025  # of a sound instrument's light. The thickest cloud lets through more, and a lamp test less
TESTS_PER_SLOT = 0.02  # on a card that has any, until they have been counted
PRIOR_SLOTS, PRIOR_TESTS = 60.0, 2.0  # what the guesses here count for
TEST_GOES_ON = 0.6  # from one slot to the next
USUAL_TEST_SLOTS = 2  # no blackout is taken for a fault within these, unless the light was dim before it
DIM_BEFORE = 0.3  # the chance of a fault that shows that it was
DIM_SECONDS = 3600  # a fault is dim for about this long before it turns black
SUDDEN_SHARE = 0.1  # of the faults, that are black at once
LONGEST_SLOTS = 8  # a blackout that lasts longer, and is no fault, is the way that the site is


class Blackout:
    def __init__(self, card: Card) -> None:
        self._card = card
        self._first_utc = self._last_utc = -inf  # the ends of the first and the last slot in which it was seen
        self._fault_odds = 0.0  # at its start
        self._was_dim = False  # before it
        self._tests: list[int] = []  # the length of each, in slots
        self._lit_slots, self._lit_utc = 0.0, -inf

    @property
    def is_on(self) -> bool:
        return self._last_utc > -inf

    @property
    def is_overdue(self) -> bool:
        """A test would be over by the next slot."""
        return self.is_on and self._slots >= USUAL_TEST_SLOTS and self._fault_odds > 0

    @property
    def is_lasting(self) -> bool:
        return self.is_on and not self._fault_odds and self._slots > LONGEST_SLOTS

    @property
    def start_chance(self) -> float:
        """Of a test, in each slot with light."""
        return len(self._tests) / (self._lit_slots + PRIOR_SLOTS)

    @property
    def fault_chance(self) -> float:
        slots = min(self._slots, 2 * LONGEST_SLOTS)
        as_long = sum(each >= slots for each in self._tests) + PRIOR_TESTS * TEST_GOES_ON ** (slots - 1)
        chance = self._fault_odds / (self._fault_odds + as_long / (len(self._tests) + PRIOR_TESTS))
        return chance if slots > USUAL_TEST_SLOTS or self._was_dim else 0.0

    def is_seen(self, now_utc: float) -> bool:
        """Whether the present slot is known to be black."""
        return now_utc < self._last_utc

    def see_black(self, start_utc: float, end_utc: float, seen_chance: float, fault_chance: float) -> None:
        """The chances are of a fault: just after the last reading with light, and now, if it were not black."""
        if not self.is_on:
            lit_seconds = BLACK_SHARE * (end_utc - start_utc)  # at most, which may lie in the slot before
            self._first_utc = self._card.slot_end_utc(start_utc + lit_seconds)
            self._was_dim = min(seen_chance, fault_chance) > DIM_BEFORE
            if not self._was_dim and start_utc < self._lit_utc + DIM_SECONDS:
                fault_chance *= SUDDEN_SHARE
            self._fault_odds = fault_chance / max(self.start_chance, TESTS_PER_SLOT)
        self._last_utc = self._card.slot_end_utc(end_utc - 1)

    def see_light(self, start_utc: float, end_utc: float) -> None:
        self._lit_slots += (end_utc - start_utc) / self._card.slot_seconds
        self._lit_utc = end_utc
        if self.is_on:
            self._tests.append(self._slots)
        self._last_utc = -inf

    def settle_report(self, repaired: bool) -> None:
        self._fault_odds = 0.0
        if repaired:
            self._last_utc = -inf

    @property
    def _slots(self) -> int:
        return 1 + round((self._last_utc - self._first_utc) / self._card.slot_seconds)
