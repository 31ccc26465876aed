"""The Parquet files between stages.

A *row file* holds named blocks with one Parquet row for each data row, so it can be written and read in
batches. A dense block is a fixed-size list column; a sparse one is two list columns, `indices` and `values`.
Labels are a sparse block of 1 and -1. Their label space, like the words of tokens, is a file beside it.
Images are their digests; their files are listed beside it too.
Every file also holds *notes*: JSON that describes it.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from mlcbench.data.features import Inputs, Tokens, Views, count_rows, stack_rows, take_rows, with_categories
from mlcbench.data.images import ImageFile, Images, StoredFiles
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.errors import InputError
from mlcbench.numerics.blocks import row_blocks
from mlcbench.paths import atomic

Block: TypeAlias = Any  # features of any form, or Labels; a block's name tells its reader which
Blocks: TypeAlias = dict[str, Block]

FORMAT_VERSION = 1
# A batch ends at whichever of these it reaches first. A cell is a stored number or a character.
BATCH_ROWS, BATCH_CELLS = 16_384, 2**24
SMALL_BYTES = 2**16  # starting a compressor for each column takes longer than writing such a table
_KEY = b"mlcbench"
_PLAIN = {"use_dictionary": False, "write_statistics": False}


def write_table(path: Path, table: pa.Table | Mapping[str, Any], **notes: object) -> None:
    """Write a table, or named columns, with these notes. The file appears whole or not at all."""
    table = table if isinstance(table, pa.Table) else pa.table(dict(table))
    table = table.replace_schema_metadata(_metadata(notes))
    options = {"compression": "none", **_PLAIN} if _is_small(table) else {"compression": "zstd"}
    with atomic(path) as scratch, _created(scratch) as file:
        pq.write_table(table, file, **options)


def write_tables(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    """As `write_table`, from parts that need not fit in memory together."""
    schema = schema.with_metadata(_metadata({}))
    with atomic(path) as scratch, pq.ParquetWriter(scratch, schema, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table)


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    """The table of a file from `write_table`, or these `columns` of it, without its notes."""
    file = _opened(path)
    _notes(file, path)
    return file.read(columns, use_threads=False).replace_schema_metadata()


def read_notes(path: Path) -> dict[str, Any]:
    """The notes of any of these files, without reading its rows."""
    return _notes(_opened(path), path)


def write_rows(path: Path, batches: Iterable[Blocks], **notes: object) -> None:
    """Write batches of equally named blocks. The first batch settles each block's form."""
    batches = iter(batches)
    first = next(batches)
    forms = {name: _form(block) for name, block in first.items()}
    for block in first.values():
        if isinstance(block, Tokens):
            words = {"word": block.vocabulary, "vector": _fixed_lists(block.vectors)}
            write_table(path.with_suffix(".words.parquet"), words)
        elif isinstance(block, Labels):
            space = {name: column for name, column in vars(block.space).items() if isinstance(column, list)}
            write_table(path.with_suffix(".labels.parquet"), space, follow=block.space.follow_hierarchy)
    files: dict[str, ImageFile] = {}
    pieces = (piece for batch in chain([first], batches) for piece in _pieces(batch))
    tables = (_table(piece, forms, files) for piece in pieces)
    head = next(tables)
    schema = head.schema.with_metadata(_metadata(notes | {"forms": forms}))
    compression = "none" if _is_small(head) else "lz4"
    with (
        atomic(path) as scratch,
        _created(scratch) as file,
        pq.ParquetWriter(file, schema, compression=compression, **_PLAIN) as writer,
    ):
        for table in chain([head], tables):
            writer.write_table(table)
        if files:
            StoredFiles(path).write(files)


class RowFile:
    """Reads a file from `write_rows`. Its arrays may be read-only."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = _opened(path)
        self.notes = _notes(self.file, path)
        sizes = [self.file.metadata.row_group(group).num_rows for group in range(self.file.num_row_groups)]
        self.starts = np.cumsum([0, *sizes])
        self._latest: tuple[int, Blocks] = -1, {}
        self._image_files = StoredFiles(path)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def batches(self, rows: np.ndarray | None = None, width: int = 0) -> Iterator[Blocks]:
        """The given rows, which must be sorted, a batch at a time.

        `width` is the number of cells that the caller will make of each row, such as a score for each label.
        """
        if rows is None and not width:  # as they were written
            yield from map(self._group, range(len(self.starts) - 1))
            return
        rows = np.arange(len(self)) if rows is None else rows
        bounds = np.searchsorted(rows, self.starts)
        for group in np.flatnonzero(np.diff(bounds)) if len(rows) else [0]:
            inside = rows[bounds[group] : bounds[group + 1]] - self.starts[group]
            for piece in batch_slices(len(inside), width):
                yield {
                    name: take_rows(block, inside[piece]) for name, block in self._group(int(group)).items()
                }

    def read(self, rows: np.ndarray | None = None) -> Blocks:
        """The given rows, which must be sorted, at once. By default, all."""
        batches = list(self.batches(rows))
        return {name: stack_rows([batch[name] for batch in batches]) for name in batches[0]}

    @cached_property
    def _words(self) -> tuple[list[str], np.ndarray]:
        words = read_table(self.path.with_suffix(".words.parquet"))
        return words["word"].to_pylist(), _matrix(words["vector"])

    @cached_property
    def _space(self) -> LabelSpace:
        return _label_space(self.path.with_suffix(".labels.parquet").read_bytes())

    def _group(self, group: int) -> Blocks:
        if self._latest[0] != group:
            table = self.file.read_row_group(group, use_threads=False)
            forms = self.notes["forms"].items()
            self._latest = group, {name: self._block(table, name, form) for name, form in forms}
        return self._latest[1]

    def _block(self, table: pa.Table, name: str, form: dict[str, Any]) -> Block:
        match form["type"]:
            case "views":
                views = {view: self._block(table, f"{name}.{view}", it) for view, it in form["views"].items()}
                return Views(views, paired=form.get("paired", False))
            case "image":
                return Images(table[name].to_pylist(), self._image_files)
            case "text":
                return table[name].to_pylist()
            case "sparse":
                return _sparse(table, name, form["width"])
            case "labels":
                return Labels.from_matrix(_sparse(table, name, form["width"]), self._space)
            case "tokens":
                return Tokens(*_flat(table[name]), *self._words)
        categories = {int(column): values for column, values in form["categories"].items()}
        return with_categories(_matrix(table[name]), categories)


def batch_slices(rows: int, width: int) -> list[slice]:
    """So many rows of `width` cells each, as batches. There is always at least one."""
    return list(row_blocks(rows, max(width, BATCH_CELLS // BATCH_ROWS), cells=BATCH_CELLS)) or [slice(0)]


def _is_small(table: pa.Table) -> bool:
    return bool(table.get_total_buffer_size() <= SMALL_BYTES)  # `nbytes` takes as long as writing the table


def _created(path: Path) -> pa.NativeFile:
    return pa.BufferedOutputStream(pa.OSFile(str(path), "w"), SMALL_BYTES)  # Parquet writes in tiny pieces


def _opened(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(pa.OSFile(str(path)), pre_buffer=False)  # buffering starts a pool of threads


@lru_cache(1)  # the folds of a data set mostly have the same one
def _label_space(content: bytes) -> LabelSpace:
    file = pq.ParquetFile(pa.BufferReader(content), pre_buffer=False)
    follow = json.loads(file.metadata.metadata[_KEY])["follow"]
    return LabelSpace(**file.read(use_threads=False).to_pydict(), follow_hierarchy=follow)


def _metadata(notes: dict[str, Any]) -> dict[bytes, str]:
    return {_KEY: json.dumps(notes | {"format_version": FORMAT_VERSION})}


def _notes(file: pq.ParquetFile, path: Path) -> dict[str, Any]:
    notes = json.loads((file.metadata.metadata or {}).get(_KEY, "{}"))
    if notes.get("format_version", 0) > FORMAT_VERSION:
        raise InputError(f"{path} has format version {notes['format_version']}; upgrade mlcbench to read it")
    return notes


def _form(block: Block) -> dict[str, Any]:
    if isinstance(block, Views):
        views = {name: _form(view) for name, view in block.named.items()}
        return {"type": "views", "views": views, "paired": block.paired}
    if isinstance(block, Images):
        return {"type": "image"}
    if isinstance(block, list | Tokens):
        return {"type": "text" if isinstance(block, list) else "tokens"}
    if isinstance(block, Labels):
        return {"type": "labels", "width": block.shape[1]}
    if sparse.issparse(block) or not block.shape[1]:
        return {"type": "sparse", "width": block.shape[1]}
    return {"type": "dense", "categories": dict(getattr(block, "categories", {}))}


def _pieces(batch: Blocks) -> Iterator[Blocks]:
    rows = count_rows(next(iter(batch.values())))
    pieces = batch_slices(rows, sum(map(_count_cells, batch.values())) // max(rows, 1))
    for piece in pieces:
        yield batch if len(pieces) == 1 else {name: take_rows(block, piece) for name, block in batch.items()}


def _count_cells(block: Block) -> int:
    match block:
        case Views():
            return sum(map(_count_cells, block.named.values()))
        case list():
            return sum(map(len, block))
        case Images():
            return sum(map(len, block.digests))
        case Tokens():
            return len(block.ids)
        case Labels():
            return block.positives.nnz + (0 if block.unknown is None else block.unknown.nnz)
    return block.size


def _table(blocks: Blocks, forms: dict[str, Any], files: dict[str, ImageFile]) -> pa.Table:
    """The blocks as columns. The files of their images are added to `files`."""
    for column in (column for block in blocks.values() for column in Inputs.of(block).named.values()):
        if isinstance(column, Images):
            files |= {digest: column.files[digest] for digest in column.digests}
    columns = dict(pair for name, block in blocks.items() for pair in _columns(name, block, forms[name]))
    fields = [pa.field(name, column.type, nullable=False) for name, column in columns.items()]
    return pa.table(list(columns.values()), pa.schema(fields))


def _columns(name: str, block: Block, form: dict[str, Any]) -> Iterator[tuple[str, pa.Array]]:
    match form["type"]:
        case "views":
            for view, inner in form["views"].items():
                yield from _columns(f"{name}.{view}", block[view], inner)
        case "text":
            yield name, pa.array(block, pa.large_string())
        case "image":
            yield name, pa.array(block.digests, pa.string())
        case "tokens":
            yield name, _lists(block.ids, block.offsets)
        case "sparse" | "labels":
            block = block.signed() if isinstance(block, Labels) else sparse.csr_matrix(block)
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


def _sparse(table: pa.Table, name: str, width: int) -> sparse.csr_matrix:
    (indices, offsets), (values, _) = (_flat(table[f"{name}.{part}"]) for part in ("indices", "values"))
    return sparse.csr_matrix((values, indices, offsets), shape=(len(table), width))


def _matrix(column: pa.ChunkedArray) -> np.ndarray:
    lists = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return lists.values.to_numpy().reshape(len(lists), lists.type.list_size)
