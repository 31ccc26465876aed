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
    keys = list(map(spelling_key, names))
    text_of = {spelling_key(name): text.strip() for name, text in _pairs(path, encoding, set(keys)) if text}
    if text_of.keys().isdisjoint(keys):
        raise InputError(
            f"{path}: it names none of the labels, such as {names[0]!r}; each row takes a label and its text"
        )
    texts = [text_of.get(key, name) for key, name in zip(keys, names, strict=True)]
    return replace(data, labels=replace(data.labels, space=replace(data.labels.space, texts=texts)))


def _pairs(path: Path, encoding: str | None, keys: set[str]) -> list[tuple[str, str]]:
    """A table's column of these labels with the next one, a JSON object's items, or numbered lines."""
    suffix = plain_name(path).suffix.lower()
    if suffix in (".txt", ".json"):
        content = read_text(path, encoding)
        if suffix == ".txt" and "\t" not in content:
            lines = content.rstrip().split("\n")
            if keys.isdisjoint(("0", str(len(lines)))):
                raise InputError(
                    f"{path}: its first line may be for label 0 or 1; start each with its label and a tab"
                )
            return [(str(number), line) for number, line in enumerate(lines, int("0" not in keys))]
        try:
            document = json.loads(content)
        except (ValueError, RecursionError):
            document = None
        if isinstance(document, dict) and all(isinstance(text, str | None) for text in document.values()):
            return list(document.items())
    # A header is one more row, which names no label.
    given = Dialect(encoding, "\t" if suffix in (".tsv", ".txt") else None, header=False)
    columns = [strings(it.cells).to_pylist() for it in open_table(path, given, Wanted()).columns.values()]
    if len(columns) < 2:
        raise InputError(f"{path}: each row takes two cells, a label and its text")
    named = max(columns, key=lambda cells: len(keys.intersection(map(spelling_key, cells))))
    place = min(columns.index(named), len(columns) - 2)
    texts = columns[place + 1] if columns[place] is named else columns[place]
    return list(zip(named, texts, strict=True))
