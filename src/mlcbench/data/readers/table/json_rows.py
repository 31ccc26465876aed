"""JSON Lines, or one JSON array of objects. Arrow parses lines that are all alike; Python any others."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json

from mlcbench.data.files import read_text
from mlcbench.data.limits import check_unpacked
from mlcbench.data.readers.table.cells import (
    SAMPLE_ROWS,
    Cells,
    Table,
    flattened,
    from_python,
    normalised,
    tidy,
)
from mlcbench.errors import InputError

_FILLED_LINE = re.compile(r"\S.*")


def read_json(path: Path, encoding: str | None) -> Table:
    text = read_text(path, encoding)
    is_array = bool(re.match(r"\s*+\[", text))

    def line_of(row: int) -> str:
        line = None if is_array else next(islice(_FILLED_LINE.finditer(text), row, None), None)
        return f"line {text.count(chr(10), 0, line.start()) + 1}" if line else f"item {row + 1}"

    def parsed(row: int, source: str) -> Any:
        try:
            return json.loads(source)
        except (ValueError, RecursionError) as error:
            place = f"line {getattr(error, 'lineno', 1)}" if is_array else line_of(row)
            raise InputError(f"{path}, {place}: not valid JSON ({getattr(error, 'msg', error)})") from None

    lines = (parsed(row, line[0]) for row, line in enumerate(_FILLED_LINE.finditer(text)))
    records = parsed(0, text) if is_array else list(islice(lines, SAMPLE_ROWS))
    named = _like(records, text, path) if len(records) == SAMPLE_ROWS and not is_array else None
    try:
        if named is None:
            records.extend(() if is_array else lines)
            for row, record in enumerate(records):
                if not isinstance(record, dict):
                    raise InputError(f'{path}, {line_of(row)}: expected an object such as {{"text": "..."}}')
            named = list(_columns(path, records, ""))
    except (UnicodeError, RecursionError) as error:
        raise InputError(f"{path}: it holds a value that cannot be read ({error})") from None
    return tidy(path, [name for name, _ in named], [cells for _, cells in named], line_of)


def _like(sample: list[Any], text: str, path: Path) -> list[tuple[str, Cells]] | None:
    """The columns, if all lines have the sample's types. Left to guess, Arrow turns some text into times."""
    try:
        schema = pa.schema(pa.infer_type(sample))
        check_unpacked(path, 8 * text.count("{") * len(schema), len(text))
        options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error")
        reading = pyarrow.json.ReadOptions(use_threads=False)
        table = flattened(pyarrow.json.read_json(pa.py_buffer(text.encode()), reading, options))
        table.validate(full=True)
        return list(zip(table.column_names, map(normalised, table.columns), strict=True))
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        return None


def _columns(path: Path, records: list[dict[str, Any]], prefix: str) -> Iterator[tuple[str, Cells]]:
    keys = dict.fromkeys(key for layout in dict.fromkeys(map(tuple, records)) for key in layout)
    check_unpacked(path, 8 * len(records) * len(keys), path.stat().st_size)
    for key in keys:
        values = [record.get(key) for record in records]
        if set(map(type, values)) - {type(None)} == {dict}:
            yield from _columns(path, [value or {} for value in values], f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".encode().decode(), from_python(values)
