"""`ml_knn` and `clml` on 500,000 synthetic rows of 50 features, whose neighbours come from an index."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Comparison, cpu_seconds
from mlcbench import make_method
from mlcbench.numerics.notes import collected_notes

ROWS, FEATURES, LABELS = 500_000, 50, 12
FACTORS, NOISE = 10, 0.3
LIMIT_SECONDS = 120


def synthetic(independent: bool) -> tuple[np.ndarray, np.ndarray]:
    """Normal features: independent ones, which is the worst case for an index, or noisy mixes of a few."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS, FEATURES))
    if not independent:
        X = NOISE * X + rng.normal(size=(ROWS, FACTORS)) @ rng.normal(0, FACTORS**-0.5, (FACTORS, FEATURES))
    return X, X @ rng.normal(0, 0.3, (FEATURES, LABELS)) + rng.logistic(size=(ROWS, LABELS)) > 2


def run() -> Iterator[Comparison]:
    for independent in (True, False):
        X, Y = synthetic(independent)
        for name in ("ml_knn", "clml"):
            with collected_notes() as notes:
                seconds = cpu_seconds(partial(make_method(name).fit, X, Y), repeats=1)
            what = f"{name}, {ROWS:,} rows of {'independent' if independent else 'correlated'} features"
            yield Comparison(what, seconds, LIMIT_SECONDS, "the limit", 1, note=" ".join(notes))
