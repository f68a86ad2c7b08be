"""What a model is worth on `fibre-reworded`, with a loopback stand-in: python3 -m tests.benchmark_notes [--confirm]

Each card is played with plain logs, and then with reworded ones: with no model, and with a stand-in whose answers are
true or false. With --facts nothing is played: it counts the facts that a failing or a slow stand-in loses.
"""

import argparse
import contextlib
import io
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean, stdev
from unittest import mock

from challenge.formats.timestamps import format_utc, parse_utc
from challenge.games.fibres.cards.troubles import read_logs
from challenge.games.fibres.suites import suite_cases
from challenge.games.seeds import in_round
from tests.fibres.cards import card_of
from tests.fibres.oracle import serving
from tests.fibres.ranker import agent, play, publication

COMPARED = (("true", "plain"), ("no model", "plain"), ("false", "no model"))
SERVERS = {"sound": {}, "failing half": {"failing_share": 0.5}, "taking a minute": {"delay_seconds": 60}}
BUDGET_SECONDS, CAP_SECONDS = 900, 1800  # the platform's, of CPU and of real time


def serving_card(card, **manner):
    cards = [(read_logs(card.folder), card.config["site"]["utc_offset_hours"])]
    return serving(cards, seed=card.config["name"], **manner)


def total(card, steps, variables=None):
    adviser = agent.logs.adviser.Adviser
    with mock.patch.object(agent.responder, "Adviser", lambda publication: adviser(publication, variables)):
        return play(card, steps).report["total"]


def totals(plain, reworded, steps):
    row = {"plain": total(plain, steps), "no model": total(reworded, steps)}
    for name in ("true", "false"):
        with serving_card(reworded, truthful=name == "true") as variables:
            row[name] = total(reworded, steps, variables)
    return row


def compare_totals(pairs, steps):
    rows = []
    for plain, reworded in pairs:
        rows.append(totals(card_of(plain.recipe()), card_of(reworded.recipe()), steps))
        print(reworded.name, {name: round(points) for name, points in rows[-1].items()}, flush=True)
    for one, other in COMPARED:
        mean = fmean(row[other] for row in rows)
        gains = [100 * (row[one] - row[other]) / abs(mean) for row in rows]
        error = f", standard error {stdev(gains) / len(gains) ** 0.5:.1f}" if len(gains) > 1 else ""
        print(f"{one} against {other} ({mean:,.0f}): {fmean(gains):+.1f} %{error}")


def first_held(card, manner):
    """The slot at which the adviser first holds each fact, once that has begun.

    The waiting is real. On top of it the ranker is taken to use its whole CPU budget, evenly.
    """
    logs, held, started = read_logs(card.folder), {}, time.monotonic()
    with serving_card(card, **manner) as variables:
        adviser = agent.logs.adviser.Adviser(publication(card), variables)
        for index, slot in enumerate(card.slots):
            issued = [log for log in logs if parse_utc(log["issued_at_utc"]) <= slot.start_utc]
            logs, cpu_seconds = logs[len(issued) :], BUDGET_SECONDS * index / len(card.slots)
            snapshot = {
                "now_utc": format_utc(slot.start_utc),
                "new_messages": [{**log, "record_type": "observation_request"} for log in issued],
                "wallclock": {
                    "remaining_real_cpu_seconds": BUDGET_SECONDS - cpu_seconds,
                    "wall_remaining_seconds": CAP_SECONDS - cpu_seconds - (time.monotonic() - started),
                },
            }
            for fact in adviser.advise(snapshot):
                if fact.by_model and fact.start_utc <= slot.start_utc:
                    held.setdefault((fact.kind, fact.start_utc, fact.end_utc), index)
    return held


def compare_facts(cards):
    """All servers run at once, since nearly all of the time is waiting."""
    with ThreadPoolExecutor(len(cards) * len(SERVERS)) as pool:
        jobs = {name: [pool.submit(first_held, card, manner) for card in cards] for name, manner in SERVERS.items()}
    for name in SERVERS:
        pairs = [(sound.result(), own.result()) for sound, own in zip(jobs["sound"], jobs[name])]
        in_time = [own.get(fact) == index for sound, own in pairs for fact, index in sound.items()]
        print(f"{name}: {sum(in_time)} of the sound server's {len(in_time)} facts are held in time")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--confirm", action="store_true")
    parser.add_argument("--facts", action="store_true")
    parser.add_argument("--rounds", type=int, nargs="+", default=[0], help="each is the suite again, with other seeds")
    parser.add_argument("--limit", type=int, metavar="CARDS")
    parser.add_argument("--steps", type=int, default=4000, help="pace.MAX_STEPS_PER_DECISION (%(default)s)")
    args = parser.parse_args()
    plain, reworded = (
        [in_round(case, n) for n in args.rounds for case in suite_cases(name, args.confirm)][: args.limit]
        for name in ("fibre-station", "fibre-reworded")
    )
    with contextlib.redirect_stderr(io.StringIO()):  # the model's log
        if args.facts:
            compare_facts([card_of(case.recipe()) for case in reworded])
        else:
            compare_totals(zip(plain, reworded), args.steps)


if __name__ == "__main__":
    main()
