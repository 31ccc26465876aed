"""Numbers as labels, in the codings 0/1 and -1/+1."""

from collections.abc import Callable

import numpy as np

from mlcbench.data.labels import UNKNOWN
from mlcbench.errors import InputError


def label_matrix(values: np.ndarray, unknown: object, cell: Callable[[int, int], str]) -> np.ndarray:
    """1, 0 and UNKNOWN (for NaN). `cell(row, column)` says where a value is, for messages.

    With both -1 and 0 present, either may mean unknown; the option `unknown` then says which.
    """
    if unknown not in (None, 0, -1):
        raise InputError(f"`unknown` must be 0 or -1, not {unknown!r}")
    if values.dtype == np.int8 and unknown != 0 and not (values.view(np.uint8) > 1).any():
        return np.ascontiguousarray(values)
    positive, zero, minus = values == 1, values == 0, values == -1
    missing = values != values
    if not (valid := positive | zero | minus | missing).all():
        row, column = np.argwhere(~valid)[0]
        raise InputError(
            f"{cell(row, column)} is {values[row, column]:g}; a label takes 0 and 1, or -1 and +1"
        )
    if unknown is None and minus.any() and zero.any():
        raise InputError(
            f"{cell(*np.argwhere(minus)[0])} is -1, and other labels are 0; "
            "set `unknown` to the one of them that marks an unknown label"
        )
    Y = np.ascontiguousarray(positive).view(np.int8)
    Y[missing if unknown is None else missing | (values == unknown)] = UNKNOWN
    return Y
