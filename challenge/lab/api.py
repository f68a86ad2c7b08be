"""The lab's public Python surface, which docs/lab.md describes."""

from ..agents.contestants import find_contestant
from .comparing.comparison import compare
from .env import Env
from .playing.runs import AgentWarning, play_agent
from .tuning.tuner import tune

__all__ = ["AgentWarning", "Env", "compare", "find_contestant", "play_agent", "tune"]
