"""MATLAB files under the naming schemes of the field: data and target, X and Y, train_data, X_test, ..."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.features import stack_rows
from mlcbench.data.limits import check_size
from mlcbench.data.readers.label_values import label_matrix
from mlcbench.data.readers.layout import Layout, listed
from mlcbench.data.readers.matlab_file import MatlabFile
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix, to_dense

_PART_WORDS = {
    "": "",
    "path": "train|training|trn|tr",
    "validation": "validation|valid|val",
    "test": "testing|test|tst|te|ts|t",
}
_FEATURE_WORDS = "x|data|dataset|features?|feats?|fea|ft|instances?|inputs?"
_LABEL_WORDS = "y|targets?|labels?|lbl|class|classes|gnd|outputs?"

Variables = str | list[str] | None
Pair = tuple[MatlabFile, str, str]  # the variables of one part's features and labels


def read_matlab(
    files: dict[str, Path],
    features: Variables = None,
    labels: Variables = None,
    labels_in: str | None = None,
    unknown: int | None = None,
) -> Dataset:
    """`features` and `labels` name one variable each, or [training, test]. `labels_in` is rows or columns."""
    opened = {role: MatlabFile(files[role]) for role in PARTS if role in files}
    found = {role: _pairs(file, listed(features), listed(labels)) for role, file in opened.items()}
    pairs = found["path"] if len(found) == 1 else {role: _only(role, parts) for role, parts in found.items()}
    flip_features, flip_labels = _orientation(list(pairs.values()), labels_in)

    X, Y = [], []
    for file, x, y in pairs.values():
        rows, width = file.shapes[x][:: -1 if flip_features else 1]
        check_size(file.path, rows, width, file.shapes[y][not flip_labels])
        X.append(_features(file, x, flip_features))
        values = file[y].T if flip_labels else file[y]
        Y.append(label_matrix(to_dense(values), unknown, _cell_namer(file, y, flip_labels)))
    parts = (
        np.repeat(np.array([PARTS[role] for role in pairs], np.int8), list(map(len, Y)))
        if len(Y) > 1
        else None
    )
    matrix, options = stack_rows(X), {"transposed": flip_features}
    layout = Layout(sparse=sparse.issparse(matrix), width=matrix.shape[1], options=options)
    names = [f"label_{number}" for number in range(1, Y[0].shape[1] + 1)]
    return Dataset(matrix, stack_rows(Y), names, parts=parts, layout=vars(layout))


def read_like(path: Path, layout: Layout, features: Variables = None) -> Dataset:
    file, flip = MatlabFile(path), bool(layout.options.get("transposed"))
    fitting = [name for name, shape in file.shapes.items() if layout.width in (shape[not flip], None)]
    named = [name for role in _PART_WORDS for name in _named(file, _FEATURE_WORDS, role) if name in fitting]
    chosen = (
        listed(features or layout.options.get("features")) or named or (fitting if len(fitting) == 1 else [])
    )
    if not chosen or not set(chosen) <= set(fitting):
        raise InputError(
            f"{path}: cannot tell which variable holds the {layout.width} features. "
            f"It has {file.describe()}; name it under `features`"
        )
    X = stack_rows([_features(file, name, flip) for name in chosen])
    return Dataset(layout.assemble(X, [], path)[0], np.empty((X.shape[0], 0), np.int8), [])


def _pairs(file: MatlabFile, features: list[str], labels: list[str]) -> dict[str, Pair]:
    """The features and labels of each part that the file holds."""
    for name in (*features, *labels):
        if str(name) not in file.shapes:
            raise InputError(f"{file.path}: no numeric matrix is named {name!r}. It has {file.describe()}")
    given = len(features or labels)
    if given > len(PARTS) or len(labels or features) != given:
        raise InputError(f"{file.path}: `features` and `labels` take one variable each, or [training, test]")
    if given:
        roles = [[""], ["path", "test"], list(PARTS)][given - 1]
    else:
        split = [role for role in PARTS if _named(file, _LABEL_WORDS, role)]
        if len(split) == 1 and _named(file, _LABEL_WORDS, ""):  # is X all rows, or the ones that Xt lacks?
            raise _unclear(file)
        roles = split or [""]

    pairs = {}
    for place, role in enumerate(roles):
        ys = labels[place : place + 1] or _named(file, _LABEL_WORDS, role)
        xs = features[place : place + 1] or _named(file, _FEATURE_WORDS, role)
        if not xs and len(ys) == 1:
            xs = _leftovers(file, ys[0], role)
        if not ys and len(xs) == 1:
            ys = _leftovers(file, xs[0], role)
        if len(xs) != 1 or len(ys) != 1 or xs == ys:
            raise _unclear(file)
        pairs[role] = file, xs[0], ys[0]
    return pairs


def _unclear(file: MatlabFile) -> InputError:
    return InputError(
        f"{file.path}: cannot tell which variables hold the features and the labels. "
        f"It has {file.describe()}; name them under `features` and `labels`, one each or [training, test]"
    )


def _named(file: MatlabFile, words: str, role: str) -> list[str]:
    part = _PART_WORDS[role]
    pattern = re.compile(rf"({words})_?({part})|({part})_?({words})", re.IGNORECASE)
    return [name for name in file.shapes if pattern.fullmatch(name)]


def _leftovers(file: MatlabFile, partner: str, role: str) -> list[str]:
    """Matrices whose names say no more than their part, and that share a dimension with `partner`."""
    words = f"{_FEATURE_WORDS}|{_LABEL_WORDS}"
    taken = {partner, *(name for other in _PART_WORDS for name in _named(file, words, other))}
    sizes = set(file.shapes[partner])
    fitting = [name for name, shape in file.shapes.items() if sizes & set(shape) and min(shape) > 1]
    return [name for name in fitting if name not in taken and re.search(_PART_WORDS[role], name.lower())]


def _only(role: str, parts: dict[str, Pair]) -> Pair:
    pair = next(iter(parts.values()))
    if len(parts) > 1:
        raise InputError(
            f"{pair[0].path}: it holds several parts itself, so it cannot be just the `{role}` file"
        )
    return pair


def _orientation(pairs: list[Pair], labels_in: str | None) -> tuple[bool, bool]:
    """Whether features and labels must be transposed to have a row for each example."""
    if labels_in not in (None, "rows", "columns"):
        raise InputError(f"`labels_in` must be rows or columns, not {labels_in!r}")
    where = pairs[0][0].path
    shapes = ", ".join(
        f"{name} ({'x'.join(map(str, file.shapes[name]))})" for file, *names in pairs for name in names
    )
    for flip_features in False, True:
        fitting = []
        for flip_labels in [labels_in == "rows"] if labels_in else [False, True]:
            same_rows = all(
                file.shapes[x][flip_features] == file.shapes[y][flip_labels] for file, x, y in pairs
            )
            widths = {
                (file.shapes[x][not flip_features], file.shapes[y][not flip_labels]) for file, x, y in pairs
            }
            if same_rows and len(widths) == 1:
                fitting.append(flip_labels)
        if len(fitting) > 1:
            raise InputError(f"{where}: {shapes} fit either way round; set `labels_in` to rows or columns")
        if fitting:
            return flip_features, fitting[0]
    raise InputError(f"{where}: the sizes of {shapes} do not fit together")


def _features(file: MatlabFile, name: str, flip: bool) -> Matrix:
    X = file[name].T if flip else file[name]
    check_size(file.path, X.shape[0], X.shape[1], dense=not sparse.issparse(X))
    X = sparse.csr_matrix(X, dtype=np.float64) if sparse.issparse(X) else np.ascontiguousarray(X, np.float64)
    if np.isinf(X.data if sparse.issparse(X) else X).any():
        raise InputError(f"{file.path}: {name} holds an infinite value; use NaN for a missing one")
    return X


def _cell_namer(file: MatlabFile, name: str, flip: bool) -> Callable[[int, int], str]:
    return lambda *cell: f"{file.path}: {name}{tuple(int(index) + 1 for index in cell[:: -1 if flip else 1])}"
