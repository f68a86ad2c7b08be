"""Seeded cards and messages from the whole range that the kit's reader accepts. Each value is odd now and then."""

import dataclasses
from random import Random

from challenge.formats.timestamps import DAY_SECONDS, format_utc
from challenge.games.fibres.cards.designs import changed
from challenge.games.fibres.cards.records import DataLoss, Instrument, Notification, Request, Sector, Target
from challenge.world.nights import Night, Slot, Weather
from challenge.world.sky import position
from tests.fibres.cards import START, event, plain

ODD_CHANCE = 0.15
J2000_UTC = 946_728_000  # the targets are put round the zenith at dusk
KINDS = "rain", "overcast", "haze", "cold_snap", "earthquake", "terrain_obstruction", "rocket_launch", "locusts"
ODD_NOTICES = {"event_kind": "haze"}, {"direction": "N"}, {"event_kind": None, "direction": 5}, "rain", None, []


class Draws(Random):
    def mostly(self, usual, *odd):
        return self.choice(odd) if self.random() < ODD_CHANCE else usual


def odd_card(seed):
    draw = Draws(seed)
    start = draw.mostly(START, -150_000_000, 0, 4_000_000_000)
    nights, slots = _calendar(draw, start)
    latitude, end = draw.mostly(draw.uniform(-60, 60), -90, 90, 0), slots[-1].end_utc
    site = {"name": "odd", "latitude_deg": latitude, "longitude_deg": 0.0, "utc_offset_hours": draw.mostly(0, -24, 24)}
    targets = _targets(draw, (280.46 + 360.985647 * (start - J2000_UTC) / DAY_SECONDS) % 360, latitude)
    shortest = draw.mostly(60, 1, 700, 5000)
    longest = max(shortest, draw.mostly(3600, 200, 700, DAY_SECONDS))
    area_deg2, gap_deg = draw.mostly(0.4, 1e-6, 30, 1e4), draw.mostly(0, 0.1, 5)
    issued = [draw.randrange(start, end) for _ in range(draw.mostly(1, 0, 5))]
    return dataclasses.replace(
        plain(scoring=_scoring(draw)),
        config={"name": "odd", "site": site, "minimum_altitude_deg": draw.mostly(30.0, -90, 0, 85, 90)},
        instrument=Instrument(draw.mostly(16, 1, 9, 400), area_deg2, gap_deg, shortest, longest),
        targets=targets,
        nights=nights,
        slots=slots,
        weather=[_weather(draw) for _ in slots],
        events=[
            event("instrument_fault", draw.randrange(start, end), end, multipliers=(1, 1, 1, draw.mostly(0.5, 0, 9))),
            event("terrain_obstruction", start, end, Sector(0, draw.mostly(40, 360), 0, draw.mostly(40, 90))),
        ],
        bulletins=[_notification(draw, "bulletin", slot.start_utc) for slot in slots if draw.mostly(True, False)],
        forecasts=[_notification(draw, "forecast", start)],
        requests=[_request(draw, number, when, end, len(targets)) for number, when in enumerate(sorted(issued))],
        data_loss=draw.mostly(None, DataLoss("loss", draw.randrange(start, end), 0.0, draw.choice((0, 0.5, 1)), 1.0)),
        pointing_offset_deg=draw.mostly((0.0, 0.0), (0.1, -0.1), (50.0, 200.0)),
    )


def with_holes(seed):
    """A `tamper` for `play`, which now and then drops or nulls a side matter of a snapshot."""
    draw = Draws(seed)

    def holed(record, keys):
        record = dict(record)
        for key in keys & record.keys() if draw.mostly(False, True) else ():
            record.update({key: None}) if draw.random() < 0.5 else record.pop(key)
        return record

    def tamper(payload):
        if "now_utc" not in payload:
            return holed(payload, {"schema_version"})
        requests = [holed(each, {"remaining_count"}) for each in payload["active_requests"]]
        requests = [{**each, "target_ids": [*each["target_ids"], *draw.mostly([], ["?"])]} for each in requests]
        key = draw.choice(("active_requests", "new_messages", "wallclock", "latest_bulletin", "running_total"))
        return holed({**payload, "active_requests": requests}, {key})

    return tamper


def _calendar(draw, start):
    slot_seconds, nights, slots = draw.mostly(900, 1, 100, 7200), [], []
    for number in range(draw.choice((1, 2, 3))):
        first, dusk = len(slots), start + number * DAY_SECONDS
        times = [dusk + slot_seconds * index for index in range(draw.mostly(5, 1, 12))]
        slots += [Slot(f"N{number}-S{index}", number, when, when + slot_seconds) for index, when in enumerate(times)]
        dawn = slots[-1].end_utc + draw.mostly(0, -slot_seconds // 2, -slot_seconds, 1000)
        nights.append(Night(f"N{number}", "", dusk, dawn, dusk + draw.mostly(0, -500), dawn, range(first, len(slots))))
    return nights, slots


def _targets(draw, ra_deg, dec_deg):
    spread_deg, flux, weight = draw.mostly(4, 0, 180), draw.mostly(1, 0, 1e-9, 1e9), draw.mostly(1, 0, 1e-9, 1e9)
    required_share = draw.mostly(0.1, 0, 1)
    return [
        Target(
            f"T{number}",
            position(draw.gauss(ra_deg, spread_deg) % 360, max(-90, min(90, draw.gauss(dec_deg, spread_deg)))),
            "Star",
            flux * draw.mostly(draw.uniform(0.2, 3), 0),
            weight * draw.mostly(1.0, 0),
            draw.random() < required_share,
        )
        for number in range(draw.mostly(60, 1, 2))
    ]


def _scoring(draw):
    multipliers = {name: draw.mostly(1.1, 0, 1, 0.5, 1e6) for name in ("DARK", "BRIGHT", "BACKUP")}
    return changed(
        {key: draw.mostly(1, 1e-6, 1e6) for key in ("q0", "flux_zero_point")},
        {"airmass_exponent": draw.mostly(0.6, 0, 10)},
        {"lunar_model": {"maximum_penalty": draw.mostly(0.5, 1), "altitude_exponent": draw.mostly(1, 0, 10)}},
        {"lunar_model": {"angular_decay_scale_deg": draw.mostly(30, 1e-6, 1e9)}},
        {"program": {"multipliers": multipliers, "mismatch_multiplier": draw.mostly(1, 0, 2)}},
        {"program": {"bands": {"DARK": draw.mostly(0.65, 0, 1e6), "BRIGHT": draw.mostly(0.4, 0, 2)}}},
        {"required": {"penalty_per_missing": draw.mostly(50, 0), "observed_factor_threshold": draw.mostly(0.5, 0, 1)}},
        {"reporting": {"correct_reward": draw.mostly(100, 0, -100), "false_penalty": draw.mostly(-150, 0, 150)}},
        {"reporting": {"false_report_free_allowance": draw.mostly(2, 0, 1, 10**9)}},
        {"reporting": {"max_consecutive_reports": draw.mostly(32, 0, 1)}},
    )


def _weather(draw):
    return draw.mostly(Weather(*(draw.mostly(1.0, 0.3, 0.005, 50.0) for _ in range(3)), draw.mostly(1.0, 0)), None)


def _notification(draw, record_type, when):
    def notice():
        usual = {"event_kind": draw.choice(KINDS), "direction": draw.choice(("ALL", "N", "SE", "up"))}
        return draw.mostly({**usual, "nights": draw.mostly([""], None, 7)}, *ODD_NOTICES)

    notices = [notice() for _ in range(draw.choice((0, 0, 1, 3)))]
    record_type = draw.mostly(record_type, "memo")
    return Notification(when, {"record_type": record_type, "issued_at_utc": format_utc(when), "notices": notices})


def _request(draw, number, when, end, target_count):
    targets = tuple(draw.sample(range(target_count), min(target_count, 4)))
    minimum, threshold, reward = draw.randint(1, len(targets)), draw.mostly(0.5, 0, 1), draw.mostly(100.0, 0.0, 1e9)
    return Request(f"R{number}", when, draw.randint(when + 1, end), targets, minimum, threshold, reward, "")
