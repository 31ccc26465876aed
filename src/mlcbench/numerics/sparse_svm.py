"""Linear SVMs on sparse features, for several labels side by side.

numerics.svm solves another problem: the plain hinge, exactly, on a few dense and strongly correlated
features, where the coordinate steps of this solver crawl.
"""

import numpy as np

from mlcbench.numerics.compiled import compiled, unsigned_indices
from mlcbench.numerics.lanes import add_outer_product, add_row_product, aligned_zeros, padded
from mlcbench.numerics.matrices import Matrix

LABELS_AT_ONCE = 32  # more than this gain no speed, and take more memory
TOLERANCE = 0.01  # a row whose dual gradient is smaller is left as it is


def sparse_svm(
    X: Matrix,
    signs: np.ndarray,
    cost: float,
    order: np.ndarray,
    variances: np.ndarray | None = None,
    offset: float = 0.0,
) -> np.ndarray:
    """Minimise  Σⱼ wⱼ² / 2vⱼ + cost · Σᵢ max(0, 1 − sᵢ (w·xᵢ + offset))²  for each label.

    Args:
        X: CSR features. For an intercept, add a column of ones.
        signs: Rows x labels: 1, −1, or 0 to leave the row out. Pass about LABELS_AT_ONCE labels.
        cost: The weight of the loss.
        order: The rows to visit by dual coordinate descent (Hsieh et al., 2008): a shuffle for each epoch.
        variances: Features x labels: the v, which are 1 by default.
        offset: Added to every margin. At −1, negative rows cost nothing until the weights move.

    Returns:
        Features x labels weights, as float32.
    """
    rows = *unsigned_indices(X), X.data.astype(np.float32, copy=False)
    variances = None if variances is None else padded(variances)
    return _descend(rows, X.shape[1], padded(signs), variances, order, cost, offset)[:, : signs.shape[1]]


@compiled()
def _descend(
    X: tuple[np.ndarray, ...],
    features: int,
    signs: np.ndarray,
    variances: np.ndarray | None,
    order: np.ndarray,
    cost: float,
    offset: float,
) -> np.ndarray:
    starts, columns, values = X
    ridge, labels = np.float32(0.5 / cost), signs.shape[1]
    weights, duals = aligned_zeros(features, labels), np.zeros_like(signs)
    curvatures, squares = np.full(signs.shape, ridge, np.float32), values * values
    for row in range(len(signs)):
        if variances is None:
            curvatures[row] += squares[starts[row] : starts[row + 1]].sum()
        else:
            add_row_product((starts, columns, squares), row, variances, curvatures, row * labels)
    margins, steps = np.empty(labels, np.float32), np.empty(labels, np.float32)
    for row in order:
        margins[:] = offset
        add_row_product(X, row, weights, margins, 0)
        moving = False
        for label in range(labels):
            sign, dual = signs[row, label], duals[row, label]
            gradient = np.float32(1) - sign * margins[label] - ridge * dual
            active = np.float32((sign != 0) & (abs(gradient) > TOLERANCE))
            step = max(gradient / curvatures[row, label], -dual) * active
            duals[row, label], steps[label] = dual + step, step * sign
            moving |= step != 0
        if variances is None:
            add_outer_product(X, row, steps, weights)
        elif moving:
            for cell in range(starts[row], starts[row + 1]):
                value, column = values[cell], columns[cell]
                for label in range(labels):
                    weights[column, label] += value * steps[label] * variances[column, label]
    return weights
