"""Reading a data set by path or by name, and reading new rows into the columns of an old one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mlcbench.data.dataset import Dataset
from mlcbench.data.features import Features, Views, count_rows, kind_of
from mlcbench.data.files import plain_name, read_text
from mlcbench.data.limits import check_size
from mlcbench.data.readers.layout import Layout, folded
from mlcbench.data.readers.registry import READERS
from mlcbench.data.sources import Shape, Source, find_source, format_of, options_for
from mlcbench.errors import InputError
from mlcbench.registry import import_target, target_of

Location = str | os.PathLike[str]


def load(source: Location | None = None, /, **options: Any) -> Dataset:
    """A file, or a data set of the catalogue. `options` are those of a study's entry, such as `labels`."""
    if not isinstance(source, str) or os.path.isfile(source) or Path(source).suffix or os.sep in source:
        return read(find_source({"path": source} | options, Path()))

    from mlcbench.data.download import catalogue_source

    return read(catalogue_source(source, options))


def read(source: Source, shape: dict[str, int] | None = None) -> Dataset:
    """Run a source's reader, and check what it gives."""
    if isinstance(source.options, dict):
        options = options_for(source.format, source.options)
        source = replace(source, options=options, shape=Shape(**shape) if shape else None)
    where = next(iter(source.files.values()), source.format)
    with _within_memory(where):
        data = source.read()
    rows, labels = data.Y.shape
    check_size(where, rows, labels=labels)
    if not rows or not labels:
        raise InputError(f"{where}: it holds no {'labels' if rows else 'rows'}")
    if count_rows(data.X) != rows:
        raise InputError(f"{where}: {count_rows(data.X):,} rows of features, but {rows:,} rows of labels")
    return data if data.layout else replace(data, layout=_plain_layout(data.X))


def load_like(path: Location | dict[str, Location], layout: dict[str, Any], **options: Any) -> Dataset:
    """New rows in the columns of the data set that had this `layout`. Their labels are not read.

    The file may have another format than the training data, and its columns any order. For two views, `path`
    is one file that holds both, or maps each view's name to its file.
    """
    if "views" in layout:
        return _views_like(path, layout["views"], options)
    source = find_source({"path": path, "format": options.pop("format", None)}, Path())
    file, wanted = source.files["path"], Layout.of(layout)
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


def _views_like(
    path: Location | dict[str, Location], layouts: dict[str, Any], options: dict[str, Any]
) -> Dataset:
    files = path if isinstance(path, dict) else dict.fromkeys(layouts, path)
    if set(files) != set(layouts):
        raise InputError(f"the model's views are {', '.join(layouts)}, not {', '.join(files)}")
    keys = [{*map(folded, view.features), view.width} - {None} for view in map(Layout.of, layouts.values())]
    by_variable = all("features" in layout.get("options", {}) for layout in layouts.values())
    if (
        not isinstance(path, dict)
        and set.intersection(*keys)
        and not (by_variable and format_of(Path(path)) == "matlab")
    ):
        raise InputError(
            f"{path}: the model's views have columns of the same names, so each needs its own file"
        )
    views = {name: load_like(files[name], layout, **options) for name, layout in layouts.items()}
    first, *others = views.values()
    if any(
        len(other.Y) != len(first.Y) or (first.ids and other.ids and other.ids != first.ids)
        for other in others
    ):
        raise InputError(f"{path}: the views must hold the same rows in the same order")
    return Dataset(Views({name: view.X for name, view in views.items()}), first.Y, [], ids=first.ids)


def _plain_layout(X: Features) -> dict[str, Any]:
    """For readers that record none: text is a column named `text`, and other features go by position.

    A view is then the MATLAB variable of its own name.
    """
    if isinstance(X, Views):
        named = X.named.items()
        return {
            "views": {name: _plain_layout(view) | {"options": {"features": name}} for name, view in named}
        }
    if kind_of(X) == "text":
        return vars(Layout(text=["text"]))
    return vars(Layout(width=X.shape[1], sparse=kind_of(X) == "sparse"))


@contextmanager
def _within_memory(where: object) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(f"{where}: too large for the memory that this process may use") from None
