"""ML-ROS (Charte, Rivera, del Jesus and Herrera, Neurocomputing 163, 2015)."""

from collections import deque
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import between
from mlcbench.resample.base import Resampler, Resampling
from mlcbench.resample.minority import Minority


@dataclass(kw_only=True)
class MLROS(Resampler):
    """Clone a random row of each minority label in turn, until `percent` of the rows have been added.

    A label retires once its IRLbl has fallen to the original MeanIR, so fewer rows may be added.
    """

    percent: Annotated[float, between(0, 1000)] = 25

    def draw(self, X: Matrix, Y: np.ndarray) -> Resampling:
        budget = int(len(Y) * self.percent / 100)
        rng, minority = np.random.default_rng(self.random_state), Minority(Y)
        turns = deque(minority.carriers().items())
        cloned: list[int] = []
        while turns and len(cloned) < budget:
            label, carriers = turns.popleft()
            if label in minority:
                row = carriers[int(rng.random() * len(carriers))]
                cloned.append(row)
                minority.add(Y[row])
                turns.append((label, carriers))
        rows = np.array(cloned, dtype=np.intp)
        return Resampling(rows[:0], X[rows], Y[rows], list(rows[:, None]))
