"""Many trees in a few arrays, as a boosted model holds them."""

from collections.abc import Sequence

import numpy as np

from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.compiled import check_indices
from mlcbench.numerics.matrices import Matrix, to_dense
from mlcbench.numerics.trees.exact import LEAF, Tree, add_leaf_shares

FEWEST_ROWS = 64  # in a block, so that a tree is not fetched from memory for each row


def leaf(labels: np.ndarray, values: np.ndarray) -> Tree:
    """A tree that gives these labels these values, in every row."""
    return Tree(np.array([LEAF]), np.zeros(1), np.array([[0, len(labels)]]), labels, values)


class TreeSum:
    """The sum of `trees`, whose leaves hold logits for some of `label_count` labels.

    A tree's feature i is column `columns[i]` of the rows that it scores.
    """

    def __init__(self, trees: Sequence[Tree], columns: np.ndarray, label_count: int) -> None:
        features, thresholds, links, labels, values = map(np.concatenate, zip(*trees, strict=True))
        nodes, cells = np.array([(len(tree.features), len(tree.leaf_labels)) for tree in trees]).T
        self.roots, inner = nodes.cumsum() - nodes, features != LEAF
        links += np.where(inner, self.roots.repeat(nodes), (cells.cumsum() - cells).repeat(nodes))[:, None]
        used, features[inner] = np.unique(features[inner], return_inverse=True)
        self.columns, self.label_count = columns[used], label_count
        features, links, labels = (indices.astype(np.int32) for indices in (features, links, labels))
        self.nodes = [features, thresholds, links, labels, values]

    def logits(self, X: Matrix) -> np.ndarray:
        """Rows x labels. Only the columns that some tree reads are made dense."""
        X, sums = X[:, self.columns], np.zeros((X.shape[0], self.label_count))
        for rows in row_blocks(*X.shape, at_least=FEWEST_ROWS):
            block = np.ascontiguousarray(to_dense(X[rows]), np.float64)
            add_leaf_shares(block, np.arange(len(block)), Tree(*self.nodes), sums[rows], self.roots)
        return sums

    def check_loaded(self) -> None:
        """Raise ValueError if the trees are damaged."""
        trees = Tree(*self.nodes)
        trees.check(self.label_count)
        check_indices(trees.features, LEAF, len(self.columns))
        check_indices(self.roots, 0, len(trees.features))
