"""The floor that any method should beat."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.data.features import Features, Inputs, Kind, count_rows
from mlcbench.data.predictions import TopK
from mlcbench.methods.base import Scores
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.preprocess.preparation import TextForm


@dataclass(kw_only=True, eq=False)
class Prior(PresetMethod):
    """score(x, l) = the share of positives among the known training values of label l, whatever x is.

    Of two views, each gets these scores.
    """

    scale: str = "none"

    takes: ClassVar[tuple[Kind, ...]] = (*PresetMethod.takes, "views")
    text_as: ClassVar[TextForm] = "raw"
    masks_unknown: ClassVar[bool] = True
    gives_probabilities: ClassVar[bool] = True
    finds_best_labels: ClassVar[bool] = True
    scores_views_alone: ClassVar[bool] = True

    def encoders_used(self) -> dict[str, str]:
        return {}

    def check_kind(self, kind: Kind) -> None:
        """It looks at no features, so images need no encoder."""

    def learn(self, data: Training) -> None:
        unknown = 0 if data.truth.unknown is None else data.truth.unknown.getnnz(axis=0)
        self.shares_ = data.truth.positives.getnnz(axis=0) / np.maximum(len(data.truth) - unknown, 1)

    def scores(self, X: Features) -> Scores:
        inputs = Inputs.of(X)
        scores = np.tile(self.shares_, (len(inputs), 1))
        return dict.fromkeys(inputs.named, scores) if inputs.kind == "views" else scores

    def best_labels(self, X: Features, k: int) -> TopK:
        best, copies = TopK.of(self.shares_[None], k), (count_rows(X), 1)
        return TopK(np.tile(best.labels, copies), np.tile(best.scores, copies), best.width)

    def decide(self, X: Features, scores: Scores) -> Scores:
        if isinstance(scores, dict):
            return {view: values >= self.cut for view, values in scores.items()}
        return scores >= self.cut
