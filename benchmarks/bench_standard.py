"""The standard methods beside scikit-learn and scikit-multilearn-ng.

Each figure is a fit and the scores of the test rows (every fifth row), on the same scaled features.
Like the peers, the methods tune nothing here: they run with `preset: authors`.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain

import mlcbench
from benchmarks.harness import Comparison, Unavailable, cpu_seconds
from mlcbench.errors import InputError
from mlcbench.methods.standard.forest import Forest
from mlcbench.numerics.matrices import to_dense
from mlcbench.preprocess.preparation import Preparation


@cache
def split(name: str) -> tuple[Any, np.ndarray, Any, np.ndarray]:
    try:
        data = mlcbench.load(name)
    except InputError as error:
        raise Unavailable(str(error)) from None
    X = Preparation("auto", None, "tfidf", None).fit_transform(data.X)
    test = np.arange(len(data.Y)) % 5 == 0
    varies = data.Y[~test].std(axis=0) > 0  # scikit-learn's chains refuse a constant label
    Y = data.Y[:, varies].astype(int)  # OneVsRestClassifier scrambles int8 columns past the 127th
    return X[~test], Y[~test], X[test], Y[test]


def compare(
    method: str, dataset: str, peer_name: str, peer: Callable[..., Any], target: float, **params: Any
) -> Comparison:
    X, Y, X_test, Y_test = split(dataset)
    scores = {}

    def ours() -> None:
        scores["ours"] = (
            mlcbench.make_method(method, scale="none", preset="authors", **params)
            .fit(X, Y)
            .decision_function(X_test)
        )

    def theirs() -> None:
        with warnings.catch_warnings(action="ignore"):
            scores["peer"] = to_dense(peer(X, Y, X_test))

    seconds = [cpu_seconds(ours, 2), cpu_seconds(theirs, 1)]
    quality = [mlcbench.score(Y_test, found)["average_precision"] for found in scores.values()]
    note = "average precision {:.3f} against {:.3f}".format(*quality)
    what = f"{method} on {dataset} ({len(Y):,} x {X.shape[1]:,} x {Y.shape[1]})"
    return Comparison(what, *seconds, peer_name, target, note=note)


def probabilities(model: Any) -> Callable[..., Any]:
    return lambda X, Y, X_test: model.fit(X, Y).predict_proba(X_test)


def powerset(X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
    sets, classes = np.unique(Y, axis=0, return_inverse=True)
    return LogisticRegression().fit(X, classes).predict_proba(X_test) @ sets


def rakel(X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
    """A plain loop over the same subsets, which is quicker than scikit-multilearn's RakelO."""
    votes, counts = np.zeros((X_test.shape[0], Y.shape[1])), np.zeros(Y.shape[1])
    for subset in map(list, mlcbench.make_method("rakel").subsets(Y, 3)):
        classes = LogisticRegression().fit(X, Y[:, subset] @ [1, 2, 4]).predict(X_test)
        votes[:, subset] += classes[:, None] >> np.arange(3) & 1
        counts[subset] += 1
    return votes / counts


def forest(X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
    return RandomForestRegressor(Forest.trees, max_features="sqrt", random_state=0).fit(X, Y).predict(X_test)


def run() -> Iterator[Comparison]:
    one_vs_rest = probabilities(OneVsRestClassifier(LogisticRegression()))
    for dataset, target in (("delicious", 5), ("reuters", 2)):
        yield compare("binary_relevance", dataset, "scikit-learn OneVsRestClassifier", one_vs_rest, target)
    chain = probabilities(ClassifierChain(LogisticRegression()))
    yield compare("classifier_chains", "corel5k", "scikit-learn ClassifierChain", chain, 2)
    yield compare("label_powerset", "science", "scikit-learn LogisticRegression", powerset, 2)
    for dataset in ("yeast", "corel5k"):
        yield compare("rakel", dataset, "a loop of scikit-learn LogisticRegression", rakel, 2)
    for dataset in ("yeast", "enron"):
        yield compare("forest", dataset, "scikit-learn RandomForestRegressor", forest, 2)
    try:
        from skmultilearn.adapt import MLkNN
    except ImportError:
        raise Unavailable("ML-kNN's peer is missing: pip install scikit-multilearn-ng") from None
    peer = probabilities(MLkNN(k=10, ignore_first_neighbours=1))
    yield compare("ml_knn", "science", "scikit-multilearn-ng MLkNN", peer, 5)
