"""A greedy ranker that knows what each tile is worth if it is left for later.

The stock greedy takes a tile at first sight, low in the east and in any weather. This one subtracts
the tile's *reserve*, what it can expect from waiting, and observes only when the present is better.

    1. Settings
    2. Sky       where the site, the tiles and the Moon are
    3. Weather   what the site's quality is, and will probably be
    4. Survey    what is known so far: tiles, stakes, requests and the wall clock
    5. Market    what a second of telescope time will be worth, by hour and weather
    6. Plan      what a tile is worth after tonight, by optimal stopping
    7. Tonight   what it is worth later tonight
    8. Ranker    the choice; `Ranker.choose` has the formula

It uses its arguments, the clock and public astronomy, and keeps its state in `memory`. In the full agent a snapshot
also has `publication` and `missed_snapshots`; as a bare file it works out what it can of those.
Angles are radians and times are Unix seconds, unless a name says otherwise.
"""

import os
import time
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from heapq import nlargest
from math import acos, atan2, ceil, cos, erf, exp, floor, inf, log, pi, radians, sin, sqrt
from operator import mul
from statistics import fmean, median
from typing import Any, Callable, NamedTuple, Optional

Json = dict[str, Any]

# ==== 1. Settings =====================================================================================

DAY_SECONDS = 86_400
SIDEREAL_RATE = radians(360.98564736629) / DAY_SECONDS  # radians a second
UNIFORM_REACH = 1.73  # a uniform error reaches this many standard deviations to either side

# The published rules, for an older wrapper that passes no score_config.
FINALS_COVERAGE_WEIGHT = 0.35
DEFAULT_SCORE_CONFIG: Json = {
    "quality_thresholds": {"dark": 0.65, "bright": 0.40},
    "program_bonus": {"DARK": 0.25, "BRIGHT": 0.15, "BACKUP": 0.08},
    "penalties": {"avoidable_wait_per_second": 0.001, "required_miss": 1000.0, "flexible_shortfall_per_tile": 100.0},
    "flexible_quota_per_region": 4,
}
USUAL_WAIT_RATE = DEFAULT_SCORE_CONFIG["penalties"]["avoidable_wait_per_second"]

# The shipped climate, in the log of transparency * sky / seeing. It is a prior, which the weather seen corrects.
CLIMATE_MEAN = -0.225
CLIMATE_SWING = -0.335  # times the sine of the season
CLIMATE_PHASE_DAY = 210
CLIMATE_DOUBTS = (0.03, 0.03)  # how far the mean and the swing may be from these, if the climate is the shipped one,
OTHER_CLIMATE_DOUBTS = (0.35, 0.2)  # and if it is not
OTHER_CLIMATE_CHANCE = 0.05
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
ONSET_SECONDS = 20_000  # how long a clear sky vouches for itself
FORECAST_DAYS = 4  # the shortest horizon of any published scenario; it also ends three days before the survey does
UNFORECAST_SHARE = 0.15  # of the events inside the forecast's horizon
HIDDEN_EFFICIENCY = 0.95  # the middle of the finals' jitter
# How common each kind of dome is, by its chances to close and to reopen with each slot. The first is the shipped one.
DOMES = {(0.014, 0.32): 0.9, (0.04, 0.15): 0.05, (0.15, 0.1): 0.03, (0.5, 0.05): 0.02}

# A bare file's guesses, until it has seen a night's windows.
GUESSED_NIGHTS_LEFT = (7, 3, 1, 0)  # by the most weather events seen at once, since they crowd a short survey
GOES_ON = 0.8  # the chance that there is another night at all
GUESSED_LIMIT_NIGHTS = 5  # a time-limited tile stays for at least six nights
STAND_INS = 5  # copies of a tile, a sixth of a turn apart, which share the waiting until their sky has risen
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
REPEAT_NOISE = 0.07  # of the best score that a later repeat could bring
REPEAT_LUCK = 0.03  # of a score: the jitter and the next slot may lift a repeat above an equal one
REPEAT_RISK = 0.002  # that the better exposure never comes, so that free time goes to a safe one
CAUTION = 3.0  # a REQUIRED tile's penalty counts this many times over: closures come in runs
LEAST_PRIORITY = 1e-5  # points a second: less is rounding error, and an exposure for it could block a real one
PLAN_LIFE = 0.04  # the share of the remaining nights for which a plan is kept, if no tile is completed
NEW_TILES = 0.4  # a plan also ends when this many new tiles have come for each that it holds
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
DECISIONS_TO_TIME = 25  # their median round trip is the platform's pace; a model's rare time-outs do not count


def dot(left: Iterable[float], right: Iterable[float]) -> float:
    return float(sum(map(mul, left, right)))


def product(rows: list[list[float]], vector: list[float]) -> list[float]:
    """With a vector by `LEVELS`. It is written out, because this is where a long survey's time goes."""
    a, b, c, d, e, f, g, h, i = vector
    return [a * r + b * s + c * t + d * u + e * v + f * w + g * x + h * y + i * z for r, s, t, u, v, w, x, y, z in rows]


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


# ==== 2. Sky ==========================================================================================
# A bare strategy is told neither the site nor the catalogue. Both follow from the candidates' geometry.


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
    """What is known of a tile. Only `Survey` writes to it."""

    def __init__(self, listing: Json, direction: Direction) -> None:
        self.listing = listing  # its entry in the catalogue, and then in the latest candidate_tiles
        self.tile_id: str = listing["tile_id"]
        self.region_id: str = listing["region_id"]
        self.required: bool = listing["scheduling_class"] == "REQUIRED"
        self.seconds = int(listing["nominal_exptime_seconds"])
        self.value: float = listing["tile_science_value"]
        self.direction = direction
        self.since, self.until = -inf, inf  # its availability
        self.done = False
        self.best_score = 0.0  # finals: what a repeat must beat
        self.factor = 1.0  # finals: what a hidden tag multiplies its score by
        self.penalty_avoided = 0.0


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
        self._views: defaultdict[int, dict[Tile, View]] = defaultdict(dict)  # by night number
        if publication := snapshot.get("publication"):
            self._sin_sun_limit = sin(radians(publication["site"]["sun_altitude_limit_deg"]))
        elif night_start := snapshot.get("night_start"):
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
        spans = enumerate(zip(edges, edges[1:]), int(first))
        return [Hour(hour % 24, opens, closes, self.moment((opens + closes) / 2)) for hour, (opens, closes) in spans]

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
        if night.start >= tile.until or night.end <= tile.since:
            return None
        if not (view := self._views[night.number].get(tile)):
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
            view = self._views[night.number][tile] = View(start, end, [i for _, i in best], [each for each, _ in best])
        return view if view.hours else None


# ==== 3. Weather ======================================================================================

NIGHT_LEVEL, SLOT_DEVIATION = 3, 4  # places in the filter's state, after the climate's three terms
Outlook = tuple[float, float]  # the expected factor of cold waves, and the chance that no rain closes the dome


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
        shares = [dot(row, loads) for row in self._covariance]
        variance, surprise = dot(shares, loads) + 1e-5, log_quality - dot(self.state, loads)
        self.log_odds -= (surprise**2 / variance + log(variance)) / 2
        self.state = [value + share * surprise / variance for value, share in zip(self.state, shares)]
        for row, share in zip(self._covariance, shares):
            row[:] = [cell - share * other / variance for cell, other in zip(row, shares)]


class Dome:
    """How often the dome closes and for how long, by Bayes' rule over the kinds of site in `DOMES`."""

    def __init__(self) -> None:
        self._chances = list(DOMES.values())
        self.learn(True, True)

    def learn(self, was_open: bool, is_open: bool) -> None:
        changes = [closing if was_open else reopening for closing, reopening in DOMES]
        likelihoods = [1 - change if was_open == is_open else change for change in changes]
        total = dot(self._chances, likelihoods)
        chances = self._chances = [max(1e-9, p * each / total) for p, each in zip(self._chances, likelihoods)]
        self.closing_risk = dot(chances, (closing for closing, _ in DOMES))
        self.open_share = dot(chances, (reopening / (closing + reopening) for closing, reopening in DOMES))
        self.night_chance = 1 - dot(chances, (c / (c + r) * (1 - r) ** 6 for c, r in DOMES))  # of one of 7 good slots


class Weather:
    """Filters for the shipped climate, for the same with opposite seasons, and for any other.

    Each counts as far as it predicts. Cold waves and rain come on top, where the weekly forecast puts them.
    """

    def __init__(self, site: Site) -> None:
        opposite = 0.02 if site.latitude > 0 else 0.5  # a southern site may or may not have been given its own seasons
        self._filters = (
            Filter((1 - OTHER_CLIMATE_CHANCE) * (1 - opposite), CLIMATE_SWING, *CLIMATE_DOUBTS),
            Filter((1 - OTHER_CLIMATE_CHANCE) * opposite, -CLIMATE_SWING, *CLIMATE_DOUBTS),
            Filter(OTHER_CLIMATE_CHANCE, (1 - 2 * opposite) * CLIMATE_SWING, *OTHER_CLIMATE_DOUBTS),
        )
        self.state, self.dome, self._was_open = list(self._filters[0].state), Dome(), True
        self.slot_start = self._night_number = 0
        self.hidden_efficiency = 1.0  # the part of the present quality that the snapshot does not show
        self.survey_nights = 1  # Survey keeps it up to date
        self._chill = self._usual_efficiency = 1.0
        self._event_ids: list[str] = []
        self._forecasts: list[Json] = []
        self._forecast_span = 0, 0  # when they were issued, and the last start that they name
        self._later: dict[float, tuple[float, float]] = {}  # what `later_tonight` has said in this slot

    def read_forecasts(self, forecasts: list[Json], now: int) -> None:
        self._forecasts = [each for each in forecasts if each["spatial_scope_type"] == "ALL"]
        self._forecast_span = now, max((unix(each["predicted_start_utc"]) for each in forecasts), default=now)

    def observe(self, snapshot: Json, night: Night, closed_unseen: bool = False) -> None:
        site = snapshot["current_site_weather"]
        slot_start, slot_seconds = unix(site["timestamp_utc"]), site["duration_seconds"]
        if slot_start == self.slot_start:
            return
        was_open = self._was_open or night.number != self._night_number  # each night starts afresh
        self._was_open, self._event_ids = site["is_observable"], site["active_event_ids"]
        if was_open or not self._event_ids:  # rain says nothing about the length of other closures
            self.dome.learn(was_open, site["is_observable"] and not closed_unseen)
        slots_passed = (slot_start - max(self.slot_start, min(slot_start, night.start) - slot_seconds)) / slot_seconds
        for each in self._filters:
            if night.number != self._night_number:
                each.relax(NIGHT_LEVEL, NIGHT_CORRELATION ** (night.number - self._night_number), NIGHT_SPREAD)
                each.relax(SLOT_DEVIATION, 0.0, 0.0)
            if not self._night_number:  # a survey starts from the year's mean, and drifts to the season's
                each.state[NIGHT_LEVEL] = -NIGHT_CORRELATION * each.state[1] * self._season(night.number)[1]
            each.relax(SLOT_DEVIATION, SLOT_CORRELATION**slots_passed, SLOT_SPREAD)
        self._night_number, self.slot_start, self._later = night.number, slot_start, {}
        if not site["is_observable"]:
            return

        # A site-wide event that leaves the dome open is a cold wave. Four fifths of its harm is to the efficiency.
        if "instrument_efficiency" not in site:
            guess = HIDDEN_EFFICIENCY * (1 - 0.8 * COLD_LOSS * USUAL_SEVERITY) ** len(self._event_ids)
            self._usual_efficiency, self.hidden_efficiency = snapshot.get("efficiencies", (HIDDEN_EFFICIENCY, guess))
        efficiency = max(0.01, site.get("instrument_efficiency", self.hidden_efficiency))
        if not self._event_ids:
            self._usual_efficiency = efficiency
        self._chill = min(1.0, efficiency / self._usual_efficiency) ** 1.25
        quality = efficiency * site["transparency"] * site["sky_quality"] / site["seeing_arcsec"]
        self._correct(log(max(1e-3, quality / self._chill / self._usual_efficiency)))

    def _correct(self, log_quality: float) -> None:
        for each in self._filters:
            each.correct([*self._season(self._night_number), 1.0, 1.0], log_quality)
        top = max(each.log_odds for each in self._filters)
        trusts = [exp(each.log_odds - top) for each in self._filters]
        self.state = [dot(trusts, terms) / sum(trusts) for terms in zip(*(each.state for each in self._filters))]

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
        issued, last_start = self._forecast_span
        horizon = max(last_start, issued + clamp(self.survey_nights - 3, 1, FORECAST_DAYS) * DAY_SECONDS)
        unforeseen = UNFORECAST_SHARE if when < horizon else 1.0
        unforeseen *= (1 - exp(-ahead_seconds / ONSET_SECONDS)) / max(3, self.survey_nights)  # events overlap
        chill = 1 - min(0.6, unforeseen * COLD_NIGHTS) * USUAL_SEVERITY * COLD_LOSS
        open_chance = exp(-unforeseen * CLOSED_NIGHTS)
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
        return chill * (1 - lasting * (1 - self._chill)), max(0.01, open_chance)

    def later_tonight(self, when: float, slot_seconds: int) -> tuple[float, float]:
        """The site's expected quality, and the chance that the dome is open."""
        if when not in self._later:
            chill, open_chance = self.outlook(when)
            deviation = self.state[SLOT_DEVIATION] * SLOT_CORRELATION ** ((when - self.slot_start) // slot_seconds)
            quality = exp(self.climate(self._night_number) + self.state[NIGHT_LEVEL] + deviation)
            self._later[when] = quality * chill, open_chance * self.dome.open_share
        return self._later[when]


# ==== 4. Survey =======================================================================================

QUALITY_STEPS = 1000  # a unit of quality, in the table of payoffs
MAX_QUALITY = 3.0  # the scorer's cap
BAND_BLUR = 0.065  # of a quality that is still to come, beyond its night's level
USUAL_EVENNESS = 0.8  # of the regions' counts at the end, some of the sky being out of season
USUAL_PROGRAM_FACTOR = 1.2  # a score over its base science: between BRIGHT's and DARK's


def quality_index(quality: float) -> float:
    """A site quality, scaled so that `int(clarity * index)` is a place in the table of payoffs."""
    return QUALITY_STEPS * min(quality, MAX_QUALITY)


class Clock:
    """The wall clock. It matters only if it would end the survey early, or if planning takes more than its share."""

    def __init__(self) -> None:
        self._budget_seconds = float(os.environ.get("SAC_WALLCLOCK_SECONDS") or inf)
        self._started = self._answered = time.monotonic()
        self._thinking_seconds, self._first_sequence, self._sequence = 0.0, 0, 0
        self._round_trips: deque[float] = deque(maxlen=DECISIONS_TO_TIME)
        self.decisions_left = inf

    @contextmanager
    def thinking(self, sequence: int) -> Iterator[None]:
        asked = time.monotonic()
        self._round_trips.append((asked - self._answered) / max(1, sequence - self._sequence))
        self._first_sequence, self._sequence = self._first_sequence or sequence, sequence
        if len(self._round_trips) == DECISIONS_TO_TIME:
            decisions = (self._budget_seconds - (asked - self._started)) / max(1e-9, median(self._round_trips))
            self.decisions_left = CLOCK_MARGIN * (decisions - self._first_sequence)
        yield
        self._answered = time.monotonic()
        self._thinking_seconds += self._answered - asked

    def may_think(self, progress: float) -> bool:
        """Whether planning is within its allowance, this far (0 to 1) through the survey. The start needs most."""
        return self._thinking_seconds < THINKING_SHARE * self._budget_seconds * (0.2 + 0.8 * progress)


class Survey:
    """All that the snapshots have told us."""

    def __init__(self, site: Site, snapshot: Json) -> None:
        self.config: Json = {**DEFAULT_SCORE_CONFIG, **(snapshot.get("score_config") or {})}
        self.allows_repeats = "tile_last_finished" in snapshot
        unstated_weight = FINALS_COVERAGE_WEIGHT if self.allows_repeats and "score_config" not in snapshot else 0.0
        self.coverage_weight: float = self.config.get("coverage_bonus_weight", unstated_weight)
        self.wait_rate: float = self.config["penalties"]["avoidable_wait_per_second"]
        self.sky, self.clock, self.weather = Sky(site, snapshot), Clock(), Weather(site)
        self.now = unix([*snapshot.get("missed_snapshots", ()), snapshot][0]["cursor"]["timestamp_utc"])
        self.tonight = self.sky.night(self.sky.night_number(self.now))
        self.first_night = self.last_night = self.tonight.number
        self.goes_on = 1.0  # less if `last_night` is a guess, or if the dome may be shut on all the nights left
        self.tiles: dict[str, Tile] = {}
        self.region_pulls: defaultdict[str, float] = defaultdict(float)  # what one more tile adds to the coverage bonus
        self.visit_values: dict[tuple[str, str], float] = {}  # by tile id and request id
        self.requested: dict[Tile, tuple[float, float]] = {}  # what a pending tile's visit pays, and its deadline
        self._exposing = ("", 0.0)  # our last choice, and the score that we expect of it
        # Points for each unit of a tile's value, by quality.
        self.payoffs = [self._payoff((step + 0.5) / QUALITY_STEPS) for step in range(int(quality_index(inf)) + 1)]
        self._until: dict[str, int] = {}  # by tile id, also for tiles that have not risen yet
        self._short_windows: defaultdict[int, dict[str, Json]] = defaultdict(dict)  # by night number and tile id
        self._end = 0
        self._fault: Optional[Json] = None
        self.completed_ids: set[str] = set()
        self._flexible_counts: dict[str, int] = {}  # of completed tiles, by region
        self._most_events = 0  # seen at once
        self._next_sequence = 0  # at which we will be asked again if the dome stays open; 0 if we cannot tell
        self._zeniths_seen: dict[int, Direction] = {}  # one for each half hour of sidereal time
        self._stand_ins: dict[tuple[Tile, int], Tile] = {}
        self._has_catalogue = "publication" in snapshot
        if self._has_catalogue:
            self._read_publication(snapshot["publication"])

    def _payoff(self, quality: float) -> float:
        bonus, thresholds = self.config["program_bonus"], self.config["quality_thresholds"]
        graded = quality / HIDDEN_EFFICIENCY if self.allows_repeats else quality  # the finals' bands leave it out
        share = 1 + bonus["BACKUP"] + self.coverage_weight * USUAL_EVENNESS
        for below, band in (("BACKUP", "BRIGHT"), ("BRIGHT", "DARK")):
            edge = max(1e-9, thresholds[band.lower()])
            share += (bonus[band] - bonus[below]) * normal_below((graded / edge - 1) / BAND_BLUR)
        return float(quality * share)

    def _read_publication(self, publication: Json) -> None:
        for row in publication["tile_catalog"]["tiles"]:
            ra, dec = radians(float(row["ra_deg"])), radians(float(row["dec_deg"]))
            tile = self._add_tile(row, Direction(ra, sin(dec), max(1e-6, cos(dec))))
            tile.since, tile.until = unix(row["available_from_utc"]), unix(row["available_until_utc"])
        last_midnight = unix(publication["calendar"]["last_night"] + "T00:00:00Z") + DAY_SECONDS
        self._end = last_midnight - round(3600 * publication["site"]["utc_offset_hours"])

    def _add_tile(self, listing: Json, direction: Direction) -> Tile:
        tile = self.tiles[listing["tile_id"]] = Tile(listing, direction)
        tile.done = tile.tile_id in self.completed_ids
        penalties = self.config["penalties"]
        flexible = penalties["flexible_shortfall_per_tile"] * (self._shortfall(tile.region_id) > 0)
        tile.penalty_avoided = CAUTION * penalties["required_miss"] if tile.required else flexible
        return tile

    def read(self, snapshot: Json) -> None:
        for missed in snapshot.get("missed_snapshots", ()):
            self._read_news(missed)
        completed_ids = snapshot["progress"]["completed_tile_ids"]
        others_chose = len(completed_ids) > len(self.completed_ids) + bool(self._exposing[0])
        self._read_news(snapshot, 0 < self._next_sequence < snapshot["decision_sequence"] and not others_chose)
        if len(completed_ids) != len(self.completed_ids):
            self.completed_ids = set(completed_ids)
            self._flexible_counts = snapshot["progress"]["flexible_completed_by_region"]
            for tile in self.tiles.values():
                tile.done = tile.tile_id in self.completed_ids
                tile.penalty_avoided *= tile.required or self._shortfall(tile.region_id) > 0
        self._read_tiles(snapshot["candidate_tiles"])
        for tile_id, factor in snapshot.get("tile_factors", {}).items():  # from anomalies.py, in the full agent
            self.tiles[tile_id].factor = factor
        self._find_last_night(snapshot["decision_sequence"], snapshot["candidate_tiles"])
        self._read_requests(snapshot["active_requests"])

    def note_choice(self, tile_id: str, expected_score: float, candidates: list[Json], sequence: int) -> None:
        """A bare file is not called while the dome is closed, so it notices that by a gap where it had work left."""
        self._exposing, lasts_until = (tile_id, expected_score), self.now + 4 * self.sky.slot_seconds
        others = (self.tiles[each["tile_id"]].listing for each in candidates if each["tile_id"] != tile_id)
        has_work = not self._has_catalogue and any(unix(each["window_end_utc"]) > lasts_until for each in others)
        self._next_sequence = sequence + 1 if has_work else 0

    def _read_news(self, snapshot: Json, closed_unseen: bool = False) -> None:
        """The parts of a snapshot that the next one does not repeat."""
        self.now = unix(snapshot["cursor"]["timestamp_utc"])
        self.tonight = self.sky.night(self.sky.night_number(self.now))
        if snapshot.get("night_start"):
            self._read_windows((snapshot.get("weekly") or snapshot["night_start"])["tile_windows"])
        if snapshot.get("weekly"):
            self.weather.read_forecasts(snapshot["weekly"]["weather_forecast"], self.now)
        self.weather.observe(snapshot, self.tonight, closed_unseen)
        if status := snapshot.get("fault_status"):
            self._fault = status if status["status"] == "fault" else None
        (chosen_id, expected), self._exposing = self._exposing, ("", 0.0)
        finished = snapshot.get("tile_last_finished")
        if finished and finished["score"] > 0 and (tile := self.tiles.get(finished["tile_id"])):
            tile.best_score = max(tile.best_score, finished["score"])
            ratio = finished["score"] / max(expected, 1e-9)
            if tile.tile_id == chosen_id and not 1 / ODD_RATIO < ratio < ODD_RATIO:
                tile.factor *= ratio

    def _read_windows(self, windows: list[Json]) -> None:
        for window in windows:
            if window["window_seconds"] < window["nominal_exptime_seconds"] + SHORT_SLACK_SECONDS:
                opens = unix(window["window_start_utc"])
                self._short_windows[self.sky.night_number(opens)][window["tile_id"]] = window
            self._until[window["tile_id"]] = until = unix(window["available_until_utc"])
            self._end = self._end if self._has_catalogue else max(self._end, until)
            if tile := self.tiles.get(window["tile_id"]):
                tile.until = until

    def _read_tiles(self, listings: list[Json]) -> None:
        zenith = self.sky.site.zenith(self.now)
        self._zeniths_seen.setdefault(round(zenith.ra * 8), zenith)
        for listing in listings:
            if tile := self.tiles.get(listing["tile_id"]):
                tile.listing = listing
                tile.until = max(tile.until, self.tonight.end)  # it has outlasted a guess
                continue
            tile = self._add_tile(listing, self.sky.site.locate(listing["geometry"]))
            if tile.tile_id in self._until:
                tile.until = self._until[tile.tile_id]
            elif tile.required and self.sky.site.transit_near(tile.direction, self.now) < self.tonight.end:
                tile.until = self.tonight.end + GUESSED_LIMIT_NIGHTS * DAY_SECONDS

    def _find_last_night(self, sequence: int, listings: list[Json]) -> None:
        """The survey's last night, or the last that the wall clock will let us see."""
        tonight, last = self.tonight, self.sky.night_number(self._end)
        self.goes_on = (1.0 if self._end else GOES_ON) * (1 - (1 - self.weather.dome.night_chance) ** 2 / 2)
        if not self._end:
            event_ids = {event_id for each in listings for event_id in each["effective_weather"]["active_event_ids"]}
            self._most_events = min(max(self._most_events, len(event_ids)), len(GUESSED_NIGHTS_LEFT) - 1)
            last = tonight.number + GUESSED_NIGHTS_LEFT[self._most_events]
        self.weather.survey_nights = max(1, last - self.first_night + 1)
        slots, nights_past = (tonight.end - tonight.start) / self.sky.slot_seconds, tonight.number - self.first_night
        affordable_nights = self.clock.decisions_left / max(slots, sequence / (nights_past + 1))
        self.last_night = floor(max(tonight.number, min(last, tonight.number + affordable_nights - 1)))

    def _read_requests(self, requests: list[Json]) -> None:
        """Share out each request that can still be met, and among completed tiles alone if they suffice."""
        self.visit_values, self.requested = {}, {}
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
                    self.requested[tile] = share, deadline

    def nights_left(self) -> list[Night]:
        return [self.sky.night(number) for number in range(self.tonight.number, self.last_night + 1)]

    def can_reach(self, tile: Tile, deadline: float = inf) -> bool:
        for night in map(self.sky.night, range(self.tonight.number, self.last_night + 1)):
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
        request_value, deadline = self.requested.get(tile, (0.0, 0.0))
        return tile.penalty_avoided + self.region_pulls[tile.region_id] + (request_value if when < deadline else 0.0)

    def appointments(self) -> Iterator[tuple[Json, float]]:
        """Tonight's short windows of REQUIRED and requested tiles, each with the cost of missing it."""
        for tile_id, window in self._short_windows[self.tonight.number].items():
            stake = sum(share for (wanted_id, _), share in self.visit_values.items() if wanted_id == tile_id)
            if window["scheduling_class"] == "REQUIRED" and tile_id not in self.completed_ids:
                stake += CAUTION * self.config["penalties"]["required_miss"]
            if stake:
                later_nights = min(self.last_night, self.sky.night_number(self._until[tile_id])) - self.tonight.number
                yield window, stake * NIGHT_FAILURE**later_nights

    def signature(self, tile: Tile) -> object:
        """It changes whenever the tile's worth under one plan does."""
        return self.stake(tile, inf), tile.factor, self.requested.get(tile)

    def assign_quotas(self, reachable: Sequence[Tile]) -> None:
        """A region's penalty is at stake for its shortest tiles: twice as many as it needs, since some will be lost."""
        penalty, counts = self.config["penalties"]["flexible_shortfall_per_tile"], Counter[str]()
        for tile in sorted((tile for tile in reachable if not (tile.required or tile.done)), key=lambda t: t.seconds):
            counts[tile.region_id] += 1
            tile.penalty_avoided = penalty if counts[tile.region_id] <= 2 * self._shortfall(tile.region_id) else 0.0

    def stand_ins(self) -> Iterator[Tile]:
        """A bare file's guess at the sky that has not risen yet: copies of the sixth that was first overhead."""
        zeniths = list(self._zeniths_seen.values())
        for tile in () if self._has_catalogue else self.tiles.values():
            for turn in range(1, STAND_INS + 1) if abs(wrap(tile.direction.ra - zeniths[0].ra)) < pi / 6 else ():
                direction = tile.direction._replace(ra=(tile.direction.ra + turn * pi / 3) % (2 * pi))
                if all(direction.cos_angle_to(zenith) < self.sky.sin_altitude_limit for zenith in zeniths):
                    yield self._stand_ins.setdefault((tile, turn), Tile(tile.listing, direction))

    def _shortfall(self, region_id: str) -> int:
        return int(self.config["flexible_quota_per_region"] - self._flexible_counts.get(region_id, 0))


# ==== 5. Market =======================================================================================
# Telescope time is cut into lots. Each tile bids for the lots in which it gains most a second, and a
# lot's price rises until its bids just fit. Where time is plentiful, nearly every price stays at zero.


class Offer(NamedTuple):
    """What a tile's science would gain in each of the lots that it can use."""

    tile: Tile
    lots: list[int]
    gains: list[float]


class Auction:
    """Sinkhorn's iteration: a tile spreads its bid over lots in proportion to exp(net gain a second / softness)."""

    def __init__(self, offers: Sequence[Offer], capacities_seconds: Sequence[float], softness: float, breadth: float):
        self._softness, self._capacities_seconds = softness, capacities_seconds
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
                if survey.coverage_weight:
                    self._pull_regions(offers, chances)
                elif not any(prices):
                    break

        self._prices, self._curves = dict(zip(capacities, prices)), {}
        self.usual_price = dot(prices, capacities.values()) / max(1.0, sum(capacities.values()))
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
                    seconds = (hour.end - max(hour.start, survey.now)) * open_chance * weather.dome.open_share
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
        counts: defaultdict[str, float] = defaultdict(float)
        for tile in survey.tiles.values():
            counts[tile.region_id] += tile.done
        for offer, chance in zip(offers, chances):
            counts[offer.tile.region_id] += 0.0 if offer.tile.done else chance
        total, squares = max(1.0, sum(counts.values())), max(1.0, dot(counts.values(), counts.values()))
        evenness = total**2 / (max(GUESSED_REGION_COUNT, len(counts)) * squares)
        quality = 0.8 * exp(survey.weather.climate(survey.tonight.number))  # airmass, Moon and events take a fifth
        base_science = total * quality * fmean(offer.tile.value for offer in offers[:50])
        for region_id, count in counts.items():
            slope = survey.coverage_weight * base_science * 2 * evenness * (1 / total - count / squares)
            survey.region_pulls[region_id] += COVERAGE_STEP * (slope - survey.region_pulls[region_id])


# ==== 6. Plan =========================================================================================
# A tile is taken once, and nobody knows which night will be best: an optimal stopping problem. It is
# solved backwards over the nights and their levels of weather, net of prices and of the cost of waiting.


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
        spread = sqrt(1 - NIGHT_CORRELATION**2)
        self._next_levels = [normal_weights(LEVELS, NIGHT_CORRELATION * level, spread) for level in LEVELS]
        self._last_levels = [list(column) for column in zip(*self._next_levels)]
        self._worths: dict[Tile, tuple[object, dict[int, list[float]]]] = {}  # see `_induct`; and what they rest on
        self._wait_loads: defaultdict[int, dict[Tile, float]] = defaultdict(dict)  # by night: logs of the weights
        self.wait_costs: defaultdict[int, dict[Tile, float]] = defaultdict(dict)  # by which it shares its waiting out
        self._made_on, self._made_until, self._most_tiles, self._tiles_done, self._night_chance = 0, 0, 0.0, 0, 1.0

    def is_stale(self) -> bool:
        survey = self._survey
        age_nights, nights_left = survey.tonight.number - self._made_on, survey.last_night - survey.tonight.number
        return (
            len(survey.tiles) > self._most_tiles  # a bare file meets new tiles, which have no share of the waiting yet
            or abs(survey.last_night - self._made_until) > 0.2 * nights_left  # the clock's estimate wavers
            or abs(log(survey.weather.dome.night_chance / self._night_chance)) > 0.15
            or age_nights > PLAN_LIFE * nights_left
            or (age_nights > 0 and len(survey.completed_ids) != self._tiles_done)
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
        survey.assign_quotas(tiles)
        self.market.clear(tiles, outlooks)
        self._prospects = [self._prospect(night, outlooks[night.number]) for night in nights]
        self._worths, self._night_chance = {}, survey.weather.dome.night_chance
        self._made_on, self._made_until = survey.tonight.number, survey.last_night
        self._most_tiles, self._tiles_done = len(survey.tiles) + NEW_TILES * len(tiles), len(survey.completed_ids)
        self._share_waiting(tiles, nights)

    def worth_after_tonight(self, tile: Tile) -> float:
        if not self.wants(tile):
            return 0.0
        survey = self._survey
        if tile not in self._worths or self._worths[tile][0] != survey.signature(tile):
            self._induct(tile, self._options(tile))
        by_level = self._worths[tile][1].get(survey.tonight.number)
        return survey.goes_on * interpolate(LEVELS, by_level, survey.weather.level) if by_level else 0.0

    def _prospect(self, night: Night, outlooks: list[Outlook]) -> Prospect:
        freedom = max(0.0, 1 - self.market.usual_price / (CROWDED_PRICE * self.market.typical_rate))
        climate = self._survey.weather.climate(night.number) + freedom * NIGHT_LIFT
        centres = [climate + log(chill) for chill, _ in outlooks]
        logs = [[centre + level * NIGHT_SPREAD for level in LEVELS] for centre in centres]
        qualities = [[quality_index(exp(each)) for each in row] for row in logs]
        prices = [self.market.prices(night, hour, row) for hour, row in zip(night.hours, logs)]
        return Prospect(night, qualities, prices, [open_chance for _, open_chance in outlooks])

    def _options(self, tile: Tile) -> list[Optional[Option]]:
        survey, payoffs, seconds = self._survey, self._survey.payoffs, tile.seconds
        usable = self._night_chance * (1 - survey.weather.dome.closing_risk) ** (seconds / survey.sky.slot_seconds)
        usable *= 1 - min(0.2, CLOUDY_NIGHTS / survey.weather.survey_nights)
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
                        if (net := value * payoffs[int(clarity * quality)] - seconds * price) > science[level]:
                            science[level] = net
            chance = usable * best_chance * (1 - SHORT_WINDOW_RISK * seconds / (view.end - view.start))
            noise = NIGHT_NOISE * max(1.0, science[len(LEVELS) // 2])
            options.append(Option([each + stake for each in science], chance, noise))
        return options

    def _induct(self, tile: Tile, options: list[Optional[Option]]) -> None:
        """Work out the tile's worth after each night, by that night's level, from the last night back."""
        worth, worth_after = [0.0] * len(LEVELS), dict[int, list[float]]()
        self._worths[tile] = self._survey.signature(tile), worth_after
        for prospect, option in zip(reversed(self._prospects), reversed(options)):
            number = prospect.night.number
            worth_after[number] = worth
            half_cost = self.wait_costs[number].get(tile, 0.0) / 2  # one half before its best hour, and one after
            at_dusk = [each - 2 * half_cost for each in worth]
            if option:
                gains, chance, noise = option
                at_dusk = [k + chance * expected_excess(gain - half_cost - k, noise) for gain, k in zip(gains, at_dusk)]
            worth = product(self._next_levels, at_dusk)

    def _survival(self, tile: Tile, options: list[Optional[Option]]) -> list[float]:
        """The chance that the tile is still pending on each night, if it follows the plan."""
        pending = normal_weights(LEVELS, self._survey.weather.level, 0.3)  # tonight's level is nearly known
        survival = []
        for prospect, option in zip(self._prospects, options):
            before = sum(pending)
            if option:
                gains, chance, noise = option
                leads = [gain - kept for gain, kept in zip(gains, self._worths[tile][1][prospect.night.number])]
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
            self.wait_costs.clear()
            return
        tiles = [*tiles, *filter(survey.can_reach, survey.stand_ins())]  # or the first few to rise would pay for all
        options = [self._options(tile) for tile in tiles]
        newcomers = sum(tile not in self._wait_loads[nights[0].number] for tile in tiles)
        rate *= WAIT_SHARE * max(1.0, rate / USUAL_WAIT_RATE) ** WAIT_DEAR
        for _ in range(FIRST_WAIT_ROUNDS if newcomers > len(tiles) / 2 else WAIT_ROUNDS):
            for tile, its_options in zip(tiles, options):
                self._induct(tile, its_options)
            survivals = [self._survival(tile, its_options) for tile, its_options in zip(tiles, options)]
            for night, chances in zip(nights, zip(*survivals)):
                self._share_night(night, dict(zip(tiles, chances)), rate)
        for tile, its_options in zip(tiles, options):
            self._induct(tile, its_options)

    def _share_night(self, night: Night, pending_chances: dict[Tile, float], rate: float) -> None:
        """Multiplicative weights: the load moves to the tiles that are still likely to be pending under it."""
        loads = self._wait_loads[night.number]
        usual = fmean([loads[tile] for tile in pending_chances if tile in loads] or [0.0])
        step = 1800  # seconds: fine enough for the edges of windows
        crowds = [0.0] * (DAY_SECONDS // step + 1)
        spans = []
        for tile, chance in pending_chances.items():
            loads[tile] = WAIT_MEMORY * loads.get(tile, usual) + WAIT_STEP * chance
            if view := self._survey.sky.view(tile, night):
                weight = exp(loads[tile])
                first = round((view.start - night.start) / step)
                stop = round((view.end - tile.seconds / 2 - night.start) / step)
                crowds[first:stop] = [crowd + weight for crowd in crowds[first:stop]]
                spans.append((tile, weight, first, stop))
        costs = [crowd and rate * step / crowd for crowd in crowds]
        for tile, weight, first, stop in spans:
            self.wait_costs[night.number][tile] = weight * sum(costs[first:stop])


# ==== 7. Tonight ======================================================================================
# The same two steps on a finer scale, with the weather that is actually overhead: a market for the
# night's remaining half hours, and optimal stopping over its remaining slots.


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

    def least_reserve(self, tile: Tile) -> float:
        """A quick floor under `reserve`, as if tonight held nothing but waiting."""
        return self._plan.worth_after_tonight(tile) - self._plan.wait_costs[self.night.number].get(tile, 0.0)

    def reserve(self, tile: Tile) -> float:
        """What the tile is worth if it is not taken now."""
        survey, night, slot = self._survey, self.night, self._survey.sky.slot_seconds
        weather, after_tonight = survey.weather, self._plan.worth_after_tonight(tile)
        opens, end = unix(tile.listing["window_start_utc"]), min(unix(tile.listing["window_end_utc"]), night.end)
        slot_cost = self._plan.wait_costs[night.number].get(tile, 0.0) * slot / max(slot, end - opens)
        value, stake, reserve = survey.value_at(tile, survey.now), survey.stake(tile, survey.now), after_tonight
        for start in reversed(range(max(night.start, weather.slot_start + slot), end - tile.seconds + 1, slot)):
            lot = (start - night.start) // self._lot_seconds
            quality, open_chance = weather.later_tonight(start + slot / 2, slot)
            clarity = survey.sky.clarity(tile, self._middles[lot], start + tile.seconds / 2)
            science = value * survey.payoffs[int(clarity * quality_index(quality))] - tile.seconds * self._prices[lot]
            reserve += open_chance * expected_excess(science + stake - reserve, SLOT_NOISE * max(science, 1.0))
            # Half of the closures, and all rain that sets in with this slot, outlast the tile's window.
            rain_risk = max(0.0, 1 - open_chance / weather.later_tonight(start - slot / 2, slot)[1])
            reserve -= min(1.0, weather.dome.closing_risk / 2 + rain_risk) * max(0.0, reserve - after_tonight)
            reserve -= slot_cost
        return reserve

    def clear_market(self) -> None:
        survey = self._survey
        if self._priced_at == survey.weather.slot_start:
            return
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
        self._prices[first:], self._priced_at = prices, survey.weather.slot_start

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
            sky, view = self._survey.sky, self._survey.sky.view(tile, self.night)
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


# ==== 8. Ranker =======================================================================================


class Verdict(NamedTuple):
    candidate: Json
    score: float  # as the scorer would report it
    gain: float
    reserve: float
    timing: float
    seconds: float
    priority: float


def standing(verdict: Verdict) -> tuple[float, int]:
    return -verdict.priority, verdict.candidate["rank"]


class Ranker:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._plan = Plan(survey)
        self._tonight = Tonight(survey, self._plan)
        self._now = survey.sky.moment(survey.now)
        self._timing: dict[int, float] = {}  # these two are by the seconds of a candidate's exposure
        self._spent: dict[int, float] = {}

    def choose(self, candidates: list[Json], snapshot: Json) -> tuple[Optional[Json], str]:
        """Observe the candidate of highest priority if that is above `LEAST_PRIORITY`, or else wait; and say why.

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
        self._spent = {seconds: self._seconds_spent(seconds) for seconds in self._timing}

        # Ceilings on the priorities are quick to find, so that few candidates need their full reserve.
        ceilings = sorted((self._weigh(each, self._tonight.least_reserve) for each in candidates), key=standing)
        best = ceilings[0]
        if best.priority > LEAST_PRIORITY:
            if may_think:
                self._tonight.clear_market()
            best = self._weigh(best.candidate, self._tonight.reserve)
        for ceiling in ceilings[1:]:
            if ceiling.priority < max(best.priority, LEAST_PRIORITY):
                break
            best = min(best, self._weigh(ceiling.candidate, self._tonight.reserve), key=standing)
        chosen = best.candidate if best.priority > LEAST_PRIORITY else None
        survey.note_choice(chosen["tile_id"] if chosen else "", best.score, candidates, snapshot["decision_sequence"])
        return chosen, self._explain(best)

    def appraise(self, candidate: Json) -> Json:
        """The figures of one of the latest candidates."""
        verdict = self._weigh(candidate, self._tonight.reserve)
        return {name: getattr(verdict, name) for name in ("gain", "reserve", "timing", "seconds", "priority")}

    def _timing_values(self, candidates: list[Json]) -> dict[int, float]:
        """What an exposure does for the appointments that cannot begin yet, by its seconds."""
        survey, slot = self.survey, self.survey.sky.slot_seconds
        values = {candidate["nominal_exptime_seconds"]: 0.0 for candidate in candidates}
        next_choice = min(survey.now + min(values), survey.weather.slot_start + slot)
        for window, cost in survey.appointments():
            opens = unix(window["window_start_utc"])
            last_start = opens + window["window_seconds"] - window["nominal_exptime_seconds"]
            if next_choice <= last_start and all(each["tile_id"] != window["tile_id"] for each in candidates):
                for seconds in values:
                    if survey.now + seconds > last_start:
                        values[seconds] -= cost
                    elif last_start < opens + slot:  # it may rise inside the slot, where no wait can take us
                        values[seconds] += cost * max(0, survey.now + seconds - opens) / slot
        return values

    def _seconds_spent(self, seconds: int) -> float:
        """For each completed exposure of this length: a closure at any slot's start wastes the part before it."""
        survey, slot = self.survey, self.survey.sky.slot_seconds
        seconds_left, stays_open = survey.tonight.end - survey.now, 1 - survey.weather.dome.closing_risk
        exposed_by_each_slot = reversed(range(survey.weather.slot_start + slot - survey.now, seconds, slot))
        wasted = sum(each * (1 - stays_open) / stays_open**n for n, each in enumerate(exposed_by_each_slot, 1))
        return wasted + (seconds_left if 0 < seconds_left - seconds < min(self._timing) else seconds)

    def _visit_value(self, candidate: Json) -> float:
        return self.survey.visit_values.get((candidate["tile_id"], candidate["request_id"]), 0.0)

    def _weigh(self, candidate: Json, reserve_of: Callable[[Tile], float]) -> Verdict:
        survey, tile = self.survey, self.survey.tiles[candidate["tile_id"]]
        visit, timing, seconds = self._visit_value(candidate), self._timing[tile.seconds], self._spent[tile.seconds]
        score = gain = reserve = 0.0
        planned_visit, _ = survey.requested.get(tile, (0.0, 0.0))
        if survey.allows_repeats or not tile.done:
            score, science = self._science_now(candidate, tile)
            gain = science + survey.stake(tile, inf)
            gain = expected_excess(gain, REPEAT_LUCK * science) if survey.allows_repeats else gain
            reserve = self._used_up(tile, gain + planned_visit, reserve_of(tile))
        gain += visit if tile.done else min(visit, planned_visit)
        return Verdict(candidate, score, gain, reserve, timing, seconds, (gain - reserve + timing) / seconds)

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
        quality /= max(1e-30, sky.clarity(tile, self._now, survey.now))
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
        tile, visit = survey.tiles[candidate["tile_id"]], self._visit_value(candidate)
        sky = f"airmass {tile.listing['geometry']['airmass']:.2f}, quality {candidate['combined_quality']:.2f}"
        # A penalty that a later exposure would avoid as well is in both figures, and only hides their difference.
        shared = 0.0 if tile.done else clamp(verdict.reserve, 0.0, tile.penalty_avoided)
        gain, reserve = round(verdict.gain - shared), round(verdict.reserve - shared)
        if verdict.priority <= LEAST_PRIORITY:
            cause = "would overrun a short window" if verdict.timing < 0 else f"can expect {reserve} or more later"
            return f"Waits: the best, {tile.tile_id}, would gain {gain} at {sky}{f', but {cause}' * (gain > 0)}."
        if tile.done and not survey.allows_repeats:
            return f"Revisit for {candidate['request_id']}: worth {gain}, and no tile needs the time more."
        if tile.required and not tile.done and shared < tile.penalty_avoided:
            risk = 1 - shared / tile.penalty_avoided
            return f"Gains {verdict.score:.0f} at {sky}; REQUIRED, with a {risk:.0%} risk of a miss if it waits."
        notes = f"; a repeat to beat its best of {tile.best_score:.0f}" if tile.done else "; REQUIRED" * tile.required
        notes += f"; {visit:.0f} of it for {candidate['request_id']}" if visit else ""
        return f"Gains {gain} at {sky}{notes}. Left for later, it could expect {reserve} after the cost of waiting."


def choose_action(candidates: list[Json], snapshot: Json, memory: Json) -> Optional[Json]:
    if "ranker" not in memory:
        snapshots = memory["snapshots"] = [*memory.get("snapshots", ()), snapshot]
        place = snapshot.get("publication", {}).get("site")
        site = place and Site(radians(place["latitude_deg"]), wrap(radians(place["longitude_deg"])))
        site = site or find_site([listing["geometry"] for each in snapshots for listing in each["candidate_tiles"]])
        if not site:
            memory["wait_reason"] = "Waits: the tiles seen so far do not tell where the telescope is."
            return None
        survey = Survey(site, snapshots[0])
        for earlier in memory.pop("snapshots")[:-1]:
            survey.read(earlier)
        memory["ranker"] = Ranker(survey)
    ranker: Ranker = memory["ranker"]
    with ranker.survey.clock.thinking(snapshot["decision_sequence"]):
        chosen, reason = ranker.choose(candidates, snapshot)
    memory.update(appraise=ranker.appraise, wait_reason=None if chosen else reason)
    return chosen and {**chosen, "reason": reason}
