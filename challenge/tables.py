"""CSV tables with a fixed header, and the parsers for their cells."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Callable

from .errors import file_error, quote
from .files import read_text

# A cell parser raises ValueError with the rest of a sentence: "must be ...".
Columns = Mapping[str, Callable[[str], Any]]

_IDENTIFIER = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
MAX_MAGNITUDE = 1e15  # far above any amount or seed, and no product of a few of them overflows


def read_rows(path: Path, header: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Each data row's line number and trimmed cells. Blank rows are skipped."""
    reader = csv.reader(io.StringIO(read_text(path), newline=""), strict=True, skipinitialspace=True)
    seen_header = False
    try:
        for raw in reader:
            cells = list(map(str.strip, raw))
            if not any(cells):
                continue
            if not seen_header:
                if cells != list(header):
                    raise file_error(path, reader.line_num, _header_problem(cells, header))
                seen_header = True
            elif len(cells) != len(header):
                cause = f"has {len(cells)} cells, not {len(header)}; put quotes round a cell that holds a comma"
                raise file_error(path, reader.line_num, cause)
            else:
                yield reader.line_num, cells
    except csv.Error as error:
        raise file_error(path, reader.line_num, f"not valid CSV ({error}); check its quotes") from None
    if not seen_header:
        raise file_error(path, 1, f"is empty; it must start with the header {','.join(header)}")


def _header_problem(cells: list[str], header: Sequence[str]) -> str:
    found = ",".join(cells)
    for separator, name in ((";", "semicolons"), ("\t", "tabs"), ("|", "bars")):
        if found.count(separator) >= len(header) - 1:
            return f"cells are separated by {name}; save it as comma-separated CSV"
    return f"the first row must be exactly the header {','.join(header)}, not {quote(found)}"


def read_records(path: Path, columns: Columns) -> Iterator[tuple[int, list[Any]]]:
    """Each data row's line number and parsed cells."""
    for line, cells in read_rows(path, list(columns)):
        yield line, [parse_cell(path, line, name, parse, cell) for (name, parse), cell in zip(columns.items(), cells)]


def parse_cell(path: Path, line: int, column: str, parse: Callable[[str], Any], cell: str) -> Any:
    try:
        return parse(cell)
    except ValueError as error:
        raise file_error(path, line, f"{column} is {quote(cell)}: {error}") from None


def format_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue()


def identifier(cell: str) -> str:
    """An id. These are safe as they stand in JSON text and in a spreadsheet."""
    if not _IDENTIFIER.fullmatch(cell):
        raise ValueError("must be an id of up to 64 letters, digits, '_', '.' and '-'")
    return cell


def number(cell: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        value = math.nan
    if not abs(value) <= MAX_MAGNITUDE:
        raise ValueError("must be a number such as 1.25")
    return value


def count(cell: str) -> int:
    value = number(cell)
    if value < 0 or not value.is_integer():
        raise ValueError("must be a whole number, 0 or more")
    return int(value)


def positive_count(cell: str) -> int:
    if count(cell) == 0:
        raise ValueError("must be above 0")
    return count(cell)


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(cell: str) -> str:
        if cell not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return cell

    return parse


def boolean(cell: str) -> bool:
    return one_of("true", "false")(cell.lower()) == "true"  # spreadsheets write TRUE
