"""`preset: authors`, which gives a method its published settings in place of our defaults."""

from dataclasses import MISSING, dataclass, fields
from typing import ClassVar, Literal, Self

import numpy as np

from mlcbench.data.features import F
from mlcbench.methods.base import Method


@dataclass(kw_only=True, eq=False)
class PresetMethod(Method[F]):
    """A built-in method. A subclass lists in `authors` each parameter whose published value is not ours.

    The preset only fills in parameters, so `learn` never reads it and `get_params` shows what is used.
    """

    preset: Literal["authors"] | None = None  # a parameter that is given beside it wins

    authors: ClassVar[dict[str, object]] = {}

    def __new__(cls, **given: object) -> Self:
        # Only here can a value that was given be told from a default.
        method = super().__new__(cls)
        if _equal(given.get("preset"), "authors"):
            vars(method)["_not_given"] = {name: cls.authors[name] for name in cls.authors.keys() - given}
        return method

    def __post_init__(self) -> None:
        vars(self).update(vars(self).pop("_not_given", {}))

    def set_params(self, **params: object) -> Self:
        """Set parameters. A new `preset` also sets those that still hold the old preset's values."""
        old, new = self._values_under(self.preset), self._values_under(params.get("preset", self.preset))
        following = {name: new[name] for name in self.authors if _equal(getattr(self, name), old[name])}
        return super().set_params(**(following | params))

    def fill_in_authors_preset(self) -> Self:
        """Complete a method from a model of format 1, which had only the authors' settings."""
        vars(self).update({"preset": "authors", **self.authors, **vars(self)})
        return self

    def _values_under(self, preset: object) -> dict[str, object]:
        if _equal(preset, "authors"):
            return self.authors
        return {
            field.name: field.default if field.default_factory is MISSING else field.default_factory()
            for field in fields(self)
        }


def _equal(value: object, other: object) -> bool:
    """Parameters are checked only when a fit starts, so a value may be anything, such as an array."""
    return not isinstance(value, np.ndarray) and bool(value == other)
