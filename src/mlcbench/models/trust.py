"""What a model file may name. Nothing is imported before it has been allowed.

Our classes go by their registered names. Any other goes by `module:Class`, and must be on a short list, or be
the user's own, or lie in a package that the user trusts.
"""

import os
import re
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from mlcbench.errors import InputError
from mlcbench.models import scikit_learn
from mlcbench.models.classes import PARTS
from mlcbench.models.user_code import CodeFolder
from mlcbench.preprocess.encoders.pretrained import name_and_revision, needs_download
from mlcbench.preprocess.steps import Step
from mlcbench.registry import METHODS, RESAMPLERS, import_target

REGISTERED = {name: f"mlcbench.{target}" for name, target in (PARTS | RESAMPLERS | METHODS).items()}
NAMES = {target: name for name, target in REGISTERED.items()}
# Values whose constructors only keep their arguments.
BUILT_FROM_ARGUMENTS = {"builtins:range", "builtins:slice", "pathlib:PosixPath", "torch:device"}
CONTAINERS = {"builtins:frozenset", "collections:Counter", "collections:OrderedDict", "collections:deque"}
PLAIN_TYPES = {f"builtins:{kind.__name__}": kind for kind in (bool, int, float, str, list, dict, set, tuple)}
NUMPY_GLOBALS = {
    **{
        f"numpy:{kind.__name__}": kind
        for kind in np.sctypeDict.values()
        if issubclass(kind, np.number | np.bool_)
    },
    **{f"numpy:{name}": value for name, value in vars(np).items() if isinstance(value, np.ufunc)},
}
# The pretrained models that a file may download unasked. No model's own code is ever run.
USUAL_MODELS = re.compile(r"sentence-transformers/[\w.-]+|facebook/dinov2-\w+")


def package_of(thing: Any) -> str:
    """The top-level package that defines a class or function."""
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def is_ours(kind: type) -> bool:
    """Whether mlcbench defines the class."""
    return package_of(kind) == "mlcbench"


def stored_name(thing: Any) -> str:
    """The name under which a file holds a class or function. Raises TypeError if it has none."""
    module, name = getattr(thing, "__module__", None) or "", thing.__name__
    if getattr(sys.modules.get(module), name, None) is not thing:
        name = getattr(thing, "__qualname__", name)
    target = f"{module}:{name}"
    if not module or not name.isidentifier():
        raise TypeError(f"{name} is not defined at the top level of a module")
    if is_ours(thing):
        if target not in NAMES:
            raise TypeError(f"{target} is not registered in mlcbench.models.classes")
        return NAMES[target]
    if package_of(thing) == "sklearn" and module.startswith(scikit_learn.MODULES.get(name, " ")):
        return f"sklearn:{name}"
    return f"torch.nn:{name}" if module.startswith("torch.nn.modules.") else target


class Trust:
    """Turns the names in a file into classes and functions, or refuses them.

    Args:
        code: The folder of the user's own classes. None is the current folder, less its scripts.
        packages: The packages whose code the file may run, and pretrained models that it may download.
    """

    def __init__(self, code: str | os.PathLike[str] | None, packages: Iterable[str]) -> None:
        self.folder = CodeFolder(Path(code or ".").resolve(), scripts=code is not None)
        self.packages = {packages} if isinstance(packages, str) else set(packages)

    def covers(self, name: str) -> bool:
        """Whether `module:member` lies in a package that the user trusts."""
        return ":" in name and _package_in(name) in self.packages

    def class_named(self, name: str) -> Any:
        """The class of an object in the file."""
        module, _, member = name.rpartition(":")
        if not module:
            if name not in REGISTERED:
                raise InputError(f"it uses {name!r}, which this mlcbench does not have; upgrade mlcbench")
            return import_target(REGISTERED[name])
        if name in BUILT_FROM_ARGUMENTS | CONTAINERS:
            return import_target(name)
        if _package_in(name) == "sklearn" and member in scikit_learn.CLASSES:
            return import_target(f"{scikit_learn.CLASSES[member]}:{member}")
        if f"{module}.".startswith("torch.nn.") and (layer := self._torch_layer(member)):
            return layer
        if not self.covers(name) and self.folder.defines(module, member):
            return self.folder.class_in(module, member)
        return self._trusted(name)

    def global_named(self, name: str) -> Any:
        """A class or function that the file holds as a value, and that whatever holds it may call."""
        member = name.rpartition(":")[2]
        if _package_in(name) == "sklearn" and member in scikit_learn.FUNCTIONS:
            return import_target(f"{scikit_learn.FUNCTIONS[member]}:{member}")
        plain = NUMPY_GLOBALS.get(f"{_package_in(name)}:{member}", PLAIN_TYPES.get(name))
        if plain is None and self.covers(name) and name.partition(":")[0] in ("sklearn", "torch.nn"):
            return self.class_named(name)
        return plain or self._trusted(name)

    def check_settings(self, part: object) -> None:
        """Refuse a parameter of one of our classes that names code which the file may not use."""
        declared = {
            name
            for owner in type(part).__mro__
            if is_ours(owner)
            for name in vars(owner).get("__annotations__", ())
        }
        for name, value in getattr(part, "__dict__", {}).items():
            if name not in declared or value is None:
                continue
            if name == "embeddings" or (name == "model" and isinstance(part, Step)):
                self._check_pretrained(value)
            elif name == "encoders":
                for model in filter(None, value.values()):
                    self._check_pretrained(model)
            elif name == "target" or (name == "base" and isinstance(value, str)):
                # Asking a plug-in what it can do builds its estimator, if it has none yet.
                self._check_maker(value, own=name == "base" or "estimator_" in vars(part))

    def refusal(self, name: str, cause: str) -> InputError:
        """The error for something outside the lists, with the option that would allow it."""
        return InputError(f"{cause}; if you trust the file, add --trust {_package_in(name)}")

    def torch(self) -> ModuleType:
        """The torch package, which is optional."""
        try:
            return import_module("torch")
        except ModuleNotFoundError:
            raise InputError("it needs PyTorch, which is not installed") from None

    def _torch_layer(self, member: str) -> type | None:
        nn = self.torch().nn
        layer = vars(nn).get(member) or vars(nn.modules.linear).get(member)
        is_layer = isinstance(layer, type) and issubclass(layer, nn.Module)
        return layer if is_layer and layer.__module__.startswith("torch.nn.modules.") else None

    def _trusted(self, name: str) -> Any:
        module, _, member = name.rpartition(":")
        if not self.covers(name):
            own = "For a class of your own, give its folder with --code; or"
            raise InputError(
                f"it uses {name!r}. {own}, if you trust the file, add --trust {_package_in(name)}"
            )
        try:
            return getattr(self.folder.module(module), member)
        except (ImportError, AttributeError) as error:
            raise InputError(f"it uses {name!r}, which cannot be imported: {error}") from None

    def _check_maker(self, target: str, own: bool) -> None:
        """A `module:Class` that only a new fit would import and call. `own` allows one of the user's."""
        module, _, member = target.partition(":")
        listed = member in scikit_learn.CLASSES and re.fullmatch(
            rf"{re.escape(scikit_learn.CLASSES[member])}(\._[a-z]\w*)*", module
        )
        if not (
            listed or self.covers(target) or (own and self.folder.defines(module, member, functions=True))
        ):
            self._trusted(f"{module}:{member}")

    def _check_pretrained(self, model: str) -> None:
        name = name_and_revision(model)[0]
        if not USUAL_MODELS.fullmatch(name) and name not in self.packages and needs_download(model):
            raise InputError(f"it would download the model {name!r}; to allow that, add --trust {name}")


def _package_in(name: str) -> str:
    return re.split("[.:]", name)[0]
