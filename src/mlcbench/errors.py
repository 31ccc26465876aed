"""The two errors that users see as a message, without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in a file, a study or an argument. The message names the cause."""


class Declined(ValueError):
    """A method or resampler does not suit this data. The message says why."""


def unknown_name(what: str, name: object, valid: Iterable[str]) -> InputError:
    """An error for a misspelt name, with the nearest valid one."""
    by_folded = {choice.casefold(): choice for choice in valid}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5)
    if nearest:
        return InputError(f"unknown {what} {name!r}; did you mean {by_folded[nearest[0]]!r}?")
    choices = list(by_folded.values())
    listed = ", ".join(choices[:40]) + (", ..." if len(choices) > 40 else "")
    return InputError(f"unknown {what} {name!r}; choose from: {listed}")


def missing_extra(needer: str, extra: str) -> InputError:
    """An error for optional libraries that are not installed. mlcbench is on no package index."""
    command = f'pip install ".[{extra}]"'
    return InputError(f"{needer} needs the {extra} extra: run `{command}` in the folder of mlcbench's source")


@contextmanager
def at(place: object) -> Iterator[None]:
    """Put `place`, such as a file's name or a key, before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
