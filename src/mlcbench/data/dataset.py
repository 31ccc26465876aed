"""A data set in memory, whatever file it came from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlcbench.data.copies import find_copies
from mlcbench.data.features import Features, Inputs
from mlcbench.data.labels import Labels

TRAIN, VALIDATION, TEST = 0, 1, 2
PARTS = {"path": TRAIN, "validation": VALIDATION, "test": TEST}  # by the role of the file that holds each


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Dataset:
    """Rows in file order; a file with a training and a test part gives the training rows first.

    `labels` may be given as `Labels` or as any matrix of 1, 0 and -1 (unknown). `label_names` and
    `label_texts`, if given, replace those of its label space.
    """

    X: Features  # float64 array (NaN if missing), CSR matrix, list of str, Images, or Views
    labels: Labels
    feature_names: list[str] | None
    parts: np.ndarray | None  # int8 TRAIN, VALIDATION or TEST for each row, if the source says
    groups: list[str] | None  # rows of one group never lie on both sides of a split
    ids: list[str] | None
    layout: dict[str, Any]  # the file's columns, JSON-ready, by which the reader treats a new file alike
    times: np.ndarray | None  # a float64 for each row, by which a split in time orders them
    catalogue: str | None  # the entry that it was loaded from, whose nature, credit and split a study takes

    def __init__(
        self,
        X: Features,
        labels: Labels | ArrayLike,
        label_names: list[str] | None = None,
        feature_names: list[str] | None = None,
        parts: np.ndarray | None = None,
        groups: list[str] | None = None,
        ids: list[str] | None = None,
        label_texts: list[str] | None = None,
        layout: dict[str, Any] | None = None,
        times: np.ndarray | None = None,
        catalogue: str | None = None,
    ) -> None:
        labels = Labels.from_matrix(labels)
        space = labels.space
        space = replace(space, names=label_names or space.names, texts=label_texts or space.texts)
        vars(self).update(X=X, labels=replace(labels, space=space), feature_names=feature_names)
        vars(self).update(parts=parts, groups=groups, ids=ids, layout=layout or {}, times=times)
        vars(self).update(catalogue=catalogue)

    @cached_property
    def Y(self) -> np.ndarray:
        """The labels as an int8 array of 1, 0 and -1 (unknown), made on first use."""
        return self.labels.dense()

    @cached_property
    def copies(self) -> np.ndarray | None:
        """A number for each row that only its copies share, or None if no row has one."""
        return find_copies(self.X)

    @property
    def label_names(self) -> list[str]:
        """The labels' names, in the order of their columns."""
        return self.labels.space.names

    @property
    def label_texts(self) -> list[str] | None:
        """The labels in words, where their names are codes."""
        return self.labels.space.texts

    @property
    def test_rows(self) -> int:
        """How many rows its own test part has; 0 without one."""
        return 0 if self.parts is None else int(np.count_nonzero(np.equal(self.parts, TEST)))

    @property
    def inputs(self) -> Inputs:
        """The features as named columns, with the rows' ids."""
        inputs = Inputs.of(self.X)
        return Inputs(inputs.named, self.ids, inputs.paired)

    def __repr__(self) -> str:
        rows, labels = self.labels.shape
        return f"Dataset({rows:,} rows, {self.inputs.describe()}, {labels:,} labels)"
