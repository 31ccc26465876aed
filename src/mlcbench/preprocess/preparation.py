"""The chain from raw features to what a method learns from. Every stage and the Python API use this one."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from scipy import sparse

from mlcbench.data.features import Features, Views, kind_of
from mlcbench.preprocess.scaling import Scaler

TextForm: TypeAlias = Literal["tfidf", "tokens", "raw"]


@dataclass(eq=False)
class Preparation:
    scale: str
    pca: float | None
    text_as: TextForm
    tokens: dict[str, Any] | None

    def fit_transform(self, X: Features) -> Features:
        self.steps_: dict[str, list[Any]] = {}
        prepared = {}
        for name, view in _named(X).items():
            self.steps_[name] = self._steps_for(view)
            for step in self.steps_[name]:
                # A step offers fit_transform where doing both at once saves work.
                both = getattr(step, "fit_transform", None)
                view = both(view) if both else step.fit(view).transform(view)
            prepared[name] = view
        return self._joined(X, prepared)

    def transform(self, X: Features) -> Features:
        prepared = {}
        for name, steps in self.steps_.items():
            prepared[name] = _named(X)[name]
            for step in steps:
                prepared[name] = step.transform(prepared[name])
        return self._joined(X, prepared)

    def artefacts(self) -> dict[str, dict[str, Any]]:
        """For each view reduced by PCA, the dimensions and the share of variance kept."""
        reduced = {name: steps[-1] for name, steps in self.steps_.items() if steps}
        reduced = {name: step for name, step in reduced.items() if hasattr(step, "retained_")}
        if not reduced:
            return {}
        return {
            "pca": {
                "view": list(reduced),
                "dimensions": [step.dimensions_ for step in reduced.values()],
                "retained": [step.retained_ for step in reduced.values()],
            }
        }

    def _steps_for(self, view: Features) -> list[Any]:
        steps: list[Any]
        if kind_of(view) != "text":
            steps = [Scaler(self.scale)]
        elif self.text_as == "raw":
            return []
        elif self.text_as == "tokens":
            from mlcbench.preprocess.tokeniser import Tokeniser

            return [Tokeniser(**(self.tokens or {}))]
        else:
            from mlcbench.preprocess.tfidf import Tfidf

            steps = [Tfidf()]
        if self.pca:
            from mlcbench.preprocess.pca import PCA

            steps.append(PCA(self.pca))
        return steps

    def _joined(self, X: Features, prepared: dict[str, Features]) -> Features:
        if not isinstance(X, Views):
            return prepared[""]
        if kind_of(X) == "mixed" and self.text_as == "tfidf":
            return sparse.hstack([sparse.csr_matrix(view) for view in prepared.values()], format="csr")
        return Views(prepared)


def _named(X: Features) -> dict[str, Features]:
    return X.named if isinstance(X, Views) else {"": X}
