"""What each duty log tells, before it has any words. The last word on a trouble is true, and comes in time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from .....formats.files import Json
from .....world.draws import weighted_pick
from .....world.nights import Night
from ...cards.records import Sector
from ...cards.troubles import CLOUD, DROP, HILL, JOB, LAMP_TEST, LAUNCH, STOP, WIND, Trouble
from ..wording import DAY, HOUR, QUARTER_HOUR

DAYTIME_LOG_SHARE = 0.15  # the others come at dusk
EARLY_SHARE = 0.3  # of the first words on a trouble, which stand one log before the last
JOB_STORIES = {"plain": 30, "corrected": 12, "postponed": 12, "rain": 10, "after_test": 16, "by_clock": 20}
JOB_AGAIN_SHARE, FIVE_MINUTES_OFF_SHARE = 0.5, 0.1  # of the jobs; of those told again
CANCELLED_PER_JOB, RUMOURS_PER_JOB = 0.12, 0.15
LONGEST_LENGTH_SECONDS = 4 * HOUR  # by which one time is given from another
WRONG_SHARE = 0.4  # of the stops and hills, which the hesitant speaker gives wrongly first
CHATTER_PER_LOG = (4, 16)
CHATTER = {  # none of these holds a fact
    **{"weather": 10, "weather_code": 5, "grade": 8, "morse": 2, "temperature": 2, "neighbour": 3, "motor": 1},
    **{"stop_rumour": 2, "cloud_passed": 1, "camera_chat": 2, "small_talk": 2},
}


class Happenings(NamedTuple):
    nights: list[Night]
    offset_seconds: int
    troubles: list[Trouble]
    earthquakes_utc: list[int]


class Remark(NamedTuple):
    """What one sentence of the kind must say."""

    kind: str
    subject: Trouble  # the times and the sector that it speaks of
    facts: tuple[Trouble, ...] = ()  # what it tells that still holds after all corrections
    claims: tuple[Trouble, ...] = ()  # what it tells that is doubted, or is or will be taken back
    other_utc: int = 0  # a second time: the one that was wrong, the one that it is counted from, or an earthquake's
    number: int = 0  # of a lamp test in its night; a hill's wrong altitude


class Plan(NamedTuple):
    issued_utc: int
    remarks: list[Remark]  # in their order


def plan_logs(rng: Random, settings: Json, happenings: Happenings) -> list[Plan]:
    return _Teller(rng, settings, happenings).plans()


def _moved(trouble: Trouble, start_utc: int) -> Trouble:
    """As a claim, at another time."""
    end_utc = start_utc if trouble.kind == JOB else trouble.end_utc
    return Trouble("", trouble.kind, start_utc, end_utc, trouble.sector)


class _Teller:
    def __init__(self, rng: Random, settings: Json, happenings: Happenings) -> None:
        self._rng, self._settings, self._nights = rng, settings, happenings.nights
        self._offset_seconds, self._earthquakes_utc = happenings.offset_seconds, happenings.earthquakes_utc
        self._troubles = sorted(happenings.troubles, key=lambda trouble: trouble.start_utc)
        self._regular_utc = list(self._regular_times())
        self._placed: dict[int, list[tuple[float, Remark]]] = {issued_utc: [] for issued_utc in self._regular_utc}
        self._job_days: Counter[int] = Counter()  # how many times of jobs, true or not, each local date has

    def _regular_times(self) -> Iterator[int]:
        rng, index = self._rng, 0
        yield self._nights[0].start_utc
        while (index := index + rng.randint(*self._settings["log"]["days_between"])) < len(self._nights):
            night, before = self._nights[index], self._nights[index - 1]
            by_day = rng.randint(before.end_utc, night.dusk_utc)
            yield (by_day if rng.random() < DAYTIME_LOG_SHARE else night.dusk_utc) // 60 * 60

    def plans(self) -> list[Plan]:
        self._tell_jobs()
        for night in self._nights:
            if tests := self._tests_of(night):
                self._say(self._last_log(tests[0].start_utc), Remark("lamp_tests", tests[0], tuple(tests)))
        tellers = {STOP: self._tell_stop, DROP: self._tell_drop, HILL: self._tell_hill, CLOUD: self._tell_cloud}
        for trouble in self._troubles:
            if trouble.kind in (WIND, LAUNCH):
                self._say(self._some_log(trouble.start_utc), Remark(trouble.kind, trouble, (trouble,)))
            elif trouble.kind in tellers:
                tellers[trouble.kind](trouble)
        for quake_utc in self._earthquakes_utc:
            if not any(0 < drop.start_utc - quake_utc < HOUR for drop in self._of(DROP)):
                self._say_next_dusk(quake_utc, Remark("earthquake", Trouble("", "", quake_utc, quake_utc)))
        for issued_utc in sorted(self._placed):
            for _ in range(self._rng.randint(*CHATTER_PER_LOG)):
                self._say(issued_utc, self._chatter(issued_utc))
        self._placed[self._regular_utc[0]].append((-1.0, Remark("legend", Trouble("", "", 0, 0))))
        return [
            Plan(issued_utc, [remark for _, remark in sorted(placed, key=lambda each: each[0])])
            for issued_utc, placed in sorted(self._placed.items())
        ]

    def _of(self, kind: str) -> list[Trouble]:
        return [trouble for trouble in self._troubles if trouble.kind == kind]

    def _tests_of(self, night: Night) -> list[Trouble]:
        return [test for test in self._of(LAMP_TEST) if test.overlaps(night.start_utc, night.end_utc)]

    def _night_of(self, when_utc: int) -> Night:
        return next(night for night in self._nights if when_utc < night.end_utc)

    def _day(self, when_utc: int) -> int:
        return (when_utc + self._offset_seconds) // DAY

    def _last_log(self, before_utc: int) -> int:
        return max((each for each in self._regular_utc if each <= before_utc), default=self._regular_utc[0])

    def _some_log(self, before_utc: int) -> int:
        last_utc = self._last_log(before_utc)
        return self._last_log(last_utc - 1) if self._rng.random() < EARLY_SHARE else last_utc

    def _say(self, issued_utc: int, *remarks: Remark) -> None:
        """In this order, with other remarks between them. Each comes after what was said of its subject before."""
        placed = self._placed.setdefault(issued_utc, [])
        for remark in remarks:
            said = [place for place, each in placed if each.subject == remark.subject]
            placed.append((self._rng.uniform(max(said, default=0.0), 1.0), remark))

    def _say_next_dusk(self, after_utc: int, remark: Remark) -> None:
        if night := next((night for night in self._nights if night.dusk_utc > after_utc), None):
            self._say(night.dusk_utc // 60 * 60, remark)

    def _say_twice(self, before_utc: int, first: Remark, last: Remark) -> None:
        """The last word may come a log later. Both are said before this time."""
        first_utc, last_utc = self._some_log(before_utc), self._last_log(before_utc)
        self._say(first_utc, first)
        placed = self._placed[last_utc]
        placed.append((self._rng.uniform(placed[-1][0] if first_utc == last_utc else 0.0, 1.0), last))

    def _tell_jobs(self) -> None:
        """Those that go by another job's clock come last, when it is known which dates name just one job."""
        rng, jobs = self._rng, self._of(JOB)
        self._job_days.update(self._day(job.start_utc) for job in jobs)
        stories = {job: weighted_pick(rng, JOB_STORIES) for job in jobs}
        tellers = {
            "corrected": self._corrected,
            "postponed": self._postponed,
            "rain": self._rained_off,
            "after_test": self._after_test,
        }
        plain: dict[Trouble, int] = {}  # by the log that tells of it
        for job in jobs:
            if stories[job] != "by_clock" and not (stories[job] in tellers and tellers[stories[job]](job)):
                plain[job] = self._plainly(job)
            for chance, tell in ((CANCELLED_PER_JOB, self._cancelled), (RUMOURS_PER_JOB, self._rumoured)):
                night = self._night_of(job.start_utc + rng.randint(-2, 0) * DAY)
                story = _moved(job, rng.randrange(night.start_utc, night.end_utc, QUARTER_HOUR))
                if rng.random() < chance and self._claim_job(story.start_utc):
                    tell(story)
        for job in jobs:
            if stories[job] == "by_clock" and not self._by_clock(job, plain):
                self._plainly(job)

    def _claim_job(self, start_utc: int, meant: Trouble | None = None) -> bool:
        """Whether a job can be claimed for this time, which it cannot near another one."""
        is_near = any(abs(job.start_utc - start_utc) <= 3 * HOUR for job in self._of(JOB) if job != meant)
        if is_near or start_utc < self._regular_utc[0]:
            return False
        self._job_days[self._day(start_utc)] += 1
        return True

    def _plainly(self, job: Trouble) -> int:
        rng, issued_utc = self._rng, self._some_log(job.start_utc)
        self._say(issued_utc, Remark("job", job, (job,)))
        if rng.random() < JOB_AGAIN_SHARE:
            again = Remark("job_again", job, (job,))
            if rng.random() < FIVE_MINUTES_OFF_SHARE:
                again = Remark("job_roughly", job, (job,), other_utc=job.start_utc + rng.choice((-300, 300)))
            self._say(rng.choice((issued_utc, self._last_log(job.start_utc))), again)
        return issued_utc

    def _corrected(self, job: Trouble) -> bool:
        wrong = _moved(job, job.start_utc + self._rng.choice((-8, -6, -4, -3, 3, 4, 6, 8)) * QUARTER_HOUR)
        if not self._claim_job(wrong.start_utc, job):
            return False
        first, last = Remark("job_unsure", wrong, (), (wrong,)), Remark("job_corrected", job, (job,), (wrong,))
        self._say_twice(min(wrong.start_utc, job.start_utc), first, last._replace(other_utc=wrong.start_utc))
        return True

    def _postponed(self, job: Trouble) -> bool:
        old = _moved(job, job.start_utc - self._rng.randint(2, 12) * QUARTER_HOUR)
        if old.start_utc < self._night_of(job.start_utc).start_utc or not self._claim_job(old.start_utc, job):
            return False
        last = Remark("job_postponed", job, (job,), (old,), old.start_utc)
        if self._rng.random() < 0.5:
            self._say(self._last_log(old.start_utc), last)
        else:
            self._say_twice(old.start_utc, Remark("job", old, (), (old,)), last)
        return True

    def _rained_off(self, job: Trouble) -> bool:
        """Or not, after all."""
        if self._rng.random() < 0.3:
            self._say_twice(job.start_utc, Remark("job_if_dry", job, (job,)), Remark("no_rain", job, (job,)))
            return True
        old = _moved(job, job.start_utc - DAY)
        if not self._claim_job(old.start_utc, job):
            return False
        self._say_twice(old.start_utc, Remark("job_if_dry", old, (), (old,)), Remark("rained", old, (job,), (old,)))
        return True

    def _after_test(self, job: Trouble) -> bool:
        tests = enumerate(self._tests_of(self._night_of(job.start_utc)), 1)
        before = [(k, test) for k, test in tests if 0 < job.start_utc - test.end_utc <= LONGEST_LENGTH_SECONDS]
        if before:
            number, test = self._rng.choice(before)
            self._say(self._last_log(job.start_utc), Remark("job_after_test", job, (job,), (), test.end_utc, number))
        return bool(before)

    def _by_clock(self, job: Trouble, plain: dict[Trouble, int]) -> bool:
        issued_utc = self._last_log(job.start_utc)
        for other in (each for each in plain if plain[each] == issued_utc):
            days = self._day(job.start_utc) - self._day(other.start_utc)
            same_clock_utc = other.start_utc + days * DAY
            is_alone = self._job_days[self._day(other.start_utc)] == 1
            if days and is_alone and 0 < abs(job.start_utc - same_clock_utc) <= LONGEST_LENGTH_SECONDS:
                kind = "job_earlier" if job.start_utc < same_clock_utc else "job_later"
                self._say(issued_utc, Remark(kind, job, (job,), (), other.start_utc))
                return True
        return False

    def _cancelled(self, story: Trouble) -> None:
        self._say_twice(story.start_utc, *(Remark(kind, story, (), (story,)) for kind in ("job", "job_cancelled")))

    def _rumoured(self, story: Trouble) -> None:
        self._say(self._last_log(story.start_utc), Remark("job_rumour", story, (), (story,)))

    def _tell_stop(self, stop: Trouble) -> None:
        night = self._night_of(stop.start_utc)
        if stop.end_utc <= night.end_utc:
            self._say(self._some_log(stop.start_utc), Remark("stop", stop, (stop,)))
            return
        if self._rng.random() < WRONG_SHARE:
            wrong = _moved(stop, self._night_of(night.end_utc).start_utc)
            last = Remark("long_stop_corrected", stop, (stop,), (wrong,), wrong.start_utc)
            self._say_twice(stop.start_utc, Remark("long_stop_unsure", wrong, (), (wrong,)), last)
        else:
            self._say(self._some_log(stop.start_utc), Remark("long_stop", stop, (stop,)))
        for issued_utc in self._regular_utc:
            if stop.start_utc < issued_utc < stop.end_utc and self._night_of(issued_utc).dusk_utc < issued_utc + 60:
                self._say(issued_utc, Remark("stop_tonight", stop, (stop,)))

    def _tell_drop(self, drop: Trouble) -> None:
        """Soon after it began, in a log of its own, and again at the next dusk."""
        issued_utc = drop.start_utc + self._rng.randint(*self._settings["drops"]["told_after_minutes"]) * 60
        quake_utc = next((each for each in self._earthquakes_utc if 0 < drop.start_utc - each < HOUR), 0)
        kinds = ("drop_after_earthquake",) if quake_utc else ("drop", "drop", "drop_dialogue")
        if issued_utc < min(drop.end_utc, self._nights[-1].end_utc):
            self._say(issued_utc, Remark(self._rng.choice(kinds), drop, (drop,), (), quake_utc))
        self._say_next_dusk(issued_utc, Remark(self._rng.choice(kinds), drop, (drop,), (), quake_utc))

    def _tell_cloud(self, cloud: Trouble) -> None:
        """Where faults are told afterwards, so is cloud that looked like one."""
        if "drops" in self._settings:
            self._say_next_dusk(cloud.end_utc, Remark("cloud_passed", cloud))
        else:
            self._say(self._last_log(cloud.start_utc), Remark("thick_cloud", cloud))

    def _tell_hill(self, hill: Trouble) -> None:
        rng, issued_utc = self._rng, self._rng.choice(self._regular_utc[:2])
        if hill.sector and rng.random() < WRONG_SHARE:
            wrong_deg = min(89, round(hill.sector.max_altitude_deg) + rng.randint(4, 9))
            wrong = hill._replace(trouble_id="", sector=hill.sector._replace(max_altitude_deg=wrong_deg))
            self._say(issued_utc, Remark("hill_corrected", hill, (hill,), (wrong,), number=wrong_deg))
        else:
            self._say(issued_utc, Remark("hill", hill, (hill,)))

    def _chatter(self, issued_utc: int) -> Remark:
        rng = self._rng
        kind, night = weighted_pick(rng, CHATTER), self._night_of(issued_utc)
        start_utc = rng.randrange(night.start_utc, night.end_utc, QUARTER_HOUR)
        if kind == "cloud_passed":
            start_utc -= DAY
            kind = kind if night.dusk_utc - 60 < issued_utc <= night.start_utc else "small_talk"
        else:
            start_utc += rng.randint(1, 7) * DAY
        azimuth_deg = 45 * rng.randrange(8)
        sector = Sector((azimuth_deg - 30) % 360, (azimuth_deg + 30) % 360, 0.0, 90.0)
        return Remark(kind, Trouble("", "", start_utc, start_utc + rng.randint(4, 32) * QUARTER_HOUR, sector))
