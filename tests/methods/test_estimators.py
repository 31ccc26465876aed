"""Methods as scikit-learn estimators, and scikit-learn estimators as methods."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils.estimator_checks import check_estimator

import mlcbench
from mlcbench.contract.samples import sample
from mlcbench.contract.suite import report_on

X, Y = sample("dense")


@pytest.mark.parametrize(("name", "kind"), [("binary_relevance", "text"), ("bimodal_logistic", "views")])
def test_grid_search_takes_every_kind_of_data(name, kind):
    found = GridSearchCV(mlcbench.make_method(name), {"pca": [None, 0.9]}, cv=2, error_score="raise")
    assert found.fit(*sample(kind)).best_score_ > 0.7


CHECKS_THAT_DO_NOT_APPLY = {
    # Their y is one column of classes, such as 1 and 2, or they expect one value a row.
    *("estimators_dtypes", "estimator_sparse_array", "estimator_sparse_matrix", "fit2d_1feature"),
    *("classifier_data_not_an_array", "classifiers_one_label", "classifiers_classes", "classifiers_train"),
    *("classifiers_regression_target", "classifier_not_supporting_multiclass", "decision_proba_consistency"),
    "classifier_multioutput",  # it cuts scores at 0, and ours are on each method's own scale
    "dtype_object",  # it wants a TypeError where all bad input raises InputError
    "non_transformer_estimators_n_iter",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["prior", "binary_relevance", "llsf", "ml_knn"])
def test_scikit_learns_estimator_checks(name):
    results = check_estimator(mlcbench.make_method(name), on_fail=None, on_skip=None)
    failed = {
        r["check_name"].removeprefix("check_"): r["exception"] for r in results if r["status"] == "failed"
    }
    assert {check: failed[check] for check in failed.keys() - CHECKS_THAT_DO_NOT_APPLY} == {}
    assert sum(result["status"] == "passed" for result in results) >= 35


@pytest.mark.parametrize("output", ["predict", "decision_function"])
def test_an_unfitted_method_says_so(output):
    with pytest.raises(NotFittedError, match="call fit first") as raised:
        getattr(mlcbench.make_method("llsf"), output)(X)
    assert isinstance(raised.value, mlcbench.InputError)


def test_reprs_are_short():
    assert repr(mlcbench.make_method("llsf", pca=0.5).fit(X, Y)) == "LLSF(pca=0.5)"
    assert (
        repr(mlcbench.Dataset(*sample("mixed")))
        == "Dataset(120 rows, table: 4 features, text: text, 4 labels)"
    )


def test_only_probabilities_are_called_so():
    forest = mlcbench.make_method("sklearn.ensemble:RandomForestClassifier", n_estimators=2).fit(X, Y)
    np.testing.assert_array_equal(forest.predict_proba(X), forest.decision_function(X))
    for name in ("llsf", "sklearn.linear_model:RidgeClassifier"):
        assert not hasattr(mlcbench.make_method(name).fit(X, Y), "predict_proba")


@pytest.mark.parametrize("k", [2, 9])
def test_top_k_lists_the_best_scores_across_batches(k, monkeypatch):
    monkeypatch.setattr("mlcbench.methods.output.TOP_K_CELLS", 100)
    method = mlcbench.make_method("llsf").fit(X, Y)
    labels, scores = method.top_k(X, k)
    np.testing.assert_array_equal(labels, np.argsort(-method.decision_function(X), kind="stable")[:, :k])
    np.testing.assert_allclose(scores, -np.sort(-method.decision_function(X))[:, :k])


def test_top_k_needs_scores_for_labels():
    views, classes = sample("views")
    method = mlcbench.make_method("bimodal_logistic", retrieval="cosine").fit(views, classes)
    assert method.top_k(views, 1)[0]["text"].shape == (120, 1)
    with pytest.raises(mlcbench.Declined, match="embeddings"):
        mlcbench.make_method("cca").fit(views, classes).top_k(views, 1)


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
