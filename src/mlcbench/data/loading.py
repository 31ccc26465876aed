"""Reading a data set by path, by name or from a data frame, and reading new rows into its columns."""

import inspect
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.features import (
    SOLE,
    Features,
    Inputs,
    Views,
    count_columns,
    count_rows,
    kind_of,
    take_rows,
)
from mlcbench.data.files import plain_name, read_utf8
from mlcbench.data.image_folders import SUFFIXES, images_in
from mlcbench.data.images import Images
from mlcbench.data.label_texts import with_label_texts
from mlcbench.data.leaks import find_leaks, without_features, without_leaks
from mlcbench.data.limits import check_size
from mlcbench.data.readers.labelled_lines import new_documents, with_one_spelling
from mlcbench.data.readers.layout import Layout, Names, folded, listed
from mlcbench.data.readers.registry import READERS
from mlcbench.data.readers.shared_options import with_shared_options
from mlcbench.data.readers.table import reader as tables
from mlcbench.data.readers.table.cells import Frame
from mlcbench.data.readers.table.options import FileOptions, TableOptions
from mlcbench.data.readers.table.schema import Schema
from mlcbench.data.readers.two_views import matching_rows
from mlcbench.data.sources import Source, find_source, format_of, table_in
from mlcbench.errors import InputError, unknown_name
from mlcbench.paths import sha256_of
from mlcbench.registry import import_target, target_of
from mlcbench.validation import validated

Location: TypeAlias = str | os.PathLike[str]
# The formats whose readers leave it to `read` to find features that give the labels away.
_UNCHECKED = ("arff", "matlab", "libsvm")


def load(source: Location | Frame | None = None, /, **options: Any) -> Dataset:
    """A file, a data frame or a data set of the catalogue.

    `options` are those of a study's entry, such as `labels`.
    """
    if isinstance(source, Frame):
        return _load_frame(source, options)
    is_folder = isinstance(source, str) and "labels" in options and os.path.isdir(source)
    if (
        not isinstance(source, str)
        or os.path.isfile(source)
        or Path(source).suffix
        or os.sep in source
        or is_folder
    ):
        return read(find_source({"path": source} | options, Path()))

    from mlcbench.data.download import catalogue_source

    return replace(read(catalogue_source(source, options)), catalogue=source)


def _load_frame(frame: Frame, options: dict[str, Any]) -> Dataset:
    parts = {role: part for role in PARTS if (part := options.pop(role, None)) is not None}
    sources = {role: part if isinstance(part, Frame) else _file(part) for role, part in parts.items()}
    texts = options.pop("label_texts", None)
    parents = (
        _file(options.pop("hierarchy")) if isinstance(options.get("hierarchy"), str | os.PathLike) else None
    )
    checked = validated(TableOptions, options)
    with _within_memory("the data frame"):
        data = with_shared_options(tables.read_table({"path": frame} | sources, checked), checked, parents)
    return data if texts is None else with_label_texts(data, _file(texts), None)


def _file(path: Location) -> Path:
    return find_source({"path": path, "format": "table"}, Path()).files["path"]


def read(source: Source) -> Dataset:
    """Run a source's reader, and check what it gives."""
    where = next(iter(source.files.values()), source.format)
    with _within_memory(where):
        data = source.read()
    rows, labels = data.labels.shape
    check_size(where, rows, labels=labels)
    if not rows or not labels:
        raise InputError(f"{where}: it holds no {'labels' if rows else 'rows'}")
    if count_rows(data.X) != rows:
        raise InputError(f"{where}: {count_rows(data.X):,} rows of features, but {rows:,} rows of labels")
    if source.format in _UNCHECKED and not source.published:
        leaks = find_leaks(data, getattr(source.options, "keep", None))
        data = (
            without_leaks(data, leaks, where) if leaks and not _is_published(source.files["path"]) else data
        )
    if source.format == "labelled_lines" and not source.published:
        data = with_one_spelling(data)
    if "label_texts" in source.files:
        data = with_label_texts(data, source.files["label_texts"], getattr(source.options, "encoding", None))
    return replace(data, layout=(data.layout or _plain_layout(data.X)) | _given_format(source))


def _given_format(source: Source) -> dict[str, Any]:
    """A `format` that the file does not show holds for new files with the same suffix."""
    if source.format not in (*_UNCHECKED, "table", "labelled_lines") or source.published:
        return {}
    with suppress(InputError):
        if format_of(source.files["path"]) == source.format:
            return {}
    return {"read_as": {plain_name(source.files["path"]).suffix: source.format}}


def _is_published(path: Path) -> bool:
    """Whether this is one of the catalogue's files, whose columns stay as their makers gave them."""
    from mlcbench.data.catalogue import entries

    return sha256_of(path) in {file.sha256 for entry in entries().values() for file in entry.files.values()}


def load_like(
    path: Location | Frame | Mapping[str, Location | Frame], layout: dict[str, Any], **options: Any
) -> Dataset:
    """New rows in the columns of the data set that had this `layout`. Their labels are not read.

    The file, or data frame, may have another format than the training data, and its columns any order. For
    two views, `path` is one file that holds one view or both, or maps each view's name to its file.
    `options`, such as `encoding`, say where the file is written otherwise than the training data.
    """
    if isinstance(path, str | os.PathLike) and (os.path.isdir(path) or str(path).lower().endswith(SUFFIXES)):
        if images := _images_like(Path(path), layout):
            return images
        path = table_in(Path(path))
    if "views" in layout:
        return _views_like(path, layout["views"], options)
    schema = Schema.of(layout)
    if isinstance(path, Frame):
        data = tables.read_like(path, schema, validated(FileOptions, options))
    else:
        trained = layout.get("read_as", {}).get(plain_name(Path(str(path))).suffix)
        source = find_source({"path": path, "format": options.pop("format", None) or trained}, Path())
        with _within_memory(file := source.files["path"]):
            data = _file_like(file, source.format, schema, options)
    return without_features(data, schema.dropped) if schema.dropped else data


def _images_like(path: Path, layout: dict[str, Any]) -> Dataset | None:
    """A row for each image in a folder, or for one file. None if the folder's table has to give the rows."""
    schemas = {name: Schema.of(view) for name, view in layout.get("views", {SOLE: layout}).items()}
    view = next((name for name, schema in schemas.items() if schema.image is not None), None)
    if view is None:
        raise InputError(
            f"{path} is {'a folder' if path.is_dir() else 'an image'}, but the model reads no images"
        )
    if others := [name for schema in schemas.values() for name in (*schema.text, *schema.features)]:
        with suppress(InputError, OSError):
            table_in(path)
            return None
    if others and view == SOLE:
        raise InputError(f"{path}: beside each image the model needs {others[0]!r}, so give it a table")
    folder, names = (path, sorted(images_in(path))) if path.is_dir() else (path.parent, [path.name])
    if not names:
        raise InputError(f"{path}: it holds no images")
    images = Images.of([folder / name for name in names], lambda row: str(folder / names[row]))
    ids = [os.fsencode(name).decode(errors="replace") for name in names]
    return Dataset(Inputs({view: images}, paired=True).features, np.empty((len(names), 0)), ids=ids)


def for_every_row(layout: dict[str, Any]) -> dict[str, Any]:
    """A `layout` by which no file is tidied as the training file was, so that each of its rows gives one."""
    if "views" in layout:
        return layout | {"views": {name: for_every_row(view) for name, view in layout["views"].items()}}
    return layout | {"had_blank_rows": False, "key": None}


def _file_like(path: Path, format_: str, schema: Schema, options: dict[str, Any]) -> Dataset:
    is_lines = len(schema.text) == 1 and not schema.features and plain_name(path).suffix.lower() == ".txt"
    is_lines |= format_ == "labelled_lines"
    if format_ == "table" or is_lines:
        given = validated(FileOptions, _with_encoding(path, schema, options))
        if is_lines and (documents := new_documents(path, schema, given)):
            return Dataset(documents.texts, np.empty((len(documents.texts), 0)), ids=documents.ids or None)
        return tables.read_like(path, schema, given)
    if format_ in ("matlab", "libsvm") and schema.width is None:
        raise InputError(
            f"{path}: its features have no names, so they cannot be matched to the training data's"
        )
    if format_ == "arff" and schema.width is not None:
        raise InputError(
            f"{path}: the training data's features had no names; give new rows in its format or as CSV"
        )
    read_like = import_target(f"{target_of(READERS, 'format', format_).partition(':')[0]}:read_like")
    valid = list(inspect.signature(read_like).parameters)[2:]
    for option in options.keys() - valid:
        raise unknown_name(f"option for new {format_} rows", option, valid)
    return read_like(
        path, schema, **(_with_encoding(path, schema, options) if "encoding" in valid else options)
    )


def _with_encoding(path: Path, schema: Schema, options: dict[str, Any]) -> dict[str, Any]:
    """The training file's encoding holds for a new file, unless that is UTF-8, which it would garble."""
    trained = schema.dialect.encoding or schema.options.get("encoding")
    if not trained or options.get("encoding"):
        return options
    with suppress(InputError):
        read_utf8(path)
        return options
    return options | {"encoding": trained}


def _views_like(
    path: Location | Frame | Mapping[str, Location | Frame], layouts: dict[str, Any], options: dict[str, Any]
) -> Dataset:
    if isinstance(path, Mapping) and not (path and path.keys() <= layouts.keys()):
        raise InputError(f"the model's views are {', '.join(layouts)}, not {', '.join(path)}")
    files = path if isinstance(path, Mapping) else dict.fromkeys(_views_in(path, layouts, options), path)
    views = {name: load_like(files[name], layouts[name], **options) for name in layouts if name in files}
    first = next(iter(views.values()))
    named = {name: view.X for name, view in views.items()}
    for name, other in list(views.items())[1:]:
        if len(other.labels) != len(first.labels):
            raise InputError(f"{path}: the views must hold the same rows in the same order")
        if first.ids and other.ids and other.ids != first.ids:
            named[name] = take_rows(
                other.X, matching_rows(files[name], other.ids, first.ids, "the other view")
            )
    return Dataset(Views(named, paired=True), first.labels, ids=first.ids)


def _views_in(path: Location | Frame, layouts: dict[str, Any], options: dict[str, Any]) -> list[str]:
    """The views of which one file holds any column or variable. Failing that all, whose reading says why."""
    schemas = {name: Schema.of(layout) for name, layout in layouts.items()}
    source = path if isinstance(path, Frame) else _file(path)
    if isinstance(source, Path) and format_of(source) == "matlab":
        from mlcbench.data.readers.matlab_file import MatlabFile

        held = MatlabFile(source).shapes.keys()
        variables = {
            name: {it.options.get("features"), *it.options.get("variables", ())}
            for name, it in schemas.items()
        }
        widths = {size for shape in MatlabFile(source).shapes.values() for size in shape}
        named = [name for name in layouts if held & variables[name]]
        return named or [name for name in layouts if schemas[name].width in widths] or list(layouts)
    own = {name: [*it.features, *it.text, *listed(it.image)] for name, it in schemas.items()}
    both = replace(next(iter(schemas.values())), features=[name for names in own.values() for name in names])
    given = options if isinstance(source, Frame) else _with_encoding(source, both, options)
    columns = Names(tables.open_like(source, both, validated(FileOptions, given)).columns, source)
    first, second = ({*map(folded, it.features), it.width} - {None} for it in schemas.values())
    if first & second:
        raise InputError(
            f"{path}: the model's views have columns of the same names, so each needs its own file"
        )
    width = len(columns.names) - (columns.get("id") is not None)
    return [
        name
        for name, it in schemas.items()
        if it.width == width
        or (it.image and (options.get("image") or columns.matching(it.image)))
        or any(columns.get(column.removesuffix("[0]")) or columns.get(column) for column in own[name])
    ] or list(layouts)


def _plain_layout(X: Features) -> dict[str, Any]:
    """For readers that record none: a column is named `text` or `image`, and other features go by position.

    A view is then the MATLAB variable of its own name.
    """
    if isinstance(X, Views):
        named = X.named.items()
        return {
            "views": {name: _plain_layout(view) | {"options": {"features": name}} for name, view in named}
        }
    if kind_of(X) == "images":
        return vars(Layout(image="image"))
    if kind_of(X) == "text":
        return vars(Layout(text=["text"]))
    return vars(Layout(width=count_columns(X), sparse=kind_of(X) == "sparse"))


@contextmanager
def _within_memory(where: object) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(f"{where}: too large for the memory that this process may use") from None
