from dataclasses import dataclass
from typing import Literal

import numpy as np
import pytest

from mlcbench import Method, make_method
from mlcbench.errors import InputError
from mlcbench.parameters import Count, check_parameters
from mlcbench.registry import METHODS


@dataclass(kw_only=True, eq=False)
class Mine(Method):
    depth: int = 2
    rate: "float" = 0.1
    k: "Count" = 3
    mode: Literal["fast", "exact"] = "fast"
    shuffle: bool = False
    kernel: "OnlyForTypeCheckers" = None  # noqa: F821
    limit: int = None


@dataclass(kw_only=True, eq=False)
class Derived(Mine):
    k: int | None = 5


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"depth": np.int64(-1), "rate": np.float32(2), "k": np.uint8(1), "pca": np.float32(0.5)},
        {"mode": np.str_("exact"), "shuffle": np.True_, "scale": np.str_("unit")},
        {"rate": 1, "kernel": len},
    ],
)
def test_numpy_scalars_and_unknown_annotations_are_accepted(params):
    check_parameters(Mine(**params))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"depth": 2.5}, "depth must be a whole number, not 2.5"),
        ({"rate": "high"}, "rate must be a number, not 'high'"),
        ({"k": 0}, "k must be a whole number of at least 1, not 0"),
        ({"k": None}, "k must be"),
        ({"mode": "exakt"}, "unknown mode 'exakt'; did you mean 'exact'"),
        ({"pca": float("nan")}, "pca must be a share"),
    ],
)
def test_a_fit_starts_by_naming_a_bad_value(params, message):
    with pytest.raises(InputError, match=message):
        Mine(**params).fit(np.eye(2), np.eye(2))


def test_a_new_default_keeps_the_inherited_rule_and_may_allow_none():
    check_parameters(Derived(k=None))
    with pytest.raises(InputError, match="at least 1"):
        check_parameters(Derived(k=0))


@pytest.mark.parametrize("name", METHODS)
def test_every_setting_that_a_method_proposes_is_valid(name):
    method = make_method(name)
    searched = [{key: value} for key, values in method.search_space.items() for value in values]
    for setting in [{}, method.quick, *method.suggested, *searched]:
        make_method(name, **setting).check_settings()
