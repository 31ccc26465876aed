"""What methods for two views share: the paper's features, and how they read the labels."""

from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

import numpy as np

from mlcbench.data.features import Views
from mlcbench.errors import Declined
from mlcbench.methods.base import Scores
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix

ViewModel = TypeVar("ViewModel")
PAPER = "Wu, Kong, Wang, Sun, Zhai. Bimodal logistic regression and its application (in Chinese)"


@dataclass(kw_only=True, eq=False)
class TwoViewMethod(PresetMethod[Views], Generic[ViewModel]):
    """Scores each view alone, without its partner. `exclusive_` says that each row has exactly one class."""

    # How a study ranks one view's rows for a query from the other.
    retrieval: Literal["shared_class", "distance", "cosine"] = "shared_class"  # type: ignore[misc]

    authors: ClassVar[dict[str, object]] = {"scale": "none", "pca": 0.85, "retrieval": "distance"}
    takes = ("views",)
    scores_views_alone = True

    def learn_views(self, first: Matrix, second: Matrix, data: Training) -> list[ViewModel]:
        """A model for each view."""
        raise NotImplementedError

    def view_scores(self, model: ViewModel, X: Matrix) -> np.ndarray:
        """The scores that one view's model gives to that view's rows."""
        raise NotImplementedError

    def learn(self, data: Training) -> None:
        # The paper updates the image first, which is the second view here.
        names = sorted(data.X.named, key=lambda name: name == "image")
        if len(names) != 2:
            raise Declined(f"it takes two views, and this data has {len(names)}")
        self.exclusive_ = is_exclusive(data)
        models = self.learn_views(data.X[names[0]], data.X[names[1]], data)
        self.models_ = dict(zip(names, models, strict=True))

    def scores(self, X: Views) -> Scores:
        return {
            name: self.view_scores(model, X[name]) for name, model in self.models_.items() if name in X.named
        }

    def decide(self, X: Views, scores: Scores) -> Scores:
        if not self.exclusive_:
            return {name: values >= self.cut for name, values in scores.items()}
        return {name: best_class(values) for name, values in scores.items()}


def is_exclusive(data: Training) -> bool:
    """Whether each row is known to have exactly one of several classes."""
    truth = data.truth
    return truth.unknown is None and truth.shape[1] > 1 and bool((truth.positives.getnnz(axis=1) == 1).all())


def best_class(scores: np.ndarray) -> np.ndarray:
    """True at each row's highest score."""
    return scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1])
