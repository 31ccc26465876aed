"""What the report is told about a study. The planner builds these, so this module loads no NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, cast

from mlcbench.evaluate.rules import Decision

if TYPE_CHECKING:
    from mlcbench.data.profile import Profile

Nature: TypeAlias = Literal["real", "synthetic", "substitute"]
ReplayKind: TypeAlias = Literal["best_on_test", "shared_setting", "resample_first"]
# Keys and values as a study file writes them: a method's parameters, or a variant.
Options: TypeAlias = Mapping[str, object]

NO_VERDICT = "a slice gives no verdict on a claim about the whole"


class Share(NamedTuple):
    """How many things of one kind a slice keeps, and how many the whole study has."""

    kept: int
    whole: int


@dataclass(frozen=True)
class Slice:
    """The part of a study that `only` leaves. `folds` is that of the data set with the most."""

    datasets: Share
    methods: Share
    variants: Share
    folds: Share


@dataclass(frozen=True)
class SearchFacts:
    """A study's search: the most settings that a method may try (None for all), and what picks one."""

    budget: int | None = None
    metrics: Sequence[str] = ()


@dataclass(frozen=True)
class ReplayFacts:
    """An entry of a study's `replays`, by its keys. Empty lists stand for the defaults."""

    kind: ReplayKind
    methods: Sequence[str]
    datasets: Sequence[str] = ()
    variants: Sequence[str] = ()


@dataclass(frozen=True)
class StudyFacts:
    """The study as a whole.

    rank_by: the ranking's metric; None for the first of average_precision and map that was measured.
    metrics: those to show first.
    slice: None for a whole study.
    focus: the method that the report is about, if any.
    quote_rows: whether the report may show what single rows hold.
    """

    name: str
    title: str = ""
    description: str = ""
    seed: int = 0
    rank_by: str | None = None
    metrics: Sequence[str] = ()
    search: SearchFacts | None = None
    slice: Slice | None = None
    focus: str | None = None
    quote_rows: bool = True
    replays: Sequence[ReplayFacts] = ()


@dataclass(frozen=True)
class SplitFacts:
    """A data set's split, by the keys of a study file. `train` and `test` are the rows of each class."""

    kind: str = "stratified"
    folds: int | None = None
    test_share: float | None = None
    repeats: int = 1
    train: int = 0
    test: int = 0


@dataclass(frozen=True)
class DatasetFacts:
    """One data set of a study.

    variants: the settings of each variant by its key, as in {"missing=0.3": {"missing": 0.3}}. The whole
        data set has the key "".
    ranked: False keeps it out of the ranking and the tests.
    replaces_published: whether `split` is of another kind than the catalogue's published one.
    not_run: how to supply an optional data set whose files are absent; empty if it was read.

    The rest is known only once it is read.

    profile: its statistics.
    checksums: the SHA-256 of each raw file, by name.
    leaked_rows: how many rows are tested with the features of a training row, where the data has copies.
    leaks: the features that were left out because they give the labels away, each with the reason.
    """

    split: SplitFacts = SplitFacts()
    variants: Mapping[str, Options] = field(default_factory=lambda: {"": {}})
    nature: Nature = "real"
    ranked: bool = True
    credit: str = ""
    note: str = ""
    replaces_published: bool = False
    not_run: str = ""
    profile: "Profile" = field(default_factory=lambda: cast("Profile", {}))
    label_names: Sequence[str] = ()
    feature_names: Sequence[str] = ()
    checksums: Mapping[str, str] = field(default_factory=dict)
    leaked_rows: int = 0
    leaks: Mapping[str, str] = field(default_factory=dict)

    def figure(self, name: str) -> float | None:
        """The profile's number of that name; None if it has none."""
        value = self.profile.get(name)
        return value if isinstance(value, int | float) else None


class SweepPoint(NamedTuple):
    """A method with one parameter at one value."""

    method: str
    parameter: str
    value: object


@dataclass(frozen=True)
class MethodFacts:
    """One method entry of a study.

    method: the registered name, or module:Class.
    params: all its parameters before any search, with `resample`, `scale`, `pca` and `tokens`.
    basis, source: what the implementation rests on, and where that is published.
    masks_unknown: whether unknown labels stay out of its loss; otherwise they count as negative.
    decision: the rule that turns its scores into labels.
    retrieval: for two views, what a retrieval ranks by.
    candidates: how many settings its search tries; 1 without a search.
    grid: the values that the search draws on, by parameter; empty without a search.
    ranked: False for ablations and controls, which stay out of the ranking and the tests.
    floor: True for the `prior` that the planner adds to a study that lists none. It is never ranked.
    ablates: the method of which this is an ablation.
    swept: the point of another entry's `sweep` that this entry is.
    by_dataset: its facts on the data sets for which it has other parameters or another search.
    """

    method: str
    params: Options = field(default_factory=dict)
    basis: str = "standard"
    source: str = ""
    masks_unknown: bool = False
    decision: Decision = field(default_factory=lambda: Decision("own"))
    retrieval: str = "distance"
    candidates: int = 1
    grid: Mapping[str, Sequence[object]] = field(default_factory=dict)
    ranked: bool = True
    floor: bool = False
    ablates: str | None = None
    swept: SweepPoint | None = None
    by_dataset: Mapping[str, "MethodFacts"] = field(default_factory=dict)

    def on(self, dataset: str) -> "MethodFacts":
        """The facts whose `params`, `candidates` and `grid` hold on this data set."""
        return self.by_dataset.get(dataset, self)


@dataclass(frozen=True)
class Provenance:
    """How the results were made: the command, each package's version by name, and the platform."""

    command: str
    versions: Mapping[str, str]
    platform: str
    pretrained: Sequence[str] = ()  # the models among the `versions`
