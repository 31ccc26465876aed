"""Finding the objects within a fitted method."""

from collections import deque
from collections.abc import Iterator
from types import ModuleType

import numpy as np

from mlcbench.models import scikit_learn
from mlcbench.models.classes import HOLD_TRAINING_ROWS
from mlcbench.models.encoding import SCALARS
from mlcbench.models.trust import NAMES


def parts_of(value: object, seen: set[int] | None = None) -> Iterator[object]:
    """The value and every object in it, each once and inner ones first. Plain scalars are left out."""
    seen = set() if seen is None else seen
    if id(value) in seen or isinstance(value, type | ModuleType):
        return
    seen.add(id(value))
    inner = list(getattr(value, "__dict__", {}).values())
    if isinstance(value, dict):
        inner += value.values()
    elif isinstance(value, list | tuple | set | frozenset | deque):
        inner += value
    elif isinstance(value, np.ndarray) and value.dtype == object:
        inner += list(value.flat)
    for item in inner:
        if type(item) not in SCALARS:
            yield from parts_of(item, seen)
    yield value


def holds_training_rows(method: object) -> bool:
    """Whether a part is known to keep training rows. A user's class says so by an attribute so named."""
    for kind in {type(part) for part in parts_of(method)}:
        names = {NAMES.get(f"{owner.__module__}:{owner.__qualname__}") for owner in kind.__mro__}
        if (
            names & HOLD_TRAINING_ROWS
            or scikit_learn.ancestors(kind) & scikit_learn.HOLD_TRAINING_ROWS
            or getattr(kind, "holds_training_rows", False) is True
        ):
            return True
    return False
