"""The agent's entry script: it wires the protocol to the game that `initialize` names."""

from __future__ import annotations

import gc
import importlib
import os
import sys

from protocol import Decide, Json, serve

# A snapshot is thousands of dicts and no cycles. At the default of 700 the collector runs while each is parsed.
COLLECTOR_THRESHOLD = 100_000
PIPE_BUFFER_BYTES = 1 << 20  # a snapshot of 1,600 tiles is half of this


def start(publication: Json) -> Decide:
    """`publication` is the payload of `initialize`. Only the game that is played is imported."""
    return _start_fibres(publication) if "instrument" in publication else _start_tiles(publication)


def _start_tiles(publication: Json) -> Decide:
    from anomalies import Detector
    from decision_graph import DecisionGraph
    from model_factory import model_from

    model = model_from(os.environ)
    graph = DecisionGraph(publication, lambda: importlib.import_module("my_strategy").choose_action, Detector, model)
    return graph.decide


def _start_fibres(publication: Json) -> Decide:
    from fibres.logs.adviser import Adviser
    from fibres.responder import Responder

    adviser = Adviser(publication, os.environ)
    return Responder(publication, lambda: importlib.import_module("my_fibre_strategy"), adviser).decide


if __name__ == "__main__":
    gc.set_threshold(COLLECTOR_THRESHOLD)
    with open(sys.stdin.fileno(), "rb", buffering=PIPE_BUFFER_BYTES, closefd=False) as requests:
        serve(start, requests, sys.stdout.buffer)
