"""The four methods whose authors' code was run, on the same files, splits and settings."""

import hashlib

import numpy as np
import pytest

from benchmarks.authors_code import TABLE, authors_runs
from mlcbench.evaluate.scoring import score


@pytest.mark.parametrize(("name", "count"), [("CLML", 5), ("LLSF", 8), ("LLSF-DL", 8), ("JLCLS", 9)])
def test_matches_the_authors_code(real_data, name, count):
    runs = [run for run in authors_runs(real_data / TABLE) if run.row["method"] == name]
    assert len(runs) == count
    for run in runs:
        row, (X, Y, X_test, Y_test) = run.row, run.parts()
        assert hashlib.sha256(run.file.read_bytes()).hexdigest() == row["sha256"]
        model = run.method().fit(X, Y)
        W = np.vstack([model.weights_, *getattr(model, "dependencies_", [])])
        found = score(Y_test, model.decision_function(X_test), model.predict(X_test))
        found |= {"w_frobenius": np.linalg.norm(W), "lipschitz": model.lipschitz_}
        found |= {"threshold": getattr(model, "threshold_", 0.5), "iterations": model.iterations_}
        limits = {key: {"rel": 1e-3} for key in ("w_frobenius", "lipschitz", "threshold")}
        limits |= {"iterations": {"abs": 0}, "micro_f1": {"abs": 0.003}}
        if name != "LLSF-DL":  # whose scores tie too often to compare rankings
            limits["average_precision"] = {"abs": 0.003}
        for key, limit in limits.items():
            assert found[key] == pytest.approx(float(row[key]), **limit), (
                row["dataset"],
                row["setting"],
                key,
            )
