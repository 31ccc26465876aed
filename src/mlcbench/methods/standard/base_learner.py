"""The single-label classifier under a problem transformation: our logistic regression, or scikit-learn's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from mlcbench.errors import InputError, unknown_name
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.standard.choice_of_c import CHOSEN_TOLERANCE, Trial, choose_c
from mlcbench.methods.training import Training
from mlcbench.numerics.logistic import TOLERANCE
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Positive, check_value
from mlcbench.preprocess.scaling import dense_or_decline
from mlcbench.registry import import_target

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(kw_only=True, eq=False)
class Transformation(PresetMethod):
    """A method that turns the labels into single-label problems.

    `base` is None for the built-in logistic regression, whose one parameter is `C`; or a scikit-learn
    classifier; or its "module:Class". `base_params` are set on either. Only checking the settings,
    planning a search and fitting look at them; loading and predicting never import or call `base`.
    """

    base: Any = None
    base_params: dict[str, Any] | None = None
    choose_c: bool = True  # unless `base` or C is given, choose C on held-out rows; otherwise it is 1

    authors: ClassVar[dict[str, object]] = {"choose_c": False}
    search_space: ClassVar[dict[str, list[Any]]] = {"base_params__C": [0.01, 0.1, 1.0, 10.0, 100.0]}

    @property
    def gives_probabilities(self) -> bool:  # type: ignore[override]
        """False for a base learner that may give squashed margins instead."""
        return self.base is None or hasattr(self.base, "predict_proba")

    def default_search(self) -> dict[str, list[Any]]:
        """`search_space`, or nothing for a base learner that has no C."""
        return self.search_space if self.base is None or "C" in self.new_base().get_params() else {}

    def check_settings(self) -> None:
        super().check_settings()
        if self.base is not None:
            self.new_base()
            return
        for name in (self.base_params or {}).keys() - {"C"}:
            raise unknown_name("parameter of the built-in logistic regression", name, ["C"])
        check_value("C", self._given_c(), Positive, "base_params: ")

    def learn_c(self, data: Training) -> Trial | None:
        """Set `C_` and `tolerance_` for the built-in learner. Gives the trial that chose C, if any."""
        trial = None
        if self.choose_c and self.base is None and not self.base_params:
            trial = data.shared(("choice of C", self.random_state), lambda: choose_c(data, self.random_state))
        self.C_ = trial.C if trial else self._given_c()
        self.tolerance_ = CHOSEN_TOLERANCE if trial else TOLERANCE
        return trial

    def fit_base(self, X: Matrix, classes: np.ndarray) -> "FittedBase":
        """`classes` holds class numbers. With fewer than two distinct ones, no classifier is needed."""
        estimator = self.new_base()
        seen = np.unique(classes)
        if len(seen) < 2:
            return FittedBase(None, seen if len(seen) else np.zeros(1, int))
        return FittedBase(estimator.fit(_readable(estimator, X), classes), seen)

    def new_base(self) -> "BaseEstimator":
        """An unfitted `base` with its parameters and the method's seed."""
        from sklearn.base import clone

        params = self.base_params or {}
        try:
            if isinstance(self.base, str):
                maker = import_target(self.base)
                if not (isinstance(maker, type) and hasattr(maker, "fit")):
                    raise TypeError("it is not a class with a fit method")
                estimator = maker(**params)
            else:
                estimator = clone(self.base).set_params(**params)
            unseeded = [
                name
                for name, value in estimator.get_params().items()
                if name.rpartition("__")[2] == "random_state" and value is None
            ]
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise InputError(
                f"cannot make the base learner {self.base!r}, which must be a scikit-learn classifier "
                f'or its "module:Class": {error}'
            ) from None
        return estimator.set_params(**dict.fromkeys(unseeded, self.random_state))

    def _given_c(self) -> float:
        return 1.0 if self.base is not None else (self.base_params or {}).get("C", 1.0)


@dataclass(kw_only=True, eq=False)
class ThresholdTransformation(Transformation, ThresholdMethod):
    """One that decides by a threshold. By default that is chosen with C, and is ½ if C is not chosen."""

    authors: ClassVar[dict[str, object]] = Transformation.authors | ThresholdMethod.authors

    def learn_c(self, data: Training) -> Trial | None:
        trial = super().learn_c(data)
        self.threshold_ = trial.threshold if trial else self.cut
        return trial


@dataclass(eq=False)
class FittedBase:
    """A fitted classifier and the class numbers that it saw. A single class needs no classifier."""

    estimator: "BaseEstimator | None"
    classes: np.ndarray

    def probabilities(self, X: Matrix, width: int) -> np.ndarray:
        """Rows x `width` classes. Margins are squashed, so that the classifier's own choice leads."""
        result = np.zeros((X.shape[0], width))
        if self.estimator is None:
            result[:, self.classes] = 1
            return result
        X = _readable(self.estimator, X)
        if hasattr(self.estimator, "predict_proba"):
            found = self.estimator.predict_proba(X)
        elif hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(X)
            found = softmax(margins, 1) if margins.ndim == 2 else expit(np.column_stack([-margins, margins]))
        else:
            found = self.estimator.predict(X)[:, None] == self.classes
        result[:, self.classes] = found
        return result


def _readable(estimator: "BaseEstimator", X: Matrix) -> Matrix:
    if sparse.issparse(X) and hasattr(estimator, "__sklearn_tags__"):
        from sklearn.utils import get_tags

        if not get_tags(estimator).input_tags.sparse:
            return dense_or_decline(X, type(estimator).__name__)
    return X
