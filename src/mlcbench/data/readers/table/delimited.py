"""Delimited text. Arrow parses a regular file; Python's csv module an irregular one, and finds lines."""

import csv
import mmap
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mlcbench.data.files import map_utf8, plain_name
from mlcbench.data.limits import check_size
from mlcbench.data.readers.layout import Names, named_like_identifier
from mlcbench.data.readers.table.cells import SAMPLE_ROWS, TEXT, Dialect, RawTable, Wanted, normalised
from mlcbench.data.readers.table.header import (
    check_header,
    count_expected,
    extent,
    find_header,
    lacks_first_name,
    named_table,
)
from mlcbench.data.readers.table.numerals import NUMBER_WITH
from mlcbench.errors import InputError

Content: TypeAlias = bytes | mmap.mmap

_SAMPLE_BYTES, _LEAST_ROWS, _BLOCK_BYTES = 2**16, 12, 2**21
_COLUMN_BYTES = 2**13  # of a block, so that a wide table's columns do not come in crumbs
_REST_OF_ROW = re.compile(rb'[^"]*+"(?:[^"\n]++|"[^"]*+")*+\n?')
_NO_NUMBER = ["", "NA", "N/A", "?", "nan", "NaN", "null", "NULL"]


class _Record(NamedTuple):
    line: int  # the number of its first line
    start: int
    end: int
    cells: list[str]


def read_delimited(path: Path, given: Dialect, wanted: Wanted, escaped: bool = False) -> RawTable:
    """Whatever `given` leaves open is found from the file. Quotes may be `escaped` by a backslash."""
    csv.field_size_limit(2**31 - 1)
    content, header = _content(path, given, escaped), given.header
    hint = re.match(rb'(?i)"?sep=([ -~\t])"?\n', content)  # Excel's way to name the delimiter
    delimiter = given.delimiter or (hint[1].decode() if hint else _choose_delimiter(content, wanted, path))
    sample = _sample(content, delimiter, hint.end() if hint else 0, header or 0)
    rows = [record.cells for record in sample]
    if not any(map(extent, rows)):
        raise InputError(f"{path}: it holds no rows of data")
    if header is False:
        names, at, start, width = None, -1, sample[0].start, len(next(filter(extent, rows)))
    else:
        lines = [record.line for record in sample]
        if type(header) is int and header not in lines:
            raise InputError(f"{path}: `header` is {header}, but no row starts on that line")
        at = lines.index(header) if type(header) is int else find_header(rows, wanted.names)
        names = [""] * lacks_first_name(rows[at:]) + rows[at]
        start, width, header = sample[at].end, len(names), lines[at]
        if given.header is None:
            check_header([names, *rows[at + 1 :]], wanted.names, f"{path}, line {header}")
    check_size(path, 0, width)

    blocks, quoted, arrays = _blocks(content, start, delimiter, width), True, None
    may_escape = not (blocks or escaped) and content.find(b'\\"') >= 0  # as Spark, R and MySQL do
    if may_escape and _blocks(_content(path, given, escaped=True), start, delimiter, width):
        return read_delimited(path, given, wanted, escaped=True)
    # In many tab-separated files a quotation mark is just a character.
    if not blocks and delimiter == "\t":
        quoted = {line.count(b"\t") for line in content[start:].split(b"\n") if line} != {width - 1}
        blocks = [] if quoted else [pa.py_buffer(content)[start:]]
    if blocks:
        is_long = sample[-1].end < len(content) and names is not None
        types = _types(names or [], rows[at + 1 :], wanted) if is_long else {}
        parsing = pyarrow.csv.ParseOptions(
            delimiter=delimiter, quote_char=quoted and '"', ignore_empty_lines=width > 1
        )
        arrays = _parse_regular(blocks, width, parsing, types)
    if arrays is None:
        arrays = _parse_irregular(content, start, delimiter, width, extent(names or ()) or width, path)

    def line_of(row: int) -> str:
        records = _records(_content(path, given, escaped), delimiter, start, quoted)
        return f"line {next(islice((it.line for it in records if _is_row(it, width)), row, None), '?')}"

    table = named_table(path, names, arrays, line_of, replace(given, delimiter=delimiter, header=header))
    quotes_all = content[sample[max(at, 0)].start : start].count(b'"') >= 2 * width - 2 > 0
    for column in table.columns.values() if quotes_all and content.find(b'"', start) > 0 else ():
        if column.is_text and pc.any(pc.equal(column.cells, "NA")).as_py() and content.find(b'"NA"') < 0:
            column.missing_word = "NA"
    return table


def _content(path: Path, given: Dialect, escaped: bool) -> Content:
    content = map_utf8(path, given.encoding)
    return re.sub(rb'\\([\\"])', lambda it: it[1].replace(b'"', b'""'), content) if escaped else content


def _records(content: Content, delimiter: str, start: int, quoted: bool = True) -> Iterator[_Record]:
    first, end = content[:start].count(b"\n") + 1, start

    def lines() -> Iterator[str]:
        nonlocal end
        while end < len(content):
            yield content[end : (end := content.find(b"\n", end) + 1 or len(content))].decode()

    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader, line = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, quoting=quoting), first
    for cells in reader:
        yield _Record(line, start, start := end, cells)
        line = first + reader.line_num


def _is_row(record: _Record, width: int) -> bool:
    """An empty line is a row only where there is one column."""
    return width == 1 or len(record.cells) > 1 or bool(extent(record.cells))


def _sample(content: Content, delimiter: str, start: int = 0, through: int = 0) -> list[_Record]:
    records: list[_Record] = []
    for record in _records(content, delimiter, start):
        records += [record] if record.cells else []
        enough = _LEAST_ROWS if record.end > _SAMPLE_BYTES else SAMPLE_ROWS
        if len(records) >= enough and record.line > through:
            break
    return records


def _choose_delimiter(content: Content, wanted: Wanted, path: Path) -> str:
    """The one that reveals the expected names, or else parts the most rows into the same number of cells."""
    default = "\t" if plain_name(path).suffix.lower() in (".tsv", ".tab") else ","
    start = content[: content.find(b"\n", _BLOCK_BYTES) + 1 or None]

    def merit(delimiter: str) -> tuple[int, bool, float, int, bool]:
        rows = [record.cells for record in _sample(start, delimiter)]
        hits = max((count_expected(row, wanted.names) for row in rows), default=0)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width = max(widths, key=lambda size: (widths[size], size), default=0)
        wide = (row for row in rows if len(row) >= max(width - 1, 2))
        is_named = not hits or any(count_expected(row, wanted.names) for row in wide)
        if not is_named or widths[width] < len(rows) / 4:
            return hits, False, 0, int(hits > 0 and not widths), delimiter == default  # one column, uncut
        as_trained = hits > 0 and delimiter == wanted.dialect.delimiter
        return hits, as_trained, widths[width] / len(rows), width, False

    others = "\t;|," + " " * bool(re.match(rb'"[^"\n]*" "', start)) + (wanted.dialect.delimiter or "")
    known = default, wanted.dialect.delimiter
    present = [mark for mark in dict.fromkeys(others) if mark.encode() in start or mark in known]
    return max(present, key=merit) if len(present) > 1 else default


def _blocks(content: Content, start: int, delimiter: str, width: int) -> list[pa.Buffer]:
    """Runs of whole rows. Empty, unless each quotation mark opens a cell, closes one, or is doubled."""
    data, is_edge = np.frombuffer(content, np.uint8), np.zeros(256, bool)
    is_edge[list(f'"\n{delimiter}'.encode())] = True
    blocks, end = [], len(content)
    while end > start and content[end - 1] == ord("\n"):
        end -= 1
    while start < end:
        stop = content.find(b"\n", start + max(_BLOCK_BYTES, width * _COLUMN_BYTES), end) + 1 or end
        if content.find(b'"', start, stop) >= 0:
            quotes = np.flatnonzero(data[start:stop] == ord('"')) + start
            if len(quotes) % 2 and (rest := _REST_OF_ROW.match(content, stop, end)):  # it ends inside a cell
                stop = rest.end()
                quotes = np.flatnonzero(data[start:stop] == ord('"')) + start
            neighbours = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
            if len(quotes) % 2 or not is_edge[data.take(neighbours, mode="clip")].all():
                return []
        blocks.append(pa.py_buffer(content)[start : (start := stop)])
    return blocks


def _types(names: list[str], rows: list[list[str]], wanted: Wanted) -> dict[int, pa.DataType]:
    """The columns that Arrow may convert as it parses, since their first cells leave no doubt."""
    types, found = {}, Names(map(str.strip, names), "")
    verbatim = {name for word in wanted.words for name in found.matching(word)}
    verbatim.update(filter(named_like_identifier, found.names))
    for place, cells in enumerate(zip(*(row for row in rows if len(row) == len(names)), strict=True)):
        words = set(cells).difference(_NO_NUMBER)
        line = "\n".join(words) + "\n"
        if names[place].strip() in verbatim or not (len(words) > 1 or "0" in words):
            continue
        if words <= {"0", "1"}:
            types[place] = pa.bool_()
        elif re.fullmatch(r"(-?(0|[1-9]\d*+)\n)++", line):
            types[place] = pa.int64()
        elif wanted.decimal != "," and re.fullmatch(r"(-?(0|[1-9]\d*+)(\.\d*+)?([eE][-+]?\d++)?\n)++", line):
            types |= {} if all(re.match(NUMBER_WITH[","], word) for word in words) else {place: pa.float64()}
    return types


def _parse_regular(
    blocks: list[pa.Buffer], width: int, parsing: pyarrow.csv.ParseOptions, types: dict[int, pa.DataType]
) -> list[pa.ChunkedArray] | None:
    """None if the rows differ in width. If a later cell does not fit `types`, more is read as text."""
    names = list(map(str, range(width)))
    reading = pyarrow.csv.ReadOptions(
        use_threads=False, column_names=names, block_size=min(max(map(len, blocks)) + 1, 2**31 - 1)
    )
    fractions = {place: kind for place, kind in types.items() if kind == pa.float64()}
    for attempt in dict.fromkeys(tuple(kinds.items()) for kinds in (types, fractions, {})):
        converting = pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, TEXT) | {str(place): kind for place, kind in attempt},
            null_values=_NO_NUMBER,
            true_values=["1"],
            false_values=["0"],
        )
        parse = partial(
            pyarrow.csv.read_csv, read_options=reading, parse_options=parsing, convert_options=converting
        )
        # Arrow's own threads parse far ahead of converting, which takes the file's size in memory again.
        with suppress(pa.ArrowInvalid), ThreadPoolExecutor(pa.cpu_count()) as pool:
            return list(map(normalised, pa.concat_tables(pool.map(parse, blocks)).columns))
    return None


def _parse_irregular(
    content: Content, start: int, delimiter: str, width: int, named: int, path: Path
) -> list[pa.Array]:
    """Spaces before quotes, stray quotes and spare delimiters are forgiven; lost or extra values are not."""
    between = re.escape(delimiter)
    cell = rf' *+(?:"(?:[^"]++|"")*+"[ ]*+|(?!")[^{between}\n]*+)'
    closed = re.compile(rf"{cell}(?:{between}{cell})*+\n?".encode())
    rows: list[list[str]] = []
    for record in _records(content, delimiter, start):
        where, cells = f"{path}, line {record.line}", record.cells
        # A quote left open would swallow the rows after it.
        if any("\n" in cell for cell in cells) and not closed.fullmatch(content, record.start, record.end):
            raise InputError(f"{where}: a quote opens here and is not closed at the end of its cell")
        if extent(cells) and (len(cells) < named or extent(cells) > width):
            hint = f"; a value that holds {delimiter!r} needs quotes" if len(cells) > width else ""
            raise InputError(f"{where}: {len(cells):,} cells, but there are {width:,} columns{hint}")
        if _is_row(record, width):
            check_size(path, len(rows), width, dense=True)
            rows.append(cells[:width] + [""] * (width - len(cells)))
    return [pa.array(column, TEXT) for column in (zip(*rows, strict=True) if rows else [()] * width)]
