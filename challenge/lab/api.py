"""The lab's public Python surface, which docs/lab.md describes."""

from .comparing.comparison import compare
from .contestants.contestant import find_contestant
from .playing.runs import play_agent

__all__ = ["compare", "find_contestant", "play_agent"]
