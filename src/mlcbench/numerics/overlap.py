"""How well a predicted set matches a true one, from three counts: true, predicted, and both (correct)."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

Measure: TypeAlias = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def f1(true: np.ndarray, predicted: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """The harmonic mean of precision and recall; 0 for two empty sets."""
    return 2 * correct / np.maximum(true + predicted, 1)


def errors_avoided(true: np.ndarray, predicted: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """How many fewer cells are wrong than when nothing is predicted."""
    return 2 * correct - predicted


def _share(part: np.ndarray, whole: np.ndarray, both_empty: np.ndarray) -> np.ndarray:
    """part / whole, where two empty sets agree fully and any other 0 / 0 is 0."""
    return part / np.maximum(whole, 1) + both_empty


# The measures that are averaged over rows.
ROW_MEASURES: dict[str, Measure] = {
    "subset_accuracy": lambda t, p, c: 1.0 * (t + p == 2 * c),
    "jaccard": lambda t, p, c: _share(c, t + p - c, t + p == 0),
    "example_precision": lambda t, p, c: _share(c, p, t + p == 0),
    "example_recall": lambda t, p, c: _share(c, t, t + p == 0),
    "example_f1": lambda t, p, c: _share(2 * c, t + p, t + p == 0),
}


def micro_and_macro_f1(Y: np.ndarray, chosen: np.ndarray) -> tuple[float, float]:
    """Both metrics of the boolean matrix `chosen`, against a dense `Y` of 1, 0 and -1 (unknown)."""
    counts = np.array([cells.sum(axis=0) for cells in (Y > 0, chosen & (Y >= 0), chosen & (Y > 0))])
    return float(ROW_MEASURES["example_f1"](*counts.sum(axis=1))), float(f1(*counts).mean())
