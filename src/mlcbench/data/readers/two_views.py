"""A user's data with two views of each row: two tables, or variables of a MATLAB file."""

from pathlib import Path
from typing import Any

import numpy as np

from mlcbench.data.checks import as_features
from mlcbench.data.dataset import PARTS, Dataset
from mlcbench.data.features import Views, kind_of, stack_rows
from mlcbench.data.limits import check_size
from mlcbench.data.readers.label_values import label_matrix
from mlcbench.data.readers.layout import Columns, Names, folded, listed, part_files, parts_of
from mlcbench.data.readers.matlab_file import MatlabFile
from mlcbench.data.readers.table.cells import Table
from mlcbench.data.readers.table.labels import read_labels
from mlcbench.data.readers.table.opening import open_table
from mlcbench.data.readers.table.reader import read_features
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix, to_dense


def read_two_views(
    files: dict[str, Path],
    labels: Columns = None,
    views: dict[str, Columns] | list[str] | None = None,
    id: str | None = None,
    group: str | None = None,
    ignore: Columns = None,
    separator: str | None = None,
    unknown: int | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """docs/methods/bimodal.md explains the options. `views` names variables; tables arrive as `view:NAME`."""
    tables = {role.removeprefix("view:"): path for role, path in files.items() if role.startswith("view:")}
    variables = views if isinstance(views, dict) else {name: name for name in listed(views)}
    where = next(iter(files.values()))
    if len(tables or variables) != 2:
        raise InputError(f"{where}: `views` must name exactly two views, not {len(tables or variables)}")
    if not labels:
        raise InputError(f"{where}: set `labels` to the label {'columns' if tables else 'variable'}")
    if not tables:
        if id or group or ignore:
            raise InputError(
                f"{where}: `id`, `group` and `ignore` name columns of tables, not MATLAB variables"
            )
        return _from_matlab(files, variables, listed(labels), unknown)
    if "test" in files or "validation" in files:
        raise InputError(
            f"{where}: two tables hold all rows; leave out `test` and `validation`, and set `split`"
        )

    opening = {"delimiter": delimiter, "encoding": encoding}
    labelled = _table_with(
        listed(labels)[0], [files["path"]] if "path" in files else [*tables.values()], opening
    )
    roles = Names(labelled.columns, labelled.path).roles(labels=labels, id=id, group=group)
    columns = [name for name in labelled.columns if name in roles["labels"]]
    Y, label_names = read_labels(labelled, columns, separator, unknown)
    ids = labelled.words(roles["id"][0]) if id else None
    groups = [folded(word) for word in labelled.words(roles["group"][0])] if group else None
    if groups and "" in groups:
        raise labelled.error(roles["group"][0], groups.index(""), "leaves this row without a group")

    # Either table may repeat the labels, which must not become its features.
    skipped = [*columns, *roles["group"], *listed(ignore)]
    read = {
        name: read_features(path, skipped, id, decimal=decimal, **opening) for name, path in tables.items()
    }
    named = {}
    for name, (X, own_ids, layout) in read.items():
        if kind_of(X) not in ("dense", "sparse"):
            raise InputError(
                f"{tables[name]}: {layout.text[0]!r} is free text, but a view takes numbers and categories; "
                "list that column under `ignore`"
            )
        named[name] = X[_matching_rows(tables[name], own_ids if id else None, len(X), labelled, ids)]
    first, second = (own_ids for _, own_ids, _ in read.values())
    if not id and first and second and first != second and set(first) == set(second):
        raise InputError(f"{where}: the two tables list the same identifiers in different orders; set `id`")
    layouts = {name: vars(layout) for name, (_, _, layout) in read.items()}
    return Dataset(Views(named), Y, label_names, groups=groups, ids=ids, layout={"views": layouts})


def _table_with(label: str, paths: list[Path], opening: dict[str, Any]) -> Table:
    """The first table that has this column; failing that, the first of all."""
    for path in paths:
        table = open_table(path, **opening)
        if Names(table.columns, path).get(label):
            return table
    return open_table(paths[0], **opening)


def _matching_rows(
    path: Path, own: list[str] | None, rows: int, labelled: Table, ids: list[str] | None
) -> Any:
    """A view's rows in the order of the labels."""
    if rows != len(labelled):
        raise InputError(f"{path}: {rows:,} rows, but {labelled.path.name} has {len(labelled):,}")
    if own is None or ids is None:
        return slice(None)
    place = {name: row for row, name in enumerate(own)}
    if len(place) < rows:
        repeated = next(name for row, name in enumerate(own) if place[name] != row)
        raise InputError(f"{path}: the id {repeated!r} is on several rows")
    if odd := place.keys() ^ ids:
        raise InputError(f"{path}: the id {min(odd)!r} is not in both this table and {labelled.path.name}")
    return np.array([place[name] for name in ids])


def _from_matlab(
    files: dict[str, Path], views: dict[str, Columns], labels: list[str], unknown: int | None
) -> Dataset:
    """Each part is a file with the same variables, or one of [training, test] variables in one file."""
    opened = [MatlabFile(path) for path in part_files(files)]
    wanted = [*map(listed, views.values()), labels]
    if {len(names) for names in wanted} not in ({1}, {2} if len(opened) == 1 else {1}):
        raise InputError(
            f"{files['path']}: `labels` and each view take one variable, or in a single file [training, test]"
        )
    parts = [_part(file, names) for file in opened for names in zip(*wanted, strict=True)]
    for names, blocks in zip(wanted, zip(*parts, strict=True), strict=True):
        if len({block.shape[1] for block in blocks}) > 1:
            raise InputError(f"{files['path']}: the parts of {' and '.join(names)} differ in width")
    first, second, values = (stack_rows(list(blocks)) for blocks in zip(*parts, strict=True))
    values, where = to_dense(values), f"{files['path']}: {' and '.join(labels)}"
    if values.shape[1] > 1:
        Y = label_matrix(values, unknown, lambda row, column: f"{where}, row {row + 1}, label {column + 1},")
        label_names = [f"label_{number + 1}" for number in range(Y.shape[1])]
    else:
        classes = np.unique(values)
        if (classes != classes.round()).any():
            raise InputError(f"{where} must hold whole class numbers, or a 0/1 column for each label")
        check_size(where, len(values), labels=len(classes))
        Y, label_names = (values == classes).astype(np.int8), [f"class_{number:.0f}" for number in classes]
    roles = files if len(labels) == 1 else dict.fromkeys(PARTS.keys() - {"validation"}, files["path"])
    sizes = [part[-1].shape[0] for part in parts]
    return Dataset(
        Views(dict(zip(views, (first, second), strict=True))), Y, label_names, parts=parts_of(roles, sizes)
    )


def _part(file: MatlabFile, names: tuple[str, ...]) -> list[Matrix]:
    """The variables, each turned to have a row for each example."""
    for name in names:
        if str(name) not in file.shapes:
            raise InputError(f"{file.path}: no numeric matrix is named {name!r}. It has {file.describe()}")
    shapes = [file.shapes[name] for name in names]
    common = [size for size in shapes[0] if all(size in shape for shape in shapes)]
    if not common:
        raise InputError(f"{file.path}: {', '.join(names)} differ in their rows. It has {file.describe()}")
    matrices = []
    for name, shape in zip(names, shapes, strict=True):
        matrix = file[name] if shape[0] == common[0] else file[name].T
        try:
            matrices.append(as_features(matrix))
        except InputError:
            raise InputError(
                f"{file.path}: {name} holds an infinite value; use NaN for a missing one"
            ) from None
    return matrices
