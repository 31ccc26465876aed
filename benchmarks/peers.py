"""The tools that a user would pick instead of `auto`. Each maps (X, Y, X_test) to test scores in [0, 1]."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

Learner = Callable[[Any, np.ndarray, Any], np.ndarray]
FOLDS = 5


def _each_label(make: Callable[[], Any], X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
    scores = np.tile(Y[0].astype(float), (X_test.shape[0], 1))
    for label in np.flatnonzero(Y.min(axis=0) != Y.max(axis=0)):
        scores[:, label] = make().fit(X, Y[:, label]).predict_proba(X_test)[:, 1]
    return scores


def br_logistic(X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
    """One liblinear model for each label, with C chosen on a quarter of the training rows."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import label_ranking_average_precision_score
    from sklearn.preprocessing import Normalizer, StandardScaler

    scaler = (Normalizer() if sparse.issparse(X) else StandardScaler()).fit(X)
    X, X_test = scaler.transform(X), scaler.transform(X_test)
    held = np.arange(len(Y)) % 4 == 0

    def scores(C: float, X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
        return _each_label(lambda: LogisticRegression(C=C, solver="liblinear", random_state=0), X, Y, X_test)

    def quality(C: float) -> float:
        return label_ranking_average_precision_score(Y[held], scores(C, X[~held], Y[~held], X[held]))

    return scores(max((0.01, 0.1, 1, 10, 100), key=quality), X, Y, X_test)


def forest(X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
    from sklearn.ensemble import RandomForestRegressor

    return RandomForestRegressor(300, max_features="sqrt", random_state=0).fit(X, Y).predict(X_test)


def lightgbm(X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
    from lightgbm import LGBMClassifier

    return _each_label(lambda: LGBMClassifier(reg_lambda=1, n_jobs=1, verbose=-1), X, Y, X_test)


def boomer(X: Any, Y: np.ndarray, X_test: Any) -> np.ndarray:
    from mlrl.boosting import BoomerClassifier

    return BoomerClassifier().fit(X, Y).predict_proba(X_test)


PEERS: dict[str, Learner] = {peer.__name__: peer for peer in (br_logistic, forest, lightgbm, boomer)}


def kept(run: str) -> Path | None:
    """Where a peer's run is kept, if PEER_RUNS names a folder."""
    if not (folder := os.environ.get("PEER_RUNS")):
        return None
    Path(folder).mkdir(parents=True, exist_ok=True)
    return Path(folder, f"{run}.npz")


def timed(
    learner: Learner, X: Any, Y: np.ndarray, X_test: Any, saved: Path | None = None
) -> tuple[np.ndarray, float]:
    """Test scores and CPU seconds. A run that is already in the file `saved` is not repeated."""
    if saved and saved.exists():
        with np.load(saved) as run:
            return run["scores"], float(run["seconds"])
    start = time.process_time()
    scores = learner(X, Y, X_test)
    seconds = time.process_time() - start
    if saved:
        np.savez(saved, scores=scores, seconds=seconds)
    return scores, seconds


def fit_auto(X: Any, Y: np.ndarray, X_test: Any, **params: Any) -> tuple[np.ndarray, np.ndarray, float]:
    """The test scores, chosen labels and CPU seconds of `auto`, which is always run afresh."""
    from mlcbench.methods.auto.auto import Auto

    start = time.process_time()
    model = Auto(**params).fit(X, Y)
    scores, chosen = model.scores_and_decisions(model.transformed(X_test))
    return scores, chosen, time.process_time() - start


def warm_up(*peers: Learner) -> None:
    """Pay for imports, and for compiling `auto`'s loops, which happens once after installing."""
    X = sparse.random(60, 20, density=0.1, format="csr", random_state=0)
    for learner in (fit_auto, *peers):
        learner(X, (X[:, :2].toarray() > 0).astype(np.int8), X)
