"""NN_AD: one hidden layer, cross-entropy, dropout and AdaGrad."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from torch import Tensor, nn

from mlcbench.methods.label_dependency.omega import Omega
from mlcbench.methods.label_dependency.row_threshold import RowThreshold
from mlcbench.methods.label_dependency.tabular import TabularNetwork, glorot
from mlcbench.methods.neural.batches import Bags
from mlcbench.methods.neural.layers import FeatureLayer, dropout
from mlcbench.methods.own_threshold import cardinality_threshold
from mlcbench.methods.training import Training
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.overlap import f1
from mlcbench.numerics.thresholds import row_thresholds
from mlcbench.parameters import Count, Dropout


class OneHiddenLayer(nn.Module):
    """The logits z, with dropout at `rate`."""

    omega: Omega  # only NN_AD_Omega has it

    def __init__(self, features: int, hidden: int, labels: int, rate: float) -> None:
        super().__init__()
        self.first, self.second, self.rate = FeatureLayer(features, hidden), glorot(hidden, labels), rate

    def forward(self, x: Tensor | Bags) -> Tensor:
        return self.second(dropout(self.first(x).relu_(), self.rate, self.training))


@dataclass(kw_only=True, eq=False)
class NNAD(TabularNetwork[OneHiddenLayer]):
    """J = (1/B) Σ_n Σ_l M_nl [softplus(z_nl) − y_nl z_nl],   z = W₂ dropout(ReLU(W₁x + b₁)) + b₂.

    M marks the known labels. The scores are σ(z), and a label is chosen where its score exceeds t(x), a
    ridge regression on the training rows' best thresholds.
    """

    hidden: Count = 1000  # units
    dropout: Dropout = 0.5  # the share of them that a step drops
    precision: str = "bfloat16"
    shift_threshold: bool = True  # move t(x) so that held-out rows get as many labels as they have

    authors: ClassVar = {"shift_threshold": False}
    basis = "reconstructed"
    source = (
        "Nam, Kim, Loza Mencía, Gurevych and Fürnkranz, Large-scale multi-label text classification: "
        "revisiting neural networks, ECML-PKDD 2014"
    )
    recordable = True
    gives_probabilities = True
    search_space: ClassVar = {"learning_rate": [0.001, 0.01, 0.1]}
    quick: ClassVar = {"hidden": 32, "epochs": 15, "batch_size": 32, "learning_rate": 0.1}

    def network(self) -> OneHiddenLayer:
        return OneHiddenLayer(self.feature_count_, self.hidden, self.label_count_, self.dropout)

    def finish(self, fitted: Training, held: Training) -> None:
        blocks = row_blocks(*fitted.labels.shape, cells=MEMORY_CELLS)
        cuts = [
            row_thresholds(fitted.labels[rows], self.scores(fitted.X[rows]), f1, (0, 1)) for rows in blocks
        ]
        self.threshold_ = RowThreshold.fit(fitted.X, np.concatenate(cuts))
        if self.shift_threshold:  # true labels score far higher on the fitted rows than on new ones
            margins = self.scores(held.X) - self.threshold_.predict(held.X)[:, None]
            self.threshold_.intercept += cardinality_threshold(margins, held.labels, 0)

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        return scores > self.threshold_.predict(X)[:, None]
