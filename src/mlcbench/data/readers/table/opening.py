"""Opening a table in any format."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.data.files import plain_name
from mlcbench.data.labels import Labels
from mlcbench.data.limits import check_size
from mlcbench.data.readers.labelled_lines import open_lines
from mlcbench.data.readers.table.cells import Dialect, Frame, RawTable, Wanted, strings, text_of
from mlcbench.data.readers.table.delimited import read_delimited
from mlcbench.data.readers.table.numerals import matches
from mlcbench.data.readers.table.records import read_frame, read_json, read_parquet

_TOTAL = r"(?i)(grand |sub|overall )?(tota+le?s?|summ?[ea]?|gesamt|итого|合计|总计|合計)\W*"
_NOTE = "looks like a note below the table; delete that row"
_NOTE_ROWS = 3  # at most, below a table
_ROWS_ABOVE_NOTE = 20  # at least; of fewer, the last may well be the only one of its kind


def open_table(source: Path | Frame, given: Dialect, wanted: Wanted) -> RawTable:
    """`given` is what the user says of the file. `wanted` helps to find its sheet, delimiter and header."""
    suffix = plain_name(source).suffix.lower() if isinstance(source, Path) else ""
    if not isinstance(source, Path):
        table = read_frame(source)
    elif suffix in (".xlsx", ".xlsm"):
        from mlcbench.data.readers.table.excel import read_workbook

        table = read_workbook(source, given, wanted)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        table = read_json(source, given)
    elif suffix == ".parquet":
        table = read_parquet(source)
    else:
        table = open_lines(source, given, wanted) or read_delimited(source, given, wanted)
    check_size(table.where, len(table), len(table.columns), dense=True)
    return table


def refuse_totals(table: RawTable) -> None:
    """A closing note or row of sums would pass for an example. Sums are called a total, or add up."""
    columns = list(table.columns.values())
    if len(columns) < 2 or len(table) < 2:
        return
    first = next((column for column in columns if text_of(column.cells[-1].as_py()).strip()), columns[0])
    word = text_of(first.cells[-1].as_py()).strip()
    is_alone = first is columns[0] and not any(text_of(it.cells[-1].as_py()) for it in columns[1:])
    if is_alone and len(word.split()) > 2 and not matches(strings(first.cells[:-1]), " |^$").any():
        raise first.error(len(table) - 1, _NOTE)
    is_total = (
        re.fullmatch(_TOTAL, word) and pc.equal(first.cells[:-1], word).combine_chunks().true_count == 0
    )
    if not is_total and (first is not columns[0] or re.match(_TOTAL, word)):
        numbers = [column.plain for column in columns if column.plain is not None]
        sums = [
            (pc.sum(cells[:-1]).as_py() or 0, pc.max(cells[:-1]).as_py() or 0, cells[-1].as_py())
            for cells in numbers
        ]
        adds_up = all(last is None or abs(total - last) <= 1e-3 * abs(total) for total, _, last in sums)
        is_total = adds_up and any(last and last > 1.5 * largest > 0 for _, largest, last in sums)
    if is_total:
        raise first.error(len(table) - 1, "looks like the start of a row of totals; delete that row")


def refuse_closing_note(table: RawTable, labels: Labels) -> None:
    """Below a column of texts, a note shows only in that no earlier row is like it.

    It fills just the first cell, or a comma in it makes the only label that has a space or a digit.
    """
    first, *others = table.columns.values()
    if table.dialect.header is None or not others:  # records and frames have no place for a note
        return
    starts = np.flatnonzero(np.diff([] if table.parts is None else table.parts)) + 1
    for rows in np.split(np.arange(len(table)), starts):
        word, _, *rest = (text_of(it.cells[rows[-1]].as_py()).strip() for it in (first, *others))
        if len(word.split()) < 2 or any(rest):
            continue
        is_phrase = matches(pa.array(labels.space.names), r"[\s\d]")
        is_phrase = is_phrase & (labels.support[is_phrase] == 1).all()
        is_bare = np.logical_and.reduce([column.holds_just("") for column in others])
        for is_odd in is_bare, labels.positives @ is_phrase:
            odd = np.flatnonzero(is_odd[rows])
            if 0 < len(odd) <= _NOTE_ROWS and odd[0] == len(rows) - len(odd) >= _ROWS_ABOVE_NOTE:
                raise first.error(rows[odd[0]], f"{_NOTE}, or move it up if it is an example")
