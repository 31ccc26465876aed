"""The strict reader, which applies a schema to a table: the training data, or new rows for a saved model."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa

from mlcbench.data.dataset import PARTS, TRAIN, Dataset
from mlcbench.data.features import Features, Views
from mlcbench.data.images import Images
from mlcbench.data.readers.layout import Names, listed
from mlcbench.data.readers.table import values
from mlcbench.data.readers.table.cells import (
    TEXT,
    Column,
    Dialect,
    Frame,
    RawTable,
    Wanted,
    spellings,
    strings,
)
from mlcbench.data.readers.table.image_cells import (
    BinaryColumn,
    image_fields,
    locate_images,
    path_column,
    read_images,
)
from mlcbench.data.readers.table.long_form import examples
from mlcbench.data.readers.table.numerals import matches
from mlcbench.data.readers.table.opening import open_table, refuse_closing_note, refuse_totals
from mlcbench.data.readers.table.options import FileOptions, TableOptions
from mlcbench.data.readers.table.schema import Schema, find_roles, infer_schema
from mlcbench.errors import InputError

_NOT_NUMBERS = "; correct it, or list the column under `categorical` or `ignore`"
_BLOCK_CELLS = 2**19


def read_table(files: Mapping[str, Path | Frame], options: TableOptions) -> Dataset:
    """A user's own table, or its parts. A column that no option names is judged by its content."""
    opened = {code: open_rows(files[role], options) for role, code in PARTS.items() if role in files}
    tables = {code: table for code, (table, _) in opened.items()}
    first, had_blank_rows = next(iter(opened.values()))
    if first.dialect.lines:
        options = options.model_copy(
            update={"labels": options.labels or "labels", "text": options.text or "text"}
        )
    if options.labels in (None, []):
        raise InputError(f"{first.where}: set `labels` to its label columns; `mlcbench init` proposes them")
    homes = {code: home_of(files[role]) for role, code in PARTS.items() if role in files}
    options, folder = with_image_column(first, options, homes[min(homes)])
    table = _joined(tables, options) if len(tables) > 1 else first
    del opened, tables
    schema, labels = infer_schema(table, options)
    schema.had_blank_rows, schema.image_by_name = had_blank_rows, folder is not None
    layout = {"views": {name: _as_view(schema, name, table).saved() for name in options.views or ()}}
    table = table if schema.key is None else table.take(examples(table, schema.key)[0])
    refuse_closing_note(table, labels)
    groups = None if schema.group is None else read_groups(table.columns[schema.group])
    times = None if schema.time is None else _read_times(table.columns[schema.time], schema)
    images = None if schema.image is None else read_images(table, schema.image, homes, folder)
    X, names, ids = apply_schema(table, schema, _NOT_NUMBERS, images)
    if options.views and isinstance(X, Views):
        X, names = Views({name: X[name] for name in options.views}, paired=True), None
    else:
        layout = schema.saved()
    return Dataset(X, labels, None, names, table.parts, groups, ids, layout=layout, times=times)


def home_of(source: Path | Frame) -> Path:
    """The folder at which the paths in a table start."""
    return source.parent if isinstance(source, Path) else Path()


def with_image_column(table: RawTable, options: TableOptions, home: Path) -> tuple[TableOptions, str | None]:
    """The options with a column under `image`, and the folder if it named one."""
    if options.image is None:
        return options, None
    roles = find_roles(table, options.model_copy(update={"image": None, "features": None}))
    column, folder = locate_images(table, options.image, home, roles["id"], roles["free"] + roles["group"])
    return options.model_copy(update={"image": column}), folder


def _as_view(schema: Schema, form: str, table: RawTable) -> Schema:
    """The schema of just the table's `image`, its `text`, or its `table` of numbers and categories."""
    view = replace(
        schema,
        image=schema.image if form == "image" else None,
        text=schema.text if form == "text" else [],
        features=schema.features if form == "table" else [],
        dates=schema.dates if form == "table" else [],
    )
    if view.image is None and not (view.text or view.features):
        raise InputError(f"{table.where}: `views` lists {form}, but no column is taken for that")
    return view


def open_rows(source: Path | Frame, options: TableOptions) -> tuple[RawTable, bool]:
    """A table to learn from, without its blank rows, and whether it had any."""
    labels = [] if isinstance(options.labels, int) else listed(options.labels)
    roles = options.text, options.id, options.group, options.categorical, options.image
    words = [name for names in roles for name in listed(names)]
    listing = labels if len(labels) == 1 and "*" not in labels[0] else []
    wanted = Wanted([*words, *listed(options.features), *labels], words + listing, options.decimal)
    whole = open_table(source, _dialect(options), wanted)
    table = whole.without(lambda _: "")
    if not len(table):
        raise InputError(f"{table.where}: it holds no rows of data")
    refuse_totals(table)
    return table, len(table) < len(whole)


def open_like(source: Path | Frame, schema: Schema, options: FileOptions) -> RawTable:
    """A table of new rows. The training file's dialect settles what this one leaves open."""
    trained, given = schema.dialect, _dialect(options)
    given = replace(given, header=False) if trained.header is False and given.header is None else given
    words = [*schema.text, *schema.categories, *listed(schema.id), *listed(schema.key), *listed(schema.image)]
    wanted = Wanted([*words, *schema.features], words, options.decimal or schema.decimal, trained)
    table = open_table(source, given, wanted)
    unlabelled = [name for name in schema.columns if name not in schema.labels]
    if list(table.columns) == schema.columns[: len(unlabelled)]:  # the file lacks the labels
        table.columns = dict(zip(unlabelled, table.columns.values(), strict=True))
    return table


def read_like(source: Path | Frame, schema: Schema, options: FileOptions) -> Dataset:
    """A row for each of the file's. Only one that has the labels too is tidied as the training file was."""
    table = open_like(source, schema, options)
    names = Names(table.columns, table.where)
    is_labelled = all(names.get(name) is not None for name in schema.labels)
    table = table.without(lambda _: "") if is_labelled and schema.had_blank_rows else table
    refuse_totals(table)
    if is_labelled and schema.key is not None and (key := names.get(schema.key)) is not None:
        table = table.take(examples(table, key)[0])
    schema = replace(schema, id=names.get("id" if schema.id is None else schema.id))
    if schema.width is not None:  # the training features had no names, so only their order can match them
        schema.features = [name for name in table.columns if name != schema.id]
        if len(schema.features) != schema.width:
            raise InputError(
                f"{table.where}: {len(schema.features):,} columns, but training had {schema.width:,} features"
            )
    rows = len(table)
    _adapt(schema, table, options)
    images = None if schema.image is None else _images_like(table, schema, options.image, home_of(source))
    X, feature_names, ids = apply_schema(table, schema, images=images)
    return Dataset(X, np.empty((rows, 0), np.int8), [], feature_names, ids=ids)


def _images_like(table: RawTable, schema: Schema, given: str | None, home: Path) -> Images:
    """From the training data's column, unless another is `given`. A folder may be given too."""
    own = image_fields(table, schema.image)
    if given is None and not own:
        raise InputError(f"{table.where}: no column {schema.image!r}, which has the training data's images")
    column, folder = str(schema.image), None
    if given is not None or schema.image_by_name:
        column, folder = locate_images(table, given or "./", home, own, [] if own else list(table.columns))
    schema.id = path_column(table, column) if schema.id is None else schema.id
    return read_images(table, column, {TRAIN: home}, folder)


def _adapt(schema: Schema, table: RawTable, options: FileOptions) -> None:
    """A file from another program may prove another decimal mark, or order of dates, than training had."""
    columns, delimiter = _matched(table, schema), table.dialect.delimiter
    numbers = [columns[name] for name in schema.numbers]
    schema.decimal, _ = values.decimal_mark(numbers, delimiter, options.decimal, schema.decimal, schema.marks)
    dated = [replace(columns[name], name=name) for name in schema.dates]
    schema.date_formats = values.date_formats(dated, options.date_format, schema.date_formats)


def apply_schema(
    table: RawTable, schema: Schema, hint: str = "", images: Images | None = None
) -> tuple[Features, list[str] | None, list[str] | None]:
    """The features, their names and the rows' ids. `hint` ends the message for a cell that is no number.

    This empties the `table`, and frees each block of it once copied, so that the data is not held twice.
    """
    columns, rows = _matched(table, schema), len(table)
    texts = [columns[name].cells.chunks for name in schema.text]
    ids = None if schema.id is None else table.columns[schema.id].cells.chunks
    arrays = list(_features(columns, schema, hint))
    batches = pa.table(arrays, schema.features).to_batches(_BLOCK_CELLS // max(len(arrays), 1) + 1)
    for holder in table.columns, columns, arrays:
        holder.clear()
    X = _matrix(batches, rows, len(schema.features))
    features, names = schema.assemble(X, list(map(_texts, texts)), table.where, images)
    return features, names, None if ids is None else _texts(ids)


def _features(
    columns: dict[str, Column], schema: Schema, hint: str
) -> Iterator[pa.ChunkedArray | np.ndarray]:
    flags = set(schema.flags)
    for name in schema.features:
        if name in schema.categories:
            yield values.codes(columns[name], schema.categories[name])
        elif name in schema.date_formats:
            yield values.dates(columns[name], schema.date_formats[name])
        elif name in flags:
            yield values.flags(columns[name])
        else:
            yield values.numbers(columns[name], schema.decimal, schema.units.get(name, ""), hint)


def _matrix(batches: list[pa.RecordBatch], rows: int, width: int) -> np.ndarray:
    """The rows of all `batches`, which is emptied."""
    X = np.empty((rows, width))
    waiting = {stop: it for stop, it in zip(accumulate(map(len, batches)), batches, strict=True) if len(it)}
    batches.clear()

    def fill(stop: int) -> None:
        block = waiting.pop(stop).to_tensor(null_to_nan=True).to_numpy()
        X[stop - len(block) : stop] = block
        pa.default_memory_pool().release_unused()

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        list(pool.map(fill, list(waiting)))
    return X


def _texts(chunks: list[pa.Array]) -> list[str]:
    """The cells of all `chunks`, which is emptied."""
    texts: list[str] = []
    while chunks:
        texts += strings(chunks.pop(0)).to_pylist()
        pa.default_memory_pool().release_unused()
    return texts


def _matched(table: RawTable, schema: Schema) -> dict[str, Column]:
    """The table's columns under the names that the schema has for them."""
    columns, wanted = dict(table.columns), [*schema.features, *schema.text]
    names = Names(columns, table.where)
    for stem in (name.removesuffix("[0]") for name in wanted if name.endswith("[0]") and name not in columns):
        places = columns[own].places if (own := names.get(stem)) is not None else []
        columns |= {f"{stem}[{number}]": place for number, place in enumerate(places)}
        if f"{stem}[{len(places) - 1}]" not in wanted and places:
            raise InputError(f"{table.where}: the lists in {stem!r} are longer than in the training data")
    own_names = Names(columns, table.where).require(wanted, "the training data")
    repeated = {
        column.name for name, column in table.columns.items() if column.name != name and not schema.columns
    }
    for name in own_names:
        if columns[name].fault or name in repeated:
            raise InputError(columns[name].fault or f"{table.where}: two columns are named {name!r}")
    return {name: columns[own] for name, own in zip(wanted, own_names, strict=True)}


def _dialect(options: FileOptions) -> Dialect:
    return Dialect(options.encoding, options.delimiter, options.header, options.sheet)


def _joined(tables: dict[int, RawTable], options: TableOptions) -> RawTable:
    """The parts' rows in one table, with the columns that are in use matched by name."""
    parts, sizes = list(tables.values()), list(map(len, tables.values()))
    first, starts = parts[0], np.cumsum([0, *sizes])
    used = {name for role, names in find_roles(first, options).items() if role != "ignore" for name in names}
    own = [Names(part.columns, part.where).require(sorted(used), Path(first.where).name) for part in parts]
    places = [next(iter(part.columns.values())).place for part in parts]

    def place(row: int) -> str:
        part = np.searchsorted(starts, row, "right") - 1
        return places[part](row - starts[part])

    columns = {
        name: replace(column, cells=pa.chunked_array([pa.nulls(starts[-1], TEXT)]))
        for name, column in first.columns.items()
        if name not in used
    }
    for name, *spelt in zip(sorted(used), *own, strict=True):
        pieces = [part.columns[key] for part, key in zip(parts, spelt, strict=True)]
        cells = [piece.cells for piece in pieces]
        if len({it.type for it in cells}) > 1:
            lists = all(piece.is_list for piece in pieces)
            typed = not any(piece.is_list or piece.is_text for piece in pieces)
            common = pa.large_list(TEXT) if lists else pa.float64() if typed else None
            cells = [it.cast(common, safe=False) if common else strings(it, joined_by=";") for it in cells]
        joined = pa.chunked_array([chunk for it in cells for chunk in it.chunks], cells[0].type)
        columns[name] = replace(
            pieces[0], cells=joined, place=place, fault=max(it.fault or "" for it in pieces) or None
        )
        if contents := {key: file for it in pieces for key, file in getattr(it, "contents", {}).items()}:
            columns[name] = BinaryColumn(name, joined, place, columns[name].fault, contents=contents)
    codes = np.repeat(np.array(list(tables), np.int8), sizes)
    return RawTable(first.where, {name: columns[name] for name in first.columns}, first.dialect, codes)


def read_groups(column: Column) -> list[str]:
    """Each row's group, with variant spellings as one."""
    column.refuse(matches(column.words, "^$"), "leaves this row without a group")
    names, codes = spellings(column.words, np.bincount(column.codes))
    return np.array([*names, "?", ""], object)[codes][column.codes].tolist()


def _read_times(column: Column, schema: Schema) -> np.ndarray:
    form = schema.date_formats.get(column.name)
    cells = values.dates(column, form) if form else values.numbers(column, schema.decimal, hint=" or a date")
    times = np.asarray(cells, float)
    if np.isnan(times).any():
        raise column.error(np.isnan(times).argmax(), "leaves this row without a time")
    return times
