"""The lab's public Python surface, which docs/lab.md describes."""

from .comparison import compare
from .contestants import find_contestant
from .runs import play_agent

__all__ = ["compare", "find_contestant", "play_agent"]
