"""Regression trees on a 0/1 label matrix, at a cost that follows the non-zero features and labels.

A split's merit is Σₗ aₗ²/n_a + Σₗ bₗ²/n_b, for label counts a and b on its two sides; maximising it
minimises the squared error. One side holds the feature's zeros, so only the other's rows are visited.
Indices are unsigned, which spares the compiled code a test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy import sparse

from mlcbench.numerics.matrices import Matrix

LEAF = -1
# Looking up and sorting one row's value costs as much as scanning this many entries of a sorted column.
DENSE_LOOKUP, SPARSE_LOOKUP = 4, 24
SMALL_NODE = 16  # up to this many rows, it pays to mark the features that they hold
# The steps allocate nothing, and counting references to their arrays would cost more than their work.
WITHOUT_ALLOCATION: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
step = njit(**WITHOUT_ALLOCATION)


class Table(NamedTuple):
    """Entries are the non-zero values, sorted by feature and then by value."""

    feature_starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    row_starts: np.ndarray  # into the next two: each row's features, and their entries
    features: np.ndarray
    entries: np.ndarray
    label_starts: np.ndarray
    labels: np.ndarray


class Work(NamedTuple):
    """One tree's working memory. A node's rows are order[start:end]."""

    weights: np.ndarray
    order: np.ndarray
    place: np.ndarray  # each row's position in order
    bits: np.ndarray  # all zero between sorts
    pool: np.ndarray  # the features, shuffled as they are drawn
    random: np.ndarray
    marks: np.ndarray  # the last small node that held each feature
    found: np.ndarray  # the node's entries of one feature
    moving: np.ndarray  # the rows on the best split's side without zeros
    totals: np.ndarray  # the node's label counts
    side: np.ndarray


def make_table(X: Matrix, Y: np.ndarray) -> Table:
    X, labels = sparse.csr_matrix(X, copy=True), sparse.csr_matrix(Y)
    X.eliminate_zeros()
    X.sort_indices()
    order = np.lexsort((X.data, X.indices))
    entries = np.empty(len(order), np.uint32)
    entries[order] = np.arange(len(order))
    rows = np.repeat(np.arange(X.shape[0], dtype=np.uint32), np.diff(X.indptr))[order]
    starts = np.append(0, np.bincount(X.indices, minlength=X.shape[1]).cumsum())
    indices = (
        part.astype(np.uint32) for part in (X.indptr, X.indices, entries, labels.indptr, labels.indices)
    )
    return Table(starts.astype(np.uint32), rows, X.data[order].astype(np.float64), *indices)


@step
def _sort(entries: np.ndarray, first: int, last: int, bits: np.ndarray) -> None:
    """Sort distinct numbers of the range first..last: a few by insertion, and more as the bits of a map."""
    words = (last - first) // 64 + 1
    if len(entries) ** 2 <= words:
        for i in range(1, len(entries)):
            while i and entries[i - 1] > entries[i]:
                entries[i - 1], entries[i] = entries[i], entries[i - 1]
                i -= 1
        return
    for entry in entries:
        bits[(entry - first) >> 6] |= 1 << ((entry - first) & 63)
    count = 0
    for word in range(words):
        left, bits[word] = bits[word], 0
        while left:
            entries[np.uint32(count)] = first + 64 * word + trailing_zeros(left)  # type: ignore[call-arg]
            left, count = left & (left - 1), count + 1


@step
def _gather(table: Table, work: Work, feature: int, start: int, end: int) -> int:
    """List the node's entries of a feature by rising value, and count them."""
    found, count = work.found, 0
    first, last = np.int64(table.feature_starts[feature]), np.int64(table.feature_starts[feature + 1])
    lookup = DENSE_LOOKUP if last - first == len(work.place) else SPARSE_LOOKUP
    if last - first <= lookup * (end - start):
        for entry in range(np.uint32(first), np.uint32(last)):
            found[np.uint32(count)] = entry
            count += int(np.uint32(work.place[table.rows[entry]] - start) < np.uint32(end - start))
        return count
    for row in work.order[start:end]:
        low, size = table.row_starts[row], np.int64(table.row_starts[row + 1] - table.row_starts[row])
        if size == len(work.pool):
            low, size = np.uint32(low + feature), np.int64(1)
        while size > 1:
            middle = np.uint32(low + (size >> 1))
            low, size = middle if table.features[middle] <= feature else low, size - (size >> 1)
        if size:
            found[np.uint32(count)] = table.entries[low]
            count += table.features[low] == feature
    _sort(found[:count], first, last, work.bits)
    return count


@step
def _best_cut(
    table: Table, work: Work, count: int, sign: int, node: tuple[int, int, int], leaf_rows: int
) -> tuple[float, int, float]:
    """The merit, rows taken and threshold of the best cut among the found entries of one sign.

    Negative values are taken from the lowest upwards, and positive ones from the highest downwards.
    """
    rows, size, squares = node
    found, side = work.found, work.side
    best, best_taken, threshold = -1.0, 0, 0.0
    first = 0 if sign < 0 else count - 1
    following = table.values[found[first]]
    taken = side_size = side_squares = cross = 0
    while sign * following > 0:
        value, row = following, table.rows[found[np.uint32(first - sign * taken)]]
        weight = work.weights[row]
        for entry in range(table.label_starts[row], table.label_starts[row + 1]):
            label = table.labels[entry]
            side_squares += weight * (2 * side[label] + weight)
            cross += weight * work.totals[label]
            side[label] += weight
        taken, side_size = taken + 1, side_size + weight
        following = table.values[found[np.uint32(first - sign * taken)]] if taken < count else 0.0
        if count < rows and sign * following < 0:
            following = 0.0
        if following != value and min(taken, rows - taken) >= leaf_rows:
            merit = side_squares / side_size + (squares - 2 * cross + side_squares) / (size - side_size)
            if merit > best:
                best, best_taken, threshold = merit, taken, value / 2 + following / 2
                if threshold == max(value, following):
                    threshold = min(value, following)
    if 64 * taken > len(side):
        side[:] = 0
    else:
        for i in range(taken):
            row = table.rows[found[first - sign * i]]
            for entry in range(table.label_starts[row], table.label_starts[row + 1]):
                side[table.labels[entry]] = 0
    return best, best_taken, threshold


@step
def _best_split(
    table: Table,
    work: Work,
    number: int,
    start: int,
    end: int,
    size: int,
    squares: int,
    tries: int,
    leaf_rows: int,
) -> tuple[int, float, int, int]:
    """The feature, threshold, sign and moving rows' count. It draws `tries` features, more if need be."""
    pool, rows = work.pool, end - start
    marked = rows <= SMALL_NODE and len(table.rows) < 0.2 * len(pool) * len(work.place)
    for row in work.order[start : end if marked else start]:
        for entry in range(table.row_starts[row], table.row_starts[row + 1]):
            work.marks[table.features[entry]] = number
    best, split = -1.0, (LEAF, 0.0, 0, 0)
    for attempt in range(len(pool)):
        if attempt >= tries and best >= 0:
            break
        work.random[0] = work.random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        pick = attempt + (np.int64(work.random[0] >> np.uint64(32)) * (len(pool) - attempt) >> 32)
        feature = pool[pick]
        pool[pick], pool[attempt] = pool[attempt], feature
        count = 0 if marked and work.marks[feature] != number else _gather(table, work, feature, start, end)
        for sign in range(-1, 2 if count else -1, 2):
            first = 0 if sign < 0 else count - 1
            if sign * table.values[work.found[first]] > 0:
                merit, taken, threshold = _best_cut(
                    table, work, count, sign, (rows, size, squares), leaf_rows
                )
                if merit > best:
                    best, split = merit, (feature, threshold, sign, taken)
                    for i in range(taken):
                        work.moving[i] = table.rows[work.found[first - sign * i]]
    return split


@step
def _count(table: Table, work: Work, start: int, end: int, sign: int) -> tuple[int, int, int]:
    """Add rows to the totals, or take them away. Gives the changes in n, Σ totals and Σ totals²."""
    size = positives = squares = 0
    for row in work.order[start:end]:
        weight = sign * work.weights[row]
        size += weight
        for label in table.labels[table.label_starts[row] : table.label_starts[row + 1]]:
            positives += weight
            squares += weight * (2 * work.totals[label] + weight)
            work.totals[label] += weight
    return size, positives, squares


@njit(cache=True, nogil=True, **WITHOUT_ALLOCATION)
def _grow(table: Table, work: Work, tree: tuple, tries: int, leaf_rows: int) -> tuple[int, int]:
    split_on, threshold, link, leaf_labels, leaf_shares = tree
    order, place = work.order, work.place
    # Until a node is reached, its link holds its start and end.
    link[0, 0], link[0, 1] = 0, len(order)
    nodes, written, waiting = 1, 0, 0
    while waiting < nodes:
        node, waiting = waiting, waiting + 2
        start, end = np.int64(link[node, 0]), np.int64(link[node, 1])
        size, positives, squares = _count(table, work, start, end, 1)
        # The side with the zeros carries on here, as an odd node; the other waits, as an even one.
        while end - start >= 2 * leaf_rows and squares < size * positives:
            split = _best_split(table, work, node, start, end, size, squares, tries, leaf_rows)
            split_on[node], threshold[node], sign, moved = split
            if not moved:
                break
            for i in range(moved):
                row, other = work.moving[i], order[end - 1 - i]
                order[place[row]], place[other] = other, place[row]
                order[end - 1 - i], place[row] = row, end - 1 - i
            change = _count(table, work, end - moved, end, -1)
            size, positives, squares = size + change[0], positives + change[1], squares + change[2]
            link[node, 0], link[node, 1] = nodes + (sign < 0), nodes + (sign > 0)
            link[nodes + 1, 0], link[nodes + 1, 1] = end - moved, end
            node, nodes, end = nodes, nodes + 2, end - moved
        link[node, 0] = written
        for row in order[start:end]:
            for label in table.labels[table.label_starts[row] : table.label_starts[row + 1]]:
                if work.totals[label]:
                    leaf_labels[written], leaf_shares[written] = label, work.totals[label] / size
                    work.totals[label] = 0
                    written += 1
        link[node, 1] = written
    return nodes, written


def grow(
    table: Table, weights: np.ndarray, labels: int, tries: int, leaf_rows: int, seed: int
) -> list[np.ndarray]:
    """A tree on rows with these whole-number weights: split_on, threshold, link, leaf_labels and leaf_shares.

    Node i sends values up to its threshold to node link[i, 0], and others to link[i, 1]. A leaf's link is
    its range of leaf_labels and leaf_shares.
    """
    order = np.flatnonzero(weights).astype(np.uint32)
    place = np.full(len(weights), -1, np.int32)
    place[order] = np.arange(len(order))
    features, room, pairs = len(table.feature_starts) - 1, 2 * len(order), len(table.labels)
    drawing = np.arange(features), np.array([seed], np.uint64), np.full(features, -1, np.int32)
    lists = *np.zeros((2, len(order) + 1), np.uint32), *np.zeros((2, labels), np.int32)
    bits = np.zeros(len(weights) // 64 + 1, np.int64)
    nodes = np.full(room, LEAF, np.int32), np.zeros(room), np.zeros((room, 2), np.uint32)
    leaves = np.empty(pairs, np.uint32), np.empty(pairs)
    work = Work(weights, order, place, bits, *drawing, *lists)
    used, written = _grow(table, work, (*nodes, *leaves), tries, leaf_rows)
    return [part[:used].copy() for part in nodes] + [part[:written].copy() for part in leaves]


@njit(cache=True, nogil=True)
def add_leaves(X: np.ndarray, scores: np.ndarray, tree: tuple) -> None:
    """Add to each row's scores the label shares of the leaf that it reaches."""
    split_on, threshold, link, leaf_labels, leaf_shares = tree
    for row in range(len(X)):
        node = 0
        while split_on[node] != LEAF:
            node = link[node, np.int64(X[row, split_on[node]] > threshold[node])]
        for entry in range(link[node, 0], link[node, 1]):
            scores[row, leaf_labels[entry]] += leaf_shares[entry]
