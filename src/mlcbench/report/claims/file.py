"""A claims file, typed and validated. The planner reads it, so this module loads no NumPy."""

from math import inf
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias, TypeVar

from pydantic import AfterValidator, Field, model_validator

from mlcbench.errors import InputError, at, unknown_name
from mlcbench.evaluate.registry import METRICS
from mlcbench.paths import CONFIG
from mlcbench.validation import Settings, read_yaml, validated

T = TypeVar("T")


def _distinct(entries: tuple[T, ...]) -> tuple[T, ...]:
    for entry in entries:
        if entries.count(entry) > 1:
            raise InputError(f"{entry!r} is listed twice")
    return entries


def _metric(name: str) -> str:
    if name not in METRICS:
        raise unknown_name("metric", name, METRICS)
    return name


Some: TypeAlias = Annotated[tuple[T, ...], Field(min_length=1), AfterValidator(_distinct)]
Several: TypeAlias = Annotated[tuple[T, ...], Field(min_length=2), AfterValidator(_distinct)]
Metric: TypeAlias = Annotated[str, AfterValidator(_metric)]
Test: TypeAlias = Literal[
    "better", "no_gain", "no_difference", "best", "wins_most", "best_on_most",
    "differ", "ranks_above", "nemenyi_above", "nemenyi_tied",
    "trend", "value", "artefact", "profile", "untestable",
]  # fmt: skip
ProfileField: TypeAlias = Literal[
    "rows", "features", "labels", "cardinality", "density", "label_sets", "mean_ir", "max_ir", "scumble"
]

ACROSS_TESTS = ("better", "no_gain", "no_difference", "wins_most", "best_on_most")
RANK_TESTS = ("ranks_above", "nemenyi_above", "nemenyi_tied")
RANGE_TESTS = ("value", "artefact", "profile")
NEEDED_KEYS = {
    **dict.fromkeys((*ACROSS_TESTS, "best"), ("method", "than", "metrics")),
    **dict.fromkeys(RANK_TESTS, ("method", "among", "metrics")),
    "differ": ("among", "metrics"),
    "trend": ("along", "gets", "metrics"),
    "value": ("method", "metrics"),
    "artefact": ("method", "artefact", "column"),
    "profile": ("field",),
    "untestable": ("reason",),
}
COMPANION_KEYS = {"stated": "tolerance", "tolerance": "stated", "relative": "than"}


class Steps(Settings):
    """The steps of a trend, in order: variants of one method's data, or methods."""

    variants: Several[str] = ()
    methods: Several[str] = ()

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.variants) == bool(self.methods):
            raise InputError("give either 'variants' or 'methods'")
        return self


class Claim(Settings):
    """One claim. docs/claims.md explains each key. A list in place of a name stands for their average."""

    id: Annotated[str, Field(min_length=1)]
    says: str
    test: Test
    where: str = ""
    note: str = ""
    method: str | Some[str] = ()
    than: Some[str | Some[str]] = ()
    among: Several[str] = ()
    metrics: Some[Metric | Some[Metric]] = ()
    datasets: Some[str] = ()
    variant: str | None = None
    across: bool = False
    substitute: bool = False
    hypothesis: bool = False
    require: Literal["all", "most"] = "all"
    margin: Annotated[float, Field(gt=0)] = 0
    along: Steps | Literal["label_count"] | None = None
    gets: Literal["better", "worse"] = "better"
    stated: float | None = None
    tolerance: Annotated[float, Field(ge=0)] = 0
    at_least: float = -inf
    at_most: float = inf
    relative: bool = False
    artefact: str = ""
    column: str = ""
    other_column: Annotated[str, Field(alias="with")] = ""
    rows: dict[str, str | bool | int | float] = Field(default_factory=dict)
    statistic: Literal["each", "mean", "fall", "late_fall", "rank_correlation"] | None = None
    field: ProfileField = "rows"
    reason: str = ""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = {key for key in self.model_fields_set if getattr(self, key) is not None}
        needed = [*NEEDED_KEYS[self.test], *(COMPANION_KEYS[key] for key in given & COMPANION_KEYS.keys())]
        if self.test == "trend" and not (isinstance(self.along, Steps) and self.along.methods):
            needed.append("method")
        for key in needed:
            if key not in given:
                raise InputError(f"{key!r} is required")
        if self.test in RANGE_TESTS and not given & {"stated", "at_least", "at_most"}:
            raise InputError("a range is required: 'stated' with 'tolerance', 'at_least' or 'at_most'")
        if self.statistic == "rank_correlation" and not self.other_column:
            raise InputError("'with' is required")
        if self.across and self.test not in ACROSS_TESTS:
            raise InputError(f"'across' applies only to {', '.join(ACROSS_TESTS)}")
        for average in self.metrics:
            if isinstance(average, tuple) and len({METRICS[name].sign for name in average}) > 1:
                raise InputError(f"{list(average)} cannot be averaged: less is better for only some of them")
        averages = [side for side in (self.method, *self.than) if isinstance(side, tuple)]
        if averages and self.test in (*RANK_TESTS, "artefact"):
            raise InputError(f"{self.test} takes single methods, not the average of {list(averages[0])}")
        return self


class Paper(Settings):
    """A claims file: the paper's short name, its title, where it is published, and its claims."""

    paper: Annotated[str, Field(min_length=1)]
    title: str = ""
    source: str = ""
    claims: Annotated[list[Claim], Field(min_length=1)]


def read_claims(name: str, folder: Path) -> Paper:
    """The claims file that a study names: one of config/claims, or a path relative to `folder`."""
    shipped = {path.stem: path for path in sorted((CONFIG / "claims").glob("*.yaml"))}
    if name not in shipped and not (folder / name).is_file():
        raise unknown_name("claims file", name, shipped)
    document = read_yaml(shipped.get(name, folder / name))
    with at(name):
        return validated(Paper, document)
