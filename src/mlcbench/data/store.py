"""The Parquet files between stages.

A *row file* holds named blocks with one Parquet row for each data row, so it can be written and read in
batches. A dense block is a fixed-size list column; a sparse one is two list columns, `indices` and `values`.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from mlcbench.data.features import (
    Features,
    Tokens,
    Views,
    count_rows,
    stack_rows,
    take_rows,
    with_categories,
)
from mlcbench.errors import InputError
from mlcbench.paths import atomic

Blocks: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1
BATCH_ROWS = 16_384
_KEY = b"mlcbench"


def write_table(path: Path, table: pa.Table | Mapping[str, Any], **notes: Any) -> None:
    table = table if isinstance(table, pa.Table) else pa.table(dict(table))
    with atomic(path) as scratch:
        pq.write_table(table.replace_schema_metadata(_metadata(notes)), scratch, compression="zstd")


def read_table(path: Path) -> pa.Table:
    file = pq.ParquetFile(path)
    _notes(file, path)
    return file.read(use_threads=False).replace_schema_metadata()


def read_notes(path: Path) -> dict[str, Any]:
    return _notes(pq.ParquetFile(path), path)


def write_rows(path: Path, batches: Iterable[Blocks], **notes: Any) -> None:
    """Write batches of equally named blocks. The first batch settles each block's form."""
    batches = iter(batches)
    first = next(batches)
    layout = {name: _layout(block) for name, block in first.items()}
    for block in first.values():
        if isinstance(block, Tokens):
            words = {"word": block.vocabulary, "vector": _fixed_lists(block.vectors)}
            write_table(path.with_suffix(".words.parquet"), words)
    tables = (_table(piece, layout) for batch in chain([first], batches) for piece in _pieces(batch))
    head = next(tables)
    schema = head.schema.with_metadata(_metadata(notes | {"layout": layout}))
    options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
    with atomic(path) as scratch, pq.ParquetWriter(scratch, schema, **options) as writer:
        for table in chain([head], tables):
            writer.write_table(table)


class RowFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = pq.ParquetFile(path)
        self.notes = _notes(self.file, path)
        sizes = [self.file.metadata.row_group(group).num_rows for group in range(self.file.num_row_groups)]
        self.starts = np.cumsum([0, *sizes])
        self._latest: tuple[int, Blocks] = -1, {}
        self._words: tuple[list[str], np.ndarray] | None = None

    def __len__(self) -> int:
        return int(self.starts[-1])

    def batches(self, rows: np.ndarray | None = None) -> Iterator[Blocks]:
        """The given rows, which must be sorted, a batch at a time."""
        rows = np.arange(len(self)) if rows is None else rows
        bounds = np.searchsorted(rows, self.starts)
        for group in np.flatnonzero(np.diff(bounds)) if len(rows) else [0]:
            inside = rows[bounds[group] : bounds[group + 1]] - self.starts[group]
            yield {name: take_rows(block, inside) for name, block in self._group(int(group)).items()}

    def read(self, rows: np.ndarray | None = None) -> Blocks:
        batches = list(self.batches(rows))
        return {name: stack_rows([batch[name] for batch in batches]) for name in batches[0]}

    def _group(self, group: int) -> Blocks:
        if self._latest[0] != group:
            table = self.file.read_row_group(group, use_threads=False)
            layouts = self.notes["layout"].items()
            self._latest = group, {name: self._block(table, name, layout) for name, layout in layouts}
        return self._latest[1]

    def _block(self, table: pa.Table, name: str, layout: dict[str, Any]) -> Features:
        match layout["form"]:
            case "views":
                views = layout["views"].items()
                return Views({view: self._block(table, f"{name}.{view}", form) for view, form in views})
            case "text":
                return table[name].to_pylist()
            case "sparse":
                (indices, offsets), (values, _) = (
                    _flat(table[f"{name}.{part}"]) for part in ("indices", "values")
                )
                return sparse.csr_matrix((values, indices, offsets), shape=(len(table), layout["width"]))
            case "tokens":
                if self._words is None:
                    words = read_table(self.path.with_suffix(".words.parquet"))
                    self._words = words["word"].to_pylist(), _matrix(words["vector"])
                return Tokens(*_flat(table[name]), *self._words)
        categories = {int(column): values for column, values in layout["categories"].items()}
        return with_categories(_matrix(table[name]), categories)


def _metadata(notes: dict[str, Any]) -> dict[bytes, str]:
    return {_KEY: json.dumps(notes | {"format_version": FORMAT_VERSION})}


def _notes(file: pq.ParquetFile, path: Path) -> dict[str, Any]:
    notes = json.loads((file.metadata.metadata or {}).get(_KEY, "{}"))
    if notes.get("format_version", 0) > FORMAT_VERSION:
        raise InputError(f"{path} has format version {notes['format_version']}; upgrade mlcbench to read it")
    return notes


def _layout(block: Features) -> dict[str, Any]:
    if isinstance(block, Views):
        return {"form": "views", "views": {name: _layout(view) for name, view in block.named.items()}}
    if isinstance(block, list | Tokens):
        return {"form": "text" if isinstance(block, list) else "tokens"}
    if sparse.issparse(block) or not block.shape[1]:
        return {"form": "sparse", "width": block.shape[1]}
    return {"form": "dense", "categories": dict(getattr(block, "categories", {}))}


def _pieces(batch: Blocks) -> Iterator[Blocks]:
    for start in range(0, max(1, count_rows(next(iter(batch.values())))), BATCH_ROWS):
        yield {name: take_rows(block, slice(start, start + BATCH_ROWS)) for name, block in batch.items()}


def _table(blocks: Blocks, layouts: dict[str, Any]) -> pa.Table:
    columns = dict(pair for name, block in blocks.items() for pair in _columns(name, block, layouts[name]))
    fields = [pa.field(name, column.type, nullable=False) for name, column in columns.items()]
    return pa.table(list(columns.values()), pa.schema(fields))


def _columns(name: str, block: Features, layout: dict[str, Any]) -> Iterator[tuple[str, pa.Array]]:
    match layout["form"]:
        case "views":
            for view, form in layout["views"].items():
                yield from _columns(f"{name}.{view}", block[view], form)
        case "text":
            yield name, pa.array(block, pa.large_string())
        case "tokens":
            yield name, _lists(block.ids, block.offsets)
        case "sparse":
            block = sparse.csr_matrix(block)
            yield f"{name}.indices", _lists(block.indices.astype(np.int32, copy=False), block.indptr)
            yield f"{name}.values", _lists(block.data, block.indptr)
        case "dense":
            yield name, _fixed_lists(block)


def _item(values: np.ndarray) -> pa.Field:
    # Without room for nulls, Parquet writes and reads a list about twice as fast.
    return pa.field("element", pa.from_numpy_dtype(values.dtype), nullable=False)


def _lists(values: np.ndarray, offsets: np.ndarray) -> pa.Array:
    return pa.LargeListArray.from_arrays(offsets.astype(np.int64), values, pa.large_list(_item(values)))


def _fixed_lists(matrix: np.ndarray) -> pa.Array:
    values = np.asarray(matrix).ravel()
    return pa.FixedSizeListArray.from_arrays(values, type=pa.list_(_item(values), matrix.shape[1]))


def _flat(column: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    lists = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return lists.values.to_numpy(), lists.offsets.to_numpy()


def _matrix(column: pa.ChunkedArray) -> np.ndarray:
    lists = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return lists.values.to_numpy().reshape(len(lists), lists.type.list_size)
