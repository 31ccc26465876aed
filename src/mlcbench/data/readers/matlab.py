"""MATLAB files under the naming schemes of the field: data and target, X and Y, train_data, test.X, ..."""

import re
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.features import Views, stack_rows
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.limits import check_size
from mlcbench.data.readers.label_values import label_matrix
from mlcbench.data.readers.layout import Layout, listed
from mlcbench.data.readers.matlab_file import MatlabFile
from mlcbench.data.readers.options import MatlabOptions, Variables
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix, to_dense

WHOLE = ""  # the role of variables whose names tell of no part
_PART_WORDS = {
    WHOLE: "",
    "path": "train|training|trn|tr",
    "validation": "validation|valid|val",
    "test": "testing|test|tst|te|ts|t",
}
_WORDS = {
    "features": "x|data|dataset|features?|feats?|fea|ft|instances?|inputs?|views?",
    "labels": "y|targets?|labels?|lbl|class|classes|gnd|outputs?",
}
_SCHEMES = {
    (content, role): re.compile(rf"({words})_?({part})|({part})_?({words})", re.IGNORECASE)
    for content, words in _WORDS.items()
    for role, part in _PART_WORDS.items()
}
_ROLES_BY_COUNT = {1: [WHOLE], 2: ["path", "test"], 3: list(PARTS)}


@dataclass(frozen=True)
class _Part:
    file: MatlabFile
    variables: list[str]  # one for each view of the features, then that of the labels
    transposed: tuple[bool, ...] = ()  # whether each must be, to have a row for each example

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        turned = zip(self.variables, self.transposed, strict=True)
        return [self.file.shapes[name][:: -1 if transposed else 1] for name, transposed in turned]


def read_matlab(files: dict[str, Path], options: MatlabOptions) -> Dataset:
    """The `files` by role, each of which holds one part; or one file that holds all parts."""
    found = {role: _find_parts(MatlabFile(files[role]), options) for role in PARTS if role in files}
    by_role = found["path"] if len(found) == 1 else {role: _only(role, own) for role, own in found.items()}
    parts = _oriented(list(by_role.values()), options.labels_in)
    two_views = len(parts[0].variables) > 2

    names = [view.name for view in options.views or []] or ["view_1", "view_2"][: 1 + two_views]
    views, layouts = {}, {}
    for place, name in enumerate(names):
        X = stack_rows(
            [_features(part.file, part.variables[place], part.transposed[place]) for part in parts]
        )
        variables = list(dict.fromkeys(part.variables[place] for part in parts))
        saved = {"transposed": parts[0].transposed[place], "variables": variables}
        saved |= {"features": name} if two_views else {}
        views[name] = X
        layouts[name] = vars(Layout(sparse=sparse.issparse(X), width=X.shape[1], options=saved))

    sizes, counts = zip(*(part.shapes[-1] for part in parts), strict=True)
    check_size(files["path"], sum(sizes), labels=counts[0])
    if two_views and counts[0] == 1:
        labels = _classes(parts)
    else:
        labels = Labels.stack([_labels(part, options.unknown) for part in parts])
    codes = np.repeat(np.array([PARTS[role] for role in by_role], np.int8), sizes) if parts[1:] else None
    if two_views:
        return Dataset(Views(views), labels, parts=codes, layout={"views": layouts})
    return Dataset(views[names[0]], labels, parts=codes, layout=layouts[names[0]])


def read_like(path: Path, layout: Layout, features: Variables = None) -> Dataset:
    """New rows for a model with this `layout`: the variables named as in training, unless `features` says."""
    file, saved = MatlabFile(path), layout.options
    as_trained = bool(saved.get("transposed"))
    fitting = {}  # whether each variable of the right width must be transposed
    for name, shape in file.shapes.items():
        if layout.width in (shape[not as_trained], None):
            fitting[name] = as_trained
        elif layout.width in shape and (1 in shape or "features" in saved):  # one row, or a view: either way
            fitting[name] = not as_trained
    named = [name for role in _PART_WORDS for name in _named(file, "features", role) if name in fitting]
    chosen = (
        listed(features)
        or [name for name in saved.get("variables", []) if name in file.shapes]
        or listed(saved.get("features"))
        or named
        or (list(fitting) if len(fitting) == 1 else [])
    )
    if not chosen or not set(chosen) <= set(fitting):
        raise InputError(
            f"{path}: cannot tell which variable holds the {layout.width} features. "
            f"It has {file.describe()}; name it under `features`"
        )
    X = stack_rows([_features(file, name, fitting[name]) for name in chosen])
    return Dataset(layout.assemble(X, [], path)[0], np.empty((X.shape[0], 0)))


def _find_parts(file: MatlabFile, options: MatlabOptions) -> dict[str, _Part]:
    """The variables of each part that the file holds: those that the options name, else by their names."""
    if options.views and options.features:
        raise InputError(f"{file.path}: set either `features` or `views`")
    views_given = [listed(view.variables or view.name) for view in options.views or []]
    views_given += [listed(options.features)] if options.features else []
    labels_given = listed(options.labels)
    given = [names for names in (*views_given, labels_given) if names]
    for name in (name for names in given for name in names):
        file[name]  # raises if there is none
    if given:
        if len(given[0]) not in _ROLES_BY_COUNT or any(len(names) != len(given[0]) for names in given):
            raise InputError(
                f"{file.path}: `features`, `labels` and each view take one variable each, or [training, test]"
            )
        roles = _ROLES_BY_COUNT[len(given[0])]
    else:
        roles = [role for role in PARTS if _named(file, "labels", role)] or [WHOLE]
        if roles != [WHOLE] and len(roles) == 1 and _named(file, "labels", WHOLE):
            raise _unclear(file)  # is X all rows, or the ones that Xt lacks?

    parts = {}
    for place, role in enumerate(roles):
        labels = labels_given[place : place + 1] or _named(file, "labels", role)
        features = [names[place] for names in views_given] or _named(file, "features", role)
        if not features and len(labels) == 1:
            features = _leftovers(file, labels[0], role)
        if not labels and len(features) == 1:
            labels = _leftovers(file, features[0], role)
        cell = features[0].removesuffix("{1}") if features else ""
        two_views = options.views or features == [f"{cell}{{1}}", f"{cell}{{2}}"]
        if len(features) != (2 if two_views else 1) or len(labels) != 1 or labels[0] in features:
            raise _unclear(file)
        parts[role] = _Part(file, [*features, *labels])
    return parts


def _unclear(file: MatlabFile) -> InputError:
    return InputError(
        f"{file.path}: cannot tell which variables hold the features and the labels. "
        f"It has {file.describe()}; name them under `features` and `labels`, one each or [training, test], "
        "or name two `views`"
    )


def _scheme(name: str) -> tuple[str, str] | None:
    """What a name says of its content and part. Of `all.train.X{1}`, the longest telling end counts."""
    fields = re.sub(r"\{\d+\}", "", name).split(".")
    endings = ("_".join(fields[start:]) for start in range(len(fields)))
    return next((key for end in endings for key, scheme in _SCHEMES.items() if scheme.fullmatch(end)), None)


def _named(file: MatlabFile, content: str, role: str) -> list[str]:
    return [name for name in file.shapes if _scheme(name) == (content, role)]


def _leftovers(file: MatlabFile, partner: str, role: str) -> list[str]:
    """Matrices whose names say no more than their part, and that share a dimension with `partner`."""
    sizes = set(file.shapes[partner])
    fitting = [name for name, shape in file.shapes.items() if sizes & set(shape) and min(shape) > 1]
    untold = [name for name in fitting if name != partner and not _scheme(name)]
    return [name for name in untold if re.search(_PART_WORDS[role], name.lower())]


def _only(role: str, parts: dict[str, _Part]) -> _Part:
    part, *others = parts.values()
    if others:
        raise InputError(
            f"{part.file.path}: it holds several parts itself, so it cannot be the `{role}` file"
        )
    return part


def _oriented(parts: list[_Part], labels_in: str | None) -> list[_Part]:
    """The parts with their orientation: the same for all if that fits, and examples in rows if that fits."""
    where, views = parts[0].file.path, len(parts[0].variables) - 1
    sizes = ", ".join(
        "{} ({}x{})".format(name, *part.file.shapes[name]) for part in parts for name in part.variables
    )
    if all(len(part.variables) == views + 1 for part in parts):
        for features in product((False, True), repeat=views):
            choices = [labels_in == "rows"] if labels_in else [False, True]
            turned = ([replace(part, transposed=(*features, labels)) for part in parts] for labels in choices)
            fitting = list(filter(_fit_together, turned))
            if len(fitting) > 1:
                raise InputError(f"{where}: {sizes} fit either way round; set `labels_in` to rows or columns")
            if fitting:
                return fitting[0]
    if len(parts) > 1 and _fit_together(apart := [_oriented([part], labels_in)[0] for part in parts]):
        return apart
    raise InputError(f"{where}: the sizes of {sizes} do not fit together")


def _fit_together(parts: list[_Part]) -> bool:
    same_rows = all(len({rows for rows, _ in part.shapes}) == 1 for part in parts)
    return same_rows and len({tuple(width for _, width in part.shapes) for part in parts}) == 1


def _features(file: MatlabFile, name: str, transposed: bool) -> Matrix:
    X = file[name].T if transposed else file[name]
    check_size(file.path, X.shape[0], X.shape[1], dense=not sparse.issparse(X))
    X = sparse.csr_matrix(X, dtype=np.float64) if sparse.issparse(X) else np.ascontiguousarray(X, np.float64)
    if np.isinf(X.data if sparse.issparse(X) else X).any():
        raise InputError(f"{file.path}: {name} holds an infinite value; use NaN for a missing one")
    return X


def _labels(part: _Part, unknown: int | None) -> Labels:
    name, transposed = part.variables[-1], part.transposed[-1]
    Y = part.file[name].T if transposed else part.file[name]

    def cell(row: int, column: int) -> str:
        return f"{part.file.path}: {name}{(int(row) + 1, int(column) + 1)[:: -1 if transposed else 1]}"

    if not (sparse.issparse(Y) and unknown is None and (Y.data == 1).all()):
        check_size(part.file.path, *Y.shape, dense=True)
        Y = label_matrix(to_dense(Y), unknown, cell)
    return Labels.from_matrix(Y, LabelSpace([f"label_{number + 1}" for number in range(Y.shape[1])]))


def _classes(parts: list[_Part]) -> Labels:
    """A label for each class number."""
    numbers = np.concatenate([to_dense(part.file[part.variables[-1]]).ravel() for part in parts])
    classes, columns = np.unique(numbers, return_inverse=True)
    if (classes != classes.round()).any():
        raise InputError(
            f"{parts[0].file.path}: {parts[0].variables[-1]} must hold whole class numbers, "
            "or a 0/1 column for each label"
        )
    space = LabelSpace([f"class_{number:.0f}" for number in classes])
    return Labels.from_cells(np.arange(len(numbers)), columns, len(numbers), space)
