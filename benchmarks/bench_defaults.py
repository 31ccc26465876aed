"""Whether the defaults are fair: every method beside `prior` and tuned logistic regression.

    python -m benchmarks.bench_defaults [--methods llsf clml] [--sets yeast skewed] [--rows 3000] [--text]

A random fifth of each set is held out. The sets are the catalogue's that are at hand, and three synthetic
dense tables. `python -m benchmarks defaults` runs everything, which takes hours with the text networks.
"""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

import mlcbench
from benchmarks.harness import Comparison
from mlcbench.data.catalogue import entries
from mlcbench.data.features import Features, kind_of, take_rows
from mlcbench.errors import Declined
from mlcbench.numerics.thresholds import best_threshold
from mlcbench.registry import METHODS

BELOW_PRIOR, BELOW_LOGISTIC, BELOW_BEST_C = 0.03, 0.02, 0.02  # how far a default may fall short
COSTS = (0.001, 0.01, 0.1, 1, 10, 100, 1000)
TEXT_COSTS = (0.3, 1, 3, 10, 30, 100, 300, 1000, 3000)
SYNTHETIC = ("centred", "skewed", "mixed_units")
TEXT_SETS = ("nlupp", "aapd_small", "reuters", "goemotions")
# label_powerset is left out: it can only choose among the label sets that it has seen.
LINEAR = (
    *("binary_relevance", "classifier_chains", "rakel", "rakel_correlated"),
    *("clml", "llsf", "llsf_dl", "lsfci", "lsfmll", "jlcls", "mlcib"),
)


@dataclass(frozen=True)
class Split:
    X: Features
    Y: np.ndarray
    X_test: Features
    Y_test: np.ndarray


def synthetic(
    name: str, rows: int = 1500, columns: int = 30, labels: int = 8
) -> tuple[np.ndarray, np.ndarray]:
    """Correlated columns, and labels from common to rare that are noisy linear functions of them."""
    rng = np.random.default_rng(SYNTHETIC.index(name))
    X = rng.normal(size=(rows, 5)) @ rng.normal(size=(5, columns)) / 3 + rng.normal(size=(rows, columns))
    signal = X @ (rng.normal(size=(columns, labels)) * (rng.random((columns, labels)) < 0.3))
    Y = 2 * signal / signal.std(axis=0) + rng.logistic(size=signal.shape) > np.linspace(-1.5, 4.5, labels)
    if name == "skewed":
        X = np.exp(X)
    elif name == "mixed_units":
        X = (X + rng.uniform(0, 20, columns)) * 10.0 ** rng.integers(-3, 6, columns)
    return X, Y.astype(np.int8)


def at_hand() -> list[str]:
    """The catalogue's sets that need no download, and the synthetic tables."""
    return [
        *(
            name
            for name, entry in entries().items()
            if entry.format and entry.kind != "images" and all(map(entry.find_local, entry.files.values()))
        ),
        *SYNTHETIC,
    ]


def split_of(name: str, most_rows: int | None = None) -> Split:
    if name in SYNTHETIC:
        return _held_out(*synthetic(name), 5, most_rows)
    data = mlcbench.load(name)
    labels = data.labels
    if most_rows and labels.shape[1] > most_rows:  # few rows cannot teach more labels than that
        labels = labels[:, np.sort(np.argsort(-labels.support, kind="stable")[:most_rows])]
    return _held_out(data.X, np.asarray(labels), 5, most_rows)


def _held_out(X: Features, Y: np.ndarray, parts: int, most_rows: int | None = None) -> Split:
    order = np.random.default_rng(0).permutation(len(Y))[:most_rows]
    test, train = map(np.sort, np.split(order, [len(order) // parts]))
    return Split(take_rows(X, train), Y[train], take_rows(X, test), Y[test])


def _logistic(C: float, split: Split) -> mlcbench.Method:
    return mlcbench.make_method("binary_relevance", base_params={"C": C}).fit(split.X, split.Y)


def tuned_logistic(split: Split) -> float | None:
    """The average precision of logistic regression whose C is best on a quarter of the training rows."""
    inner = _held_out(split.X, split.Y, 4)
    try:
        C = max(COSTS, key=lambda C: _logistic(C, inner).score(inner.X_test, inner.Y_test))
        return _logistic(C, split).score(split.X_test, split.Y_test)
    except Declined:
        return None


def _within(what: str, ours: float, peer: float, peer_name: str, margin: float, note: str = "") -> Comparison:
    """Qualities as costs, with a target that is met if ours is at most `margin` below the peer's."""
    cost, peer_cost = max(1 - ours, 1e-6), max(1 - peer, 1e-6)
    note = f"{ours:.3f} against {peer:.3f}{note}"
    return Comparison(what, cost, peer_cost, peer_name, peer_cost / (peer_cost + margin), "short of 1", note)


def against_floor(
    methods: Sequence[str], sets: Sequence[str], rows: int | None = None
) -> Iterator[Comparison]:
    """Each method on each set that it takes, and then each linear method's mean."""
    pairs: dict[str, list[tuple[float, float]]] = {name: [] for name in methods if name in LINEAR}
    for dataset in sets:
        split = split_of(dataset, rows)
        kind = kind_of(split.X).replace("images", "dense")  # they reach a method as an encoder's vectors
        floor = _floor(split)
        logistic = tuned_logistic(split) if pairs and kind != "views" else None
        for name in methods:
            method, start = mlcbench.make_method(name), time.process_time()
            if kind not in method.takes:
                continue
            try:
                method.fit(split.X, split.Y)
            except Declined as reason:
                print(f"{name} declines {dataset}: {reason}", file=sys.stderr)
                continue
            seconds, quality = time.process_time() - start, method.score(split.X_test, split.Y_test)
            chosen = method.predict(split.X_test)
            per_row = np.mean(list(chosen.values()) if kind == "views" else chosen) * split.Y.shape[1]
            note = "" if logistic is None else f" (logistic {logistic:.3f})"
            note += f"; {per_row:.2f} labels a row; fitted in {seconds:.1f} s"
            yield _within(f"{name} on {dataset}", quality, floor, "prior", BELOW_PRIOR, note)
            if not per_row and name != "prior":
                yield Comparison(f"{name} predicts nothing on {dataset}", 1, 0, "any label", 1, "failures")
            if name in pairs and logistic is not None:
                pairs[name].append((quality, logistic))
    for name, found in pairs.items():
        if found:
            ours, peer = map(fmean, zip(*found, strict=True))
            yield _within(f"{name}, mean of {len(found)} sets", ours, peer, "tuned logistic", BELOW_LOGISTIC)


def _floor(split: Split) -> float:
    return mlcbench.make_method("prior").fit(split.X, split.Y).score(split.X_test, split.Y_test)


def against_best_cost(sets: Sequence[str] = TEXT_SETS, rows: int | None = None) -> Iterator[Comparison]:
    """binary_relevance's own decisions, beside the C and the threshold that are best on the test rows."""
    for dataset in sets:
        split = split_of(dataset, rows)

        def micro_f1(chosen: np.ndarray, Y: np.ndarray = split.Y_test) -> float:
            return 2 * (chosen * Y).sum() / (chosen.sum() + Y.sum())

        each = (_logistic(C, split).decision_function(split.X_test) for C in TEXT_COSTS)
        best = max(micro_f1(scores >= best_threshold(split.Y_test, scores)) for scores in each)
        ours = micro_f1(mlcbench.make_method("binary_relevance").fit(split.X, split.Y).predict(split.X_test))
        yield _within(f"binary_relevance's micro-F1 on {dataset}", ours, best, "its best", BELOW_BEST_C)


def run() -> Iterator[Comparison]:
    yield from against_floor([name for name in METHODS if name != "prior"], at_hand())
    yield from against_best_cost()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--methods", nargs="+", default=[name for name in METHODS if name != "prior"])
    parser.add_argument("--sets", nargs="+", help="by default, all at hand")
    parser.add_argument("--rows", type=int, help="use at most this many rows of a set, and as many labels")
    parser.add_argument("--text", action="store_true", help="judge binary_relevance's micro-F1 instead")
    given = parser.parse_args()
    if given.text:
        rows = against_best_cost(given.sets or TEXT_SETS, given.rows)
    else:
        rows = against_floor(given.methods, given.sets or at_hand(), given.rows)
    missed = False
    for row in rows:
        missed |= (short := row.ratio < row.target)
        print(f"{row.what}, beside {row.peer_name}: {row.note}{' MISSED' if short else ''}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
