"""Finals only: find hidden tags and instrument faults from the realised scores, and report them.

An exposure's score, over what the weather seen before and after it should have given, is

    tag factor * fault multiplier * cold-wave efficiency * jitter

Each of the first three has a few possible values, and each reading updates their odds by Bayes' rule: the
tag's for that tile, the fault's for its region, and the cold wave's for that event. So a cold wave, which
lowers every tile, and a fault, which lowers a region, are not taken for a reddened tile. The jitter's range is
not published either, so there is one such `Theory` for each plausible range, and the readings choose among them.
"""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from functools import cache
from math import cos, erf, exp, log, radians, sin, sqrt
from typing import Callable, NamedTuple

from decision_graph import Choice, PassiveDetector
from scoring_preview import CandidatePreview, Json, unix_seconds

Odds = dict[float, float]  # probability by multiplier

DAY_SECONDS = 86_400
SIDEREAL_DEG_PER_SECOND = 360.98564736629 / DAY_SECONDS

# The published generator's ranges, and what else a hidden scenario might have.
JITTER = (0.9, 1.0)
OTHER_JITTERS = [(0.95, 1.0), (0.85, 1.0), (0.8, 1.0), (0.75, 1.0), (0.7, 1.0), (0.6, 1.0), (0.5, 1.0)]
OTHER_JITTERS += [(0.85, 0.95), (0.8, 0.9), (0.75, 0.92), (0.7, 0.85), (0.6, 0.8), (0.9, 1.1), (0.8, 1.2)]
OTHER_JITTER_ODDS = 0.01  # of each, against the published one
LOST_LOG_ODDS = 15.0  # a theory this far behind the best is dropped, which saves most of the time
FAULT_MULTIPLIERS = [0.4 + 0.025 * step for step in range(13)]
COLD_EFFICIENCIES = (0.67, 0.84)
OTHER_COLD_ODDS = 0.03  # of each step outside that range, against one inside
CHILLS = [0.96**step for step in range(50)]  # what cold waves may do together, from nothing to 0.14
SLOT_STEP = 0.04  # the standard deviation of log quality from one slot to the next

TAG_DENSITY = 0.25  # tags of a kind over the root of the tile count: the published 2 of 64, and 10 of 1,600
MOST_TAGGED = 0.15  # of the tiles read, beyond the first few. With more, it is our model that is wrong
FEW_TAGS = 3
FAULT_HAZARD = 1.5  # a region's faults in a survey, were every hour as likely as the dark ones of its middle nights
MODEL_ERROR = 0.012  # of an expected score: the Moon's drift, and the steps of the grids above
LOG_STEP = 0.002  # far finer than that, and lets the theories share their arithmetic
NEGLIGIBLE = 1e-9  # a chance at which a combination of multipliers is not worth working out
QUALITY_ERROR = 0.005  # even of a slot that was seen: at a band's edge, that decides the bonus
SURPRISE = 1e-5  # the likelihood left for what nothing here explains,
UNSEEN_EVENT = 0.1  # for a reading in which an event may have come or gone unseen,
UNTIMED_EVENT = 2.0  # and for one in which it did, at a moment that we do not know
CHILL_DOUBT = 0.05  # kept before each reading, as a tag or a fault may have misled the earlier ones
DEVIATIONS = [0.5 * step for step in range(-7, 8)]  # of a slot that was not seen, in standard deviations

SURE_OF_TAG = 0.97  # below this, a tile gets more looks
SURE_ENOUGH_OF_TAG = 0.8  # once it has had them all; a report breaks even at 0.6
PATIENT_SHARE = 0.9  # of the wall clock; after that the last night may never come
SURE_OF_FAULT = 0.3  # while a misreport is free
SURE_OF_FAULT_AT_A_COST = 0.9
WORTH_A_SECOND_LOOK = 0.3
MAX_SECOND_LOOKS = 2


class Exposure(NamedTuple):
    start: float
    program: str
    listing: Json  # the tile's entry in candidate_tiles
    site_weather: Json


class Reading(NamedTuple):
    ratios: list[tuple[float, float]]  # (probability, realised over expected), over the weather not seen
    floor: float  # the least likelihood of any explanation

    def likelihoods(self) -> Callable[[float, float, float], float]:
        """From the jitter's range and the product of the hidden multipliers to the density of this reading."""
        logs, blur = [(chance, log(ratio)) for chance, ratio in self.ratios], MODEL_ERROR * sqrt(2)

        @cache
        def below(step: int) -> float:
            return sum(chance * erf((step * LOG_STEP - each) / blur) for chance, each in logs) / 2

        def likelihood(low: float, high: float, multiplier: float) -> float:
            inside = below(round(log(high * multiplier) / LOG_STEP)) - below(round(log(low * multiplier) / LOG_STEP))
            return self.floor + inside / ((high - low) * multiplier)

        return likelihood


def _normalised(weights: Odds) -> Odds:
    total = sum(weights.values())
    return {multiplier: weight / total for multiplier, weight in weights.items()}


def _mean(odds: Odds) -> float:
    return sum(multiplier * chance for multiplier, chance in odds.items())


@cache
def _chill_prior(event_count: int) -> Odds:
    """A site-wide event that leaves the dome open is a cold wave."""
    if not event_count:
        return {1.0: 1.0}
    low, high = (each**event_count for each in COLD_EFFICIENCIES)
    return _normalised({chill: 1.0 if low <= chill <= high else OTHER_COLD_ODDS for chill in CHILLS})


def _clarity(weather: Json) -> float:
    return float(weather["transparency"] * weather["sky_quality"] / weather["seeing_arcsec"])


class Expectation:
    """The scorer's formula, segment by segment, on the snapshots before and after an exposure."""

    def __init__(self, publication: Json) -> None:
        contract = publication["scoring_contract"]
        self._config, self._interface = contract["score_config"], contract["weather_score_interface"]
        self._onset_likelihood = 0.5 / publication["calendar"]["slot_count"]  # a fault may begin inside an exposure
        self._latitude = radians(publication["site"]["latitude_deg"])
        self._declinations = {t["tile_id"]: radians(float(t["dec_deg"])) for t in publication["tile_catalog"]["tiles"]}

    def read(self, exposure: Exposure, score: float, snapshot: Json) -> Reading:
        before = exposure.listing
        same_night = snapshot["cursor"]["night_id"] == exposure.site_weather["night_id"]
        listings = snapshot["candidate_tiles"] if same_night else []
        after = next((each for each in listings if each["tile_id"] == before["tile_id"]), None)
        segments = list(self._segments(exposure, after, snapshot["current_site_weather"] if same_night else None))
        if all(doubt == QUALITY_ERROR for _, _, doubt in segments):
            deviations: Odds = {-1.0: 0.5, 1.0: 0.5}
        else:
            deviations = _normalised({deviation: exp(-(deviation**2) / 2) for deviation in DEVIATIONS})
        ratios = []
        for deviation, probability in deviations.items():
            qualities = [(share, quality * exp(deviation * doubt)) for share, quality, doubt in segments]
            expected = sum(share * self._payoff(quality, exposure.program) for share, quality in qualities)
            ratios.append((probability, score / max(1e-9, before["tile_science_value"] * expected)))

        if len(segments) == 1:
            return Reading(ratios, SURPRISE)
        if after is None:
            return Reading(ratios, UNSEEN_EVENT)
        steady = after["effective_weather"]["active_event_ids"] == before["effective_weather"]["active_event_ids"]
        return Reading(ratios, self._onset_likelihood if steady else UNTIMED_EVENT)

    def _segments(
        self, exposure: Exposure, after: Json | None, site: Json | None
    ) -> Iterator[tuple[float, float, float]]:
        """Each segment's share of the exposure, its likely quality, and the doubt about that in log quality."""
        listing, slot_seconds = exposure.listing, exposure.site_weather["duration_seconds"]
        seconds, first_slot = listing["nominal_exptime_seconds"], unix_seconds(exposure.site_weather["timestamp_utc"])
        clarity = _clarity(listing["effective_weather"])
        lunar = listing["geometry"]["lunar_quality_factor"]
        lunar_drift = after["geometry"]["lunar_quality_factor"] - lunar if after else 0.0
        change, slots_to_next = 1.0, 0.0  # up to the next slot that was seen open, if any
        if site and site["is_observable"]:
            slots_to_next = (unix_seconds(site["timestamp_utc"]) - first_slot) / slot_seconds
            later = after["effective_weather"] if after and after["effective_weather"]["is_observable"] else None
            change = _clarity(later) / clarity if later else _clarity(site) / _clarity(exposure.site_weather)

        start, index = exposure.start, 0
        while start < exposure.start + seconds:
            stop = min(exposure.start + seconds, first_slot + (index + 1) * slot_seconds)
            middle_seconds = (start + stop) / 2 - exposure.start
            way = index / slots_to_next if slots_to_next else 0.0
            atmospheric = (
                clarity * change**way / self._airmass(listing, middle_seconds) ** self._interface["airmass_exponent"]
            )
            quality = min(atmospheric, self._interface["maximum_weather_quality"])
            quality *= lunar + lunar_drift * middle_seconds / seconds
            doubt = SLOT_STEP * sqrt(max(0.0, index * (1 - way)))
            yield (stop - start) / seconds, quality, max(QUALITY_ERROR, doubt)
            start, index = stop, index + 1

    def _airmass(self, listing: Json, seconds_later: float) -> float:
        """Above 30 degrees the secant is within 0.3 % of the scorer's airmass."""
        hour_angle = radians(listing["geometry"]["hour_angle_deg"] + seconds_later * SIDEREAL_DEG_PER_SECOND)
        declination = self._declinations[listing["tile_id"]]
        height = sin(self._latitude) * sin(declination) + cos(self._latitude) * cos(declination) * cos(hour_angle)
        return 1 / max(height, 0.01)

    def _payoff(self, quality: float, program: str) -> float:
        limits = self._config["quality_thresholds"]
        band = "DARK" if quality >= limits["dark"] else "BRIGHT" if quality >= limits["bright"] else "BACKUP"
        return float(quality * (1 + self._config["program_bonus"][band] * (band == program)))


class Theory:
    """What the readings say of tags, faults and cold waves, if the jitter has this range."""

    def __init__(self, jitter: tuple[float, float], odds: float, tag_prior: Odds) -> None:
        self.jitter, self.log_odds, self._tag_prior = jitter, log(odds), tag_prior
        self.tags: dict[str, Odds] = {}  # by tile
        self.faults: dict[str, Odds] = {}  # by region
        self._chills: dict[tuple[str, ...], Odds] = {}  # by the site-wide events under way
        self._last_read: dict[str, tuple[str, Odds]] = {}  # by region: the tile, and its odds before that reading

    def chill_odds(self, site_weather: Json) -> Odds:
        events = tuple(site_weather["active_event_ids"])
        prior = _chill_prior(len(events))
        known = self._chills.get(events, prior)
        return {each: (1 - CHILL_DOUBT) * known[each] + CHILL_DOUBT * chance for each, chance in prior.items()}

    def learn(self, exposure: Exposure, likelihood: Callable[[float, float, float], float], fault_odds: Odds) -> None:
        tile_id, region_id = exposure.listing["tile_id"], exposure.listing["region_id"]
        tag_odds, chill_odds = self.tags.get(tile_id, self._tag_prior), self.chill_odds(exposure.site_weather)
        tags, faults, chills = (dict.fromkeys(odds, 0.0) for odds in (tag_odds, fault_odds, chill_odds))
        low, high = self.jitter
        for tag, tag_chance in tag_odds.items():
            for fault, fault_chance in fault_odds.items():
                if (chance := tag_chance * fault_chance) < NEGLIGIBLE:
                    continue
                for chill, chill_chance in chill_odds.items():
                    weight = chance * chill_chance * likelihood(low, high, tag * fault * chill)
                    tags[tag] += weight
                    faults[fault] += weight
                    chills[chill] += weight
        self.log_odds += log(sum(tags.values()))
        self.tags[tile_id], self.faults[region_id] = _normalised(tags), _normalised(faults)
        self._chills[tuple(exposure.site_weather["active_event_ids"])] = _normalised(chills)
        if self.faults[region_id][1.0] < 0.5 < fault_odds[1.0] and region_id in self._last_read:
            earlier_id, earlier_odds = self._last_read[region_id]  # the fault may have begun inside that reading
            self.tags[earlier_id] = earlier_odds
        self._last_read[region_id] = tile_id, tag_odds


class Detector(PassiveDetector):
    is_full_agent = True

    def __init__(self, publication: Json) -> None:
        super().__init__(publication)
        config, calendar = publication["scoring_contract"]["score_config"], publication["calendar"]
        tags = config.get("anomaly_tags", {})
        nova, reddening = tags.get("nova_factor", 1.5), tags.get("reddening_factor", 0.8)
        kinds = {"NOVA": {nova, nova * reddening}, "Reddening": {reddening, nova * reddening}}
        self._factors_by_kind = {kind: kinds[kind] for kind, own in zip(kinds, (nova, reddening)) if own != 1}
        rate = min(0.1, TAG_DENSITY / sqrt(publication["tile_catalog"]["tile_count"]))
        tag_prior = _normalised({nova * reddening: rate**2, nova: rate, reddening: rate, 1.0: 1.0})
        self._theories = [Theory(JITTER, 1.0, tag_prior)]  # the likeliest first
        self._theories += [Theory(jitter, OTHER_JITTER_ODDS, tag_prior) for jitter in OTHER_JITTERS]
        self._repair_seconds = config.get("fault_response", {}).get("repair_duration_days", 2) * DAY_SECONDS
        self._free_misreports = config.get("reporting", {}).get("fault_misreport_free_allowance", 1)
        self._survey_seconds = calendar["night_count"] * DAY_SECONDS
        self._last_night_id = "N" + calendar["last_night"].replace("-", "")
        budget_seconds = float(os.environ.get("SAC_WALLCLOCK_SECONDS") or publication["global_wallclock_seconds"])
        self._patient_until = time.monotonic() + PATIENT_SHARE * budget_seconds
        self._expectation = Expectation(publication)

        self._read_at: dict[str, float] = {}  # by region
        self._believed: dict[str, Odds] = {}  # by tile: the likeliest theory's odds, from which the next two follow
        self._tile_factors: dict[str, float] = {}
        self._suspects: dict[tuple[str, str], float] = {}  # the chance of each (tile, kind) that is worth a thought
        self._reported: set[tuple[str, str]] = set()
        self._second_looks: Counter[str] = Counter()
        self._repair_due = 0.0  # of the fault that we last reported
        self._last_repair = 0.0  # the same, kept after it has passed
        self._confirmed: Json | None = None
        self._misreports = 0  # in a row
        self._exposure: Exposure | None = None

    def reports(self, snapshot: Json) -> list[Json]:
        now = unix_seconds(snapshot["cursor"]["timestamp_utc"])
        exposure, finished = self._exposure, snapshot["tile_last_finished"]
        if exposure and finished and finished["tile_id"] == exposure.listing["tile_id"] and finished["score"] > 0:
            self.best_scores[finished["tile_id"]] = max(
                self.best_scores.get(finished["tile_id"], 0.0), finished["score"]
            )
            if not self._near_repair(exposure):
                self._learn(exposure, self._expectation.read(exposure, finished["score"], snapshot))
        self._follow_repair(snapshot.get("fault_status"), now)
        return self._tag_reports(snapshot["cursor"]["night_id"]) + self._fault_reports(now)

    def prepare(self, snapshot: Json) -> Json:
        """Tell the strategy what we believe: `tile_factors`, `efficiencies` (usual and now) and a `fault_status`."""
        status = self._confirmed or self._suspected_fault() or {"status": "normal"}
        theory = self._theories[0]
        usual = sum(theory.jitter) / 2
        efficiencies = usual, usual * _mean(theory.chill_odds(snapshot["current_site_weather"]))
        return {**snapshot, "tile_factors": self._tile_factors, "efficiencies": efficiencies, "fault_status": status}

    def review(self, snapshot: Json, rows: Sequence[CandidatePreview], choice: Choice) -> Choice:
        if not (choice.row and (choice.row.request_id or choice.row.terminal_penalty_avoidance)):
            choice = self._second_look(rows) or choice
        self._exposure = None
        if choice.row:
            listing = next(each for each in snapshot["candidate_tiles"] if each["tile_id"] == choice.row.tile_id)
            start = unix_seconds(snapshot["cursor"]["timestamp_utc"])
            self._exposure = Exposure(start, choice.row.program, listing, snapshot["current_site_weather"])
        return choice

    def _near_repair(self, exposure: Exposure) -> bool:
        """Whether the fault may have ended inside the exposure, which would look like reddening."""
        slot_seconds = exposure.site_weather["duration_seconds"]
        end = exposure.start + exposure.listing["nominal_exptime_seconds"]
        return bool(exposure.start - slot_seconds < self._last_repair < end)

    def _learn(self, exposure: Exposure, reading: Reading) -> None:
        region_id, likelihood = exposure.listing["region_id"], reading.likelihoods()
        for theory in self._theories:
            theory.learn(exposure, likelihood, self._fault_odds(theory, region_id, exposure.start))
        self._read_at[region_id] = exposure.start
        best, *_ = ranked = sorted(self._theories, key=lambda theory: -theory.log_odds)
        self._theories = [theory for theory in ranked if theory.log_odds > best.log_odds - LOST_LOG_ODDS]
        for tile_id, odds in best.tags.items():
            if self._believed.get(tile_id) is not odds:
                self._believe(tile_id, odds)

    def _believe(self, tile_id: str, odds: Odds) -> None:
        self._believed[tile_id], self._tile_factors[tile_id] = odds, _mean(odds)
        for kind, factors in self._factors_by_kind.items():
            self._suspects.pop((tile_id, kind), None)
            if (chance := sum(odds[factor] for factor in factors)) > WORTH_A_SECOND_LOOK:
                self._suspects[tile_id, kind] = chance

    def _fault_odds(self, theory: Theory, region_id: str, now: float) -> Odds:
        if status := self._confirmed:
            in_scope = region_id in status["spatial_scope_payload"].get("region_ids", (region_id,))
            return {status["instrument_efficiency_multiplier"]: float(in_scope), 1.0: 1.0 - 0.99 * in_scope}
        read_at, odds = self._read_at.get(region_id, now - DAY_SECONDS), theory.faults.get(region_id, {1.0: 1.0})
        onset = min(0.5, FAULT_HAZARD * (now - read_at) / self._survey_seconds)
        if self._repair_due and read_at < self._repair_due - self._repair_seconds:
            onset = 0.3  # a fault takes up to four regions, and this one has not been read since we found it
        fresh = odds[1.0] * onset / len(FAULT_MULTIPLIERS)
        return {**{each: odds.get(each, 0.0) + fresh for each in FAULT_MULTIPLIERS}, 1.0: odds[1.0] * (1 - onset)}

    def _follow_repair(self, status: Json | None, now: float) -> None:
        if status and status["status"] == "fault":
            self._confirmed, self._misreports = status, 0
            self._repair_due = self._last_repair = unix_seconds(status["repair_complete_utc"])
        elif status or 0 < self._repair_due <= now:
            self._misreports += bool(status)
            self._repair_due, self._confirmed = 0.0, None
            self._read_at = dict.fromkeys(self._read_at, now)
            for theory in self._theories:
                theory.faults.clear()

    def _faulty_regions(self, certainty: float) -> list[str]:
        return sorted(region_id for region_id, odds in self._theories[0].faults.items() if 1 - odds[1.0] > certainty)

    def _suspected_fault(self) -> Json | None:
        """Our own `fault_status`, for the day or more until the observatory answers."""
        if not self._repair_due or not (region_ids := self._faulty_regions(0.5)):
            return None
        return {
            "status": "fault",
            "spatial_scope_type": "REGION_SET",
            "spatial_scope_payload": {"region_ids": region_ids},
            "instrument_efficiency_multiplier": _mean(self._theories[0].faults[region_ids[0]]),
            "repair_complete_utc": f"{datetime.fromtimestamp(self._repair_due, timezone.utc):%Y-%m-%dT%H:%M:%SZ}",
        }

    def _fault_reports(self, now: float) -> list[Json]:
        certainty = SURE_OF_FAULT if self._misreports < self._free_misreports else SURE_OF_FAULT_AT_A_COST
        if self._repair_due or not self._faulty_regions(certainty):
            return []
        self._repair_due = self._last_repair = now + self._repair_seconds
        return [{"kind": "Instrument_Failure"}]

    def _tag_reports(self, night_id: str) -> list[Json]:
        """A tag report loses nothing by waiting, and a later reading may yet overturn it."""
        if night_id != self._last_night_id and time.monotonic() < self._patient_until:
            return []
        sure = [
            (tile_id, kind)
            for (tile_id, kind), chance in self._plausible_suspects().items()
            if chance > (SURE_OF_TAG if self._second_looks[tile_id] < MAX_SECOND_LOOKS else SURE_ENOUGH_OF_TAG)
        ]
        self._reported.update(sure)
        return [{"kind": kind, "tile_id": tile_id} for tile_id, kind in sure]

    def _plausible_suspects(self) -> dict[tuple[str, str], float]:
        """Those not reported yet, and none of a kind that too many tiles seem to have."""
        counts = Counter(kind for (_, kind), chance in self._suspects.items() if chance > 0.5)
        most = FEW_TAGS + MOST_TAGGED * len(self._believed)
        return {pair: p for pair, p in self._suspects.items() if counts[pair[1]] <= most and pair not in self._reported}

    def _second_look(self, rows: Sequence[CandidatePreview]) -> Choice | None:
        doubts = {tile_id: (kind, p) for (tile_id, kind), p in self._plausible_suspects().items() if p < SURE_OF_TAG}
        for row in rows if doubts else ():
            if row.tile_id in doubts and self._second_looks[row.tile_id] < MAX_SECOND_LOOKS:
                self._second_looks[row.tile_id] += 1
                kind, chance = doubts[row.tile_id]
                return Choice(
                    row, f"A second look: its score so far gives {kind} a chance of {chance:.0%}.", "detector"
                )
        return None
