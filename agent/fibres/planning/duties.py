"""Required targets and requests: points that hang on a threshold.

A duty is given only as much of its points as it risks by waiting, since a flat bonus would spoil good fields for
targets that a later field will hold anyway. That share is its *stake*. The risk follows its *good hours*: those that
are left in which one exposure should have light enough to meet the threshold. Where required targets crowd
the same hours, the stake also holds what a later turn will cost, from `crowding.py`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from heapq import nlargest
from math import ceil, fsum, inf, log, prod
from typing import NamedTuple

from ..card import Card, Json, parse_utc
from ..conditions.belief import normal_below
from ..conditions.obstacles import Obstacles
from ..sky import Sky
from ..targets import Ledger, Target
from .crowding import Crowd
from .hours import OpenTime
from .market import Market, effort_of
from .schedule import Task, schedule
from .windows import Window, Windows
from .worth import PASS_AT, Stake

HOUR_SECONDS = 3600
PATIENCE_HOURS = 6.0  # with this many good hours, a required target is given a quarter of its points
REQUEST_PATIENCE_HOURS = 10.0  # longer, since one missed target can cost the whole reward
QUALITY_SPREAD = 0.22  # of the logarithm, over a season's slots
MOON_SHARE = 0.9  # what the Moon leaves of the quality, on average
LATER_COST = 1.0  # of meeting the threshold later, against the cost of an ordinary target with that need
URGENT_SHARE = 0.1  # of its points, for a required target to get a pointing of its own
SCARCE_HOURS = 40.0  # with fewer good hours than this, a required target competes with others for them
FEW_HOURS = 15.0  # with fewer good hours than this in its patch, a target's own windows are counted
SAMPLED_NIGHTS = 12  # of those that are left, for that count
SPARE_TARGETS = 1  # a request's stakes go to this many more targets than it needs
LEAST_CHANCE = 0.02  # that a request can be completed, for it to have stakes
MAX_TASKS = 8  # in one schedule, whose cost grows as their cube
SCHEDULE_SECONDS = 4 * HOUR_SECONDS  # a window that ends later than this needs no appointment yet
TASK_MARGIN = 1.1  # of a task's seconds, in case the sky gets worse
LEAST_THRESHOLD = 1e-6  # stands for 0, which any hit meets


class Prospect(NamedTuple):
    """What is left for one duty."""

    good_hours: float
    chance: float  # that any of its windows has light enough
    windows: list[Window]


class Duties:
    def __init__(self, card: Card, targets: list[Target], ledger: Ledger, market: Market) -> None:
        self.end_utc = inf  # by when the next exposure should be over: an appointment, or a request's deadline
        self._card, self._ledger, self._market = card, ledger, market
        self._windows = Windows(card)
        self._by_id = {target.target_id: target for target in targets}
        self._required = [target for target in targets if target.required]
        self.penalty: float = card.scoring["required"]["penalty_per_missing"]
        self.threshold: float = max(LEAST_THRESHOLD, card.scoring["required"]["observed_factor_threshold"])
        self._qualities: Sequence[float] = [1.0] * len(card.nights)
        self._required_stakes: dict[Target, Stake] = {}
        self._urgent: list[Target] = []
        # Only these get appointments. Given sooner, they cut more good exposures short than they save targets.
        self._last_windows: list[tuple[Target, Window]] = []
        self._request_stakes: dict[Target, list[Stake]] = {}

    def stakes_of(self, target: Target) -> list[Stake]:
        required = self._required_stakes.get(target) if target.required else None
        stakes = [required] if required and self.is_missing(target) else []
        return stakes + self._request_stakes.get(target, [])

    def urgent(self) -> list[tuple[Target, Stake]]:
        """The duties that the search should look for, rather than wait to come across."""
        required = ((target, self._required_stakes[target]) for target in self._urgent if self.is_missing(target))
        return [*required, *((target, stake) for target, stakes in self._request_stakes.items() for stake in stakes)]

    def weigh_required(
        self, now_utc: float, left: OpenTime, qualities: Sequence[float], obstacles: Obstacles
    ) -> list[Target]:
        """`qualities` has what each night should give. Returns the targets whose stakes may have changed."""
        self._qualities = qualities
        self._windows.survey(obstacles)
        patch_of, threshold, card = self._market.patch_of, self.threshold, self._card
        missing = list(filter(self.is_missing, self._required))
        open_share = self._open_share(now_utc, card.end_utc, left)
        hours = {target: self._good_hours_of_patch(target, left) for target in missing}
        dawn_utc, self._last_windows = card.nights[card.night_index(now_utc)].end_utc, []
        for target in (target for target in missing if hours[target] < FEW_HOURS):
            good_hours, _, windows = self._prospect(target, threshold, now_utc, card.end_utc)
            hours[target] = open_share * good_hours
            if windows and windows[-1].end_utc <= dawn_utc:
                self._last_windows.append((target, windows[-1]))
        lights = {each: PASS_AT * threshold * each.need_seconds for each in missing if 0 < hours[each] < SCARCE_HOURS}
        later = (
            Crowd(card, now_utc, left, open_share, self._windows).later_costs(lights, self.penalty) if lights else {}
        )
        stakes = self._required_stakes = {}
        for target in missing:
            cost = LATER_COST * patch_of[target.number].price * effort_of(threshold * target.need_seconds)
            points = _risk(hours[target], PATIENCE_HOURS) * self.penalty + cost + later.get(target, 0.0)
            stakes[target] = Stake(threshold, min(self.penalty, points))
        self._urgent = [each for each in missing if stakes[each].points > URGENT_SHARE * self.penalty]
        return missing

    def plan_next(
        self, now_utc: float, quality: float, requests: list[Json], open_time_until: Callable[[float], OpenTime]
    ) -> list[Target]:
        """Weigh the requests and set `end_utc`, at the site's present quality. Returns as `weigh_required` does."""
        before, self._request_stakes, self.end_utc = self._request_stakes, {}, inf
        chances = [(each, self._required_stakes[each], window) for each, window in self._last_windows]
        chances = [each for each in chances if self.is_missing(each[0])]
        last_chances: dict[Target, Stake] = {}  # the rest of the reward, which puts a due target first
        for request in requests:
            deadline_utc, reward = parse_utc(request["deadline_utc"]), request["completion_reward"]
            for target, stake, windows in self._weigh_request(request, now_utc, quality, open_time_until):
                self._request_stakes.setdefault(target, []).append(stake)
                self.end_utc = min(self.end_utc, deadline_utc)
                chances.append((target, stake, windows[0]))
                if len(windows) == 1:
                    last_chances[target] = Stake(stake.threshold, reward - stake.points)
        soon = (each for each in chances if now_utc < each[2].end_utc < now_utc + SCHEDULE_SECONDS)
        tasks = filter(None, (self._task(*each, now_utc, quality) for each in soon))
        appointments = schedule(nlargest(MAX_TASKS, tasks, key=lambda task: task.points / task.seconds))
        if appointments and appointments[0].is_due(now_utc):
            due = appointments.pop(0).task.target
            if due in last_chances:
                self._request_stakes[due].append(last_chances[due])
        if appointments:
            self.end_utc = min(self.end_utc, ceil(max(appointments[0].start_utc, now_utc + self._card.min_seconds)))
        return [*before, *self._request_stakes]

    def _weigh_request(
        self, request: Json, now_utc: float, quality: float, open_time_until: Callable[[float], OpenTime]
    ) -> list[tuple[Target, Stake, list[Window]]]:
        """Its easiest targets, with their stakes and their windows; none if too few of them can be had."""
        deadline_utc, wanted = parse_utc(request["deadline_utc"]), request["remaining_count"]
        threshold = max(LEAST_THRESHOLD, request["completion_factor_threshold"])
        completed = set(request["completed_target_ids"])
        left = [self._by_id[key] for key in dict.fromkeys(request["target_ids"]) if key not in completed]
        prospects = {target: self._prospect(target, threshold, now_utc, deadline_utc, quality) for target in left}
        possible = [target for target in left if prospects[target].chance > LEAST_CHANCE]
        likeliest = nlargest(wanted, (prospects[target].chance for target in possible))
        if not 0 < wanted <= len(possible) or (chance := prod(likeliest)) < LEAST_CHANCE:
            return []
        open_share = self._open_share(now_utc, deadline_utc, open_time_until(deadline_utc))
        possible.sort(key=lambda target: target.need_seconds / prospects[target].chance ** 2)
        weighed = []
        for target in possible[: wanted + SPARE_TARGETS]:
            good_hours, own_chance, windows = prospects[target]
            others_chance = chance / max(own_chance, likeliest[-1])
            points = request["completion_reward"] / wanted * others_chance
            stake = Stake(threshold, points * _risk(open_share * good_hours, REQUEST_PATIENCE_HOURS))
            weighed.append((target, stake, windows))
        return weighed

    def _task(self, target: Target, stake: Stake, window: Window, now_utc: float, quality: float) -> Task | None:
        """The exposure that would meet the threshold late in the window, or around transit if it is dimmer then."""
        card, from_utc = self._card, max(now_utc, window.start_utc)
        light = stake.threshold * target.need_seconds
        for to_utc in (window.end_utc, min(window.end_utc, window.transit_utc + card.max_seconds / 2)):
            most_seconds = min(card.max_seconds, to_utc - from_utc)
            there = quality * Sky(card, to_utc - most_seconds / 2).clarity(target.direction)
            if most_seconds >= card.min_seconds and light < there * most_seconds:
                seconds = min(most_seconds, max(card.min_seconds, PASS_AT * light / there) * TASK_MARGIN)
                return Task(target, stake.points, seconds, from_utc, to_utc)
        return None

    def is_missing(self, target: Target) -> bool:
        return self._ledger.best_factors[target.number] < self.threshold

    def _prospect(
        self, target: Target, threshold: float, now_utc: float, end_utc: float, present_quality: float = 0.0
    ) -> Prospect:
        """Tonight counts at `present_quality`, where that is better than the season promises."""
        card, needed = self._card, PASS_AT * threshold * target.need_seconds
        first, last = card.night_index(now_utc), card.night_index(end_utc)
        stride = ceil((last - first + 1) / SAMPLED_NIGHTS) or 1
        good_seconds, miss_chance, windows = 0.0, 1.0, []
        for index in sorted({*range(first, last, stride), last}):
            night, quality = card.nights[index], max(self._qualities[index], present_quality * (index == first))
            for window in self._windows.within(target, max(now_utc, night.start_utc), min(end_utc, night.end_utc)):
                chance = _chance_of(quality * self._windows.most_light(target, window), needed)
                good_seconds += stride * window.seconds * chance
                miss_chance *= 1 - chance
                windows.append(window)
        return Prospect(good_seconds / HOUR_SECONDS, 1 - miss_chance, windows)

    def _good_hours_of_patch(self, target: Target, left: OpenTime) -> float:
        """A quicker count, for a required target that stands at its patch's centre under an average Moon."""
        needed = PASS_AT * self.threshold * target.need_seconds / self._card.max_seconds / MOON_SHARE
        bins = zip(*left, self._market.patch_of[target.number].clarities)
        good = (seconds * _chance_of(quality * clarity, needed) for seconds, quality, clarity in bins if clarity)
        return fsum(good) / HOUR_SECONDS

    def _open_share(self, now_utc: float, end_utc: float, left: OpenTime) -> float:
        """Of the night time until then."""
        nights = self._card.nights[self._card.night_index(now_utc) : self._card.night_index(end_utc) + 1]
        seconds = fsum(max(0.0, min(end_utc, each.end_utc) - max(now_utc, each.start_utc)) for each in nights)
        return fsum(left.seconds) / max(1.0, seconds)


def _risk(good_hours: float, patience_hours: float) -> float:
    """The share of a duty's points that waiting puts at risk."""
    return (1 + good_hours / patience_hours) ** -2


def _chance_of(expected: float, needed: float) -> float:
    """That the sky gives what is needed."""
    return normal_below(log(expected / needed) / QUALITY_SPREAD) if expected > 0 else 0.0
