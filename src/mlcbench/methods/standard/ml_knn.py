"""ML-kNN: Bayes' rule on how many neighbours have each label."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from mlcbench.methods.own_threshold import THRESHOLD_ROWS, ThresholdMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.neighbours import nearest_neighbours, neighbour_graph
from mlcbench.numerics.ranks import mean_average_precision
from mlcbench.numerics.thresholds import best_threshold
from mlcbench.parameters import Count, Positive

SHARED_NEIGHBOURS = 20  # found once, for every k of a search up to this
DEFAULT_KS = (10, 2, 5, 20, 40)  # the first wins a tie


@dataclass(kw_only=True, eq=False)
class MLkNN(ThresholdMethod):
    """score(x, l) = P(yₗ = 1 | c) ∝ P(yₗ = 1) P(c | yₗ = 1), where c of x's k nearest rows have label l.

        P(yₗ = 1) = (s + positives) / (2s + N)
        P(c | yₗ = b) = (s + rows with yₗ = b and count c) / (s(k + 1) + rows with yₗ = b)

    s smooths the counts. Distances are Euclidean, and a training row is not its own neighbour.
    By default k has the best average precision and `threshold` the best micro-F1 on training rows, each
    left out of the counts in turn.
    """

    k: Count | None = None
    s: Positive = 1.0

    authors: ClassVar[dict[str, object]] = ThresholdMethod.authors | {"k": 10}
    source: ClassVar[str] = "Zhang and Zhou, Pattern Recognition 2007"
    gives_probabilities: ClassVar[bool] = True
    search_space: ClassVar[dict[str, list[Any]]] = {"k": [5, 10, 15, 20], "s": [0.5, 1.0]}

    def learn(self, data: Training) -> None:
        self.X_, self.Y_ = data.X, sparse.csr_matrix(data.Y, dtype=np.float64)
        ks = DEFAULT_KS if self.k is None else (self.k,)
        most = max(*ks, SHARED_NEIGHBOURS)
        neighbours = data.shared(("neighbours", most), lambda: nearest_neighbours(data.X, most)[0])
        judged = np.random.default_rng(self.random_state).permutation(data.originals)
        judged = judged[: THRESHOLD_ROWS if self.k is None or self.threshold is None else 0]
        labels = data.labels[judged]
        fits = [self._fit_counts(neighbours[:, :k], judged) for k in ks]
        self.posteriors_, scores = max(fits, key=lambda fit: mean_average_precision(labels, fit[1]) or 0)
        self.k_ = len(self.posteriors_) - 1
        self.threshold_ = best_threshold(labels, scores) if (labels > 0).any() else self.cut

    def scores(self, X: Matrix) -> np.ndarray:
        neighbours = nearest_neighbours(self.X_, self.k_, X)[0]
        counts = (neighbour_graph(neighbours, self.X_.shape[0]) @ self.Y_).astype(np.intp).toarray()
        return np.take_along_axis(self.posteriors_, counts, axis=0)

    def _fit_counts(self, neighbours: np.ndarray, judged: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posteriors by count and label, and the scores of the `judged` rows when each is left out."""
        (rows, k), s = neighbours.shape, self.s
        counts, positives = neighbour_graph(neighbours, rows) @ self.Y_, self.Y_.getnnz(axis=0)
        having = _histograms(counts.multiply(self.Y_).tocsr(), positives, k)
        lacking = _histograms(counts, np.full(len(positives), rows), k) - having

        def posterior(
            having: np.ndarray, lacking: np.ndarray, positives: np.ndarray, rows: int
        ) -> np.ndarray:
            prior = (s + positives) / (2 * s + rows)
            yes = prior * (s + having) / (s * (k + 1) + positives)
            no = (1 - prior) * (s + lacking) / (s * (k + 1) + rows - positives)
            return yes / (yes + no)

        own, own_counts = self.Y_[judged].toarray(), counts[judged].astype(np.intp).toarray()
        yes, no = (np.take_along_axis(table, own_counts, axis=0) for table in (having, lacking))
        left_out = posterior(yes - own, no - (1 - own), positives - own, rows - 1)
        return posterior(having, lacking, positives, rows), left_out


def _histograms(counts: Matrix, totals: np.ndarray, k: int) -> np.ndarray:
    """How often each label has count 0..k among its `totals` rows; sparse `counts` leaves out the zeros."""
    labels = len(totals)
    cells = counts.data.astype(np.intp) * labels + counts.indices
    histograms = np.bincount(cells, minlength=(k + 1) * labels).reshape(k + 1, labels)
    histograms[0] = totals - histograms[1:].sum(axis=0)
    return histograms
