"""Finding the row that names a table's columns, and naming them by it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile, zip_longest

import pyarrow as pa

from mlcbench.data.readers.layout import folded
from mlcbench.data.readers.table.cells import Column, Dialect, RawTable
from mlcbench.errors import InputError

_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?")
_NO_HEADING = r"column_\d+|Unnamed: [1-9]\d*"


def find_header(rows: list[list[str]], expected: Sequence[str]) -> int:
    """The row that names the columns: below any title, and holding most of the names `expected`."""
    extents = [extent(row) for row in rows]
    counted = Counter(filter(None, extents))
    usual = max(counted, key=lambda size: (counted[size], size), default=0)
    hits = [count_expected(row, expected) for row in rows]
    if max(hits, default=0):
        return max(range(len(rows)), key=lambda row: (hits[row], extents[row] >= usual - 1, -row))
    margin = min((len(row) - extent(row[::-1]) for row in rows if extent(row)), default=0)
    for place, row in enumerate(rows):
        wide = extents[place] >= usual or lacks_first_name(rows[place:])
        if wide and sum(bool(cell.strip()) for cell in row) > (usual - margin) / 2:
            return place
    return next((place for place, size in enumerate(extents) if size), 0)


def lacks_first_name(rows: list[list[str]]) -> bool:
    """Whether every row below the first starts with a name of its own, for which the first has no heading."""
    body = rows[1:]
    names = {row[0] for row in body if len(row) == len(rows[0]) + 1 and len(row[0].split()) == 1}
    return len(rows[0]) > 1 and len(names) == len(body) and any(row[-1].strip() for row in body)


def count_expected(row: list[str], expected: Sequence[str]) -> int:
    """How many of the first `expected` names are cells of this row."""
    cells, wanted = [cell for cell in row if len(cell) < 200], set(map(folded, expected[:20]))
    line = folded("\0".join(cells))  # one search rules out nearly every row
    return len(wanted & set(map(folded, cells))) if any(name in line for name in wanted) else 0


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last that is not blank."""
    return len(row) - len(list(takewhile(lambda cell: not cell.strip(), reversed(row))))


def looks_like_data(rows: list[list[str]]) -> bool:
    """Whether the first row resembles those below it, and has no word above numbers."""
    names, body = [cell.strip() for cell in rows[0]], [row for row in rows[1:] if row != rows[0]]
    numbers = [int(name) for name in names if name.isdecimal() and len(name) < 10]
    if len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return False
    resembles = all(_NUMBER.fullmatch(name) for name in names if name)
    for name, cells in zip(names, zip_longest(*body, fillvalue=""), strict=False):
        words = {word.strip() for cell in cells for word in re.split("[,;|]", cell)} - {""}
        if name and words and all(map(_NUMBER.fullmatch, words)):
            if not _NUMBER.fullmatch(name):
                return False
            resembles = True
        resembles |= len(words) > 1 and set(re.split(r"[,;|]\s*", name)) <= words
    return resembles


def check_header(rows: list[list[str]], expected: Sequence[str], where: str) -> None:
    """Raise InputError, for the place `where`, if the first row is data and has no `expected` name."""
    if not count_expected(rows[0], expected) and looks_like_data(rows):
        raise InputError(
            f"{where}: data stand where the columns' names should be; "
            "set `header` to false if the file has no names, or to the number of the line that has them"
        )


def is_unnamed(column: Column) -> bool:
    """Whether it holds text under no heading of its own."""
    return column.is_text and bool(re.fullmatch(_NO_HEADING, column.name))


def lacks_heading(name: str) -> bool:
    """Whether a column's name stands for an empty heading, which the first column keeps."""
    return name in ("", "Unnamed: 0") or bool(re.fullmatch(_NO_HEADING, name))


def named_table(
    where: object,
    header: list[str] | None,
    arrays: Sequence[pa.Array],
    line_of: Callable[[int], str],
    dialect: Dialect,
) -> RawTable:
    """Name the columns, and drop unnamed empty ones and repeats of the header."""
    columns: dict[str, Column] = {}
    for number, cells in enumerate(arrays, 1):
        name = " ".join(header[number - 1].split()) if header else ""
        cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
        column = Column(name, cells, lambda row: f"{where}, {line_of(row)}")
        if name or not column.holds_just("").all():
            column.name = name if name or (header and not columns) else f"column_{number}"
            columns[f"{column.name} ({number})" if column.name in columns else column.name] = column
    table = RawTable(str(where), columns, dialect)
    if header and len(columns) > 1 and all(column.is_text for column in columns.values()):
        table = table.without(lambda column: column.name)
    if not len(table):
        raise InputError(f"{where}: it holds no rows of data")
    return table
