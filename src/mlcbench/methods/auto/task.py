"""What every member is given: the labels, the rows to score out of sample, and the deadline."""

import time
from functools import cached_property
from typing import Literal, Protocol, TypeAlias, TypeVar

import numpy as np

from mlcbench.data.labels import UNKNOWN

FOLDS = 5
HELD_ROWS = 8_000, 16_000  # more rows than this teach the last layer little
HELD_POSITIVES = 500  # of the median label
HELD_CELLS, FEWEST_HELD_ROWS = 16_000_000, 1000  # with many labels

ScoreKind: TypeAlias = Literal["share", "estimate", "logit", "margin"]
Form = TypeVar("Form", contravariant=True)


class OutOfTime(Exception):
    """The time budget ended during a fit."""


def check_deadline(deadline: float) -> None:
    """Raise OutOfTime once `time.monotonic()` has passed the deadline."""
    if time.monotonic() > deadline:
        raise OutOfTime


class Member(Protocol[Form]):
    """One of the models under the last layer. Both methods give a list of rows x labels arrays."""

    @property
    def forms(self) -> tuple[ScoreKind, ...]:
        """What each array holds."""

    def fit(self, X: Form, task: "Task") -> list[np.ndarray]:
        """Learn from the rows X, and score each of `task.held` without the help of that row's unit."""

    def scores(self, X: Form) -> list[np.ndarray]:
        """Score new rows."""


class Task:
    """Rows of one unit, such as one patient's, are always left out together.

    Small data is cut into five folds that are all held out in turn. Of large data only enough folds are
    held out to fill HELD_ROWS, so a member that is fitted once for each fold is fitted once in all.

    Args:
        labels: Rows x labels: 1, 0 or UNKNOWN.
        units: A number for each row.
        real: False for the rows that a resampler added, which are never scored.
        seed: Of all random choices.
        deadline: The `time.monotonic()` at which the fit is abandoned.
    """

    def __init__(
        self, labels: np.ndarray, units: np.ndarray, real: np.ndarray, seed: int, deadline: float = np.inf
    ) -> None:
        self.labels, self.deadline = labels, deadline
        self.Y = np.maximum(labels, 0)
        self.rng = np.random.default_rng(seed)
        rows = len(labels)
        self.units = np.unique(units, return_inverse=True)[1]
        if self.units.max() == 0:  # a single unit cannot be left out
            self.units = np.arange(rows)
        wanted = int(np.clip(HELD_POSITIVES / max(np.median(self.prior), 1e-9), *HELD_ROWS))
        wanted = min(wanted, max(FEWEST_HELD_ROWS, HELD_CELLS // labels.shape[1]))
        count = min(self.units.max() + 1, max(FOLDS, rows // wanted))
        self.fold = self.rng.permutation(self.units.max() + 1)[self.units] % count
        self.folds = int(np.clip(round(count * wanted / rows), 1, count))
        held = np.flatnonzero((self.fold < self.folds) & real)
        held = held if len(held) else np.flatnonzero(self.fold < self.folds)
        self.held = np.sort(self.rng.permutation(held)[: 2 * wanted])
        self.held_labels = labels[self.held]

    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each held fold, which rows to fit on, and which of `held` to score."""
        return [(self.fold != fold, self.fold[self.held] == fold) for fold in range(self.folds)]

    def blank(self) -> np.ndarray:
        """Zeros, for the held rows' scores."""
        return np.zeros((len(self.held), self.labels.shape[1]), np.float32)

    @cached_property
    def known_share(self) -> np.ndarray:
        """The share of the rows on which each label is known."""
        return (np.maximum((self.labels != UNKNOWN).sum(axis=0), 1) / len(self.labels)).astype(np.float32)

    @cached_property
    def prior(self) -> np.ndarray:
        """Each label's share of positives where it is known."""
        return self.Y.mean(axis=0, dtype=np.float32) / self.known_share

    def check_time(self) -> None:
        """Raise OutOfTime past the deadline."""
        check_deadline(self.deadline)
