"""One classifier for each label."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit

from mlcbench.data.predictions import MANY_LABELS
from mlcbench.methods.standard.base_learner import ThresholdTransformation
from mlcbench.methods.training import Training
from mlcbench.numerics.design import MAX_WEIGHTS, Design
from mlcbench.numerics.logistic import fit_logistic
from mlcbench.numerics.matrices import Matrix

TRIAL_LABELS = 64  # of very many labels, so many choose C and the threshold for all


@dataclass(kw_only=True, eq=False)
class BinaryRelevance(ThresholdTransformation):
    """score(x, l) = P(yₗ = 1 | x), learned from the rows on which label l is known.

    With sparse features and very many labels, the built-in logistic regression keeps only its larger weights.
    """

    source: ClassVar[str] = "Boutell, Luo, Shen and Brown, Pattern Recognition 2004"
    masks_unknown: ClassVar[bool] = True

    def learn(self, data: Training) -> None:
        labels = data.truth.shape[1]
        is_large = labels > MANY_LABELS or data.X.shape[1] * labels > MAX_WEIGHTS
        if self.base is None and sparse.issparse(data.X) and is_large:
            self._learn_sparse(data)
            return
        trial = self.learn_c(data)
        if self.base is None:
            design = data.shared("design", lambda: Design(data.X))
            start = trial.models[0] if trial else None
            self.linear_ = fit_logistic(design, data.Y, self.C_, data.known, None, self.tolerance_, start)
        else:
            self.fitted_ = [
                self.fit_base(data.X[rows], data.Y[rows, label])
                for label, rows in enumerate((data.labels >= 0).T)
            ]

    def _learn_sparse(self, data: Training) -> None:
        from mlcbench.numerics.sparse_logistic import fit_sparse_logistic  # loads numba

        truth, rng = data.truth, np.random.default_rng(self.random_state)
        # A draw in proportion to support, without replacement.
        sample = np.sort(np.argsort(truth.support / -rng.exponential(size=truth.shape[1]))[:TRIAL_LABELS])
        held = data.validation and replace(data.validation, truth=data.validation.truth[:, sample])
        self.learn_c(replace(data, truth=truth[:, sample], validation=held))
        self.linear_ = fit_sparse_logistic(data.X, truth.positives, truth.unknown, self.C_, self.random_state)

    def scores(self, X: Matrix) -> np.ndarray:
        if self.base is None:
            return expit(self.linear_.logits(X))
        return np.column_stack([fitted.probabilities(X, 2)[:, 1] for fitted in self.fitted_])
