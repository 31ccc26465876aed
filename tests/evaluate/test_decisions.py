from typing import get_args

import numpy as np
import pytest

from mlcbench.data.labels import Labels
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.errors import Declined, InputError
from mlcbench.evaluate.decisions import decide, tune
from mlcbench.evaluate.rules import Decision, Tunable
from mlcbench.numerics.thresholds import TUNABLE
from mlcbench.validation import validated

SCORES = np.array([[0.5, 0.9, 0.5], [0.1, 0.2, 0.3]])


def scored(scores):
    return Predictions(np.arange(scores.shape[0]), scores)


def chosen(rule, scores):
    return decide(Decision.of(rule), scored(scores)).chosen.toarray().tolist()


def test_per_label_thresholds_fall_back_to_the_global_one():
    held = Labels.from_matrix([[1, 0, 0], [0, 1, 0]]), scored(np.array([[0.9, 0.1, 0.0], [0.7, 0.3, 0.0]]))
    scores = np.array([[0.85, 0.15, 0.1], [0.75, 0.25, 0.5]])
    assert chosen(tune(Decision("per_label"), *held), scores) == [[1, 0, 0], [0, 1, 1]]
    assert chosen(tune(Decision("tuned"), *held), scores) == [[1, 0, 0], [1, 1, 1]]


def test_fixed_rules():
    own = Predictions.of(np.arange(2), SCORES, np.eye(2, 3))
    assert decide(Decision("own"), own) is own
    assert chosen({"rule": "threshold", "value": 0.5}, SCORES) == [[1, 1, 1], [0, 0, 0]]
    assert chosen({"rule": "threshold", "value": np.array([0, 1, 0.4])}, SCORES) == [[1, 0, 1], [1, 0, 0]]
    assert chosen({"rule": "top_k", "k": 2}, SCORES) == [[1, 1, 0], [0, 1, 1]]
    assert chosen({"rule": "top_k", "k": 5}, SCORES) == [[1, 1, 1]] * 2


def test_fixed_rules_choose_among_the_top_k_scores():
    best = TopK.of(SCORES, 2)
    assert chosen({"rule": "threshold", "value": 0.25}, best) == [[1, 1, 0], [0, 0, 1]]
    assert chosen({"rule": "threshold", "value": [0, 1, 0]}, best) == [[1, 0, 0], [0, 0, 1]]
    assert chosen({"rule": "top_k", "k": 1}, best) == [[0, 1, 0], [0, 0, 1]]
    with pytest.raises(Declined, match="only 2 are scored"):
        chosen({"rule": "top_k", "k": 3}, best)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"rule": "tuned"}, "validation"),
        ({"rule": "topk"}, "'top_k'"),
        ({"rule": "top_k", "k": 0}, "at least 1"),
        ({"rule": "threshold"}, "needs a value"),
        ({"rule": "threshold", "valeu": 1}, "'value'"),
        ({"rule": "threshold", "value": [1, 2]}, "2 thresholds for 3 labels"),
        ({"rule": "tuned", "metric": "microf1"}, "'micro_f1'"),
    ],
)
def test_bad_rules_are_named(rule, message):
    with pytest.raises(InputError, match=message):
        chosen(rule, SCORES)


def test_a_study_can_name_every_tunable_metric_and_no_other_key():
    assert get_args(Tunable) == TUNABLE
    assert validated(Decision, {"rule": "top_k", "k": 2}) == Decision("top_k", k=2)
    with pytest.raises(InputError, match="kk"):
        validated(Decision, {"rule": "own", "kk": 2})
