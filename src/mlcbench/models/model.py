"""A fitted method together with all that labelling a new file needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcbench import __version__
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.evaluate.decisions import decide
from mlcbench.evaluate.rules import Decision
from mlcbench.methods.base import Method, Scores
from mlcbench.models.parts import holds_training_rows
from mlcbench.models.scikit_learn import naming_versions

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

    def scores_and_decisions(self, X: Any) -> tuple[Scores, Scores]:
        """The scores of raw rows (None if the method has none) and the 0/1 matrix of chosen labels."""
        with naming_versions(self):
            scores, own = self.method.scores_and_decisions(self.method.transformed(X))
        decision = Decision.of(self.decision)
        if decision.rule == "own" or scores is None or isinstance(scores, dict):
            return scores, own
        chosen: Any = decide(decision, Predictions(np.arange(scores.shape[0]), scores)).chosen
        return scores, chosen.astype(np.int8).toarray()

    def decision_function(self, X: Any) -> Scores:
        """A score for each row and label."""
        with naming_versions(self):
            return self.method.decision_function(X)

    def predict(self, X: Any) -> Scores:
        """A 0/1 matrix of the labels that the decision rule chooses."""
        return self.scores_and_decisions(X)[1]

    def top_k(self, X: Any, k: int) -> tuple[Scores, Scores]:
        """The positions of each row's k best labels, best first, and their scores."""
        best = TopK.of(self.decision_function(X), k)
        return best.labels, best.scores

    def __repr__(self) -> str:
        facts = [type(self.method).__name__, f"{len(self.label_names):,} labels"]
        facts += [f"{name}={value!r}" for name, value in vars(self.origin).items() if value]
        return f"Model({', '.join(facts + ['holds training rows'] * self.holds_training_rows)})"
