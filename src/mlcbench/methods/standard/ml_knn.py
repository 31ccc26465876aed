"""ML-kNN: Bayes' rule on how many neighbours have each label."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.neighbours import nearest_neighbours, neighbour_graph
from mlcbench.parameters import Count, Positive

SHARED_NEIGHBOURS = 20  # found once, for every k of a search up to this


@dataclass(kw_only=True, eq=False)
class MLkNN(PresetMethod):
    """score(x, l) = P(yₗ = 1 | c) ∝ P(yₗ = 1) P(c | yₗ = 1), where c of x's k nearest rows have label l.

        P(yₗ = 1) = (s + positives) / (2s + N)
        P(c | yₗ = b) = (s + rows with yₗ = b and count c) / (s(k + 1) + rows with yₗ = b)

    s smooths the counts. Distances are Euclidean, and a training row is not its own neighbour.
    """

    k: Count = 10
    s: Positive = 1.0

    source: ClassVar[str] = "Zhang and Zhou, Pattern Recognition 2007"
    search_space: ClassVar[dict[str, list[Any]]] = {"k": [5, 10, 15, 20], "s": [0.5, 1.0]}

    def learn(self, data: Training) -> None:
        rows, labels = data.Y.shape
        self.X_, self.Y_ = data.X, sparse.csr_matrix(data.Y, dtype=np.float64)
        most = max(self.k, SHARED_NEIGHBOURS)
        neighbours = data.shared(("neighbours", most), lambda: nearest_neighbours(data.X, most)[0])[
            :, : self.k
        ]
        self.k_ = neighbours.shape[1]
        counts = neighbour_graph(neighbours, rows) @ self.Y_
        positives = data.Y.sum(axis=0)
        having = _histograms(counts.multiply(self.Y_).tocsr(), positives, self.k_)
        lacking = _histograms(counts, np.full(labels, rows), self.k_) - having
        prior = (self.s + positives) / (2 * self.s + rows)
        yes = prior * (self.s + having) / (self.s * (self.k_ + 1) + positives)
        no = (1 - prior) * (self.s + lacking) / (self.s * (self.k_ + 1) + rows - positives)
        self.posteriors_ = yes / (yes + no)

    def scores(self, X: Matrix) -> np.ndarray:
        neighbours = nearest_neighbours(self.X_, self.k_, X)[0]
        counts = (neighbour_graph(neighbours, self.X_.shape[0]) @ self.Y_).astype(np.intp).toarray()
        return np.take_along_axis(self.posteriors_, counts, axis=0)


def _histograms(counts: Matrix, totals: np.ndarray, k: int) -> np.ndarray:
    """How often each label has count 0..k among its `totals` rows; sparse `counts` leaves out the zeros."""
    labels = len(totals)
    cells = counts.data.astype(np.intp) * labels + counts.indices
    histograms = np.bincount(cells, minlength=(k + 1) * labels).reshape(k + 1, labels)
    histograms[0] = totals - histograms[1:].sum(axis=0)
    return histograms
