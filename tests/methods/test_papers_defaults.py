"""The papers' methods at their defaults, on the kinds of data where their published settings fail."""

import numpy as np
import pytest

from mlcbench import make_method, score

LINEAR = ["llsf", "llsf_dl", "clml", "lsfci", "lsfmll", "jlcls", "mlcib"]
TABULAR = [*LINEAR, "mlsmote_clml", "lift", "joint_embedding", "ml_elm", "crbm"]
TRAIN, TEST = slice(300), slice(300, None)


def table(kind, columns=20):
    """Labels from common to rare that are noisy linear functions of the columns, or else pure noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, columns))
    signal = (kind != "noise") * X[:, :8] + rng.normal(size=(900, 8))
    Y = signal > np.quantile(signal, np.linspace(0.55, 0.95, 8), axis=0).diagonal()
    return (X + 5) * 10.0 ** rng.integers(-3, 5, columns) if kind == "mixed units" else X, Y


def fitted(name, X, Y, **params):
    return make_method(name, **params).fit(X[TRAIN], Y[TRAIN])


@pytest.mark.parametrize("kind", ["centred", "mixed units"])
@pytest.mark.parametrize("name", TABULAR)
def test_defaults_beat_the_prior_and_choose_labels(name, kind):
    X, Y = table(kind)
    model = fitted(name, X, Y)
    assert model.score(X[TEST], Y[TEST]) > fitted("prior", X, Y).score(X[TEST], Y[TEST]) + 0.08
    assert 0.6 < model.predict(X[TEST]).sum() / Y[TEST].sum() < 1.6


@pytest.mark.parametrize("name", [*LINEAR, "lift", "joint_embedding", "ml_elm", "crbm", "c2ae"])
def test_on_noise_defaults_stay_near_the_prior_and_still_choose_labels(name):
    X, Y = table("noise", columns=60)
    model = fitted(name, X, Y, **(make_method(name).quick if name == "c2ae" else {}))
    assert model.score(X[TEST], Y[TEST]) > fitted("prior", X, Y).score(X[TEST], Y[TEST]) - 0.03
    assert model.predict(X[TEST]).any()


def test_the_elm_forces_a_label_only_when_asked():
    X, Y = table("centred")
    assert not fitted("ml_elm", X, Y[:, -3:]).predict(X[TEST]).any(axis=1).mean() > 0.5
    assert fitted("ml_elm", X, Y[:, -3:], keep_top=True).predict(X[TEST]).any(axis=1).all()


@pytest.mark.parametrize(
    "name", ["bimodal_logistic", "unimodal_logistic", "unimodal_svm", "unimodal_bayes", "cca"]
)
def test_a_few_columns_in_large_units_do_not_hide_a_view(name):
    rng, classes = np.random.default_rng(0), np.arange(500) % 4
    text, image = (0.5 * rng.normal(size=(4, 60))[classes] + rng.normal(size=(500, 60)) for _ in range(2))
    text[:, :5] = 100 * rng.normal(size=(500, 5))
    Y = np.eye(4, dtype=np.int8)[classes]

    def quality(**params):
        model = make_method(name, **params).fit({"text": text[TRAIN], "image": image[TRAIN]}, Y[TRAIN])
        scores = model.decision_function({"text": text[TEST], "image": image[TEST]})
        return score(Y[TEST], scores, metrics=["map"], retrieval=model.retrieval)["map"]

    assert quality() > 0.8 > 0.5 > quality(preset="authors")


def test_rows_that_can_be_learned_by_heart_do_not_set_the_threshold():
    rng = np.random.default_rng(0)
    X, Y = (rng.random((400, 3000)) < 0.01).astype(float), rng.random((400, 20)) < 0.05
    X[:, :20] = Y & (rng.random(Y.shape) < 0.1)
    chosen = make_method("llsf").fit(X[:200], Y[:200]).predict(X[200:])
    assert chosen.mean() == pytest.approx(0.05, abs=0.03)
