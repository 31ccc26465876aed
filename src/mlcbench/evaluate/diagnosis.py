"""Where one method's out-of-fold predictions go wrong, and which of the given labels look wrong instead."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from mlcbench.data.labels import Labels
from mlcbench.data.predictions import Predictions
from mlcbench.evaluate.base import Batch, Setting
from mlcbench.evaluate.bootstrap import Bootstrap
from mlcbench.evaluate.label_curves import LabelCurves
from mlcbench.numerics.logistic import platt

CALIBRATION_BINS = 10
LEAST_SEPARATION = 0.05  # of the mean probabilities of a label's two classes, for its scores to mean anything


class Suspect(NamedTuple):
    """A cell whose given label may be wrong, with the method's probability that the row has the label."""

    row: int
    label: int
    probability: float


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Rows x labels of the truth, of scores (None if the method gives none), and of its 0/1 choices.

    Each row's output must come from a model that did not learn from it. Unknown cells never count.
    """

    truth: Labels
    scores: np.ndarray | None
    chosen: sparse.csr_matrix

    @cached_property
    def _batch(self) -> Batch:
        rows = np.arange(len(self.truth))
        return Batch(slice(0, len(rows)), self.truth, Predictions(rows, self.scores, self.chosen))

    @cached_property
    def _Y(self) -> np.ndarray:
        return self.truth.dense()

    @cached_property
    def missed(self) -> sparse.csr_matrix:
        """The true labels that were not chosen."""
        return self.truth.positives - self._batch.correct

    @cached_property
    def extra(self) -> sparse.csr_matrix:
        """The chosen labels that are not true."""
        return self._batch.predicted - self._batch.correct

    @cached_property
    def has_probabilities(self) -> bool:
        """Whether all scores lie between 0 and 1."""
        return self.scores is not None and self.scores.min() >= 0 and self.scores.max() <= 1

    def by_label(self) -> dict[str, np.ndarray]:
        """Each label's precision, recall, F1 and average precision; NaN where one is undefined."""
        support, predicted = self.truth.support, self._batch.predicted.getnnz(axis=0)
        correct, areas = support - self.missed.getnnz(axis=0), np.full(len(support), np.nan)
        if self.scores is not None:
            curves = LabelCurves(Setting(self.truth, {}, "", None, Bootstrap.draw(len(self.truth))))
            curves.preview(self._batch)
            curves.update(self._batch)
            areas[support > 0] = curves.areas()[1]
        with np.errstate(invalid="ignore"):
            f1 = 2 * correct / (support + predicted)
            shares = {"Precision": correct / predicted, "Recall": correct / support}
        return shares | {"F1": f1, "Average precision": areas}

    def confusions(self, most: int) -> list[tuple[int, int, int]]:
        """A missed label, a label chosen wrongly in the same rows, and how many rows; commonest first."""
        pairs = (self.missed.T @ self.extra).tocoo()
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))[:most]
        return [(int(pairs.row[i]), int(pairs.col[i]), int(pairs.data[i])) for i in order]

    def worst_rows(self, most: int) -> list[int]:
        """The rows with the most wrong labels. Among equals, those of which the method was surest."""
        wrong = self.missed + self.extra
        counts = sureness = wrong.getnnz(axis=1)
        if self.scores is not None:
            sureness = np.ravel(wrong.multiply(np.abs(self._Y - self.probabilities)).sum(axis=1))
        return [int(row) for row in np.lexsort((-sureness, -counts))[:most] if counts[row]]

    @cached_property
    def probabilities(self) -> np.ndarray:
        """The scores; or, if they are no probabilities, Platt's sigmoid of them for each label."""
        assert self.scores is not None
        if self.has_probabilities:
            return self.scores.astype(np.float64)
        margins = self.scores.T.astype(np.float64, order="C")
        for column, given in zip(margins, self._Y.T, strict=True):
            known = given >= 0
            slope, offset = platt(column[known], given[known] == 1) if known.any() else (0.0, 0.0)
            column[:] = expit(slope * column + offset)
        return margins.T

    def suspects(self, most: int) -> list[Suspect]:
        """The cells whose given label is least likely, the least first.

        As in confident learning (Northcutt, Jiang and Chuang, 2021), a cell is suspected only if it scores
        beyond the mean of the opposite class. A label that the scores do not predict has no suspects.
        """
        if self.scores is None:
            return []
        P, positive, negative = self.probabilities, self._Y == 1, self._Y == 0
        with np.errstate(invalid="ignore"):
            high, low = ((P * cells).sum(axis=0) / cells.sum(axis=0) for cells in (positive, negative))
        is_predicted = high - low > LEAST_SEPARATION
        rows, labels = np.nonzero(((positive & (low >= P)) | (negative & (high <= P))) & is_predicted)
        likelihood = np.where(positive[rows, labels], P[rows, labels], 1 - P[rows, labels])
        order = np.argsort(likelihood, kind="stable")[:most]
        return [
            Suspect(int(i), int(j), float(P[i, j])) for i, j in zip(rows[order], labels[order], strict=True)
        ]

    def calibration(self) -> list[tuple[float, float, int]]:
        """For each tenth of the range that has scores: their mean, the share that are true, and how many."""
        if self.scores is None or not self.has_probabilities:
            return []
        scores, given = self.scores[self._Y >= 0], self._Y[self._Y >= 0]
        bins = np.minimum((scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
        sums = zip(
            np.bincount(bins, scores), np.bincount(bins, given), np.bincount(bins).tolist(), strict=True
        )
        return [(total / count, true / count, count) for total, true, count in sums if count]

    def associations(self, X: sparse.csr_matrix, most: int) -> list[list[tuple[int, float]]]:
        """For each label, the columns of X that correlate most strongly with its output, and how."""
        output = self.chosen.toarray() if self.scores is None else self.probabilities
        output = output - output.mean(axis=0)
        variances = np.ravel(X.power(2).mean(axis=0)) - np.ravel(X.mean(axis=0)) ** 2
        spreads = np.outer(np.sqrt(variances.clip(0)), output.std(axis=0))
        products = X.T @ output / len(output)
        correlations = np.divide(products, spreads, out=np.zeros(spreads.shape), where=spreads > 1e-12)
        return [
            [
                (int(i), float(column[i]))
                for i in np.argsort(-np.abs(column), kind="stable")[:most]
                if column[i]
            ]
            for column in correlations.T
        ]
