"""`auto` beside four peers on five interleaved folds of nine tabular sets.

The peers take about a quarter of an hour. If PEER_RUNS names a folder, their scores and times are kept
there and never computed twice. BOOMER pins older libraries, so it may fill that folder from another
environment; a peer that is neither there nor installed is reported as absent.
"""

import sys
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from benchmarks.harness import Comparison
from benchmarks.peers import FOLDS, PEERS, fit_auto, kept, timed, warm_up
from mlcbench import load, score
from mlcbench.evaluate.significance import corrected_mean
from mlcbench.numerics.thresholds import best_threshold

SETS = ("emotions", "yeast", "cal500", "medical", "genbase", "enron", "science", "education", "corel5k")
# These take minutes, and a single fold showed another peer ahead of each.
LEFT_OUT = {"forest": ("science", "education", "corel5k"), "boomer": ("education",)}


def miscalibration(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """Σ |expected − actual positives| over ten ranges of probability, as a share of all positives."""
    ranges = np.minimum(probabilities * 10, 9).astype(int).ravel()
    return float(np.abs(np.bincount(ranges, (probabilities - truth).ravel())).sum() / truth.sum())


def measure(name: str) -> dict[str, np.ndarray]:
    """For each method, a row for each fold: average precision, micro-F1, CPU seconds and miscalibration.

    `auto` sets its threshold on training rows. A peer gets the threshold that is best on the test rows,
    which no tuning could beat.
    """
    data = load(name)
    X = sparse.csr_matrix(data.X) if (data.X != 0).mean() < 0.25 else data.X
    figures: dict[str, list[list[float]]] = {}
    for fold in range(FOLDS):
        test = np.arange(len(data.Y)) % FOLDS == fold
        parts, truth = (X[~test], data.Y[~test], X[test]), data.Y[test]
        runs = {"auto": fit_auto(*parts)}
        for peer in (peer for peer in PEERS if name not in LEFT_OUT.get(peer, ())):
            try:
                scores, seconds = timed(PEERS[peer], *parts, kept(f"{name}-{peer}-{fold}"))
            except ModuleNotFoundError:
                if peer == "lightgbm":
                    raise
                print(f"{peer} is absent from {name}, fold {fold}", file=sys.stderr)
                continue
            runs[peer] = scores, scores >= best_threshold(truth, scores), seconds
        for method, (scores, chosen, seconds) in runs.items():
            metrics = score(truth, scores, chosen.astype(np.int8), ["average_precision", "micro_f1"])
            figures.setdefault(method, []).append(
                [metrics["average_precision"], metrics["micro_f1"], seconds, miscalibration(truth, scores)]
            )
    return {method: np.array(rows) for method, rows in figures.items() if len(rows) == FOLDS}


def run() -> Iterator[Comparison]:
    warm_up(PEERS["lightgbm"])
    leads, seconds = [], []
    for name in SETS:
        peers = measure(name)
        ours, notes = peers.pop("auto"), []
        for column, metric in enumerate(("average precision", "micro-F1")):
            means = {peer: folds[:, column].mean() for peer, folds in peers.items()}
            best = max(means, key=means.__getitem__)
            lead = corrected_mean(ours[:, column] - peers[best][:, column], 1 / (FOLDS - 1))
            leads.append(lead.value)
            low, high = lead.interval
            notes.append(
                f"{metric} {ours[:, column].mean():.4f} against {means[best]:.4f} ({best}), "
                f"{lead.value:+.4f} [{low:+.4f}, {high:+.4f}]"
            )
        notes.append(f"miscalibration {ours[:, 3].mean():.3f}, LightGBM {peers['lightgbm'][:, 3].mean():.3f}")
        seconds.append((ours[:, 2].sum(), peers["lightgbm"][:, 2].sum()))
        yield Comparison(f"auto, {name}, five folds", *seconds[-1], "LightGBM", note="; ".join(notes))
    precision, f1 = np.reshape(leads, (-1, 2)).T
    note = (
        f"average precision ahead of each set's best peer on {(precision > 0).sum()} of {len(SETS)}, "
        f"by {precision.mean():+.4f}; micro-F1 on {(f1 > 0).sum()}, by {f1.mean():+.4f}"
    )
    yield Comparison("auto, nine sets, five folds", *np.sum(seconds, axis=0), "LightGBM", 2, note=note)
