"""Regression trees on a 0/1 label matrix, at a cost that follows the non-zero features and labels.

A split's gain is Σₗ aₗ²/n_a + Σₗ bₗ²/n_b, for label counts a and b on its two sides; maximising it
minimises the squared error. One side holds the feature's zeros, so only the other's rows are visited.
Indices are unsigned, which spares the compiled code a test for negative ones.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlcbench.numerics.compiled import check_indices, compiled
from mlcbench.numerics.matrices import Matrix

LEAF = -1
# Looking up and sorting one row's value costs as much as scanning this many entries of a sorted column.
DENSE_LOOKUP, SPARSE_LOOKUP = 4, 24
SMALL_NODE, SPARSE_SHARE = 16, 0.2  # in such a node of such data, it pays to mark the features that it holds
MULTIPLIER, INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's generator


class Presorted(NamedTuple):
    """Training rows. Entries are the non-zero values, sorted by feature and then by value."""

    feature_starts: np.ndarray
    entry_rows: np.ndarray
    values: np.ndarray
    row_starts: np.ndarray  # into the next two: each row's features, and their entries
    row_features: np.ndarray
    row_entries: np.ndarray
    label_starts: np.ndarray
    labels: np.ndarray
    label_count: int


class Tree(NamedTuple):
    """Node i sends values up to its threshold to node links[i, 0], and others to links[i, 1]."""

    features: np.ndarray  # or LEAF
    thresholds: np.ndarray
    links: np.ndarray  # of a leaf: its range of the next two
    leaf_labels: np.ndarray
    leaf_shares: np.ndarray

    def check(self, label_count: int) -> None:
        """Raise ValueError unless every path ends in a leaf of existing labels."""
        inner = self.features != LEAF
        check_indices(self.links[inner], np.flatnonzero(inner)[:, None] + 1, len(self.thresholds))
        check_indices(self.links[~inner], 0, len(self.leaf_shares) + 1)
        check_indices(self.leaf_labels, 0, label_count)


def presort(X: Matrix, Y: Matrix) -> Presorted:
    """Sort the features X once for all trees. Y holds the 0/1 labels."""
    rows, labels = sparse.csr_matrix(X, copy=True), sparse.csr_matrix(Y)
    rows.eliminate_zeros()
    rows.sort_indices()
    order = np.lexsort((rows.data, rows.indices))
    row_entries = np.empty(len(order), np.uint32)
    row_entries[order] = np.arange(len(order))
    return Presorted(
        np.append(0, rows.getnnz(axis=0).cumsum()).astype(np.uint32),
        np.repeat(np.arange(X.shape[0], dtype=np.uint32), np.diff(rows.indptr))[order],
        rows.data[order].astype(np.float64),
        rows.indptr.astype(np.uint32),
        rows.indices.astype(np.uint32),
        row_entries,
        labels.indptr.astype(np.uint32),
        labels.indices.astype(np.uint32),
        Y.shape[1],
    )


@compiled()
def grow(data: Presorted, weights: np.ndarray, tries: int, leaf_rows: int, seed: int) -> Tree:
    """One tree on rows with whole-number `weights`, which leaves at least `leaf_rows` rows in each leaf.

    A split is the best among `tries` features, drawn from `seed`. The steps are inner functions because
    counting references to arrays that are passed around makes the whole up to three times slower.
    """
    feature_starts, entry_rows, values, row_starts, row_features, row_entries = data[:6]
    label_starts, labels, label_count = data[6:]
    order = np.flatnonzero(weights).astype(np.uint32)  # a node's rows are order[start:end]
    place = np.full(len(weights), -1, np.int32)  # each row's position in order
    place[order] = np.arange(len(order))
    pool = np.arange(len(feature_starts) - 1)  # the features, shuffled as they are drawn
    random = np.full(1, seed, np.uint64)
    marks = np.full(len(pool), -1, np.int32)  # the last small node that held each feature
    found = np.zeros(len(order) + 1, np.uint32)  # the node's entries of one feature
    found_rows, found_values = np.zeros_like(found), np.zeros(len(found))
    moving = np.zeros_like(found)  # the rows on the best split's side without zeros
    totals, side = np.zeros(label_count, np.int32), np.zeros(label_count, np.int32)  # label counts
    bits = np.zeros(len(weights) // 64 + 1, np.int64)

    def gather(feature: int, start: int, end: int) -> int:
        """Put the node's entries of a feature in `found` by rising value, and count them."""
        first, last, count = np.int64(feature_starts[feature]), np.int64(feature_starts[feature + 1]), 0
        if last - first <= (DENSE_LOOKUP if last - first == len(place) else SPARSE_LOOKUP) * (end - start):
            for entry in range(np.uint32(first), np.uint32(last)):
                found[np.uint32(count)] = entry
                count += int(np.uint32(place[entry_rows[entry]] - start) < np.uint32(end - start))
            return count
        for position in range(np.uint32(start), np.uint32(end)):
            low = row_starts[order[position]]
            size = np.int64(row_starts[order[position] + 1] - low)
            if size == len(pool):
                found[np.uint32(count)] = row_entries[np.uint32(low + feature)]
                count += 1
                continue
            while size > 1:
                middle = np.uint32(low + (size >> 1))
                low, size = middle if row_features[middle] <= feature else low, size - (size >> 1)
            if size:
                found[np.uint32(count)] = row_entries[low]
                count += row_features[low] == feature
        _sort(found[:count], first, last, bits)
        return count

    def best_cut(count: int, sign: int, rows: int, size: int, squares: int) -> tuple[float, int, float]:
        """The gain, rows taken and threshold of the best cut among the found entries of one sign.

        Negative values are taken from the lowest upwards, and positive ones from the highest downwards.
        """
        best, best_taken, threshold = -1.0, 0, 0.0
        first = 0 if sign < 0 else count - 1
        following = found_values[first]
        taken = side_size = side_squares = cross = 0
        while sign * following > 0:
            value, row = following, found_rows[np.uint32(first - sign * taken)]
            weight = weights[row]
            for cell in range(label_starts[row], label_starts[row + 1]):
                label = labels[cell]
                side_squares += weight * (2 * side[label] + weight)
                cross += weight * totals[label]
                side[label] += weight
            taken, side_size = taken + 1, side_size + weight
            following = found_values[np.uint32(first - sign * taken)] if taken < count else 0.0
            if count < rows and sign * following < 0:
                following = 0.0
            if following != value and min(taken, rows - taken) >= leaf_rows:
                gain = side_squares / side_size + (squares - 2 * cross + side_squares) / (size - side_size)
                if gain > best:
                    best, best_taken, threshold = gain, taken, value / 2 + following / 2
                    if threshold == max(value, following):
                        threshold = min(value, following)
        if 64 * taken > len(side):
            side[:] = 0
        else:
            for i in range(taken):
                row = found_rows[first - sign * i]
                for cell in range(label_starts[row], label_starts[row + 1]):
                    side[labels[cell]] = 0
        return best, best_taken, threshold

    def best_split(node: int, start: int, end: int, size: int, squares: int) -> tuple[int, float, int, int]:
        """The feature, threshold, sign and count of `moving`. It draws `tries` features, more if need be."""
        marked = end - start <= SMALL_NODE and len(values) < SPARSE_SHARE * len(pool) * len(place)
        for position in range(start, end if marked else start):
            for cell in range(row_starts[order[position]], row_starts[order[position] + 1]):
                marks[row_features[cell]] = node
        best, split = -1.0, (LEAF, 0.0, 0, 0)
        for attempt in range(len(pool)):
            if attempt >= tries and best >= 0:
                break
            random[0] = random[0] * MULTIPLIER + INCREMENT
            pick = attempt + (np.int64(random[0] >> np.uint64(32)) * (len(pool) - attempt) >> 32)
            feature = pool[pick]
            pool[pick], pool[attempt] = pool[attempt], feature
            count = 0 if marked and marks[feature] != node else gather(feature, start, end)
            for i in range(np.uint32(count)):  # a loop without branches, so that its cache misses overlap
                found_rows[i], found_values[i] = entry_rows[found[i]], values[found[i]]
            for sign in range(-1, 2 if count else -1, 2):
                first = 0 if sign < 0 else count - 1
                if sign * found_values[first] > 0:
                    gain, taken, threshold = best_cut(count, sign, end - start, size, squares)
                    if gain > best:
                        best, split = gain, (feature, threshold, sign, taken)
                        for i in range(taken):
                            moving[i] = found_rows[first - sign * i]
        return split

    def count_labels(start: int, end: int, sign: int) -> tuple[int, int, int]:
        """Add rows to the totals, or take them away. Gives the changes in n, Σ totals and Σ totals²."""
        size = positives = squares = 0
        for position in range(np.uint32(start), np.uint32(end)):
            row = order[position]
            weight = sign * weights[row]
            size += weight
            for cell in range(label_starts[row], label_starts[row + 1]):
                positives += weight
                squares += weight * (2 * totals[labels[cell]] + weight)
                totals[labels[cell]] += weight
        return size, positives, squares

    features, thresholds = np.full(2 * len(order), LEAF, np.int32), np.zeros(2 * len(order))
    leaf_labels, leaf_shares = np.empty(len(labels), np.uint32), np.empty(len(labels))
    links = np.zeros((2 * len(order), 2), np.uint32)
    links[0, 1] = len(order)  # until a node is reached, its links are its start and end
    nodes, written, waiting = 1, 0, 0
    while waiting < nodes:
        node, waiting = waiting, waiting + 2
        start, end = int(np.int64(links[node, 0])), int(np.int64(links[node, 1]))  # signed
        size, positives, squares = count_labels(start, end, 1)
        # The side with the zeros carries on here, as an odd node; the other waits, as an even one.
        while end - start >= 2 * leaf_rows and squares < size * positives:
            features[node], thresholds[node], sign, moved = best_split(node, start, end, size, squares)
            if not moved:
                break
            for i in range(moved):
                row, other = moving[i], order[end - 1 - i]
                order[place[row]], place[other] = other, place[row]
                order[end - 1 - i], place[row] = row, end - 1 - i
            change = count_labels(end - moved, end, -1)
            size, positives, squares = size + change[0], positives + change[1], squares + change[2]
            links[node, 0], links[node, 1] = nodes + (sign < 0), nodes + (sign > 0)
            links[nodes + 1, 0], links[nodes + 1, 1] = end - moved, end
            node, nodes, end = nodes, nodes + 2, end - moved
        links[node, 0] = written
        for position in range(start, end):
            for cell in range(label_starts[order[position]], label_starts[order[position] + 1]):
                label = labels[cell]
                if totals[label]:
                    leaf_labels[written], leaf_shares[written] = label, totals[label] / size
                    totals[label] = 0
                    written += 1
        links[node, 1] = written
    return Tree(
        features[:nodes].copy(),
        thresholds[:nodes].copy(),
        links[:nodes].copy(),
        leaf_labels[:written].copy(),
        leaf_shares[:written].copy(),
    )


@compiled()
def _sort(entries: np.ndarray, first: np.int64, last: np.int64, bits: np.ndarray) -> None:
    """Sort distinct numbers of first..last: a few by insertion, and more in the all-zero bitmap `bits`."""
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
            # The lowest set bit is a power of two, whose exponent as a float is its place.
            lowest = (np.float64(left & -left).view(np.int64) >> 52 & 2047) - 1023
            entries[np.uint32(count)] = first + 64 * word + lowest
            left, count = left & (left - 1), count + 1


@compiled(boundscheck=True)
def add_leaf_shares(
    X: np.ndarray, rows: np.ndarray, tree: Tree, scores: np.ndarray, roots: np.ndarray
) -> None:
    """For the given rows of X, add to `scores` the label shares of the leaf reached from each root."""
    features, thresholds, links, leaf_labels, leaf_shares = tree
    for root in roots:
        for row in rows:
            node = np.int64(root)
            while features[node] != LEAF:
                node = links[node, np.int64(X[row, features[node]] > thresholds[node])]
            for cell in range(links[node, 0], links[node, 1]):
                scores[row, leaf_labels[cell]] += leaf_shares[cell]
