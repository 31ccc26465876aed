"""Kernel ridge regression: exact on small data, and on landmarks (Nyström's method) on large data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import blas, lapack

from mlcbench.methods.auto.task import ScoreKind, Task
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.distances import Distances, gaussian_kernel
from mlcbench.numerics.matrices import Matrix

NEIGHBOURS = 30
PRIOR_VOTE = 0.02  # the prior's weight among the neighbours
JITTER = 0.01  # on the diagonal of the landmarks' kernel, which copies of a row make singular
BLOCK_ROWS = 512  # whose distances are held at once


@dataclass(eq=False)
class ExactKernel:
    """f = k(x, X) (K + λI)⁻¹ (Y − prior) + prior,  with k(x, z) = exp(−γ d²(x, z)) + 1.

    γ is `gamma` over the mean d² between training rows, and λ is `ridge`.
    Leaving out the unit G changes its residuals to ((K + λI)⁻¹_GG)⁻¹ α_G, so one factorisation scores
    every row out of sample. With `neighbours`, the same products also give a vote of the nearest rows.
    """

    gamma: float
    ridge: float
    neighbours: bool = False

    @property
    def forms(self) -> tuple[ScoreKind, ...]:
        """See Member."""
        return ("estimate", "share") if self.neighbours else ("estimate",)

    def fit(self, X: Matrix, task: Task) -> list[np.ndarray]:
        """See Member."""
        self.distances, self.prior = Distances(X, np.float32, centred=False), task.prior
        self.positives = sparse.csr_matrix(task.Y / task.known_share)
        K, votes = np.empty((len(task.Y), len(task.Y)), np.float32), []
        for rows in _blocks(len(K)):
            task.check_time()
            K[rows], cosines = self._similarities(X[rows])
            if cosines is not None:
                cosines[task.units[rows, None] == task.units] = -1
                votes.append(self._vote(cosines))
        np.fill_diagonal(K, 2 + self.ridge)
        factor, failed = lapack.spotrf(K.T, lower=True, overwrite_a=True)
        if failed:
            raise FloatingPointError("the kernel matrix is not positive definite")
        task.check_time()
        root = lapack.strtri(factor, lower=True, overwrite_c=True)[0]  # rootᵀ root = (K + λI)⁻¹
        targets = _targets(task, slice(None))
        self.weights = root.T @ (root @ targets)
        residuals = self.weights / np.einsum("ij,ij->j", root, root)[:, None]
        for unit in np.flatnonzero(np.bincount(task.units) > 1):
            together = np.flatnonzero(task.units == unit)
            columns = root[:, together]
            residuals[together] = np.linalg.solve(columns.T @ columns, self.weights[together])
        held = [targets - residuals + self.prior, *([np.vstack(votes)] if votes else [])]
        return [scores[task.held] for scores in held]

    def scores(self, X: Matrix) -> list[np.ndarray]:
        """See Member."""
        kernel, cosines = self._similarities(X)
        return [kernel @ self.weights + self.prior, *([] if cosines is None else [self._vote(cosines)])]

    def _similarities(self, X: Matrix) -> tuple[np.ndarray, np.ndarray | None]:
        distances = self.distances
        squared, cosines = (
            distances.squared_and_cosines(X) if self.neighbours else (distances.squared(X), None)
        )
        return _kernel(squared, self.gamma / distances.mean_square), cosines

    def _vote(self, cosines: np.ndarray) -> np.ndarray:
        """A row's weight is how far its cosine exceeds the last neighbour's, so ties cannot matter."""
        last = max(cosines.shape[1] - 1 - NEIGHBOURS, 0)
        least = np.partition(cosines, last, axis=1)[:, last]
        rows, near = np.divmod(np.flatnonzero(cosines > least[:, None]), cosines.shape[1])
        weights = sparse.csr_matrix((cosines[rows, near] - least[rows], (rows, near)), cosines.shape)
        sums = (weights @ self.positives).toarray() + PRIOR_VOTE * self.prior
        return sums / (np.asarray(weights.sum(axis=1)) + PRIOR_VOTE)


@dataclass(eq=False)
class LandmarkKernel:
    """minimise ‖K_XZ α − (Y − prior)‖² + λ αᵀ K_ZZ α  over `landmarks` random rows Z, with the same kernel.

    A held fold is scored by taking its share out of the normal equations.
    """

    gamma: float
    ridge: float
    landmarks: int

    @property
    def forms(self) -> tuple[ScoreKind, ...]:
        """See Member."""
        return ("estimate",)

    def fit(self, X: Matrix, task: Task) -> list[np.ndarray]:
        """See Member."""
        landmarks = X[np.sort(task.rng.permutation(len(task.Y))[: self.landmarks])]
        self.distances, self.prior = Distances(landmarks, np.float32, centred=False), task.prior
        penalty = self.ridge * (self._features(landmarks) + JITTER * np.eye(landmarks.shape[0]))
        parts = [self._equations(X, task, task.fold == fold) for fold in range(task.folds)]
        gram, moments = self._equations(X, task, task.fold >= task.folds)
        gram += penalty + sum(part[0] for part in parts)
        moments += sum(part[1] for part in parts)
        held = task.blank()
        for (own_gram, own_moments), (_, scored) in zip(parts, task.splits(), strict=True):
            task.check_time()
            self.weights = _solve(gram - own_gram, moments - own_moments)
            places = np.flatnonzero(scored)
            for block in _blocks(len(places)):
                held[places[block]] = self.scores(X[task.held[places[block]]])[0]
        self.weights = _solve(gram, moments)
        return [held]

    def scores(self, X: Matrix) -> list[np.ndarray]:
        """See Member."""
        return [(self._features(X) @ self.weights).astype(np.float32) + self.prior]

    def _features(self, X: Matrix) -> np.ndarray:
        # The normal equations square the condition number, which single precision cannot carry.
        return _kernel(self.distances.squared(X), self.gamma / self.distances.mean_square).astype(np.float64)

    def _equations(self, X: Matrix, task: Task, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size, rows = len(self.distances.lengths), np.flatnonzero(chosen)
        gram, moments = np.zeros((size, size), order="F"), np.zeros((size, task.Y.shape[1]))
        for block in _blocks(len(rows)):
            task.check_time()
            features = self._features(X[rows[block]])
            gram = blas.dsyrk(1.0, features.T, beta=1.0, c=gram, overwrite_c=True)
            moments += features.T @ _targets(task, rows[block])
        return gram, moments


def _kernel(squared: np.ndarray, gamma: float) -> np.ndarray:
    """Overwrites the squared distances. The added 1 gives the regression an intercept."""
    return np.add(gaussian_kernel(squared, gamma), 1, out=squared)


def _targets(task: Task, rows: np.ndarray | slice) -> np.ndarray:
    """Centred labels. An unknown one is 0, and the known ones are enlarged to make up for it."""
    return (task.Y[rows] - task.prior) * (task.labels[rows] >= 0) / task.known_share


def _solve(upper: np.ndarray, right: np.ndarray) -> np.ndarray:
    return linalg.cho_solve(linalg.cho_factor(upper, check_finite=False), right, check_finite=False)


def _blocks(rows: int) -> Iterator[slice]:
    return row_blocks(rows, 1, cells=BLOCK_ROWS)
