"""python3 -m challenge compare"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial

from ..agents.contestants import find_contestant
from ..agents.finding import REGISTRY
from ..formats.columns import aligned, words
from ..formats.errors import KitError
from ..formats.files import Json
from ..games import GAMES
from ..lab.comparing.comparison import PAGE_FILE, compare
from ..lab.comparing.judging import find_term
from ..lab.comparing.page import write_comparison_page
from ..lab.comparing.results import SIDES
from ..lab.comparing.suites import select_cases
from ..lab.comparing.wording import headline
from ..lab.experiments import comparison_entry
from .common import parse_settings, print_json, program_name, warn
from .contest import SUITES, Contest, add_contest_arguments

SHOWN_FLAGS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, opponents = parser.add_argument, [game.default_opponent for game in GAMES.values()]
    add("--list", action="store_true", help="show the strategy ids and the suites")
    add("--agent", help="an id, a strategy file, module:Class, or a whole agent's script or folder")
    add("--vs", help=f"the other side, in the same forms ({' or '.join(opponents)}, by the game)")
    add("--vs-set", action="append", default=[], metavar="NAME=VALUE", help="override a constant of --vs; repeatable")
    add("--confirm", action="store_true", help="play the suite's confirmation seeds, not its tuning seeds")
    add_contest_arguments(parser, "compare_output")


def execute(args: argparse.Namespace) -> int:
    if args.list:
        return _list(args.json)
    if not args.agent:
        raise KitError("--agent is needed: give a strategy file, an agent's folder, or an id from --list")
    contest = Contest(args)
    game = select_cases(contest.suite, contest.agent.meant_for, args.confirm, args.limit, args.seeds).game
    progress = partial(contest.show_pairs, find_term(game, args.judge))
    vs = find_contestant(args.vs or game.default_opponent, parse_settings(args.vs_set), warn)
    with contest.playing() as options:
        result = compare(contest.agent, vs, confirm=args.confirm, out=args.out, progress=progress, **options)
    contest.log("compare", ("vs", "vs_set", "confirm"), [comparison_entry(result)])
    write_comparison_page(args.out / PAGE_FILE, result, program_name())
    if args.json:
        print_json(result)
    else:
        print("\n".join([*headline(result), "", *_tables(result), "", *_remarks(result)]))
        if args.confirm:
            print(contest.describe_uses(result))
        print(f"Files: {args.out}; open {args.out / PAGE_FILE}")
    for failure in result["failures"]:
        print(f"error: the comparison fails: {failure}", file=sys.stderr)
    return 1 if result["failures"] else 0


def _list(as_json: bool) -> int:
    if as_json:
        keys = ("summary", "deterministic", "repertoire")
        strategies = {name: {key: getattr(entry, key) for key in keys} for name, entry in REGISTRY.items()}
        suites = {name: {"summary": suite.summary, "size": suite.size} for name, suite in SUITES.items()}
        print_json({"strategies": strategies, "suites": suites})
        return 0
    print("Strategies")
    for name, entry in REGISTRY.items():
        print(f"  {name:<20}{'deterministic' if entry.deterministic else 'varies':<15}{entry.summary}")
    print("Suites")
    for name, suite in SUITES.items():
        print(f"  {name:<20}{f'{suite.size} seeds':<15}{suite.summary}")
    return 0


def _tables(result: Json) -> list[str]:
    game, sides = GAMES[result["game"]], [result[side] for side in SIDES]

    def counts(title: str, tables: list[Json], keys: Sequence[str]) -> list[list[str]]:
        return [
            [""],
            [title],
            *(
                [f"  {words(key)}", *("-" if table[key] is None else f"{table[key]:,}" for table in tables)]
                for key in keys
            ),
        ]

    def points(name: str, amounts: list[float], difference: float, interval: list[float] | None) -> list[str]:
        ends = " to ".join(f"{round(end, 1) + 0:+,.1f}" for end in interval or ())
        return [f"  {words(name)}", *(f"{round(each, 1) + 0:,.1f}" for each in amounts), f"{difference:+,.1f}", ends]

    rows = [["Mean points", "A", "B", "A - B", "95 %" if result["interval_95"] else ""]]
    for term, difference in sorted(result["terms"].items(), key=lambda item: -abs(item[1])):
        if any(amounts := [side["terms"].get(term, 0.0) for side in sides]):
            rows.append(points(term, amounts, difference, result["term_intervals_95"][term]))
    rows.append(
        points("total", [side["mean_total"] for side in sides], result["mean_difference"], result["interval_95"])
    )
    rows += counts("Summed over the runs", sides, (*game.count_keys, "flagged_runs"))
    for key in ("repertoire", *game.tallies):
        if sides[0][key]:
            rows += counts(words(key).capitalize(), [side[key] for side in sides], list(sides[0][key]))
    rows += [[""], ["CPU seconds of a run", *(side["cpu_of"] for side in sides)]]
    for which in ("mean", "max"):
        seconds = [side[f"{which}_cpu_seconds"] for side in sides]
        rows.append([f"  {which}", *("unknown" if each is None else f"{each:.2f}" for each in seconds)])
    return aligned(rows)


def _remarks(result: Json) -> Iterator[str]:
    letters = dict(zip(SIDES, "AB"))
    flags = [(side, seed["name"], flag) for seed in result["seeds"] for side, flag in seed["flags"].items()]
    yield from (f"Flagged: {letters[side]} on {name}: {flag}" for side, name, flag in flags[:SHOWN_FLAGS])
    yield from (f"Model of {letters[side]}: {result[side]['model']}" for side in SIDES if result[side]["model"])
    yield from (f"Caveat: {caveat}" for caveat in result["caveats"])
    yield f"Runs: {result['runs_played']} played, {result['runs_reused']} from the cache"
