"""Checks on the arrays that callers of the Python API pass in."""

from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import UNKNOWN
from mlcbench.data.features import Features, Views, count_rows, with_categories
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import to_dense


def as_features(X: Any) -> Features:
    """A float64 array, a canonical CSR matrix, a list of str, or Views of those."""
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


def as_labels(Y: Any) -> np.ndarray:
    """An int8 matrix of 1, 0 and UNKNOWN. NaN also means unknown."""
    Y = to_dense(Y)
    if Y.ndim != 2 or Y.dtype.kind not in "biuf" or not Y.size:
        raise InputError(f"Y must be a 0/1 matrix of rows x labels, not {Y.dtype} of shape {Y.shape}")
    lowest = np.nanmin(Y, initial=0)
    if lowest == -1 and not (Y == 0).any():
        raise InputError("Y holds only -1 and 1, but -1 means unknown here; pass Y > 0")
    if Y.dtype.kind == "f":
        Y = np.where(np.isnan(Y), UNKNOWN, Y)
    if lowest < UNKNOWN or Y.max() > 1 or (Y.dtype.kind == "f" and (Y % 1).any()):
        raise InputError("Y may hold only 1, 0, and -1 or NaN for an unknown label")
    return Y.astype(np.int8, copy=False)
