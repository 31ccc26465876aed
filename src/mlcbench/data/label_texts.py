"""A file that puts labels into words, where their names are codes."""

import json
from dataclasses import replace
from pathlib import Path

from mlcbench.data.dataset import Dataset
from mlcbench.data.files import plain_name, read_text
from mlcbench.data.readers.table.cells import Dialect, Wanted, spelling_key, strings
from mlcbench.data.readers.table.opening import open_table
from mlcbench.errors import InputError


def with_label_texts(data: Dataset, path: Path, encoding: str | None) -> Dataset:
    """The data set with the texts in the file at `path`. A label that it lacks keeps its name."""
    names = data.label_names
    text_of = {spelling_key(name): text for name, text in _pairs(path, encoding) if text}
    keys = list(map(spelling_key, names))
    if text_of.keys().isdisjoint(keys):
        raise InputError(
            f"{path}: it names none of the labels, such as {names[0]!r}; each row takes a label and its text"
        )
    texts = [text_of.get(key, name) for key, name in zip(keys, names, strict=True)]
    return replace(data, labels=replace(data.labels, space=replace(data.labels.space, texts=texts)))


def _pairs(path: Path, encoding: str | None) -> list[tuple[str, str]]:
    """A table's first two columns, or a JSON object's items. One text a line is for labels 0, 1, 2, ..."""
    suffix = plain_name(path).suffix.lower()
    if suffix in (".txt", ".json"):
        content = read_text(path, encoding)
        if suffix == ".txt" and "\t" not in content:
            return [(str(number), line.strip()) for number, line in enumerate(content.split("\n"))]
        try:
            document = json.loads(content)
        except (ValueError, RecursionError):
            document = None
        if isinstance(document, dict) and all(isinstance(text, str) for text in document.values()):
            return list(document.items())
    # A header is one more row, which names no label.
    given = Dialect(encoding, "\t" if suffix in (".tsv", ".txt") else None, header=False)
    columns = [strings(it.cells).to_pylist() for it in open_table(path, given, Wanted()).columns.values()]
    if len(columns) < 2:
        raise InputError(f"{path}: each row takes two cells, a label and its text")
    return list(zip(*columns[:2], strict=True))
