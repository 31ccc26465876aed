"""The floor that any method should beat."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.data.features import Features, count_rows
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.preprocess.preparation import TextForm


@dataclass(kw_only=True, eq=False)
class Prior(PresetMethod):
    """score(x, l) = the share of positives among the known training values of label l, whatever x is."""

    scale: str = "none"

    text_as: ClassVar[TextForm] = "raw"
    masks_unknown: ClassVar[bool] = True

    def learn(self, data: Training) -> None:
        unknown = 0 if data.truth.unknown is None else data.truth.unknown.getnnz(axis=0)
        self.shares_ = data.truth.positives.getnnz(axis=0) / np.maximum(len(data.truth) - unknown, 1)

    def scores(self, X: Features) -> np.ndarray:
        return np.tile(self.shares_, (count_rows(X), 1))
