"""Extremely randomised trees on all labels at once (Geurts, Ernst and Wehenkel, 2006)."""

import numpy as np
from numba import njit
from scipy import sparse

from mlcbench.methods.auto.bins import Binned
from mlcbench.methods.auto.task import Task, unsigned

BAG = 0.63
MAX_BAG = 12_000
ROWS_IN_ALL = 800_000  # large data gets fewer trees
JUDGING_ROWS = 512  # a split is chosen on at most this many of a node's rows
SMALLEST_LEAF = 2


class Forest:
    """score = the mean over trees of the label's share in the row's leaf.

    A node takes the best of some random cuts by the fall in Σ_l w_l² (y_l − mean)², where
    w_l = (positives + 5)^−0.15. A held row is scored by the trees whose bag lacks its unit.
    """

    forms: tuple[str, ...] = ("share",)

    def __init__(self, trees: int) -> None:
        self.most_trees = trees

    def fit(self, X: Binned, task: Task) -> list[np.ndarray]:
        self.positives, self.known_share = unsigned(sparse.csr_matrix(task.Y)), task.known_share
        weights = ((task.Y.sum(axis=0) + 5.0) ** -0.15).astype(np.float32)
        share, units = min(BAG, MAX_BAG / len(task.Y)), task.units.max() + 1
        count = min(self.most_trees, round(ROWS_IN_ALL / (share * len(task.Y))))
        tries = int(1.5 * len(X.codes) ** 0.5) + 1
        held_codes, sums, votes = X.codes.take(task.held, axis=1), task.blank(), np.zeros(len(task.held))
        self.trees = []
        for _ in range(count):
            task.check_time()
            chosen = np.zeros(units, bool)
            chosen[task.rng.choice(units, max(1, int(share * units)), replace=False)] = True
            bagged = chosen[task.units]
            bag = task.rng.permutation(np.flatnonzero(bagged))[:MAX_BAG].astype(np.uint32)
            self.trees.append(_grow(X.codes, *X.filled, *self.positives, weights, bag, tries, task.rng))
            outside = ~bagged[task.held]
            _vote(held_codes, np.flatnonzero(outside), *self.trees[-1], *self.positives, sums)
            votes += outside
        return [sums / (np.maximum(votes, 1, dtype=np.float32)[:, None] * self.known_share)]

    def scores(self, X: Binned) -> list[np.ndarray]:
        rows = np.arange(X.codes.shape[1])
        sums = np.zeros((len(rows), len(self.known_share)), np.float32)
        for tree in self.trees:
            _vote(X.codes, rows, *tree, *self.positives, sums)
        return [sums / (len(self.trees) * self.known_share)]


@njit(cache=True, error_model="numpy")
def _grow(
    codes: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    label_starts: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    bag: np.ndarray,
    tries: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Nodes, and the bag in leaf order. A node is (column, cut, first child) or (−1, start, stop)."""
    nodes = np.full((2 * len(bag), 3), -1, np.int32)
    nodes[0, 1], nodes[0, 2] = 0, len(bag)
    total, part = np.zeros_like(weights), np.zeros_like(weights)
    upper = np.empty(len(bag) + 1, np.uint32)
    node, made = -1, 1
    while node + 1 < made:
        node += 1
        start, stop = nodes[node, 1], nodes[node, 2]
        rows = bag[start:stop]
        judges = rows[:JUDGING_ROWS]
        size = len(judges)
        if size < 2 * SMALLEST_LEAF:
            continue
        squares = _sum_labels(judges, label_starts, labels, weights, total)
        if size == len(rows) and _spread(total, total, np.float32(0)) / size >= 0.9999 * squares:
            continue  # every row has the same labels
        best, best_column, best_cut = -1.0, -1, 0
        for _ in range(tries):
            # Drawing a column from a row's own non-zeros wastes no tries on empty columns.
            row, other = judges[int(rng.random() * size)], judges[int(rng.random() * size)]
            filled = columns[starts[row] : starts[row + 1]]
            if not len(filled):
                continue
            column = np.int64(filled[int(rng.random() * len(filled))])
            values = codes[column]
            one, two = np.int64(values[row]), np.int64(values[other])
            cut = one if one == two else min(one, two) + 1 + int(rng.random() * abs(one - two))
            count = 0
            for judge in judges:
                upper[count] = judge
                count += values[judge] >= cut
            if min(count, size - count) >= SMALLEST_LEAF:
                _sum_labels(upper[:count], label_starts, labels, weights, part)
                gain = _spread(part, total, np.float32(count / size)) / (count * (size - count))
                if gain > best:
                    best, best_column, best_cut = float(gain), int(column), int(cut)
        if best_column < 0:
            continue
        values, low, high = codes[best_column], 0, 0
        for row in rows:
            above = values[row] >= best_cut
            rows[low] = upper[high] = row
            low, high = low + 1 - above, high + above
        for place in range(high):
            rows[low + place] = upper[place]
        nodes[node, 0], nodes[node, 1], nodes[node, 2] = best_column, best_cut, made
        nodes[made, 1], nodes[made, 2] = start, start + low
        nodes[made + 1, 1], nodes[made + 1, 2] = start + low, stop
        made += 2
    return nodes[:made].copy(), bag


@njit(cache=True, inline="always")
def _sum_labels(
    rows: np.ndarray, starts: np.ndarray, labels: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> float:
    """Put the rows' weighted label totals in `sums`, and return the sum of the squared weights."""
    sums[:] = 0
    squares = 0.0
    for row in rows:
        for cell in range(starts[row], starts[row + 1]):
            sums[labels[cell]] += weights[labels[cell]]
            squares += weights[labels[cell]] ** 2
    return squares


@njit(cache=True, inline="always")
def _spread(part: np.ndarray, total: np.ndarray, share: np.float32) -> np.float32:
    result = np.float32(0)
    for label in range(len(part)):
        result += (part[label] - share * total[label]) ** 2
    return result


@njit(cache=True, boundscheck=True)
def _vote(
    codes: np.ndarray,
    rows: np.ndarray,
    nodes: np.ndarray,
    bag: np.ndarray,
    label_starts: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in rows:
        node = 0
        while nodes[node, 0] >= 0:
            node = nodes[node, 2] + (codes[nodes[node, 0], row] >= nodes[node, 1])
        weight = 1 / (nodes[node, 2] - nodes[node, 1])
        for place in range(nodes[node, 1], nodes[node, 2]):
            for cell in range(label_starts[bag[place]], label_starts[bag[place] + 1]):
                sums[row, labels[cell]] += weight
