"""Plain-text tables."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import zip_longest

from .files import Json


def words(key: str) -> str:
    return key.replace("_", " ")


def aligned(rows: Sequence[Sequence[str]], left: Container[int] = (0,)) -> list[str]:
    """The rows as lines. The columns whose index is in `left` are aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return [
        "  ".join(f"{cell:{'<' if i in left else '>'}{widths[i] or ''}}" for i, cell in enumerate(row)).rstrip()
        for row in rows
    ]


def _cell(value: object) -> str:
    return f"{value:,.2f}" if isinstance(value, float) else "-" if value in (None, "") else str(value)


def titled_table(title: str, records: Sequence[Json], keys: Sequence[str] = ()) -> list[str]:
    if not records:
        return ["", f"{title}: none"]
    keys = keys or list(records[0])
    left = [index for index, key in enumerate(keys) if any(isinstance(record[key], str) for record in records)]
    rows = [list(map(words, keys)), *([_cell(record[key]) for key in keys] for record in records)]
    return ["", title, *(f"  {line}" for line in aligned(rows, left))]


def counts_line(counts: Json) -> str:
    return ", ".join(f"{words(key)} {count:,}" for key, count in counts.items())
