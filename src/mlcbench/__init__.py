"""Multi-label classification research: `load` a data set, `make_method`, `score` its output."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Loaded on first use, so that a job pays only for the libraries that it needs.
_PUBLIC = {
    "Dataset": "data.dataset",
    "Declined": "errors",
    "InputError": "errors",
    "Method": "methods.base",
    "Model": "models.model",
    "Views": "data.features",
    "load": "data.loading",
    "load_model": "models.file",
    "make_method": "methods.factory",
    "run": "notebook.run",
    "save_model": "models.file",
    "score": "evaluate.scoring",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name == "data":
        return import_module("mlcbench.data")
    if name not in _PUBLIC:
        raise AttributeError(f"module 'mlcbench' has no attribute {name!r}")
    return getattr(import_module(f"mlcbench.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    """So that `help` and tab completion show the names that are not loaded yet."""
    return [*__all__, "__version__"]
