"""Trees of linear classifiers with beam search, after Parabel and Bonsai."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from mlcbench.data.predictions import TopK
from mlcbench.methods.base import Basis, Method
from mlcbench.methods.training import Training
from mlcbench.numerics.label_trees.growth import grow_trees
from mlcbench.numerics.label_trees.search import LabelTrees
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.ranks import mean_average_precision
from mlcbench.parameters import Count, Positive, Weight
from mlcbench.preprocess.scaling import unit_rows

NEAR_BEST = 0.5  # scores fall with each level of a tree, so among many labels few reach `cut`
DEFAULT_COST = 1.0  # suits large data
COSTS = (DEFAULT_COST, 4.0, 1 / 4, 1 / 16, 1 / 64)  # the first wins a tie
MAX_CELLS_FOR_CHOICE = 20_000_000  # rows x labels
HELD_OUT = 0.25


@dataclass(kw_only=True, eq=False)
class LabelTree(Method[Matrix]):
    """score(x, l) = the mean over the trees of  Π exp(−max(0, 1 − wₙ·x)²)  over the nodes n on the path to l.

    k-means divides the labels, each represented by the sum of its rows, until few are left in a leaf. wₙ is
    an SVM that tells the rows with a label under n from the other rows with a label under n's parent. A row
    follows only the `beam` best nodes of each level, and labels under the others score 0.
    """

    trees: Count = 3  # they differ in the starts of k-means
    cost: Positive | None = None  # the SVMs' C; by default chosen on held-out rows, or 1 for large data
    beam: Count = 10
    min_weight: Weight = 0.1  # weights nearer to zero are dropped; a C below 1 lowers it in step

    basis: ClassVar[Basis] = "ours"
    source: ClassVar[str] = "After Parabel (Prabhu et al., 2018) and Bonsai (Khandagale et al., 2020)"
    cut: ClassVar[float] = 0.37  # about 1/e, which one classifier gives on its boundary
    finds_best_labels: ClassVar[bool] = True
    search_space: ClassVar[dict[str, list[float]]] = {"cost": [0.25, 1.0, 4.0]}

    def learn(self, data: Training[Matrix]) -> None:
        self.trees_ = self._grow(data, self.trees, self.cost or self._best_cost(data))
        self.labels_every_row_ = bool((data.truth.positives.getnnz(axis=1) > 0).mean() > 0.5)

    def _grow(self, data: Training[Matrix], trees: int, cost: float) -> LabelTrees:
        X, min_weight = tree_rows(data.X), self.min_weight * min(cost, 1)
        return grow_trees(X, data.truth.positives, trees, cost, min_weight, self.random_state)

    def _best_cost(self, data: Training[Matrix]) -> float:
        """Few rows with a weak signal need a far smaller C than text does, or they rank below `prior`."""
        rows, labels = data.truth.shape
        if rows * labels > MAX_CELLS_FOR_CHOICE:
            return DEFAULT_COST
        fitted, held = data.hold_out(HELD_OUT, self.random_state)
        X = tree_rows(held.X)

        def quality(cost: float) -> float:
            scores = self._grow(fitted, 1, cost).scores(X, self.beam).toarray()
            return mean_average_precision(held.labels, scores) or 0

        return max(COSTS, key=quality)

    def scores(self, X: Matrix) -> np.ndarray:
        return self.trees_.scores(tree_rows(X), self.beam).toarray()

    def best_labels(self, X: Matrix, k: int) -> TopK:
        return TopK(*self.trees_.best(tree_rows(X), self.beam, k), self.trees_.labels)

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        """Labels from `cut` on; and if most training rows have a label, those near a row's best."""
        near = NEAR_BEST * scores.max(axis=1, keepdims=True) if self.labels_every_row_ else self.cut
        return (scores >= np.minimum(near, self.cut)) & (scores > 0)

    def decide_best(self, best: TopK) -> np.ndarray:
        return self.decide(None, best.scores)


def tree_rows(X: Matrix) -> sparse.csr_matrix:
    """Rows as label trees take them: sparse, of length 1, in float32."""
    return unit_rows(sparse.csr_matrix(X)).astype(np.float32)
