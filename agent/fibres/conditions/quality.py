"""The site's quality, and whether the instrument has a fault, estimated from the readings.

The logarithm of a reading is a sum of states that change at different paces. The band depends on the weather's states
alone, so a drop in the quality that leaves the band where it was is the instrument's. There is one filter for a sound
instrument and one for each depth of fault, and their weights are the chance of each.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import exp, fsum, inf, log
from typing import NamedTuple

from ..card import Card
from .belief import NEGLIGIBLE, Belief, merged
from .readings import Reading

STATES = SEASON, NIGHT, SLOT, EVENT, DAMAGE, JITTER = range(6)
WEATHER = STATES[:DAMAGE]

# The published climate, in logarithms. The readings correct it.
USUAL_WEATHER = 0.8  # transparency x sky quality / seeing
USUAL_EFFICIENCY = 0.95
SEASON_SPREAD, SEASON_KEPT = 0.25, 0.995  # what is kept is from one night to the next
NIGHT_SPREAD, NIGHT_KEPT = 0.19, 0.82
SLOT_SPREAD, SLOT_KEPT = 0.08, 0.88  # from one slot to the next
NIGHT_DRIFT = 0.018  # in a slot. It is not in the published climate, and keeps a slow decline from passing for a fault
JITTER_SPREAD, JITTER_KEPT = 0.028, 0.1  # the efficiency is drawn anew in each slot
EVENT_EFFECTS = {"overcast": -0.95, "haze": -0.63, "cold_snap": -0.08}
EVENT_DOUBT = 0.3  # as a share of the effect: severities run from 0.55 to 1
QUAKE_EFFECT, QUAKE_SPREAD = -0.7, 0.8
QUAKE_KEPT, QUAKE_DOUBT = 0.76, 0.4  # of the loss, each night; the doubt is a share of that night's recovery
UNEXPLAINED_DAMAGE = 0.1  # a false report may mean that the instrument is poorer than the published one

FAULT_DEPTHS = (0.8, 0.72, 0.64, 0.56, 0.48, 0.41, 0.33)  # efficiencies, about two deviations of a reading apart
SLOTS_PER_FAULT = 500.0  # between one fault a season and six a month. It counts as one fault seen, and is learned
READING_NOISE = 0.012  # of our own geometry
BAND_NOISE = 0.02  # a band's edge may cross the field
WILD_SPREAD, WILD_CHANCE = 0.15, 0.004  # a change that the climate does not explain, so that no reading is impossible


class Outlook(NamedTuple):
    quality: float  # of the site, with the instrument
    band_quality: float  # without it


class QualityFilter:
    def __init__(self, card: Card) -> None:
        self._card = card
        self._usual = log(USUAL_WEATHER / card.scoring["q0"])
        self._now_utc = card.nights[0].start_utc
        self._night_index = 0
        self._damaged = False
        self._faults, self._slots = 1, SLOTS_PER_FAULT
        spreads = SEASON_SPREAD, NIGHT_SPREAD, JITTER_SPREAD, 0.0, JITTER_SPREAD, JITTER_SPREAD
        rows = [[spreads[i] ** 2 if i == j else 0.0 for j in STATES] for i in STATES]
        self._beliefs = {1.0: Belief(1.0, [self._usual, 0.0, 0.0, 0.0, log(USUAL_EFFICIENCY), 0.0], rows)}  # by depth

    @property
    def fault_chance(self) -> float:
        return 1.0 - self._beliefs[1.0].weight

    @property
    def fault_loss(self) -> float:
        """The share of the light that a fault is expected to be costing."""
        return fsum(belief.weight * (1 - depth) for depth, belief in self._beliefs.items())

    def outlook(self) -> Outlook:
        mean = fsum(each.weight * (log(depth) + each.sum_of(STATES)[0]) for depth, each in self._beliefs.items())
        weather = fsum(each.weight * each.sum_of(WEATHER)[0] for each in self._beliefs.values())
        return Outlook(exp(mean), exp(weather))

    def advance(self, now_utc: float) -> None:
        """Let time pass, to a moment in a night."""
        while self._night_index < self._card.night_index(now_utc):
            self._begin_night()
        slots, self._now_utc = (now_utc - self._now_utc) / self._card.slot_seconds, max(now_utc, self._now_utc)
        if slots > 0:
            self._relax(SLOT, SLOT_KEPT**slots, SLOT_SPREAD)
            self._relax(JITTER, JITTER_KEPT**slots, JITTER_SPREAD)
            self._move(NIGHT, 1.0, 0.0, NIGHT_DRIFT**2 * slots)
            self._slots += slots
            self.expect_fault(self._faults * slots / self._slots)

    def expect_fault(self, chance: float) -> None:
        """A fault may have begun just now."""
        sound = self._beliefs[1.0]
        fresh = sound.scaled(chance / len(FAULT_DEPTHS))
        faulty = {depth: merged([fresh, self._beliefs.get(depth, fresh.scaled(0))]) for depth in FAULT_DEPTHS}
        self._beliefs = {1.0: sound.scaled(1 - chance), **faulty}

    def announce_weather(self, kinds: frozenset[str]) -> None:
        """These kinds of event now cover the whole sky."""
        effects = [EVENT_EFFECTS.get(kind, 0.0) for kind in kinds]
        self._move(EVENT, 0.0, fsum(effects), fsum((EVENT_DOUBT * effect) ** 2 for effect in effects))

    def announce_earthquake(self) -> None:
        self._damaged = True
        self._move(DAMAGE, 1.0, QUAKE_EFFECT, QUAKE_SPREAD**2)

    def announce_recovery(self) -> None:
        self._damaged = False
        self._move(DAMAGE, 0.0, log(USUAL_EFFICIENCY), JITTER_SPREAD**2)

    def settle_report(self, repaired: bool) -> None:
        """The instrument is sound now. If it was so before, the drop has another cause, which is still to be found."""
        self._faults += repaired
        faulty = {depth: belief for depth, belief in self._beliefs.items() if depth < 1}
        belief = merged([*faulty.values()] if self.fault_chance > NEGLIGIBLE else [self._beliefs[1.0]])
        if not repaired and faulty:
            drop = log(max(faulty, key=lambda depth: faulty[depth].weight))
            belief = belief.moved(NIGHT, 1.0, drop, drop**2).moved(
                DAMAGE, 1.0, 0.0, drop**2 if self._damaged else UNEXPLAINED_DAMAGE**2
            )
        self._beliefs = {1.0: belief._replace(weight=1.0)}

    def absorb(self, reading: Reading, cut_chance: float) -> float:
        """Learn from a reading with light in it. Returns the chance that a part of the exposure was cut off."""
        self.advance(reading.exposure.middle_utc)
        whole = {depth: [*self._explanations(each, depth, reading)] for depth, each in self._beliefs.items()}
        cut = {
            depth: each.scaled(cut_chance / (1 - cut_chance) * self._cut_likelihood(each, depth, reading))
            for depth, each in self._beliefs.items()
        }
        beliefs = {depth: merged([*whole[depth], cut[depth]]) for depth in whole}
        total = fsum(belief.weight for belief in beliefs.values())
        self._beliefs = {depth: belief.scaled(1 / total) for depth, belief in beliefs.items()}
        return fsum(belief.weight for belief in cut.values()) / total

    def _explanations(self, belief: Belief, depth: float, reading: Reading) -> Iterator[Belief]:
        """One for each band that the reading allows, since the multiplier follows from the band."""
        card, declared = self._card, reading.exposure.band
        edges = [inf, *(log(floor / reading.clarity) if floor > 0 else -inf for floor in card.band_floors)]
        priors = [belief]
        if depth == 1:
            priors.append(belief.scaled(WILD_CHANCE).moved(SLOT, 1.0, 0.0, WILD_SPREAD**2))
        for matched in (True, False) if reading.matched is None else (reading.matched,):
            multiplier = card.multipliers[declared] if matched else card.mismatch_multiplier
            for prior in priors:
                if reading.scaled_quality:
                    known = prior.measured(STATES, log(reading.scaled_quality / multiplier / depth), READING_NOISE)
                else:
                    known = prior.bounded(STATES, log(reading.least_quality / depth), inf, READING_NOISE)
                bands = [band for band in range(3) if (band == declared) == matched and known.weight]
                yield from (known.bounded(WEATHER, edges[band + 1], edges[band], BAND_NOISE) for band in bands)

    def _cut_likelihood(self, belief: Belief, depth: float, reading: Reading) -> float:
        """A cut leaves any share of the light alike, and usually spoils the band."""
        if not reading.scaled_quality:
            return NEGLIGIBLE
        share = reading.scaled_quality / self._card.mismatch_multiplier / depth / exp(belief.sum_of(STATES)[0])
        return max(NEGLIGIBLE, share / 2 if share < 1 else 0.0)

    def _begin_night(self) -> None:
        self._night_index += 1
        self._now_utc = self._card.nights[self._night_index].start_utc
        self._relax(SEASON, SEASON_KEPT, SEASON_SPREAD, self._usual)
        self._relax(NIGHT, NIGHT_KEPT, NIGHT_SPREAD)
        self._move(SLOT, 0.0, 0.0, SLOT_SPREAD**2 * (1 - SLOT_KEPT**2))
        self._relax(JITTER, 0.0, JITTER_SPREAD)
        if self._damaged:
            self._beliefs = {depth: _recovered(belief) for depth, belief in self._beliefs.items()}

    def _relax(self, state: int, kept: float, spread: float, mean: float = 0.0) -> None:
        self._move(state, kept, (1 - kept) * mean, spread**2 * (1 - kept**2))

    def _move(self, state: int, kept: float, shift: float, variance: float) -> None:
        self._beliefs = {depth: each.moved(state, kept, shift, variance) for depth, each in self._beliefs.items()}


def _recovered(belief: Belief) -> Belief:
    """After a night's recovery from an earthquake."""
    before = min(0.0, belief.means[DAMAGE] - log(USUAL_EFFICIENCY))
    after = log(1 - QUAKE_KEPT * (1 - exp(before)))
    kept = QUAKE_KEPT * exp(before - after)
    shift = after + log(USUAL_EFFICIENCY) - kept * belief.means[DAMAGE]
    return belief.moved(DAMAGE, kept, shift, (QUAKE_DOUBT * (after - before)) ** 2)
