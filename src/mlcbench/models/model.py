"""A fitted method together with all that labelling a new file needs."""

from dataclasses import dataclass, field
from typing import Any

from mlcbench.evaluate.decisions import choose
from mlcbench.methods.base import Method, Scores


@dataclass(eq=False)
class Model:
    method: Method  # fitted, with its preprocessing
    label_names: list[str]
    layout: dict[str, Any] = field(default_factory=dict)  # the columns of the file that it learned from
    decision: dict[str, Any] = field(default_factory=lambda: {"rule": "own"})

    def scores_and_decisions(self, X: Any) -> tuple[Scores, Scores]:
        scores, own = self.method.scores_and_decisions(self.method.transformed(X))
        return scores, own if scores is None else choose(self.decision, scores, own)

    def decision_function(self, X: Any) -> Scores:
        return self.method.decision_function(X)

    def predict(self, X: Any) -> Scores:
        return self.scores_and_decisions(X)[1]
