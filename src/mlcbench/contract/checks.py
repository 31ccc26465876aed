"""The checks. Each takes a maker of fresh methods and a kind of data, and raises if the method breaks it."""

import copy
import tempfile
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from mlcbench.contract.samples import sample, very_wide
from mlcbench.data.features import Features, Kind, Views, count_rows, stack_rows, take_rows
from mlcbench.data.labels import UNKNOWN
from mlcbench.errors import Declined
from mlcbench.evaluate.scoring import score
from mlcbench.methods.base import Method
from mlcbench.models.file import load_model, save_model
from mlcbench.numerics.matrices import Matrix

Make: TypeAlias = Callable[[], Method]

TRAIN, TEST = slice(90), slice(90, None)
ROUNDING: dict[str, Any] = {"rtol": 1e-3, "atol": 1e-4}


def learns(make: Make, kind: Kind) -> None:
    """It beats the best guess that ignores the features, with output columns in the data's order."""
    method, X, Y = _fitted(make, kind)
    scores, decisions = method.scores_and_decisions(method.transformed(X))
    if isinstance(scores, dict):
        quality, needed = score(Y, scores, retrieval=method.retrieval)["map"], 0.5
    else:
        quality, needed = score(Y, decisions if scores is None else scores)["macro_auc"], 0.7
    _require(quality > needed, f"it scored {quality:.2f} on easy data, where {needed} is the least expected")


def is_repeatable(make: Make, kind: Kind) -> None:
    """One seed gives one model, also through scikit-learn's clone; and fitting again starts afresh."""
    from sklearn.base import clone

    first, X, Y = _fitted(make, kind)
    expected = _output(first, X)
    again = _fitted(lambda: clone(make()).fit(X, Y), kind)[0]
    np.testing.assert_array_equal(_output(again, X), expected, "two fits with one seed differ")


def scores_each_row_alone(make: Make, kind: Kind) -> None:
    """A row's scores do not depend on the other rows of its batch."""
    method, X, Y = _fitted(make, kind)
    together, backwards = _output(method, X), np.arange(len(Y))[::-1]
    np.testing.assert_allclose(_output(method, take_rows(X, backwards))[::-1], together, **ROUNDING)
    np.testing.assert_allclose(_output(method, take_rows(X, slice(3, 4))), together[3:4], **ROUNDING)


def ranks_its_labels(make: Make, kind: Kind) -> None:
    """`top_k` gives the best of its scores, and what it calls probabilities lie in [0, 1]."""
    method, X, _ = _fitted(make, kind)
    try:
        scores, best = method.decision_function(X), method.top_k(X, 2)[1]
    except Declined:  # it gives only labels, or embeddings
        return
    for view in scores if isinstance(scores, dict) else [slice(None)]:
        np.testing.assert_allclose(best[view], -np.sort(-scores[view])[:, :2], **ROUNDING)
        is_within = (scores[view] >= 0).all() and (scores[view] <= 1).all()
        _require(is_within or not method.gives_probabilities, "its probabilities lie outside [0, 1]")


def leaves_its_input_alone(make: Make, kind: Kind) -> None:
    """The caller's X and Y are as they were after a fit and a prediction."""
    X, Y = sample(kind)
    before = copy.deepcopy((X, Y))
    _output(make().fit(X, Y), X)
    _require(_same(X, before[0]) and _same(Y, before[1]), "it changed X or Y")


def survives_awkward_data(make: Make, kind: Kind) -> None:
    """Constant and unknown labels, rows without labels, and empty, missing and duplicate features."""
    X, Y = sample(kind, 60)
    X = stack_rows([_blank(take_rows(X, slice(3))), take_rows(X, np.r_[3:54, [5] * 6])])
    Y = np.column_stack([Y, np.zeros(60, np.int8)])
    if kind != "views":  # there a row has exactly one class
        _output(make().fit(X, np.column_stack([Y, np.ones(60, np.int8)])), X)
        Y[10:14] = 0
        Y[20:30, 1] = UNKNOWN
    _output(make().fit(X, Y), X)


def fits_a_single_label(make: Make, kind: Kind) -> None:
    """One label column gives one score column."""
    X, Y = sample(kind, 60)
    _require(_output(make().fit(X, Y[:, :1]), X).shape[1] == 1, "one label must give one column")


def stays_sparse(make: Make, kind: Kind) -> None:
    """20,000 x 500,000 sparse features are never made dense: it fits, or declines and says why."""
    X, Y = very_wide()
    tracemalloc.start()
    try:
        _output(make().fit(X, Y), X[:100])
    except Declined as reason:
        _require(any(map(str.isdigit, str(reason))), "it declined without giving the size")
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    _require(peak < 2e9, f"it used {peak / 1e9:.1f} GB")


def can_be_saved(make: Make, kind: Kind) -> None:
    """The saved model gives exactly what the one in memory does."""
    method, X, _ = _fitted(make, kind)
    with tempfile.TemporaryDirectory() as folder:
        save_model(method, Path(folder, "model"))
        loaded = load_model(Path(folder, "model"))
    np.testing.assert_array_equal(_output(loaded.method, X), _output(method, X))
    np.testing.assert_equal(loaded.predict(X), method.predict(X))


def _fitted(make: Make, kind: Kind) -> tuple[Method, Features, np.ndarray]:
    X, Y = sample(kind)
    return make().fit(take_rows(X, TRAIN), Y[TRAIN]), take_rows(X, TEST), Y[TEST]


def _output(method: Method, X: Features) -> np.ndarray:
    """Its scores, or its decisions if it has none, once their form has been checked."""
    scores, decisions = method.scores_and_decisions(method.transformed(X))
    if isinstance(scores, dict):
        scores = np.hstack(list(scores.values()))
    else:
        shape = (count_rows(X), len(method.classes_))
        _require(
            decisions.shape == shape and np.isin(decisions, (0, 1)).all(),
            f"predict must give 0/1 of shape {shape}",
        )
        scores = decisions if scores is None else scores
        _require(scores.shape == shape, f"scores must have shape {shape}, not {scores.shape}")
    _require(np.isfinite(scores).all(), "its scores hold NaN or an infinite value")
    return scores


def _blank(X: Features) -> Features:
    if isinstance(X, Views):
        return Views({name: _blank(view) for name, view in X.named.items()})
    return [""] * len(X) if isinstance(X, list) else _blank_table(X)


def _blank_table(X: Matrix) -> Matrix:
    X = X * 0
    if not sparse.issparse(X):
        X[0, 0] = np.nan
    return X


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, Views):
        return all(_same(a[name], b[name]) for name in a.named)
    return (a != b).nnz == 0 if sparse.issparse(a) else np.array_equal(a, b)


def _require(condition: Any, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)
