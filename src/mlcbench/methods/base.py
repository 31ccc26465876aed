"""The base of every method: the hooks that it writes, and the fit and prediction around them."""

import copy
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from mlcbench.data.checks import named_labels
from mlcbench.data.copies import find_copies, joined
from mlcbench.data.features import SOLE, F, Inputs, Kind, count_rows, kind_of
from mlcbench.data.labels import Labels
from mlcbench.data.lineage import Lineage
from mlcbench.data.matching import Matching, require_rows
from mlcbench.data.predictions import TopK
from mlcbench.errors import Declined, InputError
from mlcbench.methods.estimator import Estimator
from mlcbench.methods.output import in_hierarchy, lists_best, shortlists, top_k
from mlcbench.methods.training import Training
from mlcbench.parameters import Count, Share, check_parameters, check_value, locations, one_of
from mlcbench.preprocess.preparation import Preparation, TextForm
from mlcbench.preprocess.scaling import SCALES
from mlcbench.preprocess.steps import make_step
from mlcbench.resample.factory import ResamplerSetting, make_resampler

# A rows x labels array; for two modalities, a dict of one such array for each view.
Scores: TypeAlias = Any
# Named tables for figures, each a dict of equally long columns.
Artefacts: TypeAlias = dict[str, dict[str, Any]]
Basis: TypeAlias = Literal["authors' code", "paper", "reconstructed", "stand-in", "standard", "ours", "yours"]
# Labels, a rows x labels matrix or frame, or each row's labels by name.
Targets: TypeAlias = Labels | ArrayLike | Iterable[Iterable[str]]

ENCODERS = {"text": None, "image": "facebook/dinov2-small"}  # unless `encoders` says otherwise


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


@dataclass(kw_only=True, eq=False, repr=False)
class Method(Estimator, Generic[F]):
    """A subclass is a dataclass of its parameters that writes `learn` and `scores`.

    It sees prepared features only: `fit` and `decision_function` impute, encode, scale and resample
    around it. Learned state ends in `_` and is plain data or scikit-learn estimators, so that it can be
    saved without pickle. `Method[Tokens]` tells a type checker which form the prepared features have.
    """

    scale: Annotated[str, one_of(SCALES)] = "auto"  # how numeric columns are scaled
    pca: Share | None = None  # the share of variance to keep
    tokens: dict[str, Any] | None = None  # the tokeniser's settings, for methods that read word ids
    encoders: dict[str, str | None] | None = None  # the pretrained models for `text` and `image`
    resample: ResamplerSetting | None = None  # adds or drops training rows
    random_state: int = 0  # seeds every random choice of the fit

    basis: ClassVar[Basis] = "standard"  # what the implementation rests on; the report shows it
    source: ClassVar[str] = ""  # the publication
    takes: ClassVar[tuple[Kind, ...]] = ("dense", "sparse", "text", "mixed")  # it declines other data
    text_as: ClassVar[TextForm] = "tfidf"  # the form in which it sees text
    masks_unknown: ClassVar[bool] = False  # otherwise unknown labels are taken as negative
    heavy: ClassVar[bool] = False  # each fold is worth a job of its own
    heavy_on_large_data: ClassVar[bool] = False  # so it is, but only on large data
    cut: ClassVar[float] = 0.5  # the score from which `decide` gives a label
    gives_probabilities: ClassVar[bool] = False  # then it has `predict_proba`
    finds_best_labels: ClassVar[bool] = False  # it has its own `best_labels`, and `decide_best` is its rule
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

    def best_labels(self, X: F, k: int) -> TopK:
        """The k best labels of prepared rows. Override it where they can be found without scoring all."""
        return TopK.of(self.scores(X), k)

    def decide_best(self, best: TopK) -> np.ndarray:
        """With `finds_best_labels`: `decide` for the listed labels, as a rows x k array."""
        return best.scores >= self.cut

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
        return Preparation(self.scale, self.pca, self.text_as, self.tokens, self.encoders_used())

    @property
    def encodes_text(self) -> bool:
        """Whether it can learn from a text encoder's vectors."""
        return self.text_as == "tfidf"

    def encoders_used(self) -> dict[str, str]:
        """The pretrained model for each form of column that has one."""
        return {form: os.fspath(model) for form, model in (ENCODERS | (self.encoders or {})).items() if model}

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
        for form, model in (self.encoders or {}).items():
            check_value("key of encoders", form, Annotated[str, one_of(ENCODERS)])
            check_value(f"encoders.{form}", model, str | None)
            if model and form == "text" and not self.encodes_text:
                raise InputError(f"encoders.text does not apply to {type(self).__name__}, which reads words")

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
        y: Targets,
        groups: ArrayLike | None = None,
        label_texts: list[str] | None = None,
        validation: tuple[object, Targets] | None = None,
        group_copies: bool = True,
    ) -> Self:
        """Learn from raw features.

        Args:
            X: A dense or sparse matrix, a data frame, a list of texts, or a dict or Views of those.
            y: Labels; a rows x labels matrix or frame of 1, 0, and -1 or NaN for unknown; or a list of
                labels for each row. `classes_` then holds their names, or else their positions.
            groups: A value for each row. Where the method holds rows out, a group stays together.
            label_texts: The labels in words, for methods that read them. By default, their names.
            validation: Further features and labels, for early stopping and thresholds.
            group_copies: Whether copies of a row stay together too.
        """
        labels = named_labels(y)
        if labels.unknown_share == 1:
            raise InputError("every label in Y is unknown")
        matching, features = Matching.read(X, labels)
        names = labels.space.names if labels.space.is_named else None
        raw = Training(features, labels, label_texts or labels.space.texts or names)
        if groups is not None and np.shape(groups) != (len(labels),):
            raise InputError(f"groups needs one value for each of the {len(labels):,} rows")
        raw.groups = joined(groups, find_copies(features) if group_copies else None)
        if validation is not None:
            held = named_labels(validation[1], names, labels.shape[1])
            raw.validation = Training(matching.matched(validation[0]), held)
            require_rows(count_rows(raw.validation.X), held)
        self.fit_raw(raw)
        self.matching_ = matching
        # scikit-learn's classifiers predict in the type of y.
        sample = np.asarray(y[0]) if isinstance(y, list) else y
        self.wide_decisions_ = str(getattr(sample, "dtype", None)) == "int64"
        return self

    def fit_raw(self, raw: Training, chain: Chain = IN_MEMORY) -> Self:
        """Check, prepare, resample and learn: every fit, in a study or through `fit`, runs this."""
        chain.learn(self, self._own_rows(self.prepare(raw, chain)))
        self.columns_, self.matching_ = Inputs.of(raw.X).describe(), Matching.of(raw.X)
        space = raw.truth.space
        self.classes_ = np.array(space.names, object) if space.is_named else np.arange(len(space))
        return self

    def prepare(self, raw: Training, chain: Chain = IN_MEMORY) -> Training[F]:
        """The part of `fit_raw` before learning, which the candidates of a search can share."""
        self.check_settings()
        self.preparation_ = self.preparation()
        if self.preparation_.encoded_kind(raw.X) not in self.takes:
            self.check_kind(kind_of(raw.X))
        self.lineage_ = None if type(self).retrieval == "cosine" else Lineage.of(raw.truth.space)
        data = chain.prepare(self, raw)
        return chain.resample(self, data, self.resample) if self.resample else data

    def decision_function(self, X: object) -> Scores:
        """A score for each row of raw features and each label."""
        return in_hierarchy(self, self.scores(self.protected(self.transformed(X))))

    @property
    def predict_proba(self) -> Callable[[object], Scores]:
        """Each label's probability for each row of raw features. Only methods that have them have this."""
        if not self.gives_probabilities:
            raise AttributeError(f"{type(self).__name__} gives no probabilities; use decision_function")
        return self.decision_function

    def predict(self, X: object) -> Scores:
        """1 or 0 for each row of raw features and each label: as int8, or int64 if `fit` got that."""
        prepared = self.transformed(X)
        if lists_best(prepared, len(self.classes_)):
            decisions = shortlists(self, prepared, len(self.classes_)).decisions()
        else:
            decisions = self.scores_and_decisions(prepared)[1]
        is_wide = getattr(self, "wide_decisions_", False) and isinstance(decisions, np.ndarray)
        return decisions.astype(np.int64) if is_wide else decisions

    def top_k(self, X: object, k: int) -> tuple[Scores, Scores]:
        """The positions of each row's k best labels, best first, and their scores: rows x k each.

        With fewer than k labels, all are given. For two views, each is a dict with an array for each view.
        """
        check_value("k", k, Count)
        return top_k(self, self.transformed(X), k)

    @property
    def n_features_in_(self) -> int:
        """The number of columns of the frame or the one table that it was fitted on."""
        if names := self._matching().names.get(SOLE):
            return len(names)
        if not (count := self.columns_.removesuffix(" features")).isdigit():
            raise AttributeError("a fit on texts or views has no n_features_in_")
        return int(count)

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The names of the columns of the frame that it was fitted on."""
        if not (names := self._matching().names.get(SOLE)):
            raise AttributeError("only a fit on a frame with named columns has feature_names_in_")
        return np.array(names, object)

    def scores_and_decisions(self, prepared: F) -> tuple[Scores, Scores]:
        """The scores for prepared rows, and the method's own decisions as int8."""
        scores, decisions = self.plain_output(prepared)
        return in_hierarchy(self, scores), in_hierarchy(self, decisions)

    @property
    def lineage(self) -> Lineage | None:
        """The hierarchy that the fitted method's output follows, if its labels had one."""
        return getattr(self, "lineage_", None)

    def plain_output(self, prepared: F) -> tuple[Scores, Scores]:
        """As `scores_and_decisions`, but before they are made to follow a hierarchy."""
        prepared = self.protected(prepared)
        scores = self.scores(prepared)
        decisions = self.decide(prepared, scores)
        if isinstance(decisions, dict):
            return scores, {view: values.astype(np.int8) for view, values in decisions.items()}
        return scores, decisions.astype(np.int8)

    def transformed(self, X: object) -> F:
        """Raw features, checked against those of the fit and prepared like them."""
        if not self.__sklearn_is_fitted__():
            from mlcbench.methods.not_fitted import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        features = self._matching().matched(X)
        columns, fitted = Inputs.of(features).describe(), self.columns_
        is_part = self.scores_views_alone and set(columns.split(", ")) <= set(fitted.split(", "))
        if columns != fitted and not is_part:
            raise InputError(f"X has {columns}, but {type(self).__name__} is expecting {fitted} as input")
        return cast(F, self.preparation_.transform(features))

    def score(self, X: object, y: Targets) -> float:
        """Average precision (MAP for two views, nDCG@5 past MANY_LABELS), which GridSearchCV maximises."""
        # Imported by name: a fit does not depend on it, so a new metric must not rerun any.
        from mlcbench import score

        scores: Scores
        if lists_best(prepared := self.transformed(X), len(self.classes_)):
            scores, metric = shortlists(self, prepared, len(self.classes_)).scores, "ndcg@5"
        else:
            scores = in_hierarchy(self, self.scores(self.protected(prepared)))
            metric = "map" if isinstance(scores, dict) else "average_precision"
        names = list(map(str, self.classes_)) if self.classes_.dtype == object else None
        labels = named_labels(y, names, len(self.classes_))
        return float(score(labels, scores, metrics=[metric], retrieval=self.retrieval)[metric])

    def _matching(self) -> Matching:
        return getattr(self, "matching_", None) or Matching()  # a model of format 1 has none

    def _runs_foreign_code(self) -> bool:
        """Whether the class, or an estimator among its parameters, is not ours and may write to its input."""
        return not type(self).__module__.startswith("mlcbench.") or any(
            hasattr(value, "fit") or (isinstance(value, str) and ":" in value)
            for value in self.get_params().values()
        )

    def _own_rows(self, data: Training[F]) -> Training[F]:
        return data.private_copy() if self._runs_foreign_code() else data

    def protected(self, X: F) -> F:
        """The prepared rows, or a copy of them if the method might write to them."""
        return copy.deepcopy(X) if self._runs_foreign_code() else X

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "columns_")
