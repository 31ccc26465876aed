"""Checks on the arrays that callers of the Python API pass in."""

import os
import warnings
from collections.abc import Collection, Iterable, Set
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mlcbench.data.features import Features, Inputs, Views, count_rows, with_categories
from mlcbench.data.frames import as_numbers, column_names, is_frame, positions_of
from mlcbench.data.images import Images
from mlcbench.data.labels import UNKNOWN, Labels, LabelSpace
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import to_dense

_MISSING = ("None", "nan", "<NA>")  # as Python, NumPy and pandas print a missing value


def as_features(X: Any) -> Features:
    """A float64 array, a canonical CSR matrix, a list of str, Images, or Views of those."""
    X = X.features if isinstance(X, Inputs) else X
    if isinstance(X, Images):
        return X
    if isinstance(X, Views | dict):
        named = X.named if isinstance(X, Views) else X
        views = {name: as_features(view) for name, view in named.items()}
        if any(isinstance(view, Views) for view in views.values()):
            raise InputError("a view of X must be one table, or one list of texts or images")
        if len({count_rows(view) for view in views.values()}) != 1:
            raise InputError("the views of X differ in their numbers of rows")
        return Views(views, paired=getattr(X, "paired", False))
    if getattr(getattr(X, "dtype", None), "kind", "") == "c":
        raise InputError("Complex data not supported: X must hold real numbers")
    if sparse.issparse(X):
        X = sparse.csr_matrix(X, dtype=np.float64)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    elif isinstance(X, str):
        raise InputError("X is one string; pass a list of texts")
    elif (texts := _as_texts(X)) is not None:
        return texts
    elif _holds_images(X):
        return Images.of(X)
    else:
        try:
            X = with_categories(np.asarray(X, dtype=np.float64), getattr(X, "categories", {}))
        except (TypeError, ValueError) as error:
            raise InputError(f"X must be a matrix of numbers or a list of texts: {error}") from None
    if X.ndim != 2:
        raise InputError(
            f"X must have a row for each example and a column for each feature, not {X.shape}. "
            "Reshape your data."
        )
    if np.isinf(X.data if sparse.issparse(X) else X).any():
        raise InputError("X holds an infinite value; use NaN for a missing one")
    return X


def _holds_images(X: Any) -> bool:
    """Whether X is one column of paths, files' contents or PIL images. A path as a string is a text."""
    is_column = isinstance(X, Collection) and len(getattr(X, "shape", (0,))) == 1
    first = next(iter(X), None) if is_column else None
    return isinstance(first, os.PathLike | bytes) or hasattr(first, "getexif")


def _as_texts(X: Any) -> list[str] | None:
    """X as a list if it is one column of texts. A missing text, None or NaN, is an empty one."""
    if not isinstance(X, Iterable) or len(getattr(X, "shape", (0,))) != 1:
        return None
    values = X.to_pylist() if hasattr(X, "to_pylist") else list(X)
    if not any(isinstance(value, str) for value in values):
        return None
    if any(not isinstance(value, str) and str(value) not in _MISSING for value in values):
        return None
    return [value if isinstance(value, str) else "" for value in values]


def checked_labels(Y: Labels | ArrayLike) -> Labels:
    """Labels from a dense or sparse matrix of 1, 0, and -1 or NaN for unknown."""
    labels = Labels.from_matrix(Y)
    rows, columns = labels.shape
    if not rows or not columns:
        raise InputError(f"Y must be a 0/1 matrix of rows x labels, not of shape {labels.shape}")
    no_negatives = labels.unknown is not None and labels.positives.nnz + labels.unknown.nnz == rows * columns
    if no_negatives and not isinstance(Y, Labels) and (to_dense(Y) == UNKNOWN).any():
        raise InputError("Y holds only -1 and 1, but -1 means unknown here; pass Y > 0")
    return labels


def named_labels(y: Any, names: list[str] | None = None, count: int | None = None) -> Labels:
    """Like `checked_labels`, but `y` may also be a frame of 0/1 columns, or each row's labels by name.

    Further labels for a fit are put in the order of its `names`, if it had any, and must match its `count`.
    """
    if y is None:
        raise InputError("this method requires y to be passed, but the target y is None")
    wanted = names or (LabelSpace.numbered(count).names if count else None)
    if is_frame(y):
        if (numbers := as_numbers(y)) is None:
            raise InputError("a frame of labels must hold only 0/1 columns; pass a column of lists alone")
        own = column_names(y)
        labels = Labels.from_matrix(checked_labels(numbers), LabelSpace(own) if own else None)
    elif (listed := _listed_labels(y)) is not None:
        return _from_lists(listed, wanted)
    else:
        labels = checked_labels(y)
        own = labels.space.names if labels.space.is_named else None
    if own and wanted and own != wanted and (names or set(own) == set(wanted)):
        return labels[:, positions_of(wanted, own, "Y")]
    if count not in (None, labels.shape[1]):
        raise InputError(f"Y has {labels.shape[1]:,} labels, but the fit had {count:,}")
    return labels


def _listed_labels(y: Any) -> list[Collection[object]] | None:
    """Each row's labels, unless y is a matrix. Equally long lists of numbers are a matrix."""
    y = y.to_pylist() if hasattr(y, "to_pylist") else y
    if isinstance(y, Labels) or sparse.issparse(y) or not isinstance(y, Iterable):
        return None
    if getattr(y, "ndim", 1) != 1:
        return None
    rows = list(y)
    if not rows or not all(isinstance(row, Collection) for row in rows):
        return None
    if any(isinstance(row, str) for row in rows):
        raise InputError("Y holds a string for a row; give each row a list of its labels")
    is_matrix = len(set(map(len, rows))) == 1 and not isinstance(rows[0], Set)
    return None if is_matrix and not any(isinstance(label, str) for label in rows[0]) else rows


def _from_lists(rows: list[Collection[Any]], names: list[str] | None) -> Labels:
    cells = [(number, label) for number, row in enumerate(rows) for label in row]
    distinct = {label for _, label in cells}
    if not all(isinstance(label, str) for label in distinct):
        if not all(isinstance(label, Integral) for label in distinct):
            raise InputError("in lists of labels, all must be names or all whole numbers")
        if distinct <= {0, 1} and any(len(set(row)) < len(row) for row in rows):
            raise InputError("the rows of Y differ in length")
    space = LabelSpace(names or [str(label) for label in sorted(distinct)])
    position = {name: place for place, name in enumerate(space.names)}
    if unseen := sorted(set(map(str, distinct)) - position.keys()):
        warnings.warn(f"labels that the fit did not have are left out: {', '.join(unseen[:5])}", stacklevel=2)
        cells = [(row, label) for row, label in cells if str(label) in position]
    row, column = np.array([(row, position[str(label)]) for row, label in cells], np.int64).reshape(-1, 2).T
    return checked_labels(Labels.from_cells(row, column, len(rows), space))
