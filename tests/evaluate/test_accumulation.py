import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from mlcbench import score
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.errors import InputError
from mlcbench.evaluate import label_curves
from mlcbench.evaluate.accumulation import evaluate
from mlcbench.evaluate.registry import METRICS

RNG = np.random.default_rng(0)
Y = RNG.choice([1, 0, -1], (60, 9), p=[0.2, 0.7, 0.1])
SCORES = RNG.random(Y.shape)


@pytest.mark.parametrize(
    "scores", [SCORES.round(1), TopK.of(SCORES, 8), {"text": SCORES, "image": SCORES[::-1]}, None]
)
@pytest.mark.parametrize("size", [1, 7])
def test_batches_give_the_values_of_the_whole(scores, size, monkeypatch):
    whole = Predictions.of(np.arange(60), scores, SCORES > 0.6)
    expected = score(Y, whole, training=Y)
    monkeypatch.setattr(label_curves, "MEMORY_CELLS", 100)
    monkeypatch.setattr(label_curves, "CELLS_PER_POSITIVE", 0)
    batches = [whole[start : start + size] for start in range(0, 67, size)]
    assert evaluate(
        Labels.from_matrix(Y), lambda: batches, METRICS, training=Labels.from_matrix(Y)
    ).values == pytest.approx(expected)


@pytest.mark.parametrize("truth", [Y, Y > 0])
@pytest.mark.parametrize("k", [1, 3, 5, 9])
def test_on_top_k_scores_a_metric_is_exact_or_said_to_be_unavailable(truth, k):
    exact = score(truth, SCORES, training=Y)
    best = Predictions(np.arange(60), TopK.of(SCORES, k))
    result = evaluate(Labels.from_matrix(truth), lambda: [best], METRICS, training=Labels.from_matrix(Y))
    assert result.values == pytest.approx({name: exact[name] for name in exact.keys() - result.unavailable})
    assert "average_precision" in result.unavailable
    assert ("p@5" in result.values) == (k == 9 or (k == 5 and truth is not Y))


@pytest.mark.parametrize("rows", [59, 61])
def test_missing_or_extra_rows_are_an_error(rows):
    with pytest.raises(InputError, match=f"predictions for {rows} rows, and labels for 60"):
        evaluate(Labels.from_matrix(Y), lambda: [Predictions(np.arange(rows), np.ones((rows, 9)))], METRICS)


def test_the_scores_are_never_held_together(monkeypatch):
    monkeypatch.setattr(label_curves, "MEMORY_CELLS", 100_000)
    rows, width, size = 20_000, 200, 250
    labels = Labels.from_cells(np.arange(rows), np.arange(rows) % 20, rows, LabelSpace.numbered(width))

    def batches():
        rng = np.random.default_rng(0)
        return (Predictions(np.arange(size), rng.random((size, width))) for _ in range(rows // size))

    tracemalloc.start()
    values = evaluate(labels, batches, METRICS).values
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert values["macro_auc"] == pytest.approx(0.5, abs=0.02)
    assert peak < rows * width * 8 / 4


def test_a_search_loads_only_its_metrics_and_the_planner_no_numpy():
    program = """
import sys
from mlcbench.evaluate import registry, rules
assert "numpy" not in sys.modules
wanted = registry.metrics_named(["average_precision"])
del sys.modules["mlcbench.evaluate.registry"], sys.modules["mlcbench.evaluate.rules"]
from mlcbench.evaluate.accumulation import Labels, Predictions, evaluate, np
evaluate(Labels.from_matrix(np.eye(2)), lambda: [Predictions(np.arange(2), np.eye(2))], wanted)
print(*(name.split(".")[2] for name in sys.modules if name.startswith("mlcbench.evaluate.")))
"""
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert set(loaded.split()) == {"accumulation", "base", "bootstrap", "metric", "ranking"}
