"""LP-RUS (Charte, Rivera, del Jesus and Herrera, Neurocomputing 163, 2015)."""

from dataclasses import dataclass
from math import ceil
from typing import Annotated

import numpy as np

from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import between
from mlcbench.resample.base import Resampler, Resampling


@dataclass(kw_only=True)
class LPRUS(Resampler):
    """Drop up to `percent` of the rows, at random, from the label sets that are larger than the mean.

    Those sets share the budget equally, smallest first. None shrinks below the mean size, and what one
    cannot use passes to the larger ones.
    """

    percent: Annotated[float, between(0, 100)] = 25

    def draw(self, X: Matrix, Y: np.ndarray) -> Resampling:
        budget = int(len(Y) * self.percent / 100)
        packed = np.ascontiguousarray(np.packbits(Y == 1, axis=1))
        _, sets, sizes = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), False, True, True)
        floor = ceil(sizes.mean())
        large = [group for group in np.argsort(sizes, kind="stable") if sizes[group] > floor]
        losses = np.zeros_like(sizes)
        for done, group in enumerate(large):
            losses[group] = min(sizes[group] - floor, budget // (len(large) - done))
            budget -= losses[group]
        shuffled = np.random.default_rng(self.random_state).permutation(len(Y))
        by_set = shuffled[np.argsort(sets[shuffled], kind="stable")]
        place_in_set = np.arange(len(Y)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return Resampling(np.sort(by_set[place_in_set < np.repeat(losses, sizes)]), X[:0], Y[:0], [])
