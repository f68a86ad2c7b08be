"""The full tile agent in the tests' own process, which is quicker than the pipe and lets a test swap its parts."""

import os
import sys
from importlib import import_module
from unittest import mock

from challenge.agents.finding import find_agent
from challenge.agents.hosted import HostedPlayer
from challenge.paths import AGENT_DIR
from challenge.run.play import play


class _Player(HostedPlayer):
    def __init__(self, start_graph):
        super().__init__(find_agent(start_graph))
        self._start_graph = start_graph

    def start(self, episode):
        self._episode, self._decide = episode, self._start_graph(episode.initial_payload()).decide


def full_agent(scenario, *, choose_action=None, watch=None, detector=None, model=None):
    """A run, with the agent's stderr as `log`. `watch` sees the arguments of each call to the strategy."""

    def start_graph(publication):
        strategy = choose_action or import_module("my_strategy").choose_action

        def watched(*arguments):
            if watch:
                watch(*arguments)
            return strategy(*arguments)

        ours = import_module("anomalies").Detector
        if detector:
            detector.is_full_agent = True
        return import_module("decision_graph").DecisionGraph(publication, lambda: watched, detector or ours, model)

    budget = {"SAC_WALLCLOCK_SECONDS": str(scenario.wallclock_seconds)}
    importable = mock.patch.multiple(sys, path=[str(AGENT_DIR), *sys.path], dont_write_bytecode=True)
    with importable, mock.patch.dict(sys.modules), mock.patch.dict(os.environ, budget):
        player = _Player(start_graph)
        run = play(scenario, player)
    run.log = player.log.getvalue().decode()
    return run
