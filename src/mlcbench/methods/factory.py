"""A method from its registered name, or from a `module:Class` of the user's."""

from typing import Any

from mlcbench.methods.base import Method
from mlcbench.registry import METHODS, import_target, target_of


def make_method(name: str, **params: Any) -> Method:
    return import_target(target_of(METHODS, "method", name))().set_params(**params)
