"""Methods as scikit-learn estimators, and scikit-learn estimators as methods."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

import mlcbench
from mlcbench.contract.samples import sample
from mlcbench.contract.suite import report_on

X, Y = sample("dense")


@pytest.mark.parametrize(("name", "kind"), [("binary_relevance", "text"), ("bimodal_logistic", "views")])
def test_grid_search_takes_every_kind_of_data(name, kind):
    found = GridSearchCV(mlcbench.make_method(name), {"pca": [None, 0.9]}, cv=2, error_score="raise")
    assert found.fit(*sample(kind)).best_score_ > 0.7


def test_a_method_ends_a_pipeline():
    pipeline = make_pipeline(MaxAbsScaler(), mlcbench.make_method("clml"))
    found = GridSearchCV(pipeline, {"clml__rho": [0.1, 1]}, cv=2, scoring="f1_micro", error_score="raise")
    assert found.fit(X, Y).best_score_ > 0.8


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        (X[1:], Y, "119 rows"),
        (X, 2 * Y - 1, "Y > 0"),
        (X, Y * 3, "only 1, 0"),
        (X, Y[:, 0], "rows x labels"),
        (X * np.inf, Y, "infinite"),
    ],
)
def test_bad_arrays_are_refused(features, labels, message):
    with pytest.raises(mlcbench.InputError, match=message):
        mlcbench.make_method("prior").fit(features, labels)


def test_other_columns_are_refused_at_prediction():
    with pytest.raises(mlcbench.InputError, match="11 features"):
        mlcbench.make_method("llsf").fit(X, Y).predict(X[:, 1:])


def test_a_plug_in_gives_the_scores_of_its_estimator():
    labels = np.column_stack([Y, np.zeros(len(Y), int)])
    method = mlcbench.make_method("sklearn.ensemble:RandomForestClassifier", n_estimators=5, random_state=3)
    tables = RandomForestClassifier(5, random_state=3).fit(X, labels).predict_proba(X)
    expected = np.column_stack([table[:, 1] for table in tables[:-1]] + [np.zeros(len(Y))])
    np.testing.assert_array_equal(method.fit(X, labels).decision_function(X), expected)


class Centres:
    takes = ("dense",)

    def fit(self, X, Y):
        return self

    def decision_function(self, X):
        return X[:, : 4 * 3 : 3] - X.mean()


def test_the_contract_suite_names_what_a_plug_in_breaks(capsys):
    assert not report_on(f"{__name__}:Centres")
    output = capsys.readouterr().out
    assert "FAILED  scores_each_row_alone" in output
    assert "ok      learns" in output
