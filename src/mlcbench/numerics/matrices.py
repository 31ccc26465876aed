"""Dense and sparse matrices under one name."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

# A dense array or a CSR matrix. SciPy has no type stubs, so mypy cannot tell the two apart by `issparse`.
Matrix: TypeAlias = Any


def to_dense(X: Matrix) -> np.ndarray:
    """X as a NumPy array, without a copy if it is one."""
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def column_counts(X: Matrix) -> np.ndarray:
    """The number of non-zero values in each column."""
    return np.asarray((X != 0).sum(axis=0)).ravel()
