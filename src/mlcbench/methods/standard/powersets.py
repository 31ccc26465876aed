"""Classifiers whose classes are the label combinations seen in training."""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from mlcbench.methods.standard.base_learner import Transformation
from mlcbench.methods.training import Training
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.design import Design
from mlcbench.numerics.logistic import fit_multinomial
from mlcbench.numerics.matrices import Matrix


class Powersets:
    """One multi-class classifier for each of the `subsets` of label numbers, by the method's base learner."""

    def __init__(self, method: Transformation, data: Training, subsets: list[np.ndarray]) -> None:
        self.subsets = subsets
        self.memberships = np.bincount(np.concatenate(subsets))
        found = [_combinations(data.Y[:, subset]) for subset in subsets]
        self.combinations = [combinations for combinations, _ in found]
        classes = np.column_stack([numbers for _, numbers in found])
        self.linear = None
        if method.base is None:
            design = data.shared("design", lambda: Design(data.X))
            self.linear = fit_multinomial(design, classes, method.C_, method.tolerance_)
        else:
            self.fitted = [method.fit_base(data.X, numbers) for numbers in classes.T]

    def votes(self, X: Matrix, soft: bool, empty_above: float = 0) -> np.ndarray:
        """Each label's mean, over its subsets, of the likeliest combination; if soft, of the marginal."""
        votes = np.zeros((X.shape[0], len(self.memberships)))
        for rows in row_blocks(len(votes), sum(map(len, self.combinations)), cells=MEMORY_CELLS):
            each = self._class_scores(X[rows], soft or empty_above > 0)
            for subset, combinations, scores in zip(self.subsets, self.combinations, each, strict=True):
                if empty_above:
                    scores = np.where(combinations.any(axis=1) | (scores > empty_above), scores, 0)
                votes[rows, subset] += scores @ combinations if soft else combinations[scores.argmax(axis=1)]
        return np.minimum(votes / self.memberships, 1)

    def _class_scores(self, X: Matrix, as_probabilities: bool) -> Iterator[np.ndarray]:
        widths = list(map(len, self.combinations))
        if self.linear is None:
            yield from (fitted.probabilities(X, n) for fitted, n in zip(self.fitted, widths, strict=True))
        else:
            for logits in np.split(self.linear.logits(X), np.cumsum(widths)[:-1], axis=1):
                yield softmax(logits, axis=1) if as_probabilities else logits


def _combinations(Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, and each row's number among them."""
    packed = np.ascontiguousarray(np.packbits(Y, axis=1))
    keys = packed if packed.shape[1] == 1 else packed.view(f"V{packed.shape[1]}")
    _, firsts, numbers = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    return Y[firsts], numbers.astype(np.int32)
