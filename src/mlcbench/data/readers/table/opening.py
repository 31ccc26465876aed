"""Opening a table in any format: delimited text, Excel, JSON Lines or Parquet."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from mlcbench.data.files import plain_name, read_bytes
from mlcbench.data.limits import check_size, check_unpacked
from mlcbench.data.readers.table.cells import (
    Table,
    flattened,
    normalised,
    tidy,
)
from mlcbench.data.readers.table.delimited import read_delimited
from mlcbench.data.readers.table.excel import read_workbook
from mlcbench.data.readers.table.json_rows import read_json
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
        table = read_workbook(path, expected, sheet, header)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        table = read_json(path, encoding)
    elif suffix == ".parquet":
        table = _read_parquet(path)
    else:
        table = read_delimited(path, expected, header, delimiter, encoding)
    check_size(path, len(table), len(table.columns), dense=True)
    return table


def _read_parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.py_buffer(read_bytes(path)))
        about = file.metadata
        check_size(path, about.num_rows, about.num_columns, dense=True)
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_unpacked(path, max(unpacked, about.num_rows * about.num_columns), path.stat().st_size)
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
