"""What every resampler shares: the record of the rows that it adds and drops."""

from dataclasses import dataclass

import numpy as np

from mlcbench.data.features import stack_rows
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import check_parameters


@dataclass(frozen=True, eq=False)
class Resampling:
    """A change to the training rows. Row numbers count from the first training row."""

    dropped: np.ndarray  # sorted row numbers
    X: Matrix  # the added rows
    Y: np.ndarray  # their labels
    # For each added row, the original rows that its features or labels came from; the seed row first.
    origins: list[np.ndarray]

    def kept(self, rows: int) -> np.ndarray:
        """The numbers of those that stay, of so many original rows."""
        return np.delete(np.arange(rows), self.dropped)

    def apply(self, X: Matrix, Y: np.ndarray) -> tuple[Matrix, np.ndarray]:
        """The kept rows in their order, then the added ones."""
        if len(self.dropped):
            kept = self.kept(len(Y))
            X, Y = X[kept], Y[kept]
        return stack_rows([X, self.X]), np.concatenate([Y, self.Y])


@dataclass(kw_only=True)
class Resampler:
    """A subclass is a dataclass of its parameters that writes `draw`."""

    random_state: int = 0  # seeds its draws

    def __post_init__(self) -> None:
        check_parameters(self, "resample: ")

    def draw(self, X: Matrix, Y: np.ndarray) -> Resampling:
        """Choose the rows to add and drop. Y may hold unknown labels."""
        raise NotImplementedError

    def fit_resample(self, X: Matrix, Y: np.ndarray) -> tuple[Matrix, np.ndarray]:
        """The features and labels of the kept rows, then of the added ones."""
        return self.draw(X, Y).apply(X, Y)
