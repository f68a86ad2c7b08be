"""Plain-text tables."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import zip_longest


def words(key: str) -> str:
    return key.replace("_", " ")


def aligned(rows: Sequence[Sequence[str]], left: Container[int] = (0,)) -> list[str]:
    """The rows as lines. The columns whose index is in `left` are aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return [
        "  ".join(f"{cell:{'<' if i in left else '>'}{widths[i] or ''}}" for i, cell in enumerate(row)).rstrip()
        for row in rows
    ]
