"""The website's wrapper round a bare strategy: our own files, but the organisers' detector."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Callable

from ...formats.files import Json
from ...interface.game import Wrapper
from ...paths import AGENT_DIR
from .episode import TileEpisode

_OUR_FILES = ("minimal_agent.py", "protocol.py", "decision_graph.py", "scoring_preview.py")
_WEBSITE_MODULES = (
    *(name.removesuffix(".py") for name in _OUR_FILES),
    *("model_factory", "my_strategy", "state", "anomaly_detection"),  # the last only under the finals rules
)


def _files() -> dict[str, Path]:
    detector = Path(__file__).with_name("website_detector.py")
    ours = (*(AGENT_DIR / name for name in _OUR_FILES), *sorted(AGENT_DIR.glob("model_*.py")))
    return {**{path.name: path for path in ours}, "anomalies.py": detector}


WRAPPER = Wrapper("my_strategy.py", ("choose_action",), _files, _WEBSITE_MODULES)


def candidate_lister(episode: TileEpisode) -> Callable[[Json], list[Json]]:
    preview = import_module("scoring_preview").preview_actions
    candidates_of = import_module("decision_graph").candidates_of
    contract = episode.initial_payload()["scoring_contract"]

    def candidates(snapshot: Json) -> list[Json]:
        best_scores = {tile_id: sum(scores) for tile_id, scores in episode.survey.banked.items()}
        return list(candidates_of(preview(snapshot, contract, best_scores)))

    return candidates
