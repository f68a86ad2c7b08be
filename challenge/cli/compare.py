"""python3 -m challenge compare"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..columns import aligned, words
from ..errors import KitError, quote
from ..files import Json
from ..games import GAMES
from ..lab.comparing.comparison import PAGE_FILE, compare, default_suite
from ..lab.comparing.page import write_comparison_page
from ..lab.comparing.results import SIDES, Pair, estimate
from ..lab.comparing.suites import SUITE_GAMES, find_cases
from ..lab.contestants.contestant import find_contestant
from ..lab.contestants.registry import REGISTRY
from ..lab.playing.isolation import interrupt_calls
from ..lab.store.cache import DEFAULT_CACHE
from ..run.progress import ProgressLine
from .common import EXIT_INTERRUPTED, print_json, program_name, warn

MAX_WORKERS = 1024
SHOWN_FLAGS = 10
SUITES = {name: game.suites[name] for name, game in SUITE_GAMES.items()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, opponents = parser.add_argument, [game.default_opponent for game in GAMES.values()]
    add("--list", action="store_true", help="show the strategy ids and the suites")
    add("--agent", help="an id, a strategy file, module:Class, or a whole agent's script or folder")
    add("--vs", help=f"the other side, in the same forms ({' or '.join(opponents)}, by the game)")
    add("--suite", "--scenario", nargs="+", action="extend", help=f"one of {', '.join(SUITES)}; or folders (short)")
    add("--confirm", action="store_true", help="play the suite's confirmation seeds, not its tuning seeds")
    add("--limit", type=int, metavar="N", help="only the first N scenarios")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="override a constant of --agent; repeatable")
    add("--vs-set", action="append", default=[], metavar="NAME=VALUE", help="the same for --vs")
    add("--workers", type=int, default=os.cpu_count() or 1, metavar="N", help="runs at a time (one for each core)")
    add("--out", type=Path, default=Path("compare_output"), help="for the result and the runs (compare_output)")
    add("--cache", type=Path, default=DEFAULT_CACHE, help=f"for scenarios and finished runs ({DEFAULT_CACHE})")
    add("--pipe", action="store_true", help="play strategies through the protocol too, as the platform does")
    add("--json", action="store_true", help="print one JSON object")
    add("--quiet", action="store_true", help="show no progress")


def execute(args: argparse.Namespace) -> int:
    if args.list:
        return _list(args.json)
    if not args.agent:
        raise KitError("--agent is needed: give a strategy file, an agent's folder, or an id from --list")
    if not 1 <= args.workers <= MAX_WORKERS:
        raise KitError(f"--workers must be between 1 and {MAX_WORKERS}")
    agent = find_contestant(args.agent, _settings(args.set), warn)
    names, line = args.suite or [default_suite(agent)], ProgressLine()
    suite = names[0] if len(names) == 1 else names
    vs = find_contestant(args.vs or find_cases(suite, args.confirm)[0].default_opponent, _settings(args.vs_set), warn)

    def show(pairs: Sequence[Pair], count: int) -> None:
        if len(pairs) == count:
            line.finish(_describe_progress(pairs, count))
        elif line.is_due() or sys.stderr.isatty():
            line.show(_describe_progress(pairs, count))

    with ThreadPoolExecutor(args.workers) as executor:  # each thread only waits for its run's process
        try:
            result = compare(
                agent,
                vs,
                suite,
                confirm=args.confirm,
                limit=args.limit,
                executor=executor,
                out=args.out,
                cache=args.cache,
                pipe=args.pipe,
                progress=None if args.quiet else show,
            )
        except KeyboardInterrupt:
            interrupt_calls()
            print("\ninterrupted; finished runs are kept, and the same command resumes", file=sys.stderr)
            return EXIT_INTERRUPTED
    write_comparison_page(args.out / PAGE_FILE, result, program_name())
    if args.json:
        print_json(result)
    else:
        print("\n".join([*_headline(result), "", *_tables(result), "", *_remarks(result)]))
        print(f"Files: {args.out}; open {args.out / PAGE_FILE}")
    for failure in result["failures"]:
        print(f"error: the comparison fails: {failure}", file=sys.stderr)
    return 1 if result["failures"] else 0


def _settings(assignments: list[str]) -> dict[str, str]:
    for text in assignments:
        if "=" not in text:
            raise KitError(f"{quote(text)} sets nothing; write NAME=VALUE")
    return {name.strip(): value for name, _, value in (text.partition("=") for text in assignments)}


def _list(as_json: bool) -> int:
    if as_json:
        keys = ("summary", "deterministic", "repertoire")
        strategies = {name: {key: getattr(entry, key) for key in keys} for name, entry in REGISTRY.items()}
        suites = {name: {"summary": suite.summary, "size": suite.size} for name, suite in SUITES.items()}
        print_json({"strategies": strategies, "suites": suites})
        return 0
    print("Strategies")
    for name, entry in REGISTRY.items():
        print(f"  {name:<17}{'deterministic' if entry.deterministic else 'varies':<15}{entry.summary}")
    print("Suites")
    for name, suite in SUITES.items():
        print(f"  {name:<17}{f'{suite.size} seeds':<15}{suite.summary}")
    return 0


def _with_interval(value: float | None, interval: list[float] | None, form: str) -> str:
    if value is None:
        return "undefined"
    return form.format(value) + (f" (95 %: {' to '.join(map(form.format, interval))})" if interval else "")


def _describe_progress(pairs: Sequence[Pair], count: int) -> str:
    text = f"{len(pairs)}/{count} scenarios"
    if pairs:
        so_far = estimate(pairs)
        text += f"  difference {_with_interval(so_far['mean_difference'], so_far['interval_95'], '{:+,.1f}')}"
    return text


def _headline(result: Json) -> Iterator[str]:
    worst = result["worst_seed"]
    kind = "confirmation" if result["confirm"] else "tuning"
    where = f"{kind} seeds of {result['suite']}" if result["suite"] in SUITES else "of your scenarios"
    yield f"A  {result['agent']['label']}"
    yield f"B  {result['vs']['label']}"
    yield f"A against B on {len(result['seeds'])} {where}: {result['verdict']}"
    yield ""
    yield f"mean difference     {_with_interval(result['mean_difference'], result['interval_95'], '{:+,.1f}')}"
    yield f"gain in totals      {_with_interval(result['gain_percent'], result['gain_interval_95'], '{:+.2f} %')}"
    yield f"wins, ties, losses  {result['wins']}, {result['ties']}, {result['losses']}"
    worst_percent = _with_interval(worst["percent"], None, "{:+.2f} %")
    yield f"worst seed          {worst_percent}, {worst['difference']:+,.1f} on {worst['name']}"


def _tables(result: Json) -> list[str]:
    game, sides = GAMES[result["game"]], [result[side] for side in SIDES]

    def counts(title: str, tables: list[Json], keys: Sequence[str]) -> list[list[str]]:
        return [[""], [title], *([f"  {words(key)}", *(f"{table[key]:,}" for table in tables)] for key in keys)]

    rows = [["Mean points", "A", "B", "A - B"]]
    for term, difference in sorted(result["terms"].items(), key=lambda item: -abs(item[1])):
        if any(amounts := [side["terms"].get(term, 0.0) for side in sides]):
            rows.append(
                [f"  {words(term)}", *(f"{round(each, 1) + 0:,.1f}" for each in amounts), f"{difference:+,.1f}"]
            )
    rows.append(["  total", *(f"{side['mean_total']:,.1f}" for side in sides), f"{result['mean_difference']:+,.1f}"])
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
