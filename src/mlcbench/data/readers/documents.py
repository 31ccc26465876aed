"""What the readers of text collections share."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.files import decode, encoding_of, open_binary, read_bytes
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.limits import check_size


@dataclass
class Documents:
    """One part of a collection: each text, with the names of its labels."""

    texts: list[str] = field(default_factory=list)
    labels: list[list[str]] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)


def lines_of(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines of a text file, decoded as by `decode`, without holding all of it."""
    try:
        with open_binary(path) as stream:
            marked = encoding_of(stream.read(4), encoding)
        with open_binary(path) as stream:
            for line in io.TextIOWrapper(stream, marked, newline="\n"):
                yield line.rstrip("\r\n")
    except (UnicodeDecodeError, LookupError):
        decode(read_bytes(path), path, encoding)  # fails alike, and names the line
        raise


def collect(
    by_role: dict[str, Documents], names: list[str] | None = None, meanings: dict[str, str] | None = None
) -> Dataset:
    """Join the parts. The labels are `names`, or else all that occur; `meanings` puts them into words."""
    roles = [role for role in PARTS if role in by_role]
    parts = [by_role[role] for role in roles]
    labels = [row for part in parts for row in part.labels]
    names = sorted(set(chain.from_iterable(labels))) if names is None else names
    column = {name: number for number, name in enumerate(names)}
    check_size("the text collection", len(labels), labels=len(names))
    rows = np.repeat(np.arange(len(labels)), [len(row) for row in labels])
    columns = np.fromiter(map(column.__getitem__, chain.from_iterable(labels)), np.int64, len(rows))
    space = LabelSpace(names, [meanings.get(name, name) for name in names] if meanings else None)
    codes = np.repeat([PARTS[role] for role in roles], [len(part.texts) for part in parts]).astype(np.int8)
    ids = [name for part in parts for name in part.ids]
    return Dataset(
        [text for part in parts for text in part.texts],
        Labels.from_cells(rows, columns, len(labels), space),
        parts=codes if len(parts) > 1 else None,
        ids=ids if len(ids) == len(labels) else None,
        layout={"text": ["text"]},  # so that a saved model reads a .txt file, or a table's `text` column
    )
