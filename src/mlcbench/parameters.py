"""What a parameter may be, declared in its annotation, and the one check of that."""

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import Field, dataclass, fields
from functools import cache
from math import inf
from numbers import Integral, Real
from os import PathLike, fspath
from pathlib import Path
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

import numpy as np

from mlcbench.errors import InputError, unknown_name


@dataclass(frozen=True)
class Rule:
    """Goes in an annotation: `Annotated[float, Rule(...)]`."""

    words: str  # completes "alpha must be ..."
    accepts: Callable[[Any], bool]
    names: tuple[str, ...] = ()  # of a choice, to suggest the nearest


def number(words: str, accepts: Callable[[Any], bool], kind: type = Real) -> Rule:
    """A number of this kind for which `accepts` is true. `words` completes the error's "alpha must be"."""
    return Rule(words, lambda value: isinstance(value, kind) and accepts(value))


def at_least(least: int) -> Rule:
    """A whole number of at least `least`."""
    return number(f"a whole number of at least {least}", lambda value: value >= least, Integral)


def between(least: float, most: float) -> Rule:
    """A number from `least` to `most`, both included."""
    return number(f"a number from {least} to {most}", lambda value: least <= value <= most)


def one_of(choices: Iterable[Hashable]) -> Rule:
    """One of these values. A misspelt one gets the nearest in its error."""
    valid = tuple(choices)
    words = " or ".join(map(repr, valid))
    return Rule(words, lambda value: isinstance(value, Hashable) and value in valid, tuple(map(str, valid)))


Count: TypeAlias = Annotated[int, at_least(1)]
Positive: TypeAlias = Annotated[float, number("a positive number", lambda value: 0 < value < inf)]
Weight: TypeAlias = Annotated[float, number("a number of at least 0", lambda value: 0 <= value < inf)]
Share: TypeAlias = Annotated[float, number("a share in (0, 1]", lambda value: 0 < value <= 1)]
Dropout: TypeAlias = Annotated[float, between(0, 0.99)]
_LOCATION = Rule("the path of a file or folder", lambda value: isinstance(value, str | PathLike))
# In a study it is relative to the study's file, and a change to what it holds reruns the method.
Location: TypeAlias = Annotated[str, _LOCATION]

_PLAIN = {
    int: Rule("a whole number", lambda value: isinstance(value, Integral)),
    float: Rule("a number", lambda value: isinstance(value, Real)),
    bool: Rule("true or false", lambda value: isinstance(value, bool | np.bool_)),
    str: Rule("text", lambda value: isinstance(value, str | PathLike)),
    Path: _LOCATION,
    list: Rule("a list", lambda value: isinstance(value, Iterable) and not isinstance(value, str)),
    dict: Rule("a mapping", lambda value: isinstance(value, Mapping)),
    NoneType: Rule("None", lambda value: value is None),
}
_ANYTHING = Rule("anything", lambda value: True)


def check_parameters(instance: Any, prefix: str = "") -> None:
    """Raise InputError for the first field of a dataclass that its annotation does not allow.

    `prefix` opens the message. A subclass that repeats a field with a plain type, to change its default,
    keeps the inherited rule.
    """
    for field in fields(instance):
        value = getattr(instance, field.name)
        if value is not None or field.default is not None:
            hint = _governing_hint(type(instance), field.name, value)
            if value is not field.default or _is_ruled(hint):
                check_value(field.name, value, hint, prefix)


def locations(instance: Any) -> dict[str, str]:
    """The fields of a dataclass whose values name a file or folder, with those values."""
    values = {field.name: getattr(instance, field.name) for field in fields(instance)}
    return {
        name: fspath(value)
        for name, value in values.items()
        if is_location(value, _governing_hint(type(instance), name, value))
    }


def is_location(value: object, hint: object) -> bool:
    """Whether the annotation takes this value as a Location or Path, and not as one of its fixed names."""
    accepting = [rule for rule in _rules(hint) if rule.accepts(value)]
    return _LOCATION in accepting and not any(rule.names for rule in accepting)


def check_value(name: str, value: object, hint: object, prefix: str = "") -> None:
    """Raise InputError, with `prefix` and `name` in front, unless the annotation `hint` allows the value."""
    rules = _rules(hint)
    if any(rule.accepts(value) for rule in rules):
        return
    if all(rule.names for rule in rules):
        raise InputError(f"{prefix}{unknown_name(name, value, (n for rule in rules for n in rule.names))}")
    raise InputError(f"{prefix}{name} must be {' or '.join(rule.words for rule in rules)}, not {value!r:.60}")


def _rules(hint: Any) -> list[Rule]:
    """A value must meet one of these."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return [rule for option in arguments for rule in _rules(option)]
    if origin is Annotated:
        return [note for note in arguments if isinstance(note, Rule)][-1:] or _rules(arguments[0])
    if origin is Literal:
        return [one_of(arguments)]
    return [next((rule for kind, rule in _PLAIN.items() if kind is (origin or hint)), _ANYTHING)]


def _is_ruled(hint: object) -> bool:
    """Whether the annotation says more than a plain type."""
    return any(rule is _LOCATION or rule not in (*_PLAIN.values(), _ANYTHING) for rule in _rules(hint))


def _governing_hint(kind: type, name: str, value: object) -> object:
    hints = _hints(kind, name)
    return hints[0] if value is None else next(filter(_is_ruled, hints), hints[0])


@cache
def _hints(kind: type, name: str) -> list[Any]:
    """The field's annotation in each class that declares it, the nearest first."""
    modules: dict[Field[Any], str] = {}
    for owner in reversed(kind.__mro__):
        if field := vars(owner).get("__dataclass_fields__", {}).get(name):
            modules.setdefault(field, owner.__module__)
    return [resolved_hint(field.type, module) for field, module in reversed(modules.items())]


def resolved_hint(hint: Any, module: str) -> Any:
    """An annotation as an object, also where the module that declares it keeps it as text."""
    holder = SimpleNamespace(__annotations__={"hint": hint})
    try:
        return get_type_hints(holder, vars(sys.modules[module]), include_extras=True)["hint"]
    except Exception:
        # Any text is a legal annotation, such as a name that only a type checker imports.
        return Any
