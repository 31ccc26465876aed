"""Growing label trees: k-means divides a node's labels, and an SVM learns which rows have each part."""

from concurrent.futures import Future
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlcbench.numerics.compiled import compiled
from mlcbench.numerics.distances import TINY
from mlcbench.numerics.kmeans import kmeans
from mlcbench.numerics.label_trees.search import MAX_CHILDREN, LabelTrees
from mlcbench.numerics.lanes import sparse_times
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.sparse_svm import sparse_svm
from mlcbench.numerics.threads import thread_pool

BRANCHES = 32  # the SVM and k-means work on about so many columns for the price of a few
LEAF_LABELS = 100  # a node with more is divided
CLUSTER_LABELS = 64  # a node has a cluster for each so many labels, up to BRANCHES
KMEANS_ROUNDS, KMEANS_TOLERANCE = 6, 0.02
EPOCHS = 4
# Both make few epochs enough: most rows are negative, and a large constant column slows coordinate descent.
OFFSET = -0.7  # the intercepts start here, and are drawn to it
INTERCEPT_FEATURE = 0.3
MIN_LABEL_VALUE = 0.03  # smaller values of a label's vector cost k-means time, and change little


class Classifiers(NamedTuple):
    """One node's classifiers, in the form that LabelTrees stores."""

    keys: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray


class Node(NamedTuple):
    """A grown node. A leaf has its labels as an array, and any other node a list of nodes."""

    classifiers: Classifiers
    children: "np.ndarray | list[Node]"


@dataclass(frozen=True)
class Branch:
    """What a node learns from: the rows that have any of its labels, and only the features of those rows."""

    X: sparse.csr_matrix  # the last column is constant, for the intercepts
    rows_by_label: sparse.csr_matrix
    features: np.ndarray  # the numbers of X's columns among all features
    labels: np.ndarray  # and those of the labels
    seed: tuple[int, ...]  # the path from the root, so that no draw depends on the order of the work

    def part(self, members: np.ndarray, place: int) -> "Branch":
        """The branch of the child at `place`, which has these of the labels."""
        rows_by_label, rows = _compacted(self.rows_by_label, members)
        X, columns = _compacted(self.X, rows)
        return Branch(X, rows_by_label, self.features[columns], self.labels[members], (*self.seed, place + 1))

    def label_vectors(self) -> sparse.csr_matrix:
        """For each label, the sum of its rows, scaled to length 1."""
        vectors = self.rows_by_label @ self.X
        vectors.data[vectors.indices == self.X.shape[1] - 1] = 0
        sizes = np.diff(vectors.indptr)  # none is 0, as each label has a row
        vectors.data /= np.repeat(
            np.sqrt(np.add.reduceat(vectors.data**2, vectors.indptr[:-1])) + TINY, sizes
        )
        vectors.data *= np.abs(vectors.data) >= MIN_LABEL_VALUE
        vectors.eliminate_zeros()
        return vectors

    def clusters(self, vectors: sparse.csr_matrix) -> list[np.ndarray]:
        """The labels of each child, by spherical k-means."""
        count = len(self.labels)
        starts = np.random.default_rng(self.seed).permutation(count)[
            : min(BRANCHES, ceil(count / CLUSTER_LABELS))
        ]
        assigned = kmeans(
            vectors, starts, "spherical", KMEANS_TOLERANCE, KMEANS_ROUNDS, sparse_times
        ).clusters
        clusters = [np.flatnonzero(assigned == cluster) for cluster in np.unique(assigned)]
        # Labels that k-means cannot tell apart must not make the tree deep.
        pieces = [len(starts) if len(members) > max(LEAF_LABELS, count / 2) else 1 for members in clusters]
        return [
            part for members, n in zip(clusters, pieces, strict=True) for part in np.array_split(members, n)
        ]

    def classifiers(self, child_of_label: np.ndarray, cost: float, min_weight: float) -> Classifiers:
        """An SVM for each child, which tells the rows that have one of its labels from the other rows."""
        rows, rng = self.X.shape[0], np.random.default_rng(self.seed)
        signs = np.full((rows, child_of_label.max(initial=-1) + 1), -1, np.float32)
        signs[self.rows_by_label.indices, np.repeat(child_of_label, np.diff(self.rows_by_label.indptr))] = 1
        order = np.concatenate([rng.permutation(rows) for _ in range(EPOCHS)])
        weights = sparse_svm(self.X, signs, cost, order, offset=OFFSET)
        return Classifiers(
            *_pruned(weights[:-1], self.features, min_weight), weights[-1] * INTERCEPT_FEATURE + OFFSET
        )


def grow_trees(
    X: Matrix, Y: sparse.csr_matrix, trees: int, cost: float, min_weight: float, seed: int
) -> LabelTrees:
    """Grow trees on all threads. Their number does not change the result.

    Args:
        X: CSR rows of float32, of about length 1.
        Y: Rows x labels, with a one for each true label. A label without any is in no tree.
        trees: How many to grow. One is grown if all labels fit in a leaf.
        cost: The weight of the SVMs' loss.
        min_weight: Weights nearer to zero are dropped.
        seed: For the first centres of k-means, and the order of the rows.
    """

    def inner_classifiers(branch: Branch, clusters: list[np.ndarray]) -> Classifiers:
        child_of_label = np.empty(len(branch.labels), np.intp)
        for child, members in enumerate(clusters):
            child_of_label[members] = child
        return branch.classifiers(child_of_label, cost, min_weight)

    def grown(branch: Branch) -> Node:
        if len(branch.labels) <= LEAF_LABELS:
            return Node(branch.classifiers(np.arange(len(branch.labels)), cost, min_weight), branch.labels)
        clusters = branch.clusters(branch.label_vectors())
        children = [grown_part(branch, members, place) for place, members in enumerate(clusters)]
        return Node(inner_classifiers(branch, clusters), children)

    def grown_part(branch: Branch, members: np.ndarray, place: int) -> Node:
        return grown(branch.part(members, place))

    labels = np.flatnonzero(Y.getnnz(axis=0))
    key_type = np.int32 if (X.shape[1] + 1) * MAX_CHILDREN < 2**31 else np.int64
    extended = sparse.hstack(
        [X, sparse.csr_matrix(np.full((X.shape[0], 1), INTERCEPT_FEATURE, np.float32))], format="csr"
    )
    whole = (
        extended,
        Y.T.tocsr()[labels].astype(np.float32),
        np.arange(X.shape[1] + 1, dtype=key_type),
        labels,
    )
    roots = [Branch(*whole, (seed, tree + 1)) for tree in range(trees)]
    if len(labels) <= LEAF_LABELS:
        return _flattened([grown(roots[0])], X.shape[1], Y.shape[1])
    with thread_pool() as pool:
        vectors = roots[0].label_vectors()
        work: list[tuple[Future[Classifiers], list[Future[Node]]]] = []
        for root, clusters in zip(roots, pool.map(Branch.clusters, roots, [vectors] * trees), strict=True):
            top = pool.submit(inner_classifiers, root, clusters)
            work.append(
                (top, [pool.submit(grown_part, root, part, place) for place, part in enumerate(clusters)])
            )
        del vectors
    nodes = [Node(top.result(), [child.result() for child in children]) for top, children in work]
    return _flattened(nodes, X.shape[1], Y.shape[1])


def _flattened(roots: list[Node], features: int, labels: int) -> LabelTrees:
    nodes, children = list(roots), []
    for node in nodes:  # breadth first: the list grows
        if isinstance(node.children, list):
            children.append(len(nodes) + np.arange(len(node.children)))
            nodes += node.children
        else:
            children.append(node.children)
    keys, weights, intercepts = zip(*(node.classifiers for node in nodes), strict=True)
    stored = np.concatenate(weights), np.concatenate(keys), np.cumsum([0, *map(len, keys)])
    return LabelTrees(
        roots=np.arange(len(roots)),
        is_leaf=np.array([not isinstance(node.children, list) for node in nodes]),
        child_starts=np.cumsum([0, *map(len, children)]),
        children=np.concatenate(children).astype(np.int32),
        intercepts=np.concatenate(intercepts),
        weights=sparse.csr_matrix(stored, (len(nodes), features * MAX_CHILDREN)),
        labels=labels,
    )


def _compacted(matrix: sparse.csr_matrix, rows: np.ndarray) -> tuple[sparse.csr_matrix, np.ndarray]:
    """These rows without the columns that are empty in them, and the numbers of the columns that stay."""
    values, places, starts, columns = _gather(
        matrix.indptr, matrix.indices, matrix.data, rows, matrix.shape[1]
    )
    return sparse.csr_matrix((values, places, starts), (len(rows), len(columns))), columns


@compiled()
def _gather(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, rows: np.ndarray, width: int
) -> tuple[np.ndarray, ...]:
    new_starts = np.zeros(len(rows) + 1, starts.dtype)
    for place, row in enumerate(rows):
        new_starts[place + 1] = new_starts[place] + starts[row + 1] - starts[row]
    new_columns, new_values = np.empty(new_starts[-1], columns.dtype), np.empty(new_starts[-1], values.dtype)
    places, size = np.zeros(width, columns.dtype), 0
    for row in rows:
        for cell in range(starts[row], starts[row + 1]):
            new_columns[size], new_values[size], places[columns[cell]] = columns[cell], values[cell], 1
            size += 1
    used, count = np.empty(width, np.int64), 0
    for column in range(width):
        used[count], is_used, places[column] = column, places[column], count
        count += is_used
    for cell in range(size):
        new_columns[cell] = places[new_columns[cell]]
    return new_values, new_columns, new_starts, used[:count]


@compiled()
def _pruned(weights: np.ndarray, features: np.ndarray, min_weight: float) -> tuple[np.ndarray, np.ndarray]:
    keys, kept, size = np.empty(weights.size, features.dtype), np.empty(weights.size, np.float32), 0
    for column in range(weights.shape[0]):
        for child in range(weights.shape[1]):
            keys[size], kept[size] = features[column] * MAX_CHILDREN + child, weights[column, child]
            size += abs(weights[column, child]) > min_weight
    return keys[:size].copy(), kept[:size].copy()
