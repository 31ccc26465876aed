"""What the readers of text collections share."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.files import open_binary
from mlcbench.data.limits import check_size
from mlcbench.errors import InputError


@dataclass
class Documents:
    """One part of a collection: each text, with the names of its labels."""

    texts: list[str] = field(default_factory=list)
    labels: list[list[str]] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)


def lines_of(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, perhaps compressed, without holding all of it."""
    with open_binary(path) as stream:
        try:
            for line in io.TextIOWrapper(stream, "utf-8-sig", newline="\n"):
                yield line.rstrip("\r\n")
        except UnicodeDecodeError:
            raise InputError(f"{path}: not UTF-8 text") from None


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
    Y = np.zeros((len(labels), len(names)), np.int8)
    rows = np.repeat(np.arange(len(labels)), [len(row) for row in labels])
    Y[rows, np.fromiter(map(column.__getitem__, chain.from_iterable(labels)), np.int64, len(rows))] = 1
    codes = np.repeat([PARTS[role] for role in roles], [len(part.texts) for part in parts]).astype(np.int8)
    ids = [name for part in parts for name in part.ids]
    return Dataset(
        X=[text for part in parts for text in part.texts],
        Y=Y,
        label_names=names,
        parts=codes if len(parts) > 1 else None,
        ids=ids if len(ids) == len(labels) else None,
        label_texts=[meanings.get(name, name) for name in names] if meanings else None,
        layout={"text": ["text"]},  # so that a saved model reads a .txt file, or a table's `text` column
    )
