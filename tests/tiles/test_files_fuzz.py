"""Seeded mutations of responses, traces and scenarios: nothing but our own errors comes out."""

import json
import unittest
from collections import Counter
from itertools import islice
from random import Random

from challenge.formats.errors import AgentError, KitError
from challenge.formats.files import format_json
from challenge.games.tiles.outputs import score_file
from challenge.games.tiles.rules import start_survey
from challenge.games.tiles.rules.decisions import read_decisions, write_decisions
from challenge.games.tiles.rules.responses import decisions_of, parse_response
from challenge.games.tiles.rules.settlement import score_report
from challenge.games.tiles.rules.wire import Wire
from challenge.games.tiles.scenario.config import read_configs
from challenge.games.tiles.scenario.generate.folder import generate_scenario
from challenge.games.tiles.scenario.load import load_scenario
from tests.mutations import mutate
from tests.support import FULL, copy_of, generated, scratch
from tests.tiles.worlds import careless_play

ROUNDS = 4 if FULL else 1


def small():
    return generated(base="finals-preview", days=2, regions=1, tiles_per_region=3)


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: 1 / 0)


class Fuzz(unittest.TestCase):
    def fuzz(self, count, originals, attempt, refusal):
        """`originals` holds (name, content) pairs. Some mutations must pass, and some be refused."""
        rng, results = Random(1), Counter()
        for number in range(count * ROUNDS):
            name, content = rng.choice(originals)
            mutated = mutate(rng, content)
            with self.subTest(
                number=number, name=name, new=list(set(mutated.splitlines()) - set(content.splitlines()))[:1]
            ):
                try:
                    attempt(name, mutated)
                    results["passed"] += 1
                except refusal as error:
                    self.assertNotIn("\n", str(error))
                    results["refused"] += 1
        self.assertGreater(min(results["passed"], results["refused"]), count // 20)

    def test_responses(self):
        response = {"protocol_version": "v1", "message_type": "decision_response", "decision_sequence": 1}
        response |= {"action": "observe", "tile_id": "T00001", "program": "DARK", "request_id": "", "reason": "why"}
        response["reports"] = [{"kind": "NOVA", "tile_id": "T00002"}, {"kind": "Instrument_Failure"}]
        path = scratch() / "decisions.csv"

        def attempt(name, line):
            survey = start_survey(small())
            rows, _ = decisions_of(parse_response(line, 1, ["v1"]), survey)
            write_decisions(path, [survey.apply(row).decision for row in rows])
            self.assertEqual(read_decisions(path, small(), as_played=True), rows)

        self.fuzz(600, [("response", json.dumps(response).encode())], attempt, AgentError)

    def test_traces(self):
        *_, publisher = careless_play(small(), 1)
        path = scratch() / "decisions.csv"
        write_decisions(path, [action.decision for action in publisher.survey.actions])

        def attempt(name, content):
            path.write_bytes(content)
            strict_json(format_json(score_file(small(), path, "trace_complete", as_played=True)[1]))

        self.fuzz(150, [("trace", path.read_bytes())], attempt, KitError)

    def fuzz_folder(self, count, pattern, use):
        folder = copy_of(small())
        originals = {path: path.read_bytes() for path in sorted(folder.glob(pattern))}

        def attempt(path, content):
            path.write_bytes(content)
            try:
                use(folder)
            finally:
                path.write_bytes(originals[path])

        self.fuzz(count, list(originals.items()), attempt, KitError)

    def test_scenarios(self):
        def use(folder):
            wire = None
            for publisher in islice(careless_play(load_scenario(folder), 1), 12):
                wire = wire or Wire(publisher)
                if not publisher.survey.finished:
                    strict_json(wire.request_line(1))
            strict_json(format_json(score_report(publisher.survey, "")))

        self.fuzz_folder(200, "**/*.*", use)

    def test_configs_as_the_generators_input(self):
        out = scratch() / "scenario"

        def use(folder):
            configs = read_configs(folder)
            if configs.calendar["survey"]["days"] * configs.tile["catalog"]["n_regions"] < 20:  # more is only slower
                generate_scenario(configs, out)
                load_scenario(out)

        self.fuzz_folder(80, "config/*", use)
