"""How many labels a data set has, and how unevenly they occur."""

from typing import TypedDict

import numpy as np

from mlcbench.data.copies import count_copies, find_equals
from mlcbench.data.dataset import Dataset
from mlcbench.data.features import count_columns, form_of


class Profile(TypedDict):
    """A data set's statistics, ready for JSON."""

    rows: int
    test_rows: int  # those of its own test part, if it has one
    features: int | None  # columns of numbers or categories; text has none until a vocabulary is fitted
    labels: int
    cardinality: float  # the mean number of labels of a row
    density: float  # the share of positive cells
    label_sets: int  # distinct ones
    mean_ir: float | None  # the mean IRLbl of the labels that occur
    max_ir: float | None
    scumble: float
    unknown_share: float
    copies: int  # rows that have a copy
    equal_rows: int  # rows with the features of another, also by chance
    irlbl: list[float | None]  # of each label
    support: list[int]  # each label's number of positive rows


def irlbl(counts: np.ndarray) -> np.ndarray:
    """IRLbl_j = max(counts) / counts_j, and NaN for a label that never occurs."""
    counts = np.asarray(counts, dtype=np.float64)
    return counts.max(initial=0) / np.where(counts > 0, counts, np.nan)


def profile(data: Dataset) -> Profile:
    """The statistics. An unknown cell is no positive, and a label without positives has no IRLbl.

    SCUMBLE is the mean over rows of 1 - geometric mean / arithmetic mean of the IRLbl of the row's labels.
    """
    (rows, labels), positives, support = data.labels.shape, data.labels.positives, data.labels.support
    sizes, label = np.diff(positives.indptr), positives.indices
    row = np.repeat(np.arange(rows), sizes)
    tables = [column for column in data.inputs.named.values() if form_of(column) == "table"]
    ratios = irlbl(support)
    present = ratios[support > 0]

    sums, log_sums = (np.bincount(row, values[label], rows)[sizes > 1] for values in (ratios, np.log(ratios)))
    sizes = sizes[sizes > 1]
    concurrence = np.maximum(1 - np.exp(log_sums / sizes) / (sums / sizes), 0)
    return {
        "rows": rows,
        "test_rows": data.test_rows,
        "features": sum(map(count_columns, tables)) or None,
        "labels": labels,
        "cardinality": len(row) / rows,
        "density": len(row) / (rows * labels),
        "label_sets": int(data.labels.set_numbers().max()) + 1,
        "mean_ir": float(present.mean()) if present.size else None,
        "max_ir": float(present.max()) if present.size else None,
        "scumble": float(concurrence.sum() / rows),
        "unknown_share": data.labels.unknown_share,
        "copies": count_copies(data.copies),
        "equal_rows": count_copies(find_equals(data.X)),
        "irlbl": [None if np.isnan(ratio) else ratio for ratio in ratios.tolist()],
        "support": support.tolist(),
    }
