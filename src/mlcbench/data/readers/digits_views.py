"""Two views made from scikit-learn's bundled 8 x 8 digits: the upper and the lower half of each picture."""

from pathlib import Path

import numpy as np

from mlcbench.data.dataset import Dataset
from mlcbench.data.features import Views

NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def read_digits_views(files: dict[str, Path]) -> Dataset:
    """It needs no `files`."""
    from sklearn.datasets import load_digits

    pixels, digits = load_digits(return_X_y=True)
    upper, lower = map(np.ascontiguousarray, np.hsplit(pixels, 2))
    return Dataset(
        Views({"upper": upper, "lower": lower}), np.eye(len(NAMES), dtype=np.int8)[digits], list(NAMES)
    )
