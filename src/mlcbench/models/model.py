"""A fitted method together with all that labelling a new file needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcbench import __version__
from mlcbench.data.features import Features
from mlcbench.data.frames import column_names, is_frame
from mlcbench.data.predictions import Predictions
from mlcbench.evaluate.decisions import decide
from mlcbench.evaluate.rules import Decision
from mlcbench.methods.base import Method, Scores
from mlcbench.methods.output import lists_best, shortlists
from mlcbench.models.parts import holds_training_rows
from mlcbench.models.scikit_learn import guarding

TRAINING_ROWS_NOTICE = (
    "This model holds rows of its training data. Share it only as you would share that data."
)


@dataclass(frozen=True)
class Origin:
    """Where a model came from. What is not known is None."""

    study: str | None = None
    dataset: str | None = None
    data_checksum: str | None = None  # of the data that it learned from
    mlcbench: str | None = __version__  # the version that fitted it


@dataclass(eq=False, repr=False)
class Model:
    """A fitted method, with the names of its labels, the columns of its data and its decision rule."""

    method: Method  # fitted, with its preprocessing
    label_names: list[str]
    layout: dict[str, Any] = field(default_factory=dict)  # the columns of the file that it learned from
    decision: Decision | Mapping[str, Any] = field(default_factory=Decision)
    origin: Origin = field(default_factory=Origin)
    scikit_learn: str | None = field(default=None, init=False)  # the version that saved its estimators

    @property
    def holds_training_rows(self) -> bool:
        """Whether rows of the training data, or numbers that stand for single rows, are part of it."""
        return holds_training_rows(self.method)

    @property
    def notice(self) -> str | None:
        """What whoever passes the model on should know, if anything."""
        return TRAINING_ROWS_NOTICE if self.holds_training_rows else None

    def scores_and_decisions(self, X: object) -> tuple[Scores, Scores]:
        """The scores of raw rows (None if the method has none) and the 0/1 matrix of chosen labels."""
        return self._scores_and_decisions(self._prepared(X))

    def _scores_and_decisions(self, prepared: Features) -> tuple[Scores, Scores]:
        with guarding(self):
            scores, own = self.method.scores_and_decisions(prepared)
        decision = Decision.of(self.decision)
        if decision.rule == "own" or scores is None or isinstance(scores, dict):
            return scores, own
        return scores, decide(
            decision, Predictions(np.arange(scores.shape[0]), scores), self.method.lineage
        ).decisions()

    def shortlists(self, X: object) -> Predictions:
        """Each raw row's 100 best labels with their scores, and the chosen labels as a sparse matrix."""
        return self._shortlists(self._prepared(X))

    def _shortlists(self, prepared: Features) -> Predictions:
        with guarding(self):
            own = shortlists(self.method, prepared, len(self.label_names))
        return decide(Decision.of(self.decision), own, self.method.lineage)

    def decision_function(self, X: object) -> Scores:
        """A score for each row and label."""
        with guarding(self):
            return self.method.decision_function(self._features(X))

    def predict(self, X: object) -> Scores:
        """A 0/1 matrix of the labels that the decision rule chooses."""
        if lists_best(prepared := self._prepared(X), len(self.label_names)):
            return self._shortlists(prepared).decisions()
        return self._scores_and_decisions(prepared)[1]

    def top_k(self, X: object, k: int) -> tuple[Scores, Scores]:
        """The positions of each row's k best labels, best first, and their scores."""
        with guarding(self):
            return self.method.top_k(self._features(X), k)

    @property
    def predict_proba(self) -> Callable[[object], Scores]:
        """Each label's probability for each row. A model has this only if its method has."""
        probabilities = self.method.predict_proba
        return guarding(self)(lambda X: probabilities(self._features(X)))

    @property
    def classes_(self) -> np.ndarray:
        """As the method's, for scikit-learn's tools."""
        return self.method.classes_

    @property
    def n_features_in_(self) -> int:
        """As the method's, for scikit-learn's tools."""
        return self.method.n_features_in_

    def _prepared(self, X: object) -> Features:
        with guarding(self):
            return self.method.transformed(self._features(X))

    def _features(self, X: Any) -> object:
        """A data frame is read as a new file would be, so that its columns match by name."""
        if not (self.layout and is_frame(X) and column_names(X)):
            return X
        from mlcbench.data.loading import for_every_row, load_like

        return load_like(X, for_every_row(self.layout)).X

    def __repr__(self) -> str:
        facts = [type(self.method).__name__, f"{len(self.label_names):,} labels"]
        facts += [f"{name}={value!r}" for name, value in vars(self.origin).items() if value]
        return f"Model({', '.join(facts + ['holds training rows'] * self.holds_training_rows)})"
