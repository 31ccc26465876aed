from functools import partial

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cross_decomposition import CCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from mlcbench import make_method
from mlcbench.data.features import Views
from mlcbench.errors import Declined

UNIMODAL = ["unimodal_logistic", "unimodal_forest", "unimodal_svm", "unimodal_bayes"]

as_published = partial(make_method, preset="authors")


def problem(count, rows=300):
    rng = np.random.default_rng(0)
    classes = np.arange(rows) % count
    text, image = (rng.normal(size=(count, d))[classes] + rng.normal(size=(rows, d)) for d in (4, 5))
    return Views({"text": text, "image": image}), np.eye(count, dtype=np.int8)[classes], classes


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(
    ("name", "oracle", "mean_gap"),
    [
        ("unimodal_bayes", GaussianNB(), 1e-9),
        # These two draw other folds and other trees than the oracle's; 100 trees alone vary by 0.04.
        ("unimodal_svm", CalibratedClassifierCV(OneVsRestClassifier(SVC()), ensemble=False), 0.015),
        ("unimodal_forest", RandomForestClassifier(random_state=0), 0.05),
    ],
)
def test_posteriors_agree_with_scikit_learns(name, oracle, mean_gap, count):
    X, Y, classes = problem(count)
    scores = as_published(name, pca=None).fit(X[:200], Y[:200]).decision_function(X[200:])["image"]
    expected = oracle.fit(X["image"][:200], classes[:200]).predict_proba(X["image"][200:])
    assert np.abs(scores - expected).mean() < mean_gap


@pytest.mark.parametrize("name", UNIMODAL)
def test_rows_with_several_labels_or_none_get_a_posterior_for_each_label(name):
    X, Y, _ = problem(3, rows=90)
    Y = np.column_stack([Y[:, 0], Y[:, 0] | Y[:, 1], np.zeros(90, np.int8), np.ones(90, np.int8)])
    model = as_published(name)
    model.set_params(**model.quick).fit(X, Y)
    assert ((model.predict(X)["image"] == Y).mean(axis=0) > [0.8, 0.8, 0.99, 0.99]).all()


def test_cca_finds_scikit_learns_canonical_variates():
    X, Y, _ = problem(3)
    ours = as_published("cca", pca=None, ridge=1e-12, dimensions=2).fit(X, Y).decision_function(X)
    theirs = CCA(2, tol=1e-14, max_iter=5000).fit_transform(X["text"], X["image"])
    for variates, expected in zip(ours.values(), theirs, strict=True):
        assert np.abs(variates) == pytest.approx(np.abs(expected / expected.std(axis=0)), abs=1e-4)
    assert ((ours["text"] * ours["image"]).mean(axis=0) > 0).all()


def test_the_svm_declines_a_kernel_that_is_too_large():
    with pytest.raises(Declined, match="50,000 x 50,000"):
        as_published("unimodal_svm").fit(*problem(2, rows=50_000)[:2])


@pytest.mark.parametrize("name", ["bimodal_logistic", "unimodal_bayes", "cca"])
def test_one_view_is_classified_without_the_other(name):
    X, Y, _ = problem(3)
    model = as_published(name).fit(X, Y)
    alone = model.predict(Views({"image": X["image"]}))
    assert list(alone) == ["image"]
    assert np.array_equal(alone["image"], model.predict(X)["image"])
