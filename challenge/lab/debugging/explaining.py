"""Asking an agent again about one decision of a stored run."""

from __future__ import annotations

import re
import tempfile
from functools import partial
from pathlib import Path

from ...agents.importing import wrapper_imports
from ...agents.launch import Launch
from ...agents.playing import play_launched
from ...agents.process import ProcessPlayer, ProcessSettings
from ...agents.record import Agent
from ...formats.errors import KitError, Warn, quote
from ...formats.files import Json
from ...formats.timestamps import format_utc
from ...games import game_of
from ...interface.game import AnyEpisode, AnyRun, Decided
from ..stepping import action_of, retrace

_ENVELOPE_KEYS = ("protocol_version", "message_type", "decision_sequence")


class _Retracer(ProcessPlayer):
    """The agent is asked every request, so that its memory is rebuilt, but the run's own decisions are committed."""

    def __init__(self, decisions: list[Decided], answers: list[Json], launch: Launch, log_path: Path) -> None:
        super().__init__(launch, log_path, ProcessSettings(grace_seconds=0))
        self._decisions, self._answers = decisions, answers

    def respond(self) -> Json | None:
        episode = self._episode
        if episode.sequence < len(self._decisions):
            answer = super().respond()
            self._answers += [answer] if answer else []
            return answer and self._decisions[episode.answers].response
        payload = {**episode.snapshot(), "explain": True}
        answer = self.ask(episode.line("decision_request", decision_sequence=episode.sequence, payload=payload))
        self._answers += [answer] if answer else []
        return None


def explain(run: AnyRun, decision_id: str, contestant: Agent, model_log: Path | None, warn: Warn) -> Json:
    """What `explain --json` prints. A model is answered from the run's `model_log`, if it has one."""
    scenario, game = run.episode.scenario, game_of(run.episode.scenario)
    decisions = list(retrace(run.episode, game.start(scenario)))
    decisions = decisions[: _find(decisions, decision_id) + 1]
    answers: list[Json] = []
    with tempfile.TemporaryDirectory(prefix="agent-observer-") as out:
        again = play_launched(
            scenario,
            contestant,
            Path(out),
            wallclock_seconds=(run.contestant or {}).get("wallclock_seconds"),
            speed_factor=(run.contestant or {}).get("speed_factor", 1.0),
            replayed_model_log=model_log,
            make_player=partial(_Retracer, decisions, answers),
        )
    if again.interrupted:
        raise KeyboardInterrupt
    if len(answers) < len(decisions):
        raise KitError(f"{contestant.label} did not get as far as that decision: {again.error or 'its time ran out'}")
    differing = [each.row_ids[0] for each, answer in zip(decisions[:-1], answers) if not _is_same(each, answer)]
    if differing:
        warn(
            f"{contestant.label} now differs from the run at {len(differing)} earlier decisions, first at "
            f"{differing[0]}; the run's own were kept, so what it remembers may not fit them"
        )
    answer, standing = answers[-1], again.episode.standing()
    appraisals = answer.pop("appraisals", None)
    candidates = appraisals if is_table(appraisals) else _previewed(again.episode)
    return {
        "decision_id": decisions[-1].row_ids[0],
        "decision_sequence": len(decisions),
        "night": standing.night,
        "now_utc": format_utc(standing.now_utc),
        "agent": contestant.label,
        "recorded": decisions[-1].response,
        "answer": {key: value for key, value in answer.items() if key not in _ENVELOPE_KEYS},
        "is_same": _is_same(decisions[-1], answer),
        "earlier_differences": len(differing),
        "candidates": [
            {**each, "chosen": all(each.get(key) == answer.get(key) for key in game.candidate_keys)}
            for each in candidates
        ],
    }


def _find(decisions: list[Decided], wanted: str) -> int:
    """An id may be given without its letter and its zeros."""

    def number(row_id: str) -> str:
        return re.sub(r"^[A-Za-z]?0*", "", row_id.strip())

    for index, decided in enumerate(decisions):
        if number(wanted) in map(number, decided.row_ids):
            return index
    row_ids = [row_id for decided in decisions for row_id in decided.row_ids]
    known = f"give a decision_id of its decisions.csv, from {row_ids[0]} to {row_ids[-1]}" if row_ids else "it has none"
    raise KitError(f"the run has no decision {quote(wanted)}; {known}")


def _is_same(decided: Decided, answer: Json) -> bool:
    return all(answer.get(key, "") == value for key, value in action_of(decided.response).items())


def is_table(appraisals: object) -> bool:
    return isinstance(appraisals, list) and all(isinstance(each, dict) for each in appraisals)


def _previewed(episode: AnyEpisode) -> list[Json]:
    """For an agent that does not answer `explain`: what the game's own preview lists, if it has one."""
    game = game_of(episode.scenario)
    with wrapper_imports(game.wrapper):
        return game.candidate_lister(episode)(episode.snapshot())
