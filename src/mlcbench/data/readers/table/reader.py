"""A user's own table: CSV, TSV, Excel, JSON Lines or Parquet."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlcbench.data.dataset import Dataset
from mlcbench.data.features import Features
from mlcbench.data.readers.layout import Layout, Names, folded, listed, part_files, parts_of
from mlcbench.data.readers.table.cells import TEXT, Cells, Table, distinct, is_list, spellings, strings
from mlcbench.data.readers.table.features import Columns
from mlcbench.data.readers.table.labels import read_labels
from mlcbench.data.readers.table.opening import open_table
from mlcbench.errors import InputError

ColumnNames = str | list[str] | None
_NOT_NUMBERS = "; correct it, or list the column under `categorical` or `ignore`"
_TOTAL = re.compile(r"(?i)(grand |sub)?totals?:?|summe?:?|gesamt:?|合计|总计")


def read_table(
    files: dict[str, Path],
    labels: int | ColumnNames = None,
    text: ColumnNames = None,
    id: str | None = None,
    group: str | None = None,
    features: ColumnNames = None,
    categorical: ColumnNames = None,
    ignore: ColumnNames = None,
    separator: str | None = None,
    unknown: int | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    sheet: str | None = None,
    header: int | bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """docs/data.md explains the options. A column that none of them names is judged by its content."""
    if labels is None or labels == []:
        raise InputError(f"{files['path']}: set `labels` to its label columns; `mlcbench init` proposes them")
    named = [text, id, group, features, categorical, None if isinstance(labels, int) else labels]
    expected = [str(name) for names in named for name in listed(names)]
    tables = [open_table(path, expected, sheet, header, delimiter, encoding) for path in part_files(files)]
    names = Names(tables[0].columns, files["path"])
    labels = names.counted(labels) if isinstance(labels, int) else labels
    roles = names.roles(labels=labels, text=text, id=id, group=group, categorical=categorical, ignore=ignore)
    taken = {name for role, columns in roles.items() if role != "categorical" for name in columns}
    chosen = names.names if features is None else {*names.find(features, "feature"), *roles["categorical"]}
    free = [name for name in names.names if name in chosen and name not in taken]
    table = _joined(tables, {*free, *taken} - set(roles["ignore"]))
    _refuse_totals(table)

    wanted = set(roles["labels"])
    Y, label_names = read_labels(table, [name for name in names.names if name in wanted], separator, unknown)
    columns = Columns(table, decimal, date_format)
    layout, identifiers = columns.infer(free, roles["categorical"])
    layout.text = roles["text"] + layout.text
    layout.id = next(iter(roles["id"] + identifiers), None)
    given = {"decimal": decimal, "date_format": date_format, "header": False if header is False else None}
    layout.options = {option: value for option, value in given.items() if value is not None}
    X, feature_names = columns.read(layout, _NOT_NUMBERS)
    groups = _groups(table, roles["group"][0]) if roles["group"] else None
    ids = None if layout.id is None else table.words(layout.id)
    parts = parts_of(files, list(map(len, tables)))
    return Dataset(X, Y, label_names, feature_names, parts, groups, ids, layout=vars(layout))


def read_features(
    path: Path, ignore: ColumnNames = None, id: str | None = None, **options: Any
) -> tuple[Features, list[str] | None, Layout]:
    """A table without labels: its features, its rows' identifiers if it has any, and what it was read as.

    Columns under `ignore` need not exist. `options` are `decimal`, `date_format` and those of `open_table`.
    """
    reading = {option: options.pop(option, None) for option in ("decimal", "date_format")}
    table = open_table(path, **options)
    names = Names(table.columns, path)
    ids = names.find(id, "`id` column")
    skipped = {*map(names.get, listed(ignore)), *ids}
    columns = Columns(table, **reading)
    layout, identifiers = columns.infer([name for name in table.columns if name not in skipped], [])
    layout.id = next(iter(ids + identifiers), None)
    X, _ = columns.read(layout, _NOT_NUMBERS)
    return X, None if layout.id is None else table.words(layout.id), layout


def read_like(path: Path, layout: Layout, **options: Any) -> Dataset:
    saved = {option: layout.options.get(option) for option in ("date_format", "header")}
    options = saved | options
    reading = {option: options.pop(option, None) for option in ("decimal", "date_format")}
    table = open_table(path, [*layout.text, *layout.features], **options)
    names = Names(table.columns, path)
    id_ = names.get("id" if layout.id is None else layout.id)
    if layout.width is not None:  # the training features had no names, so only their order can match them
        layout = replace(layout, features=[name for name in table.columns if name != id_])
        if len(layout.features) != layout.width:
            raise InputError(
                f"{path}: {len(layout.features):,} columns, but training had {layout.width:,} features"
            )
    X, feature_names = Columns(table, **reading).read(layout)
    ids = None if id_ is None else table.words(id_)
    return Dataset(X, np.empty((len(table), 0), np.int8), [], feature_names, ids=ids)


def _joined(tables: list[Table], used: set[str]) -> Table:
    """The parts' rows in one table, with their columns matched by name."""
    first = tables[0]
    names = [name for name in first.columns if name in used]
    own = [Names(table.columns, table.path).require(names, first.path.name) for table in tables]
    parts = [[table.columns[name] for name in spelt] for table, spelt in zip(tables, own, strict=True)]
    starts = np.cumsum([0, *map(len, tables)])

    def place(row: int) -> str:
        part = np.searchsorted(starts, row, "right") - 1
        return tables[part].place(row - starts[part])

    columns = {name: _concatenated(cells) for name, *cells in zip(names, *parts, strict=True)}
    return Table(first.path, columns, place, first.options)


def _concatenated(parts: list[Cells]) -> Cells:
    if len({cells.type for cells in parts}) > 1:
        if all(map(is_list, parts)):
            parts = [cells.cast(pa.large_list(TEXT)) for cells in parts]
        else:
            parts = [strings(cells, joined_by=";") for cells in parts]
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


def _refuse_totals(table: Table) -> None:
    """A spreadsheet's closing row of sums would pass for an example."""
    name, cells = next(iter(table.columns.items()))
    last = cells[-1].as_py()
    if (
        isinstance(last, str)
        and _TOTAL.fullmatch(last.strip())
        and table.words(name).count(last.strip()) == 1
    ):
        raise table.error(name, len(table) - 1, "looks like the start of a row of totals; delete that row")


def _groups(table: Table, name: str) -> list[str]:
    words, places = distinct(table.columns[name])
    if "" in words:
        raise table.error(name, (places == words.index("")).argmax(), "leaves this row without a group")
    spelling = {folded(word): word for word in spellings(words, np.bincount(places).tolist())}
    return np.array([spelling[folded(word)] for word in words], object)[places].tolist()
