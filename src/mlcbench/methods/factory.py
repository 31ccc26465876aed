"""A method from its registered name, or from a `module:Class` of the user's."""

from typing import Any

from mlcbench.errors import InputError, unknown_name
from mlcbench.methods.base import Method
from mlcbench.methods.plugin import Plugin
from mlcbench.registry import METHODS, import_target, target_of


def make_method(name: str, **params: Any) -> Method:
    """A new, unfitted method.

    Args:
        name: A registered name such as `clml`, or the `module:Class` of a Method or of any estimator.
        **params: Its parameters, among them `scale`, `pca`, `tokens`, `resample` and `random_state`.
            `resample__k` sets one key of a mapping.
    """
    target = name if ":" in name else target_of(METHODS, "method", name)
    maker = find_class(target)
    is_method = isinstance(maker, type) and issubclass(maker, Method)
    return (maker() if is_method else Plugin(target=target)).set_params(**params)


def find_class(target: str) -> Any:
    """The object that `module:Class` names. Raises InputError, with the likely mistake, if there is none."""
    module, _, name = target.partition(":")
    if (dotted := module.removesuffix(".py").replace("/", ".")) != module:
        raise InputError(f"{target!r} names a file; write it as '{dotted}:{name}'")
    try:
        members = import_target(f"{module}:__dict__")
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise InputError(
                f"no module {module!r}; put {module}.py beside the study, or install it"
            ) from None
        raise InputError(f"importing {module} failed: {type(error).__name__}: {error}") from error
    try:
        return import_target(target)
    except AttributeError:
        classes = [key for key, value in members.items() if isinstance(value, type)]
        raise InputError(f"{module}: {unknown_name('class', name, classes)}") from None
