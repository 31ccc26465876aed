"""Rows that are copies of each other. A method that is tested on a copy of a training row only remembers."""

import math
import re
from collections import Counter

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mlcbench.data.features import Column, Features, Inputs, count_columns
from mlcbench.data.images import Images
from mlcbench.numerics.blocks import COLUMNS_AT_ONCE, MEMORY_CELLS, row_blocks
from mlcbench.numerics.matrices import Matrix

CHANCE = 0.01  # equal rows are no copies if a row would have this many equals with its columns shuffled
# Data with this few distinct rows, each this frequent on average, is a list of categories.
FEW_ROWS, MANY_TIMES = 50, 10
MIN_GROUPS = 10  # fewer could not be divided into folds
SHORT_TEXT = 2  # a text of up to so many words counts as one category, however rare they are
OPENING = 200  # the characters of a text that are enough to rule out chance
SAMPLE_TEXTS = 5000  # whose words are counted
# Only a rough count of words is needed. From Thai to Chinese, where scripts lack spaces, a character is one.
_WORD = re.compile(r"[\u0e00-\u9fff]|[^\W\u0e00-\u9fff]{1,15}")
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio; multiplying by it mixes the bits


def find_copies(X: Features) -> np.ndarray | None:
    """A group number for each row, shared only by copies, in order of first appearance. None if it has none.

    Copies have the same features; texts may differ in case and white space. Equal rows are no copies where
    chance explains them, as with a few categories or a two-word text. Labels play no part.
    Rows that have the same image are copies, whatever stands beside it. So are those that have the same
    text as one of two views, since each view is scored alone.
    """
    inputs = Inputs.of(X)
    images = [column for column in inputs.named.values() if isinstance(column, Images)]
    texts = [column for column in inputs.named.values() if inputs.paired and isinstance(column, list)]
    if not images and not texts:
        return _equal_beyond_chance(inputs)
    copies = None if images else _equal_beyond_chance(inputs)
    for column in images:
        numbers: dict[str, int] = {}
        copies = joined([numbers.setdefault(digest, len(numbers)) for digest in column.digests], copies)
    for view in texts:
        copies = joined(_equal_beyond_chance(Inputs.of(view)), copies)
    groups = 0 if copies is None else len(np.unique(copies))
    return copies if MIN_GROUPS <= groups < len(inputs) else None


def _equal_beyond_chance(inputs: Inputs) -> np.ndarray | None:
    (hashes, whole), rows = _hashed(inputs), len(inputs)
    _, first, equals, sizes = np.unique(whole, return_index=True, return_inverse=True, return_counts=True)
    if len(sizes) == rows or len(sizes) < MIN_GROUPS or len(sizes) <= min(FEW_ROWS, rows / MANY_TIMES):
        return None

    suspects, suspect_sizes = first[sizes > 1], sizes[sizes > 1]
    # The logarithm of how many equals each suspect would have if the columns were independent, over CHANCE.
    excess = np.full(len(suspects), np.log((rows - 1) / CHANCE))
    for name, column in inputs.named.items():
        if isinstance(column, list):
            as_category = _log_share(_counts(hashes[name])[suspects] - suspect_sizes, rows)
            excess += _text_likelihoods(column, suspects, as_category)
        else:
            _add_table_likelihoods(excess, column, suspects, suspect_sizes)
    is_copy = np.isin(first, suspects[(excess < 0) & (whole[suspects] != 0)])[equals]  # 0: an empty row
    if not is_copy.any():
        return None
    return np.unique(np.where(is_copy, first[equals], np.arange(rows)), return_inverse=True)[1]


def find_equals(X: Features) -> np.ndarray:
    """Like `find_copies`, but for all rows with equal features, whether or not chance explains them."""
    return np.unique(_hashed(Inputs.of(X))[1], return_inverse=True)[1]


def count_copies(copies: np.ndarray | None) -> int:
    """How many rows share their number in a result of `find_copies` or `find_equals`."""
    return 0 if copies is None else int(np.count_nonzero(np.bincount(copies)[copies] > 1))


def joined(groups: ArrayLike | None, copies: np.ndarray | None) -> np.ndarray | None:
    """The smallest groups, as integers, that keep together both the given groups and the copies."""
    if groups is None:
        return copies
    numbers = np.unique(groups, return_inverse=True)[1]
    if copies is None:
        return numbers
    from scipy.sparse.csgraph import connected_components

    _, first, copy_of = np.unique(copies, return_index=True, return_inverse=True)
    links = np.ones(len(numbers), bool), (numbers, numbers[first[copy_of]])
    graph = sparse.csr_matrix(links, (numbers.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][numbers].astype(np.int64)


def _hashed(inputs: Inputs) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The rows' hashes in each column, and in all together."""
    hashes = {name: _row_hashes(column) for name, column in inputs.named.items()}
    whole = np.zeros(len(inputs), np.uint64)
    for column_hashes in hashes.values():
        whole = _mixed(whole) + column_hashes
    return hashes, whole


def _row_hashes(column: Column) -> np.ndarray:
    """64 bits for each row, and 0 for an empty one. Dense and sparse storage give the same."""
    if isinstance(column, list):
        squeezed = (text.lower().encode(errors="replace").translate(None, b" \t\r\n") for text in column)
        return np.fromiter(map(hash, squeezed), np.int64, len(column)).view(np.uint64)
    if isinstance(column, Images):
        return np.array([int(digest[:16], 16) for digest in column.digests], np.uint64)
    return _table_hashes(column)


def _table_hashes(X: Matrix) -> np.ndarray:
    keys = _column_keys(count_columns(X))
    if sparse.issparse(X):
        sums = np.append(np.uint64(0), _value_hashes(X.data) * keys[X.indices]).cumsum()
        return np.diff(sums[X.indptr])
    hashes = np.zeros(len(X), np.uint64)
    for rows in row_blocks(*X.shape):
        hashes[rows] = _value_hashes(np.asarray(X[rows])) @ keys
    return hashes


def _column_keys(columns: int) -> np.ndarray:
    return np.random.default_rng(0).integers(2**64, size=columns, dtype=np.uint64) | np.uint64(1)


def _value_hashes(values: np.ndarray) -> np.ndarray:
    plain = np.add(values, 0.0, dtype=np.float64)  # turns -0.0 into 0.0
    plain[np.isnan(plain)] = np.nan  # which has many patterns of bits
    return _mixed(plain.view(np.uint64))


def _mixed(bits: np.ndarray) -> np.ndarray:
    """Spread each bit over the others. Zero stays zero."""
    bits = (bits ^ (bits >> 32)) * _ODD
    return bits ^ (bits >> 32)


def _counts(values: np.ndarray) -> np.ndarray:
    """How often each of the values occurs among them."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[places]


def _log_share(others: np.ndarray, rows: int) -> np.ndarray:
    """The log-probability of a value that so many other rows have. None at all counts as one."""
    return np.log(np.maximum(others, 1) / (rows - 1))


def _add_table_likelihoods(excess: np.ndarray, X: Matrix, suspects: np.ndarray, sizes: np.ndarray) -> None:
    """Add each suspect's log-probability. Its own equals, `sizes` in all, do not make its values common."""
    rows, columns = X.shape
    blocks = row_blocks(columns, rows, cells=MEMORY_CELLS // COLUMNS_AT_ONCE)
    for block in [slice(None)] if sparse.issparse(X) else blocks:
        if (excess < 0).all():  # a few measurements settle it
            return
        cells = sparse.csr_matrix(X[:, block], dtype=np.float64, copy=True)
        cells.eliminate_zeros()
        of_zero = _log_share(rows - cells.getnnz(axis=0) - 1, rows)
        cells.data = _value_hashes(cells.data) * _column_keys(cells.shape[1])[cells.indices]
        own, in_order = cells[suspects].tocoo(), np.sort(cells.data)
        counts = in_order.searchsorted(own.data, "right") - in_order.searchsorted(own.data)
        gains = _log_share(counts - sizes[own.row], rows) - of_zero[own.col]
        excess += of_zero.sum() + np.bincount(own.row, gains, len(suspects))


def _text_likelihoods(texts: list[str], suspects: np.ndarray, as_category: np.ndarray) -> np.ndarray:
    """Each suspect's log-probability if its words were drawn one by one, or `as_category` if it is short."""

    def words_of(text: str) -> list[str]:
        return _WORD.findall(text[:OPENING].lower())

    counts = Counter(word for text in texts[:: 1 + len(texts) // SAMPLE_TEXTS] for word in words_of(text))
    total, likelihoods = counts.total() + 1, as_category.copy()
    for place, row in enumerate(suspects.tolist()):
        if len(words := words_of(texts[row])) > SHORT_TEXT:
            likelihoods[place] = sum(math.log((counts[word] or 1) / total) for word in words)
    return likelihoods
