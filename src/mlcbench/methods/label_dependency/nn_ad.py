"""NN_AD: one hidden layer, cross-entropy, dropout and AdaGrad."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from mlcbench.methods.base import Basis
from mlcbench.methods.label_dependency.row_threshold import RowThreshold, best_cuts
from mlcbench.methods.label_dependency.tabular import TabularNetwork, glorot
from mlcbench.methods.neural.layers import FeatureLayer, dropout
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count, Dropout

BLOCK_CELLS = 1_000_000


class OneHiddenLayer(nn.Module):
    def __init__(self, features: int, hidden: int, labels: int, rate: float) -> None:
        super().__init__()
        self.first, self.second, self.rate = FeatureLayer(features, hidden), glorot(hidden, labels), rate

    def forward(self, x: Any) -> Tensor:
        return self.second(dropout(self.first(x).relu_(), self.rate, self.training))


@dataclass(kw_only=True, eq=False)
class NNAD(TabularNetwork):
    """J = (1/B) Σ_n Σ_l M_nl [softplus(z_nl) − y_nl z_nl],   z = W₂ dropout(ReLU(W₁x + b₁)) + b₂.

    M marks the known labels. The scores are σ(z), and a label is chosen where its score exceeds t(x), a
    ridge regression on the training rows' best thresholds.
    """

    hidden: Count = 1000
    dropout: Dropout = 0.5
    precision: str = "bfloat16"

    basis: ClassVar[Basis] = "reconstructed"
    source: ClassVar[str] = (
        "Nam, Kim, Loza Mencía, Gurevych and Fürnkranz, Large-scale multi-label text classification: "
        "revisiting neural networks, ECML-PKDD 2014"
    )
    recordable: ClassVar[bool] = True
    search_space: ClassVar[dict[str, list[Any]]] = {"learning_rate": [0.001, 0.01, 0.1]}
    quick: ClassVar[dict[str, Any]] = {"hidden": 32, "epochs": 15, "batch_size": 32, "learning_rate": 0.1}

    def network(self) -> nn.Module:
        return OneHiddenLayer(self.feature_count_, self.hidden, self.label_count_, self.dropout)

    def finish(self, fitted: Training, held: Training) -> None:
        size = max(1, BLOCK_CELLS // self.label_count_)
        blocks = [slice(start, start + size) for start in range(0, len(fitted.labels), size)]
        cuts = [best_cuts(fitted.labels[rows], self.scores(fitted.X[rows])) for rows in blocks]
        self.threshold_ = RowThreshold.fit(fitted.X, np.concatenate(cuts))

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        return scores > self.threshold_.predict(X)[:, None]
