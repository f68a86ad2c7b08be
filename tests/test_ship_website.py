"""submit and fetch, against a loopback server that follows the website's API."""

import hashlib
import json
import unittest
from urllib.parse import parse_qs, urlsplit

from challenge.cli.account import RETIRED
from challenge.formats.errors import KitError
from challenge.games.tiles.scenario.load import load_scenario
from challenge.website.client import checked_url
from tests.agent_folders import GREEDY, command
from tests.loopback import reply, serve
from tests.support import copy_of, scratch, tiny

KEY, TOKEN, PASSWORD = "public-key-123", "access-token-456", 'pass "wörd" 789'
LOGIN, ME, UPLOAD = "/auth/v1/token", "/rest/v1/rpc/me", "/storage/v1/object/submissions/"
CREATE, STATUS, QUEUE = "/rest/v1/rpc/create_submission", "/rest/v1/submissions", "/rest/v1/rpc/queue_position"
LIST, FILES = "/rest/v1/scenarios", "/storage/v1/object/scenarios/week/"
NOT_FOUND = reply({"statusCode": "404", "error": "not_found", "message": "Object not found"}, 400)
REFUSALS = (
    *("not_authenticated", "need_team", "bad_phase", "phase_closed", "results_not_allowed", "agents_not_allowed"),
    *("bad_scenario", "scenario_hidden", "bad_storage_path", "daily_limit"),
)


def status(name, **columns):
    evaluation = {"scenarios": {"slug": "week"}, "status": name, "score": columns.get("score"), "error": None}
    return reply([{"evaluations": [evaluation], "status": name, "id": 7, **columns}])


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class WebsiteCase(unittest.TestCase):
    def talk(self, script, *words):
        """`script` has, by the start of a path, the replies in turn; the last is repeated."""

        def answer(request):
            replies = next((each for start, each in script.items() if request.path.startswith(start)), [NOT_FOUND])
            return replies.pop(0) if len(replies) > 1 else replies[0]

        server = serve(self, answer)
        account = {"SAC_EMAIL": "a@example.org", "SAC_PASSWORD": PASSWORD, "SAC_SITE_URL": server.url}
        result = command(*words, SAC_URL=server.url + "/", SAC_KEY=KEY, **account)
        self.url, self.requests = server.url, server.requests
        for secret in (KEY, TOKEN, "789", "\x1b"):
            self.assertNotIn(secret, (result.stdout + result.stderr).replace(server.url, ""))
        return result

    def count(self, start):
        return sum(request.path.startswith(start) for request in self.requests)

    def assert_fails(self, result, text):
        self.assertEqual(result.returncode, 1)
        self.assertIn(text, result.stderr)


class SubmitTest(WebsiteCase):
    def submit(self, changes, *flags, name="Agent.ZIP", content=b"PK zip"):
        (path := scratch() / name).write_bytes(content)
        script = {
            LOGIN: [reply({"access_token": TOKEN, "expires_in": 3600})],
            ME: [reply({"team": {"id": "team-1", "name": "Owls\x1b"}})],
            UPLOAD: [reply({"Key": "k", "Id": "i"})],
            CREATE: [reply(7)],
            QUEUE: [reply(2)],
        }
        words = ("submit", "--phase", "practice", "--kind", "agent", "--file", path, "--poll", 0.001, *flags)
        return self.talk({**script, **changes}, *words)

    def test_the_four_calls(self):
        result = self.submit({}, "--title", "第一")
        self.assertEqual(result.stdout, f"submission #7 queued for team Owls : {self.url}/submissions/7\n")
        login, me, upload, create = self.requests
        self.assertEqual(login.path, LOGIN + "?grant_type=password")
        self.assertEqual((login.json, me.json), ({"email": "a@example.org", "password": PASSWORD}, {}))
        for request, token in zip(self.requests, (KEY, TOKEN, TOKEN, TOKEN)):
            self.assertEqual((request.headers["apikey"], request.headers["authorization"]), (KEY, f"Bearer {token}"))
        self.assertRegex(upload.path, rf"^{UPLOAD}team-1/\d{{10}}-[0-9a-f]{{6}}\.zip$")
        self.assertEqual((upload.headers["content-type"], upload.headers["x-upsert"]), ("application/zip", "false"))
        self.assertEqual(upload.body, b"PK zip")
        expected = {
            **{"p_phase_slug": "practice", "p_kind": "agent", "p_scenario_slug": None, "p_filename": "Agent.ZIP"},
            **{"p_storage_path": upload.path.removeprefix(UPLOAD), "p_title": "第一", "p_notes": ""},
        }
        self.assertEqual(create.json, {**expected, "p_sha256": hashlib.sha256(b"PK zip").hexdigest()})

    def test_results_name_their_scenario(self):
        self.submit({}, "--kind", "results", "--scenario", "week", name="decisions.csv")
        self.assertEqual(self.requests[2].headers["content-type"], "text/csv")
        self.assertEqual(self.requests[3].json["p_scenario_slug"], "week")

    def test_waiting_outlasts_a_dropped_connection_and_an_expired_token(self):
        expired = reply({"message": "JWT expired"}, 401)
        replies = [status("queued"), status("queued"), b"", status("running"), expired, status("scored", score=12.5)]
        result = self.submit({STATUS: replies}, "--wait")
        self.assertEqual(
            result.stderr, f"warning: {RETIRED}\nstatus: queued, 2 ahead\nstatus: running\nstatus: scored\n"
        )
        row = json.loads(result.stdout[result.stdout.index("{") : result.stdout.index("}") + 1])
        self.assertEqual((list(row)[:3], len(row), row["score"]), (["id", "status", "score"], 12, 12.5))
        self.assertIn("week: scored score=12.5 termination=-\n", result.stdout)
        self.assertEqual((result.returncode, self.count(LOGIN), self.count(CREATE)), (0, 2, 1))
        self.assertEqual(parse_qs(urlsplit(self.requests[-1].path).query)["id"], ["eq.7"])

    def test_other_endings_exit_1(self):
        for name in ("failed", "invalid", "cancelled"):
            self.assert_fails(self.submit({STATUS: [status(name, error=TOKEN)]}, "--wait"), f"status: {name}")
        self.assert_fails(self.submit({STATUS: [reply([])]}, "--wait"), "Submission #7 stands")

    def test_every_listed_error(self):
        for refusal in REFUSALS:
            result = self.submit({CREATE: [reply({"message": refusal}, 400)]})
            self.assert_fails(result, f"HTTP 400 {CREATE}: {refusal} (")
        denied = reply({"error_code": "invalid_credentials", "msg": "Invalid login credentials"}, 400)
        self.assert_fails(self.submit({LOGIN: [denied]}), f"HTTP 400 {LOGIN}: Invalid login credentials")
        for code, error in (("403", "Unauthorized"), ("409", "Duplicate"), ("404", "not_found")):
            self.assert_fails(self.submit({UPLOAD: [reply({"statusCode": code, "error": error}, 400)]}), error)
            self.assertEqual(self.count(CREATE), 0)
        for user in (None, {"team": None}):
            self.assert_fails(self.submit({ME: [reply(user)]}), "no team")
        self.assert_fails(self.submit({LOGIN: [reply(b"<html>")]}), "did not answer with JSON")
        self.assertLess(len(self.submit({ME: [reply(b"x" * 9000, 502)]}).stderr.splitlines()[-1]), 400)

    def test_a_dropped_submission_is_not_sent_again(self):
        self.assert_fails(self.submit({CREATE: [b""]}), "may have been queued")
        self.assertEqual(self.count(CREATE), 1)

    def test_secrets_that_the_server_echoes_are_not_printed(self):
        for echo in ({"message": f"{PASSWORD} {KEY} {TOKEN}"}, {"got": PASSWORD}):
            self.assert_fails(self.submit({ME: [reply(echo, 400)]}), "***")

    def test_no_redirect_is_followed(self):
        elsewhere = serve(self, lambda request: reply({}))
        for code in (301, 302, 303, 307, 308):
            for start in (LOGIN, STATUS):
                result = self.submit({start: [reply({}, code, Location=elsewhere.url)]}, "--wait")
                self.assert_fails(result, "is not followed")
        self.assertEqual(elsewhere.requests, [])

    def test_a_doomed_file_is_refused_before_any_request(self):
        cases = (
            ("mine.py", GREEDY.encode(), "name it my_strategy.py"),
            ("a.csv", b"x", "kind"),
            ("a.zip", b"", "empty"),
        )
        for name, content, cause in cases:
            self.assert_fails(self.submit({}, name=name, content=content), cause)
            self.assertEqual(self.requests, [])
        self.assertEqual(self.submit({}, name="my_strategy.py", content=GREEDY.encode()).returncode, 0)

    def test_malformed_addresses(self):
        for url in ("localhost", "ftp://localhost", "https://a:b@localhost", "https://localhost:x", "http://"):
            self.assertRaises(KitError, checked_url, url)
        self.assert_fails(command("fetch"), "give --url, or set SAC_URL")


class FetchTest(WebsiteCase):
    def setUp(self):
        self.files = contents(tiny("finals-preview").folder)
        for name in ("calendar", "catalog", "observation_request", "weather"):
            self.files[f"outputs/reference/{name}_metadata.json"] = b"{}"
        self.out = scratch() / "week"

    def fetch(self, changes=None, words=("week",), public=True, slug="week"):
        flags = dict.fromkeys(("weather_public", "forecasts_public", "events_public"), public)
        row = {"slug": slug, "n_nights": 2, "n_slots": 84, "global_wallclock_seconds": 900, "is_active": True, **flags}
        script = {FILES + name: [reply(content)] for name, content in self.files.items()}
        script[LIST] = [reply([row, {**row, "slug": "retired", "is_active": False}])]
        return self.talk({**script, **(changes or {})}, "fetch", *words, "--out", self.out)

    def test_list(self):
        for words in ((), ("--list",)):
            listed = self.fetch(words=words, public=False).stdout.split()
            self.assertEqual(" ".join(listed), "week 2 nights 84 slots wall clock 900 s weather hidden")
        self.assert_fails(self.fetch(words=["retired"]), "no scenario retired; it has week")

    def test_download_survives_a_cut_reply(self):
        name = "outputs/reference/weather_metadata.json"  # no digest covers it
        self.assertEqual(self.fetch({FILES + name: [reply(b"{}")[:-1], reply(b"{}")]}).returncode, 0)
        self.assertEqual(contents(self.out), self.files)
        self.assertEqual(load_scenario(self.out, self.fail).anomaly_tags, tiny("finals-preview").anomaly_tags)

    def test_hidden_files_are_listed_and_not_asked_for(self):
        result = self.fetch({FILES + "outputs/reference/tile_anomalies.csv": [NOT_FOUND]}, public=False)
        self.assertEqual((result.returncode, result.stdout.count("skipped")), (0, 5))
        self.assertEqual(self.count(FILES + "outputs/reference/weather"), 0)
        self.assertIn("cannot be played", result.stderr)

    def test_a_matching_copy_of_hidden_weather_is_kept_and_a_stale_one_is_not(self):
        for base, is_kept in (("finals-preview", True), ("demo-week", False)):
            self.out = copy_of(tiny(base))
            self.assertEqual(self.fetch(public=False).returncode, 0)
            self.assertEqual((self.out / "outputs/reference/weather.csv").exists(), is_kept)

    def test_a_failure_leaves_the_old_scenario_whole(self):
        self.out, tiles = copy_of(tiny()), FILES + "outputs/reference/tiles.csv"
        before = contents(self.out.parent)
        cases = ((reply(b"other"), "tiles.csv came with the wrong SHA-256", 1), (NOT_FOUND, "not found", 1))
        for response, cause, attempts in (*cases, (b"", "connection failed", 4)):
            self.assert_fails(self.fetch({tiles: [response]}), cause)
            self.assertEqual((self.count(tiles), contents(self.out.parent)), (attempts, before))

    def test_other_files_are_never_replaced(self):
        self.out.mkdir()
        (self.out / "notes.txt").write_text("mine")
        self.assert_fails(self.fetch(), "notes.txt")
        self.assertEqual(contents(self.out), {"notes.txt": b"mine"})

    def test_hostile_names_never_become_paths(self):
        self.assert_fails(self.fetch(words=["../week"], slug="../week"), "not a scenario's name")
        name = "outputs/reference/scenario_manifest.json"
        manifest = json.loads(self.files[name])
        manifest["files"].update({path: {"sha256": "0"} for path in ("../../evil", str(self.out.parent / "evil"))})
        self.files[name] = json.dumps(manifest).encode()
        self.assertEqual(self.fetch().returncode, 0)
        self.assertEqual(set(contents(self.out.parent)), {f"week/{name}" for name in self.files})
        self.assertFalse([request for request in self.requests if "evil" in request.path])
