"""GoEmotions: lines of a comment, its emotions' numbers and its id, separated by tabs."""

from pathlib import Path

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.readers.documents import Documents, collect, lines_of
from mlcbench.errors import InputError


def read_goemotions(files: dict[str, Path]) -> Dataset:
    """`names` lists the emotions, one a line."""
    if "names" not in files:
        raise InputError("the emotions' names are in a file of their own; use the catalogue's `goemotions`")
    names = list(filter(None, lines_of(files["names"])))
    by_number = {str(number): name for number, name in enumerate(names)}
    return collect({role: _read_part(files[role], by_number) for role in PARTS if role in files}, names)


def _read_part(path: Path, by_number: dict[str, str]) -> Documents:
    part = Documents()
    for number, line in enumerate(lines_of(path), 1):
        try:
            text, emotions, name = line.split("\t")
            part.labels.append([by_number[emotion] for emotion in emotions.split(",")])
        except (ValueError, KeyError):
            raise InputError(f"{path}, line {number}: expected text, emotions' numbers and an id") from None
        part.texts.append(text)
        part.ids.append(name)
    return part
