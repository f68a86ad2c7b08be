"""The generator's random streams. Each step has its own, so that changing one step leaves the others as they are."""

from __future__ import annotations

import hashlib
from random import Random


def stream(seed: int, name: str) -> Random:
    return Random(int.from_bytes(hashlib.sha256(f"{seed}:v4.{name}".encode()).digest()[:16], "big"))
