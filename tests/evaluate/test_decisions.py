import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcbench.errors import InputError
from mlcbench.evaluate.decisions import TUNABLE, best_threshold, choose
from mlcbench.evaluate.label_sets import label_set_metrics


@pytest.mark.parametrize("metric", TUNABLE)
@given(st.integers(0, 10_000), st.sampled_from([0, 0.1, 0.5]))
def test_no_threshold_beats_the_best_one(metric, seed, density):
    rng = np.random.default_rng(seed)
    Y = (rng.random((8, 4)) < density).astype(np.int8)
    scores = rng.integers(-4, 4, Y.shape) + 2.0 * Y
    Y[rng.random(Y.shape) < 0.1] = -1

    def quality(cut):
        return label_set_metrics(Y, scores >= cut)[metric] * (-1 if metric == "hamming_loss" else 1)

    assert quality(best_threshold(Y, scores, metric)) == pytest.approx(max(map(quality, range(-4, 8))))


def test_the_threshold_lies_midway_and_separates_neighbouring_floats():
    Y = np.array([[0, 1]])
    assert best_threshold(Y, np.array([[0.25, 0.75]])) == 0.5
    close = np.array([[1, np.nextafter(np.float32(1), np.float32(2))]], np.float32)
    assert (close >= best_threshold(Y, close)).tolist() == [[False, True]]


def test_per_label_thresholds_fall_back_to_the_global_one():
    validation = np.array([[1, 0, 0], [0, 1, 0]]), np.array([[0.9, 0.1, 0.0], [0.7, 0.3, 0.0]])
    scores = np.array([[0.85, 0.15, 0.1], [0.75, 0.25, 0.5]])
    assert choose({"rule": "per_label"}, scores, None, validation).tolist() == [[1, 0, 0], [0, 1, 1]]
    assert choose({"rule": "tuned"}, scores, None, validation).tolist() == [[1, 0, 0], [1, 1, 1]]


def test_fixed_rules():
    scores, own = np.array([[0.5, 0.9, 0.5], [0.1, 0.2, 0.3]]), np.eye(2, 3)
    assert choose({"rule": "own"}, scores, own, None) is own
    assert choose({"rule": "threshold", "value": 0.5}, scores, own, None).tolist() == [[1, 1, 1], [0, 0, 0]]
    assert choose({"rule": "top_k", "k": 2}, scores, own, None).tolist() == [[1, 1, 0], [0, 1, 1]]
    assert choose({"rule": "top_k", "k": 5}, scores, own, None).all()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"rule": "tuned"}, "validation"),
        ({"rule": "topk"}, "'top_k'"),
        ({"rule": "top_k", "k": 0}, "at least 1"),
    ],
)
def test_bad_rules_are_named(rule, message):
    with pytest.raises(InputError, match=message):
        choose(rule, np.ones((2, 2)), None, None)
