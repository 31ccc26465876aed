"""A random forest over the whole label matrix."""

from dataclasses import dataclass
from math import isqrt
from typing import Any, ClassVar, Literal

import numpy as np

from mlcbench.data.labels import UNKNOWN
from mlcbench.methods.own_threshold import THRESHOLD_ROWS, ThresholdMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.matrices import Matrix, to_dense
from mlcbench.numerics.threads import thread_pool
from mlcbench.numerics.thresholds import best_threshold
from mlcbench.parameters import Count, Share

OUT_OF_BAG_TREES = 40  # for one row; more would hardly move the threshold


@dataclass(kw_only=True, eq=False)
class Forest(ThresholdMethod):
    """score(x, l) = the mean over trees of the share of label l in the leaf that x reaches.

    Each of the `trees` is grown on a bootstrap sample. A split minimises the squared error summed over all
    labels, among √D random features or the share `features` of them, and leaves `leaf_rows` on each side.
    It is the model of scikit-learn's RandomForestRegressor on the label matrix. The default `threshold`
    has the best micro-F1 on training rows, each scored by the trees whose sample lacks it.
    """

    trees: Count = 300
    features: Share | Literal["sqrt"] = "sqrt"
    leaf_rows: Count = 1
    scale: str = "none"

    source: ClassVar[str] = "Breiman, Machine Learning 2001; Kocev, Vens, Struyf and Džeroski, ECML 2007"
    gives_probabilities: ClassVar[bool] = True
    search_space: ClassVar[dict[str, list[Any]]] = {"features": ["sqrt", 0.1, 0.3], "leaf_rows": [1, 2, 5]}
    quick: ClassVar[dict[str, Any]] = {"trees": 20}

    def learn(self, data: Training) -> None:
        # Imported here, so that describing the method does not wait for numba.
        from mlcbench.numerics.trees.exact import grow, presort

        rows, self.labels_ = data.Y.shape
        tries = self._tries(data.X.shape[1])
        presorted = data.shared("presorted", lambda: presort(data.X, data.Y))

        judged = np.random.default_rng(self.random_state).permutation(data.originals)[:THRESHOLD_ROWS]

        def one_tree(rng: np.random.Generator) -> tuple[list[np.ndarray], np.ndarray]:
            weights = np.bincount(rng.integers(rows, size=rows), minlength=rows)
            tree = grow(presorted, weights, tries, self.leaf_rows, int(rng.integers(2**63)))
            return list(tree), weights[judged] == 0

        with thread_pool() as pool:
            grown = list(pool.map(one_tree, np.random.default_rng(self.random_state).spawn(self.trees)))
        self.trees_ = [tree for tree, _ in grown]
        if self.threshold is None:
            out_of_bag = np.array([outside for _, outside in grown])
            out_of_bag &= out_of_bag.cumsum(axis=0) <= OUT_OF_BAG_TREES
            labels = np.where(out_of_bag.T.any(axis=1, keepdims=True), data.labels[judged], UNKNOWN)
            scores = self._mean_shares(data.X[judged], out_of_bag)
            self.threshold_ = best_threshold(labels, scores) if (labels > 0).any() else self.cut

    def scores(self, X: Matrix) -> np.ndarray:
        return self._mean_shares(X, np.broadcast_to(True, (len(self.trees_), X.shape[0])))

    def check_loaded(self) -> None:
        """Raise ValueError if the trees are damaged."""
        from mlcbench.numerics.trees.exact import Tree

        for tree in self.trees_:
            Tree(*tree).check(self.labels_)

    def _mean_shares(self, X: Matrix, voting: np.ndarray) -> np.ndarray:
        """`voting` is trees x rows, and says which trees score which rows."""
        from mlcbench.numerics.trees.exact import Tree, add_leaf_shares

        scores, root = np.zeros((X.shape[0], self.labels_)), np.zeros(1, int)
        for rows in row_blocks(*X.shape, cells=MEMORY_CELLS):
            block = np.ascontiguousarray(to_dense(X[rows]), np.float64)
            for tree, votes in zip(self.trees_, voting[:, rows], strict=True):
                add_leaf_shares(block, np.flatnonzero(votes), Tree(*tree), scores[rows], root)
        return scores / np.maximum(voting.sum(axis=0), 1)[:, None]

    def _tries(self, features: int) -> int:
        if self.features == "sqrt":
            return max(1, isqrt(features))
        return max(1, int(self.features * features))
