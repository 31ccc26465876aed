"""Choosing the penalty of ridge regression, by leaving out each row in closed form."""

import numpy as np

from mlcbench.numerics.centring import CentredMatrix
from mlcbench.numerics.matrices import Matrix, column_counts

# The best penalty is the ratio of noise to signal, which a sample of the rows shows as well as all do.
SAMPLE_ROWS = 1200
NARROW, NARROW_SAMPLE_ROWS = 600, 5000  # with at most so many features, more rows cost little
SAMPLE_TARGETS = 256
PENALTIES = 2.0 ** np.arange(-8, 11)  # in units of the centred rows' mean squared length
RANK_TOLERANCE = 1e-9


def best_penalty(X: Matrix, Y: np.ndarray, groups: np.ndarray | None = None, seed: int = 0) -> float:
    """The ρ for which min ‖XW + b − Y‖² + ρ‖W‖² best predicts rows that it has not seen, in squared error.

    Args:
        X: The features.
        Y: The targets, as a dense matrix.
        groups: An integer for each row. The rows of a group are left out together.
        seed: Draws the sample, if there are many rows or targets.
    """
    most = NARROW_SAMPLE_ROWS if X.shape[1] <= NARROW else SAMPLE_ROWS
    rng = np.random.default_rng(seed)
    sample, targets = np.sort(rng.permutation(len(Y))[:most]), rng.permutation(Y.shape[1])[:SAMPLE_TARGETS]
    X, Y, rows = X[sample], Y[np.ix_(sample, targets)], len(sample)
    centred = CentredMatrix(X[:, np.flatnonzero(column_counts(X))])
    values, vectors = np.linalg.eigh(centred.smaller_gram())
    kept = values > RANK_TOLERANCE * values.max(initial=0)
    if not kept.any():
        return 1.0
    values, vectors = values[kept], vectors[:, kept]
    penalties = PENALTIES * values.sum() / rows
    # The hat matrix is U diag(shrinkage) Uᵀ. The last direction is the intercept's, which is not shrunk.
    U = vectors if centred.shape[1] > rows else centred @ (vectors / np.sqrt(values))
    U = np.column_stack([U, np.full(rows, rows**-0.5)])
    shrinkages = np.column_stack([values / (values + penalties[:, None]), np.ones(len(penalties))])
    units = _rows_by_group_size(np.arange(rows) if groups is None else groups[sample])
    errors, projected = np.zeros(len(penalties)), U.T @ Y
    for number, shrinkage in enumerate(shrinkages):
        residuals = Y - U @ (shrinkage[:, None] * projected)
        for members in units:
            hats = (U[members] * shrinkage) @ U[members].mT
            errors[number] += np.square(
                np.linalg.inv(np.eye(members.shape[1]) - hats) @ residuals[members]
            ).sum()
    return float(penalties[errors.argmin()])


def _rows_by_group_size(groups: np.ndarray) -> list[np.ndarray]:
    """For each size, a groups x size array of rows. A single group cannot be left out, so its rows are."""
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) == 1:
        return [np.arange(len(groups))[:, None]]
    order = np.argsort(numbers, kind="stable")
    return [order[sizes[numbers[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
