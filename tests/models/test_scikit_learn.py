import numpy as np
import pytest
import sklearn
from scipy import sparse
from sklearn.base import is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import mlcbench
from mlcbench.models.scikit_learn import CLASSES
from mlcbench.registry import import_target
from tests.models.editing import read, write

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::FutureWarning"
)
X = np.random.default_rng(0).integers(5, size=(60, 4)).astype(float)
Y = (X[:, :2] > 1).astype(int)
PAIR = [("a", LogisticRegression()), ("b", DecisionTreeClassifier())]
ARGUMENTS = {
    "ClassifierChain": [LogisticRegression()],
    "ColumnTransformer": [[("a", StandardScaler(), slice(0, 2)), ("b", "passthrough", [2])]],
    "FeatureUnion": [[("a", StandardScaler())]],
    "GridSearchCV": [LogisticRegression(), {"C": [1, 2]}],
    "MultiOutputClassifier": [LogisticRegression()],
    "MultiOutputRegressor": [Ridge()],
    "OneVsRestClassifier": [LinearSVC()],
    "Pipeline": [[("a", FunctionTransformer(np.log1p)), ("b", LogisticRegression())]],
    "SelectFromModel": [LogisticRegression()],
    "StackingClassifier": [PAIR],
    "VotingClassifier": [PAIR],
}
SMALL = {"n_estimators": 2, "max_iter": 3, "k": 2, "n_quantiles": 5, "Cs": 2, "nu": 0.1}


def listed_estimators():
    for name, module in CLASSES.items():
        kind = import_target(f"{module}:{name}")
        if hasattr(kind, "fit") and name[0] != "_" and not name.startswith(("Label", "Isotonic")):
            estimator = kind(*ARGUMENTS.get(name, []))
            yield estimator.set_params(**{key: SMALL[key] for key in SMALL.keys() & estimator.get_params()})
    yield CalibratedClassifierCV(LinearSVC(), method="isotonic", cv=2)
    yield KNeighborsClassifier(algorithm="ball_tree", weights="distance")
    yield make_pipeline(make_column_transformer((StandardScaler(), [0]), remainder="passthrough"), SVC())


def fitted_with_input(estimator):
    name = type(estimator).__name__
    inputs = [f"w{a:.0f} v{b:.0f}" for a, b in X[:, :2]] if name.endswith("Vectorizer") else X
    many = name.startswith(("Multi", "ClassifierChain")) and not name.endswith("NB")
    return estimator.fit(inputs, Y if many else Y.sum(axis=1)), inputs


def output(estimator, inputs):
    predicts = is_classifier(estimator) or is_regressor(estimator)
    names = ["predict_proba", "decision_function", "predict"] if predicts else ["transform"]
    found = next(getattr(estimator, name) for name in names if hasattr(estimator, name))(inputs)
    return found.toarray() if sparse.issparse(found) else found


def through_a_file(estimator, path, **options):
    holder = mlcbench.make_method("prior").fit(X, Y)
    holder.held_ = estimator
    mlcbench.save_model(holder, path)
    return mlcbench.load_model(path, **options).method.held_


@pytest.mark.parametrize("estimator", [*listed_estimators()], ids=lambda estimator: type(estimator).__name__)
def test_a_listed_estimator_needs_no_trust_and_predicts_the_same(estimator, tmp_path):
    assert repr(through_a_file(estimator, tmp_path / "m")) == repr(estimator)
    estimator, inputs = fitted_with_input(estimator)
    for trust in [], ["sklearn", "_loss", "scipy"]:
        loaded = through_a_file(estimator, tmp_path / "m", trust=trust)
        np.testing.assert_array_equal(output(loaded, inputs), output(estimator, inputs))


@pytest.mark.parametrize(
    "estimator", [SVC(), KNeighborsClassifier(), GradientBoostingClassifier(n_estimators=2)]
)
def test_so_does_one_fitted_on_sparse_rows(estimator, tmp_path):
    rows = sparse.csr_matrix(X)
    loaded = through_a_file(estimator.fit(rows, Y.sum(axis=1)), tmp_path / "m")
    np.testing.assert_array_equal(output(loaded, rows), output(estimator, rows))


def test_any_other_opens_with_trust(tmp_path):
    estimator = GaussianProcessClassifier().fit(X, Y[:, 0])
    with pytest.raises(mlcbench.InputError, match="--trust sklearn"):
        through_a_file(estimator, tmp_path / "m")
    loaded = through_a_file(estimator, tmp_path / "m", trust=["sklearn"])
    np.testing.assert_array_equal(loaded.predict_proba(X), estimator.predict_proba(X))


@pytest.mark.parametrize(
    ("estimator", "damage"),
    [
        (DecisionTreeClassifier(), lambda e: e.tree_.children_left.__setitem__(0, 10**6)),
        (DecisionTreeClassifier(), lambda e: e.tree_.children_right.__setitem__(0, 0)),
        (DecisionTreeClassifier(), lambda e: e.tree_.feature.__setitem__(0, 4)),
        (DecisionTreeClassifier(), lambda e: setattr(e, "n_features_in_", 1)),
        (DecisionTreeClassifier(), lambda e: setattr(e, "loose_", vars(e).pop("tree_"))),
        (GradientBoostingClassifier(n_estimators=2), lambda e: e.estimators_.__setitem__((1, 0), None)),
        (
            GradientBoostingClassifier(n_estimators=2),
            lambda e: setattr(e, "estimators_", e.estimators_.reshape(1, 6)),
        ),
        (HistGradientBoostingClassifier(max_iter=1), lambda e: e._predictors[0][0].nodes["left"].fill(99)),
        (SVC(), lambda e: setattr(e, "_dual_coef_", e._dual_coef_[:, :1])),
        (SVC(), lambda e: setattr(e, "_intercept_", e._intercept_[:1])),
        (KNeighborsClassifier(), lambda e: e._y.fill(99)),
    ],
)
def test_compiled_state_is_checked(estimator, damage, tmp_path):
    damage(estimator.fit(X, Y.sum(axis=1)))
    with pytest.raises(mlcbench.InputError, match="damaged"):
        through_a_file(estimator, tmp_path / "m")


@pytest.mark.parametrize(
    ("first", "damage"),
    [
        (CountVectorizer(), lambda e: e.vocabulary_.update(w1=10**9)),
        (OneHotEncoder(), lambda e: setattr(e, "_n_features_outs", [10**9, 5, 5, 10 - 10**9])),
    ],
)
def test_so_is_a_sparse_matrix_that_an_estimator_builds_from_its_state(first, damage, tmp_path):
    inputs = fitted_with_input(first)[1]
    method = mlcbench.make_method("sklearn.linear_model:Ridge")
    method.text_as, method.takes = "raw", ("text", "dense")
    method.build = lambda: make_pipeline(first, Ridge())
    del method.fit(inputs, Y).build
    damage(first)
    mlcbench.save_model(method, tmp_path / "m")
    archive, tree = read(tmp_path / "m")
    del archive.metadata["scikit_learn"]
    with pytest.raises(ValueError, match="indices must be <"):
        mlcbench.load_model(write(tmp_path / "m", archive, tree)).predict(inputs)


def test_another_version_is_named_in_a_warning_and_in_errors(tmp_path):
    mlcbench.save_model(mlcbench.make_method("sklearn.linear_model:Ridge").fit(X, Y), tmp_path / "m")
    archive, tree = read(tmp_path / "m")
    assert archive.metadata["scikit_learn"] == sklearn.__version__
    archive.metadata["scikit_learn"] = "0.1.2"
    both = rf"scikit-learn 0\.1\.2, and this is {sklearn.__version__}"
    estimator = tree["method"]["state"]["dict"]["estimator_"]
    del estimator["state"]["dict"]["coef_"]
    with pytest.warns(UserWarning, match=both):
        model = mlcbench.load_model(write(tmp_path / "m", archive, tree))
    with pytest.raises(mlcbench.InputError, match=both):
        model.predict(X)
    estimator["object"] = "sklearn.linear_model._old:Gone"
    with pytest.raises(mlcbench.InputError, match=both):
        mlcbench.load_model(write(tmp_path / "m", archive, tree), trust=["sklearn"])
