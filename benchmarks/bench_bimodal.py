"""The second-order solver beside the paper's descent, and MAP beside scikit-learn. The data is synthetic."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.harness import Comparison, cpu_seconds
from mlcbench.data.features import Views
from mlcbench.evaluate.retrieval import mean_average_precision
from mlcbench.methods.bimodal.bimodal_logistic import BimodalLogistic
from mlcbench.methods.training import Training

TOLERANCE = 1e-6


def _documents(rows: int, rng: np.random.Generator) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Two classes, with 1,000 tags of Zipf's frequencies and 500-bin histograms, as NUS-WIDE has."""
    classes = np.arange(rows) % 2
    tags = rng.random((rows, 1000)) < (rng.lognormal(0, 0.7, (2, 1000)) / np.arange(5, 1005))[classes]
    counts = rng.poisson(rng.lognormal(0, 0.5, 500) * rng.lognormal(0, 0.05, (2, 500))[classes])
    views = {"text": tags.astype(float), "image": counts / counts.sum(axis=1, keepdims=True)}
    return views, np.eye(2, dtype=np.int8)[classes]


def _solvers(what: str, views: dict[str, np.ndarray], Y: np.ndarray) -> Comparison:
    data = Training(Views(views), Y)
    ours, plain = (
        BimodalLogistic(preset="authors", solver=name, iterations=100_000) for name in ("newton", "descent")
    )
    seconds = cpu_seconds(partial(ours.learn, data)), cpu_seconds(partial(plain.learn, data), 1)
    (risk, norm), (their_risk, their_norm) = ours.history_[-1], plain.history_[-1]
    if max(norm, their_norm) >= TOLERANCE or abs(risk - their_risk) > 1e-8:
        raise AssertionError(f"the solvers ended apart: {ours.history_[-1]} and {plain.history_[-1]}")
    note = f"{len(ours.history_) - 1} against {len(plain.history_):,} iterations, to the same risk"
    return Comparison(
        f"Bimodal fit to gradient norm 1e-6, {what}", *seconds, "alternating descent", 5, note=note
    )


def _their_map(classes: np.ndarray, text: np.ndarray, image: np.ndarray) -> float:
    precisions = [
        average_precision_score(classes == own, -np.abs(image - query))
        for own, query in zip(classes, text, strict=True)
    ]
    return float(np.mean(precisions))


def _peak_megabytes(Y: np.ndarray, text: np.ndarray, image: np.ndarray) -> float:
    tracemalloc.start()
    mean_average_precision(Y, text, image, "distance")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run() -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    views, Y = _documents(2000, rng)
    # Centred and scaled as PCA would, but not rotated, so that the diagonal preconditioner gets no help.
    centred = {name: view - view.mean(axis=0) for name, view in views.items()}
    scaled = {name: view * np.sqrt(len(Y)) / np.linalg.norm(view, 2) for name, view in centred.items()}
    yield _solvers("2,000 rows, 1,000 + 500 features", scaled, Y)

    classes = rng.integers(2, size=5000)
    p, q = (rng.random((2, len(classes))) + 0.3 * classes) / 1.3
    Y, text, image = (np.column_stack([values, 1 - values]) for values in (classes, p, q))
    found: list[float] = []
    ours = cpu_seconds(lambda: found.append(mean_average_precision(Y, text, image, "distance")))
    theirs = cpu_seconds(lambda: found.append(_their_map(classes, p, q)), 1)
    note = f"the values differ by {np.ptp(found):.0e}"
    yield Comparison(
        "MAP, 5,000 x 5,000 pairs", ours, theirs, "a loop over average_precision_score", 5, note=note
    )

    peaks = _peak_megabytes(Y, text, image), _peak_megabytes(Y[:500], text[:500], image[:500])
    what, note = "MAP's peak memory, 5,000 x 5,000 pairs", "all pairs at once would take 200 MB"
    yield Comparison(what, *peaks, "mlcbench, 500 x 500 pairs", 0.9, "MB", note)
