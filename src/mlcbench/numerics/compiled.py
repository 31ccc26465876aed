"""Compiling loops with numba. Importing it takes half a second, so only modules with such loops do."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from numba import njit

P = ParamSpec("P")
R = TypeVar("R")


def compiled(**options: bool | str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """A decorator like `numba.njit(**options)`, which releases the GIL and divides by zero as NumPy does.

    The machine code is kept on disk if numba finds a folder that it may write to. Otherwise each process
    compiles anew.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        settings = {"nogil": True, "error_model": "numpy"} | options
        try:
            return cast(Callable[P, R], njit(cache=True, **settings)(function))
        except RuntimeError:
            return cast(Callable[P, R], njit(**settings)(function))

    return decorate
