"""MLSMOTE (Charte, Rivera, del Jesus and Herrera, Knowledge-Based Systems 89, 2015)."""

from dataclasses import dataclass
from itertools import chain
from typing import Annotated

import numpy as np
from scipy import sparse

from mlcbench.data.features import stack_rows
from mlcbench.data.labels import UNKNOWN
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.neighbours import nearest_neighbours
from mlcbench.parameters import Count, one_of
from mlcbench.resample.base import Resampler, Resampling
from mlcbench.resample.minority import Minority

# Rows made from added rows multiply with every label when many labels co-occur: 100 rows with 40 such
# labels can make 21,000. Past this many added rows for each original, only originals make new ones.
MAX_GROWTH = 10
# Whether a new row takes a label that `held` of its `voters` have.
VOTES = {
    "half": lambda held, voters: 2 * held >= voters,
    "majority": lambda held, voters: 2 * held > voters,
    "union": lambda held, voters: held > 0,
    "intersection": lambda held, voters: held == voters,
}


@dataclass(kw_only=True)
class MLSMOTE(Resampler):
    """For each row x of each minority label, add x + u∘(z − x), with u uniform for each feature.

    z is one of x's k nearest rows with that label, and x and those k vote on the new row's labels.
    Labels are visited in column order, and rows added for one label count as data for the next.
    """

    k: Count = 5  # neighbours
    vote: Annotated[str, one_of(VOTES)] = "half"  # how many voters must hold a label

    def draw(self, X: Matrix, Y: np.ndarray) -> Resampling:
        rng, rows = np.random.default_rng(self.random_state), _GrowingRows(X, Y)
        minority = Minority(Y, or_equal=True)
        for label in range(Y.shape[1]):
            if label not in minority:
                continue
            numbers, features, labels = rows.carrying(label)
            if len(numbers) < 2:
                continue
            neighbours = nearest_neighbours(features, self.k, exact=True)[0]
            seeds = np.arange(len(numbers))
            partners = neighbours[seeds, rng.integers(neighbours.shape[1], size=len(seeds))]
            voters = np.column_stack([seeds, neighbours])
            voted = self._voted(labels, voters)
            rows.add(_between(features, features[partners], rng), voted, numbers[voters])
            minority.add(voted)
        return rows.added()

    def _voted(self, labels: np.ndarray, voters: np.ndarray) -> np.ndarray:
        """A row abstains on its unknown labels, and a label that no voter knows stays unknown."""
        held, known = np.zeros((2, *labels.shape), dtype=np.int32)
        for voter in voters.T:
            held += labels[voter] == 1
            known += labels[voter] != UNKNOWN
        return np.where(known > 0, VOTES[self.vote](held, known), UNKNOWN).astype(labels.dtype)


def _between(start: Matrix, end: Matrix, rng: np.random.Generator) -> Matrix:
    """Draws only where the two differ, in row order, so that dense and sparse rows get the same values."""
    way = end.astype(np.float64) - start
    if sparse.issparse(way):
        way.sort_indices()
        way.data *= rng.random(way.nnz)
    else:
        way[way != 0] *= rng.random(np.count_nonzero(way))
    return start + way


class _GrowingRows:
    """The original rows and those added so far, in a few blocks, so that adding seldom copies old rows."""

    def __init__(self, X: Matrix, Y: np.ndarray) -> None:
        self.features, self.labels = [X], [Y]
        self.origins: list[np.ndarray] = []

    def carrying(self, label: int) -> tuple[np.ndarray, Matrix, np.ndarray]:
        """The numbers, features and labels of the rows that have this label."""
        overgrown = len(self.origins) > MAX_GROWTH * len(self.labels[0])
        carried = [Y[:, label] == 1 for Y in (self.labels[:1] if overgrown else self.labels)]
        found = [(block, np.flatnonzero(rows)) for block, rows in enumerate(carried) if rows.any()]
        return (
            np.flatnonzero(np.concatenate(carried)),
            stack_rows([self.features[block][rows] for block, rows in found]),
            np.concatenate([self.labels[block][rows] for block, rows in found]),
        )

    def add(self, X: Matrix, Y: np.ndarray, sources: np.ndarray) -> None:
        self.origins += [self._originals_behind(rows) for rows in sources.tolist()]
        self.features.append(X)
        self.labels.append(Y)
        while len(self.labels) > 2 and 2 * len(self.labels[-1]) >= len(self.labels[-2]):
            self.features[-2:] = [stack_rows(self.features[-2:])]
            self.labels[-2:] = [np.concatenate(self.labels[-2:])]

    def added(self) -> Resampling:
        X = stack_rows([self.features[0][:0], *self.features[1:]])
        Y = np.concatenate([self.labels[0][:0], *self.labels[1:]])
        return Resampling(np.empty(0, dtype=np.intp), X, Y, self.origins)

    def _originals_behind(self, rows: list[int]) -> np.ndarray:
        first = len(self.labels[0])
        if max(rows) < first:
            return np.array(rows)
        behind = ([row] if row < first else self.origins[row - first].tolist() for row in rows)
        return np.array(list(dict.fromkeys(chain.from_iterable(behind))))
