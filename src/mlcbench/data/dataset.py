"""A data set in memory, whatever file it came from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcbench.data.features import Features
from mlcbench.data.labels import UNKNOWN as UNKNOWN

TRAIN, VALIDATION, TEST = 0, 1, 2
PARTS = {"path": TRAIN, "validation": VALIDATION, "test": TEST}  # by the role of the file that holds each


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows in file order; a file with a training and a test part gives the training rows first."""

    X: Features  # float64 array (NaN if missing), CSR matrix, list of str, or Views
    Y: np.ndarray  # int8, rows x labels: 1, 0 or UNKNOWN
    label_names: list[str]
    feature_names: list[str] | None = None
    parts: np.ndarray | None = None  # int8 TRAIN, VALIDATION or TEST for each row, if the source says
    groups: list[str] | None = None  # rows of one group never lie on both sides of a split
    ids: list[str] | None = None
    label_texts: list[str] | None = None  # the labels in words, where their names are codes
    # JSON-ready notes by which the reader can give another, unlabelled file the same columns.
    layout: dict[str, Any] = field(default_factory=dict)
