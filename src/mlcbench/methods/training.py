"""What a method is given to learn from."""

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np

from mlcbench.data.features import F, count_rows, kind_of, stack_rows, take_rows
from mlcbench.data.labels import UNKNOWN, Labels
from mlcbench.errors import Declined
from mlcbench.preprocess.preparation import Preparation
from mlcbench.resample.base import Resampling
from mlcbench.resample.factory import ResamplerSetting, make_resampler

T = TypeVar("T")


@dataclass(eq=False, init=False, repr=False)
class Training(Generic[F]):
    """Training rows: the original ones first, then any that a resampler added.

    `truth` holds the labels sparsely, and may be given as any matrix. `labels`, `Y` and `known` are dense
    forms, made on first use; they raise Declined if there are too many cells.
    """

    X: F
    truth: Labels
    label_texts: list[str] | None  # the labels in words; by default those of `truth`, if it has any
    groups: np.ndarray | None  # an integer for each original row; copies of a row share one
    validation: "Training[F] | None"  # the data set's own validation part, if it has one
    origins: list[np.ndarray]  # the rows behind each added row
    checkpoints: Path | None  # a folder in which a long fit may keep its progress
    times: np.ndarray | None  # of the original rows, if the data is split in time
    scores_only: bool  # whether the fit's own decisions will go unused

    def __init__(
        self,
        X: F,
        truth: Labels | np.ndarray,
        label_texts: list[str] | None = None,
        groups: np.ndarray | None = None,
        validation: "Training[F] | None" = None,
        origins: list[np.ndarray] | None = None,
        checkpoints: Path | None = None,
        times: np.ndarray | None = None,
        scores_only: bool = False,
    ) -> None:
        self.X, self.truth = X, Labels.from_matrix(truth)
        self.label_texts = label_texts or self.truth.space.texts
        self.groups, self.validation, self.origins = groups, validation, origins or []
        self.checkpoints, self.times, self.scores_only = checkpoints, times, scores_only
        self._shared: dict[Hashable, Any] = {}

    @cached_property
    def labels(self) -> np.ndarray:
        """An int8 array of 1, 0 and UNKNOWN."""
        return self.truth.dense()

    @cached_property
    def Y(self) -> np.ndarray:
        """0/1 labels as int8, with unknown ones as 0."""
        return replace(self.truth, unknown=None).dense()

    @cached_property
    def known(self) -> np.ndarray | None:
        """True where a label is known; None if all are."""
        return None if self.truth.unknown is None else self.labels != UNKNOWN

    @property
    def originals(self) -> int:
        """The number of leading rows that no resampler made."""
        return len(self.truth) - len(self.origins)

    def __repr__(self) -> str:
        return f"Training({count_rows(self.X):,} rows, {self.truth.shape[1]:,} labels)"

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once what every candidate of a search needs from these rows, such as a Gram matrix."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    def private_copy(self) -> Self:
        """The same rows in memory of their own. Only what `shared` has computed stays shared."""
        private = copy.deepcopy(replace(self, validation=self.validation and replace(self.validation)))
        private._shared = self._shared
        return private

    def prepared(self, preparation: Preparation) -> "Training[Any]":
        """Fit the preparation on these rows, and apply it to them and to the validation part."""
        raw: Training[Any] = self
        X, validation = preparation.fit_transform(raw.X), raw.validation
        return replace(
            raw, X=X, validation=validation and replace(validation, X=preparation.transform(validation.X))
        )

    def resampling(self, resampler: ResamplerSetting, seed: int) -> Resampling:
        """The rows that this resampler would add and drop."""
        if kind_of(self.X) not in ("dense", "sparse"):
            raise Declined("resampling needs one matrix of features, not word ids, raw text or two views")
        return make_resampler(resampler, seed).draw(self.X, self.labels)

    def resampled(self, change: Resampling) -> Self:
        """The kept rows in their order, then the added ones."""
        rows = change.kept(len(self.truth))
        position = np.full(len(self.truth), -1)
        position[rows] = np.arange(len(rows))
        kept = self.subset(rows) if len(change.dropped) else self
        return replace(
            kept,
            X=stack_rows([kept.X, change.X]),
            truth=Labels.stack([kept.truth, Labels.from_matrix(change.Y)]),
            origins=[position[behind] for behind in change.origins],
        )

    def hold_out(self, share: float, seed: int) -> "tuple[Training[F], Training[F]]":
        """Rows to fit on and rows to validate on, for early stopping and thresholds.

        The data set's own validation part is used if there is one. Otherwise `share` of the groups of
        original rows are held out: the latest if rows have times, or else random ones. Added rows that were
        made from them are left out of the fit. A single group cannot be divided, and serves as both.
        """
        if self.validation is not None:
            return self, self.validation
        groups = np.arange(self.originals) if self.groups is None else self.groups
        distinct = np.random.default_rng(seed).permutation(np.unique(groups))
        if self.times is not None:
            in_time = groups[np.argsort(self.times, kind="stable")]
            distinct = in_time[np.sort(np.unique(in_time, return_index=True)[1])][::-1]
        held = np.isin(groups, distinct[: max(1, round(share * len(distinct)))])
        if held.all():
            return self, self.subset(np.flatnonzero(held))
        clean = np.array([not held[rows].any() for rows in self.origins], dtype=bool)
        fitted = self.subset(np.flatnonzero(np.concatenate([~held, clean])))
        position = np.cumsum(~held) - 1
        fitted.origins = [position[rows] for rows, keep in zip(self.origins, clean, strict=True) if keep]
        return fitted, self.subset(np.flatnonzero(held))

    def subset(self, rows: np.ndarray) -> Self:
        """The rows with these numbers, without a record of origins."""
        original = rows[rows < self.originals]
        groups, times = (None if values is None else values[original] for values in (self.groups, self.times))
        X, truth = take_rows(self.X, rows), self.truth[rows]
        return replace(self, X=X, truth=truth, groups=groups, times=times, origins=[])
