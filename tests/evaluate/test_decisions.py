from typing import get_args

import numpy as np
import pytest

from mlcbench import score
from mlcbench.data.labels import Labels
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.errors import Declined, InputError
from mlcbench.evaluate.decisions import decide, tune
from mlcbench.evaluate.registry import METRICS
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
        ({"rule": "precision", "value": 90}, "between 0 and 1"),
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


@pytest.mark.parametrize("metric", [*TUNABLE, "per_label"])
@pytest.mark.parametrize("seed", range(3))
def test_on_top_k_scores_no_threshold_beats_the_tuned_one(metric, seed):
    rng = np.random.default_rng(seed)
    Y = rng.choice([1, 0, -1], (40, 8), p=[0.3, 0.6, 0.1])
    labels, best = Labels.from_matrix(Y), scored(TopK.of(rng.integers(0, 9, Y.shape) + 2.0 * (Y > 0), 3))
    rule, metric = (
        (Decision("per_label"), "macro_f1")
        if metric == "per_label"
        else (Decision("tuned", metric=metric), metric)
    )

    def quality(decision):
        return score(labels, decide(decision, best), metrics=metric)[metric] * METRICS[metric].sign

    tuned, fixed = (
        quality(tune(rule, labels, best)),
        max(quality(Decision("threshold", cut)) for cut in range(12)),
    )
    assert tuned > fixed if rule.rule == "per_label" else tuned == pytest.approx(fixed)


def noisy(rng, rows, signal=2.5):
    Y = rng.random((rows, 10)) < 0.15
    return Labels.from_matrix(Y), rng.normal(signal * Y)


def test_the_held_out_rule_does_not_care_how_scores_are_scaled():
    rng = np.random.default_rng(0)
    (labels, held), (_, new) = noisy(rng, 200), noisy(rng, 200)
    choices = [
        chosen(tune(Decision("held_out"), labels, scored(a * held + b)), a * new + b)
        for a, b in ((1, 0), (0.01, -7))
    ]
    assert choices[0] == choices[1]
    assert 0.1 < np.mean(choices[0]) < 0.2
    assert tune(Decision("held_out"), Labels.from_matrix(np.zeros((2, 3))), scored(SCORES)) == Decision("own")


def test_the_precision_rule_mostly_meets_its_target_on_new_rows():
    rng = np.random.default_rng(0)
    truth, new = noisy(rng, 5000)
    found = []
    for _ in range(40):
        labels, held = noisy(rng, 200)
        rule = tune(Decision("precision", 0.9), labels, scored(held))
        found.append(
            list(
                score(truth, decide(rule, scored(new)), metrics=["micro_precision", "micro_recall"]).values()
            )
        )
    precision, recall = np.array(found).T
    assert np.mean(precision >= 0.9) >= 0.65
    assert 0.9 < precision.mean() < 0.94
    assert recall.mean() > 0.45


def test_a_precision_out_of_reach_chooses_nothing_however_high_a_new_score():
    labels, held = noisy(np.random.default_rng(0), 200, signal=0)
    assert not np.any(chosen(tune(Decision("precision", 0.9), labels, scored(held)), held + 100))
