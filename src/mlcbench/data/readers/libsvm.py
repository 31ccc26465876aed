"""LIBSVM's multi-label text, `3,7 1:0.5 9:1`, and the XMC repository's, which adds `rows features labels`."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.data.dataset import Dataset
from mlcbench.data.files import read_text
from mlcbench.data.limits import MAX_FEATURES, MAX_LABELS, check_size
from mlcbench.data.readers.fields import Fields, blocks
from mlcbench.data.readers.layout import Layout, part_files, parts_of
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix

_HEADER = re.compile(rb"\s*+([0-9]++)[ \t]++([0-9]++)[ \t]++([0-9]++)[ \t]*+(?:\n|$)")
_NOT_DATA = re.compile(rb"#.*|qid:\S*+")


@dataclass
class _Part:
    path: Path
    X: Matrix  # columns and labels are numbered as in the file
    Y: Matrix
    declared: tuple[int, int] | None  # features and labels


def read_libsvm(
    files: dict[str, Path],
    labels: int | list[str] | None = None,
    features: int | None = None,
    first_index: int | None = None,
    first_label: int | None = None,
    encoding: str | None = None,
) -> Dataset:
    """`labels` gives their number or names. Numbers start at 0 if a header or a row says so, else at 1."""
    parts = [_read_part(path, encoding) for path in part_files(files)]
    where, declared = parts[0].path, {part.declared for part in parts if part.declared}
    if len(declared) > 1:
        raise InputError(f"{where}: the headers of its parts declare different numbers of features or labels")
    if not isinstance(labels, int | list | None) or not isinstance(features, int | None):
        raise InputError(f"{where}: `labels` must be a number or a list of names, and `features` a number")
    if any(isinstance(number, int) and number < 1 for number in (labels, features)):
        raise InputError(f"{where}: the numbers of `labels` and `features` must be positive")
    width, count = next(iter(declared), (0, 0))
    width, count = features or width, (len(labels) if isinstance(labels, list) else labels) or count
    row_parts = parts_of(files, [part.X.shape[0] for part in parts])
    X, first_index = _joined([part.X for part in parts], first_index, width, "feature", where)
    Y, first_label = _joined([part.Y for part in parts], first_label, count, "label", where)
    check_size(where, X.shape[0], X.shape[1], Y.shape[1])
    if not X.shape[1]:
        raise InputError(f"{where}: no row holds a feature, written as index:value")
    names = labels if isinstance(labels, list) else range(first_label, first_label + Y.shape[1])
    layout = Layout(sparse=True, width=X.shape[1], options={"first_index": first_index})
    return Dataset(X, Y.toarray().view(np.int8), list(map(str, names)), parts=row_parts, layout=vars(layout))


def read_like(
    path: Path, layout: Layout, first_index: int | None = None, encoding: str | None = None
) -> Dataset:
    """Features beyond the training data's last were never seen in training, and are dropped."""
    X = _read_part(path, encoding).X
    first_index = layout.options.get("first_index") if first_index is None else first_index
    if first_index is None:
        raise InputError(
            f"{path}: the training data was no LIBSVM file, so `first_index` must be set to 0 or 1"
        )
    X, _ = _joined([X], first_index, 0, "feature", path)
    X.resize(X.shape[0], layout.width or X.shape[1])
    return Dataset(layout.assemble(X, [], path)[0], np.empty((X.shape[0], 0), np.int8), [])


def _joined(parts: list[Matrix], first: int | None, count: int, what: str, where: Path) -> tuple[Matrix, int]:
    """One matrix whose columns start at 0, and the number that the files give its first column."""
    matrix = sparse.vstack(parts, format="csr") if len(parts) > 1 else parts[0]
    lowest, highest = int(matrix.indices.min(initial=1)), int(matrix.indices.max(initial=-1))
    if first is None:
        first = int(lowest > 0 and (highest >= count))
    if first not in (0, 1):
        raise InputError(f"{where}: {what}s are numbered from 0 or 1, not from {first!r}")
    if lowest < first:
        raise InputError(f"{where}: it uses {what} 0, but {what}s should be numbered from 1")
    if count and highest - first >= count:
        raise InputError(f"{where}: it uses {what} {highest:,}, but there should be only {count:,} {what}s")
    shape = matrix.shape[0], count or max(highest + 1 - first, 0)
    check_size(where, 0, *((shape[1], 0) if what == "feature" else (0, shape[1])))
    matrix.indices -= first
    matrix = sparse.csr_matrix((matrix.data, matrix.indices, matrix.indptr), shape)
    matrix.eliminate_zeros()
    return matrix, first


def _read_part(path: Path, encoding: str | None) -> _Part:
    text, first_line, declared, rows = read_text(path, encoding).encode(), 1, None, 0
    if b"#" in text or b"q" in text:
        text = _NOT_DATA.sub(b"", text)
    if header := _HEADER.match(text):
        rows, *sizes = (int(number[:30]) for number in header.groups())
        check_size(f"{path}, line 1", rows, *sizes)
        text, first_line, declared = text[header.end() :], header[0].count(b"\n") + 1, (sizes[0], sizes[1])
    X, Y, filled, count = [], [], [], 0
    for block, line in blocks(text, first_line):
        fields = Fields(block, b" \t,:", path, line)
        lines = len(fields.counts) - block.endswith(b"\n")
        # Under a header, a blank line can be a row without labels or features. Elsewhere it is no row.
        kept = np.arange(lines) if header else np.flatnonzero(fields.counts)
        filled.append(fields.counts[kept] > 0)
        check_size(path, count := count + len(kept))
        features, labels = _parse(fields, kept)
        X.append(features)
        Y.append(labels)
    is_filled = np.concatenate(filled) if filled else np.empty(0, bool)
    if not is_filled.any():
        raise InputError(f"{path}: it holds no rows")
    part = _Part(path, sparse.vstack(X, format="csr"), sparse.vstack(Y, format="csr"), declared)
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


def _parse(fields: Fields, lines: np.ndarray) -> tuple[Matrix, Matrix]:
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
        columns = fields.integers(which, f"a {what}'s number (0, 1, 2, ...)")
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
