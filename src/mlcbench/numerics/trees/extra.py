"""Extremely randomised trees on all labels at once (Geurts, Ernst and Wehenkel, 2006).

A node takes the best of some random cuts by the fall in Σₗ wₗ² (yₗ − mean)². A tree is its nodes and its
training rows in leaf order. A node is (column, cut, first child), or (LEAF, start, stop) into those rows.
"""

from typing import TypeAlias

import numpy as np

from mlcbench.numerics.compiled import check_indices, compiled

LEAF = -1
SPLIT_SAMPLE = 512  # a split is chosen on at most this many of a node's rows
MIN_LEAF_ROWS = 2
PURE = 0.9999  # of the sum of squares, explained by the mean: all rows have the same labels

Pattern: TypeAlias = tuple[np.ndarray, np.ndarray]  # the row starts and columns of a CSR matrix
Tree: TypeAlias = tuple[np.ndarray, np.ndarray]


@compiled()
def grow(
    codes: np.ndarray,
    filled: Pattern,
    positives: Pattern,
    label_weights: np.ndarray,
    bag: np.ndarray,
    tries: int,
    rng: np.random.Generator,
) -> Tree:
    """A tree on the shuffled rows `bag`, with the best of `tries` cuts in each node.

    `codes` and `filled` are those of Binned; `positives` holds each row's labels.
    """
    (starts, columns), (label_starts, labels) = filled, positives
    nodes = np.full((2 * len(bag), 3), LEAF, np.int32)
    nodes[0, 1], nodes[0, 2] = 0, len(bag)
    node_sums, upper_sums = np.zeros_like(label_weights), np.zeros_like(label_weights)
    upper = np.empty(len(bag) + 1, np.uint32)
    node, node_count = -1, 1
    while node + 1 < node_count:
        node += 1
        start, stop = nodes[node, 1], nodes[node, 2]
        rows = bag[start:stop]
        sample = rows[:SPLIT_SAMPLE]
        size = len(sample)
        if size < 2 * MIN_LEAF_ROWS:
            continue
        squares = _sum_labels(sample, label_starts, labels, label_weights, node_sums)
        if size == len(rows) and _squared_gap(node_sums, node_sums, np.float32(0)) / size >= PURE * squares:
            continue
        best, best_column, best_cut = -1.0, -1, 0
        for _ in range(tries):
            # Drawing a column from a row's own non-zeros wastes no tries on empty columns.
            row, other = sample[int(rng.random() * size)], sample[int(rng.random() * size)]
            candidates = columns[starts[row] : starts[row + 1]]
            if not len(candidates):
                continue
            column = np.int64(candidates[int(rng.random() * len(candidates))])
            values = codes[column]
            one, two = np.int64(values[row]), np.int64(values[other])
            cut = one if one == two else min(one, two) + 1 + int(rng.random() * abs(one - two))
            count = 0
            for row in sample:
                upper[count] = row
                count += values[row] >= cut
            if min(count, size - count) >= MIN_LEAF_ROWS:
                _sum_labels(upper[:count], label_starts, labels, label_weights, upper_sums)
                gain = _squared_gap(upper_sums, node_sums, np.float32(count / size)) / (
                    count * (size - count)
                )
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
        nodes[node, 0], nodes[node, 1], nodes[node, 2] = best_column, best_cut, node_count
        nodes[node_count, 1], nodes[node_count, 2] = start, start + low
        nodes[node_count + 1, 1], nodes[node_count + 1, 2] = start + low, stop
        node_count += 2
    return nodes[:node_count].copy(), bag


@compiled(inline="always")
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


@compiled(inline="always")
def _squared_gap(part: np.ndarray, total: np.ndarray, share: np.float32) -> np.float32:
    result = np.float32(0)
    for label in range(len(part)):
        result += (part[label] - share * total[label]) ** 2
    return result


@compiled(boundscheck=True)
def add_leaf_shares(
    codes: np.ndarray, rows: np.ndarray, tree: Tree, positives: Pattern, scores: np.ndarray
) -> None:
    """For the given rows of `codes`, add to `scores` the label shares of the training rows in their leaf."""
    (nodes, bag), (label_starts, labels) = tree, positives
    for row in rows:
        node = 0
        while nodes[node, 0] != LEAF:
            node = nodes[node, 2] + (codes[nodes[node, 0], row] >= nodes[node, 1])
        weight = 1 / (nodes[node, 2] - nodes[node, 1])
        for place in range(nodes[node, 1], nodes[node, 2]):
            for cell in range(label_starts[bag[place]], label_starts[bag[place] + 1]):
                scores[row, labels[cell]] += weight


def check(tree: Tree, training_rows: int) -> None:
    """Raise ValueError unless every path ends in a leaf of existing rows."""
    nodes, bag = tree
    inner = nodes[:, 0] != LEAF
    check_indices(nodes[inner, 2], np.flatnonzero(inner) + 1, len(nodes) - 1)
    check_indices(nodes[~inner, 1:], 0, len(bag) + 1)
    check_indices(bag, 0, training_rows)
