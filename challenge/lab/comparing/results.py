"""From played pairs to a comparison's result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import fsum
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from ...agents.record import Agent
from ...formats.files import Json
from ...games import GAMES
from ...interface.game import AnyGame
from ..playing.runs import describe_trouble
from .judging import TOTAL, judged_totals
from .statistics import CONFIDENCE, UNCLEAR, paired_statistics, percent, scenarios_to_show_small_gain
from .wording import game_words

SIDES = ("agent", "vs")
FEW_SEEDS = 5  # below this a t interval leans wholly on the differences being normal
MODEL_COUNTS = ("calls", "accepted", "fallbacks", "skipped", "failures")


class Pair(NamedTuple):
    """The sides' runs of one scenario. In a comparison the lists are in the order of SIDES."""

    name: str
    seed: int | None
    scenario: Path
    scenario_digest: str
    run_folders: list[Path]
    facts: list[Json]
    played: int  # the runs that the cache did not have


def _totals(pairs: Sequence[Pair], term: str) -> tuple[list[float], list[float]]:
    runs, baselines = zip(*(pair.facts for pair in pairs))
    return judged_totals(term, runs, baselines), [baseline["total"] for baseline in baselines]


def estimate(pairs: Sequence[Pair], term: str, confidence: float = CONFIDENCE) -> Json:
    return paired_statistics(*_totals(pairs, term), confidence)


def _verdict(pairs: Sequence[Pair], term: str, confidence: float) -> Json:
    """The verdict by `term`, and what one of "not distinguishable" leaves open."""
    judged, needed = estimate(pairs, term, confidence), scenarios_to_show_small_gain(*_totals(pairs, term))
    is_open = judged["verdict"] == UNCLEAR and judged["gain_interval_95"]
    return {
        "verdict": judged["verdict"],
        "judge": term,
        "judged": judged,
        "hidden_gain_percent": judged["gain_interval_95"][1] if is_open else None,
        "more_scenarios": max(0, needed - len(pairs)) if is_open and needed else None,
        "identical_runs": all(len({facts["trace_sha256"] for facts in pair.facts}) == 1 for pair in pairs),
    }


def identical_caveat(game: AnyGame, sides: str) -> str:
    others = " or ".join(f"--suite {other.default_suite}" for other in GAMES.values() if other is not game)
    return (
        f"the runs were identical: {sides} made the same decisions on every scenario of the {game_words(game.name)}. "
        f"If your change is for the other game, try {others}"
    )


def summarise_pairs(
    game: AnyGame,
    sides: Sequence[Agent],
    pairs: Sequence[Pair],
    full_suite: bool,
    judge: str = TOTAL,
    confidence: float = CONFIDENCE,
) -> Json:
    names = Counter(pair.name for pair in pairs)
    seeds = [_seed(p, p.name if names[p.name] == 1 else f"{p.name}-{number}") for number, p in enumerate(pairs, 1)]
    summaries = [_side(game, side, [pair.facts[index] for pair in pairs]) for index, side in enumerate(sides)]
    ours, theirs = (summary["terms"] for summary in summaries)
    worst = worst_first(seeds)[0]
    failures, caveats = _objections(game, sides, summaries, full_suite)
    if len(pairs) < FEW_SEEDS:
        caveats.append(f"fewer than {FEW_SEEDS} scenarios say little about others")
    verdict, terms = _verdict(pairs, judge, confidence), sorted({*ours, *theirs})
    if verdict["identical_runs"]:
        caveats.append(identical_caveat(game, "both sides"))
    played = sum(pair.played for pair in pairs)
    return {
        **estimate(pairs, TOTAL, confidence),
        **verdict,
        **dict(zip(SIDES, summaries)),
        "worst_seed": {key: worst[key] for key in ("name", "seed", "difference", "percent")},
        "terms": {term: round(ours.get(term, 0) - theirs.get(term, 0), 6) for term in terms},
        "term_intervals_95": {term: estimate(pairs, term, confidence)["interval_95"] for term in terms},
        "seeds": seeds,
        "runs_played": played,
        "runs_reused": len(SIDES) * len(pairs) - played,
        "failures": failures,
        "caveats": caveats,
    }


def worst_first(seeds: Sequence[Json]) -> list[Json]:
    """By the difference in per cent, since scenarios differ in size."""
    return sorted(seeds, key=lambda seed: (seed["percent"] or 0.0, seed["difference"]))


def trouble_of(facts: Json) -> str | None:
    return describe_trouble(facts["termination_reason"], facts["error"], facts["counts"]["fallbacks"])


def _seed(pair: Pair, name: str) -> Json:
    total, baseline = (facts["total"] for facts in pair.facts)
    flags = {side: trouble for side, facts in zip(SIDES, pair.facts) if (trouble := trouble_of(facts))}
    return {
        "name": name,
        "seed": pair.seed,
        "scenario_sha256": pair.scenario_digest,
        "agent_total": total,
        "vs_total": baseline,
        "difference": round(total - baseline, 6),
        "percent": percent(total - baseline, baseline),
        "flagged": bool(flags),
        "flags": flags,
    }


def _merged(tables: Sequence[Json]) -> Json:
    keys = dict.fromkeys(key for table in tables for key in table)
    return {key: _combined(key, [table[key] for table in tables if key in table]) for key in keys}


def _combined(key: str, values: list[Any]) -> Any:
    """The sum; of a `max_` key, the largest; of a `median_` key, which has a list for each run, the median of all."""
    if key.startswith("median_"):
        pooled = [value for each in values for value in each]
        return round(median(pooled), 6) if pooled else None
    return max(values) if key.startswith("max_") else sum(values)


def _side(game: AnyGame, contestant: Agent, runs: Sequence[Json]) -> Json:
    cpu = [run["cpu_seconds"] for run in runs if run["cpu_seconds"] is not None]
    return {
        "name": contestant.name,
        "label": contestant.label,
        "address": contestant.address,
        "settings": contestant.settings,
        "source_sha256": contestant.source_digests,
        "deterministic": contestant.deterministic,
        "sum_total": round(fsum(run["total"] for run in runs), 6),
        "mean_total": round(fmean([run["total"] for run in runs]), 6),
        "terms": {term: round(total / len(runs), 6) for term, total in _merged([r["terms"] for r in runs]).items()},
        **_merged([run["counts"] for run in runs]),
        "flagged_runs": sum(bool(trouble_of(run)) for run in runs),
        "repertoire": _merged([run["repertoire"] for run in runs]),
        "declared_repertoire": contestant.repertoire and list(contestant.repertoire),
        "mean_cpu_seconds": round(fmean(cpu), 3) if cpu else None,
        "max_cpu_seconds": max(cpu, default=None),
        "cpu_of": "whole process" if any(run["piped"] for run in runs) else "strategy",
        **{key: _merged([run[key] for run in runs if run[key]]) or None for key in game.tallies},
        "model": _model([run["model"] for run in runs if run["model"]]),
    }


def _model(records: Sequence[Json]) -> Json | None:
    """A model-backed agent's settings, with its counts summed over the runs."""
    if not records:
        return None
    counts = [{key: each[key] for key in MODEL_COUNTS if isinstance(each.get(key), int)} for each in records]
    settings = {key: value for key, value in records[-1].items() if key != "failure_causes"}  # each run.json has them
    return {**settings, **_merged(counts)}


def _objections(
    game: AnyGame, sides: Sequence[Agent], summaries: Sequence[Json], full_suite: bool
) -> tuple[list[str], list[str]]:
    """What fails the comparison, and what only qualifies it."""
    failures: list[str] = []
    caveats: list[str] = []
    for side, summary in zip(sides, summaries):
        if summary["flagged_runs"]:
            caveats.append(f"flagged runs count as they scored, and {side.label} has {summary['flagged_runs']}")
        if (model := summary["model"]) and (model.get("failures") or model.get("error")):
            trouble = model.get("error") or f"{model['failures']} of {model.get('calls')} calls failed"
            caveats.append(f"the model of {side.label} did not always answer ({trouble}); such runs are not reused")
        if side.repertoire is not None:
            made, offered = summary["repertoire"], game.offered_kinds(summary)
            undeclared = [kind for kind in game.kinds if made[kind] and kind not in side.repertoire]
            unused = [kind for kind in side.repertoire if kind in offered and not made[kind]]
            failures += [f"{side.label} made a {kind}, which its repertoire does not declare" for kind in undeclared]
            (failures if full_suite else caveats).extend(f"{side.label} declares {k}, but made none" for k in unused)
    return list(dict.fromkeys(failures)), list(dict.fromkeys(caveats))
