"""What the tables of upgrades share."""

from collections.abc import Callable
from typing import Any, TypeAlias

from mlcbench.registry import import_target

State: TypeAlias = dict[str, Any]
# Builds today's object from the attributes that format 1 stored. Inner objects are already upgraded.
Upgrade: TypeAlias = Callable[[State], Any]


def restored(target: str, state: State) -> Any:
    """An object of the class `module:Class` under mlcbench, with these attributes."""
    instance = object.__new__(import_target(f"mlcbench.{target}"))
    vars(instance).update(state)
    return instance
