"""Simulated annealing of a timeline. Its draws are seeded, and the clock plays no part."""

from __future__ import annotations

from collections.abc import Callable
from math import fsum, log
from random import Random

from .moves import Moves
from .scout import SKIES, sky_of
from .timeline import Timeline

HOT, COLD = 0.02, 0.001  # the first and last temperatures, as shares of the targets' weight for each shot
DOUBT = 3.0  # a move is aimed if its estimate loses fewer temperatures than this
FIRM_FROM = 0.9  # of the sweeps
LEAST_MOVES = 100  # in a sweep, so that a tiny card is searched well
CHASES, MOST_CHASES = 8, 0.5  # in a sweep: for each missing prize, and as a share of the other moves
FILLS_PER_STOCK = 200

# A sweep's time follows its work: the targets in its fields, and some more for each shot.
SHOT_WORK = 40
USUAL_WORK, MOST_EXTRA = 140_000, 2.0  # a timeline with less gets more sweeps, up to so many times as many

# Skies in which moves have lately gained get more of them.
MEMORY = 0.8  # from one sweep to the next
LEAST_FOCUS, MOST_FOCUS = 0.3, 10.0
PRIOR_MOVES = 5  # of the usual gain, with which each sky starts


def anneal(timeline: Timeline, sweeps: int, progress: Callable[[float], None]) -> None:
    """A sweep tries about one move for each shot. Quick ones are made more often than `sweeps`."""
    if not timeline.shots:
        return
    search = Search(timeline)
    search.fill()
    work = sum(SHOT_WORK + len(shot.options) for shot in timeline.shots)
    sweeps = round(sweeps * max(1.0, min(MOST_EXTRA, USUAL_WORK / work)))
    unit = fsum(goal.weight for goal in timeline.goals) / len(timeline.shots)
    for sweep in range(sweeps):
        progress(done := sweep / sweeps)
        if done >= FIRM_FROM and not timeline.book.is_firm:
            timeline.make_firm()
        search.sweep(unit * (HOT * (1 - done) + COLD * done) * (sweep < sweeps - 1))
    timeline.make_firm()


class Search:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._random = timeline, Random(0)
        self._moves = moves = Moves(timeline, self._random)
        self._weights = {
            moves.nudge: 3.0,
            moves.move_border: 3.0,
            moves.swap: 2.0,
            moves.relocate: 1.5,
            moves.reorder: 1.0,
            moves.drop: 0.7,
            moves.insert: 0.7,
        }
        self._gains, self._tries = [0.0] * SKIES, [0.0] * SKIES

    def fill(self) -> None:
        """Give each empty shot a field, in a random order."""
        empty = [index for index, shot in enumerate(self._timeline.shots) if not shot.options]
        self._random.shuffle(empty)
        for number, index in enumerate(empty):
            if number % FILLS_PER_STOCK == 0:
                self._moves.take_stock(0.0)
            self._timeline.attempt(self._moves.relocate(index), 0.0)

    def sweep(self, temperature: float) -> None:
        timeline, moves, random = self._timeline, self._moves, self._random
        moves.take_stock(-DOUBT * temperature)
        focus, count = self._focus(), max(LEAST_MOVES, len(timeline.shots))
        chosen = random.choices(list(self._weights), list(self._weights.values()), k=count)
        chosen += [moves.chase] * min(CHASES * len(moves.missing), round(MOST_CHASES * count))
        random.shuffle(chosen)
        near = random.choices(timeline.shots, [focus[sky_of(shot.start_utc)] for shot in timeline.shots], k=len(chosen))
        for move, shot in zip(chosen, near):
            splices = move(timeline.index_at(random.randrange(shot.start_utc, shot.end_utc)))
            gain = timeline.attempt(splices, temperature * log(1 - random.random()), may_stay=move != moves.nudge)
            sky = sky_of(splices[0].drafts[0].start_utc if splices else shot.start_utc)
            self._gains[sky] += gain
            self._tries[sky] += 1

    def _focus(self) -> list[float]:
        """How much more each sky's moves have gained than the usual; older sweeps then count for less."""
        gains, tries = self._gains, self._tries
        self._gains, self._tries = [MEMORY * each for each in gains], [MEMORY * each for each in tries]
        usual = max(1e-9, fsum(gains)) / max(1.0, fsum(tries))
        ratios = ((max(0.0, gain) / usual + PRIOR_MOVES) / (count + PRIOR_MOVES) for gain, count in zip(gains, tries))
        return [LEAST_FOCUS + min(MOST_FOCUS, ratio) for ratio in ratios]
