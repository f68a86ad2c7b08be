"""Cards for tests: generated ones, and a plain one whose figures can be worked out by hand."""

import dataclasses
import functools
import shutil
from pathlib import Path

from challenge.formats.timestamps import DAY_SECONDS, parse_utc
from challenge.games.fibres.cards.configs import with_defaults
from challenge.games.fibres.cards.designs import BUNDLED, bundled_spec, changed, event_counts, spec_of
from challenge.games.fibres.cards.generate.folder import generate_card
from challenge.games.fibres.cards.load import load_card
from challenge.games.fibres.cards.records import Card, Event, Instrument, Request, Target
from challenge.world.nights import Night, Slot, Weather
from challenge.world.sky import position
from tests.support import scratch

# Four nights with everything in them: weather by sector, terrain, faults, a request, a data loss and an offset.
EVENTFUL = changed(
    BUNDLED["v4-demo"][1],
    {"nights": 4, "card": {"name": "eventful", "stress": True}, "weather": event_counts(1, 3, 1, 1, 0, 2, 1, 2)},
    {"footprint": {"total_area_deg2": 60}, "targets": {"total_count": 300}},
    {
        "weather": {
            "stress_tests": {"data_loss": {"trigger": "fixed_date", "date": "2026-10-04", "window_max_fraction": 1}}
        }
    },
)


@functools.cache
def eventful(seed=1):
    """A loaded card, shared between tests: copy its folder before you change a file."""
    return card_of(spec_of("eventful", seed, EVENTFUL))


def card_of(spec):
    generate_card(spec, folder := scratch() / "card")
    return load_card(folder)


def copy_of(card):
    return Path(shutil.copytree(card.folder, scratch() / "card"))


START = parse_utc("2026-10-02T00:00:00Z")
DAWN = START + 3600
SECOND_NIGHT = START + DAY_SECONDS
END = SECOND_NIGHT + 3600


def plain(*targets, scoring=(), **changes):
    """Two nights of four slots at latitude 60, with 16 fibres of one square degree.

    There is no Moon, the airmass does not count and the quality is 1, so a factor is flux * seconds / 900.
    """
    amounts = {"q0": 1, "flux_zero_point": 1, "airmass_exponent": 0, "lunar_model": {"maximum_penalty": 0}}
    site = {"name": "plain", "latitude_deg": 60.0, "longitude_deg": 0.0, "utc_offset_hours": 0.0}
    starts = START, SECOND_NIGHT
    card = Card(
        folder=Path(),
        config={"name": "plain", "site": site, "minimum_altitude_deg": 30.0},
        scoring=with_defaults(changed(bundled_spec("v4-a").scoring, amounts, dict(scoring))),
        instrument=Instrument(16, 1.0, 0.0, 60, 3600),
        footprint={},
        targets=[target._replace(target_id=f"T{index}") for index, target in enumerate(targets or [star()])],
        nights=[Night(f"N{n}", "", t, t + 3600, t, t + 3600, range(4 * n, 4 * n + 4)) for n, t in enumerate(starts)],
        slots=[Slot(f"N{n}-S{k}", n, t + 900 * k, t + 900 * k + 900) for n, t in enumerate(starts) for k in range(4)],
        weather=[Weather(1, 1, 1, 1)] * 8,
        events=[],
        bulletins=[],
        forecasts=[],
        requests=[],
    )
    return dataclasses.replace(card, **changes)


def star(flux=1.0, weight=1.0, required=False, ra_deg=0.0, dec_deg=90.0):
    """By default at the pole, where it stays at altitude 60 and azimuth 0."""
    return Target("", position(ra_deg, dec_deg), "Star", flux, weight, required)


def event(event_type, start_utc=START, end_utc=END, sector=None, multipliers=(1, 1, 1, 1), **others):
    return Event(
        f"{event_type}-{start_utc}", event_type, start_utc, end_utc, sector, multipliers=Weather(*multipliers), **others
    )


def request(*targets, issued_utc=START, deadline_utc=DAWN, minimum=1, request_id="R"):
    return Request(request_id, issued_utc, deadline_utc, targets, minimum, 0.5, 100.0, "why")


def look(target=0, seconds=900, **fields):
    """An observe that has the pole in the middle of fibre 9."""
    pointing, assignments = {"alt_deg": 59.5, "az_deg": 1.0}, {"9": f"T{target}"}
    return {
        "action": "observe",
        "pointing": pointing,
        "assignments": assignments,
        "duration_seconds": seconds,
        **fields,
    }


def wait(seconds):
    return {"action": "wait", "duration_seconds": seconds}


REPORT = {"action": "report"}
