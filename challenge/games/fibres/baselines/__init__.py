"""The registered baselines. Each is a whole agent in one file, so that no change elsewhere can alter its play."""

from __future__ import annotations

from pathlib import Path

from ....interface.game import Baseline

BASELINES = {
    "fibre-idle-v1": Baseline(Path(__file__).with_name("idle_v1.py"), "Waits until the card's survey ends: a floor."),
    "fibre-greedy-v1": Baseline(
        Path(__file__).with_name("greedy_v1.py"), "The best gain a second among a few pointings, with no reserve."
    ),
}
