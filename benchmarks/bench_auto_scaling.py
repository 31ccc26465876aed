"""How `auto` grows from 20,000 to 200,000 synthetic rows, beside LightGBM, and how it keeps a time budget."""

import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from benchmarks.harness import Comparison
from benchmarks.peers import fit_auto, kept, lightgbm, timed, warm_up
from mlcbench import score
from mlcbench.methods.auto.auto import Auto

SMALL, LARGE, TEST_ROWS = 20_000, 200_000, 10_000
FEATURES, LABELS = 50, 12


def synthetic(rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Training and test rows. A label is a smooth function plus a few sharp rules, plus noise."""
    rng = np.random.default_rng(7)
    X = rng.normal(size=(LARGE + TEST_ROWS, FEATURES))
    smooth = np.tanh(X[:, :25] @ rng.normal(0, 0.35, (25, 24))) @ rng.normal(size=(24, LABELS))
    sharp = np.zeros_like(smooth)
    for label in np.repeat(np.arange(LABELS), 10):
        sides = X[:, rng.choice(FEATURES, 3, replace=False)] * rng.choice([-1, 1], 3)
        sharp[:, label] += rng.normal() * (sides > rng.normal(-0.2, 0.5, 3)).all(axis=1)
    logits = sum(2.5 * (part - part.mean(axis=0)) / part.std(axis=0) for part in (smooth, sharp))
    Y = (logits + rng.logistic(size=logits.shape) > np.linspace(2, 6, LABELS)).astype(np.int8)
    return X[:rows].copy(), Y[:rows], X[LARGE:].copy(), Y[LARGE:]


def precision(truth: np.ndarray, scores: np.ndarray) -> float:
    return score(truth, scores, metrics=["average_precision"])["average_precision"]


def measure(rows: int) -> tuple[float, float, float]:
    """Average precision, CPU seconds and the process's peak megabytes."""
    *parts, truth = synthetic(rows)
    warm_up()
    scores, _, seconds = fit_auto(*parts)
    return precision(truth, scores), seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run() -> Iterator[Comparison]:
    warm_up(lightgbm)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        small, large = pool.map(measure, (SMALL, LARGE))
    for rows, (ours, seconds, _) in ((SMALL, small), (LARGE, large)):
        *parts, truth = synthetic(rows)
        theirs, their_seconds = timed(lightgbm, *parts, kept(f"synthetic{rows}-lightgbm"))
        note = f"average precision {ours:.4f} against {precision(truth, theirs):.4f}"
        yield Comparison(f"auto, {rows:,} synthetic rows", seconds, their_seconds, "LightGBM", 2, note=note)
    for what, unit, place in (("time", "s", 1), ("peak memory", "MB", 2)):
        note = f"grew {large[place] / small[place]:.1f}-fold"
        limit = f"12 x its own on {SMALL:,} rows"
        yield Comparison(
            f"auto, {what} on {LARGE:,} rows", large[place], 12 * small[place], limit, 1, unit, note
        )
    X, Y, X_test, truth = synthetic(LARGE)
    for budget in (2, 10):
        start = time.monotonic()
        model = Auto(time_budget=budget).fit(X, Y)
        took = time.monotonic() - start
        ours = precision(truth, model.predict_proba(X_test))
        note = f"clock time; used {model.rows_used_:,} rows, average precision {ours:.4f}"
        yield Comparison(f"auto, time_budget={budget}", took, budget, "the budget", 0.95, note=note)
