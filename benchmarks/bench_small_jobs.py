"""The workflow's own cost, where it is worst: many data sets so small that the fits take next to no time."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from benchmarks.cpu_share import seconds_in_methods
from benchmarks.harness import Comparison

METHODS = [
    *("prior", "binary_relevance", "classifier_chains", "label_powerset", "ml_knn", "llsf"),
    *("llsf_dl", "clml", "jlcls", "lsfci", "lsfmll", "mlcib"),
]
FOLDS, ROWS, LABELS = 10, 200, 5
ALLOWANCE = 2  # CPU seconds outside the methods for each data set


def run() -> Iterator[Comparison]:
    few, many = (seconds_outside_methods(datasets) for datasets in (3, 30))
    what = f"CPU time outside the methods, 30 synthetic sets x {len(METHODS)} methods x {FOLDS} folds"
    yield Comparison(what, many, 30 * ALLOWANCE, "the allowance", 1)
    yield Comparison(what, many, 10 * few, "ten studies of 3 sets", 10 / 12)


def write_synthetic(path: Path, rows: int, labels: int, rng: np.random.Generator) -> dict:
    """Two noisy columns for each label. Gives the file's entry for a study."""
    Y, names = rng.random((rows, labels)) < 0.3, [f"y{label}" for label in range(labels)]
    X = np.repeat(Y, 2, axis=1) + rng.standard_normal((rows, 2 * labels))
    header = ",".join([*(f"x{column}" for column in range(X.shape[1])), *names])
    np.savetxt(path, np.hstack([X, Y]), "%g", ",", header=header, comments="")
    return {"path": path.name, "labels": names}


def seconds_outside_methods(datasets: int) -> float:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        entries = [write_synthetic(Path(folder, f"d{n}.csv"), ROWS, LABELS, rng) for n in range(datasets)]
        study = {"study": "s", "datasets": entries, "methods": METHODS, "split": {"folds": FOLDS}}
        Path(folder, "s.yaml").write_text(yaml.safe_dump(study))
        before = sum(os.times()[2:4])
        subprocess.run(
            [sys.executable, "-m", "mlcbench", "run", "s.yaml"], cwd=folder, check=True, capture_output=True
        )
        return sum(os.times()[2:4]) - before - seconds_in_methods(Path(folder, "results/s/work"))
