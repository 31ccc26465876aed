import itertools
import time

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import f1_score, roc_auc_score

from mlcbench.data.features import Views
from mlcbench.errors import InputError
from mlcbench.methods.auto import auto, stack
from mlcbench.methods.auto.auto import Auto
from mlcbench.methods.auto.kernel import LandmarkKernel

QUICK = {"trees": 30, "rounds": 15}


def logistic_data(rows):
    """Features, labels and the labels' true probabilities."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 6))
    truth = expit(X @ rng.normal(size=(6, 4)) - np.arange(4))
    return X, (rng.random(truth.shape) < truth).astype(np.int8), truth


@pytest.mark.parametrize("hidden", [0, 0.5])
def test_probabilities_are_calibrated_even_with_unknown_labels(hidden):
    X, Y, truth = logistic_data(3000)
    Y[np.random.default_rng(1).random(Y.shape) < hidden] = -1
    p = Auto(**QUICK).fit(X[:1200], Y[:1200]).predict_proba(X[1200:])
    ranges = (5 * p).astype(int)
    for number in range(5):
        assert abs((p - truth[1200:])[ranges == number].mean()) < 0.05
    assert np.abs(p - truth[1200:]).mean() < 0.05


def test_noise_gives_probabilities_near_the_prior():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(900, 10)), rng.random((900, 20)) < np.geomspace(0.005, 0.5, 20)
    p = Auto(**QUICK).fit(X[:600], Y[:600]).predict_proba(X[600:])
    assert np.abs(p - Y[:600].mean(axis=0)).mean() < 0.025


@pytest.mark.parametrize("density", [0.1, 0.9])
def test_dense_and_sparse_matrices_give_the_same_model(density):
    X = sparse.random(150, 30, density=density, format="csr", random_state=0)
    Y = X[:, :3].toarray() > 0.3
    one, other = (Auto(**QUICK).fit(form, Y).predict_proba(form) for form in (X, X.toarray()))
    np.testing.assert_allclose(one, other, atol=1e-4)


def test_the_threshold_serves_the_chosen_metric():
    X, Y, _ = logistic_data(2500)
    X = X[:, :2]  # uncertain labels, for which the two metrics disagree
    by_f1, by_errors = (
        Auto(decide_for=metric, **QUICK).fit(X[:800], Y[:800]).predict(X[800:])
        for metric in ("micro_f1", "hamming_loss")
    )
    assert f1_score(Y[800:], by_f1, average="micro") > f1_score(Y[800:], by_errors, average="micro")
    assert (by_errors != Y[800:]).mean() < (by_f1 != Y[800:]).mean()


def test_large_data_gets_one_landmark_kernel(monkeypatch):
    for name, rows in {"SMALL_ROWS": 300, "EXACT_ROWS": 400, "TRIAL_ROWS": 200}.items():
        monkeypatch.setattr(stack, name, rows)
    X, Y, truth = logistic_data(1500)
    model = Auto(landmarks=100, **QUICK).fit(X[:1000], Y[:1000])
    assert [type(member) for _, member in model.stack_.members[2:]] == [LandmarkKernel]
    assert np.abs(model.predict_proba(X[1000:]) - truth[1000:]).mean() < 0.05


def test_text_and_numbers_both_count_under_any_names():
    rng = np.random.default_rng(0)
    Y = rng.random((200, 2)) < 0.5
    words = ["rain today" if label else "sun today" for label in Y[:, 0]]
    X = Views({"note": words, "title": [""] * 200, "sizes": Y[:, 1:] * 500 + rng.normal(size=(200, 1))})
    assert roc_auc_score(Y[150:], Auto(**QUICK).fit(X[:150], Y[:150]).predict_proba(X[150:])) > 0.99


@pytest.mark.parametrize("rows", [1, 2, 5])
@pytest.mark.parametrize(
    "X", [np.eye(5), np.zeros((5, 3)), np.eye(5, 40), ["a b", "c", "", "a", "d"], [""] * 5]
)
def test_a_handful_of_rows_gives_probabilities(X, rows):
    p = Auto(**QUICK).fit(X[:rows], np.eye(5, 2, dtype=int)[:rows]).predict_proba(X)
    assert p.shape == (5, 2) and ((p >= 0) & (p <= 1)).all()


def test_groups_resampling_and_wholly_unknown_labels_are_accepted():
    X, Y, _ = logistic_data(300)
    Y[:, 0] = -1
    model = Auto(resample="mlsmote", **QUICK).fit(X[:200], Y[:200], groups=np.arange(200) // 100)
    assert roc_auc_score(Y[200:, 1:], model.predict_proba(X[200:])[:, 1:]) > 0.75


def test_rows_that_mlsmote_blended_do_not_give_held_rows_away(monkeypatch):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(1000, 10)), rng.random((1000, 5)) < [0.06, 0.08, 0.1, 0.5, 0.5]
    held = []
    monkeypatch.setattr(auto, "best_threshold", lambda *given: held.extend(given[:2]) or 0.5)
    model = Auto(resample="mlsmote", **QUICK).fit(X, Y)
    assert roc_auc_score(held[0][:, :3], held[1][:, :3]) < 0.6
    assert len(model.stack_.members[-1][1].weights) > 1200  # the members did learn from the added rows


def test_a_category_with_many_levels_leaves_numbers_on_the_dense_path():
    X, Y, truth = logistic_data(1500)
    X = np.hstack([X * 100 + 1000, np.eye(40)[np.random.default_rng(1).integers(40, size=1500)]])
    model = Auto(**QUICK).fit(X[:800], Y[:800])
    assert {form for form, _ in model.stack_.members} == {"bins", "standard", "centred", "ranks"}
    assert np.abs(model.predict_proba(X[800:]) - truth[800:]).mean() < 0.06


def test_a_budget_stops_the_fit_and_keeps_the_last_whole_model(monkeypatch):
    X, Y, _ = logistic_data(3000)
    ticks = itertools.count()
    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: next(ticks))  # a second passes at each look at the clock
        model = Auto(time_budget=200, **QUICK).fit(X, Y)
    assert next(ticks) <= 203
    assert auto.FIRST_SAMPLE < model.rows_used_ < 3000
    assert roc_auc_score(Y, model.predict_proba(X)) > 0.8


def test_an_ample_budget_changes_nothing():
    X, Y, _ = logistic_data(300)
    ample, free = (Auto(time_budget=budget, **QUICK).fit(X, Y).predict_proba(X) for budget in (1e6, None))
    np.testing.assert_array_equal(ample, free)


@pytest.mark.parametrize(
    "params",
    [{"time_budget": 0}, {"time_budget": "1m"}, {"trees": 0}, {"decide_for": "f1"}, {"embeddings": True}],
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(InputError, match=next(iter(params))):
        Auto(**params).fit(*logistic_data(20)[:2])
