"""CSV tables with known columns, and the parsers for their cells."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Callable, TextIO

from .errors import Warn, file_error, ignore, quote
from .files import read_text

# A cell parser raises ValueError with the rest of a sentence: "must be ...".
Columns = Mapping[str, Callable[[str], Any]]

_IDENTIFIER = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
MAX_NAME_CHARACTERS = 64
FORMULA_STARTS = "=+-@"
MAX_MAGNITUDE = 1e15  # far above any amount or seed, and no product of a few of them overflows
MAX_LINE_CHARACTERS = 100_000  # a real row has 300
MAX_HEADER_LINE = 20  # a title takes a few lines
SEPARATORS = ",;\t|"
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")


def read_rows(path: Path, header: Sequence[str], warn: Warn = ignore) -> Iterator[tuple[int, list[str]]]:
    """Each data row's line number and trimmed cells, from a table that the platform must be able to read too.

    Blank rows are skipped. `warn` hears of the first leniency that the platform's own reader lacks.
    """
    read_text(path)  # for its errors; the rows are then streamed, which takes a fifth of the memory
    seen_header, leniency = False, ""
    for line, raw in _raw_rows(path):
        cells = list(map(str.strip, raw))
        if not any(cells):
            if raw and not leniency:
                leniency = f"line {line}: the row has only empty cells; delete it"
        elif not seen_header:
            if cells != list(header):
                raise file_error(path, line, _header_problem(cells, header))
            seen_header = True
        elif len(cells) != len(header):
            raise file_error(path, line, _length_problem(len(cells), len(header)))
        else:
            yield line, cells
    if not seen_header:
        raise file_error(path, 1, f"is empty; it must start with the header {','.join(header)}")
    if next(csv.reader(_first_lines(path))) != list(header):
        leniency = "line 1: the header must be the first line, with no spaces"
    if leniency:
        warn(f"{path}, {leniency}. It is read here, but the platform would reject the file")


def read_table(path: Path, header: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Like `read_rows`, for a table as a spreadsheet may save it. The cells come in the order of `header`.

    Its columns may be in any order and case, after a title, among others, and separated by any of SEPARATORS.
    """
    read_text(path)
    header_line, separator, names = _find_header(path, header)
    order = [names.index(name) for name in header]
    is_in_order = names == list(header)
    for line, raw in _raw_rows(path, separator, header_line):
        cells = list(map(str.strip, raw))
        if not any(cells):
            continue
        if len(cells) != len(names) and (len(cells) <= max(order) or any(cells[len(names) :])):
            raise file_error(path, line, _length_problem(len(cells), len(names)))
        if separator == ";":  # which spreadsheets use where the decimal mark is a comma
            cells = [cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell for cell in cells]
        yield line, cells if is_in_order and len(cells) == len(order) else [cells[index] for index in order]


def header_candidates(path: Path) -> list[tuple[int, str, list[str]]]:
    """Each way to read one of the first lines as a header: the line, the separator and the names."""
    return [
        (line, separator, [re.sub(r"[\s-]+", "_", cell.strip().strip('"').lower()) for cell in text.split(separator)])
        for line, text in enumerate(_first_lines(path), 1)
        for separator in SEPARATORS
    ]


def _find_header(path: Path, header: Sequence[str]) -> tuple[int, str, list[str]]:
    """The candidate that has the most of the header's names."""
    rows = header_candidates(path)
    line, separator, names = max(rows, key=lambda row: len(set(header) & set(row[2])), default=(1, ",", []))
    for name in header:
        if names.count(name) != 1:
            problem = f"has {name} twice" if name in names else f"lacks {name}"
            raise file_error(path, line, f"the header {problem}; it must have the columns {','.join(header)}")
    return line, separator, names


def _first_lines(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(islice(_short_lines(path, file), MAX_HEADER_LINE))


def _raw_rows(path: Path, separator: str = ",", skipped_lines: int = 0) -> Iterator[tuple[int, list[str]]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = islice(_short_lines(path, file), skipped_lines, None)
        reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            for raw in reader:
                yield skipped_lines + reader.line_num, raw
        except csv.Error as error:
            cause = f"not valid CSV ({error}); check its quotes"
            raise file_error(path, skipped_lines + reader.line_num, cause) from None


def _short_lines(path: Path, file: TextIO) -> Iterator[str]:
    for line_number, line in enumerate(file, 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise file_error(path, line_number, f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
        yield line


def _header_problem(cells: list[str], header: Sequence[str]) -> str:
    found, expected = ",".join(cells), ",".join(header)
    for separator, name in ((";", "semicolons"), ("\t", "tabs"), ("|", "bars")):
        if found.count(separator) >= len(header) - 1:
            return f"cells are separated by {name}; save it as comma-separated CSV"
    if found.lower() == expected:
        return f"the header must be in small letters: {expected}"
    if sorted(cells) == sorted(header):
        return f"the columns must be in this order: {expected}"
    if not set(header) & set(cells):
        return f"{quote(found)} is not the header; the first row, with no title above it, must be {expected}"
    missing = [name for name in header if name not in cells]
    difference = f"lacks {missing[0]}" if missing else f"has {len(cells)} columns, not {len(header)}"
    return f"the header {difference}; it must be exactly {expected}"


def _length_problem(found: int, expected: int) -> str:
    advice = "put quotes round a cell that holds a comma" if found > expected else "an empty cell still needs its comma"
    return f"has {found} cells, not {expected}; {advice}"


def read_records(path: Path, columns: Columns) -> Iterator[tuple[int, list[Any]]]:
    """Each data row's line number and parsed cells."""
    parsers = list(columns.values())
    for line, cells in read_table(path, list(columns)):
        try:
            record = [parse(cell) for parse, cell in zip(parsers, cells)]
        except ValueError:  # once more, slowly, to name the cell
            record = [parse_cell(path, line, name, columns[name], cell) for name, cell in zip(columns, cells)]
        yield line, record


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


def catalogue_name(cell: str) -> str:
    """A name such as NGC 253. Output tables repeat it as it stands, so it may not start as a formula does."""
    if not (0 < len(cell) <= MAX_NAME_CHARACTERS and cell.isprintable()) or cell[0] in FORMULA_STARTS:
        raise ValueError(f"must be a name of 1 to {MAX_NAME_CHARACTERS} characters that starts with none of = + - @")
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
    if not (value := count(cell)):
        raise ValueError("must be above 0")
    return value


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(cell: str) -> str:
        if cell not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return cell

    return parse


def boolean(cell: str) -> bool:
    if cell.lower() not in ("true", "false"):  # spreadsheets write TRUE
        raise ValueError("must be true or false")
    return cell.lower() == "true"
