"""One classifier for each label."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit

from mlcbench.methods.standard.base_learner import ThresholdTransformation
from mlcbench.methods.training import Training
from mlcbench.numerics.design import Design
from mlcbench.numerics.logistic import fit_logistic
from mlcbench.numerics.matrices import Matrix


@dataclass(kw_only=True, eq=False)
class BinaryRelevance(ThresholdTransformation):
    """score(x, l) = P(yₗ = 1 | x), learned from the rows on which label l is known."""

    source: ClassVar[str] = "Boutell, Luo, Shen and Brown, Pattern Recognition 2004"
    masks_unknown: ClassVar[bool] = True

    def learn(self, data: Training) -> None:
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

    def scores(self, X: Matrix) -> np.ndarray:
        if self.base is None:
            return expit(self.linear_.logits(X))
        return np.column_stack([fitted.probabilities(X, 2)[:, 1] for fitted in self.fitted_])
