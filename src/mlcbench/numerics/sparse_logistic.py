"""L2 logistic regression for thousands of labels on sparse features, with sparse weights.

The objective is that of numerics.logistic, whose exact fits cost too much here. This takes a fixed number of
epochs of dual coordinate ascent (Shalev-Shwartz and Zhang, 2013), and drops the weights that matter little.
"""

import numpy as np
from scipy import sparse
from scipy.special import logit

from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.compiled import compiled, unsigned_indices
from mlcbench.numerics.design import Linear
from mlcbench.numerics.lanes import LANES, add_outer_product, add_row_product, aligned_zeros, padded
from mlcbench.numerics.logistic import CERTAIN
from mlcbench.numerics.matrices import Matrix, to_dense
from mlcbench.numerics.threads import thread_pool

EPOCHS = 6
MIN_EFFECT = 0.05  # a weight is dropped if it changes no training row's logit by so much
INTERCEPT_SHARE = 0.1  # the intercept moves like the weight of a feature with this share of a row's squares


def fit_sparse_logistic(
    X: Matrix, Y: sparse.csr_matrix, unknown: sparse.csr_matrix | None, C: float, seed: int
) -> Linear:
    """One model for each column of the 0/1 matrix Y, on all threads. Cells in `unknown` do not count."""
    X, rng = sparse.csr_matrix(X, dtype=np.float32), np.random.default_rng(seed)
    rows, squares = (*unsigned_indices(X), X.data), np.asarray(X.power(2).sum(axis=1)).ravel()
    means, largest = np.asarray(X.mean(axis=0)).ravel(), to_dense(abs(X).max(axis=0)).ravel()
    orders = np.array([rng.permutation(X.shape[0]) for _ in range(EPOCHS)])
    positives, hidden = Y.getnnz(axis=0), 0 if unknown is None else unknown.getnnz(axis=0)
    shares = positives / np.maximum(X.shape[0] - hidden, 1)
    bias = np.clip(logit(shares), -CERTAIN, CERTAIN)
    varying = np.flatnonzero((shares > 0) & (shares < 1))
    targets = (Y if unknown is None else Y - unknown).tocsc()

    def fitted(block: slice) -> tuple[np.ndarray, ...]:
        labels = varying[block]
        intercepts = padded(bias[None, labels])[0]
        weights = _ascend(
            rows, X.shape[1], squares, padded(targets[:, labels].toarray()), intercepts, orders, C
        )
        weights = weights[:, : len(labels)]
        features, places = np.nonzero(np.abs(weights) * largest[:, None] >= MIN_EFFECT)
        kept = weights[features, places]
        weights[features, places] = 0
        bias[labels] = intercepts[: len(labels)] + means @ weights  # the mean effect of those dropped
        return kept, features.astype(np.int32), labels[places].astype(np.int32)

    with thread_pool() as pool:
        parts = pool.map(fitted, list(row_blocks(len(varying), 1, cells=LANES)) or [slice(0)])
        values, features, labels = map(np.concatenate, zip(*parts, strict=True))
    return Linear(sparse.csr_matrix((values, (features, labels)), (X.shape[1], Y.shape[1])), bias)


@compiled()
def _ascend(
    X: tuple[np.ndarray, ...],
    features: int,
    squares: np.ndarray,
    targets: np.ndarray,
    intercepts: np.ndarray,
    orders: np.ndarray,
    C: float,
) -> np.ndarray:
    """The weights C Σᵢ rᵢ xᵢ, where each residual rᵢ tends to yᵢ − pᵢ. It updates `intercepts` too."""
    labels = targets.shape[1]
    weights, residuals = aligned_zeros(features, labels), np.zeros_like(targets)
    logits, steps = np.empty(labels, np.float32), np.empty(labels, np.float32)
    one, half, constant = np.float32(1), np.float32(0.5), np.float32(INTERCEPT_SHARE * squares.mean())
    for order in orders:
        # Counting the residuals once more in each epoch drives their sum to 0, as a free intercept does.
        intercepts += np.float32(C) * constant * residuals.sum(axis=0)
        for row in order:
            for label in range(labels):
                logits[label] = intercepts[label]
            add_row_product(X, row, weights, logits, 0)
            reach = np.float32(C) * (squares[row] + constant)
            for label in range(labels):
                logits[label] = np.exp(-max(logits[label], np.float32(-CERTAIN)))
            for label in range(labels):
                p, implied = one / (one + logits[label]), targets[row, label] - residuals[row, label]
                # The sigmoid's steepest slope between the two keeps the step from overshooting.
                steepest = min(max(half, min(p, implied)), max(p, implied))
                step = (implied - p) / (one + reach * steepest * (one - steepest))
                step *= np.float32(targets[row, label] >= 0)
                residuals[row, label] += step
                steps[label] = np.float32(C) * step
                intercepts[label] += constant * steps[label]
            add_outer_product(X, row, steps, weights)
    return weights
