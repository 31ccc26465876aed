"""The base of every method: a scikit-learn estimator that does not import scikit-learn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np

from mlcbench.data.checks import as_features, as_labels
from mlcbench.data.features import Features, Kind, Views, count_rows, kind_of
from mlcbench.errors import Declined, InputError, unknown_name
from mlcbench.methods.training import Training
from mlcbench.parameters import Share, check_parameters, one_of
from mlcbench.preprocess.preparation import Preparation, TextForm
from mlcbench.preprocess.scaling import SCALES
from mlcbench.resample.factory import make_resampler

# A rows x labels array; for two modalities, a dict of one such array for each view.
Scores: TypeAlias = Any
# Named tables for figures, each a dict of equally long columns.
Artefacts: TypeAlias = dict[str, dict[str, Any]]
Basis: TypeAlias = Literal["authors' code", "paper", "reconstructed", "stand-in", "standard", "ours", "yours"]


@dataclass(kw_only=True, eq=False)
class Method:
    """A subclass is a dataclass of its parameters that writes `learn` and `scores`.

    It sees prepared features only: `fit` and `decision_function` impute, encode, scale and resample
    around it. Learned state ends in `_` and is plain data or scikit-learn estimators, so that it can be
    saved without pickle.
    """

    scale: Annotated[str, one_of(SCALES)] = "auto"
    pca: Share | None = None  # the share of variance to keep
    tokens: dict[str, Any] | None = None  # the tokeniser's settings, for methods that read word ids
    resample: str | dict[str, Any] | None = None
    random_state: int = 0

    basis: ClassVar[Basis] = "standard"  # what the implementation rests on; the report shows it
    source: ClassVar[str] = ""  # the publication
    takes: ClassVar[tuple[Kind, ...]] = ("dense", "sparse", "text", "mixed")
    text_as: ClassVar[TextForm] = "tfidf"
    masks_unknown: ClassVar[bool] = False  # otherwise unknown labels are taken as negative
    heavy: ClassVar[bool] = False  # each fold is worth a job of its own
    cut: ClassVar[float] = 0.5
    retrieval: ClassVar[str] = "distance"  # how the scores of two views are compared
    search_space: ClassVar[dict[str, list[Any]]] = {}
    suggested: ClassVar[list[dict[str, Any]]] = []  # whole settings that a search tries after the defaults
    quick: ClassVar[dict[str, Any]] = {}  # parameters that shrink it for the contract suite

    def learn(self, data: Training) -> None:
        raise NotImplementedError

    def scores(self, X: Features) -> Scores:
        """A finite score for each row and label. A row's scores must not depend on the other rows."""
        raise NotImplementedError

    def decide(self, X: Features, scores: Scores) -> Scores:
        """The method's own decision rule."""
        return scores >= self.cut

    def artefacts(self, X: Features) -> Artefacts:
        """Tables for figures, such as a loss history. X holds some prepared test rows, to show examples."""
        return {}

    @classmethod
    def learn_each(cls, candidates: Sequence[Self], data: Training) -> Iterator[Self]:
        """Fit the candidates of a search on the same rows, in order. Override to share more work."""
        for candidate in candidates:
            candidate.learn(data)
            yield candidate

    def preparation(self) -> Preparation:
        return Preparation(self.scale, self.pca, self.text_as, self.tokens)

    def check_settings(self) -> None:
        """Raise InputError for any mistake that shows without data. Extend it for rules across parameters."""
        check_parameters(self)
        if self.resample:
            make_resampler(self.resample)
        if self.tokens:
            from mlcbench.preprocess.tokeniser import Tokeniser

            valid = [field.name for field in fields(Tokeniser)]
            for key in sorted(self.tokens.keys() - valid):
                raise unknown_name("key of tokens", key, valid)
            Tokeniser(**self.tokens)

    def check_kind(self, kind: Kind) -> None:
        if kind not in self.takes:
            raise Declined(f"it takes {' or '.join(self.takes)} data, and this is {kind}")

    def prepare(self, raw: Training) -> Training:
        """Fit the preparation on raw training rows, and give them back prepared and resampled."""
        self.check_kind(kind_of(raw.X))
        self.preparation_ = self.preparation()
        data = raw.prepared(self.preparation_)
        return data.resampled(data.resampling(self.resample, self.random_state)) if self.resample else data

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        label_texts: list[str] | None = None,
        validation: tuple[Any, Any] | None = None,
    ) -> Self:
        """Learn from raw features and a rows x labels matrix of 1, 0 and -1 (unknown)."""
        raw = Training(as_features(X), as_labels(y), label_texts)
        if count_rows(raw.X) != len(raw.labels):
            raise InputError(f"X has {count_rows(raw.X)} rows but Y has {len(raw.labels)}")
        if groups is not None:
            raw.groups = np.unique(groups, return_inverse=True)[1]
        if validation is not None:
            raw.validation = Training(as_features(validation[0]), as_labels(validation[1]))
        return self.fit_raw(raw)

    def fit_raw(self, raw: Training) -> Self:
        self.check_settings()
        self.learn(self.prepare(raw))
        self.columns_ = _describe_columns(raw.X)
        self.classes_ = np.arange(raw.labels.shape[1])
        return self

    def decision_function(self, X: Any) -> Scores:
        return self.scores(self.transformed(X))

    def predict(self, X: Any) -> Scores:
        return self.scores_and_decisions(self.transformed(X))[1]

    def scores_and_decisions(self, prepared: Features) -> tuple[Scores, Scores]:
        scores = self.scores(prepared)
        chosen = self.decide(prepared, scores)
        if isinstance(chosen, dict):
            return scores, {view: values.astype(np.int8) for view, values in chosen.items()}
        return scores, chosen.astype(np.int8)

    def transformed(self, X: Any) -> Features:
        if not self.__sklearn_is_fitted__():
            raise InputError(f"this {type(self).__name__} is not fitted yet; call fit first")
        X = as_features(X)
        if (columns := _describe_columns(X)) != self.columns_:
            raise InputError(f"X holds {columns}, but the model was fitted on {self.columns_}")
        return self.preparation_.transform(X)

    def score(self, X: Any, y: Any) -> float:
        """Average precision (MAP for two views), which is what GridSearchCV then maximises."""
        # Imported by name: a fit does not depend on it, so a new metric must not rerun any.
        from mlcbench import score

        scores = self.decision_function(X)
        metric = "map" if isinstance(scores, dict) else "average_precision"
        return float(score(y, scores, metrics=[metric])[metric])

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Set parameters. `resample__k` sets one key of a parameter that is a mapping."""
        valid = self.get_params()
        for key, value in params.items():
            name, _, inner = key.partition("__")
            if name not in valid:
                raise unknown_name("parameter", name, valid)
            if inner:
                outer = getattr(self, name) or {}
                if hasattr(outer, "set_params"):
                    value = outer.set_params(**{inner: value})
                elif not isinstance(outer, str | dict):
                    raise InputError(f"{key}: {name} is not a mapping, so it has no key {inner!r}")
                else:
                    value = {**({"method": outer} if isinstance(outer, str) else outer), inner: value}
            setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "columns_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True, multi_output=True, single_output=False),
            classifier_tags=ClassifierTags(multi_label=True),
            input_tags=InputTags(sparse=True, allow_nan=True),
        )


def _describe_columns(X: Features) -> str:
    if isinstance(X, Views):
        return ", ".join(f"{name}: {_describe_columns(X[name])}" for name in sorted(X.named))
    return "text" if isinstance(X, list) else f"{X.shape[1]} features"
