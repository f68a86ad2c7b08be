"""python3 -m challenge tune"""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Iterator
from functools import partial

from ..formats.columns import aligned
from ..formats.errors import KitError
from ..formats.files import Json, write_json
from ..lab.comparing.comparison import PAGE_FILE
from ..lab.comparing.page import write_comparison_page
from ..lab.comparing.wording import difference_of, gain_of, headline, judged_by, seeds_of, what_could_hide
from ..lab.experiments import comparison_entry, tuning_entry
from ..lab.tuning.ablation import ablate
from ..lab.tuning.tuner import CONFIRMATION_DIR, DEFAULT_TRIALS, tune
from ..pages.writing import ASSETS_DIR, write_page
from ..paths import TUNING_FILE, TUNING_PAGE_FILE
from .common import parse_settings, print_json, program_name, warn
from .contest import Contest, add_contest_arguments

SHOWN_TRIALS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_several = partial(add, nargs="+", action="extend", default=[])
    add("--agent", required=True, help="an id, a strategy file, or a whole agent's script or folder")
    add_several("--param", metavar="NAME=VALUES", help="search a constant: X=0.0:1.0, N=0:10 or MODE=a,b")
    add("--trials", type=int, metavar="N", help=f"how many sets of values to try ({DEFAULT_TRIALS})")
    add("--seed", type=int, metavar="N", help="of the search; another tries other values (0)")
    add("--no-confirm", action="store_true", help="spare the confirmation seeds: do not test the winner")
    add_several("--ablate", metavar="NAME=VALUE", help="do not search, but try each of these settings alone")
    add("--confirm", action="store_true", help="ablate on the confirmation seeds; a search always ends on them")
    add_contest_arguments(parser, "tune_output")


def execute(args: argparse.Namespace) -> int:
    if bool(args.param) == bool(args.ablate):
        raise KitError("give either --param X=0.0:1.0 to search, or --ablate NAME=VALUE to switch parts off")
    if args.confirm and args.no_confirm:
        raise KitError("give --confirm or --no-confirm, not both")
    result, lines = (_ablate if args.ablate else _search)(args, Contest(args))
    if args.json:
        print_json(result)
    else:
        print("\n".join([*lines, *(f"Caveat: {caveat}" for caveat in result["caveats"])]))
        print(f"Runs: {result['runs_played']} played, {result['runs_reused']} from the cache")
        print(f"Files: {args.out}" + ("" if args.ablate else f"; open {args.out / TUNING_PAGE_FILE}"))
    return 0


def _search(args: argparse.Namespace, contest: Contest) -> tuple[Json, list[str]]:
    with contest.playing() as options:
        result = tune(
            contest.agent,
            parse_settings(args.param),
            trials=DEFAULT_TRIALS if args.trials is None else args.trials,
            seed=args.seed or 0,
            confirm=not args.no_confirm,
            out=args.out,
            status=contest.show,
            warn=warn,
            **options,
        )
    contest.log("tune", ("param", "trials", "seed", "no_confirm"), [tuning_entry(result, contest.agent)])
    fixed = {name: text for name, text in result["settings"].items() if name not in result["best"]}
    flags = _as_flags({**fixed, **result["best"]})
    lines = [*_ranking(result), "", *_worth(result), "", f"Best: {flags}"]
    confirmation = result["confirmation"]
    result["confirmation_uses"] = confirmation and contest.count_uses(confirmation)
    write_json(args.out / TUNING_FILE, result)
    additions = {"flags": flags, "confirmation_page": f"{CONFIRMATION_DIR}/{PAGE_FILE}"}
    write_page(args.out / TUNING_PAGE_FILE, ASSETS_DIR / "tuning.html", {**result, **additions})
    if confirmation:
        write_comparison_page(args.out / CONFIRMATION_DIR / PAGE_FILE, confirmation, program_name())
        lines += ["", "The figure to quote", *headline(confirmation), "", contest.describe_uses(confirmation)]
    return result, lines


def _ablate(args: argparse.Namespace, contest: Contest) -> tuple[Json, list[str]]:
    if args.trials is not None or args.seed is not None:
        warn("--trials and --seed are for a search, and do nothing with --ablate")
    settings = [setting for text in dict.fromkeys(args.ablate) for setting in parse_settings([text]).items()]
    with contest.playing() as options:
        result = ablate(contest.agent, settings, args.out, contest.show, warn, confirm=args.confirm, **options)
    rows = result["ablations"]
    contest.log("tune", ("ablate", "confirm"), [comparison_entry(row) for row in rows])
    table = [["Setting", "difference", "gain", "wins, ties, losses", "flagged", "verdict"]]
    for row in rows:
        judged = row["judged"]
        counts = [f"{judged['wins']}, {judged['ties']}, {judged['losses']}", str(row["agent"]["flagged_runs"])]
        table.append([_setting(row), difference_of(judged), gain_of(judged), *counts, row["verdict"]])
    seeds = seeds_of(rows[0]["suite"], args.confirm, max(len(row["seeds"]) for row in rows))
    lines = [
        f"Each setting alone, against the untouched {result['agent']}, on {seeds}{judged_by(result['judge'])}",
        "",
        *aligned(table, (0, 5)),
        "",
        *(f"{_setting(row)}: {sentence}" for row in rows if (sentence := what_could_hide(row))),
    ]
    return result, [*lines, contest.describe_uses(rows[0])] if args.confirm else lines


def _setting(ablation: Json) -> str:
    return f"{ablation['name']}={ablation['value']}"


def _as_flags(values: Json) -> str:
    return shlex.join(word for name, value in values.items() for word in ("--set", f"{name}={value}"))


def _ranking(result: Json) -> Iterator[str]:
    trials, seeds = result["trials"], seeds_of(result["suite"], False, result["scenarios"])
    seeds += judged_by(result["judge"])
    table = [["Rank", "trial", *result["best"], "scenarios", "difference", "flagged"]]
    for rank, trial in enumerate(trials, 1):
        if rank <= SHOWN_TRIALS or trial["number"] == 0:
            outcome = [str(trial["scenarios"]), difference_of(trial), str(trial["flagged_runs"])]
            table.append(
                [str(rank), str(trial["number"] or "untouched"), *map(str, trial["values"].values()), *outcome]
            )
    dropped = sum(trial["dropped"] for trial in trials)
    yield f"{len(trials) - 1} trials against the untouched {result['agent']}, on {seeds}; {dropped} dropped early"
    yield ""
    yield from aligned(table)


def _worth(result: Json) -> Iterator[str]:
    table = [["Constant", "untouched", "best", "worth", "gain"]]
    for each in sorted(result["parameters"], key=lambda each: -each["worth"]):
        gain = "-" if each["gain"] is None else f"{each['gain']:+,.1f}"
        table.append([each["name"], str(each["untouched"]), str(each["best"]), f"{each['worth']:,.1f}", gain])
    yield from aligned(table)
    yield "Both are estimates in points. Worth: its best value against its worst. Gain: against its untouched value."
