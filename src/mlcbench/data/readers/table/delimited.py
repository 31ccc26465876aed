"""Delimited text. Arrow parses a regular file; Python's csv module an irregular one, and finds lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from mlcbench.data.files import plain_name, read_text
from mlcbench.data.limits import check_size
from mlcbench.data.readers.table.cells import (
    SAMPLE_ROWS,
    TEXT,
    Cells,
    Table,
    check_header,
    count_expected,
    extent,
    find_header,
    normalised,
    tidy,
)
from mlcbench.errors import InputError

DELIMITERS = "\t;|,"
_SAMPLE_CHARACTERS = 2**16
_LINE = re.compile(r".*\n|.+")
_QUOTED = r'"(?:[^"]++|"")*+"'

Record = tuple[int, int, list[str]]  # the number of its first line, where it ends in the text, its cells


def read_delimited(
    path: Path,
    expected: Sequence[str],
    header: int | bool | None,
    delimiter: str | None,
    encoding: str | None,
) -> Table:
    csv.field_size_limit(2**31 - 1)
    text, line = read_text(path, encoding), 1
    if hint := re.match(r'(?i)"?sep=(.)"?\n', text):  # Excel's way to name the delimiter
        text, line, delimiter = text[hint.end() :], 2, delimiter or hint[1]
    delimiter = {"tab": "\t", "\\t": "\t"}.get(str(delimiter), delimiter) or _choose_delimiter(
        text, expected, path
    )
    if (
        not isinstance(delimiter, str)
        or len(delimiter) != 1
        or not delimiter.isascii()
        or delimiter in '"\r\n\0'
    ):
        raise InputError(f"{path}: `delimiter` must be one character, such as ';', not {delimiter!r}")

    sample = _sample(text, delimiter, line, header or 0)
    rows = [cells for _, _, cells in sample]
    if not any(map(extent, rows)):
        raise InputError(f"{path}: it holds no rows of data")
    if header is False:
        names, start, width = None, 0, len(next(filter(extent, rows)))
    else:
        at = find_header(rows, expected) if header in (None, True) else _record_on(sample, header or 0, path)
        names, start, width = rows[at], sample[at][1], len(rows[at])
        if header is None:
            check_header(names, expected, f"{path}, line {sample[at][0]}")
    line += text.count("\n", 0, start)
    check_size(path, 0, width)

    regular, quoting, columns = _is_regular(text, start, delimiter), csv.QUOTE_MINIMAL, None
    if not regular and delimiter == "\t" and _has_tabs(text[start:], width - 1):
        quoting = csv.QUOTE_NONE  # in many tab-separated files a quotation mark is just a character
    if regular or quoting == csv.QUOTE_NONE:
        with suppress(pa.ArrowInvalid):
            columns = _parse_regular(text, start, delimiter, width, regular)
    if columns is None:
        columns = _parse_irregular(text[start:], delimiter, line, width, extent(names or ()) or width, path)

    def line_of(row: int) -> str:
        records = (record for record in _records(text[start:], delimiter, line, quoting) if record[2])
        return f"line {next(islice(records, row, None), (line,))[0]}"

    table = tidy(path, names, columns, line_of)
    table.options["delimiter"] = delimiter
    return table


def _records(text: str, delimiter: str, line: int, quoting: Any = csv.QUOTE_MINIMAL) -> Iterator[Record]:
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for match in _LINE.finditer(text):
            end = match.end()
            yield match[0]

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, quoting=quoting)
    before = 0
    for cells in reader:
        yield line + before, end, cells
        before = reader.line_num


def _sample(text: str, delimiter: str, line: int = 1, through: int = 0) -> list[Record]:
    records = []
    for record in _records(text, delimiter, line):
        if record[2]:
            records.append(record)
        enough = len(records) >= SAMPLE_ROWS or (record[1] > _SAMPLE_CHARACTERS and len(records) >= 12)
        if enough and record[0] >= through:
            break
    return records


def _choose_delimiter(text: str, expected: Sequence[str], path: Path) -> str:
    """The one that reveals the expected names, or else parts the most rows into the same number of cells."""
    default = "\t" if plain_name(path).suffix.lower() in (".tsv", ".tab") else ","
    start = text[: 16 * _SAMPLE_CHARACTERS]

    def merit(delimiter: str) -> tuple[int, float, int, bool]:
        rows = [cells for _, _, cells in _sample(start, delimiter)]
        hits = max((count_expected(row, expected) for row in rows), default=0)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width = max(widths, key=lambda size: (widths[size], size), default=0)
        named = not hits or any(len(row) == width and count_expected(row, expected) for row in rows)
        if not named or widths[width] < len(rows) / 4:
            return hits, 0, 0, delimiter == default
        return hits, widths[width] / len(rows), width, False

    present = [delimiter for delimiter in DELIMITERS if delimiter in start or delimiter == default]
    return max(present, key=merit) if len(present) > 1 else default


def _record_on(sample: list[Record], line: int, path: Path) -> int:
    for place, record in enumerate(sample):
        if record[0] == line:
            return place
    raise InputError(f"{path}: `header` is {line}, but no row starts on that line")


def _is_regular(text: str, start: int, delimiter: str) -> bool:
    """Whether every quotation mark opens a cell, closes one, or is doubled inside one."""
    edge = f"[^{re.escape(delimiter)}\\n]"
    quoted_cells = re.compile(rf'(?:[^"]*+(?<!{edge}){_QUOTED}(?!{edge}))*+[^"]*+')
    return '"' not in text or bool(quoted_cells.fullmatch(text, start))


def _has_tabs(text: str, count: int) -> bool:
    return all(line.count("\t") == count for line in text.split("\n") if line)


def _parse_regular(text: str, start: int, delimiter: str, width: int, quoted: bool) -> list[Cells]:
    names, quoted = list(map(str, range(width))), quoted and '"' in text
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text.encode()).slice(len(text[:start].encode())),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=max(2**22, width << 12)),
        pyarrow.csv.ParseOptions(delimiter=delimiter, quote_char=quoted and '"', newlines_in_values=quoted),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, TEXT),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    return list(map(normalised, table.columns))


def _parse_irregular(text: str, delimiter: str, line: int, width: int, named: int, path: Path) -> list[Cells]:
    """Spaces before quotes, stray quotes and spare delimiters are forgiven; lost or extra values are not."""
    between = re.escape(delimiter)
    cell = rf' *+(?:{_QUOTED}[ ]*+|(?!")[^{between}\n]*+)'
    closed = re.compile(rf"{cell}(?:{between}{cell})*+\n?")
    rows: list[list[str | None]] = []
    start = 0
    for number, end, cells in _records(text, delimiter, line):
        # A quote left open would swallow the rows after it.
        if any("\n" in cell for cell in cells) and not closed.fullmatch(text, start, end):
            raise InputError(
                f"{path}, line {number}: a quote opens here and is not closed at the end of its cell"
            )
        if extent(cells) and (len(cells) < named or extent(cells) > width):
            hint = f"; a value that holds {delimiter!r} needs quotes" if len(cells) > width else ""
            raise InputError(
                f"{path}, line {number}: {len(cells):,} cells, but there are {width:,} columns{hint}"
            )
        if cells:
            check_size(path, len(rows), width, dense=True)
            rows.append([cell or None for cell in cells[:width]] + [None] * (width - len(cells)))
        start = end
    return [pa.array(column, TEXT) for column in (zip(*rows, strict=True) if rows else [()] * width)]
