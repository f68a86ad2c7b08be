"""The fibre engine's cases of the benchmark. Times are the process's CPU time."""

import functools
import json
import random
import subprocess
import sys
import time
from statistics import mean, median

from challenge.formats.timestamps import format_utc
from challenge.games.fibres.baselines import greedy_v1
from challenge.games.fibres.cards.designs import BUNDLED, bundled_spec
from challenge.games.fibres.cards.generate.folder import generate_card
from challenge.games.fibres.cards.load import load_card
from challenge.games.fibres.episode import FibreEpisode
from challenge.paths import KIT_ROOT

EXPOSURE_MS, SEASON_SLOWDOWN, GENERATION_SECONDS, GROWTH = 1.0, 1.3, 3.0, 12.0
REQUESTS = 90
FEW_TARGETS = 20_000

_WHOLE_JOB = """
import os, sys, time
from pathlib import Path
from challenge.cli import main
from tests.benchmark import peak_mb
before = time.process_time(), peak_mb(os.getpid())
card, out = Path(sys.argv[2], "card"), Path(sys.argv[2], "out")
main(["make-scenario", "--base", "v4-a", "--targets", sys.argv[1], "--out", str(card), "--force"])
main(["run", "--scenario", str(card), "--agent", "fibre-idle-v1", "--out", str(out), "--quiet", "--no-replay"])
print(time.process_time() - before[0], peak_mb(os.getpid()) - before[1])
"""


@functools.cache
def full_fields(work):
    """A season of v4-a with 90 requests, and response lines that fill nearly every fibre for 900 s."""
    spec = bundled_spec("v4-a")
    spec.card["observation_requests"] = {"count": REQUESTS}
    generate_card(spec, work / "season")
    card = load_card(work / "season")
    finder, rng, actions = greedy_v1.Greedy(FibreEpisode(card).initial_payload()), random.Random(1), []
    targets = list(finder.targets.values())
    for night in card.nights:
        if night.start_utc > card.start_utc:
            actions.append({"action": "wait", "until_utc": format_utc(night.start_utc)})
        for when in range(night.start_utc, night.end_utc, 900):
            sky, fibres = greedy_v1.Sky(finder.site, finder.scoring, when), {}
            while len(fibres) < 15:
                alt_deg, az_deg = sky.alt_az_deg(centre := rng.choice(targets).vector)
                fibres = finder.on_glass(sky, centre) if 36 < alt_deg < 85 else {}
            assignments = {str(fibre): on_it[0].target_id for fibre, on_it in fibres.items()}
            pointing = {"alt_deg": alt_deg, "az_deg": az_deg}
            actions.append(
                {"action": "observe", "pointing": pointing, "assignments": assignments, "duration_seconds": 900}
            )
    envelope = {"protocol_version": FibreEpisode.protocol_version, "message_type": "decision_response"}
    return card, [json.dumps({**envelope, "decision_sequence": n, **a}).encode() for n, a in enumerate(actions, 1)]


@functools.cache
def decision_costs(work):
    """Each decision's hits, and the least of three times from writing its request to committing its response, in ms."""
    card, lines = full_fields(work)
    rounds = []
    for _ in range(3):
        episode, costs = FibreEpisode(card), []
        for line in lines:
            started = time.process_time()
            episode.request_line()
            episode.commit(episode.parse_response(line))
            costs.append(1000 * (time.process_time() - started))
        rounds.append(costs)
    hits = {row.answer: len(row.exposure.hits) for row in episode.survey.rows if row.exposure}
    return [(hits.get(answer, 0), min(costs)) for answer, costs in enumerate(zip(*rounds))]


def exposure(name, work):
    costs = [cost for hits, cost in decision_costs(work) if hits == 16]
    print(f"{name}: {median(costs):.2f} ms, the median of {len(costs)} exposures with 16 hits; target {EXPOSURE_MS} ms")
    return median(costs) <= EXPOSURE_MS


def season(name, work):
    costs = [cost for _, cost in decision_costs(work)]
    first, last = mean(costs[: len(costs) // 10]), mean(costs[-len(costs) // 10 :])
    print(
        f"{name}: {first:.2f} ms in the first tenth, {last:.2f} ms in the last"
        f" = {last / first:.2f}x, target {SEASON_SLOWDOWN}x"
    )
    return last / first <= SEASON_SLOWDOWN


def generation(name, work):
    seconds = {}
    for card in BUNDLED:
        started = time.process_time()
        generate_card(bundled_spec(card), work / card)
        seconds[card] = time.process_time() - started
    print(
        f"{name}: {', '.join(f'{card} {each:.1f} s' for card, each in seconds.items())}; target {GENERATION_SECONDS} s"
    )
    return max(seconds.values()) < GENERATION_SECONDS


def growth(name, work):
    """Generating a card, loading it, sending it to an agent and settling, beyond what importing the kit costs."""
    costs = []
    for targets in (FEW_TARGETS, 10 * FEW_TARGETS):
        command = [sys.executable, "-c", _WHOLE_JOB, str(targets), work]
        printed = subprocess.run(command, cwd=KIT_ROOT, capture_output=True, text=True, check=True).stdout
        costs.append([float(word) for word in printed.splitlines()[-1].split()])
    (few_seconds, few_mb), (many_seconds, many_mb) = costs
    print(
        f"{name}: {few_seconds:.1f} s to {many_seconds:.1f} s = {many_seconds / few_seconds:.1f}x,"
        f" {few_mb:.0f} MB to {many_mb:.0f} MB = {many_mb / few_mb:.1f}x; target {GROWTH}x"
    )
    return max(many_seconds / few_seconds, many_mb / few_mb) <= GROWTH


CASES = {"card-exposure": exposure, "card-season": season, "card-generation": generation, "card-growth": growth}
