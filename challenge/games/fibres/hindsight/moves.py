"""The changes that the search tries. Each is at or near one shot, and is nothing if a quick estimate of it is poor."""

from __future__ import annotations

from itertools import accumulate
from math import ceil
from random import Random

from ....world.sky import Vector
from .goals import Goal, Prize
from .light import SIDEREAL_DAY_SECONDS, dot
from .reach import Chance, chances
from .scout import Scout, jitter
from .shots import Shot
from .timeline import Draft, Splice, Timeline

BORDER_SPREADS = (0.02, 0.05, 0.12)  # of two shots' time: their border is tried at a random step of each size
SWAP_DRAWS, SWAP_PARTNERS = 24, 4
SWAP_SPREAD_SECONDS = 4000  # of sidereal time
SWAP_LIGHT_RATIO = 0.7  # shots that differ more than this would each suit the other's field badly
DROP_HOPE = 0.5  # in points: a dropped shot's goals may find other fibres, which the estimate does not see
PRIZE_MARGIN = 1.03  # of the light that a prize needs, since its field will move a little


class Estimate:
    """A shot's surplus at another time, if it kept its goals."""

    def __init__(self, timeline: Timeline, shot: Shot) -> None:
        self._timeline, self.shot, self.seconds = timeline, shot, shot.end_utc - shot.start_utc
        self._terms, needed = [], 0.0
        for _, number, _, factor in timeline.book.held[shot.start_utc] if shot.light else ():
            goal, price = timeline.goals[number], timeline.book.price_without(number, shot)
            self._terms.append((factor / shot.light, goal.weight, price, goal.prize))
            if goal.prize and price < goal.prize.points / 2 and factor > goal.prize.threshold:
                needed = max(needed, PRIZE_MARGIN * goal.prize.threshold / factor)
        self.needed_seconds = min(self.seconds, max(timeline.shortest, ceil(needed * self.seconds)))  # for its prizes

    def gain(self, start_utc: int, end_utc: int) -> float:
        return self.at(start_utc, end_utc) - self.at(self.shot.start_utc, self.shot.end_utc)

    def at(self, start_utc: int, end_utc: int) -> float:
        timeline, centre = self._timeline, self.shot.centre
        if not timeline.fits(start_utc, end_utc):
            return -1e9
        if dot(centre, timeline.light.zenith(start_utc)) < timeline.aimer.least_sine:
            return 0.0
        light, level, _ = timeline.light.estimate(centre, start_utc, end_utc)
        multiplier, total = timeline.aimer.multiplier(level), 0.0
        for flux, weight, price, prize in self._terms:
            factor = flux * light
            gain = multiplier * weight * (factor if factor < 1 else 1) - price
            if prize:
                gain += prize.won(factor, start_utc, end_utc)
            if gain > 0:
                total += gain
        return total


class Moves:
    def __init__(self, timeline: Timeline, random: Random) -> None:
        self._timeline, self._shots, self._random = timeline, timeline.shots, random
        self._scout = Scout(timeline.light, timeline.goals, timeline.aimer, timeline.book.prices, random)
        self._chances: dict[int, list[Chance]] = {}  # by goal, best first, once its prize has been chased
        self._least_estimate = 0.0
        self.missing: list[tuple[Goal, Prize]] = []  # the prizes that the plan lacks, and that might be won

    def take_stock(self, least_estimate: float) -> None:
        self._least_estimate = least_estimate
        self._scout.take_stock()
        prized = ((goal, goal.prize) for goal in self._timeline.goals if goal.prize)
        self.missing = [each for each in prized if self._lacks(*each) and self._chances.get(each[0].number, True)]

    def _lacks(self, goal: Goal, prize: Prize) -> bool:
        return self._timeline.book.prices[goal.number] < prize.points / 2

    def _if_promising(self, estimate: float, *splices: Splice) -> list[Splice]:
        return sorted(splices, reverse=True) if estimate > self._least_estimate else []

    def nudge(self, index: int) -> list[Splice]:
        (start_utc, end_utc, centre, *_), aimer = self._shots[index], self._timeline.aimer
        angle = self._random.choice((0.4 * aimer.pitch, aimer.pitch, aimer.radius / 2))
        return [Splice(index, index + 1, [Draft(start_utc, end_utc, jitter(self._random, centre, angle))])]

    def relocate(self, index: int) -> list[Splice]:
        start_utc, end_utc, *_ = self._shots[index]
        return [Splice(index, index + 1, [Draft(start_utc, end_utc, self._scout.find(start_utc, end_utc)[1])])]

    def move_border(self, index: int) -> list[Splice]:
        return self._pair(index - 1, *self._shots[index - 1 : index + 1]) if self._timeline.follows(index) else []

    def reorder(self, index: int) -> list[Splice]:
        return (
            self._pair(index - 1, self._shots[index], self._shots[index - 1]) if self._timeline.follows(index) else []
        )

    def _pair(self, index: int, a: Shot, b: Shot) -> list[Splice]:
        """These two fields in the time of the shot at `index` and the next."""
        start_utc, end_utc = self._shots[index].start_utc, self._shots[index + 1].end_utc
        first, second = Estimate(self._timeline, a), Estimate(self._timeline, b)
        steps = (round(self._random.gauss(0, share * (end_utc - start_utc))) for share in BORDER_SPREADS)
        borders = (start_utc + first.seconds + step for step in steps)
        after, border = max((first.at(start_utc, each) + second.at(each, end_utc), each) for each in borders)
        before = first.at(a.start_utc, a.end_utc) + second.at(b.start_utc, b.end_utc)
        drafts = [Draft(start_utc, border, a.centre), Draft(border, end_utc, b.centre)]
        return self._if_promising(after - before, Splice(index, index + 2, drafts))

    def swap(self, index: int) -> list[Splice]:
        """Fields with a shot under much the same sky, mostly on another night."""
        a, found = self._shots[index], list[tuple[float, int]]()
        own = Estimate(self._timeline, a)
        for _ in range(SWAP_DRAWS):
            days = round((self._random.choice(self._shots).start_utc - a.start_utc) / SIDEREAL_DAY_SECONDS)
            when = a.start_utc + days * SIDEREAL_DAY_SECONDS + self._random.gauss(0, SWAP_SPREAD_SECONDS)
            b = self._shots[(other := self._timeline.index_at(when))]
            if b is not a and when < b.end_utc and SWAP_LIGHT_RATIO * a.light <= b.light <= a.light / SWAP_LIGHT_RATIO:
                theirs = Estimate(self._timeline, b).gain(a.start_utc, a.end_utc)
                found.append((own.at(b.start_utc, b.end_utc) + theirs, other))
                if len(found) == SWAP_PARTNERS:
                    break
        if not found:
            return []
        after, other = max(found)
        b = self._shots[other]
        return self._if_promising(
            after - own.at(a.start_utc, a.end_utc),
            Splice(index, index + 1, [Draft(a.start_utc, a.end_utc, b.centre)]),
            Splice(other, other + 1, [Draft(b.start_utc, b.end_utc, a.centre)]),
        )

    def drop(self, index: int) -> list[Splice]:
        """Its neighbours share its time."""
        first, stop = self._timeline.around(index, self._random.choice((1, 2)))
        estimates = [Estimate(self._timeline, shot) for shot in self._shots[first:stop]]
        dropped = estimates.pop(index - first)
        if not estimates:
            return []
        start_utc, ends = self._shots[first].start_utc, list(accumulate(each.seconds for each in estimates))
        edges = [start_utc + (self._shots[stop - 1].end_utc - start_utc) * each // ends[-1] for each in (0, *ends)]
        drafts = [Draft(start, end, each.shot.centre) for each, start, end in zip(estimates, edges, edges[1:])]
        gain = sum(each.gain(*draft[:2]) for each, draft in zip(estimates, drafts))
        return self._if_promising(gain - dropped.at(*dropped.shot[:2]) + DROP_HOPE, Splice(first, stop, drafts))

    def insert(self, index: int) -> list[Splice]:
        start_utc, end_utc, *_ = self._shots[index]
        seconds = max(self._timeline.shortest, round((end_utc - start_utc) * self._random.uniform(0.2, 0.75)))
        worth, centre = self._scout.find(start_utc, start_utc + seconds)
        return self._squeeze_in(index, self._random.choice((0, 1)), seconds, centre, worth)

    def _squeeze_in(self, index: int, reach: int, seconds: int, centre: Vector, worth: float) -> list[Splice]:
        """A new field beside this shot, in time that the shots within `reach` do not need for their prizes."""
        first, stop = self._timeline.around(index, reach)
        estimates = [Estimate(self._timeline, shot) for shot in self._shots[first:stop]]
        spares = [0, *accumulate(each.seconds - each.needed_seconds for each in estimates)]
        if spares[-1] < seconds:
            return []
        cuts = [seconds * each // spares[-1] for each in spares]
        parts = [(each.seconds - b + a, each.shot.centre) for each, a, b in zip(estimates, cuts, cuts[1:])]
        parts.insert(place := index - first + self._random.choice((0, 1)), (seconds, centre))
        edges = list(accumulate((length for length, _ in parts), initial=self._shots[first].start_utc))
        drafts = [Draft(start, end, where) for (_, where), start, end in zip(parts, edges, edges[1:])]
        gain = sum(each.gain(*draft[:2]) for each, draft in zip(estimates, drafts[:place] + drafts[place + 1 :]))
        return self._if_promising(worth + gain, Splice(first, stop, drafts))

    def chase(self, index: int) -> list[Splice]:
        """Make room at a time when a prize that the plan lacks can be won, wherever `index` is."""
        timeline, (goal, prize) = self._timeline, self._random.choice(self.missing)
        if not self._lacks(goal, prize):
            return []
        if goal.number not in self._chances:
            found = (each for each, _ in chances(timeline.light, goal.target, prize.clip(timeline.stretches)))
            self._chances[goal.number] = sorted((c for c in found if c.factor > 0.995 * prize.threshold), reverse=True)
        if not (ranked := self._chances[goal.number]):
            return []
        factor, opens, closes = ranked[int(len(ranked) * self._random.random() ** 2)]
        seconds = max(timeline.shortest, round((closes - opens) * min(1.0, PRIZE_MARGIN * prize.threshold / factor)))
        start_utc = self._random.randint(opens, closes - seconds)
        centre = jitter(self._random, goal.direction, timeline.aimer.radius / 3)
        reach = self._random.randrange(4)
        squeezed = reach and self._squeeze_in(timeline.index_at(start_utc), reach, seconds, centre, prize.points)
        return squeezed or [self._carve(Draft(start_utc, start_utc + seconds, centre))]

    def _carve(self, wanted: Draft) -> Splice:
        """The shots in its way are cut short. What would be too short goes to the next shot out, or to this one."""
        timeline, (start_utc, end_utc, centre) = self._timeline, wanted
        first, last = timeline.index_at(start_utc), timeline.index_at(end_utc - 1)
        first -= start_utc - self._shots[first].start_utc < timeline.shortest and timeline.follows(first)
        last += self._shots[last].end_utc - end_utc < timeline.shortest and timeline.follows(last + 1)
        head, tail = self._shots[first], self._shots[last]
        before = [Draft(head.start_utc, start_utc, head.centre)] * (start_utc - head.start_utc >= timeline.shortest)
        after = [Draft(end_utc, tail.end_utc, tail.centre)] * (tail.end_utc - end_utc >= timeline.shortest)
        wanted = Draft(start_utc if before else head.start_utc, end_utc if after else tail.end_utc, centre)
        return Splice(first, last + 1, [*before, wanted, *after])
