"""The checks on these methods' numeric parameters, and the powers that their searches range over."""

from dataclasses import fields
from math import isfinite
from numbers import Integral, Real

from mlcbench.errors import InputError
from mlcbench.methods.base import Method


def check_numbers(method: Method, positive: tuple[str, ...]) -> None:
    """Counts are at least 1, and weights are at least 0, or above it if named in `positive`."""
    for field in fields(method):
        name, value = field.name, getattr(method, field.name)
        if (
            field.type is int
            and name != "random_state"
            and not (isinstance(value, Integral) and int(value) > 0)
        ):
            raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
        if field.type is float:
            number = float(value) if isinstance(value, Real) else -1.0
            if not isfinite(number) or number < 0 or (number == 0 and name in positive):
                bound = "above 0" if name in positive else "of at least 0"
                raise InputError(f"{name} must be a number {bound}, not {value!r}")


def powers_of_two(*exponents: int) -> list[float]:
    return [2.0**exponent for exponent in exponents]
