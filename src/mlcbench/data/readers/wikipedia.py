"""The Wikipedia image-text set of Rasiwasia et al. (2010): topic shares beside SIFT histograms."""

from pathlib import Path

import numpy as np

from mlcbench.data.dataset import TEST, TRAIN, Dataset
from mlcbench.data.features import Views
from mlcbench.data.files import read_text
from mlcbench.data.readers.matlab_file import MatlabFile
from mlcbench.errors import InputError

ROLES = ("path", "train_list", "test_list", "categories")
VARIABLES = {"text": ("T_tr", "T_te"), "image": ("I_tr", "I_te")}


def read_wikipedia(files: dict[str, Path]) -> Dataset:
    """`files` holds the features, the lists of training and test documents, and the categories."""
    if files.keys() != set(ROLES):
        raise InputError(
            "the format wikipedia serves the catalogue's data set of that name; ask for it by name"
        )
    names, file = read_text(files["categories"]).split(), MatlabFile(files["path"])
    training, test = (_documents(files[role], len(names)) for role in ("train_list", "test_list"))
    ids, classes = zip(*training, *test, strict=True)
    for variables in VARIABLES.values():
        if [file[name].shape[0] for name in variables] != [len(training), len(test)]:
            raise InputError(f"{file.path}: {file.describe()} do not have a row for each listed document")
    views = {view: np.vstack([file[name] for name in pair], dtype=float) for view, pair in VARIABLES.items()}
    parts = np.repeat(np.array([TRAIN, TEST], np.int8), [len(training), len(test)])
    return Dataset(Views(views), np.eye(len(names))[list(classes)], names, parts=parts, ids=list(ids))


def _documents(path: Path, classes: int) -> list[tuple[str, int]]:
    """Each line's text identifier and class, counted from 0."""
    numbers = {str(number + 1): number for number in range(classes)}
    documents = []
    for line_number, line in enumerate(read_text(path).splitlines(), 1):
        fields = line.split()
        if len(fields) != 3 or fields[2] not in numbers:
            raise InputError(
                f"{path}, line {line_number}: expected two identifiers and a class from 1 to {classes}"
            )
        documents.append((fields[0], numbers[fields[2]]))
    return documents
