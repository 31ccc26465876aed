"""The scikit-learn classes that a model may hold without `--trust`, and the checks of their state.

A class belongs on the list if its predicting imports, opens and calls nothing that its state names, and if
whatever it hands to compiled code is checked here. scikit-learn itself takes its state on faith.
"""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from mlcbench.errors import Declined, InputError

_LISTED = {
    "_loss.link": "IdentityLink Interval LogitLink HalfLogitLink MultinomialLogit",
    "_loss.loss": "ExponentialLoss HalfBinomialLoss HalfMultinomialLoss HalfSquaredError",
    "calibration": "CalibratedClassifierCV _CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "compose": "ColumnTransformer",
    "decomposition": "PCA TruncatedSVD",
    "discriminant_analysis": "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis",
    "dummy": "DummyClassifier DummyRegressor",
    "ensemble": """AdaBoostClassifier BaggingClassifier ExtraTreesClassifier ExtraTreesRegressor
        GradientBoostingClassifier GradientBoostingRegressor HistGradientBoostingClassifier
        HistGradientBoostingRegressor RandomForestClassifier RandomForestRegressor StackingClassifier
        VotingClassifier""",
    "ensemble._hist_gradient_boosting.binning": "_BinMapper",
    "ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "feature_extraction.text": "CountVectorizer TfidfTransformer TfidfVectorizer",
    "feature_selection": "SelectFromModel SelectKBest SelectPercentile VarianceThreshold",
    "impute": "MissingIndicator SimpleImputer",
    "isotonic": "IsotonicRegression",
    "kernel_ridge": "KernelRidge",
    "linear_model": """ElasticNet Lasso LinearRegression LogisticRegression LogisticRegressionCV
        MultiTaskElasticNet MultiTaskLasso Perceptron Ridge RidgeCV RidgeClassifier RidgeClassifierCV
        SGDClassifier""",
    "model_selection": "GridSearchCV KFold StratifiedKFold",
    "multiclass": "OneVsRestClassifier _ConstantPredictor",
    "multioutput": "ClassifierChain MultiOutputClassifier MultiOutputRegressor",
    "naive_bayes": "BernoulliNB ComplementNB GaussianNB MultinomialNB",
    "neighbors": "KNeighborsClassifier KNeighborsRegressor NearestCentroid",
    "neural_network": "MLPClassifier MLPRegressor",
    "neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
    "pipeline": "FeatureUnion Pipeline",
    "preprocessing": """Binarizer FunctionTransformer LabelBinarizer LabelEncoder MaxAbsScaler MinMaxScaler
        Normalizer OneHotEncoder OrdinalEncoder QuantileTransformer RobustScaler StandardScaler""",
    "svm": "LinearSVC LinearSVR NuSVC SVC",
    "tree": "DecisionTreeClassifier DecisionTreeRegressor ExtraTreeClassifier ExtraTreeRegressor",
    "tree._tree": "Tree",
    "utils": "Bunch",
}
CLASSES = {name: f"sklearn.{module}" for module, names in _LISTED.items() for name in names.split()}
FUNCTIONS = dict.fromkeys(
    ["chi2", "f_classif", "f_regression", "mutual_info_classif"], "sklearn.feature_selection"
)
MODULES = CLASSES | FUNCTIONS
# Objects of these modules are not read: only fitting needs them, or they are built anew from checked state.
SKIPPED_MODULES = {
    "_loss",
    "sklearn._loss._loss",
    "sklearn.linear_model._sgd_fast",
    "sklearn.metrics._dist_metrics",
    "sklearn.metrics._scorer",
    "sklearn.neighbors._ball_tree",
    "sklearn.neighbors._kd_tree",
}
OUTPUTS = ("auto", "decision_function", "predict", "predict_log_proba", "predict_proba", "drop")
# The attributes that name a method, a file or compiled code, and the values that they may have.
CHOICES = {
    **dict.fromkeys(["chain_method", "chain_method_", "stack_method", "stack_method_"], OUTPUTS),
    "importance_getter": ("auto",),
    "input": ("content",),
    "kernel": ("linear", "poly", "polynomial", "rbf", "sigmoid", "cosine", "laplacian"),
    "metric": ("minkowski", "euclidean", "manhattan", "cityblock", "chebyshev", "cosine", "l1", "l2"),
    "metric_params": (None,),
    "_preprocessor": (None,),
    "_in_fit": (False,),
}
HOLD_TRAINING_ROWS = {"BaseLibSVM", "KernelRidge", "NeighborsBase"}
LEAF = -1
_IN_USE = ContextVar("a loaded estimator is in use", default=False)


class Saved(Protocol):
    """Whatever knows the scikit-learn version that saved a model's estimators, if it has any."""

    scikit_learn: str | None


def is_tree(kind: Any) -> bool:
    """Whether this is the compiled class that holds one decision tree's nodes."""
    return (kind.__module__, kind.__name__) == ("sklearn.tree._tree", "Tree")


def ancestors(kind: type) -> set[str]:
    """The names of the scikit-learn classes among a class and its bases."""
    return {owner.__name__ for owner in kind.__mro__ if owner.__module__.startswith("sklearn.")}


@contextmanager
def guarding(saved: Saved) -> Iterator[None]:
    """Around each use of a model's estimators. An error names both versions, if another one saved them.

    Some build sparse matrices from their state, as from a vocabulary, so SciPy checks every index meanwhile.
    """
    if saved.scikit_learn:
        _let_scipy_check_indices()
    token = _IN_USE.set(bool(saved.scikit_learn))
    try:
        yield
    except Declined:
        raise
    except Exception as error:
        if difference := version_difference(saved.scikit_learn):
            raise InputError(
                f"{difference}, which may be the cause of: {type(error).__name__}: {error}. "
                f"Install scikit-learn=={saved.scikit_learn}, or fit the model again"
            ) from error
        raise
    finally:
        _IN_USE.reset(token)


@cache
def _let_scipy_check_indices() -> None:
    """Its constructors ask for the quick check, and have no setting for the full one."""
    check = sparse.csr_array.check_format
    for kind in sparse.csr_array, sparse.csr_matrix, sparse.csc_array, sparse.csc_matrix:
        kind.check_format = lambda self, full_check=True: check(self, full_check or _IN_USE.get())


def version_difference(saved_with: str | None) -> str | None:
    """A sentence that names both versions, if they differ."""
    if saved_with is None:
        return None
    from sklearn import __version__

    sentence = f"the model was saved with scikit-learn {saved_with}, and this is {__version__}"
    return None if saved_with == __version__ else sentence


def without_version(state: dict[str, Any]) -> dict[str, Any]:
    """An estimator's state as if this version had saved it, or scikit-learn would warn of each one."""
    if "_sklearn_version" not in state:
        return state
    from sklearn import __version__

    return state | {"_sklearn_version": __version__}


class Inspector:
    """Checks the scikit-learn objects of one file, inner ones first. If `trusted`, it checks only trees."""

    def __init__(self, trusted: bool) -> None:
        self.trusted = trusted
        self.scikit_learn: str | None = None  # the version that saved them
        # Parts that index whatever they are given, until the estimator that checks their input has been seen.
        self._unguarded: dict[int, object] = {}

    def skips(self, name: str) -> bool:
        """Whether an object of this class is left out."""
        return not self.trusted and name.partition(":")[0] in SKIPPED_MODULES

    def tree(self, kind: type, arguments: list[Any], state: dict[str, Any]) -> object:
        """A compiled tree from its checked nodes."""
        features, classes, outputs = arguments
        nodes = state["nodes"]
        inner = nodes["left_child"] != LEAF
        _check_nodes(inner, nodes["left_child"], nodes["right_child"], nodes["feature"], features)
        _require(state["node_count"] == len(nodes) and classes.shape == (outputs,) and classes.min() >= 1)
        _require(state["values"].shape == (len(nodes), outputs, classes.max()))
        tree = kind(features, classes, outputs)
        tree.__setstate__(state)
        self._unguarded[id(tree)] = tree
        return tree

    def check(self, estimator: Any) -> None:
        """Raise an error if a restored object would call or index something that it should not."""
        names = ancestors(type(estimator))
        if self.trusted or not names - {"BaseEstimator"}:
            return
        state = vars(estimator)
        self.scikit_learn = self.scikit_learn or sys.modules["sklearn"].__version__  # an editor may drop it
        if names & CLASSES.keys():
            _check_choices(type(estimator).__name__, state)
        if names & {"TreePredictor", "_BinMapper"}:
            self._unguarded[id(estimator)] = estimator
        elif "BaseDecisionTree" in names and "tree_" in state:
            self._guard(estimator.tree_, "Tree")
            _require(estimator.n_features_in_ == estimator.tree_.n_features)
        elif "BaseGradientBoosting" in names and "estimators_" in state:
            _check_boosting(estimator)
        elif "BaseHistGradientBoosting" in names and "_predictors" in state:
            self._check_histogram_boosting(estimator)
        elif "BaseLibSVM" in names and "support_vectors_" in state:
            _check_svm(estimator)
        elif "NeighborsBase" in names and any(name.startswith("_fit") for name in state):
            _refit_neighbours(estimator)

    def finish(self) -> None:
        """Raise an error if a tree lies anywhere but in its estimator."""
        _require(self.trusted or not self._unguarded)

    def _guard(self, part: object, kind: str) -> None:
        _require(type(self._unguarded.pop(id(part), None)).__name__ == kind)

    def _check_histogram_boosting(self, boosting: Any) -> None:
        self._guard(boosting._bin_mapper, "_BinMapper")
        _require(not np.flatnonzero(boosting._bin_mapper.is_categorical_).size)
        for tree in (tree for trees in boosting._predictors for tree in trees):
            self._guard(tree, "TreePredictor")
            nodes, features = tree.nodes, boosting.n_features_in_
            _require(not nodes["is_categorical"].any())
            _check_nodes(nodes["is_leaf"] == 0, nodes["left"], nodes["right"], nodes["feature_idx"], features)


def _require(holds: Any) -> None:
    if not holds:
        raise ValueError("the parts of a scikit-learn estimator do not fit together")


def _check_choices(owner: str, state: dict[str, Any]) -> None:
    for name in CHOICES.keys() & state.keys():
        value = state[name]
        values = value if name == "stack_method_" else [value]
        if not all(type(one) in (str, bool, type(None)) and one in CHOICES[name] for one in values):
            raise InputError(
                f"its {owner} has {name}={value!r:.60}; if you trust the file, add --trust sklearn"
            )
    if (state.get("n_jobs") or 0) not in range(-1, (os.cpu_count() or 1) + 1):
        state["n_jobs"] = -1


def _check_nodes(
    inner: np.ndarray, left: np.ndarray, right: np.ndarray, feature: np.ndarray, width: int
) -> None:
    """Each child comes after its parent, so that every walk ends at a leaf."""
    _require(
        type(inner) is np.ndarray and inner.ndim == 1 and len(inner) and isinstance(width, int | np.integer)
    )
    parents = np.flatnonzero(inner)
    for children in left[inner], right[inner]:
        _require(((parents < children) & (children < len(inner))).all())
    _require(((feature[inner] >= 0) & (feature[inner] < width)).all())


def _check_boosting(boosting: Any) -> None:
    trees, start = boosting.estimators_, boosting.init_
    _require(
        all(type(tree).__name__ == "DecisionTreeRegressor" and ancestors(type(tree)) for tree in trees.flat)
    )
    (width,) = {tree.tree_.n_features for tree in trees.flat}
    if not isinstance(start, str) and type(start).__module__ != "sklearn.dummy":
        raise InputError(
            "its boosting starts from another estimator; if you trust the file, add --trust sklearn"
        )
    _require(type(boosting._loss).__module__ == "sklearn._loss.loss")
    _require(type(boosting._loss.link).__module__ == "sklearn._loss.link")
    for rows in 1, 2:  # compiled code adds each tree's output into this array
        with warnings.catch_warnings(action="ignore"):
            first = boosting._raw_predict_init(sparse.csr_matrix((rows, width), dtype=np.float32))
        _require(first.shape == (rows, trees.shape[1]))


def _check_svm(svm: Any) -> None:
    vectors, counts, weights = svm.support_vectors_, svm._n_support, svm._dual_coef_
    classes, total = len(counts), vectors.shape[0]
    pairs = (classes * (classes - 1) // 2,)
    _require(type(counts) is np.ndarray and counts.ndim == 1 and classes >= 2 and counts.min() >= 0)
    _require(counts.sum() == total > 0 and vectors.shape == (total, svm.n_features_in_))
    _require(svm.support_.shape == (total,) and weights.shape == (classes - 1, total))
    _require(svm._intercept_.shape == pairs and svm._probA.shape == svm._probB.shape in (pairs, (0,)))
    _require(
        all(type(part) is np.ndarray for part in (svm.support_, svm._intercept_, svm._probA, svm._probB))
    )
    if svm._sparse:
        _require(all(sparse.issparse(part) and part.format == "csr" for part in (vectors, weights)))
        _require(weights.nnz == (classes - 1) * total)
    else:
        _require(type(vectors) is type(weights) is np.ndarray)


def _refit_neighbours(neighbours: Any) -> None:
    """Its fit only indexes the stored rows, and is safer than checking a stored index."""
    _require(type(neighbours._fit_X) is np.ndarray or sparse.issparse(neighbours._fit_X))
    neighbours._validate_params()
    targets = neighbours._y
    if "ClassifierMixin" in ancestors(type(neighbours)):
        classes = neighbours.classes_
        if neighbours.outputs_2d_:
            targets = np.column_stack([own[codes] for own, codes in zip(classes, targets.T, strict=True)])
        else:
            targets = classes[targets]
    names = vars(neighbours).get("feature_names_in_")
    neighbours._fit(neighbours._fit_X, targets)
    if names is not None:
        neighbours.feature_names_in_ = names
