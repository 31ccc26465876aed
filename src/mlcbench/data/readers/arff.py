"""ARFF files in the conventions of Mulan (an XML list of labels) and MEKA (`-C n` in the relation's name)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import Dataset
from mlcbench.data.features import stack_rows
from mlcbench.data.files import read_utf8
from mlcbench.data.hierarchy import with_hierarchy
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.limits import check_size
from mlcbench.data.readers.arff_header import Header, Type, meka_count, read_label_list, split_header
from mlcbench.data.readers.arff_rows import Coding, Rows
from mlcbench.data.readers.clus import clus_labels
from mlcbench.data.readers.fields import shown
from mlcbench.data.readers.layout import (
    Layout,
    Names,
    flag_values,
    is_identifier,
    part_files,
    parts_of,
)
from mlcbench.data.readers.options import ArffOptions
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix, to_dense

# Sparse rows with categories among their features become a dense table of codes up to this many cells.
_DENSE_CELLS = 2**24
_SIGNS = {"-1": 0.0, "1": 1.0, "+1": 1.0}


@dataclass
class _Part:
    X: Matrix  # a column for each of the layout's features
    Y: sparse.csr_matrix  # 1, and NaN for unknown
    words: dict[str, list[str]]


def read_arff(files: dict[str, Path], options: ArffOptions) -> Dataset:
    """The `files` by role: the parts, whose attributes are matched by name, and perhaps Mulan's `xml`."""
    sources = [split_header(read_utf8(path, options.encoding), path) for path in part_files(files)]
    header = sources[0][0]
    names = Names(header.types, header.path)
    listed = read_label_list(files["xml"]) if "xml" in files and options.labels is None else {}
    if absent := [name for name in listed if name not in header.types]:
        raise InputError(
            f"{files['xml']}: the label {shown(absent[0])} is no attribute of {header.path.name}"
        )
    clus = [name for name, type_ in header.types.items() if type_.kind == "hierarchical"]
    # The study's word comes first, then the XML list, and last MEKA's count, which may be stale.
    labels = options.labels if options.labels is not None else list(listed) or clus or meka_count(header)
    labels = names.counted(labels) if isinstance(labels, int) else labels
    roles = names.roles(
        labels=labels, text=options.text, id=options.id, group=options.group, ignore=options.ignore
    )
    wanted, taken = set(roles["labels"]), {name for columns in roles.values() for name in columns}
    taken.update(clus)
    paths = roles["labels"] if len(wanted) == 1 and wanted <= set(clus) else []
    label_names = [name for name in header.types if name in wanted and not paths]
    free = {name: type_ for name, type_ in header.types.items() if name not in taken}
    strings = [name for name, type_ in free.items() if type_.kind == "string"]
    layout = Layout(
        features=[name for name, type_ in free.items() if type_.kind != "string"],
        categories=_categories(free, [other for other, _ in sources[1:]]),
        dates=[name for name, type_ in free.items() if type_.kind == "date"],
        text=roles["text"],
        id=next(iter(roles["id"]), None),
        options={"encoding": options.encoding} if options.encoding else {},
    )
    worded = [*strings, *paths, *roles["text"], *roles["id"], *roles["group"]]
    parts = [_read_part(*source, layout, label_names, worded, header.path.name) for source in sources]
    row_parts = parts_of(files, [part.X.shape[0] for part in parts])
    X, Y = stack_rows([part.X for part in parts]), stack_rows([part.Y for part in parts])
    words = {name: [word for part in parts for word in part.words[name]] for name in worded}

    if paths:
        spelt = [(own, Names(own.types, own.path).require(paths, header.path.name)[0]) for own, _ in sources]
        nodes = dict.fromkeys(node for own, name in spelt for node in own.types[name].nodes)
        truth = clus_labels(list(nodes), words[paths[0]], header.path)
    else:
        truth = Labels.from_matrix(Y, LabelSpace(label_names))
    if any(listed.values()):
        truth = with_hierarchy(truth, listed, files["xml"])

    X = _set_identifiers_aside(X, words, strings, layout)
    layout.sparse = sparse.issparse(X) and (not layout.categories or X.shape[0] * X.shape[1] > _DENSE_CELLS)
    groups = words[roles["group"][0]] if roles["group"] else None
    if groups and "" in groups:
        row = groups.index("") + 1
        raise InputError(f"{header.path}: row {row:,} has no value for the group {options.group!r}")
    features, feature_names = layout.assemble(X, [words[name] for name in layout.text], header.path)
    return Dataset(
        features,
        truth,
        feature_names=feature_names,
        parts=row_parts,
        groups=groups,
        ids=None if layout.id is None else words[layout.id],
        layout=vars(layout),
    )


def read_like(path: Path, layout: Layout, encoding: str | None = None) -> Dataset:
    """New rows for a model with this `layout`, from a file in this `encoding`."""
    header, rows = split_header(read_utf8(path, encoding), path)
    id_ = [layout.id] if layout.id and Names(header.types, path).get(layout.id) else []
    part = _read_part(header, rows, layout, [], [*layout.text, *id_], "the training data")
    X, feature_names = layout.assemble(part.X, [part.words[name] for name in layout.text], path)
    return Dataset(X, part.Y, feature_names=feature_names, ids=part.words[id_[0]] if id_ else None)


def _categories(types: dict[str, Type], others: list[Header]) -> dict[str, list[str]]:
    """The values that any part declares for each nominal feature, unless they just mean no and yes."""
    flags = {type_: flag_values(type_.values) for type_ in set(types.values())}
    categories = {}
    for name, type_ in types.items():
        if type_.kind == "nominal":
            more = [value for other in others for value in other.types.get(name, type_).values]
            values = list(dict.fromkeys((*type_.values, *more)))
            if not (flags[type_] if len(values) == len(type_.values) else flag_values(values)):
                categories[name] = values
    return categories


def _read_part(
    header: Header, text: bytes, layout: Layout, labels: list[str], worded: list[str], source: str
) -> _Part:
    """Match this file's attributes by name to the features, the labels and the columns kept as words."""
    names = Names(header.types, header.path)
    features, labels, own_worded = (
        names.require(group, source) for group in (layout.features, labels, worded)
    )
    check_size(header.path, 0, len(features), len(labels))
    codings = dict.fromkeys(header.types, Coding("skip"))
    plain: dict[tuple[Type, bool], Coding] = {}
    for group, is_label in (features, False), (labels, True):
        for name, original in zip(group, labels if is_label else layout.features, strict=True):
            type_ = header.types[name]
            if not is_label and original in layout.categories:
                codings[name] = _category_coding(header, name, layout.categories[original])
            else:
                if (type_, is_label) not in plain:
                    plain[type_, is_label] = _plain_coding(header, name, is_label)
                codings[name] = plain[type_, is_label]
    for name in own_worded:
        values = header.types[name].values
        codes = {value: float(place) for place, value in enumerate(values)}
        codings[name] = Coding("nominal", codes, list(values)) if values else Coding("string")

    places = {name: place for place, name in enumerate(header.types)}
    columns = [
        np.array([places[name] for name in group], np.intp) for group in (features, labels, own_worded)
    ]
    X, Y, W = [], [], []
    for block, lines in Rows(header, list(codings.values())).parse(text):
        X.append(_select(block, columns[0]))
        Y.append(_label_values(_select(block, columns[1]), labels, lines, header.path))
        W.append(to_dense(_select(block, columns[2])) if worded else np.empty((len(lines), 0)))
    if not X:
        raise InputError(f"{header.path}: it holds no rows after @data")
    words = zip(worded, own_worded, np.concatenate(W).T, strict=True)
    decoded = {name: _decoded(codes, codings[own].strings) for name, own, codes in words}
    return _Part(stack_rows(X), stack_rows(Y), decoded)


def _plain_coding(header: Header, name: str, is_label: bool) -> Coding:
    type_ = header.types[name]
    if type_.kind == "number" or (type_.kind == "date" and not is_label):
        return Coding(type_.kind, date_format=type_.date_format)
    if codes := flag_values(type_.values):
        return Coding("nominal", codes)
    if is_label and type_.values and set(type_.values) <= set(_SIGNS):
        return Coding("nominal", {value: _SIGNS[value] for value in type_.values})
    declared = f"the values {shown(', '.join(type_.values))}" if type_.values else f"the type {type_.kind}"
    if is_label:
        raise InputError(f"{header.path}: the label {shown(name)} has {declared}; a label takes only 0 and 1")
    raise InputError(f"{header.path}: {shown(name)} has {declared}, but is a number in the training data")


def _category_coding(header: Header, name: str, categories: list[str]) -> Coding:
    if header.types[name].kind != "nominal":
        raise InputError(f"{header.path}: {shown(name)} must be nominal, as it is in the training data")
    places = {value: float(place) for place, value in enumerate(categories)}
    return Coding("nominal", {value: places.get(value, np.nan) for value in header.types[name].values})


def _select(block: Matrix, columns: np.ndarray) -> Matrix:
    if len(columns) and (np.diff(columns) == 1).all():
        selected = block[:, columns[0] : columns[-1] + 1]
        return selected if sparse.issparse(block) else selected.copy()
    return block[:, columns].sorted_indices() if sparse.issparse(block) else block.take(columns, axis=1)


def _label_values(block: Matrix, names: list[str], lines: np.ndarray, path: Path) -> sparse.csr_matrix:
    cells = sparse.csr_matrix(block)
    if (wrong := (cells.data != 1) & ~np.isnan(cells.data)).any():
        cell = wrong.argmax()
        line, name = lines[np.searchsorted(cells.indptr, cell, "right") - 1], names[cells.indices[cell]]
        cause = f"the label {shown(name)} is {cells.data[cell]:g}; a label takes only 0, 1 and ?"
        raise InputError(f"{path}, line {line}: {cause}")
    return cells


def _decoded(codes: np.ndarray, strings: list[str]) -> list[str]:
    return [strings[int(code)] if code == code else "" for code in codes.tolist()]


def _set_identifiers_aside(
    X: Matrix, words: dict[str, list[str]], strings: list[str], layout: Layout
) -> Matrix:
    """A nominal or one-word string that never repeats is no feature. Other strings are text."""
    rows, identifiers = X.shape[0], []
    for name in strings:
        one_word = all(len(word.split()) == 1 for word in words[name])
        if one_word and is_identifier(name, len(set(words[name])), rows):
            identifiers.append(name)
        else:
            layout.text.append(name)
    kept = np.ones(X.shape[1], bool)
    for place, name in enumerate(layout.features):
        if len(layout.categories.get(name, ())) >= rows:
            words[name] = _decoded(to_dense(X[:, [place]]).ravel(), layout.categories[name])
            if is_identifier(name, len(set(words[name])), rows):
                identifiers.append(name)
                kept[place] = False
                del layout.categories[name]
    if layout.id is None and identifiers:
        layout.id = identifiers[0]
    layout.features = [name for name, keep in zip(layout.features, kept.tolist(), strict=True) if keep]
    return X if kept.all() else _select(X, np.flatnonzero(kept))
