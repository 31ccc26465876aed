"""Reading a data set by path or by name, and reading new rows into the columns of an old one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mlcbench.data.dataset import Dataset
from mlcbench.data.features import Features, count_rows, kind_of
from mlcbench.data.files import plain_name, read_text
from mlcbench.data.limits import check_size
from mlcbench.data.readers.layout import Layout
from mlcbench.data.sources import Source, check_options, resolve
from mlcbench.errors import InputError, unknown_name
from mlcbench.registry import READERS, import_target, target_of


def load(source: str | os.PathLike[str] | None = None, /, **options: Any) -> Dataset:
    """A file, or a data set of the catalogue. `options` are those of a study's entry, such as `labels`."""
    if not isinstance(source, str) or os.path.isfile(source) or Path(source).suffix or os.sep in source:
        return read(resolve({"path": source} | options, Path()))

    from mlcbench.data.catalogue import catalogue
    from mlcbench.data.download import locate

    entries = {name: entry for name, entry in catalogue().items() if "format" in entry}
    if source not in entries:
        raise unknown_name("file or data set", source, entries)
    entry = entries[source]
    check_options(entry["format"], options)
    found = Source(entry["format"], locate(source, entry), (entry.get("options") or {}) | options)
    return read(found, None if options else entry.get("shape"))


def read(source: Source, shape: dict[str, int] | None = None) -> Dataset:
    """Run a source's reader. `shape` holds the numbers of `rows` and `labels` that it must give."""
    where = next(iter(source.files.values()), source.format)
    with _within_memory(where):
        data = import_target(target_of(READERS, "format", source.format))(source.files, **source.options)
    rows, labels = data.Y.shape
    check_size(where, rows, labels=labels)
    if not rows or not labels:
        raise InputError(f"{where}: it holds no {'labels' if rows else 'rows'}")
    if count_rows(data.X) != rows:
        raise InputError(f"{where}: {count_rows(data.X):,} rows of features, but {rows:,} rows of labels")
    for what, count in ("rows", rows), ("labels", labels):
        if shape and shape.get(what, count) != count:
            raise InputError(f"{where}: {count:,} {what}, but this data set should have {shape[what]:,}")
    return data if data.layout else replace(data, layout=_plain_layout(data.X))


def load_like(path: str | os.PathLike[str], layout: dict[str, Any], **options: Any) -> Dataset:
    """New rows in the columns of the data set that had this `layout`. Their labels are not read.

    The file may have another format than the training data, and its columns any order.
    """
    source = resolve({"path": path, "format": options.pop("format", None)}, Path())
    file, wanted = source.files["path"], Layout.of(layout)
    if "views" in layout:
        raise InputError(f"{file}: one file cannot stand for two views; pass `Views` to the model in Python")
    if len(wanted.text) == 1 and not wanted.features and plain_name(file).suffix.lower() == ".txt":
        texts = read_text(file, **options).removesuffix("\n").split("\n")
        return Dataset(texts, np.empty((len(texts), 0), np.int8), [])
    if source.format in ("matlab", "libsvm") and wanted.width is None:
        raise InputError(
            f"{file}: its features have no names, so they cannot be matched to the training data's"
        )
    if source.format == "arff" and wanted.width is not None:
        raise InputError(
            f"{file}: the training data's features had no names; give new rows in its format or as CSV"
        )
    module = target_of(READERS, "format", source.format).partition(":")[0]
    with _within_memory(file):
        return import_target(f"{module}:read_like")(file, wanted, **options)


def _plain_layout(X: Features) -> dict[str, Any]:
    """For readers that record none: text is a column named `text`, and other features go by position."""
    kind = kind_of(X)
    if kind in ("views", "mixed"):
        return {"views": list(X.named)}
    return vars(
        Layout(text=["text"]) if kind == "text" else Layout(width=X.shape[1], sparse=kind == "sparse")
    )


@contextmanager
def _within_memory(where: object) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(f"{where}: too large for the memory that this process may use") from None
