"""What a method is given to learn from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mlcbench.data.dataset import UNKNOWN
from mlcbench.data.features import Features, kind_of, take_rows
from mlcbench.errors import Declined
from mlcbench.preprocess.preparation import Preparation
from mlcbench.resample.base import Resampling
from mlcbench.resample.factory import make_resampler

T = TypeVar("T")


@dataclass(eq=False)
class Training:
    """Prepared training rows: the original ones first, then any that a resampler added."""

    X: Features
    labels: np.ndarray  # int8: 1, 0 or UNKNOWN
    label_texts: list[str] | None = None
    groups: np.ndarray | None = None  # an integer for each original row
    validation: "Training | None" = None  # the data set's own validation part, if it has one
    origins: list[np.ndarray] = field(default_factory=list)  # the rows behind each added row
    checkpoints: Path | None = None  # a folder in which a long fit may keep its progress

    @cached_property
    def Y(self) -> np.ndarray:
        """0/1 labels as int8, with unknown ones as 0."""
        return np.maximum(self.labels, 0)

    @cached_property
    def known(self) -> np.ndarray | None:
        """True where a label is known; None if all are."""
        known = self.labels != UNKNOWN
        return None if known.all() else known

    @property
    def originals(self) -> int:
        """The number of leading rows that no resampler made."""
        return len(self.labels) - len(self.origins)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once what every candidate of a search needs from these rows, such as a Gram matrix."""
        store: dict[Hashable, Any] = self.__dict__.setdefault("_shared", {})
        if key not in store:
            store[key] = compute()
        return store[key]

    def prepared(self, preparation: Preparation) -> "Training":
        """Fit the preparation on these rows, and apply it to them and to the validation part."""
        X, validation = preparation.fit_transform(self.X), self.validation
        return replace(
            self, X=X, validation=validation and replace(validation, X=preparation.transform(validation.X))
        )

    def resampling(self, resampler: str | dict[str, Any], seed: int) -> Resampling:
        if kind_of(self.X) not in ("dense", "sparse"):
            raise Declined("resampling needs one matrix of features, not word ids, raw text or two views")
        return make_resampler(resampler, seed).draw(self.X, self.labels)

    def resampled(self, change: Resampling) -> "Training":
        kept = change.kept(len(self.labels))
        position = np.full(len(self.labels), -1)
        position[kept] = np.arange(len(kept))
        X, labels = change.apply(self.X, self.labels)
        groups = None if self.groups is None else self.groups[kept]
        origins = [position[rows] for rows in change.origins]
        return replace(self, X=X, labels=labels, groups=groups, origins=origins)

    def hold_out(self, share: float, seed: int) -> tuple["Training", "Training"]:
        """Rows to fit on and rows to validate on, for early stopping and thresholds.

        The data set's own validation part is used if there is one. Otherwise whole groups of original
        rows are held out, and added rows that were made from them are left out of the fit. A single
        group cannot be divided, and serves as both.
        """
        if self.validation is not None:
            return self, self.validation
        groups = np.arange(self.originals) if self.groups is None else self.groups
        distinct = np.random.default_rng(seed).permutation(np.unique(groups))
        held = np.isin(groups, distinct[: max(1, round(share * len(distinct)))])
        if held.all():
            return self, self.subset(np.flatnonzero(held))
        clean = np.array([not held[rows].any() for rows in self.origins], dtype=bool)
        fitted = self.subset(np.flatnonzero(np.concatenate([~held, clean])))
        position = np.cumsum(~held) - 1
        fitted.origins = [position[rows] for rows, keep in zip(self.origins, clean, strict=True) if keep]
        return fitted, self.subset(np.flatnonzero(held))

    def subset(self, rows: np.ndarray) -> "Training":
        groups = None if self.groups is None else self.groups[rows[rows < self.originals]]
        return replace(self, X=take_rows(self.X, rows), labels=self.labels[rows], groups=groups, origins=[])
