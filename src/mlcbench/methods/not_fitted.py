"""The error for an unfitted method. It has a module of its own, since scikit-learn is slow to import."""

from sklearn import exceptions

from mlcbench.errors import InputError


class NotFittedError(InputError, exceptions.NotFittedError):
    """A method was asked for output before `fit`."""
