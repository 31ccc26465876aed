"""A method as a study file gives it. The planner makes these, so this module loads no NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from mlcbench.evaluate.metric import Metric

if TYPE_CHECKING:
    from mlcbench.preprocess.splits import Split

# A method's parameters by name. Their types are the method's own business, and it checks them.
Params: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Recipe:
    """All that it takes to build a method.

    target: the class, as `module:Class`.
    study_wide: the study's `pca`, `tokens`, `encoders`, `device` and `preset`, where they apply to it.
    chain: the entry's `scale`, `pca`, `tokens`, `encoders` and `resample`.
    own_packages: the top-level packages, other than mlcbench, whose classes the entry names.
    paths: where the files are that parameters name, by those names.
    """

    target: str
    study_wide: Params = field(default_factory=dict)
    chain: Params = field(default_factory=dict)
    params: Params = field(default_factory=dict)
    own_packages: tuple[str, ...] = ()
    paths: Mapping[str, str] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Search:
    """The settings to try, defaults first; the inner split; and the metrics whose sum picks one.

    Unless the study names the search's metrics, others may take their place:

    fallback: where the method's output on the data does not give them.
    listed_metrics: where they need all scores, and only top-k scores are kept.
    """

    candidates: list[Params]
    inner: "Split"
    metrics: dict[str, Metric]
    fallback: dict[str, Metric] | None = None
    listed_metrics: dict[str, Metric] | None = None


@dataclass(frozen=True)
class Description:
    """What the planner needs to know of a method, which only the built method can say.

    params: every parameter but the seed.
    preparation: the arguments of its `Preparation`.
    grid, candidates: its search space, and the settings to try from it.
    resamplers: the names of all that the candidates use.
    locations: the values of its parameters that are declared to name a file or folder.
    hub_names: those of them that may instead name a published model.
    encoders: the form of column and the pretrained model, for each pair that a candidate uses.
    held_out_for: the metrics for which the candidates tune their own thresholds in place of `held_out`.
    """

    recipe: Recipe
    params: Params
    preparation: Params
    resample: Params | None
    grid: dict[str, list[object]]
    candidates: list[Params]
    resamplers: list[str]
    locations: list[str]
    hub_names: list[str]
    encoders: list[tuple[str, str]]
    takes: tuple[str, ...]
    retrieval: str
    basis: str
    source: str
    masks_unknown: bool
    held_out_for: list[str | None]
    heavy: bool
    heavy_on_large_data: bool


def with_paths(value: Any, paths: Mapping[str, str]) -> Any:
    """Nested settings, with each string that is a key of `paths` replaced."""
    if isinstance(value, dict):
        return {key: with_paths(item, paths) for key, item in value.items()}
    if isinstance(value, list):
        return [with_paths(item, paths) for item in value]
    return paths.get(value, value) if isinstance(value, str) else value
