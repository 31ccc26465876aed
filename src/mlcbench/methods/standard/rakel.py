"""Random k-labelsets."""

from dataclasses import dataclass
from math import ceil, comb
from typing import ClassVar

import numpy as np

from mlcbench.methods.standard.base_learner import ThresholdTransformation
from mlcbench.methods.standard.powersets import Powersets
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count


@dataclass(kw_only=True, eq=False)
class RAkEL(ThresholdTransformation):
    """score(x, l) = the mean, over the subsets that hold l, of its probability by their label powersets.

    There are `passes` × L distinct subsets of k labels, or all that exist. Without `soft`, each powerset
    casts a vote, and a label needs a majority. Votes take few values, so their rankings tie.
    """

    k: Count = 3
    passes: Count = 2
    soft: bool = True

    authors: ClassVar[dict[str, object]] = ThresholdTransformation.authors | {"soft": False}
    source: ClassVar[str] = "Tsoumakas, Katakis and Vlahavas, IEEE TKDE 2011"

    @property
    def gives_probabilities(self) -> bool:  # type: ignore[override]
        """False for votes too."""
        return self.soft and super().gives_probabilities

    def learn(self, data: Training) -> None:
        self.learn_c(data)
        if not self.soft:
            self.threshold_ = self.cut
        subsets = self.subsets(data.Y, min(self.k, data.Y.shape[1]))
        self.powersets_ = Powersets(self, data, [np.array(subset) for subset in subsets])

    def subsets(self, Y: np.ndarray, k: int) -> list[tuple[int, ...]]:
        """Shuffles of the labels are dealt into subsets, so that no label is left without a vote."""
        labels = Y.shape[1]
        wanted = min(self.passes * labels, comb(labels, k))
        rng = np.random.default_rng(self.random_state)
        drawn: dict[tuple[int, ...], None] = {}
        while len(drawn) < wanted:
            hands = np.resize(rng.permutation(labels), (ceil(labels / k), k))
            drawn |= dict.fromkeys(map(tuple, np.sort(hands).tolist()))
        return list(drawn)[:wanted]

    def scores(self, X: Matrix) -> np.ndarray:
        return self.powersets_.votes(X, self.soft)

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        return scores > self.threshold_in_use()
