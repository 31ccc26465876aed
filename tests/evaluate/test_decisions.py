import numpy as np
import pytest

from mlcbench.errors import InputError
from mlcbench.evaluate.decisions import choose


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
