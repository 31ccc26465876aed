"""LIBSVM's multi-label text, `3,7 1:0.5 9:1`, and the XMC repository's, which adds `rows features labels`."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import Dataset
from mlcbench.data.features import stack_rows
from mlcbench.data.files import read_utf8
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.limits import MAX_FEATURES, MAX_LABELS, check_size
from mlcbench.data.readers.fields import Fields, blocks
from mlcbench.data.readers.layout import Layout, part_files, parts_of
from mlcbench.data.readers.options import LibsvmOptions
from mlcbench.errors import InputError

# `rows features labels`; or `rows columns` before a matrix of the XMC repository that has no labels.
_HEADER = re.compile(rb"\s*+([0-9]++)[ \t]++([0-9]++)(?:[ \t]++([0-9]++))?+[ \t]*+(?:\n|$)")
_LABELLED_LINE = re.compile(rb"(?m)^[ \t]*+[0-9.]++(?![0-9.:])")
_NOT_DATA = re.compile(rb"(?m)^ #.*|#.*|qid:\S*+")


@dataclass
class _Part:
    X: sparse.csr_matrix  # features and labels are numbered as in the file
    Y: sparse.csr_matrix
    declared: tuple[int, ...]  # by the header: the numbers of features and of labels


def read_libsvm(files: dict[str, Path], options: LibsvmOptions) -> Dataset:
    """The `files` by role. They share one numbering of features and of labels."""
    parts, where = [_read_part(path, options.encoding) for path in part_files(files)], files["path"]
    for path, part in zip(part_files(files), parts, strict=True):
        if len(part.declared) == 1:
            raise InputError(
                f"{path}, line 1: its header gives rows and columns, so this is a matrix without labels. "
                "Use the form of the data set whose lines start with their labels"
            )
    declared = {part.declared for part in parts if part.declared}
    if len(declared) > 1:
        raise InputError(f"{where}: the headers of its parts declare different numbers of features or labels")
    width, count = next(iter(declared), (0, 0))
    names = options.labels if isinstance(options.labels, list) else []
    width = options.features or width
    count = options.labels if isinstance(options.labels, int) else len(names) or count

    X, Y = stack_rows([part.X for part in parts]), stack_rows([part.Y for part in parts])
    first_index: int | None = options.first_index
    first_label: int | None = options.first_label
    if first_index is None:
        first_index = _first_number(X, width, has_header=bool(declared))
    if first_label is None:
        first_label = _first_number(Y, count, has_header=bool(declared))
        if names and first_label and Y.indices.max(initial=0) < count:
            raise InputError(
                f"{where}: it uses neither label 0 nor label {count}, so the first of your {count} names may "
                "be label 0 or label 1; set `first_label`"
            )
    X, Y = (
        _from_zero(X, first_index, width, "feature", where),
        _from_zero(Y, first_label, count, "label", where),
    )
    check_size(where, X.shape[0], X.shape[1], Y.shape[1])
    if not X.shape[1]:
        raise InputError(f"{where}: no row holds a feature, written as index:value")
    space = LabelSpace(names or list(map(str, range(first_label, first_label + Y.shape[1]))))
    saved = {"first_index": first_index} | ({"encoding": options.encoding} if options.encoding else {})
    layout = Layout(sparse=True, width=X.shape[1], options=saved)
    row_parts = parts_of(files, [part.X.shape[0] for part in parts])
    return Dataset(X, Labels.from_matrix(Y, space), parts=row_parts, layout=vars(layout))


def read_like(
    path: Path, layout: Layout, first_index: int | None = None, encoding: str | None = None
) -> Dataset:
    """New rows for a model with this `layout`, whose `first_index` holds unless given, in this `encoding`.

    Features beyond the training data's last were never seen in training, and are dropped.
    """
    X = _read_part(path, encoding).X
    first_index = layout.options.get("first_index") if first_index is None else first_index
    if first_index not in (0, 1):
        raise InputError(
            f"{path}: the training data was no LIBSVM file, so `first_index` must be set to 0 or 1"
        )
    X = _from_zero(X, first_index, 0, "feature", path)
    X.resize(X.shape[0], layout.width or X.shape[1])
    return Dataset(layout.assemble(X, [], path)[0], np.empty((X.shape[0], 0)))


def _first_number(matrix: sparse.csr_matrix, count: int, has_header: bool) -> int:
    """0 if that occurs, or under a header whose `count` allows it; else 1."""
    fits_from_zero = has_header and matrix.indices.max(initial=0) < count
    return int(matrix.indices.min(initial=1) > 0 and not fits_from_zero)


def _from_zero(
    matrix: sparse.csr_matrix, first: int, count: int, what: str, where: Path
) -> sparse.csr_matrix:
    """The matrix with column `first` as its column 0, and `count` columns if that is known."""
    lowest, highest = int(matrix.indices.min(initial=1)), int(matrix.indices.max(initial=-1))
    if lowest < first:
        raise InputError(f"{where}: it uses {what} 0, but {what}s should be numbered from 1")
    if count and highest - first >= count:
        raise InputError(f"{where}: it uses {what} {highest:,}, but there should be only {count:,} {what}s")
    shape = matrix.shape[0], count or max(highest + 1 - first, 0)
    check_size(where, 0, *((shape[1], 0) if what == "feature" else (0, shape[1])))
    matrix.indices -= first
    matrix = sparse.csr_matrix((matrix.data, matrix.indices, matrix.indptr), shape)
    matrix.eliminate_zeros()
    return matrix


def _read_part(path: Path, encoding: str | None) -> _Part:
    text, first_line, rows, declared = read_utf8(path, encoding).rstrip(b" "), 1, 0, []
    if b"#" in text or b"q" in text:
        text = _NOT_DATA.sub(b"", text)
    header = _HEADER.match(text)
    if header and not header[3] and _LABELLED_LINE.search(text, header.end()):
        header = None  # a row of two labels
    if header:
        rows, *declared = (int(number[:30]) for number in header.groups() if number)
        check_size(f"{path}, line 1", rows, *declared)
        text, first_line = text[header.end() :], header[0].count(b"\n") + 1
    X, Y, filled, count = [], [], [], 0
    for block, line in blocks(text, first_line):
        fields = Fields(block, b" \t,:", path, line)
        # scikit-learn writes a row with neither labels nor features as one space.
        lone_space = (np.diff(fields.newlines) == 2) & (fields.bytes[fields.newlines[:-1] + 1] == ord(" "))
        is_row = (fields.counts > 0) | lone_space
        # Under a header a blank line can be such a row too. Elsewhere it is none.
        kept = np.arange(len(is_row) - block.endswith(b"\n")) if header else np.flatnonzero(is_row)
        filled.append(is_row[kept])
        check_size(path, count := count + len(kept))
        features, labels = _parse(fields, kept)
        X.append(features)
        Y.append(labels)
    is_filled = np.concatenate(filled) if filled else np.empty(0, bool)
    if not is_filled.any():
        raise InputError(f"{path}: it holds no rows")
    part = _Part(stack_rows(X), stack_rows(Y), tuple(declared))
    if header and rows != len(is_filled):
        if rows == is_filled.sum():
            part.X, part.Y = part.X[is_filled], part.Y[is_filled]
        elif rows < len(is_filled) and not is_filled[rows:].any():
            part.X, part.Y = part.X[:rows], part.Y[:rows]
        else:
            raise InputError(
                f"{path}, line 1: the header declares {rows:,} rows, but {is_filled.sum():,} follow"
            )
    return part


def _parse(fields: Fields, lines: np.ndarray) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """A field before a colon is an index, one after it a value, and any other a label."""
    is_index = fields.bytes.take(fields.stops) == ord(":")
    is_value = fields.bytes.take(fields.starts - 1) == ord(":")
    indices, labels = np.flatnonzero(is_index), np.flatnonzero(~(is_index | is_value))
    colons = np.count_nonzero(fields.bytes == ord(":"))
    if colons != len(indices) or colons != np.count_nonzero(is_value) or (is_index & is_value).any():
        stray = re.search(rb"[\s,:]:|:(?=[\s,:])|:[^\s,:]*+:", fields.text)
        raise fields.error(
            fields.line_at(stray.end() - 1 if stray else 1), "a feature must be written index:value"
        )
    late = labels[is_value[labels - 1] & ~np.isin(labels, fields.offsets)]
    if late.size:
        raise fields.error_at(late, 0, "follows a feature, but is not written index:value")

    matrices = []
    bounds = np.append(fields.offsets[lines], len(fields))
    for which, values, what, limit in (
        (indices, fields.numbers(indices + 1), "feature", MAX_FEATURES),
        (labels, np.ones(len(labels), bool), "label", MAX_LABELS),
    ):
        columns = fields.whole_numbers(which, f"a {what}'s number (0, 1, 2, ...)")
        if columns.max(initial=0) > limit:
            raise fields.error_at(which, columns.argmax(), f"exceeds the limit of {limit:,} {what}s")
        offsets = np.searchsorted(which, bounds)
        matrix = sparse.csr_matrix((values, columns, offsets), (len(lines), limit + 1))
        if not matrix.has_canonical_format:
            counts = np.diff(offsets)
            matrix.sum_duplicates()
            if what == "feature" and (repeated := np.diff(matrix.indptr) != counts).any():
                raise fields.error(lines[repeated.argmax()], "a feature's index occurs twice")
        matrices.append(matrix)
    return matrices[0], matrices[1]
