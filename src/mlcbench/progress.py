"""How far a running fit has come, for the terminal's live view. Outside a study it does nothing."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, get_args

Loop: TypeAlias = Literal["inner fold", "candidate", "epoch"]  # from the outermost

FILE = ".progress"  # in a job's folder, with a line for each Loop
LINE = 32  # bytes, so that one process can rewrite a line of another's

_descriptors: list[int] = []


class Position(NamedTuple):
    """The `number`th round, from 1, of a loop that has at most `total`."""

    loop: str
    number: int
    total: int


def start_fit(folder: Path) -> None:
    """From now on, this process and those that it forks report to a job's `folder`."""
    with suppress(OSError):
        while _descriptors:
            os.close(_descriptors.pop())
        _descriptors.append(os.open(folder / FILE, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o666))


def note(loop: Loop, number: int, total: int) -> None:
    """Say which round of a loop begins. A `total` of 0 ends the loop. Either ends the loops inside it."""
    loops = get_args(Loop)
    depth = loops.index(loop)
    for descriptor in _descriptors:
        with suppress(OSError):
            lines = f"{number} {total}".ljust(LINE * (len(loops) - depth))
            os.pwrite(descriptor, lines.encode(), LINE * depth)


def read(folder: Path) -> list[Position]:
    """The loops that the job's running fit is in."""
    positions = []
    with suppress(OSError, ValueError):
        content = (folder / FILE).read_bytes().replace(b"\0", b" ")
        for depth, loop in enumerate(get_args(Loop)):
            number, total = map(int, content[LINE * depth : LINE * (depth + 1)].split() or (b"0", b"0"))
            positions += [Position(loop, number, total)] if total else []
    return positions
