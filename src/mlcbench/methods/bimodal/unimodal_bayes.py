"""Gaussian naive Bayes on each view."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from mlcbench.methods.bimodal.unimodal import Unimodal
from mlcbench.parameters import Positive

Gaussians = list[tuple[float, np.ndarray, np.ndarray]]  # each class's prior, means and variances


@dataclass(kw_only=True, eq=False)
class UnimodalBayes(Unimodal[Gaussians]):
    """P(c | x) ∝ P(c) Πⱼ N(xⱼ; mean_cj, variance_cj). Gaussian, because PCA scores can be negative.

    It equals scikit-learn's GaussianNB, whose import alone would add over a second to each job.
    """

    pca: float | None = 0.95  # it takes the features to be uncorrelated
    smoothing: Positive = 1e-9  # the share of the largest feature variance that is added to every variance

    def train(self, X: np.ndarray, classes: np.ndarray) -> Gaussians:
        floor = self.smoothing * (X.var(axis=0).max() or 1.0)
        members = (X[classes == number] for number in range(classes.max() + 1))
        return [(len(rows) / len(X), rows.mean(axis=0), rows.var(axis=0) + floor) for rows in members]

    def posteriors(self, classifier: Gaussians, X: np.ndarray) -> np.ndarray:
        joint = [
            np.log(prior) - (np.log(variances).sum() + ((X - means) ** 2 / variances).sum(axis=1)) / 2
            for prior, means, variances in classifier
        ]
        return softmax(np.column_stack(joint), axis=1)
