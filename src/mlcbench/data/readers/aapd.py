"""AAPD: for each part a file of abstracts, and a file whose same line holds their arXiv codes."""

from pathlib import Path

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.readers.documents import Documents, collect, lines_of
from mlcbench.errors import InputError


def read_aapd(files: dict[str, Path]) -> Dataset:
    """The labels of the roles `path`, `validation` and `test` are in `path_labels` and so on.

    A rebuilt training part comes instead as `rebuilt` and `supplement`: lines of id, codes and text.
    """
    parts: dict[str, Documents] = {}
    for path in (files[role] for role in ("rebuilt", "supplement") if role in files):
        part = parts.setdefault("path", Documents())
        for number, line in enumerate(lines_of(path), 1):
            if len(fields := line.split("\t", 2)) != 3:
                raise InputError(f"{path}, line {number}: expected an id, codes and text, separated by tabs")
            part.labels.append(fields[1].split())
            part.texts.append(fields[2])
    for role in PARTS.keys() & files.keys():
        if (labelled := files.get(f"{role}_labels")) is None:
            raise InputError(f"{files[role]}: its labels are in a second file; use the catalogue's `aapd`")
        texts, labels = list(lines_of(files[role])), [line.split() for line in lines_of(labelled)]
        if len(texts) != len(labels):
            raise InputError(f"{files[role]} has {len(texts):,} lines, but {labelled} has {len(labels):,}")
        parts[role] = Documents(texts, labels)
    return collect(parts)
