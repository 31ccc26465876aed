"""Random k-labelsets."""

from dataclasses import dataclass
from math import ceil, comb
from typing import ClassVar

import numpy as np

from mlcbench.methods.standard.base_learner import Transformation
from mlcbench.methods.standard.powersets import Powersets
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count


@dataclass(kw_only=True, eq=False)
class RAkEL(Transformation):
    """score(x, l) = the share of the subsets holding l whose label-powerset classifier votes for it.

    There are `passes` × L distinct subsets of k labels, or all that exist. A label needs a majority.
    Votes take few values, so rankings tie; `soft` averages the classifiers' probabilities instead.
    """

    k: Count = 3
    passes: Count = 2
    soft: bool = False

    source: ClassVar[str] = "Tsoumakas, Katakis and Vlahavas, IEEE TKDE 2011"

    def learn(self, data: Training) -> None:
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
        return scores > self.cut
