"""A study file, checked, with its defaults filled in. docs/studies.md explains each key."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from mlcbench.errors import InputError, at, unknown_name
from mlcbench.evaluate.registry import METRICS
from mlcbench.evaluate.rules import Decision
from mlcbench.paths import CONFIG
from mlcbench.protocol.recipe import Params
from mlcbench.report.facts import Nature, ReplayKind
from mlcbench.study.tasks import Variant
from mlcbench.validation import Count, Settings, read_yaml, validated

if TYPE_CHECKING:
    from mlcbench.preprocess.splits import Split as SplitKeys

DEMO = CONFIG / "config.yaml"
SPLIT_KEYS = {
    "given": {"train_rows"},
    "per_class": {"train", "test"},
    "time": {"column", "folds", "test_share"},
}
SCORES_KEYS = {"name", "scores", "decision", "datasets", "variants", "ranked", "ablates"}


def _metric(name: str) -> str:
    if name not in METRICS:
        raise unknown_name("metric", name, METRICS)
    return name


def _decision(given: object) -> Decision:
    if not isinstance(given, Mapping) or "rule" not in given:
        raise InputError("expected a mapping with 'rule', such as {rule: own}")
    return Decision.of(given)


Name: TypeAlias = Annotated[str, Field(min_length=1, max_length=80)]
Names: TypeAlias = Annotated[list[str], Field(min_length=1)]
MetricName: TypeAlias = Annotated[str, AfterValidator(_metric)]
TestShare: TypeAlias = Annotated[float, Field(gt=0, lt=1)]
Seconds: TypeAlias = Annotated[float, Field(gt=0)]
Variance: TypeAlias = Annotated[float, Field(gt=0, le=1)]
Rule: TypeAlias = Annotated[Decision, BeforeValidator(_decision)]


class _Division(Settings):
    folds: Annotated[int, Field(ge=2, le=1000)] | None = None
    test_share: TestShare | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.folds and self.test_share:
            raise InputError("give 'folds' or 'test_share', not both")
        return self


class Split(_Division):
    """How rows are divided into training and test rows."""

    kind: Literal["stratified", "random", "interleaved", "given", "per_class", "time"] = "stratified"
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    train_rows: Count | None = None
    train: Count | None = None
    test: Count | None = None
    column: str | None = None
    group_copies: bool | None = None

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        allowed = {"kind", "repeats", "group_copies", *SPLIT_KEYS.get(self.kind, {"folds", "test_share"})}
        for key in sorted(self.model_fields_set - allowed):
            raise InputError(f"{key!r} does not apply to a {self.kind} split")
        if self.kind == "per_class" and not (self.train and self.test):
            raise InputError("a per_class split needs 'train' and 'test', the rows of each class")
        if self.kind == "time" and not self.column:
            raise InputError("a time split needs 'column', the one that holds each row's date")
        return self

    def completed(self) -> "SplitKeys":
        """Its keys, with five folds where it gives no number."""
        keys: Any = self.model_dump(exclude_none=True)
        return keys if self.kind in SPLIT_KEYS or self.test_share else {"folds": 5} | keys


class Tuning(_Division):
    """The study's `search`."""

    budget: Count | None = None
    metric: Annotated[list[MetricName], BeforeValidator(lambda one: [one] if type(one) is str else one)] = (
        Field(default=[])
    )


class Resources(Settings):
    """What a train job asks of a cluster; `runtime` is in minutes, and `gpu_partition` is Slurm's."""

    threads: Count | None = None
    mem_mb: Count | None = None
    runtime: Count | None = None
    gpu_partition: Annotated[str, Field(pattern=r"^[\w.,-]+$")] | None = None


class Only(Settings):
    """The slice of a study to run."""

    datasets: Names | None = None
    methods: Names | None = None
    variants: Names | None = None
    folds: Count | None = None


class ClassPairs(Settings):
    """Every pair of these classes."""

    pairs: Annotated[list[str], Field(min_length=2)]


class Variants(Settings):
    """Changed forms of a data set. `0`, `all` and a `train_share` of 1 stand for the whole of it."""

    missing: list[Annotated[float, Field(ge=0, lt=1)]] = Field(default=[])
    noise: list[Annotated[float, Field(ge=0, le=0.5)]] = Field(default=[])
    train_share: list[Annotated[float, Field(gt=0, le=1)]] = Field(default=[])
    labels: list[Count | Literal["all"]] = Field(default=[])
    commonest: list[Count | Literal["all"]] = Field(default=[])
    classes: list[Annotated[list[str], Field(min_length=2)] | ClassPairs | Literal["all"]] = Field(default=[])

    def by_key(self) -> dict[str, Variant]:
        """Each variant's settings. The whole data set has the key ""."""
        expanded: dict[str, Variant] = {}
        for kind, values in self:
            for value in values:
                if value in (0, "all") or (kind, value) == ("train_share", 1):
                    expanded[""] = {}
                elif kind != "classes":
                    expanded[f"{kind}={value:g}"] = {kind: value}
                else:
                    for classes in combinations(value.pairs, 2) if isinstance(value, ClassPairs) else [value]:
                        expanded[f"classes={'+'.join(classes)}"] = {kind: list(classes)}
        return expanded or {"": {}}


class _Entry(Settings):
    name: Name
    ranked: bool = True

    @model_validator(mode="before")
    @classmethod
    def _named(cls, given: object) -> object:
        entry = {"name": given} if isinstance(given, str) else given
        if isinstance(entry, Mapping) and "name" not in entry:
            implied = entry.get("method") or entry.get("catalogue") or Path(str(entry.get("path", ""))).stem
            return {"name": implied, **entry} if implied else entry
        return entry


class DatasetEntry(_Entry):
    """A data set of the study. Its other keys are its reader's options, which the reader declares."""

    model_config = ConfigDict(extra="allow")

    catalogue: str | None = None
    split: Split | None = None
    variants: Variants = Field(default_factory=Variants)
    optional: bool = False
    credit: str | None = None
    note: str | None = None
    nature: Nature | None = None


class _ForEachMethod(Settings):
    """What the study sets for every method, and a method's entry may replace."""

    decision: Rule = Decision("held_out")
    pca: Variance | None = None
    tokens: Params = Field(default={})
    encoders: dict[Literal["text", "image"], Annotated[str, Field(min_length=1)] | None] = Field(default={})
    time_limit: Seconds | None = None
    resources: Resources = Field(default_factory=Resources)


class _Setup(Settings):
    """What a method's entry may set apart for one data set."""

    params: Params = Field(default={})
    search: dict[str, Annotated[list[Any], Field(min_length=1)]] | bool | None = None

    def fixing(self, parameter: str, value: object) -> Self:
        """The same, with this parameter set and not searched."""
        search = self.search
        if isinstance(search, dict):
            search = {key: values for key, values in search.items() if key != parameter}
        return self.model_copy(update={"params": self.params | {parameter: value}, "search": search})


class MethodEntry(_Entry, _Setup, _ForEachMethod):
    """A method of the study."""

    method: str | None = None
    by_dataset: dict[str, _Setup] = Field(default={})
    resample: str | Params | None = None
    scale: str | None = None
    retrieval: Literal["distance", "shared_class", "cosine"] | None = None
    datasets: list[str] | None = None
    variants: list[str] = Field(default=["*"])
    scores: Annotated[str, Field(min_length=1)] | None = None
    ablates: str | None = None
    sweep: dict[str, Annotated[list[Any], Field(min_length=2)]] = Field(default={})

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key in sorted(self.model_fields_set - SCORES_KEYS) if self.scores else ():
            raise InputError(f"{key!r} does not apply to scores that were made outside")
        return self

    @property
    def is_ranked(self) -> bool:
        """An ablation is no rival, unless the entry says so."""
        return self.ranked and (not self.ablates or "ranked" in self.model_fields_set)

    def on(self, dataset: str) -> Self:
        """The entry with what `by_dataset` sets for this data set. Parameters add to the entry's own."""
        setup = self.by_dataset[dataset]
        search = self.search if setup.search is None else setup.search
        return self.model_copy(update={"params": self.params | setup.params, "search": search})

    def swept(self, parameter: str, value: object) -> Self:
        """The unranked entry for one point of its `sweep`. Its search leaves that parameter alone."""
        changes = {
            "name": f"{self.name} ({parameter}={value})",
            "method": self.method or self.name,
            "by_dataset": {name: setup.fixing(parameter, value) for name, setup in self.by_dataset.items()},
        }
        point = self.fixing(parameter, value)
        return point.model_copy(update=changes | {"ranked": False, "ablates": None, "sweep": {}})


class ReplayEntry(Settings):
    """A protocol that lets test labels flatter some of the study's methods; see docs/replays.md."""

    kind: ReplayKind
    methods: Names
    datasets: list[str] = Field(default=[])
    variants: list[str] = Field(default=[])
    setting: Params = Field(default={})

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if self.setting and self.kind != "shared_setting":
            raise InputError("'setting' applies only to shared_setting")
        if len(set(self.methods)) < len(self.methods):
            raise InputError("a method is listed twice")
        if self.kind == "shared_setting" and len(self.methods) < 2:
            raise InputError("it takes two methods to share a setting")
        return self


class Study(_ForEachMethod):
    """A whole study."""

    study: str
    datasets: Annotated[list[DatasetEntry], Field(min_length=1)]
    methods: Annotated[list[MethodEntry], Field(min_length=1)]
    title: str = ""
    description: str = ""
    seed: Annotated[int, Field(ge=0, strict=True)] = 0
    focus: str | None = None
    claims: list[str] = Field(default=[])
    rank_by: MetricName | None = None
    metrics: list[MetricName] = Field(default=[])
    split: Split | None = None
    search: Tuning | None = None
    device: Literal["cpu", "cuda"] = "cpu"
    preset: Literal["authors"] | None = None
    save_models: bool = False
    quote_rows: bool = True
    replays: list[ReplayEntry] = Field(default=[])
    only: Only = Field(default_factory=Only)

    @field_validator("study")
    @classmethod
    def _is_a_folder_name(cls, name: str) -> str:
        if not re.fullmatch(r"[^\W_][\w.-]{0,99}", name):
            raise InputError(f"{name!r} must be letters, digits, '_', '-' and '.', from a letter or digit on")
        if name.casefold() == "reference":
            raise InputError("results/reference holds the published results; choose another name")
        return name

    @field_validator("datasets", "methods")
    @classmethod
    def _distinct(cls, entries: list[_Entry]) -> list[_Entry]:
        for name, count in Counter(entry.name for entry in entries).items():
            if count > 1:
                raise InputError(f"{name!r} is listed {count} times; give each entry its own name")
        return entries

    @model_validator(mode="after")
    def _names_its_methods(self) -> Self:
        methods = {entry.name: entry for entry in self.methods}
        if self.focus is not None and self.focus not in methods:
            raise InputError(f"focus: {unknown_name('method', self.focus, methods)}")
        if self.focus and not methods[self.focus].is_ranked:
            raise InputError(f"focus: {self.focus!r} is kept out of the ranking, so it has no rivals")
        for name, entry in methods.items():
            others = [other for other in methods if other != name]
            if entry.ablates is not None and entry.ablates not in others:
                raise InputError(f"{name}: ablates: {unknown_name('other method', entry.ablates, others)}")
        return self

    def setting(self, entry: MethodEntry, key: Literal["decision", "time_limit"]) -> _ForEachMethod:
        """The entry if it sets this key, else the study."""
        return entry if key in entry.model_fields_set else self


def read_mapping(file: Path) -> dict[str, object]:
    """A study file's keys, unchecked."""
    document = read_yaml(file)
    if not isinstance(document, dict):
        raise InputError(f"{file}: a study is a mapping with the keys study, datasets and methods")
    return document


def read_study(files: Sequence[Path], overrides: Mapping[str, object] | None = None) -> Study:
    """Later files, and then `overrides` from Snakemake's --config, replace top-level keys."""
    given = {key: value for file in files for key, value in read_mapping(file).items()}
    for key, value in (overrides or {}).items():
        given[key] = _with_numbers(value) if isinstance(value, dict | list) else value
    with at(files[0].name):
        return validated(Study, given)


def _with_numbers(value: object) -> object:
    """Snakemake's --config leaves the numbers inside a mapping or a list as text."""
    if isinstance(value, dict):
        return {key: _with_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_numbers(item) for item in value]
    with suppress(ValueError):
        return json.loads(value) if isinstance(value, str) else value
    return value
