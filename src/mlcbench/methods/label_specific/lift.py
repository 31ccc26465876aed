"""LIFT: multi-label learning with label-specific features."""

from copy import copy
from dataclasses import dataclass
from math import ceil
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from mlcbench.errors import Declined
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.selection import best_factor
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import compact
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.distances import squared_distances, squared_lengths
from mlcbench.numerics.kmeans import kmeans
from mlcbench.numerics.logistic import platt
from mlcbench.numerics.matrices import Matrix, column_counts
from mlcbench.numerics.svm import linear_svm
from mlcbench.parameters import Positive
from mlcbench.seeds import derive_seed

MAX_DISTANCES = 40_000_000  # rows x one label's centres
MAX_CENTRE_CELLS = 250_000_000  # features x all labels' centres
KMEANS_TOLERANCE = 0.01  # the last rounds barely move the centres
PLATT_FOLDS = 5
HELD_SHARE = 1 / 3  # in the trial fit
ROUNDING = 1e-9


@dataclass(kw_only=True, eq=False)
class LIFT(ThresholdMethod[Matrix]):
    """For each label, P(y = 1 | x) = sigmoid(a·svm(‖x − c₁‖, ..., ‖x − c₂ₘ‖) + b).

    k-means finds m = ⌈ratio·min(n₊, n₋)⌉ centres among the label's positive rows and m among its negative
    ones. The SVM is linear. A label with one class in training predicts that class.

    The authors' LIBSVM fits Platt's a and b to the SVM's outputs in five-fold cross-validation. `calibrate`
    is cheaper, and allows for the centres' having seen the labels too: it fits them to the training outputs,
    then draws all logits towards the labels' log-odds, as far as suits held-out rows in a trial fit.
    """

    ratio: Positive = 0.1  # centres for each row of a label's smaller class
    cost: Positive = 1.0  # the SVM's C
    calibrate: bool = True  # on held-out rows

    basis = "authors' code"
    source = "Zhang and Wu, IEEE TPAMI 37(1), 2015"
    authors: ClassVar = {"scale": "none", "calibrate": False, "threshold": 0.5}
    gives_probabilities = True
    learns_by_heart = True
    search_space: ClassVar = {"ratio": [0.1, 0.2], "cost": [1.0, 8.0]}

    def learn(self, data: Training) -> None:
        self._fit_labels(data)
        if self.calibrate:
            factor, log_odds = self._trial_factor(data), logit(data.Y.mean(axis=0))
            for w in self.weights_:
                w *= factor
            varies = np.isfinite(log_odds)
            self.offsets_[varies] = factor * self.offsets_[varies] + (1 - factor) * log_odds[varies]
        self.learn_threshold(data)

    def scores(self, X: Matrix) -> np.ndarray:
        return expit(self._logits(X))

    def _trial_factor(self, data: Training) -> float:
        """The share of each logit's distance from its label's log-odds that gives the least log loss."""
        seed = derive_seed(self.random_state, "hold out")
        fitted, held = data.shared(("LIFT trial", seed), lambda: data.hold_out(HELD_SHARE, seed))
        trial, log_odds = copy(self), logit(fitted.Y.mean(axis=0))
        trial._fit_labels(fitted)
        varies = np.isfinite(log_odds)
        return best_factor(
            log_odds[varies], trial._logits(held.X)[:, varies] - log_odds[varies], held.labels[:, varies]
        )

    def _fit_labels(self, data: Training) -> None:
        self.features_ = np.flatnonzero(column_counts(data.X))
        positives = data.Y.sum(axis=0)
        minorities = np.minimum(positives, len(data.Y) - positives)
        counts = [min(size, ceil(self.ratio * size - ROUNDING)) for size in minorities.tolist()]
        self._check_size(len(data.Y), counts)
        X = compact(data.X[:, self.features_])
        # Distances ignore a shift, and single-precision k-means needs dense rows near the origin.
        self.origin_ = np.zeros(X.shape[1]) if sparse.issparse(X) else X.mean(axis=0)
        X = X if sparse.issparse(X) else X - self.origin_
        key = ("LIFT centres", self.ratio, self.random_state)
        self.centres_ = data.shared(key, lambda: _centres(X, data.Y, counts, self.random_state))

        lengths, rng = squared_lengths(X), np.random.default_rng(derive_seed(self.random_state, "Platt"))
        self.weights_: list[np.ndarray] = []
        self.offsets_: np.ndarray = np.where(positives > 0, np.inf, -np.inf)
        for label, centres in enumerate(self.centres_):
            self.weights_.append(np.zeros(centres.shape[1]))
            if counts[label]:
                positive, F = data.Y[:, label] == 1, _distances(X, lengths, centres).T
                w, b = linear_svm(F, positive, self.cost)
                margins = w @ F + b if self.calibrate else _out_of_fold(F, positive, self.cost, rng)
                slope, offset = platt(margins, positive)
                self.weights_[label], self.offsets_[label] = slope * w, slope * b + offset

    def _logits(self, X: Matrix) -> np.ndarray:
        logits = np.tile(self.offsets_, (X.shape[0], 1))
        width = max(len(self.features_) if self.origin_.any() else 0, *map(len, self.weights_))
        unfilled = np.delete(np.arange(X.shape[1]), self.features_)
        for rows in row_blocks(X.shape[0], width, cells=MEMORY_CELLS):
            block = X[rows]
            known = block[:, self.features_]
            known = np.asarray(known - self.origin_) if self.origin_.any() else compact(known)
            lengths = squared_lengths(known) + squared_lengths(block[:, unfilled])
            for label, (centres, w) in enumerate(zip(self.centres_, self.weights_, strict=True)):
                logits[rows, label] += _distances(known, lengths, centres) @ w
        return logits

    def _check_size(self, rows: int, counts: list[int]) -> None:
        most, total, features = 2 * max(counts), 2 * sum(counts), len(self.features_)
        if rows * most > MAX_DISTANCES or features * total > MAX_CENTRE_CELLS:
            raise Declined(
                f"it needs dense matrices of {rows:,} x {most:,} distances and {features:,} x {total:,} "
                f"centres; the limits are {MAX_DISTANCES:,} and {MAX_CENTRE_CELLS:,} values, so lower `ratio`"
            )


def _centres(X: Matrix, Y: np.ndarray, counts: list[int], seed: int) -> list[np.ndarray]:
    """For each label, its positive and then its negative centres, started from random distinct rows."""
    rng, X = np.random.default_rng(seed), X.astype(np.float32)
    # Equal rows have equal projections on a random direction, and other rows almost never do.
    identities = np.unique(X @ rng.random(X.shape[1]), return_inverse=True)[1]
    found = []
    for label, count in enumerate(counts):
        sides = [np.empty((X.shape[1], 0), dtype=np.float32)]
        for side in (1, 0) if count else ():
            rows = np.flatnonzero(Y[:, label] == side)
            distinct = np.unique(identities[rows], return_index=True)[1]
            starts = rng.choice(np.sort(distinct), min(count, len(distinct)), replace=False)
            sides.append(kmeans(X[rows], starts, tolerance=KMEANS_TOLERANCE).centres.T)
        found.append(np.hstack(sides))
    return found


def _out_of_fold(F: np.ndarray, positive: np.ndarray, cost: float, rng: np.random.Generator) -> np.ndarray:
    """Each row's margin from an SVM that did not see it; ±1 where the other rows have one class."""
    margins, folds = np.empty(len(positive)), rng.permutation(len(positive)) % PLATT_FOLDS
    for held in (folds == fold for fold in range(PLATT_FOLDS)):
        seen = positive[~held]
        if seen.all() or not seen.any():
            margins[held] = 1 if seen.all() else -1
        else:
            w, b = linear_svm(F[:, ~held], seen, cost)
            margins[held] = w @ F[:, held] + b
    return margins


def _distances(X: Matrix, lengths: np.ndarray, centres: np.ndarray) -> np.ndarray:
    squared = squared_distances(X, centres.T.astype(np.float64), lengths)
    return np.sqrt(squared, out=squared)
