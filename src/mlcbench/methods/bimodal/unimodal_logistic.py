"""Logistic regression on each view: the bimodal model without its coupling."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.methods.bimodal.bimodal_logistic import BimodalLogistic
from mlcbench.methods.bimodal.two_views import TwoViewMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Positive


@dataclass(kw_only=True, eq=False)
class UnimodalLogistic(TwoViewMethod[np.ndarray]):
    """min mean softplus(−h⊙a) + (λ/2)‖w̃‖² for each view; the softmax's loss for more than two classes."""

    lam: Positive | None = None  # λ; by default, selected for each view from its rows

    masks_unknown = True
    authors: ClassVar = TwoViewMethod.authors | {"lam": 0.01}
    search_space: ClassVar = {"lam": BimodalLogistic.search_space["lam"]}

    def learn_views(self, first: Matrix, second: Matrix, data: Training) -> list[np.ndarray]:
        self.uncoupled_ = BimodalLogistic(lam=self.lam, mu=0.0, random_state=self.random_state)
        self.uncoupled_.exclusive_ = self.exclusive_
        return self.uncoupled_.learn_views(first, second, data)

    def view_scores(self, model: np.ndarray, X: Matrix) -> np.ndarray:
        return self.uncoupled_.view_scores(model, X)
