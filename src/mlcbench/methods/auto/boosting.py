"""Gradient-boosted trees for each label, made cheap by sampling rows and shortlisting columns."""

import numpy as np
from numba import njit

from mlcbench.data.dataset import UNKNOWN
from mlcbench.methods.auto.bins import Binned
from mlcbench.methods.auto.task import Task

RATE = 0.16
RIDGE = np.float32(1)
LEAST_CURVATURE = np.float32(0.1)
SUREST = np.float32(1e12)  # odds
SHORTLIST_EVERY = 5  # rounds
FEWEST_EXAMPLES = 3
SAMPLED_ROWS = 100, 24_000  # the least and the most that a tree expects to be grown on


class Boosting:
    """Minimises Σᵢ log(1 + exp(−sᵢ F(xᵢ))) for each label by Newton steps F += rate · G / (H + ridge).

    A tree's shape comes from rows drawn in proportion to their gradient, and from part of a shortlist of
    the columns that promise most; its leaf values come from all rows. Labels with more examples get
    larger trees. There is a model for each held fold, and new rows get their mean.
    """

    forms: tuple[str, ...] = ("logit",)

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds

    def fit(self, X: Binned, task: Task) -> list[np.ndarray]:
        starts, columns = X.filled
        first_cells = np.concatenate([[0], np.cumsum(X.counts)])
        rows = np.repeat(np.arange(len(task.Y), dtype=np.uint32), np.diff(starts).astype(np.intp))
        cells = first_cells.astype(np.uint32)[columns] + X.codes[columns, rows]
        noise = task.rng.random(2 * len(task.Y), np.float32)
        held = task.blank()
        self.models: list[tuple[np.ndarray, ...]] = []
        for fitted, scored in task.splits():
            bases, splits, values = [], [], []
            for truth in task.labels.T:
                task.check_time()
                used, y = (fitted & (truth != UNKNOWN)).astype(np.float32), (truth > 0).astype(np.float32)
                positives, negatives = float(used @ y), float(used @ (1 - y))
                bases.append(np.log((positives + 0.5) / (negatives + 0.5)))
                effort = self._effort(min(positives, negatives))
                trees = _boost(
                    X.codes, first_cells, starts, cells, y, used, bases[-1], *effort, noise, task.rng
                )
                splits.append(trees[0])
                values.append(trees[1])
            ends = np.cumsum([len(part) for part in values])
            self.models.append((np.array(bases), ends, np.concatenate(splits), np.concatenate(values)))
            held[scored] = _logits(X.codes.take(task.held[scored], axis=1), *self.models[-1]).T
        return [held]

    def scores(self, X: Binned) -> list[np.ndarray]:
        return [np.mean([_logits(X.codes, *model) for model in self.models], axis=0).T]

    def _effort(self, examples: float) -> tuple[int, float]:
        """Rounds, and a factor for the trees' size, when a label's rarer value has this many examples."""
        plenty = float(np.clip(np.sqrt(examples / 600), 1, 4))
        return (round(self.rounds * plenty**0.7) if examples >= FEWEST_EXAMPLES else 0), plenty


@njit(cache=True, error_model="numpy")
def _boost(
    codes: np.ndarray,
    first_cells: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    y: np.ndarray,
    used: np.ndarray,
    base: float,
    rounds: int,
    plenty: float,
    noise: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """A (parent, column, cut) and a value for each leaf of each tree. A tree's first leaf has parent −1."""
    columns, rows = codes.shape
    leaves, width = round(6 * plenty), min(round(16 * plenty), columns)
    merits = np.zeros(columns)
    splits, values = np.zeros((rounds * leaves, 3), np.int16), np.zeros(rounds * leaves, np.float32)
    odds = np.full(rows, np.exp(base), np.float32)
    gradients, curvatures = np.empty_like(odds), np.empty_like(odds)
    drawn, pulls = np.empty(rows + 1, np.uint32), np.empty((rows, 2), np.float32)
    leaf, sums, factors = np.empty(rows, np.uint8), np.empty((4, leaves, 2)), np.empty(leaves, np.float32)
    counts = first_cells[1:] - first_cells[:-1]
    histograms = np.empty((leaves, width, counts.max(), 2), np.float32)
    shortlist, made = np.arange(columns), 0
    for round_ in range(rounds):
        error = np.float32(1e-9)
        for row in range(rows):
            p = odds[row] / (np.float32(1) + odds[row])
            gradients[row], curvatures[row] = (y[row] - p) * used[row], (p - p * p) * used[row]
            error += abs(gradients[row])
        scale = np.float32(min(max(4 * plenty * float(error), SAMPLED_ROWS[0]), SAMPLED_ROWS[1]) / error)
        chances, size = noise[int(rng.random() * rows) :], 0
        for row in range(rows):
            drawn[size] = row
            size += chances[row] < abs(gradients[row]) * scale
        sample = drawn[:size]
        for place in range(size):
            row = sample[place]
            weight = 1 / min(1, abs(gradients[row]) * scale)
            pulls[place, 0], pulls[place, 1] = gradients[row] * weight, curvatures[row] * weight
        if width < columns and round_ % SHORTLIST_EVERY == 0:
            shortlist = _shortlist(first_cells, starts, cells, sample, pulls, merits, 2 * width)
            merits *= 0.5
        for place in range(int(width * (1 - 1 / plenty**2)), width):
            other = place + int(rng.random() * (len(shortlist) - place))
            shortlist[place], shortlist[other] = shortlist[other], shortlist[place]
        grown = _grow(
            codes, counts, shortlist[:width], sample, pulls, histograms, leaf, splits[made:], merits
        )
        sums[:] = 0
        for row in range(rows):  # four running sums, so that no addition waits for the one before
            sums[row & 3, leaf[row], 0] += gradients[row]
            sums[row & 3, leaf[row], 1] += curvatures[row]
        for number in range(grown):
            gradient, curvature = 0.0, 0.0
            for lane in range(4):
                gradient, curvature = gradient + sums[lane, number, 0], curvature + sums[lane, number, 1]
            values[made + number] = min(max(float(RATE * gradient / (curvature + RIDGE)), -1.0), 1.0)
            factors[number] = np.exp(values[made + number])
        for row in range(rows):
            odds[row] = np.minimum(np.maximum(odds[row] * factors[leaf[row]], 1 / SUREST), SUREST)
        made += grown
    return splits[:made], values[:made]


@njit(cache=True, error_model="numpy")
def _shortlist(
    first_cells: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    sample: np.ndarray,
    pulls: np.ndarray,
    merits: np.ndarray,
    length: int,
) -> np.ndarray:
    """The columns whose best single cut gains most, counting their `merits` in recent trees, since a
    column may matter only together with others. Only non-zero codes are visited."""
    histogram = np.zeros((first_cells[-1], 2), np.float32)
    G = H = np.float32(0)
    for place in range(len(sample)):
        gradient, curvature = pulls[place, 0], pulls[place, 1]
        G, H = G + gradient, H + curvature
        for entry in range(starts[sample[place]], starts[sample[place] + 1]):
            histogram[cells[entry], 0] += gradient
            histogram[cells[entry], 1] += curvature
    best, gains = np.arange(min(length, len(first_cells) - 1)), np.full(length, -np.inf)
    for column in range(len(first_cells) - 1):
        gain = _best_cut(histogram[first_cells[column] : first_cells[column + 1]], G, H)[0] + merits[column]
        place = min(column, len(best) - 1)
        if column < len(best) or gain > gains[place]:
            while place and gain > gains[place - 1]:
                best[place], gains[place] = best[place - 1], gains[place - 1]
                place -= 1
            best[place], gains[place] = column, gain
    return best


@njit(cache=True, error_model="numpy")
def _grow(
    codes: np.ndarray,
    counts: np.ndarray,
    columns: np.ndarray,
    sample: np.ndarray,
    pulls: np.ndarray,
    histograms: np.ndarray,
    leaf: np.ndarray,
    splits: np.ndarray,
    merits: np.ndarray,
) -> int:
    """Split the most promising leaf again and again. Fills `leaf` and `splits`; returns the leaf count."""
    leaves = len(histograms)
    totals, gains = np.zeros((leaves, 2), np.float32), np.zeros(leaves)
    plans = np.zeros((leaves, 2), np.int64)
    rows, weights = np.empty(len(sample) + 1, np.uint32), np.empty((len(sample) + 1, 2), np.float32)
    leaf[:] = 0
    splits[0, 0], parent = -1, 0
    for new in range(leaves - 1):
        size = 0
        for place in range(len(sample)):
            rows[size], weights[size, 0], weights[size, 1] = sample[place], pulls[place, 0], pulls[place, 1]
            size += leaf[sample[place]] == new
        for place in range(size):
            totals[new, 0] += weights[place, 0]
            totals[new, 1] += weights[place, 1]
        if new:
            totals[parent, 0] -= totals[new, 0]
            totals[parent, 1] -= totals[new, 1]
        gains[parent] = 0
        for slot, column in enumerate(columns):
            values, own, rest = codes[column], histograms[new, slot], histograms[parent, slot]
            own[: counts[column]] = 0
            for place in range(size):
                code, gradient, curvature = values[rows[place]], weights[place, 0], weights[place, 1]
                own[code, 0] += gradient
                own[code, 1] += curvature
            for cell in range(counts[column] if new else 0):
                rest[cell, 0] -= own[cell, 0]
                rest[cell, 1] -= own[cell, 1]
            for number in (parent, new):
                histogram = histograms[number, slot, : counts[column]]
                gain, cut = _best_cut(histogram, totals[number, 0], totals[number, 1])
                if gain > gains[number]:
                    gains[number], plans[number, 0], plans[number, 1] = gain, column, cut
        parent = int(np.argmax(gains))
        if gains[parent] <= 1e-3:
            return new + 1
        splits[new + 1, 0], splits[new + 1, 1], splits[new + 1, 2] = (
            parent,
            plans[parent, 0],
            plans[parent, 1],
        )
        merits[plans[parent, 0]] += gains[parent] / SHORTLIST_EVERY
        _divide(leaf, codes[plans[parent, 0]], parent, plans[parent, 1], new + 1)
    return leaves


@njit(cache=True, error_model="numpy", inline="always")
def _best_cut(histogram: np.ndarray, G: np.float32, H: np.float32) -> tuple[np.float32, int]:
    g = h = best = np.float32(0)
    cut = 0
    for code in range(len(histogram) - 1, 0, -1):
        g, h = g + histogram[code, 0], h + histogram[code, 1]
        gain = g * g / (h + RIDGE) + (G - g) * (G - g) / (H - h + RIDGE)
        if gain > best and min(h, H - h) >= LEAST_CURVATURE:
            best, cut = gain, code
    return best - G * G / (H + RIDGE), cut


@njit(cache=True)
def _divide(leaf: np.ndarray, values: np.ndarray, parent: int, cut: int, child: int) -> None:
    """Move the parent's rows at or above the cut to the child. All bytes, so that it vectorises."""
    old, least, new = np.uint8(parent), np.uint8(cut), np.uint8(child)
    for row in range(len(leaf)):
        leaf[row] = new if (leaf[row] == old) & (values[row] >= least) else leaf[row]


@njit(cache=True, boundscheck=True)
def _logits(
    codes: np.ndarray, bases: np.ndarray, ends: np.ndarray, splits: np.ndarray, values: np.ndarray
) -> np.ndarray:
    rows = codes.shape[1]
    logits, leaf = np.empty((len(bases), rows), np.float32), np.empty(rows, np.uint8)
    root = 0
    for label in range(len(bases)):
        sums = logits[label]
        sums[:] = bases[label]
        while root < ends[label]:
            leaf[:] = 0
            end = root + 1
            while end < ends[label] and splits[end, 0] >= 0:
                _divide(leaf, codes[splits[end, 1]], splits[end, 0], splits[end, 2], end - root)
                end += 1
            own = values[root:end]
            for row in range(rows):
                sums[row] += own[leaf[row]]
            root = end
    return logits
