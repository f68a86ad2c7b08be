"""fibre-greedy-v1: the best gain a second among a few pointings, with no thought for later.

It follows the sky's quality from its scores, keeps out of announced closures and terrain, and spends its free reports
on sudden drops. It does not look for a pointing offset. This file is frozen: a revision gets a new id.
"""

from __future__ import annotations

import json
import sys
from datetime import datetime
from itertools import product
from math import acos, asin, atan2, cos, degrees, exp, floor, fsum, pi, radians, sin, sqrt, tau
from statistics import median
from typing import Any, NamedTuple

Json = dict[str, Any]
Vector = tuple[float, float, float]
Zone = tuple[int, int, int]  # a cube of the space of unit vectors

POINTINGS = 8  # tried for each decision, each in another zone
SHORTLIST, SHORTLIST_SECONDS = 48, 1800  # the zones to choose from, and how long that list is kept
DURATIONS = (150, 300, 450, 650, 900, 1300, 1800, 2600, 3600)
NEARLY = 0.9  # of the best rate
THRESHOLD_MARGIN = 1.1  # a required or requested target is aimed this far above its threshold
USUAL_EFFICIENCY = 0.95
FAULT_DROP = 0.7  # of the usual level
SECTOR_HALF_WIDTH_DEG, SECTOR_TOP_DEG = 45, 50  # what a notice of terrain or of a launch is taken to close
COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
SIDEREAL_RATE = radians(360.98564736629) / 86400
J2000_UTC = 946_728_000


def seconds_of(text: str) -> float:
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def unit(ra: float, dec: float) -> Vector:
    return cos(dec) * cos(ra), cos(dec) * sin(ra), sin(dec)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def normalised(x: float, y: float, z: float) -> Vector:
    length = sqrt(x * x + y * y + z * z) or 1.0
    return x / length, y / length, z / length


def from_ecliptic(longitude_deg: float, latitude_deg: float) -> Vector:
    (x, y, z), tilt = unit(radians(longitude_deg), radians(latitude_deg)), radians(23.439)
    return x, y * cos(tilt) - z * sin(tilt), y * sin(tilt) + z * cos(tilt)


class Sky:
    """The sky at one moment."""

    def __init__(self, site: Json, scoring: Json, when: float) -> None:
        days, self._scoring, lunar = (when - J2000_UTC) / 86400, scoring, scoring["lunar_model"]
        self.sidereal = radians(280.46061837 + 360.98564736629 * days + site["longitude_deg"])
        self.zenith = unit(self.sidereal, radians(site["latitude_deg"]))
        self._east = -sin(self.sidereal), cos(self.sidereal), 0.0
        self._north = cross(self.zenith, self._east)
        self._moon = from_ecliptic(
            218.316 + 13.176396 * days + 6.289 * sin(radians(134.963 + 13.064993 * days)),
            5.128 * sin(radians(93.272 + 13.229350 * days)),
        )
        lit = (1 - dot(self._moon, from_ecliptic(280.460 + 0.9856474 * days, 0))) / 2
        height = max(0.0, dot(self._moon, self.zenith)) ** lunar["altitude_exponent"]
        self._moon_penalty = lunar["maximum_penalty"] * lit * height

    def alt_az_deg(self, v: Vector) -> tuple[float, float]:
        altitude = asin(max(0.0, min(1.0, dot(v, self.zenith))))
        return round(degrees(altitude), 4), round(
            degrees(atan2(dot(v, self._east), dot(v, self._north))) + 360, 4
        ) % 360

    def axes(self, v: Vector) -> tuple[Vector, Vector]:
        """Towards higher azimuth, and towards higher altitude."""
        right = normalised(*cross(v, self.zenith))
        return right, cross(right, v)

    def clearness(self, v: Vector) -> float:
        """What the airmass and the Moon leave of the quality."""
        moon_deg = degrees(acos(max(-1.0, min(1.0, dot(v, self._moon)))))
        lunar = 1 - self._moon_penalty * exp(-moon_deg / self._scoring["lunar_model"]["angular_decay_scale_deg"])
        return float(max(1e-3, lunar * max(0.0, dot(v, self.zenith)) ** self._scoring["airmass_exponent"]))


class Target:
    def __init__(self, row: Json, site: Json, scoring: Json) -> None:
        self.target_id, self.weight, self.is_required = row["target_id"], row["science_weight"], row["required"]
        self.ra, dec, latitude = radians(row["ra_deg"]), radians(row["dec_deg"]), radians(site["latitude_deg"])
        self.vector = unit(self.ra, dec)
        self.speed = row["feature_flux"] / (scoring["flux_zero_point"] * scoring["exposure_zero_point_seconds"])
        limit = (sin(radians(site["minimum_altitude_deg"])) - sin(latitude) * sin(dec)) / (cos(latitude) * cos(dec))
        self._setting_angle = acos(min(1.0, limit)) if limit > -1 else 3 * tau  # the hour angle
        self.best_score = 0.0
        self.bounty, self.bounty_factor = 0.0, 1.0  # what reaching that factor would add, or save

    def seconds_up(self, sky: Sky) -> float:
        hour_angle = (sky.sidereal - self.ra + pi) % tau - pi
        return (self._setting_angle - hour_angle) / SIDEREAL_RATE if abs(hour_angle) < self._setting_angle else 0.0


class Plan(NamedTuple):
    rate: float
    centre: Vector
    seconds: int
    program: str
    clearness: float
    fibres: dict[int, Target]


class Greedy:
    def __init__(self, publication: Json) -> None:
        self.site, self.scoring, self.instrument = (publication[key] for key in ("site", "scoring", "instrument"))
        self.nights = [
            (seconds_of(n["observing_end_utc"]), n["observing_start_utc"]) for n in publication["survey"]["nights"]
        ]
        self.shortest = self.instrument["exposure"]["min_duration_seconds"]
        self.longest = self.instrument["exposure"]["max_duration_seconds"]
        self.durations = sorted({self.allowed(seconds) for seconds in (*DURATIONS, self.longest)})
        self.pause = self.allowed(publication["survey"]["slot_seconds"])
        self.top_multiplier = max(self.scoring["program"]["multipliers"].values())
        self.zone_size = radians(self.instrument["fov_side_deg"]) / sqrt(2)  # from a field's centre to its corner
        self.targets: dict[str, Target] = {}
        self.zones: dict[Zone, list[Target]] = {}
        for row in publication["targets"]["rows"]:
            target = Target(dict(zip(publication["targets"]["columns"], row)), self.site, self.scoring)
            self.targets[target.target_id] = target
            self.zones.setdefault(self.zone_of(target.vector), []).append(target)
        self.promise: dict[Zone, float] = {}  # each zone's last rate for a unit of quality; untried ones come first
        self.shortlist: list[Zone] = []
        self.shortlist_until = 0.0
        self.requested: set[str] = set()
        self.terrain: list[str] = []
        self.level = self.usual_level = 1.0  # the quality at the zenith without a Moon: now, and over many exposures
        self.false_reports = self.tries = 0
        self.last: Plan | None = None
        self.reset({})

    def allowed(self, seconds: float) -> int:
        return int(max(self.shortest, min(self.longest, seconds)))

    def zone_of(self, v: Vector) -> Zone:
        return floor(v[0] / self.zone_size), floor(v[1] / self.zone_size), floor(v[2] / self.zone_size)

    # What is known

    def reset(self, best_scores: dict[str, float]) -> None:
        for target in self.targets.values():
            target.best_score = best_scores.get(target.target_id, 0.0)
            self.set_bounty(target)
        self.promise.clear()

    def set_bounty(self, target: Target, multiplier: float = 0.0) -> None:
        """`multiplier` is the most that the best score can have had."""
        required = self.scoring["required"]
        target.bounty_factor = required["observed_factor_threshold"]
        is_met = target.best_score >= target.bounty_factor * target.weight * (multiplier or self.top_multiplier)
        target.bounty = required["penalty_per_missing"] if target.is_required and not is_met else 0.0

    def learn(self, snapshot: Json) -> None:
        result = snapshot["last_result"] or {}
        if self.last and result.get("hits"):
            self.learn_hits(self.last, result["hits"])
        if result.get("action") == "report":
            self.false_reports = 0 if result["correct"] else self.false_reports + 1
        for message in snapshot["new_messages"]:
            if message["record_type"] == "state_resync":
                self.reset({each["target_id"]: each["best_score"] for each in message["best_scores"]})
            elif message.get("initial"):
                self.terrain = [n["direction"] for n in message["notices"] if n["event_kind"] == "terrain_obstruction"]
        self.learn_requests(snapshot["active_requests"])

    def learn_hits(self, plan: Plan, hits: list[Json]) -> None:
        program, levels = self.scoring["program"], []
        multipliers = program["multipliers"][plan.program], program["mismatch_multiplier"]
        for hit in hits:
            target = self.targets[hit["target_id"]]
            if hit["score"] > target.best_score:
                target.best_score = hit["score"]
                if target.bounty:
                    self.set_bounty(target, max(multipliers))
            if 0 < hit["score"] < 0.999 * target.weight * min(multipliers):
                levels.append(
                    hit["score"] / (target.weight * multipliers[0] * target.speed * plan.seconds * plan.clearness)
                )
        if levels:
            self.level += 0.5 * (median(levels) - self.level)
            self.usual_level += 0.03 * (self.level - self.usual_level)

    def learn_requests(self, requests: list[Json]) -> None:
        earlier, self.requested = self.requested, set()
        for target_id in earlier:
            self.set_bounty(self.targets[target_id])
        for request in requests:
            if request["remaining_count"] and request["completion_reward"]:
                for target_id in set(request["target_ids"]) - set(request["completed_target_ids"]):
                    target = self.targets[target_id]
                    target.bounty = request["completion_reward"] / request["minimum_completed"]
                    target.bounty_factor = request["completion_factor_threshold"]
                    self.requested.add(target_id)
                    if target_id not in earlier:
                        self.promise.pop(self.zone_of(target.vector), None)

    # The search

    def best_plan(self, now: float, seconds_left: float, closed: list[str]) -> Plan | None:
        sky, best = Sky(self.site, self.scoring, now), None
        if now >= self.shortlist_until:
            self.shortlist, self.shortlist_until = self.promising(sky, closed), now + SHORTLIST_SECONDS
        durations = sorted({min(seconds, int(seconds_left)) for seconds in self.durations})
        for zone in self.ranked(sky, self.shortlist)[:POINTINGS]:
            plan = self.plan_at(sky, self.centre_for(sky, self.zones[zone]), durations)
            self.promise[zone] = plan.rate / (self.level * plan.clearness)
            if plan.rate > (best.rate if best else 0):
                best = plan
        return best

    def promising(self, sky: Sky, closed: list[str]) -> list[Zone]:
        lowest = sin(radians(self.site["minimum_altitude_deg"] + 2))
        risen = [zone for zone, members in self.zones.items() if dot(members[0].vector, sky.zenith) > lowest]
        azimuths_deg, chosen = [45 * COMPASS.index(name) for name in closed if name in COMPASS], []
        for zone in self.ranked(sky, risen):
            alt_deg, az_deg = sky.alt_az_deg(self.zones[zone][0].vector)
            is_near = any(abs((az_deg - each + 180) % 360 - 180) < SECTOR_HALF_WIDTH_DEG for each in azimuths_deg)
            if alt_deg > SECTOR_TOP_DEG or not is_near:
                chosen.append(zone)
                if len(chosen) == SHORTLIST:
                    break
        return chosen

    def ranked(self, sky: Sky, zones: list[Zone]) -> list[Zone]:
        return sorted(zones, key=lambda zone: -self.promise.get(zone, 1e9) * sky.clearness(self.zones[zone][0].vector))

    def centre_for(self, sky: Sky, members: list[Target]) -> Vector:
        """It puts the zone's most rewarding target in the middle of a fibre, and of another one each time."""
        anchor = max(members, key=lambda t: (t.weight * self.top_multiplier - t.best_score + t.bounty) * sqrt(t.speed))
        side, pitch = self.instrument["grid_side"], radians(self.instrument["pitch_deg"])
        self.tries += 1
        row, column = divmod(self.tries * 7919 % (side * side), side)  # a prime, so that every fibre has its turn
        x, y = (column - (side - 1) / 2) * pitch, (row - (side - 1) / 2) * pitch
        return normalised(*(v - x * r - y * u for v, r, u in zip(anchor.vector, *sky.axes(anchor.vector))))

    def on_glass(self, sky: Sky, centre: Vector) -> dict[int, list[Target]]:
        side, pitch = self.instrument["grid_side"], radians(self.instrument["pitch_deg"])
        reach = 0.49 * self.instrument["glass_side_deg"] / self.instrument["pitch_deg"]  # clear of the very edge
        (cx, cy, cz), ((rx, ry, rz), (ux, uy, uz)) = centre, sky.axes(centre)
        nearest, fibres = cos(min(pi / 2, self.zone_size)), dict[int, list[Target]]()
        for i, j, k in product(*((each - 1, each, each + 1) for each in self.zone_of(centre))):
            for target in self.zones.get((i, j, k), ()):
                x, y, z = target.vector
                if (depth := x * cx + y * cy + z * cz) > nearest:
                    column = (x * rx + y * ry + z * rz) / depth / pitch + side / 2
                    row = (x * ux + y * uy + z * uz) / depth / pitch + side / 2
                    if 0 < row < side > column > 0 and abs(row % 1 - 0.5) < reach > abs(column % 1 - 0.5):
                        fibres.setdefault(int(row) * side + int(column), []).append(target)
        return fibres

    def plan_at(self, sky: Sky, centre: Vector, durations: list[int]) -> Plan:
        clearness, rules = sky.clearness(centre), self.scoring["program"]
        quality = self.level * clearness
        program = next(
            (name for name in ("DARK", "BRIGHT") if quality / USUAL_EFFICIENCY >= rules["bands"][name]), "BACKUP"
        )
        gains: list[dict[int, float]] = [{} for _ in durations]
        picks: list[dict[int, Target]] = [{} for _ in durations]
        for fibre, targets in self.on_glass(sky, centre).items():
            for target in targets:
                full_score = target.weight * rules["multipliers"][program]
                if full_score <= 1.05 * target.best_score and not target.bounty:
                    continue
                seconds_up, aim = target.seconds_up(sky), min(1.0, target.bounty_factor * THRESHOLD_MARGIN)
                for seconds, gain_of, pick_of in zip(durations, gains, picks):
                    factor = target.speed * seconds * quality
                    gain = (full_score if factor > 1 else full_score * factor) - target.best_score
                    if target.bounty and factor >= aim:
                        gain = max(0.0, gain) + target.bounty
                    if gain > gain_of.get(fibre, 0.0) and seconds < seconds_up:
                        gain_of[fibre], pick_of[fibre] = gain, target
        rates = [fsum(gain_of.values()) / seconds for gain_of, seconds in zip(gains, durations)]
        # Among durations that are nearly as good the longest is taken, since a short exposure is soon outdone.
        chosen = max(index for index, rate in enumerate(rates) if rate >= NEARLY * max(rates))
        return Plan(rates[chosen], centre, durations[chosen], program, clearness, picks[chosen])

    # The answer

    def decide(self, snapshot: Json) -> Json:
        self.learn(snapshot)
        now, self.last = seconds_of(snapshot["now_utc"]), None
        nights = (night for night in self.nights if night[0] > now + 1)
        end, start_text = next(nights, (now, snapshot["survey_end_utc"]))
        if now < seconds_of(start_text):
            return {"action": "wait", "until_utc": start_text, "reason": "it is day"}
        notices = [(n["event_kind"], n["direction"]) for n in (snapshot["latest_bulletin"] or {}).get("notices", ())]
        if ("rain", "ALL") in notices or ("storm", "ALL") in notices:
            return {"action": "wait", "duration_seconds": self.pause, "reason": "the dome is closed"}
        reporting = self.scoring["reporting"]
        is_free = self.false_reports < reporting["false_report_free_allowance"] and reporting["max_consecutive_reports"]
        if is_free and not notices and self.level < FAULT_DROP * self.usual_level:
            self.usual_level = self.level
            return {"action": "report", "reason": "the quality has dropped, and no notice explains it"}
        closed = self.terrain + [direction for kind, direction in notices if kind == "rocket_launch"]
        plan = self.last = self.best_plan(now, end - now, closed)
        if not plan:
            return {"action": "wait", "duration_seconds": self.pause, "reason": "no pointing tried gains anything"}
        return {
            "action": "observe",
            "pointing": dict(zip(("alt_deg", "az_deg"), Sky(self.site, self.scoring, now).alt_az_deg(plan.centre))),
            "assignments": {str(fibre): target.target_id for fibre, target in plan.fibres.items()},
            "duration_seconds": self.allowed(plan.seconds),
            "program": plan.program,
            "reason": f"{3600 * plan.rate:.1f} points an hour, the best of {POINTINGS} pointings",
        }


def main() -> None:
    greedy = Greedy(json.loads(sys.stdin.buffer.readline())["payload"])
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if message["message_type"] == "decision_request":
            envelope = {
                "protocol_version": "participant-agent-protocol-v4",
                "message_type": "decision_response",
                "decision_sequence": message["decision_sequence"],
            }
            print(json.dumps({**envelope, **greedy.decide(message["payload"])}), flush=True)


if __name__ == "__main__":
    main()
