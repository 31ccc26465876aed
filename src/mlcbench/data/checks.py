"""Checks on the arrays that callers of the Python API pass in."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mlcbench.data.features import Features, Inputs, Views, count_rows, with_categories
from mlcbench.data.labels import UNKNOWN, Labels
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import to_dense


def as_features(X: Any) -> Features:
    """A float64 array, a canonical CSR matrix, a list of str, or Views of those."""
    X = X.features if isinstance(X, Inputs) else X
    if isinstance(X, Views | dict):
        named = X.named if isinstance(X, Views) else X
        views = {name: as_features(view) for name, view in named.items()}
        if len({count_rows(view) for view in views.values()}) != 1:
            raise InputError("the views of X differ in their numbers of rows")
        return Views(views)
    if sparse.issparse(X):
        X = sparse.csr_matrix(X, dtype=np.float64)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    elif isinstance(X, str):
        raise InputError("X is one string; pass a list of texts")
    elif len(getattr(X, "shape", (0,))) == 1 and len(X) and all(isinstance(text, str) for text in X):
        return list(X)
    else:
        try:
            X = with_categories(np.asarray(X, dtype=np.float64), getattr(X, "categories", {}))
        except (TypeError, ValueError) as error:
            raise InputError(f"X must be a matrix of numbers or a list of texts: {error}") from None
    if X.ndim != 2:
        raise InputError(f"X must have a row for each example and a column for each feature, not {X.shape}")
    if np.isinf(X.data if sparse.issparse(X) else X).any():
        raise InputError("X holds an infinite value; use NaN for a missing one")
    return X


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


def as_labels(Y: Labels | ArrayLike) -> np.ndarray:
    """An int8 matrix of 1, 0 and UNKNOWN. NaN also means unknown."""
    return checked_labels(Y).dense()
