"""The checks on these methods' numeric parameters, and the powers that their searches range over."""

from dataclasses import fields
from math import inf
from numbers import Real

from mlcbench.errors import InputError
from mlcbench.methods.base import Method
from mlcbench.methods.ranges import check_counts, check_positive


def check_numbers(method: Method, positive: tuple[str, ...]) -> None:
    """Counts are at least 1, and weights are at least 0, or above it if named in `positive`."""
    check_positive(**{name: getattr(method, name) for name in positive})
    for field in fields(method):
        name, value = field.name, getattr(method, field.name)
        if field.type is int and name != "random_state":
            check_counts(**{name: value})
        if field.type is float and not (isinstance(value, Real) and 0 <= float(value) < inf):
            raise InputError(f"{name} must be a number of at least 0, not {value!r}")


def powers_of_two(*exponents: int) -> list[float]:
    return [2.0**exponent for exponent in exponents]
