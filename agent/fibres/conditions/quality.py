"""The site's quality, and whether the instrument has a fault, estimated from the readings.

The logarithm of a reading is a sum of states that change at different paces. The band depends on the weather's states
alone, so a drop in the quality that leaves the band where it was is the instrument's. There is one filter for each
cause of a dim light: none, a thick cloud that no bulletin gives, and each depth of fault. Their weights are the
chance of each.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import exp, expm1, fsum, inf, log
from typing import NamedTuple

from ..card import Card
from .belief import NEGLIGIBLE, Belief, merged
from .fault_history import FAULT_DEPTHS, FaultHistory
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

SLOTS_PER_FAULT = 500.0  # between one fault a season and six a month. It counts as one fault seen, and is learned
READING_NOISE = 0.012  # of our own geometry
BAND_NOISE = 0.02  # a band's edge may cross the field
WILD_SPREAD, WILD_CHANCE = 0.15, 0.004  # a change that the climate does not explain, so that no reading is impossible
FAR_WILD_SPREAD, FAR_WILD_CHANCE = 1.0, 0.00003  # the same for a climate that is nothing like the published one
CLOUD_EFFECT, CLOUD_SPREAD = -1.4, 0.9  # a thick cloud lets through 0.03 to 0.6 of the light
CLOUD_COMES, CLOUD_GOES = 0.001, 0.1  # in a slot
CLOUD_GOES_BY_DAY = 0.9
THICK_OVERCAST = 0.1  # the chance that an announced overcast is such a cloud
OTHER_CAUSE = 0.3  # the chance that what looks like a fault is none, and no cloud either
JOB_DEPTH = 0.36  # a fault that is this deep is likely a job on the guide camera
# The engine's repair overshoots in a job's first hour: the efficiency is then 1, whatever earthquakes have left.
OVERSHOOT_SECONDS = 3600
UNSEEN_FAULT = 0.5  # a repaired fault that had less than this chance may have been taken for the weather
UNSEEN_FAULT_SPREAD = 0.5  # so the light may now be better by as much as this


class Outlook(NamedTuple):
    quality: float  # of the site, with the instrument
    band_quality: float  # without it


class Cause(NamedTuple):
    depth: float  # the share of the light that the instrument lets through
    is_clouded: bool = False


SOUND, CLOUDED = Cause(1.0), Cause(1.0, is_clouded=True)


class QualityFilter:
    def __init__(self, card: Card) -> None:
        self._card = card
        self._usual = log(USUAL_WEATHER / card.scoring["q0"])
        self._now_utc, self._night_index, self._slots = card.nights[0].start_utc, 0, 0.0
        self._history = FaultHistory(SLOTS_PER_FAULT)
        self._damaged = False
        self._announced = 0.0, 0.0  # the mean and the variance of the effect of the whole sky's events
        self._overshoot, self._overshoot_end_utc = 0.0, -inf  # half of the most that it can be
        spreads = SEASON_SPREAD, NIGHT_SPREAD, JITTER_SPREAD, 0.0, JITTER_SPREAD, JITTER_SPREAD
        rows = [[spreads[i] ** 2 if i == j else 0.0 for j in STATES] for i in STATES]
        sound = Belief(1.0, [self._usual, 0.0, 0.0, 0.0, log(USUAL_EFFICIENCY), 0.0], rows)
        self._beliefs: dict[Cause, Belief] = {}
        self._before_reading: tuple[dict[Cause, Belief], float, float] | None = None  # with their time and slots
        self._settle(sound, sound.scaled(0))

    @property
    def fault_chance(self) -> float:
        return fsum(belief.weight for cause, belief in self._beliefs.items() if cause.depth < 1)

    @property
    def fault_loss(self) -> float:
        """The share of the light that a fault is expected to be costing."""
        return fsum(belief.weight * (1 - cause.depth) for cause, belief in self._beliefs.items())

    @property
    def cloud_chance(self) -> float:
        return self._beliefs[CLOUDED].weight

    @property
    def sound_quality(self) -> float:
        """What a sound instrument should give."""
        return exp(fsum(each.weight * fsum(each.means) for each in self._beliefs.values()))

    @property
    def undamaged_share(self) -> float:
        """Of the light, that earthquakes seem to have left."""
        return exp(fsum(each.weight * each.means[DAMAGE] for each in self._beliefs.values())) / USUAL_EFFICIENCY

    def outlook(self) -> Outlook:
        mean = fsum(each.weight * (log(cause.depth) + fsum(each.means)) for cause, each in self._beliefs.items())
        weather = fsum(each.weight * fsum(each.means[:DAMAGE]) for each in self._beliefs.values())
        return Outlook(exp(mean), exp(weather))

    def advance(self, now_utc: float) -> None:
        """Let time pass, to a moment in a night."""
        while self._night_index < self._card.night_index(now_utc):
            self._begin_night()
        slots, self._now_utc = (now_utc - self._now_utc) / self._card.slot_seconds, max(now_utc, self._now_utc)
        if slots > 0:
            overshoot = self._overshoot if now_utc < self._overshoot_end_utc else 0.0
            self._relax(SLOT, SLOT_KEPT**slots, SLOT_SPREAD)
            self._relax(JITTER, JITTER_KEPT**slots, JITTER_SPREAD + overshoot, overshoot)
            self._move(NIGHT, 1.0, 0.0, NIGHT_DRIFT**2 * slots)
            self._slots += slots
            self._change_cloud(-expm1(-CLOUD_COMES * slots), -expm1(-CLOUD_GOES * slots))
            self.expect_fault(-expm1(-self._history.rate(self._slots) * slots))

    def expect_fault(self, chance: float) -> None:
        """A fault may have begun just now. One that begins under a cloud is found when the cloud has gone."""
        beliefs = dict(self._beliefs)
        for depth, share in self._history.depth_chances().items():
            beliefs[Cause(depth)] = merged([beliefs[SOUND].scaled(chance * share), beliefs[Cause(depth)]])
        self._beliefs = {**beliefs, SOUND: beliefs[SOUND].scaled(1 - chance)}

    def announce_weather(self, kinds: frozenset[str]) -> None:
        """These kinds of event now cover the whole sky."""
        effects = [EVENT_EFFECTS.get(kind, 0.0) for kind in kinds]
        self._announced = fsum(effects), fsum((EVENT_DOUBT * effect) ** 2 for effect in effects)
        self._before_reading = None
        self._move(EVENT, 0.0, *self._announced)
        self._change_cloud(THICK_OVERCAST * ("overcast" in kinds), 1.0)

    def announce_earthquake(self) -> None:
        self._damaged, self._before_reading = True, None
        self._move(DAMAGE, 1.0, QUAKE_EFFECT, QUAKE_SPREAD**2)

    def announce_recovery(self) -> None:
        self._damaged, self._before_reading = False, None
        self._move(DAMAGE, 0.0, log(USUAL_EFFICIENCY), JITTER_SPREAD**2)

    def repair(self, was_announced: bool) -> None:
        """A report was correct."""
        chance, belief = self.fault_chance, self._if_faulty()
        depths = {
            depth: self._beliefs[Cause(depth)].weight / chance for depth in FAULT_DEPTHS if chance >= UNSEEN_FAULT
        }
        if not depths:
            belief = belief.moved(DAMAGE if self._damaged else NIGHT, 1.0, 0.0, UNSEEN_FAULT_SPREAD**2)
        if not was_announced:
            self._history.note_fault(depths)
        if was_announced or fsum(each for depth, each in depths.items() if depth < JOB_DEPTH) > 1 / 2:
            self._overshoot = max(0.0, -belief.means[DAMAGE] / 2)
            self._overshoot_end_utc = self._now_utc + OVERSHOOT_SECONDS
            belief = belief.moved(JITTER, 1.0, self._overshoot, self._overshoot**2)
        clouded = self._beliefs[CLOUDED]  # a fault under a cloud has no filter of its own
        self._settle(belief._replace(weight=1 - clouded.weight), clouded)

    def rule_out_fault(self, was_dim: bool) -> None:
        """A report was false. If it was made for a dim light, that has another cause, maybe an unknown one."""
        sound, other_chance = self._beliefs[SOUND], OTHER_CAUSE * self.fault_chance
        if was_dim:
            drop = log(max(FAULT_DEPTHS, key=lambda depth: self._beliefs[Cause(depth)].weight))
            other = self._if_faulty().moved(NIGHT, 1.0, drop, drop**2)
            other = other.moved(DAMAGE, 1.0, 0.0, drop**2 if self._damaged else UNEXPLAINED_DAMAGE**2)
            sound = merged([sound, other._replace(weight=other_chance)])
        self._settle(sound, self._beliefs[CLOUDED])

    def absorb(self, reading: Reading, cut_chance: float) -> float:
        """Learn from a reading with light in it. Returns the chance that a part of the exposure was cut off."""
        self.advance(reading.exposure.middle_utc)
        self._before_reading = self._beliefs, self._now_utc, self._slots
        whole = {cause: [*self._explanations(each, cause, reading)] for cause, each in self._beliefs.items()}
        cut = {
            cause: each.scaled(cut_chance / (1 - cut_chance) * self._cut_likelihood(each, cause.depth, reading))
            for cause, each in self._beliefs.items()
        }
        beliefs = {cause: merged([*whole[cause], cut[cause]]) for cause in whole}
        total = fsum(belief.weight for belief in beliefs.values())
        self._beliefs = {cause: belief.scaled(1 / total) for cause, belief in beliefs.items()}
        return fsum(belief.weight for belief in cut.values()) / total

    def retract(self) -> None:
        """Forget the last reading, since the next one has shown that it was cut off."""
        if self._before_reading:
            now_utc = self._now_utc
            (self._beliefs, self._now_utc, self._slots), self._before_reading = self._before_reading, None
            self.advance(now_utc)

    def _if_faulty(self) -> Belief:
        faulty = [self._beliefs[Cause(depth)] for depth in FAULT_DEPTHS]
        return merged(faulty) if self.fault_chance > NEGLIGIBLE else self._beliefs[SOUND]

    def _settle(self, sound: Belief, clouded: Belief) -> None:
        """The instrument is known to be sound."""
        share = clouded.weight / (sound.weight + clouded.weight) if clouded.weight else 0.0
        self._beliefs = {SOUND: sound._replace(weight=1 - share), CLOUDED: clouded._replace(weight=share)}
        self._beliefs.update({Cause(depth): sound.scaled(0) for depth in FAULT_DEPTHS})
        self._before_reading = None

    def _change_cloud(self, comes: float, goes: float) -> None:
        """These are the chances that a thick cloud has come, and that one has gone."""
        sound, clouded = self._beliefs[SOUND], self._beliefs[CLOUDED]
        sound = merged([sound, clouded.scaled(goes).moved(EVENT, 0.0, *self._announced)])
        come = sound.scaled(comes).moved(EVENT, 1.0, CLOUD_EFFECT, CLOUD_SPREAD**2)
        self._beliefs = {
            **self._beliefs,
            SOUND: sound.scaled(1 - comes),
            CLOUDED: merged([clouded.scaled(1 - goes), come]),
        }

    def _explanations(self, belief: Belief, cause: Cause, reading: Reading) -> Iterator[Belief]:
        """One for each band that the reading allows, since the multiplier follows from the band."""
        card, declared, depth = self._card, reading.exposure.band, cause.depth
        edges = [inf, *(log(floor / reading.clarity) if floor > 0 else -inf for floor in card.band_floors)]
        priors = [belief]
        if cause == SOUND:
            priors.append(belief.scaled(WILD_CHANCE).moved(SLOT, 1.0, 0.0, WILD_SPREAD**2))
            priors.append(belief.scaled(FAR_WILD_CHANCE).moved(NIGHT, 1.0, 0.0, FAR_WILD_SPREAD**2))
        elif cause == CLOUDED:
            priors.append(belief.scaled(CLOUD_GOES).moved(EVENT, 1.0, 0.0, CLOUD_SPREAD**2))  # it thickens or thins
        for matched in (True, False) if reading.matched is None else (reading.matched,):
            multiplier = card.multipliers[declared] if matched else card.mismatch_multiplier
            for prior in priors if multiplier else ():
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
        share = reading.scaled_quality / (self._card.mismatch_multiplier or 1.0) / depth / exp(belief.sum_of(STATES)[0])
        return max(NEGLIGIBLE, share / 2 if share < 1 else 0.0)

    def _begin_night(self) -> None:
        self._night_index += 1
        self._before_reading = None
        self._now_utc = self._card.nights[self._night_index].start_utc
        self._relax(SEASON, SEASON_KEPT, SEASON_SPREAD, self._usual)
        self._relax(NIGHT, NIGHT_KEPT, NIGHT_SPREAD)
        self._move(SLOT, 0.0, 0.0, SLOT_SPREAD**2 * (1 - SLOT_KEPT**2))
        self._relax(JITTER, 0.0, JITTER_SPREAD)
        self._change_cloud(0.0, CLOUD_GOES_BY_DAY)
        if self._damaged:
            self._beliefs = {cause: _recovered(belief) for cause, belief in self._beliefs.items()}

    def _relax(self, state: int, kept: float, spread: float, mean: float = 0.0) -> None:
        self._move(state, kept, (1 - kept) * mean, spread**2 * (1 - kept**2))

    def _move(self, state: int, kept: float, shift: float, variance: float) -> None:
        self._beliefs = {cause: each.moved(state, kept, shift, variance) for cause, each in self._beliefs.items()}


def _recovered(belief: Belief) -> Belief:
    """After a night's recovery from an earthquake."""
    before = min(0.0, belief.means[DAMAGE] - log(USUAL_EFFICIENCY))
    after = log(1 - QUAKE_KEPT * (1 - exp(before)))
    kept = QUAKE_KEPT * exp(before - after)
    shift = after + log(USUAL_EFFICIENCY) - kept * belief.means[DAMAGE]
    return belief.moved(DAMAGE, kept, shift, (QUAKE_DOUBT * (after - before)) ** 2)
