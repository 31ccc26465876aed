"""Where each row's true labels stand in its ranking, and the two ranking measures that methods also use."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.matrices import Matrix


@dataclass(frozen=True, eq=False)
class TrueRanks:
    """The first four arrays have an entry for each true label: row by row, and best first within a row."""

    row: np.ndarray
    label: np.ndarray
    rank: np.ndarray  # 1 is the top. Equal scores all take the last place of their tie
    tied: np.ndarray  # how many other labels have the same score
    known: np.ndarray  # for each row, the number of labels in its ranking

    @classmethod
    def of(cls, Y: Matrix, scores: np.ndarray) -> Self:
        """From a dense or CSR matrix of 1, 0 and -1, and all scores. Unknown labels leave the ranking."""
        rows, width = Y.shape
        if sparse.issparse(Y):
            row, label, mark = np.repeat(np.arange(rows), np.diff(Y.indptr)), Y.indices, Y.data
        else:
            row, label = np.divmod(np.flatnonzero(Y != 0), width)
            mark = Y[row, label]
        known = width - np.bincount(row[mark < 0], minlength=rows)
        found = [np.zeros((4, 0), np.int64)]
        for block in row_blocks(rows, width):
            cells = slice(*np.searchsorted(row, (block.start, block.stop)))
            here, column, true, part = row[cells] - block.start, label[cells], mark[cells] > 0, scores[block]
            if not true.all():
                part = part.astype(np.result_type(part, np.float32))
                part[here[~true], column[~true]] = np.nan  # NaN sorts last and is below nothing
                here, column = here[true], column[true]
            below, tied = _count_below_and_tied(np.sort(part, axis=1), here, part[here, column])
            order = np.argsort(here * width - below, kind="stable")
            here += block.start
            found.append(np.array([here, column[order], (known[here] - below)[order], tied[order]]))
        return cls(*np.concatenate(found, axis=1), known=known)  # type: ignore[misc]

    @cached_property
    def true(self) -> np.ndarray:
        """Each row's number of true labels."""
        return np.bincount(self.row, minlength=len(self.known))

    @cached_property
    def true_before(self) -> np.ndarray:
        """For each true label, how many of its row come before it in these arrays."""
        return np.arange(len(self.row)) - (np.cumsum(self.true) - self.true)[self.row]

    @cached_property
    def false_before(self) -> np.ndarray:
        """For each true label, how many false labels score as high or higher."""
        ends = np.flatnonzero(np.diff(self.rank, append=-1) | np.diff(self.row, append=-1))
        return self.rank - 1 - np.repeat(self.true_before[ends], np.diff(ends, prepend=-1))

    @cached_property
    def place(self) -> np.ndarray:
        """Each true label's rank when false labels go first in a tie."""
        return self.false_before + self.true_before + 1

    def summed(self, values: np.ndarray) -> np.ndarray:
        """Each row's sum of `values`, which has an entry for each true label."""
        return np.bincount(self.row, values, len(self.known))

    def average_precision(self) -> np.ndarray:
        """Each row's mean, over true labels, of the share of true labels down to that rank; 0 without any."""
        return self.summed(1 - self.false_before / self.rank) / np.maximum(self.true, 1)

    def ndcg(self, k: int, true: np.ndarray) -> np.ndarray:
        """Each row's discounted gain in the top `k`, as a share of the best with `true` true labels."""
        gains = np.append(1 / np.log2(np.arange(2, k + 2)), 0)
        return self.summed(gains[np.minimum(self.place - 1, k)]) / np.cumsum(gains)[np.clip(true, 1, k) - 1]


def mean_average_precision(Y: Matrix, scores: np.ndarray) -> float | None:
    """The metric `average_precision` of `scores` against `Y`, or None if no row has a true label."""
    ranks = TrueRanks.of(Y, scores)
    return float(ranks.average_precision()[ranks.true > 0].mean()) if len(ranks.row) else None


def mean_ndcg(Y: Matrix, scores: np.ndarray, k: int) -> float | None:
    """The metric `ndcg@k` of `scores` against `Y`, or None if no label is known."""
    ranks = TrueRanks.of(Y, scores)
    return float(ranks.ndcg(k, ranks.true)[ranks.known > 0].mean()) if ranks.known.any() else None


def _count_below_and_tied(
    ascending: np.ndarray, row: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For a value taken from each given row: how many of the row are lower, and how many others equal."""
    width, flat = ascending.shape[1], ascending.ravel()
    start = row * width
    lowest = _bisect(flat, start, width, values, np.less)
    again = (lowest + 1 < start + width) & (flat.take(lowest + 1, mode="clip") == values)
    tied = np.zeros_like(lowest)
    tied[again] = _bisect(flat, start[again], width, values[again], np.less_equal) - lowest[again] - 1
    return lowest - start, tied


def _bisect(
    flat: np.ndarray, start: np.ndarray, width: int, values: np.ndarray, before: np.ufunc
) -> np.ndarray:
    """Binary searches of many sorted stretches of one width, all in step."""
    position = start.copy()
    while width > 1:
        half = width // 2
        position += before(flat[position + half], values) * half
        width -= half
    return position + before(flat[position], values)
