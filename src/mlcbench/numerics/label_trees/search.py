"""Fitted label trees, and the beam search that finds each row's likely labels in them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from scipy import sparse

from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.compiled import check_indices, compiled
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.threads import thread_pool

T = TypeVar("T")

MAX_CHILDREN = 128
BLOCK_ROWS = 1024  # enough for many to reach the same nodes
NO_NODE = -1  # an empty place in a beam


@dataclass(eq=False)
class LabelTrees:
    """Nodes are numbered through all trees, parents before their children. A leaf's children are labels."""

    roots: np.ndarray
    is_leaf: np.ndarray
    child_starts: np.ndarray  # node n has the children from child_starts[n] up to child_starts[n + 1]
    children: np.ndarray
    intercepts: np.ndarray  # of each child's classifier
    weights: sparse.csr_matrix  # a row for each node; the column is feature * MAX_CHILDREN + child's place
    labels: int

    def scores(self, X: Matrix, beam: int) -> sparse.csr_matrix:
        """Rows x labels: the mean over the trees of  Π exp(−max(0, 1 − w·x)²)  along each label's path.

        Args:
            X: CSR rows of float32, scaled like those that the trees were grown on.
            beam: How many nodes of each level a row follows. Labels in other branches get nothing.
        """
        parts = _by_blocks(partial(self._search, X, beam), X.shape[0])
        return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")

    def best(self, X: Matrix, beam: int, k: int) -> tuple[np.ndarray, np.ndarray]:
        """`best_in_rows` of `scores`. A row reaches thousands of labels, so only a block's are ever held."""
        parts = _by_blocks(lambda rows: best_in_rows(self._search(X, beam, rows), k), X.shape[0])
        return np.vstack([labels for labels, _ in parts]), np.vstack([scores for _, scores in parts])

    def _search(self, X: Matrix, beam: int, rows: slice) -> sparse.csr_matrix:
        if rows.stop == rows.start:
            return sparse.csr_matrix((0, self.labels), dtype=np.float32)
        count, weights = rows.stop - rows.start, self.weights
        features = X.indptr[rows.start : rows.stop + 1], X.indices, X.data
        model = (
            self.child_starts,
            self.children,
            self.intercepts,
            weights.indptr,
            weights.indices,
            weights.data,
        )
        nodes = np.full((count, len(self.roots), beam), NO_NODE, np.int32)
        nodes[:, :, 0] = self.roots
        losses = np.zeros(nodes.shape, np.float32)
        # Visiting the nodes in order keeps each one's weights in the cache for all rows that reach it.
        while not self.is_leaf[nodes[nodes != NO_NODE]].all():
            nodes, losses = _descend(features, model, self.is_leaf, nodes, losses, nodes.argsort(axis=None))
        sizes = np.where(nodes == NO_NODE, 0, self.child_starts[nodes + 1] - self.child_starts[nodes])
        starts = np.concatenate([[0], sizes.cumsum()])
        labels, scores = _label_scores(features, model, nodes, losses, nodes.argsort(axis=None), starts)
        merged = _merged(starts[:: len(self.roots) * beam].copy(), labels, scores, self.labels)
        return sparse.csr_matrix(merged, (count, self.labels))

    def check_loaded(self) -> None:
        """Raise ValueError unless a search stays within the arrays, and ends."""
        nodes, sizes = len(self.is_leaf), np.diff(self.child_starts)
        check_indices(self.roots, 0, nodes)
        check_indices(sizes, 0, MAX_CHILDREN + 1)
        check_indices(self.child_starts, 0, len(self.children) + 1)
        if (
            self.weights.format != "csr"
            or not len(sizes) == self.weights.shape[0] == nodes
            or not self.children.shape == self.intercepts.shape == (sizes.sum(),)
            or self.is_leaf.dtype != bool
            or not len(self.roots)
        ):
            raise ValueError("the parts of a label tree do not fit together")
        parents = np.repeat(np.arange(nodes), sizes)
        is_label = self.is_leaf[parents]
        check_indices(self.children[is_label], 0, self.labels)
        check_indices(self.children[~is_label], parents[~is_label] + 1, nodes)


def _by_blocks(work: Callable[[slice], T], rows: int) -> list[T]:
    blocks = list(row_blocks(rows, 1, cells=BLOCK_ROWS))
    if len(blocks) < 2:
        return [work(slice(0, rows))]
    with thread_pool() as pool:
        return list(pool.map(work, blocks))


Arrays = tuple[np.ndarray, ...]


@compiled(inline="always")
def _child_losses(
    features: Arrays, model: Arrays, row: int, node: int, losses: np.ndarray, places: np.ndarray
) -> int:
    """Write each child's squared hinge loss to `losses`, and give their number. `places` is scratch."""
    starts, columns, values = features
    child_starts, _, intercepts, weight_starts, keys, weights = model
    count = child_starts[node + 1] - child_starts[node]
    for child in range(count):
        losses[child] = intercepts[child_starts[node] + child]
    first, end = np.uint64(weight_starts[node]), np.uint64(weight_starts[node + 1])
    begin, cells = np.uint64(starts[row]), np.uint64(starts[row + 1] - starts[row])
    # All features' binary searches go in step and without branches, so that their waits for memory overlap.
    places[:cells], span, one = first, end - first, np.uint64(1)
    while span > one:
        half = span >> one
        for cell in range(cells):
            is_beyond = keys[places[cell] + half - one] < columns[begin + cell] * MAX_CHILDREN
            places[cell] += half * np.uint64(is_beyond)
        span -= half
    for cell in range(cells):
        key, value, place = columns[begin + cell] * MAX_CHILDREN, values[begin + cell], places[cell]
        while place < end and np.uint64(keys[place] - key) < MAX_CHILDREN:
            losses[np.uint64(keys[place] - key)] += value * weights[place]
            place += one
    for child in range(count):
        losses[child] = max(np.float32(0), np.float32(1) - losses[child]) ** 2
    return count


@compiled()
def _descend(
    features: Arrays,
    model: Arrays,
    is_leaf: np.ndarray,
    nodes: np.ndarray,
    losses: np.ndarray,
    order: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The next beams. A leaf stays in its beam until better nodes push it out."""
    child_starts, children = model[:2]
    rows, trees, beam = nodes.shape
    kept = np.full((rows * trees, beam), NO_NODE, np.int32)
    kept_losses = np.full((rows * trees, beam), np.inf, np.float32)
    own, scratch = np.empty(MAX_CHILDREN, np.float32), np.empty(np.diff(features[0]).max(), np.uint64)
    for place in order:
        node, loss, path = nodes.flat[place], losses.flat[place], place // beam
        if node == NO_NODE:
            continue
        if is_leaf[node]:
            _insert(kept, kept_losses, path, node, loss)
            continue
        for child in range(_child_losses(features, model, path // trees, node, own, scratch)):
            if loss + own[child] <= kept_losses[path, beam - 1]:
                _insert(kept, kept_losses, path, children[child_starts[node] + child], loss + own[child])
    return kept.reshape(nodes.shape), kept_losses.reshape(nodes.shape)


@compiled()
def _label_scores(
    features: Arrays,
    model: Arrays,
    leaves: np.ndarray,
    losses: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The labels in the leaves of all beams, each with its tree's part of its score."""
    child_starts, children = model[:2]
    _, trees, beam = leaves.shape
    labels, scores = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    own, scratch = np.empty(MAX_CHILDREN, np.float32), np.empty(np.diff(features[0]).max(), np.uint64)
    for place in order:
        leaf, loss = leaves.flat[place], losses.flat[place]
        if leaf == NO_NODE:
            continue
        for child in range(_child_losses(features, model, place // (trees * beam), leaf, own, scratch)):
            labels[starts[place] + child] = children[child_starts[leaf] + child]
            scores[starts[place] + child] = np.exp(-loss - own[child]) / trees
    return labels, scores


@compiled()
def _merged(starts: np.ndarray, labels: np.ndarray, scores: np.ndarray, width: int) -> Arrays:
    """Add up each row's scores for the same label, in place. SciPy would sort them first."""
    places, size, first = np.full(width, -1, np.int32), 0, 0
    for row in range(len(starts) - 1):
        for cell in range(first, starts[row + 1]):
            label = labels[cell]
            if places[label] >= starts[row]:
                scores[places[label]] += scores[cell]
            else:
                places[label], labels[size], scores[size] = size, label, scores[cell]
                size += 1
        first, starts[row + 1] = starts[row + 1], size
    return scores[:size], labels[:size], starts


@compiled(inline="always")
def _insert(items: np.ndarray, losses: np.ndarray, row: int, item: int, loss: np.float32) -> None:
    """Put an item in a row that is sorted by loss, and of equal losses by item, unless it would fall off."""
    place = last = items.shape[1]
    while place and (loss, item) < (losses[row, place - 1], items[row, place - 1]):
        place -= 1
        if place + 1 < last:
            items[row, place + 1], losses[row, place + 1] = items[row, place], losses[row, place]
    if place < last:
        items[row, place], losses[row, place] = item, loss


def best_in_rows(scores: sparse.csr_matrix, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's k largest scores, and those scores. No score may be negative.

    As in the dense matrix, an empty cell is 0, and of equal scores the earlier comes first.
    """
    return _best_in_rows(scores.indptr, scores.indices, scores.data, min(k, scores.shape[1]))


@compiled()
def _best_in_rows(
    starts: np.ndarray, columns: np.ndarray, scores: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    rows = len(starts) - 1
    best, losses = np.zeros((rows, k), np.int32), np.zeros((rows, k), np.float32)
    is_listed = np.zeros(k, np.bool_)
    for row in range(rows):
        count = 0
        for cell in range(starts[row], starts[row + 1]):
            loss = np.float32(-scores[cell])
            if loss < 0 and loss <= losses[row, k - 1]:  # far quicker than a call that inserts nothing
                _insert(best, losses, row, columns[cell], loss)
                count += 1
        is_listed[:] = False
        for place in range(min(count, k)):
            losses[row, place] *= -1
            if best[row, place] < k:
                is_listed[best[row, place]] = True
        for column in range(k):
            if count < k and not is_listed[column]:
                best[row, count] = column
                count += 1
    return best, losses
