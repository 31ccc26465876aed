"""Opening a table in any format: delimited text, Excel, JSON Lines or Parquet."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlcbench.data.files import open_zip, plain_name, read_bytes
from mlcbench.data.limits import MAX_SHEET_CELLS, check_size, check_unpacked
from mlcbench.data.readers.layout import Names
from mlcbench.data.readers.table_cells import (
    SAMPLE_ROWS,
    Table,
    check_header,
    count_expected,
    find_header,
    flattened,
    from_python,
    normalised,
    text_of,
    tidy,
)
from mlcbench.data.readers.table_csv import read_delimited
from mlcbench.data.readers.table_json import read_json
from mlcbench.errors import InputError


def open_table(
    path: Path,
    expected: Sequence[str] = (),
    sheet: str | None = None,
    header: int | bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Table:
    """`expected` names some of its columns, which helps to find the sheet, the delimiter and the header."""
    if header is not None and (not isinstance(header, int) or (header < 1 and header is not False)):
        raise InputError(f"{path}: `header` must be false or a line's number, counted from 1, not {header!r}")
    suffix = plain_name(path).suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        table = _read_workbook(path, expected, sheet, header)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        table = read_json(path, encoding)
    elif suffix == ".parquet":
        table = _read_parquet(path)
    else:
        table = read_delimited(path, expected, header, delimiter, encoding)
    check_size(path, len(table), len(table.columns), dense=True)
    return table


def _read_workbook(
    path: Path, expected: Sequence[str], sheet: str | None, header: int | bool | None
) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = read_bytes(path)
    _check_workbook(path, content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
        titles = visible if sheet is None else Names(book.sheet_names, path).find(sheet, "sheet")
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        samples = {
            title: _as_text(cells.to_python(nrows=SAMPLE_ROWS))
            for title, cells in sheets.items()
            if cells.start
        }
        if not samples:
            raise InputError(f"{path}: it holds no rows of data")
        hits = {title: max(count_expected(row, expected) for row in rows) for title, rows in samples.items()}
        best = [title for title in hits if hits[title] == max(hits.values())]
        if len(best) > 1 and hits[best[0]]:
            raise InputError(
                f"{path}: the sheets {best[0]!r} and {best[1]!r} both fit; name one under `sheet`"
            )
        title = max(best, key=lambda title: sheets[title].height * sheets[title].width)
        rows, top = sheets[title].to_python(), (sheets[title].start or (0,))[0] + 1
    except CalamineError as error:
        raise InputError(f"{path}: not an Excel workbook, or a damaged one ({error})") from None

    at = find_header(samples[title], expected) if header in (None, True) else header - top if header else -1
    if header and not 0 <= at < len(rows):
        raise InputError(f"{path}: `header` is {header}, but that row of the sheet {title!r} is empty")
    names = None if header is False else list(map(text_of, rows[at]))
    if names and header is None:
        check_header(names, expected, f"{path}, row {top + at}")
    columns = [
        [None if cell == "" else cell for cell in column[at + 1 :]] for column in zip(*rows, strict=True)
    ]
    table = tidy(path, names, list(map(from_python, columns)), lambda row: f"row {top + at + 1 + row}")
    table.options |= {"sheet": title} if len(samples) > 1 else {}
    return table


def _as_text(rows: list[list[Any]]) -> list[list[str]]:
    return [list(map(text_of, row)) for row in rows]


def _check_workbook(path: Path, content: bytes) -> None:
    """Calamine allocates whatever a workbook declares, and a failure there would end the process."""
    with open_zip(path, io.BytesIO(content)) as archive:
        for member in archive.infolist():
            xml = archive.read(member)
            if any(
                int(count[:20]) > len(xml) for count in re.findall(rb"uniqueCount\s*=\s*[\"']\+?(\d+)", xml)
            ):
                raise InputError(f"{path}: it declares more strings than it holds")
            if b"sheetData" in xml:
                places = b" ".join(re.findall(rb"r\s*=\s*[\"']([A-Za-z]*\d+)[\"']", xml)).upper()
                rows = set(places.translate(None, bytes(range(65, 91))).split())
                letters = set(places.translate(None, b"0123456789").split())
                last = max(letters, key=lambda word: (len(word), word), default=b"A")[:9]
                columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last)))
                cells = max((int(row[:20]) for row in rows), default=1) * columns
                if cells > max(MAX_SHEET_CELLS, len(xml) // 4):
                    raise InputError(
                        f"{path}: a sheet spans {cells:,} cells, nearly all empty; delete the stray ones"
                    )


def _read_parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.py_buffer(read_bytes(path)))
        about = file.metadata
        groups = [about.row_group(group) for group in range(about.num_row_groups)]
        chunks = [group.column(column) for group in groups for column in range(about.num_columns)]
        check_size(path, about.num_rows, about.num_columns, dense=True)
        unpacked = sum(max(chunk.num_values, chunk.total_uncompressed_size) for chunk in chunks)
        check_unpacked(path, unpacked, path.stat().st_size)
        table = file.read(use_threads=False)
        table.validate(full=True)
        table = flattened(table)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path}: not a Parquet file, or a damaged one ({error})") from None
    columns = []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        try:
            columns.append(normalised(cells))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise InputError(
                f"{path}: the column {name!r} has the type {cells.type}, which is not read"
            ) from None
    names = ["" if name == "__index_level_0__" else name for name in table.column_names]  # pandas' index
    order = np.argsort(list(map(bool, names)), kind="stable")
    return tidy(path, [names[n] for n in order], [columns[n] for n in order], lambda row: f"row {row + 1}")
