"""One class for each set of labels."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.methods.standard.base_learner import Transformation
from mlcbench.methods.standard.powersets import Powersets
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix

# Each set is rarer than its labels, and needs a weaker penalty. Past the limit, a softmax converges slowly.
C_FACTOR, MAX_C = 3.0, 300.0


@dataclass(kw_only=True, eq=False)
class LabelPowerset(Transformation):
    """score(x, l) = Σ P(S | x) over the training label sets S that hold l. It predicts the likeliest S.

    Where most sets are rare, the empty one would be the likeliest for every row. So by default it is
    predicted only if it is likelier than all others together, and than among the training rows.
    """

    empty_above_ = 0.0  # the probability that the empty set needs

    source: ClassVar[str] = "Tsoumakas and Katakis, International Journal of Data Warehousing and Mining 2007"

    def learn(self, data: Training) -> None:
        if self.learn_c(data):
            self.C_ = min(C_FACTOR * self.C_, MAX_C)
            self.empty_above_ = max(0.5, 1 - float(data.Y.any(axis=1).mean()))
        self.powersets_ = Powersets(self, data, [np.arange(data.Y.shape[1])])

    def scores(self, X: Matrix) -> np.ndarray:
        return self.powersets_.votes(X, soft=True)

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        return self.powersets_.votes(X, False, self.empty_above_) > 0
