"""Tables whose values have types: JSON, Parquet and data frames."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json

from mlcbench.data.files import plain_name, read_bytes, read_utf8
from mlcbench.data.limits import check_size, check_unpacked
from mlcbench.data.readers.table.cells import (
    SAMPLE_ROWS,
    TEXT,
    Dialect,
    Frame,
    RawTable,
    from_python,
    normalised,
)
from mlcbench.data.readers.table.header import named_table
from mlcbench.data.readers.table.image_cells import BinaryColumn, without_objects
from mlcbench.errors import InputError

_FILLED_LINE = re.compile(rb"\S.*")


def read_json(path: Path, given: Dialect) -> RawTable:
    """JSON Lines, or one document. Arrow parses lines that are all alike; Python anything else."""
    content = read_utf8(path, given.encoding)

    def line_of(row: int) -> str:
        line = None if is_document else next(islice(_FILLED_LINE.finditer(content), row, None), None)
        return f"line {content.count(10, 0, line.start()) + 1}" if line else f"item {row + 1}"

    def parsed(row: int, source: bytes) -> Any:
        try:
            return json.loads(source)
        except (ValueError, RecursionError) as error:
            place = f"line {getattr(error, 'lineno', 1)}" if is_document else line_of(row)
            raise InputError(f"{path}, {place}: not valid JSON ({getattr(error, 'msg', error)})") from None

    first = [line[0].strip() for line in islice(_FILLED_LINE.finditer(content), 2)] or [b"{}"]
    alone = len(first) == 1 and plain_name(path).suffix.lower() == ".json"
    is_document = alone or first[0].startswith(b"[") or first[0].endswith((b"{", b"[", b","))
    lines = (parsed(row, line[0]) for row, line in enumerate(_FILLED_LINE.finditer(content)))
    records = _records(parsed(0, content)) if is_document else list(islice(lines, SAMPLE_ROWS))
    if len(records) == SAMPLE_ROWS and not is_document:
        with suppress(pa.ArrowException, TypeError, ValueError, OverflowError):
            schema = pa.schema(pa.infer_type(records))  # left to guess, Arrow turns some text into times
            check_unpacked(path, 8 * content.count(b"{") * len(schema), len(content))
            options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error")
            flat = _flattened(pyarrow.json.read_json(pa.py_buffer(content), parse_options=options))
            return named_table(path, flat.column_names, list(map(normalised, flat.columns)), line_of, given)
    records.extend(() if is_document else lines)
    for row, record in enumerate(records):
        if not isinstance(record, dict):
            raise InputError(f'{path}, {line_of(row)}: expected an object such as {{"text": "..."}}')
    try:
        named = dict(_columns(path, records, ""))
    except (UnicodeError, RecursionError) as error:
        raise InputError(f"{path}: it holds a value that cannot be read ({error})") from None
    return named_table(path, list(named), list(named.values()), line_of, given)


def _records(document: Any) -> list[Any]:
    """A document's rows. It may list them, perhaps under a key, or be keyed by row or by column."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    parts = list(document.values())
    lists = [part for part in parts if isinstance(part, list) and part]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        with suppress(TypeError, ValueError):
            return [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
    if len(lists) == len(parts) > 1 and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    is_record = any(isinstance(part, str) and " " in part for part in parts)
    if len(lists) == 1 and isinstance(lists[0][0], dict) and not is_record:
        return lists[0]
    if not parts or not all(isinstance(part, dict) for part in parts):
        return [document]
    inner = list(dict.fromkeys(key for part in parts for key in part))
    # The rows' keys hold digits; failing that, there are more rows than columns.
    inner_rank, outer_rank = (
        (all(re.search(r"\d", key) for key in keys), len(keys)) for keys in (inner, document)
    )
    if inner_rank > outer_rank:
        return [{"": key} | {name: part.get(key) for name, part in document.items()} for key in inner]
    return [{"": key} | part for key, part in document.items()]


def _columns(path: Path, records: list[dict[str, Any]], prefix: str) -> Iterator[tuple[str, pa.Array]]:
    keys = dict.fromkeys(key for layout in dict.fromkeys(map(tuple, records)) for key in layout)
    check_unpacked(path, 8 * len(records) * len(keys), path.stat().st_size)
    for key in keys:
        values = [record.get(key) for record in records]
        if set(map(type, values)) - {type(None)} == {dict}:
            yield from _columns(path, [value or {} for value in values], f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".encode().decode(), from_python(values)


def read_parquet(path: Path) -> RawTable:
    """A Parquet file's columns, if it is within the limits on size."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.py_buffer(read_bytes(path)))
        about = file.metadata
        check_size(path, about.num_rows, about.num_columns, dense=True)
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_unpacked(path, max(unpacked, about.num_rows * about.num_columns), path.stat().st_size)
        return _from_arrow(file.read(), path)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path}: not a Parquet file, or a damaged one ({error})") from None


def read_frame(frame: Frame) -> RawTable:
    """The columns of any data frame that has Arrow's stream interface."""
    try:
        return _from_arrow(
            pa.RecordBatchReader.from_stream(without_objects(frame)).read_all(), "the data frame"
        )
    except (pa.ArrowException, ValueError) as error:
        cause = "; ".join(map(str, error.args)).removeprefix("the data frame: ")
        raise InputError(f"the data frame: {cause}") from None


def _flattened(table: pa.Table) -> pa.Table:
    """Each field of a nested record becomes a column, such as `labels.spam`."""
    table.validate(full=True)
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _from_arrow(table: pa.Table, where: object) -> RawTable:
    notes, table = table.schema.metadata or {}, _flattened(table)
    named, faults, contents = [], {}, {}
    for name, cells in zip(table.column_names, table.columns, strict=True):
        try:
            cells = normalised(cells)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            if pa.types.is_nested(cells.type) and "binary" not in str(cells.type):
                cells = from_python(cells.to_pylist())
            else:
                faults[name] = f"{where}: the column {name!r} holds {cells.type}, which is not read"
                if cells.type in (pa.binary(), pa.large_binary(), pa.binary_view()):
                    cells, contents[name] = BinaryColumn.digests_of(cells)
                else:
                    cells = pa.nulls(len(cells), TEXT)
        named.append(("" if name == "__index_level_0__" else name, cells))  # pandas' index
    named.sort(key=lambda column: bool(column[0]))
    names, arrays = [name for name, _ in named], [cells for _, cells in named]
    raw = named_table(where, names, arrays, lambda row: f"row {row + 1}", Dialect())
    for name, column in raw.columns.items():
        column.fault = faults.get(name)
        with suppress(LookupError, TypeError, ValueError, AttributeError):  # Hugging Face's names of classes
            about = json.loads(notes[b"huggingface"])["info"]["features"][name]
            about = about[0] if isinstance(about, list) else about.get("feature", about)
            column.class_names = list(map(str, about["names"]))
        if name in contents:
            raw.columns[name] = BinaryColumn(
                name, column.cells, column.place, column.fault, contents=contents[name]
            )
    return raw
