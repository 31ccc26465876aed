"""The floor that any method should beat."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.data.features import Features, count_rows
from mlcbench.methods.base import Method
from mlcbench.methods.training import Training
from mlcbench.preprocess.preparation import TextForm


@dataclass(kw_only=True, eq=False)
class Prior(Method):
    """score(x, l) = the share of positives among the known training values of label l, whatever x is."""

    scale: str = "none"

    text_as: ClassVar[TextForm] = "raw"
    masks_unknown: ClassVar[bool] = True

    def learn(self, data: Training) -> None:
        known = len(data.Y) if data.known is None else data.known.sum(axis=0)
        self.shares_ = data.Y.sum(axis=0) / np.maximum(known, 1)

    def scores(self, X: Features) -> np.ndarray:
        return np.tile(self.shares_, (count_rows(X), 1))
