"""Data sets: their form in memory, readers, the Parquet store and downloads."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    """Load a module on first use, so that `mlcbench.data.profile` needs no import of its own."""
    if not (name.isidentifier() and find_spec(f"{__name__}.{name}")):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
