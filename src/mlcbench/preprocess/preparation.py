"""The steps from raw features to what a method learns from. Every stage and the Python API use these."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from mlcbench.data.features import Column, Features, Form, Inputs, Kind, form_of
from mlcbench.preprocess.steps import Step, make_step

TextForm: TypeAlias = Literal["tfidf", "tokens", "raw"]


@dataclass(eq=False)
class Preparation:
    """Chooses, fits and applies the steps for each column. The fields are the Method's of the same names."""

    scale: str
    pca: float | None
    text_as: TextForm
    tokens: dict[str, Any] | None
    encoders: dict[str, str] | None = None

    def encoded_kind(self, X: Features) -> Kind:
        """The kind of data that X is once its encoders have run."""
        inputs = Inputs.of(X)
        tables = {name: np.empty((0, 1)) for name, one in inputs.named.items() if self._encoder(form_of(one))}
        kind = replace(inputs, named={**inputs.named, **tables}).kind
        return "dense" if (inputs.kind, kind) == ("mixed", "views") else kind

    def fit_transform(self, X: Features) -> Features:
        """Fit the steps on training rows, and give those rows back prepared."""
        inputs = Inputs.of(X)
        joins_words = (
            self.encoded_kind(X) == "mixed" and self.text_as == "tfidf" and not self._encoder("text")
        )
        self.steps_ = {name: self._steps_for(form_of(one), joins_words) for name, one in inputs.named.items()}
        return self._applied(inputs, fitting=True)

    def transform(self, X: Features) -> Features:
        """Any rows, prepared like the training rows. They may lack some of the views."""
        return self._applied(Inputs.of(X), fitting=False)

    def artefacts(self) -> dict[str, dict[str, Any]]:
        """For each view reduced by PCA, the dimensions and the share of variance kept."""
        table: dict[str, list[str | float]] = {}
        for name, steps in self.steps_.items():
            if summary := steps and steps[-1].summary():
                for key, value in ({"view": name} | summary).items():
                    table.setdefault(key, []).append(value)
        return {"pca": table} if table else {}

    def _encoder(self, form: Form) -> str | None:
        return None if (form, self.text_as) == ("text", "raw") else (self.encoders or {}).get(form)

    def _steps_for(self, form: Form, joins_words: bool) -> list[Step]:
        if model := self._encoder(form):
            steps = [make_step("encoder", {"form": form, "model": model}), *self._steps_for("table", False)]
            if joins_words and self.scale == "auto":  # or a thousand columns would drown TF-IDF's unit rows
                steps.insert(2, make_step("scale", {"scale": "unit"}))
            return steps
        if form == "table":
            step = make_step("scale", {"scale": self.scale})
        elif form == "image" or self.text_as == "raw":
            return []
        else:
            step = make_step(self.text_as, self.tokens if self.text_as == "tokens" else None)
        if self.pca and step.gives == (pca := make_step("pca", {"share": self.pca})).takes:
            return [step, pca]
        return [step]

    def _applied(self, inputs: Inputs, fitting: bool) -> Features:
        prepared: dict[str, Column] = {}
        for name, steps in self.steps_.items():
            if (column := inputs.named.get(name)) is None:
                continue
            for step in steps:
                column = step.fit_transform(column) if fitting else step.transform(column)
            prepared[name] = column
        if inputs.kind != "mixed" or any(form_of(column) != "table" for column in prepared.values()):
            return Inputs(prepared, paired=inputs.paired).features
        if any(map(sparse.issparse, prepared.values())) or self.encoded_kind(inputs.features) == "mixed":
            return sparse.hstack([sparse.csr_matrix(column) for column in prepared.values()], format="csr")
        return np.hstack([np.asarray(column) for column in prepared.values()])
