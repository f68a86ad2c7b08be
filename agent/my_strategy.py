"""A greedy ranker that knows what each tile is worth if it is left for later.

The stock greedy takes a tile at first sight, low in the east and in any weather. This one subtracts
the tile's *reserve*, what it can expect from waiting, and observes only when the present is better.

    1. Settings
    2. Sky       where the site, the tiles and the Moon are, worked out from the candidates
    3. Weather   what the site's quality is, and will probably be
    4. Survey    what is known so far: tiles, stakes, requests and the wall clock
    5. Market    what a second of telescope time will be worth, by hour and weather
    6. Plan      what a tile is worth after tonight, by optimal stopping
    7. Tonight   what it is worth later tonight
    8. Ranker    the choice; `Ranker.choose` has the formula

It uses its arguments, the clock and public astronomy, and keeps its state in `memory`.
Angles are radians and times are Unix seconds, unless a name says otherwise.
"""

import os
import time
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from heapq import nlargest
from math import acos, atan2, ceil, cos, erf, exp, floor, inf, log, pi, radians, sin, sqrt
from operator import mul
from statistics import mean, median
from typing import Any, NamedTuple, Optional

Json = dict[str, Any]

# ======================================================================================================
# 1. Settings
# ======================================================================================================

DAY_SECONDS = 86_400
SIDEREAL_RATE = radians(360.98564736629) / DAY_SECONDS  # radians a second
UNIFORM_REACH = 1.73  # a uniform error reaches this many standard deviations to either side

# The published rules, for an older wrapper that passes no score_config.
USUAL_WAIT_RATE = 0.001  # points a second
DEFAULT_SCORE_CONFIG: Json = {
    "quality_thresholds": {"dark": 0.65, "bright": 0.40},
    "program_bonus": {"DARK": 0.25, "BRIGHT": 0.15, "BACKUP": 0.08},
    "penalties": {
        "avoidable_wait_per_second": USUAL_WAIT_RATE,
        "required_miss": 1000.0,
        "flexible_shortfall_per_tile": 100.0,
    },
    "flexible_quota_per_region": 4,
}

# The shipped climate, in the log of transparency * sky / seeing. It is a prior, which the weather seen corrects.
CLIMATE_MEAN = -0.225
CLIMATE_SWING = -0.335  # times the sine of the season
CLIMATE_PHASE_DAY = 210
CLIMATE_LATITUDE = radians(31.96)  # of the site that has it
CLIMATE_DOUBTS = (0.03, 0.03)  # how far the mean and the swing may be from these, if the climate is the shipped one,
OTHER_CLIMATE_DOUBTS = (0.35, 0.2)  # and if it is not
OTHER_CLIMATE_CHANCE = 0.05  # at that site and under the published penalties,
OTHER_WORLD_CLIMATE_CHANCE = 0.8  # and where either has been changed
NIGHT_SPREAD = 0.19  # a night's level is an AR(1) series with this standard deviation,
NIGHT_CORRELATION = 0.82
SLOT_SPREAD = 0.078  # and so is a slot's deviation from it
SLOT_CORRELATION = 0.88
COLD_NIGHTS = 5.0  # a survey of any length has this many nights' worth of cold waves,
CLOSED_NIGHTS = 2.5  # this many of rain,
CLOUDY_NIGHTS = 1.0  # and this many of local cloud over any one tile
COLD_LOSS = 0.39  # the share of quality that a cold wave of severity 1 takes
USUAL_SEVERITY = 0.78  # the middle of the generator's range
COLD_SECONDS = 70_000  # how long a cold wave that was not forecast can be expected to go on
ONSET_SECONDS = 30_000  # how long a clear sky vouches for itself
FORECAST_SECONDS = 4 * DAY_SECONDS  # the shortest horizon of any published scenario
UNFORECAST_SHARE = 0.15  # of the events inside the forecast's horizon
OPEN_SHARE = 0.95  # of the time, once the short closures that nothing forecasts are taken off
HIDDEN_EFFICIENCY = 0.95  # the middle of the finals' jitter

# Guesses that stand in until a night's windows have been seen.
GUESSED_SURVEY_NIGHTS = 14  # between the competition's shortest and longest
GUESSED_LIMIT_NIGHTS = 5  # a time-limited tile stays for at least six nights
GUESSED_REGION_COUNT = 8  # as in every published scenario

# The markets. A softer one settles in fewer rounds, and tells good lots from bad less sharply.
MARKET_BLOCKS = 6  # spells of nights that share their prices: enough to tell dark time from bright
GRADE_STEP = 0.18  # between grades of weather, in log quality: about one standard deviation
MARKET_SOFTNESS = 0.02  # of a typical tile's value a second: how much worse a lot may be and still get bids
MARKET_BREADTH = 0.1  # the share of all lots over which a tile's bids usually spread
MARKET_ROUNDS = 20  # more gain nothing, as each night starts from the last one's prices
TONIGHT_SOFTNESS = 0.015  # the same three for tonight's market, which has few lots and is cleared every slot
TONIGHT_BREADTH = 0.2
TONIGHT_ROUNDS = 6
TONIGHT_RIVALS = 40  # the tiles that bid for each half hour, ten times as many as fit in it
OVERSHOOT = 1.5  # prices settle sooner when each step goes past its mark
COVERAGE_STEP = 0.15  # any faster, and the regions' pulls oscillate

# Optimal stopping.
LEVELS = [0.7 * step for step in range(-4, 5)]  # a night's weather, in standard deviations
BEST_HOURS = 6  # of a tile's night; the others are too far from transit to matter
SHORT_WINDOW_RISK = 0.15  # of losing a window that is no longer than the exposure
SHORT_SLACK_SECONDS = 1800  # a window with less to spare than this can be blocked by one exposure
NIGHT_FAILURE = 0.3  # the chance that such a window is of no use, whatever we do
NIGHT_LIFT = 0.05  # in log quality, from picking a good slot within a night, while time is free;
CROWDED_PRICE = 0.25  # at this share of a typical tile's value a second, a good slot costs all that it adds
NIGHT_NOISE = 0.04  # of a night's gain, given its level
SLOT_NOISE = 0.008  # of a later slot's gain
SLOT_RISK = 0.008  # that a tile's night ends with each slot
CLOSING_RISK = 0.014  # that the dome closes at a slot's start, and the exposure so far is lost
REPEAT_NOISE = 0.07  # of the best score that a later repeat could bring
REPEAT_LUCK = 0.03  # of a score: the jitter and the next slot may lift a repeat above an equal one
REPEAT_RISK = 0.002  # that the better exposure never comes, so that free time goes to a safe one
CAUTION = 3.0  # a REQUIRED tile's penalty counts this many times over: closures come in runs
MAX_RISE = 0.06  # of a tile's quality, from the start of an exposure to its middle
PLAN_LIFE = 0.04  # the share of the remaining nights for which a plan is kept, if no tile is completed
ODD_RATIO = 1.2  # a realised score this far from the estimate is the tile's doing, not the weather's

# The cost of waiting.
WAIT_SHARE = 1.0  # of it that pending tiles are charged; anything from 0.9 to 1.25 does as well
WAIT_DEAR = 0.8  # the share grows with this power of a rate above the usual: a wrong hope then costs a whole score
WAIT_STEP = 2.0  # how fast it shifts to the tiles that stay pending; twice this oscillates
WAIT_MEMORY = 0.97  # of that shift, from one round to the next
WAIT_ROUNDS = 2  # for each plan, which starts from the last one's shares,
FIRST_WAIT_ROUNDS = 12  # and for the first

# The wall clock.
THINKING_SHARE = 0.3  # of the budget, at most, goes on planning
CLOCK_MARGIN = 0.9  # of the decisions that seem to be left are counted on
DECISIONS_TO_TIME = 20  # before the platform's pace is believed


def dot(left: Iterable[float], right: Iterable[float]) -> float:
    total: float = sum(map(mul, left, right))
    return total


def product(matrix: list[list[float]], vector: list[float]) -> list[float]:
    return [sum(map(mul, row, vector)) for row in matrix]


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def normal_below(deviations: float) -> float:
    return 0.5 + 0.5 * erf(deviations / sqrt(2))


def normal_weights(points: Iterable[float], centre: float, spread: float) -> list[float]:
    weights = [exp(-0.5 * ((point - centre) / spread) ** 2) for point in points]
    total = sum(weights)
    return [weight / total for weight in weights]


def expected_excess(lead: float, noise: float) -> float:
    """The mean of max(0, lead + error), for a uniform error whose standard deviation is `noise`."""
    reach = UNIFORM_REACH * noise
    return lead if lead >= reach else 0.0 if lead <= -reach else (lead + reach) ** 2 / (4 * reach)


def lead_of(excess: float, noise: float) -> float:
    """The inverse of `expected_excess`."""
    reach = UNIFORM_REACH * noise
    return excess if excess >= reach else sqrt(4 * reach * max(0.0, excess)) - reach


def interpolate(xs: Sequence[float], ys: Sequence[float], x: float) -> float:
    if len(xs) == 1:
        return ys[0]
    right = max(1, min(len(xs) - 1, bisect_right(xs, x)))
    return ys[right - 1] + (ys[right] - ys[right - 1]) * (x - xs[right - 1]) / (xs[right] - xs[right - 1])


@lru_cache(maxsize=4096)
def unix(timestamp_utc: str) -> int:
    return int(datetime.fromisoformat(timestamp_utc.replace("Z", "+00:00")).timestamp())


# ======================================================================================================
# 2. Sky
#
# A bare strategy is told neither the site nor the catalogue. Both follow from the candidates' geometry.
# ======================================================================================================


def wrap(angle: float) -> float:
    return (angle + pi) % (2 * pi) - pi


class Direction(NamedTuple):
    ra: float
    sin_dec: float
    cos_dec: float

    def cos_angle_to(self, other: "Direction") -> float:
        return clamp(self.sin_dec * other.sin_dec + self.cos_dec * other.cos_dec * cos(self.ra - other.ra), -1, 1)


def days_since_j2000(when: float) -> float:
    return when / DAY_SECONDS - 10957.5


def from_ecliptic(longitude_deg: float, latitude_deg: float) -> Direction:
    longitude, latitude, tilt = radians(longitude_deg), radians(latitude_deg), radians(23.435)
    y = sin(longitude) * cos(latitude) * cos(tilt) - sin(latitude) * sin(tilt)
    z = sin(longitude) * cos(latitude) * sin(tilt) + sin(latitude) * cos(tilt)
    return Direction(atan2(y, cos(longitude) * cos(latitude)), z, sqrt(1 - z * z))


def sun_at(when: float) -> Direction:
    days = days_since_j2000(when)
    anomaly = radians(357.528 + 0.9856003 * days)
    return from_ecliptic(280.460 + 0.9856474 * days + 1.915 * sin(anomaly) + 0.020 * sin(2 * anomaly), 0.0)


def moon_at(when: float) -> Direction:
    days = days_since_j2000(when)
    longitude_deg = 218.316 + 13.176396 * days + 6.289 * sin(radians(134.963 + 13.064993 * days))
    return from_ecliptic(longitude_deg, 5.128 * sin(radians(93.272 + 13.229350 * days)))


class Site(NamedTuple):
    latitude: float
    longitude: float

    def zenith(self, when: float) -> Direction:
        sidereal = radians(280.46061837 + 360.98564736629 * days_since_j2000(when)) + self.longitude
        return Direction(sidereal % (2 * pi), sin(self.latitude), cos(self.latitude))

    def locate(self, geometry: Json) -> Direction:
        altitude, azimuth = radians(geometry["altitude_deg"]), radians(geometry["azimuth_deg"])
        sin_dec = sin(altitude) * sin(self.latitude) + cos(altitude) * cos(azimuth) * cos(self.latitude)
        ra = self.zenith(unix(geometry["timestamp_utc"])).ra - radians(geometry["hour_angle_deg"])
        return Direction(ra, sin_dec, sqrt(max(1e-12, 1 - sin_dec**2)))

    def transit_near(self, target: Direction, when: float) -> float:
        return when + wrap(target.ra - self.zenith(when).ra) / SIDEREAL_RATE

    def half_arc_seconds(self, target: Direction, sin_altitude: float) -> float:
        """How long after its transit the target sinks to this altitude."""
        level, swing = sin(self.latitude) * target.sin_dec, cos(self.latitude) * target.cos_dec
        return acos(clamp((sin_altitude - level) / swing, -1, 1)) / SIDEREAL_RATE


def find_site(sightings: Sequence[Json]) -> Optional[Site]:
    """The site from which these geometries were seen; None while more than one site would fit them."""
    # Altitude, azimuth and hour angle give one equation a * cos(latitude) + b * sin(latitude) = c.
    a, b, c = [], [], []
    for seen in sightings:
        altitude, azimuth, hour = (radians(seen[key]) for key in ("altitude_deg", "azimuth_deg", "hour_angle_deg"))
        a.append(sin(altitude) * sin(hour))
        b.append(-cos(altitude) * cos(azimuth) * sin(hour))
        c.append(-cos(altitude) * sin(azimuth) * cos(hour))
    if dot(a, a) * dot(b, b) - dot(a, b) ** 2 < 1e-12:
        return None
    latitude = atan2(dot(a, a) * dot(b, c) - dot(a, b) * dot(a, c), dot(b, b) * dot(a, c) - dot(a, b) * dot(b, c))

    # Only the right longitude puts every tile at its reported distance from the Moon.
    sample = [(seen, moon_at(unix(seen["timestamp_utc"]))) for seen in sightings[:: 1 + len(sightings) // 8]]

    def misfit(longitude: float) -> float:
        locate = Site(latitude, longitude).locate
        return sum(abs(acos(locate(s).cos_angle_to(moon)) - radians(s["moon_separation_deg"])) for s, moon in sample)

    def refined(longitude: float) -> float:
        for step_deg in (0.01, 0.0004):
            longitude = min([longitude + radians(step_deg) * step for step in range(-25, 26)], key=misfit)
        return longitude

    # Tiles in one direction fit on either side of the Moon, until it has moved.
    grid = [(misfit(longitude), longitude) for longitude in (radians(step / 4) for step in range(1440))]
    dips = sorted(each for index, each in enumerate(grid) if grid[index - 1] > each < grid[(index + 1) % len(grid)])
    best, *others = sorted((refined(longitude) for _, longitude in dips[:2]), key=misfit)
    if others and misfit(others[0]) < 2 * misfit(best) + radians(0.01):
        return None
    return Site(latitude, wrap(best))


class Moment(NamedTuple):
    when: float
    zenith: Direction
    moon: Direction
    glare: float  # the share of quality lost right beside the Moon


class Hour(NamedTuple):
    """The part of a night that lies in one sidereal hour, when the same tiles are overhead."""

    sidereal_hour: int
    start: float
    end: float
    middle: Moment


class Night(NamedTuple):
    number: int  # days since 1970
    start: int
    end: int
    hours: list[Hour]


class View(NamedTuple):
    """A tile on one night: its window, and its best hours (as indices, best first) with their clarities."""

    start: int
    end: int
    hours: list[int]
    clarities: list[float]


class Tile:
    def __init__(self, listing: Json, direction: Direction) -> None:
        self.listing = listing  # its entry in candidate_tiles, when last seen
        self.tile_id: str = listing["tile_id"]
        self.region_id: str = listing["region_id"]
        self.required: bool = listing["scheduling_class"] == "REQUIRED"
        self.seconds: int = listing["nominal_exptime_seconds"]
        self.value: float = listing["tile_science_value"]
        self.direction = direction
        self.until = inf  # the end of its availability
        self.done = False
        self.best_score = 0.0  # finals: what a repeat must beat
        self.factor = 1.0  # finals: what a hidden tag multiplies its score by
        self.penalty_avoided = 0.0
        self.request = (0.0, 0.0)  # what a request pays for a visit, and its deadline
        self.views: dict[int, View] = {}  # by night number
        self.wait_loads: dict[int, float] = {}  # the log of its weight when each night's waiting is shared out,
        self.wait_costs: dict[int, float] = {}  # and its share
        self.worth_after: dict[int, list[float]] = {}  # each night, by that night's level


class Sky:
    def __init__(self, site: Site, snapshot: Json) -> None:
        contract = snapshot.get("scoring_contract") or {}
        lunar = contract.get("lunar_model", {})
        self.site = site
        self.slot_seconds: int = snapshot["current_site_weather"]["duration_seconds"]
        self.sin_altitude_limit = sin(radians(30))  # these two are the published limits
        self._sin_sun_limit = sin(radians(-12))
        self._moon_penalty = lunar.get("maximum_penalty", 0.75)
        self._moon_exponent = lunar.get("altitude_exponent", 1.0)
        self._moon_scale = radians(lunar.get("angular_decay_scale_deg", 35.0))
        self._airmass_exponent = contract.get("weather_score_interface", {}).get("airmass_exponent", 1.0)
        self._nights: dict[int, Night] = {}
        if night_start := snapshot.get("night_start"):
            dusk = unix(night_start["night"]["solar_dusk_utc"])
            self._sin_sun_limit = sun_at(dusk).cos_angle_to(site.zenith(dusk))

    def night_number(self, when: float) -> int:
        return floor(when / DAY_SECONDS + self.site.longitude / (2 * pi) - 0.5)

    def night(self, number: int) -> Night:
        if number not in self._nights:
            midnight, slot = (number + 1 - self.site.longitude / (2 * pi)) * DAY_SECONDS, self.slot_seconds
            start = ceil(self._twilight(midnight, -1) / slot) * slot
            end = max(start + slot, floor(self._twilight(midnight, 1) / slot) * slot)
            self._nights[number] = Night(number, start, end, self._hours(start, end))
        return self._nights[number]

    def _hours(self, start: int, end: int) -> list[Hour]:
        hour_seconds = pi / 12 / SIDEREAL_RATE
        first, fraction = divmod(self.site.zenith(start).ra / (pi / 12), 1)
        inner = range(1, ceil((end - start) / hour_seconds + fraction))
        edges = [start, *(start + (index - fraction) * hour_seconds for index in inner), end]
        return [
            Hour((int(first) + index) % 24, opens, closes, self.moment((opens + closes) / 2))
            for index, (opens, closes) in enumerate(zip(edges, edges[1:]))
        ]

    def _twilight(self, midnight: float, side: int) -> float:
        """Dusk (side -1) or dawn (side 1)."""
        when = midnight
        for _ in range(3):  # the Sun moves a little while we look for it
            sun = sun_at(when)
            noon = self.site.transit_near(sun, midnight + side * DAY_SECONDS / 2)
            when = noon - side * self.site.half_arc_seconds(sun, self._sin_sun_limit)
        return when

    def moment(self, when: float) -> Moment:
        zenith, moon = self.site.zenith(when), moon_at(when)
        lit = (1 - moon.cos_angle_to(sun_at(when))) / 2
        height = max(0.0, moon.cos_angle_to(zenith))
        return Moment(when, zenith, moon, self._moon_penalty * lit * height**self._moon_exponent)

    def clarity(self, tile: Tile, near: Moment, when: float) -> float:
        """The share of the site's quality that airmass and Moon leave to the tile, close to a known moment."""
        ra, sin_dec, cos_dec = tile.direction
        sidereal, sin_lat, cos_lat = near.zenith
        height = sin_dec * sin_lat + cos_dec * cos_lat * cos(sidereal + (when - near.when) * SIDEREAL_RATE - ra)
        clarity: float = clamp(height, 0.01, 1.0) ** self._airmass_exponent
        if near.glare:
            clarity *= 1 - near.glare * exp(-acos(tile.direction.cos_angle_to(near.moon)) / self._moon_scale)
        return clarity

    def view(self, tile: Tile, night: Night) -> Optional[View]:
        """None if the tile cannot be exposed on that night."""
        if night.start >= tile.until:
            return None
        if night.number not in tile.views:
            transit = self.site.transit_near(tile.direction, (night.start + night.end) / 2)
            half_arc, slot = self.site.half_arc_seconds(tile.direction, self.sin_altitude_limit), self.slot_seconds
            start = max(night.start, ceil((transit - half_arc) / slot) * slot)
            end = min(night.end, round((transit + half_arc) / slot) * slot)
            earliest, latest = start + tile.seconds / 2, end - tile.seconds / 2
            options = [
                (self.clarity(tile, hour.middle, clamp(hour.middle.when, earliest, latest)), index)
                for index, hour in enumerate(night.hours)
                if hour.start < latest and earliest <= min(hour.end, latest)
            ]
            best = sorted(options, reverse=True)[:BEST_HOURS]
            tile.views[night.number] = View(start, end, [index for _, index in best], [each for each, _ in best])
        return tile.views[night.number] if tile.views[night.number].hours else None


# ======================================================================================================
# 3. Weather
# ======================================================================================================

NIGHT_LEVEL, SLOT_DEVIATION = 3, 4  # places in the filter's state, after the climate's three terms


class Outlook(NamedTuple):
    chill: float  # the expected factor of cold waves
    open_chance: float


class Filter:
    """A Kalman filter for: log quality = climate (a mean, a sine and a cosine) + night level + slot deviation."""

    def __init__(self, chance: float, swing: float, mean_doubt: float, swing_doubt: float) -> None:
        self.log_odds = log(chance)  # that this filter's prior is the right one
        self.state = [CLIMATE_MEAN, swing, 0.0, 0.0, 0.0]
        doubts = (mean_doubt, swing_doubt, swing_doubt, NIGHT_SPREAD, 0.0)
        self._covariance = [[doubt**2 * (i == j) for j in range(len(doubts))] for i, doubt in enumerate(doubts)]

    def relax(self, index: int, kept: float, spread: float) -> None:
        """Let one term drift back towards zero."""
        self.state[index] *= kept
        for other in range(len(self.state)):
            self._covariance[index][other] *= kept
            self._covariance[other][index] *= kept
        self._covariance[index][index] += spread**2 * (1 - kept**2)

    def correct(self, loads: list[float], log_quality: float) -> None:
        shares = product(self._covariance, loads)
        variance, surprise = dot(shares, loads) + 1e-5, log_quality - dot(self.state, loads)
        self.log_odds -= (surprise**2 / variance + log(variance)) / 2
        self.state = [value + share * surprise / variance for value, share in zip(self.state, shares)]
        self._covariance = [
            [cell - share * other / variance for cell, other in zip(row, shares)]
            for row, share in zip(self._covariance, shares)
        ]


class Weather:
    """Two filters, one that trusts the shipped climate and one that does not, weighted by how well they predict.

    Cold waves and rain come on top of that, and are expected where the weekly forecast puts them.
    """

    def __init__(self, site: Site, usual_penalties: bool) -> None:
        usual = usual_penalties and abs(site.latitude - CLIMATE_LATITUDE) < radians(1)
        other_chance = OTHER_CLIMATE_CHANCE if usual else OTHER_WORLD_CLIMATE_CHANCE
        swing = CLIMATE_SWING if site.latitude > 0 else -CLIMATE_SWING
        self._filters = (
            Filter(1 - other_chance, swing, *CLIMATE_DOUBTS),
            Filter(other_chance, swing, *OTHER_CLIMATE_DOUBTS),
        )
        self.state = list(self._filters[0].state)
        self.slot_start = 0
        self.hidden_efficiency = 1.0  # the part of the present quality that the snapshot does not show
        self.survey_nights = GUESSED_SURVEY_NIGHTS
        self._night_number = 0
        self._chill = 1.0
        self._usual_efficiency = 1.0
        self._event_ids: list[str] = []
        self._forecasts: list[Json] = []
        self._forecast_until = 0

    def read_forecasts(self, forecasts: list[Json], now: int) -> None:
        self._forecasts = [each for each in forecasts if each["spatial_scope_type"] == "ALL"]
        self._forecast_until = max([now + FORECAST_SECONDS, *(unix(each["predicted_start_utc"]) for each in forecasts)])

    def observe(self, site: Json, night: Night) -> None:
        slot_start, slot_seconds = unix(site["timestamp_utc"]), site["duration_seconds"]
        if slot_start == self.slot_start:
            return
        if night.number != self._night_number:
            self._relax(NIGHT_LEVEL, NIGHT_CORRELATION ** (night.number - self._night_number), NIGHT_SPREAD)
            self._relax(SLOT_DEVIATION, 0.0, 0.0)
            if not self._night_number:  # a survey starts from the year's mean, and drifts to the season's
                for each in self._filters:
                    each.state[NIGHT_LEVEL] = -NIGHT_CORRELATION * each.state[1] * self._season(night.number)[1]
            self._night_number, self.slot_start = night.number, min(slot_start, night.start) - slot_seconds
        self._relax(SLOT_DEVIATION, SLOT_CORRELATION ** ((slot_start - self.slot_start) / slot_seconds), SLOT_SPREAD)
        self.slot_start = slot_start

        # A site-wide event that leaves the dome open is a cold wave. Four fifths of its harm is to the efficiency.
        self._event_ids = site["active_event_ids"]
        if "instrument_efficiency" not in site:
            self._usual_efficiency = HIDDEN_EFFICIENCY
            self.hidden_efficiency = HIDDEN_EFFICIENCY * (1 - 0.8 * COLD_LOSS * USUAL_SEVERITY) ** len(self._event_ids)
        efficiency = site.get("instrument_efficiency", self.hidden_efficiency)
        if not self._event_ids:
            self._usual_efficiency = efficiency
        self._chill = min(1.0, efficiency / self._usual_efficiency) ** 1.25
        quality = efficiency * site["transparency"] * site["sky_quality"] / site["seeing_arcsec"]
        self._correct(log(quality / self._chill / self._usual_efficiency))

    def _relax(self, index: int, kept: float, spread: float) -> None:
        for each in self._filters:
            each.relax(index, kept, spread)

    def _correct(self, log_quality: float) -> None:
        shipped, other = self._filters
        for each in self._filters:
            each.correct([*self._season(self._night_number), 1.0, 1.0], log_quality)
        trust = 1 / (1 + exp(clamp(other.log_odds - shipped.log_odds, -50, 50)))
        self.state = [trust * ours + (1 - trust) * theirs for ours, theirs in zip(shipped.state, other.state)]

    @staticmethod
    def _season(night_number: int) -> list[float]:
        phase = 2 * pi * (night_number + 2 - CLIMATE_PHASE_DAY) / 365.2425
        return [1.0, sin(phase), cos(phase)]

    def climate(self, night_number: int) -> float:
        """The log quality of an average night at that time of year."""
        return dot(self.state[:NIGHT_LEVEL], self._season(night_number)) + log(self._usual_efficiency)

    @property
    def level(self) -> float:
        """Tonight's, in standard deviations."""
        return clamp(self.state[NIGHT_LEVEL] / NIGHT_SPREAD, -3.5, 3.5)

    def outlook(self, when: float) -> Outlook:
        ahead_seconds = max(0.0, when - self.slot_start)
        unforeseen = UNFORECAST_SHARE if when < self._forecast_until else 1.0
        unforeseen *= (1 - exp(-ahead_seconds / ONSET_SECONDS)) / self.survey_nights
        # Events overlap, so even the shortest survey is not cold or closed throughout.
        chill = 1 - min(0.6, unforeseen * COLD_NIGHTS) * USUAL_SEVERITY * COLD_LOSS
        open_chance = 1 - min(0.35, unforeseen * CLOSED_NIGHTS)
        lasting = exp(-ahead_seconds / COLD_SECONDS)
        for forecast in self._forecasts:
            start, end = unix(forecast["predicted_start_utc"]), unix(forecast["predicted_end_utc"])
            blur_seconds = max(1, forecast["end_uncertainty_seconds"])
            unended = normal_below((end - when) / blur_seconds)
            if forecast["event_id"] in self._event_ids:
                lasting = min(1.0, unended / max(1e-3, normal_below((end - self.slot_start) / blur_seconds)))
                continue
            not_overdue = normal_below((start - self.slot_start) / blur_seconds + 1)
            chance = min(1.0, forecast["probability"] + 0.15) * not_overdue  # forecasts understate themselves
            chance *= normal_below((when - start) / blur_seconds) * unended
            if forecast["condition"] == "cold_wave":
                chill *= 1 - chance * forecast["severity"] * COLD_LOSS
            else:
                open_chance *= 1 - chance
        return Outlook(chill * (1 - lasting * (1 - self._chill)), max(0.01, open_chance))

    def later_tonight(self, when: float, slot_seconds: int) -> tuple[float, float]:
        """The site's expected quality, and the chance that the dome is open."""
        chill, open_chance = self.outlook(when)
        deviation = self.state[SLOT_DEVIATION] * SLOT_CORRELATION ** ((when - self.slot_start) // slot_seconds)
        return exp(self.climate(self._night_number) + self.state[NIGHT_LEVEL] + deviation) * chill, open_chance


# ======================================================================================================
# 4. Survey
# ======================================================================================================

QUALITY_STEPS = 1000  # a unit of quality, in the table of payoffs
MAX_QUALITY = 3.0  # the scorer's cap
BAND_BLUR = 0.065  # of a quality that is still to come, beyond its night's level
USUAL_EVENNESS = 0.8  # of the regions' counts at the end, some of the sky being out of season
USUAL_PROGRAM_FACTOR = 1.2  # a score over its base science: between BRIGHT's and DARK's


def quality_index(quality: float) -> float:
    """A site quality, scaled so that `int(clarity * index)` is a place in the table of payoffs."""
    return QUALITY_STEPS * min(quality, MAX_QUALITY)


class Clock:
    """The wall clock. It changes nothing unless the budget would otherwise run out."""

    def __init__(self, sequence: int) -> None:
        self.thinking_seconds = 0.0
        self._budget_seconds = float(os.environ.get("SAC_WALLCLOCK_SECONDS") or inf)
        self._started, self._first_sequence = time.monotonic(), sequence

    def decisions_left(self, sequence: int) -> float:
        decisions, elapsed_seconds = sequence - self._first_sequence, time.monotonic() - self._started
        if decisions < DECISIONS_TO_TIME:
            return inf
        pace_seconds = max(1e-9, (elapsed_seconds - self.thinking_seconds) / decisions)
        return CLOCK_MARGIN * ((self._budget_seconds - elapsed_seconds) / pace_seconds - self._first_sequence)

    def may_think(self, progress: float) -> bool:
        """Whether planning is within its allowance, this far (0 to 1) through the survey. The start needs most."""
        return self.thinking_seconds < THINKING_SHARE * self._budget_seconds * (0.2 + 0.8 * progress)


class Appointment(NamedTuple):
    """A short window tonight, of a REQUIRED or requested tile."""

    tile_id: str
    opens: int
    last_start: int
    cost: float  # of missing it


class Survey:
    """All that the snapshots have told us."""

    def __init__(self, site: Site, snapshot: Json) -> None:
        self.config: Json = {**DEFAULT_SCORE_CONFIG, **(snapshot.get("score_config") or {})}
        self.coverage_weight: float = self.config.get("coverage_bonus_weight", 0.0)
        self.allows_repeats = "tile_last_finished" in snapshot
        self.wait_rate: float = self.config["penalties"]["avoidable_wait_per_second"]
        self.sky, self.clock = Sky(site, snapshot), Clock(snapshot["decision_sequence"])
        self.weather = Weather(site, self.wait_rate == USUAL_WAIT_RATE)
        self.now = unix(snapshot["cursor"]["timestamp_utc"])
        self.tonight = self.sky.night(self.sky.night_number(self.now))
        self.first_night = self.last_night = self.tonight.number
        self.tiles: dict[str, Tile] = {}
        self.region_pulls: defaultdict[str, float] = defaultdict(float)  # what one more tile adds to the coverage bonus
        self.visit_values: dict[tuple[str, str], float] = {}  # by tile id and request id
        self.exposing: Optional[tuple[Tile, float]] = None  # our last choice, and the score that we expect of it
        # Points for each unit of a tile's value, by quality.
        self.payoffs = [self._payoff((step + 0.5) / QUALITY_STEPS) for step in range(int(quality_index(inf)) + 1)]
        self._until: dict[str, int] = {}  # by tile id, also for tiles that have not risen yet
        self._short_windows: defaultdict[int, dict[str, Json]] = defaultdict(dict)  # by night number and tile id
        self._end = 0
        self._zeniths_seen: dict[int, Direction] = {}
        self._first_zenith = site.zenith(self.now)
        self._twins: dict[tuple[Tile, int], Tile] = {}
        self._requested: list[Tile] = []
        self._fault: Optional[Json] = None

    def _payoff(self, quality: float) -> float:
        bonus, thresholds = self.config["program_bonus"], self.config["quality_thresholds"]
        graded = quality / HIDDEN_EFFICIENCY if self.allows_repeats else quality  # the finals' bands leave it out
        share = 1 + bonus["BACKUP"] + self.coverage_weight * USUAL_EVENNESS
        share += (bonus["BRIGHT"] - bonus["BACKUP"]) * normal_below((graded / thresholds["bright"] - 1) / BAND_BLUR)
        share += (bonus["DARK"] - bonus["BRIGHT"]) * normal_below((graded / thresholds["dark"] - 1) / BAND_BLUR)
        return float(quality * share)

    def read(self, snapshot: Json) -> None:
        self.now = unix(snapshot["cursor"]["timestamp_utc"])
        self.tonight = self.sky.night(self.sky.night_number(self.now))
        if snapshot.get("night_start"):
            self._read_windows((snapshot.get("weekly") or snapshot["night_start"])["tile_windows"])
        if snapshot.get("weekly"):
            self.weather.read_forecasts(snapshot["weekly"]["weather_forecast"], self.now)
        self.weather.observe(snapshot["current_site_weather"], self.tonight)
        self._read_tiles(snapshot["candidate_tiles"])
        self._read_result(snapshot)
        self._find_last_night(snapshot["decision_sequence"])
        self._read_requests(snapshot["active_requests"])

    def _read_windows(self, windows: list[Json]) -> None:
        for window in windows:
            if window["window_seconds"] < window["nominal_exptime_seconds"] + SHORT_SLACK_SECONDS:
                opens = unix(window["window_start_utc"])
                self._short_windows[self.sky.night_number(opens)][window["tile_id"]] = window
            self._until[window["tile_id"]] = until = unix(window["available_until_utc"])
            self._end = max(self._end, until)
            if window["tile_id"] in self.tiles:
                self.tiles[window["tile_id"]].until = until

    def _read_tiles(self, listings: list[Json]) -> None:
        site = self.sky.site
        zenith = site.zenith(self.now)
        self._zeniths_seen.setdefault(round(zenith.ra * 8), zenith)  # one for each half hour
        for listing in listings:
            if tile := self.tiles.get(listing["tile_id"]):
                tile.listing = listing
                tile.until = max(tile.until, self.tonight.end)  # it has outlasted a guess
                continue
            self.tiles[listing["tile_id"]] = tile = Tile(listing, site.locate(listing["geometry"]))
            tile.done = listing["already_completed"]
            if tile.required:
                tile.penalty_avoided = CAUTION * self.config["penalties"]["required_miss"]
            if tile.tile_id in self._until:
                tile.until = self._until[tile.tile_id]
            elif tile.required and site.transit_near(tile.direction, self.now) < self.tonight.end:
                tile.until = self.tonight.end + GUESSED_LIMIT_NIGHTS * DAY_SECONDS

    def _read_result(self, snapshot: Json) -> None:
        """What came of our last exposure; and in the finals, what is known of tags and faults."""
        if self.exposing:
            (tile, expected), self.exposing = self.exposing, None
            tile.done = tile.tile_id in snapshot["progress"]["completed_tile_ids"]
            finished = snapshot.get("tile_last_finished")
            if finished and finished["tile_id"] == tile.tile_id and finished["score"] > 0:
                ratio = finished["score"] / max(expected, 1e-9)
                tile.factor *= 1.0 if 1 / ODD_RATIO < ratio < ODD_RATIO else ratio
                tile.best_score = max(tile.best_score, finished["score"])
                tile.worth_after = {}
        if self.allows_repeats:
            for listing in snapshot["candidate_tiles"]:  # the wrapper may have overruled us
                self.tiles[listing["tile_id"]].done = listing["already_completed"]
        for tile_id, factor in snapshot.get("tile_factors", {}).items():  # from anomalies.py, in the full agent
            if tile_id in self.tiles:
                self.tiles[tile_id].factor = factor
        if status := snapshot.get("fault_status"):
            self._fault = status if status["status"] == "fault" else None

    def _find_last_night(self, sequence: int) -> None:
        """The survey's last night, or the last that the wall clock will let us see."""
        tonight = self.tonight
        last = self.sky.night_number(self._end) if self._end else tonight.number + GUESSED_SURVEY_NIGHTS
        self.weather.survey_nights = max(1, last - self.first_night + 1)
        night_decisions = max(
            (tonight.end - tonight.start) / self.sky.slot_seconds, sequence / (tonight.number - self.first_night + 1)
        )
        affordable_nights = self.clock.decisions_left(sequence) / night_decisions
        self.last_night = floor(max(tonight.number, min(last, tonight.number + affordable_nights - 1)))

    def _read_requests(self, requests: list[Json]) -> None:
        """Share out each request that can still be met, and among completed tiles alone if they suffice."""
        self.visit_values = {}
        stakes: dict[Tile, tuple[float, float]] = {}
        for request in sorted(requests, key=lambda each: each["deadline_utc"], reverse=True):
            visits_left = request["required_tile_count"] - request["satisfied_tile_count"]
            if visits_left <= 0:
                continue
            deadline = unix(request["deadline_utc"])
            ids = [need["tile_id"] for need in request["tile_requirements"] if need["remaining_visits"]]
            reachable = [self.tiles[i] for i in ids if i in self.tiles and self.can_reach(self.tiles[i], deadline)]
            yet_to_rise = [i for i in ids if i not in self.tiles and i in self._until]
            if len(reachable) + len(yet_to_rise) < visits_left:
                continue
            falls_due = deadline <= self.sky.night(self.last_night).end
            share = (request["completion_reward"] + falls_due * request["miss_penalty"]) / visits_left
            done = [tile for tile in reachable if tile.done]
            chosen_ids = [tile.tile_id for tile in (done if len(done) >= visits_left else reachable)]
            for tile_id in chosen_ids + (yet_to_rise if len(done) < visits_left else []):
                self.visit_values[tile_id, request["request_id"]] = share
                if (tile := self.tiles.get(tile_id)) and not tile.done:
                    stakes[tile] = share, deadline
        for tile in (*self._requested, *stakes):
            if tile.request != stakes.get(tile, (0.0, 0.0)):
                tile.request, tile.worth_after = stakes.get(tile, (0.0, 0.0)), {}
        self._requested = list(stakes)

    def nights_left(self) -> list[Night]:
        return [self.sky.night(number) for number in range(self.tonight.number, self.last_night + 1)]

    def can_reach(self, tile: Tile, deadline: float = inf) -> bool:
        for number in range(self.tonight.number, self.last_night + 1):
            night = self.sky.night(number)
            if night.start >= deadline:
                break
            if (view := self.sky.view(tile, night)) and self.now <= view.end - tile.seconds and view.start < deadline:
                return True
        return False

    def value_at(self, tile: Tile, when: float) -> float:
        """The tile's science value, with what is known of its tags and of a fault."""
        fault = self._fault
        if fault and tile.region_id in fault["spatial_scope_payload"].get("region_ids", ()):
            broken = when < unix(fault["repair_complete_utc"])
            return tile.value * tile.factor * (fault["instrument_efficiency_multiplier"] if broken else 1.0)
        return tile.value * tile.factor

    def stake(self, tile: Tile, when: float) -> float:
        """What an exposure gains beside its science. A repeat gives up the score that it replaces."""
        if tile.done:
            return -tile.best_score * (1 + self.coverage_weight * USUAL_EVENNESS / USUAL_PROGRAM_FACTOR)
        request_value, deadline = tile.request
        return tile.penalty_avoided + self.region_pulls[tile.region_id] + (request_value if when < deadline else 0.0)

    def appointments(self) -> Iterator[Appointment]:
        for tile_id, window in self._short_windows[self.tonight.number].items():
            tile = self.tiles.get(tile_id)
            stake = sum(share for (wanted_id, _), share in self.visit_values.items() if wanted_id == tile_id)
            if window["scheduling_class"] == "REQUIRED" and not (tile and tile.done):
                stake += CAUTION * self.config["penalties"]["required_miss"]
            if stake:
                later_nights = min(self.last_night, self.sky.night_number(self._until[tile_id])) - self.tonight.number
                opens, closes = unix(window["window_start_utc"]), unix(window["window_end_utc"])
                last_start = closes - window["nominal_exptime_seconds"]
                yield Appointment(tile_id, opens, last_start, stake * NIGHT_FAILURE**later_nights)

    def assign_quotas(self, pending: Sequence[Tile]) -> None:
        """Only the shortest tiles that a region's quota still needs avoid its penalty."""
        counts = Counter(tile.region_id for tile in self.tiles.values() if tile.done and not tile.required)
        for tile in sorted((tile for tile in pending if not tile.required), key=lambda tile: tile.seconds):
            counts[tile.region_id] += 1
            needed = counts[tile.region_id] <= self.config["flexible_quota_per_region"]
            tile.penalty_avoided = self.config["penalties"]["flexible_shortfall_per_tile"] if needed else 0.0

    def unseen_tiles(self) -> Iterator[Tile]:
        """Stand-ins for the sky that has not risen yet: copies of the sixth that was first overhead."""
        sample = [tile for tile in self.tiles.values() if abs(wrap(tile.direction.ra - self._first_zenith.ra)) < pi / 6]
        for tile in sample:
            for turn in range(1, 6):
                direction = tile.direction._replace(ra=(tile.direction.ra + turn * pi / 3) % (2 * pi))
                if all(direction.cos_angle_to(z) < self.sky.sin_altitude_limit for z in self._zeniths_seen.values()):
                    region_id = f"R{int(direction.ra / (2 * pi) * GUESSED_REGION_COUNT):02d}"
                    listing = {**tile.listing, "region_id": region_id, "scheduling_class": "FLEXIBLE"}
                    yield self._twins.setdefault((tile, turn), Tile(listing, direction))


# ======================================================================================================
# 5. Market
#
# Telescope time is cut into lots. Each tile bids for the lots in which it gains most a second, and a
# lot's price rises until its bids just fit. Where time is plentiful, nearly every price stays at zero.
# ======================================================================================================


class Offer(NamedTuple):
    """What a tile's science would gain in each of the lots that it can use."""

    tile: Tile
    lots: list[int]
    gains: list[float]


class Auction:
    """Sinkhorn's iteration: a tile spreads its bid over lots in proportion to exp(net gain a second / softness)."""

    def __init__(self, offers: Sequence[Offer], capacities_seconds: Sequence[float], softness: float, breadth: float):
        self._softness = softness
        self._capacities_seconds = capacities_seconds
        self._unit_seconds = breadth * sum(capacities_seconds)
        self._bids = []
        self._bidders: list[tuple[list[int], list[float]]] = [([], []) for _ in capacities_seconds]
        for number, (tile, lots, gains) in enumerate(offers):
            top, scale = max(gains), 1 / (tile.seconds * softness)
            appeals = [exp((gain - top) * scale) for gain in gains]
            self._bids.append((tile.seconds, top, lots, appeals))
            for lot, appeal in zip(lots, appeals):
                self._bidders[lot][0].append(number)
                self._bidders[lot][1].append(appeal)

    def settle(self, prices: list[float], stakes: Iterable[float]) -> list[float]:
        """Move each price towards balance. Returns each tile's chance of getting a lot."""
        softness = self._softness
        cheapness = [exp(-min(price / softness, 300)) / self._unit_seconds for price in prices]
        weights = list(map(mul, cheapness, self._capacities_seconds))
        chances, spreads = [], []
        for (seconds, top, lots, appeals), stake in zip(self._bids, stakes):
            bidding = dot(appeals, map(weights.__getitem__, lots))
            abstaining = exp(clamp(-(top + stake) / (seconds * softness), -300, 300))
            chances.append(bidding / (bidding + abstaining))
            spreads.append(seconds / (bidding + abstaining))
        for lot, (numbers, appeals) in enumerate(self._bidders):
            load = cheapness[lot] * dot(appeals, map(spreads.__getitem__, numbers))
            prices[lot] = max(0.0, prices[lot] + OVERSHOOT * softness * log(max(load, 0.01)))
        return chances


Lot = tuple[int, int, int]  # a block of nights, a sidereal hour and a grade of weather


class Market:
    """The prices, in points a second, of all the time that is left."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._prices: dict[Lot, float] = {}
        self._curves: dict[tuple[int, int], tuple[list[float], list[float]]] = {}  # log qualities and their prices
        self._block_nights = 1
        self.typical_rate = 1.0  # a tile's value for each second of its exposure
        self.usual_price = 0.0

    def prices(self, night: Night, hour: Hour, log_qualities: list[float]) -> list[float]:
        curve = self._curves.get((self._block(night), hour.sidereal_hour))
        if not curve or not any(curve[1]):
            return [0.0] * len(log_qualities)
        return [max(0.0, interpolate(*curve, each)) for each in log_qualities]

    def clear(self, tiles: Sequence[Tile], outlooks: dict[int, list[Outlook]]) -> None:
        survey = self._survey
        self.typical_rate = max(1e-6, median(tile.value / tile.seconds for tile in survey.tiles.values()))
        self._block_nights = ceil(survey.weather.survey_nights / MARKET_BLOCKS)
        capacities = self._capacities_seconds(outlooks)
        grades: defaultdict[tuple[int, int], list[tuple[int, float]]] = defaultdict(list)
        for number, (block, sidereal_hour, grade) in enumerate(capacities):
            grades[block, sidereal_hour].append((number, quality_index(exp(grade * GRADE_STEP))))
        nights = survey.nights_left()
        offers = [offer for offer in (self._offer(tile, nights, grades) for tile in tiles) if offer.lots]

        known = sum(lot in self._prices for lot in capacities) > len(capacities) / 2
        prices = [self._last_price(*lot) for lot in capacities]
        for easing in (1,) if known else (8, 3, 1):  # from nothing, a soft market finds the level far sooner
            softness = easing * MARKET_SOFTNESS * self.typical_rate
            auction = Auction(offers, list(capacities.values()), softness, MARKET_BREADTH)
            for _ in range(MARKET_ROUNDS if offers else 0):
                chances = auction.settle(prices, [survey.stake(offer.tile, inf) for offer in offers])
                self._pull_regions(offers, chances)

        self._prices = dict(zip(capacities, prices))
        self.usual_price = dot(prices, capacities.values()) / max(1.0, sum(capacities.values()))
        self._curves = {}
        for (block, sidereal_hour, grade), price in self._prices.items():
            log_qualities, curve = self._curves.setdefault((block, sidereal_hour), ([], []))
            log_qualities.append(grade * GRADE_STEP)
            curve.append(price)

    def _block(self, night: Night) -> int:
        return (night.number - self._survey.first_night) // self._block_nights

    def _last_price(self, block: int, sidereal_hour: int, grade: int) -> float:
        curve = self._curves.get((block, sidereal_hour)) or self._curves.get((block, (sidereal_hour - 1) % 24))
        return max(0.0, interpolate(*curve, grade * GRADE_STEP)) if curve else 0.0

    def _capacities_seconds(self, outlooks: dict[int, list[Outlook]]) -> dict[Lot, float]:
        """The seconds that each lot can be expected to hold, given tonight's weather."""
        survey, weather = self._survey, self._survey.weather
        capacities: defaultdict[Lot, float] = defaultdict(float)
        for ahead, night in enumerate(survey.nights_left()):
            kept = NIGHT_CORRELATION**ahead
            spread = sqrt(NIGHT_SPREAD**2 * (1 - kept**2) + SLOT_SPREAD**2) / GRADE_STEP
            log_quality = weather.climate(night.number) + kept * weather.state[NIGHT_LEVEL]
            for hour, (chill, open_chance) in zip(night.hours, outlooks[night.number]):
                if hour.end > survey.now:
                    seconds = (hour.end - max(hour.start, survey.now)) * open_chance * OPEN_SHARE
                    centre = (log_quality + log(chill)) / GRADE_STEP
                    grades = range(round(centre - 2.2 * spread), round(centre + 2.2 * spread) + 1)  # 97 % of it
                    for grade, weight in zip(grades, normal_weights(grades, centre, spread)):
                        capacities[self._block(night), hour.sidereal_hour, grade] += seconds * weight
        return dict(sorted(capacities.items()))

    def _offer(self, tile: Tile, nights: list[Night], grades: dict[tuple[int, int], list[tuple[int, float]]]) -> Offer:
        survey = self._survey
        clarities = defaultdict(list)
        for night in nights:
            if view := survey.sky.view(tile, night):
                block = self._block(night)
                for index, clarity in zip(view.hours, view.clarities):
                    clarities[block, night.hours[index].sidereal_hour].append(clarity)
        offer, value, payoffs = Offer(tile, [], []), tile.value * tile.factor, survey.payoffs
        for key, each_night in clarities.items():
            clarity = (sum(each_night) / len(each_night) + max(each_night)) / 2  # it has some choice of night
            for lot, quality in grades.get(key, ()):
                offer.lots.append(lot)
                offer.gains.append(value * payoffs[int(clarity * quality)])
        return offer

    def _pull_regions(self, offers: Sequence[Offer], chances: Sequence[float]) -> None:
        """Credit each region with the slope of the coverage bonus at the counts that the market expects."""
        survey = self._survey
        if not survey.coverage_weight:
            return
        counts: defaultdict[str, float] = defaultdict(float)
        for tile in survey.tiles.values():
            counts[tile.region_id] += tile.done
        for offer, chance in zip(offers, chances):
            counts[offer.tile.region_id] += 0.0 if offer.tile.done else chance
        total, squares = max(1.0, sum(counts.values())), max(1.0, dot(counts.values(), counts.values()))
        evenness = total**2 / (max(GUESSED_REGION_COUNT, len(counts)) * squares)
        quality = 0.8 * exp(survey.weather.climate(survey.tonight.number))  # airmass, Moon and events take a fifth
        base_science = total * quality * mean(offer.tile.value for offer in offers[:50])
        for region_id, count in counts.items():
            slope = survey.coverage_weight * base_science * 2 * evenness * (1 / total - count / squares)
            survey.region_pulls[region_id] += COVERAGE_STEP * (slope - survey.region_pulls[region_id])


# ======================================================================================================
# 6. Plan
#
# A tile is taken once, and nobody knows which night will be best: an optimal stopping problem. It is
# solved backwards over the nights and their levels of weather, net of prices and of the cost of waiting.
# ======================================================================================================


class Prospect(NamedTuple):
    """Tonight or a coming night. Qualities and prices are by hour, then by level."""

    night: Night
    qualities: list[list[float]]
    prices: list[list[float]]
    open_chances: list[float]


class Option(NamedTuple):
    """What a night holds for one tile."""

    gains: list[float]  # by level, in its best hour and net of that hour's price
    chance: float
    noise: float


class Plan:
    def __init__(self, survey: Survey) -> None:
        self.market = Market(survey)
        self._survey = survey
        self._prospects: list[Prospect] = []
        self._next_levels = [self._levels_after(level) for level in LEVELS]
        self._last_levels = [list(column) for column in zip(*self._next_levels)]
        self._made_on = self._made_until = self._tiles_known = self._tiles_done = 0

    @staticmethod
    def _levels_after(level: float) -> list[float]:
        return normal_weights(LEVELS, NIGHT_CORRELATION * level, sqrt(1 - NIGHT_CORRELATION**2))

    def is_stale(self) -> bool:
        survey = self._survey
        age_nights, nights_left = survey.tonight.number - self._made_on, survey.last_night - survey.tonight.number
        return (
            len(survey.tiles) > 1.7 * self._tiles_known  # once or twice in the first night, as the sky rises
            or abs(survey.last_night - self._made_until) > 1 + 0.1 * nights_left  # the clock's estimate wavers
            or age_nights > PLAN_LIFE * nights_left
            or (age_nights > 0 and sum(tile.done for tile in survey.tiles.values()) != self._tiles_done)
        )

    def wants(self, tile: Tile) -> bool:
        """Whether a tile is pending, or else worth a repeat on a good night."""
        survey = self._survey
        if not tile.done or not survey.allows_repeats:
            return not tile.done
        good = quality_index(exp(survey.weather.climate(survey.tonight.number) + 2 * NIGHT_SPREAD))
        gain = tile.value * tile.factor * survey.payoffs[int(good)] + survey.stake(tile, inf)
        return gain > 1.5 * self.market.usual_price * tile.seconds  # a good night's time costs more than the usual

    def renew(self) -> None:
        survey = self._survey
        nights = survey.nights_left()
        outlooks = {night.number: [survey.weather.outlook(h.middle.when) for h in night.hours] for night in nights}
        tiles = [tile for tile in survey.tiles.values() if self.wants(tile) and survey.can_reach(tile)]
        survey.assign_quotas([tile for tile in tiles if not tile.done])
        tiles += filter(survey.can_reach, survey.unseen_tiles())
        self.market.clear(tiles, outlooks)
        self._prospects = [self._prospect(night, outlooks[night.number]) for night in nights]
        for tile in survey.tiles.values():
            tile.worth_after = {}
        self._made_on, self._made_until = survey.tonight.number, survey.last_night
        self._tiles_known, self._tiles_done = len(survey.tiles), sum(tile.done for tile in survey.tiles.values())
        self._share_waiting(tiles, nights)

    def worth_after_tonight(self, tile: Tile) -> float:
        if not self.wants(tile):
            return 0.0
        if not tile.worth_after:
            self._induct(tile, self._options(tile))
        by_level = tile.worth_after.get(self._survey.tonight.number)
        return interpolate(LEVELS, by_level, self._survey.weather.level) if by_level else 0.0

    def _prospect(self, night: Night, outlooks: list[Outlook]) -> Prospect:
        freedom = max(0.0, 1 - self.market.usual_price / (CROWDED_PRICE * self.market.typical_rate))
        climate = self._survey.weather.climate(night.number) + freedom * NIGHT_LIFT
        centres = [climate + log(outlook.chill) for outlook in outlooks]
        logs = [[centre + level * NIGHT_SPREAD for level in LEVELS] for centre in centres]
        return Prospect(
            night,
            [[quality_index(exp(each)) for each in row] for row in logs],
            [self.market.prices(night, hour, row) for hour, row in zip(night.hours, logs)],
            [outlook.open_chance for outlook in outlooks],
        )

    def _options(self, tile: Tile) -> list[Optional[Option]]:
        survey, payoffs, seconds = self._survey, self._survey.payoffs, tile.seconds
        cloudless = 1 - min(0.2, CLOUDY_NIGHTS / survey.weather.survey_nights)
        options: list[Optional[Option]] = []
        for night, qualities, prices, open_chances in self._prospects:
            if not (view := survey.sky.view(tile, night)):
                options.append(None)
                continue
            best_chance = max([open_chances[index] for index in view.hours])
            value, stake = survey.value_at(tile, view.start), survey.stake(tile, view.start)
            science = [-inf] * len(LEVELS)
            for index, clarity in zip(view.hours, view.clarities):
                if open_chances[index] > 0.6 * best_chance:  # not in the hours when rain is forecast
                    for level, (quality, price) in enumerate(zip(qualities[index], prices[index])):
                        net = value * payoffs[int(clarity * quality)] - seconds * price
                        if net > science[level]:
                            science[level] = net
            chance = cloudless * best_chance * (1 - SHORT_WINDOW_RISK * seconds / (view.end - view.start))
            noise = NIGHT_NOISE * max(1.0, science[len(LEVELS) // 2])
            options.append(Option([each + stake for each in science], chance, noise))
        return options

    def _induct(self, tile: Tile, options: list[Optional[Option]]) -> None:
        """Work `tile.worth_after` out, from the last night back."""
        worth = [0.0] * len(LEVELS)
        for prospect, option in zip(reversed(self._prospects), reversed(options)):
            number = prospect.night.number
            tile.worth_after[number] = worth
            half_cost = tile.wait_costs.get(number, 0.0) / 2  # it pays one half before its best hour and one after
            at_dusk = [each - 2 * half_cost for each in worth]
            if option:
                gains, chance, noise = option
                at_dusk = [
                    kept + chance * expected_excess(gain - half_cost - kept, noise)
                    for gain, kept in zip(gains, at_dusk)
                ]
            worth = product(self._next_levels, at_dusk)

    def _survival(self, tile: Tile, options: list[Optional[Option]]) -> list[float]:
        """The chance that the tile is still pending on each night, if it follows the plan."""
        pending = normal_weights(LEVELS, self._survey.weather.level, 0.3)  # tonight's level is nearly known
        survival = []
        for prospect, option in zip(self._prospects, options):
            before = sum(pending)
            if option:
                gains, chance, noise = option
                leads = [gain - kept for gain, kept in zip(gains, tile.worth_after[prospect.night.number])]
                width = 2 * UNIFORM_REACH * noise
                pending = [p * (1 - chance * clamp(0.5 + lead / width, 0, 1)) for p, lead in zip(pending, leads)]
            survival.append((before + sum(pending)) / 2)
            pending = product(self._last_levels, pending)
        return survival

    def _share_waiting(self, tiles: list[Tile], nights: list[Night]) -> None:
        """A slot of waiting costs the same however many pending tiles are up, so those that stay longest share it.

        Tiles at the edge of the deferred band of sky pay most and go first, which keeps that band narrow.
        """
        survey, rate = self._survey, self._survey.wait_rate
        idle_seconds = sum(night.end - night.start for night in nights) - sum(tile.seconds for tile in tiles)
        if survey.allows_repeats or rate * idle_seconds < 2 * len(tiles):  # too little to change a choice
            for tile in tiles:
                tile.wait_costs = {}
            return
        options = [self._options(tile) for tile in tiles]
        newcomers = sum(not tile.wait_loads for tile in tiles)
        rate *= WAIT_SHARE * max(1.0, rate / USUAL_WAIT_RATE) ** WAIT_DEAR
        for _ in range(FIRST_WAIT_ROUNDS if newcomers > len(tiles) / 2 else WAIT_ROUNDS):
            for tile, its_options in zip(tiles, options):
                self._induct(tile, its_options)
            survivals = [self._survival(tile, its_options) for tile, its_options in zip(tiles, options)]
            for night, chances in zip(nights, zip(*survivals)):
                self._shift_loads(night, tiles, chances)
                self._share_night(night, tiles, rate)
        for tile, its_options in zip(tiles, options):
            self._induct(tile, its_options)

    @staticmethod
    def _shift_loads(night: Night, tiles: list[Tile], pending_chances: Sequence[float]) -> None:
        """Multiplicative weights: the load moves to the tiles that are still likely to be pending under it."""
        loads = [tile.wait_loads[night.number] for tile in tiles if night.number in tile.wait_loads]
        usual = sum(loads) / max(1, len(loads))
        for tile, chance in zip(tiles, pending_chances):
            tile.wait_loads[night.number] = WAIT_MEMORY * tile.wait_loads.get(night.number, usual) + WAIT_STEP * chance

    def _share_night(self, night: Night, tiles: list[Tile], rate: float) -> None:
        step = 1800  # seconds: fine enough for the edges of windows
        crowds = [0.0] * (DAY_SECONDS // step + 1)
        spans = []
        for tile in tiles:
            if view := self._survey.sky.view(tile, night):
                weight = exp(tile.wait_loads[night.number])
                first = round((view.start - night.start) / step)
                stop = round((view.end - tile.seconds / 2 - night.start) / step)
                crowds[first:stop] = [crowd + weight for crowd in crowds[first:stop]]
                spans.append((tile, weight, first, stop))
        costs = [crowd and rate * step / crowd for crowd in crowds]
        for tile, weight, first, stop in spans:
            tile.wait_costs[night.number] = weight * sum(costs[first:stop])


# ======================================================================================================
# 7. Tonight
#
# The same two steps on a finer scale, with the weather that is actually overhead: a market for the
# night's remaining half hours, and optimal stopping over its remaining slots.
# ======================================================================================================


class Tonight:
    def __init__(self, survey: Survey, plan: Plan) -> None:
        self.night = night = survey.tonight
        self._survey, self._plan = survey, plan
        self._lot_seconds = 2 * survey.sky.slot_seconds
        self._starts = range(night.start, night.end, self._lot_seconds)
        self._middles = [survey.sky.moment(start + self._lot_seconds / 2) for start in self._starts]
        self._prices = [0.0] * len(self._starts)
        self._tracks: dict[Tile, list[tuple[int, float]]] = {}
        self._rivals: list[Tile] = []
        self._rivals_at = self._priced_at = 0
        self._ahead: dict[int, tuple[float, float]] = {}

    def reserve(self, tile: Tile, after_tonight: float, may_think: bool) -> float:
        """What the tile is worth if it is not taken now."""
        survey, night, slot = self._survey, self.night, self._survey.sky.slot_seconds
        if self._priced_at != survey.weather.slot_start:
            later = range(survey.weather.slot_start + slot, night.end, slot)
            self._ahead = {start: survey.weather.later_tonight(start + slot / 2, slot) for start in later}
            if may_think:
                self._clear_market()
            self._priced_at = survey.weather.slot_start
        end = min(unix(tile.listing["window_end_utc"]), night.end)
        slot_cost = (
            tile.wait_costs.get(night.number, 0.0) * slot / max(slot, end - unix(tile.listing["window_start_utc"]))
        )
        value, stake, reserve = survey.value_at(tile, survey.now), survey.stake(tile, survey.now), after_tonight
        for start in reversed(range(max(night.start, self._priced_at + slot), end - tile.seconds + 1, slot)):
            lot, (quality, open_chance) = (start - night.start) // self._lot_seconds, self._ahead[start]
            clarity = survey.sky.clarity(tile, self._middles[lot], start + tile.seconds / 2)
            science = value * survey.payoffs[int(clarity * quality_index(quality))] - tile.seconds * self._prices[lot]
            reserve += open_chance * expected_excess(science + stake - reserve, SLOT_NOISE * max(science, 1.0))
            reserve -= SLOT_RISK * max(0.0, reserve - after_tonight) + slot_cost
        return reserve

    def _clear_market(self) -> None:
        survey = self._survey
        first = max(0, (survey.now - self.night.start) // self._lot_seconds)
        qualities, capacities = [], []
        for start in self._starts[first:]:
            opens, closes = max(start, survey.now), min(start + self._lot_seconds, self.night.end)
            quality, open_chance = survey.weather.later_tonight((opens + closes) / 2, survey.sky.slot_seconds)
            qualities.append(quality_index(quality))
            capacities.append(max(1.0, (closes - opens) * open_chance))
        if survey.now >= self._rivals_at + 3600:  # they change slowly, and finding them takes every tile
            self._rivals = self._find_rivals(self._offers(survey.tiles.values(), first, qualities))
            self._rivals_at = survey.now
        offers, prices = self._offers(self._rivals, first, qualities), self._prices[first:]
        for easing in (2.5, 1) if self._priced_at else (10, 5, 2.5, 1):
            softness = easing * TONIGHT_SOFTNESS * self._plan.market.typical_rate
            auction = Auction(offers, capacities, softness, TONIGHT_BREADTH)
            for _ in range(TONIGHT_ROUNDS if capacities else 0):
                auction.settle(prices, [0.0] * len(offers))
        self._prices[first:] = prices

    def _offers(self, tiles: Iterable[Tile], first: int, qualities: list[float]) -> list[Offer]:
        """Each tile's gains from lot `first` on, net of what it would be worth after tonight."""
        survey, payoffs, offers = self._survey, self._survey.payoffs, []
        for tile in filter(self._plan.wants, tiles):
            if track := [(lot - first, clarity) for lot, clarity in self._track(tile) if lot >= first]:
                value = survey.value_at(tile, survey.now)
                net = survey.stake(tile, survey.now) - self._plan.worth_after_tonight(tile)
                gains = [value * payoffs[int(clarity * qualities[lot])] + net for lot, clarity in track]
                offers.append(Offer(tile, [lot for lot, _ in track], gains))
        return offers

    def _track(self, tile: Tile) -> list[tuple[int, float]]:
        """The lots in which the tile can start, and its clarity in each."""
        if tile not in self._tracks:
            sky = self._survey.sky
            view = sky.view(tile, self.night)
            self._tracks[tile] = [
                (lot, sky.clarity(tile, middle, middle.when))
                for lot, (start, middle) in enumerate(zip(self._starts, self._middles))
                if view and view.start - self._lot_seconds < start <= view.end - tile.seconds
            ]
        return self._tracks[tile]

    @staticmethod
    def _find_rivals(offers: list[Offer]) -> list[Tile]:
        rates = defaultdict(list)
        for number, (tile, lots, gains) in enumerate(offers):
            for lot, gain in zip(lots, gains):
                rates[lot].append((gain / tile.seconds, number))
        numbers = {number for bids in rates.values() for _, number in nlargest(TONIGHT_RIVALS, bids)}
        return [offers[number].tile for number in sorted(numbers)]


# ======================================================================================================
# 8. Ranker
# ======================================================================================================


class Verdict(NamedTuple):
    priority: float
    candidate: Json
    score: float  # as the scorer would report it
    gain: float
    reserve: float


class Ranker:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._plan = Plan(survey)
        self._tonight = Tonight(survey, self._plan)
        self._now = survey.sky.moment(survey.now)
        self._timing: dict[int, float] = {}  # by the seconds of each candidate's exposure

    def choose(self, candidates: list[Json], snapshot: Json) -> Optional[Json]:
        """Observe the candidate of highest priority if that is above zero, and otherwise wait.

            priority = (gain - reserve + timing) / seconds

        gain     the science of an exposure that starts now, with its program and coverage bonuses, plus the
                 tile's stake: the penalty that it avoids, its region's pull and a request's share
        reserve  what the tile can expect from later tonight or a later night, net of the price of the
                 telescope's time then and of its share of the waiting until then
        timing   what it costs, or saves, a REQUIRED or requested tile whose short window is about to open
        seconds  the exposure, the time that a closure would waste, and any end of the night that it would
                 leave too short to use

        Ties go to the better rank in the preview.
        """
        survey = self.survey
        survey.read(snapshot)
        progress = (survey.tonight.number - survey.first_night) / survey.weather.survey_nights
        may_think = survey.clock.may_think(progress)
        if may_think and self._plan.is_stale():
            self._plan.renew()
        if self._tonight.night is not survey.tonight:
            self._tonight = Tonight(survey, self._plan)
        self._now = survey.sky.moment(survey.now)
        self._timing = self._timing_values(candidates)

        best = None
        for ceiling, candidate, seconds in self._by_ceiling(candidates):
            if ceiling <= (best.priority if best else 0.0):
                break
            verdict = self._weigh(candidate, seconds, may_think)
            if verdict.priority > (best.priority if best else 0.0):
                best = verdict
        if not best:
            return None
        survey.exposing = survey.tiles[best.candidate["tile_id"]], best.score
        return {**best.candidate, "reason": self._explain(best)}

    def _timing_values(self, candidates: list[Json]) -> dict[int, float]:
        """What an exposure does for the appointments that cannot begin yet, by its seconds."""
        survey, slot = self.survey, self.survey.sky.slot_seconds
        values = {candidate["nominal_exptime_seconds"]: 0.0 for candidate in candidates}
        next_choice = min(survey.now + min(values), survey.weather.slot_start + slot)
        for tile_id, opens, last_start, cost in survey.appointments():
            if next_choice <= last_start and all(candidate["tile_id"] != tile_id for candidate in candidates):
                for seconds in values:
                    if survey.now + seconds > last_start:
                        values[seconds] -= cost
                    elif last_start < opens + slot:  # it may rise inside the slot, where no wait can take us
                        values[seconds] += cost * max(0, survey.now + seconds - opens) / slot
        return values

    def _by_ceiling(self, candidates: list[Json]) -> list[tuple[float, Json, float]]:
        """The candidates by a quick ceiling on their priority, so that few need weighing; and their seconds."""
        survey = self.survey
        seconds_left, slot = survey.tonight.end - survey.now, survey.sky.slot_seconds
        shortest, headroom = min(self._timing), 1 + MAX_RISE + survey.allows_repeats * REPEAT_LUCK
        rows = []
        for candidate in candidates:
            tile = survey.tiles[candidate["tile_id"]]
            quality = headroom * candidate["combined_quality"] * survey.weather.hidden_efficiency
            ceiling = survey.value_at(tile, survey.now) * survey.payoffs[int(quality_index(quality))]
            ceiling += survey.stake(tile, inf) + tile.wait_costs.get(survey.tonight.number, 0.0)
            if not tile.done:
                ceiling -= self._used_up(tile, ceiling, self._plan.worth_after_tonight(tile))
            ceiling = max(ceiling, 0.0) + self._visit_value(candidate) + self._timing[tile.seconds]
            seconds: float = seconds_left if 0 < seconds_left - tile.seconds < shortest else tile.seconds
            exposed_by_each_slot = range(survey.weather.slot_start + slot - survey.now, tile.seconds, slot)
            seconds += CLOSING_RISK * sum(exposed_by_each_slot)
            rows.append((ceiling / seconds, candidate, seconds))
        return sorted(rows, key=lambda row: -row[0])

    def _visit_value(self, candidate: Json) -> float:
        return self.survey.visit_values.get((candidate["tile_id"], candidate["request_id"]), 0.0)

    def _weigh(self, candidate: Json, seconds: float, may_think: bool) -> Verdict:
        survey, tile = self.survey, self.survey.tiles[candidate["tile_id"]]
        visit, timing = self._visit_value(candidate), self._timing[tile.seconds]
        if tile.done and not survey.allows_repeats:
            return Verdict((visit + timing) / seconds, candidate, 0.0, visit, 0.0)
        score, science = self._science_now(candidate, tile)
        gain = science + survey.stake(tile, inf)
        if survey.allows_repeats:
            gain = expected_excess(gain, REPEAT_LUCK * science)
        reserve = self._tonight.reserve(tile, self._plan.worth_after_tonight(tile), may_think)
        reserve = self._used_up(tile, gain + tile.request[0], reserve)
        gain += visit if tile.done else min(visit, tile.request[0])
        return Verdict((gain - reserve + timing) / seconds, candidate, score, gain, reserve)

    def _used_up(self, tile: Tile, gain: float, reserve: float) -> float:
        """In the finals an exposure uses up only part of the reserve, since a better one can still replace it."""
        if not self.survey.allows_repeats:
            return reserve
        noise = REPEAT_NOISE * tile.value * tile.factor
        return (1 - REPEAT_RISK) * (reserve - expected_excess(lead_of(reserve, noise) - gain, noise))

    def _science_now(self, candidate: Json, tile: Tile) -> tuple[float, float]:
        """The expected score of an exposure from now; and the same with its share of the coverage bonus."""
        survey, sky, weather = self.survey, self.survey.sky, self.survey.weather
        unknown_share = max(0.0, 1 - (weather.slot_start + sky.slot_seconds - survey.now) / tile.seconds)
        quality = candidate["combined_quality"]
        quality *= sky.clarity(tile, self._now, survey.now + tile.seconds / 2)
        quality /= sky.clarity(tile, self._now, survey.now)
        quality *= 1 - unknown_share * (1 - SLOT_CORRELATION) * weather.state[SLOT_DEVIATION]

        # The listed program pays only for the segments that stay inside its band.
        dark, bright = (survey.config["quality_thresholds"][name] for name in ("dark", "bright"))
        low, high = {"DARK": (dark, inf), "BRIGHT": (bright, dark), "BACKUP": (-inf, bright)}[candidate["program"]]
        blur = max(1e-6, quality * SLOT_SPREAD * sqrt(1 - SLOT_CORRELATION**2))
        stays = normal_below((high - quality) / blur) - normal_below((low - quality) / blur)
        matched = (1 - unknown_share) * (low <= quality < high) + unknown_share * stays
        base = survey.value_at(tile, survey.now) * quality * weather.hidden_efficiency
        score = base * (1 + survey.config["program_bonus"][candidate["program"]] * matched)
        return score, score + base * survey.coverage_weight * USUAL_EVENNESS

    def _explain(self, verdict: Verdict) -> str:
        survey, candidate = self.survey, verdict.candidate
        tile = survey.tiles[candidate["tile_id"]]
        if tile.done and not survey.allows_repeats:
            return f"Revisit for {candidate['request_id']}: worth {verdict.gain:.0f}, and no tile needs the time more."
        sky = f"airmass {tile.listing['geometry']['airmass']:.2f}, quality {candidate['combined_quality']:.2f}"
        visit = self._visit_value(candidate)
        notes = [
            f"a repeat to beat its best of {tile.best_score:.0f}" if tile.done else "",
            "REQUIRED" if tile.required and not tile.done else "",
            f"{visit:.0f} of it for {candidate['request_id']}" if visit else "",
        ]
        # A penalty that a later exposure would avoid as well is in both figures, and only hides their difference.
        shared = 0.0 if tile.done else min(tile.penalty_avoided, verdict.reserve)
        gain, reserve = verdict.gain - shared, round(verdict.reserve - shared)
        if tile.required and not tile.done and shared < tile.penalty_avoided:
            risk = 1 - shared / tile.penalty_avoided
            return f"Gains {verdict.score:.0f} at {sky}; REQUIRED, with a {risk:.0%} risk of a miss if it waits."
        return (
            f"Gains {gain:.0f} at {sky}{''.join(f'; {note}' for note in notes if note)}. "
            f"Left for a later hour or night, it could expect {reserve} after the cost of waiting and of that time."
        )


def choose_action(candidates: list[Json], snapshot: Json, memory: Json) -> Optional[Json]:
    if "ranker" not in memory:
        snapshots = memory["snapshots"] = [*memory.get("snapshots", ()), snapshot]
        if not (site := find_site([listing["geometry"] for each in snapshots for listing in each["candidate_tiles"]])):
            return None
        survey = Survey(site, snapshots[0])
        for earlier in memory.pop("snapshots")[:-1]:
            survey.read(earlier)
        memory["ranker"] = Ranker(survey)
    ranker: Ranker = memory["ranker"]
    started = time.monotonic()
    try:
        return ranker.choose(candidates, snapshot)
    finally:
        ranker.survey.clock.thinking_seconds += time.monotonic() - started
