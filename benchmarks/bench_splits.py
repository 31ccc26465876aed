"""Five stratified folds beside the iterative-stratification package: time, and the balance of labels."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

from benchmarks.harness import Comparison, cpu_seconds, mirrored
from mlcbench.data.loading import load
from mlcbench.preprocess.splits import make_folds

PEER = "iterative-stratification"
FOLDS = 5
TIMED, SETS = "delicious", ("delicious", "bibtex", "medical")  # the others take milliseconds


def _ours(Y: np.ndarray) -> list[np.ndarray]:
    return [fold.test for fold in make_folds(Y, {"folds": FOLDS}, 0)]


def _theirs(Y: np.ndarray) -> list[np.ndarray]:
    return [test for _, test in MultilabelStratifiedKFold(FOLDS, shuffle=True, random_state=0).split(Y, Y)]


def _balance(Y: np.ndarray, tests: list[np.ndarray]) -> tuple[float, int]:
    """The mean distance of a label's count in a fold from an even share, and how many counts are 0."""
    counts = np.array([Y[test].sum(axis=0) for test in tests])
    return float(np.abs(FOLDS * counts - counts.sum(axis=0)).mean()) / FOLDS, int((counts == 0).sum())


def run() -> Iterator[Comparison]:
    for name in SETS:
        mirrored(f"tabular/{name}")
        Y = load(name).Y
        if name == TIMED:
            seconds = cpu_seconds(partial(_ours, Y)), cpu_seconds(partial(_theirs, Y), 1)
            yield Comparison(f"Five stratified folds of {name}", *seconds, PEER, 5)
        (ours, our_gaps), (theirs, their_gaps) = _balance(Y, _ours(Y)), _balance(Y, _theirs(Y))
        note = f"labels missing from a fold: {our_gaps} against {their_gaps}"
        yield Comparison(f"Label imbalance of the folds, {name}", ours, theirs, PEER, 1, "rows", note)
