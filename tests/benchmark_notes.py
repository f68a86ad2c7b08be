"""What a model is worth on reworded logs: python3 -m tests.benchmark_notes [--confirm] [--cards N] [--nights N]

Each card is played with plain logs, and then with reworded ones: with no model, and with a loopback stand-in whose
answers are true or false. They are short cards on the seeds of `fibre-reworded`, at a narrow search.
"""

import argparse
import contextlib
import io
from itertools import cycle
from statistics import fmean, stdev
from unittest import mock

from challenge.games.fibres.cards.troubles import read_logs
from challenge.games.fibres.suites import Case, miniature, station_design, suite_cases, varied
from tests.fibres.cards import card_of
from tests.fibres.oracle import serving
from tests.fibres.ranker import agent, play

COMPARED = (("true", "plain"), ("no model", "plain"), ("false", "no model"))


def total(card, variables=None):
    adviser = agent.logs.adviser.Adviser
    with (
        mock.patch.object(agent.responder, "Adviser", lambda publication: adviser(publication, variables)),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        return play(card).report["total"]


def totals(seed, design):
    plain, reworded = (card_of(Case("notes", seed, each).recipe()) for each in (design, varied(design, "reworded")))
    row = {"plain": total(plain), "no model": total(reworded)}
    logs = [(read_logs(reworded.folder), reworded.config["site"]["utc_offset_hours"])]
    for name in ("true", "false"):
        with serving(logs, truthful=name == "true") as variables:
            row[name] = total(reworded, variables)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--confirm", action="store_true")
    parser.add_argument("--cards", type=int, default=8)
    parser.add_argument("--nights", type=int, default=10)
    args, rows = parser.parse_args(), []
    first_seed = suite_cases("fibre-reworded", confirm=args.confirm)[0].seed
    for seed, letter in zip(range(first_seed, first_seed + args.cards), cycle("abcd")):
        design = varied(station_design(miniature(letter, args.nights), letter), *["confirmation"] * args.confirm)
        rows.append(totals(seed, design))
        print(seed, letter, {name: round(points) for name, points in rows[-1].items()}, flush=True)
    for one, other in COMPARED:
        mean = fmean(row[other] for row in rows)
        gains = [100 * (row[one] - row[other]) / mean for row in rows]
        print(f"{one} against {other}: {fmean(gains):+.1f} %, standard error {stdev(gains) / len(gains) ** 0.5:.1f}")


if __name__ == "__main__":
    main()
