"""The boosters give what their libraries give, from plain trees, and choose how long to boost."""

import copy
import sys

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

import mlcbench
from mlcbench.data.labels import UNKNOWN
from mlcbench.errors import InputError

rng = np.random.default_rng(0)
X = rng.normal(size=(400, 12)) * (rng.random((400, 12)) < np.linspace(0.1, 1, 12))
Y = (X[:, 9:] + X[:, :3] + rng.normal(size=(400, 3)) / 2 > [0, 0.5, 1]).astype(np.int8)
TRAIN, TEST = slice(300), slice(300, None)

each_booster = pytest.mark.parametrize("name", ["lightgbm", "boomer"])


def fitted(name, X=X, Y=Y, **params):
    return mlcbench.make_method(name, **{"rounds": 20} | params).fit(X[TRAIN], Y[TRAIN])


def library_scores(name, X):
    if name == "boomer":
        from mlrl.boosting.learners import BoomerClassifier

        model = BoomerClassifier(max_rules=20, parallel_rule_refinement="false").fit(X[TRAIN], Y[TRAIN])
        return expit(model.predict(X[TEST], predict_scores=True))
    from lightgbm import LGBMClassifier

    models = [LGBMClassifier(n_estimators=20, n_jobs=1, verbose=-1).fit(X[TRAIN], y) for y in Y[TRAIN].T]
    return np.column_stack([model.booster_.predict(X[TEST]) for model in models])


@each_booster
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_preset_gives_the_scores_of_the_library_at_its_defaults(name, form):
    ours = fitted(name, form(X), preset="authors").predict_proba(form(X[TEST]))
    np.testing.assert_allclose(ours, library_scores(name, form(X)), atol=1e-6)


@each_booster
def test_constant_columns_change_nothing(name):
    """BOOMER's library stops at the first rule for which it draws only such columns."""
    padded = np.hstack([np.ones((400, 300)), X, np.zeros((400, 300))])
    model = fitted(name, padded, preset="authors")
    assert model.rounds_ == 20
    expected = fitted(name, preset="authors").predict_proba(X[TEST])
    np.testing.assert_array_equal(model.predict_proba(padded[TEST]), expected)


@each_booster
def test_without_a_column_that_varies_the_scores_are_the_labels_shares(name):
    scores = fitted(name, 0 * X).predict_proba(X[:1])
    np.testing.assert_allclose(scores[0], Y[TRAIN].mean(axis=0), atol=0.01)


@each_booster
def test_held_out_rows_stop_boosting_on_noise_and_not_on_signal(name):
    noise = np.random.default_rng(1).random(Y.shape) < [0.3, 0.45, 0.6]
    assert fitted(name, Y=noise, rounds=60).rounds_ < 15 < fitted(name, rounds=60).rounds_


@each_booster
def test_the_final_model_has_seen_the_held_out_rows(name):
    model = fitted(name)
    on_all = fitted(name, rounds=model.rounds_, validation_share=0)
    np.testing.assert_array_equal(model.predict_proba(X), on_all.predict_proba(X))


@each_booster
def test_a_validation_part_chooses_the_rounds_and_is_not_learned(name):
    model = mlcbench.make_method(name, rounds=20).fit(X[TRAIN], Y[TRAIN], validation=(X[TEST], 1 - Y[TEST]))
    assert model.rounds_ < 5
    assert model.score(X[TEST], 1 - Y[TEST]) < 0.9


@pytest.mark.parametrize("name", ["lightgbm"])
def test_unknown_labels_are_not_taken_as_negative(name):
    partly = Y.copy()
    partly[np.arange(400) % 4 > 0, 0] = UNKNOWN
    scores = fitted(name, Y=partly, features=1, validation_share=0).predict_proba(X)
    assert scores[:, 0].mean() == pytest.approx(Y[:, 0].mean(), abs=0.1)
    whole = fitted(name, features=1, validation_share=0).predict_proba(X)
    np.testing.assert_allclose(scores[:, 1:], whole[:, 1:])


@each_booster
def test_only_fitting_needs_the_library(name, tmp_path, monkeypatch):
    model = fitted(name)
    mlcbench.save_model(model, tmp_path / "model")
    monkeypatch.setitem(sys.modules, model.library, None)
    np.testing.assert_array_equal(mlcbench.load_model(tmp_path / "model").predict(X), model.predict(X))
    with pytest.raises(InputError, match=r'needs the baselines extra: run `pip install "\.\[baselines\]"`'):
        mlcbench.make_method(name).check_settings()


@each_booster
def test_damaged_trees_are_refused_on_loading(name, tmp_path):
    model = fitted(name)
    features, _, links, labels, _ = range(5)
    for array, value in [(features, 12), (features, -2), (links, 0), (links, 10**6), (labels, 3)]:
        damaged = copy.deepcopy(model)
        damaged.trees_.nodes[array][...] = value
        mlcbench.save_model(damaged, tmp_path / "model")
        with pytest.raises(InputError, match="out of range"):
            mlcbench.load_model(tmp_path / "model")
