from dataclasses import dataclass, replace

import numpy as np
import pytest

import mlcbench
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.lineage import Lineage
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.evaluate.decisions import decide
from mlcbench.evaluate.rules import Decision
from mlcbench.methods import output
from mlcbench.methods.base import Method
from mlcbench.models.file import load_model, save_model
from mlcbench.models.model import Model
from mlcbench.protocol.predicting import predict

# A graph in which children come before their parents, so that no tie is broken well by position.
PARENTS = [[2], [2, 4], [3], [], [3], [], [5]]
SPACE = LabelSpace(list("abcdefg"), parents=PARENTS)
EDGES = [(child, parent) for child, above in enumerate(PARENTS) for parent in above]
X = np.random.default_rng(0).integers(0, 4, (200, 7)) / 3


@dataclass(kw_only=True, eq=False)
class Echo(Method):
    scale: str = "none"

    def learn(self, data):
        pass

    def scores(self, X):
        return X


class Finder(Echo):
    finds_best_labels = True


class OnlyPredicts:
    def fit(self, X, Y):
        return self

    def predict(self, X):
        return (X > 0.5).astype(int)


def fitted(method, space=SPACE):
    return method.fit(X, Labels.from_matrix(X > 0.5, space))


def violations(values):
    values = values.toarray() if hasattr(values, "toarray") else values
    return sum(int((values[:, child] > values[:, parent]).sum()) for child, parent in EDGES)


def parents_come_first(lists):
    return all(set(PARENTS[label]) <= set(row[:place]) for row in lists for place, label in enumerate(row))


def test_a_label_scores_as_high_as_its_best_descendant():
    expected = X.copy()
    for child, parent in EDGES * 3:
        expected[:, parent] = np.maximum(expected[:, parent], expected[:, child])
    method = fitted(Echo())
    assert np.array_equal(method.decision_function(X), expected)
    assert np.array_equal(method.predict(X), expected >= 0.5)
    assert method.predict(X[:0]).shape == (0, 7)


@pytest.mark.parametrize("k", [1, 2, 4, 9])
def test_top_k_agrees_with_the_dense_scores_and_lists_parents_first(k):
    method = fitted(Echo())
    (labels, scores), dense = method.top_k(X, k), method.decision_function(X)
    assert np.array_equal(scores, TopK.of(dense, k).scores)
    assert np.array_equal(scores, np.take_along_axis(dense, labels, axis=1))
    assert parents_come_first(labels.tolist())
    assert method.top_k(X[:0], k)[0].shape == (0, min(k, 7))


@pytest.mark.parametrize("kind", [Echo, Finder])
def test_shortlists_follow_it(kind, monkeypatch):
    monkeypatch.setattr(output, "MANY_LABELS", 3)
    (batch,) = predict(fitted(kind()), X, np.arange(len(X)), 7)
    assert parents_come_first(batch.scores.labels.tolist())
    assert np.array_equal(batch.chosen.toarray(), fitted(Echo()).decision_function(X) >= 0.5)


@pytest.mark.parametrize(
    "decision", [Decision("top_k", k=2), Decision("threshold", (0.1, 0.1, 0.9, 2, 0.9, 2, 0.1))]
)
def test_decision_rules_follow_it(decision):
    scores = Predictions(np.arange(len(X)), fitted(Echo()).decision_function(X))
    assert violations(decide(decision, scores).chosen)
    assert not violations(decide(decision, scores, Lineage.of(SPACE)).chosen)


def test_an_own_estimator_follows_it():
    assert violations(OnlyPredicts().predict(X))
    assert not violations(fitted(mlcbench.make_method(f"{__name__}:OnlyPredicts")).predict(X))


def test_a_saved_model_follows_it(tmp_path):
    method = mlcbench.make_method("binary_relevance")
    rule = Decision("threshold", (0.1, 0.1, 0.9, 2, 0.9, 2, 0.1))
    save_model(Model(fitted(method), SPACE.names, decision=rule), tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert not violations(model.predict(X))
    assert not violations(model.decision_function(X))
    assert parents_come_first(model.top_k(X, 3)[0].tolist())


def test_it_can_be_turned_off():
    assert np.array_equal(fitted(Echo(), replace(SPACE, follow_hierarchy=False)).decision_function(X), X)


def test_the_score_of_a_method_is_that_of_its_output():
    Y = np.eye(7, dtype=int)[np.zeros(len(X), int)]
    method, metric = fitted(Echo()), "average_precision"
    assert method.score(X, Y) == mlcbench.score(Y, method.decision_function(X))[metric]
    assert method.score(X, Y) != mlcbench.score(Y, X)[metric]
