"""AttentionXML's label tree, by balanced spherical 2-means."""

import numpy as np
from scipy import sparse

from mlcbench.numerics.kmeans import kmeans
from mlcbench.numerics.matrices import Matrix
from mlcbench.preprocess.scaling import unit_rows

ITERATIONS = 20


def grow_tree(features: Matrix, Y: np.ndarray, leaf_size: int, widest: int, seed: int) -> list[np.ndarray]:
    """For each level under the top one, each parent's children as a row padded with −1.

    The last level's children are the labels, at most `leaf_size` to a parent. Levels are added above
    until the top one has at most `widest` nodes, so that few labels need no tree.
    """
    if Y.shape[1] <= widest:
        return []
    sums = sparse.csr_matrix(Y, dtype=np.float32).T.tocsr() @ features
    vectors, rng = unit_rows(sums), np.random.default_rng(seed)
    leaves = [np.arange(Y.shape[1])]
    while max(map(len, leaves)) > leaf_size:
        leaves = [leaf[half] for leaf in leaves for half in _bisect(vectors[leaf], rng)]
    levels = [np.stack([np.pad(leaf, (0, leaf_size - len(leaf)), constant_values=-1) for leaf in leaves])]
    while (nodes := len(levels[0])) > widest:
        # Neighbouring leaves are siblings, and their number is a power of two.
        levels.insert(0, np.arange(nodes).reshape(-1, min(nodes, 2 ** (leaf_size.bit_length() - 1))))
    return levels


def _bisect(vectors: Matrix, rng: np.random.Generator) -> list[np.ndarray]:
    """The rows of each half, in order from the first centre's side to the second's."""
    count = vectors.shape[0]
    if count < 3:
        return np.array_split(np.arange(count), 2)
    centres = kmeans(vectors, rng.choice(count, 2, replace=False), "halves", max_iter=ITERATIONS).centres
    return np.array_split(np.argsort(vectors @ (centres[1] - centres[0]), kind="stable"), 2)


def parent_labels(labels: np.ndarray, children: np.ndarray) -> np.ndarray:
    """1 where a parent has a true child, else unknown (−1) if it has an unknown one, else 0."""
    members = np.pad(labels, ((0, 0), (0, 1)))[:, children]
    return np.where(members.max(axis=2) == 1, 1, members.min(axis=2)).astype(np.int8)
