"""Compiling loops with numba. Importing it takes half a second, so only modules with such loops do."""

from collections.abc import Callable
from functools import partial
from typing import Literal, ParamSpec, TypeVar, cast

import numpy as np
from numba import njit

from mlcbench.numerics.matrices import Matrix

P = ParamSpec("P")
R = TypeVar("R")


def compiled(
    boundscheck: bool = False, inline: Literal["never", "always"] = "never"
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """A decorator like `numba.njit` with these options. It releases the GIL and divides as NumPy does.

    The machine code is kept on disk if numba finds a folder that it may write to. Otherwise each process
    compiles anew.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        jit = partial(njit, nogil=True, error_model="numpy", boundscheck=boundscheck, inline=inline)
        try:
            return cast(Callable[P, R], jit(cache=True)(function))
        except RuntimeError:
            return cast(Callable[P, R], jit()(function))

    return decorate


def check_indices(indices: np.ndarray, start: int | np.ndarray, stop: int) -> None:
    """Raise ValueError unless stored indices are whole numbers from `start` on and below `stop`."""
    if indices.dtype.kind not in "iu" or (indices < start).any() or (indices >= stop).any():
        raise ValueError("a stored index is out of range")


def unsigned_indices(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """A CSR matrix's row starts and columns. Compiled loops run faster on indices that cannot be negative."""
    return X.indptr.astype(np.uint64), X.indices.astype(np.uint32)
