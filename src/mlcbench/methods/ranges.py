"""Checks that a method's numeric parameters make sense."""

from math import inf
from numbers import Integral, Real

from mlcbench.errors import InputError


def check_counts(least: int = 1, **values: object) -> None:
    for name, value in values.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_positive(**values: object) -> None:
    for name, value in values.items():
        if not isinstance(value, Real) or not 0 < float(value) < inf:
            raise InputError(f"{name} must be a positive number, not {value!r}")
