"""Tables that another program wrote for some rows: an `id` column, and a column for each label."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path

import numpy as np

from mlcbench.data.readers.table.cells import Column, Dialect, Wanted, spelling_key, strings
from mlcbench.data.readers.table.opening import open_table
from mlcbench.data.readers.table.values import decimal_mark, numbers
from mlcbench.data.spreadsheets import as_text
from mlcbench.errors import InputError

ID = "id"
MOST_NAMED = 3  # ids or labels in a message
ROW_NUMBERS = ("", "Unnamed: 0")  # the heading of the first column that R and pandas add


def read_scores(path: Path, ids: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """The file's numbers in the order of `ids` and `labels`, which it must hold exactly once each."""
    table = open_table(path, Dialect(), Wanted([ID, *labels], [ID])).without(lambda _: "")
    columns = [column for column in table.columns.values() if column.name not in ROW_NUMBERS]
    key = next((column for column in columns if spelling_key(column.name) == ID), None)
    if key is None:
        raise InputError(f"{path}: no column is named {ID!r}; it must hold the ids of the exported test rows")
    columns.remove(key)
    order = _positions(labels, [column.name for column in columns], f"{path}: its columns", "labels")
    rows = _positions(ids, strings(key.cells).to_pylist(), f"{path}: its ids", "fold's test rows")
    decimal = "," if table.dialect.delimiter == ";" else "."  # only for numbers such as 1,234
    mark, _ = decimal_mark(columns, table.dialect.delimiter, None, decimal)
    return np.column_stack([_numbers(columns[place], mark) for place in order])[rows]


def _numbers(column: Column, decimal: str | None) -> np.ndarray:
    if column.plain is not None and (infinite := np.isinf(np.asarray(column.plain, np.float64))).any():
        raise column.error(infinite.argmax(), "is infinite; write a very large or small number in its place")
    values = np.asarray(numbers(column, decimal), np.float64)
    if (missing := np.isnan(values)).any():
        raise column.error(missing.argmax(), "is not a number")
    return values


def _positions(wanted: Sequence[str], found: Sequence[str], subject: str, what: str) -> list[int]:
    """Where each of `wanted` stands in `found`. Another spelling counts if it can mean only one of them."""
    spellings = [(key, name) for name in wanted for key in {_loose(name), _loose(as_text(name))}]
    shared = Counter(key for key, _ in spellings)
    meanings = {key: name for key, name in spellings if shared[key] == 1}
    exact = {name: name for name in wanted} | {as_text(name): name for name in wanted}
    names = [exact.get(word) or meanings.get(_loose(word), word) for word in found]
    counts = Counter(names)
    faults = {
        "missing": [name for name in wanted if name not in counts],
        "extra": [name for name in counts if name not in exact],
        "repeated": [name for name, count in counts.items() if count > 1],
    }
    if any(faults.values()):
        lists = (
            f"{len(some):,} {fault} ({', '.join(map(repr, some[:MOST_NAMED]))}"
            f"{', ...' * (len(some) > MOST_NAMED)})"
            for fault, some in faults.items()
            if some
        )
        raise InputError(f"{subject} are not the {what} that `mlcbench export` gives: {'; '.join(lists)}")
    place_of = {name: place for place, name in enumerate(names)}
    return [place_of[name] for name in wanted]


def _loose(word: str) -> str | Decimal:
    """What 7, 007 and 7.000e+00 share, or Bug and bug."""
    with suppress(InvalidOperation):
        if (number := Decimal(word)).is_finite():
            return number
    return spelling_key(word)
