"""Penalties and calibrations that the papers' methods select from their training rows."""

import numpy as np
from scipy.special import log_expit

from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.ridge import best_penalty

FACTORS = np.geomspace(1 / 32, 2, 19)


def ridge_penalty(X: Matrix, data: Training, seed: int) -> float:
    """The penalty with which ridge regression from X, which has the rows of `data`, best predicts labels.

    Rows that a resampler made are not used, since they would give away their sources.
    """
    return best_penalty(X[: data.originals], data.Y[: data.originals], data.groups, seed)


def logistic_penalty(X: Matrix, data: Training, seed: int) -> float:
    """The λ for a mean log loss plus (λ/2)‖W‖² that corresponds to `ridge_penalty`.

    Near a label's share p, logistic regression is ridge regression with the penalty times p(1 − p).
    """
    variances = data.Y.var(axis=0) + 1 / len(data.Y)
    return ridge_penalty(X, data, seed) * float(np.average(variances, weights=variances)) / len(data.Y)


def best_factor(log_odds: np.ndarray, deviations: np.ndarray, labels: np.ndarray) -> float:
    """The s for which the logits `log_odds` + s·`deviations` give held-out `labels` the least log loss."""
    signs = np.where(labels < 0, 0, 2 * labels - 1)
    return float(max(FACTORS, key=lambda factor: log_expit(signs * (log_odds + factor * deviations)).sum()))
