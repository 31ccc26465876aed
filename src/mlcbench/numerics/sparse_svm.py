"""Linear SVMs on sparse features, for several labels side by side.

numerics.svm solves another problem: the plain hinge, exactly, on a few dense and strongly correlated
features, where the coordinate steps of this solver crawl.
"""

import numpy as np

from mlcbench.numerics.compiled import compiled, unsigned_indices
from mlcbench.numerics.matrices import Matrix

LABELS_AT_ONCE = 32  # more than this gain no speed, and take more memory
VECTOR_WIDTH = 8  # labels are padded to a multiple of it, for the processor's vector instructions
TOLERANCE = 0.01  # a row whose dual gradient is smaller is left as it is


def sparse_svm(
    X: Matrix, signs: np.ndarray, cost: float, order: np.ndarray, variances: np.ndarray | None = None
) -> np.ndarray:
    """Minimise  Σⱼ wⱼ² / 2vⱼ + cost · Σᵢ max(0, 1 − sᵢ w·xᵢ)²  for each label. It releases the GIL.

    Args:
        X: CSR features. For an intercept, add a column of ones.
        signs: Rows x labels: 1, −1, or 0 to leave the row out. Pass about LABELS_AT_ONCE labels.
        cost: The weight of the loss.
        order: The rows to visit by dual coordinate descent (Hsieh et al., 2008): a shuffle for each epoch.
        variances: Features x labels: the v, which are 1 by default.

    Returns:
        Features x labels weights, as float32.
    """
    labels = signs.shape[1]
    variances = np.ones((X.shape[1], labels), np.float32) if variances is None else variances
    values = X.data.astype(np.float32, copy=False)
    return _descend(*unsigned_indices(X), values, _padded(signs), _padded(variances), order, cost)[:, :labels]


def _padded(matrix: np.ndarray) -> np.ndarray:
    missing = -matrix.shape[1] % VECTOR_WIDTH
    return np.ascontiguousarray(np.pad(matrix, ((0, 0), (0, missing))) if missing else matrix, np.float32)


@compiled()
def _descend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    signs: np.ndarray,
    variances: np.ndarray,
    order: np.ndarray,
    cost: float,
) -> np.ndarray:
    weights, duals = np.zeros_like(variances), np.zeros_like(signs)
    ridge, labels = np.float32(0.5 / cost), signs.shape[1]
    curvatures = np.full(signs.shape, ridge, np.float32)
    for row in range(len(signs)):
        for cell in range(starts[row], starts[row + 1]):
            square, column = values[cell] * values[cell], columns[cell]
            for label in range(labels):
                curvatures[row, label] += square * variances[column, label]
    margins, steps = np.empty(labels, np.float32), np.empty(labels, np.float32)
    for row in order:
        margins[:] = 0
        for cell in range(starts[row], starts[row + 1]):
            value, column = values[cell], columns[cell]
            for label in range(labels):
                margins[label] += value * weights[column, label]
        moving = False
        for label in range(labels):
            sign, dual = signs[row, label], duals[row, label]
            gradient = np.float32(1) - sign * margins[label] - ridge * dual
            active = np.float32(sign != 0 and abs(gradient) > TOLERANCE)
            step = max(gradient / curvatures[row, label], -dual) * active
            duals[row, label], steps[label] = dual + step, step * sign
            moving |= step != 0
        if moving:
            for cell in range(starts[row], starts[row + 1]):
                value, column = values[cell], columns[cell]
                for label in range(labels):
                    weights[column, label] += value * steps[label] * variances[column, label]
    return weights
