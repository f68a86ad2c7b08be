"""The model's client against a loopback server. Requests to the vendors' own addresses are built, and never sent."""

import contextlib
import io
import json
import math
import time
import unittest
from email.utils import formatdate
from unittest import mock

from challenge.agents.importing import wrapper_imports
from challenge.games.tiles.wrapper import WRAPPER
from tests.loopback import chat, reply, serve
from tests.support import scratch

with wrapper_imports(WRAPPER):
    from model_api import CallError, Question, build_request
    from model_client import client_from
    from model_log import Log
    from model_schema import list_of, object_of, one_of, text
    from model_settings import ModelConfigurationError, filled, provider_of, read_key, read_settings, wants_model

KEY = "sk-test-0123456789"
SCHEMA = object_of(sky=one_of(["clear", "cloudy"]), words=list_of(text(3), 2))
ANSWER = {"sky": "clear", "words": []}
QUESTION = Question("notes", "2026-11-02T00:30:00Z", "Describe the sky.", "今晚?", SCHEMA)
PLATFORM = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "https://proxy.example/v1", "OPENAI_MODEL": "k3"}


def checked(answer):
    if answer.get("sky") not in ("clear", "cloudy"):
        raise CallError("does not fit the schema")
    return answer


def built(variables, wanted="json_schema"):
    return build_request(read_settings(provider_of(variables), variables), KEY, QUESTION, wanted)


class SettingsTest(unittest.TestCase):
    def test_kimi_is_set_by_its_own_variables_or_by_the_platform_s(self):
        own = {"KIMI_API_KEY": KEY, "KIMI_BASE_URL": "https://proxy.example/v1", "KIMI_MODEL": "k3"}
        for variables in (own, {**own, "MODEL_PROVIDER": "kimi"}, {**PLATFORM, "MODEL_PROVIDER": "kimi"}):
            self.assertTrue(wants_model(variables, platform_counts=True))
            url, _, body = built(variables)
            self.assertEqual((url, body["model"]), ("https://proxy.example/v1/chat/completions", "k3"))
            self.assertEqual(read_key(provider_of(variables), variables), KEY)

    def test_the_platform_s_key_goes_to_no_other_address(self):
        with self.assertRaisesRegex(ModelConfigurationError, "MOONSHOT_API_KEY"):
            read_key("moonshot", {**PLATFORM, "MODEL_BASE_URL": "https://other.example/v1"})

    def test_what_turns_a_model_on(self):
        cases = [
            ({}, False, False),
            ({"OPENAI_API_KEY": " ", "MODEL_PROVIDER": ""}, False, False),
            (PLATFORM, True, False),
            ({"ANTHROPIC_API_KEY": KEY}, True, False),
            ({**PLATFORM, "MODEL_PROVIDER": "openai"}, True, True),
            ({**PLATFORM, "MODEL_PROVIDER": "Deterministic"}, False, False),
            ({**PLATFORM, "MODEL_PROVIDER": "openai", "OBSERVER_MODEL_DISABLED": "1"}, False, False),
        ]
        for variables, fibres, tiles in cases:
            with self.subTest(variables):
                wanted = [wants_model(filled(variables), platform_counts=counts) for counts in (True, False)]
                self.assertEqual(wanted, [fibres, tiles])

    def test_where_a_key_goes(self):
        ours = {"MODEL_BASE_URL": "http://own.example", "MODEL_NAME": "m1"}
        anthropic = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_MODEL": "c", "OPENAI_BASE_URL": "https://proxy.example"}
        cases = [
            (PLATFORM, "https://proxy.example/v1/chat/completions", "k3"),
            ({**PLATFORM, "MODEL_PROVIDER": "openai"}, "https://proxy.example/v1/chat/completions", "k3"),
            ({**PLATFORM, "MODEL_API_MODE": "responses"}, "https://proxy.example/v1/responses", "k3"),
            ({**PLATFORM, **ours}, "http://own.example/chat/completions", "m1"),
            ({"OPENAI_API_KEY": KEY, "OPENAI_MODEL": "g"}, "https://api.openai.com/v1/chat/completions", "g"),
            ({"MODEL_PROVIDER": "openai", "MODEL_NAME": "g"}, "https://api.openai.com/v1/responses", "g"),
            (anthropic, "https://api.anthropic.com/v1/messages", "c"),
        ]
        for variables, url, name in cases:
            with self.subTest(variables):
                request = built(variables)
                self.assertEqual((request[0], request[2]["model"]), (url, name))

    def test_options_are_sent_only_if_set_or_demanded(self):
        options = {"LLM_TEMPERATURE": "0", "LLM_SEED": "0", "LLM_MAX_TOKENS": "99"}
        cases = [
            (PLATFORM, {}, {"temperature": 0, "seed": 0, "max_tokens": 99}),
            ({"OPENAI_MODEL": "g"}, {}, {"temperature": 0, "seed": 0, "max_completion_tokens": 99}),
            ({**PLATFORM, "MODEL_API_MODE": "responses"}, {}, {"temperature": 0, "max_output_tokens": 99}),
            ({"ANTHROPIC_MODEL": "c"}, {"max_tokens": 4096}, {"temperature": 0, "max_tokens": 99}),
        ]
        for variables, unset, when_set in cases:
            for extra, expected in (({}, unset), (options, when_set)):
                body = built({**variables, **extra}, wanted="")[2]
                sent = {name: body[name] for name in body.keys() - {"model", "messages", "input", "system"}}
                self.assertEqual(sent, expected)

    def test_each_api_gets_the_schema_in_its_own_form(self):
        self.assertEqual(built(PLATFORM)[2]["response_format"]["json_schema"]["schema"], SCHEMA)
        self.assertEqual(built({**PLATFORM, "MODEL_API_MODE": "responses"})[2]["text"]["format"]["schema"], SCHEMA)
        schema = built({"ANTHROPIC_MODEL": "c"})[2]["output_config"]["format"]["schema"]
        self.assertEqual(schema["properties"]["words"], {"type": "array", "items": {"type": "string"}})

    def test_a_bad_setting_is_named_and_not_quoted(self):
        for name in (
            "OPENAI_BASE_URL",
            "LLM_SEED",
            "LLM_MAX_TOKENS",
            "LLM_MAX_CALLS",
            "LLM_TEMPERATURE",
            "MODEL_REPLAY",
        ):
            with self.subTest(name), self.assertRaisesRegex(ModelConfigurationError, name) as caught:
                client_from({**PLATFORM, name: KEY}, Log(None), 1)
            self.assertNotIn(KEY, str(caught.exception))


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.stderr = io.StringIO()
        redirection = contextlib.redirect_stderr(self.stderr)
        redirection.__enter__()
        self.addCleanup(redirection.__exit__, None, None, None)
        sleep = mock.patch("time.sleep")
        self.sleep = sleep.start()
        self.addCleanup(sleep.stop)

    def start(self, *replies, **variables):
        """A client whose server gives `replies` in turn, and then the last again."""
        self.server = serve(self, lambda request: replies[min(len(replies), len(self.server.requests)) - 1])
        self.log_path = scratch() / "model_log.jsonl"
        addresses = {"OPENAI_BASE_URL": self.server.url, "ANTHROPIC_BASE_URL": self.server.url}
        self.client = client_from({**PLATFORM, **addresses, **variables}, Log(str(self.log_path)), 50)

    def ask(self, question=QUESTION, seconds=math.inf):
        return self.client.ask(question, checked, time.monotonic() + seconds)

    def test_it_names_itself_and_reads_content_that_is_a_list(self):
        self.start(chat([{"type": "text", "text": part} for part in ('{"sky": "clear",', '"words": []}')]))
        self.assertEqual(self.ask(), ANSWER)
        self.assertRegex(self.server.requests[0].headers["user-agent"], "^agent-observer")

    def test_it_asks_for_any_object_where_a_schema_is_refused_and_then_for_no_format(self):
        refusal = reply({"error": {"message": "no such response_format"}}, 400)
        for refusals, formats in ((1, ["json_object"] * 2), (2, ["json_object", None, None])):
            self.start(*[refusal] * refusals, chat(ANSWER), LLM_MAX_RETRIES="0")
            self.assertEqual([self.ask(), self.ask()], [ANSWER, ANSWER])
            asked = [request.json.get("response_format", {}).get("type") for request in self.server.requests]
            self.assertEqual(asked, ["json_schema", *formats])
            self.assertEqual((self.client.failures, self.stderr.getvalue()), ({}, ""))

    def test_another_refusal_keeps_the_schema_and_shows_its_reason_without_the_key(self):
        self.start(reply({"error": {"message": f"no such model\nfor {KEY}"}}, 400))
        self.assertEqual([self.ask(), self.ask()], [None, None])
        self.assertEqual(
            ["response_format" in request.json for request in self.server.requests], [True, True, False] * 2
        )
        self.assertEqual(self.client.failures, {"HTTP 400": 2})
        self.assertEqual(self.stderr.getvalue().count("HTTP 400 (no such model for ***)"), 1)
        self.assertNotIn(KEY, self.log_path.read_text(encoding="utf-8"))

    def test_it_pauses_as_long_as_retry_after_says(self):
        for header in ("3000", formatdate(time.time() + 3000, usegmt=True)):
            self.start(reply({}, 429, **{"Retry-After": header}), chat(ANSWER))
            self.assertEqual(self.ask(), ANSWER)
            self.assertAlmostEqual(self.sleep.call_args[0][0], 3000, delta=300)

    def test_it_does_not_call_again_while_retry_after_outlasts_its_time(self):
        self.start(reply({}, 429, **{"Retry-After": "3000"}), chat(ANSWER))
        self.assertEqual([self.ask(seconds=600), self.ask(seconds=600)], [None, None])
        self.assertEqual(len(self.server.requests), 1)

    def test_it_tells_the_kinds_of_useless_reply_apart(self):
        responses, anthropic = {"MODEL_API_MODE": "responses"}, {"MODEL_PROVIDER": "claude", "MODEL_NAME": "c"}
        cases = [
            ("reply cut off", {}, {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}),
            ("reply cut off", responses, {"output": [], "incomplete_details": {"reason": "max_output_tokens"}}),
            ("reply cut off", anthropic, {"content": [{"text": "{"}], "stop_reason": "max_tokens"}),
            ("empty reply", {}, {"choices": [{"message": {"content": None}, "finish_reason": "stop"}]}),
            ("empty reply", anthropic, {"content": []}),
            ("refused by the model", {}, {"choices": [{"message": {"refusal": "I cannot."}}]}),
            ("refused by the model", responses, {"output": [{"content": [{"refusal": "I cannot."}]}]}),
            ("does not fit the schema", {}, {"choices": [{"message": {"content": "{}"}}]}),
            ("unreadable answer", {}, b"<html>Please log in</html>"),
            ("reply over 1 MiB", {}, b" " * 2**21),
        ]
        for cause, variables, body in cases:
            with self.subTest(cause, **variables):
                self.start(reply(body), ANTHROPIC_API_KEY=KEY, **variables)
                self.assertEqual((self.ask(), self.client.failures), (None, {cause: 1}))

    def test_the_budget_counts_retries(self):
        self.start(reply({}, 503), LLM_MAX_CALLS="3", LLM_MAX_RETRIES="1")
        self.assertEqual([self.ask() for _ in range(4)], [None] * 4)
        self.assertEqual(len(self.server.requests), 3)

    def test_a_log_replays_with_its_failures_and_no_server(self):
        self.start(reply({}, 400), reply({}, 503), chat(ANSWER), chat("Sorry \ud83d"), reply({}, 401))
        questions = [QUESTION._replace(prompt=f"第 {number} 问") for number in range(3)]
        live = [self.ask(question) for question in questions], self.client.calls, self.client.failures
        self.assertEqual(live, ([ANSWER, None, None], 5, {"HTTP 503": 1, "unreadable answer": 1, "HTTP 401": 1}))
        second_log = scratch() / "again.jsonl"
        self.client = client_from({"MODEL_REPLAY": str(self.log_path)}, Log(str(second_log)), 50)
        self.assertEqual(
            ([self.ask(question) for question in questions], self.client.calls, self.client.failures), live
        )
        self.assertEqual((len(self.server.requests), second_log.read_bytes()), (5, self.log_path.read_bytes()))
        self.assertIsNone(self.ask())
        self.assertEqual(self.client.failures["not in the replayed log"], 1)

    def test_without_a_file_the_log_is_on_stderr_and_replays_from_there(self):
        server = serve(self, lambda request: chat(ANSWER))
        self.client = client_from({**PLATFORM, "OPENAI_BASE_URL": server.url}, Log(None), 50)
        self.ask()
        entries = [json.loads(line) for line in self.stderr.getvalue().splitlines()]
        self.assertEqual((entries[1]["instructions"], entries[2]["prompt"]), (QUESTION.instructions, QUESTION.prompt))
        (path := scratch() / "agent.log").write_text(f"other words\n{self.stderr.getvalue()}", encoding="utf-8")
        self.client = client_from({"MODEL_REPLAY": str(path)}, Log(None), 50)
        self.assertEqual((self.ask(), len(server.requests)), (ANSWER, 1))
