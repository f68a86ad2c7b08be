"""What `inspect` says of troubles, on a plain card whose figures can be worked out by hand."""

# ruff: noqa: RUF001 (Chinese has its own punctuation)

import json
import unittest

from challenge.formats.timestamps import format_utc
from challenge.games import GAMES
from challenge.games.fibres.audit.alerts import is_possible
from challenge.games.fibres.audit.logs import beside_truth
from challenge.games.fibres.audit.troubles import trouble_costs
from challenge.games.fibres.cards.layout import LOGS_FILE, TROUBLES_FILE
from challenge.games.fibres.cards.records import Sector
from challenge.games.fibres.cards.troubles import Trouble
from challenge.games.fibres.episode import FibreEpisode
from challenge.games.fibres.rules.settlement import score_report
from challenge.interface.game import Run
from challenge.world.nights import Weather
from tests.fibres.cards import DAWN, END, REPORT, SECOND_NIGHT, START, event, look, plain, request, star, wait
from tests.support import scratch

GAME = GAMES["fibres"]
NORTH = Sector(330, 30, 0, 90)


def skies(*efficiencies):
    return [each and Weather(1, 1, 1, each) for each in efficiencies]


def run_of(card, *answers):
    run = Run(FibreEpisode(card))
    for answer in answers:
        run.episode.commit(answer)
    return run


def price(ceiling, lost_seconds, untroubled_seconds):
    """Of a lost second, for a run that earned one point: its gap to the ceiling shrinks by a steady factor."""
    gap_without_troubles = ceiling * (1 - 1 / ceiling) ** (1 + lost_seconds / untroubled_seconds)
    return (ceiling - 1 - gap_without_troubles) / lost_seconds


def folder_with(*troubles):
    (path := (folder := scratch()) / TROUBLES_FILE).parent.mkdir()
    path.write_text("".join(json.dumps(trouble.record()) + "\n" for trouble in troubles))
    return folder


def station_run():
    """A lamp test, a job that is reported after half of a slot, wind, and a stop. One exposure earns a point."""
    job = event("instrument_fault", START + 1800, END, multipliers=(1, 1, 1, 0.005))
    wind = event("cold_wave", SECOND_NIGHT, SECOND_NIGHT + 900, NORTH, force_close=True)
    troubles = (
        Trouble("alert", "alert", START, DAWN),
        Trouble("test", "lamp_test", START + 900, START + 1800, light=0.005),
        Trouble(job.event_id, "job", job.start_utc, END, light=0.005),
        Trouble("wind", "wind", wind.start_utc, wind.end_utc, NORTH),
        Trouble("hidden", "alert", wind.start_utc, wind.end_utc),
        Trouble("stop", "stop", END - 1800, END),
    )
    folder = folder_with(*troubles)
    alerts = [
        request(1, request_id="alert"),
        request(1, issued_utc=wind.start_utc, deadline_utc=wind.end_utc, request_id="hidden"),
    ]
    weather = skies(1, 0.005, 0.3, 0.3, 0.005, 0.005, None, None)
    card = plain(star(), star(), folder=folder, weather=weather, events=[job, wind], requests=alerts)
    night = {"action": "wait", "until_utc": "2026-10-03T00:00:00Z"}
    return run_of(card, look(seconds=1200), *[REPORT] * 3, wait(1050), REPORT, night, look(seconds=600), wait(3000))


class CostsTest(unittest.TestCase):
    def test_an_ordinary_fault_costs_its_share_of_the_open_sky_until_it_is_reported(self):
        fault = event("instrument_fault", START + 900, END, multipliers=(1, 1, 1, 0.5))
        card = plain(weather=skies(1, 0.5, None, *[0.5] * 5), events=[fault])
        survey = run_of(card, look(), wait(2250), REPORT, wait(450)).episode.survey
        self.assertEqual(trouble_costs(survey), {fault.event_id: round(675 * price(1.2, 675, 2700 - 675), 6)})

    def test_each_kind_of_trouble_is_priced_by_the_light_that_it_took(self):
        run = station_run()
        lost = {"test": 900 * 0.995, f"instrument_fault-{START + 1800}": 450 * 0.7, "wind": 600}
        rate = price(2.4, sum(lost.values()) + 1800, 6 * 900 - sum(lost.values()))
        costs, audit = trouble_costs(run.episode.survey), GAME.audit(run)
        self.assertEqual(costs, {key: round(each * rate, 6) for key, each in {**lost, "stop": 1800}.items()})
        self.assertEqual(
            [(each["exposures"], each["points_lost"]) for each in audit["station"]["pauses"]],
            [(1, round(300 * rate, 6)), (0, 0)],
        )
        self.assertEqual(
            audit["fault_summary"],
            {
                "begun": 1,
                "reported_share": 1,
                "median_delay_open_minutes": 7.5,
                "points_lost": round(315 * rate, 6),
                "fines": 1,
            },
        )

    def test_troubles_that_meet_take_no_light_twice(self):
        fault = event("instrument_fault", START + 900, END, multipliers=(1, 1, 1, 0.5))
        wind = event("cold_wave", START + 900, DAWN, NORTH, force_close=True)
        folder = folder_with(
            Trouble("cloud", "cloud", START + 900, DAWN, light=0.2), Trouble("wind", "wind", START + 900, DAWN, NORTH)
        )
        card = plain(folder=folder, weather=[Weather(1, 1, 1, 1), *[Weather(1, 0.2, 1, 0.5)] * 7], events=[fault, wind])
        lost = {"cloud": 2160, fault.event_id: 270, "wind": 270}
        costs = trouble_costs(run_of(card, look(), look(seconds=2700)).episode.survey)
        self.assertEqual(costs, {key: round(each * price(1.2, 2700, 900), 6) for key, each in lost.items()})

    def test_the_text_and_a_comparison_count_pauses_and_alerts(self):
        run = station_run()
        text = "\n".join(GAME.audit_lines(GAME.audit(run), False))
        for words in (
            "1 of 1 (100.0 %), the median after 7.5",
            "ran into (1 of 2",
            "0 completed, of 1 that",
            "in 1 fine",
        ):
            self.assertIn(words, text)
        counts = GAME.facts(run, score_report(run.episode.survey, ""))["reports"]
        self.assertEqual(
            [counts[key] for key in ("exposures_in_pauses", "alerts_possible", "alerts_completed")], [1, 1, 0]
        )

    def test_many_faults_are_shortened_to_the_costliest(self):
        faults = [
            event("instrument_fault", START + 60 * n, START + 60 * n + n, multipliers=(1, 1, 1, 0.5))
            for n in range(1, 31)
        ]
        audit = GAME.audit(run_of(plain(weather=skies(*[0.5] * 8), events=faults), look(seconds=3600)))
        short, whole = (
            [line for line in GAME.audit_lines(audit, show_all) if "instrument_fault-" in line]
            for show_all in (False, True)
        )
        self.assertEqual((len(short), len(whole)), (10, 30))
        self.assertIn(faults[-1].event_id, short[0])


class LogsTest(unittest.TestCase):
    job, test = Trouble("job", "job", START + 900, END), Trouble("test", "lamp_test", START + 1800, START + 2700)
    wind, hill = (
        Trouble("wind", "wind", START, DAWN, NORTH),
        Trouble("hill", "hill", START, END, Sector(80, 110, 0, 35)),
    )

    def card(self, reason=""):
        troubles = self.job, self.test, self.wind, self.hill
        lines = [
            {"text": f"on\x1b{each.kind}", "kind": "x", "facts": [{**each.record(), "holds": True}]}
            for each in troubles
        ]
        log = {"request_id": "L", "issued_at_utc": format_utc(START), "reason": reason, "lines": lines}
        ((folder := folder_with(*troubles)) / LOGS_FILE).write_text(json.dumps(log))
        return plain(folder=folder, requests=[request(0, request_id="L")._replace(reason=reason)])

    def test_a_fact_is_right_only_in_kind_time_and_place(self):
        def fact(kind, start_utc=START, end_utc=DAWN, **others):
            times = {"start_utc": format_utc(start_utc), "end_utc": format_utc(end_utc)}
            return {"kind": kind, **times, "is_sure": True, "is_vague": False, **others}

        reading = {
            "faults": [fact("fault", START + 1200), fact("fault", START + 1800)],
            "pauses": [fact("pause", START + 1800, DAWN)],
            "sectors": [fact("sector", from_az_deg=315, to_az_deg=45), fact("sector", from_az_deg=45, to_az_deg=315)],
            "hills": [fact("hill", from_az_deg=67, to_az_deg=113, top_deg=top) for top in (35, 41)],
            "unsure": [fact("pause", START + 1800, START + 2700, is_sure=False)],
            "unread": [],
        }
        marked = beside_truth(self.card(), reading)
        self.assertEqual(
            [each["trouble_id"] for each in marked["read"]], ["job", None, None, "wind", None, "hill", None, "test"]
        )
        self.assertEqual([(each["trouble_id"], each["line"]) for each in marked["missed"]], [("test", 2)])

    def test_inspect_sets_what_the_rules_read_beside_the_truth(self):
        card = self.card("【甲】10/2 0:15 工程组动导星相机，到时报修。\n【甲】10/3 0:30 工程组动导星相机，到时报修。")
        text = "\n".join(GAME.audit_lines(GAME.audit(run_of(card)), False))
        self.assertRegex(text, r"fault +1 +1 +0 +0\n  pause +0 +0 +0 +1")
        self.assertRegex(text, r"(?s)missed +lamp_test .* on lamp_test\n  wrong +fault +2026-10-03T00:30:00Z +-.*right")


class AlertsTest(unittest.TestCase):
    def test_an_alert_is_possible_if_its_targets_fit_one_after_another(self):
        card = plain(star(0.3), star(0.3), star(0.6), star(9, dec_deg=-60))  # two slots, two, one, and never up
        for targets, minimum, possible in (
            ((0, 1), 2, True),
            ((0, 1, 2), 3, False),
            ((0, 2, 3), 2, True),
            ((3,), 1, False),
        ):
            self.assertEqual(is_possible(card, request(*targets, minimum=minimum)), possible, targets)
