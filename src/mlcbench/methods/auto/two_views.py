"""`auto` for two views: a model for each, so that either is scored without its partner."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from mlcbench.data.features import Inputs, Views
from mlcbench.errors import Declined
from mlcbench.methods.bimodal.two_views import best_class, is_exclusive
from mlcbench.methods.training import Training

if TYPE_CHECKING:
    from mlcbench.methods.auto.auto import Auto

LEAST_PROBABILITY = 1e-12  # keeps a row's sum above 0


@dataclass(eq=False)
class ViewModels:
    """If each training row has exactly one class, a row's probabilities sum to 1 and its best is chosen."""

    models: dict[str, "Auto"]
    exclusive: bool

    @classmethod
    def fit(cls, auto: "Auto", data: Training[Views]) -> Self:
        """Fit a copy of `auto` on each view, with half of any time budget."""
        if len(data.X.named) != 2:
            raise Declined(f"it takes two views, and this data has {len(data.X.named)}")
        budget = auto.time_budget and auto.time_budget / 2
        models = {name: replace(auto, time_budget=budget) for name in data.X.named}
        for name, model in models.items():
            model.learn(replace(data, X=data.X[name], validation=None))
        return cls(models, is_exclusive(data))

    def scores(self, X: Inputs) -> dict[str, np.ndarray]:
        """The probabilities from each view that X has."""
        scores = {name: model.scores(X[name]) for name, model in self.models.items() if name in X.named}
        if self.exclusive:
            for part in scores.values():
                part += LEAST_PROBABILITY
                part /= part.sum(axis=1, keepdims=True)
        return scores

    def decide(self, X: Inputs, scores: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The labels that each view gives."""
        return {
            name: best_class(part) if self.exclusive else self.models[name].decide(X[name], part)
            for name, part in scores.items()
        }
