"""Gradient-boosted trees for one label, made cheap by sampling rows and shortlisting columns.

They minimise Σᵢ log(1 + exp(−sᵢ F(xᵢ))) by Newton steps: a leaf adds rate · G / (H + λ), for its sums G of
negative gradients and H of Hessians. A tree's shape comes from rows drawn in proportion to their gradient,
and from part of a shortlist of the columns that gain most. Its leaf values come from all rows.

A tree is a (parent, column, cut) and a value for each leaf. Leaf i takes those rows of its parent leaf
whose code is at least the cut. The first leaf has the parent ROOT.
"""

from typing import NamedTuple

import numpy as np

from mlcbench.numerics.compiled import compiled
from mlcbench.numerics.trees.bins import Binned

ROOT = -1
LEARNING_RATE = 0.16
L2_PENALTY = np.float32(1)
MIN_HESSIAN_TO_SPLIT = np.float32(0.1)
MIN_GAIN_TO_SPLIT = 1e-3
MAX_LEAF_VALUE = 1.0
MAX_ODDS = np.float32(1e12)
# At a size of 1: a tree's leaves, its columns, and its sampled rows for each unit of absolute gradient.
LEAVES, COLUMNS, ROWS_PER_GRADIENT = 6, 16, 4
SAMPLED_ROWS = 100, 24_000  # the least and the most that a tree expects to be grown on
SHORTLIST_EVERY = 5  # rounds
GAIN_DECAY = 0.5  # of a column's earlier gains, at each new shortlist
LANES = 4  # running sums for each leaf, so that no addition waits for the one before


class BoostingData(NamedTuple):
    """What the labels of one data set share."""

    codes: np.ndarray
    bin_counts: np.ndarray
    bin_starts: np.ndarray  # each column's place in a histogram of all columns
    row_starts: np.ndarray
    row_bins: np.ndarray  # the places of each row's non-zero codes in that histogram
    uniforms: np.ndarray  # random numbers; each round draws its rows by a stretch of them


def boosting_data(X: Binned, rng: np.random.Generator) -> BoostingData:
    """Index the binned training rows X for `boost`."""
    (row_starts, columns), count = X.filled_cells(), X.codes.shape[1]
    bin_starts = np.append(0, np.cumsum(X.bin_counts))
    rows = np.repeat(np.arange(count, dtype=np.uint32), np.diff(row_starts).astype(np.intp))
    row_bins = bin_starts.astype(np.uint32)[columns] + X.codes[columns, rows]
    return BoostingData(*X, bin_starts, row_starts, row_bins, rng.random(2 * count, np.float32))


@compiled()
def boost(
    data: BoostingData,
    y: np.ndarray,
    used: np.ndarray,
    baseline: float,
    rounds: int,
    size: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The splits and leaf values of `rounds` trees in a row, which add to the logit `baseline`.

    `y` and `used` are float32, 1 for the positive rows and for those that count. `size`, 1 or more,
    multiplies each tree's leaves, columns and sampled rows.
    """
    columns, rows = data.codes.shape
    leaves, width = round(LEAVES * size), min(round(COLUMNS * size), columns)
    splits, values = np.zeros((rounds * leaves, 3), np.int16), np.zeros(rounds * leaves, np.float32)
    odds = np.full(rows, np.exp(baseline), np.float32)
    gradients, hessians = np.empty_like(odds), np.empty_like(odds)
    drawn, derivatives = np.empty(rows + 1, np.uint32), np.empty((rows, 2), np.float32)
    leaf_of, sums = np.empty(rows, np.uint8), np.empty((LANES, leaves, 2))
    odds_ratios = np.empty(leaves, np.float32)
    histograms = np.empty((leaves, width, data.bin_counts.max(), 2), np.float32)
    shortlist, recent_gains, stored = np.arange(columns), np.zeros(columns), 0
    for round_ in range(rounds):
        total = np.float32(1e-9)
        for row in range(rows):
            p = odds[row] / (np.float32(1) + odds[row])
            gradients[row], hessians[row] = (y[row] - p) * used[row], (p - p * p) * used[row]
            total += abs(gradients[row])

        wanted = min(max(ROWS_PER_GRADIENT * size * float(total), SAMPLED_ROWS[0]), SAMPLED_ROWS[1])
        rate, uniforms, count = np.float32(wanted / total), data.uniforms[int(rng.random() * rows) :], 0
        for row in range(rows):
            drawn[count] = row
            count += uniforms[row] < abs(gradients[row]) * rate
        sample = drawn[:count]
        for place, row in enumerate(sample):
            weight = 1 / min(1, abs(gradients[row]) * rate)
            derivatives[place, 0], derivatives[place, 1] = gradients[row] * weight, hessians[row] * weight

        if width < columns and round_ % SHORTLIST_EVERY == 0:
            shortlist = _shortlist(data, sample, derivatives, recent_gains, 2 * width)
            recent_gains *= GAIN_DECAY
        # Larger trees keep more of the shortlist's head, and draw the rest.
        for place in range(int(width * (1 - 1 / size**2)), width):
            other = place + int(rng.random() * (len(shortlist) - place))
            shortlist[place], shortlist[other] = shortlist[other], shortlist[place]
        tree = splits[stored:]
        grown = _grow(data, shortlist[:width], sample, derivatives, histograms, leaf_of, tree, recent_gains)

        sums[:] = 0
        for row in range(rows):
            sums[row % LANES, leaf_of[row], 0] += gradients[row]
            sums[row % LANES, leaf_of[row], 1] += hessians[row]
        for leaf in range(grown):
            step = LEARNING_RATE * sums[:, leaf, 0].sum() / (sums[:, leaf, 1].sum() + L2_PENALTY)
            values[stored + leaf] = min(max(step, -MAX_LEAF_VALUE), MAX_LEAF_VALUE)
            odds_ratios[leaf] = np.exp(values[stored + leaf])
        for row in range(rows):
            odds[row] = np.minimum(np.maximum(odds[row] * odds_ratios[leaf_of[row]], 1 / MAX_ODDS), MAX_ODDS)
        stored += grown
    return splits[:stored], values[:stored]


@compiled()
def _shortlist(
    data: BoostingData, sample: np.ndarray, derivatives: np.ndarray, recent_gains: np.ndarray, length: int
) -> np.ndarray:
    """The columns whose best single cut gains most, counting their gains in recent trees, since a
    column may matter only together with others. Only non-zero codes are visited."""
    bin_starts, row_starts, row_bins = data.bin_starts, data.row_starts, data.row_bins
    histogram = np.zeros((bin_starts[-1], 2), np.float32)
    G = H = np.float32(0)
    for place, row in enumerate(sample):
        gradient, hessian = derivatives[place, 0], derivatives[place, 1]
        G, H = G + gradient, H + hessian
        for cell in range(row_starts[row], row_starts[row + 1]):
            histogram[row_bins[cell], 0] += gradient
            histogram[row_bins[cell], 1] += hessian
    best, gains = np.arange(min(length, len(recent_gains))), np.full(length, -np.inf)
    for column in range(len(recent_gains)):
        gain = (
            _best_cut(histogram[bin_starts[column] : bin_starts[column + 1]], G, H)[0] + recent_gains[column]
        )
        place = min(column, len(best) - 1)
        if column < len(best) or gain > gains[place]:
            while place and gain > gains[place - 1]:
                best[place], gains[place] = best[place - 1], gains[place - 1]
                place -= 1
            best[place], gains[place] = column, gain
    return best


@compiled()
def _grow(
    data: BoostingData,
    columns: np.ndarray,
    sample: np.ndarray,
    derivatives: np.ndarray,
    histograms: np.ndarray,
    leaf_of: np.ndarray,
    splits: np.ndarray,
    recent_gains: np.ndarray,
) -> int:
    """Split the leaf that gains most, again and again. Fills `leaf_of` and `splits`; counts the leaves."""
    codes, bin_counts, leaves = data.codes, data.bin_counts, len(histograms)
    totals, gains = np.zeros((leaves, 2), np.float32), np.zeros(leaves)
    best_columns, best_cuts = np.zeros(leaves, np.int64), np.zeros(leaves, np.int64)
    rows, pairs = np.empty(len(sample) + 1, np.uint32), np.empty((len(sample) + 1, 2), np.float32)
    leaf_of[:] = 0
    splits[0, 0], parent = ROOT, 0
    for child in range(leaves - 1):
        size = 0
        for place, row in enumerate(sample):
            rows[size], pairs[size, 0], pairs[size, 1] = row, derivatives[place, 0], derivatives[place, 1]
            size += leaf_of[row] == child
        for place in range(size):
            totals[child, 0] += pairs[place, 0]
            totals[child, 1] += pairs[place, 1]
        if child:
            totals[parent, 0] -= totals[child, 0]
            totals[parent, 1] -= totals[child, 1]
        gains[parent] = 0
        for slot, column in enumerate(columns):
            values, own, sibling = codes[column], histograms[child, slot], histograms[parent, slot]
            own[: bin_counts[column]] = 0
            for place in range(size):
                code, gradient, hessian = values[rows[place]], pairs[place, 0], pairs[place, 1]
                own[code, 0] += gradient
                own[code, 1] += hessian
            for code in range(bin_counts[column] if child else 0):  # the sibling's, by subtraction
                sibling[code, 0] -= own[code, 0]
                sibling[code, 1] -= own[code, 1]
            for leaf in (parent, child):
                histogram = histograms[leaf, slot, : bin_counts[column]]
                gain, cut = _best_cut(histogram, totals[leaf, 0], totals[leaf, 1])
                if gain > gains[leaf]:
                    gains[leaf], best_columns[leaf], best_cuts[leaf] = gain, column, cut
        parent = int(np.argmax(gains))
        if gains[parent] <= MIN_GAIN_TO_SPLIT:
            return child + 1
        column, cut = best_columns[parent], best_cuts[parent]
        splits[child + 1, 0], splits[child + 1, 1], splits[child + 1, 2] = parent, column, cut
        recent_gains[column] += gains[parent] / SHORTLIST_EVERY
        _divide(leaf_of, codes[column], parent, cut, child + 1)
    return leaves


@compiled(inline="always")
def _best_cut(histogram: np.ndarray, G: np.float32, H: np.float32) -> tuple[np.float32, int]:
    g = h = best = np.float32(0)
    cut = 0
    for code in range(len(histogram) - 1, 0, -1):
        g, h = g + histogram[code, 0], h + histogram[code, 1]
        gain = g * g / (h + L2_PENALTY) + (G - g) * (G - g) / (H - h + L2_PENALTY)
        if gain > best and min(h, H - h) >= MIN_HESSIAN_TO_SPLIT:
            best, cut = gain, code
    return best - G * G / (H + L2_PENALTY), cut


@compiled()
def _divide(leaf_of: np.ndarray, codes: np.ndarray, parent: int, cut: int, child: int) -> None:
    """Move the parent's rows at or above the cut to the child. All bytes, so that it vectorises."""
    old, least, new = np.uint8(parent), np.uint8(cut), np.uint8(child)
    for row in range(len(leaf_of)):
        leaf_of[row] = new if (leaf_of[row] == old) & (codes[row] >= least) else leaf_of[row]


@compiled(boundscheck=True)
def logits(
    codes: np.ndarray, baselines: np.ndarray, ends: np.ndarray, splits: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Labels x rows of `codes`. The labels' trees follow one another; those of label l stop at ends[l]."""
    rows = codes.shape[1]
    result, leaf_of = np.empty((len(baselines), rows), np.float32), np.empty(rows, np.uint8)
    root = 0
    for label in range(len(baselines)):
        sums = result[label]
        sums[:] = baselines[label]
        while root < ends[label]:
            leaf_of[:] = 0
            end = root + 1
            while end < ends[label] and splits[end, 0] != ROOT:
                _divide(leaf_of, codes[splits[end, 1]], splits[end, 0], splits[end, 2], end - root)
                end += 1
            leaf_values = values[root:end]
            for row in range(rows):
                sums[row] += leaf_values[leaf_of[row]]
            root = end
    return result
