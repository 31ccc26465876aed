"""The label-specific methods beside their authors' code, a search beside separate fits, and LIFT."""

import time
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import product
from math import ceil
from statistics import geometric_mean

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances
from sklearn.svm import SVC

from benchmarks.authors_code import TABLE, authors_runs, every_fifth_row
from benchmarks.harness import Comparison, cpu_seconds, mirrored
from mlcbench.methods.label_specific.clml import CLML
from mlcbench.methods.label_specific.lift import LIFT
from mlcbench.methods.training import Training
from mlcbench.numerics.ranks import mean_average_precision

REFERENCE_GFLOPS = 48  # of the core that ran the authors' code
TARGETS = {"CLML": 10, "LLSF": None, "LLSF-DL": None, "JLCLS": 5}  # two take under a second in Octave
FILES = {
    "medical": "tabular/medical/medical.mat",
    "enron": "tabular/enron/enron.mat",
    "education": "tabular/yahoo_education/education.mat",
}


def against_authors() -> Iterator[Comparison]:
    A = np.random.default_rng(0).random((1500, 1500))
    gflops = 2 * len(A) ** 3 / 1e9 / cpu_seconds(lambda: A @ A)
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in TARGETS}
    for run in authors_runs(mirrored(TABLE)):
        if run.row["setting"] == "demo":
            ours = cpu_seconds(partial(run.method().fit, *run.parts()[:2]))
            theirs = float(run.row["fit_cpu_seconds"]) * REFERENCE_GFLOPS / gflops
            times[run.row["method"]].append((ours, theirs))
    times["The four with authors' code"] = [pair for pairs in times.values() for pair in pairs]
    for name, pairs in times.items():
        ours, theirs = map(geometric_mean, zip(*pairs, strict=True))
        least = min(theirs / ours for ours, theirs in pairs)
        peer = f"authors' code in Octave, scaled to {gflops:.0f} GFLOP/s"
        note = f"geometric mean of {len(pairs)} fits; the least ratio is {least:.1f}x"
        yield Comparison(f"{name}: fit", ours, theirs, peer, TARGETS.get(name), note=note)


def search_against_fits(name: str) -> Comparison:
    X, Y, _, _ = every_fifth_row(mirrored(FILES[name]))
    grid = [
        CLML(preset="authors", alpha=2.0**a, beta=2.0**b) for a, b in product(range(-8, -3), range(-9, -4))
    ]
    ours = cpu_seconds(lambda: list(CLML.learn_each(grid, grid[0].prepare(Training(X, Y)))), 1)
    apart = cpu_seconds(lambda: [candidate.fit(X, Y) for candidate in grid], 1)
    return Comparison(f"25-point CLML search, {name}", ours, apart, "25 separate fits", 2)


def plain_lift(X: np.ndarray, Y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(X_test), Y.shape[1]))
    for label, y in enumerate(Y.T):
        count = ceil(min(y.sum(), len(y) - y.sum()) / 10)
        if not count:
            scores[:, label] = y[0]
            continue
        sides = [KMeans(count, n_init=1, random_state=0).fit(X[y == side]) for side in (1, 0)]
        centres = np.vstack([side.cluster_centers_ for side in sides])
        svm = SVC(kernel="linear", probability=True, random_state=0).fit(euclidean_distances(X, centres), y)
        scores[:, label] = svm.predict_proba(euclidean_distances(X_test, centres))[:, 1]
    return scores


def lift_against_loop(name: str) -> Comparison:
    X, Y, X_test, Y_test = every_fifth_row(mirrored(FILES[name]))
    seconds, precisions = [], []
    for work in (
        lambda: LIFT(preset="authors").fit(X, Y).decision_function(X_test),
        partial(plain_lift, X, Y, X_test),
    ):
        start = time.process_time()
        with warnings.catch_warnings(action="ignore"):
            scores = work()
        seconds.append(time.process_time() - start)
        precisions.append(mean_average_precision(Y_test, scores))
    note = "average precision {:.3f} against {:.3f}".format(*precisions)
    return Comparison(f"LIFT, {name}", *seconds, "a loop of KMeans and SVC", 3, note=note)


def memory_at_50000_rows() -> Comparison:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50_000, 30))
    tracemalloc.start()
    CLML().fit(X, X[:, :10] > 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    what = "CLML's peak memory, 50,000 x 30 synthetic"
    return Comparison(what, peak / 1e6, len(X) ** 2 * 8 / 1e6, "one rows x rows matrix", 50, "MB")


def run() -> Iterator[Comparison]:
    yield from against_authors()
    yield from map(search_against_fits, FILES)
    yield from map(lift_against_loop, FILES)
    yield memory_at_50000_rows()
