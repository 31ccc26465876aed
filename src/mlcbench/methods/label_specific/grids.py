"""The values that these methods' searches range over."""


def powers_of_two(*exponents: int) -> list[float]:
    return [2.0**exponent for exponent in exponents]
