"""A document a line, as in LIBSVM's text collections: [id TAB] space-separated labels TAB text."""

import re
import sys
from pathlib import Path

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.readers.documents import Documents, collect, lines_of
from mlcbench.errors import InputError

_TOPIC = re.compile(r"child:\s*(\S+)\s+child-description:\s*(.*\S)")


def read_labelled_lines(files: dict[str, Path]) -> Dataset:
    """`names`, if given, is a topic hierarchy in RCV1's form, which puts the label codes into words."""
    topics = map(_TOPIC.search, lines_of(files["names"])) if "names" in files else ()
    meanings = {topic[1]: topic[2] for topic in topics if topic}
    return collect({role: _read_part(files[role]) for role in PARTS if role in files}, meanings=meanings)


def _read_part(path: Path) -> Documents:
    part, columns = Documents(), 0
    for number, line in enumerate(lines_of(path), 1):
        if not line or line.isspace():
            continue
        if not columns and "\r" in line:
            raise InputError(f"{path}: its lines end in a carriage return alone; save it with newlines")
        # The first line says whether there are ids. Any later tab is part of the text.
        columns = columns or min(max(line.rstrip().count("\t") + 1, 2), 3)
        fields = line.split("\t", columns - 1)
        if len(fields) < columns:
            expected = "an id, labels and text" if columns == 3 else "labels and text"
            raise InputError(f"{path}, line {number}: expected {expected}, separated by tabs")
        part.ids += fields[:-2]
        part.labels.append(list(map(sys.intern, fields[-2].split())))
        part.texts.append(fields[-1].rstrip("\t"))
    return part
