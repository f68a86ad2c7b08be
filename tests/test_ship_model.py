"""The optional model, in a real agent process, against a loopback endpoint."""

import itertools
import json
import time
import unittest

from challenge.paths import AGENT_DIR
from tests.agent_folders import agent_folder, command
from tests.loopback import chat, reply, serve
from tests.support import FULL, kit, scratch, tiny

KEY = "sk-test-0123456789"
OUR_STRATEGY = {"my_strategy.py": (AGENT_DIR / "my_strategy.py").read_text(encoding="utf-8")}


def last_candidate(request, **changes):
    messages = request.json.get("messages") or request.json["input"]
    candidate = json.loads(messages[-1]["content"])["candidates"][-1]
    return json.dumps({"action": "observe", **candidate, "reason": f"last, says {KEY}", **changes})


class ModelTest(unittest.TestCase):
    def play(self, answer, *flags, files=None, **variables):
        """The summary's record of the model. Every run must finish, and keep the key to itself."""
        self.server, out = serve(self, answer), scratch()
        settings = {
            **{"MODEL_PROVIDER": "local", "MODEL_NAME": "m1", "MODEL_API_KEY": KEY, "LLM_MAX_RETRIES": 0},
            **{"MODEL_BASE_URL": f"{self.server.url}/v1/", "ANTHROPIC_BASE_URL": self.server.url, **variables},
        }
        agent = agent_folder(
            {".env": "".join(f"{name}={value}\n" for name, value in settings.items()), **(files or {})}
        )
        result = command("run", "--agent", agent, "--scenario", tiny().folder, "--out", out, "--no-replay", *flags)
        self.summary, self.run_record = json.loads(result.stdout), json.loads((out / "run.json").read_bytes())
        self.out, self.stderr = out, result.stderr
        self.log = (out / "agent.log").read_text(encoding="utf-8")
        self.assertEqual((self.summary["termination_reason"], self.summary["fallbacks"]), ("survey_complete", 0))
        written = [path.read_text(encoding="utf-8") for path in out.iterdir() if path.is_file()]
        self.assertNotIn(KEY, "".join([result.stdout, result.stderr, *written]))
        self.assertEqual(self.run_record["model"], self.summary.get("model"))
        return self.run_record["model"]

    def assert_all_accepted(self, model, path):
        calls = len(self.server.requests)
        self.assertEqual((model["calls"], model["accepted"], model["failures"]), (calls, calls, 0))
        self.assertEqual(self.run_record["decision_sources"]["model"], calls)
        self.assertEqual({(request.method, request.path) for request in self.server.requests}, {("POST", path)})
        return self.server.requests[0]

    def test_off_by_default(self):
        self.assertIsNone(self.play(chat, MODEL_PROVIDER=""))
        self.assertEqual(self.server.requests, [])
        self.assertIn("minimal-agent provider=deterministic\n", self.log)

    def test_compatible_endpoint(self):
        model = self.play(
            lambda request: chat(f"<think>{{hm}}</think>```json\n{last_candidate(request)}\n```"),
            MODEL_PROVIDER="Kimi",
            MOONSHOT_API_KEY=KEY,
            LLM_TOP_K_CANDIDATES=1,
        )
        request = self.assert_all_accepted(model, "/v1/chat/completions")
        self.assertEqual((model["provider"], model["name"], model["top_k_candidates"]), ("moonshot", "m1", 1))
        self.assertEqual(request.headers["authorization"], f"Bearer {KEY}")
        self.assertEqual([message["role"] for message in request.json["messages"]], ["system", "user"])
        questions = [json.loads(request.json["messages"][1]["content"]) for request in self.server.requests]
        self.assertEqual({len(question["candidates"]) for question in questions}, {1})
        self.assertIsInstance(questions[0]["decision_sequence"], int)

    def test_openai_responses(self):
        def answer(request):
            thought = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "{hm}"}]}
            message = {"type": "message", "content": [{"type": "output_text", "text": last_candidate(request)}]}
            return reply({"output": [{"type": "reasoning", "content": None}, thought, message]})

        model = self.play(answer, MODEL_PROVIDER="openai", MODEL_API_KEY_ENV="MODEL_API_KEY")
        self.assertEqual(set(self.assert_all_accepted(model, "/v1/responses").json), {"model", "input", "text"})

    def test_anthropic(self):
        def answer(request):
            return reply({"content": [{"type": "thinking"}, {"type": "text", "text": last_candidate(request)}]})

        model = self.play(answer, MODEL_PROVIDER="claude", ANTHROPIC_API_KEY=KEY)
        request = self.assert_all_accepted(model, "/v1/messages")
        self.assertEqual(set(request.json), {"model", "max_tokens", "system", "messages", "output_config"})
        self.assertEqual((request.headers["x-api-key"], request.headers["anthropic-version"]), (KEY, "2023-06-01"))

    def test_every_failure_is_counted_and_left_to_the_strategy(self):
        self.play(chat, MODEL_PROVIDER="none")
        strategy_total = self.summary["total"]
        elsewhere = serve(self, lambda request: reply({}))
        answers = [
            ("HTTP 429", lambda request: reply({"error": KEY}, 429)),
            ("HTTP 503", lambda request: reply({}, 503)),
            ("HTTP 302", lambda request: reply({}, 302, Location=elsewhere.url)),
            ("no connection (RemoteDisconnected)", lambda request: b""),
            ("unreadable answer", lambda request: chat("Clear skies!")),
            ("unreadable answer", lambda request: reply(b"[" * 100_000)),
            ("not an offered candidate", lambda request: chat(last_candidate(request, tile_id="T99999"))),
            ("not an offered candidate", lambda request: chat(last_candidate(request, action="wait"))),
        ]
        for cause, answer in answers:
            with self.subTest(cause):
                model = self.play(answer)
                self.assertEqual(model["failure_causes"], {cause: len(self.server.requests)})
                self.assertEqual((model["accepted"], self.summary["total"]), (0, strategy_total))
        self.assertEqual(elsewhere.requests, [])

    def test_it_rests_during_an_outage(self):
        model = self.play(lambda request: reply({}, 503), "--scenario", "demo-week")
        self.assertEqual((model["calls"], model["fallbacks"]), (10, 10))  # five, then one after each longer rest
        self.assertGreaterEqual(model["skipped"], 1 + 2 + 4 + 8 + 16)

    def test_failed_calls_are_shown_with_the_server_s_reason(self):
        self.play(lambda request: reply({"error": {"message": f"{KEY} is out of credit"}}, 402))
        warning = "calls to the model failed: .* HTTP 402 .{4} is out of credit"
        self.assertRegex(self.stderr, warning)
        self.assertRegex(kit("inspect", self.out).stdout, warning)

    def test_a_run_is_replayed_from_its_own_folder_with_no_server(self):
        self.play(lambda request: chat(last_candidate(request)))
        decisions, calls = (self.out / "decisions.csv").read_bytes(), len(self.server.requests)
        words = "--scenario", tiny().folder, "--out", self.out, "--no-replay", "--replay-model", self.out
        summary = json.loads(command("run", "--agent", agent_folder(), *words).stdout)
        self.assertEqual((summary["model"], len(self.server.requests)), (self.summary["model"], calls))
        self.assertEqual((self.out / "decisions.csv").read_bytes(), decisions)

    @unittest.skipUnless(FULL, "it waits for eleven time-outs")
    def test_a_silent_model_leaves_our_strategy_s_decisions_as_they_are(self):
        def silence(request):
            time.sleep(5)
            return b""

        traces = []
        for provider in ("none", "local"):
            flags = "--scenario", "demo-week", "--wallclock", 60
            self.play(silence, *flags, files=OUR_STRATEGY, MODEL_PROVIDER=provider, LLM_TIMEOUT_SECONDS=1)
            traces.append((self.out / "decisions.csv").read_bytes())
        self.assertEqual((list(self.summary["model"]["failure_causes"]), traces[1]), (["timeout"], traces[0]))

    def test_a_429_is_retried(self):
        count = itertools.count()
        model = self.play(
            lambda request: chat(last_candidate(request)) if next(count) else reply({}, 429), LLM_MAX_RETRIES=1
        )
        self.assertEqual((model["calls"], model["failures"], model["fallbacks"]), (model["accepted"] + 1, 1, 0))

    def test_a_reply_that_never_ends_cannot_use_up_the_wall_clock(self):
        def drip(request):
            yield b"HTTP/1.0 200 OK\r\n\r\n"
            while True:
                time.sleep(0.05)
                yield b" "

        model = self.play(drip, SAC_WALLCLOCK_SECONDS=4, LLM_TIMEOUT_SECONDS=6000, LLM_MAX_RETRIES=9)
        self.assertEqual(model["failure_causes"], {"timeout": 1})

    def test_incomplete_settings_are_named_and_make_no_call(self):
        for name, value in (("MODEL_NAME", ""), ("LLM_TIMEOUT_SECONDS", "nan"), ("MODEL_API_KEY_ENV", KEY)):
            with self.subTest(name):
                self.assertIn(name, self.play(chat, **{name: value})["error"])
                self.assertIn("provider=deterministic fallback (ModelConfigurationError)", self.log)
                self.assertEqual(self.server.requests, [])
