"""A table's labels: a column of 0/1 or yes/no for each, or one column of lists."""

import re
from collections.abc import Iterable
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from mlcbench.data.dataset import UNKNOWN
from mlcbench.data.limits import check_size
from mlcbench.data.readers.fields import shown, unescape
from mlcbench.data.readers.label_values import label_matrix
from mlcbench.data.readers.layout import folded
from mlcbench.data.readers.table.cells import Cells, Table, distinct, is_list, spellings
from mlcbench.data.readers.table.numerals import FLAG_WORDS, MISSING, plain_numbers
from mlcbench.errors import InputError

_TICKS = dict.fromkeys(("x", "✓", "✔", "√"), 1.0)
_SEPARATORS = "\n|;；,，、"
_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*+)'(?![^\s,])|"((?:[^"\\]|\\.)*+)"(?![^\s,])|([^,\s][^,]*+)""")
_BLANK, _WRONG = 2.0**60, 2.0**61


class UnclearSeparator(InputError):
    """The cells could be split into labels in two ways. `likeliest` is the better guess."""

    likeliest: str


def read_labels(
    table: Table, names: list[str], separator: str | None, unknown: int | None
) -> tuple[np.ndarray, list[str]]:
    if len(names) == 1 and (separator or not is_flag(table.columns[names[0]])):
        return _from_lists(table, names[0], separator)
    check_size(table.path, len(table), labels=len(names))
    values = np.empty((len(names), len(table)), np.float32)
    for place, name in enumerate(names):
        column = _flag_cells(table.columns[name])
        if (wrong := column == _WRONG).any():
            raise table.error(
                name, wrong.argmax(), "is no label's value: expected 0 or 1, yes or no, true or false"
            )
        values[place] = column
    # People either write every no, or leave them all out. Only in the first case does a blank mean unknown.
    values[values == _BLANK] = np.nan if ((values == 0) | (values == -1)).any() else 0
    return label_matrix(
        values.T, unknown, lambda row, j: f"{table.place(row)}: the label {shown(names[j])}"
    ), names


def is_flag(cells: Cells) -> bool:
    return not is_list(cells) and all(_WRONG not in _flag_cells(part) for part in (cells[:100], cells))


def _flag_cells(cells: Cells) -> np.ndarray:
    """Each cell as 1, 0, -1, NaN (unknown), _BLANK or _WRONG."""
    if (values := plain_numbers(cells)) is not None:
        values = np.where((values == 0) | (abs(values) == 1) | np.isnan(values), values, _WRONG)
        return np.where(cells.is_null().to_numpy(False), _BLANK, values) if cells.null_count else values
    words, places = distinct(cells)
    return np.array([_flag(folded(word)) for word in words])[places]


def _flag(word: str) -> float:
    if not word:
        return _BLANK
    if number := re.fullmatch(r"([-+]?[01])([.,]0*)?", word):
        return float(number[1])
    return FLAG_WORDS.get(word, _TICKS.get(word, np.nan if re.match(MISSING, word) else _WRONG))


def _from_lists(table: Table, name: str, separator: str | None) -> tuple[np.ndarray, list[str]]:
    """Each distinct cell is split once. A lone ? makes all of its row's labels unknown."""
    cells = table.columns[name]
    if is_list(cells):
        lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
        words, items = distinct(cells.flatten())
        places = np.arange(len(cells))
    else:
        texts, places = distinct(cells)
        lists = _split(table, name, texts, places, separator)
        lengths = np.array([len(row) for row in lists])
        numbers: dict[str, int] = {}
        items = np.array(
            [numbers.setdefault(word, len(numbers)) for word in chain.from_iterable(lists)], np.intp
        )
        words = list(numbers)
    if set(words) == {"0", "1"} and lengths.min() == lengths.max() > 1:  # each list is a row of flags
        Y = np.array([int(word) for word in words], np.int8)[items].reshape(len(lengths), -1)[places]
        return Y, [f"{name}_{number}" for number in range(Y.shape[1])]

    owners = np.repeat(np.arange(len(lengths)), lengths)
    counts = np.bincount(items, np.bincount(places)[owners], len(words))
    labels = [label for label in spellings(words, counts.tolist()) if label not in ("", "?")]
    if not labels:
        raise InputError(f"{table.path}: the column {shown(name)} holds no labels")
    check_size(table.path, len(table), labels=len(labels))
    column_of = {folded(label): column for column, label in enumerate(labels)} | {"": -1, "?": -2}
    columns = np.array([column_of[folded(word)] for word in words])[items]
    Y = np.zeros((len(lengths), len(labels)), np.int8)
    Y[owners[columns == -2]] = UNKNOWN
    Y[owners[columns >= 0], columns[columns >= 0]] = 1
    return (Y if len(Y) == len(places) else Y[places]), labels


def _split(
    table: Table, name: str, texts: list[str], places: np.ndarray, separator: str | None
) -> list[list[str]]:
    if all(text[:1] + text[-1:] in ("[]", "{}", "()", "") or text == "?" for text in texts) and not separator:
        return [[text] if text == "?" else _bracketed(text[1:-1]) for text in texts]
    if separator:
        return [_parts([text], str(separator)) for text in texts]
    joined, lists = "".join(texts), [[text] for text in texts]
    present = [mark for mark in _SEPARATORS if mark in joined] or [" "]
    for mark in present:
        if mark != present[0] or mark == " ":
            # A lesser mark separates if its parts are labels elsewhere too. If none is, it belongs to a name.
            whole = set(chain.from_iterable(lists))
            alone = {folded(label) for label in whole if mark not in label}
            known = {
                label: [folded(part) in alone for part in _parts([label], mark)]
                for label in whole
                if mark in label
            }
            unclear = sorted(label for label, parts in known.items() if any(parts))
            if mark == " " and not unclear and len(known) > len(set(_parts(known, mark))):
                unclear = sorted(known)
            if not unclear:
                continue
            if not all(map(all, known.values())):
                row = (places == next(n for n, row in enumerate(lists) if unclear[0] in row)).argmax()
                other = present[0] if present[0] != " " else ";"
                cause = f"may be split at {mark!r} or not; set `separator` to {mark!r} or {other!r}"
                error = UnclearSeparator(table.error(name, row, cause))
                error.likeliest = present[0]
                raise error
        lists = [_parts(row, mark) for row in lists]
    return lists


def _parts(texts: Iterable[str], separator: str) -> list[str]:
    return [stripped for text in texts for part in text.split(separator) if (stripped := part.strip())]


def _bracketed(text: str) -> list[str]:
    """The items of a list as Python, NumPy, JSON or SQL print it."""
    if not re.search("[,'\"]", text) and text.replace(" ", "").isdecimal():
        return text.split()
    return [bare.strip() or unescape(single or double) for single, double, bare in _ITEM.findall(text)]
