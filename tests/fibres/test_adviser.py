"""The adviser: the rules' facts reach the ranker, and a model on a loopback server reads what they leave."""

import contextlib
import copy
import io
import json
import unittest
from unittest import mock

from challenge.formats.timestamps import format_utc, parse_utc
from challenge.games.fibres.cards.troubles import JOB, read_troubles
from challenge.games.fibres.notes.marking import samples
from challenge.games.fibres.notes.reading import fact_record
from challenge.games.fibres.suites import Case, miniature, station_design
from challenge.run.model_log import MODEL_LOG_FILE, failure_warning, model_lines, read_model_log
from tests.fibres.cards import card_of
from tests.fibres.logs import ISSUED_AT_UTC, OFFSET_HOURS, short
from tests.fibres.oracle import answering
from tests.fibres.ranker import agent, play
from tests.loopback import chat, reply, serve
from tests.support import scratch

DAY = 86_400
DUSK_UTC = parse_utc(ISSUED_AT_UTC)
NIGHTS = [(DUSK_UTC + day * DAY, DUSK_UTC + day * DAY + 8 * 3600) for day in range(30)]
TICKET = "WO-7 | K7 | 11/5 | 22:00 | approved"  # the rules do not know what K7 is
JOB_ANSWER = {"line": "1", "kind": "job", "start": "11/5 22:00"}


def publication(nights=NIGHTS, utc_offset_hours=OFFSET_HOURS):
    nights = [{"observing_start_utc": format_utc(start), "observing_end_utc": format_utc(end)} for start, end in nights]
    return {"site": {"utc_offset_hours": utc_offset_hours}, "survey": {"nights": nights}}


def snapshot(*reasons, now_utc=DUSK_UTC, **wallclock):
    head = {"record_type": "observation_request", "issued_at_utc": format_utc(now_utc)}
    messages = [{**head, "request_id": f"R{now_utc}", "reason": reason} for reason in reasons]
    return {"now_utc": format_utc(now_utc), "new_messages": messages, "wallclock": wallclock}


def shorts(facts):
    return [short(fact_record(fact)) for fact in facts]


class WithoutModel(unittest.TestCase):
    def test_the_facts_are_the_same_object_until_they_change(self):
        adviser = agent.logs.adviser.Adviser(publication())
        facts = adviser.advise(snapshot("11/5 22:00 动导星相机。"))
        self.assertEqual(shorts(facts), ["F 11-05 22:00"])
        for odd in (snapshot("今晚晴。"), snapshot(None), {"new_messages": None}, {}, {"new_messages": [None, 3, {}]}):
            self.assertIs(adviser.advise(odd), facts)
        twin = copy.deepcopy(adviser)
        self.assertEqual(twin.advise(snapshot("11/5 22:00 那次导星相机取消了。")), ())
        self.assertIs(adviser.advise({}), facts)

    def test_a_station_card_s_jobs_are_reported_when_they_start(self):
        card = card_of(Case("station", 2, station_design(miniature("b", 3), "b")).recipe())
        starts_utc = [trouble.start_utc for trouble in read_troubles(card.folder) if trouble.kind == JOB]
        run = play(card, steps=100)
        self.assertTrue(starts_utc)
        for start_utc in starts_utc:
            self.assertTrue(any(0 <= row.start_utc - start_utc <= 60 for row in run.reports), format_utc(start_utc))


class WithModel(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.stderr = stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        self.sleep = stack.enter_context(mock.patch("time.sleep"))

    def start(self, *replies, respond=None, card=None, vendor="OPENAI", **variables):
        """Its server gives `replies` in turn, and then the last again. A list stands for the facts of an answer."""
        replies = [chat({"facts": each}) if isinstance(each, list) else each for each in replies]
        self.server = serve(self, respond or (lambda _: replies[min(len(self.server.requests), len(replies)) - 1]))
        self.folder = scratch()
        platform = {f"{vendor}_API_KEY": "none", f"{vendor}_BASE_URL": self.server.url, f"{vendor}_MODEL": "m"}
        variables = {**platform, "MODEL_LOG": str(self.folder / MODEL_LOG_FILE), **variables}
        return agent.logs.adviser.Adviser(card or publication(), variables)

    def prompt(self, index=-1):
        return json.loads(self.server.requests[index].json["messages"][-1]["content"])

    def test_it_gets_only_what_the_rules_left_and_its_fact_is_unsure(self):
        adviser = self.start([{**JOB_ANSWER, "line": "3"}])
        adviser.advise(snapshot("今晚晴。\n11/8 23:00 动导星相机。"))
        self.assertEqual(self.server.requests, [])
        job, known = adviser.advise(snapshot(f"「K7」和「W3」是新台账的叫法。\n11/6 22:00 到 3:00 有薄云。\n{TICKET}"))
        self.assertEqual(shorts([job]), ["F 11-05 22:00"])
        self.assertEqual((job.is_sure, job.by_model, job.quote, known.is_sure), (False, True, TICKET, True))
        self.assertEqual(self.prompt()["to_read"], ["1", "3"])
        self.assertEqual(self.prompt()["known_facts"], ["job: 11/8 23:00动导星相机。"])
        adviser.advise(snapshot(TICKET, now_utc=DUSK_UTC + DAY))
        self.assertIn("新台账", self.prompt()["legends"])

    def test_the_rules_do_the_arithmetic(self):
        cases = (
            ("K7 | 11/6 | 02:00 | all in UTC", {"kind": "job", "start": "11/6 02:00"}, ["F 11-05 22:00"]),
            ("K7 | 11/6 | 02:00", {"kind": "job", "start": "11/6 02:00 UTC"}, ["F 11-05 22:00"]),  # by a standing rule
            ("K7 | 11/5 22:00 | +45 min", {**JOB_ANSWER, "later_by": "45 min"}, ["F 11-05 22:45"]),
            (
                "Z0 | 11/5 | 23:00 | 2 hours",
                {"kind": "stop", "start": "11/5 23:00", "end": "2 hours"},
                ["P 11-05 23:00 11-06 01:00"],
            ),
            (
                "W3 | 11/5 那晚 | 1:00-1:15, 2:00-2:30",
                {"kind": "test", "start": "11/5 那晚 1:00-1:15, 2:00-2:30"},
                ["P 11-06 01:00 01:15", "P 11-06 02:00 02:30"],
            ),
            ("harvest poor ever since 20:15", {"kind": "drop", "start": "20:15"}, ["F 11-02 20:15"]),
        )
        for line, answer, facts in cases:
            with self.subTest(line):
                self.assertEqual(shorts(self.start([{**answer, "line": 1}]).advise(snapshot(line))), facts)

    def test_only_what_is_unusable_is_dropped_and_the_log_says_why(self):
        sound = {**JOB_ANSWER, "end": None, "clock": "UTC", "certainty": "rumor"}
        made_up = {**JOB_ANSWER, "start": "2026-11-06T02:00:00Z"}
        answers = [
            sound,
            made_up,
            {**JOB_ANSWER, "kind": "rumor"},
            {**JOB_ANSWER, "start": "soon"},
            {**JOB_ANSWER, "line": "9"},
            "job",
        ]
        self.assertEqual(shorts(self.start(answers).advise(snapshot(TICKET))), ["F 11-05 22:00"])
        shown = "\n".join(model_lines(read_model_log(self.folder)))
        for why in (
            "not in the log: .*2026-11-06T02",
            "kind is unknown",
            "cannot be read",
            "names no line",
            "not a JSON",
        ):
            self.assertRegex(shown, f"dropped, as .*{why}")

    def test_it_can_cast_doubt_on_a_sure_fact_but_not_remove_it(self):
        for believe, is_sure in (("later", False), ("earlier", True)):
            adviser = self.start([{**JOB_ANSWER, "kind": "cancelled"}], chat({"believe": believe}))
            adviser.advise(snapshot("11/5 22:00 动导星相机。"))
            [job] = adviser.advise(snapshot("WO-7 | K7 | 11/5 | 22:00 | void"))
            self.assertEqual((job.is_sure, job.by_model), (is_sure, not is_sure))
            self.assertIn("导星相机", self.prompt()["earlier"])

    def test_it_can_take_back_its_own_fact_and_the_log_says_so(self):
        adviser = self.start([JOB_ANSWER], [{**JOB_ANSWER, "kind": "cancelled"}])
        adviser.advise(snapshot(TICKET))
        self.assertEqual(adviser.advise(snapshot(TICKET.replace("approved", "void"), now_utc=DUSK_UTC + DAY)), ())
        self.assertEqual(len(self.server.requests), 2)  # there is nothing to dispute
        self.assertRegex("\n".join(model_lines(read_model_log(self.folder))), "F1: fault .*, later withdrawn")

    def test_kimi_s_variables_turn_it_on(self):
        for settings in ({"vendor": "KIMI"}, {"MODEL_PROVIDER": "kimi"}):
            self.assertEqual(shorts(self.start([JOB_ANSWER], **settings).advise(snapshot(TICKET))), ["F 11-05 22:00"])

    def test_it_waits_for_a_model_that_reasons_and_for_a_busy_server(self):
        adviser = self.start(reply({}, 429), reply({}, 429), [JOB_ANSWER])
        self.assertEqual(shorts(adviser.advise(snapshot(TICKET))), ["F 11-05 22:00"])
        self.assertEqual([round(call.args[0]) for call in self.sleep.call_args_list], [0, 5, 10])
        self.assertIn('"timeout_seconds": 240', (self.folder / MODEL_LOG_FILE).read_text(encoding="utf-8"))

    def test_one_log_s_failed_calls_are_not_taken_for_an_outage(self):
        adviser = self.start(*[reply({}, 500)] * 20, [JOB_ANSWER])
        held = [adviser.advise(snapshot(*[TICKET] * (not n), now_utc=DUSK_UTC + 60 * n)) for n in range(3)]
        self.assertEqual([shorts(facts) for facts in held], [[], [], ["F 11-05 22:00"]])

    def test_a_log_that_failed_is_asked_about_again_before_it_matters(self):
        adviser = self.start(*[reply({}, 500)] * 4, [JOB_ANSWER], LLM_MAX_RETRIES="0")
        for seconds in (0, 60, 120, 180, 240, 2 * DAY):
            self.assertEqual(adviser.advise(snapshot(*[TICKET] * (not seconds), now_utc=DUSK_UTC + seconds)), ())
        self.assertEqual(len(self.server.requests), 4)
        self.assertIn("1 of 1 notes went unread", failure_warning(read_model_log(self.folder)))
        self.assertEqual(shorts(adviser.advise(snapshot(now_utc=DUSK_UTC + 3 * DAY))), ["F 11-05 22:00"])
        self.assertNotIn("unread", failure_warning(read_model_log(self.folder)))

    def test_an_outage_over_a_log_s_first_times_does_not_lose_its_last(self):
        lamps = "W3 | 11/2 那晚 | " + ", ".join(f"{hour}:00-{hour}:15" for hour in range(6))
        adviser = self.start(*[reply({}, 500)] * 4, [{**JOB_ANSWER, "line": "2"}], LLM_MAX_RETRIES="0")
        adviser.advise(snapshot(f"{lamps}\n{TICKET}"))
        for seconds in range(900, DAY, 900):
            adviser.advise(snapshot(now_utc=DUSK_UTC + seconds))
        self.assertEqual(len(self.server.requests), 4)
        self.assertEqual(shorts(adviser.advise(snapshot(now_utc=DUSK_UTC + 3 * DAY))), ["F 11-05 22:00"])

    def test_an_answer_that_raises_an_error_costs_only_its_own_log(self):
        adviser = self.start([JOB_ANSWER])
        with mock.patch.object(agent.logs.second_reader, "Answer", side_effect=OverflowError):
            self.assertEqual(adviser.advise(snapshot(TICKET)), ())
        self.assertEqual(shorts(adviser.advise(snapshot(TICKET, now_utc=DUSK_UTC + DAY))), ["F 11-05 22:00"])
        self.assertEqual((len(self.server.requests), self.stderr.getvalue().count("Traceback")), (2, 1))

    def test_it_says_when_its_calls_are_used_up(self):
        adviser = self.start([JOB_ANSWER], LLM_MAX_CALLS="1")
        adviser.advise(snapshot(TICKET))
        adviser.advise(snapshot(TICKET, now_utc=DUSK_UTC + DAY))
        self.assertIn("not asked, since LLM_MAX_CALLS is used up", failure_warning(read_model_log(self.folder)))

    def test_a_server_that_fails_half_of_its_calls_loses_no_fact(self):
        [sample] = samples(3, reworded=True)
        readings = []
        for failing_share in (0, 0.5):
            respond = answering([(sample.logs, sample.utc_offset_hours)], failing_share=failing_share)
            card = publication(sample.nights, sample.utc_offset_hours)
            adviser = self.start(respond=lambda request, respond=respond: respond(request.body), card=card)
            readings.append(
                [
                    adviser.advise(snapshot(log["reason"], now_utc=parse_utc(log["issued_at_utc"])))
                    for log in sample.logs
                ]
            )
        self.assertGreater(read_model_log(self.folder)["failures"], 0)
        self.assertGreater(sum(fact.by_model for fact in readings[0][-1]), 10)
        self.assertEqual(*readings)

    def test_it_goes_by_the_real_time_that_is_left_and_says_when_it_stops(self):
        clock = {"clock_mode": "cpu", "remaining_real_cpu_seconds": 900}
        self.assertTrue(self.start([JOB_ANSWER]).advise(snapshot(TICKET, wall_remaining_seconds=600, **clock)))
        for wallclock, why in (
            ({**clock, "wall_remaining_seconds": 200}, "needs the real time"),
            ({"clock_mode": "wall"}, "charges"),
        ):
            self.assertEqual(self.start([JOB_ANSWER]).advise(snapshot(TICKET, **wallclock)), ())
            self.assertEqual(self.server.requests, [])
            self.assertIn(why, failure_warning(read_model_log(self.folder)))
            self.assertIn(why, self.stderr.getvalue())

    def test_a_replay_needs_no_server_and_skips_a_damaged_line(self):
        facts = self.start(reply({}, 500), [JOB_ANSWER]).advise(snapshot(TICKET))
        log = self.folder / MODEL_LOG_FILE
        log.write_text(
            log.read_text(encoding="utf-8") + '{"model_log": "note", "text": "see [link]\n', encoding="utf-8"
        )
        adviser = self.start(reply({}, 500), MODEL_REPLAY=str(log))
        self.assertEqual(adviser.advise(snapshot(TICKET)), facts)
        adviser.advise(snapshot(TICKET.replace("11/5", "11/6")))
        self.assertEqual(self.server.requests, [])
        self.assertRegex(
            failure_warning(read_model_log(self.folder)), "line 6 .* is skipped.*1 with not in the replayed"
        )
