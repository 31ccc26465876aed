"""A class or function of this process as a `module:name` that jobs can import."""

import dataclasses
import hashlib
import io
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from mlcbench.errors import InputError
from mlcbench.paths import atomic

MODULE = '''"""Written by mlcbench.run, for a definition that has no file of its own."""

import pickle
from pathlib import Path

{name} = pickle.loads(Path(__file__).with_suffix(".pickle").read_bytes())
'''
PREFIX = "notebook_"
# What Python adds to a class as it is used, or to say where it stood.
INCIDENTAL = ("__slotnames__", "__firstlineno__")


def target_for(definition: Callable[..., object], folder: Path) -> str:
    """Its own `module:name` if it has a file. Otherwise that of a new module in `folder`.

    The module is named after a hash of the definition and of every function and value that it uses, so
    a change to any of them is another method to the cache.
    """
    name, module = definition.__name__, sys.modules.get(definition.__module__)
    has_file = definition.__module__ != "__main__" and getattr(module, "__file__", None)
    if has_file and getattr(module, name, None) is definition:
        return f"{definition.__module__}:{name}"
    try:
        content, meaning = io.BytesIO(), io.BytesIO()
        _Content(content).dump(definition)
        _Meaning(meaning).dump(definition)
    except Exception as error:
        raise InputError(f"{name} uses something that cannot be sent to a job: {error}") from None
    path = folder / f"{PREFIX}{hashlib.sha256(meaning.getbuffer()).hexdigest()[:16]}.py"
    name = name if name.isidentifier() else "function"
    for file, data in (
        (path.with_suffix(".pickle"), content.getvalue()),
        (path, MODULE.format(name=name).encode()),
    ):
        if not file.exists():
            with atomic(file) as scratch:
                scratch.write_bytes(data)
    return f"{path.stem}:{name}"


class _Content(cloudpickle.Pickler):
    """A dataclass's fields mark an absent default with one object, which must not become a copy."""

    def reducer_override(self, value: object) -> Any:
        if value is dataclasses.MISSING:
            return getattr, (dataclasses, "MISSING")
        return super().reducer_override(value)


class _Meaning(_Content):
    """Writes the same, without what differs from one cell or session to the next."""

    def persistent_id(self, value: object) -> object:
        if type(value) is str:  # whether two equal strings are one object is chance
            return sys.intern(value)
        if type(value) in (set, frozenset):
            return [type(value).__name__, *sorted(value, key=repr)]  # type: ignore[call-overload]
        return None

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, CodeType):
            signature = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount, value.co_flags
            names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
            body = [*value.co_code], [*value.co_exceptiontable], [*value.co_consts]
            return tuple, ([repr(signature), repr(names), *body],)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            maker, arguments, (attributes, slots), *rest = reduced
            # cloudpickle gives each class a random number of 32 digits.
            arguments = tuple(
                a for a in arguments if not (isinstance(a, str) and re.fullmatch("[0-9a-f]{32}", a))
            )
            attributes = {key: item for key, item in attributes.items() if key not in INCIDENTAL}
            attributes = {"__annotations__": {}} | attributes  # reading them creates them
            return maker, arguments, (attributes, slots), *rest
        return reduced
