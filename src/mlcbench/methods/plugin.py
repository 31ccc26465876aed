"""Any scikit-learn-style estimator as a method."""

import copy
import inspect
from dataclasses import dataclass, field, fields
from os import fspath
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from mlcbench.data.features import Features, count_rows
from mlcbench.errors import Declined, InputError, unknown_name
from mlcbench.methods.base import Basis, Method, Scores
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import to_dense
from mlcbench.parameters import is_location, resolved_hint
from mlcbench.registry import import_target
from mlcbench.seeds import seed_global_generators

SHARED_PARAMETERS = tuple(parameter.name for parameter in fields(Method))
DENSE_CELLS = 100_000_000  # up to which sparse features are made dense for an estimator that needs it


@dataclass(kw_only=True, eq=False)
class Plugin(Method):
    """Wraps a class with `fit(X, Y)` and `predict_proba`, `decision_function` or `predict`.

    The class may set `text_as = "raw"` to get texts instead of TF-IDF, and `takes`, `heavy` and
    `search_space` as a Method does.
    """

    target: str  # `module:Class`
    arguments: dict[str, Any] = field(default_factory=dict)  # of the class's constructor
    scale: str = "none"

    basis: ClassVar[Basis] = "yours"

    def __post_init__(self) -> None:
        estimator = import_target(self.target)
        if not callable(estimator) or (not isinstance(estimator, type) and hasattr(estimator, "fit")):
            raise InputError(f"{self.target} must be a class, or a function that makes an estimator")
        if getattr(estimator, "text_as", "") == "raw":
            self.takes = ("text",)  # type: ignore[misc]
        for name in ("takes", "text_as", "heavy", "search_space", "source", "quick"):
            if hasattr(estimator, name):
                setattr(self, name, getattr(estimator, name))

    def set_params(self, **params: Any) -> Self:
        """Set arguments of the class's constructor, or else the parameters that every method has."""
        signature = inspect.signature(import_target(self.target)).parameters
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.values())
        for key, value in params.items():
            name = key.partition("__")[0]
            if name != "random_state" and (
                name in signature or (takes_any and name not in SHARED_PARAMETERS)
            ):
                self.arguments = self.arguments | {key: value}
            elif name in (*SHARED_PARAMETERS, "target", "arguments"):
                super().set_params(**{key: value})
            else:
                raise unknown_name("parameter", name, [*signature, *SHARED_PARAMETERS])
        return self

    @property
    def gives_probabilities(self) -> bool:  # type: ignore[override]
        return hasattr(self.estimator_ if hasattr(self, "estimator_") else self.build(), "predict_proba")

    def locations(self) -> dict[str, str]:
        """Also the constructor's arguments that are annotated as a Location or Path."""
        maker, found = import_target(self.target), super().locations()
        for name, parameter in inspect.signature(maker).parameters.items():
            value = self.arguments.get(name, parameter.default)
            if is_location(value, resolved_hint(parameter.annotation, maker.__module__)):
                found[name] = fspath(value)
        return found

    def build(self) -> Any:
        """A new, unfitted estimator. Raises InputError if it cannot serve as a method."""
        maker = import_target(self.target)
        arguments = copy.deepcopy(self.arguments)
        nested = {key: arguments.pop(key) for key in list(arguments) if "__" in key}
        if "random_state" in inspect.signature(maker).parameters:
            arguments["random_state"] = self.random_state
        estimator = maker(**arguments)
        if nested:
            estimator.set_params(**nested)
        outputs = ("predict_proba", "decision_function", "predict")
        if not hasattr(estimator, "fit") or not any(hasattr(estimator, name) for name in outputs):
            raise InputError(f"{self.target} needs fit(X, Y) and one of {', '.join(outputs)}")
        tags = _tags(estimator)
        if self.target.startswith("sklearn.") and tags and not _takes_many_labels(tags):
            raise InputError(
                f"{self.target} learns one label; use it as "
                f'{{method: binary_relevance, params: {{base: "{self.target}"}}}}'
            )
        return estimator

    def learn(self, data: Training) -> None:
        seed_global_generators(self.random_state)
        self.estimator_ = self.build()
        self.labels_ = data.Y.shape[1]
        self.always_ = np.asarray(data.Y.all(axis=0))
        tags = _tags(self.estimator_)
        fits = sparse.issparse(data.X) and data.X.shape[0] * data.X.shape[1] <= DENSE_CELLS
        self.densify_ = bool(fits and tags and not tags.input_tags.sparse)
        self.estimator_.fit(self._input(data.X), data.Y.astype(np.int64))

    def scores(self, X: Features) -> Scores:
        scores = self._scores_if_any(X)
        if scores is None:
            raise Declined(f"{self.target} has only predict, so it gives no scores to rank labels by")
        return scores

    def plain_output(self, prepared: Features) -> tuple[Scores, Scores]:
        scores = self._scores_if_any(prepared)
        if hasattr(self.estimator_, "predict") and not self._is_regressor():
            decisions = self._matrix(self.estimator_.predict(self._input(prepared)), prepared, "predict")
            if not np.isin(decisions, (-1, 0, 1)).all():
                raise ValueError("predict must give 0 or 1 for each label; give scores by decision_function")
            return scores, (decisions > 0).astype(np.int8)
        margins = hasattr(self.estimator_, "decision_function") and not hasattr(
            self.estimator_, "predict_proba"
        )
        assert scores is not None
        return scores, (scores > 0 if margins else scores >= self.cut).astype(np.int8)

    def _scores_if_any(self, X: Features) -> np.ndarray | None:
        for name in ("predict_proba", "decision_function", *(["predict"] if self._is_regressor() else [])):
            if hasattr(self.estimator_, name):
                return self._matrix(getattr(self.estimator_, name)(self._input(X)), X, name)
        return None

    def _matrix(self, output: Any, X: Features, name: str) -> np.ndarray:
        if isinstance(output, list) and output and np.ndim(output[0]) == 2:
            # A table for each label; one that was constant in training has a single column.
            pairs = zip(map(np.asarray, output), self.always_, strict=True)
            output = np.column_stack(
                [table[:, -1] * (table.shape[1] > 1 or always) for table, always in pairs]
            )
        output = to_dense(output).astype(np.float64)
        if self.labels_ == 1 and output.shape[1:] != (1,):
            output = (output if output.ndim == 1 else output[:, -1])[:, None]
        if output.shape != (count_rows(X), self.labels_):
            raise ValueError(
                f"{name} gave shape {output.shape} for {count_rows(X)} rows and {self.labels_} labels"
            )
        if not np.isfinite(output).all():
            raise FloatingPointError(f"{name} returned NaN or an infinite value")
        return output

    def _input(self, X: Features) -> Features:
        """A copy for each call, since the estimator may write to it."""
        return to_dense(X) if self.densify_ and sparse.issparse(X) else copy.deepcopy(X)

    def _runs_foreign_code(self) -> bool:
        return False  # `_input` guards each call into the estimator

    def _is_regressor(self) -> bool:
        tags = _tags(self.estimator_)
        return bool(tags and tags.estimator_type == "regressor")


def _tags(estimator: Any) -> Any:
    return estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None


def _takes_many_labels(tags: Any) -> bool:
    return tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)
