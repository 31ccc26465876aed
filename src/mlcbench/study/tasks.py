"""What each kind of job is asked to do. `stages/<step>.py` does it.

A task's fields name its folder, apart from those declared `compare=False`, which cannot change its result.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeAlias

from mlcbench.evaluate.metric import Metric
from mlcbench.evaluate.rules import Decision
from mlcbench.protocol.recipe import Params, Recipe, Search

if TYPE_CHECKING:  # a job loads only what its own task holds
    from mlcbench.data.catalogue import Entry
    from mlcbench.data.sources import Source
    from mlcbench.preprocess.splits import Split as SplitKeys
    from mlcbench.report.claims.file import Paper
    from mlcbench.report.facts import DatasetFacts, MethodFacts, StudyFacts

Variant: TypeAlias = dict[str, float | list[str]]  # as the study gives it, with classes by name


class Folder(str):
    """The folder of an earlier job. A task that holds one waits for that job."""


class FoldNumber(NamedTuple):
    """Which fold of which repeat, from 0."""

    repeat: int
    fold: int

    def file(self, folder: str | Path, name: str, suffix: str = ".parquet") -> Path:
        """This fold's file of that name in a job's folder."""
        return Path(folder, f"{name}-{self}{suffix}")

    def __str__(self) -> str:
        return f"r{self.repeat}f{self.fold}"


ALL_ROWS = FoldNumber(0, 0)  # a saved model's only fit


@dataclass(frozen=True)
class Declared:
    """A file or folder that the study names, with its hash when the run was planned."""

    path: str = field(compare=False)
    digest: str | None


@dataclass(frozen=True, kw_only=True)
class Task:
    """`needs` and `files` hold the jobs and files that no other field names."""

    stage: ClassVar[str]
    step: ClassVar[str]

    needs: Sequence[Folder] = ()
    files: Sequence[Declared] = ()


@dataclass(frozen=True, kw_only=True)
class Download(Task):
    """Get a catalogue entry's raw files. `checksums` are the published ones, by file name."""

    stage = step = "download"

    checksums: Mapping[str, str | None]
    entry: "Entry" = field(compare=False)


@dataclass(frozen=True)
class ImagePlace:
    """Where a data set's images are. That is a dependency of its job, so that a move renames no folder.

    option: the value of `image`.
    folders: those in which files are looked for by name.
    """

    dependency: str
    digest: str
    option: str | None
    folders: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Read(Task):
    """Read a data set into Parquet."""

    stage, step = "preprocess", "read"

    source: "Source"
    reader: str
    images: ImagePlace | None = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class Encode(Task):
    """Encode a data set's columns of one `form`. `store` is the shared folder for the model's revision."""

    stage, step = "preprocess", "encode"

    data: Folder
    form: str
    store: str
    model: str = field(compare=False)
    device: str = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class Split(Task):
    """Make the folds of one variant of a data set."""

    stage, step = "preprocess", "split"

    name: str
    data: Folder
    split: "SplitKeys"
    variant: Variant
    seed: int


@dataclass(frozen=True, kw_only=True)
class OnFolds(Task):
    """Work on some folds of a data set. Without a `split`, the one fold is all rows.

    `group_copies` is whether copies of a row stay together wherever training rows are held out.
    `revisions` are those of its pretrained models, by name, and `encoded` are the jobs that ran them.
    """

    data: Folder
    split: Folder | None
    folds: Sequence[FoldNumber]
    group_copies: bool = True
    revisions: Mapping[str, str] = field(default_factory=dict)
    encoded: Sequence[Folder] = ()


@dataclass(frozen=True, kw_only=True)
class Transform(OnFolds):
    """Fit a preparation on each fold's training rows, and apply it. `paths` is as in a Recipe."""

    stage, step = "preprocess", "transform"

    preparation: Params
    paths: Mapping[str, str] = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class Resample(Transform):
    """Draw the rows to add and drop. `random_state`, if the method fixes one, replaces the fold's seed."""

    stage, step = "resample", "resample"

    transformed: Folder | None
    resample: Params
    resampler: str
    seed: int
    random_state: int | None


@dataclass(frozen=True, kw_only=True)
class ResampleFirst(Resample):
    """For a replay: resample all rows, and store the result as a data set that is yet to be split."""

    step = "resample_first"


@dataclass(frozen=True, kw_only=True)
class Fit(OnFolds):
    """Fit one method on each fold. `named` are untyped parameters, as the paths that they might be."""

    stage = "train"

    recipe: Recipe
    resamplers: Sequence[str]
    search: Search | None
    seed: int
    time_limit: float | None = field(compare=False)
    named: Sequence[str] = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class Train(Fit):
    """Tune, fit, and score the test rows. The earlier jobs worked with this `preparation` and `resample`."""

    step = "train"

    preparation: Params
    resample: Params | None
    transformed: Folder | None
    resampled: Folder | None


@dataclass(frozen=True, kw_only=True)
class FinalModel(Fit):
    """Tune and fit on all rows, and save the method."""

    step = "final_model"


@dataclass(frozen=True, kw_only=True)
class Validate(Fit):
    """Score held-out training rows, with the parameters that `trained` chose, to tune a decision rule.

    It makes so many `fits`. If it is `optional`, an error in them leaves the method to its own rule.
    Without a search it needs no `trained`, and can then run beside that job.
    """

    step = "validate"

    trained: Folder | None
    fits: int
    optional: bool


@dataclass(frozen=True, kw_only=True)
class Outside(OnFolds):
    """Read another program's scores. `files` has each fold's, followed by its labels if it `has_labels`.

    `probabilities` is whether the decision rule takes the scores for such, unasked.
    """

    stage, step = "train", "outside"

    has_labels: bool
    probabilities: bool


@dataclass(frozen=True, kw_only=True)
class Evaluate(OnFolds):
    """Apply a decision rule to the scores of `trained`, and compare with the test labels."""

    stage = step = "evaluate"

    trained: Sequence[Folder]
    validated: Sequence[Folder]
    decision: Decision
    retrieval: str
    metrics: Mapping[str, Metric]
    bootstrap_seed: int | None  # for a split with a single fold


@dataclass(frozen=True)
class Cell:
    """One method on one variant of one data set."""

    dataset: str
    variant: str
    method: str
    trained: Sequence[Folder]
    evaluated: Folder


@dataclass(frozen=True)
class Replay:
    """Some methods on one variant, under a protocol that lets test labels flatter them.

    tries: each setting as JSON, with the evaluate job of each method under it. The one is reported under
        which the first of them has the best sum of metrics on the test folds.
    metrics: those of its search, then those that may take their place. The first that were measured count.
    """

    number: int  # of its entry in the study
    dataset: str
    variant: str
    tries: Mapping[str, Mapping[str, Folder]]
    metrics: Sequence[Mapping[str, Metric]]


@dataclass(frozen=True)
class SavedModel:
    """One method fitted on all of a data set, and the decision rule to save it with."""

    dataset: str
    method: str
    fitted: Folder
    validated: Folder | None
    decision: Decision


@dataclass(frozen=True)
class Publication:
    """Where results go, the study file that they belong to, and every job behind them."""

    folder: Path
    study_file: str
    is_slice: bool
    jobs: Sequence[str] = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class Figures(Task):
    """Write the result tables, the report and the models. `data` lacks the data sets that were not run."""

    stage = step = "figures"

    study: "StudyFacts"
    datasets: Mapping[str, "DatasetFacts"]
    data: Mapping[str, Folder]
    splits: Mapping[str, Folder]  # of each data set's first variant
    methods: Mapping[str, "MethodFacts"]
    cells: Sequence[Cell]
    models: Sequence[SavedModel]
    claims: Sequence["Paper"]
    publication: Publication
    command: str = field(compare=False)
    revisions: Mapping[str, str] = field(default_factory=dict)  # of the pretrained models, by name
    replays: Sequence[Replay] = ()


@dataclass(frozen=True)
class Order:
    """All that the process of one job is told.

    needs: the folders of the jobs before it.
    afresh: whether the user forced it, so that nothing earlier in its folder counts.
    """

    task: Task
    folder: Path
    needs: Sequence[str]
    afresh: bool


@dataclass(frozen=True)
class Orders:
    """A run's orders, pickled one by one so that a job opens only its own, by `<stage>/<name>`.

    batches: the Snakemake jobs that do several of these, and which.
    search_path, environment: the planner's view of modules and variables; see `Fingerprints`.
    is_watched: whether the run's own view shows the jobs' errors.
    cores_per_fit: more than 1 if the study has too few fits to fill this machine's cores.
    """

    by_job: dict[str, bytes]
    batches: dict[str, list[str]]
    work: Path
    study_folder: str
    search_path: list[str]
    environment: dict[str, str]
    is_watched: bool
    cores_per_fit: int


@dataclass(frozen=True)
class Outcome:
    """What a stage may report: that some fit failed, and the files that it wrote outside its folder."""

    failed: bool = False
    published: Sequence[Path] = ()
