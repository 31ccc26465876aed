"""AAPD: for each part a file of abstracts, and a file whose same line holds their arXiv codes."""

from pathlib import Path

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.readers.documents import Documents, collect, lines_of
from mlcbench.errors import InputError


def read_aapd(files: dict[str, Path]) -> Dataset:
    """The labels of the roles `path`, `validation` and `test` are in `path_labels` and so on."""
    parts = {}
    for role in PARTS.keys() & files.keys():
        if (labelled := files.get(f"{role}_labels")) is None:
            raise InputError(f"{files[role]}: its labels are in a second file; use the catalogue's `aapd`")
        texts, labels = list(lines_of(files[role])), [line.split() for line in lines_of(labelled)]
        if len(texts) != len(labels):
            raise InputError(f"{files[role]} has {len(texts):,} lines, but {labelled} has {len(labels):,}")
        parts[role] = Documents(texts, labels)
    return collect(parts)
