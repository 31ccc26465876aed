"""A table's labels: a column of flags for each, or cells that list them."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mlcbench.data.labels import UNKNOWN, Labels, LabelSpace
from mlcbench.data.limits import check_size
from mlcbench.data.readers.fields import shown
from mlcbench.data.readers.label_values import label_matrix
from mlcbench.data.readers.layout import ENOUGH_ROWS, FLAGS, folded
from mlcbench.data.readers.table.cells import TEXT, Column, distinct, spellings
from mlcbench.data.readers.table.header import lacks_heading
from mlcbench.data.readers.table.items import SAMPLE_WORDS, SCALAR, Items
from mlcbench.data.readers.table.lists import list_items
from mlcbench.data.readers.table.numerals import MISSING, matches
from mlcbench.data.readers.table.options import ColumnOptions
from mlcbench.errors import InputError

# As spreadsheets in other languages write them.
_MORE_FLAGS = "nein/ja falsch/wahr non/oui faux/vrai falso/verdadero falso/vero no/sí no/sì não/sim 否/是"
FLAG_WORDS = {
    word: value
    for pair in (*FLAGS, *(words.split("/") for words in _MORE_FLAGS.split()))
    for value, word in enumerate(pair)
}
COLUMNS, LISTS, PLACES = "a column for each", "lists of names", "a flag in each place of a list"
# What a cell says of a label, beside 1, 0 and -1.
UNSURE, BLANK, DASH, WRONG = 2, 3, 4, 5
_MARKS = {
    **dict.fromkeys(("x", "+", *"✓✔√✅☑", "checked", "selected", "on", "accept"), 1),
    **dict.fromkeys((*"✗✘❌☐", "unchecked", "not selected", "off", "reject"), 0),
    **dict.fromkeys("-–—", DASH),
    **{"": BLANK, "ignore": UNSURE},
}
_NO_FLAG = "is no label's value: expected 0 or 1, yes or no, true or false"
_PAIR = r"^(?P<name>.*\S)\s*[-:=]\s*?(?P<value>-?[^-:=\s]+)$"
# What stands beside a name in `bug (40%)`, `bug 0.4` or `2. bug`.
_FIGURE = r"^\d+[.)]\s|[\s:=]*[(\[]\s*\d[\d.,]*\s*%?[)\]]$|[\s:=]+(\d[\d.,]*\s*%|0[.,]\d+)$"
_CUT = r"""^'[^']*$|^"[^"]*$|^[^"]*\pL"$|^[\[{]['"]"""  # a name that keeps a quote of the list around it
# What programs print in place of a list's items.
_UNPRINTED = r"""object (Object|at 0x)|dtype[:= ]|\[\]"?$|^(--+|[,;'"\[\]{}]+)$"""
MOST_FLAG_WORDS = 50
_MANY_REPEATS = 0.2  # of the rows
_SAMPLE_ITEMS = 10_000


def flags_of(words: pa.Array) -> np.ndarray:
    """Each word as 1, 0, -1, UNSURE, BLANK, DASH or WRONG."""

    def flag(word: str) -> int:
        if number := re.fullmatch(r"([-+]?[01])([.,]0*)?(e[-+]0+)?l?", word):
            return int(number[1])
        return FLAG_WORDS.get(word, _MARKS.get(word, UNSURE if re.match(MISSING, word) else WRONG))

    flags = np.full(len(words), WRONG, np.int8)
    flags[:SAMPLE_WORDS] = [flag(folded(word)) for word in words[:SAMPLE_WORDS].to_pylist()]
    return flags


def row_flags(column: Column) -> np.ndarray:
    """The flag that each row's cell stands for."""
    if column.cells.type == pa.int8() and (flags := np.asarray(column.cells)).min() >= 0 and flags.max() <= 1:
        return flags
    return flags_of(column.words)[column.codes]


def try_labels(columns: list[Column], separator: str | None = None) -> tuple[Labels, str]:
    """As `read_labels`, for columns that only may hold labels. What the user could settle passes."""
    options = ColumnOptions.model_construct(separator=separator, unknown=-1, null_means="unknown")
    return read_labels(columns, options, is_trial=True)


def read_labels(columns: list[Column], options: ColumnOptions, is_trial: bool = False) -> tuple[Labels, str]:
    """The labels in these columns, and their form in words. An outcome that cannot be meant is refused."""
    first, separator, unknown = columns[0], options.separator, options.unknown
    check_size(first.name, len(first), labels=len(columns))
    if separator or not _are_flags(columns):
        if len(columns) == 1:
            return _from_items(list_items(first, separator, options.null_means), options, is_trial)
        if (labels := _from_tag_columns(columns, separator)) is not None:
            return labels, "names over several columns"
    flags = np.stack([row_flags(column) for column in columns], axis=1)
    names = [column.name for column in columns]
    if len(set(names)) < len(names):
        raise InputError(f"{first.place(0)}: two columns are named {shown(max(names, key=names.count))}")
    labels = _from_flags(flags, names, unknown, columns)
    if not is_trial:
        _refuse_mark_of_none(labels, columns[0])
    return labels, COLUMNS


def _refuse_mark_of_none(labels: Labels, first: Column) -> None:
    """Making columns from lists of tags gives the empty list a column too, with an empty heading."""
    names = labels.space.names
    unnamed = [label for label, name in enumerate(names) if lacks_heading(name)]
    if len(unnamed) == 1 < len(names) - 1:
        marked = labels.positives[:, unnamed[0]].getnnz(axis=1) > 0
        if marked.any() and np.array_equal(marked, labels.positives.getnnz(axis=1) == marked):
            column = f"{first.place(int(marked.argmax()))}: the column {shown(names[unnamed[0]])}"
            cause = "has no heading, and marks just the rows without a label"
            raise InputError(f"{column} {cause}; delete it, or give it a heading if it is a label")


def _are_flags(columns: list[Column]) -> bool:
    """Whether any of them is a column of flags. Among several, it may have stray values."""
    for column in columns:
        if not column.is_list and not column.class_names and len(column.head.words) <= MOST_FLAG_WORDS:
            counts = np.bincount(row_flags(column) + 1, minlength=WRONG + 2)
            written, strays = counts[:3].sum(), counts[WRONG + 1]
            if (strays < written / 4) if len(columns) > 1 else not strays:
                return True
    return False


def _from_flags(flags: np.ndarray, names: list[str], unknown: int | None, columns: list[Column]) -> Labels:
    """`flags` has a column for each of the `names`. They were read from as many `columns`, or from one."""

    def place(row: int, label: int) -> str:
        return f"{columns[0].place(row)}: the label {shown(names[label])}"

    if flags.max() == WRONG:
        row, label = np.argwhere(flags == WRONG)[0].tolist()
        raise columns[label % len(columns)].error(row, "holds what " * (len(names) > len(columns)) + _NO_FLAG)
    unsure = None
    if flags.max() > 1:
        # A no is written as such, or else as a dash, or else not at all. The other signs then mean unknown.
        no = next((sign for sign in (0, -1, DASH, BLANK) if sign != unknown and (flags == sign).any()), None)
        if no is None:
            cause = "is marked as missing, but no label is ever written as a no; write 0 for a no, or nothing"
            raise InputError(f"{place(*np.argwhere(flags > 1)[0].tolist())} {cause}")
        flags = np.where(flags == no, min(no, 0), flags)
        unsure = flags > 1
        flags[unsure] = 1
    Y = label_matrix(flags, unknown, place)
    Y = Y if unsure is None else np.where(unsure, np.int8(UNKNOWN), Y)
    return Labels.from_matrix(Y, LabelSpace(names))


def _from_tag_columns(columns: list[Column], separator: str | None) -> Labels | None:
    """None if these are rather targets with several values: they are numbers, or rows hold a value twice."""
    has_lists = any(it.is_list or matches(it.words, r"[;|]|^\[.*\]$").any() for it in columns)
    parts = [list_items(column, separator or (None if has_lists else "\n"), "none") for column in columns]
    if len({matches(part.words, f"^{SCALAR}$").all() for part in parts if len(part.rows)}) > 1:
        return None
    words, codes = distinct(pa.chunked_array([part.words.take(part.codes) for part in parts], TEXT))
    rows = np.concatenate([part.rows for part in parts])
    if matches(words, f"^{SCALAR}$").mean() > 0.5 and len(rows) == len(columns) * len(columns[0]):
        return None
    # Among several columns, a missing mark only pads a short list.
    items = Items(columns[0], rows, codes, words).without(MISSING)
    labels = _named(items)
    return labels if labels.positives.nnz >= 0.9 * len(items.rows) else None


def _from_items(items: Items, options: ColumnOptions, is_trial: bool) -> tuple[Labels, str]:
    column, listed = items.column, items.without(r"^\?$")
    if not len(listed.rows):
        raise InputError(f"{column.place(0)}: the column {shown(column.name)} holds no labels")
    if (labels := _from_places(items, options.unknown)) is not None:
        return labels, PLACES
    if (labels := _from_pairs(listed, options.unknown)) is not None:
        return labels, "names, each with a yes or a no"
    labels = _named(items)
    _refuse_junk(labels, items, options.separator)
    if not (options.separator or is_trial):
        _refuse_doubtful(labels, items)
    return labels, f"{LISTS}, split at {' '.join(map(repr, items.separators))}" if items.separators else LISTS


def _refuse_junk(labels: Labels, items: Items, separator: str | None) -> None:
    """Stop at names that show the cells to have been misread, however that came about."""
    column, names = items.column, pa.array(labels.space.names, TEXT)

    def error(wrong: np.ndarray | np.intp, cause: str) -> InputError:
        return column.error(labels.positives[:, wrong].nonzero()[0].min(), cause)

    figured = matches(names, _FIGURE)
    stems = pc.replace_substring_regex(names.filter(figured), _FIGURE, "").unique()
    if not separator and (
        (figured.mean() > 0.5 and 1 < len(stems) <= 0.75 * figured.sum()) or _alternate(items)
    ):
        cause = "has a score or a count beside each label; delete those, or set `separator`"
        raise error(labels.support > 0, cause)
    opened, closed = (np.asarray(pc.count_substring_regex(names, it)) for it in (r"[\[({]", r"[\])}]"))
    cut = (opened != closed) & matches(names, r"\w") & ~matches(names, r"^\w\w?\)[^()]*$") | matches(
        names, _CUT
    )
    if cut.any() and (items.separators or not column.is_list) and (not separator or cut.mean() > 0.25):
        cause = f"gives the label {shown(names[cut.argmax()])}, whose brackets or quotes do not match"
        raise error(cut.argmax(), f"{cause}; correct it, or set `separator`")
    known_rows = len(labels) if labels.unknown is None else (labels.unknown.getnnz(axis=1) == 0).sum()
    if known_rows > 3 and len(names) > 1 and labels.support.min() >= known_rows:
        raise error(labels.support > 0, "gives the labels that every row has, so they cannot be meant")


def _alternate(items: Items) -> bool:
    """Whether every other item is a number, as in `bug;12;billing;7`."""
    is_number = matches(items.words, f"^{SCALAR}$")[items.codes[:_SAMPLE_ITEMS]]
    return len(is_number) > ENOUGH_ROWS and bool(np.diff(is_number).all()) and not np.diff(items.rows).all()


def _refuse_doubtful(labels: Labels, items: Items) -> None:
    """Stop at what a program wrote in place of the names, or added to them."""
    unprinted, is_single = matches(items.words, _UNPRINTED), labels.shape[1] == 1 < len(labels) / 3
    if unprinted.any() or is_single:
        word = (unprinted if unprinted.any() else ~matches(items.words, r"^\?$")).argmax()
        fault = "its only one" if is_single else "no name"
        cause = f"gives the label {shown(items.words[word])}, which is {fault}"
        raise items.error(word, f"{cause}; save the labels' names, or set `separator` if it is meant")
    if len(items.rows) - labels.positives.nnz > max(len(labels) * _MANY_REPEATS, 3):
        lengths, sizes = np.bincount(items.rows, minlength=len(labels)), labels.positives.getnnz(axis=1)
        repeating = (lengths > sizes) & (sizes > 0)
        is_odd = np.ptp(lengths[sizes > 0]) == 0 or matches(items.words, f"^(.|{SCALAR})$").all()
        if is_odd and repeating.mean() > _MANY_REPEATS:
            cause = "repeats an item, as a padded list, a row of values or a spelt-out word does"
            raise items.column.error(repeating.argmax(), f"{cause}; list each label once, or set `separator`")


def _named(items: Items) -> Labels:
    """A label for each word, or for each class that the file names. A row with `?` has unknown ones."""
    column = items.column
    names, places = spellings(items.words, np.bincount(items.codes, minlength=len(items.words)))
    if column.class_names:
        names, words = column.class_names, items.words.to_pylist()
        numbers = {str(number): number for number in range(len(names))} | {"-1": -2, "?": -2}
        if odd := [code for code, word in enumerate(words) if word not in numbers]:
            raise items.error(odd[0], f"is not among the file's {len(names):,} classes")
        places = np.array([numbers[word] for word in words])
    check_size(column.name, len(column), labels=len(names))
    columns = places[items.codes]
    is_named, unsure = columns >= 0, np.bincount(items.rows[columns == -2], minlength=len(column)) > 0
    labels = Labels.from_cells(items.rows[is_named], columns[is_named], len(column), LabelSpace(names))
    return with_unknown_rows(labels, unsure, column.name)


def with_unknown_rows(labels: Labels, unsure: np.ndarray, name: str) -> Labels:
    """In the rows that the column of this `name` leaves `unsure`, all but the positives are unknown."""
    if not unsure.any():
        return labels
    check_size(f"the rows with unknown labels in {shown(name)}", unsure.sum(), labels.shape[1], dense=True)
    whole_rows = sparse.kron(unsure[:, None], np.ones((1, labels.shape[1])), "csr").astype(np.int32)
    unknown = (
        whole_rows if labels.unknown is None else whole_rows.maximum(labels.unknown)
    ) > labels.positives
    return replace(labels, unknown=unknown.astype(np.int32).sorted_indices())


def _from_places(items: Items, unknown: int | None) -> Labels | None:
    """None unless each list is a row of flags. Unlike labels' numbers, flags repeat within a row."""
    column, flags = items.column, flags_of(items.words)
    is_fraction = matches(items.words, r"^0?\.\d*[1-9]")
    if ((flags != WRONG) | is_fraction)[items.codes[:_SAMPLE_ITEMS]].mean() < 0.75:
        return None
    lengths = np.bincount(items.rows, minlength=len(column))
    width = int(np.bincount(lengths, lengths > 1).argmax())
    pairs = items.rows[:_SAMPLE_ITEMS].astype(np.int64) * len(flags) + items.codes[:_SAMPLE_ITEMS]
    repeats = len(np.unique(pairs)) < len(pairs)
    is_known = np.bincount(items.rows, flags[items.codes] != UNSURE, len(column)) > 0
    odd = is_known & (lengths != width)
    if width < 2 or not (repeats or not odd.any()):
        return None
    if odd.any():
        raise column.error(odd.argmax(), f"is not a list of {width:,} flags like the others")
    cells = np.full((len(column), width), UNSURE, np.int8)
    cells[is_known] = flags[items.codes[is_known[items.rows]]].reshape(-1, width)
    counts = [np.count_nonzero(cells == value) for value in (-1, 0, 1)]
    if unknown is None and 0 < counts[0] < min(counts[1:]):  # too rare to mean no
        unknown = -1
    return _from_flags(cells, [f"{column.name}_{number}" for number in range(width)], unknown, [column])


def _from_pairs(items: Items, unknown: int | None) -> Labels | None:
    """None unless the items are names with a verdict, such as `bug=1` or `bug-0`."""
    column, pairs = items.column, pc.extract_regex(items.words, _PAIR)
    if pairs.null_count:
        return None
    stems, values = pairs.flatten()
    flags = flags_of(values)
    is_verdict = (flags != WRONG) | matches(values, r"^0?\.\d+$")
    several = len(items.rows) > 1.5 * len(np.unique(items.rows)) or matches(items.words, "=").all()
    if is_verdict[items.codes].mean() < 0.9 or not several:
        return None
    names, places = spellings(stems, np.bincount(items.codes))
    check_size(column.name, len(column), len(names), dense=True)
    cells = np.full((len(column), len(names)), BLANK, np.int8)
    cells[items.rows, places[items.codes]] = flags[items.codes]
    return _from_flags(cells, names, unknown, [column])
