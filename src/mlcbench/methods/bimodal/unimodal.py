"""Baselines that train an ordinary classifier on each view, and retrieve with its posteriors."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from mlcbench.methods.bimodal.two_views import TwoViewMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.preprocess.scaling import dense_or_decline

Classifier = TypeVar("Classifier")
# For each target, the classes that training saw, and their classifier if they are two or more.
Classifiers = list[tuple[np.ndarray, Classifier | None]]


@dataclass(kw_only=True, eq=False)
class Unimodal(TwoViewMethod[Classifiers[Classifier]]):
    """One classifier of the classes if each row has exactly one; otherwise one for each label."""

    def train(self, X: np.ndarray, classes: np.ndarray) -> Classifier:
        """A classifier of `classes`, which are 0, 1, ..., at least two, and all present."""
        raise NotImplementedError

    def posteriors(self, classifier: Classifier, X: np.ndarray) -> np.ndarray:
        """P(class | x): rows x classes."""
        raise NotImplementedError

    def learn_views(self, first: Matrix, second: Matrix, data: Training) -> list[Classifiers[Classifier]]:
        targets = [data.Y.argmax(axis=1)] if self.exclusive_ else data.Y.T
        numbered = [np.unique(target, return_inverse=True) for target in targets]
        self.width_ = data.Y.shape[1] if self.exclusive_ else 2
        return [
            [(seen, self.train(X, classes) if len(seen) > 1 else None) for seen, classes in numbered]
            for X in (dense_or_decline(view, "this method") for view in (first, second))
        ]

    def view_scores(self, model: Classifiers[Classifier], X: Matrix) -> np.ndarray:
        X = dense_or_decline(X, "this method")
        posteriors = np.zeros((len(model), len(X), self.width_))
        for table, (seen, classifier) in zip(posteriors, model, strict=True):
            table[:, seen] = 1 if classifier is None else self.posteriors(classifier, X)
        return posteriors[0] if self.exclusive_ else posteriors[:, :, 1].T.copy()
