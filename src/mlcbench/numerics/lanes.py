"""Products of sparse rows with a few dense columns, in the processor's vector registers.

numba's own loops over the columns go through memory for each value of a row, which takes three times as long.
A dense matrix here is C-ordered float32, and its width is a multiple of LANES.
"""

from collections.abc import Callable
from typing import cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from mlcbench.numerics.compiled import compiled, unsigned_indices
from mlcbench.numerics.matrices import Matrix

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
# An intrinsic's callers leave out its first parameter, which numba's annotations do not say.
_intrinsic = cast(Callable[[Callable[..., object]], Callable[..., object]], intrinsic)


def padded(matrix: np.ndarray) -> np.ndarray:
    """A dense matrix in the form that this module takes. The added columns are zeros."""
    missing = -matrix.shape[1] % LANES
    if not missing:
        return np.ascontiguousarray(matrix, np.float32)
    wider = np.zeros((len(matrix), matrix.shape[1] + missing), np.float32)
    wider[:, :-missing] = matrix
    return wider


@compiled()
def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A matrix in which no LANES cells straddle two cache lines."""
    cells = np.zeros(rows * width + LANES, np.float32)
    start = -np.int64(cells.ctypes.data) // cells.itemsize % LANES
    return cells[start : start + rows * width].reshape(rows, width)


class _Lanes(types.Type):
    """numba's type for LANES numbers in a register."""


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@_intrinsic
def load(_, matrix, start):  # type: ignore[no-untyped-def]
    """The LANES cells from a flat position on."""
    return _LANES(matrix, types.intp), lambda *call: call[1].load(_address(*call), align=4)


@_intrinsic
def store(_, matrix, start, lanes):  # type: ignore[no-untyped-def]
    """Write the LANES cells from a flat position on."""

    def code(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.intp, lanes), code


@_intrinsic
def add_scaled(_, total, factor, lanes):  # type: ignore[no-untyped-def]
    """total + factor * lanes, for a single number `factor`."""

    def code(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
        first = builder.insert_element(_VECTOR(None), arguments[1], ir.IntType(32)(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        return builder.fadd(arguments[0], builder.fmul(factors, arguments[2]))

    return _LANES(total, types.float32, lanes), code


@compiled(inline="always")
def add_row_product(
    X: tuple[np.ndarray, ...], row: int, dense: np.ndarray, out: np.ndarray, start: int
) -> None:
    """Add X[row] @ dense to `out`, from a flat position on. X is CSR's starts, columns and values."""
    starts, columns, values = X
    width = dense.shape[1]
    for lane in range(0, width, LANES):
        total = load(out, start + lane)
        for cell in range(starts[row], starts[row + 1]):
            total = add_scaled(total, values[cell], load(dense, columns[cell] * width + lane))
        store(out, start + lane, total)


@compiled(inline="always")
def add_outer_product(X: tuple[np.ndarray, ...], row: int, factors: np.ndarray, dense: np.ndarray) -> None:
    """Add the outer product of X[row] and `factors` to `dense`."""
    starts, columns, values = X
    width = dense.shape[1]
    for lane in range(0, width, LANES):
        is_needed = False
        for factor in range(lane, lane + LANES):
            is_needed |= factors[factor] != 0
        if is_needed:
            lanes = load(factors, lane)
            for cell in range(starts[row], starts[row + 1]):
                place = columns[cell] * width + lane
                store(dense, place, add_scaled(load(dense, place), values[cell], lanes))


def sparse_times(X: Matrix, dense: np.ndarray) -> np.ndarray:
    """X @ dense in float32, for CSR rows and any dense matrix."""
    rows = *unsigned_indices(X), X.data.astype(np.float32, copy=False)
    return _times(rows, padded(dense))[:, : dense.shape[1]]


@compiled()
def _times(X: tuple[np.ndarray, ...], dense: np.ndarray) -> np.ndarray:
    product = np.zeros((len(X[0]) - 1, dense.shape[1]), np.float32)
    for row in range(len(product)):
        add_row_product(X, row, dense, product, row * dense.shape[1])
    return product
