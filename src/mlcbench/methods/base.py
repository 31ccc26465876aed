"""The base of every method: a scikit-learn estimator that does not import scikit-learn."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from mlcbench.data.checks import as_features, checked_labels
from mlcbench.data.features import F, Inputs, Kind, count_rows, kind_of
from mlcbench.data.labels import Labels
from mlcbench.errors import Declined, InputError, unknown_name
from mlcbench.methods.training import Training
from mlcbench.parameters import Share, check_parameters, locations, one_of
from mlcbench.preprocess.preparation import Preparation, TextForm
from mlcbench.preprocess.scaling import SCALES
from mlcbench.preprocess.steps import make_step
from mlcbench.resample.factory import ResamplerSetting, as_mapping, make_resampler

# A rows x labels array; for two modalities, a dict of one such array for each view.
Scores: TypeAlias = Any
# Named tables for figures, each a dict of equally long columns.
Artefacts: TypeAlias = dict[str, dict[str, Any]]
Basis: TypeAlias = Literal["authors' code", "paper", "reconstructed", "stand-in", "standard", "ours", "yours"]


class Chain:
    """How `Method.fit_raw` carries out each part of a fit. A subclass may read or time them."""

    def prepare(self, method: "Method", raw: Training) -> Training:
        """Fit `method.preparation_` on the raw rows, and give them back prepared."""
        return raw.prepared(method.preparation_)

    def resample(self, method: "Method", data: Training, resampler: ResamplerSetting) -> Training:
        """The prepared rows after the method's resampler. It is called only if there is one."""
        return data.resampled(data.resampling(resampler, method.random_state))

    def learn(self, method: "Method", data: Training) -> None:
        """Let the method learn from the rows."""
        method.learn(data)


IN_MEMORY = Chain()


@dataclass(kw_only=True, eq=False)
class Method(Generic[F]):
    """A subclass is a dataclass of its parameters that writes `learn` and `scores`.

    It sees prepared features only: `fit` and `decision_function` impute, encode, scale and resample
    around it. Learned state ends in `_` and is plain data or scikit-learn estimators, so that it can be
    saved without pickle. `Method[Tokens]` tells a type checker which form the prepared features have.
    """

    scale: Annotated[str, one_of(SCALES)] = "auto"  # how numeric columns are scaled
    pca: Share | None = None  # the share of variance to keep
    tokens: dict[str, Any] | None = None  # the tokeniser's settings, for methods that read word ids
    resample: ResamplerSetting | None = None  # adds or drops training rows
    random_state: int = 0  # seeds every random choice of the fit

    basis: ClassVar[Basis] = "standard"  # what the implementation rests on; the report shows it
    source: ClassVar[str] = ""  # the publication
    takes: ClassVar[tuple[Kind, ...]] = ("dense", "sparse", "text", "mixed")  # it declines other data
    text_as: ClassVar[TextForm] = "tfidf"  # the form in which it sees text
    masks_unknown: ClassVar[bool] = False  # otherwise unknown labels are taken as negative
    heavy: ClassVar[bool] = False  # each fold is worth a job of its own
    cut: ClassVar[float] = 0.5  # the score from which `decide` gives a label
    retrieval: ClassVar[str] = "distance"  # how the scores of two views are compared
    scores_views_alone: ClassVar[bool] = False  # new rows may then have only some of the views
    search_space: ClassVar[dict[str, list[Any]]] = {}  # the values that a search tries, by parameter
    suggested: ClassVar[list[dict[str, Any]]] = []  # whole settings that a search tries after the defaults
    quick: ClassVar[dict[str, Any]] = {}  # parameters that shrink it for the contract suite

    def learn(self, data: Training[F]) -> None:
        """Fit the model to prepared rows, and keep it in attributes that end in `_`."""
        raise NotImplementedError

    def scores(self, X: F) -> Scores:
        """A finite score for each row and label. A row's scores must not depend on the other rows."""
        raise NotImplementedError

    def decide(self, X: F, scores: Scores) -> Scores:
        """The method's own decision rule."""
        return scores >= self.cut

    def artefacts(self, X: F) -> Artefacts:
        """Tables for figures, such as a loss history. X holds some prepared test rows, to show examples."""
        return {}

    @classmethod
    def learn_each(cls, candidates: Sequence[Self], data: Training[F]) -> Iterator[Self]:
        """Fit the candidates of a search on the same rows, in order. Override to share more work."""
        for candidate in candidates:
            candidate.learn(candidate._own_rows(data))
            yield candidate

    def preparation(self) -> Preparation:
        """The unfitted steps from raw features to what `learn` sees."""
        return Preparation(self.scale, self.pca, self.text_as, self.tokens)

    def default_search(self) -> dict[str, list[Any]]:
        """The values that a search tries, by parameter. Override it where they depend on other parameters."""
        return self.search_space

    def check_settings(self) -> None:
        """Raise InputError for any mistake that shows without data. Extend it for rules across parameters."""
        check_parameters(self)
        if self.resample:
            make_resampler(self.resample)
        if self.tokens:
            make_step("tokens", self.tokens)

    def check_kind(self, kind: Kind) -> None:
        """Raise Declined unless the method takes this kind of data."""
        if kind not in self.takes:
            raise Declined(f"it takes {' or '.join(self.takes)} data, and this is {kind}")

    def locations(self) -> dict[str, str]:
        """The files and folders that the parameters name, by the key that `set_params` takes for each."""
        of_tokens = locations(make_step("tokens", self.tokens)) if self.tokens else {}
        return locations(self) | {f"tokens__{key}": path for key, path in of_tokens.items()}

    def fit(
        self,
        X: object,
        y: Labels | ArrayLike,
        groups: ArrayLike | None = None,
        label_texts: list[str] | None = None,
        validation: tuple[object, Labels | ArrayLike] | None = None,
    ) -> Self:
        """Learn from raw features.

        Args:
            X: A dense or sparse matrix, a list of texts, or a dict or Views of those.
            y: Labels, or a rows x labels matrix of 1, 0, and -1 or NaN for unknown.
            groups: A value for each row. Where the method holds rows out, a group stays together.
            label_texts: The labels in words, for methods that read them.
            validation: Further features and labels, for early stopping and thresholds.
        """
        raw = _training(X, y, label_texts)
        if groups is not None:
            raw.groups = np.unique(groups, return_inverse=True)[1]
        if validation is not None:
            raw.validation = _training(*validation)
        return self.fit_raw(raw)

    def fit_raw(self, raw: Training, chain: Chain = IN_MEMORY) -> Self:
        """Check, prepare, resample and learn: every fit, in a study or through `fit`, runs this."""
        chain.learn(self, self._own_rows(self.prepare(raw, chain)))
        self.columns_ = Inputs.of(raw.X).describe()
        self.classes_ = np.arange(raw.truth.shape[1])
        return self

    def prepare(self, raw: Training, chain: Chain = IN_MEMORY) -> Training[F]:
        """The part of `fit_raw` before learning, which the candidates of a search can share."""
        self.check_settings()
        self.check_kind(kind_of(raw.X))
        self.preparation_ = self.preparation()
        data = chain.prepare(self, raw)
        return chain.resample(self, data, self.resample) if self.resample else data

    def decision_function(self, X: object) -> Scores:
        """A score for each row of raw features and each label."""
        return self.scores(self._own_features(self.transformed(X)))

    def predict(self, X: object) -> Scores:
        """1 or 0 for each row of raw features and each label."""
        return self.scores_and_decisions(self.transformed(X))[1]

    def scores_and_decisions(self, prepared: F) -> tuple[Scores, Scores]:
        """The scores for prepared rows, and the method's own decisions as int8."""
        prepared = self._own_features(prepared)
        scores = self.scores(prepared)
        decisions = self.decide(prepared, scores)
        if isinstance(decisions, dict):
            return scores, {view: values.astype(np.int8) for view, values in decisions.items()}
        return scores, decisions.astype(np.int8)

    def transformed(self, X: object) -> F:
        """Raw features, checked against those of the fit and prepared like them."""
        if not self.__sklearn_is_fitted__():
            raise InputError(f"this {type(self).__name__} is not fitted yet; call fit first")
        features = as_features(X)
        columns = Inputs.of(features).describe()
        is_part = self.scores_views_alone and set(columns.split(", ")) <= set(self.columns_.split(", "))
        if columns != self.columns_ and not is_part:
            raise InputError(f"X holds {columns}, but the model was fitted on {self.columns_}")
        return cast(F, self.preparation_.transform(features))

    def score(self, X: object, y: Labels | ArrayLike) -> float:
        """Average precision (MAP for two views), which is what GridSearchCV then maximises."""
        # Imported by name: a fit does not depend on it, so a new metric must not rerun any.
        from mlcbench import score

        scores = self.decision_function(X)
        metric = "map" if isinstance(scores, dict) else "average_precision"
        return float(score(y, scores, metrics=[metric])[metric])

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. `deep` is scikit-learn's, and changes nothing."""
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
                elif name == "resample" and isinstance(outer, str):
                    value = as_mapping(outer) | {inner: value}
                elif isinstance(outer, dict):
                    value = outer | {inner: value}
                else:
                    raise InputError(f"{key}: {name} is not a mapping, so it has no key {inner!r}")
            setattr(self, name, value)
        return self

    def _runs_foreign_code(self) -> bool:
        """Whether the class, or an estimator among its parameters, is not ours and may write to its input."""
        return not type(self).__module__.startswith("mlcbench.") or any(
            hasattr(value, "fit") or (isinstance(value, str) and ":" in value)
            for value in self.get_params().values()
        )

    def _own_rows(self, data: Training[F]) -> Training[F]:
        return data.private_copy() if self._runs_foreign_code() else data

    def _own_features(self, X: F) -> F:
        return copy.deepcopy(X) if self._runs_foreign_code() else X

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


def _training(X: object, y: Labels | ArrayLike, label_texts: list[str] | None = None) -> Training:
    rows = Training(as_features(X), checked_labels(y), label_texts)
    if count_rows(rows.X) != len(rows.truth):
        raise InputError(f"X has {count_rows(rows.X)} rows but Y has {len(rows.truth)}")
    return rows
