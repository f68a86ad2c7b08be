"""Long columns of numbers in a third of the room that JSON takes. `unpacked` in assets/card.js reads them."""

from __future__ import annotations

import struct
from base64 import b64encode
from collections.abc import Iterable
from math import floor

from ....formats.files import Json

_WHOLE_TYPES = {"B": 2**8, "H": 2**16, "I": 2**32}  # struct's codes, with how many values each holds


def packed(values: Iterable[float], digits: int = 0) -> Json:
    """Each value is rounded down to `digits` decimals, so that none comes to reach a threshold that it missed."""
    scale = 10**digits
    counts = [floor(value * scale) for value in values]
    least = min(counts, default=0)
    span = max(counts, default=0) - least
    code = next((code for code, size in _WHOLE_TYPES.items() if span < size), "d")
    content = struct.pack(f"<{len(counts)}{code}", *(count - least for count in counts))
    return {"type": code, "least": least, "scale": scale, "base64": b64encode(content).decode()}
