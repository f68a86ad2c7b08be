"""python3 -m challenge explain"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from ..agents.contestants import with_settings
from ..agents.finding import find_agent
from ..formats.columns import aligned, words
from ..formats.errors import KitError
from ..formats.files import Json
from ..games import game_of
from ..interface.game import AnyGame
from ..lab.debugging.explaining import explain, is_table
from ..run.model_log import MODEL_LOG_FILE
from ..run.stored import load_run
from .common import add_stored_run_arguments, parse_settings, print_json, warn

SHOWN_CANDIDATES = 15
FIGURES = ("gain", "bonus", "reserve", "priority")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_stored_run_arguments(parser)
    add("--decision", required=True, metavar="ID", help="a decision_id of decisions.csv, or its number")
    add("--agent", help="the agent to ask (the one that played, with its settings)")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="override a constant of it; repeatable")
    add("--candidate", type=int, metavar="RANK", help="on a card, list this candidate's targets (the chosen one's)")
    add("--all", action="store_true", help=f"list every candidate, not the best {SHOWN_CANDIDATES}")
    add("--json", action="store_true", help="print one JSON object")


def execute(args: argparse.Namespace) -> int:
    run = load_run(args.run_dir, args.scenario, warn)
    recorded = {} if args.agent else run.contestant or {}
    if not (name := args.agent or recorded.get("address")):
        raise KitError(f"{args.run_dir} does not say which file or folder played it; add --agent")
    contestant = with_settings(
        find_agent(name, warn), {**recorded.get("settings", {}), **parse_settings(args.set)}, warn
    )
    model_log = (args.run_dir if args.run_dir.is_dir() else args.run_dir.parent) / MODEL_LOG_FILE
    result = explain(run, args.decision, contestant, model_log if model_log.is_file() else None, warn)
    listed = _listed(result["candidates"], args.candidate)
    if args.json:
        print_json(result)
    else:
        game = game_of(run.episode.scenario)
        print(
            "\n".join([*_heading(result, game), "", *_table(result["candidates"], game, args.all), *_targets(listed)])
        )
    return 0


def _listed(candidates: list[Json], rank: int | None) -> Json | None:
    """The candidate whose targets are shown."""
    detailed = [each for each in candidates if is_table(each.get("targets")) and each["targets"]]
    if rank is None:
        return max(detailed, key=lambda each: each["chosen"], default=None)
    if not (ranked := [each for each in detailed if each.get("rank") == rank]):
        ranks = ", ".join(_cell(each.get("rank")) for each in detailed)
        raise KitError(
            f"--candidate takes one of the ranks {ranks}" if ranks else "no candidate here lists its targets"
        )
    return ranked[0]


def _targets(candidate: Json | None) -> Iterator[str]:
    if candidate:
        keys = list(candidate["targets"][0])
        rows = [["", *(_cell(target.get(key)) for key in keys)] for target in candidate["targets"]]
        yield ""
        yield f"The targets of rank {_cell(candidate.get('rank'))}; --candidate RANK lists another's."
        yield from aligned([["", *(words(_cell(key)) for key in keys)], *rows])


def _cell(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={_cell(each)}" for key, each in value.items())
    if isinstance(value, float):
        return f"{value:,.2f}" if abs(value) >= 1 else f"{value:.3g}"
    return "-" if value in (None, "") else "".join(filter(str.isprintable, str(value)))


def _heading(result: Json, game: AnyGame) -> Iterator[str]:
    def describe(response: Json) -> str:
        details = (_cell(response[key]) for key in game.candidate_keys if response.get(key))
        return f"{' '.join([_cell(response.get('action')), *details])}: {_cell(response.get('reason'))}"

    yield f"Decision {result['decision_id']}, night {result['night']}, {result['now_utc']}, asked of {result['agent']}"
    yield f"In the run   {describe(result['recorded'])}"
    yield f"Asked again  {describe(result['answer'])}" + ("" if result["is_same"] else "  (a different answer)")


def _table(candidates: list[Json], game: AnyGame, show_all: bool) -> Iterator[str]:
    if not candidates:
        yield "There were no candidates, or the agent lists none."
        return
    figures = [key for key in FIGURES if any(key in each for each in candidates)]
    if not figures:
        yield "The strategy gives no figures of its own, so these are the preview's."
    if all(isinstance(each.get("priority"), (int, float)) for each in candidates):
        candidates = sorted(candidates, key=lambda each: -each["priority"])
    keys = ["rank", *game.candidate_keys, *(figures or (key for key in candidates[0] if "gain" in key))]
    shown = [each for index, each in enumerate(candidates) if show_all or index < SHOWN_CANDIDATES or each["chosen"]]
    rows = [["*" * each["chosen"], *(_cell(each.get(key)) for key in keys)] for each in shown]
    yield from aligned([["", *map(words, keys)], *rows], range(2, 2 + len(game.candidate_keys)))
    more = f" --all lists the other {len(candidates) - len(shown)}." if len(shown) < len(candidates) else ""
    yield f"A * marks its choice. Priorities are in points a second, and the other figures in points.{more}"
