"""The member that averages extremely randomised trees."""

import numpy as np
from scipy import sparse

from mlcbench.methods.auto.task import ScoreKind, Task
from mlcbench.numerics.compiled import check_indices, unsigned_indices
from mlcbench.numerics.trees import extra
from mlcbench.numerics.trees.bins import Binned

BAG_SHARE = 0.63
MAX_BAG_ROWS = 12_000
ROWS_IN_ALL_BAGS = 800_000  # large data gets fewer trees
TRIES_PER_ROOT = 1.5  # cuts tried in a node, over the square root of the columns
# A label's weight is (positives + smoothing)^exponent, so that rare ones count a little more.
WEIGHT_SMOOTHING, WEIGHT_EXPONENT = 5.0, -0.15


class Forest:
    """score = the mean, over at most `trees` trees, of the label's share in the row's leaf.

    A held row is scored by the trees whose bag lacks its unit.
    """

    forms: tuple[ScoreKind, ...] = ("share",)

    def __init__(self, trees: int) -> None:
        self.most_trees = trees

    def fit(self, X: Binned, task: Task) -> list[np.ndarray]:
        """See Member."""
        self.positives, self.known_share = unsigned_indices(sparse.csr_matrix(task.Y)), task.known_share
        weights = ((task.Y.sum(axis=0) + WEIGHT_SMOOTHING) ** WEIGHT_EXPONENT).astype(np.float32)
        share, units = min(BAG_SHARE, MAX_BAG_ROWS / len(task.Y)), task.units.max() + 1
        tries, filled = int(TRIES_PER_ROOT * len(X.codes) ** 0.5) + 1, X.filled_cells()
        held_codes, sums, votes = X.codes.take(task.held, axis=1), task.blank(), np.zeros(len(task.held))
        self.trees = []
        for _ in range(min(self.most_trees, round(ROWS_IN_ALL_BAGS / (share * len(task.Y))))):
            task.check_time()
            chosen = np.zeros(units, bool)
            chosen[task.rng.choice(units, max(1, int(share * units)), replace=False)] = True
            bagged = chosen[task.units]
            bag = task.rng.permutation(np.flatnonzero(bagged))[:MAX_BAG_ROWS].astype(np.uint32)
            self.trees.append(extra.grow(X.codes, filled, self.positives, weights, bag, tries, task.rng))
            outside = ~bagged[task.held]
            extra.add_leaf_shares(held_codes, np.flatnonzero(outside), self.trees[-1], self.positives, sums)
            votes += outside
        return [sums / (np.maximum(votes, 1, dtype=np.float32)[:, None] * self.known_share)]

    def scores(self, X: Binned) -> list[np.ndarray]:
        """See Member."""
        rows = np.arange(X.codes.shape[1])
        sums = np.zeros((len(rows), len(self.known_share)), np.float32)
        for tree in self.trees:
            extra.add_leaf_shares(X.codes, rows, tree, self.positives, sums)
        return [sums / (len(self.trees) * self.known_share)]

    def check_loaded(self) -> None:
        """Raise ValueError if the trees are damaged."""
        label_starts, labels = self.positives
        check_indices(label_starts, 0, len(labels) + 1)
        check_indices(labels, 0, len(self.known_share))
        for tree in self.trees:
            extra.check(tree, len(label_starts) - 1)
